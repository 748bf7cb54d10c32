"""Evaluates a query against the index as it was at some time.

Each step gives an array with an entry for each row. In a `View`, of one moment or range, the entry is a boolean. In a
`Timeline`, which serves trends, it is 64 bits: one for each of several moments.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from salticid.search.columns import Columns, Floats, Ints, Kind, Mask, Truths
from salticid.search.lookup import Links, Lookup, Occurrences, memoized
from salticid.search.query import Condition, Field, Query, SiteFilter, Term
from salticid.search.scope import NOW, Scope

Bits = NDArray[np.uint64]

MOST_MOMENTS = 64
_MOST_REDIRECTS = 32  # In a row.

_AGES = 4e9  # Seconds: more than lie between any two fetches.


class _Matcher(ABC):
    """The boolean logic of a query. Subclasses supply what depends on time."""

    columns: Columns
    lookup: Lookup
    scope: Scope
    live: Truths  # The documents that were current.
    _unfetched: Truths  # Addresses that had not been fetched. Such a one is a hit only as the target of a link.
    _in_scope: Truths

    @abstractmethod
    def _timeless(self, mask: Mask) -> Truths:
        """The same mask at every moment."""

    @abstractmethod
    def _with_anchor(self, term: Term) -> Truths:
        """The rows at the addresses to which a link with this text leads."""

    @abstractmethod
    def _linked(self, addresses: Truths) -> Truths:
        """Which of these addresses some current page links to. Entries for other rows may be anything."""

    def has(self, term: Term, field: Field) -> Truths:
        return self._with_anchor(term) if field is Field.ANCHOR else self._timeless(self.lookup.rows_with(term, field))

    @memoized
    def has_anywhere(self, term: Term) -> Truths:
        return reduce(np.bitwise_or, (self.has(term, field) for field in term.fields))

    def matches(self, query: Query) -> Truths:
        """Every row, of the kinds in scope, for which all the clauses hold."""
        found = self._in_scope.copy() if query.clauses else np.zeros_like(self._in_scope)
        for clause in query.clauses:
            if found.any():
                found &= reduce(np.bitwise_or, map(self._holds, clause))
        self._drop_unlinked(found, query)
        self._drop_inherited(found, query)
        return found

    def _holds(self, condition: Condition) -> Truths:
        wanted = condition.wanted
        found = (
            self._timeless(self.lookup.rows_in(wanted)) if isinstance(wanted, SiteFilter) else self.has_anywhere(wanted)
        )
        return ~found if condition.is_negated else found

    def _drop_unlinked(self, found: Truths, query: Query) -> None:
        """Drop the unfetched addresses to which no current page links."""
        unproven = found & self._unfetched
        for term in query.terms:
            if Field.ANCHOR in term.fields and unproven.any():
                unproven &= ~self.has(term, Field.ANCHOR)
        if unproven.any():  # The list of all links is long, and those that matched usually settle the matter.
            found &= ~unproven | self._linked(unproven)

    def _drop_inherited(self, found: Truths, query: Query) -> None:
        """Drop the posts and states that match only by the title and the links that they share with their page."""
        are, terms = self.columns.are, [term for term in query.terms if Field.TEXT in term.fields]
        if not terms and Kind.PAGE not in self.scope.kinds:
            return
        inherited = found & self._timeless(are[Kind.POST] | are[Kind.STATE] if terms else are[Kind.POST])
        for term in terms:
            if inherited.any():
                inherited &= ~self.has(term, Field.TEXT)
        found &= ~inherited


class View(_Matcher):
    """The index at one moment, or over one range of time."""

    def __init__(self, columns: Columns, lookup: Lookup, scope: Scope) -> None:
        self.columns, self.lookup, self.scope = columns, lookup, scope
        start, end = (NOW, NOW) if scope.posted else (scope.start, scope.end)
        self.live = (columns.since <= end) & (columns.until > start) & columns.is_document
        self._unfetched = columns.is_address & (columns.until > end)
        self._in_scope = (self.live | self._unfetched) & lookup.rows_of(scope.kinds)
        if scope.posted:
            self._in_scope &= (columns.posted >= scope.start) & (columns.posted <= scope.end)
        self._final_targets = self._redirected()

    def _redirected(self) -> Ints | None:
        """For each address, the end of its chain of redirects. None if nothing redirects."""
        columns = self.columns
        if not len(columns.redirects):
            return None
        stays = self._unfetched.copy()
        stays[columns.address[self.live & columns.are[Kind.PAGE]]] = True
        moved = columns.redirects[~stays[columns.redirects]]
        ends = np.arange(columns.count)
        ends[moved] = columns.leads_to[moved]
        for _ in range(_MOST_REDIRECTS.bit_length() - 1):  # Each round doubles the hops.
            ends[moved] = ends[ends[moved]]
        return ends

    @memoized
    def occurrences(self, term: Term, field: Field) -> Occurrences:
        if field is Field.ANCHOR:
            return self._live_links(self.lookup.links_with(term))
        return self.lookup.occurrences(term, field)

    def _live_links(self, links: Links) -> Occurrences:
        """The weights of the links on current pages, summed for each target."""
        weights = np.repeat(links.weights * self.live.take(links.rows), links.counts)
        sums = np.bincount(self.followed(links.targets), weights)
        return Occurrences(addresses := np.flatnonzero(sums > 0), sums[addresses].astype(float))

    def followed(self, addresses: Ints) -> Ints:
        return addresses if self._final_targets is None else self._final_targets[addresses]

    def links_to(self, addresses: Mask) -> Links:
        """The links to these addresses at any time, also by way of a redirect."""
        return self.lookup.links_to(addresses if self._final_targets is None else addresses[self._final_targets])

    def _timeless(self, mask: Mask) -> Mask:
        return mask

    @memoized
    def _with_anchor(self, term: Term) -> Mask:
        return self.columns.having(self.occurrences(term, Field.ANCHOR).rows, as_addresses=True)

    def _linked(self, addresses: Mask) -> Mask:
        return self.columns.having(self._live_links(self.links_to(addresses)).rows, as_addresses=False)

    def distinct(self, rows: Ints, scores: Floats) -> tuple[Ints, Floats]:
        """One row for each hit, with the best score of those that it stands for."""
        columns, by_page = self.columns, Kind.PAGE in self.scope.kinds
        if by_page and self.scope.start < self.scope.end:  # The latest version that matches.
            is_version = (columns.are[Kind.PAGE] | columns.are[Kind.POST])[rows]
            pages = np.where(is_version, columns.address[rows], rows)
            kept = columns.since[rows] == _greatest(columns.count, pages, columns.since[rows])
            rows, scores = rows[kept], scores[kept]
        precedence = _AGES * columns.standing[rows] - columns.since[rows]
        rows, scores = _one_of_each(columns.count, columns.original[rows], precedence, rows, scores)
        if not by_page:
            return rows, scores
        # A post says best where on its page the words are.
        preference = scores + 1e6 * columns.are[Kind.POST][rows] - 1e6 * columns.are[Kind.STATE][rows]
        return _one_of_each(columns.count, columns.group[rows], preference, rows, scores)

    def documents(self, clauses: tuple[tuple[Condition, ...], ...]) -> Mask:
        """Those in scope for which these clauses hold, if there are any."""
        return (self.matches(Query(clauses)) if clauses else self._in_scope) & self.live

    def apart_from(self, rows: Ints, others: Ints) -> Ints:
        """Those of the rows that would not be one hit with any of the others."""
        columns = self.columns
        for column in (columns.original, columns.group) if Kind.PAGE in self.scope.kinds else (columns.original,):
            rows = rows[~columns.having(column[others], as_addresses=False)[column[rows]]]
        return rows

    @memoized
    def idf(self, term: Term) -> float:
        documents, having = (int(np.count_nonzero(rows)) for rows in (self.live, self.has_anywhere(term) & self.live))
        return math.log(1 + (max(1, documents) - having + 0.5) / (having + 0.5))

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


class Timeline(_Matcher):
    """The index at the end of each of `spans`; or, with `scope.posted`, today's posts that were written in each."""

    def __init__(self, columns: Columns, lookup: Lookup, scope: Scope, spans: Sequence[tuple[float, float]]) -> None:
        self.columns, self.lookup, self.scope = columns, lookup, scope
        starts, ends = np.array(spans).T
        self._times = np.full(len(spans), NOW) if scope.posted else ends
        self._onwards = np.array([2 ** len(spans) - 2**moment for moment in range(len(spans) + 1)], np.uint64)
        self._all = self._onwards[0]
        before_end = self._all ^ self._from(columns.until)
        self.live = self._from(columns.since) & before_end & self._timeless(columns.is_document)
        self._unfetched = before_end & self._timeless(columns.is_address)
        self._in_scope = (self.live | self._unfetched) & self._timeless(lookup.rows_of(scope.kinds))
        if scope.posted:
            first, after = np.searchsorted(ends, columns.posted), np.searchsorted(starts, columns.posted, "right")
            self._in_scope &= self._onwards[first] & ~self._onwards[after]
        self._shown = self._timeless(~columns.noindex | scope.noindex)
        self._moved = self._redirecting()

    def counts(self, query: Query) -> list[int]:
        """The hits at each moment, as `View.distinct` would leave them."""
        columns, found = self.columns, self.matches(query) & self._shown
        alike = columns.in_clusters(np.flatnonzero(found))
        found[alike] &= ~columns.accumulate_earlier(alike, found[alike], np.bitwise_or, 0)
        if Kind.PAGE in self.scope.kinds:
            rows, by_row, found = np.flatnonzero(found), found, np.zeros_like(found)
            np.bitwise_or.at(found, columns.group[rows], by_row[rows])
        found = found[found != 0]
        return [int(np.count_nonzero(found & np.uint64(1 << moment))) for moment in range(len(self._times))]

    def _from(self, times: Floats) -> Bits:
        """For each of these times, the moments that are not before it."""
        return self._onwards.take(np.searchsorted(self._times, times))

    def _timeless(self, mask: Mask) -> Bits:
        return np.asarray(mask * self._all, np.uint64)

    def _redirecting(self) -> Bits:
        """For each of `columns.redirects`, the moments at which links to it count for its target."""
        columns, stays = self.columns, self._unfetched.copy()
        pages = np.flatnonzero(columns.are[Kind.PAGE] & columns.having(columns.redirects, as_addresses=True))
        np.bitwise_or.at(stays, columns.address[pages], self.live[pages])
        return ~stays[columns.redirects]

    def _with_anchor(self, term: Term) -> Bits:
        return self._reached_by(self.lookup.links_with(term)).take(self.columns.address)

    def _linked(self, addresses: Truths) -> Bits:
        wanted = addresses != 0
        wanted[self.columns.redirects] = True
        return self._reached_by(self.lookup.links_to(wanted))

    def _reached_by(self, links: Links) -> Bits:
        """For each address, the moments at which one of these links leads to it."""
        redirects, reached = self.columns.redirects, np.zeros(self.columns.count, np.uint64)
        np.bitwise_or.at(reached, links.targets, np.repeat(self.live.take(links.rows), links.counts))
        for _ in range(_MOST_REDIRECTS):
            if not (passing := reached[redirects] & self._moved).any():
                break
            reached[redirects] ^= passing
            np.bitwise_or.at(reached, self.columns.leads_to[redirects], passing)
        return reached
