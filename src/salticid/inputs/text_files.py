"""Reads users' text files, whole, in blocks or by lines. Every fault is a `UsageError` that names the file."""

import codecs
import io
import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import nullcontext
from typing import IO

from salticid.errors import UsageError
from salticid.web.encoding import UNICODE_OR_LEGACY, UNICODE_OR_WESTERN, file_codec

STANDARD_INPUT = "-"
_BLOCK = 4 << 20  # Bytes.
_LONGEST_LINE = 1 << 20
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_ZERO_WIDTH = re.compile("[\u200b\u2060]")
_BINARY_FORMATS = {
    b"PK\x03\x04": "a spreadsheet or a ZIP file",
    b"\xd0\xcf\x11\xe0": "a spreadsheet",
    b"\x1f\x8b": "compressed",
    b"{\\rtf": "rich text",
    b"SQLite format": "a database",
    b"%PDF-": "a PDF",
}


def read(path: str | os.PathLike[str], most: int) -> str:
    """The whole text, which may have `most` characters."""
    text = ""
    for block in blocks(path):
        if len(text := text + block) > most:
            raise UsageError(f"{path} has more than {most:,} characters, which is the limit.")
    return text


def blocks(path: str | os.PathLike[str]) -> Iterator[str]:
    """The text, a few megabytes at a time, with `\\n` for every kind of line end."""
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else open(path, "rb") as stream:
            for text in _decode(stream, str(path), UNICODE_OR_LEGACY):
                if "\0" in text:
                    raise UsageError(f"{path} is not a text file: it has a NUL byte.")
                yield _TERMINAL_COLOUR.sub("", text)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


def numbered_lines(stream: IO[bytes], name: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, without the invisible characters that come with pasted text."""
    for number, line in enumerate(_lines(_decode(stream, name, UNICODE_OR_WESTERN)), 1):
        if len(line) >= _LONGEST_LINE or "\0" in line:
            raise UsageError(f"{name}, line {number}: this is not a line of text.")
        if not line.isascii():
            line = unicodedata.normalize("NFC", _ZERO_WIDTH.sub("", line)).replace("\xa0", " ")
        if line.strip():
            yield number, line


def _lines(texts: Iterator[str]) -> Iterator[str]:
    rest = ""
    for text in texts:
        *lines, rest = (rest + text).split("\n")
        yield from lines
        if len(rest) >= _LONGEST_LINE:  # The caller refuses it, so don't fill memory with more of it.
            break
    yield rest


def _decode(stream: IO[bytes], name: str, candidates: tuple[str, ...]) -> Iterator[str]:
    data = stream.read(_BLOCK)
    for magic, kind in _BINARY_FORMATS.items():
        if data.startswith(magic):
            raise UsageError(f"{name} is {kind}. Save it as plain text or CSV.")
    codec, newlines = "ascii", io.IncrementalNewlineDecoder(None, translate=True)
    while data:
        following = stream.read(_BLOCK)
        if codec == "ascii":  # The first block that is more than ASCII tells the encoding.
            codec = file_codec(data, candidates)
            decoder = codecs.getincrementaldecoder(codec)("replace")
        text = newlines.decode(decoder.decode(data, not following), not following)
        yield text.replace("\ufeff", "").replace("\x1a", "")  # Joining files on Windows leaves both behind.
        data = following
