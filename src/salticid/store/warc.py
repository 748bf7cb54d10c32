"""WARC 1.1 records, to and from bytes. Each record is one gzip member, so it can be read from its offset."""

import hashlib
import itertools
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from isal import igzip_lib, isal_zlib

from salticid.model import units
from salticid.model.capture import Capture
from salticid.version import __version__

# These would describe bytes other than the stored ones, so they are kept under another name.
_RENAMED = b"X-Archive-Orig-"
# Three digests a page make the standard library's Base32, which is written in Python, show in a profile.
_BASE32_PAIRS = list(map("".join, itertools.product("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", repeat=2)))


class Record(NamedTuple):
    fields: dict[str, str]
    block: bytes


class Packed(NamedTuple):
    """The records of one capture, ready to append."""

    payload_digest: str
    response: bytes
    request: bytes  # Empty if the request is not known.
    response_id: str


class Damaged(Exception):
    pass


def digest(data: bytes) -> str:
    bits = int.from_bytes(hashlib.sha1(data, usedforsecurity=False).digest())
    return "sha1:" + "".join([_BASE32_PAIRS[bits >> shift & 1023] for shift in range(150, -1, -10)])


def info(filename: str, now: float, facts: dict[str, str]) -> bytes:
    facts = {"software": f"Salticid/{__version__}", "format": "WARC File Format 1.1", **facts}
    block = "".join(f"{name}: {value}\r\n" for name, value in facts.items()).encode()
    fields = f"WARC-Date: {units.iso(now)}\r\nWARC-Filename: {filename}\r\nContent-Type: application/warc-fields\r\n"
    return _member("warcinfo", _new_id(), fields, block)


def pack(capture: Capture) -> Packed | None:
    """None if no response came."""
    if not capture.status:
        return None
    payload_digest = digest(capture.body)
    response_id = _new_id()
    about = _about(capture)
    fields = f"{about}WARC-Payload-Digest: {payload_digest}\r\nContent-Type: application/http;msgtype=response\r\n"
    if capture.address:
        fields += f"WARC-IP-Address: {capture.address}\r\n"
    if capture.truncated:
        fields += f"WARC-Truncated: {capture.truncated}\r\n"
    response = _member("response", response_id, fields, head(capture) + capture.body)
    return Packed(payload_digest, response, _request(capture, about, response_id), response_id)


def pack_revisit(answer: Capture, original: Capture) -> Packed:
    """For a 304, or a response with the same body as `original`. Only its headers are kept."""
    payload_digest, record_id, about = digest(original.body), _new_id(), _about(answer)
    profile = "server-not-modified" if answer.status == 304 else "identical-payload-digest\r\nWARC-Truncated: length"
    fields = (
        f"{about}WARC-Profile: http://netpreserve.org/warc/1.1/revisit/{profile}\r\n"
        f"WARC-Refers-To: {original.record_id}\r\nWARC-Refers-To-Target-URI: {original.url}\r\n"
        f"WARC-Refers-To-Date: {units.iso(original.fetched_at)}\r\n"
        f"WARC-Payload-Digest: {payload_digest}\r\nContent-Type: application/http;msgtype=response\r\n"
    )
    return Packed(
        payload_digest,
        _member("revisit", record_id, fields, head(answer)),
        _request(answer, about, record_id),
        record_id,
    )


def _about(capture: Capture) -> str:
    return f"WARC-Date: {units.iso(capture.fetched_at)}\r\nWARC-Target-URI: {capture.url.replace(' ', '%20')}\r\n"


def _request(capture: Capture, about: str, response_id: str) -> bytes:
    fields = f"WARC-Concurrent-To: {response_id}\r\nContent-Type: application/http;msgtype=request\r\n"
    return capture.request and _member("request", _new_id(), about + fields, capture.request)


def pack_rendering(url: str, capture: Capture, original: Packed) -> Packed:
    """What a browser made of a response."""
    payload_digest, record_id = digest(capture.body), _new_id()
    fields = (
        f"WARC-Date: {units.iso(capture.fetched_at)}\r\nWARC-Target-URI: {url}\r\n"
        f"WARC-Refers-To: {original.response_id}\r\n"
        f"WARC-Payload-Digest: {payload_digest}\r\nContent-Type: text/html; charset=utf-8\r\n"
    )
    return Packed(payload_digest, _member("conversion", record_id, fields, capture.body), b"", record_id)


def head(capture: Capture) -> bytes:
    """The status line and the headers, made to agree with the body as it is stored."""
    lines = [capture.status_line]
    length = b"%d" % len(capture.body)
    for name, value in capture.headers:
        lower = name.lower()
        if lower == b"transfer-encoding" or (lower == b"content-length" and value != length):
            name = _RENAMED + name
        lines.append(b"%b: %b" % (name, value))
    return b"\r\n".join(lines) + b"\r\n\r\n"


def _member(kind: str, record_id: str, fields: str, block: bytes) -> bytes:
    header = (
        f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Record-ID: {record_id}\r\n{fields}"
        f"WARC-Block-Digest: {digest(block)}\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return igzip_lib.compress(b"".join((header.encode(), block, b"\r\n\r\n")), 1, igzip_lib.COMP_GZIP)


def _new_id() -> str:
    bits = os.urandom(16).hex()  # Several times faster than uuid4().
    return f"<urn:uuid:{bits[:8]}-{bits[8:12]}-4{bits[13:16]}-a{bits[17:20]}-{bits[20:]}>"


def members(chunks: Iterable[bytes]) -> Iterator[tuple[int, Record]]:
    """Each record of a file, with its offset."""
    start = position = 0
    stream, pieces = isal_zlib.decompressobj(31), []
    for data in chunks:
        position += len(data)
        while data:
            try:
                pieces.append(stream.decompress(data))
            except igzip_lib.IsalError as error:  # type: ignore[misc]
                raise Damaged(f"the record at byte {start:,} does not decompress: {error}") from None
            if not stream.eof:
                break
            yield start, _record(b"".join(pieces), start)
            data = stream.unused_data
            start, stream, pieces = position - len(data), isal_zlib.decompressobj(31), []
    if start < position:
        raise Damaged(f"the record at byte {start:,} is cut short")


def _record(data: bytes, offset: int) -> Record:
    header, _, rest = data.partition(b"\r\n\r\n")
    version, *lines = header.decode(errors="replace").split("\r\n")
    fields = {name: value for name, _, value in (line.partition(": ") for line in lines)}
    if version != "WARC/1.1" or fields.get("Content-Length") != str(len(rest) - 4):
        raise Damaged(f"the record at byte {offset:,} is not WARC")
    return Record(fields, rest[:-4])


def capture_of(record: Record, fetched_at: float) -> Capture:
    if record.fields["WARC-Type"] == "conversion":
        described = [(b"Content-Type", record.fields["Content-Type"].encode())]
        return Capture(record.fields["WARC-Target-URI"], fetched_at, 200, b"HTTP/1.1 200 OK", described, record.block)
    http_head, _, body = record.block.partition(b"\r\n\r\n")
    status_line, *lines = http_head.split(b"\r\n")
    headers = [(name, value) for name, _, value in (line.partition(b": ") for line in lines)]
    url, truncated = record.fields["WARC-Target-URI"], record.fields.get("WARC-Truncated")
    status, record_id = int(status_line.split()[1]), record.fields["WARC-Record-ID"]
    return Capture(url, fetched_at, status, status_line, headers, body, truncated=truncated, record_id=record_id)
