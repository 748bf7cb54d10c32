"""The PageRank of the stored pages, by the links among them."""

import sqlite3
from contextlib import closing, suppress

import orjson

from salticid.derived import caches
from salticid.model.pagerank import page_rank
from salticid.store import queries
from salticid.store.reader import Reader
from salticid.web import urls

_SCHEMA = "CREATE TABLE ranks (id INTEGER PRIMARY KEY, key INTEGER UNIQUE, ranks BLOB NOT NULL)"
_GRAPHS_KEPT = 4


def ranks(reader: Reader, as_of: float | None = None) -> dict[str, float]:
    """The rank of each page that was current at a time. Their mean is 1."""
    key = caches.digest(reader.last_fetches(), as_of)
    with closing(caches.Cache(reader.root, "pagerank", _SCHEMA).open()) as cache:
        with suppress(sqlite3.DatabaseError, ValueError):
            if row := cache.execute("SELECT ranks FROM ranks WHERE key = ?", (key,)).fetchone():
                return orjson.loads(row[0])  # type: ignore[no-any-return]
        found = _compute(reader, as_of)
        with suppress(sqlite3.DatabaseError), cache:
            cache.execute("INSERT OR REPLACE INTO ranks (key, ranks) VALUES (?, ?)", (key, orjson.dumps(found)))
            cache.execute("DELETE FROM ranks WHERE id <= (SELECT max(id) FROM ranks) - ?", (_GRAPHS_KEPT,))
        return found


def _compute(reader: Reader, as_of: float | None) -> dict[str, float]:
    pages = {version.url: version for version in reader.versions(as_of)}
    numbers = {url: number for number, url in enumerate(pages)}
    numbers |= _through_redirects(reader, numbers)
    successors = (
        set() if "nofollow" in page.flags else {numbers.get(url, own) for url in reader.links(page)} - {own}
        for own, page in enumerate(pages.values())
    )
    return {url: rank * len(pages) for url, rank in zip(pages, page_rank(successors), strict=True)}


def _through_redirects(reader: Reader, numbers: dict[str, int]) -> dict[str, int]:
    """The page at which each redirect ends, if it ends at one."""
    leads_to = queries.redirects(reader)
    ends = {}
    for start in leads_to:
        if end := next(filter(numbers.__contains__, urls.redirects_from(start, leads_to.get)), None):
            ends[start] = numbers[end]
    return ends
