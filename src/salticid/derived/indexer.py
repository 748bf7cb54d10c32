"""Keeps indexes up to date in a child process of low priority, so that a server or a crawl is free for its own work.

A revision is a number that changes whenever the folder does. The parent sends the name of an index and the revision
that it wants. The child sends back its progress, and then that revision or an error.
"""

import queue
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from salticid.processes import Child, Parent, lower_priority
from salticid.store import last_run
from salticid.store.reader import Reader, reading

Progress = Callable[[int, int], None]  # Is told how many pages are done, of how many.
Update = Callable[[Reader, Progress], bool | None]  # Runs in the child. True if it has left work for another call.

_REPORT_EVERY = 0.2
_REST = 3  # While a crawl runs, an index that is current rests for this many times as long as it had the CPU.
_AFTER_FAILURE = 5.0


@dataclass
class Status:
    asked: int | None = None  # The revision that was last asked for.
    revision: int | None = None  # The revision that the index has.
    done: int = 0
    total: int = 0
    error: str | None = None


class Indexer:
    """The parent's side. Any thread may call it. The child starts when it is first needed."""

    def __init__(self, root: Path, updates: Mapping[str, Update]) -> None:
        self.root, self._updates = root, updates
        self.statuses = {name: Status() for name in updates}
        self.changed = threading.Condition()  # Guards the statuses.
        self.is_closed = False
        self._child: Child | None = None

    def close(self) -> None:
        with self.changed:
            self.is_closed, child = True, self._child
            self.changed.notify_all()
        if child:
            child.close()  # Every index is written in transactions, so there is nothing to finish.

    def ask(self, name: str, revision: int) -> None:
        with self.changed:
            if self.statuses[name].asked == revision or self.is_closed:
                return
            self.statuses[name].asked = revision
            if not self._child:
                self._child = Child(_maintain, self.root, self._updates)
                threading.Thread(target=self._listen, args=(self._child,), daemon=True).start()
            self._child.send((name, revision))

    def _listen(self, child: Child) -> None:
        try:
            for report in child:
                self._note(**report)
        finally:
            status = child.close()
            with self.changed:
                self._child = None
                for name, index in self.statuses.items():
                    if index.asked != index.revision:
                        self._note(name, error=f"Its process ended with status {status}.")

    def _note(
        self,
        name: str,
        done: int = 0,
        total: int = 0,
        revision: int | None = None,
        error: str | None = None,
        has_more: bool = False,
    ) -> None:
        with self.changed:
            index = self.statuses[name]
            index.done, index.total, index.error = done, total, error
            index.revision = None if has_more else revision or index.revision
            if error or has_more:
                index.asked = None  # The next request tries again.
            self.changed.notify_all()


def _maintain(parent: Parent, root: Path, updates: Mapping[str, Update]) -> None:
    """Runs in the child, with a thread for each index."""
    lower_priority()
    updaters = {name: _Updater(parent, name) for name in updates}
    for name, updater in updaters.items():
        threading.Thread(target=updater.run, args=(root, updates[name]), daemon=True).start()
    for name, revision in parent:
        updaters[name].wanted.put(revision)


class _Updater:
    def __init__(self, parent: Parent, name: str) -> None:
        self._parent, self._name, self._reported = parent, name, 0.0
        self.wanted: queue.SimpleQueue[int] = queue.SimpleQueue()

    def run(self, root: Path, update: Update) -> None:
        while True:
            revision = self.wanted.get()
            while not self.wanted.empty():
                revision = self.wanted.get()
            began, self._reported = time.thread_time(), 0.0
            try:
                with reading(root) as reader:
                    has_more = bool(update(reader, self._progress))
            except Exception as error:  # The other indexes go on, and whoever needs this one says why not.
                self._report(error=str(error) or repr(error))
                time.sleep(_AFTER_FAILURE)
                continue
            self._report(revision=revision, has_more=has_more)
            rested = time.monotonic() + _REST * (time.thread_time() - began)
            while not has_more and time.monotonic() < rested and last_run.stop_reason(root) is None:
                time.sleep(_REPORT_EVERY)

    def _progress(self, done: int, total: int) -> None:
        if time.monotonic() > self._reported + _REPORT_EVERY:
            self._reported = time.monotonic()
            self._report(done=done, total=total)

    def _report(self, **facts: object) -> None:
        self._parent.send({"name": self._name, **facts})
