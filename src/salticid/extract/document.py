"""The result of extraction: a page's metadata, and its main content as a flat sequence of blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

QUOTE_MARKER = "> "


class Kind(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    TERM = auto()  # What a definition list defines.
    CODE = auto()
    TABLE = auto()


class Frame(NamedTuple):
    """A list item or quotation around a block.

    Blocks carry their frames instead of forming a tree, so any of them can be dropped and the rest still renders.
    """

    serial: int  # Unique in the page, so that two items with one marker differ.
    marker: str  # "- ", "3. " or "> ".


class Block(NamedTuple):
    kind: Kind
    text: str
    markdown: str
    frames: tuple[Frame, ...] = ()  # Outermost first.


@dataclass(frozen=True, slots=True)
class Document:
    """The main content and metadata of one page. What is unknown is None or empty."""

    blocks: tuple[Block, ...] = ()
    title: str | None = None
    headline: str | None = None  # The title without the site's name.
    author: str | None = None
    date: str | None = None  # ISO 8601: a day, or a time in UTC.
    language: str | None = None  # The primary subtag, in lower case.
    canonical: str | None = None
    description: str | None = None
    json_ld: list[Any] = field(default_factory=list)
    opengraph: dict[str, str] = field(default_factory=dict)
    error: str | None = None  # Why some or all of the text could not be read.

    @property
    def text(self) -> str:
        return "\n\n".join(block.text for block in self.blocks if block.text)

    @property
    def markdown(self) -> str:
        return "\n".join(self._markdown_lines())

    def _markdown_lines(self) -> Iterator[str]:
        before: tuple[Frame, ...] | None = None
        for block in self.blocks:
            frames = block.frames
            if not frames:
                yield block.markdown if before is None else "\n" + block.markdown
                before = frames
                continue
            shared = _shared_depth(before or (), frames)
            if before is not None and not _continues_list(before, frames, shared):
                yield _margin(frames[:shared]).rstrip()
            first, *rest = block.markdown.split("\n")
            yield _margin(frames[:shared]) + "".join(frame.marker for frame in frames[shared:]) + first
            margin = _margin(frames)
            yield from (margin + line if line else margin.rstrip() for line in rest)
            before = frames


def _shared_depth(before: tuple[Frame, ...], after: tuple[Frame, ...]) -> int:
    return sum(ours == theirs for ours, theirs in zip(before, after, strict=False))


def _margin(frames: tuple[Frame, ...]) -> str:
    """The indentation or `> ` that starts each continuation line inside these frames."""
    return "".join(marker if marker == QUOTE_MARKER else " " * len(marker) for _, marker in frames)


def _continues_list(before: tuple[Frame, ...], after: tuple[Frame, ...], shared: int) -> bool:
    """Whether the next block opens a list item that needs no blank line above it."""
    if not before or shared == len(after) or QUOTE_MARKER in (after[shared].marker, before[-1].marker):
        return False
    if shared == len(before):
        return after[shared].marker in ("- ", "1. ")  # Other numbers can't interrupt a paragraph.
    return before[shared].marker[-2:] == after[shared].marker[-2:]
