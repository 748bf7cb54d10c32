"""Catalogs: caches of what the web API must answer at once, and the shards could give only slowly.

Each has a schema, and a function that takes in what the shards have gained since it last ran.
"""

import math
import sqlite3
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from salticid import features
from salticid.derived import caches
from salticid.derived.derive import page_of
from salticid.errors import FetchError
from salticid.explore.tables import explored, states_of, transitions_of
from salticid.focus.topic import ON_TOPIC
from salticid.forum.options import ForumOptions
from salticid.model import units
from salticid.refresher import changes
from salticid.reports import broken_links, resources
from salticid.reports.rows import Row, Selection
from salticid.store import queries, updates
from salticid.store.reader import Reader, Version
from salticid.store.updates import Position
from salticid.version import __version__
from salticid.web import urls

Progress = Callable[[int, int], None]


class Update(NamedTuple):
    """One update of a catalog, which takes each shard from its position `before` to that `after`."""

    reader: Reader
    db: sqlite3.Connection
    before: dict[int, Position]
    after: dict[int, Position]
    progress: Progress

    @property
    def fetches(self) -> int:
        return sum(goal.fetch - self.before[shard].fetch for shard, goal in self.after.items())

    @property
    def has_explored(self) -> bool:
        return any(goal.apps != self.before[shard].apps for shard, goal in self.after.items())


class Catalog(NamedTuple):
    name: str
    schema: str
    update: Callable[[Update], None]

    def cache(self, reader: Reader, home: Path) -> caches.Cache:
        """`home` is the crawl's folder, or a temporary one if that is read-only."""
        settings = reader.manifest.settings
        return caches.Cache(home, self.name, self.schema, __version__, ForumOptions.of(settings).forum, settings.select)

    def bring_up_to_date(self, reader: Reader, home: Path, progress: Progress) -> None:
        with self.cache(reader, home).updating(reader) as db:
            after = updates.positions(reader)
            self.update(Update(reader, db, dict.fromkeys(after, Position()) | caches.positions(db), after, progress))
            for shard, position in after.items():
                caches.save_position(reader, db, shard, position)
            db.commit()


def select(db: sqlite3.Connection, query: str, *values: Any) -> list[Row]:
    cursor = db.execute(query, values)
    names = [column[0] for column in cursor.description]
    return [Row(zip(names, row, strict=True)) for row in cursor]


def count(db: sqlite3.Connection, rows: str, *values: Any) -> int:
    return int(db.execute(f"SELECT count(*) FROM {rows}", values).fetchone()[0])


# The current pages: their titles, the folders that they are in, and the links to each.

_BATCH = 2000  # Fetches.
_DEEPEST = 12  # A page that lies deeper counts as being in its folder at this depth.
_LONGEST_TITLE = 300
_ADDRESSES_KEPT = 200_000
_POINTS = 200  # Of the harvest curve.
_PAGES = """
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
    CREATE TABLE harvest (at, requests, pages, relevant)
"""


def _update_pages(update: Update) -> None:
    done, total = 0, update.fetches
    update.progress(done, total)
    _update_harvest(update.reader, update.db)
    writer = _PageWriter(update.reader, update.db)
    for shard, goal in update.after.items():
        for start in range(update.before[shard].fetch, goal.fetch, _BATCH):
            end = min(start + _BATCH, goal.fetch)
            writer.read(shard, start, end)
            position = updates.advanced(update.reader, shard, update.before[shard], end)
            caches.save_position(update.reader, update.db, shard, position)
            update.db.commit()  # So that the web page shows it, and a kill does not lose it.
            update.progress(done := done + end - start, total)


class _PageWriter:
    def __init__(self, reader: Reader, db: sqlite3.Connection) -> None:
        self._reader, self._db = reader, db
        self._id = lru_cache(_ADDRESSES_KEPT)(self._address)

    def read(self, shard: int, after: int, last: int) -> None:
        db = self._db
        growth: Counter[str] = Counter()
        for url in updates.changed_urls(self._reader, shard, after, last):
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
        for url, _, target in updates.gone_or_redirected(self._reader, shard, after, last):
            db.execute("REPLACE INTO redirects VALUES (?, ?)", (self._id(url), target and self._id(target)))

    def _add(self, version: Version) -> None:
        title = ""
        with suppress(FetchError):
            if self._reader.can_read(version):
                title = page_of(version, self._reader.manifest.settings).title[:_LONGEST_TITLE]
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
        return [(self._id(target), source) for target in queries.links(self._reader, shard, fetch)]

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
    """A folder and those above it, from the origin down."""
    parts = folder.split("/")[:-1][: 3 + _DEEPEST]
    return ["/".join(parts[:end]) + "/" for end in range(3, len(parts) + 1)]


def _update_harvest(reader: Reader, db: sqlite3.Connection) -> None:
    """The requests, pages and relevant pages over time. It is redone whole, since an import adds to the past."""
    counts = reader.counts()
    is_focused = bool(counts["scored", ""])
    last = db.execute("SELECT requests, relevant FROM harvest ORDER BY rowid DESC").fetchone()
    if last == (counts["requests", ""], counts["relevant", ""] if is_focused else None):
        return
    requests = np.sort(np.fromiter(queries.request_times(reader), float))
    moments = np.unique(requests[np.linspace(0, len(requests) - 1, min(len(requests), _POINTS)).round().astype(int)])

    def current(min_score: float | None) -> list[int]:
        began, ended = np.sort(np.fromiter(queries.lifetimes(reader, min_score), (float, 2)), axis=0).T
        return list(map(int, np.searchsorted(began, moments, "right") - np.searchsorted(ended, moments, "right")))

    relevant = current(ON_TOPIC) if is_focused else [None] * len(moments)
    made = np.searchsorted(requests, moments, "right").tolist()
    db.execute("DELETE FROM harvest")
    rows = zip(map(units.iso, moments), made, current(None), relevant, strict=True)
    db.executemany("INSERT INTO harvest VALUES (?,?,?,?)", rows)


# The table of changes. It is slow to compute, since telling whether two imported captures differ means reading both.

_CHANGES = "CREATE TABLE changes (url, kind, at, seconds); CREATE INDEX changes_in_order ON changes (seconds)"
_LAG = 60  # Seconds by which one shard's commits may trail another's.


def _update_changes(update: Update) -> None:
    """Redo the changes from the time of the oldest new fetch on. It cannot alter earlier ones."""
    update.progress(0, update.fetches)
    times = [updates.earliest_fetch(update.reader, shard, start.fetch) for shard, start in update.before.items()]
    if update.has_explored:
        times.append(max(start.fetched_at for start in update.before.values()) - _LAG)
    if (earliest := min((time for time in times if time is not None), default=math.inf)) < math.inf:
        since = math.floor(earliest)  # A whole second is the same before and after `at` rounds it.
        update.db.execute("DELETE FROM changes WHERE seconds >= ?", (since,))
        found = changes.rows(update.reader, since=since)
        rows = ((row.url, row.kind, row.at, datetime.fromisoformat(row.at).timestamp()) for row in found)
        update.db.executemany("INSERT INTO changes VALUES (?,?,?,?)", rows)


# A forum's threads and posts. A post's place and signature depend on the others, so all are redone each time.

_POSTS = """
    CREATE TABLE threads (thread_url, thread_title, board, author, posts, posted_at);
    CREATE INDEX threads_by_time ON threads (posted_at DESC);
    CREATE TABLE posts (thread_url, url, permalink, place, fields);  -- `place` is in its thread, from 0.
    CREATE INDEX posts_by_url ON posts (url);
    CREATE INDEX posts_by_permalink ON posts (permalink);
    CREATE INDEX posts_by_thread ON posts (thread_url)
"""


def _update_posts(update: Update) -> None:
    db, reader = update.db, update.reader
    if not (update.fetches and ForumOptions.of(reader.manifest.settings).forum):
        return
    update.progress(0, reader.counts()["pages", ""])
    db.execute("DELETE FROM threads")
    db.execute("DELETE FROM posts")
    for url, group in groupby(features.tables()["posts"].rows(reader, Selection()), key=lambda post: post.thread_url):
        posts = list(group)
        first, latest = posts[0], max(post.posted_at or "" for post in posts)
        thread = url, first.thread_title, first.board, first.author, len(posts), latest or None
        db.execute("INSERT INTO threads VALUES (?,?,?,?,?,?)", thread)
        rows = [(url, post.url, post.permalink, place, orjson.dumps(post)) for place, post in enumerate(posts)]
        db.executemany("INSERT INTO posts VALUES (?,?,?,?,?)", rows)


# The applications that were explored, with their states and transitions.

_STATES = """
    CREATE TABLE apps (app, title, states, transitions);
    CREATE TABLE states (app, id, fields);
    CREATE INDEX states_by_id ON states (id);
    CREATE INDEX states_by_app ON states (app);
    CREATE TABLE transitions (app, fields);
    CREATE INDEX transitions_by_app ON transitions (app)
"""


def _update_states(update: Update) -> None:
    db = update.db
    if not update.has_explored:
        return
    update.progress(0, update.reader.counts()["states", ""])
    for table in ("apps", "states", "transitions"):
        db.execute(f"DELETE FROM {table}")
    for app in explored(update.reader, None):
        states, transitions = list(states_of(app)), list(transitions_of(app))
        db.execute("INSERT INTO apps VALUES (?,?,?,?)", (app.url, states[0].title, len(states), len(transitions)))
        db.executemany("INSERT INTO states VALUES (?,?,?)", [(app.url, row.id, orjson.dumps(row)) for row in states])
        db.executemany("INSERT INTO transitions VALUES (?,?)", [(app.url, orjson.dumps(row)) for row in transitions])


# Broken links and missing resources. Any fetch may bear on any page's, so all are redone each time.

_GAPS = """
    CREATE TABLE broken (source, target TEXT PRIMARY KEY, text, status, error, pages);
    CREATE TABLE unchecked (reason, links);
    CREATE TABLE missing (url TEXT PRIMARY KEY, kind, reason, detail, page, pages)
"""


def _update_gaps(update: Update) -> None:
    db, reader, unchecked = update.db, update.reader, dict[str, str]()
    update.progress(0, reader.counts()["pages", ""])
    for table in ("broken", "unchecked", "missing"):
        db.execute(f"DELETE FROM {table}")
    counted = "ON CONFLICT DO UPDATE SET pages = pages + 1"  # What a template names would else fill the list.
    insert = f"INSERT INTO broken VALUES (:source, :target, :text, :status, :error, 1) {counted}"
    db.executemany(insert, broken_links.rows(reader, None, unchecked))
    db.executemany("INSERT INTO unchecked VALUES (?, ?)", Counter(unchecked.values()).most_common())
    insert = f"INSERT INTO missing VALUES (:url, :kind, :reason, :detail, :page, 1) {counted}"
    db.executemany(insert, resources.rows(reader, Selection()))


PAGES = Catalog("serve-pages", _PAGES, _update_pages)
CHANGES = Catalog("serve-changes", _CHANGES, _update_changes)
POSTS = Catalog("serve-posts", _POSTS, _update_posts)
STATES = Catalog("serve-states", _STATES, _update_states)
GAPS = Catalog("serve-gaps", _GAPS, _update_gaps)
CATALOGS = {catalog.name: catalog for catalog in (PAGES, CHANGES, POSTS, STATES, GAPS)}
