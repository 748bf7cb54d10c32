"""The delay between requests to one host: `--delay`, `Crawl-delay`, `Retry-After` and adaptive back-off.

The gap between two requests is the longest of four:

- the user's delay;
- the Crawl-delay of robots.txt;
- caution, which grows each time the host starts refusing us and fades as it answers again;
- strain, which is how much slower than usual the host has become.

A refusal also earns the host a rest: as long as it asks for, or else twice as long each time in a row.
"""

import math

from salticid.model.capture import Capture
from salticid.web.cache_headers import parse_time

_MARGIN = 1.02  # Requests do not all take equally long to arrive.
_FIRST_REST, _LONGEST_REST = 0.5, 60.0
_LEAST_CAUTION, _CAUTION_GROWTH, _CAUTION_FADE = 0.05, 1.5, 0.97
_LONGEST_GAP = 10.0  # That we choose ourselves.
_SAMPLES = 5
_NOISE = 0.1  # Seconds of latency that mean nothing.
_HABITUATION = 0.03


def backoff(failures: int) -> float:
    return min(_LONGEST_REST, _FIRST_REST * 2.0 ** min(failures, 16))


class Throttle:
    __slots__ = (
        "_caution",
        "_delay",
        "_latencies",
        "_sent_at",
        "_strain",
        "_usual",
        "crawl_delay",
        "refusals",
        "rest_until",
    )

    def __init__(self, delay: float, rest_until: float = 0.0, sent_at: float = -math.inf) -> None:
        self._delay = delay
        self.crawl_delay = self._caution = self._strain = 0.0
        self.rest_until = rest_until
        self.refusals = 0  # Different URLs in a row.
        self._sent_at = sent_at
        self._latencies: tuple[float, ...] = ()
        self._usual = math.inf

    @property
    def gap(self) -> float:
        return max(self._delay, self.crawl_delay, self._caution, self._strain)

    @property
    def ready_at(self) -> float:
        return max(self.rest_until, self._sent_at + self.gap * _MARGIN)

    def sent(self, now: float) -> None:
        self._sent_at = now

    def answered(self) -> None:
        self.refusals = 0
        self._caution = self._caution * _CAUTION_FADE if self._caution > _LEAST_CAUTION / 5 else 0.0

    def took(self, latency: float) -> None:
        self._latencies = (*self._latencies[1 - _SAMPLES :], latency)
        if len(self._latencies) < _SAMPLES:
            return
        recent = sorted(self._latencies)[_SAMPLES // 2]  # One slow page is not a slow host.
        self._usual = recent if recent < self._usual else self._usual + (recent - self._usual) * _HABITUATION
        strained = recent > 2 * self._usual + _NOISE
        self._strain = min(_LONGEST_GAP, 2 * (recent - self._usual)) if strained else 0.0

    def refused(self, now: float, attempts: int, asked: float | None = None) -> None:
        """The host was overloaded or down, for a URL that had been tried `attempts` times before."""
        if not attempts and not self.refusals:
            self._caution = min(_LONGEST_GAP, max(self.gap, _LEAST_CAUTION) * _CAUTION_GROWTH)
        rest = backoff(attempts or self.refusals) if asked is None else asked
        self.rest_until = max(self.rest_until, now + rest)
        self.refusals += not attempts


def retry_after(capture: Capture) -> float | None:
    """The seconds that a response asks us to wait."""
    values = capture.values("retry-after")
    if not values:
        return None
    try:
        seconds = float(values[0])
    except ValueError:
        until = parse_time(values[0])
        if until is None:
            return None
        # The server's clock may differ from ours, so its own date is the better start.
        seconds = until - (parse_time(capture.header("date")) or capture.fetched_at)
    return max(0.0, seconds) if math.isfinite(seconds) else None
