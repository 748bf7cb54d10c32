"""Renders pages in the crawl's browser, which is started when a page first needs it."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from salticid.browser import discovery
from salticid.engine.context import CrawlContext
from salticid.engine.coordinator import Report
from salticid.engine.extension import Extension
from salticid.engine.scheduler import Host
from salticid.errors import FetchError
from salticid.model.lazy import lazy
from salticid.model.page import Page
from salticid.model.policy import Render

if TYPE_CHECKING:  # These are imported when a page first needs them, which in most crawls is never.
    from salticid.browser.chromium import Chromium
    from salticid.engine.browser_requests import BrowserRequests

_RENDERS_AT_ONCE = 4
_TRIES = 2  # A tab may crash through no fault of its page.


class Renderer(Extension):
    def __init__(self, context: CrawlContext) -> None:
        self._context, self._settings = context, context.job.settings
        self._tabs = asyncio.Semaphore(_RENDERS_AT_ONCE)
        self._lacks_browser = False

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

    def report(self, report: Report) -> None:
        if "traffic" in vars(self):
            report.counts["bytes"] += self.requests.received

    async def close(self) -> None:
        if "chromium" in vars(self):
            await self.chromium.close()

    async def render(self, host: Host, raw: Page, wish: Render) -> Page:
        """The rendered page. If the browser fails, the page as it came, with the reason in `unrendered`."""
        if not self._has_browser():
            raw.unrendered = "no browser"
            return raw
        from salticid.browser.render import render

        raw.capture.cookies = self._context.fetcher.cookies_at(raw.url)
        with self._context.scheduler.lending(host):
            for _ in range(_TRIES):
                try:
                    async with self._tabs, self.chromium.tab() as tab:
                        page = await render(tab, raw, partial(self.requests.answer, host.shard, raw), wish.more)
                    raw.unrendered = None
                    return page if page.text_length * 2 >= raw.prose_length else raw  # A script may fail halfway.
                except FetchError as failure:
                    raw.unrendered = f"not rendered: {failure}"
                except discovery.NoBrowser as problem:
                    self._do_without(problem)
                    raw.unrendered = "no browser"
                    break
        return raw

    def _has_browser(self) -> bool:
        try:
            return not self._lacks_browser and bool(self.chromium)
        except discovery.NoBrowser as problem:
            self._do_without(problem)
            return False

    def _do_without(self, problem: discovery.NoBrowser) -> None:
        if self._settings.render == "always" or any(plugin.needs_browser for plugin in self._context.job.plugins):
            raise problem
        if not self._lacks_browser:
            self._context.notify(f"Some pages seem to need a browser, and are stored as they came. {problem}")
        self._lacks_browser = True
