"""Ranks by meaning as well as by words: a document counts as its chunk that is most like the query."""

import numpy as np

from salticid.derived.embeddings import Encoder
from salticid.search import matches, vectors
from salticid.search.columns import Floats
from salticid.search.index import Index, ProgressListener
from salticid.search.matches import Matches
from salticid.search.query import Query
from salticid.search.view import View

SHARE = 0.7  # Of a score. The rest is for the words.
STANDING_OUT = 500  # Chunks. The others count for nothing.
LEAST_COSINE = 0.2  # Unrelated texts come up to about this.


class Meaning:
    def __init__(
        self, index: Index, view: View, query: Query, model: Encoder, watcher: ProgressListener | None
    ) -> None:
        """With no `watcher`, what has not been embedded yet is left to its words."""
        self._view, self._query = view, query
        self._allowed = view.documents(query.required) & (view.scope.noindex | ~view.columns.noindex)
        self._vectors, self.is_current = vectors.of(index, model, self._allowed, watcher)
        (self._question,) = model.encode([query.prose])

    def fused(self, with_partial: bool) -> Matches:
        """The hits that have every word, and the best of the others. Either may come first."""
        view, query = self._view, self._query
        likeness, found = self._likeness(), matches.complete(view, query)
        complete = matches.shown(view, found)
        others = (
            np.union1d(matches.with_some_words(view, query), np.flatnonzero(likeness)) if with_partial else complete[:0]
        )
        others = view.apart_from(others, complete)
        rows = np.concatenate([complete, others])
        scores = (1 - SHARE) * _scaled(matches.scores_of(view, query, rows)) + SHARE * _scaled(likeness[rows])
        first = matches.of_complete(view, found, complete, scores[: len(complete)])
        return first.with_best(*view.distinct(others, scores[len(complete) :]), matches.ENOUGH)

    def best_span(self, row: int) -> tuple[int, int] | None:
        return self._vectors.best_span(row, self._question)

    def _likeness(self) -> Floats:
        """For each row, how far its best chunk stands out from those that are merely on the subject."""
        chunks, cosines = self._vectors.nearest(self._question, self._allowed)
        likeness = np.zeros(self._view.columns.count)
        usual = np.sort(cosines)[-STANDING_OUT] if len(cosines) >= STANDING_OUT else 0
        np.maximum.at(likeness, self._vectors.rows[chunks], cosines - max(LEAST_COSINE, usual))
        return likeness


def _scaled(scores: Floats) -> Floats:
    return scores / (scores.max(initial=0) or 1)
