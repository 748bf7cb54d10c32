"""Read a crawl folder, over all its shards, also while it is being written."""

import heapq
import logging
import math
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import orjson

from salticid.model.visit import State
from salticid.store import deltas, disk, folder, sqlite_version
from salticid.store.archive import Place, has_screenshots
from salticid.store.queue import QueueEntry, find_entry
from salticid.store.screenshots import LACKING, Kind
from salticid.store.shard import SHELLS

T = TypeVar("T")

log = logging.getLogger("salticid")

# Rows are read in batches, since a long transaction would keep the writer from emptying its log.
_BATCH = 500
_MOST_NAMED = 20
_VERSIONS = (
    "SELECT fetch, urls.url, status, since, content_type, depth, digest, flags, score, name, offset, contents.length"
    " FROM versions JOIN urls ON urls.id = versions.url JOIN contents USING (fetch)"
    " JOIN warcs ON warcs.id = warc WHERE NOT gone"
)
_CURRENT = "since <= ?1 AND (until IS NULL OR until > ?1)"
_FETCHES = (
    "SELECT fetched_at, fetches.id, url, status, error, bytes, content_type, digest, original,"
    " name, offset, fetches.length FROM fetches LEFT JOIN warcs ON warcs.id = warc"
)


class Version(NamedTuple):
    shard: int
    fetch: int
    url: str
    status: int
    fetched_at: float
    content_type: str
    depth: int
    digest: str
    flags: str
    score: float | None
    place: Place


class Fetch(NamedTuple):
    fetched_at: float
    id: int
    url: str
    status: int | None
    error: str | None
    bytes: int
    content_type: str
    digest: str | None
    original: int | None  # The fetch that it repeats, if its record is a revisit.
    place: Place | None


class HostProblem(NamedTuple):
    host: str
    reason: str
    detail: str


class Reader:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.manifest = folder.read_manifest(root)
        self.lost: set[tuple[int, int]] = set()  # The shard and fetch of each version that `can_read` has refused.
        self._open: dict[int, sqlite3.Connection] = {}
        self._files: dict[int, tuple[int, ...]] = {}

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def databases(self) -> dict[int, sqlite3.Connection]:
        numbers = folder.existing_shards(self.root)
        for number in numbers if self.manifest.settings.cluster else ():  # An open database shows no new checkpoint.
            stamp = deltas.stamp(folder.shard_path(self.root, number) / folder.DATABASE)
            if self._files.get(number) != stamp:
                self._files[number] = stamp
                self._open.pop(number, None)
        return {number: self.database(number) for number in numbers}

    def database(self, number: int) -> sqlite3.Connection:
        if number not in self._open:
            self._open[number] = _connect(deltas.up_to_date(folder.shard_path(self.root, number) / folder.DATABASE))
        return self._open[number]

    def tables(self, kind: Callable[[sqlite3.Connection], T], shard: int) -> T:
        """A feature's own tables in one shard."""
        return kind(self.database(shard))

    def all_tables(self, kind: Callable[[sqlite3.Connection], T]) -> list[T]:
        return list(map(kind, self.databases().values()))

    def counts(self) -> Counter[tuple[str, str]]:
        """How many URLs there are of each (state, reason), with `pages` and `requests` as two more states."""
        totals: Counter[tuple[str, str]] = Counter()
        for db in self.databases().values():
            totals.update({(name, reason): n for name, reason, n in db.execute("SELECT * FROM counts") if n})
        totals["requests", ""] = sum(self.last_fetches().values())
        return totals

    def pages_by_shard(self) -> dict[int, int]:
        query = "SELECT n FROM counts WHERE name = 'pages'"
        return {number: db.execute(query).fetchone()[0] for number, db in self.databases().items()}

    def waiting_by_shard(self) -> dict[int, int]:
        """The hosts that have work, which is what sets a polite crawl's pace. A parcel not yet opened counts as one."""
        hosts = (
            "SELECT count(*) FROM hosts WHERE EXISTS (SELECT 1 FROM urls WHERE state = 'queued' AND host = hosts.id)"
        )
        query = f"SELECT max(({hosts}), (SELECT count(*) > 0 FROM outbox))"
        return {number: db.execute(query).fetchone()[0] for number, db in self.databases().items()}

    def last_fetches(self) -> dict[int, int]:
        query = "SELECT coalesce(max(id), 0) FROM fetches"
        return {number: db.execute(query).fetchone()[0] for number, db in self.databases().items()}

    def identity(self) -> object:
        """What tells this crawl from others, wherever its folder is moved: its first request."""
        query = "SELECT fetched_at, url, digest FROM fetches WHERE id = 1"
        return min((row for db in self.databases().values() for row in db.execute(query)), default=None)

    def host_problems(self) -> list[HostProblem]:
        query = "SELECT name, problem, detail FROM hosts WHERE problem IS NOT NULL"
        return [HostProblem(*row) for db in self.databases().values() for row in db.execute(query)]

    def resting_hosts(self) -> dict[str, float]:
        """Until when each host is to be left alone."""
        query = "SELECT name, rest_until FROM hosts WHERE rest_until"
        return {host: until for db in self.databases().values() for host, until in db.execute(query)}

    def shells(self, most: int) -> tuple[int, list[str]]:
        """How many pages seemed to need a browser and did not get one, and some of them."""
        databases = self.databases().values()
        count = sum(db.execute(f"SELECT count(*) FROM ({SHELLS})").fetchone()[0] for db in databases)
        query = f"SELECT url FROM urls WHERE id IN ({SHELLS} LIMIT {most})"
        return count, [url for db in databases for (url,) in db.execute(query)][:most]

    def count_truncated(self) -> int:
        query = "SELECT count(*) FROM versions WHERE until IS NULL AND flags LIKE '%truncated%'"
        return sum(db.execute(query).fetchone()[0] for db in self.databases().values())

    def find(self, url: str) -> QueueEntry | None:
        return next(filter(None, (find_entry(db, url) for db in self.databases().values())), None)

    def shard_with(self, url: str) -> int:
        """For a URL that the folder knows."""
        return next(number for number, db in self.databases().items() if find_entry(db, url))

    def last_error(self, url: str) -> str | None:
        """What was wrong with the last answer from a URL, even if that was kept."""
        query = "SELECT error FROM gets WHERE url = ? ORDER BY id DESC LIMIT 1"
        return next((error for db in self.databases().values() for (error,) in db.execute(query, (url,))), None)

    def redirect_of(self, url: str) -> str | None:
        entry = self.find(url)
        return entry.detail if entry and entry.state is State.REDIRECTED else None

    def recall(self, owner: str, containing: str = "", shard: int | None = None) -> dict[str, Any]:
        """What a policy has saved in one shard or in all, where its JSON contains some text."""
        query = "SELECT key, value FROM memory WHERE owner = ? AND instr(value, ?)"
        databases = self.databases().values() if shard is None else [self.database(shard)]
        rows = (row for db in databases for row in db.execute(query, (owner, containing.encode())))
        return {key: orjson.loads(value) for key, value in rows}

    def versions(self, as_of: float | None = None, after: dict[int, int] | None = None) -> Iterator[Version]:
        """The pages that were current at a time, oldest first.

        `after` is for following a crawl. It has the last fetch to leave in each shard, and each shard's pages then come
        in the order in which they were stored.
        """
        moment = math.inf if as_of is None else as_of
        if after is None:
            shards = [self._by_time(number, moment) for number in self.databases()]
        else:
            shards = [self._as_stored(number, moment, after.get(number, 0)) for number in self.databases()]
        return heapq.merge(*shards, key=lambda version: version.fetched_at)

    def _by_time(self, shard: int, moment: float) -> Iterator[Version]:
        query = f"SELECT fetched_at, id FROM fetches WHERE (fetched_at, id) > (?, ?) ORDER BY 1, 2 LIMIT {_BATCH}"
        last = (-math.inf, 0)
        while fetches := self.database(shard).execute(query, last).fetchall():
            last, ids = fetches[-1], ",".join(str(id) for _, id in fetches)
            yield from self._select_versions(shard, f"{_CURRENT} AND fetch IN ({ids}) ORDER BY since, fetch", (moment,))

    def _as_stored(self, shard: int, moment: float, last: int) -> Iterator[Version]:
        condition = f"{_CURRENT} AND fetch > ?2 ORDER BY fetch LIMIT {_BATCH}"
        while batch := self._select_versions(shard, condition, (moment, last)):
            last = batch[-1].fetch
            yield from batch

    def versions_between(self, shard: int, after: int, last: int) -> list[Version]:
        """Those that a span of fetches brought, current or not."""
        return self._select_versions(shard, "fetch > ? AND fetch <= ? ORDER BY fetch", (after, last))

    def current_version(self, url: str, as_of: float | None = None) -> Version | None:
        condition, values = f"{_CURRENT} AND urls.url = ?2", (math.inf if as_of is None else as_of, url)
        return next(
            (one for shard in self.databases() for one in self._select_versions(shard, condition, values)), None
        )

    def version(self, shard: int, fetch: int) -> Version | None:
        """None if that fetch found the page gone."""
        return next(iter(self._select_versions(shard, "fetch = ?", (fetch,))), None)

    def _select_versions(self, shard: int, condition: str, values: tuple[Any, ...]) -> list[Version]:
        path = folder.shard_path(self.root, shard)
        rows = self.database(shard).execute(f"{_VERSIONS} AND {condition}", values)
        return [Version._make((shard, *row[:-3], Place(path / row[-3], row[-2], row[-1]))) for row in rows]

    def can_read(self, version: Version) -> bool:
        """Whether its record is intact. If not, the user is told, once."""
        if not (is_intact := version.place.is_intact()):
            self.note_lost(version)
        return is_intact

    def note_lost(self, version: Version) -> None:
        if version[:2] not in self.lost:
            self.lost.add(version[:2])
            if len(self.lost) <= _MOST_NAMED:
                is_current = self.current_version(version.url) == version
                which = "" if is_current else "An earlier version of "
                remedy = " The next crawl or refresh fetches it again." if is_current else ""
                log.warning(f"{which}{version.url} cannot be read: {version.place.file} is damaged or missing.{remedy}")
            elif len(self.lost) == _MOST_NAMED + 1:
                log.warning("More pages cannot be read. `salticid verify` counts them.")

    def links(self, version: Version) -> dict[str, str]:
        row = (
            self.database(version.shard).execute("SELECT texts FROM links WHERE fetch = ?", (version.fetch,)).fetchone()
        )
        return orjson.loads(row[0]) if row else {}

    def screenshot(self, version: Version, kind: Kind = "view") -> Place | None:
        db = self.database(version.shard)
        query = "SELECT name, offset, screenshots.length FROM screenshots JOIN warcs ON id = warc WHERE fetch = ?"
        row = has_screenshots(db) and db.execute(f"{query} AND kind = ?", (version.fetch, kind)).fetchone()
        return Place(folder.shard_path(self.root, version.shard) / row[0], row[1], row[2]) if row else None

    def count_without_screenshot(self) -> int:
        databases = filter(has_screenshots, self.databases().values())
        return sum(db.execute(f"SELECT count(*) {LACKING}").fetchone()[0] for db in databases)

    def fetches(self) -> Iterator[Fetch]:
        return heapq.merge(*map(self._fetches, self.databases()), key=lambda fetch: fetch.fetched_at)

    def _fetches(self, shard: int) -> Iterator[Fetch]:
        path = folder.shard_path(self.root, shard)
        query = f"{_FETCHES} WHERE (fetched_at, fetches.id) > (?, ?) ORDER BY fetched_at, fetches.id LIMIT {_BATCH}"
        last = (-math.inf, 0)
        while rows := self.database(shard).execute(query, last).fetchall():
            last = rows[-1][:2]
            yield from (_fetch_from(row, path) for row in rows)

    def fetch(self, shard: int, number: int) -> Fetch:
        row = self.database(shard).execute(f"{_FETCHES} WHERE fetches.id = ?", (number,)).fetchone()
        return _fetch_from(row, folder.shard_path(self.root, shard))

    def warcs(self) -> Iterator[tuple[Path, int]]:
        """Each WARC file, with its committed length."""
        for number, db in self.databases().items():
            for name, length in db.execute("SELECT name, length FROM warcs WHERE length ORDER BY id").fetchall():
                yield folder.shard_path(self.root, number) / name, length


@contextmanager
def reading(root: Path) -> Iterator[Reader]:
    """A reader for one job, whose failures are told in plain words."""
    with disk.plain_errors(root), closing(Reader(root)) as reader:
        yield reader


def _fetch_from(row: tuple[Any, ...], shard: Path) -> Fetch:
    *fields, name, offset, length = row
    return Fetch._make((*fields, Place(shard / name, offset, length) if name else None))


def _connect(path: Path) -> sqlite3.Connection:
    sqlite_version.require()
    address = path.resolve().as_uri()
    db = sqlite3.connect(f"{address}?mode=ro", uri=True, timeout=10, check_same_thread=False)
    try:
        db.execute("SELECT 1 FROM counts")
    except sqlite3.OperationalError as error:
        db.close()
        if not error.sqlite_errorname.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY")):
            raise
        # On a read-only disk SQLite cannot make its lock file, and needs none.
        db = sqlite3.connect(f"{address}?immutable=1", uri=True, check_same_thread=False)
    # What a URL answers to any other method says nothing of what is there. Format 1 did not note the method.
    has_method = db.execute("SELECT 1 FROM pragma_table_info('fetches') WHERE name = 'method'").fetchone()
    db.execute(f"CREATE TEMP VIEW gets AS SELECT * FROM fetches WHERE {'method IS NULL' if has_method else 'true'}")
    return db
