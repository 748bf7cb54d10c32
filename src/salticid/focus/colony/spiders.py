"""The spiders of one worker. Each follows one link at a time, and lives on what the links lead to."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from salticid.focus.colony.classifiers import Array, Classifiers
from salticid.focus.colony.genetics import UNTRIED, Rules
from salticid.focus.colony.link_view import FIELDS, KINDS, View
from salticid.focus.topic import ON_TOPIC

# In units of energy, as on the grid. Lives are shorter, since a crawl may have only a hundred pages.
PAGE_VALUE, TRAP_COST, OBSTACLE_COST, MOVE_COST = 20.0, 20.0, 5.0, 2.0
_FIRST_ENERGY, _BREEDING_ENERGY, _MOST_ENERGY = 20.0, 50.0, 100.0
_OLD_AGE, _AGING_RATE = 30, 0.2
_FEWEST, _MOST = 4, 12
_RULES, _INHERITED = 200, 0.8
_GENETIC_STEP, _COMMUNICATION_STEP = 10, 25  # Moves of one spider, and of them all.
_FADE = 0.02  # At each exchange.
_LINKS_KEPT = 24
_FOLLOW = np.zeros(1, int)  # The one action. It makes every rule name the first clue, which is the link's own text.


@dataclass(eq=False)
class Spider:
    energy: float = _FIRST_ENERGY
    age: int = 0
    links: list[str] = field(default_factory=list)  # The best that it has seen and not taken.
    is_fed: bool = False  # By its last move.
    target: str | None = None
    view: View = ()  # Of the target.
    set_out: int = 0  # The colony's `departures` when it chose that.


class Colony:
    def __init__(self) -> None:
        self.spiders: list[Spider] = []
        self.moves = self.departures = self.births = self.deaths = 0
        self._rng = np.random.default_rng(0)
        self._rules = Classifiers(_RULES, FIELDS, KINDS, self._rng)
        self._opinions: dict[View, float] = {}
        self._replenish()

    def bound_for(self, url: str | None) -> Spider | None:
        return next((spider for spider in self.spiders if url and spider.target == url), None)

    def opinion(self, view: View) -> float:
        """The richest spider's bid, for a link that none has chosen."""
        if view not in self._opinions:
            self._opinions[view] = float(self._bids(self._richest(), np.array([view]))[0])
        return self._opinions[view]

    def choose(self, spider: Spider, views: Mapping[str, View]) -> str | None:
        """Send it along the link that it bids most for. If a weaker spider was going there, that one gives way."""
        bids = self._bids(self.spiders.index(spider), np.array(list(views.values()), int).reshape(-1, FIELDS))
        urls = list(views)
        links = [urls[int(number)] for number in np.argsort(-bids, kind="stable")]
        for place, url in enumerate(links):
            rival = self.bound_for(url)
            if rival is None or rival.energy < spider.energy:
                if rival:
                    rival.target = None
                self.departures += 1
                spider.target, spider.view, spider.set_out = url, views[url], self.departures
                spider.links = links[place + 1 :][:_LINKS_KEPT]
                return url
        spider.links = []
        return None

    def _bids(self, spider: int, views: Array) -> Array:
        """Half is an instinct that more of any clue is better, since a crawl is too short to learn everything."""
        instinct = PAGE_VALUE * views.mean(axis=1) / (KINDS - 1)
        return np.asarray((instinct + self._rules.appraise(spider, views, instinct)) / 2)

    def arrive(self, spider: Spider, gain: float, loss: float, links: list[str]) -> None:
        """Its move is over. It learns, and may then die or breed."""
        number, cost = self.spiders.index(spider), MOVE_COST + loss
        self._learn(number, np.array(spider.view), gain - cost)
        wear = 1 + _AGING_RATE * max(0, spider.age - _OLD_AGE)
        spider.energy = min(_MOST_ENERGY, spider.energy + gain - wear * cost)
        spider.age, spider.is_fed = spider.age + 1, gain >= PAGE_VALUE * ON_TOPIC
        spider.target, spider.links = None, [*links, *spider.links]
        if spider.age % _GENETIC_STEP == 0:
            self._rules.evolve(number, np.array(spider.view))
        self.moves += 1
        if self.has_exchanged:
            self._rules.fade(_FADE)
            self._rules.exchange()
        if spider.energy <= 0:
            self.deaths += 1
            self._rules.keep([other is not spider for other in self.spiders])
            self.spiders.remove(spider)
            self._replenish()
        elif spider.energy > _BREEDING_ENERGY and len(self.spiders) < _MOST:
            self.births += 1
            spider.energy /= 2
            self._hatch(Spider(spider.energy, links=spider.links.copy()), self._rules.fittest(number, _INHERITED))
        self._opinions.clear()

    def _learn(self, number: int, view: Array, reward: float) -> None:
        moved = np.arange(len(self.spiders)) == number
        self._rules.reinforce(self._rules.match_one(number, view), reward * moved, moved)
        self._rules.cover(np.array([number]), view[None], _FOLLOW, np.array([UNTRIED * reward]))

    @property
    def has_exchanged(self) -> bool:
        """Whether the latest move ended with an exchange of rules."""
        return self.moves % _COMMUNICATION_STEP == 0

    def advice(self) -> Rules:
        """For the colonies of other workers."""
        return self._rules.advice(self._richest())

    def hear(self, advice: Rules) -> None:
        self._rules.adopt(int(self._rng.integers(len(self.spiders))), advice)
        self._opinions.clear()

    def _richest(self) -> int:
        return max(range(len(self.spiders)), key=lambda number: self.spiders[number].energy)

    def _replenish(self) -> None:
        """A crawl must go on, so the colony never dies out."""
        while len(self.spiders) < _FEWEST:
            self._hatch(Spider(), self._rules.fittest(self._richest(), _INHERITED) if self.spiders else None)

    def _hatch(self, spider: Spider, rules: Rules | None) -> None:
        self.spiders.append(spider)
        self._rules.hatch(rules)

    def save(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in ("moves", "departures", "births", "deaths")}
        rules = [[part.tolist() for part in self._rules.fittest(number)] for number in range(len(self.spiders))]
        return {"counts": counts, "spiders": list(map(dataclasses.asdict, self.spiders)), "rules": rules}

    def load(self, saved: Mapping[str, Any]) -> None:
        vars(self).update(saved["counts"])
        self._rules.keep([False] * len(self.spiders))
        self.spiders = []
        for spider, rules in zip(saved["spiders"], saved["rules"], strict=True):
            self._hatch(Spider(**spider), Rules(*map(np.array, rules)) if rules[0] else None)
        self._opinions.clear()
