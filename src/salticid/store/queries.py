"""Questions about a crawl that search, the web API, replay and the lab ask."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import orjson

from salticid.store import folder
from salticid.store.archive import Place, Unreadable
from salticid.store.reader import Reader, Version

_VERSIONS = "versions JOIN urls ON urls.id = versions.url"
_HAS_PAGES = "EXISTS (SELECT 1 FROM versions WHERE host = hosts.id)"


class Response(NamedTuple):
    url: str
    at: float
    status: int
    error: str | None
    place: Place
    content_type: str = ""


def links(reader: Reader, shard: int, fetch: int) -> dict[str, str]:
    """The text of each link on a stored page, by its target."""
    row = reader.database(shard).execute("SELECT texts FROM links WHERE fetch = ?", (fetch,)).fetchone()
    return orjson.loads(row[0]) if row else {}


def until(reader: Reader, shard: int, fetch: int) -> float:
    """When a version was replaced or removed. Infinity if it is current."""
    (end,) = reader.database(shard).execute("SELECT until FROM versions WHERE fetch = ?", (fetch,)).fetchone()
    return math.inf if end is None else float(end)


def redirects(reader: Reader) -> dict[str, str]:
    return dict(_rows(reader, "SELECT url, detail FROM urls WHERE state = 'redirected'"))


def seeds(reader: Reader) -> list[tuple[str, str | None]]:
    """The seeds and the targets of their redirects, each with the URL that led to it."""
    return list(_rows(reader, "SELECT url, source FROM urls WHERE depth = 0 AND kind = 'page' ORDER BY id"))


def count_queued(reader: Reader, shard: int, host: str) -> int:
    query = "SELECT count(*) FROM urls WHERE state = 'queued' AND host = (SELECT id FROM hosts WHERE name = ?)"
    return int(reader.database(shard).execute(query, (host,)).fetchone()[0])


def left_out(
    reader: Reader, state: str, reason: str, limit: int, offset: int
) -> tuple[list[tuple[str, str | None, str | None]], int]:
    """Some of the URLs that were `skipped` or `failed` for a reason, each with its detail and source; and how many."""
    query = (
        "SELECT url, nullif(detail, ''), source FROM urls"
        " WHERE host IN (SELECT id FROM hosts) AND reason = ? AND reason != '' AND state IN (?, ?) LIMIT ? OFFSET ?"
    )
    counted = "SELECT total(n) FROM counts WHERE reason = ? AND name IN (?, ?)"
    wanted, rows, total = (reason, state, "parked" if state == "skipped" else state), list[Any](), 0
    for db in reader.databases().values():
        here, start = int(db.execute(counted, wanted).fetchone()[0]), max(0, offset - total)
        if start < here:
            rows += db.execute(query, (*wanted, limit - len(rows), start))
        total += here
    return rows, total


def request_rate(reader: Reader, since: float) -> float:
    """Requests a second. It ends at the last request and not now, since the latest are not committed yet."""
    query = "SELECT count(*), min(fetched_at), max(fetched_at) FROM fetches WHERE fetched_at > ?"
    if not (busy := [row for row in _rows(reader, query, since) if row[0]]):
        return 0
    counts, firsts, lasts = zip(*busy, strict=True)
    return float(sum(counts) / max(1, max(lasts) - min(firsts)))


def request_times(reader: Reader) -> Iterator[float]:
    return (time for (time,) in _rows(reader, "SELECT fetched_at FROM fetches"))


def recorded_span(reader: Reader) -> tuple[float, float]:
    """The times of the first and the last response in the archive, which must have one."""
    spans = _rows(reader, "SELECT min(fetched_at), max(fetched_at) FROM fetches WHERE warc")
    times = [time for span in spans for time in span if time is not None]
    return min(times), max(times)


def lifetimes(reader: Reader, min_score: float | None = None) -> Iterator[tuple[float, float]]:
    """When each version began and ended. A current one ends at infinity."""
    query = "SELECT since, coalesce(until, ?1) FROM versions WHERE NOT gone AND (?2 IS NULL OR score >= ?2)"
    return _rows(reader, query, math.inf, min_score)


def first_stored(reader: Reader) -> dict[str, float]:
    """When each page got its first version."""
    return dict(_rows(reader, f"SELECT urls.url, min(since) FROM {_VERSIONS} WHERE NOT gone GROUP BY urls.id"))


def digests(reader: Reader) -> Iterator[tuple[str, float, str | None]]:
    """The URL, time and digest of every version, each page's oldest first. A removal has no digest."""
    query = f"SELECT urls.url, since, iif(gone, NULL, digest) FROM {_VERSIONS} JOIN contents USING (fetch) ORDER BY 2"
    return _rows(reader, query)


def responses(reader: Reader) -> Iterator[Response]:
    """Every stored response, apart from revisit records. A page that was rendered is as the browser made it."""
    query = (
        "SELECT url, fetched_at, contents.status, error, name, contents.offset, contents.length, contents.content_type"
        " FROM gets JOIN contents ON fetch = gets.id JOIN warcs ON warcs.id = contents.warc"
        " WHERE original IS NULL"
    )
    return _responses(reader, query)


def responses_to(reader: Reader, url: str) -> Iterator[Response]:
    """Each whole response to one URL, as it came. A revisit record stands for the response that it repeats.

    Those to other methods count only where a GET was never answered.
    """
    query = (
        "SELECT asked.url, asked.fetched_at, answer.status, asked.error, name, answer.offset, answer.length,"
        " answer.content_type FROM {} AS asked"
        " JOIN fetches AS answer ON answer.id = coalesce(asked.original, asked.id)"
        " JOIN warcs ON warcs.id = answer.warc"
        " WHERE asked.url = ? AND answer.status >= 200 AND answer.status != 304"
    )
    # In every shard: what a browser loads is kept in the shard of its page.
    found = list(_whole(_responses(reader, query.format("gets"), url)))
    return iter(found) if found else _whole(_responses(reader, query.format("fetches") + " AND answer.bytes", url))


def _whole(responses: Iterator[Response]) -> Iterator[Response]:
    """A 206 that holds all of its file counts as a 200."""
    for response in responses:
        if response.status != 206:
            yield response
        elif response.error is None:
            with suppress(Unreadable), response.place.open(response.at) as (capture, _):
                yield from () if capture.is_partial else [response._replace(status=200)]


def confirmations(reader: Reader, version: Version, as_of: float) -> list[Response]:
    """The last whole response that found a version unchanged, if any did, and then the last 304 if that is later.

    A rendered version's own response counts, since the record of its content has no headers.
    """
    query = (
        "SELECT max(fetched_at), status, name, offset, gets.length FROM gets JOIN warcs ON warcs.id = warc"
        " WHERE url = (SELECT url FROM fetches WHERE id = ?1) AND iif(gets.id = ?1, ?2, fetched_at > ?3"
        " AND fetched_at <= ?4 AND status IN (200, 203, 304)"
        " AND NOT EXISTS (SELECT 1 FROM versions WHERE fetch = ?1 AND until <= fetched_at)) GROUP BY status ORDER BY 1"
    )
    values = version.fetch, "rendered" in version.flags, version.fetched_at, as_of
    found = [
        Response(version.url, at, status, None, Place(version.place.file.with_name(name), offset, length))
        for at, status, name, offset, length in reader.database(version.shard).execute(query, values)
    ]
    return found if found and found[-1].status == 304 else found[-1:]


def last_robots(reader: Reader, origin: str) -> bytes:
    return next((body for (body,) in _rows(reader, "SELECT body FROM robots WHERE origin = ?", origin)), b"")


def robots_with_preferences(reader: Reader) -> Iterator[tuple[str, bytes]]:
    """The origins with pages whose latest robots.txt may state any, each with that file."""
    query = (
        "SELECT origin, body FROM robots JOIN hosts ON name = substr(origin, instr(origin, '//') + 2)"
        f" WHERE {_HAS_PAGES} AND CAST(body AS TEXT) LIKE '%content-%'"
    )
    return _rows(reader, query)


def origins_with_imported_robots(reader: Reader) -> list[str]:
    """Those with pages whose robots.txt is only in the archive."""
    query = (
        "SELECT scheme || name AS own FROM hosts, (SELECT 'http://' AS scheme UNION SELECT 'https://')"
        f" WHERE {_HAS_PAGES} AND own NOT IN (SELECT origin FROM robots)"
        " AND EXISTS (SELECT 1 FROM fetches WHERE url = own || '/robots.txt')"
    )
    return [origin for (origin,) in _rows(reader, query)]


def refusal_flags(reader: Reader) -> Iterator[tuple[str, str]]:
    """The hosts and flags of the current pages whose headers refuse some use."""
    marked = "SELECT DISTINCT host, flags FROM versions WHERE until IS NULL AND flags LIKE '%no-%'"
    return _rows(reader, f"SELECT name, flags FROM ({marked}) JOIN hosts ON hosts.id = host")


def _responses(reader: Reader, query: str, *values: object) -> Iterator[Response]:
    for shard, db in reader.databases().items():
        path = cache(folder.shard_path(reader.root.resolve(), shard).joinpath)
        for url, at, status, error, name, offset, length, content_type in db.execute(query, values):
            yield Response(url, at, status, error, Place(path(name), offset, length), content_type)


def _rows(reader: Reader, query: str, *values: object) -> Iterator[Any]:
    return (row for db in reader.databases().values() for row in db.execute(query, values))
