"""The rows of `states` and `transitions`, and the states as Markdown and as GraphML."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from salticid.derived.usage import permission
from salticid.explore.graph import ajax_rank
from salticid.explore.state_graph import Explored
from salticid.explore.store import App, Apps
from salticid.export import graphml
from salticid.export.markdown import heading
from salticid.extract.inline import escape, paragraph
from salticid.reports.rows import Document, Row, Selection
from salticid.store.reader import Reader


def explored(reader: Reader, as_of: float | None, use: Sequence[str] = ()) -> Iterator[Explored]:
    may_use = permission(reader, as_of, use)
    for apps in reader.all_tables(Apps):
        for app in apps.all():
            if _was_current(app, as_of) and (found := Explored.read(apps, app, as_of)).moves and may_use(found.url):
                yield found


def _was_current(app: App, as_of: float | None) -> bool:
    if as_of is None:
        return app.until is None
    return app.since <= as_of and (app.until is None or as_of < app.until)


def states(reader: Reader, selection: Selection) -> Iterator[Row]:
    return (row for app in explored(reader, selection.as_of, selection.use) for row in states_of(app))


def transitions(reader: Reader, selection: Selection) -> Iterator[Row]:
    return (row for app in explored(reader, selection.as_of) for row in transitions_of(app))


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


def documents(states: Iterable[Row]) -> Iterator[Document]:
    """Each with all its visible text, under the clicks that reach it."""
    for state in states:
        title = " › ".join([state.title or state.url, *state.clicks])
        lines = (paragraph([escape(line)]) for line in state.text.splitlines() if line.strip())
        url = state.url if state.url.startswith(("http://", "https://")) else state.app  # Not `about:blank`.
        yield Document(state.id, url, title, "\n\n".join([heading(title), *lines]), {"state": state.id})


def write_graphml(reader: Reader, as_of: float | None, out: IO[bytes]) -> None:
    out.write(graphml.head(url="node string", text="node string", rank="node double", event="edge string"))
    edges: dict[str, dict[str, list[str]]] = {}
    for app in explored(reader, as_of):
        edges |= app.edges()
        for state in states_of(app):
            cells = {name: graphml.escape(str(state[name])) for name in ("url", "text", "rank")}
            data = "".join(f'<data key="{name}">{cell}</data>' for name, cell in cells.items())
            out.write(f'<node id="{state.id}">{data}</node>\n'.encode())
    for source, targets in edges.items():
        for target, event in (
            (target, graphml.escape(event)) for target, events in targets.items() for event in events
        ):
            out.write(f'<edge source="{source}" target="{target}"><data key="event">{event}</data></edge>\n'.encode())
    out.write(graphml.END)
