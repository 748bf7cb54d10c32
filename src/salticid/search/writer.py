"""Turns pages, posts and states into documents, and writes those and their links into the index."""

import dataclasses
import math
import secrets
import sqlite3
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any
from urllib.parse import unquote

import orjson
from isal import isal_zlib

from salticid.derived import duplicates
from salticid.derived.caches import digest
from salticid.derived.derive import Derived, whole
from salticid.extract import words
from salticid.extract.language import language_of
from salticid.forum.posts import Post
from salticid.search.columns import ColumnWriter, Kind
from salticid.search.database import State, with_checksum
from salticid.search.postings import ANY_LINK_NUMBER, LINK_LENGTH, Encoded, Segment
from salticid.search.query import Field
from salticid.web import media, urls

_SEGMENT_SIZE = 2_000_000  # Words, which bounds the memory.
_ADDRESSES_KEPT = 1 << 16


@dataclasses.dataclass
class Document:
    title: str
    text: str
    language: str | None
    digest: int  # Equal for duplicates.
    headings: str = ""
    links: Mapping[str, str] = dataclasses.field(default_factory=dict)
    details: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # What else a hit may show.


def page_document(derived: Derived, links: Mapping[str, str]) -> Document:
    fields = derived.fields()
    return Document(
        fields["title"] or "",
        whole(fields),
        fields["language"],
        derived.content,
        fields["_headings"],
        links,
        {"images": fields["_images"], "canonical": fields["canonical"], "outline": fields["_outline"]},
    )


def post_document(post: Post, host: str, title: str, language: str | None) -> Document:
    # One post may be on several pages. A time such as "yesterday" reads differently on each.
    same = digest(host, title, post.author, post.text, post.is_time_exact and post.posted_at)
    details = {"author": post.author, "posted_at": post.posted_at, "permalink": post.permalink}
    return Document(title, post.text, language, same, details=details)


def state_document(name: str, title: str, text: str, clicks: list[str]) -> Document:
    details = {"state": name, "clicks": clicks}
    return Document(title, text, language_of(text), digest(title, text), details=details)


class Writer:
    """Nothing is seen by a reader, or survives a crash, before `commit`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db, self.state, self.table = db, State.load(db), ColumnWriter(db)
        self._host = lru_cache(_ADDRESSES_KEPT)(self._host_number)
        self.address = lru_cache(_ADDRESSES_KEPT)(self._address)
        self._originals, self._segment = duplicates.DuplicateIndex(db), Segment()

    def commit(self) -> None:
        self._flush()
        self.table.save()
        self.state.generation = secrets.token_hex(8)
        self.state.save(self.db)
        self.db.commit()

    def add(self, origin: tuple[int, int | str], document: Document, **columns: float) -> None:
        """`origin` is the shard, and the fetch or the state that the document comes from."""
        shown = {"title": document.title, "text": document.text, **document.details}
        encode = partial(self._segment.encode, language=words.stemmed_as(document.language))
        title, text = encode(document.title), encode(document.text) + encode(shown.get("author") or "")
        row = self.table.add(text_length=len(text), title_length=len(title), **columns)
        if original := self._originals.original_of(str(row), document.digest):
            self.table["original"][row] = int(original)
        packed = with_checksum(isal_zlib.compress(orjson.dumps(shown)))
        self.db.execute("INSERT INTO documents VALUES (?,?,?,?)", (row, *origin, packed))
        for field, found in (Field.TITLE, title), (Field.TEXT, text), (Field.HEADING, encode(document.headings)):
            self._segment.add(field, row, found)
        self._add_links(row, document.links, shown.get("images", {}), encode)
        if self._segment.size > _SEGMENT_SIZE:
            self._flush()

    def _add_links(
        self, row: int, links: Mapping[str, str], images: Mapping[str, str], encode: Callable[[str], Encoded]
    ) -> None:
        texts = {self.address(url): text for url, text in links.items()}
        for url, text in images.items():
            target = self.address(url)
            texts[target] = text if texts.get(target, text) == text else f"{texts[target]} {text}"
            self.table["kind"][target] = Kind.IMAGE
        since, until, leads_to = self.table["since"][row], self.table["until"], self.table["leads_to"]
        for target, text in sorted(texts.items()):
            found = encode(text)[: LINK_LENGTH - 2]
            # Most links are to pages that were already known, and so can never be hits as links.
            if since < until[target] or leads_to[target] != target:
                found.append(ANY_LINK_NUMBER)
            self._segment.add(Field.ANCHOR, row, found, target * LINK_LENGTH)

    def rows_from(self, shard: int, origin: int | str) -> list[int]:
        query = "SELECT row FROM documents WHERE shard = ? AND origin = ?"
        return [row for (row,) in self.db.execute(query, (shard, origin))]

    def delete(self, shard: int, origin: int | str) -> None:
        """Hide the documents of a fetch or a state. Their postings stay, but match nothing."""
        for row in self.rows_from(shard, origin):
            self.table["since"][row] = math.inf
            self._originals.forget(str(row))
            self.db.execute("DELETE FROM documents WHERE row = ?", (row,))
            self.state.deleted += 1

    def note_fetched(self, url: str, time: float) -> int:
        """Record a fetch of a URL, after which it is no longer a hit as a link. Returns its row."""
        row = self.address(url)
        self.table["until"][row] = min(time, self.table["until"][row])
        return row

    def _host_number(self, name: str) -> int:
        self.db.execute("INSERT OR IGNORE INTO hosts (name) VALUES (?)", (name,))
        return int(self.db.execute("SELECT id FROM hosts WHERE name = ?", (name,)).fetchone()[0])

    def _address(self, url: str) -> int:
        if known := self.db.execute("SELECT row FROM addresses WHERE url = ?", (url,)).fetchone():
            return int(known[0])
        kind = Kind.IMAGE if media.has_image_extension(urls.path(url)) else Kind.LINK
        row = self.table.add(kind=kind, host=self._host(urls.host(url)))
        self.db.execute("INSERT INTO addresses VALUES (?, ?)", (row, url))
        self._segment.add(Field.URL, row, self._segment.encode(unquote(url)))
        return row

    def _flush(self) -> None:
        self._segment.write(self.db)
        vocabularies = self._segment.vocabularies()
        for language, vocabulary in vocabularies.items():
            stem = words.stemmer(language)
            forms = {(language, stem(word), words.fold(word)) for word in vocabulary if _has_forms(word)}
            self.db.executemany("INSERT OR IGNORE INTO forms VALUES (?,?,?)", sorted(forms))
        self.state.languages = sorted({*self.state.languages, *vocabularies})
        self._segment = Segment()


def _has_forms(word: str) -> bool:
    return word[0].isalpha() and not words.is_unspaced(word)
