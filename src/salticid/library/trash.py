"""Removed entries, which wait in a table of the library's file until they are restored or the trash is emptied."""

import json
import sqlite3
import time
from typing import NamedTuple

from salticid.errors import UsageError
from salticid.library.entries import COLLECTION, LibraryEntry
from salticid.library.tree import Tree
from salticid.model import units

_FIELDS = ", ".join(LibraryEntry._fields)
_COLUMNS = f"{_FIELDS}, position, name"
# `top` is the entry that was named for removal. Its row has its `ancestry`, as JSON pairs of id and title.
# The table comes with the first removal. A Salticid that doesn't know it can still use the file, as no id is reused.
_SCHEMA = (
    f"CREATE TABLE IF NOT EXISTS trash ({_COLUMNS}, top, removed_at, ancestry)",
    "CREATE INDEX IF NOT EXISTS by_top ON trash (top)",
)
_BELOW = "WITH RECURSIVE below(id) AS (SELECT ?1 UNION SELECT entries.id FROM entries JOIN below ON parent = below.id)"


class Removal(NamedTuple):
    entry: LibraryEntry
    path: list[str]  # The titles of the collections that it was in.
    size: int  # How many entries went, itself included.
    removed_at: str


class Trash:
    def __init__(self, tree: Tree) -> None:
        self._tree, self._db = tree, tree.db

    def put(self, entry: LibraryEntry) -> int:
        """Remove an entry with all that is in it. Returns how many went."""
        db, ancestry = self._db, [(above.id, above.title) for above in self._tree.ancestry(entry.parent)]
        for statement in _SCHEMA:
            db.execute(statement)
        query = f"{_BELOW} INSERT INTO trash SELECT {_COLUMNS}, ?1, ?2, NULL FROM entries WHERE id IN below"
        db.execute(query, (entry.id, units.iso(time.time())))
        query = "UPDATE trash SET position = ?2, ancestry = ?3 WHERE top = ?1 AND id = ?1"
        db.execute(query, (entry.id, self._tree.position(entry), json.dumps(ancestry)))
        return db.execute("DELETE FROM entries WHERE id IN (SELECT id FROM trash WHERE top = ?)", (entry.id,)).rowcount

    def removals(self) -> list[Removal]:
        """The latest first."""
        size = "(SELECT count(*) FROM trash AS inner WHERE inner.top = trash.id)"
        rows = self._query(f"SELECT {_FIELDS}, ancestry, {size}, removed_at FROM trash WHERE id = top ORDER BY -rowid")
        return [
            Removal(LibraryEntry._make(fields), [title for _, title in json.loads(ancestry)], size, removed_at)
            for *fields, ancestry, size, removed_at in rows
        ]

    def restore(self, id: int | None) -> LibraryEntry:
        """Undo the removal of an entry, or the latest one."""
        tree, db = self._tree, self._db
        query = "SELECT id, kind, title, position, ancestry FROM trash WHERE id = top AND id = coalesce(?, id)"
        if not (found := self._query(f"{query} ORDER BY rowid DESC", id).fetchone()):
            raise UsageError("The trash is empty." if id is None else f"The trash does not list an entry {id}.")
        top, kind, title, position, ancestry = found
        parent = self._place(json.loads(ancestry))
        while kind == COLLECTION and tree.collection_named(parent, title):
            title += " (restored)"
        db.execute(f"INSERT INTO entries ({_COLUMNS}) SELECT {_COLUMNS} FROM trash WHERE top = ?", (top,))
        db.execute("DELETE FROM trash WHERE top = ?", (top,))
        return tree.move(top, parent, position, {"title": title})

    def empty(self) -> int:
        """Returns how many entries are gone for good."""
        self._db.execute("PRAGMA secure_delete = ON")  # Or their text would stay in the file's free pages.
        return max(0, self._query("DELETE FROM trash").rowcount)

    def _place(self, ancestry: list[tuple[int, str]]) -> int | None:
        """The collection that an entry was in, wherever it is now. Those that have gone since are made again."""
        parent = None
        last_kept = max((depth for depth, (id, _) in enumerate(ancestry) if self._tree.get(id)), default=0)
        for id, title in ancestry[last_kept:]:
            found = self._tree.get(id) or self._tree.collection_named(parent, title)
            parent = (found or self._tree.insert(parent, {"kind": COLLECTION, "title": title})).id
        return parent

    def _query(self, query: str, *values: object) -> sqlite3.Cursor:
        """With no table yet, it gives no rows."""
        exists = self._db.execute("SELECT 1 FROM sqlite_master WHERE name = 'trash'").fetchone()
        return self._db.execute(query, values) if exists else self._db.cursor()
