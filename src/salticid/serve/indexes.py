"""The indexes that the server answers from: the search index, the vectors and the catalogs."""

import os
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from salticid.derived import caches
from salticid.derived.indexer import Indexer, Progress
from salticid.errors import Error
from salticid.reports.rows import Row
from salticid.search import database, vectors
from salticid.search.index import ProgressListener, bring_up_to_date
from salticid.serve.catalogs import CATALOGS, GAPS
from salticid.store import last_run, updates
from salticid.store.reader import Reader

INDEXES = (*CATALOGS, database.NAME, vectors.NAME)
_LITTLE, _PATIENCE = 2000, 10.0  # An answer waits for work on so many pages, for so many seconds.


class Indexes(Indexer):
    def __init__(self, root: Path, model: str | None = None) -> None:
        """With no `model`, vectors wait until a search asks for them, and are then the default model's."""
        self._model, self._stack = model, ExitStack()
        is_writable = all(os.access(path, os.W_OK) or not path.exists() for path in (root, root / "index"))
        self.home = root if is_writable else Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
        super().__init__(root, {name: partial(_update, name, self.home, model or "default") for name in INDEXES})

    def close(self) -> None:
        super().close()
        self._stack.close()

    def catch_up(self, reader: Reader) -> list[Row]:
        """Ask for the indexes to be updated, but for the costly ones that wait until they are needed.

        Returns the progress of those that have much to do.
        """
        revision = _revision(reader)
        with self.changed:
            for name in INDEXES:
                if name != GAPS.name and (name != vectors.NAME or self._model):
                    self.ask(name, revision)
            busy = ((name, one) for name, one in self.statuses.items() if one.total > _LITTLE)
            return [Row(name=name.removeprefix("serve-"), done=one.done, total=one.total) for name, one in busy]

    def is_current(self, name: str, reader: Reader) -> bool:
        """Whether an index is up to date. It waits for a small update, unless a running crawl keeps adding to it."""
        revision, index = _revision(reader), self.statuses[name]

        def is_settled() -> bool:
            would_be_slow = bool(index.error) or index.total > _LITTLE or self.is_closed
            return index.revision == revision or index.asked != revision or would_be_slow

        is_idle = last_run.stop_reason(self.root) is not None
        with self.changed:
            if index.revision and self.home == self.root and not any(self.home.glob(f"index/{name}*.sqlite")):
                index.asked = index.revision = None
            self.ask(name, revision)
            self.changed.wait_for(is_settled, _PATIENCE if is_idle else 0)
            if index.error:
                raise Error(f"The index cannot be brought up to date. {index.error}")
            return index.revision == revision

    def discard(self, name: str) -> None:
        with self.changed:
            caches.Cache(self.home, name).discard()
            self.statuses[name].asked = self.statuses[name].revision = None


def _revision(reader: Reader) -> int:
    return caches.digest(updates.positions(reader), reader.counts()["relevant", ""], reader.manifest.settings)


def _update(name: str, home: Path, model: str, reader: Reader, progress: Progress) -> None:
    if name in CATALOGS:
        CATALOGS[name].bring_up_to_date(reader, home, progress)
    elif home == reader.root and name == vectors.NAME:
        vectors.bring_up_to_date(reader, model, _Relay(progress))
    elif home == reader.root:
        bring_up_to_date(reader, _Relay(progress))


class _Relay(ProgressListener):
    def __init__(self, tell: Progress) -> None:
        self._tell = tell

    def progress(self, done: int, total: int) -> None:
        self._tell(done, total)
