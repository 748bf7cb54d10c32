"""Access control: the token, and checks of `Host` and `Origin`.

A crawl may hold private pages, and any site that its owner visits can send requests to loopback.
"""

import hmac
from typing import NamedTuple
from urllib.parse import quote

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from salticid.errors import Error
from salticid.fetch.listening import is_loopback, name_in
from salticid.serve import replay

# Crawled text reaches the page only as text nodes. If it ever did otherwise, the browser would refuse it.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self';"
    " frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none';"
    " require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache, private",
}


class Forbidden(Error):
    pass


class NeedsToken(Error):
    pass


class Lock(NamedTuple):
    token: str
    is_local: bool  # It answers only to the names of loopback.


def guard(lock: Lock) -> Middleware:
    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        name = name_in(host := request.headers.get("Host", "").lower())
        if not name or (lock.is_local and not is_loopback(name)):
            raise Forbidden("This server answers only to localhost. To reach it by another name, give it --token.")
        if not replay.brings_own_key(request):
            _check_origin(request, host)
            if _is_page(request) and _is_same(request.query.get("token"), lock.token):
                return _signed_in(request, lock.token)
            if not _has_token(request, lock.token):
                raise NeedsToken("This server needs its token. Open the address that it printed when it started.")
        return await handler(request)

    return check


def _check_origin(request: web.Request, host: str) -> None:
    """Another site may link to a screen, but not use the API, or embed anything."""
    is_own = request.headers.get("Origin", f"http://{host}").lower() in (f"http://{host}", f"https://{host}")
    is_link = _is_page(request) and request.headers.get("Sec-Fetch-Dest") == "document"
    if not is_own or (request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin") and not is_link):
        raise Forbidden("This server takes no requests from the pages of other sites.")


def _is_page(request: web.Request) -> bool:
    return request.method == "GET" and not request.path.startswith("/api/")


def _has_token(request: web.Request, token: str) -> bool:
    scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
    name, value = _cookie(request, token)
    return _is_same(request.cookies.get(name), value) or (
        scheme.lower() == "bearer" and _is_same(bearer.strip(), token)
    )


def _is_same(shown: str | None, token: str) -> bool:
    return shown is not None and hmac.compare_digest(shown.encode(errors="replace"), token.encode())


def _cookie(request: web.Request, token: str) -> tuple[str, str]:
    """The cookie's name and value. A browser sends it to every port of the host, so it is not the token itself."""
    name = f"salticid-{request.get_extra_info('sockname', ('', 0))[1]}"
    return name, hmac.digest(token.encode(), name.encode(), "sha256").hex()


def _signed_in(request: web.Request, token: str) -> web.Response:
    """Trade the token in the URL for a cookie, so that it is in no bookmark."""
    query = request.rel_url.without_query_params("token").raw_query_string
    address = "/" + quote(request.path.lstrip("/")) + f"?{query}" * bool(query)
    response = web.Response(status=303, headers={"Location": address})
    response.set_cookie(*_cookie(request, token), httponly=True, samesite="Lax")
    return response


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    """Add the security headers, except to a replayed page, which has its own."""
    if "Content-Security-Policy" not in response.headers:
        response.headers.update(_HEADERS)
