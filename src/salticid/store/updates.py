"""What the shards have gained since some earlier point, for indexes that are updated in steps.

Fetches are only ever added, and a page's history changes only with a fetch of that page. So the id of the last
fetch that an index has read says which pages it lacks. `after` and `last` are such ids: a range without its start.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from salticid.store import deltas, folder
from salticid.store.reader import Reader

_COARSEST_CLOCK = 2.0  # Seconds between the times that a file system can give a file.
_RANGE = "fetches.id > ?1 AND fetches.id <= ?2"


class Position(NamedTuple):
    """How far a shard had been written at some time."""

    fetch: int = 0
    fetched_at: float = 0  # Tells a shard from another that has taken its place.
    apps: str = ""  # It changes when any exploration does.


def positions(reader: Reader) -> dict[int, Position]:
    """Where each shard is now."""
    query = """
        SELECT coalesce(max(id), 0), coalesce((SELECT fetched_at FROM fetches ORDER BY id DESC LIMIT 1), 0),
            (SELECT max(id) FROM moves), (SELECT n FROM counts WHERE name = 'states'),
            (SELECT count(since) + count(until) FROM apps)
        FROM fetches
    """
    rows = {shard: db.execute(query).fetchone() for shard, db in reader.databases().items()}
    return {shard: Position(fetch, fetched_at, repr(apps)) for shard, (fetch, fetched_at, *apps) in rows.items()}


def advanced(reader: Reader, shard: int, before: Position, fetch: int) -> Position:
    """`before`, moved on to another fetch."""
    row = reader.database(shard).execute("SELECT fetched_at FROM fetches WHERE id = ?", (fetch,)).fetchone()
    return before._replace(fetch=fetch, fetched_at=row[0] if row else 0)


def towards(reader: Reader, starts: dict[int, Position], ends: dict[int, Position], most: int) -> dict[int, Position]:
    """The positions on the way to `ends` that are no more than `most` fetches, in all, from `starts`."""
    goals = {}
    for shard, end in ends.items():
        start = starts.get(shard, Position())
        step = min(most, end.fetch - start.fetch)
        goals[shard] = end if start.fetch + step == end.fetch else advanced(reader, shard, start, start.fetch + step)
        most -= step
    return goals


def has_passed(reader: Reader, earlier: dict[int, Position]) -> bool:
    """Whether these positions come from this folder's shards, and not from others that were in their place."""
    shards = reader.databases()
    return all(shard in shards and advanced(reader, shard, at, at.fetch) == at for shard, at in earlier.items())


def file_stamp(root: Path) -> str | None:
    """A value that stays the same until a shard is written to, at a tenth of the cost of `positions`.

    None if one was just written to, since another write could then leave the same time on its file.
    """
    facts, recently = [], time.time() - _COARSEST_CLOCK
    for shard in folder.existing_shards(root):
        path = folder.shard_path(root, shard) / folder.DATABASE
        for name in (f"{path}{deltas.SUFFIX}", f"{path}-wal", path):  # In this order, as data moves to the last.
            with suppress(FileNotFoundError):
                if (found := os.stat(name)).st_size:
                    if found.st_mtime > recently:
                        return None
                    facts.append((name, found.st_ino, found.st_size, found.st_mtime_ns))
    return repr(facts)


def app_stamp(reader: Reader, shard: int, app: int) -> str:
    """A value that changes when one exploration makes a move or merges states."""
    query = "SELECT (SELECT max(id) FROM moves WHERE app = ?1), total(name = state) FROM views WHERE app = ?1"
    return repr(reader.database(shard).execute(query, (app,)).fetchone())


def earliest_fetch(reader: Reader, shard: int, after: int) -> float | None:
    """The time of the oldest new fetch. An import may add fetches in the past."""
    query = "SELECT min(+fetched_at) FROM fetches WHERE id > ?"
    return reader.database(shard).execute(query, (after,)).fetchone()[0]  # type: ignore[no-any-return]


def count_versions(reader: Reader, shard: int, after: int, last: int) -> int:
    query = "SELECT count(*) FROM versions WHERE fetch > ? AND fetch <= ? AND NOT gone"
    return int(reader.database(shard).execute(query, (after, last)).fetchone()[0])


def changed_urls(reader: Reader, shard: int, after: int, last: int) -> list[str]:
    """The URLs that got a new version, or were found gone."""
    query = "SELECT urls.url FROM versions JOIN urls ON urls.id = versions.url WHERE fetch > ? AND fetch <= ?"
    return [url for (url,) in reader.database(shard).execute(query, (after, last))]


def ended_versions(reader: Reader, shard: int, after: int, last: int) -> list[tuple[int, float]]:
    """The fetch and the end of each past version of the pages that were asked for."""
    asked = f"SELECT urls.id FROM fetches JOIN urls USING (url) WHERE {_RANGE}"
    query = f"SELECT fetch, until FROM versions WHERE until IS NOT NULL AND NOT gone AND url IN ({asked})"
    return reader.database(shard).execute(query, (after, last)).fetchall()


def gone_or_redirected(reader: Reader, shard: int, after: int, last: int) -> list[tuple[str, float, str | None]]:
    """The URL, the time, and the target if it redirects."""
    query = f"""
        SELECT url, fetched_at, iif(state = 'redirected' AND status NOT IN (404, 410), detail, NULL)
        FROM gets AS fetches JOIN urls USING (url) WHERE {_RANGE}
        AND (status IN (404, 410) OR (status IN (301, 302, 303, 307, 308) AND kind = 'page'))
    """
    return reader.database(shard).execute(query, (after, last)).fetchall()
