"""Scores: BM25 in each field, a bonus for words that are adjacent as in the query, and a little for PageRank."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from salticid.search.columns import Floats, Ints
from salticid.search.query import ANYWHERE, Field, Query, Term
from salticid.search.view import View

WEIGHTS = {Field.TEXT: 1.0, Field.TITLE: 1.6, Field.ANCHOR: 0.8, Field.URL: 0.5, Field.HEADING: 0.7}
SATURATION = {Field.TEXT: 2.0, Field.TITLE: 1.2, Field.ANCHOR: 1.2, Field.URL: 0.5, Field.HEADING: 0.5}  # BM25's k1.
LENGTH_EFFECT = {Field.TEXT: 0.4, Field.TITLE: 0.9}  # BM25's b.
TOGETHER = 0.5  # The bonus for two adjacent words, as a share of the lesser IDF.
AS_ASKED = 2.0  # The bonus for a whole question in a title or a heading, as a multiple of its IDFs.
LINK_RANK = 0.3  # The most that PageRank can raise a score by.
ONLY_LINKED = 0.5  # The factor for an address that was never fetched.
_NEGLIGIBLE = 0.005  # Of the rarest word's weight. A word that is in nearly every text costs most, and decides nothing.
_MOST_PAIRS = 6
_COMMON = 200_000  # Occurrences. Looking for pairs in the text is slow with such a word, and says little.


def scores(view: View, query: Query, rows: Ints) -> Floats:
    columns, total = view.columns, np.zeros(len(rows))
    if not len(rows):
        return total
    scorer = _Scorer(view, rows)
    idfs = {term: view.idf(term) for term in query.terms}
    least = _NEGLIGIBLE * max(idfs.values(), default=0)
    idfs = {term: idf for term, idf in idfs.items() if idf >= least}
    for term, idf in idfs.items():
        # Headings and the address make no hit, but do say which of the hits is meant.
        total += idf * scorer.strength(term, Field if Field.TEXT in term.fields else term.fields)
    pairs = (pair for pair in _neighbours(query) if all(term in idfs for term in pair))
    for first, second in itertools.islice(pairs, _MOST_PAIRS):
        is_cheap = all(view.occurrences(term, Field.TEXT).weights.sum() < _COMMON for term in (first, second))
        pair = Term(first.words + second.words, is_exact=True)
        fields = (*ANYWHERE, Field.HEADING) if is_cheap else (Field.TITLE, Field.HEADING)
        total += TOGETHER * min(idfs[first], idfs[second]) * scorer.strength(pair, fields)
    if query.question:  # A page or a section may be named by this very question.
        total += AS_ASKED * sum(idfs.values()) * scorer.strength(query.question, (Field.TITLE, Field.HEADING))
    rank = columns.rank[rows].astype(float)
    total += not idfs
    total *= (1 + LINK_RANK * rank / (rank + 1)) * np.where(columns.is_address[rows], ONLY_LINKED, 1)
    return total


def shares(view: View, query: Query, rows: Ints) -> Floats:
    """How much of the query each row has. Rare words weigh more, and those that no document has are not counted."""
    present = [term for term in query.terms if (view.has_anywhere(term) & view.live).any()] or query.terms
    having = sum((view.idf(term) * view.has_anywhere(term)[rows] for term in present), np.zeros(len(rows)))
    return having / sum(map(view.idf, present))


def _neighbours(query: Query) -> Iterator[tuple[Term, Term]]:
    for clauses in itertools.pairwise(query.clauses):
        match clauses:
            case [[(Term() as first, False)], [(Term() as second, False)]] if not first.is_prefix:
                if Field.TEXT in first.fields and Field.TEXT in second.fields:
                    yield first, second


class _Scorer:
    def __init__(self, view: View, rows: Ints) -> None:
        columns = view.columns
        self._view, self._rows, self._addresses = view, rows, columns.address[rows]
        self._documents = max(1, int(np.count_nonzero(view.live)))
        self._halves: dict[Field, Floats | float] = dict(SATURATION)  # The count that gives half of a field's weight.
        for field, lengths in ((Field.TEXT, columns.text_length), (Field.TITLE, columns.title_length)):
            usual = max(1.0, float((lengths * view.live).sum(dtype=float)) / self._documents)
            self._halves[field] *= 1 - LENGTH_EFFECT[field] + LENGTH_EFFECT[field] * lengths[rows] / usual

    def strength(self, term: Term, fields: Iterable[Field]) -> Floats:
        total = np.zeros(len(self._rows))
        for field in fields:
            rows, weights = self._view.occurrences(term, field)
            if len(rows):
                owners = self._addresses if field.is_of_address else self._rows
                counts = np.bincount(rows, weights, self._view.columns.count).take(owners)
                total += WEIGHTS[field] * 2 * counts / (counts + self._halves[field])
        return total
