"""Files of running text, in whichever encoding they were saved."""

import codecs
import os
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from io import IncrementalNewlineDecoder

from salticid.errors import UsageError
from salticid.inputs.lines import unicode_encoding
from salticid.web import encoding

STANDARD_INPUT = "-"
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")  # Left in what was saved from a terminal.
_BLOCK = 4 << 20  # Bytes. The first block tells the encoding.


def blocks(path: str | os.PathLike[str]) -> Iterator[str]:
    """The text, a few megabytes at a time, with `\\n` for every kind of line end."""
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else open(path, "rb") as stream:
            data = stream.read(_BLOCK)
            decoder = IncrementalNewlineDecoder(_decoder(data, str(path)), translate=True)
            while data:
                following = stream.read(_BLOCK)
                text = decoder.decode(data, final=not following)
                if "\0" in text:
                    raise UsageError(f"{path} is not a text file: it has a NUL byte.")
                text = text.replace("\ufeff", "").replace("\x1a", "")
                yield _COLOUR.sub("", text) if "\x1b" in text else text
                data = following
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


def read(path: str | os.PathLike[str], most: int) -> str:
    text = ""
    for block in blocks(path):
        if len(text := text + block) > most:
            raise UsageError(f"{path} has more than {most:,} characters, which is the limit.")
    return text


def _decoder(start: bytes, name: str) -> codecs.IncrementalDecoder:
    codec = unicode_encoding(start, name)
    if codec == "utf-8":
        codec = encoding.codec_of(encoding.sniff(start, markup=False))
    return codecs.getincrementaldecoder(codec)("salticid-windows" if codec == "utf-8" else "replace")
