"""Read the WARC and WACZ files of other tools.

The usual libraries stop at the first damage, and need one gzip member for each record. This reader takes
the records from the decompressed stream however it was packed, and picks up again after damage.
"""

import base64
import hashlib
import io
import re
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from salticid.inputs.file_parts import Window, spooled
from salticid.model.settings import Settings
from salticid.spelling import Opt
from salticid.web import media

Complain = Callable[[str], None]  # Reports a damaged record to the user. Reading goes on.

_CHUNK = 64 * 1024
_GZIP_START = b"\x1f\x8b\x08"
_RECORD_START = re.compile(rb"WARC/(?:1\.[01]|0\.1[78])\r?\n")
_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_LONGEST_HEAD = 1 << 20
_IN_MEMORY = 4 << 20  # Of a recording.
_CONTENT_TYPE = re.compile(rb"^content-type:(.*)", re.IGNORECASE | re.MULTILINE)
_WARC_NAME = re.compile(r"\.warc(?:\.(?:gz|zst|bz2|xz))?(?:\.open)?$", re.IGNORECASE)
_OTHER_FORMATS = {  # By how they start.
    b"filedesc://": "an ARC file; convert it with `warcio recompress`",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard; unpack it with `zstd -d`",
    b"\x5d\x2a\x4d\x18": "compressed with Zstandard and a dictionary; unpack it first",
    b"BZh": "compressed with bzip2; unpack it with `bunzip2`",
    b"\xfd7zXZ": "compressed with xz; unpack it with `unxz`",
    _GZIP_START: "gzipped twice; unpack it once with `gunzip`",
}
_TAR_MARK = slice(257, 262)


class Record(NamedTuple):
    fields: dict[str, str]  # Named in lower case.
    block: bytes
    large_body: Window | None = None  # Of a large recording, whose `block` then ends with its HTTP headers.


def records(path: Path, settings: Settings, spool: IO[bytes], complain: Complain) -> Iterator[Record]:
    """The undamaged records of a file that are within the limits. Large recordings and packages go to `spool`."""
    scanner = partial(_Scanner, settings, spool)

    def within(file: IO[bytes], name: str, may_nest: bool) -> Iterator[Record]:
        if file.read(4) != b"PK\x03\x04":
            yield from scanner(file, _prefixed(name, complain)).records()
            return
        try:
            package = zipfile.ZipFile(file)
        except zipfile.BadZipFile:
            # A WACZ stores its WARC files as they are, so they can be found without its directory.
            complain(f"{name}: the ZIP directory is missing or damaged")
            yield from scanner(file, lambda problem: None, gzipped=True).records()
            return
        members = [one for one in package.namelist() if _WARC_NAME.search(one) or (may_nest and _is_wacz(one))]
        if not members:
            complain(f"{name}: a ZIP file with no WARC files in it")
        for member in (one for one in members if not one.startswith("__MACOSX/")):
            try:
                with package.open(member) as inner:
                    if _is_wacz(member):  # A copy, since it is not read in order.
                        copy = spooled(spool, iter(partial(inner.read, _CHUNK), b""))
                        copy.seek(0)
                        yield from within(io.BufferedReader(copy), f"{name}, {member}", may_nest=False)
                    else:
                        yield from scanner(inner, _prefixed(f"{name}, {member}", complain)).records()
            except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
                complain(f"{name}, {member}: {error}")

    with path.open("rb") as file:
        yield from within(file, str(path), may_nest=True)


def _is_wacz(name: str) -> bool:
    return name.lower().endswith(".wacz")


def _prefixed(name: str, complain: Complain) -> Complain:
    return lambda problem: complain(f"{name}: {problem}")


class _Scanner:
    def __init__(
        self, settings: Settings, spool: IO[bytes], file: IO[bytes], complain: Complain, gzipped: bool = False
    ) -> None:
        self._settings, self._spool, self._complain = settings, spool, complain
        file.seek(0)
        start = file.read(_CHUNK)
        file.seek(0)
        is_unknown = not _RECORD_START.search(start) and not start.startswith(tuple(_OTHER_FORMATS))
        self._gzipped = gzipped = gzipped or start.startswith(_GZIP_START) or (is_unknown and _GZIP_START in start)
        self._chunks = self._inflate(file) if gzipped else iter(lambda: file.read(_CHUNK), b"")
        self._buffer = bytearray()
        self._at_gap = self._ended = False

    def records(self) -> Iterator[Record]:
        count = 0
        self._fill(_TAR_MARK.stop)
        start = bytes(self._buffer[: _TAR_MARK.stop])
        if other := next((words for mark, words in _OTHER_FORMATS.items() if start.startswith(mark)), None):
            self._complain(other)
            return
        while self._find_start():
            count += 1
            if record := self._read_record():
                yield record
        if not count:
            self._complain("a tar file; unpack it first" if start[_TAR_MARK] == b"ustar" else "no WARC records in it")

    def _inflate(self, file: IO[bytes]) -> Iterator[bytes | None]:
        """Decompressed bytes, with None wherever some are lost."""
        ahead, damaged = b"", False  # It goes back only after damage, since a ZIP member is then read from its start.
        while ahead := ahead or file.read(_CHUNK // 8):
            start, stream = file.tell() - len(ahead), zlib.decompressobj(31)
            try:
                while not stream.eof:
                    data = ahead or file.read(_CHUNK // 8)
                    if not (piece := stream.decompress(data, _CHUNK)) and not data:
                        raise zlib.error("it is cut short")
                    ahead = stream.unused_data if stream.eof else stream.unconsumed_tail
                    yield piece
                damaged = False
            except zlib.error as error:
                if not damaged:
                    self._complain(f"the compressed data at byte {start:,} is damaged ({error})")
                ahead, damaged = _from_next_member(file, start + 1), True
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
        head = self._head_of_recording(fields) if length > min(_IN_MEMORY, self._settings.max_size) else None
        option = "max_size" if head is None else "max_media_size"
        if length > getattr(self._settings, option):
            self._complain(f"{name} has {length:,} bytes, which is more than {Opt(option)}")
            deque(self._take(length), maxlen=0)
            return None
        large = None if head is None else spooled(self._spool, self._take(length))
        left = 0 if large else length
        self._fill(left + 8)  # Past the record's end, so that gzip's own check has been made.
        block, after = bytes(self._buffer[:left]), bytes(self._buffer[left : left + 8])
        unchecked = self._at_gap and not after.strip(b"\r\n") and "warc-block-digest" not in fields
        is_whole = (large.size if large else len(block)) == length
        if not is_whole or unchecked or not (after[:1] in b"\r\n" or after.startswith(b"WARC/")):
            self._complain(f"{name} is cut short, or its length is wrong")
            return None
        # Some tools rewrite headers but not the block's digest. If gzip's checksum passed, the payload's will do.
        is_verified = self._gzipped and not self._at_gap and "warc-payload-digest" in fields
        if not is_verified and not matches(fields.get("warc-block-digest"), large or block):
            self._complain(f"{name} does not match its digest")
            return None
        del self._buffer[:left]  # Only now: a record that was cut short has the next one within its length.
        if large and head is not None:
            return Record(fields, head, Window(self._spool, large.start + len(head), length - len(head)))
        return Record(fields, block)

    def _head_of_recording(self, fields: dict[str, str]) -> bytes | None:
        """What comes before the body, if that is sound or video."""
        self._fill(_CHUNK)
        head, content_type = b"", fields.get("content-type", "")
        if fields.get("warc-type") == "response" and (end := _END_OF_HEAD.search(self._buffer)):
            head = bytes(self._buffer[: end.end()])
            content_type = b"".join(_CONTENT_TYPE.findall(head)[:1]).decode("latin-1").strip()
        elif fields.get("warc-type") != "resource":
            return None
        path = fields.get("warc-target-uri", "").strip("<>").partition("?")[0]
        return head if media.is_recording(content_type, path, is_played=False) else None

    def _take(self, size: int) -> Iterator[bytes]:
        while size and self._fill(1):
            piece = bytes(self._buffer[:size])
            del self._buffer[:size]
            size -= len(piece)
            yield piece


def _from_next_member(file: IO[bytes], offset: int) -> bytes:
    """What has been read of the first gzip member at or after `offset`. Empty if there is none."""
    file.seek(offset)
    data = b""
    while more := file.read(_CHUNK):
        data = data[-len(_GZIP_START) :] + more
        if (found := data.find(_GZIP_START)) >= 0:
            return data[found:]
    return b""


def matches(labelled_digest: str | None, data: bytes | Window) -> bool:
    """Whether `data` has a digest such as `sha1:…`. True if there is none, or its algorithm is unknown."""
    name, _, value = (labelled_digest or "").partition(":")
    name = name.lower().replace("-", "")
    if name not in ("md5", "sha1", "sha256", "sha512"):
        return True
    found = hashlib.new(name, usedforsecurity=False)
    for piece in [data] if isinstance(data, bytes) else data.pieces():
        found.update(piece)
    raw = found.digest()
    spellings = (raw.hex().encode(), base64.b32encode(raw), base64.b64encode(raw), base64.urlsafe_b64encode(raw))
    return value.rstrip("=").lower() in (spelling.decode().rstrip("=").lower() for spelling in spellings)
