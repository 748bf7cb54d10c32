"""Runs a strategy on a graph of states, for a browser or a recording: its interface, and each tab's next move."""

from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple

from salticid.explore.graph import RESET, Event, Graph, State, Step

_MOST_DETOURS = 3  # On the way to one goal, after which it is given up.


class Goal(NamedTuple):
    state: State
    event: str


class Strategy(ABC):
    """Chooses the next event. All that it knows must follow from the steps it has seen, since resuming replays them."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @abstractmethod
    def choose(self, here: State) -> Goal | None:
        """One of the `untried` events of a state that can be reached, or None if nothing is worth trying."""

    def owed(self) -> Iterable[str]:
        """The events that may be other controls in some state than where they were fired, and were not tried there."""
        return ()

    def start(self, root: State) -> None:  # noqa: B027
        """A reset has led here. That is mostly, but not always, where the last one led."""

    def see(self, step: Step) -> None:  # noqa: B027
        """Any event that was fired, whoever chose it. The graph already has it."""


class Observation(NamedTuple):
    """What a move led to."""

    key: Hashable  # Equal keys are one state.
    events: Mapping[str, Event]
    content: frozenset[int]
    address: str | None = None


class Exploration:
    """A graph and its strategy, kept in step with the moves that are made."""

    def __init__(self, strategy: Callable[[Graph], Strategy]) -> None:
        self.graph = Graph()
        self.strategy = strategy(self.graph)
        self._by_key: dict[Hashable, State] = {}

    def arrive(self, source: State | None, move: str, sight: Observation) -> State:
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


class Walker:
    """One tab's way through the graph: which move to make next, given where the last one ended."""

    def __init__(self, here: State | None = None) -> None:
        self.here = here  # None until the application is loaded, and after a tab is lost.
        self._goal: Goal | None = None
        self._path: deque[tuple[State | None, str]] = deque()  # Each move, and where it is to be made.
        self._detours: Counter[Goal] = Counter()

    def next_move(self, graph: Graph, strategy: Strategy) -> str | None:
        """An event to fire or `RESET`; None if the strategy wants nothing more."""
        if self._path and self.here is not self._path[0][0]:
            self._abandon()
        if self.here is None:
            return RESET
        if not self._path:
            self._goal = strategy.choose(self.here)
            if self._goal is None:
                return None
            self._plan(graph, self.here, self._goal)
        return self._path.popleft()[1]

    def _plan(self, graph: Graph, start: State, goal: Goal) -> None:
        path = graph.path(start, goal.state)
        assert path is not None and graph.root, "a strategy chose a state that cannot be reached"
        del goal.state.untried[goal.event]  # So that no other tab sets out for it.
        at = start
        for move in path:
            self._path.append((at, move))
            at = graph.root if move == RESET else at.targets[move]
        self._path.append(goal)

    def _abandon(self) -> None:
        """Give up the goal, because a known path has ended elsewhere. The strategy chooses afresh from there."""
        assert self._goal is not None
        state, event = self._goal
        self._path.clear()
        self._detours[self._goal] += 1
        if self._detours[self._goal] < _MOST_DETOURS and event not in state.targets:
            state.untried[event] = state.events[event]
