"""Exact and near duplicates, by MinHash over three-word shingles of the main text."""

import heapq
import math
import sqlite3
import zlib
from array import array
from collections.abc import Iterator

from salticid.derived.caches import temporary_database
from salticid.extract import words
from salticid.store import history
from salticid.store.reader import Reader, Version

_SIZE = 256
_BANDS, _BAND_WIDTH = 6, 4
_CANDIDATES = 8  # From each band. Many similar pages would otherwise take quadratic time.
_ALIKE = 0.85
# Pages that go by different titles must be more alike, and long enough for that to mean something.
_ALIKE_DESPITE_TITLE, _LONG = 0.95, 100

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS pages (id INTEGER PRIMARY KEY, url, digest, title, sketch);
    CREATE INDEX IF NOT EXISTS by_url ON pages (url);
    CREATE INDEX IF NOT EXISTS by_digest ON pages (digest);
    CREATE TABLE IF NOT EXISTS bands (band, page, PRIMARY KEY (band, page)) WITHOUT ROWID
"""


def sketch(text: str) -> bytes:
    """The MinHash: the smallest hashes of the text's shingles, in order."""
    found = [word.encode() for word in words.split(text.casefold())]
    shingles = map(b" ".join, zip(found, found[1:], found[2:], strict=False)) if len(found) > 2 else found
    return array("I", heapq.nsmallest(_SIZE, set(map(zlib.crc32, shingles)))).tobytes()


def similarity(one: bytes, other: bytes) -> float:
    """Estimates the Jaccard similarity of two texts from their sketches."""
    first, second = set(array("I", one)), set(array("I", other))
    smallest = sorted(first | second)[:_SIZE]
    return len((first & second).intersection(smallest)) / len(smallest) if smallest else 0.0


def by_precedence(reader: Reader, as_of: float | None = None) -> Iterator[Version]:
    """The pages, each before its duplicates: oldest first, but those that have moved or are marked noindex last."""
    moved = {url for url, since in history.moved(reader).items() if since <= (math.inf if as_of is None else as_of)}
    last = []
    for version in reader.versions(as_of):
        if version.url in moved or "noindex" in version.flags:
            last.append((version.url in moved, version.fetched_at, version.shard, version.fetch))
        else:
            yield version
    yield from filter(None, (reader.version(shard, fetch) for _, _, shard, fetch in sorted(last)))


class DuplicateIndex:
    """The pages seen so far that are no duplicates. They are kept in `db`, or in a temporary database."""

    def __init__(self, db: sqlite3.Connection | None = None) -> None:
        self._db = db or temporary_database("")
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def forget(self, url: str) -> None:
        for page, sketch in self._db.execute("DELETE FROM pages WHERE url = ? RETURNING id, sketch", (url,)).fetchall():
            self._db.executemany("DELETE FROM bands WHERE (band, page) = (?, ?)", [(b, page) for b in _bands(sketch)])

    def original_of(self, url: str, digest: str, title: str, sketch: bytes) -> str | None:
        """The URL of the earlier page that this one repeats. If there is none, this one becomes an original."""
        if same := self._db.execute("SELECT url FROM pages WHERE digest = ?", (digest,)).fetchone():
            return str(same[0])
        bands = _bands(sketch)
        query = f"SELECT page FROM bands WHERE band = ? ORDER BY page DESC LIMIT {_CANDIDATES}"
        for page in sorted({page for band in bands for (page,) in self._db.execute(query, (band,))}):
            other_url, other_title, other = self._db.execute(
                "SELECT url, title, sketch FROM pages WHERE id = ?", (page,)
            ).fetchone()
            if similarity(sketch, other) >= _threshold(title, other_title, len(sketch) // 4):
                return str(other_url)
        page = self._db.execute("INSERT INTO pages VALUES (NULL, ?, ?, ?, ?)", (url, digest, title, sketch)).lastrowid
        self._db.executemany("INSERT INTO bands VALUES (?, ?)", [(band, page) for band in bands])
        return None


def _threshold(title: str, other: str, shingles: int) -> float:
    own, others = set(words.split(title.casefold())), set(words.split(other.casefold()))
    if own <= others or others <= own:
        return _ALIKE
    numbered = any(character.isdigit() for word in own ^ others for character in word)  # Item 1 is not item 2.
    return _ALIKE_DESPITE_TITLE if shingles >= _LONG and not numbered else float("inf")


def _bands(sketch: bytes) -> set[int]:
    """Keys for locality-sensitive hashing: two very similar texts almost surely share one, and others rarely do."""
    bins = _BANDS * _BAND_WIDTH
    least = {value % bins: value for value in reversed(array("I", sketch))}
    bands = (tuple(least.get(start + step, 0) for step in range(_BAND_WIDTH)) for start in range(0, bins, _BAND_WIDTH))
    return {hash(band) for band in bands if any(band)}
