"""Copies of a shard's database, made while it is being written, for a cluster's checkpoints."""

import sqlite3
from contextlib import closing
from pathlib import Path

from salticid.store import folder
from salticid.store.archive import LARGE


class Snapshots:
    def __init__(self, shard: Path) -> None:
        self._db = sqlite3.connect(shard / folder.DATABASE, timeout=30, check_same_thread=False)
        self._db.execute("PRAGMA journal_mode = WAL")
        self._version: int | None = None

    def close(self) -> None:
        self._db.close()

    def has_changed(self) -> bool:
        """Whether the shard has committed since the last call. The first call says that it has."""
        before, (self._version,) = self._version, self._db.execute("PRAGMA data_version").fetchone()
        return bool(before != self._version)

    def warc_lengths(self) -> dict[str, int]:
        return _warc_lengths(self._db)

    def save(self, path: Path) -> dict[str, int]:
        """Copy the database as of its last commit. Returns the length that each WARC file had then, oldest first."""
        path.unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as copy:
            copy.execute("PRAGMA synchronous = OFF")
            self._db.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # So that it can be read over a network.
            return _warc_lengths(copy)


def empty_logs(root: Path) -> None:
    """Move each write-ahead log into its database. Otherwise it would be applied to a copy that replaces that."""
    for number in folder.existing_shards(root):
        with closing(sqlite3.connect(folder.shard_path(root, number) / folder.DATABASE, timeout=30)) as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _warc_lengths(db: sqlite3.Connection) -> dict[str, int]:
    """The last is the one that may still grow."""
    return dict(db.execute(f"SELECT name, length FROM warcs ORDER BY name NOT LIKE '%{LARGE}', id"))
