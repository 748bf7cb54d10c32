"""Tabs on other nodes, for one application that no split by domain can share out.

The shard's owner keeps the graph, and gives each tab its next event when it is free. A tab's requests come back to
the owner, which makes them. So all share the host's one pace, and a faster node simply gets more of it.
"""

import asyncio
import itertools
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import ray
from ray.exceptions import RayError

from salticid.browser import discovery
from salticid.cluster import actors
from salticid.errors import FetchError
from salticid.model.capture import Capture, Request
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.visit import Visit

if TYPE_CHECKING:  # Most crawls need no browser.
    from salticid.browser.chromium import Chromium
    from salticid.browser.network import Answer


class RemoteTabs:
    """Lends tabs as `Chromium` does: each from the node that has the fewest out, this one first."""

    def __init__(self, job: Job, own: "Chromium") -> None:
        self._job, self._own = job, own
        self._out = Counter[str]()
        self._unfit: set[str] = set()

    @asynccontextmanager
    async def tab(self) -> AsyncIterator[Any]:
        here = ray.get_runtime_context().get_node_id()
        fit = [node for node in actors.nodes() if node.id not in self._unfit]
        node = min(fit, key=lambda node: (self._out[node.id], node.id != here))
        self._out[node.id] += 1
        async with AsyncExitStack() as stack:
            stack.callback(self._out.subtract, [node.id])
            far = None if node.id == here else _RemoteTab(actors.start(_TabHost, node, self._job))
            if far:
                stack.push_async_callback(far.close)
                if not await far.starts():
                    self._unfit.add(node.id)
                    far = None
            yield far or await stack.enter_async_context(self._own.tab())


class _RemoteTab:
    """As much of a `Tab` as exploring uses."""

    def __init__(self, host: Any) -> None:
        self._host = host
        self._answer: Answer | None = None
        self._relays = {asyncio.create_task(self._listen())}
        self.network = SimpleNamespace(calls=[])
        self.departures: list[str] = []

    async def starts(self) -> bool:
        with suppress(RayError):
            return bool(await self._host.start.remote())
        return False

    async def close(self) -> None:
        for relay in self._relays:
            relay.cancel()
        with suppress(RayError, TimeoutError):
            await asyncio.wait_for(self._host.close.remote(), 5)
        actors.kill(self._host)

    async def open(self, document: Page, answer: "Answer") -> None:
        self._answer = answer
        await self._do("open", document.visit, document.capture)

    async def look(self, targets: Sequence[object]) -> Any:
        return await self._do("look", targets)

    async def act(self, action: object, targets: Sequence[object]) -> Any:
        return await self._do("act", action, targets)

    async def ask(self, command: str) -> Any:
        return await self._do("ask", command)

    async def _do(self, method: str, *arguments: object) -> Any:
        from salticid.browser.tab import TabLost

        try:
            failure, result, self.network.calls, self.departures = await self._host.do.remote(method, *arguments)
        except RayError:
            raise TabLost("its node is gone") from None
        if failure:
            raise TabLost(failure)
        return result

    async def _listen(self) -> None:
        with suppress(RayError):
            while True:
                self._relays.add(relay := asyncio.create_task(self._relay(*await self._host.next_request.remote())))
                relay.add_done_callback(self._relays.discard)

    async def _relay(self, number: int, request: Request) -> None:
        assert self._answer is not None
        try:
            outcome: Capture | FetchError = (await self._answer(request)).capture
        except FetchError as refusal:
            outcome = refusal
        self._host.reply.remote(number, [outcome])  # In a list, or Ray would raise a refusal in place of passing it.


class _TabHost:
    """The actor."""

    def __init__(self, job: Job) -> None:
        self._job, self._stack, self._numbers = job, AsyncExitStack(), itertools.count()
        self._requests: asyncio.Queue[tuple[int, Request]] = asyncio.Queue()
        self._replies: dict[int, asyncio.Future[Capture | FetchError]] = {}

    async def start(self) -> bool:
        """False if this node has no browser."""
        try:
            executable = discovery.executable(self._job.settings.browser)
            from salticid.browser.chromium import Chromium

            self._stack.push_async_callback((browser := Chromium(self._job, executable, print)).close)
            self._tab = await self._stack.enter_async_context(browser.tab())
        except (discovery.NoBrowser, FetchError):
            return False
        return True

    async def close(self) -> None:
        await self._stack.aclose()

    async def do(self, method: str, *arguments: Any) -> tuple[str | None, Any, list[Any], list[str]]:
        if method == "open":
            arguments = Page(arguments[0], arguments[1], self._job.settings), self._answer
        try:
            return None, await getattr(self._tab, method)(*arguments), self._tab.network.calls, self._tab.departures
        except FetchError as loss:
            return loss.detail, None, [], []

    async def next_request(self) -> tuple[int, Request]:
        return await self._requests.get()

    async def reply(self, number: int, outcomes: list[Capture | FetchError]) -> None:
        if not (waiting := self._replies.pop(number)).done():
            waiting.set_result(outcomes[0])

    async def _answer(self, request: Request) -> Page:
        self._replies[number := next(self._numbers)] = waiting = asyncio.get_running_loop().create_future()
        self._requests.put_nowait((number, request))
        if isinstance(outcome := await waiting, FetchError):
            raise outcome
        return Page(Visit(request.url), outcome, self._job.settings)
