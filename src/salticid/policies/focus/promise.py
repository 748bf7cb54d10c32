"""Which link next: the chance that a link leads to a relevant page, from its clues and from how its like have paid."""

import re
from collections.abc import Sequence
from math import log, log1p, sqrt
from operator import mul
from typing import Any

from salticid.model.clues import Clues
from salticid.policies.focus.relevance import Relevance
from salticid.web import shapes, urls

Traits = Sequence[Sequence[str]]  # What a link shares with others: its words, its form, its places and its sources.

NAMES = (
    "match context trail share sum off unknown best central words form place sources meaning likeness payoff".split()
)
WEIGHTS = [4.2, 1.4, 2.4, 1.9, 1.8, -0.4, 0.5, 1.7, 3.0, 2.5, 0.8, 2.5, 2.2]
MODEL = [2.2, 0.8, 1.8, 0.6, 0.9, -1.2, -0.2, 0.3, 1.5, 0.4, 0.3, 0.5, 0.5, 15.0, 6.0, 17.0]
CALIBRATION = [0.25, -2.5, 0.3, -4.0]
_MOST_TRAITS = 40_000
_PRUDENCE = 2  # Pages that turned out as usual, which each trait starts with.
_MOST_EXPECTED = 0.25  # Of a link like none before, however well the chosen ones are doing.
_HABIT = 0.15  # How fast the usual relevance follows that of the latest pages.
_ENDING = re.compile(r"([^\W\d_]{3})(?:\.\w{2,4}|/)?$")


def traits_of(url: str, clues: Clues) -> Traits:
    terms = clues.terms.split()
    ending = _ENDING.search(url, max(0, len(url) - 9))
    form = [f"#{min(len(terms), 4)}", f"-{ending[1] if ending else ''}"]
    return terms, form, [urls.host(url), shapes.shape(url)], clues.sources.split()


class Promise:
    def __init__(self, relevance: Relevance) -> None:
        self._relevance = relevance
        self._tallies: dict[str, list[float]] = {}  # For each trait: how much better than usual, and in how many pages.
        self.usual = 0.1

    def odds(self, url: str, clues: Clues) -> float:
        odds = sum(map(mul, MODEL if clues.vector else WEIGHTS, self.features(url, clues)))
        scale, shift = CALIBRATION[2:] if clues.vector else CALIBRATION[:2]
        return scale * odds + shift

    def features(self, url: str, clues: Clues) -> list[float]:
        traits, vocabulary, meaning = traits_of(url, clues), self._relevance.vocabulary, self._relevance.meaning
        found = [
            clues.match,
            log1p(clues.context),
            clues.trail,
            log((clues.relevance + 0.04) / (clues.pages + 1)),
            log1p(clues.relevance),
            log1p(max(0.0, clues.pages - clues.relevance)),
            log(max(1, clues.pages)) / (1 + vocabulary.relevant.mass**2),
            *vocabulary.lean(traits[0]),
            *map(self._payoff, traits),
        ]
        if meaning and clues.vector:
            from salticid.policies.focus.meaning import unpack

            vector = unpack(clues.vector)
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
        self.usual += _HABIT * (relevance - self.usual)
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
