"""From a file's bytes to a `Document`. A format's libraries load only when it is first met."""

import re

from salticid.extract.dates import iso_date
from salticid.extract.document import Document
from salticid.extract.documents.converted import Converted, Unreadable
from salticid.extract.extract import blocks_of
from salticid.extract.language import language_of
from salticid.extract.links import link_resolver
from salticid.extract.nodes import parse
from salticid.web import media

# What programs write when the author gave nothing.
_PLACEHOLDER = re.compile(
    r"\(?(?:untitled|anonymous|unspecified|unknown|openpyxl|python-docx)\)?"
    r"|PowerPoint Presentation|Microsoft (?:Word|PowerPoint) - .*",
    re.I,
)
_LONGEST_LABEL = 15
_NOT_READ = {
    media.OLE: "the file is in an old binary format of Office (.doc, .xls, .ppt), which is not read",
    media.RTF: "the file is RTF, which is not read",
}
_ENCRYPTED_OFFICE = "EncryptedPackage".encode("utf-16-le")  # With a password, Office wraps its zip in the old format.


def from_file(data: bytes, media_type: str, url: str, max_nesting: int, language: str | None = None) -> Document:
    """`media_type` is what `media.sniff` says. Whatever can't be read is told in the document's `error`."""
    try:
        converted = convert(data, media_type, max_nesting)
    except Unreadable as error:
        return Document(error=str(error))
    return _document(converted, url, language, titled_by_heading=media_type not in (media.XLSX, media.ODS))


def from_markdown(text: str, url: str, max_nesting: int, language: str | None = None) -> Document:
    from salticid.extract.documents import markdown

    return _document(markdown.convert(text, max_nesting), url, language)


def convert(data: bytes, media_type: str, max_nesting: int) -> Converted:
    if not data:
        raise Unreadable("the file is empty")
    if media_type == media.PDF:
        from salticid.extract.documents import pdf

        return pdf.convert(data)
    if media_type == media.EPUB:
        from salticid.extract.documents import epub

        return epub.convert(data, max_nesting)
    if media_type in media.OFFICE:
        from salticid.extract.documents import office

        return office.convert(data, media.OFFICE[media_type])
    if media_type == media.ZIP:
        from salticid.extract.documents.package import Package

        Package(data)  # If it is damaged, it may have been a document.
    if media_type == media.OLE and _ENCRYPTED_OFFICE in data:
        raise Unreadable("the file is encrypted")
    raise Unreadable(_NOT_READ.get(media_type, f"no text is read from files of type {media_type}"))


def _document(converted: Converted, url: str, language: str | None, titled_by_heading: bool = True) -> Document:
    blocks = blocks_of(converted.html, link_resolver(parse(""), url))
    headings = (block.text for block in blocks if block.kind == "heading" and titled_by_heading)
    title = _stated(converted.title) or next(headings, None)
    # The labels and numbers in a table would mislead the guess of the language.
    cells = (cell for block in blocks if block.kind != "code" for cell in re.split("[\t\n]", block.text))
    prose = " ".join(cell for cell in cells if len(cell) > _LONGEST_LABEL)
    return Document(
        tuple(blocks),
        title=title,
        headline=title,
        author=_stated(converted.author),
        date=iso_date(converted.date),
        description=_stated(converted.description),
        language=language_of(prose, converted.language or None, language),
        error="; ".join(dict.fromkeys(converted.problems)) or None,
    )


def _stated(value: str) -> str | None:
    value = " ".join(value.split())
    return value if value and not _PLACEHOLDER.fullmatch(value) else None
