"""Evidence from a URL's slug (its last segment), for sites whose URLs all have one shape."""

import re
from collections import Counter
from functools import lru_cache

UNKNOWN = 0.5


class Slugs:
    def __init__(self) -> None:
        self._first: dict[tuple[str, str], str] = {}  # The URL that was first asked for under each name.
        self._seen, self._fruitful = Counter[str](), Counter[str]()  # By stem.

    def chance(self, url: str) -> float:
        """The chance that a page has new content, judging by those whose slugs start as its own does."""
        stem = _stem(url)
        return (self._fruitful[stem] + 1) / (max(self._seen[stem], self._fruitful[stem]) + 2) if stem else UNKNOWN

    def twin_of(self, url: str, text: str) -> str | None:
        """Another URL with the same last segment, whose link had the same text."""
        first = self._first.get(name) if (name := _name(url, text)) else None
        return first if first != url else None

    def note_link(self, url: str, text: str) -> None:
        if name := _name(url, text):
            self._first.setdefault(name, url)

    def note_seen(self, url: str) -> None:
        self._seen[_stem(url)] += 1

    def note_fruitful(self, url: str) -> None:
        self._fruitful[_stem(url)] += 1


@lru_cache(maxsize=20_000)
def _stem(url: str) -> str:
    """The folder and the first word of a name such as `sql-select.html`."""
    found = re.fullmatch(r"([^?]*/[a-zA-Z]+)[-_.][^/?]*/?", url)
    return found[1] if found else ""


def _name(url: str, text: str) -> tuple[str, str] | None:
    """The last segment, and the link's text, if both have several words."""
    segment = url.rstrip("/").rpartition("/")[2]
    return (segment, text) if "?" not in segment and "-" in segment and " " in text else None
