"""A worker's side of checkpoints: copy the shards that have changed, and hold back receipts until that is done."""

import os
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from salticid.engine.coordinator import Receipt, Report
from salticid.store import folder
from salticid.store.replica import INCOMING, Replica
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
