"""One tab's way through the graph: which move to make next, given where the last one ended."""

from collections import Counter, deque

from salticid.explore.graph import RESET, Graph, State
from salticid.explore.strategy import Goal, Strategy

_MOST_DETOURS = 3  # On the way to one goal, after which it is given up.


class Walker:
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
