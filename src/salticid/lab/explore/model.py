"""An application as a graph, and what it costs a strategy to crawl one."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from salticid.explore.exploration import Exploration, Observation, Strategy, Walker
from salticid.explore.graph import RESET, Graph


class Extent(NamedTuple):
    states: int
    texts: int


@dataclass(frozen=True)
class Model:
    states: Mapping[Hashable, Observation]  # By `Observation.key`.
    transitions: Mapping[Hashable, Mapping[str, Hashable]]  # By source and event. One that is missing changes nothing.
    root: Hashable
    reset_cost: float
    origin: str = "recorded"
    lazy_extent: Extent | None = None  # Given if states are made on demand, being too many to list or to crawl.

    def follow(self, key: Hashable, event: str) -> Hashable:
        try:
            return self.transitions[key][event]
        except KeyError:
            return key

    def reachable(self) -> list[Hashable]:
        """The root first."""
        keys, seen = [self.root], {self.root}
        for key in keys:
            for event in self.states[key].events:
                if (target := self.follow(key, event)) not in seen:
                    seen.add(target)
                    keys.append(target)
        return keys

    def extent(self) -> Extent:
        if self.lazy_extent:
            return self.lazy_extent
        keys = self.reachable()
        return Extent(len(keys), len({text for key in keys for text in self.states[key].content}))


class Costs(NamedTuple):
    """Each cost is events plus resets at their price, and None if the crawl never got that far."""

    states: int
    to_all_content: float | None
    to_all_states: float | None
    to_finish: float | None
    events: int
    resets: int  # As in the paper, the first load is one.


class Find(NamedTuple):
    """The totals on coming to a new state."""

    events: int
    resets: int
    states: int
    texts: int


def run(
    model: Model,
    strategy: Callable[[Graph], Strategy],
    max_events: int | None = None,
    found: Callable[[Find], None] = lambda _: None,
) -> Costs:
    exploration, walker = Exploration(strategy), Walker()
    graph, extent = exploration.graph, model.extent()
    graph.reset_cost = model.reset_cost
    key, texts = model.root, set[int]()
    events = resets = 0
    cost, to_all_content, to_all_states = 0.0, None, None
    while (move := walker.next_move(graph, exploration.strategy)) is not None and events != max_events:
        if move == RESET:
            key, resets = model.root, resets + 1
        else:
            key, events = model.follow(key, move), events + 1
        cost, known = events + resets * model.reset_cost, len(graph.states)
        walker.here = exploration.arrive(walker.here, move, model.states[key])
        if len(graph.states) > known:
            texts |= walker.here.content
            found(Find(events, resets, len(graph.states), len(texts)))
            if to_all_content is None and len(texts) == extent.texts:
                to_all_content = cost
            if len(graph.states) == extent.states:
                to_all_states = cost
    return Costs(len(graph.states), to_all_content, to_all_states, cost if move is None else None, events, resets)
