"""Bounds the tables of an Office or OpenDocument file, where a few bytes can stand for billions of cells."""

from collections.abc import Iterator, Mapping
from string import digits
from typing import NamedTuple

from salticid.extract.documents.converted import Unreadable
from salticid.extract.documents.office_repairs import Parts, elements, remove
from salticid.extract.documents.package import MAX_UNPACKED, Element, attribute

MAX_CELLS = 500_000  # In all the tables of a file, counting the empty ones that pad a row.
MAX_SPAN = 64

_SPANS = ("gridSpan", "rowSpan", "number-columns-spanned", "number-rows-spanned")


class _Row(NamedTuple):
    element: Element
    width: int
    repeats: int = 1


def limit(parts: Parts, extension: str) -> list[str]:
    """Removes the rows that are past `MAX_CELLS`, and returns what to tell of it."""
    if extension == "xlsx":
        _check_shared_strings(parts)
        for merged in elements(parts, "mergeCells"):  # They refer to places that `_sheet_rows` changes.
            remove(merged)
        tables = [_sheet_rows(sheet) for sheet in elements(parts, "sheetData")]
    elif extension in ("docx", "pptx"):
        tables = [list(_ooxml_rows(table)) for table in elements(parts, "tbl")]
    else:
        tables = [list(_odf_rows(table)) for table in elements(parts, "table")]

    left, is_cut = MAX_CELLS, False
    for rows in tables:
        height = width = 0
        for row in rows:
            if (height + row.repeats) * max(width, row.width) > left:
                remove(row.element)
                is_cut = True
            else:
                height, width = height + row.repeats, max(width, row.width)
        left -= height * width
    return [f"the tables have more than {MAX_CELLS:,} cells, and the rows past that are left out"] if is_cut else []


def _count(value: str | None, default: int = 1) -> int:
    digits = (value or "").strip().lstrip("+0")
    return int(digits[:18]) if digits.isdecimal() else default


def _check_shared_strings(parts: Parts) -> None:
    """A string is stored once, however many cells show it."""
    sizes = dict(enumerate(sum(len(text.text or "") for text in one.iter("{*}t")) for one in elements(parts, "si")))
    cells = (cell for cell in elements(parts, "c") if cell.get("t") == "s")
    if sum(sizes.get(_count(cell.findtext("{*}v"), 0), 0) for cell in cells) > MAX_UNPACKED:
        raise Unreadable(f"the file's cells hold more than {MAX_UNPACKED:,} characters")


def _sheet_rows(sheet: Element) -> list[_Row]:
    """Closes up the empty rows and columns, so that a stray cell far away costs one of each."""
    rows = {row: dict(_filled_cells(row)) for row in sheet}
    used = sorted({column for cells in rows.values() for column in cells.values()})
    places = {column: (place, _column_name(place)) for place, column in enumerate(used, 1)}
    kept: list[_Row] = []
    for row, cells in rows.items():
        if not cells:
            remove(row)
            continue
        row.set("r", number := str(len(kept) + 1))
        for cell, column in cells.items():
            cell.set("r", places[column][1] + number)
        kept.append(_Row(row, places[max(cells.values())][0]))
    return kept


def _filled_cells(row: Element) -> Iterator[tuple[Element, int]]:
    """Each cell that has content, and its column. The others are removed."""
    column = 0
    for cell in list(row):
        column = _column_number(cell.get("r", "").rstrip(digits)) or column + 1
        if len(cell):
            yield cell, column
        else:
            row.remove(cell)


def _column_number(name: str) -> int:
    number = 0
    for letter in name[:4].upper():
        number = 26 * number + ord(letter) - ord("@")
    return number


def _column_name(number: int) -> str:
    before, last = divmod(number - 1, 26)
    return (_column_name(before) if before else "") + chr(ord("A") + last)


def _clamped(element: Element, names: tuple[str, ...]) -> Mapping[str, int]:
    """Lowers these attributes to `MAX_SPAN`, and returns them."""
    found = {}
    for key, value in element.items():
        if (name := key.rpartition("}")[2]) in names:
            found[name] = min(_count(value, 0), MAX_SPAN)
            element.set(key, str(found[name]))
    return found


def _ooxml_rows(table: Element) -> Iterator[_Row]:
    for row in _own_rows(table, "tr"):
        # Word gives spans as elements, and PowerPoint as attributes.
        spans = [
            _clamped(span, ("val",)).get("val", 1) for span in row.iter("{*}gridSpan", "{*}gridBefore", "{*}gridAfter")
        ]
        spans += [_clamped(cell, _SPANS).get("gridSpan", 1) for cell in row.iter("{*}tc")]
        yield _Row(row, sum(spans))


def _odf_rows(table: Element) -> Iterator[_Row]:
    for row in _own_rows(table, "table-row"):
        width = position = 0
        for cell in row:
            span = _clamped(cell, _SPANS).get("number-columns-spanned", 1)
            repeats = _count(attribute(cell, "number-columns-repeated"))
            position += repeats * max(span, 1)
            if len(cell) or span > 1 or attribute(cell, "value-type"):
                width = position
        if not width:  # Sheets are padded to their last row with these.
            row.attrib.clear()
        yield _Row(row, width, _count(attribute(row, "number-rows-repeated")))


def _own_rows(table: Element, name: str) -> list[Element]:
    """Its rows, in whatever groups, but not those of the tables inside it."""
    return [row for row in table.iter(f"{{*}}{name}") if next(row.iterancestors(str(table.tag))) is table]
