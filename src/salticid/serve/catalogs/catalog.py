"""A catalog's file: read as it is, brought up to date by one writer, and made again if it is old or damaged."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from salticid.derived import caches
from salticid.forum.options import ForumOptions
from salticid.reports.rows import Row
from salticid.search import news
from salticid.search.news import Mark
from salticid.store.reader import Reader
from salticid.version import __version__

Progress = Callable[[int, int], None]

_MARKS = "CREATE TABLE marks (shard INTEGER PRIMARY KEY, fetch, fetched_at, apps);"


class Update(NamedTuple):
    """What a catalog has to take in: each shard's life from one mark to another."""

    reader: Reader
    db: sqlite3.Connection
    before: dict[int, Mark]
    after: dict[int, Mark]
    progress: Progress

    @property
    def fetches(self) -> int:
        return sum(mark.fetch - self.before[shard].fetch for shard, mark in self.after.items())

    @property
    def has_explored(self) -> bool:
        return any(mark.apps != self.before[shard].apps for shard, mark in self.after.items())

    def reach(self, shard: int, fetch: int) -> None:
        """Commit what is done so far, so that screens show it and a kill does not lose it."""
        mark = news.mark_at(self.reader.database(shard), fetch, self.before[shard])
        self.db.execute("REPLACE INTO marks VALUES (?,?,?,?)", (shard, *mark))
        self.db.commit()


class Catalog(NamedTuple):
    name: str
    schema: str
    update: Callable[[Update], None]

    def open(self, reader: Reader, home: Path) -> sqlite3.Connection:
        """One edition of it, whatever is written meanwhile. It is empty if there is none yet."""
        if (path := caches.path(home, self.name)).exists():
            db = sqlite3.connect(path, timeout=10)
            try:
                db.execute("BEGIN")
                if db.execute("PRAGMA user_version").fetchone()[0] == self._recipe(reader):
                    return db
            except sqlite3.DatabaseError:
                db.close()
                raise
            db.close()
        return caches.temporary_database(self.schema)

    def bring_up_to_date(self, reader: Reader, home: Path, progress: Progress) -> None:
        path = caches.path(home, self.name)
        path.parent.mkdir(exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not (marks := self._marks(reader, home)):
                caches.discard(home, self.name)
            with closing(sqlite3.connect(path, timeout=10)) as db:
                db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32000")
                if not marks:
                    recipe = f"PRAGMA user_version = {self._recipe(reader)};"
                    db.executescript(f"BEGIN; {_MARKS} {self.schema}; {recipe} COMMIT")
                after = news.marks(reader)
                self.update(Update(reader, db, {shard: marks.get(shard, Mark()) for shard in after}, after, progress))
                db.executemany("REPLACE INTO marks VALUES (?,?,?,?)", [(shard, *mark) for shard, mark in after.items()])
                db.commit()

    def _marks(self, reader: Reader, home: Path) -> dict[int, Mark]:
        """How far it has read each shard. Empty unless this program made it from these shards."""
        try:
            with closing(self.open(reader, home)) as db:
                marks = {shard: Mark._make(mark) for shard, *mark in db.execute("SELECT * FROM marks")}
        except sqlite3.DatabaseError:
            return {}
        return marks if news.has_passed(reader, marks) else {}

    def _recipe(self, reader: Reader) -> int:
        settings = reader.manifest.settings
        return caches.digest(__version__, self.schema, ForumOptions.of(settings).forum, settings.select) % 2**31


def select(db: sqlite3.Connection, query: str, *values: Any) -> list[Row]:
    cursor = db.execute(query, values)
    names = [column[0] for column in cursor.description]
    return [Row(zip(names, row, strict=True)) for row in cursor]


def count(db: sqlite3.Connection, rows: str, *values: Any) -> int:
    return int(db.execute(f"SELECT count(*) FROM {rows}", values).fetchone()[0])
