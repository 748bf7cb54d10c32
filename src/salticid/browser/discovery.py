"""Finds the Chromium executable, or says how to install one."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from salticid import extras
from salticid.errors import Error
from salticid.spelling import Opt

# The headless shell is about twice as fast as the full browser.
_COMMANDS = ("chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser", "google-chrome")
_IN_PLAYWRIGHTS_CACHE = ("chrome-headless-shell", "headless_shell", "chrome", "*.app/Contents/MacOS/*")
_INSTALLED = (
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)


class NoBrowser(Error):
    pass


def executable(named: str | None = None) -> str:
    if named := named or os.environ.get("SALTICID_BROWSER"):
        if found := shutil.which(os.path.expanduser(named)):
            return found
        raise NoBrowser(f"There is no browser at {named}. Check {Opt('browser')} and SALTICID_BROWSER.")
    if found := next(filter(None, map(shutil.which, _candidates())), None):
        return found
    raise NoBrowser(
        "No Chromium was found. Get one with `apt install chromium-headless-shell`, or with "
        f"`{extras.install_command('browser')} && playwright install chromium-headless-shell`, "
        f"or name one with {Opt('browser')}."
    )


def _candidates() -> Iterator[str]:
    yield from _COMMANDS
    for name in _IN_PLAYWRIGHTS_CACHE:
        found = _playwrights_cache().glob(f"chromium*/*/{name}{'.exe' if sys.platform == 'win32' else ''}")
        yield from map(str, sorted(found, reverse=True))
    yield from _INSTALLED


def _playwrights_cache() -> Path:
    if given := os.environ.get("PLAYWRIGHT_BROWSERS_PATH"):
        return Path(given)
    usual = {"darwin": "~/Library/Caches", "win32": os.environ.get("LOCALAPPDATA")}.get(sys.platform)
    return Path(usual or os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "ms-playwright"
