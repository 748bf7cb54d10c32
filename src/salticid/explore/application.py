"""All that is known of one application. It follows from the list of moves, so it can be worked out afresh from that:
on resuming, and whenever something turns out to be noise and states that differed only by it become one.
"""

from collections.abc import Callable
from typing import NamedTuple

from salticid.explore.equivalence import Equivalence
from salticid.explore.exploration import Exploration, Sight
from salticid.explore.graph import RESET, Graph, State
from salticid.explore.noise import Noise, piece_of
from salticid.explore.strategy import Strategy
from salticid.explore.views import View
from salticid.web import urls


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
        self._seconds = {True: 0.0, False: 0.0}  # In resets, and in events.
        self.noise = Noise()
        self.events = self.resets = 0
        self._start_over()

    def _start_over(self) -> None:
        self.exploration = Exploration(self._new_strategy)
        self._key_of = self._new_equivalence()
        self._sights: dict[View, Sight] = {}
        self._last_target.clear()
        self.state_of: dict[View, State] = {}
        self.first_view: dict[State, View] = {}
        for move in self._moves:
            self._arrive(move)

    def take(self, move: Move) -> bool:
        """True if the graph has been rebuilt, so that every `State` is a new object."""
        learned = self._learn(move)
        self._moves.append(move)
        self.resets += move.event == RESET
        self.events += move.event != RESET
        self._seconds[move.event == RESET] += move.seconds
        if learned:
            self._start_over()
        else:
            self._arrive(move)
        if self.resets and self._seconds[False]:
            cost = (self._seconds[True] / self.resets) / (self._seconds[False] / self.events)
            self.exploration.graph.reset_cost = max(1.0, cost)
        return learned

    def state_at(self, view: View | None) -> State | None:
        return self.state_of[view] if view else None

    def _learn(self, move: Move) -> bool:
        expected = self._last_target.get((self.state_at(move.source), move.event))
        surprised = expected and expected is not move.target
        learned = bool(
            expected and surprised and self.noise.learn_from_surprise(expected, move.target, not move.source)
        )
        if move.source and not move.asked_server:
            learned |= self.noise.learn_from_step(move.source, move.event, move.target)
        return learned

    def _arrive(self, move: Move) -> None:
        view = move.target
        if view not in self._sights:
            lines = self.noise.steady(view)
            events = {name: action.event for name, action in view.actions.items()}
            content = frozenset(map(piece_of, lines))
            self._sights[view] = Sight(self._key_of(view, lines), events, content, urls.resolve(view.url))
        source = self.state_at(move.source)
        state = self.state_of[view] = self.exploration.arrive(source, move.event, self._sights[view])
        self.first_view.setdefault(state, view)
        self._last_target[source, move.event] = view
