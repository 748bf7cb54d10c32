"""The parts of one worker's loop, which its components and extensions share."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from salticid.engine.frontier import Frontier
from salticid.engine.recorder import Recorder
from salticid.engine.robots_cache import RobotsCache
from salticid.engine.scheduler import Scheduler
from salticid.engine.shards import Shards
from salticid.engine.stored_pages import ShardPages
from salticid.model.capture import Fetcher
from salticid.model.job import Job
from salticid.policies.chain import PolicyChain


@dataclass(slots=True)
class Budget:
    """This worker's share of --max-pages."""

    allowance: float = 0.0  # As the coordinator last granted it.
    claimed: int = 0  # Pages that are stored, and requests under way that may become pages.

    @property
    def has_room(self) -> bool:
        return self.claimed < self.allowance


class CrawlContext:
    def __init__(self, job: Job, shards: Shards, fetcher: Fetcher, clock: Callable[[], float]) -> None:
        self.job, self.shards, self.fetcher, self.clock = job, shards, fetcher, clock
        self.wake = asyncio.Event()  # Set when the loop may have something to do.
        self.tasks = Tasks(self.wake.set)
        self.notices: list[str] = []  # For the user. They go with the next report.
        self.budget = Budget()
        self.policy_chain = PolicyChain(job, ShardPages(shards, job.settings))
        self.robots_cache = RobotsCache(job, clock)
        scheduler = next(filter(None, (plugin.scheduler() for plugin in job.plugins)), Scheduler)
        self.scheduler: Scheduler = scheduler(job.settings, clock, self.wake.set)
        if job.takes_over:
            self.scheduler.all_asked_at = clock()
        self.frontier = Frontier(job.settings, shards, self.policy_chain, self.robots_cache, self.scheduler)
        self.recorder = Recorder(self.policy_chain, self.frontier, self.notify)

    def notify(self, notice: str) -> None:
        self.notices.append(notice)


Work = Callable[[], Awaitable[None]]


class Tasks:
    """The asyncio tasks under way. The first to fail ends the run."""

    def __init__(self, ended: Callable[[], None]) -> None:
        self._ended = ended
        self._running: set[asyncio.Task[None]] = set()
        self.failure: Exception | None = None

    def __len__(self) -> int:
        return len(self._running)

    def start(self, work: Work) -> None:
        self._running.add(asyncio.create_task(self._run(work)))

    async def _run(self, work: Work) -> None:
        try:
            await work()
        except Exception as error:
            self.fail(error)
        finally:
            self._running.discard(asyncio.current_task())
            self._ended()

    def fail(self, error: Exception) -> None:
        self.failure = self.failure or error

    async def wait(self, seconds: float) -> None:
        if self._running and not self.failure:
            await asyncio.wait(self._running, timeout=seconds)

    async def cancel(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
