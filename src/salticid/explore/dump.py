"""The explorations in a dump. An exploration is named by its page and by when it became current."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import orjson
from pydantic import Field, TypeAdapter, ValidationError

from salticid.explore.state_graph import Explored
from salticid.explore.store import App, Apps, StoredMove
from salticid.store.dump_rows import Count, Number, Time, Url
from salticid.store.extent import Extent
from salticid.store.restore import Restorer, Section

Name = Annotated[str, Field(pattern=r"^[0-9a-f]{1,64}$")]  # Of a view. Exports use it in markup and as a file's name.


@dataclass
class AppRow:
    url: Url
    since: Time
    until: Time | None
    ending: str | None
    untried: dict[str, Count]


@dataclass
class ViewRow:
    url: Url
    since: Time
    name: Name
    state: Name
    look: dict[str, Any]
    html: str | None


@dataclass
class _Look:
    """The part of one that the tables read."""

    url: str
    title: str
    lines: list[tuple[str | int, str]]


@dataclass
class MoveRow:
    url: Url
    since: Time
    source: Name | None
    event: str
    target: Name
    seconds: Number
    asked_server: bool
    made_at: Time
    label: str
    calls: list[tuple[str, str, int | str | None]]
    error: str | None


_LOOK = TypeAdapter(_Look)


def _explorations(extent: Extent) -> Iterator[tuple[App, Explored]]:
    for shard in extent.last:
        apps = extent.reader.tables(Apps, shard)
        for app in apps.all():
            if app.since <= extent.as_of:
                yield app, Explored.read(apps, app, extent.as_of)


def _apps(extent: Extent) -> Iterator[AppRow]:
    for app, found in _explorations(extent):
        until = app.until if app.until is not None and app.until <= extent.as_of else None
        is_whole = all(move.made_at <= extent.as_of for move in found.apps.moves(app.id))
        yield AppRow(app.url, app.since, until, *(found.apps.outcome(app.id) if is_whole else (None, {})))


def _views(extent: Extent) -> Iterator[ViewRow]:
    for app, found in _explorations(extent):
        needed = {*found.state_of, *found.state_of.values(), *(move.source for move in found.moves)}
        for name, state in found.apps.states(app.id).items():
            if name in needed:
                look, html = found.apps.view(app.id, name)
                yield ViewRow(app.url, app.since, name, state, orjson.loads(look), html)


def _moves(extent: Extent) -> Iterator[MoveRow]:
    for app, found in _explorations(extent):
        yield from (
            MoveRow(app.url, app.since, *move._replace(asked_server=bool(move.asked_server))) for move in found.moves
        )


def _restore_app(target: Restorer, row: AppRow) -> None:
    if not (entry := target.shard.queue.find(row.url)):
        raise ValueError("its page is not among the URLs")
    target.shard.tables(Apps).put(entry.visit.id, row.since, row.until, row.ending, row.untried)


def _restore_view(target: Restorer, row: ViewRow) -> None:
    apps = target.shard.tables(Apps)
    app = apps.named(row.url, row.since)
    try:
        _LOOK.validate_python(row.look)
    except ValidationError:
        raise ValueError("its look lacks an address, a title or lines") from None
    if row.state != row.name and not apps.has_view(app, row.state):
        raise ValueError("its state is not among the views")
    apps.put_view(app, row.name, row.state, orjson.dumps(row.look), row.html)


def _restore_move(target: Restorer, row: MoveRow) -> None:
    apps = target.shard.tables(Apps)
    app = apps.named(row.url, row.since)
    if not all(apps.has_view(app, name) for name in (row.source, row.target) if name):
        raise ValueError("its views are missing")
    if not apps.has_move(app, row.made_at, row.event):
        apps.add_move(app, StoredMove(*(getattr(row, name) for name in StoredMove._fields)))


SECTIONS = (
    Section("explorations", AppRow, _apps, _restore_app),
    Section("views", ViewRow, _views, _restore_view),
    Section("moves", MoveRow, _moves, _restore_move),
)
