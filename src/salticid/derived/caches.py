"""The databases that derived data is worked out in: caches under `index/`, which may fail, and temporary ones."""

import hashlib
import sqlite3
from contextlib import suppress
from pathlib import Path

from salticid.store.reader import Reader


def digest(*facts: object) -> int:
    """A key that fits an SQLite integer."""
    return int.from_bytes(hashlib.blake2b(repr(facts).encode(), digest_size=7).digest())


def path(root: Path, name: str) -> Path:
    return root / "index" / f"{name}.sqlite"


def discard(root: Path, name: str) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path(root, name)}{suffix}").unlink(missing_ok=True)


def open_cache(reader: Reader, name: str, schema: str) -> sqlite3.Connection:
    file = path(reader.root, name)
    for _ in range(2):
        try:
            file.parent.mkdir(exist_ok=True)
            db = sqlite3.connect(file, timeout=10, check_same_thread=False)
            db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {schema}")
            return db
        except (OSError, sqlite3.OperationalError):
            break  # The folder is read-only, so the cache will be a temporary one.
        except sqlite3.DatabaseError:
            with suppress(OSError):
                discard(reader.root, name)  # Damaged, and only a cache.
    return temporary_database(schema)


def temporary_database(schema: str) -> sqlite3.Connection:
    """It spills to disk, so that memory stays flat."""
    db = sqlite3.connect("", check_same_thread=False)
    db.executescript(schema)
    return db
