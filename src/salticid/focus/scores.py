"""What made each page's score, in a focused crawl."""

import sqlite3
from collections.abc import Mapping
from typing import Any

import orjson

from salticid.focus.topic import ON_TOPIC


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
        return orjson.loads(row[0]) if row else None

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
