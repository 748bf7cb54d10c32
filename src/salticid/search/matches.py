"""Which rows are the hits of a query, and their scores: those with all its words, and then the best with some."""

import math
from typing import NamedTuple

import numpy as np

from salticid.search import questions, ranking
from salticid.search.columns import Floats, Ints, Mask
from salticid.search.query import Query
from salticid.search.view import View

ENOUGH = 100  # Partial matches fill the list up to this many hits.
LEAST_SHARE = 0.2  # Of the weight of the query's words, so that `the` alone makes no hit.


class Matches(NamedTuple):
    rows: Ints
    scores: Floats
    complete: int  # How many of the first have every word.
    hidden: int  # How many more would have, with the pages that are marked noindex.

    def with_best(self, others: Ints, scores: Floats, count: int) -> "Matches":
        chosen = best(scores, count)
        return self._replace(rows=np.append(self.rows, others[chosen]), scores=np.append(self.scores, scores[chosen]))


def by_words(view: View, query: Query, with_partial: bool) -> Matches:
    found = complete(view, query)
    rows = shown(view, found)
    first = of_complete(view, found, rows, ranking.scores(view, query, rows))
    if not with_partial or first.complete >= ENOUGH:
        return first
    others = view.apart_from(with_some_words(view, query), rows)
    others, scores = view.distinct(others, scores_of(view, query, others))
    if first.complete and len(others):  # So that the order of the hits is that of their scores.
        scores = np.minimum(scores * min(1, first.scores.min() / scores.max()), first.scores.min())
    return first.with_best(others, scores, ENOUGH - first.complete)


def of_complete(view: View, found: Mask, rows: Ints, scores: Floats) -> Matches:
    """`rows` are those of `found` that are shown."""
    hits, scores = view.distinct(rows, scores)
    hidden = max(0, view.count(found) - len(hits)) if len(rows) < np.count_nonzero(found) else 0
    return Matches(hits, scores, len(hits), hidden)


def complete(view: View, query: Query) -> Mask:
    found = view.matches(query)
    if query.question:
        found[found] = questions.are_together(view, query, np.flatnonzero(found))
    return found


def scores_of(view: View, query: Query, rows: Ints) -> Floats:
    """For rows that may lack some of the words."""
    return ranking.scores(view, query, rows) * np.sqrt(ranking.shares(view, query, rows))


def with_some_words(view: View, query: Query) -> Ints:
    if not (relaxed := query.relaxed()):
        return np.zeros(0, np.intp)
    rows = shown(view, view.matches(relaxed))
    return rows[ranking.shares(view, query, rows) >= LEAST_SHARE]


def shown(view: View, found: Mask) -> Ints:
    return np.flatnonzero(found if view.scope.noindex else found & ~view.columns.noindex)


def best(scores: Floats, count: int) -> Ints:
    """The indexes of the top scores. Ties keep their order, so that pages of hits neither overlap nor leave gaps."""
    least = np.partition(scores, -count)[-count] if 0 < count < len(scores) else -math.inf
    places = np.flatnonzero(scores >= least)
    return places[np.argsort(-scores[places], kind="stable")[:count]]
