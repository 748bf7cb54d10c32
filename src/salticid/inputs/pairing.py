"""Holds the records of some archives on disk, to give each response with the records that belong to it.

Tools put a request before its response or after it, may interleave several, and keep screenshots in other files.
"""

import math
from collections.abc import Iterator
from datetime import datetime
from typing import IO, NamedTuple

import orjson

from salticid.derived.caches import temporary_database
from salticid.inputs.archives import Complain, Record
from salticid.inputs.file_parts import Window
from salticid.model import units
from salticid.store import screenshots
from salticid.web import media, urls

_SCHEMA = """
    CREATE TABLE records (kind, url, date, id, partner, digest, fields, block, start, size);
    CREATE INDEX by_id ON records (id); CREATE INDEX by_partner ON records (partner);
    CREATE INDEX by_digest ON records (digest); CREATE INDEX by_url ON records (url, date);
    CREATE TABLE pairs (answer INTEGER PRIMARY KEY, request INTEGER UNIQUE);
"""
_ANSWERS = "kind IN ('response', 'resource', 'revisit')"
_PAIR_BY_ID = f"""
    INSERT OR IGNORE INTO pairs SELECT answer.rowid, request.rowid FROM records AS request JOIN records AS answer
    ON (answer.id = request.partner OR answer.partner = request.id) AND answer.url = request.url
    WHERE request.kind = 'request' AND answer.{_ANSWERS}
"""
# In order, so each takes the answer before it only if no earlier request has.
_PAIR_BY_PLACE = f"""
    INSERT OR IGNORE INTO pairs SELECT answer.rowid, request.rowid FROM records AS request JOIN records AS answer
    ON answer.rowid IN (request.rowid - 1, request.rowid + 1) AND answer.url = request.url
    WHERE request.kind = 'request' AND answer.{_ANSWERS} ORDER BY request.rowid, answer.rowid
"""
_TEXTS = ("urn:text:", "urn:textFinal:")  # Browsertrix's: what a page showed.
_SAME_VISIT = 600.0  # Seconds from a page's response until its text is taken.


class Entry(NamedTuple):
    number: int
    kind: str
    url: str
    date: float
    record: Record


class Pairing:
    def __init__(self, spool: IO[bytes], complain: Complain) -> None:
        self._db, self._spool, self._complain = temporary_database(_SCHEMA), spool, complain

    def close(self) -> None:
        self._db.close()

    def add(self, record: Record) -> None:
        """Records that say nothing of a page or an asset are dropped."""
        fields, block, large = record
        kind, target = fields.get("warc-type", ""), fields.get("warc-target-uri", "").strip("<>")
        partner = fields.get("warc-refers-to" if kind == "conversion" else "warc-concurrent-to")
        if kind == "resource" and target.startswith(_TEXTS):
            kind, target = "text", target.split(":", 2)[2]
        elif kind == "resource" and (shot := screenshots.parse_urn(target)):
            kind, target = shot
        elif kind not in ("response", "resource", "revisit", "request", "conversion"):
            return
        is_html = media.is_html(media.essence(fields.get("content-type", "")))
        if not (url := urls.resolve(target)) or (kind == "conversion" and not is_html):
            return
        try:
            date = units.timestamp_of(datetime.fromisoformat(fields.get("warc-date", "")))
        except (ValueError, OverflowError):
            self._complain(f"the {kind} record of {url} has no valid date")
            return
        names = fields.get("warc-record-id"), partner, fields.get("warc-payload-digest")
        row = kind, url, date, *names, orjson.dumps(fields), block, large and large.start, large and large.size
        self._db.execute("INSERT INTO records VALUES (?,?,?,?,?,?,?,?,?,?)", row)

    def answers(self) -> Iterator[Entry]:
        """The responses, resources and revisits, oldest first. Call it once all records have been added."""
        self._db.execute(_PAIR_BY_ID)
        self._db.execute(_PAIR_BY_PLACE)
        return self._in_order(_ANSWERS)

    def screenshots(self) -> Iterator[Entry]:
        return self._in_order(f"kind IN {tuple(screenshots.MEDIA_TYPES)}")

    def request_of(self, answer: Entry) -> bytes:
        query = "SELECT block FROM pairs JOIN records ON records.rowid = request WHERE answer = ?"
        return next((block for (block,) in self._db.execute(query, (answer.number,))), b"")

    def rendering_of(self, answer: Entry) -> Entry | None:
        name = answer.record.fields.get("warc-record-id")
        return next(self._select("kind = 'conversion' AND partner = ?", name), None)

    def text_of(self, answer: Entry) -> str:
        """The last that a browser saw of a page, before it was fetched again."""
        query = f"SELECT min(date) FROM records WHERE url = ? AND date > ? AND {_ANSWERS}"
        (again,) = self._db.execute(query, (answer.url, answer.date)).fetchone()
        span = answer.date, min(again or math.inf, answer.date + _SAME_VISIT)
        found = self._select(
            "url = ? AND date >= ? AND date < ? AND kind = 'text' ORDER BY date DESC", answer.url, *span
        )
        return next((entry.record.block.decode(errors="replace") for entry in found), "")

    def with_digest(self, digest: str) -> Iterator[Entry]:
        return self._select("digest = ? AND kind IN ('response', 'resource')", digest)

    def earlier(self, url: str, date: float) -> Iterator[Entry]:
        """The whole answers of a URL up to a time, the last first."""
        return self._select("url = ? AND date <= ? AND kind IN ('response', 'resource') ORDER BY date DESC", url, date)

    def _in_order(self, condition: str) -> Iterator[Entry]:
        """Only the numbers are sorted, and not the bodies."""
        for (number,) in self._db.execute(f"SELECT rowid FROM records WHERE {condition} ORDER BY date, rowid"):
            yield from self._select("rowid = ?", number)

    def _select(self, condition: str, *values: object) -> Iterator[Entry]:
        query = f"SELECT rowid, kind, url, date, fields, block, start, size FROM records WHERE {condition}"
        for number, kind, url, date, fields, block, start, size in self._db.execute(query, values):
            large = None if start is None else Window(self._spool, start, size)
            yield Entry(number, kind, url, date, Record(orjson.loads(fields), block, large))
