"""What a refresh is asked to do, and what it knows of each page."""

import math
from collections.abc import Sequence
from enum import IntFlag
from typing import NamedTuple

DAY = 86400.0
TOOL_WEIGHT = 0.1  # Of a page that is marked noindex, which is mostly a tool of its site.


class Round(NamedTuple):
    """One refresh. Its limits count the requests for pages."""

    budget: float | None = None  # For the pages that gain most by a visit. None is a small sample.
    reserve: float = math.inf  # Spent beyond the budget, but only on pages that have probably changed.
    sweep: float | None = None  # Asks for every page. It is when the sweep began, which may be in an earlier run.
    retries: bool = True  # Whether what failed in earlier runs is tried again.
    pace: float = 0.0  # Of a watch, in requests a second. It sets which pages the reserve is spent on.

    def less(self, spent: int) -> "Round":
        from_budget = min(spent, self.budget or 0)
        return self._replace(
            budget=self.budget and self.budget - from_budget, reserve=max(0, self.reserve - spent + from_budget)
        )

    def part(self, sizes: Sequence[int], number: int) -> "Round":
        """One worker's, in proportion to its pages. The parts add up exactly."""

        def share(whole: float) -> float:
            start, end = (sum(sizes[:count]) * whole // (sum(sizes) or 1) for count in (number, number + 1))
            return whole if math.isinf(whole) else end - start

        return self._replace(
            budget=self.budget and share(self.budget),
            reserve=share(self.reserve),
            pace=self.pace * sizes[number] / (sum(sizes) or 1),
        )


class Hint(IntFlag):
    """What has been heard about a page without asking for it."""

    SITEMAP = 1  # Its date there has moved since its last visit,
    FEED = 2  # or a feed has a new or rewritten entry for it,
    ANCHOR = 4  # or a link to it has a new text.
    EXPIRY = 8  # The time that its headers gave it is up.
    UNLISTED = 16  # Its sitemap has dropped it.
    DATED = 32  # A sitemap gives it a date, so no news may mean no change.
    NEWS = 64  # A page that lists what is new has announced it.


class ChangeHistory(NamedTuple):
    checked_at: float
    changes: float = 0.0  # In `seconds` of watching. Both fade over about a year,
    seconds: float = 0.0
    recent_changes: float = 0.0  # and these within weeks.
    recent_seconds: float = 0.0
    expires: float = 0.0  # 0 if its headers did not say.
    hints: int = 0
    weight: float = 1.0  # How much it matters.
    host: int = 0
    shape: int = 0  # Of its URL. Pages of one shape are taken to be alike.
