"""Work on many responses at once, a step at a time.

Taking one step for all of them, and only then the next, keeps each step's code in the processor's caches, and so
saves CPU time.
"""

import asyncio
from collections.abc import Callable, Generator
from functools import partial
from typing import Any, TypeVar, cast

T = TypeVar("T")

# It yields between its steps. Before one that takes much memory, it yields the size of its input in bytes.
Steps = Generator[Any, None, T]  # Not `int | None`, with which mypy refuses a bare `yield`.

_ROOM = 1 << 20  # Bytes of such input in one batch. The tree of a page is five times its size.
_LEAST_SIZE = 1 << 14  # The tree of even the smallest page takes 64 KB.
_TURNS_TO_FREE = 3  # Of the loop, in which the pages that have been read are recorded and dropped.


class Lockstep:
    def __init__(self, failed: Callable[[Exception], None]) -> None:
        self._failed = failed
        self._waiting: list[tuple[Steps[Any], asyncio.Future[Any], int | None]] = []

    def run(self, steps: Steps[T]) -> "asyncio.Future[T]":
        """With all that come in this turn of the loop. Nothing else runs, so nothing commits, until they have ended.

        Only a step that has given its size may be put off to a later batch.
        """
        if not self._waiting:
            self._run_after(0)
        self._waiting.append((steps, result := asyncio.get_running_loop().create_future(), None))
        return result

    def _run_after(self, turns: int) -> None:
        asyncio.get_running_loop().call_soon(partial(self._run_after, turns - 1) if turns else self._run_all)

    def _run_all(self) -> None:
        going, self._waiting = self._waiting, []
        room = _ROOM
        while going:
            stepping, going = going, []
            for steps, result, size in stepping:
                if result.done():
                    continue
                if size and room <= 0:
                    self._waiting.append((steps, result, size))
                    continue
                room -= max(size, _LEAST_SIZE) if size else 0
                try:
                    going.append((steps, result, next(steps)))
                except StopIteration as end:
                    result.set_result(end.value)
                except Exception as error:
                    self._failed(error)  # At once, since the loop may commit before the waiting task hears of it.
                    result.set_exception(error)
        if self._waiting:
            self._run_after(_TURNS_TO_FREE)


def finish(steps: Steps[T]) -> T:
    """Take all the steps, alone."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return cast(T, end.value)
