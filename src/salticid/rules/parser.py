"""Reads rules.

statement = [NAME ":"] rule
rule      = operand {OPERATOR operand}      grouped by how tightly each operator binds, then from the left
operand   = {"!"} (WORD | NAME | "(" rule ")") {MODIFIER}
"""

from salticid.rules import tokens
from salticid.rules.building import MAX_NESTING, Builder, Meaningless
from salticid.rules.mistakes import RuleError, Source, quoted
from salticid.rules.names import Names
from salticid.rules.nodes import Rule, RuleSet
from salticid.rules.tokens import AROUND, EITHER, Token

MAX_CHARACTERS = 1_000_000

_STRAY = {
    "[": ("this [ is never closed", "An operator looks like [+] or [&<5]."),
    "{": ("this { is never closed", "A modifier looks like {_userwordcount<20}."),
    "]": ("this ] closes nothing", ""),
    "}": ("this } closes nothing", ""),
    ")": ("this ) closes nothing", ""),
    ":": ("a : belongs after a name, at the start of a line", ""),
}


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
            except Meaningless as error:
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
