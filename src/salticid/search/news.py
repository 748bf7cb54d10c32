"""What the shards hold that the index has not read yet.

Fetches and moves are only ever added, and a page's history changes only with a fetch of that page. So the last
fetch and the last move that were read say all that there is to say about how current an index is.
"""

import math
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

import orjson

from salticid.store.apps import Apps
from salticid.store.reader import Reader

_LAST = """
    SELECT coalesce(max(id), 0), coalesce((SELECT fetched_at FROM fetches ORDER BY id DESC LIMIT 1), 0),
        (SELECT coalesce(max(rowid), 0) FROM moves), (SELECT total(n) FROM counts WHERE name = 'states')
    FROM fetches
"""
_NEW_URLS = "SELECT urls.id FROM fetches JOIN urls USING (url) WHERE fetches.id > ?1 AND fetches.id <= ?2"
_ENDINGS = f"SELECT fetch, until FROM versions WHERE until IS NOT NULL AND NOT gone AND url IN ({_NEW_URLS})"
_NO_PAGES = """
    SELECT url, fetched_at, iif(state = 'redirected' AND status NOT IN (404, 410), detail, NULL)
    FROM fetches JOIN urls USING (url) WHERE fetches.id > ?1 AND fetches.id <= ?2
    AND (status IN (404, 410) OR (status IN (301, 302, 303, 307, 308) AND kind = 'page'))
"""


class Mark(NamedTuple):
    """A point in the life of a shard."""

    fetch: int = 0
    fetched_at: float = 0  # Tells a shard from another that has taken its place.
    move: int = 0
    states: float = 0


class AppState(NamedTuple):
    since: float
    clicks: list[str]


def marks(reader: Reader) -> dict[int, Mark]:
    return {shard: Mark(*db.execute(_LAST).fetchone()) for shard, db in reader.databases().items()}


def mark_at(db: sqlite3.Connection, fetch: int, before: Mark) -> Mark:
    row = db.execute("SELECT fetched_at FROM fetches WHERE id = ?", (fetch,)).fetchone()
    return before._replace(fetch=fetch, fetched_at=row[0] if row else 0)


def count_versions(db: sqlite3.Connection, after: int, last: int) -> int:
    query = "SELECT count(*) FROM versions WHERE fetch > ? AND fetch <= ? AND NOT gone"
    return int(db.execute(query, (after, last)).fetchone()[0])


def until(db: sqlite3.Connection, fetch: int) -> float:
    (time,) = db.execute("SELECT until FROM versions WHERE fetch = ?", (fetch,)).fetchone()
    return math.inf if time is None else float(time)


def endings(db: sqlite3.Connection, after: int, last: int) -> list[tuple[int, float]]:
    """The fetch and the end of each past version of the pages that these fetches asked for."""
    return db.execute(_ENDINGS, (after, last)).fetchall()


def no_pages(db: sqlite3.Connection, after: int, last: int) -> list[tuple[str, float, str | None]]:
    """The URLs that these fetches found to be gone or to redirect; when; and where to."""
    return db.execute(_NO_PAGES, (after, last)).fetchall()


def apps(db: sqlite3.Connection, after_move: int) -> Iterator[tuple[int, str, dict[str, AppState]]]:
    """The id, URL and states of the applications with later moves. If none has any, states were regrouped: of all."""
    store = Apps(db)
    moved = {app for (app,) in db.execute("SELECT DISTINCT app FROM moves WHERE rowid > ?", (after_move,))}
    for app, url in store.all():
        if app in moved or not moved:
            moves = list(store.moves(app))  # First: a running crawl may add to both, and each move needs its views.
            state_of = store.states(app)
            states: dict[str, AppState] = {}
            for move in moves:
                before = states.get(state_of[move.source]) if move.source else None
                clicks = [*before.clicks, move.label] if before else []
                known = states.setdefault(state_of[move.target], AppState(move.made_at, clicks))
                if len(clicks) < len(known.clicks):
                    states[state_of[move.target]] = known._replace(clicks=clicks)
            yield app, url, states


def look_of(db: sqlite3.Connection, app: int, state: str) -> tuple[str, str, str]:
    """The URL, title and visible text of a state."""
    seen = orjson.loads(Apps(db).view(app, state)[0])
    return seen["url"], seen["title"], "\n".join(text for _, text in seen["lines"])


def links(db: sqlite3.Connection, fetch: int) -> dict[str, str]:
    row = db.execute("SELECT texts FROM links WHERE fetch = ?", (fetch,)).fetchone()
    return orjson.loads(row[0]) if row else {}
