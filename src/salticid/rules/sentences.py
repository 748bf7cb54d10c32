"""Splits text into sentences: at line breaks, tabs, and stops that are no abbreviation's. Also joins wrapped lines."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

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
