"""Reads the postings of a query's terms, over all time. Each is read once, however many moments are asked about."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from salticid.extract import words
from salticid.search import postings
from salticid.search.columns import Floats, Ints, Kind, Mask
from salticid.search.index import Index
from salticid.search.postings import ANY_LINK, LINK_LENGTH, Postings
from salticid.search.query import Field, SiteFilter, Term

F = TypeVar("F", bound=Callable[..., Any])

_OTHER_FORM = 0.4  # What `connected` counts for, when `connection` was asked for.
_LAST = "\U0010ffff"


def memoized(method: F) -> F:
    """Cache a method's results in its instance. With `functools.cache`, a query's large arrays would outlive it."""

    @wraps(method)
    def recall(self: object, *arguments: object) -> object:
        results = vars(self).setdefault(f"_results_of_{method.__name__}", {})
        if arguments not in results:
            results[arguments] = method(self, *arguments)
        return results[arguments]

    return cast(F, recall)


class Occurrences(NamedTuple):
    rows: Ints  # Documents; or addresses, for the fields ANCHOR and URL.
    weights: Floats


class Links(NamedTuple):
    rows: Ints  # The documents that have them.
    counts: Ints  # How many links each of the rows has.
    weights: Floats  # What each link of a row counts for.
    targets: Ints  # The addresses to which they lead, row by row.

    def sources(self, places: Ints) -> Ints:
        """The rows that have the links at these indexes of `targets`."""
        return self.rows[np.searchsorted(np.cumsum(self.counts, dtype=np.intp), places, "right")]


class Lookup:
    def __init__(self, index: Index) -> None:
        self._db, self._columns, self._languages = index.db, index.columns, index.state.languages

    @memoized
    def forms(self, word: str) -> list[str]:
        """The word, folded, and those in the index that share a stem with it."""
        folded = words.fold(word)
        stems = {(language, words.stemmer(language)(word)) for language in self._languages}
        # Typed without its accents, a word may not have the stem that it has on the page.
        stems.update(self._db.execute("SELECT language, stem FROM forms WHERE word = ?", (folded,)))
        query = "SELECT word FROM forms WHERE language = ? AND stem = ?"
        return [folded, *sorted({form for stem in stems for (form,) in self._db.execute(query, stem)} - {folded})]

    @memoized
    def occurrences(self, term: Term, field: Field) -> Occurrences:
        """A term's weighted counts, in any field but ANCHOR, which depends on time."""
        found = self._of_each_form(term, field)
        weights = np.concatenate([part.counts for part in found], dtype=float)
        weights[len(found[0].rows) :] *= _OTHER_FORM
        return Occurrences(np.concatenate([part.rows for part in found], dtype=np.intp), weights)

    def places(self, term: Term, wanted: Mask) -> tuple[Ints, Ints]:
        """The row and the position of each occurrence of a term in the texts of the wanted rows."""
        found = [part.within(wanted) for part in self._of_each_form(term, Field.TEXT, with_positions=True)]
        rows, counts, positions = (np.concatenate(parts, dtype=np.intp) for parts in zip(*found, strict=True))
        rows = np.repeat(rows, counts)
        return rows[wanted[rows]], positions[wanted[rows]]

    @memoized
    def rows_with(self, term: Term, field: Field) -> Mask:
        return self._columns.having(self.occurrences(term, field).rows, field.is_of_address)

    @memoized
    def links_with(self, term: Term) -> Links:
        found = self._of_each_form(term, Field.ANCHOR)
        rows, counts, targets = (np.concatenate(parts, dtype=np.intp) for parts in zip(*found, strict=True))
        targets //= LINK_LENGTH
        weights = np.ones(len(rows))
        weights[len(found[0].rows) :] = _OTHER_FORM
        return Links(rows, counts, weights, targets)

    @memoized
    def rows_of(self, kinds: frozenset[Kind]) -> Mask:
        found = np.zeros(self._columns.count, bool)
        for kind in kinds:
            found |= self._columns.are[kind]
        return found

    def links_to(self, addresses: Mask) -> Links:
        """The links to these addresses, whatever their text. Those made after the target was fetched may be missing."""
        links = self._all_links()
        places = np.flatnonzero(addresses[links.targets])
        return Links(links.sources(places), np.ones(len(places), np.intp), np.ones(len(places)), links.targets[places])

    @memoized
    def _all_links(self) -> Links:
        rows, counts, positions = postings.read(self._db, Field.ANCHOR, ANY_LINK, ANY_LINK, with_positions=True)
        return Links(rows, counts, np.ones(len(rows)), positions // LINK_LENGTH)

    def _of_each_form(self, term: Term, field: Field, with_positions: bool = False) -> list[Postings]:
        """The postings of each inflected form of a term, the typed one first."""
        with_positions |= field is Field.ANCHOR or len(term.words) > 1
        if term.is_exact or field is Field.URL:
            return [self._exactly(term, field, with_positions)]
        return [self._read(field, form, form, with_positions) for form in self.forms(term.words[0])]

    def _exactly(self, term: Term, field: Field, with_positions: bool) -> Postings:
        folded = list(map(words.fold, term.words))
        spans = [(word, word) for word in folded[:-1]] + [(folded[-1], folded[-1] + _LAST * term.is_prefix)]
        parts = [self._read(field, *span, with_positions) for span in spans]
        return postings.phrase(parts, self._columns.count) if parts[1:] else parts[0]

    @memoized
    def _read(self, field: Field, first: str, last: str, with_positions: bool) -> Postings:
        return postings.read(self._db, field, first, last, with_positions)

    @memoized
    def rows_in(self, site: SiteFilter) -> Mask:
        named = self._db.execute("SELECT id, name FROM hosts WHERE instr(name, ?)", (site.host,))
        hosts = {number: host for number, host in named if site.has_host(host)}
        if site.start == "/":
            return np.isin(self._columns.host, list(hosts))
        found = np.zeros(self._columns.count, bool)
        query = "SELECT row FROM addresses WHERE url BETWEEN ? AND ?"
        for start in (f"{scheme}://{host}{site.start}" for host in hosts.values() for scheme in ("http", "https")):
            found[[row for (row,) in self._db.execute(query, (start, start + _LAST))]] = True
        return found[self._columns.address]
