"""A document's character encoding, found as a browser finds it (HTML, section 13.2.3.2)."""

import codecs
import re
from functools import lru_cache

import webencodings

# A browser prescans 1,024 bytes, but starts over if its parser meets a declaration later.
_DECLARATION_WINDOW = 64 * 1024
_DETECTION_WINDOW = 256 * 1024

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}
# The web means the wide variants of these.
_CODECS = {"gbk": "gb18030", "shift_jis": "cp932", "euc-kr": "cp949", "big5": "big5hkscs", "euc-jp": "euc_jis_2004"}
_DECLARED_AS = {"utf-16le": "utf-8", "utf-16be": "utf-8", "x-user-defined": "windows-1252"}

_MARKUP = re.compile(rb"<(?:(!--)|(meta)[\s/]|/?[a-z][^\s>]*|([!/?]))", re.IGNORECASE)
_ATTRIBUTE = re.compile(rb"""[\s/]*+([^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|([^\s>]*+)))?""")
_CHARSET = re.compile(r"""charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;"'][^\s;]*))""", re.IGNORECASE)
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([^"']+)""")


def sniff(body: bytes, content_type: str = "", *, markup: bool = True, tld: str = "") -> str:
    """The name of the encoding. `tld` is a hint for when nothing is declared."""
    for mark, name in _MARKS.items():
        if body.startswith(mark):
            return name
    return _charset_in(content_type) or (markup and declared(body)) or _detect(body, tld)


def decode(body: bytes, name: str) -> str:
    errors = "salticid-c1" if name.startswith("windows-") else "replace"
    return body.decode(codec_of(name), errors).removeprefix("\ufeff")


def codec_of(name: str) -> str:
    """Python's codec for one of the web's encodings."""
    return _CODECS.get(name) or str(webencodings.lookup(name).codec_info.name)


def declared(body: bytes) -> str | None:
    """The encoding that a `<meta>`, or else an XML declaration, names."""
    head = body[:_DECLARATION_WINDOW]
    # A site's pages mostly start alike, up to the end of the declaration.
    start = body[: body.find(b">", body.find(b"charset", 0, 1024), 1024) + 1]
    name = _prescan_cached(start) or _prescan(head)
    if name is None and (match := _XML_DECLARATION.match(head)):
        name = _name_of(match[1].decode("latin-1"))
    return _DECLARED_AS.get(name, name) if name else None


def _prescan(head: bytes) -> str | None:
    position = 0
    last_mention = head.lower().rfind(b"charset")
    while position <= last_mention and (match := _MARKUP.search(head, position)):
        comment, meta, other = match.groups()
        if comment or other:
            position = head.find(b"-->" if comment else b">", match.start() + 2)
            if position < 0:
                return None
            continue
        attributes, position = _attributes(head, match.end())
        if meta and position < len(head) and (name := _named_by(attributes)):
            return name
    return None


_prescan_cached = lru_cache(maxsize=256)(_prescan)


def _attributes(head: bytes, position: int) -> tuple[dict[bytes, str], int]:
    found: dict[bytes, str] = {}
    while match := _ATTRIBUTE.match(head, position):
        found.setdefault(match[1].lower(), (match[2] or match[3] or match[4] or b"").decode("latin-1"))
        position = match.end()
    return found, position


def _named_by(meta: dict[bytes, str]) -> str | None:
    if b"charset" in meta:
        return _name_of(meta[b"charset"])
    if meta.get(b"http-equiv", "").lower() == "content-type":
        return _charset_in(meta.get(b"content", ""))
    return None


def _charset_in(content_type: str) -> str | None:
    match = _CHARSET.search(content_type)
    return _name_of(match[1] or match[2] or match[3] or "") if match else None


@lru_cache(maxsize=256)
def _name_of(label: str) -> str | None:
    try:
        encoding = webencodings.lookup(label)
        b"a".decode(codec_of(encoding.name), "replace")
    except (LookupError, AttributeError, ValueError):
        return None
    return str(encoding.name)


def _detect(body: bytes, tld: str) -> str:
    if body.isascii() and b"\x1b$" not in body:
        return "utf-8"
    try:
        if not codecs.getincrementaldecoder("utf-8")().decode(body).isascii():  # A cut last character is fine.
            return "utf-8"
    except UnicodeDecodeError:
        if _is_damaged_utf8(body):
            return "utf-8"
    from chardetng_py import EncodingDetector

    start = re.search(rb"[\x1b\x80-\xff]", body)
    offset = max(0, start.start() - 16) if start else 0
    detector = EncodingDetector()
    detector.feed(body[offset : offset + _DETECTION_WINDOW], last=len(body) <= offset + _DETECTION_WINDOW)
    hint = tld.lower().encode() if tld.isascii() and tld.isalpha() else None
    return _name_of(detector.guess(tld=hint, allow_utf8=False)) or "windows-1252"


def _is_damaged_utf8(body: bytes) -> bool:
    """A few stray bytes among many well-formed characters do not make another encoding."""
    text = body[:_DETECTION_WINDOW].decode("utf-8", "replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return text.count("\ufffd") * 10 < beyond_ascii


def _keep_c1_controls(error: UnicodeError) -> tuple[str, int]:
    """Python leaves a few bytes of the Windows code pages undefined; the web maps them to C1 controls."""
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start]
    return chr(byte) if byte < 0xA0 else "\ufffd", error.start + 1


codecs.register_error("salticid-c1", _keep_c1_controls)
