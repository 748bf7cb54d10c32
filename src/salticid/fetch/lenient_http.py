"""Put right the mistakes in a response that browsers forgive and aiohttp's parser does not."""

import asyncio
import re

_LONGEST_HEAD = 1 << 20
_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_INTERIM = re.compile(rb"\s*HTTP/\S+\s+1(?!01)\d\d\b")  # Such as 103 Early Hints. The real response follows.
_HEADER = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:[ \t]*([^\0]*)")


def repair_head(head: bytes) -> tuple[bytes, int | None]:
    """The head without its malformed lines and repeated lengths, and the length of the body if it is stated."""
    status_line, *lines = head.strip().splitlines() or [b""]
    headers = [(match[1], match[2].strip()) for line in lines if (match := _HEADER.fullmatch(line))]
    lengths = {
        part.strip() for name, value in headers if name.lower() == b"content-length" for part in value.split(b",")
    }
    headers = [header for header in headers if header[0].lower() != b"content-length"]
    chunked = any(name.lower() == b"transfer-encoding" for name, _ in headers)
    stated = [] if chunked else [length for length in sorted(lengths) if length.isdigit() and len(length) < 19]
    headers += [(b"Content-Length", length) for length in stated]  # Two that differ stay an error.
    mended = b"".join(line + b"\r\n" for line in (status_line, *map(b": ".join, headers), b""))
    return mended, int(stated[0]) if stated else None


class LenientHttp(asyncio.Protocol):
    """Stands between a connection and aiohttp for one response, after which the connection must close."""

    def __init__(self, inner: asyncio.Protocol) -> None:
        self._inner = inner
        self._head: bytes | None = b""
        self._left: int | None = None

    def data_received(self, data: bytes) -> None:
        if self._head is not None:
            self._head += data
            while (end := _END_OF_HEAD.search(self._head)) and _INTERIM.match(self._head):
                self._head = self._head[end.end() :]
            if end:
                head, self._left = repair_head(self._head[: end.start()])
                self._inner.data_received(head)
            elif len(self._head) < _LONGEST_HEAD:
                return
            data, self._head = self._head[end.end() if end else 0 :], None
        if self._left is not None:  # Whatever follows the body would be taken for another response.
            data = data[: self._left]
            self._left -= len(data)
        if data:
            self._inner.data_received(data)

    def eof_received(self) -> bool | None:
        return self._inner.eof_received()

    def connection_lost(self, error: Exception | None) -> None:
        self._inner.connection_lost(error)
