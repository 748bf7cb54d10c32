"""What all derived data needs: a cache that may fail, and other processes once there is enough to do."""

import hashlib
import itertools
import signal
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from salticid.store.reader import Reader

T = TypeVar("T")
R = TypeVar("R")

CHUNK = 8  # The pages in one job.
_BATCH = 256
_WORTH_PROCESSES = 100


class Pool:
    def __init__(self) -> None:
        self._executor: Executor | None = None

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)  # type: ignore[call-arg]

    def expect(self, pages: int) -> None:
        if pages >= _WORTH_PROCESSES:
            self._executor = self._executor or _start_processes()

    def submit(self, function: Callable[..., T], *arguments: Any) -> "Future[T]":
        if self._executor:
            return self._executor.submit(function, *arguments)
        done: Future[T] = Future()
        done.set_result(function(*arguments))
        return done


def in_batches(items: Iterable[T], start: Callable[[list[T]], Iterable[R]]) -> Iterator[R]:
    """The next batch is being worked on while the caller reads this one."""
    source = iter(items)
    ahead: Iterable[R] = ()
    while batch := list(itertools.islice(source, _BATCH)):
        current, ahead = ahead, start(batch)
        yield from current
    yield from ahead


def digest(*facts: object) -> int:
    """A key that fits an SQLite integer."""
    return int.from_bytes(hashlib.blake2b(repr(facts).encode(), digest_size=7).digest())


def cache_path(root: Path, name: str) -> Path:
    return root / "index" / f"{name}.sqlite"


def discard_cache(root: Path, name: str) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{cache_path(root, name)}{suffix}").unlink(missing_ok=True)


def open_cache(reader: Reader, name: str, schema: str) -> sqlite3.Connection:
    path = cache_path(reader.root, name)
    for _ in range(2):
        try:
            path.parent.mkdir(exist_ok=True)
            db = sqlite3.connect(path, timeout=10, check_same_thread=False)
            db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {schema}")
            return db
        except (OSError, sqlite3.OperationalError):
            break  # The folder is read-only, so the cache will be a temporary one.
        except sqlite3.DatabaseError:
            with suppress(OSError):
                discard_cache(reader.root, name)  # Damaged, and only a cache.
    return temporary_database(schema)


def temporary_database(schema: str) -> sqlite3.Connection:
    """It spills to disk, so that memory stays flat."""
    db = sqlite3.connect("", check_same_thread=False)
    db.executescript(schema)
    return db


def _start_processes() -> Executor | None:
    import loky  # Unlike multiprocessing, it asks no `__main__` guard of the user's script.

    if loky.cpu_count() == 1:
        return None
    return loky.ProcessPoolExecutor(loky.cpu_count(), timeout=30, initializer=_leave_interrupts_to_parent)  # type: ignore[no-any-return]


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
