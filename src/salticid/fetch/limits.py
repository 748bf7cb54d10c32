"""Two things that all connections share: the bandwidth, and the process's open files."""

import socket
import time
import weakref
from typing import Any, ClassVar

from salticid.processes import file_limit

_FILES_PER_SHARD = 8  # Its database, WARC file and lock, with some to spare.


class Bandwidth:
    def __init__(self, bytes_per_second: float) -> None:
        self._rate = bytes_per_second
        self._paid_until = 0.0

    def spend(self, size: int) -> float:
        """Count bytes that have arrived, and give the seconds to wait before reading more."""
        now = time.monotonic()
        self._paid_until = max(self._paid_until, now - 0.1) + size / self._rate
        return max(0.0, self._paid_until - now)


def most_requests(open_shards: int) -> int:
    """A connection may try two addresses at once, so a third of the room is for requests and a third for idling."""
    return max(8, file_limit() - _FILES_PER_SHARD * max(open_shards, 16)) // 3


class CountedSocket(socket.socket):
    """aiohttp sets no limit on the idle connections that it keeps alive, so we keep the count."""

    open_now: ClassVar[weakref.WeakSet[socket.socket]] = weakref.WeakSet()

    def __init__(self, address: tuple[Any, ...]) -> None:
        super().__init__(*address[:3])
        self.open_now.add(self)

    def close(self) -> None:
        self.open_now.discard(self)
        super().close()
