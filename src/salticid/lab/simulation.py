"""The real engine with a simulated clock and a simulated network."""

import asyncio
import math
import selectors
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from salticid.engine.coordinator import Coordinator
from salticid.engine.crawler import Crawler
from salticid.engine.shards import Shards
from salticid.fetch import threads
from salticid.model.capture import Capture, Request
from salticid.model.job import Job
from salticid.model.visit import Visit
from salticid.web import urls
from salticid.web.cookies import Cookie, Jar

EPOCH = 1_800_000_000
_NO_COOKIES = Jar()
_INSTANT = 1e-6  # Passes in each turn of the loop, so that nothing waits for ever for a rounding error.


class Reply(NamedTuple):
    capture: Capture  # Its `latency` is waited for.
    connecting: float = 0.0


class Ending(NamedTuple):
    counts: Counter[str]
    stop_reason: str


class _Clock(selectors.SelectSelector):
    """Where a selector would wait, this one moves the time."""

    def __init__(self, now: float, tick: float) -> None:
        super().__init__()
        self.now, self._tick = now, tick

    def select(self, timeout: float | None = None) -> list[Any]:
        if timeout:
            self.now = math.ceil((self.now + timeout) / self._tick) * self._tick
        self.now += _INSTANT
        return []


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self, clock: _Clock) -> None:
        self._clock = clock
        super().__init__(clock)

    def time(self) -> float:
        return self._clock.now


class Simulation:
    """Runs crawls, and is their `Fetcher`. `reply` is given a URL and the date."""

    most_requests = 2000

    def __init__(self, reply: Callable[[str, float], Reply], epoch: float = EPOCH, tick: float = _INSTANT) -> None:
        """The clock moves by whole ticks. Long ones let the engine deal with many responses in one turn."""
        self._reply, self._tick = reply, tick
        self.epoch = epoch
        self.now = 0.0  # Seconds since the epoch. It may be moved on between runs.
        self.log: list[tuple[float, str]] = []  # When each request was made, and for what.
        self._under_way = self.most_under_way = 0

    async def fetch(self, visit: Visit, sent: Callable[[], None], request: Request | None = None) -> Capture:
        clock = asyncio.get_running_loop().time
        capture, connecting = self._reply(visit.url, self.epoch + (now := clock()))
        self._under_way += 1
        self.most_under_way = max(self.most_under_way, self._under_way)
        if connecting:
            await asyncio.sleep(connecting)
            now = clock()
        capture.fetched_at = self.epoch + now
        self.log.append((now, visit.url))
        if capture.status:
            sent()
        await asyncio.sleep(max(capture.latency - self._tick, _INSTANT))  # Rounded down, where delays are rounded up.
        self._under_way -= 1
        return capture

    def cookies_at(self, url: str) -> list[Cookie]:
        return []

    def jar(self, url: str) -> Jar:
        return _NO_COOKIES

    async def close(self) -> None:
        pass

    def run(self, job: Job, seeds: Iterable[Visit] = ()) -> Ending:
        """One crawl, or one round of a refresh."""
        clock = _Clock(self.now, self._tick)
        with asyncio.Runner(loop_factory=lambda: _Loop(clock)) as runner:
            ending = runner.run(self._crawl(job, seeds, clock))
        self.now = clock.now
        return ending

    async def _crawl(self, job: Job, seeds: Iterable[Visit], clock: _Clock) -> Ending:
        threads.in_no_time.set(True)
        coordinator = Coordinator(1, job.settings.max_pages)
        with Shards(job, range(job.shards)) as shards:
            for seed in seeds:
                shards[0].post(shards.number_of(urls.site(seed.url)), seed)
            crawler = Crawler(job, 0, shards, self, coordinator.sync, lambda: self.epoch + clock.now)
            if job.settings.max_time:
                asyncio.get_running_loop().call_later(job.settings.max_time, crawler.stop)
            await crawler.run()
        return Ending(coordinator.counts(), coordinator.stop_reason or "max-time")
