"""Checkpoints of a cluster's shards.

A worker copies the shards that have changed to `incoming`, and holds back receipts until that is done. The driver moves
the files into place, and answers no worker that it has given up. So the output is always an ordinary crawl folder, and
an old owner that comes back cannot write to it.
"""

import io
import os
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from salticid.engine.coordinator import Receipt, Report
from salticid.errors import Error
from salticid.store import folder, snapshots
from salticid.store.object_store import open_store
from salticid.store.replica import INCOMING, MARKER, Replica
from salticid.store.snapshots import Snapshots

_LEAST_INTERVAL = 5.0
_LEISURE = 15  # The time between checkpoints, over the time that one takes.


class Checkpoints:
    def __init__(self, replica: Replica, shards: list[int], commit: Callable[[str], None]) -> None:
        """`commit` has the driver put the files of a folder under `incoming` in their places."""
        self._replica, self._numbers, self._commit = replica, shards, commit
        self._shards: dict[int, _Source] = {}
        self._thread = ThreadPoolExecutor(1)
        self._saving: Future[None] | None = None
        self._held: list[Receipt] = []
        self._covered: list[Receipt] = []  # By the checkpoint that is under way.
        self._due = time.monotonic() + _LEAST_INTERVAL
        self._look_for_shards(is_saved=True)

    def gate(self, report: Report) -> None:
        """Just after a commit. A link is acknowledged only once it is in a checkpoint."""
        self._held, report.receipts = self._held + report.receipts, []
        if self._saving and self._saving.done():
            self._saving.result()
            self._saving, report.receipts, self._covered = None, self._covered, []
        is_waited_for = bool(self._held) and not report.is_fetching
        if not self._saving and (is_waited_for or time.monotonic() >= self._due):
            self._covered, self._held = self._held, []
            self._saving = self._thread.submit(self.save)
        report.busy = report.busy or bool(self._held or self._covered)

    def save(self) -> None:
        began, batch = time.monotonic(), f"{INCOMING}/{uuid.uuid4().hex}"
        self._look_for_shards(is_saved=False)
        finished = [shard.upload(self._replica, batch) for shard in self._shards.values() if shard.has_changed()]
        if finished:
            self._commit(batch)
        for file in (file for files in finished for file in files):
            file.unlink(missing_ok=True)  # It is fetched again if it is needed, so the disk holds little but databases.
        self._due = time.monotonic() + max(_LEAST_INTERVAL, _LEISURE * (time.monotonic() - began))

    def finish(self) -> None:
        """Once the engine has stopped."""
        if self._saving:
            self._saving.result()
        self.save()

    def close(self) -> None:
        self._thread.shutdown(wait=False)
        for shard in self._shards.values():
            shard.close()

    def _look_for_shards(self, is_saved: bool) -> None:
        for number in set(folder.existing_shards(self._replica.root)).intersection(self._numbers) - self._shards.keys():
            self._shards[number] = _Source(folder.shard_path(self._replica.root, number), is_saved)


class _Source(Snapshots):
    def __init__(self, path: Path, is_saved: bool) -> None:
        super().__init__(path)
        self._path, self._lengths = path, self.warc_lengths() if is_saved else {}
        if is_saved:
            self.has_changed()

    def upload(self, replica: Replica, batch: str) -> list[Path]:
        """The database as of its last commit, and the WARC files as long as it says. Gives those that are finished."""
        prefix, snapshot = f"{batch}/{self._path.relative_to(replica.root).as_posix()}", self._path / "snapshot.part"
        lengths = self.save(snapshot)
        grown = {name: length for name, length in lengths.items() if length > self._lengths.get(name, 0)}
        for name, source, length in [
            *((name, self._path / name, length) for name, length in grown.items()),
            (folder.DATABASE, snapshot, os.path.getsize(snapshot)),
        ]:
            with source.open("rb") as file:
                replica.store.write(f"{prefix}/{name}", file, length)
        snapshot.unlink()
        self._lengths = lengths
        return [self._path / name for name in list(lengths)[:-1] if name in grown]


_READY = "ready"
_DRIVER = f"{INCOMING}/driver"


class CheckpointManager:
    """The driver's side."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._replica = Replica(root) if (root / MARKER).exists() else None
        self.address = self._replica.address if self._replica else str(root.absolute())
        self._store, self._name = open_store(self.address), uuid.uuid4().hex.encode()

    def recover(self) -> None:
        """Finish the checkpoint that a killed driver was putting in place, and drop the others."""
        waiting = self._store.files(INCOMING)
        for name in waiting:
            if name.endswith(f"/{_READY}"):
                self._put_in_place(name.removesuffix(f"/{_READY}"))
        if waiting:
            self._store.remove(INCOMING)
            self.pull()

    def take(self) -> None:
        """Make the folder what workers start from."""
        snapshots.empty_logs(self._root)
        self._write(_DRIVER, self._name)
        self.push()

    def commit(self, batch: str) -> None:
        self._store.read(_DRIVER, driver := io.BytesIO())
        if driver.getvalue() != self._name:
            raise Error(f"Another Salticid has taken over {self.address}.")
        self._write(f"{batch}/{_READY}", b"")
        self._put_in_place(batch)

    def release(self) -> None:
        self._store.remove(INCOMING)
        self.pull()

    def push(self) -> None:
        if self._replica:
            self._replica.push()

    def pull(self) -> None:
        if self._replica:
            self._replica.pull()

    def _put_in_place(self, batch: str) -> None:
        """A database goes after the bytes that it points to."""
        names = [name for name in self._store.files(batch) if not name.endswith(f"/{_READY}")]
        for name in sorted(names, key=lambda name: name.endswith(folder.DATABASE)):
            self._store.move(name, name.removeprefix(f"{batch}/"))
        self._store.remove(batch)

    def _write(self, name: str, data: bytes) -> None:
        self._store.write(name, io.BytesIO(data), len(data))
