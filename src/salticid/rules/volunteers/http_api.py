"""A gateway's HTTP API for volunteers' browsers.

    GET  /, /job    the page, and the data that it matches with
    POST /join      gives a token, which the other two need
    POST /work      {"lease": 7, "answers": [[0, 4], []]} gives {"lease": 8, "texts": [...], "credit": ...}
    POST /leave

No request names a text: answers go, in order, with the batch that the token's holder was last given.
"""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import resources
from typing import Any

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler

from salticid.fetch.listening import is_loopback, name_in
from salticid.rules import RuleSet
from salticid.rules.volunteers.job_data import job_data
from salticid.rules.volunteers.ledger import Volunteer
from salticid.rules.volunteers.options import (
    JOINS,
    MAX_REPLY,
    MAX_VOLUNTEERS,
    REQUESTS,
    TokenBucket,
    TokenBuckets,
    VolunteerOptions,
)
from salticid.rules.volunteers.verifier import Verifier

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class HttpApi:
    def __init__(
        self, verifier: Verifier, terms: VolunteerOptions, rules: RuleSet, changed: Callable[[], None]
    ) -> None:
        self._verifier, self._ledger, self._terms, self._changed = verifier, verifier.ledger, terms, changed
        self._job_data = cache(lambda: orjson.dumps(job_data(rules)))  # It is slow to make, and nobody may come.
        self._files: dict[str, tuple[bytes, str]] = {}
        for file in (resources.files(__package__) / "page").iterdir():
            if kind := _TYPES.get(file.name.rpartition(".")[2]):
                self._files[file.name.removesuffix("index.html")] = file.read_bytes(), kind
        self._known: dict[str, tuple[Volunteer, TokenBucket]] = {}
        self._joins = TokenBuckets(*JOINS)
        self._being_served: set[Volunteer] = set()
        self._news = asyncio.Event()
        self.joined = 0
        self.progress = {"done": 0, "known": 0}
        self.over = False

    def application(self) -> web.Application:
        app = web.Application(client_max_size=MAX_REPLY, middlewares=[self._guard])
        app.router.add_get("/{name:[a-z.]*}", self._file)
        app.add_routes([web.post("/join", self._join), web.post("/work", self._work), web.post("/leave", self._leave)])
        return app

    def announce(self) -> None:
        """Wake the requests that are waiting for work."""
        self._news.set()
        self._news.clear()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # A site that points its own name at 127.0.0.1 must not read what is served only to this machine.
        if is_loopback(self._terms.host) and not is_loopback(name_in(request.host) or ""):
            raise web.HTTPForbidden(text="This page is served only to its own machine. See --host.")
        if request.method == "POST" and request.content_type != "application/json":  # Which other sites can't send.
            raise web.HTTPUnsupportedMediaType(text="Send application/json.")
        response = await handler(request)
        response.headers.update(_HEADERS)
        return response

    async def _file(self, request: web.Request) -> web.Response:
        if (name := request.match_info["name"]) not in (*self._files, "job"):
            raise web.HTTPNotFound
        self._ledger.expect_volunteer(time.monotonic())
        body, kind = self._files.get(name) or (self._job_data(), "application/json")
        return web.Response(body=body, content_type=kind, charset="utf-8")

    async def _join(self, request: web.Request) -> web.Response:
        now = time.monotonic()
        if not self._joins.spend(request.remote or "", now):
            raise web.HTTPTooManyRequests(headers={"Retry-After": "1"})
        if len(self._known) >= MAX_VOLUNTEERS:
            recent = now - 2 * self._terms.lease
            self._known = {token: entry for token, entry in self._known.items() if entry[0].seen > recent}
        if len(self._known) >= MAX_VOLUNTEERS:
            raise web.HTTPServiceUnavailable(text="There are enough volunteers.")
        self._known[token := secrets.token_urlsafe(16)] = Volunteer(now), TokenBucket(*REQUESTS, now)
        self.joined += 1
        return _json({"token": token})

    async def _leave(self, request: web.Request) -> web.Response:
        self._ledger.leave(volunteer := self._identify(request), "left")
        self._changed()
        return _json({"credit": volunteer.credit})

    async def _work(self, request: web.Request) -> web.Response:
        volunteer = self._identify(request)
        if volunteer in self._being_served:
            raise web.HTTPTooManyRequests(text="One request at a time.", headers={"Retry-After": "1"})
        self._being_served.add(volunteer)
        try:
            answers = await self._answers(request, volunteer)
            if answers is not None and not volunteer.dropped:
                self._verifier.hear(volunteer, answers, time.monotonic())
                self._changed()
            texts = await self._next_texts(volunteer)
        finally:
            self._being_served.discard(volunteer)
        standing = {"credit": volunteer.credit, "volunteers": len(self._ledger.active), **self.progress}
        if self.over:
            self._ledger.leave(volunteer, "done")
            self._changed()
        return _json({"lease": volunteer.lease, "texts": texts, "end": volunteer.dropped, **standing})

    def _identify(self, request: web.Request) -> Volunteer:
        if not (entry := self._known.get(request.headers.get("Authorization", "").removeprefix("Bearer "))):
            raise web.HTTPUnauthorized(text="Join first.")
        if not entry[1].spend(time.monotonic()):
            raise web.HTTPTooManyRequests(headers={"Retry-After": "1"})
        return entry[0]

    async def _answers(self, request: web.Request, volunteer: Volunteer) -> list[frozenset[int]] | None:
        """The answers in a request. None if it has none for its batch, as when a request is sent again."""
        try:
            async with asyncio.timeout(self._terms.lease):
                reply = orjson.loads(await request.read())
        except TimeoutError:
            raise web.HTTPRequestTimeout from None
        except orjson.JSONDecodeError:
            reply = None
        if not isinstance(reply, dict):
            raise web.HTTPBadRequest(text="Send a JSON object.")
        if reply.get("lease") != volunteer.lease or not volunteer.batch:
            return None
        answers = reply.get("answers")
        if not (isinstance(answers, list) and len(answers) == len(volunteer.batch) and all(map(_numbers, answers))):
            raise web.HTTPBadRequest(text="Give a list of whole numbers for each text of the lease.")
        return list(map(frozenset, answers))

    async def _next_texts(self, volunteer: Volunteer) -> list[str]:
        """The volunteer's next batch, by long polling: a browser then needs no timer, which a hidden tab would slow."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._terms.lease / 5):
                while not (self.over or volunteer.dropped):
                    if batch := self._ledger.lease(volunteer, time.monotonic()):
                        return list(map(self._verifier.text, batch))
                    await self._news.wait()
        return []


def _numbers(answer: object) -> bool:
    return isinstance(answer, list) and all(type(number) is int for number in answer)


def _json(data: dict[str, Any]) -> web.Response:
    return web.Response(body=orjson.dumps(data), content_type="application/json")
