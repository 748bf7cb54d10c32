"""Parts of a large file that are read as files of their own, so that no recording is held in memory."""

import io
from collections.abc import Iterable, Iterator
from typing import IO, Any

_CHUNK = 64 * 1024


class Window(io.RawIOBase):
    """A part of a file, as a file of its own."""

    def __init__(self, file: IO[bytes], start: int, size: int) -> None:
        self._file, self.start, self.size, self._position = file, start, size, 0

    def close(self) -> None:
        """Several readers may wrap it in turn, and the file is not its own."""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self.start + self._position)
        data = self._file.read(max(0, min(len(buffer), self.size - self._position)))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def pieces(self) -> Iterator[bytes]:
        self.seek(0)
        return iter(lambda: self.read(_CHUNK), b"")


def spooled(spool: IO[bytes], pieces: Iterable[bytes]) -> Window:
    """Add to the end of a file. The pieces may come from the same one."""
    start = end = spool.seek(0, io.SEEK_END)
    for piece in pieces:
        spool.seek(end)
        end += spool.write(piece)
    return Window(spool, start, end - start)
