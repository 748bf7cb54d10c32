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

# `fingerprint` covers all that a row depends on, so a stale row is simply not found.
_SCHEMA = "CREATE TABLE texts (shard, fetch, packed, content, fingerprint, UNIQUE (shard, fetch))"


class Texts:
    """Gives the derived fields of pages, without their host's template."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._settings = reader, reader.manifest.settings
        self._db = Cache(reader.root, "texts", _SCHEMA).open()
        self._samples: dict[str, list[Version]] = {}
        self._fingerprints: dict[str, int] = {}
        self._intact: dict[str, tuple[list[Version], int]] = {}
        self._templates: dict[int, SiteTemplate] = {}
        self._pool = PagePool()

    def close(self) -> None:
        self._db.close()
        self._pool.close()

    def of(self, versions: Iterable[Version]) -> Iterator[tuple[Version, Derived]]:
        self.forget_samples()
        yield from in_batches(versions, self._start)

    def forget_samples(self) -> None:
        """Read each host's sample of first pages again, since a running crawl may have added to it."""
        self._samples.clear()
        self._intact.clear()

    def _start(self, batch: list[Version]) -> Iterator[tuple[Version, Derived]]:
        """Submit the pages that are not cached. The iterator waits for them."""
        if len(self._samples) > _HOSTS_KEPT:
            self._samples, self._fingerprints, self._intact, self._templates = {}, {}, {}, {}
        fingerprints = {version[:2]: self.fingerprint(version) for version in batch}
        found = {key: row for key, fingerprint in fingerprints.items() if (row := self._cached(*key, fingerprint))}
        missing: dict[str, list[Version]] = {}
        for version in batch:
            if version[:2] in found:
                continue
            if not self._reader.can_read(version):  # This is never saved, since the file may be restored.
                found[version[:2]] = derive.lost(version, self._settings)
            elif row := self._cached(*version[:2], self._intact_sample(host := urls.host(version.url))[1]):
                found[version[:2]] = row
            else:
                missing.setdefault(host, []).append(version)
        self._pool.expect(len(batch) - len(found))

        unlearned = [host for host in missing if self._intact[host][1] not in self._templates]
        learning = {host: self._pool.submit(derive.learn, self._intact[host][0], self._settings) for host in unlearned}
        jobs = []
        for host, versions in missing.items():
            _, fingerprint = self._intact[host]
            if host in learning:
                self._templates[fingerprint], rows = learning[host].result()
                found |= self._save(rows, fingerprint)
            rest = [version for version in versions if version[:2] not in found]
            for chunk in chunks(rest):
                jobs.append(
                    (self._pool.submit(derive.derive, chunk, self._templates[fingerprint], self._settings), fingerprint)
                )

        def finish() -> Iterator[tuple[Version, Derived]]:
            for job, fingerprint in jobs:
                found.update(self._save(job.result(), fingerprint))
            yield from ((version, found[version[:2]]) for version in batch)

        return finish()

    def fingerprint(self, version: Version) -> int:
        """A hash of all that the texts of this version's host depend on: the extractor, options and template."""
        host = urls.host(version.url)
        if host not in self._samples:
            sample = self._samples[host] = self._reader.first_versions(version.shard, host, _SAMPLE)
            facts = extract.VERSION, derive.VERSION, self._settings.select, host, [page.digest for page in sample]
            self._fingerprints[host] = digest(*facts)
        return self._fingerprints[host]

    def _intact_sample(self, host: str) -> tuple[list[Version], int]:
        """The host's sample, with each lost page as it is now, and a fingerprint that a repair leaves behind."""
        if host not in self._intact:
            sample = []
            for first in self._samples[host]:
                if first.place.is_intact():
                    sample.append(first)
                elif (now := self._reader.current_version(first.url)) and now.place.is_intact():
                    sample.append(now)
            fingerprint = self._fingerprints[host]
            if sample != self._samples[host]:
                fingerprint = digest(fingerprint, [page.digest for page in sample])
            self._intact[host] = sample, fingerprint
        return self._intact[host]

    def _cached(self, shard: int, fetch: int, fingerprint: int) -> Derived | None:
        query = "SELECT shard, fetch, packed, content FROM texts WHERE shard = ? AND fetch = ? AND fingerprint = ?"
        with suppress(Exception):  # Whichever way it is damaged, it is derived again.
            if row := self._db.execute(query, (shard, fetch, fingerprint)).fetchone():
                isal_zlib.decompress(row[2])
                return Derived(*row)
        return None

    def _save(self, rows: list[Derived], fingerprint: int) -> dict[tuple[int, int], Derived]:
        with suppress(sqlite3.DatabaseError), self._db:  # A full disk need not stop an export to elsewhere.
            self._db.executemany(
                "INSERT OR REPLACE INTO texts VALUES (?,?,?,?,?)", [(*row, fingerprint) for row in rows]
            )
        return {row[:2]: row for row in rows}
