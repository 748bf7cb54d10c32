"""Strategies that take states strictly by their order of discovery, and go back to them by the cheapest path."""

from salticid.explore.graph import Graph, State, Step
from salticid.explore.strategies.common import Observer, first_goal
from salticid.explore.strategy import Goal, Strategy


class Breadth(Strategy):
    def choose(self, here: State) -> Goal | None:
        return first_goal(self.graph, here, self.graph.states)


class Depth(Strategy):
    def choose(self, here: State) -> Goal | None:
        return first_goal(self.graph, here, reversed(self.graph.states))


class ClickOnce(Observer):
    """Crawljax's default: depth first, firing each event only where it was first met. It can miss states."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._known: set[str] = set()
        self._introduced: dict[State, list[str]] = {}

    def meet(self, state: State, step: Step | None) -> None:
        if new := [event for event in state.events if event not in self._known]:
            self._introduced[state] = new
            self._known.update(new)

    def choose(self, here: State) -> Goal | None:
        return first_goal(self.graph, here, reversed(self._introduced), self._pick)

    def _pick(self, state: State) -> str | None:
        return next((event for event in self._introduced[state] if event in state.untried), None)
