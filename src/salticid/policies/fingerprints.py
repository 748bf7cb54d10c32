"""Fingerprints of pages, to tell whether two URLs gave the same one."""

import re
from collections import OrderedDict
from collections.abc import Hashable
from typing import Any

from salticid.model.page import Page
from salticid.policies.learner import steady

# What looks like a random value: as that of a parameter, and as a segment of a path.
TOKEN = re.compile(r"=(?=[\w-]*[a-zA-Z]\d|[\w-]*\d[a-zA-Z]|\d{9})[\w-]{8,}$")
PATH_TOKEN = re.compile(r"(?<=/)(?=[a-zA-Z]*+\d)[a-zA-Z0-9]{16,}(?=/)")
_SHOWN_URL = re.compile(r"[^\s/]*+/\S*+")
_DIGITS = re.compile(r"\d+")
_REMEMBERED = 20_000


def fingerprints(page: Page) -> tuple[int, int]:
    """Equal for pages with the same title, text, images and links, in any order. The second ignores numbers in text."""
    address, _, query = PATH_TOKEN.sub("", page.url).partition("?")
    own = set(query.split("&"))
    targets = set()
    for path, _, pairs in (PATH_TOKEN.sub("", url).partition("?") for url in page.links):
        if path != address:  # Links hand on the page's own parameters, and its session.
            targets.add(
                (path, *(pair for pair in pairs.split("&") if pair and pair not in own and not TOKEN.search(pair)))
            )
    shown = steady(page.title), frozenset(targets), frozenset(page.outline.images())
    text = "\0".join(piece for piece in steady(page.visible_text).split("\0") if not _SHOWN_URL.fullmatch(piece))
    return hash(("exact", frozenset(text.split("\0")), shown)), hash(
        (frozenset(_DIGITS.sub("", text).split("\0")), shown)
    )


class RecentValues:
    """What recent pages have left under some key."""

    def __init__(self) -> None:
        self._values: OrderedDict[int, Any] = OrderedDict()

    def get(self, key: Hashable) -> Any:
        return self._values.get(hash(key))

    def swap(self, key: Hashable, value: Any) -> Any:
        before = self._values.pop(hash(key), None)
        self._values[hash(key)] = value
        if len(self._values) > _REMEMBERED:
            self._values.popitem(last=False)
        return before
