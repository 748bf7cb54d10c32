"""The driver's side of checkpoints.

Workers write only under `incoming`. The driver moves their files into place, and answers no worker that it has given
up. So the output is always an ordinary crawl folder, and an old owner that comes back cannot write to it.
"""

import io
import uuid
from pathlib import Path

from salticid.errors import Error
from salticid.store import folder, snapshots
from salticid.store.object_store import open_store
from salticid.store.replica import INCOMING, MARKER, Replica

_READY = "ready"
_DRIVER = f"{INCOMING}/driver"


class Custody:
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
