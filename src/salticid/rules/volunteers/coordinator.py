"""Owns the job: starts the gateways, deals each text to the one with least to do, and gathers the results in order."""

import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress

from salticid.engine.coordinator import Report
from salticid.engine.workers import Assignment, Sync
from salticid.errors import Error
from salticid.fetch import listening
from salticid.processes import Child, dumps
from salticid.rules import Match, RuleSet
from salticid.rules.prose import Origin, Prose, Unread
from salticid.rules.volunteers import gateway, redirector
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
from salticid.rules.volunteers.options import VolunteerOptions

_POLL = 0.05
_PROGRESS_EVERY = 0.25
_DEALT_AT_ONCE = 64


class _Link:
    """A gateway's process, as the coordinator sees it."""

    def __init__(self, opening: GatewayConfig, inbox: "queue.SimpleQueue[Results | GatewaySummary | Error]") -> None:
        self._child, self._inbox = Child(gateway.serve, opening), inbox
        self.send, self.close = self._child.send, self._child.close
        self.crawling: queue.SimpleQueue[Report | CrawlOver] = queue.SimpleQueue()
        self.unsettled: set[int] = set()

    def port(self) -> int:
        """Waits until it listens."""
        reply = self._child.receive()
        if not isinstance(reply, int):
            raise reply or Error("A gateway could not start.")
        threading.Thread(target=self._listen, daemon=True).start()
        return reply

    def _listen(self) -> None:
        for message in self._child:
            if isinstance(message, Report | CrawlOver):
                self.crawling.put(message)
            else:
                self._inbox.put(message)
            if isinstance(message, GatewaySummary):
                return
        failure = Error(f"A gateway died with status {self._child.close()}, so the results are incomplete.")
        self._inbox.put(failure)
        self.crawling.put(CrawlOver(failure))


class _CrawlAtGateway:
    """A worker of the crawl, whose loop runs in a gateway."""

    def __init__(self, link: _Link, assignment: Assignment, sync: Sync) -> None:
        self._link, self._sync = link, sync
        link.send(Crawl(dumps(assignment)))

    def run(self) -> None:
        while isinstance(message := self._link.crawling.get(), Report):
            self._link.send(self._sync(message))
        if message.failure:
            raise message.failure

    def stop(self) -> None:
        self._link.send(Command.STOP_CRAWLING)


class Coordinator:
    def __init__(self, rules: RuleSet, terms: VolunteerOptions, say: Callable[[str], None]) -> None:
        self._rules, self._terms, self._say = rules, terms, say
        self._inbox: queue.SimpleQueue[Results | GatewaySummary | Error] = queue.SimpleQueue()
        self._links: list[_Link] = []
        self._origins: list[Origin] = []  # Of each text, by its id.
        self._early: dict[int, list[Match]] = {}  # Results that wait for those of earlier texts.
        self._given = 0  # The texts whose results have been given.
        self.accounts: list[GatewaySummary] = []

    def __enter__(self) -> "Coordinator":
        terms = self._terms
        with ExitStack() as stack:
            listener = stack.enter_context(listening.listen(terms.host, terms.port))
            for number in range(1, terms.gateways + 1):
                opening = GatewayConfig(self._rules, terms, terms.port + number if terms.port else 0)
                self._links.append(link := _Link(opening, self._inbox))
                stack.callback(link.close)
            stack.enter_context(redirector.redirecting(listener, [link.port() for link in self._links]))
            self._closing = stack.pop_all()
        self.url = listening.url_of(listener, terms.host)
        self._say(f"Volunteers can help at {self.url}")
        self._say(f"They will see the rules and the texts. If none comes in {terms.wait:g} s, the work is done here.")
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def make_worker(self, assignment: Assignment, sync: Sync) -> _CrawlAtGateway:
        return _CrawlAtGateway(self._links[assignment.worker], assignment, sync)

    def results(
        self, items: Iterator[Prose | Unread | None], stop: Callable[[], bool] = lambda: False
    ) -> Iterator[tuple[Origin, Match]]:
        """The matches in the order of the texts, except those found only when a liar's work is done again."""
        more, told = True, 0.0
        while len(self.accounts) < len(self._links):
            if stop():
                return
            dealt = len(self._origins)
            if more and not (more := self._deal(items)):
                self._tell_all(Command.FINISH)
            if time.monotonic() > told + _PROGRESS_EVERY:
                self._tell_all(Progress(self._given + len(self._early), len(self._origins)))
                told = time.monotonic()
            with suppress(queue.Empty):
                yield from self._take(self._inbox.get(timeout=_POLL if len(self._origins) == dealt else 0))
            while not self._inbox.empty():
                yield from self._take(self._inbox.get())
        volunteers, liars, characters, own_work = map(sum, zip(*self.accounts, strict=True))
        self._say(
            f"Volunteers: {volunteers:,}; dropped for wrong answers: {liars:,}. "
            f"The server matched {own_work:,} of the {characters:,} characters itself, its checks included."
        )

    def _deal(self, items: Iterator[Prose | Unread | None]) -> bool:
        """Send texts to the gateways that have room. False once there are no more."""
        for _ in range(_DEALT_AT_ONCE):
            link = min(self._links, key=lambda link: len(link.unsettled))
            if len(link.unsettled) >= self._terms.queue:
                break
            try:
                item = next(items)
            except StopIteration:
                return False
            if item is None:
                break
            link.unsettled.add(len(self._origins))
            link.send(AssignedText(len(self._origins), item))
            self._origins.append(item.origin)
        return True

    def _take(self, message: Results | GatewaySummary | Error) -> Iterator[tuple[Origin, Match]]:
        if isinstance(message, Error):
            raise message
        if isinstance(message, GatewaySummary):
            self.accounts.append(message)
            return
        for id, matches in message.results:
            for link in self._links:
                link.unsettled.discard(id)
            if id < self._given:
                yield from ((self._origins[id], match) for match in matches)
            else:
                self._early.setdefault(id, []).extend(matches)
        while self._given in self._early:
            yield from ((self._origins[self._given], match) for match in self._early.pop(self._given))
            self._given += 1

    def _tell_all(self, message: object) -> None:
        for link in self._links:
            link.send(message)
