"""The hosts that the scheduler has no room for, in order of their turns. They last for one run, in a temporary file."""

import math
import pickle
import sqlite3
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from salticid.model.visit import Precedence

_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -1000;
CREATE TABLE hosts (name TEXT PRIMARY KEY, state BLOB, ready_at REAL, rank INTEGER, priority REAL, ticket INTEGER);
CREATE INDEX by_turn ON hosts (ready_at, rank, priority, ticket) WHERE ticket;
CREATE INDEX by_precedence ON hosts (rank, priority) WHERE ticket;
"""

Turn = tuple[int, float, int]  # A host's best rank and priority, both negated, and its ticket. The least goes first.


class DormantHost(NamedTuple):
    name: str
    state: Any  # Whatever the scheduler needs to wake it.
    ready_at: float
    turn: Turn  # With a ticket of 0, it has nothing to do.


class DormantHosts:
    def __init__(self) -> None:
        self._is_used = False
        self._first: tuple[Turn, str] | None = None  # Of those that may be asked.
        self.next_wake = math.inf  # When the next of the others may be.

    @cached_property
    def _db(self) -> sqlite3.Connection:
        self._is_used = True
        db = sqlite3.connect("")
        db.executescript(_SCHEMA)
        return db

    def close(self) -> None:
        if self._is_used:
            self._db.close()

    def add(self, hosts: Iterable[DormantHost]) -> None:
        rows = ((name, pickle.dumps(state), ready_at, *turn) for name, state, ready_at, turn in hosts)
        self._db.executemany("INSERT INTO hosts VALUES (?,?,?,?,?,?)", rows)
        self._look_ahead()

    def take(self, name: str) -> DormantHost | None:
        row = self._is_used and self._db.execute("DELETE FROM hosts WHERE name = ? RETURNING *", (name,)).fetchall()
        if not row:
            return None
        _, state, ready_at, rank, priority, ticket = row[0]
        if ticket:
            self._look_ahead()
        return DormantHost(name, pickle.loads(state), ready_at, (rank, priority, ticket))

    def first(self, now: float) -> tuple[Turn, str] | None:
        """The turn and the name of the best host that may be asked now."""
        if self.next_wake <= now:
            self._db.execute("UPDATE hosts SET ready_at = 0 WHERE ticket AND ready_at > 0 AND ready_at <= ?", (now,))
            self._look_ahead()
        return self._first

    def has_work(self, least: Precedence) -> bool:
        query = "SELECT -rank, -priority FROM hosts WHERE ticket ORDER BY rank, priority LIMIT 1"
        return self._is_used and any(best >= least for best in self._db.execute(query))

    def _look_ahead(self) -> None:
        ready = "SELECT name, rank, priority, ticket FROM hosts WHERE ticket AND ready_at = 0 ORDER BY 2, 3, 4 LIMIT 1"
        self._first = next(((row[1:], row[0]) for row in self._db.execute(ready).fetchall()), None)
        resting = "SELECT min(ready_at) FROM hosts WHERE ticket AND ready_at > 0"
        self.next_wake = self._db.execute(resting).fetchone()[0] or math.inf
