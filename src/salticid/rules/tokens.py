"""Cuts rules into tokens, and reads what is inside each: a word, an operator's distance, a modifier's limit."""

import difflib
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from salticid.rules import words
from salticid.rules.errors import Place, Source, quoted
from salticid.rules.nodes import FAR, Gap

MAX_HYPHENS = 64  # In one word.
AROUND, AFTER, BOTH, EITHER = 2, 3, 4, 5  # How loosely each kind of operator binds.

_TOKEN = re.compile(
    r"(?P<comment>#.*)|(?P<operator>\[[^\[\]#]*\])|(?P<modifier>\{[^{}#]*\})|(?P<word>[^\s\[\]{}():!#]+)|\S"
)
_DISTANCE = re.compile(r"\[\s*([+&])\s*([=<>])\s*([0-9]+)\s*\]")
_MODIFIER = re.compile(r"\{\s*(\w*)\s*([=<>!]*)\s*(.*)\}")
_UNITS = {"_userwordcount": "words", "_usercharcount": "characters"}
_PLAIN_OPERATORS = {"[/]": (EITHER, None), "[&]": (BOTH, None), "[+]": (AFTER, Gap(0, 0)), "[+*]": (AFTER, Gap(0, FAR))}
_HYPHEN = re.compile("[-\u2010\u2011]")
_MEANT = {"/": "[/]", "|": "[/]", "&": "[&]", "+": "[+]"}


class Token(NamedTuple):
    kind: str  # "word", "operator", "modifier", "line end", "end", or the character itself.
    text: str
    place: Place


def scan(source: Source) -> Iterator[Token]:
    lines = re.split(r"\r\n|\r|\n", unicodedata.normalize("NFC", source.text.removeprefix("\ufeff")))
    for number, line in enumerate(lines, 1):
        end = 0
        for found in _TOKEN.finditer(line):
            if found.lastgroup != "comment":
                yield Token(found.lastgroup or found[0], found[0], Place(source.name, number, found.start() + 1, line))
                end = found.end()
        yield Token("line end" if number < len(lines) else "end", "", Place(source.name, number, end + 1, line))


def operator(token: Token) -> tuple[int, Gap | None]:
    """How loosely an operator binds, and its distance if it has one."""
    squeezed = "".join(token.text.split())
    if squeezed in _PLAIN_OPERATORS:
        return _PLAIN_OPERATORS[squeezed]
    if found := _DISTANCE.fullmatch(token.text):
        ordered = found[1] == "+"
        return AFTER if ordered else AROUND, Gap(*_bounds(found[2], found[3]), ordered)
    hint = "The operators are [/], [&], [+], [+*], and [+ or [& with =N], <N] or >N]."
    if found := re.fullmatch(r"\[([+&])(<=|>=|==|)([0-9]{1,9})\]", squeezed):
        number = int(found[3])
        meant = {"<=": f"<{number + 1}", ">=": f">{number - 1}" if number else f"<{FAR}"}.get(found[2], f"={number}")
        hint = f"Did you mean [{found[1]}{meant}]?"
    elif re.fullmatch(r"\[[+&][=<>].*", squeezed):
        hint = f"It takes a whole number of words, as in {squeezed[:3]}3]."
    elif near := {"[|]": "[/]", "[&*]": "[&]", "[&&]": "[&]", "[*]": "[+*]"}.get(squeezed):
        hint = f"Did you mean {near}?"
    raise token.place.error(f"{quoted(token.text)} is not an operator", hint)


def modifier(token: Token) -> tuple[str, int, int]:
    """What a modifier counts, and the least and the most that it allows."""
    found = _MODIFIER.fullmatch(token.text)
    assert found
    name, sign, number = found[1], found[2], found[3].strip()
    if name not in _UNITS:
        close = difflib.get_close_matches(name[:30].lower(), _UNITS, 1)
        hint = f"Did you mean {close[0]}?" if close else "A modifier tests _userwordcount or _usercharcount."
        raise _within(token, found.start(1)).error(f"{quoted(token.text)} is not a modifier", hint)
    if sign not in ("<", "==", ">"):
        raise _within(token, found.start(2)).error("a modifier compares with <, == or >", f"Such as {{{name}==10}}.")
    if not (number.isascii() and number.isdecimal()):
        raise _within(token, found.start(3)).error("a whole number is needed here", f"Such as {{{name}{sign}10}}.")
    return _UNITS[name], *_bounds(sign[0], number)


def pieces(token: Token) -> list[str]:
    """The folded parts of a word, between its hyphens. A word that no text could have is a mistake."""
    parts = _HYPHEN.split(token.text)
    if len(parts) > MAX_HYPHENS + 1:
        raise token.place.error(f"this word has more than {MAX_HYPHENS} hyphens, which is the limit")
    offset = 0
    for part in parts:
        if not part:
            hint = "To exclude a word, write A[&]!B." if offset == 0 else ""
            raise _within(token, max(0, offset - 1)).error("a hyphen must stand between two parts of a word", hint)
        found = words.WORD.match(part.replace("*", "0"))  # A digit fits wherever any character does.
        if (end := found.end() if found else 0) < len(part):
            problem = f"{_named(part[end])} cannot be here, since the words of a text have no punctuation"
            raise _within(token, offset + end).error(problem, _instead_of(token.text, part[end]))
        offset += len(part) + 1
    return [re.sub(r"\*+", "*", words.fold(part)) for part in parts]


def _named(character: str) -> str:
    return quoted(character) if character.isprintable() else f"U+{ord(character):04X}"


def _instead_of(word: str, wrong: str) -> str:
    if wrong in _MEANT and word.strip(wrong) == word:
        return f"Did you mean the operator {_MEANT[wrong]}?"
    if wrong in "\"'“„‘":
        return "Rules have no quotation marks. For a phrase, write dirty[+]bomb."
    if wrong == "?":
        return "The only wildcard is *."
    if found := words.split(word):
        return f"In a text this is {quoted('[+]'.join(found))}."
    return f"Did you mean the operator {_MEANT[wrong]}?" if wrong in _MEANT else ""


def _bounds(sign: str, digits: str) -> tuple[int, int]:
    number = min(int(digits.lstrip("0")[:11] or 0), FAR)
    return {"=": (number, number), "<": (0, number - 1), ">": (number + 1, FAR)}[sign]


def _within(token: Token, offset: int) -> Place:
    return token.place._replace(column=token.place.column + offset)


def as_written(rule: list[Token]) -> str:
    """A rule's text, without its comments and margins."""
    lines, start = [], None
    for token, following in zip(rule, [*rule[1:], None], strict=True):
        if token.text:
            start = token.place.column - 1 if start is None else start
            if not (following and following.text):
                lines.append(token.place.written[start : token.place.column - 1 + len(token.text)])
                start = None
    return "".join(lines)
