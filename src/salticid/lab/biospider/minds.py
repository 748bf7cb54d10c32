"""How spiders choose their moves: at random, by shortest paths alone, or by the rules that they learn."""

import numpy as np

from salticid.focus.colony.classifiers import Array, Classifiers
from salticid.focus.colony.genetics import UNTRIED
from salticid.lab.biospider.settings import Setup
from salticid.lab.biospider.world import Kind, Paths

_FADE_EVERY, _FADE = 50, 0.05  # So a rule's use is remembered for about 1,000 epochs, a spider's youth.
_NO_RULE = -1e8  # The bid for a cell that no rule names.
_GUESS = 1e3  # Up to this is added to it at random. That is more than any path costs, so far cells are guessed too.
_JITTER = 1e-3  # It breaks ties.


class Random:
    """It moves at random. It has no rules, so every state is unknown to it."""

    def __init__(self, setup: Setup, rng: np.random.Generator) -> None:
        self._setup, self._rng = setup, rng
        self.paths = Paths(setup.vision)
        self.rules = Classifiers(setup.max_rules, setup.vision**2 - 1, len(Kind), rng)

    def consider(self, views: Array) -> tuple[Array, Array]:
        """Each spider's bid for each of its eight steps, and whether its state is unknown."""
        return self._rng.random((len(views), len(self.paths.steps))), np.ones(len(views), bool)

    def learn(self, epoch: int, steps: Array, moved: Array, rewards: Array) -> None:
        """`steps` are those that were taken, by the spiders that `moved`. The others had to give way on all sides."""


class Naive(Random):
    """It chooses as a learning spider does, but never gains a rule, and so always heads for a cell that it guesses.

    A rule names a cell in view to go to. It bids its strength, less one for each move of the shortest path there.
    """

    def consider(self, views: Array) -> tuple[Array, Array]:
        self._views, self._matches = views, self.rules.match(views)
        self._targets = self.rules.actions(self._matches)
        is_unknown = np.bincount(self._matches.spiders, minlength=len(views)) == 0
        strengths = np.full(views.size, -np.inf, np.float32)
        places = self._matches.spiders * views.shape[1] + self._targets
        np.maximum.at(strengths, places, self.rules.strengths(self._matches))
        strongest, draws = strengths.reshape(views.shape), self._rng.random(views.shape)
        # A rule with negative strength does not bid. Nor does any, in a move that explores.
        self._is_heard = (strongest >= 0) & (self._rng.random((len(views), 1)) >= self._setup.exploration)
        offers = np.where(self._is_heard, strongest + _JITTER * draws, _NO_RULE + _GUESS * draws)
        self._bids = offers[:, None, :] - self.paths.lengths(views)
        return self._bids.max(axis=2), is_unknown


class Learning(Naive):
    def learn(self, epoch: int, steps: Array, moved: Array, rewards: Array) -> None:
        everyone, matched = np.arange(len(steps)), self._matches.spiders
        targets, entered = self._bids[everyone, steps].argmax(axis=1), self.paths.steps[steps]
        self.rules.reinforce(self._matches.where((self._targets == targets[matched]) & moved[matched]), rewards, moved)
        # A guess becomes a rule, and so does a step that found content on the way to another cell.
        is_guess, is_luck = ~self._is_heard[everyone, targets], (rewards > 0) & (entered != targets)
        if len(new := np.flatnonzero(moved & (is_guess | is_luck))):
            actions = np.where(is_luck, entered, targets)
            self.rules.cover(new, self._views[new], actions[new], UNTRIED * np.maximum(rewards[new], 0))
        if _is_due(epoch, _FADE_EVERY):
            self.rules.fade(_FADE)
        if _is_due(epoch, self._setup.genetic_step):
            for spider, view in enumerate(self._views):
                self.rules.evolve(spider, view)
        if _is_due(epoch, self._setup.communication_step):
            self.rules.exchange()


def _is_due(epoch: int, step: int) -> bool:
    return bool(step) and epoch % step == 0


MINDS: dict[str, type[Random]] = {"learning": Learning, "naive": Naive, "random": Random}
