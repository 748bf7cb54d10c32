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


def by_words(view: View, query: Query, with_partial: bool) -> Matches:
    found = complete(view, query)
    every = shown(view, found)
    rows, scores = view.distinct(every, ranking.scores(view, query, every))
    hidden = max(0, view.count(found) - len(rows)) if len(every) < np.count_nonzero(found) else 0
    if not with_partial or len(rows) >= ENOUGH:
        return Matches(rows, scores, len(rows), hidden)
    others = view.apart_from(with_some_words(view, query), every)
    others, lesser = view.distinct(others, scores_of(view, query, others))
    chosen = best(lesser, ENOUGH - len(rows))
    others, lesser = others[chosen], lesser[chosen]
    if len(rows) and len(others):  # So that the order of the hits is that of their scores.
        lesser = np.minimum(lesser * min(1, scores.min() / lesser[0]), scores.min())
    return Matches(np.concatenate([rows, others]), np.concatenate([scores, lesser]), len(rows), hidden)


def complete(view: View, query: Query) -> Mask:
    found = view.matches(query)
    if query.is_question:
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
