"""What pages have lately said of each link. Those of a menu come on every page, so news of them is saved up."""

import math
from typing import NamedTuple

_ALWAYS = 6  # Sightings that are sent on at once.
_GROWTH = 0.25  # Later ones wait until they are this share of all.
_REMEMBERED = 50_000


class Unsent(NamedTuple):
    """The pages that link to it, and the sums of their relevance and of the rank that they pass on."""

    pages: int = 0
    relevance: float = 0.0
    rank: float = 0.0


_NOTHING = Unsent()


class LinkTally:
    def __init__(self) -> None:
        self._links: dict[str, tuple[float, Unsent]] = {}  # With the sightings in all.

    def is_due(self, url: str) -> bool:
        seen, unsent = self._links.get(url, (0, _NOTHING))
        return seen < _ALWAYS or unsent.pages >= _GROWTH * seen

    def close(self, url: str) -> None:
        """The page has been fetched, so no more news of it is needed."""
        self._links[url] = math.inf, _NOTHING

    def note(self, url: str, relevance: float, rank: float) -> Unsent | None:
        """Count one sighting. Gives all that have not been sent on, if they are due."""
        is_due = self.is_due(url)
        if len(self._links) > _REMEMBERED:
            self._links.clear()
        seen, unsent = self._links.get(url, (0, _NOTHING))
        unsent = Unsent(unsent.pages + 1, unsent.relevance + relevance, unsent.rank + rank)
        self._links[url] = seen + 1, _NOTHING if is_due else unsent
        return unsent if is_due else None
