"""The current pages: their titles, the folders that they are in, and the links to each."""

import sqlite3
from collections import Counter
from functools import lru_cache

from salticid.derived.derive import page_of
from salticid.errors import FetchError
from salticid.model import units
from salticid.search import news
from salticid.serve.catalogs import harvest
from salticid.serve.catalogs.catalog import Catalog, Update
from salticid.store.reader import Reader, Version
from salticid.web import urls

_BATCH = 2000  # Fetches.
_DEEPEST = 12  # A page that lies deeper counts as being in its folder at this depth.
_LONGEST_TITLE = 300
_ADDRESSES_KEPT = 200_000

_SCHEMA = f"""
    CREATE TABLE pages (url TEXT PRIMARY KEY, title, fetched_at, folder, shard, fetch) WITHOUT ROWID;
    CREATE INDEX pages_by_folder ON pages (folder);
    CREATE TABLE folders (url TEXT PRIMARY KEY, parent, pages) WITHOUT ROWID;  -- An origin's parent is ''.
    CREATE INDEX folders_by_size ON folders (parent, pages DESC);
    CREATE TABLE hosts (host TEXT PRIMARY KEY, shard, pages) WITHOUT ROWID;
    CREATE INDEX hosts_by_size ON hosts (pages DESC);

    CREATE TABLE addresses (id INTEGER PRIMARY KEY, url TEXT UNIQUE);
    CREATE TABLE links (target, source, PRIMARY KEY (target, source)) WITHOUT ROWID;
    CREATE TABLE redirects (source INTEGER PRIMARY KEY, target);
    CREATE INDEX redirects_by_target ON redirects (target);
    {harvest.SCHEMA}
"""
_TOUCHED = "SELECT urls.url FROM versions JOIN urls ON urls.id = versions.url WHERE fetch > ? AND fetch <= ?"


def _update(update: Update) -> None:
    done, total = 0, update.fetches
    update.progress(done, total)
    harvest.update(update.reader, update.db)
    writer = _Writer(update.reader, update.db)
    for shard, goal in update.after.items():
        for start in range(update.before[shard].fetch, goal.fetch, _BATCH):
            end = min(start + _BATCH, goal.fetch)
            writer.read(shard, start, end)
            update.reach(shard, end)
            update.progress(done := done + end - start, total)


class _Writer:
    def __init__(self, reader: Reader, db: sqlite3.Connection) -> None:
        self._reader, self._db = reader, db
        self._id = lru_cache(_ADDRESSES_KEPT)(self._address)

    def read(self, shard: int, after: int, last: int) -> None:
        db, source = self._db, self._reader.database(shard)
        growth: Counter[str] = Counter()
        for (url,) in source.execute(_TOUCHED, (after, last)).fetchall():
            new = self._reader.current_version(url)
            old = db.execute("SELECT shard, fetch FROM pages WHERE url = ?", (url,)).fetchone()
            if old != (new and new[:2]):
                if old:
                    self._remove(url, *old)
                if new:
                    self._add(new)
                growth[_folders(urls.folder(url))[-1]] += bool(new) - bool(old)
        for folder, change in growth.items():
            self._grow(shard, folder, change)
        for url, _, target in news.no_pages(source, after, last):
            db.execute("REPLACE INTO redirects VALUES (?, ?)", (self._id(url), target and self._id(target)))

    def _add(self, version: Version) -> None:
        try:
            title = page_of(version, self._reader.manifest.settings).title[:_LONGEST_TITLE]
        except FetchError:
            title = ""
        url, folder = version.url, _folders(urls.folder(version.url))[-1]
        row = url, title or None, units.iso(version.fetched_at), folder, version.shard, version.fetch
        self._db.execute("INSERT INTO pages VALUES (?,?,?,?,?,?)", row)
        self._db.execute("DELETE FROM redirects WHERE source = ?", (self._id(url),))
        self._db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?)", self._links(url, *version[:2]))

    def _remove(self, url: str, shard: int, fetch: int) -> None:
        self._db.execute("DELETE FROM pages WHERE url = ?", (url,))
        self._db.executemany("DELETE FROM links WHERE target = ? AND source = ?", self._links(url, shard, fetch))

    def _links(self, url: str, shard: int, fetch: int) -> list[tuple[int, int]]:
        source = self._id(url)
        return [(self._id(target), source) for target in news.links(self._reader.database(shard), fetch)]

    def _grow(self, shard: int, folder: str, change: int) -> None:
        add, chain = "ON CONFLICT DO UPDATE SET pages = pages + excluded.pages", _folders(folder)
        rows = [(url, parent, change) for url, parent in zip(chain, ["", *chain], strict=False)]
        self._db.executemany(f"INSERT INTO folders VALUES (?,?,?) {add}", rows)
        self._db.execute(f"INSERT INTO hosts VALUES (?,?,?) {add}", (urls.host(folder), shard, change))

    def _address(self, url: str) -> int:
        found = self._db.execute("SELECT id FROM addresses WHERE url = ?", (url,)).fetchone()
        found = found or self._db.execute("INSERT INTO addresses (url) VALUES (?) RETURNING id", (url,)).fetchall()[0]
        return int(found[0])


def _folders(folder: str) -> list[str]:
    """From the origin down."""
    parts = folder.split("/")[:-1][: 3 + _DEEPEST]
    return ["/".join(parts[:end]) + "/" for end in range(3, len(parts) + 1)]


CATALOG = Catalog("serve-pages", _SCHEMA, _update)
