"""The names that rules define, and telling a misspelt one from a word."""

import difflib
import re
from collections.abc import Iterator

from salticid.rules import words
from salticid.rules.mistakes import quoted
from salticid.rules.tokens import Token, as_written

_NAME = re.compile(rf"(?:_|{words.WORD.pattern})(?:[_-]|{words.WORD.pattern})*+")
_LIKENESS = 0.66
_MOST_COMPARISONS = 20_000  # Hints are not worth a wait.


class Names:
    def __init__(self) -> None:
        self._nodes: dict[str, int] = {}
        self.definitions: dict[str, Token] = {}
        self.written: list[str] = []
        self._unused: set[str] = set()
        self._words: dict[str, Token] = {}  # Where each word is first written.

    def define(self, name: Token, node: int, rule: list[Token]) -> None:
        if not _NAME.fullmatch(name.text):
            raise name.place.error(f"{quoted(name.text)} cannot be a name", "A name has letters, digits, _ and -.")
        if earlier := self.definitions.get(name.text):
            raise name.place.error(f"{quoted(name.text)} is already defined, in line {earlier.place.line}")
        if any(token.text == name.text for token in rule):
            self._words.pop(name.text, None)  # As in `war: war[/]battle`.
        self._nodes[name.text], self.definitions[name.text] = node, name
        self._unused.add(name.text)
        self.written.append(f"{name.text}: {as_written(rule)}")

    def look_up(self, token: Token) -> int | None:
        """The node that it names, or None for a word."""
        if token.text in self._nodes:
            self._unused.discard(token.text)
            return self._nodes[token.text]
        if "_" in token.text and _NAME.fullmatch(token.text):
            close = difflib.get_close_matches(token.text[:100], self._nodes, 1)
            hint = "A name must be defined above its use. In a text, _ separates words, as - does."
            raise token.place.error(
                f"{quoted(token.text)} is not defined", f"Did you mean {close[0]}?" if close else hint
            )
        self._words.setdefault(token.text, token)
        return None

    def warnings(self) -> Iterator[str]:
        """Words that look like names. One in capitals, while the name that it resembles goes unused, is an error."""
        comparisons = 0
        for word, token in self._words.items():
            if late := self.definitions.get(word):
                hint = f"To use the name, move its definition up from line {late.place.line}."
                yield token.place.describe(f"{quoted(word)} is read as a word, since it is not defined yet", hint)
                continue
            shouts = word[1:] != word[1:].lower()
            names = self._nodes.keys() if shouts else self._unused
            if "*" in word or len(word) > 100 or (comparisons := comparisons + len(names)) > _MOST_COMPARISONS:
                continue
            others = sorted(name for name in names if name.casefold() != word.casefold())
            for name in difflib.get_close_matches(word, others, 1, _LIKENESS if shouts else 0.75):
                if shouts and name in self._unused and _is_slip(word, name):
                    hint = f"Did you mean {name}? If you mean the word, write it in lower case."
                    raise token.place.error(f"{quoted(word)} is not defined", hint)
                yield token.place.describe(
                    f"{quoted(word)} is no name, so it is read as a word", f"Did you mean {name}?"
                )


def _is_slip(word: str, name: str) -> bool:
    """Whether a word is a typo for a name: they differ by one character, or by two that are swapped."""
    while word and name and word[0] == name[0]:
        word, name = word[1:], name[1:]
    return word[1:] in (name, name[1:]) or word == name[1:] or word == name[1::-1] + name[2:]
