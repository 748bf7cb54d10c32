"""A local copy of a crawl folder that is in an object store, since SQLite needs a local disk.

A node of a cluster works in one, and so does any command that is given an S3 address. It has the databases, and gets
a WARC file when that is first read.
"""

import json
import os
import re
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

from salticid.errors import Error
from salticid.store import deltas, disk
from salticid.store.object_store import S3, Bucket, ObjectStore, open_store

MARKER = ".replica.json"
INCOMING = "incoming"  # Where checkpoints wait until the driver gives them their names.
_WARC = ".warc.gz"
_OWN = re.compile(rf"index/|{INCOMING}/|.*(?:\.lock|\.new|\.part|\.sound|-wal|-shm|\.warc\.gz|{re.escape(MARKER)})$")
_SETTLED = 3  # Seconds. S3 keeps whole ones, so a file that is younger may change again under the same stamp.
_MOST_RETRIES = 3

_store = cache(open_store)


def local(path: str | os.PathLike[str]) -> Path:
    """The folder to use for a path or an S3 address."""
    if not (match := re.fullmatch(r"s3:/+(.+?)/*", os.fspath(path))):
        return Path(path).expanduser().absolute()
    endpoint = cast(Bucket, _store(S3 + match[1])).endpoint
    server = "s3" if endpoint.endswith(".amazonaws.com") else endpoint  # There a bucket's name is enough.
    root = disk.make_cache_home() / quote(server, safe="") / quote(match[1], safe="")
    replica = Replica.create(root, S3 + match[1])
    replica.pull()
    return root


def present(file: Path, length: int) -> Path:
    """A shard's WARC file, fetched first if this is a replica that lacks its first `length` bytes."""
    root = file.parents[2]
    if (root / MARKER).exists() and (file.stat().st_size if file.exists() else 0) < length:
        Replica(root).download(file.relative_to(root).as_posix())
    return file


class Replica:
    def __init__(self, root: Path) -> None:
        saved = json.loads((root / MARKER).read_text())
        self.root, self.address = root, str(saved["of"])
        self._stamps: dict[str, Any] = saved["stamps"]  # Of each file there and here, when they were last alike.
        self.store: ObjectStore = _store(self.address)

    @classmethod
    def create(cls, root: Path, address: str) -> "Replica":
        root.mkdir(parents=True, exist_ok=True)
        if not (root / MARKER).exists():
            (root / MARKER).write_text(json.dumps({"of": address, "stamps": {}}))
        return cls(root)

    def pull(self) -> None:
        """Take what has changed there, and drop what has gone."""
        _despite_checkpoints(self._pull)
        self._save()

    def _pull(self) -> None:
        there = {name: stamp for name, stamp in self.store.files().items() if not _OWN.match(deltas.split(name)[0])}
        if "crawl.toml" not in there:  # The crawl has been deleted, and its WARC files and its index must go too.
            for path in self.root.rglob("*"):
                if path.is_file() and path.name != MARKER and self._stamps:
                    path.unlink()
            self._stamps = {}
        for name, stamp in sorted(there.items()):
            if name.startswith("/") or ".." in name.split("/"):
                raise Error(f"{self.address} holds a file named {name}, which is no part of a crawl.")
            if self._stamps.get(name, [None])[0] != list(stamp) or not (self.root / name).exists():
                self.download(name)
                is_settled = stamp.modified < time.time() - _SETTLED
                self._stamps[name] = [list(stamp) if is_settled else None, (self.root / name).stat().st_mtime_ns]
        here = (path.relative_to(self.root).as_posix() for path in self.root.glob(f"shards/*/*{deltas.SUFFIX}/*"))
        gone = [name for name in here if name not in there and deltas.split(name)[1] is not None]
        open_store(str(self.root)).remove(gone)
        self._stamps = {name: stamps for name, stamps in self._stamps.items() if (self.root / name).exists()}

    def push(self, is_wanted: Callable[[str], object] = bool) -> None:
        """Give what has changed here. The manifest goes last, since it is what makes a folder a crawl."""
        files = {path.relative_to(self.root).as_posix(): path for path in self.root.rglob("*") if path.is_file()}
        for name, path in sorted(files.items(), key=lambda item: item[0] == "crawl.toml"):
            if _OWN.match(name) or deltas.split(name)[1] is not None or not is_wanted(name):
                continue
            if self._stamps.get(name, [None, None])[1] != (stat := path.stat()).st_mtime_ns:
                with path.open("rb") as file:
                    self.store.write(name, file, stat.st_size)
                self._stamps[name] = [None, stat.st_mtime_ns]
        self._save()

    def download(self, name: str) -> None:
        (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{uuid.uuid4().hex}.part")
        try:
            _despite_checkpoints(lambda: self._download(name, draft))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def _download(self, name: str, to: Path) -> None:
        """A WARC file comes with its deltas. They are listed first, since a newer whole file makes them go."""
        later = sorted(self.store.files(name + deltas.SUFFIX)) if name.endswith(_WARC) else []
        with to.open("wb") as file:
            self.store.read(name, file)
            for delta in later:
                if deltas.split(delta)[1] == file.tell():
                    self.store.read(delta, file)

    def _save(self) -> None:
        (draft := self.root / f"{uuid.uuid4().hex}.part").write_text(
            json.dumps({"of": self.address, "stamps": self._stamps})
        )
        draft.replace(self.root / MARKER)


def _despite_checkpoints(read: Callable[[], None]) -> None:
    """A running crawl may remove a delta between its listing and its download."""
    for _ in range(_MOST_RETRIES):
        with suppress(FileNotFoundError):
            return read()
    return read()
