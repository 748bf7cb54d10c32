"""Expect that an event which has found new states will do so elsewhere too.

An event's chance is the share of its firings that found a state, starting from a hopeful prior. A farther goal
must also beat what the events spent on the way there could have found, each at the average chance.
"""

from collections import Counter
from math import inf, log

from salticid.explore.exploration import Goal
from salticid.explore.graph import Graph, State, Step
from salticid.explore.strategies.common import Observer

_PRIOR = 0.75  # Weighs as much as one firing. Below 1, so that no event is certain.


class Probability(Observer):
    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._firings: Counter[str] = Counter()
        self._finds: Counter[str] = Counter()
        self._chances: dict[str, float] = {}  # Of the events that have yet to be fired somewhere.

    def meet(self, state: State, step: Step | None) -> None:
        for event in state.events:
            self._rate(event)

    def learn(self, step: Step) -> None:
        self._firings[step.event.id] += 1
        self._finds[step.event.id] += step.discovers
        self._rate(step.event.id)

    def choose(self, here: State) -> Goal | None:
        if not (chances := self._chances):
            return None
        toll = _worth(sum(chances.values()) / len(chances))
        ceiling = _worth(max(chances.values()))
        goal, best = None, -inf
        for cost, state in self.graph.nearest(here):
            if ceiling - cost * toll <= best:
                break
            if state.untried:
                event = max(state.untried, key=chances.__getitem__)
                if (gain := _worth(chances[event]) - cost * toll) > best:
                    goal, best = Goal(state, event), gain
        return goal

    def _rate(self, event: str) -> None:
        if event in self.unfired:
            self._chances[event] = (self._finds[event] + _PRIOR) / (self._firings[event] + 1)
        else:
            del self._chances[event]


def _worth(chance: float) -> float:
    """A chance on the scale where those of successive tries add up."""
    return -log(1 - chance)
