"""Files by name, in a folder that all nodes of a cluster see or in S3."""

import os
import shutil
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol, TypeVar

from salticid import extras
from salticid.errors import Error
from salticid.store.disk import sync_folder

T = TypeVar("T")
Notify = Callable[[str], None]

S3 = "s3://"
_CHUNK = 1 << 20
_UPLOAD_PART, _COPY_PART = 16 << 20, 256 << 20  # S3 takes at most 5 GB in one request.
_MOST_PARTS = 9000  # S3 allows 10,000.
_MOST_DELETED = 1000  # By one request.
_LONGEST_OUTAGE = 600.0  # Seconds.
_RETRY_EVERY = 2.0
_NOT_WAITING: tuple[Notify, Callable[[], bool]] = lambda notice: None, lambda: True


class FileStat(NamedTuple):
    size: int
    modified: float


class ObjectStore(Protocol):
    def files(self, folder: str = "") -> dict[str, FileStat]:
        """All under a folder, by their full names."""

    def read(self, name: str, out: IO[bytes]) -> None: ...

    def write(self, name: str, source: IO[bytes], length: int) -> None:
        """The next `length` bytes of `source`."""

    def put_in_place(self, name: str, to: str) -> None:
        """Replace `to` in one step. The file may keep its old name too."""

    def remove(self, names: Collection[str]) -> None: ...

    def outlasting_outages(self, notify: Notify, is_urgent: Callable[[], bool]) -> AbstractContextManager[None]:
        """Within the block, calls wait for a server that is down, unless `is_urgent`."""


def open_store(address: str) -> ObjectStore:
    return Bucket(address) if address.startswith(S3) else _Folder(Path(address))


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
            shutil.copyfileobj(_Limited(source, length), file, _CHUNK)
            file.flush()
            os.fsync(file.fileno())

    def put_in_place(self, name: str, to: str) -> None:
        (path := self._root / to).parent.mkdir(parents=True, exist_ok=True)
        (self._root / name).replace(path)
        sync_folder(path.parent)
        sync_folder(path.parent.parent)  # Its folder may be new.

    def remove(self, names: Collection[str]) -> None:
        for name in names:
            (self._root / name).unlink(missing_ok=True)
            with suppress(OSError):  # As in S3, a folder goes with its last file.
                for parent in Path(name).parents[:-1]:
                    (self._root / parent).rmdir()

    def outlasting_outages(self, notify: Notify, is_urgent: Callable[[], bool]) -> AbstractContextManager[None]:
        return nullcontext()  # NFS does the waiting.


class Bucket:
    """Its endpoint, region and keys come from the usual AWS variables and files."""

    def __init__(self, address: str) -> None:
        extras.require("cluster", "S3")
        self._address = address
        self._bucket, _, self._prefix = f"{address.removeprefix(S3).strip('/')}/".partition("/")
        self._waiting = _NOT_WAITING
        self._is_down = False
        self._client = self._request(_connect)
        self.endpoint: str = self._client.meta.endpoint_url

    def files(self, folder: str = "") -> dict[str, FileStat]:
        prefix = f"{self._prefix}{folder}/" if folder else self._prefix
        pages = self._client.get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=prefix)
        return {
            one["Key"].removeprefix(self._prefix): FileStat(one["Size"], one["LastModified"].timestamp())
            for page in self._request(lambda: list(pages))
            for one in page.get("Contents", ())
            if not one["Key"].endswith("/")  # Some clients mark folders so.
        }

    def read(self, name: str, out: IO[bytes]) -> None:
        def download() -> None:
            out.truncate(out.seek(start))
            with closing(self._client.get_object(Bucket=self._bucket, Key=self._prefix + name)["Body"]) as body:
                shutil.copyfileobj(body, out, _CHUNK)

        start = out.tell()
        self._request(download, name)

    def write(self, name: str, source: IO[bytes], length: int) -> None:
        def upload() -> None:
            source.seek(start)
            parts = _in_parts(max(_UPLOAD_PART, length // _MOST_PARTS), at_once=length > _UPLOAD_PART)
            self._client.upload_fileobj(_Limited(source, length), self._bucket, self._prefix + name, Config=parts)

        start = source.tell()
        self._request(upload)

    def put_in_place(self, name: str, to: str) -> None:
        source, parts = {"Bucket": self._bucket, "Key": self._prefix + name}, _in_parts(_COPY_PART, at_once=True)
        self._request(lambda: self._client.copy(source, self._bucket, self._prefix + to, Config=parts), name)

    def remove(self, names: Collection[str]) -> None:
        def delete() -> None:
            while keys:
                batch = {"Objects": keys[:_MOST_DELETED], "Quiet": True}
                for refusal in self._client.delete_objects(Bucket=self._bucket, Delete=batch).get("Errors", ()):
                    raise Error(f"{self._address} does not let {refusal['Key']} be deleted: {refusal['Code']}.")
                del keys[:_MOST_DELETED]

        keys = [{"Key": self._prefix + name} for name in names]
        self._request(delete)

    @contextmanager
    def outlasting_outages(self, notify: Notify, is_urgent: Callable[[], bool]) -> Iterator[None]:
        self._waiting = notify, is_urgent
        try:
            yield
        finally:
            self._waiting = _NOT_WAITING

    def _request(self, request: Callable[[], T], needs: str | None = None) -> T:
        """Make a request that is safe to repeat. It raises `FileNotFoundError` if the file that it `needs` is gone."""
        from botocore import exceptions

        outages = exceptions.ConnectionError, exceptions.HTTPClientError, exceptions.IncompleteReadError
        deadline = None
        while True:
            try:
                result = request()
            except (exceptions.BotoCoreError, exceptions.ClientError, ValueError) as error:
                response = error.response if isinstance(error, exceptions.ClientError) else {}
                status = response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
                if status == 404 and needs:
                    raise FileNotFoundError(2, "It does not exist", f"{self._address}/{needs}") from None
                is_outage = isinstance(error, outages) or status >= 500 or status in (408, 429)
                deadline = deadline or time.monotonic() + _LONGEST_OUTAGE
                notify, is_urgent = self._waiting
                if not is_outage or is_urgent() or time.monotonic() >= deadline:
                    cause = " ".join(str(error).split()).rstrip(".")
                    advice = "Try again when it is back" if is_outage else "Check the bucket and the AWS_ variables"
                    raise Error(f"{self._address} cannot be used: {cause}. {advice}.") from None
                if not self._is_down:
                    self._is_down = True
                    notify(f"{self._address} is failing; trying again for {_LONGEST_OUTAGE / 60:g} minutes")
                time.sleep(_RETRY_EVERY)
            else:
                self._is_down = False
                return result


def _connect() -> Any:
    import boto3
    from botocore import UNSIGNED
    from botocore.config import Config

    session = boto3.Session(region_name=os.environ.get("AWS_REGION"))  # boto3 itself reads only AWS_DEFAULT_REGION.
    config = Config(
        connect_timeout=10,
        retries={"mode": "standard"},
        request_checksum_calculation="when_required",  # Many S3 servers other than Amazon's refuse the newer ones.
        signature_version=None if session.get_credentials() else UNSIGNED,
    )
    client = session.client("s3", config=config)
    # SeaweedFS fails this condition for a file that was uploaded in parts. What we copy never changes.
    client.meta.events.register("before-parameter-build.s3.UploadPartCopy", _drop_condition)
    return client


def _drop_condition(params: dict[str, Any], **_: object) -> None:
    params.pop("CopySourceIfMatch", None)


def _in_parts(size: int, at_once: bool) -> Any:
    from boto3.s3.transfer import TransferConfig

    return TransferConfig(multipart_threshold=size, multipart_chunksize=size, max_concurrency=4, use_threads=at_once)


class _Limited:
    """The next bytes of a file that may be growing."""

    def __init__(self, source: IO[bytes], length: int) -> None:
        self._source, self._left = source, length

    def read(self, size: int = -1) -> bytes:
        chunk = self._source.read(self._left if size < 0 else min(size, self._left))
        self._left -= len(chunk)
        return chunk
