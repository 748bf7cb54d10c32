"""How likely an event is to show new content, as learned from those that have been fired.

An untried event stands in one of seven situations, and each kind of application rewards a different one:

- HIDING, beside hidden text that has never shown, nor been beside it when fired: tabs whose panels are in the page;
- FIRST, never fired anywhere: menus, tabs and accordions;
- DOUBLE, never fired, but a link to an address that has been reached: where the address does not say all;
- AGAIN, its last firing brought new content, which still shows: pagers and "load more";
- ONWARD, its last firing led through content that was known: a pager on its way to the pages that are not;
- ELSEWHERE, fired before, but amid other text: the "Details" button of each product;
- SAME, fired before amid the same text: only where something unseen matters.

Success rates are learned for the whole application, for each family of events, for each label in a family, and
for each event. Whatever keeps failing is given no more chances, though `Adaptive` still fires what it owes.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache

from salticid.explore.graph import Event, State, Step

_SEQUEL = re.compile(
    r"\b(?:next|more|older|continue|forward|weiter|mehr|nächste|suivante?|siguiente|más|далее|ещё)\b|^[›»>→]$|下一|更多|次へ"
)
_UNDOING = re.compile(
    r"\b(?:back|prev|previous|newer|less|close|cancel|hide|collapse|reset|clear|zurück|retour|précédent|anterior)\b|^[‹«<←×✕]$"
)
_LONGEST_HINT = 30  # Characters.
_FADE = 0.9  # Of older evidence, at each try.
_FAILURES_OF_AN_EVENT = 3
_PATIENCE_ONCE_PAID = 60  # Failures in a row, for a family that has shown something new.
_PATIENCE_WITH_GUESSES = 4  # For a family that may do nothing at all.
_MOST_MISSES = 6  # Hidden text may never show, and be different each time.
_PROBES = 6  # For a family.
_SEQUEL_PRIOR = 0.9
_UNDOING_DISCOUNT, _GUESS_DISCOUNT = 0.2, 0.25


@dataclass(frozen=True, eq=False)
class EventContext:
    prior: float  # The chance before anything is known.
    patience: int  # The failures in a row that a family is allowed.


HIDING = EventContext(0.6, 60)
FIRST = EventContext(0.7, 60)
DOUBLE = EventContext(0.1, 4)
AGAIN = EventContext(0.3, 6)
ONWARD = EventContext(0.12, 4)
ELSEWHERE = EventContext(0.15, 4)
SAME = EventContext(0.02, 1)
_FRESH = HIDING, FIRST, DOUBLE  # What the event did elsewhere says nothing about these.


@dataclass(slots=True)
class YieldCounts:
    """How often some events have shown new content."""

    gains: float = 0.0
    tries: float = 0.0
    failures: int = 0  # In a row.

    def note(self, gain: float, got_further: bool = False) -> None:
        self.gains, self.tries = self.gains * _FADE + gain, self.tries * _FADE + 1
        self.failures = 0 if gain or got_further else self.failures + 1

    def chance(self, prior: float, weight: float) -> float:
        """The prior counts as `weight` tries."""
        return (self.gains + prior * weight) / (self.tries + weight)


@dataclass(slots=True)
class Trace:
    """What one event has done so far."""

    contexts: set[object] = field(default_factory=set)
    has_shown: set[int] = field(default_factory=set)
    has_hidden: set[int] = field(default_factory=set)  # The hidden text that it was fired beside.
    finds: int = 0  # The times that it has shown new content.
    misses: int = 0  # The times in a row that it has shown nothing beside such text.
    last_shown: frozenset[int] = frozenset()
    follow_up: EventContext | None = None  # Its situation wherever `last_shown` still shows.
    repeats: YieldCounts = field(default_factory=YieldCounts)


def is_sequel(label: str) -> bool:
    """Whether a label is like "Next" or "Load more"."""
    return len(label) < _LONGEST_HINT and _SEQUEL.search(label.casefold()) is not None


@lru_cache(maxsize=20_000)
def _hint(label: str) -> float:
    """What the label alone suggests: over 1 for "Next", and under it for "Back"."""
    undoes = len(label) < _LONGEST_HINT and _UNDOING.search(label.casefold())
    return 2.0 if is_sequel(label) else _UNDOING_DISCOUNT if undoes else 1.0


class YieldModel:
    def __init__(self) -> None:
        self._traces: dict[str, Trace] = {}
        self._records: defaultdict[Hashable, YieldCounts] = defaultdict(YieldCounts)
        self._chances: dict[Hashable, float] = {}  # Until the next note.
        self._labels: set[str] = set()  # Of the events that have been fired.
        self._addresses: set[str] = set()
        self._probes: Counter[str] = Counter()  # By family: second tries, beside other text, that showed nothing new.
        self.content: set[int] = set()  # All that has shown.
        self._arrivals: defaultdict[str, list[frozenset[int]]] = defaultdict(list)  # The new text that each came with.
        self._stays: defaultdict[str, list[frozenset[int]]] = defaultdict(list)  # And that it has stayed on beside.

    def meet(self, state: State) -> None:
        self.content |= state.content
        if state.address:
            self._addresses.add(state.address)

    def note_arrivals(self, step: Step, new_text: frozenset[int]) -> None:
        """Find the events that may be other controls now that there is new text, though they look as they did."""
        gone = step.source.content - step.target.content
        for name, event in step.target.events.items():
            if event.address:
                continue
            if name not in step.source.events:
                self._arrivals[name].append(new_text)
            elif gone and event.family != step.event.family:
                self._stays[name] += [new_text] if name in self._traces else [gone, new_text]

    def is_owed(self, state: State, event: Event) -> bool:
        """Whether this control has yet to be tried, be its chance ever so small."""
        if self._hides(event):
            return True
        if event.id not in self._traces:
            return self.unfired_situation(event) is FIRST
        # One that stays may show something else beside each text. If it has paid, a few tries tell whether it does.
        finds = self._traces[event.id].finds
        stays = self._stays[event.id] if finds > 1 or (finds and self._probes[event.family] < _PROBES) else ()
        return any(not text.isdisjoint(state.content) for text in (*self._arrivals[event.id], *stays))

    def _hides(self, event: Event) -> bool:
        if event.hidden <= self.content:
            return False
        trace = self._traces.get(event.id) or Trace()
        return trace.misses < _MOST_MISSES and not event.hidden - self.content <= trace.has_hidden

    def note(self, source: State, event: Event, target: State, gain: float) -> None:
        """Record an event's outcome. `gain` is 0 for nothing new, and up to 1 for a lot."""
        situation = self.situation(source, event)
        trace = self._traces.setdefault(event.id, Trace())
        shown = target.content - source.content
        got_further = not shown <= trace.has_shown
        for scope in (situation, (situation, event.family), (situation, event.family, event.label)):
            self._records[scope].note(gain, situation is ONWARD and got_further)
        if situation is HIDING:
            trace.misses = 0 if gain else trace.misses + 1
        if situation not in _FRESH:
            trace.repeats.note(gain, got_further and situation in (AGAIN, ONWARD))
        trace.contexts.add(_context(source, event))
        trace.has_shown |= shown
        trace.has_hidden |= event.hidden
        trace.last_shown = shown
        trace.follow_up = AGAIN if gain and shown else ONWARD if got_further else None
        if trace.finds == 1 and not gain and any(text & source.content for text in self._stays[event.id]):
            self._probes[event.family] += 1
        trace.finds += bool(gain)
        for texts in (self._arrivals[event.id], self._stays[event.id]):
            texts[:] = (text for text in texts if text.isdisjoint(source.content))
        self._labels.add(event.label)
        self._chances.clear()

    def unfired_situation(self, event: Event) -> EventContext:
        return DOUBLE if event.address in self._addresses else FIRST

    def situation(self, state: State, event: Event) -> EventContext:
        trace = self._traces.get(event.id)
        if self._hides(event):
            return HIDING
        if trace is None:
            return self.unfired_situation(event)
        if trace.follow_up and trace.last_shown <= state.content:
            return trace.follow_up
        return SAME if _context(state, event) in trace.contexts else ELSEWHERE

    def chance(self, event: Event, situation: EventContext) -> float:
        """The chance of new content, computed once for all the events that nothing known tells apart."""
        name = event.id if event.id in self._traces else None
        label = event.label if event.label in self._labels else _hint(event.label)
        key = situation, name, label, event.family, event.guessed
        if (chance := self._chances.get(key)) is None:
            chance = self._chances[key] = 0.0 if self._is_spent(event, situation) else self._estimate(event, situation)
        return chance

    def _estimate(self, event: Event, situation: EventContext) -> float:
        """Each record is the prior of the next: the application's, the family's, the label's and the event's own."""
        hint = _hint(event.label) * (_GUESS_DISCOUNT if event.guessed else 1)
        alike = self._records[situation, event.family, event.label]
        if hint > 1 and situation in (HIDING, FIRST, AGAIN):
            chance = alike.chance(_SEQUEL_PRIOR, 2)
        elif situation is HIDING:  # Slow to fall, since if one tab does not show the text, the next is likelier to.
            chance = alike.chance(self._records[situation, event.family].chance(situation.prior * hint, 4), 2)
        else:
            chance = self._records[situation].chance(situation.prior, 3)
            chance = self._records[situation, event.family].chance(chance, 1)
            chance = alike.chance(chance * min(hint, 1), 1)
        return chance if situation in _FRESH else self._traces[event.id].repeats.chance(chance, 2)

    def _is_spent(self, event: Event, situation: EventContext) -> bool:
        if situation in _FRESH:
            return self._family_is_spent(event, situation)
        repeats = self._traces[event.id].repeats
        if repeats.failures >= (1 if situation is SAME else _FAILURES_OF_AN_EVENT) + 2 * repeats.gains:
            return True
        return not repeats.gains and self._family_is_spent(event, situation)

    def _family_is_spent(self, event: Event, situation: EventContext) -> bool:
        overall, family = self._records[situation], self._records[situation, event.family]
        if family.gains:
            patience = _PATIENCE_ONCE_PAID
        elif situation is not FIRST and not overall.gains and overall.failures >= 2 * situation.patience:
            patience = 1  # This is not that kind of application, but one part of it may be.
        elif event.guessed and situation is FIRST:
            patience = _PATIENCE_WITH_GUESSES
        else:
            patience = situation.patience
        return family.failures >= patience


def _context(state: State, event: Event) -> object:
    return state if event.context is None else event.context
