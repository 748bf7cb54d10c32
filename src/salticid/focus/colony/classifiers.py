"""A learning classifier system, with the rule bases of all spiders in one set of arrays.

A view is a row of fields, each of one of a few kinds. A rule names the kinds of some fields, and has an action and a
strength. The action is the number of a field, such as the cell to go to, and the rule always names that one.
The strength tends to the reward of the rule's move, plus a discounted share of the next rule's strength.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from salticid.focus.colony import genetics
from salticid.focus.colony.genetics import ANY, Rules

Array = NDArray[Any]

BID = 0.2  # The share of its strength that a rule pays to act, and so the rate at which it learns.
DISCOUNT = 0.5  # The share of a bid that reaches the rules of the move before.
SPECIFICITY = 1 / 2  # A new rule names from none to this share of the fields, so some are general and some exact.
TURNOVER = 0.1  # The share of a rule base that is bred in one generation, or told in one exchange.
_FAINTEST = 1e-20
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Matches(NamedTuple):
    """Some rules, each by its spider and its place among the slots of all spiders."""

    spiders: Array
    places: Array

    def where(self, wanted: Array) -> "Matches":
        return Matches(self.spiders[wanted], self.places[wanted])


class Classifiers:
    """Spiders are numbered from 0, and close ranks when one dies."""

    def __init__(self, size: int, fields: int, kinds: int, rng: np.random.Generator) -> None:
        self._size, self._rng = size, rng
        self._turnover = max(1, round(TURNOVER * size))
        self._bits = _bits(fields, kinds)
        self._firsts = np.arange(fields) * (kinds + 1) + 1
        self._used = 1  # No spider has a rule at this slot or beyond.
        self._conditions = np.empty((0, size, fields), np.int8)
        self._needs = np.empty((0, len(self._bits), size), np.uint64)  # The conditions, as sets of bits.
        self._actions = np.empty((0, size), np.int8)
        self._strengths = np.empty((0, size), np.float32)
        self._uses = np.empty((0, size), np.float32)  # One for coming and for each move, fading. 0 for an empty slot.
        self._owed = np.empty((0, size), bool)  # The rules that made each spider's last move.

    def __len__(self) -> int:
        return len(self._strengths)

    def hatch(self, rules: Rules | None = None) -> None:
        """Add a spider, as the last."""
        self._conditions, self._actions = _with_row(self._conditions, ANY), _with_row(self._actions, 0)
        self._needs = _with_row(self._needs, ~np.uint64(0))  # No view has every bit, so an empty slot never matches.
        self._strengths, self._uses = _with_row(self._strengths, 0), _with_row(self._uses, 0)
        self._owed = _with_row(self._owed, False)
        if rules:
            self.adopt(len(self) - 1, rules)

    def keep(self, alive: Array | Sequence[bool]) -> None:
        self._conditions, self._needs, self._actions = self._conditions[alive], self._needs[alive], self._actions[alive]
        self._strengths, self._uses, self._owed = self._strengths[alive], self._uses[alive], self._owed[alive]

    def match(self, views: Array) -> Matches:
        """The rules that fit, given one view for each spider."""
        fits = _fits(self._needs[:, :, : self._used], self._pack(views))
        found = fits.ravel().nonzero()[0]
        spiders = found // self._used
        return Matches(spiders, found + spiders * (self._size - self._used))

    def match_one(self, spider: int, view: Array) -> Matches:
        slots = np.flatnonzero(_fits(self._needs[spider : spider + 1], self._pack(view[None])))
        return Matches(np.full(len(slots), spider), spider * self._size + slots)

    def appraise(self, spider: int, views: Array, defaults: Array) -> Array:
        """For each view, the mean strength of a spider's rules that fit it, with its default as one more."""
        fits = _fits(self._needs[spider : spider + 1, :, : self._used], self._pack(views))
        total = np.where(fits, self._strengths[spider, : self._used], 0).sum(axis=1, dtype=float)
        return np.asarray((total + defaults) / (fits.sum(axis=1) + 1))

    def actions(self, rules: Matches) -> Array:
        return self._actions.take(rules.places)

    def strengths(self, rules: Matches) -> Array:
        return self._strengths.take(rules.places)

    def reinforce(self, acting: Matches, rewards: Array, moved: Array) -> None:
        """The bucket brigade. `rewards` and `moved` have an entry for each spider.

        The acting rules pay their bids, and are paid for the move. Their mean bid goes to those of the move before.
        """
        strengths, is_owed = self._strengths.ravel(), self._owed.ravel()
        bids = BID * strengths[acting.places]
        strengths[acting.places] += BID * rewards[acting.spiders] - bids
        counts = np.bincount(acting.spiders, minlength=len(self))
        passed_on = DISCOUNT * np.bincount(acting.spiders, bids, len(self)) / np.maximum(1, counts)
        owed = is_owed.nonzero()[0]
        owed = owed[moved[owed // self._size]]
        strengths[owed] += passed_on[owed // self._size]
        is_owed[owed], is_owed[acting.places] = False, True
        self._uses.ravel()[acting.places] += 1

    def fade(self, share: float) -> None:
        """Forget a share of how much each rule has been used, so that one that no longer acts loses its place."""
        self._uses[self._uses > _FAINTEST] *= 1 - share

    def cover(self, spiders: Array, views: Array, actions: Array, strengths: Array) -> None:
        """Give each of some spiders a rule that fits its view, in place of its least used."""
        is_named = self._rng.random(views.shape) < self._rng.uniform(0, SPECIFICITY, (len(views), 1))
        is_named[np.arange(len(spiders)), actions] = True
        rules = Rules(np.where(is_named, views, ANY), actions, strengths)
        self._write(spiders, self._uses[spiders].argmin(axis=1), rules, self._pack(rules.conditions))

    def fittest(self, spider: int, share: float = 1.0) -> Rules:
        """That share of the rules that it has, the fittest first."""
        ranked = self._ranked(spider)
        return self._rules(spider, ranked[: round(share * len(ranked))])

    def advice(self, spider: int) -> Rules:
        """What it has to tell another: its fittest rules, as far as they have paid."""
        slots = self._ranked(spider)[: self._turnover]
        return self._rules(spider, slots[self._strengths[spider, slots] > 0])

    def exchange(self) -> None:
        """The spiders form a ring at random, and each takes the advice of the next."""
        ring = self._rng.permutation(len(self)).tolist()
        told = [self.advice(spider) for spider in ring]
        for listener, rules in zip(ring, told[1:] + told[:1], strict=True):
            self.adopt(listener, rules)

    def evolve(self, spider: int, view: Array) -> None:
        """One generation of the genetic algorithm. Mutations take what they name from `view`."""
        rules = Rules(self._conditions[spider], self._actions[spider], self._strengths[spider])
        self.adopt(spider, genetics.breed(rules, self._fitness(spider), self._turnover, view, self._rng))

    def adopt(self, spider: int, rules: Rules) -> None:
        """Put the rules that are new to it in its free slots, and then in place of its least used."""
        needs = self._pack(rules.conditions)
        known = _keys(self._needs[spider, :, : self._used].T, self._actions[spider, : self._used])
        _, firsts = np.unique(np.concatenate([known, _keys(needs, rules.actions)]), return_index=True)
        new = np.sort(firsts[firsts >= len(known)] - len(known))[: self._size]
        slots = np.argsort(self._uses[spider], kind="stable")[: len(new)]
        self._write(spider, slots, rules.at(new), needs[new])

    def _fitness(self, spider: int) -> Array:
        """About what each rule has earned lately. Of two that are as strong, that favours the more general."""
        return np.asarray(self._strengths[spider, : self._used] * self._uses[spider, : self._used])

    def _ranked(self, spider: int) -> Array:
        slots = np.flatnonzero(self._uses[spider])
        return slots[np.argsort(-self._fitness(spider)[slots], kind="stable")]

    def _rules(self, spider: int, slots: Array) -> Rules:
        return Rules(self._conditions[spider], self._actions[spider], self._strengths[spider]).at(slots)

    def _write(self, spiders: Array | int, slots: Array, rules: Rules, needs: Array) -> None:
        places = spiders, slots
        self._conditions[places], self._actions[places], self._strengths[places] = rules
        self._needs[spiders, :, slots] = needs
        self._owed[places], self._uses[places] = False, 1
        self._used = max(self._used, int(slots.max(initial=0)) + 1)

    def _pack(self, rows: Array) -> Array:
        return np.asarray(self._bits.take(rows + self._firsts, axis=1).sum(axis=2).T)


def _bits(fields: int, kinds: int) -> Array:
    """A column for each field and kind: a set with one bit, in words of 64. Before a field's kinds comes `ANY`."""
    bits = np.zeros((-(-fields * kinds // 64), fields, kinds + 1), np.uint64)
    for field, kind in np.ndindex(fields, kinds):
        word, bit = divmod(field * kinds + kind, 64)
        bits[word, field, kind + 1] = 1 << bit
    return bits.reshape(len(bits), -1)


def _fits(needs: Array, views: Array) -> Array:
    """Whether each rule needs nothing that the view lacks."""
    lacking = ~views[:, :, None]
    missed = needs[:, 0] & lacking[:, 0]
    for word in range(1, needs.shape[1]):
        missed |= needs[:, word] & lacking[:, word]
    return np.asarray(missed == 0)


def _keys(needs: Array, actions: Array) -> Array:
    """A hash of each rule."""
    keys = actions.astype(np.uint64)
    for word in needs.T:
        keys = (keys ^ keys >> np.uint64(32)) * _MIXER + word
    return keys


def _with_row(array: Array, value: Any) -> Array:
    return np.concatenate([array, np.full((1, *array.shape[1:]), value, array.dtype)])
