"""Gives a query an index that is current: updated if need be, and built again if it is missing, old or damaged.

Nothing stays open between queries, so any thread or process may ask at any time.
"""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from salticid.derived import caches
from salticid.extract import words
from salticid.forum.options import ForumOptions
from salticid.search import database, news
from salticid.search.columns import Columns
from salticid.search.database import State
from salticid.search.news import Mark
from salticid.store.reader import Reader
from salticid.version import __version__

T = TypeVar("T")

_MOST_RETIRED = 10_000  # With more rows than this out of use, and more than are in use, it is better to start again.
_PATIENCE = 2.0  # Seconds that another update may take before the wait is explained.
_NO_DAMAGE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_NOMEM", "SQLITE_INTERRUPT")


class Watcher:
    """Is told how an update goes. This one ignores it."""

    def progress(self, done: int, total: int) -> None:
        pass

    def finish(self) -> None:
        pass

    def notice(self, message: str) -> None:
        pass


SILENT = Watcher()


class Index(NamedTuple):
    """One edition of the index, whatever is written meanwhile."""

    reader: Reader
    db: sqlite3.Connection
    state: State
    columns: Columns
    is_current: bool


# Both are for the edition that was last used.
_remembered: dict[str, Columns] = {}
_current_at: dict[str, int] = {}  # The stillness of the shards when it was found to have all that they had.


def consult(reader: Reader, ask: Callable[[Index], T], watcher: Watcher = SILENT, update: bool = True) -> T:
    """Without `update` the index is taken as it is, which never takes long."""
    try:
        with ExitStack() as stack:
            return ask(_open(reader, stack, _for_reading(reader.root), watcher, update))
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if getattr(error, "sqlite_errorname", "").startswith(_NO_DAMAGE):
            raise
    news.marks(reader)  # If it is a shard that is damaged, this says so and the index stays.
    watcher.notice("The search index is damaged, and will be built again.")
    discard(reader, watcher)
    with ExitStack() as stack:
        return ask(_open(reader, stack, caches.temporary_database(""), watcher, update))


def bring_up_to_date(reader: Reader, watcher: Watcher = SILENT) -> None:
    consult(reader, lambda _: None, watcher)


def discard(reader: Reader, watcher: Watcher) -> None:
    if _is_writable(reader.root):
        with _locked(reader.root, watcher):
            caches.discard(reader.root, database.NAME)


def _open(reader: Reader, stack: ExitStack, db: sqlite3.Connection, watcher: Watcher, update: bool) -> Index:
    stack.callback(db.close)
    db.execute("BEGIN")
    state = State.load(db)
    is_current = _is_current(state, reader)
    is_usable = is_current or _fits(state, reader)
    if is_current or (is_usable and not update):
        return Index(reader, db, state, _columns(db, state.edition), is_current)
    if update and _is_writable(reader.root):
        db.close()
        with _locked(reader.root, watcher):
            db = stack.enter_context(closing(_for_writing(reader)))
            _update(reader, db, watcher)
    else:
        saved, db = db, stack.enter_context(closing(caches.temporary_database("")))
        if is_usable:
            saved.backup(db)
        else:
            database.create(db, _recipe(reader))
        if update:
            watcher.notice(f"{reader.root} cannot be written, so the index is updated for this search only.")
            _update(reader, db, watcher)
    db.execute("BEGIN")
    state = State.load(db)
    return Index(reader, db, state, _columns(db, state.edition), update)


def _update(reader: Reader, db: sqlite3.Connection, watcher: Watcher) -> None:
    from salticid.search import updating  # Extraction is slow to import, and most searches need none.

    updating.update(reader, db, watcher.progress)
    watcher.finish()


def _columns(db: sqlite3.Connection, edition: str) -> Columns:
    global _remembered
    columns = _remembered.get(edition) or Columns(db)
    _remembered = {edition: columns}
    return columns


def _recipe(reader: Reader) -> int:
    """Any release may extract better, so each builds the index again. The texts are kept unless they would change."""
    return caches.digest(__version__, words.VERSION, ForumOptions.of(reader.manifest.settings).forum)


def _is_current(state: State, reader: Reader) -> bool:
    global _current_at
    stillness = news.stillness(reader.root)
    if state.recipe != _recipe(reader) or state.needs_ranking:
        return False
    if stillness is None or stillness != _current_at.get(state.edition):
        if state.marks != {str(shard): list(mark) for shard, mark in news.marks(reader).items()}:
            return False
        _current_at = {state.edition: stillness} if stillness else {}
    return True


def _fits(state: State, reader: Reader) -> bool:
    """Whether the index was made by this program from these shards."""
    marks = {int(shard): Mark._make(mark) for shard, mark in state.marks.items()}
    return state.recipe == _recipe(reader) and news.has_passed(reader, marks)


def _for_reading(root: Path) -> sqlite3.Connection:
    """An empty database if there is no index."""
    address = database.path_in(root).resolve().as_uri()
    for how in ("mode=rw", "mode=ro&immutable=1"):  # On a read-only disk SQLite can make no lock file, nor needs one.
        with suppress(sqlite3.OperationalError), ExitStack() as stack:
            db = stack.enter_context(closing(sqlite3.connect(f"{address}?{how}", uri=True, timeout=30)))
            db.execute("PRAGMA user_version")
            db.execute("PRAGMA cache_size = 32")  # Pages. Few are read twice, and reusing their memory is quicker.
            stack.pop_all()
            return db
    return caches.temporary_database("")


def _for_writing(reader: Reader) -> sqlite3.Connection:
    """The caller has the lock. Whoever had it before may have done some of the work, or all."""
    with closing(_for_reading(reader.root)) as db:
        state = State.load(db)
    is_new = not _fits(state, reader) or state.retired > max(_MOST_RETIRED, state.ranked + state.unranked)
    if is_new:
        caches.discard(reader.root, database.NAME)
    db = sqlite3.connect(database.path_in(reader.root), timeout=30)
    db.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -64000;"
        "PRAGMA journal_size_limit = 64000000"
    )
    if is_new:
        database.create(db, _recipe(reader))
    return db


def _is_writable(root: Path) -> bool:
    path = database.path_in(root)
    try:
        path.parent.mkdir(exist_ok=True)
    except OSError:
        return False
    return os.access(path.parent, os.W_OK) and (os.access(path, os.W_OK) or not path.exists())


@contextmanager
def _locked(root: Path, watcher: Watcher) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(database.path_in(root).with_suffix(".lock"))
    try:
        lock.acquire(timeout=_PATIENCE)
    except Timeout:
        watcher.notice("Waiting for another search, which is updating the index.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
