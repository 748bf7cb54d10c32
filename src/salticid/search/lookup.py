"""Where the parts of a query occur, at any time. Each is read once, however many moments are asked about."""

from typing import NamedTuple

import numpy as np

from salticid.content import words
from salticid.search import postings
from salticid.search.columns import Floats, Ints, Kind, Mask
from salticid.search.memo import remembered
from salticid.search.opening import Index
from salticid.search.postings import ANY_LINK, LINK_LENGTH, Postings
from salticid.search.query import Field, Place, Term

_OTHER_FORM = 0.4  # What `connected` counts for, when `connection` was asked for.
_LAST = "\U0010ffff"


class Occurrences(NamedTuple):
    rows: Ints
    weights: Floats
    targets: Ints  # In the text of links: the address to which each leads.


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
        with_places = field is Field.ANCHOR or len(term.words) > 1
        if term.is_exact or field is Field.URL:
            found = [self._exactly(term, field, with_places)]
        else:
            found = [postings.read(self._db, field, form, form, with_places) for form in self.forms(term.words[0])]
        weights = np.repeat([1.0, *[_OTHER_FORM] * len(found[1:])], [len(part.rows) for part in found])
        rows, counts, places = map(np.concatenate, zip(*found, strict=True))
        if field is Field.ANCHOR:
            return Occurrences(np.repeat(rows, counts), np.repeat(weights, counts), places // LINK_LENGTH)
        return Occurrences(rows, weights * counts, rows)

    @remembered
    def rows_with(self, term: Term, field: Field) -> Mask:
        """For the fields that time does not change."""
        return self._columns.having(self.occurrences(term, field).targets, field.is_of_address)

    @remembered
    def rows_of(self, kinds: frozenset[Kind]) -> Mask:
        found = np.zeros(self._columns.count, bool)
        for kind in kinds:
            found |= self._columns.are[kind]
        return found

    def links_to(self, addresses: Mask) -> Occurrences:
        """Whatever their text. Those that were made when the address was already known may be missing."""
        rows, ends, targets = self._all_links()
        places = np.flatnonzero(addresses.take(targets))
        return Occurrences(rows[np.searchsorted(ends, places, "right")], np.ones(len(places)), targets[places])

    @remembered
    def _all_links(self) -> tuple[Ints, Ints, Ints]:
        rows, counts, places = postings.read(self._db, Field.ANCHOR, ANY_LINK, ANY_LINK, with_places=True)
        return rows, np.cumsum(counts), places // LINK_LENGTH

    def _exactly(self, term: Term, field: Field, with_places: bool) -> Postings:
        folded = list(map(words.fold, term.words))
        spans = [(word, word) for word in folded[:-1]] + [(folded[-1], folded[-1] + _LAST * term.is_prefix)]
        parts = {span: postings.read(self._db, field, *span, with_places) for span in set(spans)}
        return postings.phrase([parts[span] for span in spans], self._columns.count) if spans[1:] else parts[spans[0]]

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
