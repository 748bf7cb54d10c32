"""What this machine lets a crawl do."""

import asyncio
import os
import platform
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path
from urllib.request import getproxies

from salticid import extras
from salticid.browser import discovery
from salticid.errors import Error, FetchError
from salticid.fetch.limits import most_requests
from salticid.model.job import Job
from salticid.model.settings import DEFAULTS
from salticid.reports.rows import Row
from salticid.store import sqlite_version
from salticid.version import __version__


def examine() -> Row:
    return Row(
        version=__version__,
        python=platform.python_version(),
        sqlite=sqlite3.sqlite_version,
        sqlite_problem=_sqlite_problem(),
        system=platform.system(),
        extras={name: extras.is_installed(name) for name in extras.EXTRAS},
        browser=_browser(),
        cores=len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count(),
        memory=_memory(),
        free_disk=shutil.disk_usage(".").free,
        max_requests=most_requests(open_shards=0),
        proxies=sorted(getproxies().keys() & {"http", "https", "all"}),  # Not their addresses, which hold passwords.
    )


def _sqlite_problem() -> str | None:
    try:
        sqlite_version.require()
    except Error as problem:
        return str(problem)
    return None


def _browser() -> Row:
    """It is started, since one that is there may lack a library."""
    found = Row(path=None, problem=None, notes=[])

    async def start() -> None:
        from salticid.browser.chromium import Chromium

        chromium = Chromium(Job(Path(), 1, DEFAULTS, frozenset()), found.path, found.notes.append)
        try:
            async with chromium.tab():
                pass
        finally:
            await chromium.close()

    try:
        found["path"] = discovery.executable()
        asyncio.run(start())
    except (Error, FetchError) as problem:
        found["problem"] = str(problem)
    return found


def _memory() -> int | None:
    """A container may be allowed less than the machine has."""
    sizes = []
    with suppress(AttributeError, ValueError):
        sizes.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    with suppress(OSError, ValueError):
        sizes.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(sizes, default=None)
