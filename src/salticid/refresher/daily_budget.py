"""A daily budget, paid out round by round.

What a round does not need is saved, since the day on which a whole site changes needs more than a day's share. So one
day may spend more than the budget, but the days so far never do.
"""

from dataclasses import dataclass
from typing import NamedTuple

from salticid.refresher.round import DAY, Round

_SAMPLE = 0.15  # Of a round's share is spent however fresh the pages seem, or a burst would go unnoticed.
_THRIFT = 0.4  # Of the budget is the pace while nothing is saved.
_LEAST_ROUND, _ROUND_SHARE = 10, 0.01  # Requests, and a share of the pages.
_SOONEST, _LATEST = 1.0, DAY / 4
_SMALL_SITE = 100


class WatchOptions(NamedTuple):
    """The options of `refresh --watch`. What they leave open follows the number of pages."""

    everything: bool = False
    budget: int | None = None
    every: float | None = None

    def daily(self, pages: int) -> int:
        """By default each page every ten days, or daily on a small site."""
        return self.budget or max(1, min(pages, _SMALL_SITE), pages // 10)

    def pause(self, pages: int) -> float:
        if self.every or self.everything:
            return self.every or DAY
        return min(max(DAY * max(_LEAST_ROUND, _ROUND_SHARE * pages) / self.daily(pages), _SOONEST), _LATEST)


@dataclass
class DailyBudget:
    saved: float = 0.0
    paid_until: float = 0.0

    def open(self, now: float, daily: float, pages: int, interval: float) -> Round:
        """Pay for the time until the next round. No more is kept than a day's budget and one visit to every page."""
        until = now + interval
        is_new_day = until // DAY > self.paid_until // DAY
        earned = daily * max(until - (self.paid_until or now), 0) / DAY
        self.saved, self.paid_until = min(self.saved + earned, pages + daily), max(until, self.paid_until)
        budget = min(int(self.saved), round(max(_SAMPLE * daily * interval / DAY, self.saved - pages, 1)))
        pace = daily / DAY * (_THRIFT + (1 - _THRIFT) * min(1, self.saved / max(pages, 1)))
        return Round(budget, int(self.saved) - budget, retries=is_new_day, pace=pace)

    def spend(self, requests: int) -> None:
        self.saved -= requests
