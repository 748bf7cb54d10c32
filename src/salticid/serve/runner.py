"""The child process of `runs.py`. It reads one order, and writes notices, counts and at most one error."""

import os
import sys
import threading
import time
from collections.abc import Callable
from functools import partial

from salticid.api.launch import launch
from salticid.api.messages import outcome, require_pages
from salticid.api.refresher import Refresher
from salticid.api.site import Site
from salticid.engine.run import Running
from salticid.engine.tuning import tune_process
from salticid.engine.workers import read_message, write_message
from salticid.errors import Error
from salticid.serve.orders import Order, Refresh

PATIENCE = 15.0  # Seconds from the order to stop, after which the last commit stands.
_POLL = 0.1
_NICENESS = 10

Tell = Callable[[object], None]


class _Paused(Exception):
    pass


def serve() -> None:
    tune_process()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)  # The server's answers go first.
    tell = partial(write_message, os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    order, paused = read_message(sys.stdin.buffer), threading.Event()
    threading.Thread(target=_await_hang_up, args=(paused,), daemon=True).start()
    try:
        if order:
            _carry_out(order, tell, partial(_watch, tell=tell, paused=paused))
    except _Paused:
        pass
    except Error as error:
        tell(error)
    sys.stdout.flush()
    os._exit(0)  # An ordinary exit would wait for a worker that is slow to stop.


def _await_hang_up(paused: threading.Event) -> None:
    os.read(0, 1)
    paused.set()
    time.sleep(PATIENCE)
    os._exit(0)


def _carry_out(order: Order, tell: Tell, watch: Callable[[Running], None]) -> None:
    if isinstance(order, Refresh):
        report = Refresher(order.root, {}, order.access, say=tell, wait=watch).once(order.everything, order.budget)
        tell(", ".join(f"{report[name]:,} {name}" for name in ("checked", "added", "changed", "removed")))
        return
    with launch(order.seeds, order.root, order.options, order.access, say=tell) as run:
        watch(run)
    require_pages(Site(order.root), order.seeds[0] if order.seeds else None)
    for line in outcome(order.root):
        tell(line)


def _watch(run: Running, tell: Tell, paused: threading.Event) -> None:
    is_over = False
    while True:
        counts, notices = run.news()
        for message in (*notices, counts):
            tell(message)
        if is_over:
            return
        if paused.is_set():
            raise _Paused
        is_over = run.wait(_POLL)
