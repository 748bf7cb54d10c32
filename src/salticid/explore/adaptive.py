"""The default strategy: fire whatever is likeliest to show new content, for what it costs to get there.

- Only a state that brought something new is worth going back to, so independent widgets cost their sum, and not
  their product.
- An event that once revealed others is expected to do so from anywhere, which is mostly a shorter way back to them
  than any that has been walked.
- A family of events (one list or menu) that has long brought new content rests, until the others have had a turn.
- Chances only set the order of the controls. When none has any, or nothing new has come for a long time, it still
  fires each that was never tried, and only then ends.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from salticid.explore.exploration import Goal, Strategy
from salticid.explore.graph import Event, Graph, State, Step
from salticid.explore.yield_model import ELSEWHERE, FIRST, HIDING, SAME, YieldModel

_PLENTY = 4  # New pieces of text. More count for no more.
_PROMISING = 0.3  # A resting family waits only for events with a better chance than this.
_FIRST_STINT, _STINT_GROWTH = 20, 4  # Finds before a family rests, and the factor by which that grows.
_LEAST_PATIENCE = 120  # Events with nothing new that end the guessing. Or as many as came before, if more.
_LONGEST_LEAD = 4  # Events.
_RELIABILITY = 0.95  # Of each step in a lead.


class _Lead(NamedTuple):
    """An event is expected to reveal `towards`, and so in `steps` more events to come to one with this chance."""

    chance: float
    steps: int
    towards: str

    @property
    def worth(self) -> float:
        return self.chance / (self.steps + 1)


class Adaptive(Strategy):
    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._prospects = YieldModel()
        self._offers: Counter[str] = Counter()  # In how many states each event is.
        self._unfired: dict[str, Event] = {}
        self._clones: set[str] = set()  # Made by their like with no new text, as by "Add a row". They have no end.
        self._is_novel: dict[State, bool] = {}  # Whether it brought new content or new events.
        self._openers: defaultdict[str, set[str]] = defaultdict(set)  # For each event, those that reveal it.
        self._opens: defaultdict[str, set[str]] = defaultdict(set)  # And those that it reveals.
        self._chases: Counter[str] = Counter()  # Leads followed to each event. After too many, a known way is taken.
        self._finds: Counter[str] = Counter()  # By family.
        self._stints: defaultdict[str, int] = defaultdict(lambda: _FIRST_STINT)
        self._chosen_in: dict[str, State] = {}
        self._tries = self._last_find = 0

    def start(self, root: State) -> None:
        self._meet(root)

    def see(self, step: Step) -> None:
        source, event, target = step.source, step.event, step.target
        unseen = target.content - self._prospects.content
        self._unfired.pop(event.id, None)
        self._finds[event.family] += bool(unseen)
        self._tries += 1
        self._last_find = self._tries if unseen else self._last_find
        if unseen or not step.replay:
            self._prospects.note(source, event, target, math.log1p(min(len(unseen), _PLENTY)) / math.log1p(_PLENTY))
        if unseen:
            self._prospects.note_arrivals(step, unseen)
        else:
            born = (other for name, other in target.events.items() if name not in self._offers)
            self._clones.update(
                other.id for other in born if other.family == event.family and other.label == event.label
            )
        self._meet(target)
        self._learn_openers(step)

    def _meet(self, state: State) -> None:
        if state not in self._is_novel:
            unknown = {name: event for name, event in state.events.items() if name not in self._offers}
            has_new_event = any(not event.guessed for event in unknown.values())
            self._is_novel[state] = has_new_event or not state.content <= self._prospects.content
            self._prospects.meet(state)
            self._unfired |= unknown
            self._offers.update(state.events.keys())

    def _learn_openers(self, step: Step) -> None:
        before, event, after = step.source.events.keys(), step.event.id, step.target.events.keys()
        is_first = event not in self._opens
        for name in self._opens[event] - after - before:  # It has failed to reveal these.
            self._opens[event].discard(name)
            self._openers[name].discard(event)
        # One that only hides others, and stays, is taken for a toggle.
        folds = is_first and event in after and step.target.content <= step.source.content
        for name in before - after if folds else after - before:
            self._opens[event].add(name)
            self._openers[name].add(event)

    def choose(self, here: State) -> Goal | None:
        if goal := self._promising(here) or self._nearest_owed(here):
            self._chosen_in[goal.event] = goal.state
        return goal

    def owed(self) -> Iterable[str]:
        return (name for state in self.graph.states for name in self._owed_in(state, state.events))

    def _owed_in(self, state: State, events: Mapping[str, Event]) -> Iterator[str]:
        is_owed = self._prospects.is_owed
        return (name for name, event in events.items() if name not in self._clones and is_owed(state, event))

    def _nearest_owed(self, here: State) -> Goal | None:
        for _, state in self.graph.nearest(here):
            for name in self._owed_in(state, state.untried):
                if not self._is_under_way(name):
                    return Goal(state, name)
        return None

    def _promising(self, here: State) -> Goal | None:
        if self._tries - self._last_find >= max(_LEAST_PATIENCE, self._last_find):
            return None
        resting = {family for family, finds in self._finds.items() if finds >= self._stints[family]}
        if resting and (goal := self._best(here, resting, _PROMISING)):
            return goal
        for family in resting:
            self._stints[family] *= _STINT_GROWTH
        return self._best(here, set(), 0.0)

    def _best(self, here: State, resting: set[str], least: float) -> Goal | None:
        def worth(state: State, event: Event, cost: float) -> float:
            if event.family in resting or (chance := self._chance(state, event)) <= least:
                return 0.0
            # What is on offer everywhere can wait, since it will cost nothing to get back to.
            return chance / (cost + 1) / (1 + 0.05 * math.log(self._offers[event.id]))

        at_hand = max((worth(here, event, 0) for event in here.untried.values()), default=0.0)
        leads = self._leads(self._wanted(here, resting, least), here, at_hand)
        best, goal, chased = 0.0, None, None
        for cost, state in self.graph.nearest(here):
            if 1 / (cost + 1) <= best:
                break
            for name, event in state.untried.items() if state is here or self._is_novel[state] else ():
                if (value := worth(state, event, cost)) > best:
                    best, goal, chased = value, Goal(state, name), None
                lead = leads.get(name)
                if (
                    lead
                    and lead.towards not in state.events
                    and (value := lead.chance / (cost + 1 + lead.steps)) > best
                ):
                    best, goal, chased = value, Goal(state, name), lead.towards
        if chased:
            self._chases[chased] += 1
        return goal

    def _chance(self, state: State, event: Event) -> float:
        situation = self._prospects.situation(state, event)
        if situation in (HIDING, FIRST) and self._is_under_way(event.id):
            return 0.0
        if not self._is_novel[state] and situation in (ELSEWHERE, SAME):
            return 0.0
        return self._prospects.chance(event, situation)

    def _is_under_way(self, event: str) -> bool:
        """Whether another tab has set out to fire the event."""
        state = self._chosen_in.get(event)
        return state is not None and event not in state.untried and event not in state.targets

    def _wanted(self, here: State, resting: set[str], least: float) -> dict[str, float]:
        """The chance of each event that was never fired, and is not on offer here."""
        return {
            name: chance
            for name, event in self._unfired.items()
            if name not in here.events and event.family not in resting and self._chases[name] < _LONGEST_LEAD
            if (chance := self._prospects.chance(event, self._prospects.unfired_situation(event))) > least
        }

    def _leads(self, wanted: dict[str, float], here: State, to_beat: float) -> dict[str, _Lead]:
        """The events that lead to a wanted one, as far as they could be worth more than `to_beat`."""
        leads: dict[str, _Lead] = {}
        for steps in range(1, _LONGEST_LEAD + 1):
            further: dict[str, float] = {}
            for name, chance in wanted.items():
                if chance * _RELIABILITY / (steps + 1) < to_beat:
                    continue
                lead = _Lead(chance * _RELIABILITY, steps, name)
                for opener in self._openers.get(name, ()):
                    if opener not in leads or lead.worth > leads[opener].worth:
                        leads[opener] = lead
                        if opener not in here.events:
                            further[opener] = lead.chance
            wanted = further
        return leads
