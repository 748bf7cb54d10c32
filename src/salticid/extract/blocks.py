"""Writes passages as blocks of text and Markdown: headings, paragraphs, lists, quotations, code and tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby, islice
from typing import NamedTuple

from salticid.extract import inline
from salticid.extract.document import QUOTE_MARKER, Block, Frame, Kind
from salticid.extract.inline import LINE_BREAK, Resolver, Run
from salticid.extract.layout import HEADINGS, Box, Layout, Passage

MAX_FRAMES = 8  # Deeper lists are flattened: margins would grow with the square of the depth.
LANGUAGE_ANCESTORS = 3  # Highlighters name the language on the <pre>, or on a wrapper or two around it.
MAX_HINT_LENGTH = 300
NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext"})
MAX_CELL_PASSAGES = 8  # A cell with more is a column of the page.
MAX_SPAN = 64
MAX_SLOTS_PER_CELL = 16  # Keeps the grid linear in the input, whatever the spans claim.

_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush: ?)([\w+#-]+)")
_CLOSING_HASHES = re.compile(r"(?<!\S)(?=#+$)")

Grid = list[list[Box | None]]


class _Context(NamedTuple):
    """The lists, quotations, heading and table cell that a passage is inside."""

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
    """Each child, and the list item or quotation that it opens. A `<dt>` and its `<dd>` make one item."""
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
    lines = ("\t".join(texts.get(cell, "") if cell else "" for cell in row).rstrip() for row in grid)
    rows = [[markdowns.get(cell, "").replace("|", r"\|") if cell else "" for cell in row] for row in grid]
    if rows := [row for row in rows if any(row)]:
        rows.insert(1, ["---"] * len(grid[0]))
    return Block(Kind.TABLE, "\n".join(filter(None, lines)), "\n".join(f"| {' | '.join(row)} |" for row in rows))


def data_tables(layout: Layout) -> dict[Box, Grid]:
    """The grid of each table that holds data and not the page's layout. A spanning cell fills only its first slot."""
    too_rich: set[Box | None] = set()  # Boxes that hold what a Markdown cell can't.
    grids = {}
    for box in reversed(layout.boxes):
        if box.tag == "table" and box not in too_rich and _looks_like_data(box) and (grid := _grid(box)):
            grids[box] = grid
        if box in too_rich or (box.end > box.start and _is_rich(box, layout)):
            too_rich.add(box.parent)
    return grids


def _is_rich(box: Box, layout: Layout) -> bool:
    if box.tag == "pre":
        return "\n" in "".join(text for text, _ in layout.passages[box.start].runs).strip()
    if box.tag == "td":
        return box.end - box.start > MAX_CELL_PASSAGES
    return box.tag in ("table", "h1", "h2")


def _looks_like_data(table: Box) -> bool:
    """It has two rows of content, and either two columns or a header."""
    rows = [filled for row in _rows(table) if (filled := [cell for cell in row if cell.end > cell.start])]
    if len(rows) < 2 or table.attributes.get("role") == "presentation":
        return False
    return rows[0][0].tag == "th" or max(map(len, rows)) > 1


def _rows(table: Box) -> Iterator[list[Box]]:
    for row in table.children:
        if row.tag == "tr":
            yield [cell for cell in row.children if cell.tag in ("td", "th")]


def _grid(table: Box) -> Grid | None:
    """None if the table is so ragged that its grid would be nearly all padding."""
    rows = list(_rows(table))
    max_width = MAX_SLOTS_PER_CELL * sum(map(len, rows)) // len(rows)
    free_from: dict[int, int] = {}  # For each column, the first row that no cell above reaches.
    placed: list[dict[int, Box]] = []
    for number, cells in enumerate(rows):
        placed.append({})
        column = 0
        for cell in cells:
            while free_from.get(column, 0) > number:
                column += 1
            if column >= max_width + MAX_SPAN:
                return None
            placed[-1][column] = cell
            columns = range(column, column + min(_span(cell, "colspan"), MAX_SPAN))
            free_from.update(dict.fromkeys(columns, number + _span(cell, "rowspan")))
    used = sorted({column for row in placed for column, cell in row.items() if cell.end > cell.start})
    return [[row.get(column) for column in used] for row in placed]


def _span(cell: Box, name: str) -> int:
    return max(1, cell.number(name) or 1)
