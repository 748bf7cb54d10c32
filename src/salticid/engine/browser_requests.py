"""Makes the browser's requests as the crawl's own: under robots.txt and the crawl delay, cached, and archived."""

import asyncio
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Hashable
from functools import partial

from salticid.engine import throttle
from salticid.engine.context import CrawlContext
from salticid.engine.scheduler import Host
from salticid.errors import NOT_SENT, FetchError
from salticid.model.capture import Request
from salticid.model.page import Page
from salticid.model.policy import Skip
from salticid.model.visit import Kind, State, Visit
from salticid.policies.filters import Glob
from salticid.policies.read_only import WRITE
from salticid.store import warc
from salticid.store.queue import QueueEntry
from salticid.store.shard import Shard
from salticid.web import urls
from salticid.web.actions import api_calls
from salticid.web.actions.links import Signs

_CACHE_SIZE = 64 << 20
_VARIES_BY = ("accept", "authorization", "cookie", "range", "origin", "hx-request", "x-requested-with", "rsc")
_LONGEST_REST = 60.0  # A page is not kept waiting for longer.
_POLL = 0.003
_DATA_TIMEOUT = 1 / 3  # Of --timeout, for a call for data: it may be one that the server never means to end.


class BrowserRequests:
    def __init__(self, context: CrawlContext) -> None:
        self._job = job = context.job
        self._fetcher, self._clock, self._robots_cache, self._scheduler = (
            context.fetcher,
            context.clock,
            context.robots_cache,
            context.scheduler,
        )
        self._read_only = context.policy_chain.read_only
        self._excluded = [Glob(pattern) for pattern in job.settings.exclude]
        self._allowed = [Glob(pattern) for pattern in job.guide.allow]
        self._cache: OrderedDict[Hashable, Page] = OrderedDict()  # A script or a style by its URL, and data by a tuple.
        self._cached_bytes = 0
        self._locks: defaultdict[Hashable, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._unreachable: dict[str, FetchError] = {}  # Origins.
        self._timeouts: Counter[str] = Counter()  # By URL, without the query.
        self.received = 0  # Bytes.

    async def document(self, shard: Shard, url: str) -> Page:
        """Fetch a page of the crawl again. Raises `FetchError`."""
        request = Request(urls.without_route(url), "GET", {}, b"", is_static=False, loading=False)
        return await self._send(shard, request, self._job.settings.retries)

    async def answer(self, shard: Shard, asker: Page, request: Request) -> Page:
        """Send a request of the page `asker`. Raises `FetchError` if it may not be sent, or fails."""
        url = urls.resolve(request.url)
        if url is None or any(glob.matches(url) for glob in self._excluded):
            raise FetchError("excluded", request.url)
        request = request._replace(url=url, page=asker.url)
        if objection := self._read_only.judge_request(request, asker):
            is_guided = self._job.permits("guide", asker.url) and any(glob.matches(url) for glob in self._allowed)
            if not is_guided and (objection.reason != WRITE or not self._job.permits("allow_writes", asker.url)):
                _note_skipped(shard, asker, url, objection)
                raise FetchError(WRITE, url)
            page = await self._send(shard, request, retries=0)
            self._forget_data()  # What was read before may be different now.
            return page
        key = url if request.is_static else (request.gist, *map(request.headers.get, _VARIES_BY))
        try:
            async with self._locks[key]:  # Another tab may be asking for the same.
                if key not in self._cache:
                    page = await self._send(shard, request, self._job.settings.retries)
                    if page.status >= 400 and page.status != 404:
                        return page
                    self._keep(key, page)
                self._cache.move_to_end(key)
                return self._cache[key]
        finally:
            self._locks.pop(key, None)

    def _keep(self, key: Hashable, page: Page) -> None:
        self._cache[key] = page
        self._cached_bytes += _size(page)
        while self._cached_bytes > _CACHE_SIZE and len(self._cache) > 1:
            self._cached_bytes -= _size(self._cache.popitem(last=False)[1])

    def _forget_data(self) -> None:
        for key in [key for key in self._cache if isinstance(key, tuple)]:
            self._cached_bytes -= _size(self._cache.pop(key))

    async def _send(self, shard: Shard, request: Request, retries: int) -> Page:
        await self._check_robots(shard, request.url)
        if self._timeouts[request.url.partition("?")[0]] > 1:
            raise FetchError("timeout", request.url)
        visit = Visit(request.url, kind=Kind.ASSET)
        while True:
            host = await self._turn(shard, visit, paced=not request.is_static and not request.loading)
            try:
                page = await self._exchange(shard, host, visit, request)
            finally:
                self._scheduler.finish(host, visit)
            reason = page.capture.error.reason if page.capture.error else f"http-{page.status}"
            if page.status in (429, 503):
                host.throttle.refused(self._clock(), visit.attempts, throttle.retry_after(page.capture))
            if reason not in ("http-429", "http-503", "disconnect") or visit.attempts >= retries:
                break
            visit.attempts += 1
        if page.capture.error:
            raise page.capture.error
        return page

    async def _exchange(self, shard: Shard, host: Host, visit: Visit, request: Request) -> Page:
        sent = (lambda: None) if request.is_static else partial(self._scheduler.sent, host, visit, False)
        try:
            async with asyncio.timeout(None if request.is_static else self._job.settings.timeout * _DATA_TIMEOUT):
                capture = await self._fetcher.fetch(visit, sent, request)
        except TimeoutError:
            self._timeouts[request.url.partition("?")[0]] += 1
            raise FetchError("timeout", request.url) from None
        self.received += len(capture.body)
        if not (capture.error and capture.error.reason in NOT_SENT):
            shard.add_fetch(capture, None if self._may_sign_in(request) else warc.pack(capture), capture.error)
        return Page(visit, capture, self._job.settings)

    def _may_sign_in(self, request: Request) -> bool:
        """Whether it may send what a guide has typed. The answer could then hold a token."""
        if not self._job.guide_signs_in or request.method != "POST":
            return False
        return not api_calls.only_reads(request.url, request.body)

    async def _turn(self, shard: Shard, visit: Visit, paced: bool) -> Host:
        name = urls.host(visit.url)
        with self._scheduler.waiting_for(name, shard) as host:
            async with self._locks[name, paced]:  # One asks at a time, so they go in order.
                while (wait := self._scheduler.start_aside(host, visit, paced)) is not None:
                    if (
                        host.closed
                        or host.throttle.rest_until > self._clock() + host.throttle.crawl_delay + _LONGEST_REST
                    ):
                        raise FetchError("overloaded", name)
                    await asyncio.sleep(max(wait, _POLL))
        return host

    async def _check_robots(self, shard: Shard, url: str) -> None:
        origin = urls.origin(url)
        async with self._locks[origin, "robots"]:
            if origin not in self._unreachable and self._robots_cache.rules(shard, origin) is None:
                _, fault = await self._robots_cache.fetch(shard, origin, self._fetcher, lambda: None, 0, 0)
                if fault:
                    self._unreachable[origin] = fault
        rules = self._robots_cache.rules(shard, origin)
        if rules is None:
            raise self._unreachable[origin].with_traceback(None)
        if rules.forbids(urls.target(url)):
            raise FetchError("robots", url)
        with self._scheduler.waiting_for(urls.host(url), shard) as host:
            host.throttle.crawl_delay = max(host.throttle.crawl_delay, rules.delay)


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
