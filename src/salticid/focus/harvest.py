"""Whether a crawl has run dry, for --stop-below."""

from collections import deque

from salticid.focus.topic import ON_TOPIC

_WINDOW = 50  # The pages over which the harvest is judged. Until one is relevant, a crawl gets twice as many.


class Harvest:
    def __init__(self, least: float) -> None:
        self._least = least
        self._latest: deque[bool] = deque(maxlen=max(_WINDOW, int(2 / least)))  # Enough to expect two.
        self._grace = _WINDOW
        self.is_dry = False

    def count(self, score: float) -> None:
        latest = self._latest
        latest.append(score >= ON_TOPIC)
        if len(latest) == latest.maxlen:
            self._grace = 0 if any(latest) else self._grace - 1
            self.is_dry |= self._grace <= 0 and sum(latest) < self._least * len(latest)
