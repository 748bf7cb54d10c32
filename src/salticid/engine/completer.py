"""Completes the stored pages of a crawl with assets, be they new or from earlier runs, without fetching them again.

Each page's assets are offered to the frontier. Once they have come, a page with scripts is opened in the browser,
which is answered from the archive where possible, and what it loads is offered too.
"""

from collections import Counter, deque
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from salticid.browser.discovery import NoBrowser
from salticid.engine import stored_assets
from salticid.engine.context import CrawlContext, Work
from salticid.engine.coordinator import Report
from salticid.engine.extension import Extension, Outcome
from salticid.engine.renderer import Renderer
from salticid.engine.script_loads import ScriptLoads
from salticid.errors import FetchError
from salticid.model import assets
from salticid.model.capture import Request
from salticid.model.page import Page
from salticid.model.policy import Offer
from salticid.model.visit import ChangeStatus, Kind, Rank, State, Visit, lowest_of
from salticid.policies import read_only
from salticid.store.loads import Unchecked
from salticid.store.shard import Shard
from salticid.web import spa_detection, urls
from salticid.web.assets import DATA, FRAME, MEDIA, SCRIPT

_AT_ONCE = 3
_SHOWN = "shown"  # In the table `memory`: the URLs that a page both shows and may queue as pages, each with its kind.
_RENEWED = "renewed"  # There too: the scripts and data that have changed, or come at last, since pages were run.
_TRIES = 2  # A tab may crash through no fault of its page.


class _Ready(NamedTuple):
    shard: Shard
    fetch: int
    page: Page  # As it was sent.


class Completer(Extension):
    def __init__(self, context: CrawlContext, renderer: Renderer) -> None:
        self._context, self._renderer, self._settings = context, renderer, context.job.settings
        self._shards, self._frontier = context.shards, context.frontier
        self._scripts = ScriptLoads(context, renderer)
        self._has_browser = self._settings.render != "never"
        self._grown: dict[int, Shard] = {}  # The shards that may have pages to look at.
        self._last = Counter[int]()  # The last fetch of each that has been taken up.
        self._ready: deque[_Ready] = deque()
        self._under_way = 0
        self._shown: dict[str, tuple[Shard, Visit]] = {}
        self._left: deque[Work] = deque()
        self._known_before = Counter[int]()  # The last URL that each shard had when this run began.
        self._renewed: dict[str, Shard] = {}

    def resume(self) -> None:
        for shard in self._shards:
            self._grown[shard.number], self._known_before[shard.number] = shard, shard.loads.last_url()
            self._renewed |= {url: shard for url, is_due in shard.recall(_RENEWED).items() if is_due}
            for url, (depth, source, kind) in filter(lambda item: item[1], shard.recall(_SHOWN).items()):
                self._shown[url] = shard, Visit(url, depth, source, kind, Kind.ASSET)

    def recorded(self, outcome: Outcome) -> None:
        shard, visit = outcome.shard, outcome.page.visit
        if outcome.is_stored:
            self._grown[shard.number] = shard
        is_code = visit.kind is Kind.ASSET and visit.text in (SCRIPT, DATA) and not outcome.parsed.fault
        if is_code and visit.id <= self._known_before[shard.number] and visit.change is not ChangeStatus.SAME:
            self._renewed[visit.url] = shard
            shard.remember(_RENEWED, visit.url, True)

    def report(self, report: Report) -> None:
        while self._shown and not (report.busy or report.is_fetching):  # Now it is known which pages the crawl leaves.
            self._left.append(partial(self._take_shown, *self._shown.popitem()[1]))
        report.busy |= bool(self._grown or self._ready or self._shown or self._left or self._renewed)

    def next_work(self) -> Work | None:
        if self._under_way >= _AT_ONCE or not (self._grown or self._ready or self._left or self._renewed):
            return None
        if self._context.scheduler.has_work(lowest_of(Rank.KNOWN_LISTING)):  # Assets, which the browser would ask for.
            return None
        work = self._left.popleft() if self._left else self._next_step()
        self._under_way += work is not None
        return work and partial(self._do, work)

    def _next_step(self) -> Work | None:
        if self._ready:
            return partial(self._run_scripts, *self._ready.popleft())
        if self._renewed:
            if self._under_way:  # Their pages would be taken up twice.
                return None
            self._start_over()
        for number, shard in list(self._grown.items()):
            if version := shard.loads.next_unchecked(self._last[number], self._has_browser):
                self._last[number] = version.fetch
                return partial(self._read, shard, version)
            del self._grown[number]
        return None

    def _start_over(self) -> None:
        for shard in self._shards:
            shard.loads.outdate(self._renewed)
            self._grown[shard.number], self._last[shard.number] = shard, 0
        while self._renewed:
            url, shard = self._renewed.popitem()
            shard.remember(_RENEWED, url, False)

    async def _do(self, work: Work) -> None:
        try:
            with suppress(FetchError):  # The report names what is then missing.
                await work()
        finally:
            self._under_way -= 1

    async def _read(self, shard: Shard, version: Unchecked) -> None:
        entry, sent = shard.queue.find(version.url), shard.revisits.response(version.fetch)
        if not entry or not sent.status:  # A damaged page is fetched again.
            return
        page = raw = Page(entry.visit, sent, self._settings)
        if version.is_rendered:
            page = Page(entry.visit, shard.revisits.content(version.fetch), self._settings)
            page.raw = raw
        self._offer(shard, page, assets.visits(page.visit, assets.named_by(page)))
        # An advertisement or a player would load much of its own site.
        if not spa_detection.traits(raw.outline.lower)[0] or self._frontier.scope.is_foreign(page.visit):
            shard.loads.note(version.fetch, {})
        elif self._has_browser:
            self._ready.append(_Ready(shard, version.fetch, raw))
        else:
            shard.loads.note(version.fetch, None)

    async def _run_scripts(self, shard: Shard, fetch: int, page: Page, tries: int = _TRIES) -> None:
        try:
            visits = await self._scripts.of(page)
        except NoBrowser:
            self._has_browser = False
            shard.loads.note(fetch, None)
        except FetchError as failure:
            if tries > 1:
                await self._run_scripts(shard, fetch, page, tries - 1)
            else:
                self._context.notify(f"The scripts of {page.url} could not be run: {failure}")
        else:
            self._offer(shard, page, visits)
            shard.loads.note(fetch, {visit.url: visit.text for visit in visits})

    def _offer(self, shard: Shard, page: Page, visits: list[Visit]) -> None:
        self._frontier.offer(shard, visits)
        for visit in visits:
            known = self._shards.nearest(urls.site(visit.url)).queue.find(visit.url)
            if known.visit.kind is Kind.PAGE if known else visit.text == FRAME or visit.url in page.links:
                self._shown[visit.url] = shard, visit
                shard.remember(_SHOWN, visit.url, (visit.depth, visit.source, visit.text))

    async def _take_shown(self, noted_in: Shard, visit: Visit) -> None:
        """Store as an asset a frame or a picture that is not stored as a page."""
        *_, url = urls.redirects_from(visit.url, self._redirect_of)
        shard = self._shards.nearest(urls.site(url))
        known, asset = shard.queue.find(url), Visit(url, visit.depth, visit.source, visit.text, Kind.ASSET)
        if known and known.visit.kind is Kind.PAGE and known.reason not in read_only.REASONS:
            asset.signs = known.visit.signs
            if known.state in (State.SKIPPED, State.PARKED):
                self._frontier.grant(Offer(asset))
            elif known.state is State.QUEUED and self._frontier.allows(shard, asset):  # It waits for room as a page.
                request = Request(url, "GET", {}, b"", is_static=asset.text == MEDIA, loading=False)
                page = stored_assets.page(self._context, url) or await self._renderer.requests.fetch(shard, request)
                self._offer(shard, page, assets.visits(asset, assets.named_by(page, asset.text)))
        noted_in.remember(_SHOWN, visit.url, None)

    def _redirect_of(self, url: str) -> str | None:
        known = self._shards.nearest(urls.site(url)).queue.find(url)
        return known.detail if known and known.state is State.REDIRECTED else None
