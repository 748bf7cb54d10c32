"""The seeds of a folder, and taking some of them back. What a seed has brought is never removed with it."""

import dataclasses
import sqlite3
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import orjson

from salticid.model.grants import PERMISSIONS, Grant
from salticid.store.folder import Manifest
from salticid.store.reader import Reader
from salticid.store.shard import Shard
from salticid.web import urls

_STARTS = "SELECT url, source, iif(state = 'redirected', detail, NULL) FROM urls WHERE depth = 0 AND kind = 'page'"
_WAS_ANSWERED = (
    "(id IN (SELECT url FROM versions) OR id IN (SELECT url FROM revisits) OR (state = 'fetched' AND detail = ''))"
)


class Start(NamedTuple):
    """A seed, or where one redirects."""

    url: str
    source: str | None  # None for a seed.
    target: str | None


def starts(reader: Reader) -> dict[str, Start]:
    """With those that no run has taken in yet."""
    found: dict[str, Start] = {}
    for db in reader.databases().values():
        found |= {row[0]: Start(*row) for row in db.execute(f"{_STARTS} ORDER BY id")}
    for db in reader.databases().values():
        for _, visits in _outbox(db):
            for url, _, source, *_ in filter(_is_start, visits):
                found.setdefault(url, Start(url, source, None))
    return found


def given(reader: Reader) -> list[str]:
    return [start.url for start in starts(reader).values() if start.source is None]


class Removal:
    """What it takes to remove some seeds. Making one changes nothing."""

    def __init__(self, reader: Reader, seeds: Collection[str]) -> None:
        self._reader, self._starts = reader, starts(reader)
        staying = [url for url, start in self._starts.items() if start.source is None and url not in seeds]
        self._kept = {url for seed in staying for url in self._chain(seed)}
        self.dropped = {url for seed in seeds for url in self._chain(seed)} - self._kept
        self._shared = self._kept.intersection(seeds)  # Another seed redirects there.
        self.sites = set(map(urls.site, self.dropped))
        # An origin that has brought something keeps its permissions and its need of credentials, for refreshes.
        fruitful = [seed for seed in seeds if self._has_brought_something(seed)]
        self._origins = set(map(urls.origin, seeds)) - set(map(urls.origin, [*staying, *fruitful]))

    def manifest(self) -> Manifest:
        """The folder's, as it will be. A permission keeps a grant for nothing, since with none it would cover all."""
        old = self._reader.manifest
        grants = [Grant(name, origins - self._origins) for name, origins in old.grants]
        unneeded = {grant.name for grant in grants} - {grant.name for grant in grants if grant.origins}
        return dataclasses.replace(
            old,
            origins=[origin for origin in old.origins if origin not in self._origins],
            grants=[grant for grant in grants if grant.origins or grant.name in PERMISSIONS],
            needs=[name for name in old.needs if name not in unneeded],
        )

    def in_the_scope(self, site: str) -> list[str]:
        """The seeds, and the targets of their redirects, that the site is left with."""
        return [url for url in self._kept if urls.site(url) == site]

    def apply(self, shard: Shard) -> None:
        db = shard.tables(lambda db: db)
        for number, visits in _outbox(db):
            if len(rest := [one for one in visits if not (_is_start(one) and one[0] in self.dropped)]) < len(visits):
                db.execute("UPDATE outbox SET visits = ? WHERE id = ?", (orjson.dumps(rest), number))
        for url in self._shared:
            before = next(one for one in self._kept if one in self._starts and self._starts[one].target == url)
            db.execute("UPDATE urls SET source = ? WHERE url = ?", (before, url))
        for url in filter(shard.queue.find, self.dropped):
            source, depth = self._page_that_links_to(url) or (None, 0)
            if not source:
                _delete(db, "url = ?", url)
            db.execute("UPDATE urls SET depth = ?, source = ?, hops = 0 WHERE url = ?", (depth + 1, source, url))
        for host in set(map(urls.host, self.dropped)) - set(map(urls.host, self._kept)):
            _delete(db, "kind = 'listing' AND source IS NULL AND host = (SELECT id FROM hosts WHERE name = ?)", host)
            db.execute("UPDATE hosts SET problem = NULL, detail = NULL WHERE name = ?", (host,))
        for site in self.sites:
            if not self.in_the_scope(site) and not self._has_pages("site", site):  # So a mistake teaches nothing.
                db.execute("DELETE FROM memory WHERE instr(key || ' ', ?) = 1", (f"{site} ",))
        shard.ask_review("", "")

    def _chain(self, seed: str) -> Iterator[str]:
        return urls.redirects_from(seed, lambda url: self._starts[url].target if url in self._starts else None)

    def _has_brought_something(self, seed: str) -> bool:
        query = f"SELECT 1 FROM urls WHERE url = ? AND {_WAS_ANSWERED}"
        return self._has_pages("name", urls.host(seed)) or any(self._first(query, url) for url in self._chain(seed))

    def _has_pages(self, column: str, value: str) -> bool:
        return bool(
            self._first(f"SELECT 1 FROM versions WHERE host IN (SELECT id FROM hosts WHERE {column} = ?)", value)
        )

    def _page_that_links_to(self, url: str) -> tuple[str, int] | None:
        query = (
            "SELECT urls.url, depth FROM links JOIN versions USING (fetch) JOIN urls ON urls.id = versions.url"
            " WHERE until IS NULL AND instr(texts, ?) AND urls.url != ?"
        )
        row = self._first(query, orjson.dumps(url) + b":", url)
        return (row[0], row[1]) if row else None

    def _first(self, query: str, *values: object) -> sqlite3.Row | None:
        rows = (db.execute(f"{query} LIMIT 1", values).fetchone() for db in self._reader.databases().values())
        return next(filter(None, rows), None)


def _delete(db: sqlite3.Connection, condition: str, value: str) -> None:
    """The URLs that were never answered. Their requests stay on record."""
    query = f"DELETE FROM urls WHERE {condition} AND NOT {_WAS_ANSWERED} RETURNING state, reason"
    db.executemany("UPDATE counts SET n = n - 1 WHERE name = ? AND reason = ?", db.execute(query, (value,)).fetchall())


def _outbox(db: sqlite3.Connection) -> Iterator[tuple[int, list[list[Any]]]]:
    return ((number, orjson.loads(packed)) for number, packed in db.execute("SELECT id, visits FROM outbox").fetchall())


def _is_start(visit: list[Any]) -> bool:
    _, depth, _, _, kind, *_ = visit
    return bool(depth == 0 and kind == "page")
