"""Expect that the order of events does not matter, and that firing one removes it and changes no other.

The states are then the subsets of the first state's events. No path holds two subsets of one size, so finding them
all takes at least as many paths as there are subsets of the middle size. A symmetric chain decomposition has just
that many: write a subset with `(` for an event still on offer and `)` for one that was fired, and its chain goes on
by firing the first `(` that is unmatched.

A state that breaks the expectation is the base of a cube of its own, with the events that appeared unexpectedly in
front. Once no chain promises a state, the remaining transitions are fired, nearest first.
"""

from typing import NamedTuple

from salticid.explore.exploration import Goal
from salticid.explore.graph import Graph, State, Step
from salticid.explore.strategies.common import Observer, nearest_goal


class _Corner(NamedTuple):
    base: State
    order: tuple[str, ...]  # Of the base's events.
    fired: frozenset[str]

    def after(self, event: str) -> "_Corner":
        return self._replace(fired=self.fired | {event})

    def onward(self) -> list[str]:
        """The event that continues its chain, then those that begin other chains. Each corner has one way in."""
        unmatched: list[str] = []
        branches: list[str] = []
        begins_chain = True
        for event in self.order:
            if event not in self.fired:
                if unmatched:
                    branches.append(event)
                unmatched.append(event)
                continue
            branches.clear()  # A chain's first corner is entered by the last of its events.
            if unmatched:
                unmatched.pop()
            else:
                begins_chain = False
        return unmatched[:1] + (branches if begins_chain else [])


class Hypercube(Observer):
    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._corners: dict[State, _Corner] = {}
        self._found: set[_Corner] = set()
        self._plans: dict[State, list[str]] = {}  # No list is empty.

    def meet(self, state: State, step: Step | None) -> None:
        before = step.source.events if step else {}
        corner = _Corner(state, tuple(sorted(state.events, key=before.__contains__)), frozenset())
        if step and step.event.id in before:
            expected = self._corners[step.source].after(step.event.id)
            if state.events.keys() == before.keys() - {step.event.id} and expected not in self._found:
                corner = expected
        self._corners[state] = corner
        self._found.add(corner)
        if plan := corner.onward():
            self._plans[state] = plan

    def learn(self, step: Step) -> None:
        if step.event.id in (plan := self._plans.get(step.source, [])):
            plan.remove(step.event.id)
            if not plan:
                del self._plans[step.source]

    def choose(self, here: State) -> Goal | None:
        planned = nearest_goal(self.graph, here, self._pick) if self._plans else None
        return planned or nearest_goal(self.graph, here)

    def _pick(self, state: State) -> str | None:
        open_events = (event for event in self._plans.get(state, ()) if event in state.untried)
        return next((event for event in open_events if self._corners[state].after(event) not in self._found), None)
