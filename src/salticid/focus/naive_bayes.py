"""Which words go with the topic: naive Bayes, learned from the examples and from the pages as they are judged.

A page is a bag of its most telling stems, weighted by tf-idf and of length 1, which suits multinomial naive Bayes far
better than raw counts do. A class is the mean of its bags.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from math import hypot, log, sqrt
from typing import Any

from salticid.focus.excerpt import Excerpt
from salticid.focus.phrases import stop_words

Bag = dict[str, float]

_BAG = 80
_SMOOTHING = 0.02
_LEAST_DOUBT, _ONE_MENTION = 0.002, 0.04  # A link's words are on its own page, which alone proves little.
_MOST_STEMS = 30_000
_LEAST_LESSON = 0.05


class Centroid:
    """The mean of some bags."""

    def __init__(self, bags: Iterable[Bag] = ()) -> None:
        self.sums: Bag = {}
        self.mass = 0.0
        for bag in bags:
            self.add(bag, 1.0)

    def add(self, bag: Bag, weight: float) -> None:
        sums = self.sums
        for term, value in bag.items():
            sums[term] = sums.get(term, 0.0) + weight * value
        self.mass += weight
        if len(sums) > _MOST_STEMS:
            self.sums = {term: sums[term] for term in heapq.nlargest(_MOST_STEMS // 2, sums, key=sums.__getitem__)}


def log_odds(bag: Bag, one: Centroid, other: Centroid) -> float:
    """For the average stem of the bag: how much likelier it is in one class than in the other."""
    ones, others, one_mass, other_mass = one.sums.get, other.sums.get, max(one.mass, 1), max(other.mass, 1)
    odds = sum(
        value * log((ones(term, 0) / one_mass + _SMOOTHING) / (others(term, 0) / other_mass + _SMOOTHING))
        for term, value in bag.items()
    )
    return odds / (sum(bag.values()) or 1)


class Vocabulary:
    def __init__(self, examples: Sequence[Excerpt], counter_examples: Sequence[Excerpt]) -> None:
        self._examples, self._counter_examples = examples, counter_examples
        self.relevant, self.irrelevant = Centroid(), Centroid()
        self._pages: Counter[str] = Counter()  # How many off-topic pages have each stem.
        self._count = 0
        self._read_examples()

    def commonness(self, term: str) -> float:
        return self._pages.get(term, 0) / (self._count + 4)

    def bag(self, excerpt: Excerpt) -> Bag:
        counts = Counter(excerpt.terms + excerpt.lead + 2 * excerpt.title_terms)
        for term in stop_words(excerpt.language) & counts.keys():
            del counts[term]
        pages, everywhere = self._pages.get, self._count + 3
        weights = {term: sqrt(count) * log(everywhere / (pages(term, 0) + 0.7)) for term, count in counts.items()}
        best = sorted(filterfalse(str.isdigit, weights), key=weights.__getitem__, reverse=True)
        length = hypot(*map(weights.__getitem__, best)) or 1
        return {term: weights[term] / length for term in best[:_BAG]}

    def learn(self, bag: Bag, stems: Iterable[str], relevance: float) -> None:
        if relevance > _LEAST_LESSON:
            self.relevant.add(bag, relevance)
        if relevance < 0.3:
            self.irrelevant.add(bag, 1 - relevance)
            self._pages.update(stems)
            self._count += 1
            if len(self._pages) > _MOST_STEMS:
                self._pages = Counter(dict(self._pages.most_common(_MOST_STEMS // 2)))
            if self._count.bit_count() == 1:  # What is telling in the examples shows only beside other pages.
                self._read_examples()

    def link_evidence(self, terms: Iterable[str]) -> float:
        """The log odds of the best of a link's few stems."""
        relevant, irrelevant = self.relevant, self.irrelevant
        doubt, best = _LEAST_DOUBT + _ONE_MENTION / (relevant.mass + 1), 1.0
        for term in relevant.sums.keys() & terms:
            share, elsewhere = relevant.sums[term] / (relevant.mass + 1), irrelevant.sums.get(term, 0.0)
            best = max(best, (share + doubt) / (elsewhere / (irrelevant.mass + 1) + doubt))
        return log(best)

    def _read_examples(self) -> None:
        self.wanted = Centroid(map(self.bag, self._examples))
        self.unwanted = Centroid(map(self.bag, self._counter_examples))
        margins = {
            term: value / self.wanted.mass - self.unwanted.sums.get(term, 0) / (self.unwanted.mass or 1)
            for term, value in self.wanted.sums.items()
        }
        top = max([*margins.values(), _SMOOTHING])
        self.keywords = {term: (margin / top) ** 2 for term, margin in margins.items() if margin > top / 5}

    def telling(self, bag: Bag, most: int) -> list[str]:
        """The stems that speak most for the topic."""
        side = self.relevant if self.relevant.mass > self.wanted.mass else self.wanted
        likeliest = heapq.nlargest(most, bag, key=lambda term: bag[term] * side.sums.get(term, 0.0))
        return [term for term in likeliest if len(term) > 1 and log_odds({term: 1.0}, side, self.irrelevant) > 0]

    def save(self) -> list[Any]:
        profiles = [
            [{term: round(value, 3) for term, value in profile.sums.items()}, profile.mass]
            for profile in (self.relevant, self.irrelevant)
        ]
        return [*profiles, self._pages, self._count]

    def load(self, saved: list[Any]) -> None:
        (self.relevant.sums, self.relevant.mass), (self.irrelevant.sums, self.irrelevant.mass) = saved[:2]
        self._pages, self._count = Counter(saved[2]), saved[3]
        self._read_examples()
