"""The headers and cookies that go with each request, and which headers of an exchange must not be stored."""

import time
from collections.abc import Iterable
from urllib.parse import unquote

from salticid.errors import FetchError
from salticid.model.capture import Headers, Request
from salticid.model.job import Job
from salticid.web import cookies, secret_headers, urls
from salticid.web.actions.tokens import random_values
from salticid.web.cookies import Cookie, Jar

# Of a browser's headers, those that the crawler sets itself.
_OURS = ("user-agent", "sec-ch-", "accept-encoding", "host", "content-length", "connection", "if-", "cookie")


class Credentials:
    """Origins that sign in have their own jars, since in one jar cookies would also go to other ports."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._anonymous, self._from_file = Jar(), Jar(job.access.cookies)
        self._own: dict[str, Jar] = {}
        origins = filter(job.sends_cookies_to, job.origins) if job.access.cookies else ()
        given = (cookie for origin in origins for cookie in job.cookies_for(origin + "/"))
        self._secrets = {(cookie.domain, cookie.name): cookie for cookie in given if _is_secret(cookie)}

    def headers(self, url: str, request: Request | None) -> dict[str, str]:
        """The headers to add to a request. `request` is the browser's, if it comes from one."""
        origin = urls.origin(url)
        headers = {name: value for name, value in (request.headers.items() if request else ()) if _is_passed_on(name)}
        if self._secrets and not self._job.sends_cookies_to(origin):
            body = request.body.decode(errors="replace") if request else ""
            self._refuse_leak(" ".join([urls.target(url), body, *_private_values(headers)]))
        if self._job.access.has_credentials:
            # Only those that the asking page has too, or another site's script could borrow them.
            own, askers = (self._job.headers_for(urls.origin(one)) for one in (url, (request and request.page) or url))
            headers |= {name.lower(): value for name, value in own.items() if askers.get(name) == value}
        headers["cookie"] = self._cookie_header(url, request)
        return {name.title(): value for name, value in headers.items() if value or name != "cookie"}

    def _refuse_leak(self, text: str) -> None:
        if leaked := next((cookie for cookie in self._secrets.values() if cookie.is_in(unquote(text))), None):
            raise FetchError("secret", f"it would give away the cookie {leaked.name}")

    def _cookie_header(self, url: str, request: Request | None) -> str:
        jar, now = self._jar(url), time.time()
        if request is None or not request.page:
            return jar.header(url, now)
        # The browser knows whether the script wants cookies sent, and has those that scripts have set.
        sent = request.headers.get("cookie", "")
        if sent and jar is not self._jar(request.page):
            return jar.header(url, now)
        if url.startswith("https:"):
            return sent
        secure = {cookie.pair for cookie in jar.of_site(url, now) if cookie.secure}  # Chromium trusts loopback.
        return "; ".join(pair for pair in sent.split("; ") if pair not in secure)

    def cookies_at(self, url: str) -> list[Cookie]:
        """What a browser would hold when it opens a page."""
        return [one for one in self._jar(url).of_site(url, time.time()) if url.startswith("https:") or not one.secure]

    def receive(self, url: str, set_cookies: Iterable[str]) -> None:
        for set_cookie in set_cookies:
            cookie = self._jar(url).receive(url, set_cookie, time.time())
            if cookie and (cookie.domain, cookie.name) in self._secrets:  # The site has renewed it.
                self._secrets[cookie.domain, cookie.name] = cookie

    def _jar(self, url: str) -> Jar:
        if not self._job.signs_in_at(url):
            return self._anonymous
        origin = urls.origin(url)
        header = self._job.headers_for(origin).get("Cookie")
        has_file = self._job.sends_cookies_to(origin)
        if has_file and not header:
            return self._from_file
        if (key := urls.without_tls(origin)) not in self._own:
            pairs = [cookies.split_pair(pair) for pair in (header or "").split(";") if pair.strip()]
            typed = [Cookie(urls.hostname(url), False, "/", False, *pair, http_only=True) for pair in pairs]
            self._own[key] = Jar([*(self._job.access.cookies if has_file else ()), *typed])
        return self._own[key]

    def is_secret_request_header(self, name: str) -> bool:
        """A page's script may put a token in any header."""
        is_harmless = name.lower() == "cookie" and not self._job.signs_in
        return not is_harmless and not secret_headers.is_plain_request_header(name)

    def split_response(self, headers: Headers) -> tuple[Headers, Headers]:
        """Those to store, and those to withhold."""
        if not self._job.signs_in:
            return headers, ()
        stored = [pair for pair in headers if secret_headers.is_plain_response_header(*map(_text, pair))]
        return stored, [pair for pair in headers if pair not in stored]


def _is_secret(cookie: Cookie) -> bool:
    return cookie.is_session or bool(random_values(cookie.value))


def _is_passed_on(name: str) -> bool:
    return not name.startswith(_OURS)


def _private_values(headers: dict[str, str]) -> Iterable[str]:
    return (value for name, value in headers.items() if not secret_headers.is_plain_request_header(name))


def _text(raw: bytes) -> str:
    return raw.decode("latin-1")
