"""The WARC files of one shard: appended to, cut back to their committed length, and read by offset."""

import os
import sqlite3
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import IO, NamedTuple

from salticid.errors import Error
from salticid.model.capture import Capture
from salticid.store import warc
from salticid.store.disk import sync_folder
from salticid.store.replica import MARKER, present

_BUFFER = 256 * 1024
LARGE = "-media.warc.gz"  # Ends the name of a file that holds one large recording.
_CONTENTS = """(
    SELECT id AS fetch, digest, warc, offset, length FROM fetches
    UNION ALL SELECT fetch, digest, warc, offset, length FROM renderings
)"""
# The records in one file that the crawl stands on: those of the current pages, and the last response of each asset.
_NEEDED = f"""
    SELECT url, offset, length FROM {_CONTENTS} JOIN versions USING (fetch)
    WHERE warc = ?1 AND until IS NULL AND NOT gone
    UNION ALL SELECT urls.id, offset, length FROM urls JOIN fetches ON fetches.id = (
        SELECT max(id) FROM fetches WHERE url = urls.url AND original IS NULL AND method IS NULL
    ) WHERE kind = 'asset' AND state = 'fetched' AND warc = ?1
"""


class Unreadable(Error):
    """A record is damaged, or its file is missing."""


class Place(NamedTuple):
    """Where a response record is."""

    file: Path
    offset: int
    length: int

    def read(self, fetched_at: float) -> Capture:
        with self._errors(), closing(self.chunks()) as chunks:
            return warc.capture_of(next(warc.members(chunks))[1], fetched_at)

    @contextmanager
    def open(self, fetched_at: float) -> Iterator[tuple[Capture, Iterator[bytes]]]:
        """For a record of any size: a capture that has a `size` but no body, and the pieces of its body."""

        def guarded(pieces: Iterator[bytes]) -> Iterator[bytes]:
            with self._errors():
                yield from pieces

        with closing(self.chunks()) as chunks:
            with self._errors():
                _, fields, block = next(warc.streamed(chunks))
                capture, body = warc.opened(fields, block, fetched_at)
            yield capture, guarded(body)

    def is_intact(self) -> bool:
        try:
            with self._errors(), closing(self.chunks()) as chunks:
                deque(next(warc.streamed(chunks))[2], maxlen=0)
        except Unreadable:
            return False
        return True

    def seems_intact(self) -> bool:
        """Without reading it, if its file has not changed since it was known to be sound."""
        return _is_sealed(self.file) or self.is_intact()

    def chunks(self) -> Generator[bytes]:
        """As it is stored. Raises `OSError`."""
        with present(self.file, end := self.offset + self.length).open("rb") as file:
            file.seek(self.offset)
            while chunk := file.read(min(_BUFFER, end - file.tell())):
                yield chunk

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, StopIteration, warc.Damaged):
            with suppress(OSError):  # A failing disk changes a file's bytes and not its times.
                _seal_path(self.file).unlink()
            problem = f"{self.file} is damaged or missing, at byte {self.offset:,}"
            raise Unreadable(f"{problem}. `salticid verify` says more.") from None


class Archive:
    def __init__(
        self, folder: Path, db: sqlite3.Connection, size_limit: int, facts: dict[str, str], is_durable: bool
    ) -> None:
        self._is_durable = is_durable
        self._folder, self._db, self._size_limit, self._facts = folder, db, size_limit, facts
        self._file: FileIO | None = None
        self._buffer = bytearray()
        listed = db.execute("SELECT id, name, length FROM warcs ORDER BY id").fetchall()
        if strangers := {file.name for file in folder.glob("*.warc.gz")} - {name for _, name, _ in listed}:
            raise Error(
                f"{folder / min(strangers)} is unknown to the database beside it. "
                "Move it out of the folder; `salticid import` can bring its pages back."
            )
        self._drop_unfinished()
        listed = [row for row in listed if not row[1].endswith(LARGE)]
        self._id: int = listed[-1][0] if listed else 0
        self._name: str = listed[-1][1] if listed else ""
        self._committed = self._length = listed[-1][2] if listed else 0
        self._is_damaged = self._keeps_seal = False
        self._cut_back()

    @property
    def is_full(self) -> bool:
        return not self._id or self._is_damaged or self._length >= self._size_limit

    def append(self, packed: warc.Packed) -> tuple[int, int, int]:
        """Add the records, and give the file, the offset and the length of its response."""
        if packed.place:
            number, offset, length = packed.place
            self._db.execute(
                "UPDATE warcs SET length = ? WHERE id = ?", (offset + length + len(packed.request), number)
            )
            return packed.place
        if not self._length:
            self._write(warc.info(self._name, time.time(), self._facts))
        place = self._id, self._length, len(packed.response)
        self._write(packed.response)
        self._write(packed.request)
        return place

    def reserve(self) -> int:
        """List a file for one large recording, and give its number. It may be written after the next commit.

        In a file of its own it can be written on another thread, while the shard goes on and commits.
        """
        number = self._next_id()
        self._db.execute("INSERT INTO warcs VALUES (?, ?, 0)", (number, self._large_name(number)))
        return number

    def write_large(self, number: int, capture: Capture, body: IO[bytes]) -> warc.Packed:
        """On any thread. The file counts once the result has been appended and committed."""
        with self._large_file(number) as file:
            return warc.write_large(capture, body, file, number)

    def copy_large(self, number: int, packed: warc.Packed, response: Iterable[bytes]) -> warc.Packed:
        """`write_large`, for a record that is packed already, and comes in pieces."""
        with self._large_file(number) as file:
            start = file.tell()
            file.writelines(response)
            place = number, start, file.tell() - start
            file.write(packed.request)
            return packed._replace(place=place)

    @contextmanager
    def _large_file(self, number: int) -> Iterator[IO[bytes]]:
        path = self._folder / self._large_name(number)
        with path.open("wb") as file:
            file.write(warc.info(path.name, time.time(), self._facts))
            yield file
            file.flush()
            os.fsync(file.fileno())
        sync_folder(self._folder)
        _seal(path)

    def _large_name(self, number: int) -> str:
        return f"{self._folder.name}-{number - 1:05}{LARGE}"

    def _next_id(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) + 1 FROM warcs").fetchone()[0])

    def _drop_unfinished(self) -> None:
        for (name,) in self._db.execute(f"SELECT name FROM warcs WHERE NOT length AND name LIKE '%{LARGE}'"):
            (self._folder / name).unlink(missing_ok=True)
            _seal_path(self._folder / name).unlink(missing_ok=True)

    def read(self, name: str, offset: int, length: int, fetched_at: float) -> Capture:
        """Also a record that is not committed yet. Of a large recording, all but the body."""
        if name.endswith(LARGE):
            with Place(self._folder / name, offset, length).open(fetched_at) as (capture, body):
                if not _is_sealed(self._folder / name):
                    deque(body, maxlen=0)  # Damage must show, or a revisit would stand on it.
                return capture
        if self._buffer:
            self._flush()
        return Place(self._folder / name, offset, length).read(fetched_at)

    def lost_urls(self) -> set[int]:
        """The ids of the pages and assets that cannot be read.

        A file is sealed with its size and times once it is known to be sound, and is not read again while they hold.
        """
        if (self._folder.parents[1] / MARKER).exists():  # A replica would have to download every file.
            return set()
        lost: set[int] = set()
        for number, name in self._db.execute("SELECT id, name FROM warcs WHERE length").fetchall():
            if not _is_sealed(path := self._folder / name):
                needed = self._db.execute(_NEEDED, (number,))
                found = {url for url, *span in needed if not Place(path, *span).is_intact()}
                if not found:
                    _seal(path)
                self._is_damaged |= bool(found) and number == self._id
                lost |= found
        return lost

    def commit(self) -> None:
        """Get the bytes onto the disk, and only then commit the rows that point at them."""
        if self._length != self._committed:
            file = self._flush()
            if self._is_durable:
                os.fsync(file.fileno())
            self._db.execute("UPDATE warcs SET length = ? WHERE id = ?", (self._length, self._id))
        number = self._next_id() if self.is_full else None
        following = f"{self._folder.name}-{number - 1:05}.warc.gz" if number else ""
        if number:
            self._db.execute("INSERT INTO warcs VALUES (?, ?, 0)", (number, following))
        self._db.commit()
        self._committed = self._length
        if number:
            self._close_file()
            self._renew_seal()
            self._id, self._name, self._committed, self._length = number, following, 0, 0
            self._is_damaged = False

    def close(self) -> None:
        """Leave only what is committed. The database is asked, since a commit may have been interrupted."""
        self._close_file()
        self._db.rollback()
        self._drop_unfinished()
        if row := self._db.execute("SELECT length FROM warcs WHERE id = ?", (self._id,)).fetchone():
            self._committed = row[0]
            self._cut_back()
            self._renew_seal()

    def _write(self, data: bytes) -> None:
        self._buffer += data
        self._length += len(data)
        if len(self._buffer) > _BUFFER:
            self._flush()

    def _flush(self) -> FileIO:
        if self._file is None:
            path = self._folder / self._name
            self._keeps_seal = self._is_durable and (not path.exists() or _is_sealed(path))
            self._file = FileIO(path, "ab")
            if self._is_durable:
                sync_folder(self._folder)
        while self._buffer:
            del self._buffer[: self._file.write(self._buffer)]
        return self._file

    def _close_file(self) -> None:
        if self._file:
            self._file.close()
            self._file = None

    def _renew_seal(self) -> None:
        if self._keeps_seal and not self._is_damaged:
            _seal(self._folder / self._name)
        self._keeps_seal = False

    def _cut_back(self) -> None:
        """A damaged file is left as it is, and never added to, so that a copy can still be put in its place."""
        if not self._id:
            return
        path = self._folder / self._name
        with suppress(FileNotFoundError):
            present(path, self._committed)
        size = path.stat().st_size if path.exists() else 0
        if not self._committed:
            path.unlink(missing_ok=True)
        elif size > self._committed and self._last_place().is_intact():  # Or else its records may have shifted.
            os.truncate(path, self._committed)
        elif size != self._committed:
            self._is_damaged = True

    def _last_place(self) -> Place:
        query = f"SELECT max(offset), length FROM {records(self._db)} WHERE warc = ?"
        return Place(self._folder / self._name, *self._db.execute(query, (self._id,)).fetchone())


def has_screenshots(db: sqlite3.Connection) -> bool:
    """Whether it has their table, which format 1 lacks."""
    return db.execute("SELECT 1 FROM pragma_table_info('screenshots')").fetchone() is not None


def records(db: sqlite3.Connection) -> str:
    """A subquery for every record that the database points to."""
    images = " UNION ALL SELECT fetch, digest, warc, offset, length, 1 FROM screenshots" if has_screenshots(db) else ""
    return f"(SELECT *, 0 AS is_screenshot FROM {_CONTENTS}{images})"


def _seal_path(file: Path) -> Path:
    return file.with_name(file.name.replace(".warc.gz", ".sound"))


def _stamp(file: Path) -> bytes:
    found = file.stat()
    return b"%d %d %d" % (found.st_size, found.st_mtime_ns, found.st_ctime_ns)


def _seal(file: Path) -> None:
    with suppress(OSError):  # It only saves time.
        _seal_path(file).write_bytes(_stamp(file))


def _is_sealed(file: Path) -> bool:
    with suppress(OSError):
        return _seal_path(file).read_bytes() == _stamp(file)
    return False


def read_chunks(path: Path, length: int) -> Iterator[bytes]:
    """The first `length` bytes of a file, or as many as it has."""
    with suppress(FileNotFoundError), present(path, length).open("rb") as file:
        while chunk := file.read(min(64 * 1024, length - file.tell())):
            yield chunk
