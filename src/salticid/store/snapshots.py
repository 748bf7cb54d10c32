"""Copies of a shard's database for a cluster's checkpoints, made while it is being written: whole, or as a delta."""

import gzip
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from salticid.store import deltas, folder, migrations
from salticid.store.archive import LARGE

# Triggers list each row that changes in the table `changed`. Neither they nor the table leave the node.
_TABLES = "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND name NOT IN ('changed', 'last_delta')"


class Copy(NamedTuple):
    delta: int | None  # Its number, unless it is a snapshot.
    warc_lengths: dict[str, int]  # As of the same commit, oldest first.


class Snapshots:
    def __init__(self, shard: Path, is_stored: bool) -> None:
        """`is_stored` is for a database that has just been downloaded with its deltas, and has no writer yet."""
        self._db = db = sqlite3.connect(shard / folder.DATABASE, timeout=30, check_same_thread=False)
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA cache_size = -500")
        deltas.absorb(db, shard / folder.DATABASE)
        self._number = deltas.last_applied(db)
        self._is_tracked = False
        self._copied: int | None = None  # The last entry of `changed` that a copy has, if a delta can follow that.
        self._pruned = 0
        if is_stored:
            is_current = db.execute("PRAGMA user_version").fetchone()[0] == folder.FORMAT
            migrations.migrate(db)
            self.track()
            self._copied = 0 if is_current and self._is_tracked else None

    def close(self) -> None:
        self._db.close()

    def track(self) -> None:
        """Start to list changes, or forget those that are copied. It works only between the writer's transactions."""
        self._db.execute("PRAGMA busy_timeout = 0")
        with suppress(sqlite3.OperationalError), self._db:
            if not self._is_tracked:
                self._db.executescript(f"BEGIN IMMEDIATE; {_tracking(self._db)}; COMMIT")
                self._is_tracked = True
            elif self._copied and self._copied != self._pruned:
                self._db.execute("DELETE FROM changed WHERE rowid < ?", (self._copied,))  # One stays, to count on from.
                self._pruned = self._copied
        self._db.execute("PRAGMA busy_timeout = 30000")

    def has_changed(self) -> bool:
        """Since the last copy."""
        return self._copied is None or _last_change(self._db) > self._copied

    def size(self) -> int:
        return int(
            self._db.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]
        )

    def warc_lengths(self) -> dict[str, int]:
        return _warc_lengths(self._db)

    def save(self, path: Path, may_be_delta: bool) -> Copy:
        """Copy the database as of its last commit. A delta is of use only if every earlier copy has been stored."""
        path.unlink(missing_ok=True)
        return self._save_delta(path) if may_be_delta and self._copied is not None else self._save_snapshot(path)

    def _save_snapshot(self, path: Path) -> Copy:
        with closing(sqlite3.connect(path)) as copy:
            copy.execute("PRAGMA synchronous = OFF")
            self._db.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # So that it can be read over a network.
            self._copied = _last_change(copy) if self._is_tracked else None
            with copy:
                copy.execute("BEGIN")
                for (name,) in copy.execute("SELECT name FROM sqlite_master WHERE name GLOB 'track *'").fetchall():
                    copy.execute(f'DROP TRIGGER "{name}"')
                copy.execute("DROP TABLE IF EXISTS changed")
                deltas.note_applied(copy, self._number)
            return Copy(None, _warc_lengths(copy))

    def _save_delta(self, path: Path) -> Copy:
        """It has a `changed` of its own and, in `of_TABLE`, those of the rows that still exist."""
        db, unpacked = self._db, path.with_name(f"unpacked-{path.name}")
        db.execute("ATTACH ? AS delta", (str(unpacked),))
        try:
            db.execute("PRAGMA delta.journal_mode = OFF")
            db.execute("PRAGMA delta.synchronous = OFF")
            db.execute("BEGIN")
            query = "CREATE TABLE delta.changed AS SELECT DISTINCT name, id FROM main.changed WHERE rowid > ?"
            db.execute(query, (self._copied,))
            changed = {name for (name,) in db.execute("SELECT DISTINCT name FROM delta.changed")}
            for table, is_tracked in _tables(db).items():
                if not is_tracked:
                    db.execute("INSERT INTO delta.changed VALUES (?, NULL)", (table,))
                    db.execute(f"CREATE TABLE delta.of_{table} AS SELECT * FROM main.{table}")
                elif table in changed:
                    db.execute(
                        f"CREATE TABLE delta.of_{table} AS SELECT rowid AS rowid, * FROM main.{table}"
                        f" WHERE rowid IN (SELECT id FROM delta.changed WHERE name = '{table}')"
                    )
            last, lengths = _last_change(db), _warc_lengths(db)
            db.commit()
            with unpacked.open("rb") as file, gzip.open(path, "wb", compresslevel=1) as packed:
                shutil.copyfileobj(file, packed)
        finally:
            db.rollback()
            db.execute("DETACH delta")
            unpacked.unlink()
        self._copied, self._number = last, self._number + 1
        return Copy(self._number, lengths)


def empty_logs(root: Path) -> None:
    """Move each write-ahead log into its database. Otherwise it would be applied to a copy that replaces that."""
    for number in folder.existing_shards(root):
        with closing(sqlite3.connect(folder.shard_path(root, number) / folder.DATABASE, timeout=30)) as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _tables(db: sqlite3.Connection) -> dict[str, bool]:
    """Whether each can be tracked by rowid. The others hold a few totals, and go whole. SQLite's own come last."""
    tables = db.execute(f"{_TABLES} ORDER BY name GLOB 'sqlite_*'")
    return {name: not name.startswith("sqlite_") and "WITHOUT ROWID" not in sql for name, sql in tables}


def _tracking(db: sqlite3.Connection) -> str:
    statements = ["CREATE TABLE changed (name TEXT NOT NULL, id INTEGER NOT NULL)"]
    for table in (table for table, can_be in _tables(db).items() if can_be):
        for label, event, condition, row in [
            ("insert", "INSERT", "true", "new"),
            ("update", "UPDATE", "true", "new"),
            ("move", "UPDATE", "old.rowid != new.rowid", "old"),
            ("delete", "DELETE", "true", "old"),
        ]:
            statements.append(
                f'CREATE TRIGGER "track {table} {label}" AFTER {event} ON {table} WHEN {condition}'
                f" BEGIN INSERT INTO changed VALUES ('{table}', {row}.rowid); END"
            )
    return ";".join(statements)


def _last_change(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(rowid), 0) FROM main.changed").fetchone()[0])


def _warc_lengths(db: sqlite3.Connection) -> dict[str, int]:
    """The last is the one that may still grow."""
    return dict(db.execute(f"SELECT name, length FROM main.warcs ORDER BY name NOT LIKE '%{LARGE}', id"))
