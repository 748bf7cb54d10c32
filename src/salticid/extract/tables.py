"""Tells tables of data from tables that only arrange a page, and writes the first kind as a grid."""

from collections.abc import Iterator, Mapping

from salticid.extract.layout import Box, Layout

MAX_CELL_PASSAGES = 8  # A cell with more is a column of the page.
MAX_SPAN = 64
MAX_SLOTS_PER_CELL = 16  # Keeps the grid linear in the input, whatever the spans claim.

Grid = list[list[Box | None]]


def data_tables(layout: Layout) -> dict[Box, Grid]:
    """The grid of each table of data. A cell is in the first slot that it spans, and the others are None."""
    too_rich: set[Box | None] = set()  # Boxes that hold what a Markdown cell can't.
    grids = {}
    for box in reversed(layout.boxes):
        if box.tag == "table" and box not in too_rich and _looks_like_data(box) and (grid := _grid(box)):
            grids[box] = grid
        if box in too_rich or (box.end > box.start and _is_rich(box, layout)):
            too_rich.add(box.parent)
    return grids


def markdown_table(grid: Grid, contents: Mapping[Box, str]) -> str:
    rows = [[contents.get(cell, "").replace("|", r"\|") if cell else "" for cell in row] for row in grid]
    rows = [row for row in rows if any(row)]
    rows.insert(1, ["---"] * len(grid[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def text_table(grid: Grid, contents: Mapping[Box, str]) -> str:
    rows = ("\t".join(contents.get(cell, "") if cell else "" for cell in row).rstrip() for row in grid)
    return "\n".join(filter(None, rows))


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
