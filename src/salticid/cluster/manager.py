"""The driver's side of checkpoints.

Workers write only under `incoming`. The driver puts their files in place, and answers no worker that it has given up,
so an old owner that comes back cannot write to the crawl. Each step is safe to repeat, so the next run can finish it.
"""

import io
import os
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from salticid.errors import Error
from salticid.store import deltas, folder, snapshots
from salticid.store.object_store import open_store
from salticid.store.replica import INCOMING, MARKER, Replica

_READY = "ready"
_DRIVER = f"{INCOMING}/driver"
_TRANSFERS = 8


class CheckpointManager:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._replica = Replica(root) if (root / MARKER).exists() else None
        self.address = self._replica.address if self._replica else str(root.absolute())
        self.store = self._replica.store if self._replica else open_store(self.address)
        self._name = uuid.uuid4().hex.encode()
        self._has_taken = self._is_replaced = False

    def recover(self) -> None:
        """Finish the checkpoints that a driver was putting in place when it ended, and drop the others."""
        waiting = self.store.files(INCOMING)
        for name in waiting:
            if name.endswith(f"/{_READY}"):
                self._put_in_place(name.removesuffix(f"/{_READY}"))
        self.store.remove(waiting)
        if waiting and self._replica:
            self._replica.pull()

    def take(self) -> None:
        """Make the folder what workers start from."""
        snapshots.empty_logs(self._root)
        self._write(_DRIVER, self._name)
        self.push()
        self._has_taken = True

    def commit(self, batch: str) -> None:
        if not self._is_in_charge():
            raise Error(f"Another Salticid has taken over {self.address}.")
        self._write(f"{batch}/{_READY}", b"")
        self._put_in_place(batch)

    def release(self) -> None:
        if self._is_in_charge():
            self.recover()

    def push(self) -> None:
        """Upload what this process has written. Once workers have the shards, its copies of them may be out of date."""
        if self._replica and not self._is_replaced:
            self._replica.push(lambda name: not (self._has_taken and name.startswith("shards/")))

    def _is_in_charge(self) -> bool:
        driver = io.BytesIO()
        with suppress(FileNotFoundError):
            self.store.read(_DRIVER, driver)
        self._is_replaced = driver.getvalue() != self._name
        return not self._is_replaced

    def _put_in_place(self, batch: str) -> None:
        """A database goes after the bytes that it points to."""
        waiting, marker = self.store.files(batch), f"{batch}/{_READY}"
        names = {name.removeprefix(f"{batch}/") for name in waiting if name != marker}
        databases = {name for name in names if deltas.split(name)[0].endswith(folder.DATABASE)}
        with ThreadPoolExecutor(_TRANSFERS) as threads:
            for group in (names - databases, databases):
                list(threads.map(partial(self._put_file, batch), group))
        self.store.remove(waiting)

    def _put_file(self, batch: str, name: str) -> None:
        file, number = deltas.split(name)
        if number is not None and not self._replica and not file.endswith(folder.DATABASE):
            self._append(f"{batch}/{name}", self._root / file, number)
            return
        # Listed first, so that a driver which stalls here cannot remove those of its successor.
        outdated = self.store.files(name + deltas.SUFFIX) if number is None else {}
        self.store.put_in_place(f"{batch}/{name}", name)
        self.store.remove(outdated)

    def _append(self, name: str, warc: Path, offset: int) -> None:
        with warc.open("r+b") as file:
            file.seek(offset)
            self.store.read(name, file)
            file.flush()
            os.fsync(file.fileno())

    def _write(self, name: str, data: bytes) -> None:
        self.store.write(name, io.BytesIO(data), len(data))
