"""Turn another tool's WARC records into captures."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime
from typing import NamedTuple

from salticid.inputs.archives import Complain, matches
from salticid.model import units
from salticid.model.capture import Capture
from salticid.store import warc
from salticid.store.warc import Record
from salticid.web import urls

_STATUS_LINE = re.compile(rb"HTTP/[\d.]+ +([1-9]\d\d)\b")
_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,15})[ \t]*(?:;[^\r\n]*)?\r?\n")


class Revisit(NamedTuple):
    """A WARC revisit record: it has no body, and refers to an earlier response with the same one."""

    digest: str | None  # With none, it repeats whatever its URL last gave.
    url: str
    date: float
    head: bytes
    original_url: str

    def completed(self, original_head: bytes, body: bytes) -> Capture:
        """The capture that this record stands for, given the original response."""
        capture = original = _capture(self.url, self.date, original_head, None)
        if _STATUS_LINE.match(self.head) and self.digest and not _is_304(self.head):
            # Its own status and headers, but the coding is that of the stored body.
            capture = _capture(self.url, self.date, self.head, None)
            coding = [pair for pair in original.headers if pair[0].lower() == b"content-encoding"]
            capture.headers = [pair for pair in capture.headers if pair[0].lower() != b"content-encoding"] + coding
        capture.body = body
        return capture


def from_records(records: Iterable[Record], complain: Complain) -> Iterator[Capture | Revisit]:
    """A capture for each response, then for each revisit whose original is among them. Other revisits stay."""
    with closing(sqlite3.connect("")) as db:
        db.executescript(
            "CREATE TABLE originals (digest, url, date, head, body);"
            "CREATE INDEX by_digest ON originals (digest); CREATE INDEX by_url ON originals (url, date);"
            "CREATE TABLE revisits (digest, url, date, head, original_url)"
        )
        yield from _responses(records, db, complain)
        yield from _revisits(db)


def _responses(records: Iterable[Record], db: sqlite3.Connection, complain: Complain) -> Iterator[Capture]:
    for fields, block in records:
        kind, url = fields.get("warc-type"), urls.resolve(fields.get("warc-target-uri", "").strip("<>"))
        if kind not in ("response", "resource", "revisit") or not url:
            continue
        try:
            date = _date(fields.get("warc-date", ""))
            digest = fields.get("warc-payload-digest")
            if kind == "revisit":
                original = urls.resolve(fields.get("warc-refers-to-target-uri", "").strip("<>")) or url
                digest = None if _is_304(block) and matches(digest, b"") else digest  # It covers only the empty body.
                db.execute("INSERT INTO revisits VALUES (?,?,?,?,?)", (digest, url, date, block, original))
                continue
            if kind == "resource":
                block = f"HTTP/1.1 200 OK\r\nContent-Type: {fields.get('content-type', '')}\r\n\r\n".encode() + block
            capture = _capture(url, date, block, None if "warc-truncated" in fields else digest)
        except ValueError as error:
            complain(f"the {kind} record of {url} {error}")
            continue
        capture.address = fields.get("warc-ip-address") if urls.ip_address(fields.get("warc-ip-address", "")) else None
        if "warc-truncated" in fields:
            cause = fields["warc-truncated"]
            capture.truncated = cause if cause in ("length", "time", "disconnect") else "unspecified"
        db.execute("INSERT INTO originals VALUES (?,?,?,?,?)", (digest, url, date, warc.head(capture), capture.body))
        yield capture


def _revisits(db: sqlite3.Connection) -> Iterator[Capture | Revisit]:
    by_digest = "SELECT head, body FROM originals WHERE digest = ?"
    by_url = "SELECT head, body FROM originals WHERE url = ? AND date <= ? ORDER BY date DESC"
    for revisit in map(Revisit._make, db.execute("SELECT * FROM revisits ORDER BY date")):
        found = db.execute(by_digest, (revisit.digest,)).fetchone()
        if not found and not revisit.digest:
            found = db.execute(by_url, (revisit.original_url, revisit.date)).fetchone()
        yield revisit.completed(*found) if found else revisit


def _is_304(head: bytes) -> bool:
    return bool((status := _STATUS_LINE.match(head)) and status[1] == b"304")


def _date(text: str) -> float:
    try:
        return units.timestamp_of(datetime.fromisoformat(text))
    except ValueError:
        raise ValueError("has no valid date") from None


def _capture(url: str, date: float, block: bytes, digest: str | None) -> Capture:
    if not (status := _STATUS_LINE.match(block)):
        raise ValueError("holds no HTTP response")
    head, body = [*re.split(rb"\r?\n\r?\n", block, maxsplit=1), b""][:2]
    _, *lines = re.sub(rb"\r?\n[ \t]+", b" ", head).splitlines()
    headers = [
        (name.strip(), value.strip()) for name, colon, value in (line.partition(b":") for line in lines) if colon
    ]
    chunked = any(name.lower() == b"transfer-encoding" and b"chunked" in value.lower() for name, value in headers)
    plain = _unchunked(body) if chunked else body
    if not matches(digest, body) and not matches(digest, plain):  # Writers disagree on which it covers.
        raise ValueError("does not match its payload digest")
    status_line = b"HTTP/1.1 " + head.splitlines()[0][status.start(1) :]
    return Capture(url, date, int(status[1]), status_line, headers, plain)


def _unchunked(body: bytes) -> bytes:
    """Many tools remove the chunking but leave its header, so a body that is not in chunks is left as it is."""
    pieces, position = [], 0
    while match := _CHUNK_SIZE.match(body, position):
        position = match.end() + int(match[1], 16)
        pieces.append(body[match.end() : position])
        if position == match.end() or position >= len(body):
            return b"".join(pieces)
    return b"".join(pieces) if not body[position:].strip() else body
