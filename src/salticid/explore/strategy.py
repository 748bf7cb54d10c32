"""What a strategy is: it names the next event to try, and hears what came of each."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from salticid.explore.graph import Graph, State, Step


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

    def start(self, root: State) -> None:  # noqa: B027
        """A reset has led here. That is mostly, but not always, where the last one led."""

    def see(self, step: Step) -> None:  # noqa: B027
        """Any event that was fired, whoever chose it. The graph already has it."""
