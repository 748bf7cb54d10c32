"""Tokenizes, folds and stems words, so that search and topic models ignore case, accents and endings."""

import itertools
import re
import threading
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache

import Stemmer

VERSION = 1, Stemmer.version()

# Scripts that put no space between words, and Korean, whose words carry their particles.
_UNSPACED = (
    "\u0e01-\u0e2e\u0e30\u0e32\u0e33\u0e40-\u0e46\u0e81-\u0eae\u0eb0\u0eb2\u0eb3\u0ec0-\u0ec6\u1000-\u102a\u1780-\u17b3"
    "\u3005-\u3007\u3041-\u3096\u309d\u309e\u30a1-\u30fa\u30fc-\u30fe\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3"
    "\uf900-\ufaff\uff66-\uff9d\U00020000-\U000323af"
)
_INVISIBLE = "\u00ad\u200c\u200d\u2060\ufe00-\ufe0f"  # Soft hyphens, joiners and variants are no part of the spelling.
_PROGRAMMING_LANGUAGE = r"[A-Za-z](?:\+\+|#(?!\w))"  # C++ and C# are not C.
_ASCII_WORD = re.compile(rf"({_PROGRAMMING_LANGUAGE}|[A-Za-z0-9]+)")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_NOT_SPELLING = re.compile(f"[{_INVISIBLE} ]")
# The accents of Latin, Greek, Cyrillic, Hebrew and Arabic. Not that of й, nor other scripts' vowel marks.
_ACCENTS = re.compile("(?!(?<=и)\u0306)[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670]")
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_SAME_STEMMER = {"nb": "no", "nn": "no", "hr": "sr", "bs": "sr"}
_CACHE_SIZE = 1 << 16


def split(text: str) -> list[str]:
    """The words as they are written. In a script without spaces, each character is one."""
    return _pattern(text).findall(text)


def find(text: str) -> Iterator[re.Match[str]]:
    """The words that `split` gives, as matches with their positions."""
    return _pattern(text).finditer(text)


def cut(text: str) -> list[str]:
    """The whole text as gaps and words in turn, starting and ending with a gap."""
    return _pattern(text).split(text)


def is_unspaced(word: str) -> bool:
    return _IS_UNSPACED(word) is not None


@lru_cache(_CACHE_SIZE)
def fold(word: str) -> str:
    """The word in lower case and without accents."""
    return word.lower() if word.isascii() else _strip_accents(word) or word


def fold_text(text: str) -> str:
    """Folds a whole text, which is quicker than folding its words one by one."""
    return text.lower() if text.isascii() else _NOT_ASCII.sub(lambda run: _strip_accents(run[0]), text.lower())


@lru_cache(_CACHE_SIZE)
def _strip_accents(letters: str) -> str:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", _lower(letters)))
    return unicodedata.normalize("NFC", bare.translate(_PLAIN))


@cache
def stemmer(language: str | None) -> Callable[[str], str]:
    """From a word to its folded stem, given a code such as `en`. With no stemmer for the language, this is `fold`."""
    try:
        snowball = Stemmer.Stemmer(_SAME_STEMMER.get(language or "", language or ""), 0)
    except (KeyError, UnicodeError):
        return fold
    lock = threading.Lock()  # A stemmer keeps the word that it is working on.

    @lru_cache(_CACHE_SIZE)
    def stem(word: str) -> str:
        with lock:  # Accents go last, since the endings of many languages have them.
            return fold(snowball.stemWord(_lower(word)) or word)

    return stem


def stemmed_as(language: str | None) -> str:
    """The language to stem a text in: its own, or English if that is unknown or has no stemmer."""
    return language if language and stemmer(language) is not fold else "en"


def terms(text: str, language: str | None) -> list[str]:
    """The stems of a text, for a bag of words. Characters of a script without spaces come in overlapping pairs."""
    stem = stemmer(language)
    if not _has_unspaced(text):
        return list(map(stem, split(text)))
    found: list[str] = []
    for run in _runs(text):
        found += [one + other for one, other in itertools.pairwise(map(fold, run))] or [stem(run[0])]
    return found


def _runs(text: str) -> Iterator[list[str]]:
    """Each word alone, but the characters of a script without spaces together."""
    run: list[str] = []
    end = 0
    for match in find(text):
        if run and not (match.start() == end and is_unspaced(match[0]) and is_unspaced(run[-1])):
            yield run
            run = []
        run.append(match[0])
        end = match.end()
    if run:
        yield run


def _has_unspaced(text: str) -> bool:
    return not text.isascii() and re.search(f"[{_UNSPACED}]", text) is not None


def _lower(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word.lower()
    return _NOT_SPELLING.sub("", unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", word).casefold()))


def _pattern(text: str) -> re.Pattern[str]:
    return _ASCII_WORD if text.isascii() else _any_word()


@cache
def _any_word() -> re.Pattern[str]:
    # Python's \w leaves out combining marks, which are half of the letters of Hindi.
    marks = "".join(mark for mark in map(chr, range(0x300, 0x3100)) if unicodedata.category(mark) in ("Mn", "Mc"))
    marks = f"[{marks}\uff9e\uff9f{_INVISIBLE}]"
    letter = rf"[^\W_{_UNSPACED}]"
    word = rf"{letter}++(?:{marks}++{letter}*+)*+|[{_UNSPACED}]{marks}*+"
    # Spaces and ASCII words are most of most texts, and settling them first halves the time.
    return re.compile(rf"(?! )({_PROGRAMMING_LANGUAGE}|[A-Za-z0-9]++(?=[\0-\x7f])|{word})")
