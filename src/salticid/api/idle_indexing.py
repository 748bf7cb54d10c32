"""Extracts and indexes a crawl's pages while it waits between requests, so that readers find the work done."""

import logging
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from salticid.derived.indexer import Indexer, Progress
from salticid.model.settings import Settings
from salticid.store.reader import Reader

_NAME = "search"
_TICK = 1.0  # Seconds.
_FIRST_TICKS = 3  # A shorter crawl leaves less work than it takes to start a process.
_MOST_LOAD = 0.3  # Of one core. A crawl that uses more is busy.
_STEP = 200  # Requests. The work can be paused, and a search can take the index, only between steps.
_LEAST_FREE_DISK = 500_000_000  # Bytes. The crawl itself needs them more.


@contextmanager
def while_idle(root: Path, settings: Settings) -> Iterator[None]:
    """Leaving the block drops the step that is under way, and waits for nothing."""
    if not settings.index or not settings.delay or settings.cluster or (settings.workers or 1) > 1:
        yield  # These crawls are meant to be busy, or their load is not this process's to see.
        return
    over = threading.Event()
    with closing(Indexer(root, {_NAME: _step})) as indexer:
        threading.Thread(target=_watch, args=(indexer, over), daemon=True).start()
        try:
            yield
        finally:
            over.set()


def _watch(indexer: Indexer, over: threading.Event) -> None:
    """It gives up in silence after any failure. A reader meets the same one, and can explain it."""
    status, idle_ticks, used, ticks = indexer.statuses[_NAME], 0, time.process_time(), 0
    with suppress(OSError):
        while not over.wait(_TICK) and not status.error:
            before, used, ticks = used, time.process_time(), ticks + 1
            idle_ticks = idle_ticks + 1 if used - before < _MOST_LOAD * _TICK else 0
            is_due = ticks >= _FIRST_TICKS and idle_ticks > 1 and status.asked == status.revision
            if is_due and shutil.disk_usage(indexer.root).free > _LEAST_FREE_DISK:
                indexer.ask(_NAME, ticks)


def _step(reader: Reader, _: Progress) -> bool:
    """Runs in the child."""
    from salticid.derived.pool import PagePool
    from salticid.search import index

    logging.disable()
    PagePool.may_start_processes = False
    return index.advance(reader, _STEP)
