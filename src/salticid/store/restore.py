"""Adds the rows of a dump to a folder. What the folder has already stays, so doing it twice changes nothing."""

import sqlite3
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from salticid.model.capture import Capture, LargeBody
from salticid.model.visit import State, Visit
from salticid.store import dump, runs, warc
from salticid.store.dump_rows import FetchRow, RevisitRow, RunRow, Span, UrlRow, VersionRow
from salticid.store.extent import Extent
from salticid.store.queue import QueueEntry
from salticid.store.shard import Shard
from salticid.web import urls
from salticid.web.actions.links import Signs

# Makes a record of the package ready for a shard. None if it cannot be imported, which has been reported.
Records = Callable[[Shard, Span], warc.Packed | None]

_FETCH_AT = "SELECT id FROM fetches WHERE fetched_at BETWEEN ?2 - 1e-6 AND ?2 + 1e-6 AND +url = ?1"


class Restorer:
    def __init__(self, shard: Shard, records: Records, db: sqlite3.Connection) -> None:
        self.shard, self._records, self._db = shard, records, db

    def url(self, row: UrlRow) -> None:
        found_by = row.depth, row.source, row.text, row.kind, row.hops, row.referral
        visit = Visit(row.url, *found_by, signs=Signs(row.signs), rank=row.rank, nesting=row.nesting)
        detail = urls.resolve(row.detail) or "" if row.state is State.REDIRECTED else row.detail
        entry, known = QueueEntry(visit, row.state, row.reason, detail), self.shard.queue.find(row.url)
        if not known:
            self.shard.queue.add([entry])
        elif row.fetched_at is not None and not self._was_fetched_since(row.url, row.fetched_at):
            visit = visit if visit.depth < known.visit.depth or visit.kind is not known.visit.kind else known.visit
            visit.id = known.visit.id
            self.shard.queue.replace(entry._replace(visit=visit))

    def _was_fetched_since(self, url: str, time: float) -> bool:
        query = "SELECT 1 FROM fetches WHERE url = ? AND method IS NULL AND fetched_at > ? - 1e-6"
        return self._value(query, urls.without_route(url), time) is not None

    def fetch(self, row: FetchRow) -> None:
        if row.version and not self.shard.queue.find(row.version.url):
            raise ValueError("its page is not among the URLs")
        fetch = self._value(f"{_FETCH_AT} AND status IS ?3", row.url, row.fetched_at, row.status)
        if fetch is None:
            original = self._value(f"{_FETCH_AT} AND warc", row.url, row.original_at)
            is_of_use = original or row.original_at is None  # A revisit is nothing by itself.
            packed = self._records(self.shard, row.record) if row.record and is_of_use else None
            headers = [(b"Content-Type", row.content_type.encode())]
            described = Capture(row.url, row.fetched_at, row.status or 0, headers=headers, method=row.method)
            described.large = LargeBody(row.bytes, b"")
            fetch = self.shard.add_fetch(described, packed, row.error, original if packed else None)
            if row.version:
                self._version(fetch, row.version, has_record=packed is not None)
        if row.version and self._value("SELECT 1 FROM versions WHERE fetch = ?", fetch):
            self._extras(fetch, row.version)

    def _version(self, fetch: int, row: VersionRow, has_record: bool) -> None:
        """A page whose record is lost is left to be fetched again."""
        url = self.shard.queue.id_of(row.url)
        if not has_record and row.links is not None:
            self._db.execute("UPDATE urls SET state = 'queued' WHERE id = ? AND state = 'stored'", (url,))
            return
        rendering = row.rendering and self._records(self.shard, row.rendering)
        flags = [flag for flag in row.flags.split() if flag != "rendered" or rendering or row.links is None]
        self.shard.put_version(fetch, Visit(row.url, id=url, is_revisit=True), row.since, flags, row.score, row.links)
        if rendering:
            self.shard.put_rendering(fetch, rendering)
        if row.links is not None:
            self._db.execute("UPDATE urls SET state = 'stored' WHERE id = ? AND state = 'queued'", (url,))

    def _extras(self, fetch: int, row: VersionRow) -> None:
        """A later package of the same crawl may have these for a version that an earlier one brought."""
        if row.loads is not None:
            self.shard.loads.note(fetch, row.loads)
        for kind, span in row.screenshots.items():
            if not self.shard.screenshots.has(fetch, kind) and (packed := self._records(self.shard, span)):
                self.shard.screenshots.put(fetch, kind, packed)

    def revisit(self, row: RevisitRow) -> None:
        """A refresh then asks whether the last whole response still stands."""
        self._db.execute(
            "INSERT INTO revisits (url, fetch, first_at, last_at) SELECT urls.id, fetches.id, ?3, max(fetched_at, ?3)"
            " FROM urls JOIN fetches ON fetches.url = ?2 WHERE urls.url = ?1 AND warc AND original IS NULL"
            " AND method IS NULL AND error IS NULL AND status < 300 ORDER BY fetched_at DESC LIMIT 1"
            " ON CONFLICT DO UPDATE SET first_at = min(coalesce(first_at, ?3), ?3)",
            (row.url, urls.without_route(row.url), row.first_at),
        )

    def run(self, row: RunRow) -> None:
        runs.note_start(self.shard, row.began_at)

    def _value(self, query: str, *values: object) -> Any:
        return next((value for (value,) in self._db.execute(query, values)), None)


class Section(NamedTuple):
    """One file of a dump. Each row has a `url`, which chooses its shard."""

    name: str
    row: type  # A dataclass.
    rows: Callable[[Extent], Iterator[Any]]
    restore: Callable[[Restorer, Any], None]  # Raises `ValueError` for a row that makes no sense.


SECTIONS = (
    Section("urls", UrlRow, dump.url_rows, Restorer.url),
    Section("fetches", FetchRow, dump.fetch_rows, Restorer.fetch),
    Section("revisits", RevisitRow, dump.revisit_rows, Restorer.revisit),
    Section("runs", RunRow, dump.run_rows, Restorer.run),
)
