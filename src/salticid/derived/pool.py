"""Other processes, once there is enough to do."""

import itertools
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_CHUNK = 8  # The pages in one job.
_BATCH = 256
_WORTH_PROCESSES = 100


class Pool:
    def __init__(self) -> None:
        self._executor: Executor | None = None

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)  # type: ignore[call-arg]

    def expect(self, pages: int) -> None:
        if pages >= _WORTH_PROCESSES:
            self._executor = self._executor or _start_processes()

    def submit(self, function: Callable[..., T], *arguments: Any) -> "Future[T]":
        if self._executor:
            return self._executor.submit(function, *arguments)
        done: Future[T] = Future()
        done.set_result(function(*arguments))
        return done


def in_batches(items: Iterable[T], start: Callable[[list[T]], Iterable[R]]) -> Iterator[R]:
    """The next batch is being worked on while the caller reads this one."""
    source = iter(items)
    ahead: Iterable[R] = ()
    while batch := list(itertools.islice(source, _BATCH)):
        current, ahead = ahead, start(batch)
        yield from current
    yield from ahead


def chunks(pages: list[T]) -> list[list[T]]:
    return [pages[start : start + _CHUNK] for start in range(0, len(pages), _CHUNK)]


def _start_processes() -> Executor | None:
    import loky  # Unlike multiprocessing, it asks no `__main__` guard of the user's script.

    if loky.cpu_count() == 1:
        return None
    return loky.ProcessPoolExecutor(loky.cpu_count(), timeout=30, initializer=_leave_interrupts_to_parent)  # type: ignore[no-any-return]


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
