"""Receives a recording: in memory while it is small, and from then on in a temporary file."""

import hashlib
import tempfile
from functools import partial
from pathlib import Path
from typing import IO

from salticid.errors import FetchError
from salticid.fetch.threads import in_thread
from salticid.model.capture import Capture, LargeBody

_IN_MEMORY = 4 << 20
_PATIENCE = 20  # Times --timeout, for a recording that does not say how long it is, and so may be a live stream.
_SLOWEST = 10_000  # Bytes a second.


class Spool:
    def __init__(self, folder: Path) -> None:
        """`folder` is the crawl's, since the system's temporary files may be in memory too."""
        self._folder = folder
        self._file: IO[bytes] | None = None
        self._hash = hashlib.sha1(usedforsecurity=False)
        self._held = bytearray()
        self._size = 0

    async def add(self, piece: bytes) -> None:
        self._held += piece
        self._size += len(piece)
        if len(self._held) > _IN_MEMORY:
            await self._spill()

    async def finish(self, capture: Capture) -> None:
        if self._file:
            await self._spill()
            capture.large = LargeBody(self._size, self._hash.digest(), self._file)
        else:
            capture.body = bytes(self._held)

    def discard(self) -> None:
        if self._file:
            self._file.close()

    async def _spill(self) -> None:
        held, self._held = self._held, bytearray()
        try:
            self._file = self._file or tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
            await in_thread(partial(self._write, self._file, held))
        except OSError as error:
            raise FetchError("disk", f"it could not be written to {self._folder}: {error.strerror}") from None

    def _write(self, file: IO[bytes], data: bytearray) -> None:
        self._hash.update(data)
        file.write(data)
        file.flush()


def time_allowed(timeout: float, received: int, has_length: bool) -> float:
    """The most seconds that a recording may have taken so far. Apart from that, `timeout` limits only its pauses."""
    return _PATIENCE * timeout + (received / _SLOWEST if has_length else 0)
