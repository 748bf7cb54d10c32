"""The exploration of one application: its tabs make moves, and each move is learned from and stored."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from salticid.browser.chromium import Chromium
from salticid.browser.network import Answer, Call
from salticid.browser.tab import Tab, TabLost
from salticid.explore.application import Application, Move
from salticid.explore.graph import RESET
from salticid.explore.views import View, Viewer, digest
from salticid.explore.walker import Walker
from salticid.model.page import Page
from salticid.store.apps import Apps, StoredMove
from salticid.web.outline import Outline

_MOST_FAILED_LOADS = 3  # In a row.


@dataclass(eq=False)
class _Scout:
    """What one tab is doing."""

    walker: Walker = field(default_factory=Walker)
    view: View | None = None
    steps: deque[int] = field(default_factory=deque)  # Of a path in the guide.


class Expedition:
    def __init__(
        self,
        page: Page,
        apps: Apps,
        app: int,
        application: Application,
        viewer: Viewer,
        answer: Answer,
        found: Callable[[dict[str, str]], None],
        notify: Callable[[str], None],
    ) -> None:
        self._page, self._apps, self._application, self._viewer = page, apps, application, viewer
        self._answer, self._found, self._notify = answer, found, notify
        self._app, self._limit = app, page.settings.max_events
        self._views: dict[str, View] = {}
        self._asked: set[str] = set()
        self._paths = deque(viewer.paths)
        self._scouts: list[_Scout] = []
        self._moving = self._firing = 0
        self._moved = asyncio.Condition()
        self._ending = "done"

    async def run(self, browser: Chromium) -> str:
        """Gives why it ended. Raises `TabLost` if the application cannot be loaded."""
        self._resume()
        self._scouts = [_Scout() for _ in range(self._page.settings.tabs)]
        tasks = [asyncio.create_task(self._keep_scouting(browser, scout)) for scout in self._scouts]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        return self._ending

    def _resume(self) -> None:
        views = self._views
        for name in self._apps.states(self._app):
            views[name] = self._viewer.read(name, self._apps.view(self._app, name)[0])
        for move in self._apps.moves(self._app):
            source = views[move.source] if move.source else None
            self._application.take(Move(source, move.event, views[move.target], move.seconds, move.asked_server))
        self._regroup(views.values())
        self._application.noise.wants_replay = False

    async def _keep_scouting(self, browser: Chromium, scout: _Scout) -> None:
        failed_loads = 0
        while True:
            try:
                async with browser.tab() as tab:
                    while (event := await self._next(scout)) is not None:
                        await self._make(tab, scout, event)
                        failed_loads = 0
                    return
            except TabLost:
                scout.walker.here = scout.view = None
                if (failed_loads := failed_loads + 1) > _MOST_FAILED_LOADS:
                    raise

    async def _next(self, scout: _Scout) -> str | None:
        """A tab with nothing to do waits, since another may yet find something."""
        async with self._moved:
            while (event := self._choose(scout)) is None and self._moving:
                await self._moved.wait()
            return event

    def _choose(self, scout: _Scout) -> str | None:
        application = self._application
        if application.events + self._firing >= self._limit:
            self._ending = "max-events"
            return None
        if scout.view is None:
            scout.steps = deque(self._paths.popleft() if self._paths else ())
            return RESET
        if scout.steps and (event := self._guided(scout.view, scout.steps)):
            return event
        if self._paths or application.noise.wants_replay:
            application.noise.wants_replay = False
            scout.walker.here = scout.view = None
            return self._choose(scout)
        return scout.walker.next_move(application.exploration.graph, application.exploration.strategy)

    def _guided(self, view: View, steps: deque[int]) -> str | None:
        step = steps.popleft()
        event = next((event for event, action in view.actions.items() if step in action.named), None)
        if event is None:
            self._notify(f"The guide's step {self._viewer.targets[step][0]!r} is not on {view.url}; leaving that path")
            steps.clear()
        return event

    async def _make(self, tab: Tab, scout: _Scout, event: str) -> None:
        self._moving += 1
        self._firing += event != RESET
        try:
            await self._move(tab, scout, event)
        finally:
            self._moving -= 1
            self._firing -= event != RESET
            async with self._moved:
                self._moved.notify_all()

    async def _move(self, tab: Tab, scout: _Scout, event: str) -> None:
        source, began = None if event == RESET else scout.view, time.monotonic()
        action = source and source.actions.get(event)
        try:
            if source is None:
                await tab.open(self._page, self._answer)
            look = await (tab.act(action, self._viewer.targets) if action else tab.look(self._viewer.targets))
        except TabLost as loss:
            if source:  # It counts as fired, so that it is not tried again.
                self._take(scout, Move(source, event, source, 0.0, False), [], loss.detail)
            raise
        name = digest(self._page.url, look)
        is_new = name not in self._views
        if is_new:
            self._views[name] = self._viewer.read(name, look)
        calls = tab.network.calls if action or not source else []
        unasked = {request.gist for request, _ in calls} - self._asked
        self._asked |= unasked
        self._take(scout, Move(source, event, self._views[name], time.monotonic() - began, bool(unasked)), calls)
        self._found(dict.fromkeys(tab.departures, action.event.label if action else ""))
        if is_new:
            await self._keep(tab, self._views[name], look)

    async def _keep(self, tab: Tab, view: View, look: bytes) -> None:
        state = self._state_name(view)
        self._apps.add_view(self._app, view.id, state, look)
        if state == view.id:
            html = (await tab.ask("wholePage")).encode()
            self._apps.add_html(self._app, view.id, html)
            self._found(Outline(html, self._page.url).links())

    def _take(self, scout: _Scout, move: Move, calls: list[Call], error: str | None = None) -> None:
        application, source = self._application, move.source
        action = source and source.actions.get(move.event)
        label, error = (action.description, error) if action else ("", "the control was not there" if source else None)
        made = [(request.method, request.url, outcome) for request, outcome in calls]
        stored = StoredMove(
            source.id if source else None, move.event, move.target.id, *move[3:], time.time(), label, made, error
        )
        self._apps.add_move(self._app, stored)
        scout.view = move.target
        if application.take(move):
            self._regroup(self._views.values())
            for other in self._scouts:
                other.walker = Walker(application.state_at(other.view))
        scout.walker.here = application.state_of[move.target]

    def _state_name(self, view: View) -> str:
        return self._application.first_view[self._application.state_of[view]].id

    def _regroup(self, views: Iterable[View]) -> None:
        self._apps.regroup(self._app, ((view.id, self._state_name(view)) for view in views))
