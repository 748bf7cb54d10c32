"""The topic of a focused crawl, as far as it is read from files or fetched. The rest is in `options.py`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

    from salticid.rules import RuleSet

Vector: TypeAlias = "NDArray[numpy.float32]"

ON_TOPIC = 0.5  # The least score of a page that counts as relevant.


class Sample(NamedTuple):
    """An example, or a counter-example."""

    title: str
    text: str
    language: str | None


class Label(NamedTuple):
    text: str
    language: str  # Empty if the ontology does not say.
    is_preferred: bool


class Concept(NamedTuple):
    iri: str
    labels: Sequence[Label]  # Preferred ones first.
    broader: Sequence[str]

    def name(self, language: str | None) -> str:
        """Its preferred label in that language, or the nearest to one."""
        return min(self.labels, key=lambda label: (not label.is_preferred, label.language not in (language, ""))).text


class Phrase(NamedTuple):
    """Words that are a sign of the topic."""

    text: str
    weight: float = 1.0
    language: str = ""
    is_exact: bool = False  # Its words count only together.


@dataclass(frozen=True)
class Topic:
    phrases: Sequence[Phrase] = ()  # From an ontology.
    examples: Sequence[Sample] = ()
    counter_examples: Sequence[Sample] = ()
    rules: "RuleSet | None" = None
    rules_text: str = ""
    model: Path | None = None
