"""One tab's way through the graph: which move to make next, given where the last one ended."""

from collections import Counter, deque

from salticid.explore.graph import RESET, Graph, State
from salticid.explore.strategy import Goal, Strategy

_MOST_DETOURS = 3  # On the way to one goal, after which it is given up.


class Walker:
    def __init__(self) -> None:
        self.here: State | None = None  # None until the application is loaded, and after a tab is lost.
        self._goal: Goal | None = None
        self._path: deque[str] = deque()
        self._expected: State | None = None
        self._detours: Counter[Goal] = Counter()

    def next_move(self, graph: Graph, strategy: Strategy) -> str | None:
        """An event to fire or `RESET`; None if the strategy wants nothing more."""
        if self._path and self.here is not self._expected:
            self._abandon()
        if self.here is None:
            return RESET
        if not self._path:
            self._goal = goal = strategy.choose(self.here)
            if goal is None:
                return None
            path = graph.path(self.here, goal.state)
            assert path is not None, "a strategy chose a state that cannot be reached"
            del goal.state.untried[goal.event]  # So that no other tab sets out for it.
            self._path = deque([*path, goal.event])
        move = self._path.popleft()
        self._expected = graph.root if move == RESET else self.here.targets.get(move)
        return move

    def _abandon(self) -> None:
        """A known path has ended elsewhere. The strategy chooses afresh from there."""
        assert self._goal is not None
        state, event = self._goal
        self._path.clear()
        self._detours[self._goal] += 1
        if self._detours[self._goal] < _MOST_DETOURS and event not in state.targets:
            state.untried[event] = state.events[event]
