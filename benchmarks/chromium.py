"""Chromium as a volunteer would run it, but able to reach only loopback."""

from contextlib import contextmanager

from salticid.browser import discovery

_FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.*", "--no-proxy-server", "--disable-gpu"]


@contextmanager
def chromiums(count: int = 1):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield [playwright.chromium.launch(executable_path=discovery.executable(), args=_FLAGS) for _ in range(count)]
