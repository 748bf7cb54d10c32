"""PDF: what PDFium finds on each page, as words and ruled lines. `pdf_layout` makes HTML of them."""

import ctypes
import math
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import groupby, islice, pairwise
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from salticid.extract.documents import pdf_layout
from salticid.extract.documents.converted import Converted, Unreadable
from salticid.extract.documents.pdf_lines import HYPHEN, Box, Font, Sheet, Word

MAX_PAGES = 5000
MAX_CHARACTERS = 20_000_000
MAX_SHAPES = 3000  # A page with more is a drawing, and is not searched for tables.
MAX_LINKS = 1000  # On a page.
MAX_STAMP = 100  # Characters that a scanner or an archive may add to the image of a page.
MIN_SCAN_PIXELS = 800_000
MIN_DRAWN_OBJECTS = 100  # Letters that were turned into outlines are one each.
MAX_LISTED = 10
THIN = 2  # Points. A filled rectangle this thin is a line.

_PDFIUM_LOCK = threading.Lock()  # PDFium isn't thread-safe, even across documents.
_WORD = re.compile(rf"[^\s{HYPHEN}]+{HYPHEN}?|{HYPHEN}")
_UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?:ital)?$|cmbx|sfbx|cmssbx|sfsx", re.IGNORECASE)
_MONOSPACED = re.compile(r"mono(?!type)|courier|consol|menlo|typewriter|nimbusmon|(?:cm|sf)(?:sl|i)?tt|[tx]xtt", re.I)

_SCANNED = "an image and no text (scanned, and there is no OCR)"
_DRAWN = "drawings and no text"
_GARBLED = "text in a font that does not say which letters it draws"
_DAMAGED = "damage"


class _Style(NamedTuple):
    font: Font
    cos: float  # Of the angle at which the text runs.
    sin: float


def convert(data: bytes) -> Converted:
    try:
        with _PDFIUM_LOCK, pypdfium2.PdfDocument(data[max(0, data.find(b"%PDF-")) :]) as pdf:
            sheets, problems = _read_pages(pdf)
            entries = [_entry(pdf, key) for key in ("Title", "Author", "CreationDate", "Subject")]
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unreadable(f"the PDF is {'encrypted' if locked else 'damaged'}: {error}") from error
    if not problems and not any(sheet.words for sheet in sheets):
        problems.append("the PDF has no text (if it is scanned, there is no OCR)")
    return Converted(pdf_layout.write(sheets), problems, *entries)


def destinations(data: bytes) -> tuple[int, set[str]] | None:
    """What a link's fragment can name: the number of pages, and the named destinations. None if it cannot be read."""
    with (
        suppress(pypdfium2.PdfiumError),
        _PDFIUM_LOCK,
        pypdfium2.PdfDocument(data[max(0, data.find(b"%PDF-")) :]) as pdf,
    ):
        names, buffer = set(), ctypes.create_string_buffer(4096)
        for index in range(raw.FPDF_CountNamedDests(pdf)):
            raw.FPDF_GetNamedDest(pdf, index, buffer, size := ctypes.c_long(len(buffer)))
            names.add(buffer.raw[: max(0, size.value - 2)].decode("utf-16-le", errors="replace"))
        return len(pdf), names
    return None


def links(data: bytes) -> list[tuple[str, str]]:
    """The target and the text of each link, also of the addresses that are only written out, which viewers link."""
    found: list[tuple[str, str]] = []
    with _PDFIUM_LOCK, pypdfium2.PdfDocument(data[max(0, data.find(b"%PDF-")) :]) as pdf:
        for index in range(min(len(pdf), MAX_PAGES)):
            with suppress(pypdfium2.PdfiumError), closing(pdf[index]) as page, closing(page.get_textpage()) as text:
                found += [(url, text.get_text_bounded(*area)) for area, url in islice(_links(pdf, page), MAX_LINKS)]
                found += [(url, "") for url in _written_addresses(text)]
    return found


def _written_addresses(textpage: pypdfium2.PdfTextPage) -> list[str]:
    found, buffer = [], (ctypes.c_ushort * 2048)()
    addresses = raw.FPDFLink_LoadWebLinks(textpage)
    try:
        for index in range(min(raw.FPDFLink_CountWebLinks(addresses), MAX_LINKS)):
            size = raw.FPDFLink_GetURL(addresses, index, buffer, len(buffer))
            found.append(bytes(buffer)[: 2 * size].decode("utf-16-le", "replace").rstrip("\0"))
    finally:
        raw.FPDFLink_CloseWebLinks(addresses)
    return found


def _entry(pdf: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""


def _read_pages(pdf: pypdfium2.PdfDocument) -> tuple[list[Sheet], list[str]]:
    sheets, problems, characters = [], [], 0
    faults: dict[str, list[int]] = {}
    for index in range(len(pdf)):
        if index >= MAX_PAGES or characters > MAX_CHARACTERS:
            problems.append(f"the PDF is too long: {index:,} of its {len(pdf):,} pages are read")
            break
        try:
            with closing(pdf[index]) as page, closing(page.get_textpage()) as textpage:
                text = _characters(textpage)
                fault = _fault(page, text)
                words = [] if fault == _GARBLED else list(_words(textpage, text))
                sheets.append(Sheet(words, *_shapes(page), list(islice(_links(pdf, page), MAX_LINKS))))
                characters += len(text)
        except pypdfium2.PdfiumError:
            fault = _DAMAGED
        if fault:
            faults.setdefault(fault, []).append(index + 1)
    return sheets, problems + [f"the PDF has {fault} on {_listed(pages)}" for fault, pages in faults.items()]


def _listed(pages: Sequence[int]) -> str:
    """As in "pages 1-3, 7"."""
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), key=lambda pair: pair[1] - pair[0])]
    names = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    more = " and more" if len(names) > MAX_LISTED else ""
    return f"page{'s' if len(pages) > 1 else ''} {', '.join(names[:MAX_LISTED])}{more}"


def _fault(page: pypdfium2.PdfPage, text: str) -> str | None:
    size = len("".join(text.split()))
    if size > MAX_STAMP:
        return _GARBLED if len(_UNMAPPED.findall(text)) > size / 2 else None
    width, height = page.get_size()
    images = list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum(box.width * box.height for box in (Box(*image.get_bounds()) for image in images))
    if covered > (0.8 if size else 0.5) * width * height:
        return _SCANNED
    if not size and sum(math.prod(image.get_px_size()) for image in images) > MIN_SCAN_PIXELS:
        return _SCANNED
    return _DRAWN if not size and raw.FPDFPage_CountObjects(page) > MIN_DRAWN_OBJECTS else None


def _characters(textpage: pypdfium2.PdfTextPage) -> str:
    """The text, with each character at the index that PDFium has for it."""
    text, count = str(textpage.get_text_range()), textpage.count_chars()
    if len(text) != count:
        text = "".join(chr(min(raw.FPDFText_GetUnicode(textpage, index), 0x10FFFF)) for index in range(count))
    return text.replace("\ufffe", HYPHEN)


def _words(textpage: pypdfium2.PdfTextPage, text: str) -> Iterator[Word]:
    """A call to PDFium for each character would be slow, so only the ends of a word are looked at, if they agree."""
    handle, styles = textpage.raw, dict[bytes, _Style]()
    x, y, first, last = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF(), raw.FS_RECTF()

    def owner(index: int) -> bytes:
        return bytes(raw.FPDFText_GetTextObject(handle, index))  # The address of what draws it.

    for found in _WORD.finditer(text):
        start, end = found.span()
        key = owner(start)
        if end - start == 1 or key == owner(end - 1):
            pieces = [(key, end - start)]
        else:
            pieces = [(key, len(list(run))) for key, run in groupby(range(start, end), owner)]
        for key, length in pieces:
            font, cos, sin = styles.get(key) or styles.setdefault(key, _style(handle, start))
            raw.FPDFText_GetCharOrigin(handle, start, x, y)
            raw.FPDFText_GetLooseCharBox(handle, start, first)
            raw.FPDFText_GetLooseCharBox(handle, start + length - 1, last)
            # Measured along the text and across it, so that a turned page reads like any other.
            ends = (
                first.left * cos + first.bottom * sin,
                first.right * cos + first.top * sin,
                last.left * cos + last.bottom * sin,
                last.right * cos + last.top * sin,
            )
            baseline = y.value * cos - x.value * sin
            space = text[start - 1] if start and text[start - 1].isspace() else ""
            yield Word(text[start : start + length], min(ends), max(ends), baseline, font, space, cos > 0.99)
            start += length


def _style(textpage: Any, index: int) -> _Style:
    matrix, buffer = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
    raw.FPDFText_GetMatrix(textpage, index, matrix)
    raw.FPDFText_GetFontInfo(textpage, index, buffer, len(buffer), None)
    name, scale = buffer.value.decode("latin-1"), math.hypot(matrix.a, matrix.b) or 1
    size = abs(raw.FPDFText_GetFontSize(textpage, index) * (matrix.a * matrix.d - matrix.b * matrix.c)) / scale
    font = Font(max(1, round(size, 1)), bool(_BOLD.search(name)), bool(_MONOSPACED.search(name)))
    return _Style(font, matrix.a / scale, matrix.b / scale)


def _shapes(page: pypdfium2.PdfPage) -> tuple[list[Box], list[Box]]:
    """The level and upright lines, and the small dots that may be bullets."""
    paths = list(islice(page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1), MAX_SHAPES + 1))
    rules, dots = [], []
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    for path in paths if len(paths) <= MAX_SHAPES else ():
        box = Box(*path.get_bounds())
        raw.FPDFPath_GetDrawMode(path, fill, stroke)
        if THIN < box.width < 8 and abs(box.width - box.height) < 0.5:
            dots.append(box)
        elif min(box.width, box.height) <= THIN:
            rules.append(box)
        elif stroke.value:
            rules += (edge for edge in _edges(path) if min(edge.width, edge.height) < 0.5)
    return [rule for rule in rules if max(rule.width, rule.height) > 2 * THIN][:MAX_SHAPES], dots


def _edges(path: pypdfium2.PdfObject) -> Iterator[Box]:
    matrix, x, y, points = path.get_matrix(), ctypes.c_float(), ctypes.c_float(), []
    for index in range(min(raw.FPDFPath_CountSegments(path), MAX_SHAPES)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((raw.FPDFPathSegment_GetType(segment), *matrix.on_point(x.value, y.value)))
    for (_, x1, y1), (kind, x2, y2) in pairwise(points):
        if kind == raw.FPDF_SEGMENT_LINETO:
            yield Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))


def _links(pdf: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[tuple[Box, str]]:
    position, link, area = ctypes.c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    buffer = ctypes.create_string_buffer(4096)
    while raw.FPDFLink_Enumerate(page, position, ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        size = raw.FPDFAction_GetURIPath(pdf, action, buffer, len(buffer)) if action else 0
        if 1 < size <= len(buffer) and raw.FPDFLink_GetAnnotRect(link, area):
            (left, right), (bottom, top) = sorted((area.left, area.right)), sorted((area.bottom, area.top))
            yield Box(left, bottom, right, top), buffer.value.decode(errors="replace")
