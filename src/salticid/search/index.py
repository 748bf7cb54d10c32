"""Gives a query an index that is current: updated if need be, and built again if it is missing, old or damaged.

Nothing stays open between queries, so any thread or process may ask at any time.
"""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from typing import Any, NamedTuple, TypeVar

import orjson
from isal import isal_zlib

from salticid.derived import caches
from salticid.search import database
from salticid.search.columns import Columns
from salticid.search.database import State
from salticid.store import updates
from salticid.store.reader import Reader

T = TypeVar("T")

# For each section of a document: where it starts in the text, its headings, and its fragment.
Outline = Sequence[tuple[int, Sequence[str], str | None]]
NO_OUTLINE: Outline = [(0, (), None)]

_MOST_DELETED = 10_000  # With more rows than this out of use, and more than are in use, it is better to start again.
_WAITING = "Waiting for another search, which is updating the index."


class ProgressListener:
    """Is told how an update of the index goes. This base class ignores it."""

    def progress(self, done: int, total: int) -> None:
        pass

    def embedding(self, done: int, total: int) -> None:
        self.progress(done, total)

    def finish(self) -> None:
        pass

    def notice(self, message: str) -> None:
        pass


SILENT = ProgressListener()


class Index(NamedTuple):
    """A snapshot of the index, which later updates do not change."""

    reader: Reader
    db: sqlite3.Connection
    state: State
    columns: Columns
    is_current: bool

    def document(self, row: int) -> tuple[int, int, dict[str, Any]]:
        """The shard and the fetch that a document came from, and what was kept of it."""
        found = self.db.execute("SELECT shard, origin, details FROM documents WHERE row = ?", (row,)).fetchone()
        if not found:
            raise database.Damaged
        return found[0], found[1], orjson.loads(isal_zlib.decompress(database.verified(found[2])))


# Both are for the generation that was last used.
_columns: dict[str, Columns] = {}
_current_at: dict[str, str] = {}  # The shards' `file_stamp` when the index was last found to be current.


def with_index(reader: Reader, ask: Callable[[Index], T], watcher: ProgressListener = SILENT, update: bool = True) -> T:
    """Call `ask` with the index. Without `update` the index is taken as it is, which never takes long."""
    cache = database.cache_of(reader)
    try:
        with ExitStack() as stack:
            return ask(_open(reader, stack, cache.read(), watcher, update))
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if not caches.is_damage(error):
            raise
    updates.positions(reader)  # If it is a shard that is damaged, this says so and the index stays.
    watcher.notice("The search index is damaged, and will be built again.")
    discard(reader, watcher)
    with ExitStack() as stack:
        return ask(_open(reader, stack, cache.empty(), watcher, update))


def bring_up_to_date(reader: Reader, watcher: ProgressListener = SILENT) -> None:
    with_index(reader, lambda _: None, watcher)


def advance(reader: Reader, most: int) -> bool:
    """Index up to `most` more requests of a running crawl, with no notices. True if others are left."""
    cache = database.cache_of(reader)
    with closing(cache.read()) as db:
        if caches.positions(db) == updates.positions(reader):
            return False
    from salticid.search import updater

    with cache.updating(reader, is_worth_keeping=_is_compact) as db:
        return updater.update(reader, db, SILENT.progress, most)


def discard(reader: Reader, watcher: ProgressListener) -> None:
    if (cache := database.cache_of(reader)).is_writable():
        with cache.locked(partial(watcher.notice, _WAITING)):
            cache.discard()


def _open(reader: Reader, stack: ExitStack, db: sqlite3.Connection, watcher: ProgressListener, update: bool) -> Index:
    stack.callback(db.close)
    cache, state, positions = database.cache_of(reader), State.load(db), caches.positions(db)
    is_current = _is_current(reader, state, positions) and not caches.is_repaired(reader, db)
    is_usable = is_current or caches.can_go_on(reader, db)
    if is_current or (is_usable and not update):
        return _snapshot(reader, db, is_current)
    if update and cache.is_writable():
        db.close()
        with cache.updating(reader, partial(watcher.notice, _WAITING), _is_compact) as written:
            _update(reader, written, watcher)
            db = stack.enter_context(closing(cache.read()))
        return _snapshot(reader, db, True)
    copy = stack.enter_context(closing(cache.empty()))
    if is_usable:
        db.backup(copy)
    if update:
        watcher.notice(f"{reader.root} cannot be written, so the index is updated for this search only.")
        _update(reader, copy, watcher)
    return _snapshot(reader, copy, update)


def _update(reader: Reader, db: sqlite3.Connection, watcher: ProgressListener) -> None:
    from salticid.search import updater  # Extraction is slow to import, and most searches need none.

    updater.update(reader, db, watcher.progress)
    watcher.finish()


def _snapshot(reader: Reader, db: sqlite3.Connection, is_current: bool) -> Index:
    global _columns
    state = State.load(db)
    columns = _columns.get(state.generation) or Columns(db)
    _columns = {state.generation: columns}
    return Index(reader, db, state, columns, is_current)


def _is_current(reader: Reader, state: State, positions: dict[int, updates.Position]) -> bool:
    global _current_at
    stamp = updates.file_stamp(reader.root)
    if state.needs_ranking:
        return False
    if stamp is None or stamp != _current_at.get(state.generation):
        if positions != updates.positions(reader):
            return False
        _current_at = {state.generation: stamp} if stamp else {}
    return True


def _is_compact(db: sqlite3.Connection) -> bool:
    state = State.load(db)
    return state.deleted <= max(_MOST_DELETED, state.ranked + state.unranked)
