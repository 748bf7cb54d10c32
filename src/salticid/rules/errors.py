"""Errors in rules, shown with their line, column and a caret."""

import unicodedata
from typing import NamedTuple

from salticid.errors import UsageError

_SHOWN = 60  # Characters on each side of the caret.


class Source(NamedTuple):
    text: str
    name: str = "rules"


class RuleError(UsageError):
    """A mistake in a rule. Its message has the line, the column, a caret and perhaps a hint."""


class Place(NamedTuple):
    source: str
    line: int
    column: int
    written: str  # The whole line.

    def describe(self, problem: str, hint: str = "") -> str:
        before, after = self.written[: self.column - 1], self.written[self.column - 1 :]
        before = "…" + before[-_SHOWN:] if len(before) > _SHOWN else before
        after = after[:_SHOWN] + "…" if len(after) > _SHOWN else after
        lines = [
            f"{self.source}, line {self.line}, column {self.column}: {problem}.",
            f"  {before}{after}".rstrip(),
            "  " + " " * sum(map(_width, before)) + "^",
            hint,
        ]
        return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines if line)

    def error(self, problem: str, hint: str = "") -> RuleError:
        return RuleError(self.describe(problem, hint))


def _width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def quoted(text: str) -> str:
    return f"`{text}`" if len(text) <= _SHOWN else f"`{text[:_SHOWN]}…`"
