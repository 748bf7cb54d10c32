"""Read the WARC and WACZ files of other tools.

The usual libraries stop at the first damage, and need one gzip member for each record. This reader takes
the records from the decompressed stream however it was packed, and picks up again after damage.
"""

import base64
import hashlib
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from salticid.errors import Error
from salticid.spelling import Opt
from salticid.store.warc import Record

Complain = Callable[[str], None]  # Reports a damaged record to the user. Reading goes on.

_CHUNK = 64 * 1024
_GZIP_START = b"\x1f\x8b\x08"
_RECORD_START = re.compile(rb"WARC/(?:1\.[01]|0\.1[78])\r?\n")
_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_LONGEST_HEAD = 1 << 20


def records(path: Path, limit: int, complain: Complain) -> Iterator[Record]:
    """The undamaged records of a file that have at most `limit` bytes. Field names are in lower case."""
    with path.open("rb") as file:
        if file.read(4) != b"PK\x03\x04":
            yield from _Scanner(file, limit, _prefixed(str(path), complain)).records()
            return
        try:
            package = zipfile.ZipFile(file)
        except zipfile.BadZipFile:
            # A WACZ stores its WARC files as they are, so they can be found without its directory.
            complain(f"{path}: the ZIP directory is missing or damaged")
            yield from _Scanner(file, limit, lambda problem: None, gzipped=True).records()
            return
        names = [name for name in package.namelist() if re.search(r"\.warc(\.gz)?$", name)]
        if not names:
            raise Error(f"{path} is a ZIP file with no WARC files in it.")
        for name in names:
            try:
                with package.open(name) as member:
                    yield from _Scanner(member, limit, _prefixed(f"{path}, {name}", complain)).records()
            except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
                complain(f"{path}, {name}: {error}")


def _prefixed(name: str, complain: Complain) -> Complain:
    return lambda problem: complain(f"{name}: {problem}")


class _Scanner:
    def __init__(self, file: IO[bytes], limit: int, complain: Complain, gzipped: bool = False) -> None:
        self._limit, self._complain = limit, complain
        file.seek(0)
        start = file.read(_CHUNK)
        file.seek(0)
        gzipped = gzipped or start.startswith(_GZIP_START) or (not _RECORD_START.search(start) and _GZIP_START in start)
        self._gzipped = gzipped
        self._chunks = self._inflate(file) if gzipped else iter(lambda: file.read(_CHUNK), b"")
        self._buffer = bytearray()
        self._at_gap = self._ended = False

    def records(self) -> Iterator[Record]:
        count = 0
        self._fill(16)
        first_bytes = bytes(self._buffer[:16])
        while self._find_start():
            count += 1
            if record := self._read_record():
                yield record
        if not count:
            arc = first_bytes.startswith(b"filedesc://")
            self._complain("an ARC file; convert it with `warcio recompress`" if arc else "no WARC records in it")

    def _inflate(self, file: IO[bytes]) -> Iterator[bytes | None]:
        """Decompressed bytes, with None wherever some are lost."""
        start: int | None = 0
        damaged = False
        while start is not None:
            file.seek(start)
            stream, data = zlib.decompressobj(31), b""
            try:
                while not stream.eof:
                    data = stream.unconsumed_tail or file.read(_CHUNK // 8)
                    if not (piece := stream.decompress(data, _CHUNK)) and not data:
                        raise zlib.error("it is cut short")
                    yield piece
                start, damaged = file.tell() - len(stream.unused_data), False
                if not stream.unused_data and not file.read(1):
                    return
            except zlib.error as error:
                if not damaged:
                    self._complain(f"the compressed data at byte {start:,} is damaged ({error})")
                start, damaged = _next_member(file, start + 1), True
                yield None

    def _fill(self, size: int) -> bool:
        """Read until the buffer holds `size` bytes. False if damage or the end of the file comes first."""
        while len(self._buffer) < size and not self._at_gap and not self._ended:
            try:
                chunk = next(self._chunks)
                self._at_gap = chunk is None
                self._buffer += chunk or b""
            except StopIteration:
                self._ended = True
        return len(self._buffer) >= size

    def _find_start(self) -> bool:
        while not (match := _RECORD_START.search(self._buffer)):
            del self._buffer[:-12]
            if not self._fill(len(self._buffer) + 1):
                if self._ended:
                    return False
                self._buffer.clear()
                self._at_gap = False
        del self._buffer[: match.end()]
        return True

    def _read_record(self) -> Record | None:
        while not (end := _END_OF_HEAD.search(self._buffer)):
            if len(self._buffer) > _LONGEST_HEAD or not self._fill(len(self._buffer) + 1):
                self._complain("a record is cut short in its header")
                return None
        lines = re.sub(r"\r?\n[ \t]+", " ", self._buffer[: end.start()].decode(errors="replace")).split("\n")
        fields = {name.strip().lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
        del self._buffer[: end.end()]
        name = f"the {fields.get('warc-type', '')} record of {fields.get('warc-target-uri', 'no URL')[:200]}"
        if not re.fullmatch(r"[0-9]{1,18}", fields.get("content-length", "")):
            self._complain(f"{name} has no length")
            return None
        length = int(fields["content-length"])
        if length > self._limit:
            self._complain(f"{name} has {length:,} bytes, which is more than {Opt('max_size')}")
            while length and self._fill(1):
                length -= (dropped := min(length, len(self._buffer)))
                del self._buffer[:dropped]
            return None
        self._fill(length + 8)  # Past the record's end, so that gzip's own check has been made.
        block, after = bytes(self._buffer[:length]), bytes(self._buffer[length : length + 8])
        unchecked = self._at_gap and not after.strip(b"\r\n") and "warc-block-digest" not in fields
        if len(block) < length or unchecked or not (after[:1] in b"\r\n" or after.startswith(b"WARC/")):
            self._complain(f"{name} is cut short, or its length is wrong")
            return None
        # Some tools rewrite headers but not the block's digest. If gzip's checksum passed, the payload's will do.
        is_verified = self._gzipped and not self._at_gap and "warc-payload-digest" in fields
        if not is_verified and not matches(fields.get("warc-block-digest"), block):
            self._complain(f"{name} does not match its digest")
            return None
        del self._buffer[:length]  # Only now: a record that was cut short has the next one within its length.
        return Record(fields, block)


def _next_member(file: IO[bytes], offset: int) -> int | None:
    while True:
        file.seek(offset)
        data = file.read(_CHUNK)
        if (found := data.find(_GZIP_START)) >= 0:
            return offset + found
        if len(data) < _CHUNK:
            return None
        offset += _CHUNK - len(_GZIP_START)


def matches(labelled_digest: str | None, data: bytes) -> bool:
    """Whether `data` has a digest such as `sha1:…`. True if there is none, or its algorithm is unknown."""
    name, _, value = (labelled_digest or "").partition(":")
    name = name.lower().replace("-", "")
    if name not in ("md5", "sha1", "sha256", "sha512"):
        return True
    raw = hashlib.new(name, data, usedforsecurity=False).digest()
    spellings = (raw.hex().encode(), base64.b32encode(raw), base64.b64encode(raw), base64.urlsafe_b64encode(raw))
    return value.rstrip("=").lower() in (spelling.decode().rstrip("=").lower() for spelling in spellings)
