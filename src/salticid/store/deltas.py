"""Deltas: what a cluster's checkpoints have added to a file since it was last stored whole.

Those of FILE are `FILE.deltas/NUMBER`. A WARC file's hold its next bytes, from the offset NUMBER on. A database's are
numbered in turn, and each is a small gzipped database of the rows that have changed. Rows, and not pages, since a few
new URLs touch pages all over a large index.

A run that ends in order leaves no deltas. Until then, a writer applies them on opening the database, and a reader
applies them to a copy of its own.
"""

import gzip
import hashlib
import os
import shutil
import sqlite3
import tempfile
import uuid
import zlib
from contextlib import closing, suppress
from pathlib import Path

from salticid.store import disk

SUFFIX = ".deltas"
_PATIENCE = 600  # Seconds, for another reader to finish applying them.


def name_of(file: str, number: int) -> str:
    return f"{file}{SUFFIX}/{number:015}"


def split(name: str) -> tuple[str, int | None]:
    """The file that a name belongs to and, if it is a delta's, its number."""
    file, is_delta, number = name.rpartition(f"{SUFFIX}/")
    return (file, int(number)) if is_delta and number.isdecimal() else (name, None)


def numbers(database: Path) -> list[int]:
    try:
        return sorted(int(name) for name in os.listdir(f"{database}{SUFFIX}") if name.isdecimal())
    except FileNotFoundError:
        return []


def stamp(database: Path) -> tuple[int, ...]:
    """A value that changes with each checkpoint of a database."""
    found = database.stat()
    return found.st_ino, found.st_mtime_ns, found.st_size, max(numbers(database), default=0)


def last_applied(db: sqlite3.Connection) -> int:
    """The number of the last delta that a database includes. It ignores those up to there."""
    has_any = db.execute("SELECT 1 FROM pragma_table_info('last_delta')").fetchone()
    return int(db.execute("SELECT number FROM last_delta").fetchone()[0]) if has_any else 0


def note_applied(db: sqlite3.Connection, number: int) -> None:
    db.execute("CREATE TABLE IF NOT EXISTS last_delta (number INTEGER NOT NULL)")
    db.execute("REPLACE INTO last_delta (rowid, number) VALUES (1, ?)", (number,))


def absorb(db: sqlite3.Connection, database: Path) -> None:
    """For the writer of `database`: apply its deltas, and delete them."""
    if numbers(database):
        _apply(db, database)
        shutil.rmtree(f"{database}{SUFFIX}")


def up_to_date(database: Path) -> Path:
    """For a reader: the database itself or, if it has deltas, a copy in the user's cache that includes them."""
    copies = disk.cache_home() / "merged" / hashlib.sha256(os.fsencode(database.absolute())).hexdigest()[:32]
    while numbers(database):
        snapshot = stamp(database)[:-1]
        try:
            return _merge(database, copies / "-".join(map(str, snapshot)))
        except (OSError, sqlite3.DatabaseError):
            if stamp(database)[:-1] == snapshot:  # Or else a new snapshot has just taken the place of these files.
                raise
    shutil.rmtree(copies, ignore_errors=True)
    return database


def _merge(database: Path, home: Path) -> Path:
    if not (copy := home / database.name).exists():
        disk.make_cache_home()
        home.mkdir(parents=True, exist_ok=True)
        for older in set(home.parent.iterdir()) - {home}:
            shutil.rmtree(older, ignore_errors=True)
        with disk.locked(home, patience=_PATIENCE):
            if not copy.exists():
                _copy(database, copy)
    with closing(sqlite3.connect(copy, timeout=_PATIENCE)) as db:
        _apply(db, database)
    return copy


def _copy(database: Path, to: Path) -> None:
    """As files, since a shared folder may be read-only, or unable to hold SQLite's locks."""
    shutil.copyfile(database, draft := to.with_name(f"{uuid.uuid4().hex}.part"))
    with suppress(FileNotFoundError):  # A writer was killed as it absorbed the deltas.
        shutil.copyfile(f"{database}-wal", f"{draft}-wal")
    with closing(sqlite3.connect(draft)) as db:
        db.execute("PRAGMA journal_mode = WAL")
    draft.replace(to)


def _apply(db: sqlite3.Connection, database: Path) -> None:
    """In one transaction. The deltas already hold what the schema's triggers did, so those are set aside."""
    with db, tempfile.TemporaryDirectory(prefix="salticid-delta-") as scratch:
        db.execute("BEGIN IMMEDIATE")
        due = range(last_applied(db) + 1, max(numbers(database), default=0) + 1)
        if not due:
            return
        triggers = db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
        for name, _ in triggers:
            db.execute(f'DROP TRIGGER "{name}"')
        for number in due:
            _unpack(Path(name_of(str(database), number)), unpacked := Path(scratch, "delta"))
            with closing(sqlite3.connect(unpacked)) as delta:
                _copy_rows(delta, db)
        for _, definition in triggers:
            db.execute(definition)
        note_applied(db, due[-1])


def _unpack(delta: Path, to: Path) -> None:
    try:
        with gzip.open(delta) as packed, to.open("wb") as file:
            shutil.copyfileobj(packed, file)
    except (FileNotFoundError, EOFError, gzip.BadGzipFile, zlib.error):
        raise sqlite3.DatabaseError(f"{delta} is damaged or missing") from None


def _copy_rows(delta: sqlite3.Connection, db: sqlite3.Connection) -> None:
    for (table,) in delta.execute("SELECT DISTINCT name FROM changed").fetchall():
        rows = delta.execute(f'SELECT * FROM "of_{table}"')
        columns = [f'"{column}"' for column, *_ in rows.description]
        if columns[0] == '"rowid"':
            gone = delta.execute("SELECT id FROM changed WHERE name = ?", (table,))
            db.executemany(f'DELETE FROM "{table}" WHERE rowid = ?', gone)
        else:
            db.execute(f'DELETE FROM "{table}"')
        db.executemany(f'INSERT INTO "{table}" ({", ".join(columns)}) VALUES ({", ".join("?" * len(columns))})', rows)
