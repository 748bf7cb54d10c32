"""Work on stored pages in batches, on all cores."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import Any, TypeVar

from salticid.processes import Pool, cpu_count

T = TypeVar("T")
R = TypeVar("R")

_CHUNK = 8  # The pages in one job.
_BATCH = 128
_WORTH_PROCESSES = 100


class PagePool:
    """Runs calls in this process, until `expect` announces enough pages to be worth starting others."""

    may_start_processes = True  # A process that works in the background keeps to one core.

    def __init__(self) -> None:
        self._pool: Pool | None = None

    def close(self) -> None:
        if self._pool:
            self._pool.close()

    def expect(self, pages: int) -> None:
        if not self._pool and pages >= _WORTH_PROCESSES and self.may_start_processes and (cores := cpu_count()) > 1:
            self._pool = Pool(cores)

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        if self._pool:
            return self._pool.submit(function, *arguments)
        done: Future[T] = Future()
        done.set_result(function(*arguments))
        return done


def in_batches(items: Iterable[T], start: Callable[[list[T]], Iterable[R]]) -> Iterator[R]:
    """The results of `start` for each batch of items. The next batch is started before this one is yielded."""
    source = iter(items)
    ahead: Iterable[R] = ()
    while batch := list(itertools.islice(source, _BATCH)):
        current, ahead = ahead, start(batch)
        yield from current
    yield from ahead


def chunks(pages: list[T]) -> list[list[T]]:
    return [pages[start : start + _CHUNK] for start in range(0, len(pages), _CHUNK)]
