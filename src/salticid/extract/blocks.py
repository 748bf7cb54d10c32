"""Writes boxes as blocks of text and Markdown: headings, paragraphs, lists, quotations, alerts, code and tables."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import count

from salticid.extract import alerts, inline, tables
from salticid.extract.document import QUOTE_MARKER, Block, Frame, Kind
from salticid.extract.inline import LINE_BREAK, PLAIN, STRONG, Resolver, Run, text_of
from salticid.extract.layout import HEADINGS, Box, Passage

MAX_FRAMES = 8  # Deeper lists are flattened: margins would grow with the square of the depth.

_CLOSING_HASHES = re.compile(r"(?<!\S)(?=#+$)")
_CONTINUING = frozenset({"li", "dt", "dd", "ol", "ul"})
_LISTS = frozenset({"dl", "ol", "ul"})

Frames = tuple[Frame, ...]
Items = Set[Box | Passage]


class Writer:
    def __init__(self, resolve: Resolver, omitted: Items = frozenset(), apart: Items = frozenset()) -> None:
        """What is `apart` gets Markdown, but is no part of the text."""
        self.blocks: list[Block] = []
        self._resolve, self._omitted, self._apart, self._serials = resolve, omitted, apart, count()

    def write(self, box: Box, frames: Frames = (), within: Box | None = None) -> None:
        """Write what a box holds. `within` is the heading or term that it is part of."""
        tag = box.tag
        if tag in HEADINGS or tag == "dt":
            within = box
        items = self._items(box) if tag in _LISTS else {}
        for child in box.children:
            if child in self._omitted or (box.grid and isinstance(child, Box) and child.tag == "tr"):
                continue
            start = len(self.blocks)
            if isinstance(child, Passage):
                self._write_passage(child, box, frames, within)
            else:
                frame = items.get(child) or self._frame(child, frames)
                self.write(child, (*frames, frame) if frame and len(frames) < MAX_FRAMES else frames, within)
            if child in self._apart:
                self.blocks[start:] = [block._replace(is_apart=True) for block in self.blocks[start:]]
        if box.grid:
            self.blocks.append(tables.table_block(box.grid, self._resolve)._replace(frames=frames))

    def write_footnotes(self, footnotes: Mapping[str, Box]) -> None:
        for label, note in footnotes.items():
            start = len(self.blocks)
            self.write(note, (Frame(next(self._serials), f"[^{label}]: "),))
            if first := self.blocks[start:][:1]:
                self.blocks[start] = first[0]._replace(text=f"[{label}] {first[0].text}")

    def _items(self, box: Box) -> dict[Box, Frame]:
        """The item that each child of a list is in. A <dd>, or a sublist after its item, continues the one before."""
        start = tables.number(box, "start") if box.tag == "ol" else None
        numbers, items, item = count(1 if start is None else start), {}, None
        for child in box.children:
            if isinstance(child, Box):
                if (
                    child.tag in ("li", "dt")
                    or (not item and child.tag == "dd")
                    or (box.tag, child.tag) == ("dl", "div")
                ):
                    item = Frame(next(self._serials), f"{next(numbers)}. " if box.tag == "ol" else "- ")
                if item and (child.tag in _CONTINUING or box.tag == "dl"):
                    items[child] = item
        return items

    def _frame(self, box: Box, frames: Frames) -> Frame | None:
        if box.tag == "li":  # Outside any list.
            return Frame(next(self._serials), "- ")
        if (alert := alerts.alert_of(box)) and not (frames and frames[-1].alert == alert):
            return Frame(next(self._serials), QUOTE_MARKER, alert)
        return Frame(next(self._serials), QUOTE_MARKER) if box.tag == "blockquote" else None

    def _write_passage(self, passage: Passage, box: Box, frames: Frames, within: Box | None) -> None:
        runs, text = passage.runs, passage.text
        if box.tag == "pre":
            fence, language = inline.fence_for(text, 3), box.element.attr("data-language") or ""
            self.blocks.append(Block("code", text, f"{fence}{language}\n{text}\n{fence}", frames))
            return
        kind: Kind = "paragraph"
        anchor = None
        if frames and frames[-1].alert and alerts.is_title(text, frames[-1].alert):
            self.blocks.append(Block(kind, text, "", frames))
            return
        if within:
            kind, anchor = "term", within.element.attr("id") or passage.anchor
            if within.tag != "dt" and text:
                markdown = heading_markdown(runs, within.tag, self._resolve)
                self.blocks.append(Block("heading", text, markdown, frames, anchor))
                return
        if passage.has_breaks:
            for part in _paragraphs(runs):
                if markdown := inline.paragraph(inline.lines_of(inline.markdown_of(part, self._resolve))):
                    lines = inline.lines_of("".join(map(text_of, part)))
                    self.blocks.append(Block(kind, "\n".join(lines), markdown, frames, anchor))
            return
        if len(runs) == 1 and runs[0][1] is None and runs[0][2] == PLAIN:
            markdown = inline.escape(text)
        else:
            markdown = inline.collapsed(inline.markdown_of(runs, self._resolve))
        self.blocks.append(Block(kind, text, inline.paragraph_line(markdown), frames, anchor))


def heading_markdown(runs: Sequence[Run], tag: str, resolve: Resolver) -> str:
    # A heading is bold already, and a link within the page only points at itself or back to the contents.
    runs = [
        (text, None if href and href[0] == "#" else href, style & ~STRONG if isinstance(style, int) else style)
        for text, href, style in runs
    ]
    markdown = _CLOSING_HASHES.sub(r"\\", inline.collapsed(inline.markdown_of(runs, resolve)))
    return f"{'#' * int(tag[1])} {markdown}"


def _paragraphs(runs: Iterable[Run]) -> Iterator[list[Run]]:
    """Splits at each empty line: many pages mark their paragraphs with two <br>."""
    paragraph: list[Run] = []
    line_is_empty = True
    for run in runs:
        text = run[0]
        if text == LINE_BREAK and line_is_empty:
            yield paragraph
            paragraph = []
        else:
            paragraph.append(run)
            line_is_empty = text == LINE_BREAK or (line_is_empty and text.isspace())
    yield paragraph
