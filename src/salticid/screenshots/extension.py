"""Takes a screenshot of each stored page that lacks one. The database is the queue, so a crash loses none."""

from functools import partial

from salticid.browser.screenshot import take
from salticid.engine import stored_assets
from salticid.engine.context import CrawlContext, Work
from salticid.engine.coordinator import Report
from salticid.engine.extension import Extension, Outcome
from salticid.engine.renderer import Renderer
from salticid.errors import FetchError
from salticid.model.capture import Request
from salticid.model.page import Page
from salticid.store.screenshots import FAILURES
from salticid.store.shard import Shard
from salticid.web import urls

_AT_ONCE = 2
_TRIES = 2  # A tab may crash through no fault of its page.


class ScreenshotExtension(Extension):
    def __init__(self, context: CrawlContext, renderer: Renderer) -> None:
        self._context, self._renderer = context, renderer
        self._waiting: dict[Shard, None] = {}  # Those that may have such pages, in the order of their turns.
        self._reached: dict[Shard, int] = {}  # The last fetch that was taken up in this run.
        self._under_way = 0

    def resume(self) -> None:
        self._waiting = dict.fromkeys(self._context.shards)

    def next_work(self) -> Work | None:
        while self._waiting and self._under_way < _AT_ONCE:
            del self._waiting[shard := next(iter(self._waiting))]
            if found := shard.screenshots.next_lacking(self._reached.get(shard, 0)):
                self._waiting[shard], self._reached[shard] = None, found[0]
                self._under_way += 1
                return partial(self._take_turn, shard, *found)
        return None

    def recorded(self, outcome: Outcome) -> None:
        if outcome.is_stored:
            self._waiting[outcome.shard] = None

    def report(self, report: Report) -> None:
        report.busy |= bool(self._waiting)

    async def _take_turn(self, shard: Shard, fetch: int, url: str) -> None:
        try:
            for _ in range(_TRIES):
                try:
                    return await self._take(shard, fetch, url)
                except FetchError as failure:
                    shard.remember(FAILURES, url, str(failure))
        finally:
            self._under_way -= 1

    async def _take(self, shard: Shard, fetch: int, url: str) -> None:
        entry, capture = shard.queue.find(url), shard.revisits.response(fetch)
        if entry is None or not capture.status:
            raise FetchError("damaged", "its record cannot be read")
        capture.cookies = self._context.fetcher.cookies_at(url)
        page = Page(entry.visit, capture, self._context.job.settings)
        answer = partial(self._answer, shard, page)
        async with self._renderer.chromium.tab(is_seen=True) as tab:
            await tab.open(page, answer, partial(self._renderer.requests.connect, shard, page))
            view, thumbnail = await take(tab)
        shard.screenshots.add(fetch, "view", view)
        shard.screenshots.add(fetch, "thumbnail", thumbnail)

    async def _answer(self, shard: Shard, page: Page, request: Request) -> Page:
        """From the archive where possible. But a page of this run may name styles that have changed since the last."""
        began = self._context.job.launched_at
        since = began if page.capture.fetched_at >= began else 0
        url = urls.resolve(request.url) if request.is_static else None
        stored = url and stored_assets.for_browser(self._context, request._replace(url=url), since)
        return stored or await self._renderer.requests.answer(shard, page, request)
