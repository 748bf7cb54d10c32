"""Every setting of a BioSpider run. The defaults that the paper leaves open have these reasons:

- epochs: the longest step in its Table 2 acts twice, and the first spiders grow old and are replaced.
- content, traps, forbidden: a view usually holds something to seek and something to avoid.
- content_value, content_spread: the Gaussian almost never needs its cut-off, just above 0.
- The costs: a trap undoes one page, and a blind walk slowly starves.
- first_energy, breeding_energy: a spider has time to learn, and must double its energy to breed.
- max_energy: a hoard would put off death. What spills over is not counted as lost.
- max_spiders: content never runs out, so only a limit stops the growth.
- old_age, aging_rate: costs then double in 100 epochs, which even the best spider cannot pay for long.
- inherited_energy, inherited_rules: an even split, and room to drop the parent's worst rules.
- dispersal: the child's view does not overlap its parent's. The distance mutates by about 10%.
- exploration: a rule can be found only by a move that no rule asked for.
"""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from salticid.errors import UsageError
from salticid.lab import parameters
from salticid.lab.parameters import amount, declare, share, whole

RUN, WORLD, ENERGY, LIFE, LEARNING = "The run", "The world", "Energy", "Life", "Learning"
MINDS = ("learning", "naive", "random")
_MOST_RULES = 2_000_000  # Of all spiders together.
_MOST_FILLED = 0.9


def _mind(value: object) -> str:
    if (name := str(value).strip().lower()) not in MINDS:
        raise ValueError(f"expected one of {', '.join(MINDS)}")
    return name


@dataclass(frozen=True)
class Setup:
    # fmt: off
    seed: int = parameters.seed(1, RUN)
    epochs: int = whole(3000, RUN, 1, 1_000_000, "How long a run lasts. Each spider moves once in an epoch.")
    width: int = whole(40, WORLD, 3, 200, "Of the grid, whose edges join.")
    height: int = whole(40, WORLD, 3, 200, "Of the grid.")
    content: float = share(0.1, WORLD, "The cells with semantic content.")
    traps: float = share(0.05, WORLD, "The cells with spam or a link farm.")
    forbidden: float = share(0.05, WORLD, "The cells that robots.txt forbids.")
    vision: int = whole(5, WORLD, 3, 7, "The side of the square that a spider sees: 3, 5 or 7.")
    vision_error: float = share(0.05, WORLD, "The chance that a cell is seen as another kind.")

    content_value: float = amount(20.0, ENERGY, "The mean energy in a page of content.", least=0.01)
    content_spread: float = amount(5.0, ENERGY, "Its standard deviation.")
    move_cost: float = amount(1.0, ENERGY, "What every move costs.")
    trap_cost: float = amount(20.0, ENERGY, "What a trap costs besides.")
    forbidden_cost: float = amount(5.0, ENERGY, "What asking for a forbidden page costs besides.")
    first_energy: float = amount(500.0, ENERGY, "What each of the first spiders has.", least=0.01)
    max_energy: float = amount(2000.0, ENERGY, "What a spider can hold.", least=0.01)

    spiders: int = whole(10, LIFE, 1, 500, "How many there are at first.")
    max_spiders: int = whole(20, LIFE, 1, 500, "None is born while there are this many.")
    old_age: int = whole(1000, LIFE, 0, 1_000_000, "The age from which everything costs more.")
    aging_rate: float = amount(0.01, LIFE, "By what share of the young spider's costs they then rise in each epoch.")
    breeding_energy: float = amount(1000.0, LIFE, "A spider with more than this has a child.")
    inherited_energy: float = share(0.5, LIFE, "The part of its energy that it gives the child.")
    inherited_rules: float = share(0.8, LIFE, "The part of its rules that the child gets, from the fittest down.")
    dispersal: float = amount(5.0, LIFE, "How far off a child settles. Each inherits this, with a mutation.")

    mind: str = declare("learning", LEARNING, "|".join(MINDS), _mind,
        "naive spiders find paths but don't learn, and random ones do neither.")
    max_rules: int = whole(3000, LEARNING, 1, 100_000, "The size of each spider's knowledge base.")
    genetic_step: int = whole(250, LEARNING, 0, 1_000_000, "Epochs between generations of rules. 0 for none.")
    communication_step: int = whole(1000, LEARNING, 0, 1_000_000, "Epochs between exchanges of rules. 0 for none.")
    exploration: float = share(0.1, LEARNING, "The moves in which a spider ignores its rules, and tries a new one.")
    # fmt: on

    def cells(self, share: float) -> int:
        return round(share * self.width * self.height)

    def updated(self, values: Mapping[str, Any]) -> "Setup":
        """A copy with these values, which `parameters.given` has checked one by one. Here they are checked together."""
        room = {"max_spiders": max(self.max_spiders, values.get("spiders", 0))}
        setup = dataclasses.replace(self, **{**room, **values})
        if conflict := setup._conflict():
            raise UsageError(f"These settings don't go together: {conflict}.")
        return setup

    def _conflict(self) -> str | None:
        vacant = self.cells(1) - sum(map(self.cells, (self.content, self.traps, self.forbidden)))
        if self.vision % 2 == 0 or self.vision > min(self.width, self.height):
            return "vision must be 3, 5 or 7, and no more than the grid's width and height"
        if self.content + self.traps + self.forbidden > _MOST_FILLED + 1e-9:
            return f"content, traps and forbidden may fill at most {_MOST_FILLED:.0%} of the grid"
        if not self.cells(self.content):
            return "content must fill at least one cell"
        if self.spiders > self.max_spiders:
            return f"spiders ({self.spiders}) is more than max-spiders ({self.max_spiders})"
        if 2 * self.max_spiders > vacant:
            return f"max-spiders ({self.max_spiders}) may be at most half of the {vacant} vacant cells"
        if self.first_energy > self.max_energy:
            return f"first-energy ({self.first_energy:g}) is more than max-energy ({self.max_energy:g})"
        if self.max_rules * self.max_spiders > _MOST_RULES:
            return f"max-rules times max-spiders may be at most {_MOST_RULES:,}"
        return None
