"""Caches each origin's robots.txt. It is fetched once a run and again after a day, and kept on disk."""

import asyncio
import dataclasses
from collections.abc import Callable

from salticid.engine import response_errors
from salticid.errors import FetchError
from salticid.model.capture import Fetcher
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.recent import Recent
from salticid.model.visit import Kind, Visit
from salticid.store import warc
from salticid.store.shard import Shard
from salticid.web import compression, robots, urls
from salticid.web.robots import Robots

_LIFETIME = 24 * 3600
_MOST_HOPS = 5
_REFUSALS = (407, 429)  # Unlike other 4xx, these do not say that there is no file.


class RobotsCache:
    def __init__(self, job: Job, clock: Callable[[], float]) -> None:
        self._job, self._clock = job, clock
        self._token = robots.token_of(job.settings.user_agent)
        self._started = 0.0 if job.takes_over else clock()  # Even robots.txt would have to wait for its Crawl-delay.
        self._cache = Recent[str, tuple[float, Robots | None]]()

    def rules(self, shard: Shard, origin: str) -> Robots | None:
        """The origin's rules, or None if they have to be fetched first."""
        if origin not in self._cache:
            saved = shard.robots(origin)
            self._keep(origin, *(saved if saved and saved[0] >= self._started else (0.0, None)))
        fetched_at, rules = self._cache[origin]
        return rules if self._clock() < fetched_at + _LIFETIME else None

    def _keep(self, origin: str, fetched_at: float, body: bytes | None) -> Robots | None:
        rules = None if body is None else robots.parse(body, self._token)
        if rules and self._job.ignores_robots(origin + "/"):
            rules = Robots(sitemaps=rules.sitemaps)
        self._cache[origin] = fetched_at, rules
        return rules

    async def fetch(
        self, shard: Shard, origin: str, fetcher: Fetcher, sent: Callable[[], None], gap: float, attempts: int
    ) -> tuple[Page, FetchError | None]:
        """Fetch the origin's robots.txt. Returns the last response and, if the rules are still unknown, why."""
        visit = Visit(origin + "/robots.txt", kind=Kind.ROBOTS, attempts=attempts)
        while True:
            page = Page(visit, await fetcher.fetch(visit, sent), self._job.settings)
            fault = response_errors.diagnose(page)
            if not (fault and fault.reason == "private"):
                shard.add_fetch(page.capture, warc.pack(page.capture), page.capture.error)
            if fault or not page.redirect or visit.hops == _MOST_HOPS:
                break
            visit = dataclasses.replace(visit, url=page.redirect, hops=visit.hops + 1)
            await asyncio.sleep(gap)
        body = b""
        if page.status // 100 == 2:
            body, fault = _start_of(page, fault)
        is_absent = page.status // 100 in (3, 4) and page.status not in _REFUSALS
        if fault and not is_absent and not self._job.ignores_robots(origin + "/"):
            return page, fault
        if (saved := shard.robots(origin)) and saved[1] != body:
            shard.ask_review(urls.site(origin + "/"), "robots")
        shard.save_robots(origin, self._clock(), body)
        self._keep(origin, self._clock(), body)
        return page, None


def _start_of(page: Page, fault: FetchError | None) -> tuple[bytes, FetchError | None]:
    """As much of a robots.txt as is read, however long it is and whatever the limits on pages are."""
    if fault and not fault.reason.startswith("too-large"):
        return b"", fault
    try:
        codings = page.capture.header("content-encoding")
        return compression.decompress(page.capture.body, codings, robots.SIZE_LIMIT, may_cut=True), None
    except FetchError as damage:
        return b"", damage
