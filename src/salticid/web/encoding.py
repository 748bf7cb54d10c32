"""Turns bytes into text: pages as a browser does, and users' files in whichever encoding they were saved."""

import html
import re

from frostwork import encoding as whatwg

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE | re.ASCII)
_XML_ONLY_SYNTAX = re.compile(
    r"""<!--.*?(?:-->|\Z)|<!\[CDATA\[(?P<text>.*?)(?:\]\]>|\Z)"""
    r"""|(?P<tag><(?P<name>[a-zA-Z][\w:.-]*+)(?:[^<>"'/]++|"[^<"]*+"|'[^<']*+')*+)/>"""
    r"""|<(?P<raw>script|style)\b.*?(?:</(?P=raw)|\Z)""",
    re.DOTALL,
)
_VOID_TAGS = frozenset("area base br col embed frame hr img input link meta param source track wbr".split())

# In a list of URLs or a file of settings, a few accented letters are too little to tell legacy encodings apart.
UNICODE_OR_WESTERN = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
UNICODE_OR_LEGACY = (
    *UNICODE_OR_WESTERN,
    *"cp874 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 cp866 koi8-r koi8-u".split(),
    *"iso8859-2 iso8859-5 iso8859-6 iso8859-7 cp932 euc-jp iso2022-jp-2 cp949 gb18030 big5hkscs".split(),
)


def sniff(body: bytes, content_type: str = "", *, markup: bool = True, url: str | None = None) -> str:
    """The WHATWG name of a response's encoding, in lower case. `url` helps the guess if nothing is declared.

    Without `markup`, a `<meta>` in the body is only text and declares nothing.
    """
    charset = _CHARSET.search(content_type)
    label = whatwg.resolve_label(charset[1]) if charset else None
    if not (label or markup):
        label = whatwg.autodetect_encoding(body, url=url)
    if body[-5:].lower() == b"<meta":  # frostwork 0.2.2 panics on a page that is cut off just there.
        body += b" "
    return whatwg.detect_encoding(body, label, url=url).lower()


def decode(body: bytes, name: str) -> str:
    """Decode a response with the encoding that `sniff` named. Invalid bytes become U+FFFD."""
    return whatwg.decode(body, name).removeprefix("\ufeff")


def utf8_html(body: bytes, name: str, media_type: str) -> bytes:
    """A page in the encoding `name` as UTF-8 that an HTML parser reads correctly, even if it is XHTML."""
    if media_type == "application/xhtml+xml":
        return _XML_ONLY_SYNTAX.sub(_as_html, decode(body, name)).encode()
    return body if name == "utf-8" else decode(body, name).encode()


def _as_html(match: re.Match[str]) -> str:
    """HTML takes `<script/>` for a start tag, which swallows the page, and CDATA for a comment."""
    if match["tag"] and match["name"].lower() not in _VOID_TAGS:
        return f"{match['tag']}></{match['name']}>"
    return match[0] if match["text"] is None else html.escape(match["text"], quote=False)


def codec_of(name: str) -> str:
    """Python's codec for an encoding that `sniff` named."""
    return whatwg.codec_name(name) or "utf-8"


def file_codec(data: bytes, candidates: tuple[str, ...] = UNICODE_OR_WESTERN) -> str:
    """Python's codec for a user's file, or for a part of one."""
    if data.isascii() and b"\0" not in data and b"\x1b$" not in data:  # Spares most commands 0.1 s of loading chardet.
        return "ascii"
    import chardet

    found = chardet.detect(data, max_bytes=len(data), include_encodings=candidates, compat_names=False)
    return found["encoding"] or "utf-8"


def decode_file(data: bytes) -> str:
    """The text of a whole file that a person may have edited."""
    return data.decode(file_codec(data), "replace")
