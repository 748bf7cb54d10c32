"""The exploration of one application: its tabs make moves, and each move is learned from and stored."""

import asyncio
import time
from collections import deque
from collections.abc import Container
from dataclasses import dataclass, field

from salticid.browser.chromium import Chromium
from salticid.browser.network import Answer, Call
from salticid.browser.tab import Tab, TabLost
from salticid.engine.context import CrawlContext
from salticid.explore import equivalence, strategies
from salticid.explore.application import Application, Move
from salticid.explore.exploration import Walker
from salticid.explore.graph import RESET
from salticid.explore.options import ExploreOptions
from salticid.explore.store import Apps, StoredMove
from salticid.explore.views import View, Viewer, digest
from salticid.model.capture import Request
from salticid.model.page import Page
from salticid.model.visit import Referral
from salticid.policies.filters import Glob
from salticid.store.shard import Shard
from salticid.web.actions.links import LinkSigns
from salticid.web.link_extractor import Outline

_MOST_FAILED_LOADS = 3  # In a row.


@dataclass(eq=False)
class _Progress:
    """Where one tab is, and where it is going."""

    walker: Walker = field(default_factory=Walker)
    view: View | None = None
    steps: deque[int] = field(default_factory=deque)  # Of a path in the guide.


class Explorer:
    def __init__(
        self, context: CrawlContext, shard: Shard, page: Page, app: int, answer: Answer, worn_out: Container[str]
    ) -> None:
        """`app` is its number in the shard, and `worn_out` has the events to leave."""
        self._context, self._shard, self._page, self._app, self._answer = context, shard, page, app, answer
        self._apps, self._settings = shard.tables(Apps), page.settings
        self._options = ExploreOptions.of(page.settings)
        self._excluded = [Glob(pattern) for pattern in page.settings.exclude]
        is_wary = context.job.signs_in_at(page.url) and not context.job.permits("allow_writes", page.url)
        self._viewer = Viewer(context.job.guide_for(page.url), self._may_follow, worn_out, is_wary)
        self.application = Application(
            strategies.BY_NAME[self._options.strategy], equivalence.BY_NAME[self._options.equivalence]
        )
        self._views: dict[str, View] = {}
        self._asked: set[str] = set()  # The gist of each request so far.
        self._paths = deque(self._viewer.paths)  # Of the guide, that no tab has begun.
        self._tabs: list[_Progress] = []
        self._moving = self._firing = 0  # The moves under way, and those of them that are no resets.
        self._moved = asyncio.Condition()
        self._ending = "done"

    async def run(self, browser: Chromium) -> str:
        """Gives why it ended. Raises `TabLost` if the application cannot be loaded."""
        self._resume()
        self._tabs = [_Progress() for _ in range(self._options.tabs)]
        tasks = [asyncio.create_task(self._run_tab(browser, progress)) for progress in self._tabs]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        self._apps.set_untried(self._app, self.application.untried(self._viewer.left, self._ending != "done"))
        if self._page.visit.depth == 0 and (unmatched := self._viewer.unmatched()):
            self._context.notify(f"Nothing seen in {self._page.url} matches the guide's {', '.join(unmatched)}")
        return self._ending

    def _resume(self) -> None:
        """What was seen with another guide stays in the folder, but does not say which controls this one names."""
        for name in self._apps.states(self._app):
            if name == self._name(look := self._apps.view(self._app, name)[0]):
                self._views[name] = self._viewer.read(name, look)
        self.application.replay(
            (move for move in self._apps.moves(self._app) if move.target in self._views), self._views
        )
        self._regroup()

    def _name(self, look: bytes) -> str:
        return digest(self._page.url, look, *self._viewer.targets)

    async def _run_tab(self, browser: Chromium, progress: _Progress) -> None:
        failed_loads = 0
        while True:
            try:
                async with browser.tab() as tab:
                    while (event := await self._next(progress)) is not None:
                        await self._make(tab, progress, event)
                        failed_loads = 0
                    return
            except TabLost:
                progress.walker.here = progress.view = None
                if (failed_loads := failed_loads + 1) > _MOST_FAILED_LOADS:
                    raise

    async def _next(self, progress: _Progress) -> str | None:
        """A tab with nothing to do waits, since another may yet find something."""
        async with self._moved:
            while (event := self._choose(progress)) is None and self._moving:
                await self._moved.wait()
            return event

    def _choose(self, progress: _Progress) -> str | None:
        application = self.application
        if application.events + self._firing >= self._options.max_events:
            self._ending = "max-events"
            return None
        if progress.view is None:
            progress.steps = deque(self._paths.popleft() if self._paths else ())
            return RESET
        if progress.steps and (event := self._guided(progress.view, progress.steps)):
            return event
        if self._paths or application.noise.wants_replay:
            application.noise.wants_replay = False
            progress.walker.here = progress.view = None
            return self._choose(progress)
        return progress.walker.next_move(application.exploration.graph, application.exploration.strategy)

    def _guided(self, view: View, steps: deque[int]) -> str | None:
        step = steps.popleft()
        event = next((event for event, action in view.actions.items() if step in action.named), None)
        if event is None:
            self._context.notify(
                f"The guide's step {self._viewer.targets[step][0]!r} is not on {view.url}; leaving that path"
            )
            steps.clear()
        return event

    async def _make(self, tab: Tab, progress: _Progress, event: str) -> None:
        self._moving += 1
        self._firing += event != RESET
        try:
            await self._move(tab, progress, event)
        finally:
            self._moving -= 1
            self._firing -= event != RESET
            async with self._moved:
                self._moved.notify_all()

    async def _move(self, tab: Tab, progress: _Progress, event: str) -> None:
        source, began = None if event == RESET else progress.view, time.monotonic()
        action = source and source.actions.get(event)
        try:
            if source is None:
                await tab.open(self._page, self._ask)
            look = await (tab.act(action, self._viewer.targets) if action else tab.look(self._viewer.targets))
        except TabLost as loss:
            if source:  # It counts as fired, so that it is not tried again.
                self._take(progress, Move(source, event, source, 0.0, False), [], loss.detail)
            raise
        name = self._name(look)
        is_new = name not in self._views
        if is_new:
            self._views[name] = self._viewer.read(name, look)
        calls = tab.network.calls if action or not source else []
        unasked = {request.gist for request, _ in calls} - self._asked
        self._asked |= unasked
        self._take(progress, Move(source, event, self._views[name], time.monotonic() - began, bool(unasked)), calls)
        departures = (url for url in tab.departures if self._viewer.without_password(url) == url)
        self._offer(dict.fromkeys(departures, action.event.label if action else ""), self._page.link_signs)
        if is_new:
            await self._keep(tab, self._views[name], look)

    async def _ask(self, request: Request) -> Page:
        url = self._viewer.without_password(request.url)
        return await self._answer(request if url == request.url else request._replace(recorded_as=url))

    async def _keep(self, tab: Tab, view: View, look: bytes) -> None:
        state = self._state_name(view)
        self._apps.add_view(self._app, view.id, state, look)
        if state == view.id:
            html = (await tab.ask("wholePage")).encode()
            self._apps.add_html(self._app, view.id, html)
            outline = Outline(html, self._page.url)
            self._offer(outline.links(), LinkSigns(outline, self._page.url))

    def _take(self, progress: _Progress, move: Move, calls: list[Call], error: str | None = None) -> None:
        application, source = self.application, move.source
        action = source and source.actions.get(move.event)
        if source and not action:
            error = "the control was not there"
        label = action.description if action else ""
        made = [(request.method, self._viewer.without_password(request.url), outcome) for request, outcome in calls]
        stored = StoredMove(
            source.id if source else None, move.event, move.target.id, *move[3:], time.time(), label, made, error
        )
        self._apps.add_move(self._app, stored)
        progress.view = move.target
        if application.take(move):
            self._regroup()
            for other in self._tabs:
                other.walker = Walker(application.state_at(other.view))
        progress.walker.here = application.state_of[move.target]

    def _state_name(self, view: View) -> str:
        return self.application.first_view[self.application.state_of[view]].id

    def _regroup(self) -> None:
        self._apps.regroup(self._app, ((view.id, self._state_name(view)) for view in self._views.values()))

    def _may_follow(self, link: str) -> bool:
        """A crawl that goes on to other pages visits a link, and so has no need to click it."""
        return self._settings.max_depth == 0 and not any(glob.matches(link) for glob in self._excluded)

    def _offer(self, links: dict[str, str], signs: LinkSigns) -> None:
        referral = Referral.NOFOLLOW if "nofollow" in self._page.directives else Referral.LINK
        self._context.frontier.offer_links(self._shard, self._page.visit, links, referral, signs)
