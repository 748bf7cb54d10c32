"""The browser process: started when first needed, started again if it dies, and its tabs lent out."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from playwright.async_api import Browser, Playwright, async_playwright

from salticid.browser.discovery import NoBrowser
from salticid.browser.tab import Tab
from salticid.model.job import Job

_FLAGS = [
    # Every request is answered by the crawler. Whatever slips past, such as a worker's WebSocket, finds no network.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--disable-gpu",
]
_LOADS_FOR_A_TAB = 200  # A tab's process grows with each page that it has shown.
_CLOSING = 15.0  # Seconds.


class Chromium:
    def __init__(self, job: Job, executable: str, notify: Callable[[str], None]) -> None:
        self._job, self._executable, self._notify = job, executable, notify
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._starting = asyncio.Lock()
        self._idle: list[Tab] = []
        self._sandbox = not (hasattr(os, "geteuid") and os.geteuid() == 0)  # Chromium has none for root.

    @asynccontextmanager
    async def tab(self) -> AsyncIterator[Tab]:
        """Lend a tab from the pool. One that has failed is not lent again."""
        self._idle = [tab for tab in self._idle if tab.is_sound]
        tab = self._idle.pop() if self._idle else await Tab.create(await self._running(), self._job)
        try:
            yield tab
        except BaseException:
            tab.is_sound = False
            raise
        finally:
            tab.hang_up()
            if tab.is_sound and tab.loads < _LOADS_FOR_A_TAB:
                self._idle.append(tab)
            else:
                await tab.close()

    async def close(self) -> None:
        playwright, self._playwright, self._browser, self._idle = self._playwright, None, None, []
        if playwright:
            with suppress(Exception):
                await asyncio.wait_for(playwright.stop(), _CLOSING)  # Its driver takes the browser with it.

    async def _running(self) -> Browser:
        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                await self.close()
                self._playwright = await async_playwright().start()
                self._browser = await self._launch(self._playwright)
            return self._browser

    async def _launch(self, playwright: Playwright) -> Browser:
        try:
            return await playwright.chromium.launch(
                executable_path=self._executable, args=_FLAGS, chromium_sandbox=self._sandbox, handle_sigint=False
            )
        except Exception as error:
            if not self._sandbox or "sandbox" not in str(error).lower():
                raise NoBrowser(f"{self._executable} does not start: {str(error).splitlines()[0]}") from None
        self._notify("This system does not let Chromium use its sandbox, so it runs without one")
        self._sandbox = False
        return await self._launch(playwright)
