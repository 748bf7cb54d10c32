"""Fetches a visit, and fetches it again if the session had ended, or had been switched to another language or the like.

Visits share a session. One that has to be repeated has it to itself, so that no other can spoil it a second time.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial

from salticid.engine import referrers
from salticid.engine.context import CrawlContext
from salticid.engine.scheduler import Host
from salticid.engine.sessions.anonymous import AnonymousSession
from salticid.engine.sessions.held_cookies import HeldCookies
from salticid.engine.sessions.login import Login, OpenTab
from salticid.engine.sessions.session import Session, SessionRequests, Verdict
from salticid.engine.sessions.signed_in import SignedInSession
from salticid.engine.side_requests import SideRequests
from salticid.errors import FetchError
from salticid.model.capture import Request
from salticid.model.page import Page
from salticid.model.visit import Kind, Visit
from salticid.store.shard import Shard
from salticid.web import urls

SIGNED_OUT = FetchError("login", "the session ended each time that it was asked for")
_REPEATS = 2
_HOSTS_KEPT = 1000

_Sent = Callable[[], None] | None
_Aside = Callable[[], AbstractContextManager[None]]


class SessionKeeper:
    def __init__(self, context: CrawlContext, open_tab: OpenTab) -> None:
        self._context, self._job, self._fetcher = context, context.job, context.fetcher
        self._requests = SessionRequests(context)
        self._held = HeldCookies(context, self._requests)
        self._anonymous: OrderedDict[str, AnonymousSession] = OrderedDict()
        self._signed_in: SignedInSession | None = None
        if self._job.access.account:
            self._signed_in = SignedInSession(context, self._requests, Login(context, self._requests, open_tab))

    async def fetch(self, host: Host, visit: Visit, alone: bool) -> Page:
        """For a visit that has just been given its turn."""
        sent = partial(self._context.scheduler.sent, host, visit, alone)
        return await self._fetch(host.shard, visit, sent, partial(self._aside, host, visit))

    async def look(self, shard: Shard, visit: Visit) -> Page:
        """For a page that another visit wants to see. The request is recorded."""
        page = await self._fetch(shard, visit, None, nullcontext)
        self._requests.discard(shard, page.capture)
        return page

    def has_cookies(self, visit: Visit) -> bool:
        session = self._session(visit)
        return bool((session and session.has_begun(visit.url)) or self._fetcher.jar(visit.url).held(visit.url))

    async def _fetch(self, shard: Shard, visit: Visit, sent: _Sent, aside: _Aside) -> Page:
        """With no `sent`, it waits for a turn. `aside` frees the visit's own, while it waits or asks for more."""
        request = Request.for_page(visit.url, referrers.headers_for(self._context, visit))
        if not (session := self._session(visit)):
            return await self._send(shard, visit, request, sent, aside)
        if session.is_stale or session.lock.locked():
            sent = None
            with aside():
                async with session.lock:
                    await self._renew(session, shard, visit)
        spoilings = session.spoilings
        with session.using():
            page = await self._send(shard, visit, request, sent, aside)
            if not session.has_begun(visit.url):  # As on most sites.
                return page
            with aside():
                verdict = await session.check(shard, page)
        with aside():
            if session.waits_for_others:
                await session.wait_for_users()
            if verdict is Verdict.SOUND and not (session.waits_for_others and session.spoilings != spoilings):
                return page
            async with session.lock:
                await session.wait_for_users()
                return await self._repeat(session, shard, request, page)

    async def has_lapsed(self, host: Host, page: Page) -> bool:
        """Whether the session has ended since a page came, so that what a browser fetched for it may be signed out."""
        if not self._signed_in or not self._job.logs_in_at(page.url):
            return False
        with self._aside(host, page.visit):
            return await self._signed_in.has_ended_since(host.shard, page.capture.fetched_at)

    def _session(self, visit: Visit) -> Session | None:
        if self._job.signs_in_at(visit.url):
            return self._signed_in if self._job.logs_in_at(visit.url) else None
        if visit.kind is not Kind.PAGE or visit.is_check:
            return None
        if (origin := urls.origin(visit.url)) not in self._anonymous:
            self._anonymous[origin] = AnonymousSession(self._fetcher.jar(visit.url), self._requests)
            if len(self._anonymous) > _HOSTS_KEPT:
                self._anonymous.popitem(last=False)
        self._anonymous.move_to_end(origin)
        return self._anonymous[origin]

    async def _renew(self, session: Session, shard: Shard, visit: Visit) -> None:
        if session.is_stale:
            await session.wait_for_users()  # Their responses could bring the old cookies back.
            await session.renew(shard, visit)
            session.is_stale = False

    async def _repeat(self, session: Session, shard: Shard, request: Request, page: Page) -> Page:
        for _ in range(_REPEATS):
            self._requests.discard(shard, page.capture)
            await self._renew(session, shard, page.visit)
            page = await self._send(shard, page.visit, request, None, nullcontext)
            if await session.check(shard, page) is not Verdict.SIGNED_OUT:
                return page
        page.capture.error = SIGNED_OUT
        return page

    async def _send(self, shard: Shard, visit: Visit, request: Request, sent: _Sent, aside: _Aside) -> Page:
        page, jar = None, self._fetcher.jar(visit.url)
        then = jar.snapshot(visit.url)
        if sent:
            page = Page(visit, await self._fetcher.fetch(visit, sent, request), self._job.settings)
            if not then.offers and not jar.held(visit.url):
                return page
        with aside():
            page = page or await self._requests.exchange(shard, visit, request)
            return await self._held.try_on(shard, page, request, then)

    @contextmanager
    def _aside(self, host: Host, visit: Visit) -> Iterator[None]:
        """Leave the visit's turn and connection to other requests."""
        with self._context.scheduler.sharing(host, visit), self._context.scheduler.lending(host):
            yield


class KeptRequests(SideRequests):
    """Second looks at pages, which must be shown to the same visitor as the first were."""

    def __init__(self, context: CrawlContext, keeper: SessionKeeper) -> None:
        super().__init__(context)
        self._keeper = keeper

    async def document(self, shard: Shard, url: str) -> Page:
        known = shard.queue.find(url)
        if not self._keeper.has_cookies(visit := known.visit if known else Visit(url, 1)):
            return await super().document(shard, url)
        await self._check_robots(shard, url)
        page = await self._keeper.look(shard, visit)
        if page.capture.error:
            raise page.capture.error
        return page
