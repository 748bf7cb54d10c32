"""Finds the tables on a PDF's page: grids of ruled lines, and lines of text whose gaps stand above each other."""

import re
from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from salticid.extract.documents.pdf_lines import MAX_LABEL, Box, Line, Word, lines_of

TOUCH = 2.5  # Points. Rules this close are one, or meet.
MAX_RULES = 400  # After joining. More are graph paper.
MAX_ROW_GAP = 3.5  # Ems from one baseline to the next.

LIST_MARKER = re.compile(
    r"""[•◦▪▫■□●○‣⁃∙·►▸➢✓❖–—*\-\ue000-\uf8ff]
      | (?P<number>[0-9]{1,3})[.)]
      | (?P<label> \(?(?:[a-z]|[ivx]{2,4})\) | [a-z]\. | \([0-9]{1,2}\) | \[[0-9]{1,3}\] )""",
    re.VERBOSE,
)
LEADER = re.compile(r"(?: ?[.·]){5,}+")  # The dots in a table of contents.

Cell = list[Line]


class Table(NamedTuple):
    rows: list[list[Cell]]


class _Rule(NamedTuple):
    at: float  # Its place across its own direction.
    start: float
    end: float

    def reaches(self, place: float) -> bool:
        return self.start - TOUCH <= place <= self.end + TOUCH


def with_ruled_tables(words: list[Word], rules: Sequence[Box]) -> list[Line | Table]:
    """The page's lines, with each table in the place of its first word."""
    owners: dict[Word, Table] = {}
    for levels, uprights in _grids(rules):
        area = Box(
            min(r.start for r in levels),
            min(r.start for r in uprights),
            max(r.end for r in levels),
            max(r.end for r in uprights),
        )
        inside = [word for word in words if area.holds(word) and word not in owners]
        if table := _ruled_table(inside, levels, uprights):
            owners |= dict.fromkeys(inside, table)
    items: list[Line | Table] = []
    placed = set()
    for owner, group in groupby(words, owners.get):
        if owner is None:
            items += lines_of(group)
        elif id(owner) not in placed:
            placed.add(id(owner))
            items.append(owner)
    return items


def _joined(rules: Iterable[_Rule]) -> list[_Rule]:
    """Borders are often drawn cell by cell."""
    snapped: list[_Rule] = []
    for rule in sorted(rules):
        snapped.append(rule._replace(at=snapped[-1].at) if snapped and rule.at - snapped[-1].at < TOUCH else rule)
    joined: list[_Rule] = []
    for rule in sorted(snapped):
        if joined and joined[-1].at == rule.at and joined[-1].reaches(rule.start):
            joined[-1] = joined[-1]._replace(end=max(rule.end, joined[-1].end))
        else:
            joined.append(rule)
    return joined


def _grids(rules: Sequence[Box]) -> list[tuple[set[_Rule], set[_Rule]]]:
    """The level and the upright rules of each figure that they form by meeting."""
    levels = _joined(_Rule((r.bottom + r.top) / 2, r.left, r.right) for r in rules if r.width > r.height)
    uprights = _joined(_Rule((r.left + r.right) / 2, r.bottom, r.top) for r in rules if r.width <= r.height)
    grids: list[tuple[set[_Rule], set[_Rule]]] = []
    for upright in uprights if len(levels) + len(uprights) <= MAX_RULES else ():
        if met := {level for level in levels if level.reaches(upright.at) and upright.reaches(level.at)}:
            touched = [grid for grid in grids if grid[0] & met]
            grids = [grid for grid in grids if not grid[0] & met]
            grids.append((met.union(*(grid[0] for grid in touched)), {upright}.union(*(grid[1] for grid in touched))))
    return grids


def _ruled_table(words: list[Word], levels: set[_Rule], uprights: set[_Rule]) -> Table | None:
    heights, edges = sorted({rule.at for rule in levels}), sorted({rule.at for rule in uprights})
    bands: dict[int, list[Word]] = defaultdict(list)
    for word in words:
        bands[bisect(heights, word.centre[1])].append(word)
    rows: list[dict[int, list[Word]]] = []
    for _, band in sorted(bands.items(), reverse=True):
        borders = sorted(rule.at for rule in uprights if rule.reaches(band[0].centre[1]))  # A wide cell lacks some.
        cells: dict[int, list[Word]] = defaultdict(list)
        for word in band:
            border = bisect(borders, word.centre[0])
            cells[bisect(edges, borders[border - 1]) if border else 0].append(word)
        rows += _unruled_rows(cells) if len(bands) <= 3 else [cells]
    columns = sorted({column for row in rows for column in row})
    if sum(len(row) > 1 for row in rows) < 2 or 4 * sum(map(len, rows)) < len(rows) * len(columns):
        return None  # A frame, or a chart.
    return Table([[lines_of(row.get(column, ())) for column in columns] for row in rows])


def _unruled_rows(cells: dict[int, list[Word]]) -> list[dict[int, list[Word]]]:
    """Some tables rule their columns, but not the rows under the header. Then cells have lines at the same heights."""
    starts = [[-round(line.baseline) for line in lines_of(words)] for _, words in sorted(cells.items())]
    if len(starts) < 2 or len(starts[0]) < 3 or not any(set(starts[0]) <= set(other) for other in starts[1:]):
        return [cells]
    heights = sorted(starts[0])
    rows: list[dict[int, list[Word]]] = [defaultdict(list) for _ in heights]
    for column, words in cells.items():
        for word in words:
            rows[max(0, bisect_left(heights, word.font.size / 2 - word.baseline) - 1)][column].append(word)
    return rows


def with_aligned_tables(items: Sequence[Line | Table]) -> Iterator[Line | Table]:
    at = 0
    while at < len(items):
        lines, columns = _aligned_lines(items, at)
        end = at + (len(lines) or 1)
        table = _aligned_table(lines, columns)
        yield from [table] if table else items[at:end]
        at = end


def _aligned_lines(items: Sequence[Line | Table], start: int) -> tuple[list[Line], list[tuple[float, float]]]:
    """The lines from `start` on that leave the same gaps open, and the left and right of the columns between."""
    lines: list[Line] = []
    columns: list[tuple[float, float]] = []
    for at in range(start, len(items)):
        line = items[at]
        if not isinstance(line, Line) or LEADER.search(line.text):
            break
        if line.is_monospaced and not (lines and len(line.segments) > 1):  # Code is aligned too.
            break
        if len(columns) < 3 and len(line.segments) == 2 and _is_marker(line.segments[0]):
            break
        merged = _merged([*columns, *((part.left, part.right) for part in line.segments)])
        if len(merged) < max(2, len(columns), len(line.segments)):
            break
        if lines:
            drop = (lines[-1].baseline - line.baseline) / line.size
            is_alone = len(line.segments) == 1
            if not 0 < drop < (1.5 if is_alone else MAX_ROW_GAP) or abs(line.size - lines[-1].size) > 0.2 * line.size:
                break
            if is_alone and len(merged) > len(columns):
                break
        lines.append(line)
        columns = merged
    while lines and len(lines[-1].segments) == 1 and lines[-1].left < columns[0][1]:
        lines.pop()  # A short line after the table.
    return lines, columns


def _is_marker(part: Line) -> bool:
    """Whether it is what begins an item of a list, or a footnote."""
    return bool(LIST_MARKER.fullmatch(part.text) or part.words[0].shift)


def _merged(spans: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for left, right in sorted(spans):
        if merged and left < merged[-1][1] + TOUCH:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _aligned_table(lines: Sequence[Line], columns: Sequence[tuple[float, float]]) -> Table | None:
    full = [line.segments for line in lines if len(line.segments) > 1]
    if len(full) < (2 if len(columns) > 2 else 3):
        return None
    if all(len(part.text) > MAX_LABEL for parts in full for part in parts):
        return None  # Columns of prose.
    lefts = [left for left, _ in columns]
    rows: list[list[Cell]] = []
    for line in lines:
        is_wrapped = len(line.segments) < len(columns) and all(part.text[0].islower() for part in line.segments)
        if not rows or not is_wrapped or (line.left < columns[0][1] and len(line.segments) > 1):
            rows.append([[] for _ in columns])
        for part in line.segments:
            rows[-1][bisect(lefts, part.left) - 1].append(part)
    return Table(rows)
