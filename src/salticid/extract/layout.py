"""The model of a page that extraction works on: a tree of boxes (block elements) that hold passages of text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from salticid.extract.inline import Run
from salticid.extract.roles import Role

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
LINK_SHARE = 0.7  # A passage with more of its text in links is a link.
LINK_WEIGHT = 0.4
LABEL_SIZE = 30  # Menus, buttons and captions are about this long, so a passage's first letters count for little.
LABEL_WEIGHT = 0.3
MIN_WEIGHT = 200  # Less text than this is no evidence of where the content is.
WIDE_LETTER_SIZE = 3  # A Chinese or Japanese character says about as much as three Latin letters.

_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"\s*([0-9]{1,8})")
_WIDE_LETTERS = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")

Attributes = dict[str, str | None]


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element. It holds the passages from `start` up to `end`."""

    tag: str
    attributes: Attributes
    role: Role
    parent: "Box | None"
    depth: int
    start: int
    end: int = 0
    children: list["Box"] = field(default_factory=list)

    @property
    def name(self) -> tuple[str, str | None]:
        return self.tag, self.attributes.get("class") or self.attributes.get("id")

    @property
    def style(self) -> tuple[str, str]:
        """The tag and first class without digits, which boxes from one template share: "post-" for "post-7 odd"."""
        return self.tag, _DIGITS.sub("", (self.attributes.get("class") or "").strip().partition(" ")[0])

    def is_section_note(self) -> bool:
        """Whether it is set among a section's paragraphs, like a manual's side notes, captions and contents."""
        if self.tag not in ("aside", "nav", "p", "figcaption") or self.role is Role.HIDDEN:
            return False
        reach = 2 if self.role is Role.DETAIL else 1  # A caption is inside its figure.
        around = islice(self.lineage(), 1, 1 + reach)
        return any(box.tag == "section" and box.children[0].tag in HEADINGS for box in around)

    def lineage(self) -> Iterator["Box"]:
        """This box, then its ancestors."""
        box: Box | None = self
        while box:
            yield box
            box = box.parent

    def holds(self, other: "Box") -> bool:
        return self.start <= other.start and other.end <= self.end

    def number(self, attribute: str) -> int | None:
        digits = _NUMBER.match(self.attributes.get(attribute) or "")
        return int(digits[1]) if digits else None


class Passage:
    """A stretch of inline content, such as a paragraph. Its `weight` is its size, less for links and labels."""

    __slots__ = ("box", "is_link", "role", "runs", "size", "text", "weight")

    def __init__(self, box: Box, runs: list[Run], text: str, linked: int, role: Role) -> None:
        """`linked` is the size of the text that is in links."""
        self.box = box
        self.runs = runs
        self.text = text  # With its white space collapsed.
        self.role = role  # Set if inline elements with a role enclose all of it.
        self.size = size = size_of(text)
        self.is_link = linked > LINK_SHARE * size
        self.weight = LINK_WEIGHT * worth(size) if self.is_link else worth(size - linked)

    @property
    def leads_away(self) -> bool:
        """Whether it is a link to another page."""
        return self.is_link and not any((style.href or "").startswith("#") for _, style in self.runs)


class Layout(NamedTuple):
    boxes: list[Box]  # Parents before their children; the first is the whole page.
    passages: list[Passage]

    def may_be_content(self, box: Box) -> bool:
        """Whether a box may be content despite its role: an answer in a FAQ, or a note within a section."""
        return self.is_answer(box) or box.is_section_note() or (box.parent or box).is_section_note()

    def is_answer(self, box: Box) -> bool:
        """Whether it is hidden until the question above it is clicked."""
        return box.role is Role.HIDDEN and box.start > 0 and self.passages[box.start - 1].text.endswith(("?", "？"))

    def with_descendants(self, boxes: Iterable[Box]) -> set[Box]:
        found = set(boxes)
        for box in self.boxes if found else ():
            if box.parent in found:
                found.add(box)
        return found


def size_of(text: str) -> int:
    """The length of a text, with each CJK character counted as several letters."""
    if text.isascii():
        return len(text)
    return len(text) + (WIDE_LETTER_SIZE - 1) * sum(map(len, _WIDE_LETTERS.findall(text)))


def worth(size: int) -> float:
    """The weight of a text of this size. Its first letters count for less, so that labels weigh little."""
    return LABEL_WEIGHT * size if size <= LABEL_SIZE else size - (1 - LABEL_WEIGHT) * LABEL_SIZE
