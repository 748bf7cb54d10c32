"""All that is known of one application, and what carries over to the other pages of its site.

An `Application` follows from its list of moves, so it can be rebuilt from that: on resuming, and whenever something
turns out to be noise and states that differed only by it become one.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from salticid.explore.equivalence import Equivalence
from salticid.explore.exploration import Exploration, Observation, Strategy
from salticid.explore.graph import RESET, Graph, State
from salticid.explore.noise import Noise
from salticid.explore.views import View, piece_of
from salticid.web import urls

_BARREN_PAGES = 3
_RECHECK_EVERY = 10  # Pages.
_REMEMBERED = 100_000  # Pieces of text, and events.


class Move(NamedTuple):
    source: View | None  # None for a reset.
    event: str
    target: View
    seconds: float
    asked_server: bool  # For something that had not been asked before.


class Application:
    def __init__(self, strategy: Callable[[Graph], Strategy], equivalence: Callable[[], Equivalence]) -> None:
        self._new_strategy, self._new_equivalence = strategy, equivalence
        self._moves: list[Move] = []
        self._last_target: dict[tuple[State | None, str], View] = {}
        self._seconds_in_events = self._seconds_in_resets = 0.0
        self.noise = Noise()
        self.events = self.resets = 0
        self._start_over()

    def _start_over(self) -> None:
        self.exploration = Exploration(self._new_strategy)
        self._key_of = self._new_equivalence()
        self._sights: dict[View, Observation] = {}
        self._last_target.clear()
        self.state_of: dict[View, State] = {}
        self.first_view: dict[State, View] = {}
        for move in self._moves:
            self._arrive(move)

    def take(self, move: Move) -> bool:
        """Add a move. True if the graph has been rebuilt, so that every `State` is a new object."""
        learned = self._learn(move)
        self._moves.append(move)
        if learned:
            self._start_over()
        else:
            self._arrive(move)
        self._count(move)
        return learned

    def replay(self, stored: Iterable[Sequence[Any]], views: Mapping[str, View]) -> None:
        """Rebuild from stored moves. Each begins with the fields of a `Move`, and has ids for its views."""
        for source, event, target, seconds, asked_server, *_ in stored:
            self.take(Move(views.get(source), event, views[target], seconds, asked_server))
        self.noise.wants_replay = False

    def state_at(self, view: View | None) -> State | None:
        return self.state_of[view] if view else None

    def untried(self, left: Mapping[str, str], is_cut_short: bool) -> Counter[str]:
        """How many of the controls that were seen were not tried, by reason. `left` has those never on offer."""
        graph = self.exploration.graph
        within_reach = {event for _, state in graph.nearest(None) for event in state.untried}
        fired = {move.event for move in self._moves if move.source and move.event in move.source.actions}
        offered = {event for view in self.state_of for event in view.actions}
        counts = Counter(reason for event, reason in left.items() if reason and event not in offered)
        for event in (offered - fired).union(self.exploration.strategy.owed()):
            is_passed_over = event in within_reach and event not in fired
            counts["control-limit" if is_cut_short else "control-alike" if is_passed_over else "control-lost"] += 1
        return counts

    def _count(self, move: Move) -> None:
        if move.event == RESET:
            self.resets += 1
            self._seconds_in_resets += move.seconds
        else:
            self.events += 1
            self._seconds_in_events += move.seconds
        if self.resets and self._seconds_in_events:
            cost = (self._seconds_in_resets / self.resets) / (self._seconds_in_events / self.events)
            self.exploration.graph.reset_cost = max(1.0, cost)

    def _learn(self, move: Move) -> bool:
        """Look for noise in a move. True if it has shown some."""
        expected = self._last_target.get((self.state_at(move.source), move.event))
        learned = False
        if expected and expected is not move.target:
            learned = self.noise.learn_from_surprise(expected, move.target, on_loading=not move.source)
        if move.source and not move.asked_server:
            learned |= self.noise.learn_from_step(move.source, move.event, move.target)
        return learned

    def _arrive(self, move: Move) -> None:
        view = move.target
        if view not in self._sights:
            lines = self.noise.steady(view)
            events = {name: action.event for name, action in view.actions.items()}
            content = frozenset(map(piece_of, lines))
            self._sights[view] = Observation(self._key_of(view, lines), events, content, urls.resolve(view.url))
        source = self.state_at(move.source)
        state = self.state_of[view] = self.exploration.arrive(source, move.event, self._sights[view])
        self.first_view.setdefault(state, view)
        self._last_target[source, move.event] = view


class SharedEvents:
    """What a site's other pages have shown, so that the menus which they share are not explored on every one."""

    def __init__(self) -> None:
        self._content: set[int] = set()
        self._barren: Counter[str] = Counter()  # For each event, the pages in a row on which it showed nothing new.
        self._pages = 0

    def worn_out(self) -> set[str]:
        """The events to skip on the next page, since they have kept showing nothing new."""
        self._pages += 1
        if self._pages % _RECHECK_EVERY == 0:
            return set()
        return {event for event, pages in self._barren.items() if pages >= _BARREN_PAGES}

    def learn(self, graph: Graph) -> None:
        paid: set[str] = set()
        for source in reversed(graph.states):  # Latest first, since opening a menu pays if one of its items does.
            for event, target in source.targets.items():
                opened = target.events.keys() - source.events.keys()
                if target.content - source.content - self._content or opened & paid:
                    paid.add(event)
        if len(self._content) + len(self._barren) > _REMEMBERED:
            self._content, self._barren = set(), Counter()
        self._barren.update({event for state in graph.states for event in state.targets})
        for event in paid:
            del self._barren[event]
        self._content.update(*(state.content for state in graph.states))
