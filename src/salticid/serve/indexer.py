"""Keeps the search index and the catalogs up to date in a child process, so that the server is free to answer.

A revision is a number that changes whenever the folder does. The server sends the name of an index and the revision
that it wants. The child sends back its progress, and then that revision or an error.
"""

import os
import queue
import tempfile
import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from salticid.derived import caches
from salticid.errors import Error
from salticid.processes import Child, Parent, lower_priority
from salticid.reports.rows import Row
from salticid.search import database, vectors
from salticid.search.index import ProgressListener, bring_up_to_date
from salticid.serve.catalogs import CATALOGS
from salticid.store import last_run, updates
from salticid.store.reader import Reader, reading

INDEXES = (*CATALOGS, database.NAME, vectors.NAME)
_LITTLE, _PATIENCE = 2000, 10.0  # An answer waits for work on so many pages, for so many seconds.
_REPORT_EVERY = 0.2
_REST = 3  # While a crawl runs, an index rests for this many times as long as it had the CPU.
_AFTER_FAILURE = 5.0


@dataclass
class _Status:
    asked: int | None = None  # The revision that was last asked for.
    revision: int | None = None  # The revision that the index has.
    done: int = 0
    total: int = 0
    error: str | None = None


class Indexer:
    """The server's side. Any thread may call it."""

    def __init__(self, root: Path, model: str | None = None) -> None:
        """With no `model`, vectors wait until a search asks for them, and are then the default model's."""
        self._root, self._model, self._stack = root, model, ExitStack()
        is_writable = all(os.access(path, os.W_OK) or not path.exists() for path in (root, root / "index"))
        self.home = root if is_writable else Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
        self._statuses = {name: _Status() for name in INDEXES}
        self._changed = threading.Condition()
        self._child: Child | None = None
        self._is_closed = False

    def close(self) -> None:
        with self._changed:
            self._is_closed, child = True, self._child
            self._changed.notify_all()
        if child:
            child.close()  # Every index is written in transactions, so there is nothing to finish.
        self._stack.close()

    def catch_up(self, reader: Reader) -> list[Row]:
        """Ask for every index to be updated. Returns the progress of those that have much to do."""
        revision = _revision(reader)
        with self._changed:
            for name in INDEXES:
                if name != vectors.NAME or self._model:
                    self._ask(name, revision)
            busy = ((name, one) for name, one in self._statuses.items() if one.total > _LITTLE)
            return [Row(name=name.removeprefix("serve-"), done=one.done, total=one.total) for name, one in busy]

    def is_current(self, name: str, reader: Reader) -> bool:
        """Whether an index is up to date. It waits for a small update, unless a running crawl keeps adding to it."""
        revision, index = _revision(reader), self._statuses[name]

        def is_settled() -> bool:
            would_be_slow = bool(index.error) or index.total > _LITTLE or self._is_closed
            return index.revision == revision or index.asked != revision or would_be_slow

        is_idle = last_run.stop_reason(self._root) is not None
        with self._changed:
            if index.revision and self.home == self._root and not any(self.home.glob(f"index/{name}*.sqlite")):
                index.asked = index.revision = None
            self._ask(name, revision)
            self._changed.wait_for(is_settled, _PATIENCE if is_idle else 0)
            if index.error:
                raise Error(f"The index cannot be brought up to date. {index.error}")
            return index.revision == revision

    def discard(self, name: str) -> None:
        with self._changed:
            caches.Cache(self.home, name).discard()
            self._statuses[name].asked = self._statuses[name].revision = None

    def _ask(self, name: str, revision: int) -> None:
        if self._statuses[name].asked == revision or self._is_closed:
            return
        self._statuses[name].asked = revision
        if not self._child:
            self._child = Child(_maintain, self._root, self.home, self._model or "default")
            threading.Thread(target=self._listen, args=(self._child,), daemon=True).start()
        self._child.send((name, revision))

    def _listen(self, child: Child) -> None:
        try:
            for report in child:
                self._note(**report)
        finally:
            status = child.close()
            with self._changed:
                self._child = None
                for name, index in self._statuses.items():
                    if index.asked != index.revision:
                        self._note(name, error=f"Its process ended with status {status}.")

    def _note(
        self, name: str, done: int = 0, total: int = 0, revision: int | None = None, error: str | None = None
    ) -> None:
        with self._changed:
            index = self._statuses[name]
            index.done, index.total, index.error = done, total, error
            index.revision = revision or index.revision
            if error:
                index.asked = None  # The next request tries again.
            self._changed.notify_all()


def _revision(reader: Reader) -> int:
    return caches.digest(updates.positions(reader), reader.counts()["relevant", ""], reader.manifest.settings)


def _maintain(server: Parent, root: Path, home: Path, model: str) -> None:
    """Runs in the child, with a thread for each index."""
    lower_priority()  # The web page and a crawl come first.
    updaters = {name: _Updater(server, name) for name in INDEXES}
    for updater in updaters.values():
        threading.Thread(target=updater.run, args=(root, home, model), daemon=True).start()
    for name, revision in server:
        updaters[name].wanted.put(revision)


class _Updater(ProgressListener):
    def __init__(self, server: Parent, name: str) -> None:
        self._server, self._name, self._reported = server, name, 0.0
        self.wanted: queue.SimpleQueue[int] = queue.SimpleQueue()

    def run(self, root: Path, home: Path, model: str) -> None:
        while True:
            revision = self.wanted.get()
            while not self.wanted.empty():
                revision = self.wanted.get()
            began, self._reported = time.thread_time(), 0.0
            try:
                with reading(root) as reader:
                    if self._name in CATALOGS:
                        CATALOGS[self._name].bring_up_to_date(reader, home, self.progress)
                    elif home == root and self._name == vectors.NAME:
                        vectors.bring_up_to_date(reader, model, self)
                    elif home == root:
                        bring_up_to_date(reader, self)
            except Exception as error:  # The other indexes go on, and the screens that need this one say why not.
                self._report(error=str(error) or repr(error))
                time.sleep(_AFTER_FAILURE)
                continue
            self._report(revision=revision)
            rested = time.monotonic() + _REST * (time.thread_time() - began)
            while time.monotonic() < rested and last_run.stop_reason(root) is None:
                time.sleep(_REPORT_EVERY)

    def progress(self, done: int, total: int) -> None:
        if time.monotonic() > self._reported + _REPORT_EVERY:
            self._reported = time.monotonic()
            self._report(done=done, total=total)

    def _report(self, **facts: object) -> None:
        self._server.send({"name": self._name, **facts})
