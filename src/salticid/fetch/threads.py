"""Run a blocking call beside the event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar, copy_context
from typing import TypeVar

T = TypeVar("T")

in_no_time = ContextVar("in_no_time", default=False)  # A simulated clock would run on while a thread works.


def in_thread(call: Callable[[], T]) -> "asyncio.Future[T]":
    """Unlike `asyncio.to_thread`, a stuck call holds up neither other calls nor the exit."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(call())
            except Exception as error:
                future.set_exception(error)

    if in_no_time.get():
        run()
    else:
        threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    return asyncio.wrap_future(future)
