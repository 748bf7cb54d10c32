"""Reads a WACZ that Salticid wrote: its dump, and the WARC records that this points at."""

import hashlib
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from gzip import GzipFile
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import orjson
from pydantic import TypeAdapter, ValidationError

from salticid.inputs.archives import Complain
from salticid.inputs.file_parts import Window
from salticid.model.settings import Settings
from salticid.spelling import Opt
from salticid.store import dump_rows, warc
from salticid.store.archive import LARGE
from salticid.store.dump_rows import Span
from salticid.store.restore import Section
from salticid.store.shard import Shard

DESCRIPTION = "datapackage.json"
DUMP = "salticid"  # Its folder, and its key in the description.

_LOCAL_HEADER = 30  # Of a ZIP member. It ends with the lengths of the two fields that follow it.
_LONGEST_ROW = 256 << 20
_HEADERS = 2 << 20  # Allowed to a record beside its body, and to a request.
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, LookupError, ValueError, TypeError)


class Dump(NamedTuple):
    """What a package carries of a crawl, beside its records."""

    sections: Sequence[Section]
    options: Sequence[str]  # Those that shape its tables. Never a permission.


def path_of(section: Section) -> str:
    return f"{DUMP}/{section.name}.jsonl.gz"


@contextmanager
def opened(path: Path, dump: Dump, complain: Complain) -> Iterator["Package | None"]:
    """None if the file has no dump that can be used. It is then for `archives` to read."""
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            description = orjson.loads(archive.read(DESCRIPTION))
            file.seek(0)
            is_ours = DUMP in description and file.read(2) == b"PK"  # And no WARC file that ends with a package.
        except _FAULTS:
            is_ours = False
        package = None
        try:
            package = Package(path, file, archive, description, dump, complain) if is_ours else None
        except _FAULTS as fault:
            complain(f"{path}: only its WARC records are read, since its dump cannot be used ({fault})")
        yield package


class Package:
    def __init__(
        self, path: Path, file: IO[bytes], archive: zipfile.ZipFile, description: Any, dump: Dump, complain: Complain
    ) -> None:
        self.path, self._file, self._archive, self._complain = path, file, archive, complain
        if description[DUMP]["version"] > dump_rows.VERSION:
            raise ValueError("a later Salticid wrote it")
        self.options = {
            name: value for name, value in dict(description[DUMP]["options"]).items() if name in dump.options
        }
        listed = {resource["path"]: resource for resource in description["resources"]}
        self.sections = [section for section in dump.sections if path_of(section) in listed]
        for name in map(path_of, self.sections):
            with archive.open(name) as data:
                if listed[name]["hash"] != f"sha256:{hashlib.file_digest(cast(Any, data), 'sha256').hexdigest()}":
                    raise ValueError(f"{name} does not match its hash")
        self._starts: dict[str, int] = {}
        for member in (member for member in archive.infolist() if member.filename.endswith((".warc", ".warc.gz"))):
            name = member.filename
            if member.compress_type != zipfile.ZIP_STORED or member.file_size != listed.get(name, {}).get("bytes"):
                raise ValueError(f"{name} has been added, changed or compressed")
            file.seek(member.header_offset + _LOCAL_HEADER - 4)
            skipped = sum(int.from_bytes(file.read(2), "little") for _ in range(2))
            self._starts[name.removeprefix("archive/")] = member.header_offset + _LOCAL_HEADER + skipped

    def rows(self, section: Section) -> Iterator[Any]:
        adapter: TypeAdapter[Any] = TypeAdapter(section.row)
        try:
            with self._archive.open(path_of(section)) as member, GzipFile(fileobj=member) as lines:
                for number, line in enumerate(iter(lambda: lines.readline(_LONGEST_ROW), b""), 1):
                    try:
                        yield adapter.validate_json(line)
                    except ValidationError as error:
                        fault = error.errors()[0]
                        place = ".".join(map(str, fault["loc"]))[:100]
                        self._complain(
                            f"{self.path}: row {number} of {section.name} is wrong ({place}: {fault['msg']})"
                        )
        except _FAULTS as fault:
            self._complain(f"{self.path}, {path_of(section)}: {fault}")

    def record(self, settings: Settings, shard: Shard, span: Span) -> warc.Packed | None:
        """As it is, once it is known to be whole and within the limits. A large recording is written at once."""
        name = f"{self.path}, {span.file}: the record at byte {span.offset:,}"
        is_large = span.file.endswith(LARGE)
        limit = settings.max_media_size if is_large else settings.max_size
        try:
            start = self._starts[span.file] + span.offset
            response = Window(self._file, start, span.length)
            request = Window(self._file, start + span.length, min(span.request_length, _HEADERS)).readall()
            records = warc.streamed(response.pieces())
            _, fields, block = next(records)
            name = f"{self.path}: the {fields['WARC-Type']} record of {fields['WARC-Target-URI'][:200]}"
            capture, body = warc.opened(fields, block, 0)
            if capture.size > limit:
                option = Opt("max_media_size" if is_large else "max_size")
                self._complain(f"{name} has {capture.size:,} bytes, which is more than {option}")
                return None
            deque(body, maxlen=0)
            if next(records, None):
                raise ValueError
        except (warc.Damaged, StopIteration, LookupError, ValueError):
            self._complain(f"{name} is damaged or missing")
            return None
        packed = warc.Packed(fields["WARC-Payload-Digest"], b"", request if _is_sound(request) else b"", "")
        if is_large:
            number = shard.reserve()
            shard.commit()
            return shard.copy_large(number, packed, response.pieces())
        return packed._replace(response=b"".join(response.pieces()))


def _is_sound(request: bytes) -> bool:
    try:
        return [fields.get("WARC-Type") for _, fields, _ in warc.streamed([request])] == ["request"]
    except warc.Damaged:
        return False
