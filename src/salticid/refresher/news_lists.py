"""Reads a page as a list of news, such as recent changes, a front page or a box of the latest comments.

Such a list announces a page by giving it a new row, by rewriting its row, or by moving that row up.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from salticid.extract.date_parser import Calendar
from salticid.extract.date_words import vocabulary_of
from salticid.extract.times import Dated, tell_same_time
from salticid.model.page import Page

_ITEMS = frozenset({"li", "tr", "article"})
_BLOCKS = frozenset({"div", "p", "section", "dt", "dd"})  # They are items if they repeat.
_REPEATS = 3
_DEEPEST = 8  # From a link up to its row.
_MOST_LINKS, _LONGEST_ROW = 2000, 500
_CLOCK, _NUMBER = re.compile(r"(?<![\d:])[0-2]?\d:[0-5]\d(?!\d)"), re.compile(r"\d+")


class Row(NamedTuple):
    """A link, with the text of the item that it stands in."""

    url: str
    text: str
    place: str  # The same for the rows of one list.
    is_item: bool  # Otherwise the text is only what stands next to the link.


class Clock(NamedTuple):
    """What it takes to read the times on a page."""

    at: float
    language: str | None

    @classmethod
    def of(cls, page: Page) -> "Clock":
        language = (page.tree.root and page.tree.root.attributes.get("lang")) or ""
        return cls(page.served_at, language.partition("-")[0].lower() or None)

    def time_of(self, text: str) -> float | None:
        """A row that has only the time of day is under some day's heading, and is taken for today's."""
        if moment := Calendar(vocabulary_of(*filter(None, [self.language])), self.at).read(text):
            return moment.at.timestamp()
        return self.at if _CLOCK.search(text) else None


def rows_of(page: Page) -> list[Row]:
    rows: dict[tuple[str, int], Row] = {}
    texts: dict[int, str] = {}
    siblings: dict[int, Counter[str]] = {}
    for link in page.tree.css("a[href]")[:_MOST_LINKS]:
        url = page.outline.resolve(link.attributes["href"] or "")
        if not url or url == page.url:
            continue
        item = _item_around(link, siblings)
        node = item or link
        if node.mem_id not in texts:
            texts[node.mem_id] = _text_of(item) if item else _text_beside(link)
        place = "/".join(map(_kind, _ancestors(node)))
        rows.setdefault((url, node.mem_id), Row(url, texts[node.mem_id], place, item is not None))
    return list(rows.values())


def announced(old: Page, new: Page) -> list[Row]:
    """The rows that are news since the older capture."""
    before, after = rows_of(old), rows_of(new)
    unmatched: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for index, row in enumerate(before):
        unmatched[row.url, row.place].append(index)
    listed, origins, language = set(unmatched), dict[int, int](), Clock.of(new).language

    def is_same(one: str, other: str) -> bool:
        return one == other or tell_same_time(Dated(one, old.served_at), Dated(other, new.served_at), language)

    def is_recounted(one: str, other: str) -> bool:
        return _NUMBER.sub("", one) == _NUMBER.sub("", other)

    for is_alike in (str.__eq__, is_same, is_recounted):
        left = [index for index, row in enumerate(after) if index not in origins and (row.url, row.place) in listed]
        if is_alike is is_recounted:  # A number is news, as of replies, unless most rows have a new one, as of views.
            kept, rewritten = (Counter(after[index].place for index in some) for some in (origins, left))
            left = [index for index in left if rewritten[after[index].place] > max(kept[after[index].place], _REPEATS)]
        for index in reversed(left):  # From the end, so that of two rows that are alike the upper is the new one.
            row = after[index]
            candidates = unmatched[row.url, row.place]
            origin = next((one for one in reversed(candidates) if is_alike(before[one].text, row.text)), None)
            if origin is not None:
                candidates.remove(origin)
                origins[index] = origin
    risen = set(_risen(after, origins))
    return [row for index, row in enumerate(after) if index not in origins or index in risen]


def _risen(rows: Sequence[Row], origins: dict[int, int]) -> Iterator[int]:
    """Those that now stand above a row of their list which they used to follow."""
    highest: defaultdict[str, float] = defaultdict(lambda: math.inf)
    for index in sorted(origins, reverse=True):
        if origins[index] > highest[place := rows[index].place]:
            yield index
        highest[place] = min(highest[place], origins[index])


def _item_around(link: Any, siblings: dict[int, Counter[str]]) -> Any:
    """`siblings` keeps the count of each element's children."""
    for node in _ancestors(link):
        if node.tag in _ITEMS:
            return node
        if node.tag in _BLOCKS and (parent := node.parent):
            if parent.mem_id not in siblings:
                siblings[parent.mem_id] = Counter(map(_kind, parent.iter()))
            if siblings[parent.mem_id][_kind(node)] >= _REPEATS:
                return node
    return None


def _ancestors(node: Any) -> Iterator[Any]:
    for _ in range(_DEEPEST):
        if not (node := node.parent) or node.tag == "body":
            return
        yield node


def _kind(node: Any) -> str:
    return _NUMBER.sub("", " ".join([node.tag or "", *(node.attributes.get("class") or "").split()[:1]]))


def _text_of(item: Any) -> str:
    return " ".join(item.text(separator=" ").split())[:_LONGEST_ROW]


def _text_beside(link: Any) -> str:
    nodes = [node for node in (link.prev, link, link.next) if node is link or (node and node.tag in ("-text", "time"))]
    return " ".join(map(_text_of, nodes))
