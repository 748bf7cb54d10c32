"""Show how an update of the index is going: a bar on a terminal, and a plain line now and then elsewhere."""

import sys
import time
from typing import Self

from salticid.cli.progress import draw
from salticid.cli.terminal import say
from salticid.search.opening import Watcher

_QUIET_AT_FIRST, _REDRAW, _PLAIN_EVERY = 0.3, 0.1, 5.0
_WIDTH = 30


class Bar(Watcher):
    def __init__(self) -> None:
        self._live, self._is_drawn = sys.stderr.isatty(), False
        self._due = time.monotonic() + (_QUIET_AT_FIRST if self._live else _PLAIN_EVERY)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.finish()

    def progress(self, done: int, total: int) -> None:
        if total and time.monotonic() >= self._due:
            self._due = time.monotonic() + (_REDRAW if self._live else _PLAIN_EVERY)
            share = f"{done / total:4.0%} of {total:,} pages"
            draw(f"Indexing [{'#' * (_WIDTH * done // total):{_WIDTH}}] {share}", self._live)
            self._is_drawn = self._live
            if not self._live:
                say(f"Indexing: {share.strip()}")

    def finish(self) -> None:
        draw("", self._is_drawn)
        self._is_drawn = False

    def notice(self, message: str) -> None:
        self.finish()
        say(message)
