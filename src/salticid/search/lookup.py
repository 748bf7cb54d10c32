"""Where the parts of a query occur, at any time. Each is read once, however many moments are asked about."""

from typing import NamedTuple

import numpy as np

from salticid.extract import words
from salticid.search import postings
from salticid.search.columns import Floats, Ints, Kind, Mask
from salticid.search.index import Index
from salticid.search.memo import remembered
from salticid.search.postings import ANY_LINK, LINK_LENGTH, Postings
from salticid.search.query import Field, Place, Term

_OTHER_FORM = 0.4  # What `connected` counts for, when `connection` was asked for.
_LAST = "\U0010ffff"


class Occurrences(NamedTuple):
    rows: Ints  # Documents, or for a field of addresses, those.
    weights: Floats


class Links(NamedTuple):
    rows: Ints  # The documents that have them.
    counts: Ints  # For each of the rows,
    weights: Floats  # and what each of its links counts for.
    targets: Ints  # The addresses to which they lead, row by row.

    def sources(self, places: Ints) -> Ints:
        """The rows that have the links at these places of `targets`."""
        return self.rows[np.searchsorted(np.cumsum(self.counts, dtype=np.intp), places, "right")]


class Lookup:
    def __init__(self, index: Index) -> None:
        self._db, self._columns, self._languages = index.db, index.columns, index.state.languages

    @remembered
    def forms(self, word: str) -> list[str]:
        """The word, folded, and those in the index that share a stem with it."""
        folded = words.fold(word)
        stems = {(language, words.stemmer(language)(word)) for language in self._languages}
        # Typed without its accents, a word may not have the stem that it has on the page.
        stems.update(self._db.execute("SELECT language, stem FROM forms WHERE word = ?", (folded,)))
        query = "SELECT word FROM forms WHERE language = ? AND stem = ?"
        return [folded, *sorted({form for stem in stems for (form,) in self._db.execute(query, stem)} - {folded})]

    @remembered
    def occurrences(self, term: Term, field: Field) -> Occurrences:
        """For the fields that time does not change, which are all but the text of links."""
        found = self._of_each_form(term, field)
        weights = np.concatenate([part.counts for part in found], dtype=float)
        weights[len(found[0].rows) :] *= _OTHER_FORM
        return Occurrences(np.concatenate([part.rows for part in found], dtype=np.intp), weights)

    @remembered
    def rows_with(self, term: Term, field: Field) -> Mask:
        return self._columns.having(self.occurrences(term, field).rows, field.is_of_address)

    @remembered
    def links_with(self, term: Term) -> Links:
        found = self._of_each_form(term, Field.ANCHOR)
        rows, counts, targets = (np.concatenate(parts, dtype=np.intp) for parts in zip(*found, strict=True))
        targets //= LINK_LENGTH
        weights = np.ones(len(rows))
        weights[len(found[0].rows) :] = _OTHER_FORM
        return Links(rows, counts, weights, targets)

    @remembered
    def rows_of(self, kinds: frozenset[Kind]) -> Mask:
        found = np.zeros(self._columns.count, bool)
        for kind in kinds:
            found |= self._columns.are[kind]
        return found

    def links_to(self, addresses: Mask) -> Links:
        """Whatever their text. Those that were made when the address was already known may be missing."""
        links = self._all_links()
        places = np.flatnonzero(addresses[links.targets])
        return Links(links.sources(places), np.ones(len(places), np.intp), np.ones(len(places)), links.targets[places])

    @remembered
    def _all_links(self) -> Links:
        rows, counts, places = postings.read(self._db, Field.ANCHOR, ANY_LINK, ANY_LINK, with_places=True)
        return Links(rows, counts, np.ones(len(rows)), places // LINK_LENGTH)

    def _of_each_form(self, term: Term, field: Field) -> list[Postings]:
        """The typed one first."""
        with_places = field is Field.ANCHOR or len(term.words) > 1
        if term.is_exact or field is Field.URL:
            return [self._exactly(term, field, with_places)]
        return [self._read(field, form, form, with_places) for form in self.forms(term.words[0])]

    def _exactly(self, term: Term, field: Field, with_places: bool) -> Postings:
        folded = list(map(words.fold, term.words))
        spans = [(word, word) for word in folded[:-1]] + [(folded[-1], folded[-1] + _LAST * term.is_prefix)]
        parts = [self._read(field, *span, with_places) for span in spans]
        return postings.phrase(parts, self._columns.count) if parts[1:] else parts[0]

    @remembered
    def _read(self, field: Field, first: str, last: str, with_places: bool) -> Postings:
        return postings.read(self._db, field, first, last, with_places)

    @remembered
    def rows_in(self, place: Place) -> Mask:
        named = self._db.execute("SELECT id, name FROM hosts WHERE instr(name, ?)", (place.host,))
        hosts = {number: host for number, host in named if place.has_host(host)}
        if place.start == "/":
            return np.isin(self._columns.host, list(hosts))
        found = np.zeros(self._columns.count, bool)
        query = "SELECT row FROM addresses WHERE url BETWEEN ? AND ?"
        for start in (f"{scheme}://{host}{place.start}" for host in hosts.values() for scheme in ("http", "https")):
            found[[row for (row,) in self._db.execute(query, (start, start + _LAST))]] = True
        return found[self._columns.address]
