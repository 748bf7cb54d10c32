"""One request from start to end: fetch it, parse the response, update the throttle, then record it or retry."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from salticid.engine import recordings, redirects, referrers, response_errors, throttle
from salticid.engine.backoff import Backoff
from salticid.engine.context import CrawlContext
from salticid.engine.extension import Extension, Outcome
from salticid.engine.link_checker import LinkChecker
from salticid.engine.lockstep import Lockstep, Steps, finish
from salticid.engine.parser import ParseResult, read, read_in_steps
from salticid.engine.recorder import Exchange
from salticid.engine.renderer import Renderer
from salticid.engine.revisit import Revisit
from salticid.engine.scheduler import Host
from salticid.engine.sessions.keeper import SIGNED_OUT, KeptRequests, SessionKeeper
from salticid.fetch.threads import in_thread
from salticid.model.capture import Capture
from salticid.model.page import Page
from salticid.model.policy import Render
from salticid.model.visit import ChangeStatus, Kind, State, Visit
from salticid.store import warc
from salticid.store.queue import QueueEntry
from salticid.web import media, urls

if TYPE_CHECKING:
    from salticid.engine.recheck import Recheck

_LARGE = 4 << 20
_MOST_LOOKS = 5
_MOST_LAPSES = 5  # Of the session, while one page is being rendered.


class Downloader:
    def __init__(self, context: CrawlContext, renderer: Renderer, extensions: Sequence[Extension]) -> None:
        self._job, self._fetcher, self._budget, self._notify = (
            context.job,
            context.fetcher,
            context.budget,
            context.notify,
        )
        self._robots_cache, self._scheduler = context.robots_cache, context.scheduler
        self._frontier, self._recorder = context.frontier, context.recorder
        self._context, self._renderer, self._extensions = context, renderer, extensions
        self._sessions = SessionKeeper(context, lambda: renderer.chromium.tab())
        self._requests = KeptRequests(context, self._sessions)
        self._recheck: Recheck | None = None
        self._reading, self._recording = Lockstep(context.tasks.fail), Lockstep(context.tasks.fail)
        self._aside = asyncio.Lock()
        self._links = LinkChecker(context)
        self.backoff = Backoff(context)
        self.received = 0  # Bytes.

    async def visit(self, host: Host, visit: Visit, alone: bool) -> float | None:
        """Gives the seconds after which to try again, or None if the visit is settled and its lease is over."""
        earlier = host.shard.revisits.earlier(visit.id) if visit.is_revisit else None
        revisit = earlier and Revisit(visit, earlier, self._job)
        page = await self._sessions.fetch(host, visit, alone)
        answer = page.capture
        self.received += answer.size
        page = Page(visit, revisit.take(answer), self._job.settings) if revisit else page
        if visit.is_check:
            parsed, packed = ParseResult(response_errors.diagnose(page)), None
        else:
            parsed, packed = await self._read(page, answer)
        if answer.large:
            packed = await recordings.archive(
                host.shard, answer, not parsed.fault and not (revisit and revisit.is_repeat)
            )
        fault, attempts = parsed.fault, visit.attempts
        self.backoff.heed(host, page, fault, attempts)
        if fault and (host.closed or response_errors.deserves_retry(fault, page, attempts)):
            host.shard.add_fetch(answer, None if answer.truncated else packed, fault)
            visit.attempts += not host.closed
            host.shard.queue.settle(QueueEntry(visit, State.QUEUED))
            return 0.0 if fault.reason in response_errors.HOST_REFUSALS else throttle.backoff(attempts)
        if visit.is_check:
            self._links.record(host, page, fault)
            return None
        page, parsed = await (
            self._examine(host, revisit, page, parsed) if revisit else self._render(host, page, parsed, False)
        )
        if self._recheck and not revisit and not parsed.fault and self._recheck.is_stand_in(host, page):
            parsed = ParseResult(response_errors.UNAVAILABLE)
        if not revisit and not parsed.fault and page.status == 200:
            await self._look_again(host, page)
        if page.raw and not parsed.fault and await self._sessions.has_lapsed(host, page):
            if attempts < _MOST_LAPSES:
                host.shard.add_fetch(answer, None)
                visit.attempts += 1
                host.shard.queue.settle(QueueEntry(visit, State.QUEUED))
                return 0.0
            parsed = ParseResult(SIGNED_OUT)
        if parsed.is_page and visit.change is not ChangeStatus.SAME:
            for extension in self._extensions:
                await extension.prepare(page)
        had_page = visit.is_revisit and host.shard.has_current_version(visit)
        is_stored = await self._recording.run(self._record(host, page, parsed, Exchange(answer, packed), revisit))
        has_page = host.shard.has_current_version(visit) if visit.is_revisit else is_stored
        self._budget.claimed += has_page - had_page
        return None

    async def _examine(self, host: Host, revisit: Revisit, page: Page, parsed: ParseResult) -> tuple[Page, ParseResult]:
        from salticid.engine.examiner import Examiner  # A first crawl needs neither.
        from salticid.engine.recheck import Recheck

        self._recheck = self._recheck or Recheck(self._context, self._requests, self._may_ask)
        return await Examiner(host, revisit, self._recheck).examine(page, parsed, partial(self._render, host))

    def _may_ask(self) -> bool:
        return all(extension.grant_request() for extension in self._extensions)

    async def _read(self, page: Page, answer: Capture) -> tuple[ParseResult, warc.Packed | None]:
        steps = self._read_and_pack(page, answer)
        if not _is_slow_to_read(page):
            return await self._reading.run(steps)
        async with self._aside:  # One at a time, to bound the memory.
            return await in_thread(partial(finish, steps))

    def _read_and_pack(self, page: Page, answer: Capture) -> Steps[tuple[ParseResult, warc.Packed | None]]:
        packed = warc.pack(answer) if self._job.keeps_responses else None
        yield
        return (yield from read_in_steps(page)), packed

    def _record(
        self, host: Host, page: Page, parsed: ParseResult, exchange: Exchange, revisit: Revisit | None
    ) -> Steps[bool]:
        is_stored = yield from self._recorder.record(host.shard, page, parsed, exchange, revisit)
        if is_stored or page.redirect:
            referrers.note_policies(self._context, host.shard, page)
        outcome = Outcome(host.shard, page, parsed, revisit, is_stored)
        for extension in self._extensions:
            extension.recorded(outcome)
        self._scheduler.release(host, page.visit)  # Before the loop runs again, which may find the URL queued anew.
        return is_stored

    async def _render(self, host: Host, page: Page, parsed: ParseResult, anyway: bool) -> tuple[Page, ParseResult]:
        wish = self._recorder.render_request(page, parsed) or (Render() if anyway and page.markup else None)
        if wish:
            page = await self._renderer.render(host, page, wish)
        return page, read(page) if wish else parsed

    async def _look_again(self, host: Host, page: Page) -> None:
        while len(page.second_looks) < _MOST_LOOKS and (url := self._context.policy_chain.second_look(page)):
            with self._scheduler.sharing(host, page.visit):
                again = await self._requests.look(host, url) if self._may_ask() else None
            if again and page.raw:
                again, _ = await self._render(host, again, read(again), True)
            page.second_looks.append(again)

    async def ask_robots(self, host: Host, visit: Visit) -> float | None:
        """Fetch the robots.txt that `visit` has to wait for. Returns what `visit` would."""
        origin, shard = urls.origin(visit.url), host.shard
        if visit.is_check and (known := self._links.has_given_up(visit)):
            self._links.give_up(host, visit, known)
            return None
        sent = partial(self._scheduler.sent, host, visit, True)
        page, fault = await self._robots_cache.fetch(
            shard, origin, self._fetcher, sent, host.throttle.gap, host.robots_attempts
        )
        if fault is None:
            self._take_rules(host, visit)
        elif fault.reason == "private" and not page.visit.hops:
            shard.queue.settle(QueueEntry(visit, State.SKIPPED, fault.reason, fault.detail))
            self._scheduler.release(host, visit)
            return None
        elif visit.url in self._job.guessed and fault.reason in ("connect", "tls", "proxy"):
            self._notify(f"{host.name} does not answer on HTTPS; trying HTTP")
            self._move(host, visit, urls.without_tls(visit.url))
            return None
        elif fault.reason in ("connect", "tls", "certificate") and (twin := _in_the_scheme_of_its_page(visit)):
            self._move(host, visit, twin)
            return None
        elif response_errors.deserves_retry(fault, page, host.robots_attempts):
            self.backoff.rest(host, page, fault, host.robots_attempts)
            host.robots_attempts += 1
        elif visit.is_check:
            self._links.give_up(host, visit, fault)
            return None
        elif (page.status or page.visit.hops) and fault.reason != "challenge":
            self.backoff.give_up(host, "robots-unreachable", f"{origin}/robots.txt could not be read ({fault})")
        else:
            self.backoff.give_up(host, fault.reason, fault.detail)
        return 0.0

    def _move(self, host: Host, visit: Visit, url: str) -> None:
        """Settle a visit as if it had been redirected."""
        redirects.follow(self._frontier, host.shard, visit, url, self._job.settings.max_redirects)
        self._scheduler.release(host, visit)

    def _take_rules(self, host: Host, visit: Visit) -> None:
        origin = urls.origin(visit.url)
        rules = self._robots_cache.rules(host.shard, origin)
        assert rules is not None
        host.robots_attempts = 0
        self.backoff.heed_delay(host, rules.delay)
        if visit.kind is Kind.PAGE and not visit.is_check:
            source = f"{origin}/robots.txt"
            named = filter(None, (urls.resolve(sitemap, source) for sitemap in rules.sitemaps))
            sitemaps = [Visit(url, 0, source, kind=Kind.LISTING) for url in named]
            if not sitemaps and visit.is_seed and not rules.forbids("/sitemap.xml"):
                sitemaps = [Visit(f"{origin}/sitemap.xml", kind=Kind.LISTING)]
            self._frontier.offer(host.shard, sitemaps)


def _in_the_scheme_of_its_page(visit: Visit) -> str | None:
    """For a link to its own host in a scheme that the host does not serve. One such link must not close the host."""
    source = visit.source
    if not source or visit.hops or urls.host(source) != urls.host(visit.url):
        return None
    twin = urls.origin(source) + visit.url.removeprefix(urls.origin(visit.url))
    return twin if twin != visit.url else None


def _is_slow_to_read(page: Page) -> bool:
    """Whether reading it might hold up the loop. Sitemaps are read in Python, and compressed bodies can be huge."""
    if media.starts_like_document(page.capture.body):  # Its links take some milliseconds a page.
        return True
    cheap = page.visit.kind is not Kind.LISTING and not page.capture.values("content-encoding")
    return len(page.capture.body) > (_LARGE if cheap else _LARGE // 20)
