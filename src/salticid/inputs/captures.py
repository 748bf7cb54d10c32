"""Turn another tool's WARC records into captures."""

import dataclasses
import hashlib
import io
import itertools
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, NamedTuple
from urllib.parse import parse_qsl

from salticid.inputs.archives import Complain, matches
from salticid.inputs.file_parts import Window, spooled
from salticid.inputs.pairing import Entry, Pairing
from salticid.model.capture import Capture, LargeBody
from salticid.store import warc
from salticid.web import secret_headers, surt, urls

_STATUS_LINE = re.compile(rb"HTTP/[\d.]+ +([1-9]\d\d)\b")
_INTERIM = re.compile(rb"(?:HTTP/[\d.]+ +1\d\d\b[^\n]*+\n(?:[^\r\n][^\n]*+\n)*+\r?\n(?=HTTP/))*+")
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,15})[ \t]*(?:;[^\r\n]*)?\r?\n")
_BY_SCRIPT = re.compile(
    rb"^(?:x-requested-with: *xml|sec-fetch-dest: *empty|hx-request:)", re.IGNORECASE | re.MULTILINE
)
_MOST_COMPARED = 100  # A script may poll one URL all day.
_LONGEST_LINE = 4096
_PIECE = 1 << 20


class Answer(NamedTuple):
    capture: Capture
    rendering: Capture | None = None  # What a browser made of it. Its URL has the page's route.
    text: str = ""  # What a browser showed of it.
    is_fragment: bool = False  # A script asked for it, at a URL that was also opened as a page.


class Revisit(NamedTuple):
    """A WARC revisit record: it has no body, and refers to an earlier response with the same one."""

    digest: str | None  # With none, it repeats whatever its URL last gave.
    url: str
    date: float
    head: bytes
    original_url: str
    request: bytes = b""

    def completed(self, original: Capture) -> Capture:
        """The capture that this record stands for."""
        capture = _head_of(self.url, self.date, warc.head(original))
        if _STATUS_LINE.match(self.head) and self.digest and not _is_304(self.head):
            # Its own status and headers, but the coding is that of the stored body.
            capture = _head_of(self.url, self.date, self.head)
            coding = [pair for pair in original.headers if pair[0].lower() == b"content-encoding"]
            capture.headers = [pair for pair in capture.headers if pair[0].lower() != b"content-encoding"] + coding
        capture.body, capture.large, capture.truncated = original.body, original.large, original.truncated
        return _with_request(capture, self.request)


def from_records(pairing: Pairing, spool: IO[bytes], complain: Complain) -> Iterator[Answer | Revisit]:
    """Oldest first. A revisit stays one if its original is not among the records."""
    for entry in pairing.answers():
        request = _plain_request(entry.url, pairing.request_of(entry))
        try:
            if entry.kind != "revisit":
                capture = _with_request(_capture(entry, spool), request)
            elif original := _original(pairing, revisit := _revisit(entry, request), spool):
                capture = revisit.completed(original)
            else:
                yield revisit
                continue
        except ValueError as error:
            complain(f"the {entry.kind} record of {entry.url} {error}")
            continue
        conversion = pairing.rendering_of(entry)
        rendering = conversion and rendered(capture, conversion.url, conversion.record.block)
        yield Answer(capture, rendering, pairing.text_of(entry), _is_fragment(pairing, entry))


def _is_fragment(pairing: Pairing, entry: Entry) -> bool:
    if not _BY_SCRIPT.search(pairing.request_of(entry)):
        return False
    requests = map(pairing.request_of, itertools.islice(pairing.earlier(entry.url, math.inf), _MOST_COMPARED))
    return any(request.startswith(b"GET ") and not _BY_SCRIPT.search(request) for request in requests)


def rendered(capture: Capture, url: str, markup: bytes) -> Capture:
    """`capture`, with HTML in UTF-8 in place of its body."""
    capture = capture.with_header("Content-Encoding", None).with_header("Content-Type", "text/html; charset=utf-8")
    url = url if urls.without_route(url) == capture.url else capture.url
    return dataclasses.replace(capture, url=url, status=200, body=markup, large=None)


def _revisit(entry: Entry, request: bytes) -> Revisit:
    fields, head, _ = entry.record
    digest = fields.get("warc-payload-digest")
    original = urls.resolve(fields.get("warc-refers-to-target-uri", "").strip("<>")) or entry.url
    digest = None if _is_304(head) and matches(digest, b"") else digest  # It covers only the empty body.
    return Revisit(digest, entry.url, entry.date, head, original, request)


def _original(pairing: Pairing, revisit: Revisit, spool: IO[bytes]) -> Capture | None:
    digest = revisit.digest
    for entry in pairing.with_digest(digest) if digest else pairing.earlier(revisit.original_url, revisit.date):
        with suppress(ValueError):  # It is reported in its own turn.
            capture = _with_request(_capture(entry, spool), pairing.request_of(entry))
            if digest or is_whole_answer(capture):
                return capture
    return None


def is_whole_answer(capture: Capture) -> bool:
    """Whether it says what is at its URL. The answer to a POST or to a request for a range does not."""
    return capture.method == "GET" and capture.status != 304 and not capture.is_partial


def _is_304(head: bytes) -> bool:
    return bool((status := _STATUS_LINE.match(head)) and status[1] == b"304")


def _plain_request(url: str, block: bytes) -> bytes:
    """Empty for a GET. Of any other, what replay tools need to find its answer, without what may be a secret."""
    line, headers, body = _split(block)
    method = line.partition(b" ")[0]
    if method == b"GET" or not method.isalpha():
        return b""
    kept = [pair for pair in headers if secret_headers.is_plain_request_header(pair[0].decode("latin-1"))]
    content_type = next((value.decode("latin-1") for name, value in kept if name.lower() == b"content-type"), "")
    if any(secret_headers.is_secret_name(name) for name, _ in parse_qsl(surt.body_query(content_type, body))):
        body = b""
    kept += [(b"Content-Length", b"%d" % len(body))] if body else []
    lines = [b"%b %b HTTP/1.1" % (method, urls.target(url).encode()), *map(b": ".join, kept)]
    return b"\r\n".join([*lines, b"", body])


def _with_request(capture: Capture, request: bytes) -> Capture:
    capture.request = request
    capture.method = request.partition(b" ")[0].decode("latin-1") or ("HEAD" if capture.lacks_body else "GET")
    return capture


def _capture(entry: Entry, spool: IO[bytes]) -> Capture:
    """Raises `ValueError`."""
    fields, block, large = entry.record
    if "warc-segment-number" in fields:
        raise ValueError("is split into segments, which are not joined")
    if entry.kind == "resource":
        block = f"HTTP/1.1 200 OK\r\nContent-Type: {fields.get('content-type', '')}\r\n\r\n".encode() + block
    as_recorded, block = block, _INTERIM.sub(b"", block, count=1)  # Such as 103 Early Hints, before the real answer.
    capture = _head_of(entry.url, entry.date, block)
    body = plain = large or _split(block)[2]
    if "chunked" in capture.header("transfer-encoding").lower():
        with suppress(ValueError):  # Many tools remove the chunking but leave its header.
            if isinstance(body, Window):
                plain = spooled(spool, _unchunked(io.BufferedReader(body)))
            else:
                plain = b"".join(_unchunked(io.BytesIO(body)))
    digest = None if "warc-truncated" in fields else fields.get("warc-payload-digest")
    covered = [plain, body, *([] if as_recorded == block else [_split(as_recorded)[2]])]  # Writers disagree on which.
    if not any(matches(digest, one) for one in covered):
        raise ValueError("does not match its payload digest")
    if isinstance(plain, Window):
        capture.large = large_body(plain)
    else:
        capture.body = plain
    capture.address = fields.get("warc-ip-address") if urls.ip_address(fields.get("warc-ip-address", "")) else None
    if "warc-truncated" in fields:
        cause = fields["warc-truncated"]
        capture.truncated = cause if cause in ("length", "time", "disconnect") else "unspecified"
    return capture


def large_body(body: Window) -> LargeBody:
    body.seek(0)
    sha1 = hashlib.file_digest(body, lambda: hashlib.sha1(usedforsecurity=False))
    return LargeBody(body.size, sha1.digest(), io.BufferedReader(body))


def _head_of(url: str, date: float, block: bytes) -> Capture:
    if not (status := _STATUS_LINE.match(block)):
        raise ValueError("holds no HTTP response")
    line, headers, _ = _split(block)
    return Capture(url, date, int(status[1]), b"HTTP/1.1 " + line[status.start(1) :], headers)


def _split(message: bytes) -> tuple[bytes, list[tuple[bytes, bytes]], bytes]:
    """The first line, the headers and the body."""
    head, body = [*re.split(rb"\r?\n\r?\n", message, maxsplit=1), b""][:2]
    first, *lines = re.sub(rb"\r?\n[ \t]+", b" ", head).splitlines() or [b""]
    pairs = (line.partition(b":") for line in lines)
    return first, [(name.strip(), value.strip()) for name, colon, value in pairs if name and colon], body


def _unchunked(body: IO[bytes]) -> Iterator[bytes]:
    """As much as there is of a body that breaks off. Raises `ValueError` if it is not in chunks."""
    body.seek(0)
    while line := body.readline(_LONGEST_LINE):
        if not line.strip():
            continue
        if not (match := _CHUNK_SIZE.fullmatch(line)):
            raise ValueError
        if not (left := int(match[1], 16)):
            return
        while left and (piece := body.read(min(left, _PIECE))):
            left -= len(piece)
            yield piece
