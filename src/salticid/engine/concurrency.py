"""How many requests may be under way at once, over all hosts. The number follows the throughput."""

_START, _LEAST = 96, 64  # Fewer would make the batches of `lockstep.py` small, and so cost CPU.
_PERIOD = 0.9
_GROWTH = 1.5
_PAUSE = 5  # Periods to wait after growth that did not help.
_BUSY = 0.9
_LATE = 0.1  # Seconds.


class Concurrency:
    def __init__(self, most: int) -> None:
        self._most = most
        self.limit = min(_START, most)
        self._best = 0.0
        self._before_trial: tuple[int, float] | None = None
        self._pause = 0
        self._reached = False
        self._last: tuple[float, int, float] | None = None

    def has_room(self, under_way: int) -> bool:
        self._reached |= under_way >= self.limit
        return under_way < self.limit

    def measure(self, now: float, received: int, busy_time: float, lag: float = 0.0) -> None:
        """Take the running totals of bytes and of the seconds that the loop was busy, and how late it is.

        On a machine that has other work, a loop that cannot keep up uses little CPU, and only its lag shows it.
        """
        then, received_then, busy_then = self._last = self._last or (now, received, busy_time)
        if (seconds := now - then) >= _PERIOD:
            is_busy = (busy_time - busy_then) / seconds > _BUSY or lag > _LATE
            self._adjust((received - received_then) / seconds, is_busy)
            self._last, self._reached = (now, received, busy_time), False

    def _adjust(self, throughput: float, is_busy: bool) -> None:
        trial, self._before_trial = self._before_trial, None
        self._best = max(throughput, self._best * 0.98)
        if not self._reached:
            return
        if is_busy:
            self.limit = min(self._most, max(_LEAST, int(self.limit * 0.9)))  # More requests would only queue here.
        elif throughput <= self._best / 2:
            self._grow()  # The line has carried more, so slow hosts are holding the places.
        elif trial and throughput < trial[1] * 1.05:
            self.limit, self._pause = trial[0], _PAUSE  # The line is full.
        elif self._pause:
            self._pause -= 1
        else:
            self._before_trial = self.limit, throughput
            self._grow()

    def _grow(self) -> None:
        self.limit = min(self._most, int(self.limit * _GROWTH))
