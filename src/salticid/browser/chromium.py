"""The browser process: started when first needed, started again if it dies, and its tabs lent out."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from salticid.browser.devtools import Connection, DevToolsError, Message
from salticid.browser.discovery import NoBrowser
from salticid.browser.tab import Tab
from salticid.model.job import Job

_UNWANTED = (
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable"),  # They would ask for another URL than the page's.
    *("MediaRouter", "OptimizationHints", "NetworkTimeServiceQuerying", "Translate"),
    *("PaintHolding", "RenderDocument", "BackForwardCache"),  # They only add to the cost of each load.
)
_FLAGS = [
    # Every request is answered by the crawler. Whatever slips past, such as a worker's WebSocket, finds no network.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    # Nothing of a desktop.
    *("--headless", "--no-startup-window", "--no-first-run", "--disable-gpu", "--disable-dev-shm-usage"),
    *("--mute-audio", "--hide-scrollbars", "--force-color-profile=srgb", "--disable-field-trial-config"),
    *("--disable-extensions", "--disable-default-apps", "--disable-component-extensions-with-background-pages"),
    *("--password-store=basic", "--use-mock-keychain"),
    f"--disable-features={','.join(_UNWANTED)}",
    # Each tab runs as if it were in front, with a mouse.
    *("--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows"),
    *("--disable-renderer-backgrounding", "--disable-hang-monitor", "--disable-ipc-flooding-protection"),
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    "--enable-unsafe-swiftshader",  # WebGL with no GPU. Some pages draw nothing without it.
]
_LOADS_FOR_A_TAB = 200  # A tab's process grows with each page that it has shown.
_STARTING = 180.0  # Seconds.


class Chromium:
    def __init__(self, job: Job, executable: str, notify: Callable[[str], None]) -> None:
        self._job, self._executable, self._notify = job, executable, notify
        self._connection: Connection | None = None
        self._version = ""
        self._starting = asyncio.Lock()
        self._idle: list[Tab] = []
        self._sandbox = not (hasattr(os, "geteuid") and os.geteuid() == 0)  # Chromium has none for root.

    @asynccontextmanager
    async def tab(self, is_seen: bool = False) -> AsyncIterator[Tab]:
        """Lend a tab from the pool. One that has failed is not lent again."""
        self._idle = [tab for tab in self._idle if tab.is_sound]
        if tab := next((one for one in reversed(self._idle) if one.is_seen == is_seen), None):
            self._idle.remove(tab)
        else:
            tab = await Tab.create(await self._running(), self._version, self._job, is_seen)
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
                tab.close()

    async def close(self) -> None:
        connection, self._connection, self._idle = self._connection, None, []
        if connection:
            await connection.close()

    async def _running(self) -> Connection:
        async with self._starting:
            if self._connection is None or self._connection.browser.ended.done():
                return await self._launch()
            return self._connection

    async def _launch(self) -> Connection:
        await self.close()
        try:
            self._connection = connection = Connection(
                self._executable, _FLAGS + ["--no-sandbox"] * (not self._sandbox)
            )
        except OSError as error:
            raise NoBrowser(f"{self._executable} does not start: {error.strerror}") from None
        browser = connection.browser
        try:
            about = await asyncio.wait_for(browser.send("Browser.getVersion"), _STARTING)
        except (DevToolsError, TimeoutError):
            said = connection.complaints() or "it does not answer as Chromium does"
            await self.close()
            if not self._sandbox or "sandbox" not in said.lower():
                raise NoBrowser(f"{self._executable} does not start: {said.splitlines()[-1][:300]}") from None
            self._notify("This system does not let Chromium use its sandbox, so it runs without one")
            self._sandbox = False
            return await self._launch()

        def close_popup(event: Message) -> None:
            if event["targetInfo"].get("openerId"):
                browser.tell("Target.closeTarget", {"targetId": event["targetInfo"]["targetId"]})

        self._version = about["product"].partition("/")[2]
        browser.on("Target.targetCreated", close_popup)
        browser.tell("Target.setDiscoverTargets", {"discover": True, "filter": [{"type": "page"}]})
        return connection
