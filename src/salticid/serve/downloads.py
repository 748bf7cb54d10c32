"""Responses that are not one JSON object.

Long ones are made by the Python API in a child process. That keeps the server quick, and lets a client end the work
by hanging up.
"""

import asyncio
import io
import json
import logging
import shutil
import tempfile
from collections.abc import Callable
from contextlib import closing, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from aiohttp import web

from salticid.api.site import Site
from salticid.errors import Error
from salticid.export import folders
from salticid.processes import Child, Parent

_CHUNK = 1 << 18


class Download(NamedTuple):
    name: str | None  # Of the file, if the response is to be saved.
    content_type: str
    content: str | bytes

    async def respond(self, request: web.Request) -> web.StreamResponse:
        if isinstance(self.content, str):
            return web.Response(text=self.content, content_type=self.content_type, headers=_saved_as(self.name))
        return web.Response(body=self.content, content_type=self.content_type, headers=_saved_as(self.name))


class Stream(NamedTuple):
    """The bytes that `produce(server, site, **arguments)` sends from a child process."""

    produce: Callable[..., None]
    site: Site
    arguments: dict[str, Any]
    content_type: str
    name: str | None = None  # Of the file, if the response is to be saved.
    start: bytes = b""  # Sent before them.

    async def respond(self, request: web.Request) -> web.StreamResponse:
        response = web.StreamResponse(headers={"Content-Type": self.content_type, **_saved_as(self.name)})
        if request.method == "HEAD":
            return response
        with (
            tempfile.TemporaryDirectory(prefix="salticid-", ignore_cleanup_errors=True) as scratch,
            closing(Child(_produce, self, env={"TMPDIR": scratch})) as child,  # So that a kill leaves no files.
        ):
            chunk = await asyncio.to_thread(_next_chunk, child)  # Until then, a failure can still be answered as one.
            await response.prepare(request)
            try:
                await response.write(self.start)
                while chunk:
                    await response.write(chunk)
                    chunk = await asyncio.to_thread(_next_chunk, child)
            except Exception as error:
                if request.transport:
                    request.transport.abort()  # Half a file must not pass for a whole one.
                if not isinstance(error, Error | ConnectionError):
                    raise
        return response


def export_file(server: Parent, site: Site, **options: Any) -> None:
    with io.TextIOWrapper(io.BufferedWriter(_Sender(server), _CHUNK)) as out, redirect_stdout(out):
        site.export(None, **options)


def export_folder(server: Parent, site: Site, **options: Any) -> None:
    """As a ZIP file."""
    folder = Path(tempfile.mkdtemp())
    site.export(folder, **options)
    (folder / folders.LIST).unlink(missing_ok=True)
    with open(shutil.make_archive(str(folder), "zip", folder), "rb") as file:
        shutil.copyfileobj(file, _Sender(server), _CHUNK)


def matches(server: Parent, site: Site, **options: Any) -> None:
    logging.disable(logging.WARNING)  # Warnings about the rules are for the client, which gets them from /api/rules.
    for row in site.match(**options):
        server.send(f"{json.dumps(row)}\n".encode())


class _Sender(io.RawIOBase):
    """A file whose bytes go to the server."""

    def __init__(self, server: Parent) -> None:
        self._server = server

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._server.send(bytes(data))
        return len(data)


def _produce(server: Parent, stream: Stream) -> None:
    stream.produce(server, stream.site, **stream.arguments)


def _next_chunk(child: Child) -> bytes | None:
    chunk: bytes | None = child.receive()
    if chunk is None and (status := child.close()):
        raise Error(f"The work ended with status {status}.")
    return chunk


def _saved_as(name: str | None) -> dict[str, str]:
    encoded = quote(name or "", safe="", errors="replace")
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{encoded}"} if name else {}
