"""Sends a body, or the range of it that was asked for, so that a recording can be played from any point."""

import asyncio
from collections.abc import AsyncIterator

from aiohttp import web

from salticid.store.mementos import Stream


def respond(request: web.Request, status: int, content: bytes | Stream, headers: dict[str, str]) -> web.Response:
    size = len(content) if isinstance(content, bytes) else content.size
    start, stop = 0, size
    if status == 200:
        headers = headers | {"Accept-Ranges": "bytes"}
        if wanted := _range(request):
            start, stop, _ = wanted.indices(size)
            if start >= stop:
                return web.Response(status=416, headers=headers | {"Content-Range": f"bytes */{size}"})
            status, headers["Content-Range"] = 206, f"bytes {start}-{stop - 1}/{size}"
    if isinstance(content, bytes):
        return web.Response(status=status, body=content[start:stop], headers=headers)
    headers = headers | {"Content-Length": str(stop - start)}
    return web.Response(status=status, body=_pieces(content, start, stop), headers=headers)


def _range(request: web.Request) -> slice | None:
    """A server may ignore a range, and we do so if it is malformed, one of several, or under a condition."""
    try:
        return request.http_range if "Range" in request.headers and "If-Range" not in request.headers else None
    except ValueError:
        return None


async def _pieces(stream: Stream, start: int, stop: int) -> AsyncIterator[bytes]:
    pieces = stream.pieces(start, stop)
    while (piece := await asyncio.to_thread(next, pieces, None)) is not None:
        yield piece
