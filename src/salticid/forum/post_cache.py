"""The posts on each stored page, extracted on all cores and cached.

There are two passes. The first reads each page alone, and counts the layouts and date formats of its site.
The second reads again the pages on which those could change the result.
"""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict
from functools import lru_cache

import orjson
from isal import isal_zlib

from salticid import extract
from salticid.derived.caches import Cache, digest, temporary_database
from salticid.derived.derive import page_of
from salticid.derived.pool import PagePool, chunks, in_batches
from salticid.errors import Error
from salticid.forum import posts
from salticid.forum.options import ForumOptions
from salticid.forum.posts import FormatCounts, Post, SiteFormat, Thread
from salticid.forum.posts.merge import ThreadPage
from salticid.forum.posts.reader import VERSION
from salticid.forum.posts.thread import LIKELY, NO_HABITS, SURE, is_sure
from salticid.model.settings import Settings
from salticid.store.reader import Reader, Version
from salticid.web import media, urls

_SURE_ALONE = 0.97  # The confidence that a lone post needs if it is built like none of its site's threads.

# A page has a row for its reading alone, and one for its reading with its site's habits.
_CACHE = "CREATE TABLE threads (shard, fetch, informed, fingerprint, packed, UNIQUE (shard, fetch, informed))"
_HOSTS_KEPT = 2000

Job = tuple[Version, SiteFormat]


def pages_of_posts(reader: Reader, as_of: float | None) -> Iterator[ThreadPage]:
    def versions() -> Iterator[Version]:
        return (version for version in reader.versions(as_of) if media.is_html(version.content_type))

    with closing(PostCache(reader)) as cache, closing(temporary_database("")) as votes:
        yield from (seen for _, seen in threads_of(versions, cache, votes))


def threads_of(
    versions: Callable[[], Iterator[Version]], cache: "PostCache", votes: sqlite3.Connection
) -> Iterator[tuple[Version, ThreadPage]]:
    """`versions` is called twice. `votes` keeps what each site's pages have shown, also for later calls."""
    votes.execute("CREATE TABLE IF NOT EXISTS censuses (host PRIMARY KEY, census)")

    def alone() -> Iterator[tuple[Version, Thread]]:
        return in_batches(((version, NO_HABITS) for version in versions()), cache.start)

    for version, thread in alone():
        verdict = cache.verdict(version)
        if verdict or (verdict is None and thread.confidence >= SURE):
            census = _census(votes, host := urls.host(version.url))
            census.count(thread)
            votes.execute("REPLACE INTO censuses VALUES (?,?)", (host, orjson.dumps(census)))
    habits_of = lru_cache(_HOSTS_KEPT)(lambda host: _census(votes, host).habits())

    def informed() -> Iterator[Job]:
        for version, thread in alone():
            is_index = cache.verdict(version) is False
            yield version, NO_HABITS if is_index else _needed(habits_of(urls.host(version.url)), thread)

    for version, thread in in_batches(informed(), cache.start):
        is_usual = habits_of(urls.host(version.url)).fit(thread)
        is_plain = is_sure(thread) or thread.confidence >= _SURE_ALONE
        signs_needed = all if cache.verdict(version) is False else any
        if thread.posts and signs_needed([is_usual, is_plain]):
            yield version, ThreadPage(version.url, version.fetched_at, thread, is_usual)


def pack(thread: Thread) -> bytes:
    return isal_zlib.compress(orjson.dumps(asdict(thread), default=tuple))


def unpack(packed: bytes) -> Thread:
    fields = orjson.loads(isal_zlib.decompress(packed))
    fields |= {name: tuple(fields[name]) for name in ("layouts", "other_pages")}
    return Thread(**fields | {"posts": [*map(Post._make, fields["posts"])]})


def _census(votes: sqlite3.Connection, host: str) -> FormatCounts:
    saved = votes.execute("SELECT census FROM censuses WHERE host = ?", (host,)).fetchone()
    return FormatCounts(**orjson.loads(saved[0])) if saved else FormatCounts()


def _needed(habits: SiteFormat, thread: Thread) -> SiteFormat:
    """Those of a site's habits that could change how a page was read."""
    is_settled = (is_sure(thread) and habits.fit(thread)) or (
        bool(thread.posts) and thread.layouts[:1] == habits.layouts[:1]
    )
    layouts = () if is_settled else habits.layouts
    return SiteFormat(layouts, habits.day_first if thread.day_first is None and (thread.posts or layouts) else None)


class PostCache:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._settings = reader, reader.manifest.settings
        self._db, self._pool = Cache(reader.root, "posts", _CACHE).open(), PagePool()

    def close(self) -> None:
        self._db.close()
        self._pool.close()

    def verdict(self, version: Version) -> bool | None:
        """Whether a forum's crawl took the page for a thread's. It also knew the page's place in the site."""
        return version.score >= LIKELY if ForumOptions.of(self._settings).forum and version.score is not None else None

    def start(self, batch: list[Job]) -> Iterator[tuple[Version, Thread]]:
        found = {job: thread for job in batch if (thread := self._cached(job)) is not None}
        found |= {job: Thread() for job in batch if job not in found and not self._reader.can_read(job[0])}
        missing = [job for job in batch if job not in found]
        self._pool.expect(len(missing))
        started = [(chunk, self._pool.submit(_read_all, chunk, self._settings)) for chunk in chunks(missing)]

        def finish() -> Iterator[tuple[Version, Thread]]:
            read = [pair for chunk, future in started for pair in zip(chunk, future.result(), strict=True)]
            with suppress(sqlite3.DatabaseError), self._db:  # A full disk need not stop an export to elsewhere.
                rows = [(*_key(*job), packed) for job, packed in read]
                self._db.executemany("INSERT OR REPLACE INTO threads VALUES (?,?,?,?,?)", rows)
            found.update((job, unpack(packed)) for job, packed in read)
            yield from ((job[0], found[job]) for job in batch)

        return finish()

    def _cached(self, job: Job) -> Thread | None:
        query = "SELECT packed FROM threads WHERE (shard, fetch, informed, fingerprint) = (?,?,?,?)"
        with suppress(Exception):  # Whichever way it is damaged, it is read again.
            if row := self._db.execute(query, _key(*job)).fetchone():
                return unpack(row[0])
        return None


def _key(version: Version, habits: SiteFormat) -> tuple[int, int, bool, int]:
    return version.shard, version.fetch, habits != NO_HABITS, digest(VERSION, extract.VERSION, version.digest, habits)


def _read_all(jobs: Sequence[Job], settings: Settings) -> list[bytes]:
    return [_read(version, habits, settings) for version, habits in jobs]


def _read(version: Version, habits: SiteFormat, settings: Settings) -> bytes:
    try:
        page = page_of(version, settings)
        language = page.capture.header("content-language")
        return pack(posts.read(page.markup, page.url, version.fetched_at, language, habits))
    except Error:
        raise  # The folder is damaged, which no cache may hide.
    except Exception:  # One bad page never ends an export.
        return pack(Thread())
