"""Expect that an event leads to one state wherever it is fired, as the items of a menu do.

This strategy is the subject of US patent 9,292,604. It runs only when it is named, and no other uses its logic.

Events are taken by priority, and then nearest first. Those that have kept to the expectation promise no new state,
and serve as short cuts until only they are left. They are then checked in a walk that steers for the states with the
most left to check.
"""

from collections import Counter, defaultdict
from enum import Enum, auto

from salticid.explore.exploration import Goal
from salticid.explore.graph import RESET, Graph, State, Step
from salticid.explore.strategies.common import Observer, nearest_goal


class _Priority(Enum):
    NEVER_FIRED = auto()
    NEVER_REPEATED = auto()  # Fired once, or has led somewhere else each time.
    IRREGULAR = auto()  # Has both kept to the expectation and broken it.


class Menu(Observer):
    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._firings: Counter[str] = Counter()
        self._outcomes: defaultdict[str, set[State]] = defaultdict(set)
        self._leads_to: dict[str, State] = {}  # For events with only one outcome.
        self._moving: set[str] = set()  # The others have only ever left the state as it was.
        self._promising: dict[_Priority, set[str]] = {priority: set() for priority in _Priority}

    def meet(self, state: State, step: Step | None) -> None:
        for event in state.events:
            self._classify(event)

    def learn(self, step: Step) -> None:
        event, outcomes = step.event.id, self._outcomes[step.event.id]
        self._firings[event] += 1
        outcomes.add(step.target)
        if step.target is not step.source:
            self._moving.add(event)
        if len(outcomes) == 1:
            self._leads_to[event] = step.target
        else:
            self._leads_to.pop(event, None)
        self._classify(event)

    def choose(self, here: State) -> Goal | None:
        for events in self._promising.values():
            if events and (goal := self._nearest_of(events, here)):
                return self._short_cut(here, goal.state) or goal
        return nearest_goal(self.graph, here, self._next_to_check)

    def _classify(self, event: str) -> None:
        for events in self._promising.values():
            events.discard(event)
        if event in self.unfired and (priority := self._priority(event)):
            self._promising[priority].add(event)

    def _priority(self, event: str) -> _Priority | None:
        firings = self._firings[event]
        if not firings:
            return _Priority.NEVER_FIRED
        outcomes = len(self._outcomes[event]) if event in self._moving else 1
        if outcomes == firings:
            return _Priority.NEVER_REPEATED
        return _Priority.IRREGULAR if outcomes > 1 else None

    def _nearest_of(self, events: set[str], here: State) -> Goal | None:
        return nearest_goal(self.graph, here, lambda state: next(filter(events.__contains__, state.untried), None))

    def _short_cut(self, here: State, goal: State) -> Goal | None:
        """An untried event that should lead towards `goal` as fast as any known path. It must be fired some time."""
        if goal is here:
            return None
        known_cost = sum(self.graph.reset_cost if move == RESET else 1 for move in self.graph.path(here, goal) or ())
        menu = {self._leads_to.get(event): event for event in here.untried if event in self._moving}
        for distance, state in self.graph.approaches(goal):
            if distance + 1 > known_cost:
                break
            if state in menu:
                return Goal(here, menu[state])
        return None

    def _next_to_check(self, state: State) -> str:
        def prospect(event: str) -> tuple[bool, int]:
            stays = event not in self._moving  # These go first, since they need no way back.
            return stays, len(self._leads_to.get(event, state).untried)

        return max(state.untried, key=prospect)
