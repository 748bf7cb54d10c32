"""Media types: guessed from a URL's extension, or sniffed from a response."""

import io
import re
import zipfile
from functools import lru_cache

PDF = "application/pdf"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
ODT = "application/vnd.oasis.opendocument.text"
ODS = "application/vnd.oasis.opendocument.spreadsheet"
ODP = "application/vnd.oasis.opendocument.presentation"
EPUB = "application/epub+zip"
MARKDOWN = "text/markdown"
RTF = "application/rtf"
OLE = "application/x-ole-storage"  # The container of .doc, .xls and .ppt, and of newer files that have a password.
ZIP = "application/zip"

OFFICE = {DOCX: "docx", XLSX: "xlsx", PPTX: "pptx", ODT: "odt", ODS: "ods", ODP: "odp"}
DOCUMENTS = frozenset({PDF, EPUB, *OFFICE})  # The binary formats whose text is read.
MAX_ZIP_MEMBERS = 10_000
HEAD_SIZE = 1024  # The bytes at the start of a file that show its type.

_IMAGE_EXTENSIONS = frozenset("avif bmp gif heic ico jpeg jpg png psd svg svgz tif tiff webp".split())
_RECORDING_EXTENSIONS = frozenset(
    "3gp aac avi flac flv m4a m4v mkv mov mp3 mp4 mpeg mpg oga ogg ogv opus wav webm wma wmv".split()
)
_MEDIA_EXTENSIONS = (_IMAGE_EXTENSIONS | _RECORDING_EXTENSIONS).union(
    "7z apk bz2 cab deb dmg exe gz img iso jar msi pkg rar rpm tar tbz2 tgz txz whl xz zip zst "
    "eot otf ttf woff woff2".split()
)
_MEDIA_TYPE = re.compile(
    r"(?:image|video|audio|font)/|application/(?:x-)?(?:zip|gzip|tar|7z|rar|bzip|xz|zstd|msdownload|iso9660|java-arch)"
)
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype\s+html|html|head|body|script|title|meta|div|table|h1|p|a|b|br|!--)[\s>]", re.I
)
_UNKNOWN = ("", "application/octet-stream", "application/unknown", "unknown/unknown", "binary/octet-stream", "*/*")
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_ZIP_START = b"PK\x03\x04"
_SIGNATURES = {
    b"%PDF-": PDF,
    _ZIP_START: ZIP,
    b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": OLE,
    b"{\\rtf": RTF,
    b"\x89PNG\r\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
}
_SIGNATURE = re.compile(b"|".join(map(re.escape, _SIGNATURES)))
_LATE_PDF = re.compile(rb"%PDF-\d\.\d\s.{0,200}?\d+ \d+ obj", re.DOTALL)
_NEVER_TEXT = re.compile(
    r"application/(?:(?:x-)?(?:pdf|zip|epub|download|force-download)|msword|vnd\.(?:ms-[ewp]|openxml|oasis\.opendoc))"
)
_MAIN_PARTS = {
    "word/document.xml": DOCX,
    "word/document2.xml": DOCX,
    "xl/workbook.xml": XLSX,
    "ppt/presentation.xml": PPTX,
    "META-INF/container.xml": EPUB,
}
_DOCUMENT_START = re.compile(
    rb"%PDF-|PK\x03\x04.{26}(?:mimetype|\[Content_Types]|(?:_rels|docProps|customXml|word|xl|ppt|Configurations2)/)",
    re.DOTALL,
)
_DOCUMENT_EXTENSIONS = (".pdf", ".epub", *(f".{extension}" for extension in OFFICE.values()))
_MARKDOWN_URL = re.compile(r"[^?#]*(?:\.md|\.markdown|/llms(?:-full)?\.txt)(?:[?#]|$)", re.IGNORECASE)


@lru_cache(maxsize=256)
def essence(content_type: str) -> str:
    """The type without its parameters: `text/html` for `text/html; charset=utf-8`."""
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def has_media_extension(path: str) -> bool:
    """Whether a path names an image, a recording, a font or an archive. `/wiki/File:Cat.jpg` is a page."""
    name = path.rpartition("/")[2]
    _, dot, extension = name.rpartition(".")
    return bool(dot) and extension.lower() in _MEDIA_EXTENSIONS and ":" not in name


def has_image_extension(path: str) -> bool:
    return has_media_extension(path) and path.rpartition(".")[2].lower() in _IMAGE_EXTENSIONS


def has_recording_extension(path: str) -> bool:
    return has_media_extension(path) and path.rpartition(".")[2].lower() in _RECORDING_EXTENSIONS


def is_recording(content_type: str, path: str, is_played: bool) -> bool:
    """Whether a response is sound or video, going by its head. `is_played` if a page gives it to a player."""
    kind = essence(content_type)
    return kind.startswith(("audio/", "video/")) or (not is_html(kind) and (is_played or has_recording_extension(path)))


def is_media_type(content_type: str) -> bool:
    return _MEDIA_TYPE.match(essence(content_type)) is not None


def has_document_extension(path: str) -> bool:
    return path.lower().endswith(_DOCUMENT_EXTENSIONS)


def starts_like_document(head: bytes) -> bool:
    """Whether what is sent as an archive may be a document, going by its first bytes."""
    return _DOCUMENT_START.match(head) is not None


def sniff(content_type: str, body: bytes, url: str = "") -> str:
    """The media type that the bytes show, else the declared one. `url` tells Markdown from other plain text."""
    declared = essence(content_type)
    if signature := _SIGNATURE.match(body):
        shown = _SIGNATURES[signature[0]]
        return _zip_type(body, declared) if shown == ZIP else shown
    if body.find(b"%PDF-", 0, HEAD_SIZE) > 0 and _is_late_pdf(body, declared):
        return PDF
    if declared in _UNKNOWN or (body and _NEVER_TEXT.match(declared)):
        head = body[:HEAD_SIZE]
        if _HTML_START.match(head) or (head.lstrip().startswith(b"<?xml") and b"<html" in head):
            return "text/html"
        if _BINARY.search(head):
            return "application/octet-stream" if declared in _UNKNOWN else declared
        declared = "text/plain"
    if declared == "text/x-markdown" or (declared == "text/plain" and _MARKDOWN_URL.match(url)):
        return MARKDOWN
    return declared


def _is_late_pdf(body: bytes, declared: str) -> bool:
    """Whether it is a PDF after some junk, such as a script's warning, and not a page about PDF."""
    is_whole = declared == PDF or body[-HEAD_SIZE:].rstrip().endswith(b"%%EOF")
    return is_whole and _LATE_PDF.search(body, endpos=2 * HEAD_SIZE) is not None


def has_too_many_members(archive: bytes) -> bool:
    """Listing the members of a zip file is slow, and this is not."""
    return archive.count(b"PK\x01\x02") > MAX_ZIP_MEMBERS


def _zip_type(body: bytes, declared: str) -> str:
    # OpenDocument and EPUB begin with their type. A template's or a master document's has a suffix.
    if stated := next((kind for kind in (ODT, ODS, ODP, EPUB) if b"mimetype" + kind.encode() in body[:200]), None):
        return stated
    try:
        if not has_too_many_members(body):
            with zipfile.ZipFile(io.BytesIO(body)) as archive:
                if kind := _type_by_members(archive):
                    return kind
    except Exception:  # However it is damaged, the reader of its format will say so.
        pass
    return ZIP if declared in _UNKNOWN or is_text(declared) or declared == PDF else declared


def _type_by_members(archive: zipfile.ZipFile) -> str | None:
    names = set(archive.namelist())
    if {"mimetype", "content.xml"} <= names and archive.getinfo("mimetype").compress_type <= zipfile.ZIP_DEFLATED:
        with archive.open("mimetype") as member:
            stated = member.read(100).decode("latin-1")
        return next((kind for kind in (ODT, ODS, ODP) if stated.startswith(kind)), None)
    return next((kind for name, kind in _MAIN_PARTS.items() if name in names), None)


def is_html(media_type: str) -> bool:
    return media_type in ("text/html", "application/xhtml+xml")


def is_text(media_type: str) -> bool:
    return media_type.startswith("text/") or media_type.endswith(("json", "xml", "javascript"))
