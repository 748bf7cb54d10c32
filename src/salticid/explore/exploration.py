"""Runs a strategy on a graph of states, for a browser or a recording: its interface, and each tab's next move."""

from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from salticid.explore.graph import RESET, Event, Graph, State, Step
from salticid.explore.strategy import Strategy


class Sight(NamedTuple):
    """What a move led to."""

    key: Hashable  # Equal keys are one state.
    events: Mapping[str, Event]
    content: frozenset[int]
    address: str | None = None


class Exploration:
    def __init__(self, strategy: Callable[[Graph], Strategy]) -> None:
        self.graph = Graph()
        self.strategy = strategy(self.graph)
        self._by_key: dict[Hashable, State] = {}

    def arrive(self, source: State | None, move: str, sight: Sight) -> State:
        target = self._by_key.get(sight.key)
        discovers = target is None
        if target is None:
            target = self._by_key[sight.key] = self.graph.add(sight.events, sight.content, sight.address)
        if source is None or move == RESET:
            self.graph.root = target
            self.strategy.start(target)
        else:
            replay = move in source.targets
            self.graph.connect(source, move, target)
            event = source.events.get(move) or Event(move)
            self.strategy.see(Step(source, event, target, discovers, replay))
        return target
