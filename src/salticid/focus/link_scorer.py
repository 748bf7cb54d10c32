"""Estimates the chance that a link leads to a relevant page, from its clues and from how similar links paid."""

from collections.abc import Sequence
from functools import lru_cache
from math import log, log1p, sqrt
from operator import mul
from typing import Any

from salticid.focus.clues import Clues
from salticid.focus.relevance import Relevance
from salticid.web import url_shapes, urls

Traits = Sequence[Sequence[str]]  # What a link shares with others: its words, its form, its places and its sources.

# The log odds for a unit of each feature, with no model and with one. They were fitted for the harvest of whole crawls:
# `benchmarks/topics.py` says on which topics. Those sites have one host each and few shapes of URL, and so could not
# show what a link's place is worth. That weight is a judgement.
WEIGHTS = {
    "the topic in its text and URL": (4.5, 0.9),
    "the topic around it": (1.5, 0.18),
    "a trace of the topic on the way": (1.0, 1.1),
    "a list on the topic has it": (2.9, 3.4),
    "the mean relevance of its sources": (0.22, 0.15),
    "relevant sources": (0.24, 0.18),
    "other sources": (-0.12, -0.25),
    "other sources, while little has been found": (0.6, 0.63),
    "a folder's index, while little has been found": (1.0, 1.3),
    "capitals in its text, as names and titles have": (0.48, 0.36),
    "the number of its words": (0.2, 0.45),
    "its best word, as learned": (0.4, 0.06),
    "how its words have paid": (0.9, 0.0),
    "how its form has paid": (1.1, 0.2),
    "how its place has paid": (0.5, 0.45),
    "how its sources have paid": (1.2, 0.15),
    "its meaning": (0.0, 3.8),
    "the meaning of its sources": (0.0, 1.3),
    "its likeness to relevant pages": (0.0, 0.6),
    "how its meaning has paid": (0.0, 1.4),
}
_PLAIN, _WITH_MODEL = zip(*WEIGHTS.values(), strict=True)
_PLAIN_START, _MODEL_START = -3.4, -4.3
_LITTLE = 1.4  # Relevant pages. With so many found, the search for a way in counts half.
_TRACE = 0.04  # Of relevance, in any link.
_MOST_TRAITS = 40_000
_PRUDENCE = 2  # Pages that turned out as usual, which each trait starts with.
_MOST_EXPECTED = 0.25  # Of a link like none before, however well the chosen ones are doing.
_ADAPTING = 0.15  # How fast the usual relevance follows that of the latest pages.
_INDEXES = ("/", "/index.html", "/index.htm", "/index.php")


def traits_of(url: str, clues: Clues) -> Traits:
    return clues.terms.split(), [f"#{clues.form}"], _places(url), clues.sources.split()


@lru_cache(maxsize=4096)  # The best links are ranked again and again.
def _places(url: str) -> Sequence[str]:
    return urls.host(url), url_shapes.shape(url)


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
        others = log1p(max(0.0, clues.pages - clues.relevance))
        seeking = 1 / (1 + (vocabulary.relevant.mass / _LITTLE) ** 2)
        found = [
            clues.match,
            log1p(clues.context),
            clues.trail,
            clues.listed,
            log((clues.relevance + _TRACE) / (clues.pages + 1)),
            log1p(clues.relevance),
            others,
            seeking * others,
            seeking * url.endswith(_INDEXES),
            clues.form.count("A") / (len(clues.form) or 1),
            log(len(traits[0]) or 1),
            vocabulary.link_evidence(traits[0]),
            *map(self._payoff, traits),
        ]
        if meaning and (vector := meaning.unpack(clues.vector)) is not None:
            found += clues.meaning, clues.source_meaning / (clues.pages + 0.5)
            found += meaning.likeness(vector), meaning.payoff(vector)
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
