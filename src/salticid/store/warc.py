"""WARC 1.1 records, to and from bytes. Each record is one gzip member, so it can be read from its offset."""

import base64
import hashlib
import itertools
import os
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from isal import igzip_lib, isal_zlib

from salticid.model import units
from salticid.model.capture import Capture, LargeBody
from salticid.version import __version__

# These would describe bytes other than the stored ones, so they are kept under another name.
_RENAMED = b"X-Archive-Orig-"
# Three digests a page make the standard library's Base32, which is written in Python, show in a profile.
_BASE32_PAIRS = list(map("".join, itertools.product("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", repeat=2)))
_SHORT = 1000  # Bytes. For so few, building a Huffman code takes longer than the rest, and saves little.
_PIECE = 1 << 20
_WITHOUT_HTTP = ("conversion", "resource")  # The types of record whose block is only a body.


class Record(NamedTuple):
    fields: dict[str, str]
    block: bytes


class Packed(NamedTuple):
    """The records of one capture, ready to append."""

    payload_digest: str
    response: bytes
    request: bytes  # Empty if the request is not known.
    response_id: str
    place: tuple[int, int, int] | None = None  # The file, offset and length of a large response, once it is written.


class Damaged(Exception):
    pass


def digest(data: bytes) -> str:
    return _label(hashlib.sha1(data, usedforsecurity=False).digest())


def payload_digest_of(capture: Capture) -> str:
    return _label(capture.large.sha1) if capture.large else digest(capture.body)


def _label(sha1: bytes) -> str:
    bits = int.from_bytes(sha1)
    return "sha1:" + "".join([_BASE32_PAIRS[bits >> shift & 1023] for shift in range(150, -1, -10)])


def info(filename: str, now: float, facts: dict[str, str]) -> bytes:
    facts = {"software": f"Salticid/{__version__}", "format": "WARC File Format 1.1", **facts}
    block = "".join(f"{name}: {value}\r\n" for name, value in facts.items()).encode()
    fields = f"WARC-Date: {units.iso(now)}\r\nWARC-Filename: {filename}\r\nContent-Type: application/warc-fields\r\n"
    return _member("warcinfo", _new_id(), fields, block)


def pack(capture: Capture) -> Packed | None:
    """None if no response came, and for a large one, which only `write_large` stores."""
    if not capture.status or capture.large:
        return None
    payload_digest, response_id, about = digest(capture.body), _new_id(), _about(capture)
    fields = _response_fields(capture, about, payload_digest)
    response = _member("response", response_id, fields, head(capture) + capture.body)
    return Packed(payload_digest, response, _request(capture, about, response_id), response_id)


def write_large(capture: Capture, body: IO[bytes], file: IO[bytes], number: int) -> Packed:
    """Write the records of a large response to the WARC file of that number, a piece at a time."""

    def block() -> Iterator[bytes]:
        yield head(capture)
        body.seek(0)
        yield from iter(lambda: body.read(_PIECE), b"")

    payload_digest, response_id, about, start = payload_digest_of(capture), _new_id(), _about(capture), file.tell()
    fields = _response_fields(capture, about, payload_digest)
    header = _header("response", response_id, fields, digest_of_pieces(block()), len(head(capture)) + capture.size)
    packer = isal_zlib.compressobj(1, wbits=31)
    file.writelines(map(packer.compress, itertools.chain([header], block(), [b"\r\n\r\n"])))
    file.write(packer.flush())
    place = number, start, file.tell() - start
    file.write(request := _request(capture, about, response_id))
    return Packed(payload_digest, b"", request, response_id, place)


def digest_of_pieces(pieces: Iterable[bytes]) -> str:
    sha1 = hashlib.sha1(usedforsecurity=False)
    for piece in pieces:
        sha1.update(piece)
    return _label(sha1.digest())


def _response_fields(capture: Capture, about: str, payload_digest: str) -> str:
    fields = f"{about}WARC-Payload-Digest: {payload_digest}\r\nContent-Type: application/http;msgtype=response\r\n"
    if capture.address:
        fields += f"WARC-IP-Address: {capture.address}\r\n"
    if capture.truncated:
        fields += f"WARC-Truncated: {capture.truncated}\r\n"
    return fields


def pack_revisit(answer: Capture, original: Capture) -> Packed:
    """For a 304, or a response with the same body as `original`. Only its headers are kept."""
    payload_digest, record_id, about = payload_digest_of(original), _new_id(), _about(answer)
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


def pack_resource(uri: str, time: float, content_type: str, body: bytes) -> Packed:
    """Something that came by no request."""
    payload_digest, record_id = digest(body), _new_id()
    fields = (
        f"WARC-Date: {units.iso(time)}\r\nWARC-Target-URI: {uri}\r\n"
        f"WARC-Payload-Digest: {payload_digest}\r\nContent-Type: {content_type}\r\n"
    )
    return Packed(payload_digest, _member("resource", record_id, fields, body), b"", record_id)


def head(capture: Capture) -> bytes:
    """The status line and the headers, made to agree with the body as it is stored."""
    lines = [capture.status_line]
    length = b"%d" % capture.size
    for name, value in capture.headers:
        lower = name.lower()
        if lower == b"transfer-encoding" or (lower == b"content-length" and value != length):
            name = _RENAMED + name
        lines.append(b"%b: %b" % (name, value))
    return b"\r\n".join(lines) + b"\r\n\r\n"


def _member(kind: str, record_id: str, fields: str, block: bytes) -> bytes:
    header = _header(kind, record_id, fields, digest(block), len(block))
    level = int(len(block) > _SHORT)
    return igzip_lib.compress(b"".join((header, block, b"\r\n\r\n")), level, igzip_lib.COMP_GZIP)


def _header(kind: str, record_id: str, fields: str, block_digest: str, length: int) -> bytes:
    return (
        f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Record-ID: {record_id}\r\n{fields}"
        f"WARC-Block-Digest: {block_digest}\r\nContent-Length: {length}\r\n\r\n"
    ).encode()


def _new_id() -> str:
    bits = os.urandom(16).hex()  # Several times faster than uuid4().
    return f"<urn:uuid:{bits[:8]}-{bits[8:12]}-4{bits[13:16]}-a{bits[17:20]}-{bits[20:]}>"


def members(chunks: Iterable[bytes]) -> Iterator[tuple[int, Record]]:
    """Each record of a file, with its offset."""
    return ((offset, Record(fields, b"".join(block))) for offset, fields, block in streamed(chunks))


def streamed(chunks: Iterable[bytes]) -> Iterator[tuple[int, dict[str, str], Iterator[bytes]]]:
    """The offset, the fields and the pieces of the block of each record. Damage may show only at a block's end."""
    inflated = _inflated(chunks)
    for offset, first in inflated:
        pieces = itertools.chain([first], iter(lambda: next(inflated)[1], b""))
        header, rest = _up_to_blank_line(pieces)
        version, *lines = header.decode(errors="replace").split("\r\n")
        fields = {name: value for name, _, value in (line.partition(": ") for line in lines)}
        if version != "WARC/1.1" or not (length := fields.get("Content-Length", "")).isdecimal():
            raise Damaged(f"the record at byte {offset:,} is not WARC")
        yield offset, fields, (block := _block(rest, int(length), offset))
        for _ in block:
            pass


def _inflated(chunks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """The pieces of each gzip member, with its offset. An empty piece ends it."""
    start = position = 0
    stream = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)
    for data in chunks:
        position += len(data)
        while data or not stream.needs_input:
            try:
                piece, data = stream.decompress(data, _PIECE), b""
            except igzip_lib.IsalError as error:  # type: ignore[misc]
                raise Damaged(f"the record at byte {start:,} does not decompress: {error}") from None
            if piece:
                yield start, piece
            if stream.eof:
                yield start, b""
                data = stream.unused_data
                start, stream = position - len(data), igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)
    if start < position:
        raise Damaged(f"the record at byte {start:,} is cut short")


def _up_to_blank_line(pieces: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """What comes before it, and the pieces after it."""
    start = b""
    for piece in pieces:
        if b"\r\n\r\n" in (start := start + piece) or not piece:
            break
    before, _, after = start.partition(b"\r\n\r\n")
    return before, itertools.chain([after], pieces)


def _block(pieces: Iterator[bytes], left: int, offset: int) -> Iterator[bytes]:
    for piece in pieces:
        if left > 0 and piece:
            yield piece[:left]
        left -= len(piece)
    if left != -4:  # Two line ends follow it.
        raise Damaged(f"the record at byte {offset:,} is not WARC")


def opened(fields: dict[str, str], block: Iterator[bytes], fetched_at: float) -> tuple[Capture, Iterator[bytes]]:
    """A streamed record as a capture that only describes its body, in `large`, and the pieces of that body."""
    http_head = b""
    if fields["WARC-Type"] not in _WITHOUT_HTTP:
        http_head, block = _up_to_blank_line(block)
        http_head += b"\r\n\r\n"
    capture = capture_of(Record(fields, http_head), fetched_at)
    sha1 = base64.b32decode(fields["WARC-Payload-Digest"].removeprefix("sha1:"))
    capture.large = LargeBody(int(fields["Content-Length"]) - len(http_head), sha1)
    return capture, block


def capture_of(record: Record, fetched_at: float) -> Capture:
    if record.fields["WARC-Type"] in _WITHOUT_HTTP:
        described = [(b"Content-Type", record.fields["Content-Type"].encode())]
        return Capture(record.fields["WARC-Target-URI"], fetched_at, 200, b"HTTP/1.1 200 OK", described, record.block)
    http_head, _, body = record.block.partition(b"\r\n\r\n")
    status_line, *lines = http_head.split(b"\r\n")
    headers = [(name, value) for name, _, value in (line.partition(b": ") for line in lines)]
    url, truncated = record.fields["WARC-Target-URI"], record.fields.get("WARC-Truncated")
    status, record_id = int(status_line.split()[1]), record.fields["WARC-Record-ID"]
    return Capture(url, fetched_at, status, status_line, headers, body, truncated=truncated, record_id=record_id)
