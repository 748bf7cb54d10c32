"""Requests that are made during a visit, and not from the queue. They keep to robots.txt and to the host's pace."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Hashable
from contextlib import suppress
from functools import partial

from salticid.engine import recordings, referrers, throttle
from salticid.engine.context import CrawlContext
from salticid.engine.scheduler import Host
from salticid.errors import NOT_SENT, FetchError
from salticid.model.capture import Request
from salticid.model.page import Page
from salticid.model.visit import Kind, Visit
from salticid.store import warc
from salticid.store.shard import Shard
from salticid.web import urls

_LONGEST_REST = 60.0  # A page is not kept waiting for longer.
_POLL = 0.003
_DATA_TIMEOUT = 1 / 3  # Of --timeout, for a call for data: it may be one that the server never means to end.


class SideRequests:
    def __init__(self, context: CrawlContext) -> None:
        self._context = context
        self._job, self._fetcher, self._clock = context.job, context.fetcher, context.clock
        self._robots_cache, self._scheduler = context.robots_cache, context.scheduler
        self._locks: defaultdict[Hashable, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._unreachable: dict[str, FetchError] = {}  # Origins.
        self._timeouts: Counter[str] = Counter()  # By URL, without the query.
        self.received = 0  # Bytes.

    async def document(self, shard: Shard, url: str) -> Page:
        """Fetch a page of the crawl again. Raises `FetchError`."""
        known = shard.queue.find(url)
        request = Request.for_page(url, known and referrers.headers_for(self._context, known.visit))
        return await self.fetch(shard, request)

    async def fetch(self, shard: Shard, request: Request) -> Page:
        """Raises `FetchError`."""
        return await self._send(shard, request, self._job.settings.retries)

    async def look(self, host: Host, url: str) -> Page | None:
        """`document`, on the connection of a visit to `host`. None if no whole response comes."""
        with self._scheduler.lending(host), suppress(FetchError):
            return Page(Visit(url, 1), (await self.document(host.shard, url)).capture, self._job.settings)
        return None

    async def _send(self, shard: Shard, request: Request, retries: int) -> Page:
        await self._check_robots(shard, request.url)
        if self._timeouts[request.url.partition("?")[0]] > 1:
            raise FetchError("timeout", request.url)
        visit = Visit(request.url, kind=Kind.ASSET)
        while True:
            host = await self._turn(shard, visit, paced=request.is_paced)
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
        sent = (
            partial(self._scheduler.sent, host, visit, False)
            if request.is_paced or not request.is_static
            else lambda: None
        )
        try:
            async with asyncio.timeout(None if request.is_static else self._job.settings.timeout * _DATA_TIMEOUT):
                capture = await self._fetcher.fetch(visit, sent, request)
        except TimeoutError:
            self._timeouts[request.url.partition("?")[0]] += 1
            raise FetchError("timeout", request.url) from None
        self.received += capture.size
        if not (capture.error and capture.error.reason in NOT_SENT):
            is_kept = self._is_archived(request) and not request.recorded_as
            capture.url = request.recorded_as or capture.url
            packed = await recordings.archive(shard, capture, is_kept) or (warc.pack(capture) if is_kept else None)
            shard.add_fetch(capture, packed, capture.error)
        return Page(visit, capture, self._job.settings)

    def _is_archived(self, request: Request) -> bool:
        return False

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
