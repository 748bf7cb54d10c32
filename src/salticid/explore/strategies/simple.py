"""The simple strategies. Greedy ones exhaust the current state first; the others go by order of discovery."""

from salticid.explore.exploration import Goal, Strategy
from salticid.explore.graph import Graph, State, Step
from salticid.explore.strategies.common import Observer, first_goal, nearest_goal


class Greedy(Strategy):
    """Then goes to the state that is cheapest to reach."""

    def choose(self, here: State) -> Goal | None:
        return nearest_goal(self.graph, here)


class GreedyRecent(Strategy):
    """Then goes to the state that was discovered last."""

    def choose(self, here: State) -> Goal | None:
        return first_goal(self.graph, here, [here] if here.untried else reversed(self.graph.states))


class GreedyShallow(Strategy):
    """Then goes to the state that is closest to the root."""

    def choose(self, here: State) -> Goal | None:
        shallowest = None if here.untried else nearest_goal(self.graph, None)
        return shallowest or nearest_goal(self.graph, here)  # Also what the root no longer leads to.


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
