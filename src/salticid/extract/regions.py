"""Divides a page into the units that are kept or dropped whole, and the regions that group them.

A unit is a paragraph, a heading, a list, a table or the like, with the wrappers that hold nothing else. A region is a
box with several units in it, likewise with its wrappers. Both are numbered in the page's order.
"""

from dataclasses import dataclass, field
from enum import IntFlag, auto

from salticid.extract.layout import Box, Layout, Passage


class Landmark(IntFlag):
    """What HTML, ARIA or schema.org says that an element is. Class names have no part in it."""

    MAIN = auto()
    ARTICLE = auto()
    BODY = auto()
    SECTION = auto()
    NAVIGATION = auto()
    HEADER = auto()
    FOOTER = auto()
    ASIDE = auto()
    FORM = auto()
    DIALOG = auto()
    FIGURE = auto()
    LIST = auto()
    TABLE = auto()
    QUOTE = auto()
    PANEL = auto()
    COMMENT = auto()
    UNSPOKEN = auto()  # `aria-hidden`


_NAMES = {
    Landmark.MAIN: "main",
    Landmark.ARTICLE: "article",
    Landmark.SECTION: "section",
    Landmark.NAVIGATION: "nav navigation menu menubar toolbar",
    Landmark.HEADER: "header banner",
    Landmark.FOOTER: "footer contentinfo",
    Landmark.ASIDE: "aside complementary",
    Landmark.FORM: "form search",
    Landmark.DIALOG: "dialog alertdialog",
    Landmark.FIGURE: "figure figcaption",
    Landmark.LIST: "ul ol dl li",
    Landmark.TABLE: "table td",
    Landmark.QUOTE: "blockquote",
    Landmark.PANEL: "details tabpanel",
    Landmark.COMMENT: "comment",
}
_LANDMARKS = {name: int(landmark) for landmark, names in _NAMES.items() for name in names.split()}
_CORES = frozenset(
    {"h1", "h2", "h3", "h4", "h5", "h6", "p", "pre", "ul", "ol", "dl", "blockquote", "figure", "details"}
)


@dataclass(slots=True)
class Unit:
    item: Box | Passage
    wrappers: list[Box]  # From `item` inwards.
    tag: str  # Of what is in the wrappers. Empty for bare text.
    start: int  # Its first passage.
    region: int
    landmarks: int  # Its own and those around it.


@dataclass(slots=True)
class Region:
    wrappers: list[Box]
    parent: int  # The page is its own parent.
    depth: int
    path: int  # The same for regions with the same tags around them.
    landmarks: int
    start: int  # Its units.
    end: int = 0


@dataclass(slots=True)
class Division:
    units: list[Unit] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)


def divide(layout: Layout) -> Division:
    division = Division()
    _add_region(division, layout.body, None, {})
    return division


def _add_region(division: Division, box: Box, parent: int | None, paths: dict[tuple[int, str], int]) -> None:
    units, regions = division.units, division.regions
    above = Region([], 0, -1, -1, 0, 0) if parent is None else regions[parent]
    wrappers = [box]
    while len(box.children) == 1 and isinstance(inner := box.children[0], Box) and not inner.is_flow:
        wrappers.append(box := inner)
    path = paths.setdefault((above.path, " ".join([wrapper.tag for wrapper in wrappers])), len(paths))
    region = Region(wrappers, parent or 0, above.depth + 1, path, above.landmarks | _landmarks(wrappers), len(units))
    number, passage = len(regions), box.start
    regions.append(region)
    for child in box.children:
        if isinstance(child, Passage):
            units.append(Unit(child, [], "", passage, number, region.landmarks))
            passage += 1
            continue
        if not child.is_flow:
            _add_region(division, child, number, paths)
        elif child.end > child.start:
            wrappers = [core := child]
            while core.tag not in _CORES and not core.grid and isinstance(inner := core.children[0], Box):
                if len(core.children) > 1 or not inner.children:
                    break
                wrappers.append(core := inner)
            units.append(Unit(child, wrappers, core.tag, passage, number, region.landmarks | _landmarks(wrappers)))
        passage = child.end
    region.end = len(units)


def _landmarks(boxes: list[Box]) -> int:
    found = 0
    for box in boxes:
        get = box.element.attr
        found |= _LANDMARKS.get(box.tag, 0) | _LANDMARKS.get(get("role") or "", 0)
        if get("itemprop") == "articleBody":
            found |= Landmark.BODY.value
        if get("aria-hidden") == "true":
            found |= Landmark.UNSPOKEN.value
    return found
