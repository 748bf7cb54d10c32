"""The file `library.sqlite`. Nothing here recurses, so collections nest to any depth."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from salticid.errors import Error, UsageError
from salticid.library.entries import COLLECTION, Fields, LibraryEntry
from salticid.model import units

Where = int | str | None  # An id, a path of titles such as `Spiders/Eyes`, or None for the top.

_FORMAT = 1
_MOST_PARTS = 20  # Of one title, between its slashes.
_SCHEMA = (
    """CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, parent INTEGER REFERENCES entries, kind TEXT NOT NULL,
        title TEXT NOT NULL, url TEXT, report TEXT, image TEXT, author TEXT, added_at TEXT NOT NULL,
        position INTEGER NOT NULL,
        name TEXT NOT NULL  -- The title, without its case.
    )""",
    "CREATE INDEX in_order ON entries (parent, position)",
    "CREATE INDEX by_name ON entries (parent, name)",
    "CREATE INDEX by_url ON entries (url, parent)",
    f"PRAGMA user_version = {_FORMAT}",
)
_SELECT = f"SELECT {', '.join(LibraryEntry._fields)} FROM entries"


@contextmanager
def transaction(path: Path, writing: bool) -> Iterator["Tree"]:
    """Commits unless the block raises. Reading creates no file."""
    try:
        with closing(sqlite3.connect(path if writing or path.exists() else ":memory:", timeout=30)) as db:
            db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            (format,) = db.execute("PRAGMA user_version").fetchone()
            if format > _FORMAT:
                raise Error(f"{path} has format {format}, newer than this Salticid's {_FORMAT}. Upgrade Salticid.")
            for statement in () if format else _SCHEMA:
                db.execute(statement)
            yield Tree(db)
            db.commit()
    except sqlite3.DatabaseError as error:
        raise Error(f"Cannot {'change' if writing else 'read'} {path}: {error}. It is left as it was.") from error


class Tree:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def _select(self, condition: str, *values: object) -> list[LibraryEntry]:
        return list(map(LibraryEntry._make, self.db.execute(f"{_SELECT} WHERE {condition}", values)))

    def get(self, id: int) -> LibraryEntry | None:
        return next(iter(self._select("id = ?", id)), None)

    def position(self, entry: LibraryEntry) -> int:
        """In its collection, from 1."""
        query = (
            "SELECT count(*) FROM entries WHERE parent IS ? AND position <= (SELECT position FROM entries WHERE id = ?)"
        )
        return int(self.db.execute(query, (entry.parent, entry.id)).fetchone()[0])

    def children(self, parent: int | None, limit: int | None = None, offset: int = 0) -> list[LibraryEntry]:
        return self._select(
            "parent IS ? ORDER BY position LIMIT ? OFFSET ?", parent, -1 if limit is None else limit, offset
        )

    def size(self, parent: int | None) -> int:
        return int(self.db.execute("SELECT count(*) FROM entries WHERE parent IS ?", (parent,)).fetchone()[0])

    def walk(self, top: int | None) -> Iterator[tuple[int, LibraryEntry]]:
        """Everything below a collection in reading order, each with its depth there."""
        waiting = [(0, entry) for entry in reversed(self.children(top))]
        while waiting:
            depth, entry = waiting.pop()
            yield depth, entry
            if entry.kind == COLLECTION:
                waiting += [(depth + 1, child) for child in reversed(self.children(entry.id))]

    def ancestry(self, id: int | None) -> list[LibraryEntry]:
        """From the top down to an entry."""
        found = []
        while id is not None:
            found += self._select("id = ?", id)
            id = found[-1].parent
        return found[::-1]

    def named(self, parent: int | None, title: str) -> list[LibraryEntry]:
        return self._select("parent IS ? AND name = ? ORDER BY position", parent, title.casefold())

    def collection_named(self, parent: int | None, title: str) -> LibraryEntry | None:
        return next((one for one in self.named(parent, title) if one.kind == COLLECTION), None)

    def pointer_to(self, parent: int | None, url: str) -> LibraryEntry | None:
        return next(iter(self._select("url = ? AND parent IS ?", url, parent)), None)

    def find(self, where: Where, make: bool = False) -> LibraryEntry | None:
        """Resolve an id or a path. None is the top. With `make`, missing collections on the path are created."""
        typed = "" if where is None else " ".join(str(where).split())
        number = typed.removeprefix("id:")
        is_number = number.isascii() and number.isdigit() and len(number) < 19
        by_id = self._select("id = ?", int(number)) if is_number else []
        if is_number and (isinstance(where, int) or number != typed or by_id):
            if not by_id:
                raise UsageError(f"The library has no entry {number}.")
            if number == where and self.named(None, number) not in ([], by_id):
                raise UsageError(f"{number} is both an id and a title. Say id:{number} or /{number}.")
            return by_id[0]
        return self._follow(typed.split("/"), make)

    def _follow(self, parts: list[str], make: bool) -> LibraryEntry | None:
        entry = None
        while parts:
            parent, title = entry.id if entry else None, parts[0].strip()
            found, length = self._step(parent, parts, make)
            parts = parts[length:]
            if len(found) > 1:
                ids = ", ".join(str(one.id) for one in found[:10])
                raise UsageError(f"Several entries are called {found[0].title!r}. Give one's id: {ids}.")
            if found:
                entry = found[0]
            elif title and make:
                entry = self.insert(parent, {"kind": COLLECTION, "title": title})
            elif title:
                raise UsageError(f"{f'The collection {entry.title!r}' if entry else 'The library'} has no {title!r}.")
        return entry

    def _step(self, parent: int | None, parts: list[str], make: bool) -> tuple[list[LibraryEntry], int]:
        """The entries that the start of a path names, and how many parts that takes: a title may have slashes."""
        for length in range(1, min(len(parts), _MOST_PARTS) + 1):
            named = self.named(parent, "/".join(parts[:length]).strip())
            if collections := [one for one in named if one.kind == COLLECTION]:
                return collections, length
            if named and not make and not any(parts[length:]):
                return named, length
        return [], 1

    def insert(self, parent: int | None, fields: Fields) -> LibraryEntry:
        query = (
            "INSERT INTO entries (parent, kind, title, name, added_at, position) VALUES"
            " (?1, ?2, '', '', ?3, (SELECT coalesce(max(position), 0) + 1 FROM entries WHERE parent IS ?1))"
        )
        id = self.db.execute(query, (parent, fields["kind"], units.iso(time.time()))).lastrowid
        return self.change(id or 0, fields)

    def change(self, id: int, fields: Fields) -> LibraryEntry:
        if title := fields.get("title"):
            fields = {**fields, "name": title.casefold()}
        if fields:
            settings = ", ".join(f"{name} = ?" for name in fields)
            self.db.execute(f"UPDATE entries SET {settings} WHERE id = ?", (*fields.values(), id))
        return self._checked(id)

    def move(self, id: int, parent: int | None, position: int | None, fields: Fields) -> LibraryEntry:
        """Its fields change in the same step, so a collection's title needs to be free only where it arrives."""
        query = "SELECT id FROM entries WHERE parent IS ? AND id != ? ORDER BY position"
        order = [sibling for (sibling,) in self.db.execute(query, (parent, id))]
        order.insert(len(order) if position is None else min(position - 1, len(order)), id)
        rows = [(parent, place, one) for place, one in enumerate(order, 1)]
        self.db.executemany("UPDATE entries SET parent = ?, position = ? WHERE id = ?", rows)
        return self.change(id, fields)

    def _checked(self, id: int) -> LibraryEntry:
        """An entry as it now is. Raises if a sibling collection has its title, since a path must name only one."""
        (entry,) = self._select("id = ?", id)
        namesakes = self.named(entry.parent, entry.title) if entry.kind == COLLECTION else []
        if sum(one.kind == COLLECTION for one in namesakes) > 1:
            raise UsageError(f"There is already a collection called {entry.title!r} in that place.")
        return entry
