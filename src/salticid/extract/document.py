"""The result of extraction: a page's metadata, and its main content as a flat sequence of blocks."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

QUOTE_MARKER = "> "

Kind = Literal["heading", "paragraph", "term", "code", "table"]  # A term is what a definition list defines.


class Frame(NamedTuple):
    """A list item, quotation, alert or footnote around a block.

    Blocks carry their frames instead of forming a tree, so any of them can be dropped and the rest still renders.
    """

    serial: int  # Unique in the page, so that two items with one marker differ.
    marker: str  # "- ", "3. ", "> " or "[^1]: ".
    alert: str = ""  # Such as "NOTE", on a quotation.


class Block(NamedTuple):
    kind: Kind
    text: str
    markdown: str
    frames: tuple[Frame, ...] = ()  # Outermost first.
    anchor: str | None = None  # The fragment that leads to a heading or a term.
    is_apart: bool = False  # From an article's running text, as its heading and captions are.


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
    images: dict[str, str | None] = field(default_factory=dict)  # See `image_labels.labels`.
    comments: tuple[Block, ...] = ()  # Readers' comments that `blocks` lacks.
    is_manual: bool = False  # One continuous text with code, definitions or tables in it.
    error: str | None = None  # Why some or all of the text could not be read.

    @property
    def text(self) -> str:
        return "\n\n".join([block.text for block in self.blocks if block.text and not block.is_apart])

    @property
    def other_text(self) -> str:
        """What the page says beyond `text`: its blocks that stand apart, and its comments."""
        others = (*(block for block in self.blocks if block.is_apart), *self.comments)
        return "\n\n".join(block.text for block in others if block.text)

    @property
    def markdown(self) -> str:
        return markdown_of(self.blocks)

    @property
    def comments_markdown(self) -> str:
        return markdown_of(self.comments)


def with_comments(markdown: str, comments: str | None) -> str:
    """A page's Markdown as it is exported or read whole."""
    return f"{markdown}\n\n## Comments\n\n{comments}".lstrip("\n") if comments else markdown


def markdown_of(blocks: Iterable[Block]) -> str:
    pieces: list[str] = []
    before: tuple[Frame, ...] = ()
    margins = [""]  # What starts each further line inside the first n of those frames.
    for _, _, markdown, frames, _, _ in blocks:
        if not markdown:
            continue
        shared = min(len(before), len(frames))
        while shared and before[shared - 1] != frames[shared - 1]:
            shared -= 1
        del margins[shared + 1 :]
        start = margins[shared]
        if pieces and not _continues_list(before, frames, shared):
            pieces.append(start.rstrip())
        for _, marker, alert in frames[shared:]:
            margins.append(margins[-1] + (marker if marker == QUOTE_MARKER else " " * _indent(marker)))
            start += f"{marker}[!{alert}]\n{margins[-1]}" if alert else marker
        if frames and "\n" in markdown:
            first, *rest = markdown.split("\n")
            markdown = "\n".join([first, *(margins[-1] + line if line else margins[-1].rstrip() for line in rest)])
        pieces.append(start + markdown)
        before = frames
    return "\n".join(pieces)


def _indent(marker: str) -> int:
    return 4 if marker[0] == "[" else len(marker)


def _continues_list(before: tuple[Frame, ...], after: tuple[Frame, ...], shared: int) -> bool:
    """Whether the next block opens a list item that needs no blank line above it."""
    if not before or shared == len(after) or QUOTE_MARKER in (after[shared].marker, before[-1].marker):
        return False
    if shared == len(before):
        return after[shared].marker in ("- ", "1. ")  # Other numbers can't interrupt a paragraph.
    return before[shared].marker[-2:] == after[shared].marker[-2:] != ": "
