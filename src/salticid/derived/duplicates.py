"""Duplicates: pages that add no text to another, since their title and main text are the same. Numbers count."""

import math
import sqlite3
from collections.abc import Iterator

from salticid.derived.caches import temporary_database
from salticid.store import history
from salticid.store.reader import Reader, Version

_SCHEMA = "CREATE TABLE IF NOT EXISTS originals (content PRIMARY KEY, name UNIQUE) WITHOUT ROWID"


def by_precedence(reader: Reader, as_of: float | None = None) -> Iterator[Version]:
    """The pages, each before its duplicates: oldest first, but those that have moved or are marked noindex last."""
    moved = {url for url, since in history.moved(reader).items() if since <= (math.inf if as_of is None else as_of)}
    last = []
    for version in reader.versions(as_of):
        if version.url in moved or "noindex" in version.flags:
            last.append((version.url in moved, version.fetched_at, version.shard, version.fetch))
        else:
            yield version
    yield from filter(None, (reader.version(shard, fetch) for _, _, shard, fetch in sorted(last)))


class DuplicateIndex:
    """The first page that had each content. They are kept in `db`, or in a temporary database."""

    def __init__(self, db: sqlite3.Connection | None = None) -> None:
        self._db = db or temporary_database("")
        self._db.execute(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def forget(self, name: str) -> None:
        self._db.execute("DELETE FROM originals WHERE name = ?", (name,))

    def original_of(self, name: str, content: int) -> str | None:
        """The name of the earlier page with this digest of its content. With none, this one becomes the original."""
        if first := self._db.execute("SELECT name FROM originals WHERE content = ?", (content,)).fetchone():
            return None if first[0] == name else str(first[0])
        self._db.execute("REPLACE INTO originals VALUES (?, ?)", (content, name))
        return None
