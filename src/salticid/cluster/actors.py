"""All that the driver asks of Ray: a connection, the nodes, and workers in actors."""

import itertools
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, TextIO, cast

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ.setdefault("RAY_DEDUP_LOGS", "0")  # It would print what it had held back from a thread of ours.

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from salticid.cluster.node import COMMITS, LEASE, PING, REPORTS, NodeActor, NodeResult
from salticid.cluster.placement import Node
from salticid.engine.workers import Assignment, Sync
from salticid.errors import Error
from salticid.store.object_store import S3
from salticid.version import __version__

_SILENCE = 60.0  # Seconds after which an actor counts as hung.


class ActorLost(Exception):
    """An actor has died, or cannot be reached."""


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A program that is using Ray already keeps its connection."""
    if ray.is_initialized():
        yield
        return
    options: dict[str, Any] = {"include_dashboard": False} if address == "local" else {}
    handler = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
    except (OSError, ValueError, RayError) as error:
        raise Error(f"The Ray cluster {address} cannot be reached: {str(error).splitlines()[0]}") from None
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, handler)  # Ray puts in its own.
    with redirect_stdout(cast(TextIO, _WithoutRay(sys.stdout))):
        try:
            yield
        finally:
            ray.shutdown()


class _WithoutRay:
    """Standard output is for data, and a thread of Ray's repeats there what its logs say about a node's death."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return len(text) if threading.current_thread().name.startswith("ray_") else self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def nodes() -> list[Node]:
    """Those that take work. A label matches by its value, as `key=value`, or as the name of a resource."""
    return sorted(
        Node(
            node["NodeID"],
            node["NodeManagerAddress"],
            frozenset([*node["Resources"], *labels.values(), *map("=".join, labels.items())]),
            node["Resources"]["CPU"],
        )
        for node in ray.nodes()
        for labels in [node.get("Labels", {})]
        if node["Alive"] and node["Resources"].get("CPU")
    )


def start(kind: type, node: Node, *arguments: object, uses_s3: bool = False, **options: object) -> Any:
    """An actor on one node. It is not restarted, and it dies with whoever started it."""
    forwarded = ("SALTICID_BROWSER", "AWS_") if uses_s3 else ("SALTICID_BROWSER",)
    variables = {name: value for name, value in os.environ.items() if name.startswith(forwarded)}
    options |= {"runtime_env": {"env_vars": variables}} if variables else {}
    place = NodeAffinitySchedulingStrategy(node.id, soft=False)
    return ray.remote(kind).options(num_cpus=0, scheduling_strategy=place, **options).remote(*arguments)


def kill(actor: Any) -> None:
    with suppress(RayError):
        ray.kill(actor)


class ActorHandle:
    """The driver's handle on an actor. It outlasts a term, so that shards which stay need not be fetched again."""

    def __init__(self, node: Node, address: str) -> None:
        self.node, self.kept, self.terms = node, set[int](), itertools.count(1)
        self.actor = start(NodeActor, node, address, __version__, uses_s3=address.startswith(S3), max_concurrency=4)
        self.is_lost = self.has_answered = False
        self.fetches_until = 0.0  # At the latest, if it hears no more from us.
        self.sizes: dict[int, int] = {}  # Of its shards, when its last term ended.

    def close(self) -> None:
        with suppress(RayError):
            ray.get(self.actor.close.remote(), timeout=0.1 if self.is_lost else 5)
        kill(self.actor)


class RayWorker:
    def __init__(
        self,
        handle: ActorHandle,
        commit: Callable[[str], None],
        goes_on: Callable[[], bool],
        assignment: Assignment,
        sync: Sync,
    ) -> None:
        """`goes_on` says, when the worker is stopped, whether another term will follow."""
        self._handle, self._goes_on, self._assignment, self._sync = handle, goes_on, assignment, sync
        self._answerers: dict[str, Callable[[Any], Any]] = {REPORTS: self._give_orders, COMMITS: commit}
        self._stopped, self._term = threading.Event(), next(handle.terms)

    def run(self) -> None:
        handle, shards = self._handle, set(self._assignment.shards)
        kept, handle.kept = sorted(handle.kept & shards), set()
        self._call(handle.actor.begin.remote(self._term, self._assignment, kept))
        handle.has_answered = True
        if self._stopped.is_set():
            self.stop()
        with ThreadPoolExecutor(2) as threads:
            lines = [threads.submit(self._answer, line) for line in self._answerers]
        failures = [failure for line in lines if (failure := line.exception())]
        if failures:
            raise min(failures, key=lambda failure: isinstance(failure, ActorLost))
        handle.kept = shards

    def stop(self) -> None:
        self._stopped.set()
        self._handle.actor.stop.remote(self._term, self._goes_on())

    def _give_orders(self, question: Any) -> Any:
        self._handle.fetches_until = time.monotonic() + LEASE
        return PING if question == PING else self._sync(question)

    def _answer(self, line: str) -> None:
        answers: list[Any] = []
        try:
            while not isinstance(question := self._call(self._handle.actor.exchange.remote(line, answers)), NodeResult):
                answers = [] if question is None else [self._answerers[line](question)]
        except BaseException:
            self._handle.is_lost = True
            kill(self._handle.actor)  # It would wait for ever for the answer.
            raise
        if question.failure:
            raise question.failure
        self._handle.sizes = question.sizes

    def _call(self, call: Any) -> Any:
        try:
            return ray.get(call, timeout=_SILENCE)
        except RayError as error:
            if isinstance(error, RayTaskError) or "creation task" in str(error):
                cause = str(error).strip().splitlines()[-1]
                raise Error(f"A worker cannot run on {self._handle.node.address}: {cause}") from None
            self._handle.is_lost = True
            raise ActorLost from None
