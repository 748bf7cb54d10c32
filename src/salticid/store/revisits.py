"""What one shard keeps in order to ask for a URL again: its last whole response, and the outlook for each page."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from salticid.model.capture import Capture
from salticid.model.visit import Kind
from salticid.refresher.round import Outlook
from salticid.store.archive import Archive

_RECORD = "SELECT name, offset, {0}.length FROM {0} JOIN warcs ON warcs.id = warc WHERE "
_LATEST = "SELECT fetch, flags, gone FROM versions WHERE url = ? AND until IS NULL"
_CONDITIONS = {"if-none-match": "etag", "if-modified-since": "last-modified"}
_OUTLOOK = ", ".join(Outlook._fields)
_QUEUE = "UPDATE urls SET state = 'queued', reason = '', detail = '', attempts = 0, again = 0, priority = ? WHERE "


class Earlier(NamedTuple):
    """What the folder has of a URL."""

    fetch: int  # Its last whole response. That is later than its version if only a clock has changed since.
    response: Capture
    conditions: dict[str, str]  # The headers that ask whether that still stands.
    version: int | None  # The fetch of its current version, if it is a page.
    flags: str


class Newcomer(NamedTuple):
    """A page that has no outlook yet."""

    id: int
    url: str
    fetch: int
    first_seen: float
    last_seen: float
    versions: int  # That differ.


class Listing(NamedTuple):
    id: int
    depth: int
    entries: int | None  # None until it has been revisited.
    last_at: float
    is_in_index: bool


class Revisits:
    def __init__(self, db: sqlite3.Connection, archive: Archive) -> None:
        self._db, self._archive = db, archive

    def earlier(self, url: int) -> Earlier | None:
        """None for a page that is gone."""
        version, flags, gone = self._db.execute(_LATEST, (url,)).fetchone() or (None, "", False)
        query = "SELECT fetch, etag, modified FROM revisits WHERE url = ? AND fetch >= ?"
        fetch, *validators = self._db.execute(query, (url, version or 0)).fetchone() or (version, None, None)
        if gone or fetch is None:
            return None
        response = self.response(fetch)
        given = zip(_CONDITIONS.items(), validators, strict=True)
        conditions = {name: value or response.header(header) for (name, header), value in given}
        conditions = {
            name: value for name, value in conditions.items() if value.isascii() and value.isprintable() and value
        }
        return Earlier(fetch, response, conditions, version, flags)

    def response(self, fetch: int) -> Capture:
        return self._read(_RECORD.format("fetches") + "fetches.id = ?", fetch)

    def content(self, fetch: int) -> Capture:
        """As the browser made it, if it was rendered."""
        return self._read(_RECORD.format("contents") + "fetch = ?", fetch)

    def _read(self, query: str, fetch: int) -> Capture:
        name, offset, length = self._db.execute(query, (fetch,)).fetchone()
        (fetched_at,) = self._db.execute("SELECT fetched_at FROM fetches WHERE id = ?", (fetch,)).fetchone()
        return self._archive.read(name, offset, length, fetched_at)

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

    # Sitemaps, feeds and assets, which have no versions.

    def adopt(self, kind: Kind) -> None:
        """Find the responses of those that have been fetched only once."""
        new = "SELECT id, url FROM urls WHERE kind = ? AND state = 'fetched' AND detail = ''"
        if ids := {url: id for id, url in self._db.execute(f"{new} AND id NOT IN (SELECT url FROM revisits)", (kind,))}:
            self._db.create_function("new_id", 1, ids.get)
            self._db.execute(
                "INSERT INTO revisits (url, fetch, last_at) SELECT new_id(url) AS new, max(id), fetched_at FROM fetches"
                " WHERE status / 100 = 2 AND warc AND original IS NULL AND new IS NOT NULL GROUP BY new"
            )

    def listings(self) -> list[Listing]:
        index = (
            "SELECT 1 FROM urls AS up WHERE up.url = urls.source AND up.kind = 'listing' AND up.state != 'redirected'"
        )
        query = f"SELECT id, depth, entries, last_at, EXISTS ({index}) FROM revisits JOIN urls ON id = revisits.url"
        return list(map(Listing._make, self._db.execute(f"{query} WHERE kind = 'listing'")))

    def is_counted(self, listing: int) -> bool:
        query = "SELECT 1 FROM revisits WHERE url = ? AND entries IS NOT NULL"
        return self._db.execute(query, (listing,)).fetchone() is not None

    def count_entries(self, listing: int, entries: int) -> None:
        self._db.execute("UPDATE revisits SET entries = ? WHERE url = ?", (entries, listing))

    # The queue.

    def queue(self, url: int, priority: float) -> str:
        """Gives its host."""
        self._db.execute(f"{_QUEUE} id = ?", (priority, url))
        return str(
            self._db.execute(
                "SELECT name FROM urls JOIN hosts ON hosts.id = host WHERE urls.id = ?", (url,)
            ).fetchone()[0]
        )

    def queue_everything(self, pages: float, others: float) -> None:
        """What was stored, at these priorities. What was missing may have come, and is like any new link."""
        self._db.execute(f"{_QUEUE} id IN (SELECT url FROM revisits)", (others,))
        self._db.execute(f"{_QUEUE} id IN (SELECT url FROM versions)", (pages,))
        missing = "state = 'failed' OR (state = 'fetched' AND kind = 'listing')"
        self._db.execute(f"UPDATE urls SET state = 'queued', reason = '', detail = '', attempts = 0 WHERE {missing}")

    def count_queued(self, below: float) -> int:
        query = "SELECT count(*) FROM (SELECT 1 FROM urls WHERE state = 'queued' AND priority < ? LIMIT 100000)"
        return int(self._db.execute(query, (below,)).fetchone()[0])

    # Outlooks.

    def newcomers(self) -> list[Newcomer]:
        query = (
            "SELECT urls.id, urls.url, max(iif(until IS NULL, fetch, 0)), min(since), max(since),"
            " count(DISTINCT digest) FROM versions JOIN urls ON urls.id = versions.url"
            " JOIN fetches ON fetches.id = fetch WHERE versions.url NOT IN (SELECT url FROM outlooks)"
            " GROUP BY versions.url"
        )
        return list(map(Newcomer._make, self._db.execute(query)))

    def outlooks(self) -> Iterator[tuple[Any, ...]]:
        """Each page's id, and then its `Outlook`, by id."""
        return self._db.execute(f"SELECT url, {_OUTLOOK} FROM outlooks ORDER BY url")

    def save_outlook(self, url: int, outlook: Outlook) -> None:
        marks = ", ".join("?" * len(outlook))
        self._db.execute(f"INSERT OR REPLACE INTO outlooks (url, {_OUTLOOK}) VALUES (?, {marks})", (url, *outlook))

    def scores(self) -> list[tuple[int, str, float | None]]:
        """Each page's id, URL and score."""
        query = "SELECT id, urls.url, iif(gone, 0, score) FROM versions JOIN urls ON id = versions.url"
        return self._db.execute(f"{query} WHERE until IS NULL").fetchall()

    def weigh(self, weights: Iterable[tuple[float, int]]) -> None:
        self._db.executemany("UPDATE outlooks SET weight = ? WHERE url = ?", weights)
