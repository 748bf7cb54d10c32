"""The scheduler of a focused crawl, which would rather wait for a good link than spend its budget on a poor one.

The plain scheduler takes the best visit that may start now. If one host has the topic and fifty do not, most
pages would then come from the fifty, while the one rests between its requests.
"""

from collections.abc import Callable
from heapq import heapify, heappop, heappush

from salticid.engine.scheduler import ANY, Host, Scheduler
from salticid.focus.options import FocusOptions
from salticid.model.settings import Settings
from salticid.model.visit import Precedence, Rank, Visit, lowest_of

_LONGEST_WAIT = 3.0  # Seconds. A host that is slower than this holds no other back.
_WORTH_WAITING = 0.07  # The least promise to wait for.
_NEARLY = 0.5  # A link that promises this share of the best need not wait.


class FocusedScheduler(Scheduler):
    window_size = 2  # Most pages reorder the queue, and the window is then read again.

    def __init__(self, settings: Settings, clock: Callable[[], float], wake: Callable[[], None]) -> None:
        super().__init__(settings, clock, wake)
        # Waiting saves pages and costs time, so it pays only where pages are what runs out.
        self._waits = bool(settings.max_pages or FocusOptions.of(settings).stop_below) and not settings.max_time
        self._offers: list[tuple[float, str]] = []  # A heap of what hosts promise. Some entries are stale.
        self._leased_at: dict[str, float] = {}
        self.elsewhere = 0.0  # The best promise that another worker has.
        self.paused = False

    def lease(self, least: Precedence = ANY) -> tuple[Host, Visit] | None:
        tried = None
        while (bar := self._bar()) != tried:  # A host's promise is only a bound, which a try may lower.
            tried = bar
            if found := super().lease(max(least, bar)):
                self._leased_at[found[0].name] = self._clock()
                return found
        return None

    def best_promise(self) -> float:
        """Of the visits that are under way, or will be soon."""
        while self._offers:
            promised, name = self._offers[0]
            if name in self._hosts and self._promise(self._hosts[name]) == -promised:
                return -promised
            heappop(self._offers)
        return 0.0

    def _bar(self) -> Precedence:
        """The least precedence that may start now."""
        if self.paused:
            return lowest_of(Rank.PROBE)
        best = max(self.best_promise(), self.elsewhere) if self._waits else 0.0
        return (Rank.PAGE, _NEARLY * best) if best >= _WORTH_WAITING else ANY

    def _promise(self, host: Host) -> float:
        now = self._clock()
        is_stuck = bool(host.leased) and now - self._leased_at.get(host.name, now) > _LONGEST_WAIT
        if host.closed or is_stuck or host.throttle.ready_at - now > _LONGEST_WAIT:
            return 0.0
        rank, priority = max([host.best or ANY, *(visit.precedence for visit in host.leased.values())])
        return min(1.0, priority) if rank == Rank.PAGE else float(rank > Rank.PAGE)

    def _place(self, host: Host) -> None:
        super()._place(host)
        if not host.leased:
            self._leased_at.pop(host.name, None)
        if self._waits and (promise := self._promise(host)) >= _WORTH_WAITING:
            heappush(self._offers, (-promise, host.name))
            if len(self._offers) > 4 * len(self._hosts) + 100:
                self._offers = [(-self._promise(known), name) for name, known in self._hosts.items()]
                heapify(self._offers)
