"""The states and transitions of the applications that were explored."""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import orjson

from salticid.explore.rank import ajax_rank
from salticid.export.rows import Row
from salticid.store.apps import Apps, StoredMove
from salticid.store.reader import Reader

STATE_FIELDS = ("id", "url", "text", "title", "app", "clicks", "rank")
TRANSITION_FIELDS = ("source", "target", "event", "requests", "replay", "error")


class Explored(NamedTuple):
    """One application."""

    apps: Apps
    id: int
    url: str
    state_of: dict[str, str]  # For each view.
    moves: list[StoredMove]

    def edges(self) -> dict[str, dict[str, list[str]]]:
        """For each state, the events that lead to each other state."""
        edges: dict[str, dict[str, list[str]]] = {state: {} for state in self.state_of.values()}
        for row in self.transitions():
            if row.source != row.target and row.event not in (events := edges[row.source].setdefault(row.target, [])):
                events.append(row.event)
        return edges

    def transitions(self) -> Iterator[Row]:
        fired = set()
        for move in self.moves:
            if move.source:
                source, target = self.state_of[move.source], self.state_of[move.target]
                calls = [Row(method=method, url=url, outcome=outcome) for method, url, outcome in move.calls]
                replay = (source, move.event) in fired
                fired.add((source, move.event))
                yield Row(
                    source=source, target=target, event=move.label, requests=calls, replay=replay, error=move.error
                )

    def states(self) -> Iterator[Row]:
        edges = self.edges()
        roots = [self.state_of[move.target] for move in self.moves if not move.source]
        clicks, rank = _shortest_ways(edges, roots), ajax_rank(edges, roots[0])
        for state in edges:
            seen = orjson.loads(self.apps.view(self.id, state)[0])
            text = "\n".join(text for _, text in seen["lines"])
            yield Row(
                id=state,
                url=seen["url"],
                text=text,
                title=seen["title"],
                app=self.url,
                clicks=clicks[state],
                rank=rank[state],
            )


def explored(reader: Reader, as_of: float | None) -> Iterator[Explored]:
    for apps in map(Apps, reader.databases().values()):
        for app, url, since, until in apps.all():
            if until is not None if as_of is None else not since <= as_of < (until or math.inf):
                continue
            # The moves first: a running crawl may add to both, and each move needs its views.
            moves = [move for move in apps.moves(app) if as_of is None or move.made_at <= as_of]
            if moves:
                reached = {move.target for move in moves}
                state_of = {view: state for view, state in apps.states(app).items() if view in reached}
                yield Explored(apps, app, url, state_of, moves)


def states(reader: Reader, as_of: float | None = None) -> Iterator[Row]:
    return (row for app in explored(reader, as_of) for row in app.states())


def transitions(reader: Reader, as_of: float | None = None) -> Iterator[Row]:
    return (row for app in explored(reader, as_of) for row in app.transitions())


def _shortest_ways(edges: dict[str, dict[str, list[str]]], roots: list[str]) -> dict[str, list[str]]:
    ways: dict[str, list[str]] = {root: [] for root in roots}
    queue = deque(ways)
    while queue:
        source = queue.popleft()
        for target, events in edges[source].items():
            if target not in ways:
                ways[target] = [*ways[source], events[0]]
                queue.append(target)
    return ways
