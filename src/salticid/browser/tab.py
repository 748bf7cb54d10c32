"""One tab: loads a page afresh, acts on it, and waits until its requests, timers and DOM changes have ended."""

import asyncio
import base64
import codecs
import re
import sys
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib import resources
from itertools import starmap
from typing import Any, Protocol, TypeVar
from urllib.parse import urlencode

import orjson

from salticid.browser.devtools import Connection, DevToolsError, Message, Session
from salticid.browser.network import Answer, Network
from salticid.browser.sockets import Connect, Sockets
from salticid.errors import FetchError
from salticid.model.capture import Request
from salticid.model.guide import Target
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.web import urls
from salticid.web.cookies import Cookie

T = TypeVar("T")

_WINDOW = {"width": 1280, "height": 1600}
_SURFACE = {"width": 64, "height": 64}  # All that is drawn of it, where nobody looks.
SCREEN = {"width": 1920, "height": 1080}  # The window of a tab that is seen.
_LONGEST_COMMAND = 15.0  # Seconds.
_OPENING = 120.0
_MOST_ROUNDS = 200  # Of requests or long timers, after one action.
_MOST_BUSY_RUNS = 3
_LONGEST_SCROLL = 60  # Screens without a change.
_CRASHED = "the tab crashed"
_BUSY = b'"busy"'
_RESTORE_STORAGE = """for (const [name, value] of Object.entries(%s[location.origin] ?? {}))
  if (localStorage.getItem(name) === null) localStorage.setItem(name, value);"""
_RELOADED = re.compile(
    r"navigated|context|Promise was collected"
)  # DevTools' errors when the document goes during a command.


class Act(Protocol):
    """What to do with a control."""

    @property
    def control(self) -> int: ...  # Its number in the last look.
    @property
    def values(self) -> Sequence[str | None]: ...  # For its fields.
    @property
    def verb(self) -> str: ...


class TabLost(FetchError):
    def __init__(self, detail: str) -> None:
        super().__init__("browser", detail)


class Tab:
    def __init__(self, session: Session, frame: str, job: Job, is_seen: bool, close: Callable[[], object]) -> None:
        self._session, self._job, self._close = session, job, close
        self._origin: str | None = None
        self.network = Network(session, frame, is_seen)
        self.is_seen = is_seen  # It draws its pages, with their images and fonts.
        self._sockets = Sockets()
        self._socket_calls: list[tuple[int, str, Any]] = []
        self.is_sound = True
        self.loads = 0
        self.command_limit = min(_LONGEST_COMMAND, max(3.0, job.settings.timeout))  # Seconds, after which it has hung.
        session.ended.add_done_callback(self._lose)
        session.on("Page.javascriptDialogOpening", self._dismiss)

    @classmethod
    async def create(cls, connection: Connection, version: str, job: Job, is_seen: bool) -> "Tab":
        """Open a tab in a browser context of its own, so that tabs share no storage."""
        browser = connection.browser
        try:
            async with asyncio.timeout(_OPENING):
                context = await browser.send("Target.createBrowserContext")
                await browser.send("Browser.setDownloadBehavior", {"behavior": "deny", **context})
                blank = {"url": "about:blank", **context, **(SCREEN if is_seen else _SURFACE)}
                session = await connection.attach(
                    frame := (await browser.send("Target.createTarget", blank))["targetId"]
                )
                tab = cls(session, frame, job, is_seen, partial(browser.tell, "Target.disposeBrowserContext", context))
                await asyncio.gather(*starmap(session.send, _preparations(version, job, is_seen)))
        except (DevToolsError, TimeoutError) as error:
            raise TabLost(f"no tab could be opened: {str(error) or 'the browser hangs'}") from None
        return tab

    def close(self) -> None:
        self.is_sound = False
        self._close()

    def hang_up(self) -> None:
        """End the page's traffic."""
        self.network.drop_all()
        self._sockets.close()

    def begin_action(self) -> None:
        self.network.begin_action()
        self._sockets.begin_action()

    async def open(self, document: Page, answer: Answer, connect: Connect | None = None) -> None:
        """Load a page as a new visitor would, with nothing left from the last."""
        if self._origin:
            self.hang_up()
            await self._send("Page.navigate", url="about:blank")
            await asyncio.gather(
                self._send("Storage.clearDataForOrigin", origin=self._origin, storageTypes="local_storage,indexeddb"),
                self._send("Network.clearBrowserCookies"),
            )
        self._origin = urls.origin(document.url)
        self.loads += 1
        await asyncio.gather(*map(self._add_cookie, document.capture.cookies))
        self.network.begin_page(document, answer)
        self._sockets, self._socket_calls = Sockets(connect), []
        if failure := (await self._send("Page.navigate", url=document.url)).get("errorText"):
            raise TabLost(f"the page did not load ({failure})")
        await self.settle()
        self.network.loading = False
        await self._send("Page.resetNavigationHistory")  # So that a Back button cannot leave the page.

    async def _add_cookie(self, cookie: Cookie) -> None:
        url = f"{'https' if cookie.secure else 'http'}://{cookie.domain}/"
        fields = {"name": cookie.name, "value": cookie.value, "url": url, "path": cookie.path}
        fields |= {"domain": f".{cookie.domain}"} if cookie.subdomains else {}
        with suppress(TabLost):  # Chromium refuses some names and values.
            await self._send("Network.setCookie", secure=cookie.secure, httpOnly=cookie.http_only, **fields)

    async def look(self, targets: Sequence[Target] = ()) -> bytes:
        """A snapshot of the page's text and controls, as JSON."""
        return await self._call("look", targets)

    async def act(self, action: Act, targets: Sequence[Target]) -> bytes:
        """On a control of the last look. Gives the next look."""
        self.begin_action()
        arrivals = self.network.arrivals
        look = await self._call("act", action.control, action.values, targets)
        if action.verb == "scroll":
            await self.scroll()
        elif look == _BUSY or not self.network.is_quiet_since(arrivals) or self._socket_calls:
            await self.settle()
        else:
            return look  # Most events are over at once, and so take one call.
        return await self.look(targets)

    async def scroll(self) -> bool:
        """Scroll until the page changes. False if it comes to an end first."""
        before = await self.ask("edits")
        for _ in range(_LONGEST_SCROLL):
            if not await self.ask("scrollOn"):
                return False
            await self.settle()
            if await self.ask("edits") != before:
                return True
        return False

    @property
    def departures(self) -> list[str]:
        """Where the page has tried to go since the last action began."""
        return list(filter(None, map(urls.resolve, self.network.departures)))

    async def settle(self) -> None:
        """Run the page and answer its requests in turn, until neither has more to do."""
        patience, busy_runs = self._job.settings.timeout, 0
        may_wait = False  # For a long timer. Not while a request is under way, since it may be that one's time limit.
        for _ in range(_MOST_ROUNDS):
            began, arrivals = time.monotonic(), self.network.arrivals
            state = await self.ask("run", may_wait)
            patience -= time.monotonic() - began
            may_wait = not await self._relay_sockets() and self.network.is_quiet_since(arrivals)
            busy_runs += may_wait and state == "busy"
            if may_wait and (state == "calm" or busy_runs >= _MOST_BUSY_RUNS):
                return
            if may_wait and state == "waiting":
                self.network.loading = False  # Time is about to be skipped, which must not hurry the server.
            patience -= await self._guard(self.network.finish_round())
            if patience < 0:
                return

    async def _relay_sockets(self) -> bool:
        """Pass on what the page has done with its sockets, and what has come on them. False if nothing has."""
        calls, self._socket_calls = self._socket_calls, []
        for number, call, data in calls:
            if call == "open":
                url = "http" + data["url"].removeprefix("ws")
                headers = {"sec-websocket-protocol": data["protocols"]} if data["protocols"] else {}
                self._sockets.open(number, await self._request(url, "GET", headers, b""))
            elif call == "send":
                await self._sockets.send(number, data, self.network.loading)
            else:
                self._sockets.hang_up(number)
        if events := await self._guard(self._sockets.events()):
            await self.ask("hearSockets", events)
        return bool(events)

    async def screenshot(self, **how: Any) -> bytes:
        if not (data := (await self._send("Page.captureScreenshot", **how)).get("data")):
            raise TabLost("the page was replaced")
        return base64.b64decode(data)

    async def posted_form(self) -> Request | None:
        """The form that the page has tried to send by POST since the last click."""
        if not (form := await self.ask("postedForm")):
            return None
        fields = [(name, re.sub(r"\r?\n", "\r\n", value)) for name, value in form["fields"]]
        body = urlencode(fields, encoding=_codec(form["encoding"]), errors="xmlcharrefreplace").encode()
        return await self._request(form["url"], "POST", {"content-type": "application/x-www-form-urlencoded"}, body)

    async def _request(self, url: str, method: str, headers: dict[str, str], body: bytes) -> Request:
        """One that the crawler makes in the page's stead, with the cookies that the browser would send."""
        cookies = (await self._send("Network.getCookies", urls=[url])).get("cookies", ())
        pairs = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in cookies)
        headers = headers | {"cookie": pairs, "origin": self._origin or ""}
        return Request(url, method, headers, body, is_static=False, loading=self.network.loading)

    async def ask(self, command: str, *arguments: object) -> Any:
        return orjson.loads(await self._call(command, *arguments))

    async def _call(self, command: str, *arguments: object) -> bytes:
        expression = f"__salticid.call({command!r}, {orjson.dumps(arguments).decode()})"
        reply = await self._send("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        if reply.get("reloaded") and command in ("run", "act"):
            return _BUSY
        if "exceptionDetails" in reply or "result" not in reply:
            cause = reply.get("exceptionDetails", {}).get("exception", {}).get("description") or "it was replaced"
            raise TabLost(f"the page could not be read ({cause.splitlines()[0][:200]})")
        json, socket_calls, *departures = reply["result"]["value"]
        self._socket_calls += orjson.loads(socket_calls)
        self.network.departures += departures
        return str(json).encode()

    async def _send(self, method: str, **parameters: Any) -> dict[str, Any]:
        try:
            async with asyncio.timeout(self.command_limit):
                return await self._session.send(method, parameters)
        except TimeoutError:
            raise TabLost(f"the page hung for {self.command_limit:g} s") from None
        except DevToolsError as error:
            if _RELOADED.search(str(error)):
                return {"reloaded": True}
            raise TabLost(_CRASHED if self._session.ended.done() else f"the browser failed: {error}") from None

    async def _guard(self, work: Awaitable[T]) -> T:
        """Await `work`, or raise `TabLost` if the tab crashes first."""
        task = asyncio.ensure_future(work)
        try:
            await asyncio.wait((task, self._session.ended), return_when=asyncio.FIRST_COMPLETED)
            if task.done():
                return task.result()
        finally:
            task.cancel()
        raise TabLost(_CRASHED)

    def _lose(self, _: object) -> None:
        self.is_sound = False

    def _dismiss(self, dialog: Message) -> None:
        self._session.tell("Page.handleJavaScriptDialog", {"accept": dialog["type"] == "beforeunload"})


def _preparations(version: str, job: Job, is_seen: bool) -> Iterator[tuple[str, Message]]:
    """The commands that set up a new tab."""
    # Only scripts see this, some of which refuse to run on an engine that they do not know.
    name = f"Mozilla/5.0 AppleWebKit/537.36 Chrome/{version} Safari/537.36 {job.settings.user_agent}"
    yield "Emulation.setUserAgentOverride", {"userAgent": name, "acceptLanguage": "en-US"}
    yield "Emulation.setFocusEmulationEnabled", {"enabled": True}
    size = SCREEN if is_seen else _WINDOW
    screen = {"screenWidth": size["width"], "screenHeight": size["height"], "deviceScaleFactor": 1, "mobile": False}
    yield "Emulation.setDeviceMetricsOverride", {**size, **screen, "dontSetVisibleSize": not is_seen}
    yield "Page.enable", {}
    if is_seen and sys.platform == "linux":  # As on a desktop. The headless shell would use Courier.
        yield "Page.setFontFamilies", {"fontFamilies": {"fixed": "Monospace"}}
    restore = _RESTORE_STORAGE % orjson.dumps(job.local_storage).decode() if job.local_storage else ""
    for source in filter(None, (restore, _agent(is_seen))):
        yield "Page.addScriptToEvaluateOnNewDocument", {"source": source}
    yield "Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0}
    yield "Fetch.enable", {}


def _codec(label: str) -> str:
    try:
        return codecs.lookup(label).name
    except LookupError:
        return "utf-8"


@cache
def _agent(is_seen: bool) -> str:
    """The injected script, as one function that hides its names from the page. hooks.js is first, and main.js last."""
    files = (file for file in (resources.files(__package__) / "agent").iterdir() if file.name.endswith(".js"))
    ordered = sorted(files, key=lambda file: (file.name != "hooks.js", file.name == "main.js", file.name))
    code = "\n".join(file.read_text("utf-8") for file in ordered)
    return f"((isSeen) => {{\n{code}}})({str(is_seen).lower()});"
