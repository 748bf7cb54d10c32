"""The graph of an application's states, from the moves that were made in it."""

from collections import deque
from typing import NamedTuple

import orjson

from salticid.explore.store import App, Apps, StoredMove

Edges = dict[str, dict[str, list[str]]]


class Look(NamedTuple):
    url: str
    title: str
    text: str  # All that is visible.


class Explored(NamedTuple):
    """One application."""

    apps: Apps
    id: int
    url: str
    state_of: dict[str, str]  # For each view.
    moves: list[StoredMove]

    @classmethod
    def read(cls, apps: Apps, app: App, as_of: float | None = None) -> "Explored":
        # The moves first: a running crawl may add to both, and each move needs its views.
        moves = [move for move in apps.moves(app.id) if as_of is None or move.made_at <= as_of]
        reached = {move.target for move in moves}
        state_of = {view: state for view, state in apps.states(app.id).items() if view in reached}
        return cls(apps, app.id, app.url, state_of, moves)

    def roots(self) -> list[str]:
        """The states that loading the page gave."""
        return [self.state_of[move.target] for move in self.moves if not move.source]

    def edges(self) -> Edges:
        """For each state, the events that lead to each other state."""
        edges: Edges = {state: {} for state in self.state_of.values()}
        for move in self.moves:
            if move.source and (source := self.state_of[move.source]) != (target := self.state_of[move.target]):
                events = edges[source].setdefault(target, [])
                if move.label not in events:
                    events.append(move.label)
        return edges

    def clicks(self) -> dict[str, list[str]]:
        """The shortest way to each state."""
        edges, ways = self.edges(), {root: list[str]() for root in self.roots()}
        queue = deque(ways)
        while queue:
            source = queue.popleft()
            for target, events in edges[source].items():
                if target not in ways:
                    ways[target] = [*ways[source], events[0]]
                    queue.append(target)
        return ways

    def first_seen(self) -> dict[str, float]:
        found: dict[str, float] = {}
        for move in self.moves:
            found.setdefault(self.state_of[move.target], move.made_at)
        return found

    def look(self, state: str) -> Look:
        seen = orjson.loads(self.apps.view(self.id, state)[0])
        return Look(seen["url"], seen["title"], "\n".join(text for _, text in seen["lines"]))
