"""The inverted index: for each word of each field, the rows that have it and where.

Rows are only ever added, in segments. Whatever can change about one, such as when it ended, is in `columns`.
A later segment has later rows, so joining two is joining their bytes.
"""

import heapq
import itertools
import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from salticid.extract import words
from salticid.search.columns import Ints
from salticid.search.database import verified, with_checksum
from salticid.search.query import Field

# A link's text is indexed with the page that has the link, since it lasts as long as that version does.
# Its position is that of the word in the link, plus the row of the link's target times this.
LINK_LENGTH = 64
ANY_LINK, ANY_LINK_NUMBER = " ", 0  # A word that stands for a link itself.

Encoded: TypeAlias = "array[int]"

_STORED = np.dtype("<u4")
_LONGEST_KEPT = 40  # A longer stretch without a space is unlikely to come again.
_MERGE_AT = 8  # Segments of about one size.
_LARGE = 8**7 * 4  # Words. Segments of this size are left alone, so that no update takes long.
_IN_SEGMENTS = "FROM postings WHERE segment IN (SELECT id FROM segments) AND field = ?"


class Postings(NamedTuple):
    rows: Ints
    counts: Ints  # For each of the rows.
    positions: Ints  # Row by row. Empty unless they were asked for.

    def within(self, wanted: "np.typing.NDArray[np.bool_]") -> "Postings":
        """The postings of the wanted rows. It may keep others too, where that is quicker."""
        if np.count_nonzero(kept := wanted.take(self.rows)) > len(kept) / 2:
            return self
        return Postings(self.rows[kept], self.counts[kept], self.positions[np.repeat(kept, self.counts)])


def read(db: sqlite3.Connection, field: Field, first: str, last: str, with_positions: bool) -> Postings:
    """The postings of the words from `first` to `last`. The rows of a single word are in order."""
    query = f"SELECT rows{', positions' * with_positions} {_IN_SEGMENTS} AND word BETWEEN ? AND ? ORDER BY segment"
    found = db.execute(query, (field, first, last)).fetchall()
    pairs = np.frombuffer(_joined(row[0] for row in found), _STORED).reshape(-1, 2)
    positions = np.frombuffer(_joined(row[1] for row in found if with_positions), _STORED)
    return Postings(pairs[:, 0], pairs[:, 1], positions)


def phrase(parts: Sequence[Postings], row_count: int) -> Postings:
    """The postings of a phrase, from those of its words."""
    if empty := [part for part in parts if not len(part.rows)]:
        return empty[0]
    shared = np.ones(row_count, bool)
    for part in parts:
        has = np.zeros(row_count, bool)
        has[part.rows] = True
        shared &= has
    # A row and a position make one number, which is quicker if it fits in 32 bits.
    width = (max(int(part.positions.max()) for part in parts) + len(parts)).bit_length()
    kind: type[np.integer[Any]] = np.uint32 if row_count << width <= 1 << 32 else np.int64
    ends = None
    for offset, part in sorted(enumerate(parts), key=lambda pair: len(pair[1].positions)):
        if ends is not None:
            shared[:] = False
            shared[ends >> width] = True
        part = part.within(shared)
        own = np.repeat((part.rows.astype(kind) << width) + (len(parts) - offset), part.counts)
        own += part.positions
        both = own if ends is None else np.concatenate([ends, own])
        both.sort(kind="stable")  # It merges runs that are in order.
        ends = both if ends is None else both[1:][both[1:] == both[:-1]]
    assert ends is not None
    firsts = np.flatnonzero(np.diff(ends >> width, prepend=-1))
    positions = (ends & (1 << width) - 1) - len(parts)
    return Postings(
        (ends[firsts] >> width).astype(np.intp), np.diff(firsts, append=len(ends)), positions.astype(np.intp)
    )


class Segment:
    """A segment that is being built in memory. Within a field, add rows and their positions in order."""

    def __init__(self) -> None:
        self.size = 0
        self._numbers = _Numbers()
        self._lexicons = defaultdict[str | None, _Lexicon](lambda: _Lexicon(self._numbers))
        self._words = {field: array("I") for field in Field}
        self._runs = {field: array("q") for field in Field}  # For each, its row, first position and length.

    def encode(self, text: str, language: str | None = None) -> Encoded:
        """A number for each of its words. With a `language`, they join its vocabulary."""
        return array("I", b"".join(map(self._lexicons[language].__getitem__, text.split())))

    def vocabularies(self) -> dict[str, set[str]]:
        """The words of each language, as they are written."""
        return {language: lexicon.words for language, lexicon in self._lexicons.items() if language}

    def add(self, field: Field, row: int, found: Encoded, position: int = 0) -> None:
        self._words[field].extend(found)
        self._runs[field].extend((row, position, len(found)))
        self.size += len(found)

    def write(self, db: sqlite3.Connection) -> None:
        if self.size:
            segment = db.execute("INSERT INTO segments VALUES (NULL, ?)", (self.size,)).lastrowid
            spellings = sorted(self._numbers.folded)
            alphabetical = np.argsort([self._numbers.folded[word] for word in spellings])
            for field in Field:
                numbers = alphabetical[np.array(self._words[field], np.intp)]
                inverted = _invert(numbers, np.array(self._runs[field]).reshape(-1, 3))
                rows = ((spellings[number], pairs, positions) for number, pairs, positions in inverted)
                db.executemany(f"INSERT INTO postings VALUES ({segment}, {field.value}, ?, ?, ?)", rows)
            _merge(db)


class _Numbers(dict[str, int]):
    """A number for each word as it is written. Words that fold alike share one."""

    def __init__(self) -> None:
        self.folded: dict[str, int] = {ANY_LINK: ANY_LINK_NUMBER}

    def __missing__(self, word: str) -> int:
        number = self[word] = self.folded.setdefault(words.fold(word), len(self.folded))
        return number


class _Lexicon(dict[str, bytes]):
    """The numbers of the words in each stretch between spaces. Looking one up is far quicker than splitting it."""

    def __init__(self, numbers: _Numbers) -> None:
        self._number = numbers.__getitem__
        self.words: set[str] = set()

    def __missing__(self, stretch: str) -> bytes:
        self.words.update(found := words.split(stretch))
        encoded = array("I", map(self._number, found)).tobytes()
        if len(stretch) <= _LONGEST_KEPT:
            self[stretch] = encoded
        return encoded


def _invert(numbers: Ints, runs: Ints) -> Iterable[tuple[int, bytes, bytes]]:
    """From a field's words in reading order to each word's number, its (row, count) pairs and its positions."""
    if not len(numbers):
        return ()
    run_rows, first_positions, lengths = runs.T
    order = np.sort(numbers.astype(np.int64) << 32 | np.arange(len(numbers))) & 0xFFFFFFFF
    positions = np.arange(len(numbers)) + np.repeat(first_positions - (np.cumsum(lengths) - lengths), lengths)
    numbers, rows, positions = numbers[order], np.repeat(run_rows, lengths)[order], positions[order].astype(_STORED)
    is_new_word = np.diff(numbers, prepend=-1) != 0
    entries = np.flatnonzero(is_new_word | (np.diff(rows, prepend=-1) != 0))
    pairs = np.column_stack([rows[entries], np.diff(entries, append=len(rows))]).astype(_STORED)
    starts = np.flatnonzero(is_new_word)
    pair_blobs = _cut(pairs, np.searchsorted(entries, starts))
    return zip(numbers[starts].tolist(), pair_blobs, _cut(positions, starts), strict=True)


def _cut(values: Ints, starts: Ints) -> Iterable[bytes]:
    """A blob of the values from each start to the next."""
    data = values.tobytes()
    edges = [*(starts * (len(data) // len(values))).tolist(), len(data)]
    return (with_checksum(data[start:end]) for start, end in itertools.pairwise(edges))


def _merge(db: sqlite3.Connection) -> None:
    """Merge the latest segments into one, when enough of them are about as small as the last."""
    segments = db.execute("SELECT id, size FROM segments ORDER BY id DESC").fetchall()
    limit = min(_LARGE, 8 ** (segments[0][1].bit_length() // 3 + 1))
    small = list(itertools.takewhile(lambda segment: segment[1] < limit, segments))[::-1]
    if len(small) < _MERGE_AT:
        return
    merged = db.execute("INSERT INTO segments VALUES (NULL, ?)", (sum(size for _, size in small),)).lastrowid
    query = "SELECT field, word, rows, positions FROM postings WHERE segment = ? ORDER BY field, word"
    key = itemgetter(0, 1)
    for word, group in itertools.groupby(heapq.merge(*(db.execute(query, (old,)) for old, _ in small), key=key), key):
        _, _, rows, positions = zip(*group, strict=True)
        db.execute(
            "INSERT INTO postings VALUES (?,?,?,?,?)",
            (merged, *word, with_checksum(_joined(rows)), with_checksum(_joined(positions))),
        )
    db.execute("DELETE FROM postings WHERE segment >= ? AND segment < ?", (small[0][0], merged))
    db.execute("DELETE FROM segments WHERE id >= ? AND id < ?", (small[0][0], merged))
    _merge(db)


def _joined(blobs: Iterable[object]) -> bytes:
    return b"".join(map(verified, blobs))
