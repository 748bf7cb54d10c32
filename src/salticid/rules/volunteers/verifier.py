"""Keeps a gateway's texts, verifies each match that volunteers report, and matches what the gateway must itself."""

import os
from random import Random
from typing import IO

from salticid.rules import Match, Matcher, RuleSet, sentences
from salticid.rules.volunteers.ledger import Ledger, Task, Volunteer
from salticid.rules.volunteers.options import VolunteerOptions


class Verifier:
    def __init__(self, rules: RuleSet, terms: VolunteerOptions, spool: IO[bytes], random: Random, now: float) -> None:
        """Texts are kept in the `spool` file, since even a settled one is needed again if a liar worked on it."""
        self.ledger = Ledger(terms, random, now)
        self._matcher, self._spool = Matcher(rules), spool
        self._places: dict[int, tuple[int, int]] = {}
        self._unsent: dict[int, dict[int, Match]] = {}
        self.own_work = 0  # Characters.

    def add(self, id: int, text: str, now: float) -> None:
        self._places[id] = self._spool.seek(0, os.SEEK_END), self._spool.write(text.encode(errors="replace"))
        self.ledger.add(id, len(text), now)

    def text(self, task: Task) -> str:
        offset, length = self._places[task.id]
        self._spool.seek(offset)
        return self._spool.read(length).decode()

    def hear(self, volunteer: Volunteer, answers: list[frozenset[int]], now: float) -> None:
        """Verify and record a batch's answers: for each text, the numbers of the sentences that are said to match."""
        verified = []
        for task, claimed in zip(volunteer.batch, answers, strict=True):
            split = sentences.split(self.text(task)) if claimed - task.found else []
            for number in claimed - task.found:
                if not (0 <= number < len(split) and (match := self._matcher.match(split[number]))):
                    self.ledger.drop_liar(volunteer, now)
                    return
                verified.append((task, number, match))
        for task, number, match in verified:
            self._unsent.setdefault(task.id, {})[number] = match
        self.ledger.answer(volunteer, answers, now)

    def do_chore(self, now: float) -> bool:
        """Match one text that the ledger leaves to the server. False if there was none."""
        if not (task := self.ledger.chore(now)):
            return False
        found = set(task.found)
        for number, match in self._matcher.numbered_matches(self.text(task)):
            if number not in found:
                self._unsent.setdefault(task.id, {})[number] = match
                found.add(number)
        self.own_work += task.size
        self.ledger.done_by_server(task, frozenset(found), now)
        return True

    def results(self) -> list[tuple[int, list[Match]]]:
        """The texts settled since the last call. One that was opened again comes again, with only its new matches."""
        settled, self.ledger.settled = self.ledger.settled, []
        return [(task.id, [match for _, match in sorted(self._unsent.pop(task.id, {}).items())]) for task in settled]
