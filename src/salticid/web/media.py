"""Media types: guessed from a URL's extension, or sniffed from a response."""

import re
from functools import lru_cache

_IMAGE_EXTENSIONS = frozenset("avif bmp gif heic ico jpeg jpg png psd svg svgz tif tiff webp".split())
_MEDIA_EXTENSIONS = _IMAGE_EXTENSIONS | frozenset(
    "3gp aac avi flac flv m4a m4v mkv mov mp3 mp4 mpeg mpg oga ogg ogv opus wav webm wma wmv "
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


def is_media_type(content_type: str) -> bool:
    return _MEDIA_TYPE.match(essence(content_type)) is not None


def sniff(content_type: str, body: bytes) -> str:
    """The declared media type or, if that is missing or generic, the one that the first bytes show."""
    declared = essence(content_type)
    if body.startswith(b"%PDF-"):
        return "application/pdf"
    if declared not in _UNKNOWN:
        return declared
    if _HTML_START.match(body[:1024]):
        return "text/html"
    return "application/octet-stream" if re.search(rb"[\x00-\x08\x0e-\x1a]", body[:1024]) else "text/plain"


def is_html(media_type: str) -> bool:
    return media_type in ("text/html", "application/xhtml+xml")


def is_text(media_type: str) -> bool:
    return media_type.startswith("text/") or media_type.endswith(("json", "xml", "javascript"))
