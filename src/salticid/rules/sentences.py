"""Splits text into sentences: at line breaks, tabs, and stops that are no abbreviation's. Also joins wrapped lines."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice, pairwise

from salticid.rules import abbreviations, words

MAX_WORDS = 10_000  # A longer run of words is cut, since the work on a sentence can grow with its square.

BREAKS = "\n\r\t\v\f\x85\u2028\u2029"
SPACES = " \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"
STOPS = ".!?…‼⁇⁈⁉؟۔।॥։።။។"
WIDE_STOPS = "。！？｡"  # Their scripts put no space after them.
CLOSERS = "\"'’”“»«›)]}」』）*_"
WIDE_CLOSERS = "”’」』）"
REACH = 24  # How many characters around a stop are looked at: more than any abbreviation has.

_NOTE = r"\[[0-9]{1,3}\]"  # "It ended.[12] Then"
_END = re.compile(
    rf"[{BREAKS}{STOPS}{WIDE_STOPS}](?:(?<=[{BREAKS}])[{BREAKS}]*+"
    rf"|(?<=[{WIDE_STOPS}])[{WIDE_STOPS}{WIDE_CLOSERS}]*+"
    rf"|(?<![{STOPS}].)[{STOPS}]*+(?:[{re.escape(CLOSERS)}]|{_NOTE})*+(?P<gap>[{SPACES}]++))"
)
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_ITEM = re.compile(r"(?:[-*+•◦‣▪–]|[0-9]{1,3}[.)]|[a-z]\))\s+")
_ALONE = re.compile(r"#{1,6}\s|\||[-=~_*`]{3,}$")  # A heading, a table's row, or a ruled line.
_QUOTED = re.compile(r"^[ \t]*>[> ]*", re.MULTILINE)
_STOP = re.compile(f"[{STOPS}{WIDE_STOPS}]")
_LIST = 10  # So many lines with no stop are a list, with an entry on each.
_NARROWEST = 50  # Characters: nobody wraps text at fewer.
_WIDEST = 132


def split(text: str) -> list[str]:
    """The sentences as they are written. Some may have no words; those match no rule."""
    found = []
    start = 0
    for end in _END.finditer(text):
        if not end.lastgroup or _ends_sentence(text, end):
            found.append(text[start : end.end()])
            start = end.end()
    found.append(text[start:])
    if max(map(len, found)) > 2 * MAX_WORDS:
        return [piece for sentence in found for piece in _cut(sentence)]
    return found


def _ends_sentence(text: str, end: re.Match[str]) -> bool:
    at, following = end.start(), text[end.end() : end.end() + REACH]
    stop = text[at : end.start("gap")]
    if stop != ".":
        return (len(stop) == 1 and stop != "…") or not following[:1].islower()  # '"Stop!" he said', "well... maybe"
    before = text[max(0, at - REACH) : at]
    last = before[before.rfind(" ") + 1 :]
    if len(last) > 1 and last.isalnum() and last.isascii() and last.lower() not in abbreviations.ANY:
        return True  # Most sentences end so, so this is for speed alone.
    return not _is_abbreviation(last, following)


def _is_abbreviation(before: str, following: str) -> bool:
    start = len(before)
    while start and (before[start - 1].isalnum() or before[start - 1] in ".'’" or words.is_mark(before[start - 1])):
        start -= 1
    word = unicodedata.normalize("NFC", before[start:].lstrip(".'’"))
    if "." in word:  # "e.g", "U.S", "Ph.D", "m.in"
        return all(len(part) <= 2 and part.isalpha() for part in word.split("."))
    if len(word) == 1 and word.isupper():
        next_word, space, _ = following.replace(",", " ").partition(" ")
        return before[start - 1 : start] != "°" and not (space and next_word in abbreviations.OPENERS)
    folded = words.fold(word)
    return (
        word in abbreviations.ALWAYS
        or folded in abbreviations.ALWAYS
        or (following[:1].isdecimal() and folded in abbreviations.BEFORE_NUMBERS)
        or (following[:1].islower() and folded in abbreviations.BEFORE_LOWER_CASE)
    )


def _cut(sentence: str) -> Iterator[str]:
    start = 0
    for word in islice(words.WORD.finditer(sentence), MAX_WORDS, None, MAX_WORDS):
        yield sentence[start : word.start()]
        start = word.start()
    yield sentence[start:]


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
