"""What one shard keeps in order to ask for a URL again: its last whole response, and its validators."""

import sqlite3
from typing import NamedTuple

from salticid.model.capture import Capture
from salticid.store.archive import Archive, Unreadable

_RECORD = "SELECT name, offset, {0}.length FROM {0} JOIN warcs ON warcs.id = warc WHERE "
_LATEST = "SELECT fetch, flags, gone FROM versions WHERE url = ? AND until IS NULL"
_CONDITIONS = {"if-none-match": "etag", "if-modified-since": "last-modified"}


class StoredResponse(NamedTuple):
    """What the folder has of a URL."""

    fetch: int  # Its last whole response. That is later than its version if only a clock has changed since.
    response: Capture
    conditions: dict[str, str]  # The headers that ask whether that still stands.
    version: int | None  # The fetch of its current version, if it is a page.
    flags: str


class Revisits:
    def __init__(self, db: sqlite3.Connection, archive: Archive) -> None:
        self._db, self._archive = db, archive

    def earlier(self, url: int) -> StoredResponse | None:
        """None for a page that is gone, or whose records are damaged."""
        version, flags, gone = self._db.execute(_LATEST, (url,)).fetchone() or (None, "", False)
        query = "SELECT fetch, etag, modified FROM revisits WHERE url = ? AND fetch >= ?"
        fetch, *validators = self._db.execute(query, (url, version or 0)).fetchone() or (version, None, None)
        if gone or fetch is None:
            return None
        response = self.response(fetch)
        others = [self.response(version)] if version and version != fetch else []
        others += [self.content(version)] if version and "rendered" in flags else []
        if not all(capture.status for capture in (response, *others)):
            return None
        given = zip(_CONDITIONS.items(), validators, strict=True)
        conditions = {name: value or response.header(header) for (name, header), value in given}
        conditions = {
            name: value for name, value in conditions.items() if value.isascii() and value.isprintable() and value
        }
        return StoredResponse(fetch, response, conditions, version, flags)

    def response(self, fetch: int) -> Capture:
        return self._read(_RECORD.format("fetches") + "fetches.id = ?", fetch)

    def content(self, fetch: int) -> Capture:
        """As the browser made it, if it was rendered."""
        return self._read(_RECORD.format("contents") + "fetch = ?", fetch)

    def _read(self, query: str, fetch: int) -> Capture:
        """A damaged record reads as if no response had come."""
        name, offset, length = self._db.execute(query, (fetch,)).fetchone()
        url, fetched_at = self._db.execute("SELECT url, fetched_at FROM fetches WHERE id = ?", (fetch,)).fetchone()
        try:
            return self._archive.read(name, offset, length, fetched_at)
        except Unreadable:
            return Capture(url, fetched_at)

    def note(self, url: int, fetch: int, answer: Capture) -> None:
        """`answer` says that the response of `fetch` stands, or is that response."""
        self._db.execute(
            "INSERT INTO revisits VALUES (?1, ?2, ?3, ?4, ?5, ?5, NULL) ON CONFLICT DO UPDATE SET fetch = ?2,"
            " etag = ?3, modified = ?4, first_at = coalesce(first_at, ?5), last_at = ?5",
            (url, fetch, *map(answer.header, _CONDITIONS.values()), answer.fetched_at),
        )

    def last_at(self, url: int) -> float:
        row = self._db.execute("SELECT last_at FROM revisits WHERE url = ?", (url,)).fetchone()
        return float(row[0]) if row else 0.0
