"""What every session has: the requests that are using it, a check of their responses, and a way to be renewed."""

import asyncio
import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from functools import partial

from salticid.engine import referrers, response_errors, throttle
from salticid.engine.side_requests import SideRequests
from salticid.errors import NOT_SENT, FetchError
from salticid.model.capture import Capture, Request
from salticid.model.page import Page
from salticid.model.visit import Kind, State, Visit
from salticid.store.shard import Shard
from salticid.web import urls
from salticid.web.cookies import Jar

_MOST_HOPS = 5
_MOST_SOURCES = 100


class Verdict(Enum):
    SOUND = auto()
    SWITCHED = auto()  # The session has another preference now. The response may be the cause, or a victim.
    SIGNED_OUT = auto()


class SessionRequests(SideRequests):
    """They keep to the host's pace, and are counted, but not archived."""

    async def exchange(self, shard: Shard, visit: Visit, request: Request) -> Page:
        """One request, which is not recorded. A failure is in the capture."""
        try:
            host = await self._turn(shard, visit, paced=not request.is_static)
        except FetchError as refusal:
            return Page(visit, Capture(visit.url, self._clock(), error=refusal), self._job.settings)
        try:
            capture = await self._fetcher.fetch(visit, partial(self._scheduler.sent, host, visit, False), request)
        finally:
            self._scheduler.finish(host, visit)
        if capture.status in (429, 503):
            host.throttle.refused(self._clock(), visit.attempts, throttle.retry_after(capture))
        return Page(visit, capture, self._job.settings)

    def discard(self, shard: Shard, capture: Capture) -> None:
        if not (capture.error and capture.error.reason in NOT_SENT):
            shard.add_fetch(capture, None, capture.error)

    async def ask(self, shard: Shard, request: Request, is_secret: bool = False) -> Page:
        """With retries, unless it `is_secret`. Then its query is not recorded either."""
        visit = Visit(request.url, 1, kind=Kind.ASSET)
        while True:
            page = await self.exchange(shard, visit, request)
            url = request.url.partition("?")[0] if is_secret else request.url
            self.discard(shard, dataclasses.replace(page.capture, url=url))
            fault = response_errors.diagnose(page)
            if is_secret or not fault or not response_errors.deserves_retry(fault, page, visit.attempts):
                return Page(Visit(request.url, 1), page.capture, page.settings)
            visit.attempts += 1
            await asyncio.sleep(throttle.backoff(visit.attempts - 1))

    async def view(self, shard: Shard, url: str, jar: Jar | None = None) -> Page:
        """A page of the crawl, as a visitor with these cookies gets it. By default they are the crawl's."""
        known = shard.queue.find(url)
        return await self.ask(
            shard, Request.for_page(url, known and referrers.headers_for(self._context, known.visit), jar)
        )

    async def arrive(self, shard: Shard, url: str, jar: Jar) -> Page:
        """`view`, and then the redirects that the crawl would follow."""
        page = await self.view(shard, url, jar)
        for _ in range(_MOST_HOPS):
            known = page.redirect and urls.site(page.redirect) == urls.site(url) and shard.queue.find(page.redirect)
            if not page.redirect or not self._context.frontier.allows(shard, known.visit if known else _after(page)):
                break
            page = await self.view(shard, page.redirect, jar)
        return page


def _after(page: Page) -> Visit:
    return page.visit.redirected_to(page.redirect or page.url)


def seed_of(shard: Shard, visit: Visit) -> str | None:
    """The seed on the same host from which links led to a visit."""
    for _ in range(_MOST_SOURCES):
        if visit.is_seed:
            return visit.url
        is_near = visit.source and urls.host(visit.source) == urls.host(visit.url)
        if not (is_near and (entry := shard.queue.find(visit.source or ""))):
            break
        visit = entry.visit
    home = shard.queue.find(urls.origin(visit.url) + "/")  # A sitemap has no page for its source.
    return home.visit.url if home and home.visit.is_seed and home.state is not State.SKIPPED else None


class Session(ABC):
    waits_for_others = False  # Whether a response is known to be sound only once those under way with it are.

    def __init__(self, is_stale: bool) -> None:
        self.is_stale = is_stale
        self.spoilings = 0
        self.lock = asyncio.Lock()  # Held to renew it, and by a visit that must have it to itself.
        self._users: set[asyncio.Future[None]] = set()

    @abstractmethod
    async def renew(self, shard: Shard, visit: Visit) -> None: ...

    @abstractmethod
    async def check(self, shard: Shard, page: Page) -> Verdict:
        """Whether a response was given to the visitor that we mean to be. It may make requests to find out."""

    def has_begun(self, url: str) -> bool:
        return True

    def spoil(self) -> None:
        self.is_stale = True
        self.spoilings += 1

    @contextmanager
    def using(self) -> Iterator[None]:
        """From a request until its response has been checked."""
        self._users.add(user := asyncio.get_running_loop().create_future())
        try:
            yield
        finally:
            self._users.remove(user)
            user.set_result(None)

    async def wait_for_users(self) -> None:
        if self._users:
            await asyncio.wait(self._users.copy())
