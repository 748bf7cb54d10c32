"""The server: the web page's files, the API and replay, behind the guards."""

import asyncio
import logging
import signal
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler

from salticid import spelling
from salticid.errors import Error, UsageError
from salticid.library import Conflict
from salticid.reports.versions import NoVersion
from salticid.serve import guards, labels, replay
from salticid.serve.api import ENDPOINTS, openapi
from salticid.serve.api.endpoint import Endpoint, NotFound
from salticid.serve.context import Context
from salticid.serve.downloads import Download, Stream

log = logging.getLogger("salticid")

_PAGE = Path(__file__).with_name("page")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_LARGEST_BODY = 24_000_000  # An image of the library, in base64, and a report: each as it was and as it is to be.
_LONGEST_ADDRESS = 65_536
_THREADS = 32  # Most of them only wait, for an index or for a crawl to start.
_STATUSES = {
    Conflict: 409,
    UsageError: 400,
    guards.NeedsToken: 401,
    guards.Forbidden: 403,
    NotFound: 404,
    NoVersion: 404,
    Error: 409,
}


def serve(
    root: Path, listener: socket.socket, lock: guards.Lock, on_ready: Callable[[], None], model: str | None = None
) -> None:
    """Serve until interrupted. A crawl that it started is then paused."""

    async def listen(context: Context) -> None:
        runner = runner_for(context, lock)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            with suppress(NotImplementedError):  # On Windows, an interrupt cancels this task.
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
        on_ready()
        try:
            await stop.wait()
        finally:
            await asyncio.gather(runner.cleanup(), asyncio.to_thread(context.close))

    with closing(Context(root, model)) as context:
        if context.is_crawl:
            with context.reading() as reader:
                context.indexer.catch_up(reader)
        asyncio.run(listen(context))


def runner_for(context: Context, lock: guards.Lock) -> web.AppRunner:
    app = web.Application(middlewares=[_errors, guards.guard(lock)], client_max_size=_LARGEST_BODY)
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    app.on_response_prepare.append(guards.add_headers)
    app.add_routes(web.route(one.method, one.path, _handler(one, context)) for one in ENDPOINTS)
    app.add_routes([*replay.routes(context), *_page_routes()])
    app.router.add_get("/openapi.json", _description)
    unheard = logging.Logger("aiohttp", logging.CRITICAL)  # It would print a traceback for each malformed request.
    limits: dict[str, Any] = {"shutdown_timeout": 0.5, "max_line_size": _LONGEST_ADDRESS}
    return web.AppRunner(app, handler_cancellation=True, access_log=None, logger=unheard, **limits)


def _page_routes() -> list[web.RouteDef]:
    """Each file in `screens/` is a screen at the address of its name."""
    files = {f"/static/{path.relative_to(_PAGE).as_posix()}": path for path in _PAGE.rglob("*.*")}
    screens = ["/", *(f"/{path.stem}" for path in _PAGE.glob("screens/*.js"))]
    files |= dict.fromkeys(screens, _PAGE / "index.html")
    known = {address: path for address, path in files.items() if path.suffix in _MEDIA_TYPES}
    return [web.get(address, _fixed(path.read_bytes(), _MEDIA_TYPES[path.suffix])) for address, path in known.items()]


def _fixed(body: bytes, content_type: str) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        return web.Response(body=body, content_type=content_type, charset="utf-8")

    return handle


async def _description(request: web.Request) -> web.Response:
    return _json(await asyncio.to_thread(openapi.document, ENDPOINTS))


def _handler(endpoint: Endpoint, context: Context) -> Handler:
    async def handle(request: web.Request) -> web.StreamResponse:
        body = await _body(request) if endpoint.has_body else {}
        arguments = endpoint.arguments([*request.query.items(), *request.match_info.items()], body)
        with spelling.using(_spelling(request, arguments)):
            answer = await asyncio.to_thread(endpoint.function, context, **arguments)
            if isinstance(answer, Stream | Download):
                return await answer.respond(request)
        if endpoint.is_paged:
            following = sum(arguments["window"])
            answer["next"] = (
                str(request.rel_url.update_query(offset=following)) if following < answer["total"] else None
            )
        return _json(answer)

    return handle


def _spelling(request: web.Request, arguments: dict[str, Any]) -> spelling.Spelling:
    """The web page asks for messages in the words of its fields."""
    if request.headers.get("Salticid-Spelling") == "labels":
        return labels.for_request(arguments)
    return spelling.Parameters(frozenset(arguments))


async def _body(request: web.Request) -> dict[str, Any]:
    if (request.content_length or 0) > _LARGEST_BODY:
        raise web.HTTPRequestEntityTooLarge(_LARGEST_BODY, request.content_length or 0)
    try:
        body = orjson.loads((await request.read()).removeprefix(b"\xef\xbb\xbf") or b"{}")
    except (orjson.JSONDecodeError, web.RequestPayloadError) as error:
        raise UsageError(f"The body is not JSON: {error}.") from None
    if not isinstance(body, dict):
        raise UsageError("The body must be a JSON object.")
    return body


def _json(answer: Any, status: int = 200) -> web.Response:
    return web.Response(body=orjson.dumps(answer), status=status, content_type="application/json")


@web.middleware
async def _errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    headers, details = {}, {}
    try:
        return await handler(request)
    except Error as error:
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        message, headers = str(error), {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        if isinstance(error, Conflict):
            details = {"entry": error.entry._asdict(), "fields": error.fields}
    except web.HTTPClientError as error:
        status, message = error.status, f"{error.reason}. /openapi.json lists what there is, and / is the web page."
        if isinstance(error, web.HTTPRequestEntityTooLarge):
            message = f"The body is larger than {_LARGEST_BODY // 10**6} MB."
        headers = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else {}
    except Exception as error:
        log.exception("%s %s failed.", request.method, request.rel_url.raw_path)
        status, message = 500, f"A fault in Salticid: {error!r}. Please report it."
    message = message.encode(errors="replace").decode()
    is_api = request.path.startswith(("/api/", "/openapi.json"))
    response = _json({"error": message, **details}, status) if is_api else web.Response(text=message, status=status)
    response.headers.update(headers)
    return response
