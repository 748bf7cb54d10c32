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

# The log odds for a unit of each feature: while the topic is sought, and once it is found; then the same with a model.
# They were fitted for the harvest of whole crawls, on the topics in `benchmarks/topics.py`. Those sites have one host
# each and few shapes of URL, and so could not show what a link's place is worth. That weight is a judgement.
# So is that of capitals with no model: at its fitted value, a search for any topic drifts to places and people.
WEIGHTS = {
    "the topic in its text and URL": (4.2, 4.8, 1.3, 0.5),
    "the topic around it": (2.6, 0.45, 0.9, 0.15),
    "a trace of the topic on the way": (1.3, 0.8, 1.6, 1.2),
    "a list on the topic has it": (4.2, 1.9, 5.4, 5.0),
    "the mean relevance of its sources": (0.06, 0.06, 0.0, 0.11),
    "relevant sources": (0.54, 0.7, 0.0, 0.04),
    "other sources": (0.7, -0.57, 0.27, -0.55),
    "other sources, the longer the search has failed": (-2.0, 0.0, 0.0, 0.0),  # Hubs lead on to each other.
    "it is a folder's index": (1.0, 0.0, 2.0, 0.0),
    "capitals in its text, as names and titles have": (0.1, 0.0, 0.5, 0.8),
    "the number of its words": (0.0, 0.1, 0.52, 1.1),
    "its best word, as learned": (0.46, 0.53, 0.3, 0.22),
    "how its words have paid": (2.1, 1.6, 0.0, 0.0),
    "how its form has paid": (1.6, 1.2, 0.27, 1.8),
    "how its place has paid": (0.5, 0.7, 0.5, 0.7),
    "how its sources have paid": (0.87, 2.3, 0.31, 0.6),
    "its meaning": (0.0, 0.0, 4.7, 4.2),
    "the meaning of its sources": (0.0, 0.0, 2.1, 1.7),
    "its likeness to relevant pages": (0.0, 0.0, 0.24, 1.3),
    "how its meaning has paid": (0.0, 0.0, 0.6, 2.6),
}
_SOUGHT, _FOUND, _SOUGHT_BY_MODEL, _FOUND_BY_MODEL = zip(*WEIGHTS.values(), strict=True)
_PLAIN, _WITH_MODEL = (-3.9, _SOUGHT, _FOUND), (-6.4, _SOUGHT_BY_MODEL, _FOUND_BY_MODEL)  # The first is the intercept.
_HALF_FOUND = 3  # Relevant pages. With so many, the two sets of weights count alike.
_HALF_LOST = 30  # Irrelevant pages.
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


@lru_cache(maxsize=2)
def _blend(has_model: bool, relevant_pages: float) -> tuple[float, Sequence[float]]:
    start, sought, found = _WITH_MODEL if has_model else _PLAIN
    seeking = 1 / (1 + (relevant_pages / _HALF_FOUND) ** 2)
    return start, [seeking * one + (1 - seeking) * other for one, other in zip(sought, found, strict=True)]


class LinkScorer:
    def __init__(self, relevance: Relevance) -> None:
        self._relevance = relevance
        self._tallies: dict[str, list[float]] = {}  # For each trait: how much better than usual, and in how many pages.
        self.usual = 0.1

    def odds(self, url: str, clues: Clues) -> float:
        features = self.features(url, clues)
        start, weights = _blend(len(features) == len(WEIGHTS), self._relevance.vocabulary.relevant.mass)
        return float(start + sum(map(mul, weights, features)))

    def features(self, url: str, clues: Clues) -> list[float]:
        """In the order of `WEIGHTS`."""
        traits, vocabulary, meaning = traits_of(url, clues), self._relevance.vocabulary, self._relevance.meaning
        others, failures = log1p(max(0.0, clues.pages - clues.relevance)), vocabulary.irrelevant.mass
        found = [
            clues.match,
            log1p(clues.context),
            clues.trail,
            clues.listed,
            log((clues.relevance + _TRACE) / (clues.pages + 1)),
            log1p(clues.relevance),
            others,
            others * failures / (failures + _HALF_LOST),
            url.endswith(_INDEXES),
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
