"""A focus whose links are chosen by spiders. Those go first, in turn, and the others wait as the colony rates them."""

import heapq
import zlib

from salticid.extract.odds import chance
from salticid.focus.clues import Clues
from salticid.focus.colony import link_view
from salticid.focus.colony.spiders import PAGE_VALUE, TRAP_COST, Colony
from salticid.focus.policy import FocusPolicy, TrainingExample
from salticid.focus.topic import Topic
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.visit import Visit

_UNCHOSEN = 0.45  # The highest priority of the others. Under a budget, it is worth waiting for a link with twice that.
_LEADS = 24
_TEXTS_KEPT = 50_000


class ColonyFocus(FocusPolicy):
    state_name = "ColonyFocus"

    def __init__(self, job: Job, topic: Topic) -> None:
        super().__init__(job, topic)
        self.colony = Colony()
        self.leads: dict[str, float] = {}  # The best links that are known anywhere, for spiders that are hungry.
        self._texts: set[int] = set()

    def view(self, visit: Visit) -> link_view.View:
        odds = self.country.of_link(visit.url) if self.country else 0.0
        return link_view.view_of(visit.url, Clues.of(visit), self.link_scorer, odds)

    def rank(self, visit: Visit, clues: Clues) -> float:
        colony = self.colony
        if spider := colony.bound_for(visit.url) or (visit.hops and colony.bound_for(visit.source)):
            self.leads.pop(visit.url, None)
            return 1 + 1 / (1 + spider.set_out)
        priority = self.leads[visit.url] = _UNCHOSEN * chance(4 * colony.opinion(self.view(visit)) / PAGE_VALUE - 2)
        if len(self.leads) > 10 * _LEADS:
            self.leads = {url: self.leads[url] for url in self.best_leads(4 * _LEADS)}
        return priority

    def best_leads(self, count: int = _LEADS) -> list[str]:
        return heapq.nlargest(count, self.leads, key=self.leads.__getitem__)

    def feed(self, page: Page) -> None:
        """A new page has been stored. A copy of another, or one that says nothing new, is a trap whatever its topic."""
        if len(self._texts) > _TEXTS_KEPT:
            self._texts.clear()
        text = zlib.crc32(page.visible_text.encode(errors="replace") if page.markup else page.body)
        is_trap = page.doubtful or text in self._texts
        self._texts.add(text)
        if spider := self.colony.bound_for(page.url):
            gain, loss = (0.0, TRAP_COST) if is_trap else (PAGE_VALUE * (page.score or 0.0), 0.0)
            self.colony.arrive(spider, gain, loss, list(page.clues or ()))
            if self.colony.has_exchanged and self.lessons:
                self.lessons[-1] = self.lessons[-1]._replace(advice=self.colony.advice())

    def learn(self, lesson: TrainingExample) -> None:
        super().learn(lesson)
        if lesson.advice:
            self.colony.hear(lesson.advice)
