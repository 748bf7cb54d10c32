"""A page's text in blocks, with each link in its place, and the blocks that a host repeats.

It is a quick reading, for ranking pages during a crawl.
"""

from collections import Counter, OrderedDict
from dataclasses import dataclass, field
from typing import NamedTuple

import turbohtml
from turbohtml import Element, Text

LINK = "\x01"  # Stands in the text where a link starts.
_BREAK = "\x03"
_UNSEEN = "script, style, template, svg, select, button"
_FURNITURE_ROLES = ("navigation", "banner", "contentinfo", "complementary", "dialog")
_FURNITURE = ", ".join(["nav, footer, aside, dialog", *(f"[role={role}]" for role in _FURNITURE_ROLES)])
_BLOCKS = ("p", "div", "li", "td", "th", "dt", "dd", "h1", "h2", "h3", "h4", "pre", "br")
_LEAST_MAIN = 200  # Characters. A smaller <main> may be a mistake.
_LONGEST_LABEL = 200


class Anchor(NamedTuple):
    reference: str
    label: str  # Its text and its tooltip.


class Passages(NamedTuple):
    blocks: list[str]  # The page's own text, without its menus and footers.
    anchors: list[Anchor]  # One for each `LINK` in the blocks, in order.


def read(markup: bytes) -> Passages:
    """`markup` is UTF-8."""
    body = turbohtml.parse(markup, encoding="utf-8", positions=False).select_one("body")
    if body is None:
        return Passages([], [])
    mains = body.remove(f"{_UNSEEN}, {_FURNITURE}").select("main, [role=main]")
    root = mains[0] if len(mains) == 1 and len(mains[0].text) >= _LEAST_MAIN else body
    anchors = []
    for element in root.select('a[href]:not([href=""], [href^="#"])'):
        anchors.append(_anchor(element))
        element.insert_before(Text(LINK))
    for element in list(root.iter_elements(_BLOCKS)):
        element.insert_before(Text(_BREAK))
    text = " ".join(root.text.split())
    return Passages(list(filter(None, map(str.strip, text.split(_BREAK)))), anchors)


def _anchor(element: Element) -> Anchor:
    text, tooltip = " ".join(" ".join(element.strings).split())[:_LONGEST_LABEL], element.attr("title")
    label = f"{text} {tooltip[:_LONGEST_LABEL]}" if tooltip and tooltip != text else text
    return Anchor(element.attr("href") or "", label)


_REPEATED_SHARE = 0.2
_MENU_REPEATS, _TEXT_REPEATS = 3, 100  # For a block that the host's first page did not have.
_BLOCKS_REMEMBERED = 100_000


@dataclass(slots=True)
class _Blocks:
    first: set[int]  # The blocks of the host's first page.
    counts: Counter[int] = field(default_factory=Counter)
    pages: int = 0


class Boilerplate:
    def __init__(self) -> None:
        self._hosts: OrderedDict[str, _Blocks] = OrderedDict()
        self._size = 0

    def find(self, host: str, blocks: list[str]) -> list[bool]:
        """Whether each block of a page is boilerplate. The page is remembered."""
        keys = list(map(hash, blocks))
        seen = self._hosts.pop(host, None) or _Blocks(set(keys))
        counts, least = seen.counts, max(1, _REPEATED_SHARE * seen.pages)
        # A focused crawl sees many pages alike, and what only those share may be the very topic.
        repeated = [
            (count := counts.get(key, 0)) >= least
            and (key in seen.first or count >= (_MENU_REPEATS if LINK in block else _TEXT_REPEATS))
            for key, block in zip(keys, blocks, strict=True)
        ]
        self._size -= len(counts)
        counts.update(set(keys))
        seen.pages += 1
        if len(counts) > _BLOCKS_REMEMBERED // 4:
            seen.counts = Counter({key: count // 2 for key, count in counts.items() if count > 1})
            seen.pages //= 2
        self._hosts[host] = seen
        self._size += len(seen.counts)
        while self._size > _BLOCKS_REMEMBERED:
            self._size -= len(self._hosts.popitem(last=False)[1].counts)
        return repeated
