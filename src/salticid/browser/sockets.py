"""One tab's WebSockets. The page has stand-ins (agent/sockets.js), and the crawler holds the connections."""

import asyncio
import base64
import time
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any, Protocol

from salticid.errors import FetchError
from salticid.model.capture import Request

_MOST_SOCKETS = 5  # For a page, which may connect again for ever.
_MOST_BYTES = 32 << 20
_REPEATS = 3  # A message that is sent more often in one action is polling.
# A socket never says that it has finished. Seconds to wait for an answer, for more, and in all for an action.
_ANSWER, _QUIET, _PATIENCE = 3.0, 1.0, 6.0

Event = tuple[int, str, Any]  # A socket's number, what happens to it, and the data.


class Socket(Protocol):
    @property
    def protocol(self) -> str: ...

    async def send(self, message: str | bytes, loading: bool) -> bool:
        """False if the message is held back."""

    async def receive(self) -> str | bytes | None:
        """None once it is closed."""


Connect = Callable[[Request], AbstractAsyncContextManager[Socket]]  # Raises FetchError.


class Sockets:
    def __init__(self, connect: Connect | None = None) -> None:
        self._connect = connect
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._open: dict[int, Socket] = {}
        self._opening: set[int] = set()
        self._events: list[Event] = []
        self._news = asyncio.Event()
        self._room = _MOST_BYTES
        self._sent: Counter[str | bytes] = Counter()
        self._until = self._last_call = 0.0
        self._patience = _PATIENCE

    def begin_action(self) -> None:
        self._sent.clear()
        self._patience = _PATIENCE

    def close(self) -> None:
        self._connect = None
        self._open.clear()
        for task in self._tasks.values():
            task.cancel()

    def open(self, number: int, request: Request) -> None:
        if self._connect is None or len(self._tasks) >= _MOST_SOCKETS:
            self._tell(number, "close", None)
        else:
            self._opening.add(number)
            self._tasks[number] = asyncio.create_task(self._listen(number, self._connect(request)))

    async def send(self, number: int, data: dict[str, str], loading: bool) -> None:
        message = data["text"] if "text" in data else base64.b64decode(data["bytes"])
        self._sent[message] += 1
        if number in self._open and self._sent[message] <= _REPEATS:
            with suppress(OSError):
                if await self._open[number].send(message, loading) and self._sent[message] == 1:
                    self._expect(_ANSWER)

    def hang_up(self, number: int) -> None:
        if number in self._tasks:
            self._tasks[number].cancel()

    async def events(self) -> list[Event]:
        """What has happened, for the page. It waits for as long as more is likely."""
        while not self._events and (self._opening or (self._open and min(self._patience, self._wait) > 0)):
            self._news.clear()
            began, limit = time.monotonic(), None if self._opening else min(self._patience, self._wait)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), limit)
            self._patience -= time.monotonic() - began if limit else 0
        events, self._events = self._events, []
        return events

    @property
    def _wait(self) -> float:
        return self._until - time.monotonic()

    def _expect(self, seconds: float) -> None:
        self._last_call = time.monotonic()
        self._until = self._last_call + seconds

    async def _listen(self, number: int, connection: AbstractAsyncContextManager[Socket]) -> None:
        try:
            with suppress(FetchError):
                async with connection as socket:
                    self._open[number] = socket
                    self._opening.discard(number)
                    self._expect(_ANSWER)
                    self._tell(number, "open", socket.protocol)
                    while self._room > 0 and (message := await socket.receive()) is not None:
                        self._take(number, message)
        finally:
            self._opening.discard(number)
            self._open.pop(number, None)
            self._tell(number, "close", None)

    def _take(self, number: int, message: str | bytes) -> None:
        self._room -= len(message) + 1000
        if time.monotonic() > self._last_call + _PATIENCE:
            return  # A live feed, which would keep the page from ever settling.
        self._until = time.monotonic() + _QUIET
        data = {"text": message} if isinstance(message, str) else {"bytes": base64.b64encode(message).decode()}
        self._tell(number, "message", data)

    def _tell(self, *event: Any) -> None:
        self._events.append(event)
        self._news.set()
