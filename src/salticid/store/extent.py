"""The part of a crawl that a package holds, and the copying of its WARC records."""

import itertools
import math
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from salticid.store import folder, warc
from salticid.store.archive import Place, has_screenshots
from salticid.store.dump_rows import Span
from salticid.store.reader import Reader

RESPONSE, RENDERING = "response", "rendering"  # A record's role. That of a screenshot is its kind.

_BATCH = 500
_SCHEMA = """
    CREATE TABLE listed (shard, fetch, role, file, offset, length, fetched_at, PRIMARY KEY (file, offset));
    CREATE TABLE copied (shard, fetch, role, file, offset, length, request_length, PRIMARY KEY (shard, fetch, role));
"""
_TABLES = {"fetches": f"'{RESPONSE}'", "renderings": f"'{RENDERING}'", "screenshots": "kind"}


class Copied(NamedTuple):
    shard: int
    fetch: int
    role: str
    source: Place
    span: Span
    request: bytes  # Its HTTP request, if that was kept.


class Extent:
    """All that had been fetched by a time, and committed when this was made. A running crawl may add more."""

    def __init__(self, reader: Reader, as_of: float | None) -> None:
        self.reader, self.as_of = reader, math.inf if as_of is None else as_of
        self.last = reader.last_fetches()
        self.lost = 0  # Records that are damaged or missing.
        self._lengths = dict(reader.warcs())
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def has(self, shard: int, fetch: int, fetched_at: float) -> bool:
        return fetch <= self.last.get(shard, 0) and fetched_at <= self.as_of

    def files(self) -> Iterator[tuple[str, Iterator[bytes | Copied]]]:
        """The name of each WARC file with any records to give, and its bytes. After each record comes where it is."""
        for shard in self.last:
            self._list(shard)
        for path, length in self._lengths.items():
            copy = self._copy(path, length)
            if first := next(copy, None):
                yield path.name, itertools.chain([first], copy)

    def span(self, shard: int, fetch: int, role: str) -> Span | None:
        """Once `files` has been read. None if the record was not copied."""
        query = "SELECT file, offset, length, request_length FROM copied WHERE (shard, fetch, role) = (?, ?, ?)"
        return next(itertools.starmap(Span, self._db.execute(query, (shard, fetch, role))), None)

    def _list(self, shard: int) -> None:
        db, home = self.reader.database(shard), folder.shard_path(self.reader.root, shard)
        for table, role in _TABLES.items():
            if table == "screenshots" and not has_screenshots(db):
                continue
            query = (
                f"SELECT record.rowid, fetches.id, {role}, name, record.offset, record.length, fetches.fetched_at"
                f" FROM {table} AS record JOIN warcs ON warcs.id = record.warc"
                f" JOIN fetches ON fetches.id = record.{'id' if table == 'fetches' else 'fetch'}"
                f" WHERE record.rowid > ? ORDER BY record.rowid LIMIT {_BATCH}"
            )
            last = 0
            while rows := db.execute(query, (last,)).fetchall():
                last = rows[-1][0]
                within = ((shard, *row[1:]) for row in rows if row[4] < self._lengths.get(home / row[3], 0))
                self._db.executemany("INSERT INTO listed VALUES (?,?,?,?,?,?,?)", within)

    def _copy(self, path: Path, length: int) -> Iterator[bytes | Copied]:
        query = (
            "SELECT shard, fetch, role, fetched_at, offset, length, first_value(offset) OVER place,"
            " lead(offset, 1, ?) OVER place FROM listed WHERE file = ? WINDOW place AS (ORDER BY offset)"
        )
        position = 0
        for shard, fetch, role, fetched_at, offset, size, first, following in self._db.execute(
            query, (length, path.name)
        ):
            if not self.has(shard, fetch, fetched_at):
                continue
            if not (place := Place(path, offset, size)).is_intact():
                self.lost += 1
                continue
            if not position and (info := _small_record(Place(path, 0, first))[0]):
                yield info
                position = len(info)
            packed, request = _small_record(Place(path, offset + size, following - offset - size))
            yield from place.chunks()
            yield packed
            span = Span(path.name, position, size, len(packed))
            self._db.execute("INSERT INTO copied VALUES (?,?,?,?,?,?,?)", (shard, fetch, role, *vars(span).values()))
            yield Copied(shard, fetch, role, place, span, request)
            position += size + len(packed)


def _small_record(place: Place) -> tuple[bytes, bytes]:
    """As it is stored, and its block. Both are empty if it is damaged, or there is none."""
    with suppress(OSError, warc.Damaged):
        packed = b"".join(place.chunks()) if place.length else b""
        for _, record in list(warc.members([packed])):
            return packed, record.block
    return b"", b""
