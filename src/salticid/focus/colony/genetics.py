"""Rules, and the genetic algorithm that makes new ones from those that have paid."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

ANY = -1  # In a condition, for a field that the rule does not name.
UNTRIED = 0.5  # A new rule starts at this share of the strength that it promises.


class Rules(NamedTuple):
    conditions: NDArray[Any]  # A row for each rule, with a kind or `ANY` for each field.
    actions: NDArray[Any]
    strengths: NDArray[Any]

    def at(self, places: NDArray[Any]) -> "Rules":
        return Rules(self.conditions[places], self.actions[places], self.strengths[places])


def breed(rules: Rules, fitness: NDArray[Any], count: int, view: NDArray[Any], rng: np.random.Generator) -> Rules:
    """Up to `count` children, of parents that are drawn in proportion to their fitness."""
    fitness = np.maximum(0, fitness).astype(float)
    count = min(count, int(np.count_nonzero(fitness)))
    if not count:
        return rules.at(np.arange(0))
    parents = rng.choice(len(fitness), 2 * count, p=fitness / fitness.sum())
    # A condition means something only for its own action, so mates share theirs. A parent with no mate is copied.
    parents = parents[np.argsort(rules.actions[parents], kind="stable")]
    first, second = parents[::2], parents[1::2]
    mother, father = rules.at(first), rules.at(np.where(rules.actions[first] == rules.actions[second], second, first))
    shape = mother.conditions.shape
    crossed = np.where(rng.random(shape) < 0.5, mother.conditions, father.conditions)
    flips = (rng.random(shape) < 1 / len(view)) & (np.arange(len(view)) != mother.actions[:, None])
    mutated = np.where(flips, np.where(crossed == ANY, view, ANY), crossed)
    return Rules(mutated, mother.actions, UNTRIED * (mother.strengths + father.strengths) / 2)
