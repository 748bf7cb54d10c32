"""Spiders in their world, one epoch at a time: they look, move, eat, learn, die and breed."""

import numpy as np

from salticid.focus.colony.classifiers import Array
from salticid.lab.biospider.minds import MINDS
from salticid.lab.biospider.settings import Setup
from salticid.lab.biospider.world import Kind, World

# What is added up over a spider's life. `held`, `wear` and `offered` are its energy, the factor on its costs, and the
# energy in an average cell, at each of its moves.
TALLIES = ("moves", "found", "traps", "unknown", "offspring", "earned", "squares", "lost", "held", "wear", "offered")
_SPIDER = np.dtype(
    [(name, int) for name in ("id", "parent", "born", "cell")]
    + [(name, float) for name in ("energy", "dispersal", *TALLIES)]
)
_DISPERSAL_DRIFT = 0.1  # From parent to child, as the standard deviation of its logarithm.


class Ecosystem:
    def __init__(self, setup: Setup) -> None:
        # With one seed, the first world is the same whatever the spiders do.
        nature, self._rng = np.random.default_rng(setup.seed).spawn(2)
        self.setup, self.epoch = setup, 0
        self.world, self.mind = World(setup, nature), MINDS[setup.mind](setup, self._rng)
        self.living, self.dead = np.zeros(setup.spiders, _SPIDER), np.zeros(0, _SPIDER)
        self.living["id"] = np.arange(1, setup.spiders + 1)
        self.living["cell"] = self.world.vacant(np.arange(0), setup.spiders)
        self.living["energy"], self.living["dispersal"] = setup.first_energy, setup.dispersal
        for _ in self.living:
            self.mind.rules.hatch()
        self._costs = np.full(len(Kind), setup.move_cost)
        self._costs[[Kind.TRAP, Kind.FORBIDDEN]] += setup.trap_cost, setup.forbidden_cost

    def advance(self) -> None:
        self.epoch += 1
        spiders, world = self.living, self.world
        bids, is_unknown = self.mind.consider(world.look(spiders["cell"]))
        neighbours = world.links[spiders["cell"][:, None], self.mind.paths.steps]
        steps = give_way(bids, neighbours, spiders["cell"], spiders["energy"])
        moved, asked = steps >= 0, neighbours[np.arange(len(spiders)), steps]
        kinds = np.where(moved, world.pages[asked], int(Kind.VACANT))
        spiders["cell"] = np.where(moved & (kinds != int(Kind.FORBIDDEN)), asked, spiders["cell"])
        earned, costs = world.harvest(spiders["cell"]), self._costs[kinds]
        self._account(earned, costs, kinds, is_unknown)
        # Rules are not blamed for age, or the old would hand down their best as their worst.
        self.mind.learn(self.epoch, steps, moved, earned - costs)
        self._bury()
        self._breed()

    def _account(self, earned: Array, costs: Array, kinds: Array, is_unknown: Array) -> None:
        spiders, setup = self.living, self.setup
        wear = 1 + setup.aging_rate * np.maximum(0, spiders["moves"] - setup.old_age)
        lost = np.minimum(wear * costs, spiders["energy"] + earned)
        spiders["energy"] = np.minimum(spiders["energy"] + earned - lost, setup.max_energy)
        spiders["moves"] += 1
        spiders["found"] += earned > 0
        spiders["traps"] += kinds == int(Kind.TRAP)
        spiders["unknown"] += is_unknown
        spiders["earned"] += earned
        spiders["squares"] += earned**2
        spiders["lost"] += lost
        spiders["held"] += spiders["energy"]
        spiders["wear"] += wear
        spiders["offered"] += self.world.values.sum() / len(self.world.values)

    def _bury(self) -> None:
        if not (alive := self.living["energy"] > 0).all():
            self.dead, self.living = np.concatenate([self.dead, self.living[~alive]]), self.living[alive]
            self.mind.rules.keep(alive)

    def _breed(self) -> None:
        """Let spiders with enough energy breed, richest first, while there is room."""
        setup, energy = self.setup, self.living["energy"]
        if room := setup.max_spiders - len(self.living):
            for parent in np.argsort(-energy, kind="stable")[: min(room, (energy > setup.breeding_energy).sum())]:
                self._bear(parent)

    def _bear(self, number: int) -> None:
        parent, child = self.living[number], np.zeros(1, _SPIDER)
        child["id"], child["parent"], child["born"] = len(self.living) + len(self.dead) + 1, parent["id"], self.epoch
        child["cell"] = self.world.settle(self.living["cell"], parent["cell"], parent["dispersal"])
        child["dispersal"] = parent["dispersal"] * self._rng.lognormal(0, _DISPERSAL_DRIFT)
        child["energy"] = gift = self.setup.inherited_energy * parent["energy"]
        parent["energy"] -= gift
        parent["offspring"] += 1
        self.living = np.concatenate([self.living, child])
        self.mind.rules.hatch(self.mind.rules.fittest(number, self.setup.inherited_rules))


def give_way(bids: Array, neighbours: Array, cells: Array, energies: Array) -> Array:
    """Each spider's best step to a page that no other is on and no stronger one wants, or -1 if there is none."""
    taken, steps = set(cells.tolist()), np.full(len(cells), -1)
    preferences, pages = np.argsort(-bids, axis=1, kind="stable").tolist(), neighbours.tolist()
    for spider in np.argsort(-energies, kind="stable").tolist():
        for step in preferences[spider]:
            if pages[spider][step] not in taken:
                taken.add(pages[spider][step])
                steps[spider] = step
                break
    return steps
