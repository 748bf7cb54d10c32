"""What is global to a crawl: the page budget, the mail between shards, and knowing when it is over.

A worker reports after each commit, and gets its orders in reply. Nothing here does I/O, so the same code
serves a worker on a thread and workers in other processes.
"""

import math
from collections import Counter
from dataclasses import dataclass, field

from salticid.store.shard import Parcel

Receipt = tuple[int, int]  # A parcel's sender and id.


@dataclass(slots=True)
class Report:
    worker: int
    counts: Counter[str] = field(default_factory=Counter)
    claimed: int = 0  # Pages stored, and requests under way that may become pages.
    wants_pages: bool = False
    busy: bool = True  # It has something to do that needs no more budget, or mail that has not arrived.
    parcels: list[Parcel] = field(default_factory=list)
    receipts: list[Receipt] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Orders:
    allowance: float  # The most pages that the worker's shards may hold.
    parcels: list[Parcel]
    receipts: list[Receipt]
    stop: bool


class Coordinator:
    def __init__(self, workers: int, max_pages: int | None) -> None:
        self._workers, self._max_pages = workers, max_pages
        self._reports: dict[int, Report] = {}
        self._allowances: dict[int, int] = {}  # These never add up to more than the budget.
        self._mail: dict[Receipt, Parcel] = {}
        self._handed_out: set[Receipt] = set()
        self._receipts: list[list[Receipt]] = [[] for _ in range(workers)]
        self.notices: list[str] = []
        self.stop_reason: str | None = None

    def worker_of(self, shard: int) -> int:
        return shard % self._workers

    def counts(self) -> Counter[str]:
        return sum((report.counts for report in self._reports.values()), Counter())

    def sync(self, report: Report) -> Orders:
        worker = report.worker
        self._reports[worker] = report
        self.notices += report.notices
        self._mail.update({(parcel.sender, parcel.id): parcel for parcel in report.parcels})
        for receipt in report.receipts:
            self._mail.pop(receipt, None)
            self._handed_out.discard(receipt)
            self._receipts[self.worker_of(receipt[0])].append(receipt)
        due = [key for key, parcel in self._mail.items() if self.worker_of(parcel.receiver) == worker]
        parcels = [self._mail[key] for key in due if key not in self._handed_out]
        self._handed_out.update(due)
        receipts, self._receipts[worker] = self._receipts[worker], []
        allowance = self._allow(report, expects_work=bool(parcels))
        self.stop_reason = self.stop_reason or self._ending()
        return Orders(allowance, parcels, receipts, self.stop_reason is not None)

    def lost(self, worker: int) -> None:
        """A worker died. Its allowance stands until its successor says how much of it was committed."""
        self._handed_out -= {key for key, parcel in self._mail.items() if self.worker_of(parcel.receiver) == worker}
        if report := self._reports.get(worker):
            report.busy = True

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
        if len(reports) < self._workers or self._mail or any(report.busy for report in reports):
            return None
        if not any(report.wants_pages for report in reports):
            return "done"
        spent = self._max_pages is not None and sum(report.claimed for report in reports) >= self._max_pages
        return "max-pages" if spent else None
