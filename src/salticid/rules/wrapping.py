"""Plain text has line breaks where the line was full. This leaves only those that end something."""

import re
from itertools import pairwise

from salticid.rules.sentences import STOPS, WIDE_STOPS

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_ITEM = re.compile(r"(?:[-*+•◦‣▪–]|[0-9]{1,3}[.)]|[a-z]\))\s+")
_ALONE = re.compile(r"#{1,6}\s|\||[-=~_*`]{3,}$")  # A heading, a table's row, or a ruled line.
_QUOTED = re.compile(r"^[ \t]*>[> ]*", re.MULTILINE)
_STOP = re.compile(f"[{STOPS}{WIDE_STOPS}]")
_LIST = 10  # So many lines with no stop are a list, with an entry on each.
_NARROWEST = 50  # Characters: nobody wraps text at fewer.
_WIDEST = 132


def unwrap(text: str) -> str:
    """Join wrapped lines, giving one for each paragraph, heading, list item and table row, with tabs between cells."""
    text = _QUOTED.sub("", text) if ">" in text else text
    return "\n".join(map(_paragraph, _PARAGRAPH_BREAK.split(text)))


def _paragraph(paragraph: str) -> str:
    lines = list(map(str.strip, paragraph.split("\n")))
    if len(lines) >= _LIST and not _STOP.search(paragraph):
        return "\n".join(line.replace("|", "\t") for line in lines)
    full = 0.75 * max(_NARROWEST, *map(len, lines))
    pieces: list[str] = []
    was_alone = True
    for above, line in pairwise(["", *lines]):
        if not was_alone and line[:2].isalpha() and line[0].islower() and "\t" not in line:
            pieces += " ", line  # Most lines, so this is for speed alone.
            continue
        item, alone = _ITEM.match(line), "\t" in line or _ALONE.match(line)
        # A short line above a capital was ended on purpose, as a heading is.
        fresh = line[:1].isupper() and not full <= len(above) + len(line.partition(" ")[0]) <= _WIDEST
        pieces.append("\n" if item or alone or was_alone or fresh else " ")
        if alone:
            line = line.replace("|", "\t") if line[0] == "|" else line.lstrip("#")
        pieces.append(line[item.end() :] if item else line)
        was_alone = bool(alone)
    return "".join(pieces[1:])
