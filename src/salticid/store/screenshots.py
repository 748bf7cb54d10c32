"""Screenshots of pages' versions, as Browsertrix stores them: `resource` records named `urn:KIND:URL`."""

import sqlite3
from typing import Literal

from salticid.store import warc
from salticid.store.archive import Archive

Kind = Literal["view", "thumbnail"]
MEDIA_TYPES: dict[Kind, str] = {"view": "image/png", "thumbnail": "image/jpeg"}
FAILURES = "screenshot failures"  # The owner in the table `memory`, where each key is a URL.

# The current HTML pages that have none.
LACKING = """
    FROM versions JOIN fetches ON fetches.id = fetch JOIN urls ON urls.id = versions.url
    WHERE until IS NULL AND NOT gone AND content_type LIKE '%html%'
    AND NOT EXISTS (SELECT 1 FROM screenshots WHERE screenshots.fetch = versions.fetch AND screenshots.kind = 'view')
"""


class Screenshots:
    """The writer, for one shard."""

    def __init__(self, db: sqlite3.Connection, archive: Archive) -> None:
        self._db, self._archive = db, archive

    def add(self, fetch: int, kind: Kind, image: bytes) -> None:
        """For the version of that fetch, unless it has one. The record is dated as the version is."""
        if self.has(fetch, kind):
            return
        query = "SELECT urls.url, since FROM versions JOIN urls ON id = versions.url WHERE fetch = ?"
        url, since = self._db.execute(query, (fetch,)).fetchone()
        self.put(fetch, kind, warc.pack_resource(f"urn:{kind}:{url}", since, MEDIA_TYPES[kind], image))

    def has(self, fetch: int, kind: Kind) -> bool:
        query = "SELECT 1 FROM screenshots WHERE fetch = ? AND kind = ?"
        return self._db.execute(query, (fetch, kind)).fetchone() is not None

    def put(self, fetch: int, kind: Kind, packed: warc.Packed) -> None:
        row = fetch, kind, packed.payload_digest, *self._archive.append(packed)
        self._db.execute("INSERT INTO screenshots VALUES (?,?,?,?,?,?)", row)

    def version_at(self, url: str, time: float) -> int | None:
        """The fetch of the page's version that began nearest to a time."""
        query = "SELECT fetch FROM versions JOIN urls ON id = versions.url WHERE urls.url = ? AND NOT gone"
        row = self._db.execute(f"{query} ORDER BY abs(since - ?)", (url, time)).fetchone()
        return int(row[0]) if row else None

    def next_lacking(self, after: int) -> tuple[int, str] | None:
        """The fetch and the URL of the next current HTML page that has none."""
        query = f"SELECT fetch, urls.url {LACKING} AND fetch > ? ORDER BY fetch LIMIT 1"
        row = self._db.execute(query, (after,)).fetchone()
        return (row[0], row[1]) if row else None


def parse_urn(uri: str) -> tuple[Kind, str] | None:
    """The kind and the page's URL, if a record's target names a screenshot."""
    scheme, kind, url = [*uri.split(":", 2), "", ""][:3]
    return (kind, url) if scheme == "urn" and kind in MEDIA_TYPES and url else None
