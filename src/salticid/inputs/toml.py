"""Reads a user's TOML file. The caller checks its keys."""

import os
import tomllib
import unicodedata
from typing import Any

from salticid.errors import UsageError
from salticid.inputs import text_files

_LONGEST = 1 << 20  # Characters.


def read(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Raises `UsageError`, which names the file, if it is missing, too long, empty or not TOML."""
    return parse(text_of(path), path)


def text_of(path: str | os.PathLike[str]) -> str:
    """The file's text, with plain spaces for the non-breaking ones that come with a pasted example."""
    text = unicodedata.normalize("NFC", text_files.read(path, _LONGEST)).replace("\xa0", " ")
    if not text.strip():
        raise UsageError(f"{path} is empty.")
    return text


def parse(text: str, path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path} cannot be read as TOML: {error}.") from None
