"""Search: one page of the hits for a query, best first."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from salticid.errors import UsageError
from salticid.extract import sections
from salticid.model import units
from salticid.search import matches, questions, snippets, vectors
from salticid.search.columns import Ints, Kind
from salticid.search.database import Damaged
from salticid.search.index import NO_OUTLINE, SILENT, Index, Outline, ProgressListener, with_index
from salticid.search.lookup import Links, Lookup, memoized
from salticid.search.meaning import Meaning
from salticid.search.query import Field, Query, Term, parse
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
    source: str | None = None  # For a link or an image: a page that has it,
    source_as_of: str | None = None  # and when that version of it was fetched, unless it is the current one.
    permalink: str | None = None  # These three are a post's,
    author: str | None = None
    posted_at: str | None = None
    state: str | None = None  # and these two a state's.
    clicks: list[str] | None = None
    partial: bool = False  # It lacks some of the query's words, or has those of a question only far apart.
    section: str | None = None  # The heading that a page's snippet stands under.
    anchor: str = ""  # The URL that leads there.


class Results(NamedTuple):
    hits: list[Hit]
    total: int
    partial: int  # How many of those lack some of the words.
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
    partial: bool = True,
    model: str | None = None,
    watcher: ProgressListener = SILENT,
    update: bool = True,
) -> Results:
    if offset < 0 or (limit is not None and limit < 0):
        raise UsageError("The limit and the offset cannot be negative.")
    typed = parse(text)
    encoder = None if model is None else vectors.model(model, watcher)

    def ask(index: Index) -> Results:
        query = questions.subject_of(typed, index.state.languages) if partial else typed
        view = View(index.columns, Lookup(index), scope)
        meaning = Meaning(index, view, query, encoder, watcher if update else None) if encoder and query.terms else None
        found = meaning.fused(partial) if meaning else matches.by_words(view, query, partial)
        best = matches.best(found.scores, len(found.rows) if limit is None else offset + limit)[offset:]
        writer = _HitWriter(index, view, query, found.rows[best], meaning)
        hits = [writer.hit(int(found.rows[at]), float(found.scores[at]), bool(at >= found.complete)) for at in best]
        total, is_current = len(found.rows), index.is_current and (not meaning or meaning.is_current)
        return Results(hits, total, total - found.complete, found.hidden, query.is_cut, is_current)

    return with_index(reader, ask, watcher, update)


def _url_of(index: Index, row: int) -> str:
    found = index.db.execute("SELECT url FROM addresses WHERE row = ?", (int(index.columns.address[row]),)).fetchone()
    if not found:
        raise Damaged
    return str(found[0])


def _pattern(view: View, term: Term) -> Pattern:
    forms = frozenset(() if term.is_exact else view.lookup.forms(term.words[0]))
    pattern = Pattern.exactly(term.words, term.is_prefix) if term.is_exact else Pattern((forms,))
    return pattern._replace(weight=1 + round(10 * view.idf(term)))


class _HitWriter:
    def __init__(self, index: Index, view: View, query: Query, rows: Ints, meaning: Meaning | None) -> None:
        self._index, self._view, self._rows, self._meaning = index, view, rows, meaning
        self._anchor_terms = [term for term in query.terms if Field.ANCHOR in term.fields]
        self._patterns = [_pattern(view, term) for term in query.terms if term.fields != (Field.URL,)]

    def hit(self, row: int, score: float, is_partial: bool) -> Hit:
        columns = self._index.columns
        is_address = columns.is_address[row]
        details = self._linking_text(row) if is_address else self._index.document(row)[2]
        title = snippets.marked((details["title"] or "")[: snippets.LENGTH * 2], self._patterns)
        text, outline = details["text"], details.get("outline") or NO_OUTLINE
        first = self._by_meaning(row, text, is_partial)
        first = self._by_words(text, outline) if first is None else first
        start, headings, fragment = outline[bisect_right(outline, first, key=lambda entry: entry[0]) - 1]
        snippet = snippets.snippet(text[start:], self._patterns, first - start)
        since, until = (
            None if is_address or math.isinf(time) else units.iso(time)
            for time in (columns.since[row], columns.until[row])
        )
        extras: dict[str, Any] = {
            name: details.get(name)
            for name in ("source", "source_as_of", "permalink", "author", "posted_at", "state", "clicks")
        }
        url, kind = _url_of(self._index, row), Kind(columns.kind[row]).name.lower()
        anchor = sections.address(extras["permalink"] or url, fragment)
        extras |= {"partial": is_partial, "section": headings[-1] if headings else None, "anchor": anchor}
        return Hit(
            url, title.text, snippet.text, since, round(score, 4), kind, until, title.spans, snippet.spans, **extras
        )

    def _by_meaning(self, row: int, text: str, is_partial: bool) -> int | None:
        """Where the words are in the best chunk. None if it has none of them, although the text has them all."""
        if not (span := self._meaning and self._meaning.best_span(row)):
            return None
        first = span[0] + snippets.best_start(text[slice(*span)], self._patterns)
        is_found = is_partial or first > span[0] or snippets.marked(text[first : first + 100], self._patterns).spans
        return first if is_found else None

    def _by_words(self, text: str, outline: Outline) -> int:
        """A section whose heading has all the words is what is meant, and not a list of contents that names it."""
        named = (entry for entry in outline if entry[1] and snippets.has_all(entry[1][-1], self._patterns))
        start, headings, _ = next(named, NO_OUTLINE[0])
        return start if headings[1:] else snippets.best_start(text, self._patterns)

    def _linking_text(self, address: int) -> dict[str, Any]:
        """What to show for an unfetched address: the text of a link to it, if possible one that matches."""
        index, view = self._index, self._view
        for links in self._links():
            places = np.flatnonzero(view.followed(links.targets) == address)
            rows = links.sources(places)
            for at in np.flatnonzero(view.live[rows])[:1]:
                shard, fetch, details = index.document(row := int(rows[at]))
                url = _url_of(index, int(links.targets[places[at]]))
                texts = queries.links(index.reader, shard, fetch).get(url), details["images"].get(url)
                text = " ".join(dict.fromkeys(filter(None, texts)))
                as_of = None if math.isinf(index.columns.until[row]) else units.iso(index.columns.since[row])
                return {"title": text, "text": text, "source": _url_of(index, row), "source_as_of": as_of}
        raise Damaged

    def _links(self) -> Iterator[Links]:
        yield from map(self._view.lookup.links_with, self._anchor_terms)
        yield self._links_to_hits()

    @memoized
    def _links_to_hits(self) -> Links:
        return self._view.links_to(self._index.columns.having(self._rows, as_addresses=False))
