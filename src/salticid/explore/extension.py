"""`--explore`: each page that is stored waits its turn to be explored, and may replace an earlier exploration."""

import dataclasses
from collections import deque
from functools import lru_cache, partial

from salticid.browser.chromium import Chromium
from salticid.engine.context import CrawlContext, Work
from salticid.engine.coordinator import Report
from salticid.engine.extension import Extension, Outcome
from salticid.engine.renderer import Renderer
from salticid.errors import FetchError
from salticid.explore.application import SharedEvents
from salticid.explore.explorer import Explorer
from salticid.explore.options import ExploreOptions
from salticid.explore.store import Apps
from salticid.explore.views import digest
from salticid.extract.comparison import Noise, Piece, Rule, without_times
from salticid.model.lazy import lazy
from salticid.model.page import Page
from salticid.model.visit import Visit
from salticid.store.shard import Shard
from salticid.web import urls

_AT_ONCE = 2
_HOSTS_REMEMBERED = 100


class ExploreExtension(Extension):
    def __init__(self, context: CrawlContext, renderer: Renderer) -> None:
        self._context, self._job, self._renderer = context, context.job, renderer
        self._started = context.clock()
        self._waiting: deque[tuple[Shard, str]] = deque()
        self._under_way = 0
        self._open: set[tuple[int, int]] = set()  # By shard and app. A page may be revisited while it is explored.
        self._experience_of = lru_cache(_HOSTS_REMEMBERED)(lambda host: SharedEvents())
        self._options = own = ExploreOptions.of(context.job.settings)
        options = own.strategy, own.equivalence, own.max_events, context.job.settings.allow_writes
        # An application that was explored with other options is taken up again.
        self._recipe = digest(options, dataclasses.astuple(context.job.guide))

    @lazy
    def _browser(self) -> Chromium:
        """On a cluster, several tabs may be on other nodes."""
        more, own = self._job.more_browsers, self._renderer.chromium
        return more(self._job, own) if more and self._options.tabs > 1 else own

    def resume(self) -> None:
        self._waiting += (
            (shard, url) for shard in self._context.shards for url in shard.tables(Apps).waiting(self._recipe)
        )

    def next_work(self) -> Work | None:
        if not self._waiting or self._under_way >= _AT_ONCE:
            return None
        self._under_way += 1
        return partial(self._take_turn, *self._waiting.popleft())

    def recorded(self, outcome: Outcome) -> None:
        shard, page = outcome.shard, outcome.page
        if outcome.is_stored and page.markup is not None:
            shard.tables(Apps).add(page.visit.id, page.capture.fetched_at)
            self._waiting.append((shard, page.url))

    def report(self, report: Report) -> None:
        report.busy |= bool(self._waiting)

    async def _take_turn(self, shard: Shard, url: str) -> None:
        try:
            await self._take_up(shard, url)
        finally:
            self._under_way -= 1

    async def _take_up(self, shard: Shard, url: str) -> None:
        entry = shard.queue.find(url)
        assert entry is not None
        app, earlier = shard.tables(Apps).under_way(entry.visit.id) or (None, None)
        if app is None or (shard.number, app) in self._open:
            return
        self._open.add((shard.number, app))
        try:
            page = await self._document(shard, entry.visit)
            ending = await self._explore(shard, page, app) if page.is_interactive else "done"
        except FetchError as failure:
            self._context.notify(f"{url} could not be explored: {failure}")
            ending = "failed"
        finally:
            self._open.remove((shard.number, app))
        shard.tables(Apps).end(app, ending, self._recipe)
        if earlier and (ending == "failed" or _show_the_same(shard.tables(Apps), earlier, app)):
            shard.tables(Apps).discard(app)
        elif earlier:
            shard.tables(Apps).replace(earlier, app, self._context.clock())

    async def _document(self, shard: Shard, visit: Visit) -> Page:
        """It is fetched again if it may name scripts that are gone, or was stored without its cookies."""
        capture = (earlier := shard.revisits.earlier(visit.id)) and earlier.response
        if (
            capture is None
            or max(capture.fetched_at, shard.revisits.last_at(visit.id)) < self._started - 1
            or self._job.signs_in
        ):
            capture = (await self._renderer.requests.document(shard, visit.url)).capture
        if capture.status // 100 != 2:
            raise FetchError(f"http-{capture.status}", f"HTTP {capture.status}")
        capture.cookies = self._context.fetcher.cookies_at(visit.url)
        return Page(visit, capture, self._job.settings)

    async def _explore(self, shard: Shard, page: Page, app: int) -> str:
        experience = self._experience_of(urls.host(page.url))
        worn_out = (
            shard.tables(Apps).worn_out(app, experience.worn_out()) if self._options.strategy == "adaptive" else ()
        )
        answer = partial(self._renderer.requests.answer, shard, page)
        explorer = Explorer(self._context, shard, page, app, answer, worn_out)
        ending = await explorer.run(self._browser)
        experience.learn(explorer.application.exploration.graph)
        return ending


def _show_the_same(apps: Apps, earlier: int, later: int) -> bool:
    """Apart from the numbers and tokens that differ between two views of one state."""
    varying, shown = Noise(), []
    for app in (earlier, later):
        states = apps.states(app)
        views = {name: [Piece(hash(path), text) for path, text in apps.view_lines(app, name)] for name in states}
        for name, state in states.items():
            varying.learn(views[state], views[name])
        shown.append(views.values())
    noise = Noise(rule for rule in varying.saved() if Rule(*rule[1:]).is_narrow)
    before, after = ({piece.text: piece for view in views for piece in noise.masked(view)} for views in shown)
    gone, came = (
        [one[text] for text in sorted(one.keys() - other.keys())] for one, other in ((before, after), (after, before))
    )
    return not any(without_times(gone, came, (apps.began(earlier), apps.began(later))))
