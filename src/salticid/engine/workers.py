"""Where a crawler runs: on a thread of this process, or in a child process that is restarted if it dies."""

import asyncio
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, Protocol

from salticid.engine.coordinator import Orders, Report
from salticid.engine.tuning import tune_process
from salticid.errors import Error, UsageError
from salticid.model.job import Job
from salticid.store import disk
from salticid.web import urls

Sync = Callable[[Report], Orders]

_STOP = "stop"
_MOST_FRUITLESS_RESTARTS = 5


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
    """Carries a child's reports and orders over its standard input and output."""

    def __init__(self, assignment: Assignment, sync: Sync, lost: Callable[[int, int], None]) -> None:
        import cloudpickle  # It can send a policy that was defined in a script or a notebook.

        try:
            self._assignment = cloudpickle.dumps(assignment)
        except (pickle.PicklingError, TypeError) as error:
            raise UsageError(f"With several workers, policies must be picklable: {error}.") from None
        self._number, self._sync, self._lost = assignment.worker, sync, lost
        self._child: subprocess.Popen[bytes] | None = None
        self._sending = threading.Lock()
        self._stopped = False

    def run(self) -> None:
        fruitless, takes_over = 0, False
        while not self._stopped:
            began = time.monotonic()
            status = self._run_child(takes_over)
            if status == 0 or self._stopped:
                return
            fruitless = fruitless + 1 if time.monotonic() - began < 10 and status != -9 else 0
            if fruitless > _MOST_FRUITLESS_RESTARTS:
                raise Error(f"Worker {self._number} keeps dying, with status {status}. Try --workers 1.")
            self._lost(self._number, status)
            takes_over = True

    def stop(self) -> None:
        self._stopped = True
        self._send(_STOP)

    def _run_child(self, takes_over: bool) -> int:
        with self._sending:
            self._child = child = spawn(__name__)
            write_message(child.stdin, (self._assignment, takes_over))
        if self._stopped:
            self._send(_STOP)
        try:
            while (message := read_message(child.stdout)) is not None:
                if isinstance(message, BaseException):
                    raise message
                self._send(self._sync(message))
        finally:
            with self._sending, suppress(OSError):
                child.communicate()
        return child.wait()

    def _send(self, message: object) -> None:
        with self._sending:
            if self._child:
                write_message(self._child.stdin, message)


def spawn(module: str) -> "subprocess.Popen[bytes]":
    """Run a module's `serve` in a session of its own: Ctrl-C reaches only the parent, which stops it in good order."""
    command = [sys.executable, "-P", "-c", f"import {module} as child; child.serve()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, start_new_session=True
    )


def serve() -> None:
    """The child's side."""
    import cloudpickle

    tune_process()
    to_parent = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A policy may print.
    orders: queue.SimpleQueue[Orders] = queue.SimpleQueue()

    def sync(report: Report) -> Orders:
        write_message(to_parent, report)
        return orders.get()

    def listen(worker: LocalWorker) -> None:
        while (message := read_message(sys.stdin.buffer)) is not None:
            if message == _STOP:
                worker.stop()
            else:
                orders.put(message)
        os._exit(1)  # The parent is gone. The last commit stands, as after any kill.

    try:
        pickled, takes_over = read_message(sys.stdin.buffer)
        assignment = pickle.loads(pickled)
        assignment.job.takes_over |= takes_over
        worker = LocalWorker(assignment, sync)
        threading.Thread(target=listen, args=(worker,), daemon=True).start()
        worker.run()
    except Exception as error:
        with suppress(OSError):
            to_parent.write(cloudpickle.dumps(error))
            to_parent.flush()
    os._exit(0)  # An ordinary exit would wait for the thread that is reading.


def write_message(pipe: IO[bytes] | None, message: object) -> None:
    assert pipe is not None
    with suppress(OSError, ValueError):  # The other end has died, which its reader will notice.
        pipe.write(pickle.dumps(message))
        pipe.flush()


def read_message(pipe: IO[bytes] | None) -> Any:
    assert pipe is not None
    try:
        return pickle.load(pipe)
    except (EOFError, pickle.UnpicklingError):
        return None
