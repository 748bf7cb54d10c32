"""The main text of pages: derived when first asked for, on all cores, and cached."""

import sqlite3
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress

from isal import isal_zlib

from salticid import extract
from salticid.derived import derive
from salticid.derived.caches import Cache, digest
from salticid.derived.derive import Derived
from salticid.derived.pool import PagePool, chunks, in_batches
from salticid.model.settings import Settings
from salticid.store.reader import Reader, Version

# `seal` is a hash of all that a row depends on, so a stale row is passed over.
_SCHEMA = "CREATE TABLE texts (shard, fetch, packed, content, sections, seal, UNIQUE (shard, fetch))"


def fingerprint(settings: Settings) -> int:
    """A hash of all that the fields depend on, apart from the page."""
    return digest(extract.VERSION, derive.VERSION, settings.select)


class Texts:
    """Gives the derived fields of pages. Those of a page depend on no other page."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._settings = reader, reader.manifest.settings
        self._db = Cache(reader.root, "texts", _SCHEMA).open()
        self._pool = PagePool()
        self._fingerprint = fingerprint(self._settings)
        self._jobs: dict[tuple[int, int], Future[list[Derived]]] = {}  # Under way, by shard and fetch.

    def close(self) -> None:
        self._db.close()
        self._pool.close()

    def of(self, versions: Iterable[Version]) -> Iterator[tuple[Version, Derived]]:
        return in_batches(versions, self._start)

    def _start(self, batch: list[Version]) -> Iterator[tuple[Version, Derived]]:
        """Submit the pages that are neither cached nor under way. The iterator waits for them."""
        found = {version[:2]: row for version in batch if (row := self._cached(version))}
        missing = [version for version in batch if version[:2] not in found and version[:2] not in self._jobs]
        self._pool.expect(len(missing))
        for chunk in chunks(missing):
            job = self._pool.submit(derive.derive, chunk, self._settings)
            self._jobs |= {version[:2]: job for version in chunk}
        jobs = {self._jobs[version[:2]] for version in batch if version[:2] not in found}

        def finish() -> Iterator[tuple[Version, Derived]]:
            found.update((row[:2], row) for job in jobs for row in job.result())
            self._save([(version, found[version[:2]]) for version in missing if version[:2] in found])
            for version in missing:
                self._jobs.pop(version[:2], None)
            yield from ((version, found.get(version[:2]) or self._lost(version)) for version in batch)

        return finish()

    def _lost(self, version: Version) -> Derived:
        """This is never saved, since the file may be restored."""
        self._reader.note_lost(version)
        return derive.lost(version, self._settings)

    def _seal(self, version: Version, row: Derived) -> int:
        return digest(self._fingerprint, version.url, version.digest, row.content)

    def _cached(self, version: Version) -> Derived | None:
        query = "SELECT shard, fetch, packed, content, sections, seal FROM texts WHERE shard = ? AND fetch = ?"
        with suppress(Exception):  # Whichever way it is damaged, it is derived again.
            *fields, seal = self._db.execute(query, version[:2]).fetchone()
            if seal == self._seal(version, row := Derived(*fields)):
                isal_zlib.decompress(row.packed)
                isal_zlib.decompress(row.packed_sections)
                return row
        return None

    def _save(self, rows: list[tuple[Version, Derived]]) -> None:
        with suppress(sqlite3.DatabaseError), self._db:  # A full disk need not stop an export to elsewhere.
            query = "INSERT OR REPLACE INTO texts VALUES (?,?,?,?,?,?)"
            self._db.executemany(query, [(*row, self._seal(version, row)) for version, row in rows])
