"""What runs in each actor: the ordinary engine, on a local copy of its shards."""

import dataclasses
import queue
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from salticid.cluster.checkpoints import Checkpoints
from salticid.engine.coordinator import Orders, Report
from salticid.engine.workers import Assignment, LocalWorker
from salticid.errors import Error
from salticid.processes import tune_process
from salticid.store import disk, folder
from salticid.store.reader import Reader
from salticid.store.replica import Replica
from salticid.version import __version__

REPORTS, COMMITS = "reports", "commits"
HEARTBEAT = 2.0
_REPORT_EVERY = 0.1  # An idle engine asks more often than a driver of many could answer.
_WARC_SIZE = 32 << 20  # A shard's next owner has to download its open file.
PING = "ping"
_SLOWEST_ANSWER = 5.0
LEASE = _SLOWEST_ANSWER + 2  # After the driver's last answer to a worker, that may fetch for less than this time.


class NodeResult(NamedTuple):
    failure: BaseException | None
    sizes: dict[int, int]  # The work that is left in each shard.


class DriverChannel:
    """Questions for the driver. An actor cannot call it, so it calls the actor, each time with the last answer."""

    def __init__(self) -> None:
        self.questions: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.answers: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def ask(self, question: object) -> Any:
        """A worker that the driver has given up, or cannot reach, stays here: it neither fetches nor commits."""
        self.questions.put(question)
        return self.answers.get()

    def ask_with_lease(self, question: object) -> Any:
        """Returns only just after an answer was given. One that a broken link delivers late may predate a new owner."""
        asked_at, answer = time.monotonic(), self.ask(question)
        while time.monotonic() - asked_at > _SLOWEST_ANSWER:
            asked_at = time.monotonic()
            self.ask(PING)
        return answer


class NodeActor:
    def __init__(self, address: str, version: str) -> None:
        tune_process()
        self._address, self._version = address, version
        self._lines = {REPORTS: DriverChannel(), COMMITS: DriverChannel()}
        self._worker: LocalWorker | None = None
        self._checkpoints: Checkpoints | None = None
        self._notices: list[str] = []
        self._stopping = threading.Event()
        self._term, self._goes_on = 0, False  # Whether another term follows.
        self._holding = ExitStack()
        self._root = _scratch(self._holding)

    def begin(self, term: int, assignment: Assignment, kept: list[int]) -> None:
        """`kept` are the shards that this actor ran to the end of the last term."""
        self._stopping.clear()
        self._term, self._goes_on = term, False
        threading.Thread(target=self._serve_term, args=(assignment, kept), daemon=True).start()

    def exchange(self, line: str, answers: list[Any]) -> Any:
        """The next question, or None if there is none yet."""
        for answer in answers:
            self._lines[line].answers.put(answer)
        with suppress(queue.Empty):
            return self._lines[line].questions.get(timeout=HEARTBEAT)

    def stop(self, term: int, goes_on: bool) -> None:
        if term != self._term:  # Ray does not keep calls in order.
            return
        self._goes_on = goes_on
        self._stopping.set()
        if self._worker:
            self._worker.stop()

    def close(self) -> None:
        self._holding.close()

    def _serve_term(self, assignment: Assignment, kept: list[int]) -> None:
        try:
            with disk.plain_errors(self._root):
                result = NodeResult(None, self._crawl(assignment, kept))
        except BaseException as error:
            result = NodeResult(error, {})
        for line in self._lines.values():
            line.questions.put(result)

    def _is_told_to_end(self) -> bool:
        return self._stopping.is_set() and not self._goes_on

    def _connect(self) -> Checkpoints:
        if self._version != __version__:
            raise Error(
                f"A node has Salticid {__version__}, and the driver {self._version}. Install one version on all."
            )
        replica = Replica.create(self._root, self._address)
        self._holding.enter_context(replica.store.outlasting_outages(self._notices.append, self._is_told_to_end))
        try:
            replica.download(folder.MANIFEST)
        except FileNotFoundError:
            raise Error(
                f"A node cannot see {self._address}. Crawl into a folder that all nodes share, or s3://."
            ) from None
        return Checkpoints(replica, self._lines[COMMITS].ask)

    def _crawl(self, assignment: Assignment, kept: list[int]) -> dict[int, int]:
        checkpoints = self._checkpoints = self._checkpoints or self._connect()
        checkpoints.restore(assignment.shards, kept)
        job = assignment.job
        settings = dataclasses.replace(job.settings, warc_size=min(job.settings.warc_size, _WARC_SIZE))
        assignment.job = dataclasses.replace(job, folder=self._root, settings=settings)
        self._worker = LocalWorker(assignment, self._reporter(checkpoints))
        if self._stopping.is_set():
            self._worker.stop()
        self._worker.run()
        checkpoints.finish(is_last=not self._goes_on)
        with closing(Reader(self._root)) as reader:
            return reader.waiting_by_shard()

    def _reporter(self, checkpoints: Checkpoints) -> Callable[[Report], Orders]:
        last_at, last = 0.0, Orders(0, [], [], False, [], 0.0)

        def sync(report: Report) -> Orders:
            nonlocal last_at, last
            checkpoints.gate(report)
            while self._notices:
                report.notices.append(self._notices.pop(0))
            has_news = report.batches or report.receipts or report.notices or report.messages
            if has_news or self._stopping.is_set() or time.monotonic() - last_at >= _REPORT_EVERY:
                last, last_at = self._lines[REPORTS].ask_with_lease(report), time.monotonic()
            else:
                last = dataclasses.replace(last, batches=[], receipts=[], messages=[])
            return last

        return sync


def _scratch(holding: ExitStack) -> Path:
    """A new folder. Those of actors that were killed are known by their free locks, and removed."""
    for old in Path(tempfile.gettempdir()).glob("salticid-node-*"):
        with suppress(Error, OSError):
            if (old / folder.MANIFEST).exists():
                with disk.locked(old, patience=0):
                    shutil.rmtree(old)
    root = Path(holding.enter_context(tempfile.TemporaryDirectory(prefix="salticid-node-", ignore_cleanup_errors=True)))
    holding.enter_context(disk.locked(root))
    return root
