"""The lines of a text file, however it was saved."""

import codecs
import io
import re
import unicodedata
from collections.abc import Iterator
from typing import IO

from salticid.errors import UsageError

_LONGEST_LINE = 1 << 20
_INVISIBLE = re.compile("[\ufeff\u200b\u2060\x1a]")
_BINARY = {
    b"PK\x03\x04": "a spreadsheet or a ZIP file",
    b"\xd0\xcf\x11\xe0": "a spreadsheet",
    b"\x1f\x8b": "compressed",
}
_BINARY |= {b"{\\rtf": "rich text", b"SQLite format": "a database", b"%PDF-": "a PDF"}


def numbered_lines(stream: IO[bytes], name: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, read as they are needed."""
    buffered = io.BufferedReader(stream)  # type: ignore[type-var]
    start = buffered.peek(64)
    text = io.TextIOWrapper(buffered, unicode_encoding(start, name), "salticid-windows", newline=None)
    for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), 1):
        if len(line) == _LONGEST_LINE or "\0" in line:
            raise UsageError(f"{name}, line {number}: this is not a line of text.")
        if not line.isascii() or "\x1a" in line:
            line = unicodedata.normalize("NFC", _INVISIBLE.sub("", line)).replace("\xa0", " ")
        if line.strip():
            yield number, line.rstrip("\n")


def unicode_encoding(start: bytes, name: str) -> str:
    """Which encoding a file that starts so has, if it is one of Unicode's. Refuses what is plainly no text."""
    for magic, kind in _BINARY.items():
        if start.startswith(magic):
            raise UsageError(f"{name} is {kind}. Save it as plain text or CSV.")
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in start[:2]:
        return "utf-16be" if start[0] == 0 else "utf-16le"
    return "utf-8"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """What is not UTF-8 most likely comes from Excel or Notepad."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("salticid-windows", _as_windows_1252)
