"""What refreshing keeps in a shard: the sitemaps and feeds to read again, and the outlook for each page."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from salticid.model.visit import Kind, Precedence, Rank
from salticid.policies.link_checks import CHECKED
from salticid.refresher.round import TOOL_WEIGHT, ChangeHistory

_OUTLOOK = ", ".join(ChangeHistory._fields)
_QUEUE = (
    "UPDATE urls SET state = 'queued', reason = '', detail = '', attempts = 0, again = 0, rank = ?, priority = ? WHERE "
)


class NewPage(NamedTuple):
    """A page that has no outlook yet."""

    id: int
    url: str
    fetch: int
    first_seen: float
    last_seen: float
    versions: int  # That differ.


class Listing(NamedTuple):
    id: int
    url: str
    fetch: int
    depth: int
    entries: int | None  # The pages that it lists. None until it has been read.
    last_at: float
    is_in_index: bool


class RefreshTables:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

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
        query = f"SELECT id, urls.url, fetch, depth, entries, last_at, EXISTS ({index}) FROM revisits"
        query += " JOIN urls ON id = revisits.url"
        return list(map(Listing._make, self._db.execute(f"{query} WHERE kind = 'listing'")))

    def parked_feeds(self, most: int) -> list[tuple[int, str, int]]:
        """The id of each, with the URL and the fetch of the page that names it. The best linked pages come first."""
        query = (
            "SELECT feed.id, page.url, fetch FROM urls AS feed JOIN urls AS page ON page.url = feed.source"
            " JOIN versions ON versions.url = page.id JOIN outlooks ON outlooks.url = page.id"
            " WHERE feed.kind = 'listing' AND feed.state = 'parked' AND until IS NULL AND NOT gone"
        )
        return self._db.execute(f"{query} ORDER BY weight DESC, feed.id LIMIT ?", (most,)).fetchall()

    def is_counted(self, listing: int) -> bool:
        query = "SELECT 1 FROM revisits WHERE url = ? AND entries IS NOT NULL"
        return self._db.execute(query, (listing,)).fetchone() is not None

    def count_entries(self, listing: int, entries: int) -> None:
        self._db.execute("UPDATE revisits SET entries = ? WHERE url = ?", (entries, listing))

    # The pages that are announced, and those that announce them.

    def has_page(self, url: str) -> bool:
        query = "SELECT 1 FROM urls JOIN versions ON versions.url = id WHERE urls.url = ?"
        return self._db.execute(query, (url,)).fetchone() is not None

    def some_pages(self, host: str, most: int) -> list[str]:
        query = "SELECT urls.url FROM versions JOIN urls ON id = versions.url WHERE until IS NULL"
        query += " AND versions.host = (SELECT id FROM hosts WHERE name = ?) LIMIT ?"
        return [url for (url,) in self._db.execute(query, (host, most))]

    def current_fetch(self, url: str) -> int | None:
        query = "SELECT fetch FROM urls JOIN versions ON versions.url = id WHERE urls.url = ?"
        row = self._db.execute(f"{query} AND until IS NULL AND NOT gone", (url,)).fetchone()
        return row and int(row[0])

    def count_indexable(self, host: str, most: int) -> int:
        query = "SELECT 1 FROM versions WHERE host = (SELECT id FROM hosts WHERE name = ?) AND until IS NULL"
        query = f"SELECT count(*) FROM ({query} AND NOT gone AND flags NOT LIKE '%noindex%' LIMIT ?)"
        return int(self._db.execute(query, (host, most)).fetchone()[0])

    def starting_with(self, start: str, most: int) -> list[str]:
        query = "SELECT url FROM urls WHERE url > ?1 AND url < ?1 || x'ff' LIMIT ?2"
        return [url for (url,) in self._db.execute(query, (start, most))]

    def best_linked(self, depths: range, most: int) -> list[tuple[str, int, int]]:
        """The URL, depth and fetch of the best linked pages that have links, tools included."""
        query = (
            "SELECT urls.url, depth, fetch FROM outlooks JOIN urls ON id = outlooks.url"
            " JOIN versions ON versions.url = id JOIN links USING (fetch)"
            " WHERE until IS NULL AND depth >= ? AND depth < ?"
            " ORDER BY weight / iif(flags LIKE '%noindex%', ?, 1) DESC, id LIMIT ?"
        )
        return self._db.execute(query, (depths.start, depths.stop, TOOL_WEIGHT, most)).fetchall()

    # The queue.

    def queue(self, url: int, precedence: Precedence) -> str:
        """Queue a stored URL again, and return its host."""
        self._db.execute(f"{_QUEUE} id = ?", (*precedence, url))
        return str(
            self._db.execute(
                "SELECT name FROM urls JOIN hosts ON hosts.id = host WHERE urls.id = ?", (url,)
            ).fetchone()[0]
        )

    def queue_everything(self) -> None:
        """What was stored goes first. What was missing may have come, and is like any new link."""
        self._db.execute(f"{_QUEUE} id IN (SELECT url FROM revisits)", (Rank.KNOWN_LISTING, 0))
        self._db.execute(f"{_QUEUE} id IN (SELECT url FROM versions)", (Rank.KNOWN_PAGE, 0))
        missing = "state = 'failed' OR (state = 'fetched' AND kind = 'listing')"
        missing += f" OR (rank = {Rank.CHECK:d} AND (state = 'redirected' OR detail LIKE '{CHECKED}%'))"
        self._db.execute(f"UPDATE urls SET state = 'queued', reason = '', detail = '', attempts = 0 WHERE {missing}")

    def last_url(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) FROM urls").fetchone()[0])

    def count_new_links(self) -> int:
        query = "SELECT count(*) FROM (SELECT 1 FROM urls WHERE state = 'queued' AND rank < ? LIMIT 100000)"
        return int(self._db.execute(query, (Rank.PROBE,)).fetchone()[0])

    def checks_since(self, began: float) -> Counter[str]:
        """How many of the pages of that time have since been `checked`, gone `unanswered`, or been `left`."""
        is_checked = "until IS NOT NULL OR (SELECT last_at FROM revisits WHERE url = urls.id) >= ?1"
        asked = "SELECT 1 FROM fetches WHERE url = urls.url AND +fetched_at >= ?1"
        was_asked = f"EXISTS ({asked} AND (state != 'queued' OR error IS NOT NULL))"  # Not only as a control.
        query = (
            f"SELECT CASE WHEN {is_checked} THEN 'checked' WHEN state != 'stored' AND {was_asked} THEN 'unanswered'"
            " ELSE 'left' END, count(*) FROM versions JOIN urls ON urls.id = versions.url"
            " WHERE NOT gone AND since < ?1 AND (until IS NULL OR until >= ?1) GROUP BY 1"
        )
        return Counter(dict(self._db.execute(query, (began,))))

    # Change histories.

    def newcomers(self) -> list[NewPage]:
        query = (
            "SELECT urls.id, urls.url, max(iif(until IS NULL, fetch, 0)), min(since), max(since),"
            " count(DISTINCT digest) FROM versions JOIN urls ON urls.id = versions.url"
            " JOIN fetches ON fetches.id = fetch WHERE versions.url NOT IN (SELECT url FROM outlooks)"
            " GROUP BY versions.url"
        )
        return list(map(NewPage._make, self._db.execute(query)))

    def outlooks(self) -> Iterator[tuple[Any, ...]]:
        """Each page's id, and then its `ChangeHistory`, by id."""
        return self._db.execute(f"SELECT url, {_OUTLOOK} FROM outlooks ORDER BY url")

    def save_outlook(self, url: int, outlook: ChangeHistory) -> None:
        marks = ", ".join("?" * len(outlook))
        self._db.execute(f"INSERT OR REPLACE INTO outlooks (url, {_OUTLOOK}) VALUES (?, {marks})", (url, *outlook))

    def scores(self) -> list[tuple[int, str, float | None, bool]]:
        """Each page's id, URL and score, and whether it is marked noindex."""
        query = "SELECT id, urls.url, iif(gone, 0, score), flags LIKE '%noindex%' FROM versions"
        query += " JOIN urls ON id = versions.url"
        return self._db.execute(f"{query} WHERE until IS NULL").fetchall()

    def weigh(self, weights: Iterable[tuple[float, int]]) -> None:
        self._db.executemany("UPDATE outlooks SET weight = ? WHERE url = ?", weights)
