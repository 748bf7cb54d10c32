"""Scores rules on labelled examples: accuracy, precision and recall."""

from collections.abc import Sequence
from typing import NamedTuple

from salticid.rules.matcher import Match, Matcher
from salticid.rules.nodes import RuleSet
from salticid.rules.sentences import unwrap


class Example(NamedTuple):
    text: str  # One sentence or more. It matches if any of them does.
    positive: bool
    line: int = 0


class Score(NamedTuple):
    examples: int
    positives: int
    mistakes: list[tuple[Example, Match | None]]  # With the match, for one that should have had none.

    @property
    def missed(self) -> int:
        return sum(example.positive for example, _ in self.mistakes)

    @property
    def false_matches(self) -> int:
        return len(self.mistakes) - self.missed

    @property
    def accuracy(self) -> float:
        return 1 - len(self.mistakes) / self.examples

    @property
    def precision(self) -> float | None:
        """None if nothing matched."""
        found = self.positives - self.missed
        return found / (found + self.false_matches) if found + self.false_matches else None

    @property
    def recall(self) -> float | None:
        return 1 - self.missed / self.positives if self.positives else None


def score(rules: RuleSet, examples: Sequence[Example]) -> Score:
    matcher = Matcher(rules)
    verdicts = ((example, next(matcher.matches(unwrap(example.text)), None)) for example in examples)
    mistakes = [(example, found) for example, found in verdicts if bool(found) != example.positive]
    return Score(len(examples), sum(example.positive for example in examples), mistakes)
