"""Tells tables of data from those that lay out a page, and writes them as text and as pipe tables."""

import re
from collections.abc import Iterator

from salticid.extract import inline
from salticid.extract.document import Block
from salticid.extract.inline import Resolver
from salticid.extract.layout import Box, Grid, Passage

MAX_CELL_PASSAGES = 8  # A cell with more is a column of the page.
MAX_CELL_LINES_SIZE = 400  # And so is one with a longer text in lines.
MAX_SPAN = 64
MAX_SLOTS_PER_CELL = 16  # Keeps the grid linear in the input, whatever the spans claim.

_NUMBER = re.compile(r"\s*([0-9]{1,8})")


def grid_of(table: Box) -> Grid | None:
    """The cells by row and column, if it holds data. A spanning cell fills only its first slot."""
    rows = [_boxes(row, "td", "th") for row in _boxes(table, "tr")]
    filled = [cells for row in rows if (cells := [cell for cell in row if cell.children])]
    if len(filled) < 2 or table.element.attr("role") == "presentation":
        return None
    has_columns = filled[0][0].tag == "th" or max(map(len, filled)) > 1
    return _grid(rows) if has_columns and not any(_is_rich(cell) for row in filled for cell in row) else None


def table_block(grid: Grid, resolve: Resolver) -> Block:
    lines, rows = [], []
    for row in grid:
        cells = [list(passages_of(cell)) if cell else [] for cell in row]
        lines.append("\t".join([" ".join([inline.collapsed(one.text) for one in cell if one.text]) for cell in cells]))
        if any(cells):
            rows.append([_cell(cell, resolve) for cell in cells])
    rows.insert(1, ["---"] * len(grid[0]))
    text = "\n".join(filter(None, map(str.rstrip, lines)))
    return Block("table", text, "\n".join([f"| {' | '.join(row)} |" for row in rows]))


def passages_of(box: Box) -> Iterator[Passage]:
    for child in box.children:
        if isinstance(child, Passage):
            yield child
        else:
            yield from passages_of(child)


def number(box: Box, attribute: str) -> int | None:
    digits = _NUMBER.match(box.element.attr(attribute) or "")
    return int(digits[1]) if digits else None


def _cell(passages: list[Passage], resolve: Resolver) -> str:
    lines = [line for passage in passages for line in inline.lines_of(inline.markdown_of(passage.runs, resolve))]
    return "<br>".join(lines).replace("|", r"\|")


def _boxes(parent: Box, *tags: str) -> list[Box]:
    return [child for child in parent.children if isinstance(child, Box) and child.tag in tags]


def _is_rich(box: Box) -> bool:
    """Whether it holds what a Markdown cell can't."""
    if box.tag in ("table", "h1", "h2") or (box.tag == "td" and box.end - box.start > MAX_CELL_PASSAGES):
        return True
    for child in box.children:
        if isinstance(child, Box):
            if _is_rich(child):
                return True
        elif "\n" in child.text.strip() or (child.has_breaks and len(child.text) > MAX_CELL_LINES_SIZE):
            return True
    return False


def _grid(rows: list[list[Box]]) -> Grid | None:
    """None if the table is so ragged that its grid would be nearly all padding."""
    max_width = MAX_SLOTS_PER_CELL * sum(map(len, rows)) // len(rows)
    free_from: dict[int, int] = {}  # For each column, the first row that no cell above reaches.
    placed: list[dict[int, Box]] = []
    for index, cells in enumerate(rows):
        placed.append({})
        column = 0
        for cell in cells:
            while free_from.get(column, 0) > index:
                column += 1
            if column >= max_width + MAX_SPAN:
                return None
            placed[-1][column] = cell
            if cell.element.attr("colspan") or cell.element.attr("rowspan"):
                columns = range(column, column + min(number(cell, "colspan") or 1, MAX_SPAN))
                free_from.update(dict.fromkeys(columns, index + (number(cell, "rowspan") or 1)))
            column += 1
    used = sorted({column for row in placed for column, cell in row.items() if cell.children})
    return [[row.get(column) for column in used] for row in placed]
