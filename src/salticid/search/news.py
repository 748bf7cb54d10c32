"""What the shards hold that the index has not read yet.

Fetches are only ever added, and a page's history changes only with a fetch of that page. So for pages, the last
fetch that was read says all that there is to say about how current an index is.
"""

import math
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson

from salticid.derived.caches import digest
from salticid.explore.store import App, Apps
from salticid.store import folder
from salticid.store.reader import Reader

_COARSEST_CLOCK = 2.0  # Seconds between the times that a file system can give a file.
_LAST = """
    SELECT coalesce(max(id), 0), coalesce((SELECT fetched_at FROM fetches ORDER BY id DESC LIMIT 1), 0),
        (SELECT max(id) FROM moves), (SELECT n FROM counts WHERE name = 'states'),
        (SELECT count(since) + count(until) FROM apps)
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
    apps: int = 0  # It changes when any exploration does.


def marks(reader: Reader) -> dict[int, Mark]:
    rows = {shard: db.execute(_LAST).fetchone() for shard, db in reader.databases().items()}
    return {shard: Mark(fetch, fetched_at, digest(apps)) for shard, (fetch, fetched_at, *apps) in rows.items()}


def stillness(root: Path) -> int | None:
    """The same number for as long as no shard is written to, at a tenth of the cost of opening them.

    None if one was just written to, since another write could then leave the same time on its file.
    """
    facts, recently = [], time.time() - _COARSEST_CLOCK
    for shard in folder.existing_shards(root):
        path = folder.shard_path(root, shard) / folder.DATABASE
        for name in (f"{path}-wal", path):  # In this order, as data moves from the first to the second.
            with suppress(FileNotFoundError):
                if (found := os.stat(name)).st_size:
                    if found.st_mtime > recently:
                        return None
                    facts.append((name, found.st_ino, found.st_size, found.st_mtime_ns))
    return digest(facts)


def mark_at(db: sqlite3.Connection, fetch: int, before: Mark) -> Mark:
    row = db.execute("SELECT fetched_at FROM fetches WHERE id = ?", (fetch,)).fetchone()
    return before._replace(fetch=fetch, fetched_at=row[0] if row else 0)


def has_passed(reader: Reader, marks: dict[int, Mark]) -> bool:
    """Whether these are points in the lives of this folder's shards, and not of others that were in their place."""
    shards = reader.databases()
    return all(n in shards and mark_at(shards[n], mark.fetch, mark) == mark for n, mark in marks.items())


def count_versions(db: sqlite3.Connection, after: int, last: int) -> int:
    query = "SELECT count(*) FROM versions WHERE fetch > ? AND fetch <= ? AND NOT gone"
    return int(db.execute(query, (after, last)).fetchone()[0])


def until(db: sqlite3.Connection, fetch: int) -> float:
    (end,) = db.execute("SELECT until FROM versions WHERE fetch = ?", (fetch,)).fetchone()
    return math.inf if end is None else float(end)


def endings(db: sqlite3.Connection, after: int, last: int) -> list[tuple[int, float]]:
    """The fetch and the end of each past version of the pages that these fetches asked for."""
    return db.execute(_ENDINGS, (after, last)).fetchall()


def no_pages(db: sqlite3.Connection, after: int, last: int) -> list[tuple[str, float, str | None]]:
    """The URLs that these fetches found to be gone or to redirect; when; and where to."""
    return db.execute(_NO_PAGES, (after, last)).fetchall()


def apps(db: sqlite3.Connection) -> Iterator[tuple[App, int]]:
    """Each exploration, with a number that changes when it does."""
    query = "SELECT (SELECT max(id) FROM moves WHERE app = ?1), total(name = state) FROM views WHERE app = ?1"
    return ((app, digest(app, db.execute(query, (app.id,)).fetchone())) for app in Apps(db).all())


def links(db: sqlite3.Connection, fetch: int) -> dict[str, str]:
    row = db.execute("SELECT texts FROM links WHERE fetch = ?", (fetch,)).fetchone()
    return orjson.loads(row[0]) if row else {}
