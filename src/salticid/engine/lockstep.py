"""Work on many responses at once, a step at a time.

Taking one step for all of them, and only then the next, keeps each step's code in the processor's caches, and so
saves CPU time.
"""

import asyncio
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

T = TypeVar("T")

Steps = Generator[None, None, T]  # It yields between its steps.


class Lockstep:
    def __init__(self, failed: Callable[[Exception], None]) -> None:
        self._failed = failed
        self._waiting: list[tuple[Steps[Any], asyncio.Future[Any]]] = []

    def run(self, steps: Steps[T]) -> "asyncio.Future[T]":
        """With all that come in this turn of the loop. Nothing else runs, so nothing commits, until they have ended."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._run_all)
        self._waiting.append((steps, result := loop.create_future()))
        return result

    def _run_all(self) -> None:
        going, self._waiting = self._waiting, []
        while going := [(steps, result) for steps, result in going if not result.done()]:
            for steps, result in going:
                try:
                    next(steps)
                except StopIteration as end:
                    result.set_result(end.value)
                except Exception as error:
                    self._failed(error)  # At once, since the loop may commit before the waiting task hears of it.
                    result.set_exception(error)


def finish(steps: Steps[T]) -> T:
    """Take all the steps, alone."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return cast(T, end.value)
