"""The interface of a `Goal`, which says whether a page is a target (a wanted page), and what content it holds."""

import heapq
import math
import re
import zlib
from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from salticid.forum.planner.layouts import Clusters
from salticid.forum.planner.links import Group
from salticid.model.page import Page
from salticid.policies.learner import steady

CERTAIN = math.inf  # The prior log odds of the page that --like names.
_PIECES, _MOST_PIECES = 12, 40
_NOT_WORDS = re.compile(r"\W+")


class Finding(NamedTuple):
    score: float  # That the page is a target.
    items: tuple[int, ...] = ()  # Fingerprints of its content, by which the same is known at another address.
    gists: tuple[int, ...] = ()  # Rougher fingerprints, by which it is known in another layout, such as a print view.
    title: str = ""
    is_unusual: bool = False  # It has such another layout.

    @property
    def is_target(self) -> bool:
        return self.score >= 0.5


class Goal(ABC):
    least_patience: ClassVar[int]  # How many vain samples end the crawl, once the plan seems whole.
    has_twins: ClassVar[bool]  # Whether two links with one name are likely to lead to one page.

    def __init__(self) -> None:
        self.clusters = Clusters()
        self.changed = False  # Since it was last saved.
        self.authors: set[str] = set()  # A link with such a text leads to a profile.

    @abstractmethod
    def find(self, page: Page, groups: list[Group], leaning: float) -> Finding:
        """Judge a page. `leaning` is the prior, in log odds, from the group of links that led to it."""

    def to_json(self) -> dict[str, Any]:
        return {"clusters": self.clusters.to_json()}

    def load(self, saved: dict[str, Any]) -> None:
        self.clusters.load(saved["clusters"])


def longest_pieces(page: Page) -> list[str]:
    """The page's longest runs of text, which no sorting or highlighting changes. Its own URL does not count."""
    pieces = {" ".join(piece.split()) for piece in page.visible_text.split("\0") if "/" not in piece or " " in piece}
    return heapq.nlargest(_MOST_PIECES, pieces, key=lambda piece: (len(piece), piece))


def summary(page: Page, pieces: list[str]) -> tuple[int]:
    """One fingerprint for a whole page, whose parts are not known."""
    return (fingerprint(" ".join([page.title, *map(steady, pieces[:_PIECES])])),)


def fingerprint(text: str) -> int:
    words = _NOT_WORDS.sub("", text).casefold().encode()
    return zlib.crc32(words) << 16 | len(words) % 2**16
