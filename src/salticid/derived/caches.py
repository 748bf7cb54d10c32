"""Caches: the SQLite files under `index/`, which hold what is computed from a crawl and are always safe to delete."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from salticid.store import updates
from salticid.store.reader import Reader
from salticid.store.updates import Position

_POSITIONS = """
    CREATE TABLE positions (shard INTEGER PRIMARY KEY, fetch, fetched_at, apps);
    CREATE TABLE lost (shard, fetch, PRIMARY KEY (shard, fetch))
"""
_LOST_TRIED = 100  # A file is restored as a whole, so a few of its records tell.
_PATIENCE = 2.0  # Seconds that a wait for the lock may take before it is explained.
_NO_DAMAGE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_NOMEM", "SQLITE_INTERRUPT")


class Cache:
    """One file. If it was made with another schema, or other values of `depends_on`, it counts as empty.

    A cache whose rows stand alone is used through `open`, by any number of writers. One that follows the crawl step
    by step has one writer, in `updating`, which saves how far it has come with `save_position`.
    """

    def __init__(self, root: Path, name: str, schema: str = "", *depends_on: object) -> None:
        self.path, self._schema = root / "index" / f"{name}.sqlite", f"{_POSITIONS}; {schema}"
        self._key = digest(self._schema, *depends_on) % (2**31 - 1) + 1  # It is kept as the `user_version`.

    def open(self) -> sqlite3.Connection:
        """For reading and writing. In a read-only folder it is a temporary database."""
        with suppress(OSError, sqlite3.DatabaseError):
            if self.is_writable():
                if self._fits():
                    return self._connect(is_new=False)
                with self.locked():  # Whoever had the lock before may have made it.
                    return self._connect(is_new=not self._fits())
        return self.empty()

    def read(self) -> sqlite3.Connection:
        """A snapshot, which later writes do not change. Raises `sqlite3.DatabaseError` if the file is damaged."""
        for how in ("mode=rw", "mode=ro&immutable=1"):  # On a read-only disk SQLite can make no lock file.
            with suppress(sqlite3.OperationalError), ExitStack() as stack:
                address = f"{self.path.resolve().as_uri()}?{how}"
                db = stack.enter_context(closing(sqlite3.connect(address, uri=True, timeout=30)))
                db.executescript("PRAGMA cache_size = 32; BEGIN")  # Few pages are read twice.
                if db.execute("PRAGMA user_version").fetchone()[0] != self._key:
                    break
                stack.pop_all()
                return db
        return self.empty()

    def empty(self) -> sqlite3.Connection:
        return temporary_database(self._schema)

    @contextmanager
    def updating(
        self,
        reader: Reader,
        on_wait: Callable[[], None] = lambda: None,
        is_worth_keeping: Callable[[sqlite3.Connection], bool] = lambda _: True,
    ) -> Iterator[sqlite3.Connection]:
        """For the one writer. It starts afresh if the file is damaged, or no longer fits the shards."""
        self.path.parent.mkdir(exist_ok=True)
        with self.locked(on_wait):
            is_kept = self._fits(lambda db: can_go_on(reader, db) and is_worth_keeping(db))
            reader.lost.clear()
            with closing(self._connect(is_new=not is_kept)) as db:
                db.execute("PRAGMA cache_size = -64000")
                yield db

    @contextmanager
    def locked(self, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
        from filelock import FileLock, Timeout  # Slow to import, and most reads need no lock.

        lock = FileLock(self.path.with_suffix(".lock"))
        try:
            held = lock.acquire(timeout=_PATIENCE)
        except Timeout:
            on_wait()
            held = lock.acquire()
        with held:
            yield

    def is_writable(self) -> bool:
        try:
            self.path.parent.mkdir(exist_ok=True)
        except OSError:
            return False
        return os.access(self.path.parent, os.W_OK) and (os.access(self.path, os.W_OK) or not self.path.exists())

    def discard(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def _fits(self, check: Callable[[sqlite3.Connection], bool] = lambda _: True) -> bool:
        try:
            with closing(self.read()) as db:
                return db.execute("PRAGMA user_version").fetchone()[0] == self._key and check(db)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            return False

    def _connect(self, is_new: bool) -> sqlite3.Connection:
        if is_new:
            self.discard()
        db = sqlite3.connect(self.path, timeout=30, check_same_thread=False)
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 64000000")
        if is_new:
            db.executescript(f"BEGIN; {self._schema}; PRAGMA user_version = {self._key}; COMMIT")
        return db


def positions(db: sqlite3.Connection) -> dict[int, Position]:
    """How far a cache has read each shard."""
    return {shard: Position._make(position) for shard, *position in db.execute("SELECT * FROM positions")}


def save_position(reader: Reader, db: sqlite3.Connection, shard: int, position: Position) -> None:
    """Also saves which versions could not be read on the way."""
    db.execute("REPLACE INTO positions VALUES (?,?,?,?)", (shard, *position))
    db.executemany("INSERT OR IGNORE INTO lost VALUES (?, ?)", reader.lost)


def can_go_on(reader: Reader, db: sqlite3.Connection) -> bool:
    """Whether a cache was made from these shards, and has passed over nothing that can now be read."""
    return updates.has_passed(reader, positions(db)) and not is_repaired(reader, db)


def is_repaired(reader: Reader, db: sqlite3.Connection) -> bool:
    """Whether a version that the cache lacks can now be read. Current pages that still cannot are named again."""
    for shard, fetch in db.execute(f"SELECT * FROM lost ORDER BY random() LIMIT {_LOST_TRIED}").fetchall():
        if version := reader.version(shard, fetch):
            is_current = reader.current_version(version.url) == version
            if reader.can_read(version) if is_current else version.place.is_intact():
                return True
    return False


def is_damage(error: Exception) -> bool:
    """As against a full disk or a busy file, which building the cache again would not mend."""
    return not getattr(error, "sqlite_errorname", "").startswith(_NO_DAMAGE)


def digest(*facts: object) -> int:
    """A key that fits an SQLite integer."""
    return int.from_bytes(hashlib.blake2b(repr(facts).encode(), digest_size=7).digest())


def temporary_database(schema: str) -> sqlite3.Connection:
    """It spills to disk, so that memory stays flat."""
    db = sqlite3.connect("", check_same_thread=False)
    db.executescript(schema)
    return db
