"""Replay's routes: mementos, the TimeGate that picks one, and the TimeMap that lists them all."""

import asyncio
import hmac
import math
import re
import secrets
from collections.abc import Awaitable, Callable

from aiohttp import web

from salticid.errors import Error
from salticid.model.page import Page
from salticid.model.settings import Settings
from salticid.serve.context import Context
from salticid.serve.replay import addresses, bodies, timemaps
from salticid.serve.replay.addresses import PLAIN, RAW, STAMP, address
from salticid.serve.replay.bodies import Body
from salticid.store import mementos
from salticid.store.mementos import Memento

_KEYED = "keyed-replay"
_URL = r"{url:[\s\S]+}"
_WITHOUT_BODY = (204, 205)
_NAMEABLE = re.compile(r"[a-z0-9.-]+(?::[0-9]+)?", re.IGNORECASE)


def routes(context: Context) -> list[web.RouteDef]:
    replay = _Replay(context)
    memento = f"{{stamp:{STAMP}}}{{form:(?:{RAW})?}}/{_URL}"
    return [
        web.get(f"{PLAIN}timegate/{_URL}", replay.handler(replay.timegate)),
        web.get(f"{PLAIN}timemap/{_URL}", replay.handler(replay.timemap)),
        web.get(f"{PLAIN}~{{key}}/{memento}", replay.handler(replay.memento_with_key), name=_KEYED),
        web.get(PLAIN + memento, replay.handler(replay.memento)),
    ]


def brings_own_key(request: web.Request) -> bool:
    """Whether replay checks this request by itself. It needs no token, and its `Origin` may be `null`."""
    return request.match_info.route.name == _KEYED


class _Problem(Exception):
    def __init__(self, status: int, title: str, text: str) -> None:
        self.status, self.body = status, bodies.notice(title, text)


class _Replay:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._key = secrets.token_urlsafe(16)
        self._keyed = f"{PLAIN}~{self._key}/"

    def handler(
        self, answer: Callable[[web.Request], web.Response]
    ) -> Callable[[web.Request], Awaitable[web.Response]]:
        async def handle(request: web.Request) -> web.Response:
            try:
                return await asyncio.to_thread(answer, request)
            except _Problem as problem:
                return self._response(request, problem.status, problem.body)
            except Error as error:
                return self._response(request, 500, bodies.notice("The archive cannot be read", str(error)))

        return handle

    def timegate(self, request: web.Request) -> web.Response:
        wanted = request.headers.get("Accept-Datetime")
        try:
            moment = math.inf if wanted is None else addresses.moment_of_http_date(wanted)
        except ValueError:
            raise _Problem(400, "Not a date", "Accept-Datetime is like Thu, 31 May 2007 20:35:00 GMT.") from None
        found, _ = self._find(request)
        chosen, home = timemaps.at_second(found, moment), _home(request)
        headers = {"Location": home + address(chosen.url, chosen.at), "Vary": "accept-datetime"}
        return self._response(request, 302, headers=headers | {"Link": timemaps.link_header(home, found, chosen)})

    def timemap(self, request: web.Request) -> web.Response:
        listing = timemaps.timemap(_home(request), self._find(request)[0])
        return self._response(request, 200, Body(listing.encode(), timemaps.LINK_FORMAT))

    def memento_with_key(self, request: web.Request) -> web.Response:
        if not hmac.compare_digest(request.match_info["key"].encode(errors="replace"), self._key.encode()):
            return self._response(request, 302, headers={"Location": PLAIN + request.raw_path.split("/", 3)[3]})
        response = self.memento(request, self._keyed)
        # Fonts ask for these. At a plain address they would let any site read the archive.
        response.headers.update({"Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin"})
        return response

    def memento(self, request: web.Request, prefix: str = PLAIN) -> web.Response:
        stamp, form = request.match_info["stamp"], request.match_info["form"]
        try:
            moment = addresses.moment_of(stamp)
        except ValueError:
            raise _Problem(400, "Not a time", f"{stamp} is not like 20260314093000, or the start of that.") from None
        found, settings = self._find(request)
        chosen = mementos.nearest(found, moment)
        if addresses.stamp(chosen.at) != stamp:
            headers = {
                "Location": address(chosen.url, chosen.at, prefix, form),
                "Link": timemaps.original_link(chosen.url),
            }
            return self._response(request, 302, headers=headers)
        page = chosen.read(settings, as_it_came=bool(form))
        headers = {
            "Memento-Datetime": addresses.http_date(chosen.at),
            "Link": timemaps.link_header(_home(request), found, chosen),
            "Vary": "accept",
        }
        if page.redirect:
            headers["Location"] = address(page.redirect, chosen.at, prefix, form)
        body = None if page.redirect or page.status in _WITHOUT_BODY else self._body(request, page)
        return self._response(request, chosen.status, body, headers)

    def _body(self, request: web.Request, page: Page) -> Body:
        if request.match_info["form"]:
            return bodies.raw(page)
        moment = page.capture.fetched_at
        locate, raw_address = addresses.locator(moment, self._keyed), address(page.url, moment, self._keyed, RAW)
        return bodies.replayed(page, locate, raw_address, "text/html" in request.headers.get("Accept", ""))

    def _find(self, request: web.Request) -> tuple[list[Memento], Settings]:
        written = request.raw_path.split("/", 4 if brings_own_key(request) else 3)[-1]
        if self._context.is_crawl:
            with self._context.reading() as reader:
                for url in addresses.urls_in(written):
                    if found := mementos.of(reader, url):
                        return found, reader.manifest.settings
        raise _Problem(404, "Not in this crawl", f"Nothing is stored for {written}")

    def _response(
        self, request: web.Request, status: int, body: Body | None = None, headers: dict[str, str] | None = None
    ) -> web.Response:
        body = body or Body(b"", "text/plain")
        # The policy names the key, so one who has brought a wrong key gets a policy without it.
        prefix = self._keyed if body.content else PLAIN
        headers = _sandbox(request.host, prefix, body.is_ours) | (headers or {})
        headers |= {"Content-Type": body.content_type, "Cross-Origin-Resource-Policy": "same-origin"}
        if body.is_download:
            headers["Content-Disposition"] = "attachment"
        return web.Response(status=status, body=body.content, headers=headers)


def _home(request: web.Request) -> str:
    return f"{request.scheme}://{request.host}"


def _sandbox(host: str, prefix: str, is_ours: bool) -> dict[str, str]:
    """Headers that let a page load only what is under `prefix`. Only a page that we wrote may start a download."""
    source = host + prefix if _NAMEABLE.fullmatch(host) else "'self'"  # A policy cannot name an IPv6 address.
    policy = [
        "sandbox allow-downloads" if is_ours else "sandbox",
        "default-src 'none'",
        *(f"{kind}-src {source} data:" for kind in ("img", "font", "media")),
        f"style-src {source} data: 'unsafe-inline'",
        f"frame-src {source}",
        "form-action 'none'",
        "base-uri 'none'",
    ]
    return {
        "Content-Security-Policy": "; ".join(policy),
        "X-Content-Type-Options": "nosniff",
        "X-DNS-Prefetch-Control": "off",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "private, no-cache",
    }
