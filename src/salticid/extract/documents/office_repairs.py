"""Rewrites the XML of an Office or OpenDocument file where anydoc would lose or change its meaning.

Left alone, it reads 10³ as 103, µg in the Symbol font as g, and a filtered sheet without its other rows.
"""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from string import digits

from lxml import etree

from salticid.extract.documents.office_html import LINKED, LOWERED, RAISED
from salticid.extract.documents.package import Element, attribute

Parts = Mapping[str, Element]

_SHIFTS = {"superscript": RAISED, "subscript": LOWERED}
_OFF = ("0", "false", "off")
_SHAPES = tuple(f"{{*}}{name}" for name in ("g", "custom-shape", "rect", "ellipse", "circle", "polygon", "caption"))
_MAX_LINK = 4096
_MAX_INHERITANCE = 16
# The Symbol font has Greek in the places of the Latin letters, and signs above them.
_SYMBOL = dict(enumerate("ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", 0x41)) | dict(enumerate("αβχδεφγηιϕκλμνοπθρστυϖωξψζ", 0x61))
_SYMBOL |= dict(enumerate("′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA2)) | {0x2D: "−", 0xD6: "√", 0xD7: "⋅", 0xE5: "∑"}
_SYMBOL |= {0xF000 + code: sign for code, sign in _SYMBOL.items()}  # Where Word keeps the codes of such fonts.
_WINGDINGS = {0x6F: "☐", 0xA8: "☐", 0xE0: "→", 0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑"}


def repair(parts: Parts, extension: str) -> list[str]:
    """Changes the parts in place. Returns the names of the sheets that are shown, if the file is a workbook."""
    if extension == "docx":
        _repair_docx(parts)
    elif extension == "pptx":
        _repair_pptx(parts)
    elif extension == "xlsx":
        return _repair_xlsx(parts)
    elif "content.xml" in parts:
        _repair_odf(parts)
        return [attribute(sheet, "name") for sheet in parts["content.xml"].iterfind("*/{*}spreadsheet/{*}table")]
    return []


def elements(parts: Parts, *names: str) -> list[Element]:
    return [element for root in parts.values() for element in root.iter(*(f"{{*}}{name}" for name in names))]


def targets_of(parts: Parts, name: str) -> dict[str, str]:
    """What each id in an OOXML part refers to."""
    folder, file = posixpath.split(name)
    links = parts.get(f"{folder}/_rels/{file}.rels", ())
    return {link.get("Id", ""): link.get("Target", "") for link in links}


def remove(element: Element) -> None:
    """Remove an element, but not the text that follows it."""
    element.clear(keep_tail=True)  # Or lxml adapts all that it holds to a tree of its own.
    parent, before = element.getparent(), element.getprevious()
    if parent is not None:
        if before is None:
            parent.text = (parent.text or "") + (element.tail or "")
        else:
            before.tail = (before.tail or "") + (element.tail or "")
        parent.remove(element)


def _beside(element: Element, name: str) -> str:
    """A tag in the namespace of this element."""
    return etree.QName(etree.QName(element).namespace, name).text


def _shift(texts: Iterable[Element], template: str | None) -> None:
    for text in texts:
        if template and text.text and text.text.strip():
            text.text = template.format(text.text)


def _inherited(name: str, values: Mapping[str, str], parents: Mapping[str, str]) -> str:
    """The value that a style has, or else takes from those that it is based on."""
    for _ in range(_MAX_INHERITANCE):
        if not name or values.get(name):
            break
        name = parents.get(name, "")
    return values.get(name, "")


def _repair_docx(parts: Parts) -> None:
    def value(element: Element, path: str) -> str:
        return attribute(element.find(path), "val")

    styles = {attribute(style, "styleId"): style for style in elements(parts, "style")}
    shifts = {name: value(style, "{*}rPr/{*}vertAlign") for name, style in styles.items()}
    parents = {name: value(style, "{*}basedOn") for name, style in styles.items()}
    for sign in elements(parts, "noBreakHyphen", "sym"):
        sign.text = _symbol(attribute(sign, "font"), attribute(sign, "char")) if sign.keys() else "-"
        sign.tag = _beside(sign, "t")
    for look in elements(parts, "rPr"):
        if (run := look.getparent()) is None or not str(run.tag).endswith("}r"):
            continue
        if look.find("{*}vanish") is not None and value(look, "{*}vanish") not in _OFF:
            run[:] = []
        if attribute(look.find("{*}rFonts"), "ascii") == "Symbol":
            _from_symbol_font(run.iterfind("{*}t"))
        shift = value(look, "{*}vertAlign") or _inherited(value(look, "{*}rStyle"), shifts, parents)
        _shift(run.iterfind(_beside(run, "t")), _SHIFTS.get(shift))


def _from_symbol_font(texts: Iterable[Element]) -> None:
    for text in texts:
        text.text = (text.text or "").translate(_SYMBOL)


def _symbol(font: str, hexadecimal: str) -> str:
    try:
        code = int(hexadecimal, 16) & 0xFF
    except ValueError:
        return ""
    if font == "Symbol":
        return _SYMBOL.get(code, chr(code) if 0x20 <= code < 0x7F else "\ufffd")
    return _WINGDINGS.get(code, "\ufffd") if font == "Wingdings" else "\ufffd"


def _repair_pptx(parts: Parts) -> None:
    for run in elements(parts, "r"):
        if attribute(run.find("{*}rPr/{*}latin"), "typeface") == "Symbol":
            _from_symbol_font(run.iterfind("{*}t"))
        _shift(run.iterfind(_beside(run, "t")), _shift_by(attribute(run.find("{*}rPr"), "baseline")))


def _shift_by(offset: str) -> str | None:
    """How to mark text that is at this offset from the baseline: a number, a percentage, `super` or `sub`."""
    if offset.startswith(("sub", "-")):
        return LOWERED
    return RAISED if offset.partition(" ")[0].strip("0.%") else None


def _repair_xlsx(parts: Parts) -> list[str]:
    for run in elements(parts, "r"):
        _shift(run.iterfind("{*}t"), _SHIFTS.get(attribute(run.find("{*}rPr/{*}vertAlign"), "val")))
    for band in elements(parts, "row", "col"):
        band.attrib.pop("hidden", None)  # A filter or a folded group hides it only until a click.
    strings = elements(parts, "si")
    for name, sheet in parts.items():
        if sheet.find("{*}hyperlinks") is not None:
            _link_cells(sheet, targets_of(parts, name), strings)
    sheets = elements(parts, "sheet")
    return [sheet.get("name", "") for sheet in sheets if sheet.get("state", "visible") == "visible"]


def _link_cells(sheet: Element, targets: Mapping[str, str], strings: list[Element]) -> None:
    urls = {link.get("ref"): targets.get(attribute(link, "id")) for link in sheet.iter("{*}hyperlink")}
    for cell in sheet.iter("{*}c"):
        url = urls.get(cell.get("r"))
        if url and (text := "".join(_cell_text(cell, strings))) and len(url + text) <= _MAX_LINK:
            cell[:] = []
            cell.set("t", "str")
            etree.SubElement(cell, _beside(cell, "v")).text = LINKED.format(url, text)


def _cell_text(cell: Element, strings: list[Element]) -> Iterator[str]:
    value = cell.findtext("{*}v") or ""
    if cell.get("t") == "str":
        yield value
    elif cell.get("t") == "s" and value.isdecimal() and len(value) < 10 and int(value) < len(strings):
        cell = strings[int(value)]
    yield from (text.text or "" for text in cell.iter("{*}t"))


def _repair_odf(parts: Parts) -> None:
    own = {name: parts[name] for name in ("styles.xml", "content.xml") if name in parts}  # The later one overrides.
    styles = {attribute(style, "name"): style for style in elements(own, "style")}
    parents = {name: attribute(style, "parent-style-name") for name, style in styles.items()}

    def look(element: Element, values: Mapping[str, str]) -> str:
        return _inherited(attribute(element, "style-name"), values, parents)

    def values_of(kind: str, name: str) -> dict[str, str]:
        return {key: attribute(style.find(f"{{*}}{kind}-properties"), name) for key, style in styles.items()}

    content = {"content.xml": parts["content.xml"]}
    positions, fonts = values_of("text", "text-position"), values_of("text", "font-name")
    shown_text, shown_sheets = values_of("text", "display"), values_of("table", "display")
    for span in elements(content, "span"):
        if look(span, fonts).rstrip(digits) == "Symbol":
            _from_symbol_font([span])
        _shift([span, *span.iterfind("{*}a")], _shift_by(look(span, positions)))
        if look(span, shown_text) == "none":
            remove(span)
    for paragraph in elements(content, "p"):
        if look(paragraph, {"Title": "yes", "Subtitle": "no"}) == "yes":
            paragraph.tag = _beside(paragraph, "h")
    for element in elements(content, "table", "frame"):
        if look(element, shown_sheets) == "false" or attribute(element, "class") == "page-number":
            remove(element)
    for comment in elements(content, "annotation"):  # Or it is read as part of the sentence that it is about.
        if "MathML" not in str(comment.tag):
            remove(comment)
    for body in parts["content.xml"].iterfind("*/{*}text"):
        for shape in list(body.iter(*_SHAPES)):
            _into_text_box(shape)


def _into_text_box(shape: Element) -> None:
    """The text of any other shape would run into the paragraph that the shape is anchored to."""
    holders = shape.iter(*_SHAPES, "{*}text-box")
    blocks = [block for holder in holders for block in holder.iterchildren("{*}p", "{*}h", "{*}list", "{*}table")]
    if blocks:
        box = etree.Element(_beside(shape, "text-box"))
        box.extend(blocks)
        shape.tag, shape[:] = _beside(shape, "frame"), [box]
