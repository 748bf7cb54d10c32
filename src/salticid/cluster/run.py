"""A run on a cluster. It is a series of *terms*: ordinary runs, each with the workers that the nodes then allow."""

import dataclasses
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing
from functools import partial

from salticid.cluster import actors, placement
from salticid.cluster.actors import ActorHandle, ActorLost, RayWorker
from salticid.cluster.browsers import RemoteTabs
from salticid.cluster.manager import CheckpointManager
from salticid.cluster.placement import Node, Slot
from salticid.engine.run import NodeStatus, Run
from salticid.engine.workers import Assignment, Sync
from salticid.errors import Error, UsageError
from salticid.model.job import Job
from salticid.store import disk, last_run, sharding
from salticid.store.reader import Reader

_LOOK_EVERY = 2.0  # At the nodes.
_MOST_FRUITLESS_TERMS = 5
_OF_ONE_TERM = ("bytes", "checked", "unanswered", "spent")


class ClusterRun:
    """Used like a `Run`."""

    def __init__(self, job: Job, manager: CheckpointManager) -> None:
        self._job, self._manager = dataclasses.replace(job, more_browsers=RemoteTabs), manager
        self._labels = sharding.labels_of_shards(job.shards, job.settings.pin)
        self._nodes: list[Node] = []
        self._handles: dict[Slot, ActorHandle] = {}
        self._term: tuple[Run, list[Slot]] | None = None
        self._earlier, self._counts = Counter[str](), Counter[str]()
        self._notices: list[str] = []
        self._sizes: dict[int, int] = {}  # The work in each shard, as last known.
        self._leaving, self._over = threading.Event(), threading.Event()
        self._failure: BaseException | None = None
        self._deadline = time.monotonic() + (job.settings.max_time or float("inf"))

    def __enter__(self) -> "ClusterRun":
        self._nodes = actors.nodes()
        if missing := self._lacking():
            raise UsageError(f"No node of the cluster has {missing}.")
        last_run.note_stop(self._job.folder, None)
        with closing(Reader(self._job.folder)) as reader:
            self._sizes = reader.waiting_by_shard()
        self._manager.take()
        threading.Thread(target=self._govern, daemon=True).start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._leaving.set()
        self._over.wait()
        if self._failure and kind is None:
            raise self._failure

    def wait(self, seconds: float) -> bool:
        return self._over.wait(seconds)

    def news(self) -> tuple[Counter[str], list[str]]:
        notices, self._notices = self._notices, []
        return self._counts, notices

    def nodes(self) -> list[NodeStatus]:
        run, slots = self._term or (None, [])
        totals: dict[Node, Counter[str]] = {}
        for slot, counts in zip(slots, run.counts_of_each() if run else (), strict=True):
            totals.setdefault(slot.node, Counter()).update(counts, workers=1)
        return [
            NodeStatus(node.address, *map(counts.__getitem__, NodeStatus._fields[1:]))
            for node, counts in totals.items()
        ]

    def _govern(self) -> None:
        reason = "error"
        try:
            with ExitStack() as stack, disk.plain_errors(self._job.folder):
                stack.enter_context(self._manager.store.outlasting_outages(self._notify, self._leaving.is_set))
                stack.callback(self._manager.release)
                stack.push(lambda failed, *_: self._leaving.set() if failed else None)  # So as not to wait twice.
                stack.callback(self._keep_only, [])
                reason = self._terms()
        except BaseException as error:
            self._failure = error
        finally:
            last_run.note_stop(self._job.folder, reason, self.nodes())
            self._over.set()

    def _notify(self, notice: str) -> None:
        self._notices.append(notice)

    def _terms(self) -> str:
        fruitless = 0
        while not (reason := self._outer_stop()):
            self._look_at_nodes()
            requests = self._counts["requests"]
            if missing := self._lacking():
                self._notices += [f"No node has {missing}; waiting for one"] * bool(self._term)
                self._term = None
                self._leaving.wait(_LOOK_EVERY)
                continue
            try:
                if reason := self._run_term():
                    return reason
            except ActorLost:
                lost = [handle for handle in self._handles.values() if handle.is_lost]
                where = ", ".join(sorted({handle.node.address for handle in lost}))
                if (fruitless := fruitless + 1 if self._counts["requests"] <= requests else 0) > _MOST_FRUITLESS_TERMS:
                    raise Error(f"The workers on {where} keep dying. Ray's logs there say why.") from None
                if any(handle.has_answered for handle in lost):  # Ray lists a node for a while after its death.
                    self._notices.append(f"A worker on {where} is lost; its shards go on from their checkpoints")
                self._leaving.wait(max([_LOOK_EVERY, *(handle.fetches_until - time.monotonic() for handle in lost)]))
            self._job = dataclasses.replace(self._job, takes_over=True)
        return reason

    def _look_at_nodes(self) -> None:
        before, self._nodes = set(self._nodes), actors.nodes()
        self._notices += [f"{node.address} has left" for node in sorted(before - set(self._nodes))]
        self._notices += [f"{node.address} has joined" for node in self._nodes if node not in before]

    def _slots(self) -> list[Slot]:
        return [] if self._lacking() else placement.slots(self._nodes, self._job.settings.workers, self._labels)

    def _outer_stop(self) -> str | None:
        return "interrupted" if self._leaving.is_set() else "max-time" if time.monotonic() >= self._deadline else None

    def _lacking(self) -> str | None:
        missing = set(filter(None, self._labels)).difference(*(node.labels for node in self._nodes))
        return f"the label {min(missing)}" if missing else None if self._nodes else "a CPU"

    def _run_term(self) -> str | None:
        """Gives why the crawl is over, or None if the nodes have changed."""
        job, slots = self._job_now(), self._slots()
        placed = placement.place(self._labels, slots, self._sizes)
        self._keep_only(list(placed))
        for slot in placed.keys() - self._handles.keys():
            self._handles[slot] = ActorHandle(slot.node, self._manager.address)
        handles = [self._handles[slot] for slot in placed]

        def goes_on() -> bool:
            return run.stop_reason in ("interrupted", "error") and not self._outer_stop()

        def make_worker(assignment: Assignment, sync: Sync) -> RayWorker:
            return RayWorker(handles[assignment.worker], self._manager.commit, goes_on, assignment, sync)

        # A last checkpoint takes as long as it takes. A worker that hangs is known by its silence.
        run, looked_at = Run(job, make_worker, list(placed.values()), patience=None), time.monotonic()
        self._term = run, list(placed)
        with ExitStack() as stack:
            stack.callback(partial(self._end_term, run))
            stack.enter_context(run)
            while not run.wait(0.1) and not self._outer_stop():
                self._hear(run)
                if time.monotonic() - looked_at >= _LOOK_EVERY:
                    looked_at = time.monotonic()
                    last_run.note_stop(job.folder, None, self.nodes())
                    self._look_at_nodes()
                    if self._slots() != slots:
                        break
        return None if run.stop_reason == "interrupted" else run.stop_reason

    def _job_now(self) -> Job:
        job = dataclasses.replace(self._job, settings=dataclasses.replace(self._job.settings, max_time=None))
        return dataclasses.replace(job, plugins=[plugin.after(self._earlier) for plugin in job.plugins])

    def _keep_only(self, slots: list[Slot]) -> None:
        for slot, handle in list(self._handles.items()):
            if handle.is_lost or slot not in slots:
                self._handles.pop(slot).close()

    def _hear(self, run: Run) -> None:
        counts, notices = run.news()
        self._notices += notices
        if all(run.counts_of_each()) or not self._counts:  # Until all have reported, the totals would dip.
            self._counts = counts + self._earlier

    def _end_term(self, run: Run) -> None:
        self._hear(run)
        for handle in self._handles.values():
            self._sizes |= handle.sizes
        self._earlier = Counter({name: self._counts[name] for name in _OF_ONE_TERM})
