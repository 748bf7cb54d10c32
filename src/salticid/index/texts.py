"""The main text of pages: derived when first asked for, on all cores, and cached."""

import hashlib
import itertools
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import suppress
from typing import Any, TypeVar

from salticid.content import extract
from salticid.content.template import SiteTemplate
from salticid.index import derive
from salticid.index.derive import Derived
from salticid.store.reader import Reader, Version
from salticid.web import urls

T = TypeVar("T")

_SAMPLE = 50  # A host's template is learned from its first pages, so later ones change no earlier text.
_BATCH = 256
_CHUNK = 8
_WORTH_PROCESSES = 100
_HOSTS_KEPT = 2000

# `recipe` covers all that a row depends on, so a stale row is simply not found.
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS texts (shard, fetch, packed, sketch, recipe, UNIQUE (shard, fetch));
"""


class Texts:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._settings = reader, reader.manifest.settings
        self._db = _open_cache(reader)
        self._samples: dict[str, list[Version]] = {}
        self._recipes: dict[str, int] = {}
        self._templates: dict[int, SiteTemplate] = {}
        self._pool: Executor | None = None

    def close(self) -> None:
        self._db.close()
        if self._pool:
            self._pool.shutdown(kill_workers=True)  # type: ignore[call-arg]

    def of(self, versions: Iterable[Version]) -> Iterator[tuple[Version, Derived]]:
        """The next batch is being worked on while the caller reads this one."""
        self._samples.clear()  # A running crawl may have added to them.
        source = iter(versions)
        ahead: Iterable[tuple[Version, Derived]] = ()
        while batch := list(itertools.islice(source, _BATCH)):
            current, ahead = ahead, self._start(batch)
            yield from current
        yield from ahead

    def _start(self, batch: list[Version]) -> Iterator[tuple[Version, Derived]]:
        if len(self._samples) > _HOSTS_KEPT:
            self._samples, self._recipes, self._templates = {}, {}, {}
        recipes = {version[:2]: self._recipe(version) for version in batch}
        found = {key: row for key, recipe in recipes.items() if (row := self._cached(*key, recipe))}
        missing: dict[str, list[Version]] = {}
        for version in batch:
            if version[:2] not in found:
                missing.setdefault(urls.host(version.url), []).append(version)
        if len(batch) - len(found) >= _WORTH_PROCESSES:
            self._pool = self._pool or _start_pool()

        unlearned = [host for host in missing if self._recipes[host] not in self._templates]
        lessons = {host: self._submit(derive.learn, self._samples[host], self._settings) for host in unlearned}
        jobs = []
        for host, versions in missing.items():
            recipe = self._recipes[host]
            if host in lessons:
                self._templates[recipe], rows = lessons[host].result()
                found |= self._save(rows, recipe)
            rest = [version for version in versions if version[:2] not in found]
            for start in range(0, len(rest), _CHUNK):
                job = self._submit(derive.derive, rest[start : start + _CHUNK], self._templates[recipe], self._settings)
                jobs.append((job, recipe))

        def finish() -> Iterator[tuple[Version, Derived]]:
            for job, recipe in jobs:
                found.update(self._save(job.result(), recipe))
            yield from ((version, found[version[:2]]) for version in batch)

        return finish()

    def _recipe(self, version: Version) -> int:
        host = urls.host(version.url)
        if host not in self._samples:
            sample = self._samples[host] = self._reader.first_versions(version.shard, host, _SAMPLE)
            facts = extract.VERSION, self._settings.select, host, [page.digest for page in sample]
            self._recipes[host] = int.from_bytes(hashlib.blake2b(repr(facts).encode(), digest_size=7).digest())
        return self._recipes[host]

    def _cached(self, shard: int, fetch: int, recipe: int) -> Derived | None:
        query = "SELECT shard, fetch, packed, sketch FROM texts WHERE shard = ? AND fetch = ? AND recipe = ?"
        row = self._db.execute(query, (shard, fetch, recipe)).fetchone()
        return Derived(*row) if row else None

    def _save(self, rows: list[Derived], recipe: int) -> dict[tuple[int, int], Derived]:
        with suppress(sqlite3.OperationalError), self._db:  # A full disk need not stop an export to elsewhere.
            self._db.executemany("INSERT OR REPLACE INTO texts VALUES (?,?,?,?,?)", [(*row, recipe) for row in rows])
        return {row[:2]: row for row in rows}

    def _submit(self, function: Callable[..., T], *arguments: Any) -> "Future[T]":
        if self._pool:
            return self._pool.submit(function, *arguments)
        done: Future[T] = Future()
        done.set_result(function(*arguments))
        return done


def _start_pool() -> Executor | None:
    import loky  # Unlike multiprocessing, it asks no `__main__` guard of the user's script.

    if loky.cpu_count() == 1:
        return None
    return loky.ProcessPoolExecutor(loky.cpu_count(), timeout=30, initializer=derive.leave_interrupts_to_parent)  # type: ignore[no-any-return]


def _open_cache(reader: Reader) -> sqlite3.Connection:
    path = reader.root / "index" / "texts.sqlite"
    for _ in range(2):
        try:
            path.parent.mkdir(exist_ok=True)
            db = sqlite3.connect(path, timeout=10, check_same_thread=False)
            db.executescript(_SCHEMA)
            return db
        except (OSError, sqlite3.OperationalError):
            break  # The folder is read-only, so the cache will be a temporary one.
        except sqlite3.DatabaseError:
            path.unlink()  # Damaged, and only a cache.
    db = sqlite3.connect("", check_same_thread=False)
    db.executescript(_SCHEMA)
    return db
