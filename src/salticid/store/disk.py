"""Locks, files that a crash cannot leave half written, and plain words for what goes wrong on a disk."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from salticid.errors import Error
from salticid.spelling import Phrase

LOCK = ".lock"


@contextmanager
def locked(path: Path, patience: float = 0.3) -> Iterator[None]:
    """The system lets go of the lock when its process ends, however that happens."""
    from filelock import FileLock, Timeout

    lock = FileLock(path / LOCK, thread_local=False)
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        raise Error(f"Another Salticid is writing to {path}. Wait for it, stop it, or use another folder.") from None
    try:
        yield
    finally:
        lock.release()


def is_locked(root: Path) -> bool:
    try:
        with locked(root, patience=0):
            return False
    except Error:
        return True
    except OSError:
        return False


@contextmanager
def plain_errors(root: Path) -> Iterator[None]:
    """Say what a failure of the disk or of a database means for the user."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (OSError, sqlite3.DatabaseError) as error:
        name = getattr(error, "sqlite_errorname", "")
        no_room = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        if no_room or name in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE"):
            raise Error(
                f"No space is left on the disk for {root}, or it refuses to be written. "
                f"What was stored is safe: free some space, and {Phrase('run the same command', 'try')} again."
            ) from error
        if isinstance(error, OSError):
            raise Error(f"Cannot use {error.filename or root}: {error.strerror or error}.") from error
        raise Error(f"A database in {root} cannot be used: {error}. `salticid verify` says more.") from error


def cache_home() -> Path:
    return Path(os.path.expanduser(os.environ.get("XDG_CACHE_HOME") or "~/.cache"), "salticid")


def make_cache_home() -> Path:
    (home := cache_home()).mkdir(mode=0o700, parents=True, exist_ok=True)  # What a crawl keeps private stays so.
    return home


def make_private(path: Path) -> None:
    """Close a folder to other users, if it is ours and its file system has permissions."""
    with suppress(PermissionError):
        path.chmod(path.stat().st_mode & ~0o077)


def write_text(path: Path, text: str) -> None:
    """Replace a file in one step, so that a crash leaves the old text or the new."""
    draft = path.with_name(f"{path.name}.new")
    with draft.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make a new name in `folder` survive a power cut. Windows has no such call, and no such need."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
