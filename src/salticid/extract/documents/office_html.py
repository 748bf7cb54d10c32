"""Writes anydoc's model of a document as HTML."""

import re
from collections.abc import Sequence
from html import escape
from string import ascii_lowercase

import anydoc

from salticid.extract.documents.converted import formula, note_reference, note_start

# The model has no superscripts, subscripts or links in cells. `office_repairs` puts these signs in the text instead.
# They are noncharacters, which Unicode sets aside for a program's own use.
RAISED = "\ufdd0{}\ufdd1"
LOWERED = "\ufdd2{}\ufdd3"
LINKED = "\ufdd4{}\ufdd5{}\ufdd6"

_LINK = re.compile(LINKED.format("([^\ufdd0-\ufdd6]*+)", "([^\ufdd4-\ufdd6]*+)"))
_SIGNS = str.maketrans("", "", "\ufdd4\ufdd5\ufdd6") | dict(enumerate(("<sup>", "</sup>", "<sub>", "</sub>"), 0xFDD0))
_TEXT = re.compile(r">\s*+[^<]")
_STYLES = {"code": "code", "italic": "em", "bold": "strong", "strike": "del"}
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_MAX_LETTERED = 700


def write(document: anydoc.Document, is_workbook: bool) -> str:
    notes = document.notes
    writer = _Writer({note.id: number for number, note in enumerate(notes, 1)}, is_workbook)
    html = writer.blocks(document.blocks)
    html += "".join(f"{note_start(number)}{writer.blocks(note.blocks)}</div>" for number, note in enumerate(notes, 1))
    return html.replace("</sup><sup>", "").replace("</sub><sub>", "")


def has_text(html: str) -> bool:
    return _TEXT.search(html) is not None


class _Writer:
    def __init__(self, note_numbers: dict[str, int], is_workbook: bool) -> None:
        self._note_numbers = note_numbers
        self._is_workbook = is_workbook

    def blocks(self, blocks: Sequence[anydoc.Block] | None) -> str:
        return "".join(map(self._block, blocks or ()))

    def _block(self, block: anydoc.Block) -> str:
        match block.kind:
            case "paragraph":
                return f"<p>{self._inlines(block.content)}</p>"
            case "heading":
                return f"<h{block.level}>{self._inlines(block.content)}</h{block.level}>"
            case "list" if items := block.list:
                return self._list(items)
            case "table" if table := block.table:
                return self._table(table)
            case "block_quote":
                return f"<blockquote>{self.blocks(block.blocks)}</blockquote>"
            case "code_block":
                return f"<pre>{_text(block.text or '')}</pre>"
            case "math":
                return f"<p>{formula(block.text or '', is_block=True)}</p>"
        return ""

    def _list(self, listing: anydoc.List) -> str:
        """Markdown counts only in plain numbers. Other labels become text, since the document may refer to them."""
        items = list(enumerate(listing.items, listing.start))
        if listing.marker == "decimal" and all(item.marker_label in (None, f"{n})") for n, item in items):
            inside = "".join(f"<li>{self.blocks(item.blocks)}</li>" for _, item in items)
            return f'<ol start="{listing.start}">{inside}</ol>'
        html = []
        for number, item in items:
            label = "" if listing.marker == "bullet" else item.marker_label or _label(number, listing.marker)
            inside = self.blocks(item.blocks)
            start = "<p>" if inside.startswith("<p>") else ""
            html.append(f"<li>{start}{escape(label)} {inside.removeprefix(start)}</li>")
        return f"<ul>{''.join(html)}</ul>"

    def _table(self, table: anydoc.Table) -> str:
        rows = [[(cell, self.blocks(cell.blocks)) for slot in row if (cell := slot.cell)] for row in table.grid]
        if table.kind == "layout":
            return "".join(inside for row in rows for _, inside in row)
        start = self._title_rows([[inside for _, inside in row] for row in rows])
        html = [inside for row in rows[:start] for _, inside in row]
        html.append("<table>")
        for number, row in enumerate(rows[start:]):
            tag = "td" if number else "th"
            html += ["<tr>", *(f"<{tag}{_spans(cell)}>{_bare(inside)}</{tag}>" for cell, inside in row), "</tr>"]
        return "".join([*html, "</table>"])

    def _title_rows(self, rows: list[list[str]]) -> int:
        """How many rows at the top of a sheet hold a title or a remark, and would be taken for the header."""
        counts = (sum(map(has_text, row)) for row in rows if self._is_workbook)
        return next((number for number, count in enumerate(counts) if count > 1), 0)

    def _inlines(self, inlines: Sequence[anydoc.Inline] | None) -> str:
        return "".join(map(self._inline, inlines or ()))

    def _inline(self, inline: anydoc.Inline) -> str:
        match inline.kind:
            case "text":
                html, style = _text(inline.text or ""), inline.style
                for name, tag in _STYLES.items():
                    html = f"<{tag}>{html}</{tag}>" if getattr(style, name, False) else html
                return html
            case "link":
                inside, target = self._inlines(inline.content), inline.target
                return (
                    f'<a href="{escape(target.value)}">{inside}</a>' if target and target.kind != "anchor" else inside
                )
            case "image":
                alt, url = escape(inline.alt or ""), inline.source and inline.source.url
                return f'<img src="{escape(url)}" alt="{alt}">' if url else alt and f" {alt} "
            case "note_ref" if number := self._note_numbers.get(inline.note_id or ""):
                return note_reference(number)
            case "math":
                return formula(inline.text or "")
            case "checkbox":
                return "☒ " if inline.checked else "☐ "
            case "line_break":
                return "<br>"
        return ""


def _text(text: str) -> str:
    html = escape(text)
    return html if html.isascii() else _LINK.sub(r'<a href="\1">\2</a>', html).translate(_SIGNS)


def _bare(html: str) -> str:
    """A lone paragraph without its tags, which would double the elements of a large table."""
    return html[3:-4] if html.startswith("<p>") and html.find("</p>") == len(html) - 4 else html


def _spans(cell: anydoc.Cell) -> str:
    return f' colspan="{cell.col_span}" rowspan="{cell.row_span}"' if cell.col_span * cell.row_span > 1 else ""


def _label(number: int, marker: str) -> str:
    if marker == "decimal" or not 0 < number <= _MAX_LETTERED:
        return f"{number}."
    if marker.endswith("alpha"):
        rounds, letter = divmod(number - 1, len(ascii_lowercase))
        label = ascii_lowercase[letter] * (rounds + 1)
    else:
        label = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            label += letters * times
    return f"{label.upper() if marker.startswith('upper') else label}."
