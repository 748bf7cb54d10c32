"""The states of an application, the transitions that are known, and the cheapest way from one state to another."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from heapq import heappop, heappush
from typing import NamedTuple

from salticid.model.pagerank import page_rank

RESET = ""  # In a path, in place of an event: load the application afresh.
_MOST_SURPRISES = 2  # After so many unexpected outcomes, no path uses a transition.


class Event(NamedTuple):
    id: str  # The same in every state that offers it.
    label: str = ""  # For people.
    family: str = ""  # Shared by the events of one list, menu or row of tabs.
    context: str | None = None  # A digest of the text around it, if that is known.
    guessed: bool = False  # Nothing shows for sure that it does anything.
    address: str | None = None  # Where it says that it leads, if it is a link.
    hidden: frozenset[int] = frozenset()  # Pieces of text that the page holds beside it, but does not show.


@dataclass(eq=False)
class State:
    id: int  # In order of discovery.
    events: Mapping[str, Event]  # In the order of the page.
    content: frozenset[int]  # A hash of each piece of its text.
    address: str | None = None
    targets: dict[str, "State"] = field(default_factory=dict, repr=False)  # Where each fired event last led.
    untried: dict[str, Event] = field(default_factory=dict, repr=False)  # Neither fired, nor some tab's goal.


class Step(NamedTuple):
    source: State
    event: Event
    target: State
    discovers: bool  # The target was not known before.
    replay: bool  # The event had been fired in this state before.


class _Ring(NamedTuple):
    """States that cost the same to reach, each one event beyond some state of the ring within."""

    cost: float
    after_reset: bool
    members: int
    within: "_Ring | None"


class Graph:
    """Sets of states are the bits of integers. Menus make graphs dense, and so a search need not read each edge."""

    def __init__(self) -> None:
        self.states: list[State] = []
        self.root: State | None = None  # Where a reset leads.
        self.reset_cost = 1.0  # In events.
        self._surprises: Counter[tuple[State, str]] = Counter()
        self._ways: dict[State, dict[State, str]] = {}  # One reliable event for each neighbour.
        self._bit: dict[State, int] = {}
        self._after: dict[State, int] = {}  # The states that its ways lead to.
        self._before: dict[State, int] = {}  # The states that have a way to it.

    def add(self, events: Mapping[str, Event], content: frozenset[int], address: str | None = None) -> State:
        state = State(len(self.states), events, content, address, untried=dict(events))
        self._bit[state] = 1 << state.id
        self._ways[state] = {}
        self._after[state] = self._before[state] = 0
        self.states.append(state)
        return state

    def connect(self, source: State, event: str, target: State) -> None:
        earlier = source.targets.get(event)
        source.targets[event] = target
        source.untried.pop(event, None)
        if earlier is None:
            self._open(source, event, target)
        elif earlier is not target:
            self._surprises[source, event] += 1
            self._revise(source)

    def nearest(self, start: State | None) -> Iterator[tuple[float, State]]:
        """Each state that can be reached, with the cost of getting there, cheapest first."""
        return ((ring.cost, state) for ring in self._rings(start) for state in self._states_in(ring.members))

    def approaches(self, goal: State) -> Iterator[tuple[int, State]]:
        """Each state that leads to `goal` with no reset, with the number of events that it takes, fewest first."""
        members = seen = self._bit[goal]
        distance = 0
        while members:
            yield from ((distance, state) for state in self._states_in(members))
            members = self._spread(members, self._before) & ~seen
            seen |= members
            distance += 1

    def first_reachable(self, start: State | None, candidates: Iterable[State]) -> State | None:
        rings, reached = self._rings(start), 0
        for state in candidates:
            bit = self._bit[state]
            while not reached & bit and (ring := next(rings, None)):
                reached |= ring.members
            if reached & bit:
                return state
        return None

    def path(self, start: State | None, goal: State) -> list[str] | None:
        """The cheapest known events from `start` to `goal`, of which the first may be `RESET`."""
        bit = self._bit[goal]
        ring = next((ring for ring in self._rings(start) if ring.members & bit), None)
        if ring is None:
            return None
        events: list[str] = []
        while ring.within:
            ring = ring.within
            previous = next(self._states_in(ring.members & self._before[goal]))
            events.append(self._ways[previous][goal])
            goal = previous
        if ring.after_reset:
            events.append(RESET)
        return events[::-1]

    def _open(self, source: State, event: str, target: State) -> None:
        self._ways[source].setdefault(target, event)
        self._after[source] |= self._bit[target]
        self._before[target] |= self._bit[source]

    def _revise(self, source: State) -> None:
        for neighbour in self._ways[source]:
            self._before[neighbour] &= ~self._bit[source]
        self._ways[source], self._after[source] = {}, 0
        for event, target in source.targets.items():
            if self._surprises[source, event] < _MOST_SURPRISES:
                self._open(source, event, target)

    def _rings(self, start: State | None) -> Iterator[_Ring]:
        """Dijkstra's, a ring at a time, from `start` and from a reset. With no start, the only way in is a reset."""
        ways_in = ((0.0, False, start), (self.reset_cost, True, self.root))
        heap = [_Ring(cost, after_reset, self._bit[state], None) for cost, after_reset, state in ways_in if state]
        seen = 0
        while heap:
            cost, after_reset, members, within = heappop(heap)
            if members := members & ~seen:
                seen |= members
                yield (ring := _Ring(cost, after_reset, members, within))
                heappush(heap, _Ring(cost + 1, after_reset, self._spread(members, self._after), ring))

    def _spread(self, members: int, neighbours: Mapping[State, int]) -> int:
        union = 0
        for state in self._states_in(members):
            union |= neighbours[state]
        return union

    def _states_in(self, members: int) -> Iterator[State]:
        while members:
            lowest = members & -members
            yield self.states[lowest.bit_length() - 1]
            members ^= lowest


def ajax_rank(successors: Mapping[str, Collection[str]], root: str) -> dict[str, float]:
    """PageRank over states, where a visitor who gives up starts again at the first state."""
    numbers = {state: number for number, state in enumerate(successors)}
    ranks = page_rank(([numbers[target] for target in targets] for targets in successors.values()), numbers[root])
    return dict(zip(successors, ranks, strict=True))
