"""The headers and cookies that go with each request, and which headers of an exchange must not be stored."""

import time
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from salticid.errors import FetchError
from salticid.model.access import LOGIN
from salticid.model.capture import Headers, Request
from salticid.model.job import Job
from salticid.model.recent import Recent
from salticid.model.visit import Kind, Visit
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
        self._secrets = {(cookie.domain, cookie.name): cookie for cookie in given if cookie.is_opaque}
        for origin, items in job.access.storage.items():
            stored = (Cookie(origin, False, "/", False, *item) for item in items.items())
            self._secrets |= {(origin, item.name): item for item in stored if random_values(item.value)}
        self._arrived = Recent[str, None](cookies.MOST_SITES)  # The hosts where a seed has given a page.

    def headers(self, url: str, request: Request | None) -> dict[str, str]:
        """The headers to add to a request. `request` is the browser's, if it comes from one."""
        given = request.headers.items() if request else ()
        headers = {name: value for name, value in given if not name.startswith(_OURS)}
        if self._secrets and not self._is_trusted(url, request):
            body = request.body.decode(errors="replace") if request else ""
            self._refuse_leak(" ".join([urls.target(url), body, *_private_values(headers)]))
        if self._job.access.has_credentials:
            # Only those that the asking page has too, or another site's script could borrow them.
            own, askers = (self._job.headers_for(urls.origin(one)) for one in (url, (request and request.page) or url))
            headers |= {name.lower(): value for name, value in own.items() if askers.get(name) == value}
        headers["cookie"] = self._cookie_header(url, request)
        return {name.title(): value for name, value in headers.items() if value or name != "cookie"}

    def _is_trusted(self, url: str, request: Request | None) -> bool:
        job = self._job
        return job.sends_cookies_to(urls.origin(url)) or job.logs_in_at(url) or bool(request and request.jar)

    def _refuse_leak(self, text: str) -> None:
        if leaked := next((cookie for cookie in self._secrets.values() if cookie.is_in(unquote(text))), None):
            raise FetchError("secret", f"it would give away the cookie {leaked.name}")

    def _cookie_header(self, url: str, request: Request | None) -> str:
        jar, now = (request and request.jar) or self.jar(url), time.time()
        if request is None or not request.page:
            return jar.header(url, now)
        # The browser knows whether the script wants cookies sent, and has those that scripts have set.
        sent = request.headers.get("cookie", "")
        if sent and jar is not self.jar(request.page):
            return jar.header(url, now)
        if url.startswith("https:"):
            return sent
        secure = {cookie.pair for cookie in jar.of_site(url, now) if cookie.secure}  # Chromium trusts loopback.
        return "; ".join(pair for pair in sent.split("; ") if pair not in secure)

    def cookies_at(self, url: str) -> list[Cookie]:
        """What a browser would hold when it opens a page."""
        return [one for one in self.jar(url).of_site(url, time.time()) if url.startswith("https:") or not one.secure]

    def receive(
        self, visit: Visit, request: Request | None, status: int, set_cookies: Sequence[str], sent: str
    ) -> None:
        """Cookies are taken as they come on arriving at a site, and where the user has asked for the request."""
        url, now = visit.url, time.time()
        is_arrival = (visit.is_seed or visit.kind is Kind.ROBOTS) and urls.host(url) not in self._arrived
        if is_arrival and visit.is_seed and status == 200:
            self._arrived[urls.host(url)] = None
        if not set_cookies:
            return
        jar = (request and request.jar) or self.jar(url)
        is_meant = request and (request.jar or request.method != "GET" or (request.page and self._job.guide_signs_in))
        if is_arrival or is_meant:
            for set_cookie in set_cookies:
                jar.receive(url, set_cookie, now)
        else:
            jar.receive_warily(url, set_cookies, sent, now)
        if self._job.signs_in and jar is self.jar(url):
            for cookie in jar.of_site(url, now):
                if (cookie.domain, cookie.name) in self._secrets or (self._job.logs_in_at(url) and cookie.is_opaque):
                    self._secrets[cookie.domain, cookie.name] = cookie

    def jar(self, url: str) -> Jar:
        if not self._job.signs_in_at(url):
            return self._anonymous
        origin = urls.origin(url)
        header = self._job.headers_for(origin).get("Cookie")
        has_file = self._job.sends_cookies_to(origin)
        key = LOGIN if self._job.logs_in_at(url) else urls.without_tls(origin)  # A login may be for several hosts.
        if has_file and not header and key != LOGIN:
            return self._from_file
        if key not in self._own:
            pairs = [cookies.split_pair(pair) for pair in (header or "").split(";") if pair.strip()]
            typed = [Cookie(urls.hostname(url), False, "/", False, *pair, http_only=True) for pair in pairs]
            self._own[key] = Jar([*(self._job.access.cookies if has_file or key == LOGIN else ()), *typed])
        return self._own[key]

    def plain_request_headers(self, headers: Iterable[tuple[str, str]]) -> list[str]:
        """The lines that may be stored. A page's script may put a token in any header."""
        return [
            f"{name}: {value}\r\n"
            for name, value in headers
            if secret_headers.is_plain_request_header(name) or (name.lower() == "cookie" and not self._job.signs_in)
        ]

    def split_response(self, headers: Headers) -> tuple[Headers, Headers]:
        """Those to store, and those to withhold."""
        if not self._job.signs_in:
            return headers, ()
        stored = [pair for pair in headers if secret_headers.is_plain_response_header(*map(_text, pair))]
        return stored, [pair for pair in headers if pair not in stored]


def _private_values(headers: dict[str, str]) -> Iterable[str]:
    return (value for name, value in headers.items() if not secret_headers.is_plain_request_header(name))


def _text(raw: bytes) -> str:
    return raw.decode("latin-1")
