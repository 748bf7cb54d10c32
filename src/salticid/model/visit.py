"""A URL to fetch, and how the crawl came by it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import Any

from salticid.web.actions.signs import Signs


class Kind(StrEnum):
    PAGE = "page"
    LISTING = "listing"  # A sitemap or a feed.
    ASSET = "asset"
    PROBE = "probe"  # A URL that we made up, to see how the site answers.
    TABLE = "table"  # Of a page's links, which may or may not be there.
    ROBOTS = "robots"


class State(StrEnum):
    QUEUED = "queued"
    STORED = "stored"  # As a page.
    FETCHED = "fetched"  # As anything else.
    REDIRECTED = "redirected"
    FAILED = "failed"
    SKIPPED = "skipped"
    PARKED = "parked"


class Referral(IntEnum):
    """The best way in which a URL has been found so far. Lower is better."""

    LINK = 0
    LISTED = 1  # In a sitemap or a feed, which says nothing of its depth.
    DOUBTFUL = 2  # On a page that brought nothing new.
    FORM = 3  # As one of the choices of a form.
    NOFOLLOW = 4  # On a page that asks robots not to follow its links.


_WITHOUT_DEPTH = (Referral.LISTED, Referral.NOFOLLOW)


class ChangeStatus(IntEnum):
    """Whether a response is the first for its URL, differs from the stored one, or repeats it."""

    NEW = 0
    CHANGED = 1  # Also into an error or a redirect.
    SAME = 2


class Rank(IntEnum):
    """Visits go by rank, and within a rank by priority."""

    LISTING = -1  # Last, so that sitemaps, feeds and forms add only what links do not reach.
    PAGE = 0
    PROBE = 1
    KNOWN_PAGE = 2  # One that is asked for again. From here up, a visit needs no room under --max-pages.
    KNOWN_LISTING = 3
    ASSET = 4  # First, so that a stored page is whole whenever the crawl stops.
    CHECK = 5  # Of a link that is not to be stored.


RANKS = {
    Kind.ASSET: Rank.ASSET,
    Kind.TABLE: Rank.PROBE,
    Kind.PROBE: Rank.PROBE,
    Kind.PAGE: Rank.PAGE,
    Kind.LISTING: Rank.LISTING,
}

_CHECK = int(Rank.CHECK)  # Looking it up is slow.

Precedence = tuple[int, float]  # A rank and a priority. The higher goes first.


def lowest_of(rank: int) -> Precedence:
    return rank, -math.inf


@dataclass(slots=True)
class Visit:
    url: str
    depth: int = 0
    source: str | None = None  # The page, listing or redirect that led here.
    text: str = ""  # The text of the link.
    kind: Kind = Kind.PAGE
    hops: int = 0  # The redirects in a row that led here.
    referral: Referral = Referral.LINK
    priority: float = 0.0
    attempts: int = 0
    id: int = 0  # The row in its shard.
    clues: Sequence[Any] | None = field(default=None, repr=False)  # What a policy knows of the link, as JSON values.
    signs: Signs = Signs.NONE  # Whether the links to it look like actions.
    rank: int = Rank.PAGE
    # How many frames deep it lies in a page that embeds it. For a sitemap, 1 if it is a crawled host's own.
    # Either way it is part of something in the scope, wherever it is itself.
    nesting: int = 0
    # Set while it is being made.
    is_revisit: bool = False
    conditions: Mapping[str, str] | None = None  # Headers that ask whether the stored response still stands.
    change: ChangeStatus = ChangeStatus.NEW

    @property
    def precedence(self) -> Precedence:
        return self.rank, self.priority

    @property
    def is_guess(self) -> bool:
        """Whether the URL was made up. Then it is no failure if it does not exist."""
        return self.kind in (Kind.PROBE, Kind.TABLE) or (self.kind is Kind.LISTING and self.source is None)

    @property
    def is_check(self) -> bool:
        """Whether it only asks if a link works."""
        return self.rank == _CHECK

    @property
    def is_seed(self) -> bool:
        """Given by the user, or where such a URL redirects."""
        return self.depth == 0 and self.kind is Kind.PAGE

    @property
    def clicks(self) -> int:
        """The links that a visitor follows from a seed to see it. What a page embeds takes no more than the page."""
        return self.depth - 1 if self.nesting and self.kind is Kind.PAGE else self.depth

    def redirected_to(self, url: str) -> "Visit":
        found_by = self.text, self.kind, self.hops + 1, self.referral
        return Visit(url, self.depth, self.url, *found_by, clues=self.clues, signs=self.signs, nesting=self.nesting)

    def improves_on(self, referral: Referral, depth: int) -> bool:
        """Whether this is a better way to the URL than one that is known."""
        return self.referral < referral or (self.depth < depth and self.referral not in _WITHOUT_DEPTH)
