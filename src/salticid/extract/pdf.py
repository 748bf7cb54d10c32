"""The text and metadata of a PDF file."""

import re
import threading
from contextlib import closing

import pypdfium2

_PDFIUM_LOCK = threading.Lock()  # PDFium isn't thread-safe, even across documents.
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]")  # What PDFium leaves where it joined a hyphenated word.


def read_pdf(data: bytes) -> tuple[list[str], dict[str, str]]:
    """The text of each page, and the entries of the information dictionary."""
    try:
        with _PDFIUM_LOCK, pypdfium2.PdfDocument(data) as pdf:
            return [_text(page) for page in pdf], {
                key: _entry(pdf, key) for key in ("Title", "Author", "Subject", "CreationDate")
            }
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        raise ValueError(f"the PDF is {'encrypted' if locked else 'damaged'}: {error}") from error


def _text(page: pypdfium2.PdfPage) -> str:
    with closing(page), closing(page.get_textpage()) as text:
        return _LINE_END_HYPHEN.sub("", text.get_text_range())


def _entry(pdf: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return " ".join(pdf.get_metadata_value(key).split())
    except UnicodeDecodeError:
        return ""
