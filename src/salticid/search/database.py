"""The file `index/search.sqlite`: its tables, and checksums for its blobs."""

import secrets
import sqlite3
from dataclasses import asdict, dataclass, field

import orjson
from isal import isal_zlib

from salticid.derived import texts
from salticid.derived.caches import Cache, positions
from salticid.extract import words
from salticid.forum.options import ForumOptions
from salticid.store.reader import Reader
from salticid.version import __version__

NAME = "search"
_FORMAT = 9  # Raise it whenever the same folder would give another index.
_RANK_AGAIN = 0.05  # PageRank takes the whole graph, so it waits until there are this many more versions.

_SCHEMA = """
    CREATE TABLE state (json);
    CREATE TABLE columns (chunk INTEGER PRIMARY KEY, rows);

    -- A row is a number that stands for an address or a document. See `columns.py`.
    CREATE TABLE addresses (row INTEGER PRIMARY KEY, url TEXT UNIQUE);
    CREATE TABLE documents (row INTEGER PRIMARY KEY, shard, origin, details);  -- From a fetch, or a state of an app.
    CREATE INDEX documents_by_origin ON documents (shard, origin);
    CREATE TABLE apps (shard, app, stamp, PRIMARY KEY (shard, app));  -- How each exploration stood when it was read.
    CREATE TABLE hosts (id INTEGER PRIMARY KEY, name TEXT UNIQUE);

    CREATE TABLE segments (id INTEGER PRIMARY KEY, size);
    CREATE TABLE postings (segment INTEGER, field INTEGER, word TEXT, rows, positions);
    CREATE UNIQUE INDEX postings_by_word ON postings (segment, field, word);

    -- The words that share each stem, in each language that a page is in.
    CREATE TABLE forms (language, stem, word, PRIMARY KEY (language, stem, word)) WITHOUT ROWID;
    CREATE INDEX forms_by_word ON forms (word)
"""


class Damaged(sqlite3.DatabaseError):
    def __init__(self) -> None:
        super().__init__("the search index is not as it was written")


@dataclass
class State:
    build: str = field(default_factory=lambda: secrets.token_hex(8))  # Rows keep their numbers while this stays.
    generation: str = ""  # A random name for each commit, under which its columns are kept in memory.
    languages: list[str] = field(default_factory=list)
    ranked: int = 0  # The versions that there were when PageRank was last computed,
    unranked: int = 0  # and those that have come since.
    deleted: int = 0  # Rows that are no longer used. Their postings stay until the index is built again.

    @property
    def needs_ranking(self) -> bool:
        return self.unranked > _RANK_AGAIN * self.ranked

    @classmethod
    def load(cls, db: sqlite3.Connection) -> "State":
        row = db.execute("SELECT json FROM state").fetchone()
        return cls(**orjson.loads(verified(row and row[0]))) if row or positions(db) else cls()

    def save(self, db: sqlite3.Connection) -> None:
        db.execute("REPLACE INTO state (rowid, json) VALUES (1, ?)", (with_checksum(orjson.dumps(asdict(self))),))


def cache_of(reader: Reader) -> Cache:
    """Any release may extract better, so each builds the index again."""
    settings = reader.manifest.settings
    versions = _FORMAT, __version__, words.VERSION, texts.fingerprint(settings)
    return Cache(reader.root, NAME, _SCHEMA, *versions, ForumOptions.of(settings).forum)


def with_checksum(data: bytes) -> bytes:
    return data + isal_zlib.crc32(data).to_bytes(4)


def verified(blob: object) -> memoryview:
    """A blob without its checksum. SQLite notices damage to its own structure, but none within a value."""
    if not isinstance(blob, bytes) or len(blob) < 4:
        raise Damaged
    data = memoryview(blob)[:-4]
    if isal_zlib.crc32(data).to_bytes(4) != blob[-4:]:
        raise Damaged
    return data
