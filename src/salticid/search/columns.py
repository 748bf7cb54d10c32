"""The attributes of every row of the index, as arrays that a query can filter at once.

A row is a document (a version of a page, a post or a state) or an address (a URL that documents are at, or link to).
Documents with the same text form a cluster, which is named by its first row.
"""

import math
import sqlite3
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from salticid.search.database import Damaged, verified, with_checksum

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Truths = NDArray[Any]  # For each row: a Mask, or a bit for each of several moments.

UNRANKED = 0.5  # The PageRank of a page that has none yet, or no longer. The mean is 1, and most pages are below it.
_CHUNK = 8192  # Rows that are saved together.


class Kind(IntEnum):
    PAGE = 0
    POST = 1
    STATE = 2
    LINK = 3  # An address. It is a hit itself while it is only linked to.
    IMAGE = 4  # The address of an image.


# Each column's type, and its value unless one is given. None is the row's own number.
_COLUMNS: dict[str, tuple[str, float | None]] = {
    "kind": ("u1", Kind.LINK),
    "noindex": ("?", False),
    "since": ("<f8", -math.inf),
    "until": ("<f8", math.inf),  # For an address: when it was first found to be a page, to redirect or to be gone.
    "posted": ("<f8", math.nan),
    "address": ("<u4", None),
    "group": ("<u4", None),  # A group gives one hit: a page, its posts and its first state are one.
    "original": ("<u4", None),  # The first row that had the same text.
    "defers": ("?", False),  # It names another page as canonical.
    "text_length": ("<f4", 0),
    "title_length": ("<f4", 0),
    # Of addresses.
    "host": ("<u4", 0),
    "leads_to": ("<u4", None),
    "moved": ("<f8", math.inf),  # When a page there began to redirect for good.
    "is_target": ("?", False),  # Of a redirect.
    "rank": ("<f4", UNRANKED),
}
_ROW = np.dtype([(name, kind) for name, (kind, _) in _COLUMNS.items()])


class Columns:
    """The columns, for reading."""

    def __init__(self, db: sqlite3.Connection) -> None:
        rows = np.frombuffer(b"".join(_chunks(db)), _ROW)
        self.count = len(rows)
        self.kind, self.noindex = rows["kind"].copy(), rows["noindex"].copy()
        self.since, self.until, self.posted = (rows[name].copy() for name in ("since", "until", "posted"))
        self.text_length, self.title_length = rows["text_length"].copy(), rows["title_length"].copy()
        self.address, self.group, self.original, self.leads_to = (
            rows[name].astype(np.intp) for name in ("address", "group", "original", "leads_to")
        )
        self.host, self.rank = rows["host"][self.address], rows["rank"][self.address]
        self.standing = (
            rows["is_target"][self.address] - 2.0 * rows["defers"]
        )  # Among duplicates, the highest is shown.
        self.are = {kind: self.kind == kind.value for kind in Kind}
        self.is_address = self.are[Kind.LINK] | self.are[Kind.IMAGE]
        self.redirects = np.flatnonzero(self.leads_to != np.arange(self.count))
        self.is_document = ~self.is_address & (self.since < self.until)
        self._has_duplicates = np.bincount(self.original, minlength=1).take(self.original) > 1
        pages = self.in_clusters(np.flatnonzero(self.are[Kind.PAGE] & self.is_document))
        self._end_moved(pages, rows["moved"])

    def _end_moved(self, pages: Ints, moved: Floats) -> None:
        """End a page that redirects permanently, once the next of its cluster is there to take its place."""
        earlier, successors = pages[:-1], pages[1:]
        ends = np.maximum(moved[self.address[earlier]], self.since[successors])
        is_replaced = self.original[earlier] == self.original[successors]
        is_replaced &= ends < np.minimum(self.until[earlier], self.until[successors])
        self.until[earlier[is_replaced]] = ends[is_replaced]

    def in_clusters(self, rows: Ints) -> Ints:
        """Those of the rows that have a duplicate, sorted by cluster and then by time."""
        rows = rows[self._has_duplicates[rows]]
        return rows[np.lexsort((self.since[rows], self.original[rows]))]

    def accumulate_earlier(self, rows: Ints, values: NDArray[Any], combine: np.ufunc, nothing: float) -> NDArray[Any]:
        """For each row from `in_clusters`, combine the values of the rows before it in its cluster."""
        cluster, step = self.original[rows], 1
        found = np.where(np.diff(cluster, prepend=-1) == 0, np.roll(values, 1), values.dtype.type(nothing))
        while len(later := np.flatnonzero(cluster[step:] == cluster[:-step]) + step):
            found[later] = combine(found[later], found[later - step])
            step *= 2
        return found

    def having(self, rows: Ints, as_addresses: bool) -> Mask:
        """A mask of these rows, or of all the rows at these addresses."""
        found = np.zeros(self.count, bool)
        found[rows] = True
        return found.take(self.address) if as_addresses and len(rows) else found


class ColumnWriter:
    """The columns, for writing: `table["until"][row] = time`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self._saved = db, dict(enumerate(_chunks(db)))
        self._rows = np.frombuffer(b"".join(self._saved.values()), _ROW).copy()
        self.count = len(self._rows)

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._rows[name][: self.count]

    def add(self, **values: float) -> int:
        row = self.count
        if row == len(self._rows):
            self._rows = np.resize(self._rows, row + max(_CHUNK, row // 4))
        self._rows[row] = tuple(
            values.get(name, row if usual is None else usual) for name, (_, usual) in _COLUMNS.items()
        )
        self.count += 1
        return row

    def save(self) -> None:
        for chunk, start in enumerate(range(0, self.count, _CHUNK)):
            data = self._rows[start : min(start + _CHUNK, self.count)].tobytes()
            if data != self._saved.get(chunk):
                self._db.execute("REPLACE INTO columns VALUES (?, ?)", (chunk, with_checksum(data)))
                self._saved[chunk] = data


def _chunks(db: sqlite3.Connection) -> list[bytes]:
    found = db.execute("SELECT chunk, rows FROM columns ORDER BY chunk").fetchall()
    if [chunk for chunk, _ in found] != list(range(len(found))):
        raise Damaged
    return [bytes(verified(rows)) for _, rows in found]
