"""The posts on each stored page: read on all cores, cached, and read again with what its site's other pages show."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import asdict
from functools import lru_cache

import orjson
from isal import isal_zlib

from salticid.content import extract, posts
from salticid.content.posts import Habits, Post, Thread
from salticid.content.posts.joining import Seen
from salticid.content.posts.reading import NO_HABITS, VERSION
from salticid.errors import Error
from salticid.index.derive import page_of
from salticid.index.work import CHUNK, Pool, digest, in_batches, open_cache, temporary_database
from salticid.model.settings import Settings
from salticid.store.reader import Reader, Version
from salticid.web import media, urls

_SURE = 0.8  # A page with several authors and this confidence shows how its site builds threads.
_SURE_ALONE = 0.97  # What a page needs if it is built like none of its site's threads.
_LAYOUTS_KEPT = 4
_HOSTS_KEPT = 2000

# A page has a row for its reading alone, and one for its reading with its site's habits.
_CACHE = "CREATE TABLE IF NOT EXISTS threads (shard, fetch, informed, recipe, packed, UNIQUE (shard, fetch, informed))"
VOTES = """
    CREATE TABLE layouts (host, layout, rank); CREATE INDEX layouts_by_host ON layouts (host);
    CREATE TABLE orders (host, day_first); CREATE INDEX orders_by_host ON orders (host);
"""

Job = tuple[Version, Habits]


def pages_of_posts(reader: Reader, as_of: float | None) -> Iterator[Seen]:
    def versions() -> Iterator[Version]:
        return (version for version in reader.versions(as_of) if media.is_html(version.content_type))

    with closing(Readings(reader)) as readings, closing(temporary_database(VOTES)) as votes:
        yield from (seen for _, seen in threads_of(versions, readings, votes))


def threads_of(
    versions: Callable[[], Iterator[Version]], readings: "Readings", votes: sqlite3.Connection
) -> Iterator[tuple[Version, Seen]]:
    """`versions` is called twice. `votes` has the tables of VOTES, with whatever earlier pages have shown."""

    def alone() -> Iterator[tuple[Version, Thread]]:
        return in_batches(((version, NO_HABITS) for version in versions()), readings.start)

    for version, thread in alone():
        _vote(votes, urls.host(version.url), thread)
    habits_of = lru_cache(_HOSTS_KEPT)(lambda host: _habits(votes, host))
    jobs = ((version, _needed(habits_of(urls.host(version.url)), thread)) for version, thread in alone())
    for version, thread in in_batches(jobs, readings.start):
        known = habits_of(urls.host(version.url)).layouts
        is_stranger = bool(known) and set(known).isdisjoint(thread.layouts) and not _is_sure(thread)
        if thread.posts and (not is_stranger or thread.confidence >= _SURE_ALONE):
            yield version, Seen(version.url, version.fetched_at, thread)


def pack(thread: Thread) -> bytes:
    return isal_zlib.compress(orjson.dumps(asdict(thread), default=tuple))


def unpack(packed: bytes) -> Thread:
    fields = orjson.loads(isal_zlib.decompress(packed))
    fields |= {name: tuple(fields[name]) for name in ("layouts", "other_pages")}
    return Thread(**fields | {"posts": [*map(Post._make, fields["posts"])]})


def _is_sure(thread: Thread) -> bool:
    return thread.confidence >= _SURE and len({post.author for post in thread.posts}) > 1


def _vote(votes: sqlite3.Connection, host: str, thread: Thread) -> None:
    if _is_sure(thread):
        votes.executemany(
            "INSERT INTO layouts VALUES (?,?,?)", [(host, layout, rank) for rank, layout in enumerate(thread.layouts)]
        )
    if thread.day_first is not None:
        votes.execute("INSERT INTO orders VALUES (?,?)", (host, thread.day_first))


def _habits(votes: sqlite3.Connection, host: str) -> Habits:
    query = (
        "SELECT layout FROM layouts WHERE host = ? GROUP BY layout ORDER BY min(rank), count(*) DESC, layout LIMIT ?"
    )
    layouts = tuple(layout for (layout,) in votes.execute(query, (host, _LAYOUTS_KEPT)))
    (day_first,) = votes.execute("SELECT avg(day_first) FROM orders WHERE host = ?", (host,)).fetchone()
    return Habits(layouts, None if day_first is None else day_first > 0.5)


def _needed(habits: Habits, thread: Thread) -> Habits:
    """Those of a site's habits that could change how a page was read."""
    is_settled = _is_sure(thread) or (bool(thread.posts) and thread.layouts[:1] == habits.layouts[:1])
    layouts = () if is_settled else habits.layouts
    return Habits(layouts, habits.day_first if thread.day_first is None and (thread.posts or layouts) else None)


class Readings:
    def __init__(self, reader: Reader) -> None:
        self._settings = reader.manifest.settings
        self._db, self._pool = open_cache(reader, "posts", _CACHE), Pool()

    def close(self) -> None:
        self._db.close()
        self._pool.close()

    def start(self, batch: list[Job]) -> Iterator[tuple[Version, Thread]]:
        query = "SELECT packed FROM threads WHERE (shard, fetch, informed, recipe) = (?,?,?,?)"
        found = {job: row[0] for job in batch if (row := self._db.execute(query, _key(*job)).fetchone())}
        missing = [job for job in batch if job not in found]
        self._pool.expect(len(missing))
        chunks = [missing[start : start + CHUNK] for start in range(0, len(missing), CHUNK)]
        futures = [self._pool.submit(_read_all, chunk, self._settings) for chunk in chunks]

        def finish() -> Iterator[tuple[Version, Thread]]:
            for chunk, future in zip(chunks, futures, strict=True):
                found.update(zip(chunk, future.result(), strict=True))
            rows = [(*_key(*job), found[job]) for job in missing]
            with suppress(sqlite3.OperationalError), self._db:  # A full disk need not stop an export to elsewhere.
                self._db.executemany("INSERT OR REPLACE INTO threads VALUES (?,?,?,?,?)", rows)
            yield from ((job[0], unpack(found[job])) for job in batch)

        return finish()


def _key(version: Version, habits: Habits) -> tuple[int, int, bool, int]:
    return version.shard, version.fetch, habits != NO_HABITS, digest(VERSION, extract.VERSION, version.digest, habits)


def _read_all(jobs: Sequence[Job], settings: Settings) -> list[bytes]:
    return [_read(version, habits, settings) for version, habits in jobs]


def _read(version: Version, habits: Habits, settings: Settings) -> bytes:
    try:
        page = page_of(version, settings)
        return pack(
            posts.read(page.tree, page.url, version.fetched_at, page.capture.header("content-language"), habits)
        )
    except Error:
        raise  # The folder is damaged, which no cache may hide.
    except Exception:  # One bad page never ends an export.
        return pack(Thread())
