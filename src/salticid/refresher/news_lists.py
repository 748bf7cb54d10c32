"""Reads a page as a list of news, such as recent changes, a front page or a box of the latest comments.

Such a list announces a page by giving it a new row, by rewriting its row, or by moving that row up.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from salticid.extract.date_parser import Calendar
from salticid.extract.date_words import vocabulary_of
from salticid.extract.times import Dated, tell_same_time
from salticid.model.page import Page

_ITEMS = frozenset({"li", "tr", "article"})
_BLOCKS = frozenset({"div", "p", "section", "dt", "dd"})  # They are items if they repeat.
_REPEATS = 3
_MOST_TRIED = 100  # Older rows with the same link, such as an author's.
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
    before, after, language = rows_of(old), rows_of(new), Clock.of(new).language
    origins: dict[int, int] = {}  # For each row that is not new, where it stood.
    unmatched: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for index, row in enumerate(before):
        unmatched[row.url, row.place].append(index)

    def left() -> list[int]:
        return [index for index, row in enumerate(after) if index not in origins and unmatched[row.url, row.place]]

    def match(indexes: list[int], is_alike: Callable[[str, str], bool]) -> None:
        for index in reversed(indexes):  # From the end, so that of two rows that are alike the upper is the new one.
            row = after[index]
            candidates = unmatched[row.url, row.place]
            alike = (one for one in candidates[: -_MOST_TRIED - 1 : -1] if is_alike(before[one].text, row.text))
            if (origin := next(alike, None)) is not None:
                candidates.remove(origin)
                origins[index] = origin

    match(left(), str.__eq__)
    match(left(), lambda one, other: tell_same_time(Dated(one, old.served_at), Dated(other, new.served_at), language))
    # A rewritten row is news, as of a reply, unless most of its list are rewritten, as by counts of views.
    kept, rewritten = (Counter(after[index].place for index in some) for some in (origins, left()))
    restless = {place for place, count in rewritten.items() if count > max(kept[place], _REPEATS)}
    match([index for index in left() if after[index].place in restless], lambda one, other: True)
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
