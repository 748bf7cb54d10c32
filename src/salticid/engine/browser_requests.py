"""Makes the browser's requests as the crawl's own: under robots.txt and the crawl delay, cached, and archived."""

from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from salticid.engine import stored_assets
from salticid.engine.context import CrawlContext
from salticid.engine.side_requests import SideRequests
from salticid.errors import NOT_SENT, FetchError
from salticid.fetch import websocket
from salticid.fetch.http import HttpFetcher
from salticid.model.capture import Capture, Request
from salticid.model.page import Page
from salticid.model.policy import Skip
from salticid.model.visit import Kind, State, Visit
from salticid.policies.filters import Glob
from salticid.policies.read_only import WRITE
from salticid.store.queue import QueueEntry
from salticid.store.shard import Shard
from salticid.web import urls
from salticid.web.actions import addresses, api_calls, messages
from salticid.web.actions.links import Signs

_BUTTON = "button"
_CACHE_SIZE = 64 << 20
_VARIES_BY = ("accept", "authorization", "cookie", "range", "origin", "hx-request", "x-requested-with", "rsc")


class BrowserRequests(SideRequests):
    def __init__(self, context: CrawlContext) -> None:
        super().__init__(context)
        job = context.job
        self._read_only = context.policy_chain.read_only
        self._excluded = [Glob(pattern) for pattern in job.settings.exclude]
        self._allowed = [Glob(pattern) for pattern in job.guide.allow]
        self._cache: OrderedDict[Hashable, Page] = OrderedDict()  # A script or a style by its URL, and data by a tuple.
        self._cached_bytes = 0

    async def answer(self, shard: Shard, asker: Page, request: Request) -> Page:
        """Send a request of the page `asker`. Raises `FetchError` if it may not be sent, or fails."""
        request = self._checked(request, asker)
        if objection := self._read_only.judge_request(request, asker):
            if not self._overrules(shard, asker, request.url, objection, request.recorded_as):
                raise FetchError(WRITE, request.url)
            return await self._write(shard, request)
        key = request.url if request.is_static else (request.gist, *map(request.headers.get, _VARIES_BY))
        try:
            async with self._locks[key]:  # Another tab may be asking for the same.
                if key not in self._cache:
                    page = self._just_stored(request) or await self.fetch(shard, request)
                    if page.status >= 400 and page.status != 404:
                        return page
                    self._keep(key, page)
                self._cache.move_to_end(key)
                return self._cache[key]
        finally:
            self._locks.pop(key, None)

    def _just_stored(self, request: Request) -> Page | None:
        """A script, a style or another file that this run has stored. Data may have changed since."""
        is_asset = self._job.settings.assets and (request.is_static or addresses.parse(request.url).is_file)
        return stored_assets.for_browser(self._context, request, self._job.launched_at) if is_asset else None

    async def submit(self, shard: Shard, asker: Page, request: Request) -> Page:
        """Send a form by POST, which takes leave to write, however it reads. Raises `FetchError`."""
        request = self._checked(request, asker)
        objection = self._read_only.judge_request(request._replace(method="GET"), asker)
        if urls.origin(request.url) != urls.origin(asker.url) or (objection and objection.reason != WRITE):
            raise FetchError("excluded", request.url)
        if not self._may_write(asker, request.url):
            raise FetchError(WRITE, request.url)
        headers = {"referer": urls.without_route(asker.url), **request.headers}
        page = await self._write(shard, request._replace(headers=headers))
        page.capture.cookies = self._fetcher.cookies_at(request.url)
        return page

    @asynccontextmanager
    async def connect(self, shard: Shard, asker: Page, request: Request) -> AsyncIterator["_Socket"]:
        """Open a WebSocket, if it is of the page's own origin. Raises `FetchError`."""
        request = self._checked(request, asker)
        url = request.url
        if urls.origin(url) != urls.origin(asker.url) or not isinstance(self._fetcher, HttpFetcher):
            raise FetchError("excluded", url)
        objection = self._read_only.judge_request(request, asker)
        if objection and not self._overrules(shard, asker, url, objection):
            raise FetchError(WRITE, url)

        def may_send(message: str | bytes, loading: bool) -> bool:
            sign = messages.objection(message, is_trusted=loading and not self._job.signs_in_at(url))
            return not sign or self._overrules(shard, asker, url, Skip(WRITE, f"on a WebSocket, {sign}"))

        await self._check_robots(shard, url)
        visit = Visit(url, kind=Kind.ASSET)
        async with AsyncExitStack() as stack:
            host = await self._turn(shard, visit, paced=not request.loading)
            capture = Capture(url, self._clock())
            try:
                self._scheduler.sent(host, visit, False)
                socket = await stack.enter_async_context(websocket.connect(self._fetcher, self._job, request, capture))
            finally:
                self._scheduler.finish(host, visit)
                if capture.status or (capture.error and capture.error.reason not in NOT_SENT):
                    shard.add_fetch(capture, None, capture.error)
            yield _Socket(socket, may_send)

    def hold_back(self, shard: Shard, asker: Page, url: str, doubt: str) -> bool:
        """Record a button's request as skipped, unless a guide allows it. Leave to write is not enough."""
        url = urls.resolve(url) or url
        if self._is_guided(asker, url):
            return False
        _note_skipped(shard, asker, url, Skip(_BUTTON, doubt))
        return True

    def _checked(self, request: Request, asker: Page) -> Request:
        url = urls.resolve(request.url)
        if url is None or any(glob.matches(url) for glob in self._excluded):
            raise FetchError("excluded", request.url)
        return request._replace(url=url, page=asker.url)

    def _may_write(self, asker: Page, url: str) -> bool:
        return self._job.permits("allow_writes", asker.url) or self._is_guided(asker, url)

    def _is_guided(self, asker: Page, url: str) -> bool:
        return self._job.permits("guide", asker.url) and any(glob.matches(url) for glob in self._allowed)

    def _overrules(self, shard: Shard, asker: Page, url: str, objection: Skip, recorded_as: str = "") -> bool:
        """Whether the user has allowed it. If not, it is recorded as skipped."""
        is_allowed = self._may_write(asker, url) if objection.reason == WRITE else self._is_guided(asker, url)
        if not is_allowed:
            _note_skipped(shard, asker, recorded_as or url, objection)
        return is_allowed

    async def _write(self, shard: Shard, request: Request) -> Page:
        page = await self._send(shard, request, retries=0)
        self._forget_data()  # What was read before may be different now.
        return page

    def _keep(self, key: Hashable, page: Page) -> None:
        self._cache[key] = page
        self._cached_bytes += _size(page)
        while self._cached_bytes > _CACHE_SIZE and len(self._cache) > 1:
            self._cached_bytes -= _size(self._cache.popitem(last=False)[1])

    def _forget_data(self) -> None:
        for key in [key for key in self._cache if isinstance(key, tuple)]:
            self._cached_bytes -= _size(self._cache.pop(key))

    def _is_archived(self, request: Request) -> bool:
        """Not if it may send what a guide has typed, since the answer could then hold a token."""
        if not self._job.guide_signs_in or request.method != "POST":
            return True
        return api_calls.only_reads(request.url, request.body)


@dataclass(slots=True)
class _Socket:
    """A WebSocket on which only what is permitted is sent."""

    _socket: websocket.WebSocket
    _may_send: Callable[[str | bytes, bool], bool]

    @property
    def protocol(self) -> str:
        return self._socket.protocol

    async def send(self, message: str | bytes, loading: bool) -> bool:
        if may_send := self._may_send(message, loading):
            await self._socket.send(message)
        return may_send

    async def receive(self) -> str | bytes | None:
        return await self._socket.receive()


def _size(page: Page) -> int:
    return len(page.capture.body) * 4 + 2000  # With room for its decompressed form.


def _note_skipped(shard: Shard, asker: Page, url: str, objection: Skip) -> None:
    """Record a refused request, so that the summary and `why` know it. Other sites' are mostly tracking."""
    if (
        urls.site(url) == urls.site(asker.url)
        and len(url) <= asker.settings.max_url_length
        and not shard.queue.find(url)
    ):
        visit = Visit(url, asker.depth + 1, asker.url, kind=Kind.ASSET, signs=Signs.PLAIN_ACTION)
        shard.queue.add([QueueEntry(visit, State.SKIPPED, objection.reason, objection.detail)])
