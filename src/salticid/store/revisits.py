"""What one shard keeps in order to ask for a URL again: its last whole response, and its validators."""

import sqlite3
from typing import NamedTuple

from salticid.model.capture import Capture
from salticid.store.archive import Archive, Unreadable
from salticid.web import urls

_RECORD = "SELECT name, offset, {0}.length FROM {0} JOIN warcs ON warcs.id = warc WHERE "
_LATEST = "SELECT fetch, flags, gone FROM versions WHERE url = ? AND until IS NULL"
_CURRENT = "SELECT url FROM versions WHERE until IS NULL AND NOT gone"
_SPREAD_OVER = 2000  # Pages.
_LAST_REQUESTS = 100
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
        self.announced: set[int] = set()  # The URLs that their site says have changed, in this run.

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

    def response_near(self, url: str, time: float) -> Capture | None:
        """The stored page that a URL gave nearest to a time."""
        query = "SELECT fetch FROM versions JOIN urls ON id = versions.url WHERE urls.url = ? AND NOT gone"
        row = self._db.execute(f"{query} ORDER BY abs(since - ?)", (url, time)).fetchone()
        return response if row and (response := self.response(row[0])).status else None

    def neighbours(self, url: str) -> list[str]:
        """The current pages just before and after a URL, in alphabetical order and at its origin."""
        start = urls.origin(url) + "/"
        spans = ("url < ?1 AND url >= ?2 ORDER BY url DESC", "url > ?1 AND url < ?2 || x'ff' ORDER BY url")
        query = f"SELECT url FROM urls WHERE EXISTS ({_CURRENT} AND url = urls.id) AND {{}} LIMIT 1"
        return [found for span in spans for (found,) in self._db.execute(query.format(span), (url, start))]

    def spread(self, host: str) -> list[str]:
        """A few current pages from all over a host, starting with its first."""
        of_host = f"{_CURRENT} AND host = (SELECT id FROM hosts WHERE name = ?)"
        ids = [url for (url,) in self._db.execute(f"{of_host} ORDER BY fetch LIMIT {_SPREAD_OVER}", (host,))]
        chosen = sorted(ids)[:: max(1, (len(ids) - 1) // 3)][:4]
        return [self._db.execute("SELECT url FROM urls WHERE id = ?", (url,)).fetchone()[0] for url in chosen]

    def asked_before(self, time: float) -> list[str]:
        """The URLs of the last requests up to a time, the last first."""
        query = f"SELECT url FROM fetches WHERE fetched_at <= ? ORDER BY fetched_at DESC LIMIT {_LAST_REQUESTS}"
        return list(dict.fromkeys(url for (url,) in self._db.execute(query, (time,))))

    def content(self, fetch: int) -> Capture:
        """As the browser made it, if it was rendered."""
        return self._read(_RECORD.format("contents") + "fetch = ?", fetch)

    def current_content(self, url: int) -> Capture | None:
        """None for a page that is gone, or whose record is damaged."""
        version, _, gone = self._db.execute(_LATEST, (url,)).fetchone() or (0, "", True)
        return content if not gone and (content := self.content(version)).status else None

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
