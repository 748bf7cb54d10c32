"""The URLs of one shard and their hosts: the frontier on disk, and how every other URL ended."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import orjson

from salticid.model.recent import Recent
from salticid.model.visit import Kind, Precedence, Rank, Referral, State, Visit
from salticid.web import urls
from salticid.web.actions.links import Signs

_VISIT = "url, depth, source, text, kind, hops, referral, priority, attempts, clues, signs, rank, nesting"
_MARKS = ",".join("?" * 18)
_ENTRIES = f"SELECT {_VISIT}, id, state, reason, detail FROM urls WHERE"
_IS_REVISIT = "id IN (SELECT url FROM versions) OR id IN (SELECT url FROM revisits)"
_KINDS = {kind.value: kind for kind in Kind}
_REFERRALS = list(Referral)
_signs = cache(Signs)  # Calling an enum is slow.
_BATCH = 500
_STRETCH = 30  # Rows that are looked at for each visit that is wanted.
_HOSTS_CACHED = 200


class QueueEntry(NamedTuple):
    """A URL, and where it stands."""

    visit: Visit
    state: State
    reason: str = ""
    detail: str = ""


def fields_of(visit: Visit) -> tuple[Any, ...]:
    v, clues = visit, _packed(visit.clues)
    found_by = v.depth, v.source, v.text, str(v.kind), v.hops, int(v.referral)
    return v.url, *found_by, v.priority, v.attempts, clues, int(v.signs), int(v.rank), v.nesting


def visit_from(row: Any) -> Visit:
    url, depth, source, text, kind, hops, referral, priority, attempts, clues, signs, rank, nesting, *stored = row
    visit = Visit(url, depth, source, text, _KINDS[kind], hops, _REFERRALS[referral], priority, attempts)
    visit.signs, visit.rank, visit.nesting = _signs(signs), rank, nesting
    if stored:
        visit.id, visit.is_revisit = stored[0], any(stored[1:])
    if clues:
        visit.clues = orjson.loads(clues)
    return visit


def _entry_from(row: Any) -> QueueEntry:
    return QueueEntry(visit_from(row[:-3]), State(row[-3]), row[-2], row[-1])


def find_entry(db: sqlite3.Connection, url: str) -> QueueEntry | None:
    """For a reader, which may have a folder of format 1 before it."""
    is_old = db.execute("PRAGMA user_version").fetchone()[0] < 2
    query = _ENTRIES.replace("signs, rank, nesting", "0, 0, 0") if is_old else _ENTRIES
    row = db.execute(f"{query} url = ?", (url,)).fetchone()
    return row and _entry_from(row)


def _packed(clues: Sequence[Any] | None) -> str:
    return orjson.dumps(tuple(clues)).decode() if clues else ""


class Queue:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._host_ids = Recent[str, int](_HOSTS_CACHED)

    def find(self, url: str) -> QueueEntry | None:
        row = self._db.execute(f"{_ENTRIES} url = ?", (url,)).fetchone()
        return row and _entry_from(row)

    def id_of(self, url: str) -> int:
        return int(self._db.execute("SELECT id FROM urls WHERE url = ?", (url,)).fetchone()[0])

    def add(self, entries: Iterable[QueueEntry]) -> None:
        self._db.executemany(
            f"INSERT INTO urls ({_VISIT}, host, state, reason, detail, again) VALUES ({_MARKS})",
            [
                (
                    *fields_of(visit),
                    self.host_id(urls.host(visit.url)),
                    str(state),
                    reason,
                    detail,
                    bool(reason) and visit.is_seed,
                )
                for visit, state, reason, detail in entries
            ],
        )

    def replace(self, entry: QueueEntry) -> None:
        visit, state, reason, detail = entry
        self._db.execute(
            "UPDATE urls SET (depth, source, text, kind, hops, referral, priority, attempts, clues, signs, rank,"
            " nesting, state, reason, detail) = (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?), again = again AND ? WHERE id = ?",
            (*fields_of(visit)[1:], str(state), reason, detail, state is not State.QUEUED, visit.id),
        )

    def settle(self, entry: QueueEntry, again: bool = False) -> None:
        """Record how a visit ended. How the URL was found is left alone: a better way may have turned up since."""
        visit, state, reason, detail = entry
        self._db.execute(
            "UPDATE urls SET state = ?, reason = ?, detail = ?, attempts = ?, again = ? WHERE id = ?",
            (str(state), reason, detail, visit.attempts, int(again or (bool(reason) and visit.is_seed)), visit.id),
        )

    def best(self, host: str, count: int) -> list[Visit]:
        rows = self._db.execute(
            f"SELECT {_VISIT}, id, {_IS_REVISIT} FROM urls WHERE state = 'queued' AND host = ?"
            " ORDER BY rank DESC, priority DESC, id LIMIT ?",
            (self.host_id(host), count),
        )
        return [visit_from(row) for row in rows]

    def next_listing(self, host: str) -> Visit | None:
        """Of those that wait for the host's pages."""
        condition = "state = 'queued' AND host = ? AND rank = ? AND kind = 'listing' ORDER BY priority DESC LIMIT 1"
        return next((entry.visit for entry in self._entries(condition, (self.host_id(host), int(Rank.LISTING)))), None)

    def stretch(self, after: int, count: int) -> tuple[list[Visit], int]:
        """Up to `count` queued visits after row `after`, and the row to go on from. At the end it starts over."""
        end = after + _STRETCH * count
        query = f"SELECT {_VISIT}, id FROM urls WHERE id > ? AND id <= ? AND +state = 'queued' ORDER BY id LIMIT ?"
        visits = [visit_from(row) for row in self._db.execute(query, (after, end, count))]
        if len(visits) == count:
            return visits, visits[-1].id
        return visits, end if self._db.execute("SELECT 1 FROM urls WHERE id > ?", (end,)).fetchone() else 0

    def reorder(self, visit: Visit) -> None:
        """Record only its rank, its priority and its clues."""
        clues = _packed(visit.clues)
        self._db.execute(
            "UPDATE urls SET (rank, priority, clues) = (?,?,?) WHERE id = ?", (*visit.precedence, clues, visit.id)
        )

    def note_signs(self, visit: Visit) -> None:
        self._db.execute("UPDATE urls SET signs = ? WHERE id = ?", (int(visit.signs), visit.id))

    def is_drained(self, site: str) -> bool:
        """Whether no visit to the site is waiting or under way."""
        query = "SELECT 1 FROM urls WHERE state = 'queued' AND host IN (SELECT id FROM hosts WHERE site = ?) LIMIT 1"
        return self._db.execute(query, (site,)).fetchone() is None

    def try_again(self) -> None:
        """Give failed seeds, passing failures, and the hosts that were given up another chance."""
        self._db.execute(
            "UPDATE urls SET state = 'queued', reason = '', detail = '', attempts = 0, again = 0 WHERE again"
        )
        # One forbidden URL of each host is enough to have its robots.txt read again.
        forbidden = "SELECT id FROM urls WHERE host = hosts.id AND reason = 'robots' AND reason != '' LIMIT 1"
        self._db.execute(f"UPDATE urls SET state = 'queued', reason = '' WHERE id IN (SELECT ({forbidden}) FROM hosts)")
        self._db.execute("UPDATE hosts SET problem = NULL, detail = NULL WHERE problem IS NOT NULL")

    def to_review(self, site: str, reason: str) -> Iterator[list[QueueEntry]]:
        """In batches: one site's URLs that were left for one reason, or, with no site, all that are not done."""
        searches: list[tuple[str, tuple[Any, ...]]] = [("state IN ('queued', 'skipped', 'parked', 'failed')", ())]
        if site:
            hosts = self._db.execute("SELECT id FROM hosts WHERE site = ?", (site,))
            searches = [("host = ? AND reason = ? AND reason != ''", (host, reason)) for (host,) in hosts]
        for condition, values in searches:
            last = 0
            while batch := list(self._entries(f"{condition} AND id > ? ORDER BY id LIMIT {_BATCH}", (*values, last))):
                last = batch[-1].visit.id
                yield batch

    def everything(self) -> Iterator[QueueEntry]:
        """In the order in which they were found."""
        return self._entries("1 ORDER BY id", ())

    def robots_files(self) -> dict[str, bytes]:
        """The robots.txt that holds for the URLs of each origin."""
        return dict(self._db.execute("SELECT origin, body FROM robots"))

    def _entries(self, condition: str, values: tuple[Any, ...]) -> Iterator[QueueEntry]:
        return map(_entry_from, self._db.execute(f"{_ENTRIES} {condition}", values))

    def host_id(self, name: str) -> int:
        if name not in self._host_ids:
            self._db.execute("INSERT OR IGNORE INTO hosts (name, site) VALUES (?, ?)", (name, urls.site_of_host(name)))
            self._host_ids[name] = self._db.execute("SELECT id FROM hosts WHERE name = ?", (name,)).fetchone()[0]
        return self._host_ids[name]

    def waiting_hosts(self) -> Iterator[tuple[str, Precedence]]:
        """Each host with queued URLs, and the precedence of its best."""
        best = (
            "SELECT id FROM urls WHERE state = 'queued' AND host = hosts.id ORDER BY rank DESC, priority DESC LIMIT 1"
        )
        rows = self._db.execute(f"SELECT name, rank, priority FROM hosts CROSS JOIN urls ON urls.id = ({best})")
        return ((name, (rank, priority)) for name, rank, priority in rows)

    def rest_until(self, host: str) -> float:
        return float(self._db.execute("SELECT rest_until FROM hosts WHERE id = ?", (self.host_id(host),)).fetchone()[0])

    def note_host(self, host: str, rest_until: float, problem: str | None = None, detail: str | None = None) -> None:
        self._db.execute(
            "UPDATE hosts SET rest_until = ?, problem = ?, detail = ? WHERE id = ?",
            (rest_until, problem, detail, self.host_id(host)),
        )
