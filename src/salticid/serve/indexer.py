"""The server's side of `indexing`: it asks for an index when one is behind, and knows how each stands."""

import os
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import orjson

from salticid.derived import caches
from salticid.errors import Error
from salticid.reports.rows import Row
from salticid.search import news
from salticid.serve.indexing import INDEXES
from salticid.store import last_run
from salticid.store.reader import Reader

_LITTLE, _PATIENCE = 2000, 10.0  # An answer waits for work on so many pages, for so many seconds.


@dataclass
class _Standing:
    asked: int | None = None  # These two are editions of the folder.
    edition: int | None = None
    done: int = 0
    total: int = 0
    error: str | None = None


class Indexer:
    """Any thread may call it."""

    def __init__(self, root: Path) -> None:
        self._root, self._stack = root, ExitStack()
        is_writable = all(os.access(path, os.W_OK) or not path.exists() for path in (root, root / "index"))
        self.home = root if is_writable else Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
        self._standings = {name: _Standing() for name in INDEXES}
        self._news = threading.Condition()
        self._process: subprocess.Popen[bytes] | None = None
        self._is_closed = False

    def close(self) -> None:
        with self._news:
            self._is_closed, process = True, self._process
            self._news.notify_all()
        if process and process.stdin:
            with suppress(OSError):
                process.stdin.close()
            process.wait()
        self._stack.close()

    def catch_up(self, reader: Reader) -> list[Row]:
        """Have every index follow the folder. Gives those that have much to do."""
        edition = _edition(reader)
        with self._news:
            for name in INDEXES:
                self._ask(name, edition)
            busy = ((name, one) for name, one in self._standings.items() if one.total > _LITTLE)
            return [Row(name=name.removeprefix("serve-"), done=one.done, total=one.total) for name, one in busy]

    def is_current(self, name: str, reader: Reader) -> bool:
        """It waits if little is missing, unless a running crawl would keep it waiting every time."""
        edition, standing = _edition(reader), self._standings[name]

        def is_settled() -> bool:
            is_hopeless = bool(standing.error) or standing.total > _LITTLE or self._is_closed
            return standing.edition == edition or standing.asked != edition or is_hopeless

        is_still = last_run.stop_reason(self._root) is not None
        with self._news:
            if standing.edition and self.home == self._root and not caches.path(self.home, name).exists():
                standing.asked = standing.edition = None
            self._ask(name, edition)
            self._news.wait_for(is_settled, _PATIENCE if is_still else 0)
            if standing.error:
                raise Error(f"The index cannot be brought up to date. {standing.error}")
            return standing.edition == edition

    def discard(self, name: str) -> None:
        with self._news:
            caches.discard(self.home, name)
            self._standings[name].asked = self._standings[name].edition = None

    def _ask(self, name: str, edition: int) -> None:
        if self._standings[name].asked == edition or self._is_closed:
            return
        self._standings[name].asked = edition
        if not self._process:
            command = [sys.executable, "-P", "-m", "salticid.serve.indexing", str(self._root), str(self.home)]
            pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet, process_group=0)
            threading.Thread(target=self._listen, args=(self._process,), daemon=True).start()
        assert self._process.stdin
        with suppress(OSError):  # If it has died, `_listen` is about to say so.
            self._process.stdin.write(f"{name} {edition}\n".encode())
            self._process.stdin.flush()

    def _listen(self, process: "subprocess.Popen[bytes]") -> None:
        with suppress(OSError), process:
            for line in process.stdout or ():
                with suppress(ValueError):  # A library may have printed it.
                    self._note(**orjson.loads(line))
        with self._news:
            self._process = None
            for name, standing in self._standings.items():
                if standing.asked != standing.edition:
                    self._note(name, error=f"Its process ended with status {process.returncode}.")

    def _note(
        self, name: str, done: int = 0, total: int = 0, edition: int | None = None, error: str | None = None
    ) -> None:
        with self._news:
            standing = self._standings[name]
            standing.done, standing.total, standing.error = done, total, error
            standing.edition = edition or standing.edition
            if error:
                standing.asked = None  # The next request tries again.
            self._news.notify_all()


def _edition(reader: Reader) -> int:
    """It changes when anything does that an index rests on."""
    return caches.digest(news.marks(reader), reader.counts()["relevant", ""], reader.manifest.settings)
