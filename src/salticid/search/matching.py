"""The index as it was at some time, and the hits that a query has in it."""

from functools import reduce

import numpy as np

from salticid.search.columns import Columns, Floats, Ints, Kind, Mask
from salticid.search.lookup import Lookup, Occurrences
from salticid.search.memo import remembered
from salticid.search.query import Choice, Field, Place, Query, Term
from salticid.search.scope import NOW, Scope

_HALVINGS = 5  # Follows 32 redirects in a row.


class View:
    def __init__(self, columns: Columns, lookup: Lookup, scope: Scope) -> None:
        self.columns, self.lookup, self.scope = columns, lookup, scope
        start, end = (NOW, NOW) if scope.posted else (scope.start, scope.end)
        self.live = (columns.since <= end) & (columns.until > start) & (columns.since < columns.until)
        self.live &= ~columns.is_address
        self._unknown = columns.is_address & (columns.until > end)  # If anything links to these, that is all they are.
        self._ends = self._redirected()

    def _redirected(self) -> Ints | None:
        """For each address, the one to which links to it lead. None if nothing redirects."""
        columns = self.columns
        if not len(columns.redirects):
            return None
        stays = self._unknown.copy()
        stays[columns.address[self.live & columns.are[Kind.PAGE]]] = True
        moved = columns.redirects[~stays[columns.redirects]]
        ends = np.arange(columns.count)
        ends[moved] = columns.leads_to[moved]
        for _ in range(_HALVINGS):
            ends[moved] = ends[ends[moved]]
        return ends

    @remembered
    def occurrences(self, term: Term, field: Field) -> Occurrences:
        found = self.lookup.occurrences(term, field)
        return self._in_force(found) if field is Field.ANCHOR else found

    def _in_force(self, links: Occurrences) -> Occurrences:
        """A link counts only while the page that has it does."""
        kept = np.flatnonzero(self.live.take(links.rows))
        return Occurrences(links.rows[kept], links.weights[kept], self.followed(links.targets[kept]))

    def followed(self, addresses: Ints) -> Ints:
        return addresses if self._ends is None else self._ends[addresses]

    def links_to(self, addresses: Mask) -> Occurrences:
        """At any time, also by way of a redirect."""
        return self.lookup.links_to(addresses if self._ends is None else addresses[self._ends])

    @remembered
    def has(self, term: Term, field: Field) -> Mask:
        if field is Field.ANCHOR:
            return self.columns.having(self.occurrences(term, field).targets, as_addresses=True)
        return self.lookup.rows_with(term, field)

    def has_anywhere(self, term: Term) -> Mask:
        return reduce(np.logical_or, (self.has(term, field) for field in term.fields))

    def matches(self, query: Query) -> Mask:
        """Every row, of the kinds in scope, for which all the clauses hold."""
        columns, scope = self.columns, self.scope
        found: Mask = (self.live | self._unknown) & self.lookup.rows_of(scope.kinds)
        if scope.posted:
            found &= (columns.posted >= scope.start) & (columns.posted <= scope.end)
        found &= bool(query.clauses)
        for clause in query.clauses:
            if found.any():
                found &= reduce(np.logical_or, map(self._holds, clause))
        self._drop_unlinked(found, query)
        self._drop_bystanders(found, query)
        return found

    def _holds(self, choice: Choice) -> Mask:
        wanted = choice.wanted
        found = self.lookup.rows_in(wanted) if isinstance(wanted, Place) else self.has_anywhere(wanted)
        return ~found if choice.is_negated else found

    def _drop_unlinked(self, found: Mask, query: Query) -> None:
        doubtful = found & self._unknown
        for term in query.terms:
            if Field.ANCHOR in term.fields and doubtful.any():
                doubtful &= ~self.has(term, Field.ANCHOR)
        if doubtful.any():  # The list of all links is long, and those that matched usually settle the matter.
            doubtful[self._in_force(self.links_to(doubtful)).targets] = False
        found &= ~doubtful

    def _drop_bystanders(self, found: Mask, query: Query) -> None:
        """Posts and states share the title and the links of their page. They need a word of their own."""
        are = self.columns.are
        bystanders = found & are[Kind.POST]
        if terms := [term for term in query.terms if Field.TEXT in term.fields]:
            bystanders |= found & are[Kind.STATE]
        elif Kind.PAGE not in self.scope.kinds:
            return
        for term in terms:
            if bystanders.any():
                bystanders &= ~self.has(term, Field.TEXT)
        found &= ~bystanders

    def distinct(self, rows: Ints, scores: Floats) -> tuple[Ints, Floats]:
        """One row for each hit, with the best score of those that it stands for."""
        columns, by_page = self.columns, Kind.PAGE in self.scope.kinds
        if by_page and self.scope.start < self.scope.end:  # The latest version that matches.
            is_version = (columns.are[Kind.PAGE] | columns.are[Kind.POST])[rows]
            pages = np.where(is_version, columns.address[rows], rows)
            kept = columns.since[rows] == _greatest(columns.count, pages, columns.since[rows])
            rows, scores = rows[kept], scores[kept]
        rows, scores = _one_of_each(columns.count, columns.original[rows], -columns.since[rows], rows, scores)
        if not by_page:
            return rows, scores
        # A post says best where on its page the words are.
        preference = scores + 1e6 * columns.are[Kind.POST][rows] - 1e6 * columns.are[Kind.STATE][rows]
        return _one_of_each(columns.count, columns.group[rows], preference, rows, scores)

    def count(self, found: Mask) -> int:
        rows = np.flatnonzero(found)
        return len(self.distinct(rows, np.zeros(len(rows)))[0])


def _one_of_each(size: int, groups: Ints, preference: Floats, rows: Ints, scores: Floats) -> tuple[Ints, Floats]:
    """The most preferred row of each group, or else the first."""
    seen = np.zeros(size, bool)
    seen[groups] = True
    if np.count_nonzero(seen) == len(rows):
        return rows, scores
    shared = np.flatnonzero(np.bincount(groups).take(groups) > 1)
    groups, preference, scores, kept = groups[shared], preference[shared], scores.copy(), np.ones(len(rows), bool)
    earliness = np.where(preference == _greatest(size, groups, preference), -rows[shared], -np.inf)
    kept[shared] = earliness == _greatest(size, groups, earliness)
    scores[shared] = _greatest(size, groups, scores[shared])
    return rows[kept], scores[kept]


def _greatest(size: int, groups: Ints, values: Floats) -> Floats:
    """For each value, the greatest in its group."""
    greatest = np.full(size, -np.inf)
    np.maximum.at(greatest, groups, values)
    return greatest[groups]
