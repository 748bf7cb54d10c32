"""The loop: lease a visit, fetch it, parse it, let the policies decide, and commit."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Callable
from functools import partial

from salticid.engine import stored_assets
from salticid.engine.concurrency import Concurrency
from salticid.engine.context import CrawlContext
from salticid.engine.coordinator import Orders, Report
from salticid.engine.downloader import Downloader
from salticid.engine.extension import Extension
from salticid.engine.maintenance import Maintenance
from salticid.engine.renderer import Renderer
from salticid.engine.scheduler import Host
from salticid.engine.shards import Shards
from salticid.model.capture import Fetcher
from salticid.model.job import Job
from salticid.model.visit import Kind, Precedence, Rank, Visit, lowest_of
from salticid.store.shard import LinkBatch
from salticid.web import urls

_COMMIT_EVERY = 1.0
_POLL_EVERY = 0.03  # When only the coordinator can give us more to do.
_GRACE = 0.4  # For requests that are under way when we are told to stop.
_LEASES_AT_ONCE = 500
_TURNS_TO_GATHER = 3  # Of the event loop, which takes about ten for a visit.
_WORTH_GATHERING = 8  # Visits under way.


class Crawler:
    def __init__(
        self,
        job: Job,
        worker: int,
        shards: Shards,
        fetcher: Fetcher,
        sync: Callable[[Report], Orders],
        clock: Callable[[], float],
    ) -> None:
        self._job, self._worker, self._shards, self._sync, self._clock = job, worker, shards, sync, clock
        self._context = context = CrawlContext(job, shards, fetcher, clock)
        self._scheduler, self._budget, self._tasks, self._wake = (
            context.scheduler,
            context.budget,
            context.tasks,
            context.wake,
        )
        renderer = Renderer(context)
        self._extensions: list[Extension] = [renderer]
        self._extensions += filter(None, (plugin.extension(context, renderer) for plugin in job.plugins))
        if job.settings.assets:
            from salticid.engine.completer import Completer

            self._extensions.append(Completer(context, renderer))
        self._downloader = Downloader(context, renderer, self._extensions)
        self._maintenance = Maintenance(context)
        self._concurrency = Concurrency(fetcher.most_requests)
        self._last_commit = -math.inf
        self._blocked = 0.0  # Seconds for which commits have waited for the disk. The loop can do nothing meanwhile.
        self._commit_now = self._told_to_stop = False

    def stop(self) -> None:
        self._told_to_stop = True
        self._wake.set()

    async def run(self) -> None:
        try:
            self._resume()
            await self._loop()
            if self._tasks.failure:
                raise self._tasks.failure  # With no commit, since a visit may be half recorded.
            self._commit()
        finally:
            self._scheduler.close()
            for extension in self._extensions:
                await extension.close()

    def _resume(self) -> None:
        shards = self._shards.open_existing()
        self._maintenance.load_policies()
        self._budget.claimed = sum(shard.counts()["pages"] for shard in shards)
        for extension in self._extensions:
            extension.resume()
        for shard in shards:
            if all(plugin.retries_failures for plugin in self._job.plugins):
                shard.queue.try_again()
            if lost := shard.queue_lost():
                self._context.notify(f"Fetching again what a damaged WARC file has lost: {lost:,} of the stored URLs")
            for name, precedence in shard.queue.waiting_hosts():
                self._downloader.backoff.check_rest(self._scheduler.add(name, shard, precedence))
        self._maintenance.look_for_reviews()

    async def _loop(self) -> None:
        try:
            while not self._is_stopping:
                self._wake.clear()
                if self._commit_now or self._clock() >= self._next_commit():
                    self._commit()
                self._maintenance.work()
                if self._is_stalled:
                    for extension in self._extensions:
                        extension.stalled()
                self._dispatch()
                await self._wait()
            await self._tasks.wait(_GRACE)
        finally:
            await self._tasks.cancel()

    @property
    def _is_stopping(self) -> bool:
        return self._told_to_stop or self._tasks.failure is not None

    @property
    def _is_stalled(self) -> bool:
        return (
            not self._tasks
            and not self._maintenance.pending
            and not self._scheduler.has_work(self._least(self._budget.has_room))
        )

    def _least(self, has_room: bool) -> Precedence:
        """Of the visits that may start, if there is or is not room for more pages."""
        ranks = [extension.least_rank for extension in self._extensions]
        return lowest_of(max(ranks if has_room else [*ranks, Rank.KNOWN_PAGE]))

    def _dispatch(self) -> None:
        if self._is_stopping:
            return
        for extension in self._extensions:
            while work := extension.next_work():
                self._tasks.start(work)
        for _ in range(_LEASES_AT_ONCE):
            lease = self._concurrency.has_room(len(self._tasks)) and self._scheduler.lease(
                self._least(self._budget.has_room)
            )
            if not lease:
                return
            self._start(*lease)
        self._wake.set()

    def _start(self, host: Host, visit: Visit) -> None:
        if not self._context.frontier.admit(host.shard, visit) or (
            visit.kind is Kind.ASSET and stored_assets.adopt(self._context, host.shard, visit)
        ):
            self._scheduler.release(host, visit)
            return
        origin = urls.origin(visit.url)
        lacking = self._job.lacking
        if missing := lacking and (lacking.get(origin) or lacking.get(urls.without_tls(origin))):
            named = " and ".join(missing).replace("--", "")  # It is stored, and read through any front.
            self._downloader.backoff.give_up(host, "credentials", f"it was crawled with {named}")
            self._scheduler.release(host, visit, still_queued=True)
            return
        rules = self._context.robots_cache.rules(host.shard, origin)
        if rules and rules.delay > host.throttle.crawl_delay:
            host.throttle.crawl_delay = rules.delay
            self._scheduler.release(host, visit, still_queued=True)  # Its turn may not have come after all.
            return
        # What robots.txt or a probe tells us bears on the host's other visits, so they wait for it.
        alone = rules is None or visit.kind is Kind.PROBE
        self._scheduler.start(host, visit, alone)
        if rules and not visit.is_check:
            self._context.policy_chain.start(visit)
            for extension in self._extensions:
                extension.started(visit)
        self._budget.claimed += _may_add_a_page(visit)
        self._tasks.start(partial(self._attend, host, visit, rules is None, alone))

    async def _attend(self, host: Host, visit: Visit, robots_first: bool, alone: bool) -> None:
        try:
            wait = await (
                self._downloader.ask_robots(host, visit) if robots_first else self._downloader.visit(host, visit, alone)
            )
            if wait:
                asyncio.get_running_loop().call_later(wait, self._requeue, host, visit)
            elif wait is not None:
                self._requeue(host, visit)
            self._scheduler.finish(host, visit)
            self._commit_now |= host.shard.must_commit
        finally:
            self._budget.claimed -= _may_add_a_page(visit)

    def _requeue(self, host: Host, visit: Visit) -> None:
        self._scheduler.release(host, visit, still_queued=True)
        self._wake.set()

    def _next_commit(self) -> float:
        awaits_budget = not self._budget.has_room and not any(plugin.revisits_pages for plugin in self._job.plugins)
        return self._last_commit + (_POLL_EVERY if self._is_stalled or awaits_budget else _COMMIT_EVERY)

    async def _wait(self) -> None:
        if self._maintenance.pending or self._wake.is_set():
            await asyncio.sleep(0)
            return
        until = self._next_commit()
        if self._concurrency.has_room(len(self._tasks)):
            until = min(until, self._scheduler.next_wake)
        timer = asyncio.get_running_loop().call_later(max(0.0, until - self._clock()), self._wake.set)
        await self._wake.wait()
        timer.cancel()
        # Visits that start together stay together, and `lockstep.py` is the faster for it. So wait for the stragglers.
        for _ in range(_TURNS_TO_GATHER if len(self._tasks) >= _WORTH_GATHERING else 0):
            await asyncio.sleep(0)

    def _commit(self) -> None:
        lag = self._clock() - self._last_commit - _COMMIT_EVERY
        began = time.monotonic() - time.thread_time()
        self._context.frontier.grant_offers()  # Before the commit, which holds the policies' memory of having asked.
        self._maintenance.save_policies()
        for extension in self._extensions:
            extension.save()
        self._maintenance.look_for_reviews()
        self._obey(self._sync(self._report(self._shards.commit())))
        self._last_commit, self._commit_now = self._clock(), False
        self._blocked += time.monotonic() - time.thread_time() - began
        busy_time = 0.0 if self._job.is_simulated else time.thread_time() + self._blocked
        self._concurrency.measure(self._last_commit, self._downloader.received, busy_time, lag)

    def _report(self, batches: list[LinkBatch]) -> Report:
        report = Report(self._worker, claimed=self._budget.claimed, batches=batches, notices=self._context.notices)
        report.counts = sum(
            (Counter(shard.counts()) for shard in self._shards), Counter(bytes=self._downloader.received)
        )
        report.is_fetching = not self._is_stalled
        report.wants_pages = self._scheduler.has_work(self._least(has_room=True))
        has_maintenance = self._maintenance.pending or self._shards.awaits_receipts
        report.busy = bool(self._tasks) or has_maintenance or self._scheduler.has_work(self._least(has_room=False))
        report.receipts, self._maintenance.receipts, self._context.notices = self._maintenance.receipts, [], []
        for extension in self._extensions:
            extension.report(report)
        return report

    def _obey(self, orders: Orders) -> None:
        for extension in self._extensions:
            extension.obey(orders)
        self._budget.allowance = orders.allowance
        self._maintenance.receive(orders.batches)
        self._shards.delivered(orders.receipts)
        if orders.stop:
            self.stop()


def _may_add_a_page(visit: Visit) -> bool:
    return visit.kind is not Kind.ASSET and not visit.is_revisit and not visit.is_check
