"""Reads rules.

statement = [NAME ":"] rule
rule      = operand {OPERATOR operand}      grouped by how tightly each operator binds, then from the left
operand   = {"!"} (WORD | NAME | "(" rule ")") {MODIFIER}
"""

import difflib
import re
from collections.abc import Iterator

from salticid.rules import tokens, words
from salticid.rules.builder import MAX_NESTING, Builder, SemanticError
from salticid.rules.errors import Diagnostic, RuleError, Source, quoted
from salticid.rules.nodes import Rule, RuleSet
from salticid.rules.tokens import AROUND, EITHER, Token, as_written

_NAME = re.compile(rf"(?:_|{words.WORD.pattern})(?:[_-]|{words.WORD.pattern})*+")
_LIKENESS = 0.66
_MOST_COMPARISONS = 20_000  # Hints are not worth a wait.
MAX_CHARACTERS = 1_000_000

_STRAY = {
    "[": ("this [ is never closed", "An operator looks like [+] or [&<5]."),
    "{": ("this { is never closed", "A modifier looks like {_userwordcount<20}."),
    "]": ("this ] closes nothing", ""),
    "}": ("this } closes nothing", ""),
    ")": ("this ) closes nothing", ""),
    ":": ("a : belongs after a name, at the start of a line", ""),
}


class Names:
    """The names that rules define. It also tells a misspelt one from a word."""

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

    def warnings(self) -> Iterator[Diagnostic]:
        """Words that look like names. One in capitals, while the name that it resembles goes unused, is an error."""
        comparisons = 0
        for word, token in self._words.items():
            if late := self.definitions.get(word):
                hint = f"To use the name, move its definition up from line {late.place.line}."
                yield Diagnostic(token.place, f"{quoted(word)} is read as a word, since it is not defined yet", hint)
                continue
            shouts = word[1:] != word[1:].lower()
            names = self._nodes.keys() if shouts else self._unused
            if "*" in word or len(word) > 100 or (comparisons := comparisons + len(names)) > _MOST_COMPARISONS:
                continue
            others = sorted(name for name in names if name.casefold() != word.casefold())
            for name in difflib.get_close_matches(word, others, 1, _LIKENESS if shouts else 0.75):
                if shouts and name in self._unused and _is_typo(word, name):
                    hint = f"Did you mean {name}? If you mean the word, write it in lower case."
                    raise token.place.error(f"{quoted(word)} is not defined", hint)
                yield Diagnostic(
                    token.place, f"{quoted(word)} is no name, so it is read as a word", f"Did you mean {name}?"
                )


def _is_typo(word: str, name: str) -> bool:
    """Whether a word is a typo for a name: they differ by one character, or by two that are swapped."""
    while word and name and word[0] == name[0]:
        word, name = word[1:], name[1:]
    return word[1:] in (name, name[1:]) or word == name[1:] or word == name[1::-1] + name[2:]


def parse(*sources: Source | str) -> RuleSet:
    """The rules of all the sources. Each may use the names of those before it. Raises `RuleError`."""
    builder, names = Builder(), Names()
    given = [Source(source) if isinstance(source, str) else source for source in sources]
    rules: list[Rule] = []
    for source in given:
        if len(source.text) > MAX_CHARACTERS:
            raise RuleError(f"{source.name} has more than {MAX_CHARACTERS:,} characters, which is the limit for rules.")
        rules += _Parser(source, builder, names).statements()
    if not rules and names.definitions:
        name, token = names.definitions.popitem()
        raise token.place.error(
            "there are only definitions, and a definition matches nothing by itself",
            f"Add a rule without a name, such as a line that says {name}.",
        )
    if not rules:
        raise RuleError(f"There is no rule in {given[0].name}." if given else "There is no rule.")
    return RuleSet(tuple(builder.nodes), tuple(dict.fromkeys(rules)), tuple(names.written), tuple(names.warnings()))


class _Parser:
    def __init__(self, source: Source, builder: Builder, names: Names) -> None:
        self._tokens = list(tokens.scan(source))
        self._at = 0
        self._build, self._names = builder, names
        self._open: list[Token] = []  # The brackets around this point.
        self._building = self._tokens[0]  # To blame for what the builder refuses.

    def statements(self) -> list[Rule]:
        rules = []
        while self._skip_line_ends().kind != "end":
            name = self._take() if self._at_definition() else None
            if name:
                self._take()
            start = self._at
            try:
                node = self._rule(EITHER)
            except SemanticError as error:
                raise self._building.place.error(*error.args) from None
            if self._next.kind not in ("line end", "end"):
                raise self._unexpected()
            written = self._tokens[start : self._at]
            if name:
                self._names.define(name, node, written)
            else:
                rules.append(Rule(tokens.as_written(written), node))
        return rules

    def _rule(self, level: int) -> int:
        """Operands, joined by operators that bind at least as tightly as `level`."""
        choices = [self._operand()]
        while (self._skip_line_ends() if self._open else self._next).kind == "operator":
            binds, gap = tokens.operator(self._next)
            if binds > level:
                break
            operator = self._take()
            right = self._operand() if binds == AROUND else self._rule(binds - 1)
            self._building = operator
            if binds == EITHER:
                choices.append(right)
            else:
                choices[-1] = self._build.near(choices[-1], right, gap) if gap else self._build.both(choices[-1], right)
        return self._build.either(choices) if len(choices) > 1 else choices[0]

    def _operand(self) -> int:
        negated = False
        while True:
            previous = self._tokens[self._at - 1] if self._at else None
            first_in_line = self._next.kind == "line end"
            token = self._skip_line_ends()
            if previous and (token.kind == "end" or (first_in_line and self._at_definition())):
                raise previous.place.error(f"nothing follows this {quoted(previous.text)}", "Add a word, or remove it.")
            if token.kind != "!":
                break
            negated = not negated
            self._take()
        if token.kind not in ("word", "("):
            raise self._no_operand(previous)
        node = self._word() if token.kind == "word" else self._bracket()
        while self._next.kind == "modifier":
            node = self._build.sized(node, *tokens.modifier(self._take()))
        return self._build.negation(node) if negated else node

    def _word(self) -> int:
        self._building = token = self._take()
        named = self._names.look_up(token)
        return self._build.word(tokens.pieces(token)) if named is None else named

    def _bracket(self) -> int:
        self._open.append(bracket := self._take())
        if len(self._open) > MAX_NESTING:
            raise bracket.place.error(f"brackets are nested more than {MAX_NESTING} deep, which is the limit")
        node = self._rule(EITHER)
        if self._next.kind != ")":
            if self._next.kind == "end" or self._tokens[self._at - 1].kind == "line end":
                raise bracket.place.error("this ( is never closed", "Add a ) where the group ends.")
            raise self._unexpected()
        self._open.pop()
        self._take()
        return node

    def _no_operand(self, previous: Token | None) -> RuleError:
        token = self._next
        if token.kind in _STRAY and not (token.kind == ")" and self._open):
            return token.place.error(*_STRAY[token.kind])
        hint = ""
        if token.kind == "modifier":
            hint = "A modifier follows a word, a name or a bracket."
        elif token.kind == "operator" and previous and previous.kind == "line end":
            hint = "To go on from the line above, put the operator at the end of that line."
        return token.place.error(f"a word, a name or a ( is needed before {quoted(token.text)}", hint)

    def _unexpected(self) -> RuleError:
        token = self._next
        if token.kind in _STRAY:
            return token.place.error(*_STRAY[token.kind])
        meant = {"or": "[/]", "|": "[/]", "/": "[/]", "and": "[&]", "&": "[&]", "+": "[+]", "not": "[&]!", "!": "[&]!"}
        hint = "Put [+] between the words of a phrase, [&] for both anywhere, or [/] for either."
        if operator := meant.get(token.text.lower()):
            hint = f"Did you mean {operator}?"
        return token.place.error(f"an operator is missing before {quoted(token.text)}", hint)

    @property
    def _next(self) -> Token:
        return self._tokens[self._at]

    def _take(self) -> Token:
        self._at += 1
        return self._tokens[self._at - 1]

    def _skip_line_ends(self) -> Token:
        while self._next.kind == "line end":
            self._at += 1
        return self._next

    def _at_definition(self) -> bool:
        return self._next.kind == "word" and self._tokens[self._at + 1].kind == ":"
