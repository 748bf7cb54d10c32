"""The settings for sharing a job with volunteers, and the size and rate limits on their requests."""

from dataclasses import dataclass

BATCH = 200_000  # Most characters in one lease. A longer text is the server's to do.
MAX_REPLY = 1 << 20  # Bytes: enough to say that every sentence of a batch matches.
MAX_VOLUNTEERS = 2000  # At one gateway.
REQUESTS = (50.0, 100.0)  # From one volunteer: a second, and at once.
JOINS = (5.0, 300.0)  # From one address.
_MOST_REMEMBERED = 10_000


@dataclass(frozen=True)
class VolunteerOptions:
    gateways: int = 1
    host: str = "127.0.0.1"
    port: int = 0  # The coordinator's. Gateways take the next ones, or with 0 any that are free.
    wait: float = 15.0  # Seconds, for the first volunteer.
    lease: float = 10.0  # Seconds, for an answer.
    spot_checks: float = 0.05  # The share of agreed answers that the server works out again.
    queue: int = 512  # Most unsettled texts at one gateway.
    share_signed_in: bool = False  # Volunteers also get texts that were fetched with credentials.


class TokenBucket:
    """A rate limit that allows bursts."""

    def __init__(self, rate: float, burst: float, now: float) -> None:
        self._rate, self._burst, self._left, self._then = rate, burst, burst, now

    def spend(self, now: float) -> bool:
        self._left, self._then = min(self._burst, self._left + (now - self._then) * self._rate), now
        if self._left < 1:
            return False
        self._left -= 1
        return True


class TokenBuckets:
    """A token bucket for each address. Those that were longest unused are forgotten."""

    def __init__(self, rate: float, burst: float) -> None:
        self._rate, self._burst = rate, burst
        self._each: dict[str, TokenBucket] = {}

    def spend(self, address: str, now: float) -> bool:
        known = self._each.pop(address, None)
        self._each[address] = known or TokenBucket(self._rate, self._burst, now)
        if len(self._each) > _MOST_REMEMBERED:
            del self._each[next(iter(self._each))]
        return self._each[address].spend(now)
