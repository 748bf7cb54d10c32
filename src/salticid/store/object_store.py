"""Whole files by name, in a folder that all nodes of a cluster see or in S3."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple, Protocol

from salticid import extras
from salticid.errors import Error
from salticid.store.disk import sync_folder

S3 = "s3://"
_CHUNK = 1 << 20


class FileStat(NamedTuple):
    size: int
    modified: float


class ObjectStore(Protocol):
    def files(self, folder: str = "") -> dict[str, FileStat]:
        """All under a folder, by their full names."""

    def read(self, name: str, out: IO[bytes]) -> None: ...

    def write(self, name: str, source: IO[bytes], length: int) -> None: ...

    def move(self, name: str, to: str) -> None:
        """What was there is replaced in one step."""

    def remove(self, folder: str) -> None: ...


def open_store(address: str) -> ObjectStore:
    return _Bucket(address) if address.startswith(S3) else _Folder(Path(address))


class _Folder:
    def __init__(self, root: Path) -> None:
        self._root = root

    def files(self, folder: str = "") -> dict[str, FileStat]:
        found = {path: path.stat() for path in (self._root / folder).rglob("*") if path.is_file()}
        return {path.relative_to(self._root).as_posix(): FileStat(s.st_size, s.st_mtime) for path, s in found.items()}

    def read(self, name: str, out: IO[bytes]) -> None:
        with (self._root / name).open("rb") as file:
            shutil.copyfileobj(file, out, _CHUNK)

    def write(self, name: str, source: IO[bytes], length: int) -> None:
        (path := self._root / name).parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            _copy(source, file, length)
            file.flush()
            os.fsync(file.fileno())

    def move(self, name: str, to: str) -> None:
        (path := self._root / to).parent.mkdir(parents=True, exist_ok=True)
        (self._root / name).replace(path)
        sync_folder(path.parent)

    def remove(self, folder: str) -> None:
        shutil.rmtree(self._root / folder, ignore_errors=True)


class _Bucket:
    """Its endpoint, region and keys come from the usual AWS variables and files."""

    def __init__(self, address: str) -> None:
        extras.require("cluster", "S3")
        from pyarrow import fs

        self._address, self._root, self._selector = address, address.removeprefix(S3).strip("/"), fs.FileSelector
        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
        region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION") or "us-east-1"
        self._system = fs.S3FileSystem(endpoint_override=endpoint, region=region)

    def files(self, folder: str = "") -> dict[str, FileStat]:
        with self._plain_errors():
            found = self._system.get_file_info(self._selector(f"{self._root}/{folder}".rstrip("/"), True, True))
        return {
            one.path[len(self._root) + 1 :]: FileStat(one.size, one.mtime.timestamp()) for one in found if one.is_file
        }

    def read(self, name: str, out: IO[bytes]) -> None:
        with self._plain_errors(), self._system.open_input_stream(f"{self._root}/{name}", compression=None) as file:
            shutil.copyfileobj(file, out, 8 * _CHUNK)

    def write(self, name: str, source: IO[bytes], length: int) -> None:
        with self._plain_errors(), self._system.open_output_stream(f"{self._root}/{name}", compression=None) as file:
            _copy(source, file, length)

    def move(self, name: str, to: str) -> None:
        with self._plain_errors():
            self._system.move(f"{self._root}/{name}", f"{self._root}/{to}")

    def remove(self, folder: str) -> None:
        with self._plain_errors():
            self._system.delete_dir_contents(f"{self._root}/{folder}", missing_dir_ok=True)

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise
        except OSError as error:
            raise Error(f"{self._address} cannot be used: {error} Check the bucket and the AWS_ variables.") from None


def _copy(source: IO[bytes], target: IO[bytes], length: int) -> None:
    while length and (chunk := source.read(min(_CHUNK, length))):
        target.write(chunk)
        length -= len(chunk)
