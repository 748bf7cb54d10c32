"""The words of a PDF's page, gathered into lines and written as inline HTML. Lengths are in points, and y goes up."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import groupby, pairwise
from typing import NamedTuple

HYPHEN = "\x02"  # What PDFium puts for a hyphen at the end of a line.
SPACE_WIDTH = 0.15  # This and the next are in ems.
COLUMN_GAP = 0.95
MAX_WRAPPED = 5  # Lines in a cell of a table that has no borders.
MAX_LABEL = 40  # Characters. More on a line are rather a column of prose than a cell.

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ufeff]")
_UNSPACED = re.compile("[\u2e80-\u9fff\uff00-\uffef]{2}")  # Chinese and Japanese break lines anywhere.
_EDGES = ".,;:!?()[]\"'“”‘’"


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def holds(self, word: "Word") -> bool:
        x, y = word.centre
        return self.bottom <= y <= self.top and self.left <= x <= self.right and word.is_upright


class Font(NamedTuple):
    size: float
    is_bold: bool = False
    is_monospaced: bool = False


@dataclass(slots=True, eq=False)
class Word:
    """A word, or the part of one that is drawn in one go."""

    text: str
    left: float
    right: float
    baseline: float
    font: Font
    space: str  # The white space before it, if any.
    is_upright: bool = True
    shift: str = ""  # "sup" or "sub".
    is_struck: bool = False
    url: str = ""

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, self.baseline + self.font.size / 3

    def distance(self, other: "Word") -> float:
        """The gap between them, in ems, whichever way the script runs."""
        return max(other.left - self.right, self.left - other.right) / max(self.font.size, other.font.size)


class Sheet(NamedTuple):
    """What is on one page. The words are in the order that they are drawn, which is nearly always that of reading."""

    words: list[Word]
    rules: list[Box]
    dots: list[Box]
    links: list[tuple[Box, str]]


class Line:
    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.left, self.right = min(word.left for word in words), max(word.right for word in words)
        sizes: Counter[float] = Counter()
        for word in words:
            sizes[word.font.size] += len(word.text)
        largest = max(sizes)
        self.size = largest if 4 * sizes[largest] >= sizes.total() else sizes.most_common(1)[0][0]
        self.baseline = next(word.baseline for word in words if word.font.size == self.size)

    @cached_property
    def text(self) -> str:
        return "".join(word.space + word.text for word in self.words).lstrip()

    @cached_property
    def is_bold(self) -> bool:
        fonts = [word.font for word in self.words if not word.shift]
        return any(font.is_bold for font in fonts) and all(font.is_bold or font.is_monospaced for font in fonts)

    @cached_property
    def is_monospaced(self) -> bool:
        is_numbered = len(self.words) > 1 and self.words[0].text.isdecimal()  # As a listing's lines may be.
        return all(word.font.is_monospaced for word in self.words[is_numbered:])

    @cached_property
    def segments(self) -> list["Line"]:
        """Its parts between wide gaps."""
        cuts = [at for at, (one, other) in enumerate(pairwise(self.words), 1) if one.distance(other) > COLUMN_GAP]
        return [Line(self.words[start:end]) for start, end in pairwise([0, *cuts, None])] if cuts else [self]


def lines_of(words: Iterable[Word]) -> list[Line]:
    rows: list[list[Word]] = []
    for run in _level_runs(words):
        if (row := _row_to_the_left(run[0], rows[-MAX_WRAPPED:])) is None:
            rows.append(run)
        else:
            row += run
    return [_finished(row) for row in rows]


def _level_runs(words: Iterable[Word]) -> Iterator[list[Word]]:
    run: list[Word] = []
    for word in words:
        if not run:
            main = word
        elif abs(word.baseline - main.baseline) > 0.6 * max(word.font.size, main.font.size) or _is_far_below(
            word, main
        ):
            yield run
            run, main = [], word
        elif word.font.size > main.font.size:
            main = word
        run.append(word)
    if run:
        yield run


def _is_far_below(word: Word, main: Word) -> bool:
    """Whether it is on the next line beside a large initial, or begins one."""
    return abs(word.baseline - main.baseline) > min(word.font.size, main.font.size)


def _row_to_the_left(word: Word, rows: Sequence[list[Word]]) -> list[Word] | None:
    """The line that a cell continues, when the cell before it took several lines."""
    for row in reversed(rows):
        if abs(row[-1].baseline - word.baseline) < 0.5 and word.left - row[-1].right > COLUMN_GAP * word.font.size:
            return row if len(Line(row).segments[0].text) <= MAX_LABEL else None
    return None


def _finished(words: list[Word]) -> Line:
    line = Line(words)
    for before, word in pairwise(words):
        # PDFium also breaks the line at a raised word, where no space is.
        gap = before.distance(word)
        word.space = " " if word.space == " " or gap > (SPACE_WIDTH if word.space else COLUMN_GAP) else ""
    for word in words:
        rise = (word.baseline - line.baseline) / line.size
        if word.font.size < 0.9 * line.size and not -0.07 < rise < 0.2:
            word.shift = "sup" if rise > 0 else "sub"
    return line


def compounds_in(words: Iterable[Word]) -> set[str]:
    return {word.text.strip(_EDGES).lower() for word in words if "-" in word.text}


def inline_html(lines: Sequence[Line], compounds: Set[str]) -> str:
    """The lines as running text. A hyphen at the end of one stays if the word is among `compounds`, or in a name."""
    pieces: list[tuple[Word, str, str]] = []
    for line in lines:
        for word in line.words:
            space = word.space
            if word is line.words[0]:
                space = _joint(pieces[-1][0].text, word.text, compounds) if pieces else ""
            text = word.text.replace(HYPHEN, "" if word is line.words[-1] and line is not lines[-1] else "-")
            pieces.append((word, space, text))
    html = []
    for (url, shift, is_struck), group in groupby(pieces, lambda one: (one[0].url, one[0].shift, one[0].is_struck)):
        (_, space, text), *rest = group
        inside = printable(text + "".join(space + text for _, space, text in rest))
        inside = f"<{shift}>{inside}</{shift}>" if shift else inside
        inside = f"<del>{inside}</del>" if is_struck else inside
        html.append(space + (f'<a href="{escape(url)}">{inside}</a>' if url else inside))
    return "".join(html)


def _joint(end: str, start: str, compounds: Set[str]) -> str:
    if end.endswith(HYPHEN):
        is_known = f"{end[:-1]}-{start}".strip(_EDGES).lower() in compounds or "-" in end + start
        return "-" if is_known or not (start[0].islower() or (end + start).isupper()) else ""
    return "" if _UNSPACED.match(end[-1] + start[0]) or (end.endswith("-") and len(end) > 1) else " "


def printable(text: str) -> str:
    """As HTML. Where PDFium counts in UTF-16, a rare character comes as two halves."""
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return escape(_UNPRINTABLE.sub("", whole), quote=False)
