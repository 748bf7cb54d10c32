"""What the strategies share.

None keeps a queue of goals. Each reads `untried` and searches the graph as it chooses, so nothing goes stale when
another tab takes an event or puts it back, or when a state is cut off.
"""

from collections.abc import Callable, Iterable

from salticid.explore.exploration import Goal, Strategy
from salticid.explore.graph import Graph, State, Step

Pick = Callable[[State], str | None]  # Which of a state's untried events to fire, if any.


def first_untried(state: State) -> str | None:
    return next(iter(state.untried), None)


def nearest_goal(graph: Graph, start: State | None, pick: Pick = first_untried) -> Goal | None:
    for _, state in graph.nearest(start):
        if state.untried and (event := pick(state)):
            return Goal(state, event)
    return None


def first_goal(graph: Graph, here: State, states: Iterable[State], pick: Pick = first_untried) -> Goal | None:
    """An untried event in the first of `states` that has one and can be reached, however far it is."""
    state = graph.first_reachable(here, (state for state in states if state.untried and pick(state)))
    return Goal(state, event) if state and (event := pick(state)) else None


class Observer(Strategy):
    """A strategy that is told once of each state, and once of each event in a state. Repeats teach it nothing."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._met: set[State] = set()
        self.unfired: dict[str, set[State]] = {}  # Where each event has yet to be fired. No set is empty.

    def meet(self, state: State, step: Step | None) -> None:
        """A new state, and the step that found it unless a reset did."""

    def learn(self, step: Step) -> None:
        """The first outcome of an event in a state."""

    def start(self, root: State) -> None:
        if root not in self._met:
            self._admit(root, None)

    def see(self, step: Step) -> None:
        self.start(step.source)  # A recording may begin anywhere.
        if step.target not in self._met:
            self._admit(step.target, step)
        if step.source in (waiting := self.unfired.get(step.event.id, set())):
            waiting.remove(step.source)
            if not waiting:
                del self.unfired[step.event.id]
            self.learn(step)

    def _admit(self, state: State, step: Step | None) -> None:
        self._met.add(state)
        for event in state.events:
            self.unfired.setdefault(event, set()).add(state)
        self.meet(state, step)
