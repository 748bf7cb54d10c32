"""How long work is going: one live line on a terminal, and a plain line now and then elsewhere."""

import shutil
import sys
import time
from contextlib import suppress
from typing import Self

from salticid.cli.terminal import say

REDRAW = 0.1
_QUIET_AT_FIRST, _PLAIN_EVERY = 0.3, 5.0


class Meter:
    """A context, which leaves nothing on a terminal. Quick work shows nothing at all."""

    def __init__(self) -> None:
        self._is_live, self._is_drawn = sys.stderr.isatty(), False
        self._due = time.monotonic() + (_QUIET_AT_FIRST if self._is_live else _PLAIN_EVERY)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def show(self, text: str) -> None:
        """It may be called as often as one likes."""
        if not self.is_due:
            return
        now = time.monotonic()
        self._due = now + (REDRAW if self._is_live else _PLAIN_EVERY)
        if self._is_live:
            spinner = "|/-\\"[int(now / REDRAW) % 4]
            _draw(f"{spinner} {text}")
            self._is_drawn = True
        else:
            say(text)

    def notice(self, message: str) -> None:
        self.clear()
        say(message)

    def clear(self) -> None:
        if self._is_drawn:
            _draw("")
            self._is_drawn = False


def _draw(text: str) -> None:
    """Over what was drawn before. The cursor is left where it began."""
    width, height = shutil.get_terminal_size()
    lines = [line[: width - 1] for line in text.split("\n")[: max(1, height - 2)]]
    back = f"\x1b[{len(lines) - 1}A" if lines[1:] else ""
    with suppress(OSError):
        print("\r" + "\x1b[K\n".join(lines) + f"\x1b[J{back}\r", end="", file=sys.stderr, flush=True)
