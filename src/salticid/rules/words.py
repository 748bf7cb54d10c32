"""What a word is, and when two words are the same."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import chain

APOSTROPHES = "'’"
INVISIBLE = "\u00ad\u200c\u200d\u2060\ufeff"  # Soft hyphens and joiners. Inside a word they are as if not there.

_VISIBLE_ONLY = dict.fromkeys(map(ord, INVISIBLE))


def ranges(belongs: Callable[[str], bool], codes: Iterable[int]) -> list[list[int]]:
    """The first and last code point of each run of characters that belong."""
    runs: list[list[int]] = []
    for code in map(ord, filter(belongs, map(chr, codes))):
        if runs and runs[-1][1] == code - 1:
            runs[-1][1] = code
        else:
            runs.append([code, code])
    return runs


def is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def _marks(codes: Iterable[int]) -> str:
    return "[" + "".join(f"{chr(first)}-{chr(last)}" for first, last in ranges(is_mark, codes)) + "]"


# `\w` leaves out accents and vowel signs. Those past U+FFFF are slow to test, so they are tested only there.
_FAR_MARKS = _marks(chain(range(0x10000, 0x1F000), range(0xE0100, 0xE01F0)))
_MARK = rf"{_marks(range(0x300, 0x10000))}|(?=[^\0-\uffff]){_FAR_MARKS}"
_JOINT = rf"[{APOSTROPHES}]|[{INVISIBLE}]++|(?<=\d)[.,](?=\d)"
WORD = re.compile(rf"[^\W_]++(?:(?:{_MARK})[^\W_]*+|(?:{_JOINT})[^\W_]++)*+")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]++(?:(?:'|[.,](?<=[0-9].)(?=[0-9]))[A-Za-z0-9]++)*+")


def pattern_for(text: str) -> re.Pattern[str]:
    """`WORD`, or a quicker pattern that finds the same in this text."""
    return _ASCII_WORD if text.isascii() else WORD


def split(text: str) -> list[str]:
    return pattern_for(text).findall(text)


def fold(word: str) -> str:
    """The form in which words are compared."""
    if word.isascii():
        return word.lower()
    folded = unicodedata.normalize("NFD", word.translate(_VISIBLE_ONLY)).casefold()
    # Turkish İ folds to an i with a second dot, which nobody types.
    return unicodedata.normalize("NFC", folded.replace("i\u0307", "i").replace("’", "'"))


def length(words: list[str]) -> int:
    """The characters of a sentence, with its words joined by single spaces."""
    joined = " ".join(words)
    return len(joined if joined.isascii() else unicodedata.normalize("NFC", joined.translate(_VISIBLE_ONLY)))
