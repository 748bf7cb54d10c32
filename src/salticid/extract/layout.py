"""The model of a page that extraction works on: a tree of boxes (block elements) that hold passages of text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from turbohtml import Element

from salticid.extract.inline import Run

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
LABEL_SIZE = 30  # Menus, buttons and captions are about this long, so a passage's first letters count for little.
LABEL_WEIGHT = 0.3
WIDE_LETTER_SIZE = 3  # A Chinese or Japanese character says about as much as three Latin letters.

_WIDE_LETTERS = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")

Attributes = Mapping[str, str | None]
Grid = list[list["Box | None"]]


@dataclass(slots=True, eq=False)
class Passage:
    """A stretch of inline content, such as a paragraph."""

    runs: list[Run]
    text: str  # With its white space collapsed, unless it is code.
    has_breaks: bool
    anchor: str | None  # The last id in it or just before it.


@dataclass(slots=True, eq=False)
class Box:
    """A block element that has content. It holds the page's passages from `start` up to `end`."""

    tag: str
    element: Element
    children: "list[Box | Passage]"
    start: int
    end: int
    is_flow: bool  # It reads as one piece of a text: a paragraph, list or table, or a wrapper of one.
    grid: Grid | None = None  # If it is a table of data.


class Layout(NamedTuple):
    body: Box
    passages: list[Passage]
    # Five for each passage: the size of its text, of that in links and of that in buttons; its links and images.
    counts: list[int]
    headings: list[Box]
    footnotes: dict[str, Box]  # By label. They are no part of the body.
    main: Box | None


def size_of(text: str) -> int:
    """The length of a text, with each CJK character counted as several letters."""
    if text.isascii():
        return len(text)
    return len(text) + (WIDE_LETTER_SIZE - 1) * sum(map(len, _WIDE_LETTERS.findall(text)))


def worth(size: int) -> float:
    """The weight of a text of this size. Its first letters count for less, so that labels weigh little."""
    return LABEL_WEIGHT * size if size <= LABEL_SIZE else size - (1 - LABEL_WEIGHT) * LABEL_SIZE
