"""The evidence about a link that has not been followed yet. It is stored with the link, in the queue."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from salticid.model.policy import Policy
from salticid.model.visit import Visit

_MOST_SOURCES = 6


class Clues(NamedTuple):
    """What one page says of a link, or the sum over several pages."""

    pages: int = 0  # That link to it.
    relevance: float = 0.0  # The sum of theirs.
    rank: float = 0.0  # The PageRank that they pass on.
    trail: float = 0.0  # The strongest trace of the topic on one of them, or a few pages before.
    match: float = 0.0  # Of its text and its URL to the topic, at best.
    context: float = 0.0  # The sum of the matches of the text around it.
    terms: str = ""  # The stems of its text and its URL.
    sources: str = ""  # Keys of the latest pages that link to it.
    meaning: float = 0.0  # The likeness of its text to the topic, by a model.
    vector: str = ""  # The embedding of that text.
    form: str = ""  # How the first words of its text start: "A" for a capital, "a" for another letter, "9" for a digit.
    listed: float = 0.0  # How far one of the pages is a list of links that is named after the topic.
    source_meaning: float = 0.0  # The sum of the pages' likeness to the topic, by a model.

    @classmethod
    def of(cls, visit: Visit) -> "Clues":
        """The queue gives them back as a plain list, which is shorter if an earlier release wrote it."""
        if visit.clues and not isinstance(visit.clues, cls):
            visit.clues = cls(*visit.clues)
        return cast(Clues, visit.clues or cls())

    def plus(self, later: "Clues") -> "Clues":
        nearer = later if later.vector and (later.meaning > self.meaning or not self.vector) else self
        plainer = later if (later.match, len(later.terms)) > (self.match, len(self.terms)) else self
        return Clues(
            self.pages + later.pages,
            self.relevance + later.relevance,
            self.rank + later.rank,
            max(self.trail, later.trail),
            plainer.match,
            self.context + later.context,
            plainer.terms,
            " ".join(f"{self.sources} {later.sources}".split()[-_MOST_SOURCES:]),
            nearer.meaning,
            nearer.vector,
            plainer.form,
            max(self.listed, later.listed),
            self.source_meaning + later.source_meaning,
        )


class CluePolicy(Policy):
    """A policy that gives links their clues."""

    def merge_clues(self, earlier: Sequence[Any], later: Sequence[Any]) -> Clues:
        return Clues(*earlier).plus(Clues(*later))


_ALWAYS = 6  # Sightings that are sent on at once.
_GROWTH = 0.25  # Later ones wait until they are this share of all.
_REMEMBERED = 50_000


class PendingClues(NamedTuple):
    """The pages that link to it, and the sums of their relevance and of the rank that they pass on."""

    pages: int = 0
    relevance: float = 0.0
    rank: float = 0.0


_NOTHING = PendingClues()


class LinkTally:
    """Counts the sightings of each link. A menu's links come on every page, so their updates are batched."""

    def __init__(self) -> None:
        self._links: dict[str, tuple[float, PendingClues]] = {}  # With the sightings in all.

    def is_due(self, url: str) -> bool:
        seen, unsent = self._links.get(url, (0, _NOTHING))
        return seen < _ALWAYS or unsent.pages >= _GROWTH * seen

    def has_seen(self, url: str) -> bool:
        return url in self._links

    def close(self, url: str) -> None:
        """The page has been fetched, so no more news of it is needed."""
        self._links[url] = math.inf, _NOTHING

    def note(self, url: str, relevance: float, rank: float) -> PendingClues | None:
        """Count one sighting. Gives all that have not been sent on, if they are due."""
        is_due = self.is_due(url)
        if len(self._links) > _REMEMBERED:
            self._links.clear()
        seen, unsent = self._links.get(url, (0, _NOTHING))
        unsent = PendingClues(unsent.pages + 1, unsent.relevance + relevance, unsent.rank + rank)
        self._links[url] = seen + 1, _NOTHING if is_due else unsent
        return unsent if is_due else None
