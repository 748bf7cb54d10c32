"""Turns the chosen passages into blocks of text and Markdown."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby, islice
from typing import NamedTuple

from salticid.extract import inline
from salticid.extract.document import QUOTE_MARKER, Block, Frame, Kind
from salticid.extract.inline import LINE_BREAK, Resolver, Run
from salticid.extract.layout import HEADINGS, Box, Passage
from salticid.extract.tables import Grid, markdown_table, text_table

MAX_FRAMES = 8  # Deeper lists are flattened: margins would grow with the square of the depth.
LANGUAGE_ANCESTORS = 3  # Highlighters name the language on the <pre>, or on a wrapper or two around it.
MAX_HINT_LENGTH = 300
NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext"})

_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush: ?)([\w+#-]+)")
_CLOSING_HASHES = re.compile(r"(?<!\S)(?=#+$)")


class _Context(NamedTuple):
    """What the boxes around a passage make of it."""

    frames: tuple[Frame, ...] = ()
    tag: str = "p"  # Or a heading's, or "dt".
    table: Box | None = None
    cell: Box | None = None


def write_blocks(root: Box, passages: Sequence[Passage], grids: Mapping[Box, Grid], resolve: Resolver) -> list[Block]:
    """The blocks of these passages. Lists and tables around `root` are the page's layout, and are ignored."""
    contexts = _contexts(root, grids)
    blocks: list[Block] = []
    for table, group in groupby(passages, key=lambda passage: contexts[passage.box].table):
        if table:
            blocks.append(_table(grids[table], group, contexts, resolve)._replace(frames=contexts[table].frames))
        else:
            for passage in group:
                blocks.extend(_blocks(passage, contexts[passage.box], resolve))
    return [block for block in blocks if block.markdown]


def _contexts(root: Box, grids: Mapping[Box, Grid]) -> Mapping[Box, _Context]:
    contexts: dict[Box, _Context] = defaultdict(_Context)
    serials = count()
    boxes = [root]
    for box in boxes:
        for child, frame in _frames(box, serials):
            context = contexts[box]
            if frame and len(context.frames) < MAX_FRAMES:
                context = context._replace(frames=(*context.frames, frame))
            if child.tag in HEADINGS or child.tag == "dt":
                context = context._replace(tag=child.tag)
            elif child.tag in ("td", "th") and box.parent in grids:
                context = context._replace(table=box.parent, cell=child)
            contexts[child] = context
            if child.children:
                boxes.append(child)
    return contexts


def _frames(box: Box, serials: Iterator[int]) -> Iterator[tuple[Box, Frame | None]]:
    """Each child, and the frame that it adds. Markdown has no definition lists: a term and its text are one item."""
    start = box.number("start")
    numbers = count(1 if start is None else start)
    item = None
    for child in box.children:
        if child.tag in ("li", "dt") or (child.tag == "dd" and not item):
            item = Frame(next(serials), f"{next(numbers)}. " if box.tag == "ol" else "- ")
        if child.tag == "blockquote":
            yield child, Frame(next(serials), QUOTE_MARKER)
        else:  # A sublist is often put after its item instead of inside it.
            yield child, item if child.tag in ("li", "dt", "dd") or {box.tag, child.tag} <= {"ul", "ol"} else None


def _blocks(passage: Passage, context: _Context, resolve: Resolver) -> Iterator[Block]:
    if passage.box.tag == "pre":
        yield _code(passage)._replace(frames=context.frames)
    elif context.tag in HEADINGS and passage.text:
        yield heading_block(passage.runs, context.tag, resolve)._replace(frames=context.frames)
    else:
        kind = Kind.TERM if context.tag == "dt" else Kind.PARAGRAPH
        for runs in _paragraphs(passage.runs):
            lines = inline.plain_lines(runs)
            is_plain = all(style == inline.PLAIN for _, style in runs)
            markdown = map(inline.escape, lines) if is_plain else inline.markdown_lines(runs, resolve)
            yield Block(kind, "\n".join(lines), inline.paragraph(markdown), context.frames)


def heading_block(runs: Sequence[Run], tag: str, resolve: Resolver) -> Block:
    # A heading is bold already, and a link within the page only points at itself or back to the contents.
    runs = [
        (text, style._replace(strong=False, href=None if (style.href or "").startswith("#") else style.href))
        for text, style in runs
    ]
    markdown = _CLOSING_HASHES.sub(r"\\", " ".join(inline.markdown_lines(runs, resolve)))
    return Block(Kind.HEADING, " ".join(inline.plain_lines(runs)), f"{'#' * int(tag[1])} {markdown}")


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


def _code(passage: Passage) -> Block:
    code = "".join([text for text, _ in passage.runs]).replace("\r", "\n").rstrip().lstrip("\n")
    fence = inline.fence_for(code, 3)
    return Block(Kind.CODE, code, f"{fence}{_code_language(passage.box)}\n{code}\n{fence}")


def _code_language(pre: Box) -> str:
    for box in islice(pre.lineage(), LANGUAGE_ANCESTORS):
        get = box.attributes.get
        stated = get("data-language") or get("data-lang")
        for hint in (get("code-class"), get("class"), stated and f"lang-{stated[:MAX_HINT_LENGTH]}"):
            if named := _LANGUAGE.search(hint or "", endpos=MAX_HINT_LENGTH):
                return "" if named[1] in NO_LANGUAGE else named[1]
    return ""


def _table(grid: Grid, passages: Iterable[Passage], contexts: Mapping[Box, _Context], resolve: Resolver) -> Block:
    texts, markdowns = {}, {}
    for cell, group in groupby(passages, key=lambda passage: contexts[passage.box].cell):
        assert cell is not None
        inside = list(group)
        texts[cell] = " ".join(passage.text for passage in inside if passage.text)
        markdowns[cell] = "<br>".join(line for part in inside for line in inline.markdown_lines(part.runs, resolve))
    markdown = markdown_table(grid, markdowns) if any(markdowns.values()) else ""
    return Block(Kind.TABLE, text_table(grid, texts), markdown)
