"""Where a crawler runs: on a thread of this process, or in a child process that is restarted if it dies."""

import asyncio
import pickle
import queue
import threading
import time
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Protocol

from salticid.engine.coordinator import Orders, Report
from salticid.errors import Error, UsageError
from salticid.model.job import Job
from salticid.processes import Child, Parent, dumps
from salticid.spelling import Opt
from salticid.store import disk
from salticid.web import urls

Sync = Callable[[Report], Orders]

_STOP = "stop"
_KILLED = -9
_MOST_FRUITLESS_RESTARTS = 5  # In a row, with nothing committed in between.


@dataclass
class Assignment:
    job: Job
    worker: int
    shards: Collection[int]


class Worker(Protocol):
    def run(self) -> None: ...

    def stop(self) -> None: ...


WorkerFactory = Callable[[Assignment, Sync], Worker]  # Gives a share of the crawl to a worker that runs elsewhere.


class LocalWorker:
    def __init__(self, assignment: Assignment, sync: Sync) -> None:
        self._assignment, self._sync = assignment, sync
        self._stopped = False
        self._stop_crawler: Callable[[], object] = lambda: None

    def run(self) -> None:
        with disk.plain_errors(self._assignment.job.folder):
            asyncio.run(self._crawl())

    def stop(self) -> None:
        """From any thread."""
        self._stopped = True
        with suppress(RuntimeError):  # The loop has already ended.
            self._stop_crawler()

    async def _crawl(self) -> None:
        from salticid.engine.crawler import Crawler
        from salticid.engine.shards import Shards
        from salticid.fetch.http import HttpFetcher

        job, loop = self._assignment.job, asyncio.get_running_loop()
        urls.kept_sites.set(job.sites)
        epoch = time.time() - time.monotonic()  # A clock that tells the date, but never jumps.
        fetcher = HttpFetcher(job, len(self._assignment.shards))
        try:
            with Shards(job, self._assignment.shards) as shards:
                crawler = Crawler(
                    job, self._assignment.worker, shards, fetcher, self._sync, lambda: epoch + time.monotonic()
                )
                self._stop_crawler = lambda: loop.call_soon_threadsafe(crawler.stop)
                if self._stopped:
                    crawler.stop()
                await crawler.run()
        finally:
            await fetcher.close()


class ChildWorker:
    """Runs a `LocalWorker` in a child process, and passes on its reports and orders."""

    def __init__(self, assignment: Assignment, sync: Sync, lost: Callable[[int, int], None]) -> None:
        try:
            self._assignment = dumps(assignment)
        except (pickle.PicklingError, TypeError) as error:
            raise UsageError(f"With several workers, policies must be picklable: {error}.") from None
        self._number, self._sync, self._lost = assignment.worker, sync, lost
        self._child: Child | None = None
        self._stopped = False
        self._committed: dict[str, int] = {}  # The counts of its last report.

    def run(self) -> None:
        fruitless, takes_over = 0, False
        while not self._stopped:
            before = self._committed
            status = self._run_child(takes_over)
            if status == 0 or self._stopped:
                return
            fruitless = fruitless + 1 if self._committed == before else 0
            if fruitless > _MOST_FRUITLESS_RESTARTS:
                cause = ", perhaps for lack of memory" if status == _KILLED else ""
                raise Error(f"Worker {self._number} keeps dying, with status {status}{cause}. Try {Opt('workers', 1)}.")
            self._lost(self._number, status)
            takes_over = True

    def stop(self) -> None:
        self._stopped = True
        if self._child:
            self._child.send(_STOP)

    def _run_child(self, takes_over: bool) -> int:
        with closing(Child(_work, self._assignment, takes_over)) as child:
            self._child = child
            if self._stopped:
                child.send(_STOP)
            for report in child:
                # Bytes are counted afresh by each process, so they show no progress.
                self._committed = {name: count for name, count in report.counts.items() if name != "bytes"}
                child.send(self._sync(report))
            return child.process.wait()


def _work(parent: Parent, pickled: bytes, takes_over: bool) -> None:
    """Runs in the child. If the parent dies, the last commit stands, as after any kill."""
    orders: queue.SimpleQueue[Orders] = queue.SimpleQueue()

    def sync(report: Report) -> Orders:
        parent.send(report)
        return orders.get()

    def listen() -> None:
        for message in parent:
            if message == _STOP:
                worker.stop()
            else:
                orders.put(message)

    assignment = pickle.loads(pickled)
    assignment.job.takes_over |= takes_over
    worker = LocalWorker(assignment, sync)
    threading.Thread(target=listen, daemon=True).start()
    worker.run()
