"""Reads the rows of a dump from a folder, as it stood at the end of an `Extent`."""

import math
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from salticid.model.page import Page
from salticid.model.visit import State, Visit
from salticid.store import answers, queries, runs, screenshots
from salticid.store.archive import Unreadable
from salticid.store.dump_rows import FetchRow, RevisitRow, RunRow, UrlRow, VersionRow
from salticid.store.extent import RENDERING, RESPONSE, Extent
from salticid.store.loads import Loads
from salticid.store.queue import QueueEntry, find_entry
from salticid.web import urls

_BATCH = 500
_LAST_FETCH = """
    SELECT max(id), max(at) FROM (
        SELECT id, fetched_at AS at FROM gets WHERE url = ?1
        UNION ALL SELECT fetch, since FROM versions WHERE url = (SELECT id FROM urls WHERE url = ?1)
    ) WHERE id <= ?2 AND at <= ?3
"""
_FETCHES = f"""
    SELECT fetches.*, (SELECT fetched_at FROM fetches AS earlier WHERE id = fetches.original) AS original_at,
        urls.url AS page, since, gone, flags, score
    FROM fetches LEFT JOIN versions ON fetch = fetches.id LEFT JOIN urls ON urls.id = versions.url
    WHERE fetches.id > ? ORDER BY fetches.id LIMIT {_BATCH}
"""


class KnownUrls:
    """Those of one shard that the crawl had met by then. It does not note when it meets one, so that is inferred."""

    def __init__(self, extent: Extent, shard: int) -> None:
        self._extent, self._shard, self._db = extent, shard, extent.reader.database(shard)
        query = "SELECT coalesce(max(urls.id), 0) FROM gets JOIN urls USING (url) WHERE fetched_at <= ?"
        # URLs are numbered as they are met.
        self._surely = math.inf if extent.as_of == math.inf else self._db.execute(query, (extent.as_of,)).fetchone()[0]
        self._links = lru_cache(64)(self._links_then)

    def __iter__(self) -> Iterator[str]:
        last = 0
        query = f"SELECT id, url, source FROM urls WHERE id > ? ORDER BY id LIMIT {_BATCH}"
        while rows := self._db.execute(query, (last,)).fetchall():
            last = rows[-1][0]
            yield from (url for number, url, source in rows if self._has(number, url, source))

    def last_up_to(self, number: int) -> str | None:
        rows = self._db.execute("SELECT id, url, source FROM urls WHERE id <= ? ORDER BY id DESC", (number,))
        return next((url for number, url, source in rows if self._has(number, url, source)), None)

    def _has(self, number: int, url: str, source: str | None) -> bool:
        if number <= self._surely:
            return True
        return bool(source) and ((links := self._links(source)) is None or url in links)

    def _links_then(self, source: str) -> dict[str, str] | None:
        """None if it has not been fetched since, so that all that it led to was known."""
        reader, as_of = self._extent.reader, self._extent.as_of
        if (answer := answers.last(reader, urls.without_route(source), as_of)) and answer.is_latest:
            return None
        version = reader.current_version(source, as_of)
        return reader.links(version) if version else {}


def url_rows(extent: Extent) -> Iterator[UrlRow]:
    for shard, last in extent.last.items():
        db = extent.reader.database(shard)
        for entry in filter(None, (find_entry(db, url) for url in KnownUrls(extent, shard))):
            visit = entry.visit
            fetch, at = db.execute(_LAST_FETCH, (visit.url, last, extent.as_of)).fetchone()
            if (fetch, at) != db.execute(_LAST_FETCH, (visit.url, math.inf, math.inf)).fetchone():
                entry = _as_it_was(extent, entry) if fetch else QueueEntry(visit, State.QUEUED)
            found_by = visit.depth, visit.source, visit.text, visit.kind, visit.hops, visit.referral
            yield UrlRow(visit.url, *found_by, int(visit.signs), int(visit.rank), visit.nesting, *entry[1:], at)


def _as_it_was(extent: Extent, entry: QueueEntry) -> QueueEntry:
    """For a URL that has been fetched again since, so that its state may not be that of then."""
    reader, visit = extent.reader, entry.visit
    answer = answers.last(reader, urls.without_route(visit.url), extent.as_of)
    if answer and answer.status in answers.REDIRECTS and answer.place and not visit.is_check:
        with suppress(Unreadable):
            if target := Page(Visit(visit.url), answer.place.read(answer.at), reader.manifest.settings).redirect:
                return QueueEntry(visit, State.REDIRECTED, "", target)
    if reader.current_version(visit.url, extent.as_of):
        return QueueEntry(visit, State.STORED)
    if answer and answer.error and not visit.is_guess and not visit.is_check:
        if answer.status and answer.status >= 400:
            return QueueEntry(visit, State.FAILED, f"http-{answer.status}", answer.error)
        return entry if entry.reason else QueueEntry(visit, State.QUEUED)
    return entry if entry.state in (State.SKIPPED, State.PARKED) else QueueEntry(visit, State.FETCHED)


def fetch_rows(extent: Extent) -> Iterator[FetchRow]:
    for shard in extent.last:
        cursor, last = extent.reader.database(shard).cursor(), 0
        cursor.row_factory = lambda cursor, row: dict(sqlite3.Row(cursor, row))
        while rows := cursor.execute(_FETCHES, (last,)).fetchall():
            last = rows[-1]["id"]
            for row in rows:
                if extent.has(shard, fetch := row["id"], row["fetched_at"]):
                    version = None
                    if row["page"] and row["since"] <= extent.as_of:
                        links = None if row["gone"] else queries.links(extent.reader, shard, fetch)
                        version = VersionRow(row["page"], row["since"], row["flags"], row["score"], links)
                        _add_extras(version, extent, shard, fetch)
                    request = row["url"], row["fetched_at"], row.get("method") or "GET"
                    outcome = row["status"], row["error"], row["bytes"], row["content_type"]
                    yield FetchRow(*request, *outcome, extent.span(shard, fetch, RESPONSE), row["original_at"], version)


def _add_extras(version: VersionRow, extent: Extent, shard: int, fetch: int) -> None:
    version.loads = extent.reader.tables(Loads, shard).of(fetch)
    version.rendering = extent.span(shard, fetch, RENDERING)
    version.screenshots = {kind: span for kind in screenshots.MEDIA_TYPES if (span := extent.span(shard, fetch, kind))}


def revisit_rows(extent: Extent) -> Iterator[RevisitRow]:
    query = "SELECT urls.url, first_at FROM revisits JOIN urls ON id = revisits.url WHERE first_at <= ?"
    for shard in extent.last:
        yield from (RevisitRow(*row) for row in extent.reader.database(shard).execute(query, (extent.as_of,)))


def run_rows(extent: Extent) -> Iterator[RunRow]:
    for shard in extent.last:
        if url := next(iter(KnownUrls(extent, shard)), None):
            yield from (RunRow(url, at) for at in runs.starts(extent.reader, shard) if at <= extent.as_of)
