"""One tab's requests. Each is stopped in the browser, and answered by the crawler or not at all."""

import asyncio
import base64
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, NamedTuple

from salticid.browser.devtools import Session
from salticid.errors import FetchError
from salticid.model.capture import Headers, Request
from salticid.model.page import Page
from salticid.web import urls

Answer = Callable[[Request], Awaitable[Page]]  # Raises FetchError.

_STATIC = ("Script", "Stylesheet")
_SHOWN = ("Image", "Font")  # Only for a tab that is seen.
_DATA = ("XHR", "Fetch", "Preflight", "Document", "Other")
_PIXEL = base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")
# These describe the bytes on the wire, or would have the browser download the page or act by itself.
_DROPPED = (b"content-encoding", b"content-length", b"transfer-encoding", b"content-disposition", b"link", b"refresh")
# With these the browser keeps a script, compiled, from one load to the next.
_KEEP_A_WHILE = {b"cache-control": b"max-age=60", b"date": b"", b"age": b"", b"pragma": b"", b"vary": b""}
_POLLING = 3  # A request that comes in this many rounds of one action is polling.
_LOST = 2.0  # Seconds after which a request that the page has announced, but neither sent nor ended, is forgotten.


class Call(NamedTuple):
    """A request that an action caused."""

    request: Request
    outcome: str  # The status, or why it was not sent.


class Network:
    def __init__(self, session: Session, frame: str, is_seen: bool) -> None:
        self._session, self._frame = session, frame
        self._shown = _SHOWN if is_seen else ()
        self._answer: Answer | None = None
        self._document: Page | None = None
        self._announced: set[str] = set()
        self._over: set[str] = set()  # We may hear of a request, and end it, before the page announces it.
        self._for_workers: set[str] = set()  # Only the worker hears of their ends.
        self._progress = asyncio.Event()
        self._serving: set[asyncio.Task[None]] = set()
        self._round: set[str] = set()  # The calls for data since the network was last quiet.
        self._rounds: Counter[str] = Counter()  # In how many rounds of this action each has come.
        self._polls: set[str] = set()
        self._slowest = 0.0
        self.arrivals = 0  # How many of the announced requests have ended.
        self.loading = False  # Requests are part of loading the page, and so need not wait their turn.
        self.offline = False
        self.submit: Answer | None = None  # If set, it gets the POSTs by which a script sends the page's own form.
        self.screen: Callable[[Request], None] | None = None  # If set, it may refuse any other, with a FetchError.
        self.calls: list[Call] = []
        self.requested: dict[str, str] = {}  # The type of each resource that the page has asked for by GET.
        self.departures: list[str] = []  # Where the page has tried to go since the action began.
        session.on("Fetch.requestPaused", self._paused)
        # The page itself reports these, so they come before the answer to the command that caused them.
        session.on("Network.requestWillBeSent", self._announce)
        session.on("Network.loadingFinished", self._ended)
        session.on("Network.loadingFailed", self._ended)
        session.on("Network.responseReceived", self._responded)

    def begin_page(self, document: Page, answer: Answer) -> None:
        self.drop_all()
        self._document, self._answer, self.loading, self.offline = document, answer, True, False
        self.submit = self.screen = None
        self._polls.clear()
        self.requested = {}
        self.begin_action()

    def begin_action(self) -> None:
        self.calls, self.departures = [], []
        self._rounds.clear()

    def drop_all(self) -> None:
        for task in self._serving:
            task.cancel()
        for requests in (self._announced, self._over, self._for_workers):
            requests.clear()
        self.offline = True

    def is_quiet_since(self, arrivals: int) -> bool:
        """A request that ends during a command may end just after the page has answered, before we read that answer."""
        return not (self._serving or self._announced) and self.arrivals == arrivals

    async def finish_round(self) -> float:
        """Wait until all that is under way has arrived. Gives the longest time that a server took."""
        while self._serving or self._announced:
            self._progress.clear()
            try:
                await asyncio.wait_for(self._progress.wait(), None if self._serving else _LOST)
            except TimeoutError:
                self._announced.clear()
        self._rounds.update(self._round)
        self._polls |= {key for key in self._round if self._rounds[key] >= _POLLING}
        self._round.clear()
        slowest, self._slowest = self._slowest, 0.0
        return slowest

    def _announce(self, event: dict[str, Any]) -> None:
        if event.get("type") != "Document":
            self._note_requested(event["request"], event.get("type", ""))  # Also those that its cache answers.
        if event["request"]["url"].startswith("http") and event["requestId"] not in self._over:
            self._announced.add(event["requestId"])
            if not event["loaderId"]:
                self._for_workers.add(event["requestId"])

    def _note_requested(self, request: dict[str, Any], kind: str) -> None:
        if request["method"] == "GET" and request["url"].startswith("http"):
            self.requested.setdefault(request["url"], kind)

    def _responded(self, event: dict[str, Any]) -> None:
        if event["type"] == "Fetch":  # Its end is not reported unless the page reads the body.
            self._ended(event)

    def _ended(self, event: dict[str, Any]) -> None:
        self._end(event["requestId"])

    def _end(self, request_id: str) -> None:
        self.arrivals += request_id in self._announced
        self._announced.discard(request_id)
        self._over.add(request_id)
        self._progress.set()

    def _paused(self, event: dict[str, Any]) -> None:
        request = _request_of(event, self.loading)
        if event["resourceType"] in self._shown:
            request = request._replace(is_static=True, is_unhurried=True)
        if request.gist in self._polls:  # Left without an answer, which ends the page's polling.
            self._end(event.get("networkId", ""))
            return
        self._serving.add(task := asyncio.create_task(self._serve(event, request)))
        task.add_done_callback(self._served)

    def _served(self, task: asyncio.Task[None]) -> None:
        self._serving.discard(task)
        self._progress.set()

    async def _serve(self, event: dict[str, Any], request: Request) -> None:
        reply = await self._reply(event, request)
        with suppress(Exception):  # The page has given up on it, or is gone.
            if reply is None:
                failure = {"requestId": event["requestId"], "errorReason": "BlockedByClient"}
                await self._session.send("Fetch.failRequest", failure)
            else:
                await self._session.send("Fetch.fulfillRequest", {"requestId": event["requestId"], **reply})
        if event.get("networkId") in self._for_workers:
            self._end(event["networkId"])

    async def _reply(self, event: dict[str, Any], request: Request) -> dict[str, Any] | None:
        kind, document = event["resourceType"], self._document
        if document is None or self._answer is None:
            return None
        if kind == "Document" and event["frameId"] == self._frame:
            if request.method == "GET" and urls.resolve(request.url) == urls.without_route(document.url):
                return _response_to(document)
            if request.method == "GET":
                self.departures.append(request.url + event["request"].get("urlFragment", ""))
            self.calls.append(Call(request, "leaves the page"))
            return _response(204)  # The browser stays where it is.
        self._note_requested(event["request"], kind)
        # A page may wait for its images, but has no need of the real ones. Full Chromium's favicon is an "Other".
        is_image = kind == "Image" or (kind == "Other" and request.headers.get("accept", "").startswith("image/"))
        if is_image and kind not in self._shown:
            return _response(200, [(b"content-type", b"image/gif"), (b"access-control-allow-origin", b"*")], _PIXEL)
        is_foreign_frame = kind == "Document" and not request.url.startswith(urls.origin(document.url) + "/")
        is_stream = "event-stream" in request.headers.get("accept", "") and request.method == "GET"
        if is_foreign_frame and self._shown:
            return _response(204)  # It stays blank, where a failure would draw an error page.
        if self.offline or kind not in (*_STATIC, *_DATA, *self._shown) or is_foreign_frame or is_stream:
            return None
        if not request.is_static:
            self._round.add(request.gist)
        began = time.time()
        try:
            is_postback = request.method == "POST" and _address(request.url) == _address(document.url)
            submit = self.submit if is_postback else None
            if self.screen and not submit:
                self.screen(request)
            page = await (submit or self._answer)(request)
            self._slowest = max(self._slowest, time.time() - max(began, page.capture.fetched_at))
            reply, outcome = _response_to(page, request.is_static), str(page.status)
        except FetchError as refusal:
            reply, outcome = None, refusal.reason
        self.calls.append(Call(request, outcome))
        return reply


def _address(url: str) -> str:
    return urls.without_route(url).partition("?")[0]


def _request_of(event: dict[str, Any], loading: bool) -> Request:
    sent = event["request"]
    body = b"".join(base64.b64decode(part.get("bytes", "")) for part in sent.get("postDataEntries", ()))
    headers = {name.lower(): value for name, value in sent["headers"].items()}
    return Request(sent["url"], sent["method"], headers, body, event["resourceType"] in _STATIC, loading)


def _response_to(page: Page, is_static: bool = False) -> dict[str, Any]:
    ours = dict.fromkeys(_DROPPED, b"") | (_KEEP_A_WHILE if is_static and page.status == 200 else {})
    if page.markup is not None:  # So that the browser reads it as we did, whatever it would have guessed.
        ours[b"content-type"] = f"{page.content_type}; charset={page.encoding}".encode()
    headers = [pair for pair in (*page.capture.headers, *page.capture.withheld) if pair[0].lower() not in ours]
    return _response(page.status, [*headers, *(pair for pair in ours.items() if pair[1])], page.body)


def _response(status: int, headers: Headers = (), body: bytes = b"") -> dict[str, Any]:
    lines = b"\0".join(b"%b: %b" % pair for pair in headers or [(b"content-length", b"0")])
    encoded = {"binaryResponseHeaders": base64.b64encode(lines).decode(), "body": base64.b64encode(body).decode()}
    return {"responseCode": status, "responsePhrase": "OK", **encoded}
