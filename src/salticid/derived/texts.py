"""The main text of pages: derived when first asked for, on all cores, and cached."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress

from isal import isal_zlib

from salticid.derived import derive
from salticid.derived.caches import Cache, digest
from salticid.derived.derive import Derived
from salticid.derived.pool import PagePool, chunks, in_batches
from salticid.extract import extract
from salticid.extract.template import SiteTemplate
from salticid.store.reader import Reader, Version
from salticid.web import urls

_SAMPLE = 50  # A host's template is learned from its first pages, so later ones change no earlier text.
_HOSTS_KEPT = 2000

# `recipe` covers all that a row depends on, so a stale row is simply not found.
_SCHEMA = "CREATE TABLE texts (shard, fetch, packed, sketch, recipe, UNIQUE (shard, fetch))"


class Texts:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._settings = reader, reader.manifest.settings
        self._db = Cache(reader.root, "texts", _SCHEMA).open()
        self._samples: dict[str, list[Version]] = {}
        self._recipes: dict[str, int] = {}
        self._templates: dict[int, SiteTemplate] = {}
        self._pool = PagePool()

    def close(self) -> None:
        self._db.close()
        self._pool.close()

    def of(self, versions: Iterable[Version]) -> Iterator[tuple[Version, Derived]]:
        self.forget_samples()
        yield from in_batches(versions, self._start)

    def forget_samples(self) -> None:
        """A running crawl may have added to them."""
        self._samples.clear()

    def _start(self, batch: list[Version]) -> Iterator[tuple[Version, Derived]]:
        if len(self._samples) > _HOSTS_KEPT:
            self._samples, self._recipes, self._templates = {}, {}, {}
        recipes = {version[:2]: self.recipe(version) for version in batch}
        found = {key: row for key, recipe in recipes.items() if (row := self._cached(*key, recipe))}
        missing: dict[str, list[Version]] = {}
        for version in batch:
            if version[:2] not in found:
                missing.setdefault(urls.host(version.url), []).append(version)
        self._pool.expect(len(batch) - len(found))

        unlearned = [host for host in missing if self._recipes[host] not in self._templates]
        lessons = {host: self._pool.submit(derive.learn, self._samples[host], self._settings) for host in unlearned}
        jobs = []
        for host, versions in missing.items():
            recipe = self._recipes[host]
            if host in lessons:
                self._templates[recipe], rows = lessons[host].result()
                found |= self._save(rows, recipe)
            rest = [version for version in versions if version[:2] not in found]
            for chunk in chunks(rest):
                jobs.append((self._pool.submit(derive.derive, chunk, self._templates[recipe], self._settings), recipe))

        def finish() -> Iterator[tuple[Version, Derived]]:
            for job, recipe in jobs:
                found.update(self._save(job.result(), recipe))
            yield from ((version, found[version[:2]]) for version in batch)

        return finish()

    def recipe(self, version: Version) -> int:
        """It changes when the texts of this version's host may."""
        host = urls.host(version.url)
        if host not in self._samples:
            sample = self._samples[host] = self._reader.first_versions(version.shard, host, _SAMPLE)
            facts = extract.VERSION, derive.VERSION, self._settings.select, host, [page.digest for page in sample]
            self._recipes[host] = digest(*facts)
        return self._recipes[host]

    def _cached(self, shard: int, fetch: int, recipe: int) -> Derived | None:
        query = "SELECT shard, fetch, packed, sketch FROM texts WHERE shard = ? AND fetch = ? AND recipe = ?"
        with suppress(Exception):  # Whichever way it is damaged, it is derived again.
            if row := self._db.execute(query, (shard, fetch, recipe)).fetchone():
                isal_zlib.decompress(row[2])
                return Derived(*row)
        return None

    def _save(self, rows: list[Derived], recipe: int) -> dict[tuple[int, int], Derived]:
        with suppress(sqlite3.DatabaseError), self._db:  # A full disk need not stop an export to elsewhere.
            self._db.executemany("INSERT OR REPLACE INTO texts VALUES (?,?,?,?,?)", [(*row, recipe) for row in rows])
        return {row[:2]: row for row in rows}
