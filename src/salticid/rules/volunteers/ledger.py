"""Assigns texts to volunteers, and decides whose answers to trust. No I/O, and the time is an argument.

- A text is settled when the server has done it, or when two volunteers agree and one of them is proven.
- A volunteer is proven once it has found exactly the matches of a text that has some, and that the server has done. So
  any number of clients that always say "no match" can settle nothing.
- A false match, or an answer that lacks a verified one, is a lie. The liar is dropped and loses its credit (characters
  of settled texts), and what rested on its word is opened again.
- A batch goes to others when its tab closes, or its lease of 10 s ends. Three unanswered leases in a row drop the tab.
- The server takes 5% of agreed texts as spot checks, texts that have waited 20 s, and all if there is nobody to ask.
"""

from dataclasses import dataclass, field
from random import Random

from salticid.rules.volunteers.options import BATCH, VolunteerOptions

_OPINIONS = 2
_MOST_LAPSES = 3  # Leases in a row that were never answered.
_MOST_IN_A_BATCH = 64
_MOST_WAITS = 4  # People who open the page prolong the wait for a first volunteer, up to this many times.


@dataclass(eq=False, slots=True)
class Task:
    id: int
    size: int
    opened: float
    found: frozenset[int] = frozenset()  # The sentences that are verified to match.
    exact: bool = False  # The server has done it, so there are no others.
    answers: dict["Volunteer", frozenset[int]] = field(default_factory=dict)
    holders: set["Volunteer"] = field(default_factory=set)
    credited: set["Volunteer"] = field(default_factory=set)


@dataclass(eq=False, slots=True)
class Volunteer:
    seen: float
    lease: int = 0  # The number of its latest batch.
    batch: list[Task] = field(default_factory=list)
    lapses: int = 0
    proven: bool = False
    dropped: str | None = None  # Why.
    credit: int = 0  # Characters of verified work.
    answered: list[Task] = field(default_factory=list)


class Ledger:
    def __init__(self, terms: VolunteerOptions, random: Random, now: float) -> None:
        self._terms, self._random = terms, random
        self._began, self._waits_until = now, now + terms.wait
        self.open: dict[Task, None] = {}  # These dicts are ordered sets, oldest first.
        self.wanted: dict[Task, None] = {}  # Those that need another opinion.
        self._due: dict[Task, None] = {}  # Those that the server must do.
        self._deadlines: dict[Volunteer, float] = {}
        self._exam: Task | None = None
        self.active: set[Volunteer] = set()
        self.settled: list[Task] = []  # For the caller to empty.
        self.liars = 0

    def add(self, id: int, size: int, now: float) -> None:
        self._reopen(Task(id, size, now), now)

    def expect_volunteer(self, now: float) -> None:
        if now < self._waits_until:
            self._waits_until = min(now + self._terms.wait, self._began + _MOST_WAITS * self._terms.wait)

    def lease(self, volunteer: Volunteer, now: float) -> list[Task]:
        """Give a volunteer its next batch. One that it still holds has lapsed."""
        self._lapse(volunteer)
        if volunteer.dropped:
            return []
        volunteer.seen, self._waits_until = now, min(now, self._waits_until)
        if not volunteer.lapses:
            self.active.add(volunteer)
        batch = [self._exam] if self._exam and not volunteer.proven else []
        room = BATCH - sum(task.size for task in batch)
        share = min(_MOST_IN_A_BATCH, max(1, len(self.open) // max(1, len(self.active))))
        for task in self.wanted:
            if volunteer not in task.answers:
                if len(batch) >= share or (room := room - task.size) < 0:
                    break
                batch.append(task)
        if batch:
            volunteer.lease, volunteer.batch = volunteer.lease + 1, batch
            self._deadlines[volunteer] = now + self._terms.lease
        for task in batch:
            task.holders.add(volunteer)
            self._file(task)
        return batch

    def answer(self, volunteer: Volunteer, answers: list[frozenset[int]], now: float) -> None:
        """Record the answers for a volunteer's batch, even if late. The caller has verified each match in them."""
        batch = volunteer.batch
        for task, answer in zip(batch, answers, strict=True):
            if not volunteer.dropped:
                task.answers[volunteer] = answer
                task.found |= answer
                volunteer.answered.append(task)
                self._judge(task, now)
        self._release(volunteer)
        volunteer.batch, volunteer.lapses = [], 0

    def chore(self, now: float) -> Task | None:
        """The next text that the server should match itself."""
        if self._due:
            return next(iter(self._due))
        if not self.open or now < self._waits_until:
            return None
        oldest = next(iter(self.open))
        if not self.active or now > max(oldest.opened, self._waits_until) + 2 * self._terms.lease:
            return oldest
        if len(self.active) < _OPINIONS:
            return next((task for task in self.open if self.active <= task.answers.keys()), None)
        return None

    def done_by_server(self, task: Task, found: frozenset[int], now: float) -> None:
        task.found, task.exact = found, True
        if found and task.size <= (self._exam.size if self._exam else BATCH):
            self._exam = task
        self._judge(task, now)

    def expire(self, now: float) -> None:
        for volunteer in [volunteer for volunteer, deadline in self._deadlines.items() if deadline <= now]:
            self._lapse(volunteer)
        self.active = {volunteer for volunteer in self.active if now < volunteer.seen + self._terms.lease}

    def leave(self, volunteer: Volunteer, why: str) -> None:
        volunteer.dropped = volunteer.dropped or why
        self.active.discard(volunteer)
        self._release(volunteer)

    def drop_liar(self, volunteer: Volunteer, now: float) -> None:
        self.leave(volunteer, "wrong")
        self.liars += 1
        answered, volunteer.answered, volunteer.credit = volunteer.answered, [], 0
        for task in answered:
            task.answers.pop(volunteer, None)
            if not task.exact:
                self._reopen(task, now)

    def _judge(self, task: Task, now: float) -> None:
        for liar in [volunteer for volunteer, answer in task.answers.items() if answer != task.found]:
            self.drop_liar(liar, now)
        if task in self.open and not task.exact:
            if len(task.answers) < _OPINIONS or task in self._due:
                return
            is_vouched_for = any(volunteer.proven for volunteer in task.answers)
            if not is_vouched_for or self._random.random() < self._terms.spot_checks:
                self._due[task] = None
                return
        if task in self.open:
            for tasks in (self.open, self.wanted, self._due):
                tasks.pop(task, None)
            self.settled.append(task)
        for volunteer in task.answers:
            volunteer.proven |= task.exact and bool(task.found)
            if volunteer not in task.credited:
                task.credited.add(volunteer)
                volunteer.credit += task.size

    def _lapse(self, volunteer: Volunteer) -> None:
        if volunteer in self._deadlines:
            volunteer.lapses += 1
            self.active.discard(volunteer)
            self._release(volunteer)
            if volunteer.lapses >= _MOST_LAPSES:
                self.leave(volunteer, "slow")

    def _release(self, volunteer: Volunteer) -> None:
        self._deadlines.pop(volunteer, None)
        for task in volunteer.batch:
            task.holders.discard(volunteer)
            self._file(task)

    def _reopen(self, task: Task, now: float) -> None:
        if task not in self.open:
            self.open[task], task.opened = None, now
        if task.size > BATCH or len(task.answers) >= _OPINIONS:
            self._due[task] = None
        self._file(task)

    def _file(self, task: Task) -> None:
        if task in self.open and task not in self._due and len(task.holders | task.answers.keys()) < _OPINIONS:
            self.wanted[task] = None
        else:
            self.wanted.pop(task, None)
