"""Replay on a server of its own, which asks for a token as the real one does off loopback."""

import asyncio
import http.client
import threading
from contextlib import contextmanager
from datetime import datetime
from html import escape

from aiohttp import web

from salticid.model.capture import Capture
from salticid.model.units import timestamp_of
from salticid.serve import replay
from salticid.serve.context import Context
from salticid.store import warc

TOKEN = "token=secret"


def at(when):
    return timestamp_of(datetime.fromisoformat(when))


def record(url, body=b"", when="2020-01-01", status=200, kind="text/html", **headers):
    fields = {"Content-Type": kind} | {name.replace("_", "-"): value for name, value in headers.items()}
    pairs = [(name.encode(), value.encode()) for name, value in fields.items()]
    body = body.encode() if isinstance(body, str) else body
    return warc.pack(Capture(url, at(when), status, b"HTTP/1.1 %d X" % status, pairs, body)).response


class Server:
    def __init__(self):
        self.port, self.log = 0, []

    @property
    def origin(self):
        return f"http://127.0.0.1:{self.port}"

    def get(self, path, follow=True, cookie=TOKEN, method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path.removeprefix(self.origin), headers={"Cookie": cookie} | named)
        response = connection.getresponse()
        response.body = response.read()
        response.text = response.body.decode(errors="replace")
        connection.close()
        if follow and response.headers["Location"] and not response.headers["Memento-Datetime"]:
            return self.get(response.headers["Location"], follow, cookie, method, **headers)
        return response


@contextmanager
def replaying(root):
    server = Server()

    @web.middleware
    async def guard(request, handler):
        server.log.append(request.raw_path)
        if request.path == "/frame":
            frame = f'<iframe sandbox="allow-downloads" width=900 height=600 src="{escape(request.query["src"])}">'
            return web.Response(text=f"<link rel=icon href=data:,>{frame}", content_type="text/html")
        if request.headers.get("Cookie") != TOKEN and not replay.brings_own_key(request):
            raise web.HTTPUnauthorized
        return await handler(request)

    async def start():
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        server.port = runner.addresses[0][1]

    app = web.Application(middlewares=[guard])
    app.add_routes(replay.routes(context := Context(root)))
    runner, loop = web.AppRunner(app), asyncio.new_event_loop()
    (thread := threading.Thread(target=loop.run_forever, daemon=True)).start()
    asyncio.run_coroutine_threadsafe(start(), loop).result()
    try:
        yield server
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
        context.close()
