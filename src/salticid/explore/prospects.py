"""How likely an event is to show new content, as learned from those that have been fired.

An untried event stands in one of six situations, and each kind of application makes a different one pay:

- FIRST, never fired anywhere: menus, tabs and accordions;
- DOUBLE, never fired, but a link to an address that has been reached: where the address does not say all;
- AGAIN, its last firing brought new content, which still shows: pagers and "load more";
- ONWARD, its last firing led through content that was known: a pager on its way to the pages that are not;
- ELSEWHERE, fired before, but amid other text: the "Details" button of each product;
- SAME, fired before amid the same text: only where something unseen matters.

How well each pays is learned for the whole application, for each family of events, for each label in a family, and
for each event. Whatever keeps failing is given no more chances.
"""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum

from salticid.explore.graph import Event, State

_SEQUEL = re.compile(
    r"\b(?:next|more|older|continue|forward|weiter|mehr|nächste|suivante?|siguiente|más|далее|ещё)\b|^[›»>→]$|下一|更多|次へ"
)
_UNDOING = re.compile(
    r"\b(?:back|prev|previous|newer|less|close|cancel|hide|collapse|reset|clear|zurück|retour|précédent|anterior)\b|^[‹«<←×✕]$"
)
_LONGEST_HINT = 30  # Characters.
_FADE = 0.9  # Of older evidence, at each try.
_FAILURES_OF_AN_EVENT = 3
_PATIENCE_ONCE_PAID = 60


class Situation(Enum):
    """The chance before anything is known, and the failures in a row that a family is allowed."""

    FIRST = 0.7, 60
    DOUBLE = 0.1, 4
    AGAIN = 0.3, 6
    ONWARD = 0.12, 4
    ELSEWHERE = 0.15, 4
    SAME = 0.02, 1


FIRST, DOUBLE, AGAIN, ONWARD, ELSEWHERE, SAME = Situation


@dataclass(slots=True)
class Record:
    gains: float = 0.0
    tries: float = 0.0
    failures: int = 0  # In a row.

    def note(self, gain: float, got_further: bool = False) -> None:
        self.gains, self.tries = self.gains * _FADE + gain, self.tries * _FADE + 1
        self.failures = 0 if gain or got_further else self.failures + 1

    def chance(self, prior: float, weight: float) -> float:
        return (self.gains + prior * weight) / (self.tries + weight)


@dataclass(slots=True)
class Trace:
    """What one event has done so far."""

    contexts: set[object] = field(default_factory=set)
    has_shown: set[int] = field(default_factory=set)
    last_shown: frozenset[int] = frozenset()
    lead: Situation | None = None
    repeats: Record = field(default_factory=Record)


def is_sequel(label: str) -> bool:
    return len(label) < _LONGEST_HINT and _SEQUEL.search(label.casefold()) is not None


class Prospects:
    def __init__(self) -> None:
        self._traces: dict[str, Trace] = {}
        self._records: defaultdict[Hashable, Record] = defaultdict(Record)
        self._hints: dict[str, float] = {}
        self._addresses: set[str] = set()

    def meet(self, state: State) -> None:
        if state.address:
            self._addresses.add(state.address)

    def note(self, source: State, event: Event, target: State, gain: float) -> None:
        """`gain` is 0 for nothing new, and up to 1 for a lot."""
        situation = self.situation(source, event)
        trace = self._traces.setdefault(event.id, Trace())
        shown = target.content - source.content
        got_further = not shown <= trace.has_shown
        for scope in (situation, (situation, event.family), (situation, event.family, event.label)):
            self._records[scope].note(gain, situation is ONWARD and got_further)
        if situation not in (FIRST, DOUBLE):
            trace.repeats.note(gain, got_further and situation in (AGAIN, ONWARD))
        trace.contexts.add(_context(source, event))
        trace.has_shown |= shown
        trace.last_shown, trace.lead = shown, AGAIN if gain and shown else ONWARD if got_further else None

    def unfired_situation(self, event: Event) -> Situation:
        return DOUBLE if event.address in self._addresses else FIRST

    def situation(self, state: State, event: Event) -> Situation:
        trace = self._traces.get(event.id)
        if trace is None:
            return self.unfired_situation(event)
        if trace.lead and trace.last_shown <= state.content:
            return trace.lead
        return SAME if _context(state, event) in trace.contexts else ELSEWHERE

    def chance(self, event: Event, situation: Situation) -> float:
        prior, patience = situation.value
        family = self._records[situation, event.family]
        alike = self._records[situation, event.family, event.label]
        hint = self._hint(event.label) / (4 if event.guessed else 1)
        if hint > 1 and situation in (FIRST, AGAIN):
            chance = alike.chance(0.9, 2)
        else:
            chance = alike.chance(family.chance(self._records[situation].chance(prior, 3), 1) * min(hint, 1), 1)
        overall = self._records[situation]
        if situation is not FIRST and not overall.gains and overall.failures >= 2 * patience:
            patience = 1  # This is not that kind of application, but one part of it may be.
        is_spent = family.failures >= (_PATIENCE_ONCE_PAID if family.gains else patience)
        if situation in (FIRST, DOUBLE):
            return 0.0 if is_spent or (event.guessed and not family.gains and family.failures >= 4) else chance
        repeats = self._traces[event.id].repeats
        if repeats.failures >= (1 if situation is SAME else _FAILURES_OF_AN_EVENT) + 2 * repeats.gains:
            return 0.0
        return 0.0 if is_spent and not repeats.gains else repeats.chance(chance, 2)

    def _hint(self, label: str) -> float:
        """What the label alone suggests: over 1 for "Next", and under it for "Back"."""
        if label not in self._hints:
            undoes = len(label) < _LONGEST_HINT and _UNDOING.search(label.casefold())
            self._hints[label] = 2.0 if is_sequel(label) else 0.2 if undoes else 1.0
        return self._hints[label]


def _context(state: State, event: Event) -> object:
    return state if event.context is None else event.context
