"""The simple strategies. Greedy ones exhaust the current state first; the others go by order of discovery."""

from salticid.explore.graph import State
from salticid.explore.strategies.common import first_goal, nearest_goal
from salticid.explore.strategy import Goal, Strategy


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
