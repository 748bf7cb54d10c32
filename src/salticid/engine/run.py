"""One run of a crawl: take the folder, start the workers, and watch them until it is over."""

import dataclasses
import threading
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import NamedTuple, Protocol

from salticid.engine.coordinator import Coordinator, Orders, Report
from salticid.engine.workers import Assignment, ChildWorker, LocalWorker, Worker, WorkerFactory
from salticid.model.job import Job
from salticid.store import last_run
from salticid.store.reader import Reader

_PATIENCE = 1.6  # For a worker to stop. One that takes longer is left to die with the process.


class NodeStatus(NamedTuple):
    address: str
    workers: int
    pages: int
    queued: int
    requests: int


class Running(Protocol):
    """The interface of a run, on this machine or on a cluster."""

    def wait(self, seconds: float) -> bool: ...

    def news(self) -> tuple[Counter[str], list[str]]: ...

    def nodes(self) -> list[NodeStatus]: ...


class Run:
    """A context: the workers start on entering it, and on leaving it they are stopped with everything saved."""

    def __init__(
        self,
        job: Job,
        make_worker: WorkerFactory | None = None,
        shares: Sequence[Collection[int]] = (),
        patience: float | None = _PATIENCE,
    ) -> None:
        self._job, self._patience = job, patience
        count = len(shares) or min(job.settings.workers or 1, job.shards)
        shares = shares or [range(worker, job.shards, count) for worker in range(count)]
        owners = {shard: worker for worker, share in enumerate(shares) for shard in share}
        self._coordinator = Coordinator(count, job.settings.max_pages, owners)
        self._lock = threading.Lock()
        make_worker = make_worker or (partial(ChildWorker, lost=self._lost) if count > 1 else LocalWorker)
        self._workers = [make_worker(share, self._sync) for share in _assign(job, shares)]
        self._running = 0
        # Not Thread.join, which a KeyboardInterrupt can leave believing that it is done.
        self._over = threading.Event()
        self._failure: BaseException | None = None
        self._timer = threading.Timer(min(job.settings.max_time or 0, threading.TIMEOUT_MAX), self._stop, ["max-time"])
        self._timer.daemon = True

    def __enter__(self) -> "Run":
        last_run.note_stop(self._job.folder, None)
        self._running = len(self._workers)
        for worker in self._workers:
            threading.Thread(target=self._work, args=(worker,), daemon=True).start()
        if self._job.settings.max_time:
            self._timer.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._timer.cancel()
        self._stop("interrupted")
        self._over.wait(self._patience)
        with suppress(OSError):  # On a full disk, the failure below says more.
            last_run.note_stop(self._job.folder, self.stop_reason)
        if self._failure and kind is None:
            raise self._failure

    def wait(self, seconds: float) -> bool:
        """True once the run is over."""
        return self._over.wait(seconds)

    def news(self) -> tuple[Counter[str], list[str]]:
        """The totals, and the notices for the user since the last call."""
        with self._lock:
            notices, self._coordinator.notices = self._coordinator.notices, []
            return self._coordinator.counts(), notices

    @property
    def stop_reason(self) -> str | None:
        return "error" if self._failure else self._coordinator.stop_reason

    def counts_of_each(self) -> list[Counter[str]]:
        return [report.counts for report in self._coordinator.reports()]

    def nodes(self) -> list[NodeStatus]:
        return []

    def _work(self, worker: Worker) -> None:
        try:
            worker.run()
        except BaseException as error:
            self._failure = self._failure or error
            self._stop("error")
        finally:
            with self._lock:
                self._running -= 1
                if not self._running:
                    self._over.set()

    def _stop(self, reason: str) -> None:
        with self._lock:
            self._coordinator.stop_reason = self._coordinator.stop_reason or reason
        for worker in self._workers:
            worker.stop()

    def _sync(self, report: Report) -> Orders:
        with self._lock:
            return self._coordinator.sync(report)

    def _lost(self, worker: int, status: int) -> None:
        with self._lock:
            self._coordinator.lost(worker)
            self._coordinator.notices.append(f"Worker {worker} died with status {status}; starting it again")


def _assign(job: Job, shares: Sequence[Collection[int]]) -> list[Assignment]:
    """Each share of the shards, with its part of the bandwidth and of the plugins' work."""
    if rate := job.settings.max_bandwidth:
        job = dataclasses.replace(
            job, settings=dataclasses.replace(job.settings, max_bandwidth=max(1, rate // len(shares)))
        )
    jobs = [job] * len(shares)
    if job.plugins and len(shares) > 1:
        with closing(Reader(job.folder)) as reader:
            pages = reader.pages_by_shard()
        sizes = [sum(pages.get(shard, 0) for shard in share) for share in shares]
        plugins = ([plugin.for_worker(worker, sizes) for plugin in job.plugins] for worker in range(len(shares)))
        jobs = [dataclasses.replace(job, plugins=own) for own in plugins]
    return [Assignment(job, worker, share) for worker, (job, share) in enumerate(zip(jobs, shares, strict=True))]
