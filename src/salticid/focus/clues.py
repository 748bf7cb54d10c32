"""What a focused crawl knows of a link that it has not followed yet. It is kept with the link, in the queue."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

from salticid.model.policy import Policy
from salticid.model.visit import Visit

_MOST_TERMS, _MOST_SOURCES = 10, 6


class Clues(NamedTuple):
    """Those of one page, or of several added up."""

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

    @classmethod
    def of(cls, visit: Visit) -> "Clues":
        """The queue gives them back as a plain list."""
        if visit.clues and not isinstance(visit.clues, cls):
            visit.clues = cls._make(visit.clues)
        return cast(Clues, visit.clues or cls())

    def plus(self, later: "Clues") -> "Clues":
        nearer = later if later.vector and (later.meaning > self.meaning or not self.vector) else self
        terms = self.terms
        if later.terms not in terms:
            terms = " ".join(list(dict.fromkeys(f"{terms} {later.terms}".split()))[:_MOST_TERMS])
        return Clues(
            self.pages + later.pages,
            self.relevance + later.relevance,
            self.rank + later.rank,
            max(self.trail, later.trail),
            max(self.match, later.match),
            self.context + later.context,
            terms,
            " ".join(f"{self.sources} {later.sources}".split()[-_MOST_SOURCES:]),
            nearer.meaning,
            nearer.vector,
        )


class CluePolicy(Policy):
    """A policy that gives links their clues."""

    def merge_clues(self, earlier: Sequence[Any], later: Sequence[Any]) -> Clues:
        return Clues._make(earlier).plus(Clues._make(later))
