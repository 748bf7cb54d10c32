"""Keeps a store of chunks in step: says what to upsert and delete to bring it from an earlier time to a later one.

What a store was given cannot always be computed again. The extractor may have changed since, older captures may have
been imported, or a later redirect may have changed which duplicate is the original. So `exports.sqlite` records a
digest of each row that an export gave. Only for a time with no export on record are the chunks computed afresh.
"""

import sqlite3
import time
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from salticid.derived import texts
from salticid.derived.caches import digest, temporary_database
from salticid.errors import Error
from salticid.reports.rows import Chunking, Row, Selection
from salticid.search import chunks
from salticid.store import folder, history
from salticid.store.reader import Reader, log
from salticid.version import __version__

_RECORD = """
    CREATE TABLE IF NOT EXISTS record.exports (number INTEGER PRIMARY KEY, options, extractor, as_of, made_at);
    -- A row was in each export with these options, from the number `since` to before `until`.
    CREATE TABLE IF NOT EXISTS record.chunks (options, id, url, digest, since, until);
    CREATE INDEX IF NOT EXISTS record.current_chunks ON chunks (options, id) WHERE until IS NULL;
"""
_SCRATCH = """
    CREATE TABLE given (id PRIMARY KEY, url, digest) WITHOUT ROWID;  -- By this export.
    -- What the store may hold. Of the states that it may be in, `agreed` counts those with this very row.
    CREATE TABLE held (id PRIMARY KEY, url, digest, agreed DEFAULT 1) WITHOUT ROWID;
"""
_HOLD = "INSERT INTO held (id, url, digest) {} ON CONFLICT DO UPDATE SET agreed = agreed + (digest = excluded.digest)"
_OF_EXPORT = "SELECT id, url, digest FROM chunks WHERE options = ?2 AND since <= ?1 AND ifnull(until > ?1, TRUE)"
_NOT_GIVEN = "id NOT IN (SELECT id FROM given)"
_PRECISION = 1e-6  # Times are written to the microsecond.


class _Export(NamedTuple):
    number: int
    options: int
    extractor: int
    as_of: float
    made_at: float


def rows(reader: Reader, selection: Selection, chunking: Chunking, left_out: Counter[str]) -> Iterator[Row]:
    """An export is recorded once its last row has been taken."""
    began = chunking.began or time.time()
    options = digest(chunking.size, selection.all, float(selection.min_score or 0), *selection.use)
    with closing(temporary_database(_SCRATCH)) as db:
        states = _hold(db, reader, selection, chunking, options)
        for row in chunks.rows(reader, selection, chunking.size, left_out):
            db.execute("INSERT INTO given VALUES (?,?,?)", entry := _entry(row))
            if not chunking.since:
                yield row
            elif db.execute("SELECT * FROM held WHERE id = ?", (row.id,)).fetchone() != (*entry, states):
                yield Row(row, op="upsert")
        if chunking.since and reader.lost:  # The store may have the last copy of such a page.
            log.warning("No chunk is deleted while pages cannot be read.")
            db.execute(f"INSERT INTO given SELECT id, url, digest FROM held WHERE {_NOT_GIVEN}")
        for id, url in db.execute(f"SELECT id, url FROM held WHERE {_NOT_GIVEN} ORDER BY url, id"):
            yield Row(id=id, url=url, anchor=None, headings=None, position=None, text=None, hash=None, op="delete")
        try:
            _save(db, reader, options, min(began, selection.as_of or began), began)
        except sqlite3.DatabaseError as error:
            log.warning(f"This export is not on record, so a later one could miss what an upgrade changes: {error}.")


def _entry(row: Row) -> tuple[str, str, int]:
    return row.id, row.url, digest(row.anchor, row.position, row.hash)


def _hold(db: sqlite3.Connection, reader: Reader, selection: Selection, chunking: Chunking, options: int) -> int:
    """Fill `held` with each state that a store of that time may be in. Returns how many those are."""
    if not chunking.since:
        return 0
    start, end = chunking.since
    start = end if end - start < 1 else start - _PRECISION  # A store of some day may be from before its first fetch.
    exports: list[_Export] = []
    is_recorded = False
    if (path := reader.root / folder.EXPORTS).exists():
        try:
            with _record(db, reader):
                every = [*map(_Export._make, db.execute("SELECT * FROM exports ORDER BY as_of, number"))]
                exports, is_recorded = _candidates(reader, every, options, start, end)
                db.executemany(_HOLD.format(_OF_EXPORT), [export[:2] for export in exports])
        except sqlite3.DatabaseError as error:
            raise Error(f"{path} cannot be read: {error}. Delete it, and fill the store afresh.") from None
    if not is_recorded and any(reader.versions(start)):
        earlier = chunks.rows(reader, selection._replace(as_of=start), chunking.size, Counter())
        db.executemany(_HOLD.format("VALUES (?,?,?)"), map(_entry, earlier))
    return len(exports) + (not is_recorded)


def _candidates(
    reader: Reader, exports: list[_Export], options: int, start: float, end: float
) -> tuple[list[_Export], bool]:
    """The exports that a store of that time may have had last, and whether it must have been one of them."""

    def side(export: _Export) -> int:
        """Whether some page came, changed or went between the export and that time: before it, not at all, or after."""
        if export.as_of < start:
            return -any(history.moments(reader, export.as_of, start))
        return any(history.moments(reader, end, export.as_of))

    first, last = bisect_left(exports, 0, key=side), bisect_right(exports, 0, key=side)
    if own := sorted(export for export in exports[first:last] if export.options == options):
        return [one for one in own if one.made_at <= start][-1:] + [one for one in own if one.made_at > start], True
    # Perhaps the options are new, or the time is only roughly that of an export from before an upgrade.
    around = exports[:first][-1:] + exports[last:][:1]
    return exports[first:last] + [export for export in around if export.extractor != _extractor(reader)], False


def _extractor(reader: Reader) -> int:
    return digest(__version__, texts.fingerprint(reader.manifest.settings))


def _save(db: sqlite3.Connection, reader: Reader, options: int, as_of: float, made_at: float) -> None:
    with _record(db, reader):
        export = options, _extractor(reader), as_of, made_at
        number = db.execute("INSERT INTO exports VALUES (NULL,?,?,?,?)", export).lastrowid
        current = "options = ?1 AND until IS NULL"
        is_same = "given.id = chunks.id AND given.digest = chunks.digest"
        ended = f"UPDATE chunks SET until = ?2 WHERE {current} AND NOT EXISTS (SELECT 1 FROM given WHERE {is_same})"
        is_new = f"NOT EXISTS (SELECT 1 FROM chunks WHERE {current} AND {is_same})"
        for statement in (ended, f"INSERT INTO chunks SELECT ?1, *, ?2, NULL FROM given WHERE {is_new}"):
            db.execute(statement, (options, number))


@contextmanager
def _record(db: sqlite3.Connection, reader: Reader) -> Iterator[None]:
    """One transaction on the folder's record of exports."""
    db.commit()
    db.execute("ATTACH ? AS record", (str(reader.root / folder.EXPORTS),))
    db.executescript(f"PRAGMA busy_timeout = 60000; {_RECORD}")
    with db:
        yield
    db.execute("DETACH record")
