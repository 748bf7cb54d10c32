"""What is global to a crawl: the page budget, links between shards, and when it is over.

A worker reports after each commit, and gets its orders in reply. Nothing here does I/O, so the same code
serves a worker on a thread and workers in other processes.
"""

import math
from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from salticid.store.shard import LinkBatch

_MOST_MESSAGES = 200  # That may wait for a worker.

Receipt = tuple[int, int]  # A parcel's sender and id.


@dataclass(slots=True)
class Report:
    worker: int
    counts: Counter[str] = field(default_factory=Counter)
    claimed: int = 0  # Pages stored, and requests under way that may become pages.
    wants_pages: bool = False
    is_fetching: bool = False
    busy: bool = True  # It has something to do that needs no more budget, or mail that has not arrived.
    batches: list[LinkBatch] = field(default_factory=list)
    receipts: list[Receipt] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    # An extension may set these.
    messages: list[Any] = field(default_factory=list)  # For all the other workers.
    best_priority: float = 0.0  # Of the links that it can fetch soon.
    stop_reason: str | None = None  # Why the whole crawl should stop.


@dataclass(slots=True)
class Orders:
    allowance: float  # The most pages that the worker's shards may hold.
    batches: list[LinkBatch]
    receipts: list[Receipt]
    stop: bool
    messages: list[Any]  # From the other workers.
    best_priority: float  # The best of theirs.


class Coordinator:
    def __init__(self, workers: int, max_pages: int | None, owners: Mapping[int, int] | None = None) -> None:
        """`owners` has the worker of each shard, if there are several."""
        self._workers, self._max_pages, self._owners = workers, max_pages, owners
        self._reports: dict[int, Report] = {}
        self._allowances: dict[int, int] = {}  # These never add up to more than the budget.
        # For each worker, the parcels that it has not been given, and those that it has not acknowledged.
        self._mail: list[dict[Receipt, LinkBatch]] = [{} for _ in range(workers)]
        self._handed_out: list[dict[Receipt, LinkBatch]] = [{} for _ in range(workers)]
        self._receipts: list[list[Receipt]] = [[] for _ in range(workers)]
        self._messages: list[deque[Any]] = [deque(maxlen=_MOST_MESSAGES) for _ in range(workers)]
        self.notices: list[str] = []
        self.stop_reason: str | None = None

    def worker_of(self, shard: int) -> int:
        return self._owners[shard] if self._owners else 0

    def reports(self) -> list[Report]:
        return [self._reports.get(worker) or Report(worker) for worker in range(self._workers)]

    def counts(self) -> Counter[str]:
        return sum((report.counts for report in self._reports.values()), Counter())

    def sync(self, report: Report) -> Orders:
        worker = report.worker
        self._reports[worker] = report
        self.notices += report.notices
        for batch in report.batches:
            if (key := (batch.sender, batch.id)) not in self._handed_out[receiver := self.worker_of(batch.receiver)]:
                self._mail[receiver][key] = batch
        for receipt in report.receipts:
            self._handed_out[worker].pop(receipt, None)
            self._receipts[self.worker_of(receipt[0])].append(receipt)
        batches = list(self._mail[worker].values())
        self._handed_out[worker] |= self._mail[worker]
        self._mail[worker].clear()
        receipts, self._receipts[worker] = self._receipts[worker], []
        allowance = self._allow(report, expects_work=bool(batches))
        self.stop_reason = self.stop_reason or self._ending() or report.stop_reason
        best = max((other.best_priority for other in self._reports.values() if other is not report), default=0.0)
        return Orders(allowance, batches, receipts, self.stop_reason is not None, self._share(report), best)

    def _share(self, report: Report) -> list[Any]:
        """Pass a worker's messages on to the others, and give it theirs."""
        waiting = list(self._messages[report.worker])
        for messages in self._messages:
            messages.extend(report.messages)
        self._messages[report.worker].clear()
        return waiting

    def lost(self, worker: int) -> None:
        """A worker died. Its allowance stands until its successor says how much of it was committed."""
        self._mail[worker], self._handed_out[worker] = self._handed_out[worker] | self._mail[worker], {}
        if report := self._reports.get(worker):
            report.busy, report.best_priority = True, 0.0

    def _allow(self, report: Report, expects_work: bool) -> float:
        if self._max_pages is None:
            return math.inf
        self._allowances[report.worker] = report.claimed
        if (report.wants_pages or expects_work) and len(self._reports) == self._workers:
            spare = max(0, self._max_pages - sum(self._allowances.values()))
            self._allowances[report.worker] += math.ceil(spare / self._workers)
        return self._allowances[report.worker]

    def _ending(self) -> str | None:
        reports = self._reports.values()
        has_mail = any(self._mail) or any(self._handed_out)
        if len(reports) < self._workers or has_mail or any(report.busy for report in reports):
            return None
        if not any(report.wants_pages for report in reports):
            return "done"
        spent = self._max_pages is not None and sum(report.claimed for report in reports) >= self._max_pages
        return "max-pages" if spent else None
