"""Search: one page of the hits for a query, best first."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import orjson
from isal import isal_zlib

from salticid.errors import UsageError
from salticid.model import units
from salticid.search import ranking, snippets
from salticid.search.columns import Floats, Ints, Kind
from salticid.search.database import Damaged, verified
from salticid.search.index import SILENT, Index, ProgressListener, with_index
from salticid.search.lookup import Links, Lookup, memoized
from salticid.search.query import Field, Query, parse
from salticid.search.scope import Scope
from salticid.search.snippets import Pattern
from salticid.search.view import View
from salticid.store import queries
from salticid.store.reader import Reader

PAGE_SIZE = 20
CURRENT = Scope()


@dataclass
class Hit:
    url: str
    title: str
    snippet: str
    fetched_at: str | None  # None for what was only linked to.
    score: float
    kind: str
    until: str | None = None  # When this version was replaced or removed.
    title_marks: list[tuple[int, int]] = field(default_factory=list)
    snippet_marks: list[tuple[int, int]] = field(default_factory=list)
    source: str | None = None  # For a link or an image: a page that has it.
    permalink: str | None = None  # These three are a post's,
    author: str | None = None
    posted_at: str | None = None
    state: str | None = None  # and these two a state's.
    clicks: list[str] | None = None


class Results(NamedTuple):
    hits: list[Hit]
    total: int
    hidden: int  # How many more there would be with the pages that are marked noindex.
    is_cut: bool  # The query was too long, and its end was ignored.
    is_current: bool  # The index had all that the folder has.


def search(
    reader: Reader,
    text: str,
    scope: Scope = CURRENT,
    limit: int | None = PAGE_SIZE,
    offset: int = 0,
    *,
    watcher: ProgressListener = SILENT,
    update: bool = True,
) -> Results:
    if offset < 0 or (limit is not None and limit < 0):
        raise UsageError("The limit and the offset cannot be negative.")
    query = parse(text)

    def ask(index: Index) -> Results:
        view = View(index.columns, Lookup(index), scope)
        found = view.matches(query)
        rows: Ints = np.flatnonzero(found if scope.noindex else found & ~index.columns.noindex)
        has_hidden = len(rows) < np.count_nonzero(found)
        rows, scores = view.distinct(rows, ranking.scores(view, query, rows))
        best = _best(scores, len(rows) if limit is None else offset + limit)[offset:]
        writer = _HitWriter(index, view, query, rows[best])
        hits = [writer.hit(int(rows[place]), float(scores[place])) for place in best]
        hidden = max(0, view.count(found) - len(rows)) if has_hidden else 0
        return Results(hits, len(rows), hidden, query.is_cut, index.is_current)

    return with_index(reader, ask, watcher, update)


def _best(scores: Floats, count: int) -> Ints:
    """The indexes of the top scores. Ties keep their order, so that pages of hits neither overlap nor leave gaps."""
    least = np.partition(scores, -count)[-count] if 0 < count < len(scores) else -math.inf
    places = np.flatnonzero(scores >= least)
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def _stored_fields(index: Index, row: int) -> tuple[int, int, dict[str, Any]]:
    """The shard and the fetch that a document came from, and what was kept of it."""
    found = index.db.execute("SELECT shard, origin, details FROM documents WHERE row = ?", (row,)).fetchone()
    if not found:
        raise Damaged
    return found[0], found[1], orjson.loads(isal_zlib.decompress(verified(found[2])))


def _url_of(index: Index, row: int) -> str:
    found = index.db.execute("SELECT url FROM addresses WHERE row = ?", (int(index.columns.address[row]),)).fetchone()
    if not found:
        raise Damaged
    return str(found[0])


class _HitWriter:
    def __init__(self, index: Index, view: View, query: Query, rows: Ints) -> None:
        self._index, self._view, self._rows = index, view, rows
        self._anchor_terms = [term for term in query.terms if Field.ANCHOR in term.fields]
        self._patterns = [
            Pattern.exactly(term.words, term.is_prefix)
            if term.is_exact
            else Pattern((frozenset(view.lookup.forms(term.words[0])),))
            for term in query.terms
            if term.fields != (Field.URL,)
        ]

    def hit(self, row: int, score: float) -> Hit:
        columns = self._index.columns
        is_address = columns.is_address[row]
        details = self._linking_text(row) if is_address else _stored_fields(self._index, row)[2]
        title = snippets.marked((details["title"] or "")[: snippets.LENGTH * 2], self._patterns)
        snippet = snippets.snippet(details["text"], self._patterns)
        since, until = (
            None if is_address or math.isinf(time) else units.iso(time)
            for time in (columns.since[row], columns.until[row])
        )
        extras = {name: details.get(name) for name in ("source", "permalink", "author", "posted_at", "state", "clicks")}
        url, kind = _url_of(self._index, row), Kind(columns.kind[row]).name.lower()
        return Hit(
            url, title.text, snippet.text, since, round(score, 4), kind, until, title.spans, snippet.spans, **extras
        )

    def _linking_text(self, address: int) -> dict[str, Any]:
        """What to show for an unfetched address: the text of a link to it, if possible one that matches."""
        index, view = self._index, self._view
        for links in self._links():
            places = np.flatnonzero(view.followed(links.targets) == address)
            rows = links.sources(places)
            for at in np.flatnonzero(view.live[rows])[:1]:
                shard, fetch, details = _stored_fields(index, row := int(rows[at]))
                url = _url_of(index, int(links.targets[places[at]]))
                texts = queries.links(index.reader, shard, fetch).get(url), details["images"].get(url)
                text = " ".join(dict.fromkeys(filter(None, texts)))
                return {"title": text, "text": text, "source": _url_of(index, row)}
        raise Damaged

    def _links(self) -> Iterator[Links]:
        yield from map(self._view.lookup.links_with, self._anchor_terms)
        yield self._links_to_hits()

    @memoized
    def _links_to_hits(self) -> Links:
        return self._view.links_to(self._index.columns.having(self._rows, as_addresses=False))
