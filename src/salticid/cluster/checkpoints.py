"""A worker's checkpoints.

It uploads what is new in its shards to `incoming`, has the driver put that in place (`manager`), and holds back
receipts until then. It goes as deltas, so its cost does not grow with the crawl. A file is stored whole again once its
deltas would take longer to restore than it does.
"""

import shutil
import time
import uuid
from collections import Counter
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from salticid.engine.coordinator import Receipt, Report
from salticid.store import deltas, folder
from salticid.store.object_store import S3
from salticid.store.replica import INCOMING, Replica, present
from salticid.store.snapshots import Snapshots

_LEAST_INTERVAL, _LONGEST_INTERVAL = 5.0, 30.0
_LEISURE = 5  # The time between checkpoints, over the time that one takes.
_TRANSFERS = 8  # At once, since on a slow link each is mostly waiting.
# What restoring a delta costs, in bytes of a whole file: the least for any, and for each byte of compressed rows.
_LEAST_COST, _COST_OF_ROWS = 64 << 10, 8


class Checkpoints:
    def __init__(self, replica: Replica, commit: Callable[[str], None]) -> None:
        """`commit` has the driver put the files of a folder under `incoming` in their places."""
        self._replica, self._commit = replica, commit
        self._numbers: Collection[int] = ()
        self._shards: dict[int, _Shard] = {}
        self._thread, self._transfers = ThreadPoolExecutor(1), ThreadPoolExecutor(_TRANSFERS)
        self._saving: Future[None] | None = None
        self._held: list[Receipt] = []
        self._covered: list[Receipt] = []  # By the checkpoint that is under way.
        self._due = 0.0

    def restore(self, numbers: Collection[int], kept: Collection[int] = ()) -> None:
        """Make these shards the replica's. Those that are `kept` are there already, and have been saved."""
        root = self._replica.root
        for number in self._shards.keys() - set(kept):
            self._shards.pop(number).snapshots.close()
        for number in set(folder.existing_shards(root)) - set(kept):
            shutil.rmtree(folder.shard_path(root, number))
        wanted = sorted(set(numbers) - set(kept))
        for number, shard in zip(wanted, self._transfers.map(self._download, wanted), strict=True):
            if shard:
                self._shards[number] = shard
        self._numbers, self._due = numbers, time.monotonic() + _LEAST_INTERVAL

    def gate(self, report: Report) -> None:
        """Just after a commit. A link is acknowledged only once it is in a checkpoint."""
        self._held, report.receipts = self._held + report.receipts, []
        if self._saving and self._saving.done():
            self._saving.result()
            self._saving, report.receipts, self._covered = None, self._covered, []
        is_waited_for = bool(self._held) and not report.is_fetching
        if not self._saving and (is_waited_for or time.monotonic() >= self._due):
            self._covered, self._held = self._held, []
            self._track()
            self._saving = self._thread.submit(self._save, False)
        report.busy = report.busy or bool(self._held or self._covered)

    def finish(self, is_last: bool) -> None:
        """A checkpoint while the engine is not running. The last of a run leaves an ordinary folder, with no deltas."""
        saving, self._saving, self._held, self._covered = self._saving, None, [], []
        if saving:
            saving.result()
        self._track()
        self._save(is_last)

    def close(self) -> None:
        for threads in (self._thread, self._transfers):
            threads.shutdown(wait=False, cancel_futures=True)
        for shard in self._shards.values():
            shard.snapshots.close()

    def _download(self, number: int) -> "_Shard | None":
        prefix = folder.shard_path(Path(), number).as_posix()
        there = self._replica.store.files(prefix)
        names = [name for name in there if deltas.split(name)[0] == f"{prefix}/{folder.DATABASE}"]
        for name in names:
            self._replica.download(name)
        if not names:
            return None
        shard = _Shard(self._replica, number, is_stored=True)
        for name, stat in there.items():
            shard.note_stored(name.removeprefix(f"{prefix}/"), stat.size)
        return shard

    def _track(self) -> None:
        for number in set(folder.existing_shards(self._replica.root)).intersection(self._numbers) - self._shards.keys():
            self._shards[number] = _Shard(self._replica, number, is_stored=False)
        for shard in self._shards.values():
            shard.snapshots.track()

    def _save(self, is_last: bool) -> None:
        began, batch = time.monotonic(), f"{INCOMING}/{uuid.uuid4().hex}"
        changed = [shard for shard in self._shards.values() if shard.needs_saving(is_last)]
        finished = list(self._transfers.map(lambda shard: shard.upload(batch, is_last), changed))
        if changed:
            self._commit(batch)
        for file in (file for files in finished for file in files):
            file.unlink(missing_ok=True)  # It is fetched again if it is needed, so the disk holds little but databases.
        now = time.monotonic()
        self._due = now + min(max(_LEAST_INTERVAL, _LEISURE * (now - began)), _LONGEST_INTERVAL)


class _Shard:
    """A shard on this node, and how much of it is stored."""

    def __init__(self, replica: Replica, number: int, is_stored: bool) -> None:
        self._replica, self._path = replica, folder.shard_path(replica.root, number)
        self.snapshots = Snapshots(self._path, is_stored)
        self._lengths = self.snapshots.warc_lengths() if is_stored else {}
        self._costs = Counter[str]()  # Of restoring the deltas that each file has.
        self._overlong: set[str] = set()  # WARC files that a crash has left with more than is committed.

    def note_stored(self, name: str, size: int) -> None:
        file, number = deltas.split(name)
        if number is not None:
            self._count_delta(file, size)
        elif size > self._lengths.get(name, size):
            self._overlong.add(name)

    def _count_delta(self, name: str, size: int) -> None:
        if name == folder.DATABASE:
            self._costs[name] += max(_LEAST_COST, _COST_OF_ROWS * size)
        elif self._replica.address.startswith(S3):  # In a folder, the driver appends it to its file.
            self._costs[name] += max(_LEAST_COST, size)

    def needs_saving(self, is_last: bool) -> bool:
        return self.snapshots.has_changed() or (is_last and bool(self._costs))

    def upload(self, batch: str, is_last: bool) -> list[Path]:
        """The database as of its last commit, and the WARC files as long as it says. Gives those that are finished."""
        draft, size = self._path / "checkpoint.part", self.snapshots.size()
        delta, lengths = self.snapshots.save(draft, may_be_delta=not is_last and self._costs[folder.DATABASE] < size)
        self._send(batch, folder.DATABASE, delta, draft, 0, draft.stat().st_size)
        draft.unlink()
        finished = []
        for position, (name, length) in enumerate(lengths.items(), 1):
            path, stored, is_open = self._path / name, self._lengths.get(name, 0), position == len(lengths)
            if self._costs[name] and (is_last or not is_open or self._costs[name] >= length):
                present(path, length)
                stored = 0
            if length > stored:
                start = 0 if name in self._overlong else stored
                self._overlong.discard(name)
                self._send(batch, name, start or None, path, start, length)
                finished += [] if is_open else [path]
        self._lengths = lengths
        return finished

    def _send(self, batch: str, name: str, delta: int | None, source: Path, start: int, end: int) -> None:
        target = f"{batch}/{(self._path / name).relative_to(self._replica.root).as_posix()}"
        if delta is None:
            del self._costs[name]
        else:
            target = deltas.name_of(target, delta)
            self._count_delta(name, end - start)
        with source.open("rb") as file:
            file.seek(start)
            self._replica.store.write(target, file, end - start)
