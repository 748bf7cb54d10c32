"""How the crawl grew: its requests, its pages and those on the topic, at points through its life."""

import sqlite3

import numpy as np
from numpy.typing import NDArray

from salticid.focus.topic import ON_TOPIC
from salticid.model import units
from salticid.store.reader import Reader

SCHEMA = "CREATE TABLE harvest (at, requests, pages, relevant)"
_POINTS = 200


def update(reader: Reader, db: sqlite3.Connection) -> None:
    """All of it each time, since an import adds to the past, and a new topic changes old scores."""
    counts = reader.counts()
    is_focused = bool(counts["scored", ""])
    last = db.execute("SELECT requests, relevant FROM harvest ORDER BY rowid DESC").fetchone()
    if last == (counts["requests", ""], counts["relevant", ""] if is_focused else None):
        return
    requests = _times(reader, "SELECT fetched_at FROM fetches")
    moments = np.unique(requests[np.linspace(0, len(requests) - 1, min(len(requests), _POINTS)).round().astype(int)])

    def current(condition: str) -> list[int]:
        began, ended = (
            _times(reader, f"SELECT {column} FROM versions WHERE {column} IS NOT NULL AND NOT gone AND {condition}")
            for column in ("since", "until")
        )
        return list(map(int, np.searchsorted(began, moments, "right") - np.searchsorted(ended, moments, "right")))

    relevant = current(f"score >= {ON_TOPIC}") if is_focused else [None] * len(moments)
    made = np.searchsorted(requests, moments, "right").tolist()
    db.execute("DELETE FROM harvest")
    rows = zip(map(units.iso, moments), made, current("TRUE"), relevant, strict=True)
    db.executemany("INSERT INTO harvest VALUES (?,?,?,?)", rows)


def _times(reader: Reader, query: str) -> NDArray[np.float64]:
    return np.sort(np.fromiter((time for db in reader.databases().values() for (time,) in db.execute(query)), float))
