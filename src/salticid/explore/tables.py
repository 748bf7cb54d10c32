"""The rows of `states` and `transitions`."""

from collections.abc import Iterator

from salticid.explore.graph import ajax_rank
from salticid.explore.state_graph import Explored
from salticid.explore.store import App, Apps
from salticid.reports.rows import Row
from salticid.store.reader import Reader

STATE_FIELDS = ("id", "url", "text", "title", "app", "clicks", "rank")
TRANSITION_FIELDS = ("source", "target", "event", "requests", "replay", "error")


def explored(reader: Reader, as_of: float | None) -> Iterator[Explored]:
    for apps in map(Apps, reader.databases().values()):
        for app in apps.all():
            if _was_current(app, as_of) and (found := Explored.read(apps, app, as_of)).moves:
                yield found


def _was_current(app: App, as_of: float | None) -> bool:
    if as_of is None:
        return app.until is None
    return app.since <= as_of and (app.until is None or as_of < app.until)


def states(reader: Reader, as_of: float | None = None) -> Iterator[Row]:
    return (row for app in explored(reader, as_of) for row in states_of(app))


def transitions(reader: Reader, as_of: float | None = None) -> Iterator[Row]:
    return (row for app in explored(reader, as_of) for row in transitions_of(app))


def states_of(app: Explored) -> Iterator[Row]:
    edges, clicks = app.edges(), app.clicks()
    rank = ajax_rank(edges, app.roots()[0])
    for state in edges:
        url, title, text = app.look(state)
        yield Row(id=state, url=url, text=text, title=title, app=app.url, clicks=clicks[state], rank=rank[state])


def transitions_of(app: Explored) -> Iterator[Row]:
    fired = set()
    for move in app.moves:
        if move.source:
            source, target = app.state_of[move.source], app.state_of[move.target]
            calls = [Row(method=method, url=url, outcome=outcome) for method, url, outcome in move.calls]
            replay = (source, move.event) in fired
            fired.add((source, move.event))
            yield Row(source=source, target=target, event=move.label, requests=calls, replay=replay, error=move.error)
