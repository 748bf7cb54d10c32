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

    def close(self) -> None:
        self._db.close()
        self._pool.close()

    def of(self, versions: Iterable[Version]) -> Iterator[tuple[Version, Derived]]:
        return in_batches(versions, self._start)

    def _start(self, batch: list[Version]) -> Iterator[tuple[Version, Derived]]:
        """Submit the pages that are not cached. The iterator waits for them."""
        found, missing = {}, []
        for version in batch:
            if row := self._cached(version):
                found[version[:2]] = row
            elif self._reader.can_read(version):
                missing.append(version)
            else:  # This is never saved, since the file may be restored.
                found[version[:2]] = derive.lost(version, self._settings)
        self._pool.expect(len(missing))
        jobs = [self._pool.submit(derive.derive, chunk, self._settings) for chunk in chunks(missing)]

        def finish() -> Iterator[tuple[Version, Derived]]:
            rows = [row for job in jobs for row in job.result()]
            self._save(rows, missing)
            found.update((row[:2], row) for row in rows)
            yield from ((version, found[version[:2]]) for version in batch)

        return finish()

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

    def _save(self, rows: list[Derived], versions: list[Version]) -> None:
        with suppress(sqlite3.DatabaseError), self._db:  # A full disk need not stop an export to elsewhere.
            query = "INSERT OR REPLACE INTO texts VALUES (?,?,?,?,?,?)"
            self._db.executemany(
                query, [(*row, self._seal(version, row)) for row, version in zip(rows, versions, strict=True)]
            )
