"""Makes the browser's requests as the crawl's own: under robots.txt and the crawl delay, cached, and archived."""

from collections import OrderedDict
from collections.abc import Hashable

from salticid.engine.context import CrawlContext
from salticid.engine.side_requests import SideRequests
from salticid.errors import FetchError
from salticid.model.capture import Request
from salticid.model.page import Page
from salticid.model.policy import Skip
from salticid.model.visit import Kind, State, Visit
from salticid.policies.filters import Glob
from salticid.policies.read_only import WRITE
from salticid.store.queue import QueueEntry
from salticid.store.shard import Shard
from salticid.web import urls
from salticid.web.actions import api_calls
from salticid.web.actions.links import Signs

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

    def _is_archived(self, request: Request) -> bool:
        """Not if it may send what a guide has typed, since the answer could then hold a token."""
        if not self._job.guide_signs_in or request.method != "POST":
            return True
        return api_calls.only_reads(request.url, request.body)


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
