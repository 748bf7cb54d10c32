"""Read the pages' histories, removals included."""

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple

from salticid.store.migrations import UPGRADED_AT
from salticid.store.reader import Reader, Version

_MOMENTS = (
    "SELECT since, urls.url, status, fetch, (SELECT fetch FROM versions AS earlier WHERE earlier.url = versions.url"
    " AND earlier.until = versions.since AND earlier.fetch != versions.fetch ORDER BY earlier.since DESC)"
    " FROM versions JOIN urls ON urls.id = versions.url JOIN fetches ON fetches.id = fetch"
)
_MOVED = """
    SELECT url, min(fetched_at) FROM gets AS redirect WHERE status IN (301, 308) AND fetched_at > (
        SELECT max(fetched_at) FROM gets WHERE url = redirect.url AND (status BETWEEN 200 AND 299 OR status = 304)
    ) GROUP BY url
"""


class Moment(NamedTuple):
    """When a page took on a version, or went."""

    at: float
    url: str
    status: int
    version: Version | None


def first_look_back(reader: Reader) -> float:
    """When any URL was first seen for a second time."""
    query = "SELECT min(until) FROM versions UNION ALL SELECT min(first_at) FROM revisits"
    times = (at for db in reader.databases().values() for (at,) in db.execute(query) if at is not None)
    return float(min(times, default=math.inf))


def format_2_since(reader: Reader, shard: int) -> float:
    if reader.database(shard).execute("PRAGMA user_version").fetchone()[0] < 2:
        return math.inf
    return float(reader.recall(UPGRADED_AT[0], shard=shard).get(UPGRADED_AT[1], -math.inf))


def was_answered_before(reader: Reader, shard: int, url: str, time: float) -> bool:
    """Whether the site had given another answer for a URL by then, such as a 404."""
    query = "SELECT 1 FROM gets WHERE url = ? AND status < 500 AND status != 429 AND fetched_at < ?"
    return reader.database(shard).execute(query, (url, time)).fetchone() is not None


def moved(reader: Reader) -> dict[str, float]:
    """The URLs that once answered and now redirect for good, and since when. Their last versions still stand."""
    return {url: since for db in reader.databases().values() for url, since in db.execute(_MOVED)}


def redirect_targets(reader: Reader) -> set[str]:
    query = "SELECT DISTINCT detail FROM urls WHERE state = 'redirected' AND kind = 'page'"
    return {url for db in reader.databases().values() for (url,) in db.execute(query)}


def moments(reader: Reader, start: float, end: float) -> Iterator[tuple[Version | None, Moment]]:
    """Oldest first, each after the version that it ended."""
    shards = [_moments(reader, shard, "since BETWEEN ? AND ?", (start, end)) for shard in reader.databases()]
    pairs = heapq.merge(*shards, key=lambda pair: pair[1].at)
    return (pair for pair in pairs if _can_compare(reader, pair[0], pair[1].version))


def _can_compare(reader: Reader, old: Version | None, new: Version | None) -> bool:
    """A page that was fetched again because its record was lost is not known to have changed."""
    if not old or not new or "revised" in new.flags or old.digest == new.digest:
        return True
    return reader.can_read(old) and reader.can_read(new)


def moments_of(reader: Reader, url: str) -> list[Moment]:
    found = (now for shard in reader.databases() for _, now in _moments(reader, shard, "urls.url = ?", (url,)))
    return sorted(found, key=lambda moment: moment.at)


def _moments(
    reader: Reader, shard: int, condition: str, values: tuple[object, ...]
) -> Iterator[tuple[Version | None, Moment]]:
    rows = reader.database(shard).execute(f"{_MOMENTS} WHERE {condition} ORDER BY since, fetch", values).fetchall()
    for at, url, status, fetch, earlier in rows:
        yield reader.version(shard, earlier) if earlier else None, Moment(at, url, status, reader.version(shard, fetch))
