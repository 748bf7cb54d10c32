"""Renders pages in the crawl's browser, which is started when a page first needs it."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from salticid.browser import discovery
from salticid.engine import left_posts
from salticid.engine.context import CrawlContext
from salticid.engine.coordinator import Report
from salticid.engine.extension import Extension, Outcome
from salticid.engine.scheduler import Host
from salticid.errors import FetchError
from salticid.model.capture import Request
from salticid.model.lazy import lazy
from salticid.model.page import Page
from salticid.model.policy import Render
from salticid.model.visit import ChangeStatus
from salticid.policies.read_only import WRITE
from salticid.policies.rendering import Trial
from salticid.store.shard import Shard
from salticid.web import spa_detection

if TYPE_CHECKING:  # These are imported when a page first needs them, which in most crawls is never.
    from salticid.browser.chromium import Chromium
    from salticid.engine.browser_requests import BrowserRequests

_RENDERS_AT_ONCE = 4
_PARAGRAPHS = 20
_TRIES = 2  # A tab may crash through no fault of its page.


class Renderer(Extension):
    def __init__(self, context: CrawlContext) -> None:
        self._context, self._settings = context, context.job.settings
        self._tabs = asyncio.Semaphore(_RENDERS_AT_ONCE)
        self._lack: discovery.NoBrowser | None = None
        self._has_told = False
        self._explores = any(plugin.needs_browser for plugin in context.job.plugins)
        self._held_back: set[str] = set()  # Pages under way whose POST may not be sent.

    @lazy
    def chromium(self) -> "Chromium":
        executable = discovery.executable(self._settings.browser)  # First, since it says what to install.
        from salticid.browser.chromium import Chromium

        return Chromium(self._context.job, executable, self._context.notify)

    @lazy
    def requests(self) -> "BrowserRequests":
        from salticid.engine.browser_requests import BrowserRequests

        return BrowserRequests(self._context)

    def resume(self) -> None:
        for shard in self._context.shards:
            if self._settings.render != "never" and shard.has_shells() and self._has_browser():
                shard.queue_shells()
            left_posts.take_up(shard, self._context.job)

    def report(self, report: Report) -> None:
        if "requests" in vars(self):
            report.counts["bytes"] += self.requests.received

    async def close(self) -> None:
        if "chromium" in vars(self):
            await self.chromium.close()

    def recorded(self, outcome: Outcome) -> None:
        url = outcome.page.url
        if url in self._held_back:
            self._held_back.remove(url)
            left_posts.note(outcome.shard, url)

    async def render(self, host: Host, raw: Page, wish: Render) -> Page:
        """The rendered page, or the page as it came: if a trial added nothing, or with the reason in `unrendered`."""
        page = await self._in_browser(host, raw, wish.more) if self._has_browser() else None
        if page is None and self._lack:
            self._go_without(raw, wish)
            return raw
        if page and page.text_length * 2 < raw.prose_length:  # A script has failed halfway.
            page = None
        if isinstance(wish, Trial) and not wish.assess(page, raw.url in self._held_back) and not _is_compared(raw):
            return raw
        return page or raw

    async def _in_browser(self, host: Host, raw: Page, more: str | None) -> Page | None:
        from salticid.browser.render import Gateway, render

        answer, submit = partial(self.requests.answer, host.shard, raw), partial(self._submit, host.shard, raw)
        connect = partial(self.requests.connect, host.shard, raw)
        hold_back = partial(self.requests.hold_back, host.shard, raw)
        gateway = Gateway(answer, submit, connect, hold_back, self._context.job.signs_in_at(raw.url))
        raw.capture.cookies = self._context.fetcher.cookies_at(raw.url)
        with self._context.scheduler.lending(host):
            for _ in range(_TRIES):
                try:
                    async with self._tabs, self.chromium.tab() as tab:
                        page = await render(tab, raw, gateway, more, self._explores)
                    raw.unrendered = None
                    return page
                except FetchError as failure:
                    raw.unrendered = f"not rendered: {failure}"
                except discovery.NoBrowser as problem:
                    self._do_without(problem)
                    break
        return None

    async def _submit(self, shard: Shard, asker: Page, request: Request) -> Page:
        try:
            return await self.requests.submit(shard, asker, request)
        except FetchError as refusal:
            if refusal.reason == WRITE:
                self._held_back.add(asker.url)
            raise

    def _go_without(self, raw: Page, wish: Render) -> None:
        """A page that was only to be a sample is an ordinary one, and nothing is said of it."""
        if isinstance(wish, Trial) and not wish.is_proven and not _shows_need(raw):
            raw.unrendered = None
            return
        raw.unrendered = "no browser"
        if not self._has_told:
            self._context.notify(f"Some pages seem to need a browser, and are stored as they came. {self._lack}")
        self._has_told = True

    def _has_browser(self) -> bool:
        try:
            return not self._lack and bool(self.chromium)
        except discovery.NoBrowser as problem:
            self._do_without(problem)
            return False

    def _do_without(self, problem: discovery.NoBrowser) -> None:
        if self._settings.render == "always" or self._explores:
            raise problem
        self._lack = problem


def _shows_need(page: Page) -> bool:
    markup = page.markup or b""
    is_wordy = markup.count(b"</p>") > _PARAGRAPHS  # Its text is costly to measure, and is plainly enough.
    return _is_compared(page) or bool(spa_detection.sign(markup, len(markup) if is_wordy else page.prose_length))


def _is_compared(page: Page) -> bool:
    """Whether it is rendered in order to be compared with a stored version that was."""
    return page.visit.is_revisit and page.visit.change is ChangeStatus.NEW
