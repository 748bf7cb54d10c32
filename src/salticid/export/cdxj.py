"""The index of a WACZ: a sorted line for each capture, under the key that replay tools look for."""

import re
from collections.abc import Iterator

import orjson

from salticid.derived.caches import temporary_database
from salticid.model import units
from salticid.store import warc
from salticid.store.extent import RENDERING, RESPONSE, Copied, Extent
from salticid.web import media, surt

_SCHEMA = "CREATE TABLE lines (line BLOB, request, is_sound); CREATE INDEX by_request ON lines (request, is_sound)"
# Readers take the capture that is nearest in time, so a failure would stand in the way of a good copy.
_SHOWN = """
    SELECT line FROM lines AS own
    WHERE is_sound OR NOT EXISTS (SELECT 1 FROM lines WHERE request = own.request AND is_sound) ORDER BY line
"""
_CONTENT_TYPE = re.compile(rb"\r\ncontent-type: *([^\r]*)", re.IGNORECASE)
_LONGEST_BODY = 16_384  # Of the query that stands for a request's body.


class Index:
    def __init__(self, extent: Extent) -> None:
        self._extent, self._db = extent, temporary_database(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def add(self, record: Copied) -> None:
        """A 304 needs no line, since it only says that the last response stands. Readers run a page's own scripts."""
        fetch = self._extent.reader.fetch(record.shard, record.fetch)
        has_body = not fetch.original or self._extent.span(record.shard, fetch.original, RESPONSE)
        if record.role == RENDERING or (record.role == RESPONSE and (fetch.status == 304 or not has_body)):
            return
        with record.source.open(fetch.fetched_at) as (capture, _):
            facts: dict[str, object] = {"url": capture.url, "digest": warc.payload_digest_of(capture)}
        facts["mime"] = (
            "warc/revisit"
            if fetch.original and record.role == RESPONSE
            else media.essence(capture.header("content-type"))
        )
        facts |= {"status": capture.status, "filename": record.span.file, "offset": record.span.offset}
        facts["length"] = record.span.length
        head, _, body = record.request.partition(b"\r\n\r\n")
        method = head.partition(b" ")[0].decode("latin-1") or "GET"
        content_type = b"".join(_CONTENT_TYPE.findall(head)[:1]).decode("latin-1")
        if method != "GET":
            facts |= {"method": method, "requestBody": surt.request_body(content_type, body)[:_LONGEST_BODY]}
        key, stamp = surt.key(capture.url, method, content_type, body), re.sub(r"\D", "", units.iso(fetch.fetched_at))
        has_failed = capture.status >= 400 or fetch.error is not None or capture.is_partial or capture.lacks_body
        is_version = self._extent.reader.version(record.shard, record.fetch)
        is_sound = bool(is_version) or capture.status in (404, 410) or not has_failed
        line = f"{key} {stamp[:17]} ".encode() + orjson.dumps(facts) + b"\n"
        self._db.execute("INSERT INTO lines VALUES (?, ?, ?)", (line, f"{capture.url} {key}", is_sound))

    def has(self, url: str) -> bool:
        """Whether a GET of it finds anything."""
        query = "SELECT 1 FROM lines WHERE request = ?"
        return self._db.execute(query, (f"{url} {surt.key(url)}",)).fetchone() is not None

    def lines(self) -> Iterator[bytes]:
        return (line for (line,) in self._db.execute(_SHOWN))
