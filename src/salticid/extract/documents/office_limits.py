"""Bounds what an Office or OpenDocument file expands to. A few bytes of it can stand for billions of cells."""

from collections.abc import Iterator, Mapping
from string import digits
from typing import NamedTuple

from salticid.extract.documents.converted import Unreadable
from salticid.extract.documents.office_repairs import Parts, elements, remove, targets_of
from salticid.extract.documents.package import Element, attribute, part_at

MAX_CELLS = 500_000  # In all the tables of a file, counting the empty ones that pad a row.
MAX_SPAN = 64
MAX_REPEATED = 100_000  # Elements that an OpenDocument file adds by repeating rows and cells.
MAX_ATTRIBUTE = 4096  # A link's address or a list's label is stored once, and copied for each use.

_INCLUDERS = tuple(f"{{*}}{name}" for name in ("sldId", "sheet", "chart", "relIds", "object", "Relationship"))
_SPANS = ("gridSpan", "rowSpan", "number-columns-spanned", "number-rows-spanned")


class _Row(NamedTuple):
    element: Element
    width: int
    repeats: int = 1


def limit(parts: Parts, extension: str, max_text: int) -> list[str]:
    """Changes the parts in place, and returns what to tell of it. Raises `Unreadable` for a bomb."""
    for root in parts.values():
        for value in root.xpath(f"//@*[string-length() > {MAX_ATTRIBUTE}]"):
            value.getparent().set(value.attrname, "")
    _include_parts_once(parts)
    is_cut = _cut_tables(parts, extension)
    added, text = _repeated(parts["content.xml"]) if "content.xml" in parts else (0, _shared_text(parts))
    if added > MAX_REPEATED:
        raise Unreadable(f"the file repeats {added:,} cells or paragraphs, where the limit is {MAX_REPEATED:,}")
    if text > max_text:
        raise Unreadable(f"the file's cells repeat {text:,} characters, where the limit is {max_text:,}")
    return [f"the tables have more than {MAX_CELLS:,} cells, and the rows past that are left out"] if is_cut else []


def _include_parts_once(parts: Parts) -> None:
    """No real file shows one slide, sheet, chart or formula twice, and each time would be read anew."""
    seen = set()
    for name, root in parts.items():
        targets = targets_of(parts, name)
        for element in list(root.iter(*_INCLUDERS)):
            if element.get("Type", "").endswith("/notesSlide"):
                target = part_at(name.replace("_rels/", ""), element.get("Target", ""))
            else:
                references = (targets.get(value) for key, value in element.items() if key.startswith("{"))
                target = part_at(name, next(filter(None, references), attribute(element, "href")))
            if target != name and target.lower() in seen:
                remove(element)
            seen.add(target.lower())


def _repeated(content: Element) -> tuple[int, int]:
    """The elements and the characters that an OpenDocument file adds by repeating rows and cells."""
    added = text = 0
    stack = [(content, 1)]
    while stack:
        element, times = stack.pop()
        if str(element.tag).endswith("}table-row"):
            times *= _count(attribute(element, "number-rows-repeated"))
        elif str(element.tag).endswith("table-cell") and _is_filled(element):
            times *= _count(attribute(element, "number-columns-repeated"))
            added += 0 if len(element) else times - 1
        else:
            added += 0 if str(element.tag).endswith("table-cell") else times - 1
        text += (times - 1) * len((element.text or "") + (element.tail or ""))
        stack += ((child, times) for child in element)
    return added, text


def _is_filled(cell: Element) -> bool:
    return bool(len(cell) or attribute(cell, "value-type"))


def _cut_tables(parts: Parts, extension: str) -> bool:
    """Removes the rows that are past `MAX_CELLS`. Returns whether there were any."""
    if extension == "xlsx":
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
    return is_cut


def _count(value: str | None, default: int = 1) -> int:
    written = (value or "").strip().lstrip("+0")
    return int(written[:18]) if written.isdecimal() else default


def _shared_text(parts: Parts) -> int:
    """The characters in the cells of a workbook, which stores a string once however many cells show it."""
    sizes = dict(enumerate(sum(len(text.text or "") for text in one.iter("{*}t")) for one in elements(parts, "si")))
    cells = (cell for cell in elements(parts, "c") if cell.get("t") == "s")
    return sum(sizes.get(_count(cell.findtext("{*}v"), 0), 0) for cell in cells)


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
            if span > 1 or _is_filled(cell):
                width = position
        if not width:  # Sheets are padded to their last row with these.
            row.attrib.clear()
        yield _Row(row, width, _count(attribute(row, "number-rows-repeated")))


def _own_rows(table: Element, name: str) -> list[Element]:
    """Its rows, in whatever groups, but not those of the tables inside it."""
    return [row for row in table.iter(f"{{*}}{name}") if next(row.iterancestors(str(table.tag))) is table]
