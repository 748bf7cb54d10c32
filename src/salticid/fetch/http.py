"""Fetches one URL over HTTP. Redirects, retries and the crawl delay are left to the engine."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial

import aiohttp
from aiohttp.connector import Connection
from yarl import URL

from salticid.errors import FetchError
from salticid.fetch import errors
from salticid.fetch.addresses import DNS_NAMES, DNS_SECONDS, GuardedResolver, Resolver
from salticid.fetch.credentials import Credentials
from salticid.fetch.lenient_http import LenientHttp
from salticid.fetch.limits import Bandwidth, CountedSocket, most_requests
from salticid.fetch.proxies import Proxies, is_socks
from salticid.fetch.spool import Spool, time_allowed
from salticid.fetch.threads import in_thread
from salticid.fetch.tls import Tls
from salticid.model.capture import Capture, Request
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.visit import Kind, Visit
from salticid.web import assets, compression, media, robots, urls
from salticid.web.cookies import Cookie, Jar

_LONGEST_KEPT_BODY = 1 << 20  # Of a request.
_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_LONGEST_HEADER = 128 * 1024
_MOST_HEADERS = 512
_MOST_IDLE = 1000  # Connections.
_MOST_HOPS = 3  # On the way to a certificate.
_SLOW_TO_DECOMPRESS = 200_000  # Bytes.
_LONGEST_CHECKED = 256 * 1024
_TRUNCATIONS = {"timeout": "time", "disconnect": "disconnect", "too-large": "length", "sitemap-too-large": "length"}


@dataclass(slots=True)
class _Request:
    capture: Capture
    sent: Callable[[], None]
    keep_alive: bool
    mend: bool  # Only on a second try, so that sound responses pay nothing.


_current: ContextVar[_Request] = ContextVar("request")


class _Response(aiohttp.ClientResponse):
    """aiohttp calls `start` just after it has written the request, while it still has the connection."""

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        if self.method == "CONNECT":  # To a proxy.
            return await super().start(connection)
        request = _current.get()
        request.sent()
        peer = connection.transport.get_extra_info("peername") if connection.transport else None
        request.capture.address = peer[0] if peer else None
        if connection.transport and connection.protocol is not None:
            if request.mend:
                connection.transport.set_protocol(LenientHttp(connection.protocol))
            if request.mend or not request.keep_alive:
                connection.protocol.force_close()
        # Time that this thread spends on other pages is not the server's slowness.
        began = time.monotonic() - time.thread_time()
        try:
            await super().start(connection)
        except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError):
            # Left to itself, aiohttp would ask again at once, unpaced and unrecorded.
            raise FetchError("disconnect", "the server hung up before it had answered") from None
        finally:
            request.capture.latency = max(0.0, time.monotonic() - time.thread_time() - began)
        return self


class HttpFetcher:
    def __init__(self, job: Job, open_shards: int = 0) -> None:
        self._job, self._settings = job, job.settings
        self._proxies = Proxies(job.access.proxy)
        self._resolver, self._credentials = GuardedResolver(job), Credentials(job)
        self.most_requests = most_requests(open_shards)
        rate = job.settings.max_bandwidth
        self._bandwidth = Bandwidth(rate) if rate else None
        self._sessions: dict[URL | None, aiohttp.ClientSession] = {}  # By proxy.
        self._under_way = 0
        self._tls = Tls(self._download)

    def cookies_at(self, url: str) -> list[Cookie]:
        return self._credentials.cookies_at(url)

    def jar(self, url: str) -> Jar:
        return self._credentials.jar(url)

    def _connector(self, proxy: URL | None) -> aiohttp.TCPConnector:
        if proxy and is_socks(proxy):
            from aiohttp_socks import ProxyConnector, ProxyType

            version = ProxyType.SOCKS4 if "4" in proxy.scheme else ProxyType.SOCKS5
            address, login = (proxy.host or "", proxy.port or 0), (proxy.user, proxy.password)
            return ProxyConnector(*address, version, *login, rdns=proxy.scheme != "socks4", limit=0)
        return aiohttp.TCPConnector(
            limit=0,
            resolver=Resolver() if proxy else self._resolver,
            ttl_dns_cache=DNS_SECONDS,
            dns_cache_max_size=DNS_NAMES,
            socket_factory=CountedSocket,
        )

    def _session(self, proxy: URL | None) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=self._connector(proxy),
            proxy=None if proxy and is_socks(proxy) else proxy,
            headers={
                "User-Agent": self._settings.user_agent,
                "Accept": _ACCEPT,
                "Accept-Encoding": compression.ACCEPTED,
            },
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None),
            response_class=_Response,
            auto_decompress=False,
            max_line_size=_LONGEST_HEADER,
            max_field_size=_LONGEST_HEADER,
            max_headers=_MOST_HEADERS,
        )

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def fetch(self, visit: Visit, sent: Callable[[], None], request: Request | None = None) -> Capture:
        if self._bandwidth:
            await asyncio.sleep(self._bandwidth.spend(0))
        capture = Capture(urls.without_route(visit.url), time.time(), method=request.method if request else "GET")
        keep_alive = len(CountedSocket.open_now) < min(self.most_requests, self._under_way + _MOST_IDLE)
        _current.set(current := _Request(capture, sent, keep_alive, visit.attempts > 0))
        self._under_way += 1
        try:
            async with asyncio.timeout(self._settings.timeout) as deadline:
                await self._exchange(visit, capture, deadline, request)
        except Exception as error:
            capture.error = errors.describe(error, urls.host(visit.url), self._settings.timeout)
            if capture.status:
                capture.truncated = _TRUNCATIONS.get(capture.error.reason, "unspecified")
        finally:
            self._under_way -= 1
            del current.capture, current.sent  # A connection keeps the context in which it was opened.
        return capture

    async def _download(self, url: str) -> bytes:
        for _ in range(_MOST_HOPS + 1):
            capture = await self.fetch(visit := Visit(url, kind=Kind.ASSET), lambda: None)
            page = Page(visit, capture, self._settings)
            if capture.status == 200 and not capture.error:
                return page.body
            if not (url := page.redirect or "").startswith("http:"):
                break
        raise capture.error or FetchError(f"http-{capture.status}", f"HTTP {capture.status}")

    async def _exchange(
        self, visit: Visit, capture: Capture, deadline: asyncio.Timeout, request: Request | None
    ) -> None:
        url, method, body = capture.url, capture.method, request.body if request else b""
        proxy = self._proxies.for_url(url)
        headers = self._credentials.headers(url, request) | dict(visit.conditions or ())
        await self._resolver.check(url, is_proxied=proxy is not None)
        if proxy not in self._sessions:
            self._sessions[proxy] = self._session(proxy)
        send = partial(self._sessions[proxy].request, method, headers=headers, data=body or None, allow_redirects=False)
        await _in_step()
        async with await self._open(url, send) as response:
            await _in_step()
            self._note_head(capture, response, body)
            set_cookies = response.headers.getall("Set-Cookie", ())
            self._credentials.receive(visit, request, response.status, set_cookies, headers.get("Cookie", ""))
            if proxy:
                capture.address = None
            if visit.is_check:
                capture.body = await _start_of_page(capture, response)
                return
            wanted = visit.kind is not Kind.PAGE or visit.is_seed or self._settings.include
            head = b"" if wanted or response.status != 200 else await _refuse_media(capture, response)
            if _is_recording(visit, request, capture):
                await self._read_recording(capture, response, deadline)
            else:
                await self._read_body(visit, capture, response, deadline, head)
        # Browsers forgive a server that never ends its compression. A script or a robots.txt is refused if it is cut,
        # which would cost a page or a whole site, so for those the server's word that it has sent all is enough.
        is_framed = capture.values("content-length") or capture.values("transfer-encoding")
        if not (is_framed and ((request and request.page) or (visit.kind is Kind.ROBOTS and capture.status != 206))):
            check = partial(capture.shortfall, self._settings.max_decompressed)
            is_slow = len(capture.body) > _SLOW_TO_DECOMPRESS and capture.values("content-encoding")
            if shortfall := await in_thread(check) if is_slow else check():
                raise FetchError("disconnect", shortfall)

    async def _open(self, url: str, send: Callable[..., Awaitable[aiohttp.ClientResponse]]) -> aiohttp.ClientResponse:
        if url.startswith("http:"):
            return await send(URL(url, encoded=True))
        while True:
            context = self._tls.context(urls.host(url), verifies=not self._job.permits("verify_tls", url))
            try:
                return await send(URL(url, encoded=True), ssl=context)
            except aiohttp.ClientError as error:
                if not await self._tls.complete_chain(urls.host(url), error.__cause__, context):
                    raise

    def _note_head(self, capture: Capture, response: aiohttp.ClientResponse, body: bytes) -> None:
        major, minor = response.version or (1, 1)
        capture.status = response.status
        status_line = f"HTTP/{major}.{minor} {response.status} {response.reason or ''}"
        capture.status_line = status_line.encode(errors="surrogateescape")
        capture.headers, capture.withheld = self._credentials.split_response(response.raw_headers)
        sent = self._credentials.plain_request_headers(response.request_info.headers.items())
        # Replay tools tell one POST from another by its body. But where there is any secret to send, it may be there.
        body = b"" if self._job.signs_in or self._job.guide.values or len(body) > _LONGEST_KEPT_BODY else body
        sent += [f"Content-Length: {len(body)}\r\n"] if body else []
        line = f"{response.method} {urls.target(capture.url)} HTTP/1.1"
        capture.request = f"{line}\r\n{''.join(sent)}\r\n".encode(errors="replace") + body

    async def _read_body(
        self, visit: Visit, capture: Capture, response: aiohttp.ClientResponse, deadline: asyncio.Timeout, head: bytes
    ) -> None:
        limit, reason = self._settings.max_size, "too-large"
        if visit.kind is Kind.LISTING:
            limit, reason = self._settings.max_sitemap_size, "sitemap-too-large"
        if visit.kind is Kind.ROBOTS:
            limit = robots.SIZE_LIMIT + 1  # Its start is of use, however long it is.
        elif (length := response.content_length or 0) > limit:
            raise FetchError(reason, f"{length:,} bytes, where the limit is {limit:,}")
        pieces, size = [], 0
        try:
            while piece := head or await response.content.readany():
                head = b""
                pieces.append(piece[: limit - size])
                size += len(piece)
                if size > limit:
                    raise FetchError(reason, f"more than {limit:,} bytes")
                if self._bandwidth and (wait := self._bandwidth.spend(len(piece))) and not response.content.is_eof():
                    deadline.reschedule((deadline.when() or 0) + wait)  # Our own waiting is not the server's delay.
                    await asyncio.sleep(wait)
        finally:
            capture.body = b"".join(pieces)

    async def _read_recording(
        self, capture: Capture, response: aiohttp.ClientResponse, deadline: asyncio.Timeout
    ) -> None:
        """Only a whole one is kept."""
        limit, timeout, now = self._settings.max_media_size, self._settings.timeout, asyncio.get_running_loop().time
        if (length := response.content_length or 0) > limit:
            raise FetchError("media-too-large", f"{length:,} bytes, where the limit is {limit:,}")
        spool, size, began = Spool(self._job.folder), 0, now()
        try:
            while piece := await response.content.readany():
                if (size := size + len(piece)) > limit:
                    raise FetchError("media-too-large", f"more than {limit:,} bytes")
                deadline.reschedule(None)  # Our own waiting is not the server's delay.
                await spool.add(piece)
                if self._bandwidth and (wait := self._bandwidth.spend(len(piece))):
                    began += wait
                    await asyncio.sleep(wait)
                if now() - began > time_allowed(timeout, size, length > 0):
                    raise FetchError("timeout", f"a recording that had not ended after {now() - began:.0f} s")
                deadline.reschedule(now() + timeout)
            deadline.reschedule(None)
            await spool.finish(capture)
        except BaseException:
            spool.discard()
            raise


def _is_recording(visit: Visit, request: Request | None, capture: Capture) -> bool:
    """What a script asks for is handed to the browser, and so must fit in memory."""
    if visit.kind is not Kind.ASSET or capture.status not in (200, 206) or not request or request.page:
        return False
    return media.is_recording(capture.header("content-type"), urls.path(capture.url), visit.text == assets.MEDIA)


async def _refuse_media(capture: Capture, response: aiohttp.ClientResponse) -> bytes:
    """Raises for an image, a recording or an archive. Returns what it had to read of the body to tell."""
    kind = media.essence(capture.header("content-type"))
    if not media.is_media_type(kind) or media.has_document_extension(urls.path(capture.url)):
        return b""
    head = b""
    if kind.startswith("application/"):  # Servers that go by a file's bytes call a DOCX a zip file.
        while len(head) < media.HEAD_SIZE and (piece := await response.content.read(media.HEAD_SIZE)):
            head += piece
    if not media.starts_like_document(head):
        raise FetchError("media", kind)
    return head


async def _start_of_page(capture: Capture, response: aiohttp.ClientResponse) -> bytes:
    """For a link check. Only HTML can show a wall, and only a short page is one."""
    body = b""
    if media.is_html(media.essence(capture.header("content-type"))):
        while len(body) <= _LONGEST_CHECKED and (piece := await response.content.readany()):
            body += piece
    return b"" if len(body) > _LONGEST_CHECKED and capture.values("content-encoding") else body  # A part won't unpack.


def _in_step() -> Awaitable[None]:
    """Let the other requests get this far too. `engine/lockstep.py` says why that is faster."""
    return asyncio.sleep(0)
