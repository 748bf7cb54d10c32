"""The file `index/vectors-MODEL.sqlite`: a vector for each chunk of the documents in the search index.

A vector is kept under the hash of its text. So an edit costs only the chunks that it changed, and a new search index
costs none.
"""

import hashlib
import itertools
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from salticid.derived import caches, embeddings
from salticid.derived.embeddings import Encoder, Vector
from salticid.extract import chunker
from salticid.model import units, values
from salticid.search.columns import Floats, Ints, Mask
from salticid.search.database import verified, with_checksum
from salticid.search.index import NO_OUTLINE, Index, ProgressListener, with_index
from salticid.store.reader import Reader

ModelChoice = Literal["default", "none"]

NAME = "vectors"
CHUNK_SIZE, MOST_TOKENS = 1000, 256  # Small models are trained on no more.
_BATCH = 256  # Chunks to a transaction, so that a kill loses little.
_CANDIDATES = 2000  # Chunks that are compared exactly, after all have been compared by their signs.

_SCHEMA = """
    CREATE TABLE vectors (hash BLOB PRIMARY KEY, vector);  -- A byte for each dimension.
    -- For a row of one build of the search index: the start, end and hash of each chunk.
    CREATE TABLE documents (build, row, chunks, PRIMARY KEY (build, row))
"""
_CHUNK = np.dtype([("start", "<u4"), ("end", "<u4"), ("hash", "V16")])

_folders: dict[str, Path] = {}


def chosen(choice: ModelChoice | None, own: str | None) -> str | None:
    """The model for a request to a server, which may have been started with its `own`. No request names a file."""
    return None if choice == "none" else own or choice


def model(name: str, watcher: ProgressListener) -> Encoder:
    """From a user's option, which is downloaded if need be. Raises `Error`."""
    name = units.read("model", name, values.model) or name
    if name not in _folders:
        _folders[name] = embeddings.locate(name, watcher.notice)
    return embeddings.encoder(_folders[name], MOST_TOKENS)


class Vectors:
    """The chunks of the rows that have been embedded, in memory and in the order of their rows."""

    def __init__(self, db: sqlite3.Connection, build: str) -> None:
        found = db.execute("SELECT row, chunks FROM documents WHERE build = ? ORDER BY row", (build,)).fetchall()
        lists = [verified(chunks) for _, chunks in found]
        self.documents = np.array([row for row, _ in found], np.intp)
        self.rows = np.repeat(self.documents, [len(chunks) // _CHUNK.itemsize for chunks in lists])
        self._chunks = np.frombuffer(b"".join(lists), _CHUNK)
        hashes, self._numbers = np.unique(self._chunks["hash"], return_inverse=True)  # Versions share most vectors.
        query = "SELECT max(vector) FROM vectors WHERE hash = ?"
        packed = b"".join(bytes(verified(db.execute(query, (one,)).fetchone()[0])) for one in hashes.tolist())
        self._vectors = np.frombuffer(packed, np.int8).reshape(len(hashes), -1 if packed else 0)
        self._centre = self._vectors[:: len(hashes) // 5000 + 1].mean(axis=0) if packed else np.zeros(0)
        self._signs = np.ascontiguousarray(_bits(self._vectors > self._centre).T)

    def nearest(self, question: Vector, wanted: Mask) -> tuple[Ints, Floats]:
        """The chunks of the wanted rows that are most like a question, and their cosines."""
        known = np.searchsorted(self.rows, len(wanted))  # Another search may have embedded later rows.
        chunks = np.flatnonzero(wanted.take(self.rows[:known]))
        if len(chunks) > _CANDIDATES:
            distances = np.zeros(len(self._vectors), np.uint16)
            for signs, own in zip(self._signs, _bits(question[None] > 0)[0], strict=True):
                distances += np.bitwise_count(signs ^ own)
            distances = distances.take(self._numbers.take(chunks))
            furthest = np.searchsorted(np.bincount(distances).cumsum(), _CANDIDATES)  # Quicker than a partition.
            chunks = chunks[distances <= furthest]
        return chunks, self._cosines(chunks, question)

    def best_span(self, row: int, question: Vector) -> tuple[int, int] | None:
        """The start and end, in a document's text, of its chunk that is most like a question."""
        if not len(chunks := np.arange(*np.searchsorted(self.rows, [row, row + 1]))):
            return None
        start, end, _ = self._chunks[chunks[self._cosines(chunks, question).argmax()]]
        return int(start), int(end)

    def _cosines(self, chunks: Ints, question: Vector) -> Floats:
        vectors = self._vectors[self._numbers[chunks]].astype(np.float32).reshape(-1, len(question))
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-9)
        return np.asarray(np.einsum("ij,j->i", vectors, question) / lengths)  # `@` would start threads.


_loaded: dict[object, Vectors] = {}  # Those that were last used.


def of(index: Index, model: Encoder, wanted: Mask, watcher: ProgressListener | None) -> tuple[Vectors, bool]:
    """The vectors, and whether all the wanted rows have theirs. With a `watcher`, those that lack them are embedded."""
    global _loaded
    key = index.reader.root, index.state.build, model.fingerprint
    if (vectors := _loaded.get(key)) and not len(_lacking(vectors, wanted)):
        return vectors, True
    cache = caches.Cache(index.reader.root, f"{NAME}-{model.fingerprint:014x}", _SCHEMA, CHUNK_SIZE, MOST_TOKENS)
    try:
        vectors = _read(cache, index, model, wanted, watcher)
    except sqlite3.DatabaseError as error:
        if not caches.is_damage(error) or not cache.is_writable():
            raise
        cache.discard()
        vectors = _read(cache, index, model, wanted, watcher)
    _loaded = {key: vectors}
    return vectors, not len(_lacking(vectors, wanted))


def bring_up_to_date(reader: Reader, name: str, watcher: ProgressListener) -> None:
    """Embed every version, the current ones first."""
    encoder = model(name, watcher)

    def embed(index: Index) -> None:
        for wanted in (index.columns.is_document & np.isinf(index.columns.until), index.columns.is_document):
            of(index, encoder, wanted, watcher)

    with_index(reader, embed, watcher)


def _lacking(vectors: Vectors, wanted: Mask) -> Ints:
    rest = wanted.copy()
    rest[vectors.documents[vectors.documents < len(rest)]] = False
    return np.flatnonzero(rest)


def _read(cache: caches.Cache, index: Index, model: Encoder, wanted: Mask, watcher: ProgressListener | None) -> Vectors:
    with closing(cache.open()) as db:
        if not cache.is_writable():
            with closing(cache.read()) as saved:
                saved.backup(db)
        if watcher:
            _embed(db, index, model, np.flatnonzero(wanted), watcher)
        return Vectors(db, index.state.build)


def _embed(db: sqlite3.Connection, index: Index, model: Encoder, rows: Ints, watcher: ProgressListener) -> None:
    build = index.state.build
    with db:
        db.execute("DELETE FROM documents WHERE build != ?", (build,))
    done = {row for (row,) in db.execute("SELECT row FROM documents")}
    waiting = [row for row in rows.tolist() if row not in done]
    texts: dict[bytes, str] = {}
    documents = []
    for count, row in enumerate(waiting, 1):
        watcher.embedding(count - 1, len(waiting))
        chunks = []
        for start, end, text in _chunks(index.document(row)[2]):
            chunks.append((start, end, key := hashlib.blake2b(text.encode(), digest_size=16).digest()))
            if not db.execute("SELECT 1 FROM vectors WHERE hash = ?", (key,)).fetchone():
                texts[key] = text
        documents.append((build, row, with_checksum(np.array(chunks, _CHUNK).tobytes())))
        if max(len(texts), len(documents)) >= _BATCH or count == len(waiting):
            packed = list(map(_packed, model.encode(list(texts.values()))))
            with db:
                db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", zip(texts, packed, strict=True))
                db.executemany("INSERT OR IGNORE INTO documents VALUES (?,?,?)", documents)
            texts, documents = {}, []
    watcher.finish()


def _chunks(details: dict[str, Any]) -> Iterator[tuple[int, int, str]]:
    """The start and end of each, and what is embedded: its headings and its plain text, since URLs only blur it."""
    text, outline = details["text"], details.get("outline") or NO_OUTLINE
    for (start, headings, _), (end, _, _) in itertools.pairwise([*outline, (len(text), (), None)]):
        above = " > ".join(headings or [details["title"]])
        for first, last in chunker.cuts(section := text[start:end], CHUNK_SIZE):
            if own := " ".join(section[first:last].split()):
                yield start + first, start + last, f"{above}\n{own}"


def _packed(vector: Vector) -> bytes:
    return with_checksum(np.rint(vector * (127 / max(np.abs(vector).max(), 1e-9))).astype(np.int8).tobytes())


def _bits(truths: Mask) -> NDArray[np.uint64]:
    padded = np.pad(truths, ((0, 0), (0, -truths.shape[1] % 64)))
    return np.packbits(padded, axis=1).view(np.uint64)
