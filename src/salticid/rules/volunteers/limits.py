"""Limits on how often somebody may ask."""

_MOST_REMEMBERED = 10_000


class Allowance:
    """A rate limit that allows bursts."""

    def __init__(self, rate: float, burst: float, now: float) -> None:
        self._rate, self._burst, self._left, self._then = rate, burst, burst, now

    def spend(self, now: float) -> bool:
        self._left, self._then = min(self._burst, self._left + (now - self._then) * self._rate), now
        if self._left < 1:
            return False
        self._left -= 1
        return True


class Allowances:
    """A token bucket for each address. Those that were longest unused are forgotten."""

    def __init__(self, rate: float, burst: float) -> None:
        self._rate, self._burst = rate, burst
        self._each: dict[str, Allowance] = {}

    def spend(self, address: str, now: float) -> bool:
        known = self._each.pop(address, None)
        self._each[address] = known or Allowance(self._rate, self._burst, now)
        if len(self._each) > _MOST_REMEMBERED:
            del self._each[next(iter(self._each))]
        return self._each[address].spend(now)
