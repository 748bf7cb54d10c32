"""What the scripts of each page load, as a browser has shown it, and which pages are still to be looked at."""

import sqlite3
from collections.abc import Collection
from typing import NamedTuple

import orjson


class Unchecked(NamedTuple):
    fetch: int
    url: str
    is_rendered: bool


class Loads:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def of(self, fetch: int) -> dict[str, str] | None:
        """The kind of each URL. None if the page's scripts have not been run, as in any folder of format 1."""
        if not self._db.execute("SELECT 1 FROM sqlite_master WHERE name = 'loads'").fetchone():
            return None
        row = self._db.execute("SELECT kinds FROM loads WHERE fetch = ?", (fetch,)).fetchone()
        return orjson.loads(row[0]) if row and row[0] else None

    def note(self, fetch: int, kinds: dict[str, str] | None) -> None:
        self._db.execute("REPLACE INTO loads VALUES (?, ?)", (fetch, None if kinds is None else orjson.dumps(kinds)))

    def outdate(self, urls: Collection[str]) -> None:
        """Have the scripts run again of each current page that loads one of these."""
        self._db.execute(
            "UPDATE loads SET kinds = NULL WHERE fetch IN (SELECT fetch FROM versions WHERE until IS NULL) AND EXISTS"
            " (SELECT 1 FROM json_each(CAST(kinds AS TEXT)) WHERE key IN (SELECT value FROM json_each(?)))",
            (orjson.dumps(list(urls)).decode(),),
        )

    def last_url(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) FROM urls").fetchone()[0])

    def last_answer(self, url: str) -> tuple[float, int | None] | None:
        """When a URL was last asked for, and the fetch that has the answer, if that is stored, whole and final."""
        query = (
            "SELECT fetched_at, iif(error IS NULL AND warc AND (original OR status IN (200, 404, 410)),"
            " coalesce(original, id), NULL) FROM fetches WHERE url = ? AND method IS NULL ORDER BY id DESC LIMIT 1"
        )
        return self._db.execute(query, (url,)).fetchone()  # type: ignore[no-any-return]

    def next_unchecked(self, after: int, also_unrun: bool) -> Unchecked | None:
        """The first current version after a fetch that has no row, or with `also_unrun` no loads."""
        query = (
            "SELECT fetch, urls.url, flags LIKE '%rendered%' FROM versions JOIN urls ON urls.id = versions.url"
            " WHERE fetch > ? AND +until IS NULL AND NOT gone AND NOT EXISTS"
            " (SELECT 1 FROM loads WHERE fetch = versions.fetch AND (kinds NOT NULL OR NOT ?)) ORDER BY fetch LIMIT 1"
        )
        row = self._db.execute(query, (after, also_unrun)).fetchone()
        return Unchecked(*row) if row else None
