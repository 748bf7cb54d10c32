"""The states of an application, the transitions that are known, and the cheapest way from one state to another."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from heapq import heappop, heappush
from typing import NamedTuple

RESET = ""  # In a path, in place of an event: load the application afresh.
_MOST_SURPRISES = 2  # After which no path goes by a transition.


class Event(NamedTuple):
    id: str  # The same in every state that offers it. Twins on one page differ only after a `~`.
    label: str = ""  # For people.
    family: str = ""  # Shared by the events of one list, menu or row of tabs.
    context: str | None = None  # A digest of the text around it, if that is known.


@dataclass(eq=False)
class State:
    id: int  # In order of discovery.
    events: Mapping[str, Event]  # In the order of the page.
    content: frozenset[int]  # A hash of each piece of its text.
    targets: dict[str, "State"] = field(default_factory=dict, repr=False)  # Where each fired event last led.
    untried: dict[str, Event] = field(default_factory=dict, repr=False)  # Neither fired, nor some tab's goal.


class Step(NamedTuple):
    source: State
    event: Event
    target: State
    discovers: bool  # The target was not known before.
    replay: bool  # The event had been fired in this state before.


class Graph:
    def __init__(self) -> None:
        self.states: list[State] = []
        self.root: State | None = None  # Where a reset leads.
        self.reset_cost = 1.0  # In events.
        self._surprises: Counter[tuple[State, str]] = Counter()
        self._ways: dict[State, dict[State, str]] = {}  # One reliable event for each neighbour.

    def add(self, number: int, events: Mapping[str, Event], content: frozenset[int]) -> State:
        self.states.append(state := State(number, events, content, untried=dict(events)))
        self._ways[state] = {}
        return state

    def connect(self, source: State, event: str, target: State) -> None:
        earlier = source.targets.get(event)
        source.targets[event] = target
        source.untried.pop(event, None)
        if earlier is None:
            self._ways[source].setdefault(target, event)
        elif earlier is not target:
            self._surprises[source, event] += 1
            reliable = (pair for pair in source.targets.items() if self._surprises[source, pair[0]] < _MOST_SURPRISES)
            self._ways[source] = {neighbour: way for way, neighbour in reversed(list(reliable))}

    def nearest(self, start: State | None) -> Iterator[tuple[float, State]]:
        """Each state that can be reached, with the cost of getting there, cheapest first."""
        return ((cost, state) for cost, state, _, _ in self._search(start))

    def path(self, start: State | None, goal: State) -> list[str] | None:
        """The cheapest known events from `start` to `goal`, of which the first may be `RESET`."""
        came_by: dict[State, tuple[State | None, str]] = {}
        for _, state, previous, event in self._search(start):
            came_by[state] = previous, event
            if state is goal:
                break
        else:
            return None
        events: list[str] = []
        at: State | None = goal
        while at is not start and at is not None:
            at, event = came_by[at]
            events.append(event)
        return events[::-1]

    def _search(self, start: State | None) -> Iterator[tuple[float, State, State | None, str]]:
        """Dijkstra's. With no start, the only way in is a reset."""
        heap: list[tuple[float, int, State, State | None, str]] = []
        best: dict[State, float] = {}
        for cost, state in ((0.0, start), (self.reset_cost, self.root)):
            if state and state not in best:
                best[state] = cost
                heappush(heap, (cost, state.id, state, None, RESET))
        while heap:
            cost, _, state, previous, event = heappop(heap)
            if cost > best[state]:
                continue
            yield cost, state, previous, event
            for neighbour, way in self._ways[state].items():
                if neighbour not in best or cost + 1 < best[neighbour]:
                    best[neighbour] = cost + 1
                    heappush(heap, (cost + 1, neighbour.id, neighbour, state, way))
