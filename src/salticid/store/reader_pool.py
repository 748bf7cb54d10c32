"""Readers that are kept between requests, since opening the shards costs more than most answers."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from salticid.store import folder
from salticid.store.reader import Reader

_KEPT = 6  # As many as a browser asks at once.


class _Kept(Reader):
    """A reader of the shards that the folder had when it was opened, and does not look for more."""

    def __init__(self, root: Path, shards: list[int], stamp: object) -> None:
        super().__init__(root)
        self._shards, self.stamp = shards, stamp

    def databases(self) -> dict[int, sqlite3.Connection]:
        return {number: self.database(number) for number in self._shards}


class ReaderPool:
    """Lends readers to any thread."""

    def __init__(self, root: Path) -> None:
        self._root, self._idle, self._lock = root, list[_Kept](), threading.Lock()

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    @contextmanager
    def lend(self) -> Iterator[Reader]:
        reader = self._take()
        try:
            yield reader
        except BaseException:
            reader.close()
            raise
        with self._lock:
            # A cluster's checkpoint replaces a database, which is best not held open meanwhile.
            if len(self._idle) < _KEPT and not reader.manifest.settings.cluster:
                self._idle.append(reader)
            else:
                reader.close()

    def _take(self) -> _Kept:
        shards = folder.existing_shards(self._root)
        stamp = self._stamp(shards)
        with self._lock:
            while self._idle:
                if (reader := self._idle.pop()).stamp == stamp:
                    return reader
                reader.close()
        return _Kept(self._root, shards, stamp)

    def _stamp(self, shards: list[int]) -> object:
        """A value that changes when an open reader would no longer see the folder as it is."""
        if not (manifest := self._root / folder.MANIFEST).exists():
            return None
        # An open database follows its writer, unless the folder is read-only and so gave it no lock file.
        follows = os.access(self._root, os.W_OK)
        files = (os.stat(folder.shard_path(self._root, number) / folder.DATABASE) for number in shards)
        saved = manifest.stat()
        return saved.st_ino, saved.st_mtime_ns, [(file.st_ino, follows or file.st_mtime_ns) for file in files]
