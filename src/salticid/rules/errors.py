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

    @property
    def diagnostic(self) -> "Diagnostic | None":
        """None if the mistake is at no one place."""
        return self.args[0] if isinstance(self.args[0], Diagnostic) else None


class Place(NamedTuple):
    source: str
    line: int
    column: int
    written: str  # The whole line.

    def excerpt(self) -> tuple[str, str]:
        """The line up to this place, and from it on."""
        before, after = self.written[: self.column - 1], self.written[self.column - 1 :]
        before = "…" + before[-_SHOWN:] if len(before) > _SHOWN else before
        return before, after[:_SHOWN] + "…" if len(after) > _SHOWN else after

    def error(self, problem: str, hint: str = "") -> RuleError:
        return RuleError(Diagnostic(self, problem, hint))


class Diagnostic(NamedTuple):
    """An error or a warning. As a string, it is laid out for a terminal."""

    place: Place
    problem: str
    hint: str = ""

    def __str__(self) -> str:
        place, (before, after) = self.place, self.place.excerpt()
        lines = [
            f"{place.source}, line {place.line}, column {place.column}: {self.problem}.",
            f"  {before}{after}".rstrip(),
            "  " + " " * sum(map(_width, before)) + "^",
            self.hint,
        ]
        return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines if line)


def _width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def quoted(text: str) -> str:
    return f"`{text}`" if len(text) <= _SHOWN else f"`{text[:_SHOWN]}…`"
