"""A gateway's process: it crawls its share of the sites, and serves the texts that it is dealt to volunteers."""

import asyncio
import logging
import pickle
import queue
import tempfile
import threading
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from operator import attrgetter
from random import SystemRandom
from typing import IO

from aiohttp import web

from salticid.engine.coordinator import Orders, Report
from salticid.engine.workers import LocalWorker
from salticid.errors import Error
from salticid.fetch.listening import listen
from salticid.processes import Parent
from salticid.rules.volunteers.http_api import HttpApi
from salticid.rules.volunteers.messages import (
    AssignedText,
    Command,
    Crawl,
    CrawlOver,
    GatewayConfig,
    GatewaySummary,
    Progress,
    Results,
)
from salticid.rules.volunteers.verifier import Verifier

_TICK = 0.05
_LAST_REPLIES = 2.0  # Seconds that they may take to be sent.


def serve(coordinator: Parent, opening: GatewayConfig) -> None:
    logging.getLogger("aiohttp").setLevel(logging.CRITICAL)  # A stranger's bad request is not for the user's terminal.
    try:
        with tempfile.TemporaryFile() as spool:
            asyncio.run(Gateway(opening, coordinator, spool).run())
    except Exception as error:
        coordinator.send(error if isinstance(error, Error) else Error(f"A gateway failed: {error!r}"))


class Gateway:
    def __init__(self, opening: GatewayConfig, coordinator: Parent, spool: IO[bytes]) -> None:
        self._opening, self._coordinator, self._send = opening, coordinator, coordinator.send
        self._verifier = Verifier(opening.rules, opening.terms, spool, SystemRandom(), time.monotonic())
        self._changed = asyncio.Event()
        self._api = HttpApi(self._verifier, opening.terms, opening.rules, self._changed.set)
        self._extractor = ThreadPoolExecutor(1)
        self._arrivals: deque[tuple[int, Future[str]]] = deque()  # Each text's id, and its extraction.
        self._more_will_come = True
        self._orders: queue.SimpleQueue[Orders] = queue.SimpleQueue()
        self._crawler: LocalWorker | None = None
        self._characters = 0

    async def run(self) -> None:
        runner = web.AppRunner(
            self._api.application(), access_log=None, handler_cancellation=True, shutdown_timeout=_LAST_REPLIES
        )
        await runner.setup()
        socket = listen(self._opening.terms.host, self._opening.port)
        await web.SockSite(runner, socket, backlog=1024).start()
        self._send(socket.getsockname()[1])
        threading.Thread(target=self._listen, args=(asyncio.get_running_loop(),), daemon=True).start()
        await self._work()
        await self._see_off()
        await runner.cleanup()
        self._send(
            GatewaySummary(self._api.joined, self._verifier.ledger.liars, self._characters, self._verifier.own_work)
        )

    async def _work(self) -> None:
        while self._more_will_come or self._arrivals or self._verifier.ledger.open:
            self._changed.clear()
            while self._arrivals and self._arrivals[0][1].done():
                id, extraction = self._arrivals.popleft()
                self._verifier.add(id, text := extraction.result(), time.monotonic())
                self._characters += len(text)
            self._verifier.ledger.expire(time.monotonic())
            is_busy = self._verifier.do_chore(time.monotonic())
            self._pass_on()
            if self._verifier.ledger.wanted:
                self._api.announce()
            await self._rest(0 if is_busy else _TICK)
        self._pass_on()

    async def _see_off(self) -> None:
        """Wait until each volunteer has heard that the job is over, or has been silent for as long as a lease."""
        self._api.over = True
        self._api.announce()
        while self._verifier.ledger.active:
            self._changed.clear()
            self._verifier.ledger.expire(time.monotonic())
            await self._rest(_TICK)

    async def _rest(self, seconds: float) -> None:
        """Sleep, or less if something changes. Requests get a turn in any case."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()
        await asyncio.sleep(0)

    def _pass_on(self) -> None:
        if results := self._verifier.results():
            self._send(Results(results))

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        for message in self._coordinator:
            match message:
                case AssignedText(id, item):
                    self._arrivals.append((id, extraction := self._extractor.submit(attrgetter("text"), item)))
                    extraction.add_done_callback(lambda _: loop.call_soon_threadsafe(self._changed.set))
                case Command.FINISH:
                    self._more_will_come = False
                case Progress():
                    self._api.progress = message._asdict()
                case Crawl(assignment):
                    self._crawler = LocalWorker(pickle.loads(assignment), self._sync)
                    threading.Thread(target=self._crawl, args=(self._crawler,), daemon=True).start()
                case Command.STOP_CRAWLING if self._crawler:
                    self._crawler.stop()
                case Orders():
                    self._orders.put(message)

    def _crawl(self, crawler: LocalWorker) -> None:
        try:
            crawler.run()
            self._send(CrawlOver(None))
        except Exception as error:
            self._send(CrawlOver(error if isinstance(error, Error) else Error(f"A gateway's crawl failed: {error!r}")))

    def _sync(self, report: Report) -> Orders:
        self._send(report)
        return self._orders.get()
