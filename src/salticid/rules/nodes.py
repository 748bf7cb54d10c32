"""Parsed rules: a flat list of nodes, in which each refers to earlier ones by their number.

A name is one node however often it is used, so no rule can unfold into exponential work, and nothing recurses.
"""

from dataclasses import dataclass
from typing import NamedTuple

from salticid.rules.errors import Diagnostic

FAR = 10**9  # More words or characters than any sentence has.


class Gap(NamedTuple):
    """How many words may stand between two spans."""

    least: int
    most: int
    ordered: bool = True


@dataclass(frozen=True, slots=True)
class Words:
    """Any one of these folded words, in which `*` is a wildcard."""

    patterns: tuple[str, ...]
    parts: tuple[()] = ()


@dataclass(frozen=True, slots=True)
class Not:
    parts: tuple[int]


@dataclass(frozen=True, slots=True)
class Either:
    parts: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Both:
    parts: tuple[int, int]


@dataclass(frozen=True, slots=True)
class Near:
    parts: tuple[int, int]
    gap: Gap


@dataclass(frozen=True, slots=True)
class Without:
    """The first part, where the second does not stand at that distance after it, or before it."""

    parts: tuple[int, int]
    gap: Gap
    after: bool
    before: bool


@dataclass(frozen=True, slots=True)
class Sized:
    """The part, in a sentence of so many words or characters."""

    parts: tuple[int]
    unit: str
    least: int
    most: int


Node = Words | Not | Either | Both | Near | Without | Sized


class Rule(NamedTuple):
    text: str  # As written, on one line and with no comments.
    node: int


@dataclass(frozen=True)
class RuleSet:
    nodes: tuple[Node, ...]
    rules: tuple[Rule, ...]
    definitions: tuple[str, ...] = ()  # As written, to show to people.
    warnings: tuple[Diagnostic, ...] = ()

    def needed_by(self, *roots: int) -> list[int]:
        """These nodes and all below them, parts first."""
        found, waiting = set(roots), list(roots)
        while waiting:
            new = set(self.nodes[waiting.pop()].parts) - found
            found |= new
            waiting += new
        return sorted(found)
