"""Tells a command from a title.

A command is short and built around its verb: `mark-all-read`, "Delete this post". A title is longer, or has the words
of a sentence: "How to delete a file".
"""

import re
import unicodedata
from collections.abc import Iterable
from enum import Enum, IntEnum
from functools import lru_cache
from typing import NamedTuple

from salticid.web.actions import vocabulary


class Effect(Enum):
    LOG_OUT = vocabulary.LOG_OUT
    REMOVE = vocabulary.REMOVE
    BUY = vocabulary.BUY
    VOTE = vocabulary.VOTE
    CHANGE = vocabulary.CHANGE


class Doubt(IntEnum):
    """By the number of question marks in `vocabulary`."""

    NONE = 0
    AMBIGUOUS = 1
    ALSO_A_PAGE = 2


class Action(NamedTuple):
    name: str  # As it was written.
    effect: Effect
    is_plain: bool


class Command(NamedTuple):
    """A phrase that is built around a verb."""

    text: str
    effect: Effect
    doubt: Doubt
    words: tuple[str, ...]
    unknown: int  # How many of its words are in none of the lists.

    def action(self, has_object: bool) -> Action:
        is_clear = not self.unknown or (self.unknown == 1 and self.effect is Effect.REMOVE and not self.doubt)
        return Action(self.text, self.effect, has_object and is_clear and self.effect is not Effect.CHANGE)


_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Scripts in which a verb need not stand apart.
_WORD = rf"[{_UNSPACED}]{{1,4}}|[^\W\d_{_UNSPACED}]+|\d+|[🗑🛒👍👎▲▼✏✎]"  # Compiled on first use, as it is slow.
_ASCII_WORD = re.compile(r"[a-z]+|\d+")
_ACCENT = re.compile("[\u0300-\u036f]")
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).replace("ł", "l")


def word_set(words: str) -> frozenset[str]:
    return frozenset(_fold(words).split())


_VERBS = {
    entry.rstrip("?").replace("_", ""): (effect, Doubt(entry.count("?")))
    for effect in reversed(Effect)
    for entry in _fold(effect.value).split()
}
_VERBS |= {f"un{verb}": (Effect.CHANGE, Doubt.NONE) for verb in _VERBS if f"un{verb}" not in _VERBS}
OBJECTS, SMALL_WORDS, ARTICLES = map(word_set, (vocabulary.OBJECTS, vocabulary.SMALL_WORDS, vocabulary.ARTICLES))
_JOINERS, _QUESTIONS = word_set(vocabulary.JOINERS), word_set(vocabulary.QUESTIONS)
_BASKETS, _ADDING = word_set(vocabulary.BASKETS), word_set(vocabulary.ADDING)
_FILLERS = SMALL_WORDS | ARTICLES | _JOINERS
_PHRASES = {
    tuple(entry.rstrip("?").split("_")) for effect in Effect for entry in _fold(effect.value).split() if "_" in entry
}
_PHRASE_STARTS = {phrase[0] for phrase in _PHRASES}
_UNSPACED_WORDS = [word for word in {*_VERBS, *OBJECTS, *SMALL_WORDS, *_QUESTIONS} if "\u3040" <= word[0] <= "\ud7af"]
_UNSPACED_WORD = f"({'|'.join(sorted(_UNSPACED_WORDS, key=len, reverse=True))})"
_STARTS = {word[:3] for word in (*_VERBS, *OBJECTS)}
_MOST_WORDS = 9
_LONGEST_PHRASE = 80  # Characters.


def words(text: str) -> list[str]:
    """In lower case and without accents. A phrase such as "log out" is one word, and `newreply` is two."""
    text = _fold(text if text.islower() else CAMEL_HUMP.sub(" ", text))
    if text.isascii():
        pieces = _ASCII_WORD.findall(text)
    else:
        runs = enumerate(re.split(_UNSPACED_WORD, text))
        pieces = [piece for number, run in runs for piece in ([run] if number % 2 else re.findall(_WORD, run))]
    found = [word for piece in pieces for word in (_unglued(piece) if piece[:3] in _STARTS else (piece,))]
    for start in range(0 if _PHRASE_STARTS.isdisjoint(found) else len(found)):
        if start < len(found) and found[start] in _PHRASE_STARTS:
            ends = (end for end in range(start + 4, start + 1, -1) if tuple(found[start:end]) in _PHRASES)
            end = next(ends, start + 1)
            found[start:end] = ["".join(found[start:end])]
    return found


@lru_cache(maxsize=8192)
def _unglued(word: str) -> tuple[str, ...]:
    if word in _VERBS or word in OBJECTS or len(word) > _LONGEST_PHRASE:
        return (word,)
    for cut in range(3, len(word) - 2):
        head, tail = word[:cut], word[cut:]
        is_pair = head in _VERBS and (tail in OBJECTS or tail in _VERBS)
        if is_pair or (head in OBJECTS and tail in _VERBS) or head in ("delete", "remove"):
            return head, tail
    return (word,)


@lru_cache(maxsize=8192)
def parse(text: str, is_label: bool = False) -> Command | None:
    found = words(text) if len(text) <= _LONGEST_PHRASE else []
    if _VERBS.keys().isdisjoint(found):
        return None
    found = [word for word in found if not word.isdigit()]
    if len(found) > _MOST_WORDS or text.endswith(("?", "？")) or not _QUESTIONS.isdisjoint(found):
        return None
    if not is_label and not (ARTICLES.isdisjoint(found) and _JOINERS.isdisjoint(found)):
        return None
    core = [word for word in found if word in _VERBS or word not in _FILLERS]
    verbs = [word for word in core if word in _VERBS]
    unknown = sum(word not in OBJECTS for word in core if word not in _VERBS)
    is_for_basket = not _ADDING.isdisjoint(found) and not _BASKETS.isdisjoint(found) and unknown <= 2
    if unknown and not is_for_basket:
        # Then only a verb at an end of the phrase commands, and a doubtful one only at its start.
        first, last = (word in _VERBS and not _VERBS[word][1] for word in (core[0], core[-1]))
        if first and (is_label or unknown <= 2):
            verbs = core[:1]
        elif last and unknown <= 2 and _JOINERS.isdisjoint(found):
            verbs = core[-1:]
        elif core[0] in _VERBS and len(found) == 2:
            verbs = core[:1]
        else:
            return None
    effect, doubt = min((_VERBS[verb] for verb in verbs), key=lambda verb: (verb[0] is Effect.CHANGE, verb[1]))
    return Command(text, effect, doubt, tuple(found), unknown)


def is_command(text: str) -> bool:
    """Whether a name or a label is, beyond doubt, that of an action."""
    command = parse(text, is_label=True)
    return command is not None and (not command.doubt or (not command.unknown and len(command.words) > 1))


def effects(text: str) -> set[Effect]:
    """Of all the verbs in a text, wherever they stand."""
    return {_VERBS[word][0] for word in words(text) if word in _VERBS}


def adds_to_basket(command: Command, context: Iterable[str] = ()) -> bool:
    """`context` has the parts of a URL that may name the basket."""
    return not _ADDING.isdisjoint(command.words) and not _BASKETS.isdisjoint([*command.words, *map(_fold, context)])
