"""Chooses the next visit, and keeps each host's crawl delay and limit on connections.

A host that has work and a free connection is in one of two heaps: `resting`, by the time at which it may
next be asked, or `ready`, by the priority of its best visit. So if anything may be fetched now, the top of
`ready` has the best of it, and no host is ever behind another. The visits themselves stay on disk, apart
from a small window for each host.

When there are too many hosts, those whose turn is furthest off become dormant: they wait on disk, in the same order,
and keep their pace.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush

from salticid.engine.throttle import Throttle
from salticid.model import recent
from salticid.model.settings import Settings
from salticid.model.visit import Precedence, Rank, Visit, lowest_of
from salticid.store.dormant_hosts import DormantHost, DormantHosts, Turn
from salticid.store.shard import Shard

_ALL_WINDOWS = 8000

ANY = lowest_of(min(Rank))


@dataclass(slots=True, eq=False)
class Host:
    name: str
    shard: Shard
    throttle: Throttle
    best: Precedence | None = None  # No queued visit has a higher one. None if there are none.
    window: list[Visit] = field(default_factory=list)  # The best visit is last.
    leased: dict[int, Visit] = field(default_factory=dict)  # Under way, or waiting for another try.
    connections: int = 0
    lent: int = 0  # Visits that are in a browser. They hold no connection, but no other visit takes their place.
    guests: int = 0  # A browser's requests that are waiting to start. They go before the queue.
    holder: Visit | None = None  # Nothing else starts until this visit lets go.
    closed: bool = False  # For the rest of this run.
    robots_attempts: int = 0
    ticket: int = 0  # Of its entry in a heap; any other entry is stale. 0 if it has none.

    @property
    def is_in_use(self) -> bool:
        return bool(self.leased or self.connections or self.lent or self.guests)

    @property
    def turn(self) -> Turn:
        if self.best is None or self.closed:
            return 0, 0.0, 0
        return -self.best[0], -self.best[1], self.ticket


class Scheduler:
    window_size = 32  # The most visits of one host that are read from its queue at once.

    def __init__(self, settings: Settings, clock: Callable[[], float], wake: Callable[[], None]) -> None:
        self._settings, self._clock, self._wake = settings, clock, wake
        self._hosts: dict[str, Host] = {}
        self._room = recent.MOST_SITES
        self._dormant = DormantHosts()
        self._shards: dict[int, Shard] = {}  # Those of the dormant hosts.
        self._resting: list[tuple[float, int, Host]] = []
        self._ready: list[tuple[int, float, int, Host]] = []  # By rank and priority, both negated.
        self._tickets = itertools.count(1)
        self.all_asked_at = -math.inf  # For all we know.

    def close(self) -> None:
        self._dormant.close()

    def add(self, name: str, shard: Shard, precedence: Precedence) -> Host:
        """Note that a visit of this precedence has been queued for a host."""
        host = self._hosts.get(name) or self._wake_host(name, shard)
        host.shard = shard  # A browser may have met the host first, on a page of another shard.
        if host.window and precedence > host.window[0].precedence:
            host.window.clear()
        if host.best is None or precedence > host.best:
            host.best = precedence
            self._place(host)
        return host

    def is_closed(self, name: str, shard: Shard) -> bool:
        return (self._hosts.get(name) or self._wake_host(name, shard)).closed

    def _wake_host(self, name: str, shard: Shard) -> Host:
        self._make_room()
        if host := self._restore(name):
            return host
        throttle = Throttle(self._settings.delay, shard.queue.rest_until(name), self.all_asked_at)
        host = self._hosts[name] = Host(name, shard, throttle)
        return host

    def _restore(self, name: str) -> Host | None:
        if not (dormant := self._dormant.take(name)):
            return None
        shard, throttle, best, closed, attempts = dormant.state
        host = Host(name, self._shards[shard], throttle, best, closed=closed, robots_attempts=attempts)
        self._hosts[name], host.ticket = host, dormant.turn[-1]
        if host.ticket:
            self._push(host)
        return host

    def _make_room(self) -> None:
        if len(self._hosts) < self._room:
            return
        now, kept = self._clock(), recent.MOST_SITES // 2
        unused = sorted(
            (host for host in self._hosts.values() if not host.is_in_use),
            key=lambda host: (not host.ticket, max(now, host.throttle.ready_at), host.turn),
        )
        self._dormant.add([self._put_away(host, now) for host in unused[kept:]])
        self._room = len(self._hosts) + kept + 1
        self._resting = [entry for entry in self._resting if entry[-2] == entry[-1].ticket]
        self._ready = [entry for entry in self._ready if entry[-2] == entry[-1].ticket]
        heapify(self._resting)
        heapify(self._ready)

    def _put_away(self, host: Host, now: float) -> DormantHost:
        self._shards[host.shard.number] = host.shard
        state = host.shard.number, host.throttle, host.best, host.closed, host.robots_attempts
        ready_at, turn, host.ticket = host.throttle.ready_at, host.turn, 0
        del self._hosts[host.name]
        return DormantHost(host.name, state, ready_at if ready_at > now else 0.0, turn)

    def revise(self, name: str, visit: Visit) -> None:
        """Update the copies in memory of a queued visit that has changed on disk."""
        if host := self._hosts.get(name):
            host.window.clear()
            if leased := host.leased.get(visit.id):
                leased.depth, leased.referral, leased.nesting = visit.depth, visit.referral, visit.nesting

    def lease(self, least: Precedence = ANY) -> tuple[Host, Visit] | None:
        """The best visit that may start now, unless it is below `least`. `start` or `release` must follow."""
        self._make_room()
        now = self._clock()
        while self._resting and self._resting[0][0] <= now:
            _, ticket, host = heappop(self._resting)
            if ticket == host.ticket:
                self._place(host)
        while (turn := self._next_turn(now)) and (-turn[0], -turn[1]) >= least:
            *_, ticket, host = heappop(self._ready)
            if ticket != host.ticket:
                continue
            promised = host.best
            if self._look_ahead(host) != promised or host.throttle.ready_at > now:
                self._place(host)
                continue
            visit = host.window.pop()
            host.leased[visit.id] = visit
            host.ticket = 0
            self._look_ahead(host)
            return host, visit
        return None

    def _next_turn(self, now: float) -> Turn | None:
        """That of the top of `ready`, once any dormant host that goes before it is there."""
        while (first := self._dormant.first(now)) and (not self._ready or first[0] < self._ready[0][:3]):
            self._restore(first[1])
        return self._ready[0][:3] if self._ready else None

    def start(self, host: Host, visit: Visit, alone: bool) -> None:
        """Take a connection. A host with a crawl delay is held until the request has been sent."""
        host.connections += 1
        if alone or host.throttle.gap:
            host.holder = visit
        self._place(host)

    def sent(self, host: Host, visit: Visit, alone: bool) -> None:
        host.throttle.sent(self._clock())
        if host.holder is visit and not alone:
            host.holder = None
            self._place(host)
            self._wake()

    def finish(self, host: Host, visit: Visit) -> None:
        """Free the visit's connection."""
        host.connections -= 1
        if host.holder is visit:
            host.holder = None
        self._place(host)
        self._wake()

    def release(self, host: Host, visit: Visit, still_queued: bool = False) -> None:
        del host.leased[visit.id]
        if still_queued:
            host.window.clear()
            host.best = visit.precedence if host.best is None else max(host.best, visit.precedence)
        self._place(host)

    @contextmanager
    def lending(self, host: Host) -> Iterator[None]:
        """Leave a visit's connection to the requests that its page makes."""
        host.connections, host.lent = host.connections - 1, host.lent + 1
        try:
            yield
        finally:
            host.connections, host.lent = host.connections + 1, host.lent - 1

    @contextmanager
    def sharing(self, host: Host, visit: Visit) -> Iterator[None]:
        """Let a visit that has its host to itself make other requests. The queue still waits."""
        if host.holder is not visit:
            yield
            return
        host.holder = None
        with self.waiting_for(host.name, host.shard):
            yield

    @contextmanager
    def waiting_for(self, name: str, shard: Shard) -> Iterator[Host]:
        """Hold a host's queue back, for a request that does not come from it."""
        host = self._hosts.get(name) or self._wake_host(name, shard)
        host.guests, host.ticket = host.guests + 1, 0
        try:
            yield host
        finally:
            host.guests -= 1
            self._place(host)
            self._wake()

    def start_aside(self, host: Host, visit: Visit, paced: bool) -> float | None:
        """`start` for a request that is not from the queue. If it is too soon, returns the least time to wait."""
        wait = (host.throttle.ready_at if paced else host.throttle.rest_until) - self._clock()
        if wait > 0 or host.connections >= self._settings.per_host or (paced and host.holder):
            return max(wait, 0.0)
        host.connections += 1
        if paced and host.throttle.gap:
            host.holder = visit
        return None

    @property
    def next_wake(self) -> float:
        return min(self._resting[0][0] if self._resting else math.inf, self._dormant.next_wake)

    def has_work(self, least: Precedence = ANY) -> bool:
        """Whether a visit of at least this precedence is queued or leased, on a host that is still open."""
        return any(
            (host.best is not None and host.best >= least)
            or (host.leased and any(visit.precedence >= least for visit in host.leased.values()))
            for host in self._hosts.values()
            if not host.closed
        ) or self._dormant.has_work(least)

    def _look_ahead(self, host: Host) -> Precedence | None:
        if not host.window:
            size = max(1, min(self.window_size, _ALL_WINDOWS // len(self._hosts)))
            best = host.shard.queue.best(host.name, size + len(host.leased))
            host.window = [visit for visit in reversed(best) if visit.id not in host.leased]
        host.best = host.window[-1].precedence if host.window else None
        return host.best

    def _place(self, host: Host) -> None:
        host.ticket = 0
        if host.closed or host.holder or host.guests or host.connections + host.lent >= self._settings.per_host:
            return
        if host.best is not None:
            host.ticket = next(self._tickets)
            self._push(host)

    def _push(self, host: Host) -> None:
        if (ready_at := host.throttle.ready_at) > self._clock():
            heappush(self._resting, (ready_at, host.ticket, host))
        else:
            heappush(self._ready, (*host.turn, host))
