"""Estimates the chance that a link leads to a relevant page, from its clues and from how similar links paid."""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import log, log1p, sqrt
from operator import mul
from typing import Any

from salticid.focus.clues import Clues
from salticid.focus.relevance import Relevance
from salticid.web import url_shapes, urls

Traits = Sequence[Sequence[str]]  # What a link shares with others: its words, its form, its places and its sources.

# The log odds for a unit of each feature, with no model and with one. They were fitted to choose well among the links
# of a queue: `benchmarks/topics.py` says on which topics. Those sites have one host and one shape of URL each, and so
# could not show what a link's place is worth. That weight is a judgement.
WEIGHTS = {
    "the topic in its text and URL": (1.0, 0.3),
    "the topic around it": (0.77, 0.17),
    "a trace of the topic on the way": (0.41, 0.22),
    "the mean relevance of its sources": (0.5, 0.53),
    "relevant sources": (0.2, 0.3),
    "other sources": (-0.38, -0.73),
    "any sources, while nothing has been found": (0.6, 0.0),
    "its best word, as learned": (0.38, 0.22),
    "its words together, as learned": (0.1, 0.5),
    "how its words have paid": (0.45, 0.15),
    "how its form has paid": (0.15, 0.3),
    "how its place has paid": (0.5, 0.45),
    "how its sources have paid": (0.77, 0.56),
    "its meaning": (0.0, 2.3),
    "its likeness to relevant pages": (0.0, 1.05),
    "how its meaning has paid": (0.0, 5.2),
}
_PLAIN, _WITH_MODEL = zip(*WEIGHTS.values(), strict=True)
_PLAIN_START, _MODEL_START = -2.3, -4.2
_TRACE = 0.04  # Of relevance, in any link.
_MOST_TRAITS = 40_000
_PRUDENCE = 2  # Pages that turned out as usual, which each trait starts with.
_MOST_EXPECTED = 0.25  # Of a link like none before, however well the chosen ones are doing.
_ADAPTING = 0.15  # How fast the usual relevance follows that of the latest pages.
_ENDING = re.compile(r"([^\W\d_]{3})(?:\.\w{2,4}|/)?$")


def traits_of(url: str, clues: Clues) -> Traits:
    terms = clues.terms.split()
    ending, places = _traits_of_url(url)
    return terms, [f"#{min(len(terms), 4)}", ending], places, clues.sources.split()


@lru_cache(maxsize=4096)  # The best links are ranked again after each page.
def _traits_of_url(url: str) -> tuple[str, Sequence[str]]:
    ending = _ENDING.search(url, max(0, len(url) - 9))
    return f"-{ending[1] if ending else ''}", (urls.host(url), url_shapes.shape(url))


class LinkScorer:
    def __init__(self, relevance: Relevance) -> None:
        self._relevance = relevance
        self._tallies: dict[str, list[float]] = {}  # For each trait: how much better than usual, and in how many pages.
        self.usual = 0.1

    def odds(self, url: str, clues: Clues) -> float:
        features = self.features(url, clues)
        start, weights = (_MODEL_START, _WITH_MODEL) if len(features) == len(WEIGHTS) else (_PLAIN_START, _PLAIN)
        return float(start + sum(map(mul, weights, features)))

    def features(self, url: str, clues: Clues) -> list[float]:
        """In the order of `WEIGHTS`."""
        traits, vocabulary, meaning = traits_of(url, clues), self._relevance.vocabulary, self._relevance.meaning
        found = [
            clues.match,
            log1p(clues.context),
            clues.trail,
            log((clues.relevance + _TRACE) / (clues.pages + 1)),
            log1p(clues.relevance),
            log1p(max(0.0, clues.pages - clues.relevance)),
            log(max(1, clues.pages)) / (1 + vocabulary.relevant.mass**2),
            *vocabulary.link_evidence(traits[0]),
            *map(self._payoff, traits),
        ]
        if meaning and (vector := meaning.unpack(clues.vector)) is not None:
            found += clues.meaning, meaning.likeness(vector), meaning.payoff(vector)
        return found

    def _payoff(self, traits: Sequence[str]) -> float:
        total = 0.0
        for trait in traits:
            if tally := self._tallies.get(trait):
                total += tally[0] / (tally[1] + _PRUDENCE)
        return total and total / sqrt(len(traits))

    def familiarity(self, url: str, clues: Clues | None) -> float:
        """How many pages have been tried in the link's place, and from its sources."""
        _, _, places, sources = traits_of(url, clues or Clues())
        return sum(log1p(self._tallies.get(trait, (0, 0))[1]) for trait in (*places, *sources[-1:]))

    def learn(self, traits: Traits, relevance: float) -> None:
        surprise = relevance - min(self.usual, _MOST_EXPECTED)
        self.usual += _ADAPTING * (relevance - self.usual)
        for group in traits:
            for trait in group:
                total, count = self._tallies.pop(trait, (0.0, 0))
                self._tallies[trait] = [total + surprise, count + 1]
        if len(self._tallies) > _MOST_TRAITS:
            self._tallies = dict(list(self._tallies.items())[-_MOST_TRAITS // 2 :])  # The latest.

    def save(self) -> list[Any]:
        return [self._tallies, self.usual]

    def load(self, saved: list[Any]) -> None:
        self._tallies, self.usual = saved
