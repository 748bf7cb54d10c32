"""Stores the signals behind each page's score, and explains scores and priorities for `why`."""

import sqlite3
from collections.abc import Mapping
from typing import Any

import orjson

from salticid.focus.clues import Clues
from salticid.focus.options import FocusOptions
from salticid.focus.topic import ON_TOPIC
from salticid.model.pagerank import DAMPING
from salticid.model.visit import State, Visit
from salticid.reports.rows import Row
from salticid.store.queue import QueueEntry
from salticid.store.reader import Reader


class Scores:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def note(self, url: int, score: float, grounds: Mapping[str, Any]) -> None:
        """For the current version of a page."""
        self._db.execute("DELETE FROM scores WHERE url = ?", (url,))
        self._db.execute(
            "INSERT INTO scores VALUES (?, ?, ?)", (url, int(score >= ON_TOPIC), orjson.dumps(dict(grounds)))
        )

    def revise(self, url: int, score: float) -> None:
        self._db.execute("UPDATE versions SET score = ? WHERE url = ? AND until IS NULL", (score, url))

    def grounds(self, url: int) -> dict[str, Any] | None:
        row = self._db.execute("SELECT grounds FROM scores WHERE url = ?", (url,)).fetchone()
        return (orjson.loads(row[0]) or None) if row else None  # A page of search results has none.

    def latest(self, count: int) -> list[tuple[str, float]]:
        query = (
            "SELECT urls.url, score FROM versions JOIN urls ON urls.id = versions.url"
            " WHERE until IS NULL AND score IS NOT NULL ORDER BY fetch DESC LIMIT ?"
        )
        return self._db.execute(query, (count,)).fetchall()

    def forget(self) -> None:
        """The topic has changed, so the scores and the clues that led from them are void."""
        self._db.execute("DELETE FROM scores")
        self._db.execute("UPDATE urls SET clues = '' WHERE clues != ''")


def explain(reader: Reader, entry: QueueEntry | None) -> dict[str, Any]:
    """For `why`: the `grounds` of a page's score, and the `promise` of a queued link."""
    found: dict[str, Any] = dict.fromkeys(("grounds", "promise"))
    if entry and entry.state is State.QUEUED:
        found["promise"] = _promise(entry.visit, FocusOptions.of(reader.manifest.settings))
    if entry and (version := reader.current_version(entry.visit.url)):
        found["grounds"] = reader.tables(Scores, version.shard).grounds(entry.visit.id)
    return found


def _promise(visit: Visit, options: FocusOptions) -> Row | None:
    """The priority of a queued link, and the clues that it rests on."""
    if not visit.clues or not (options.is_focused or options.order == "pagerank"):
        return None
    clues = Clues.of(visit)
    pages = max(1, clues.pages)
    found = {"priority": visit.priority, "pages": clues.pages, "rank": 1 - DAMPING + clues.rank}
    if options.is_focused:
        found |= {"relevance": clues.relevance / pages, "trail": clues.trail}
        found |= {"text": clues.match, "context": clues.context / pages}
    if clues.vector:
        found["meaning"] = clues.meaning
    return Row({name: round(value, 3) for name, value in found.items()})
