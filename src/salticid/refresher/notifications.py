"""Announces changes, by running the user's command and by writing an Atom feed."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from salticid.errors import UsageError
from salticid.export.output import output
from salticid.model import units
from salticid.refresher import atom, changes, watch_file
from salticid.reports.rows import Row
from salticid.store import disk, folder
from salticid.store.reader import reading

_PATIENCE = 120  # Seconds, for one change.
_SAVED_AFTER_EACH = 100  # Changes. A longer list is saved once in so many, and a kill may repeat that many.


def write_feed(root: Path, path: Path | None, since: str | None = None, until: str | None = None) -> None:
    start, end = units.between(since, until)
    with reading(root) as reader, disk.plain_errors(path or root), output(path) as out:
        atom.write(reader, changes.rows(reader, end, start), out)


class Notifier:
    """The command is never saved: opening somebody else's folder must not run theirs."""

    def __init__(self, root: Path, command: str | None, feed: Path | None, say: Callable[[str], None]) -> None:
        if feed and (folder.is_reserved(root, feed) or feed.is_dir()):
            raise UsageError(f"--feed {feed} is a folder, or belongs to the crawl itself. Give it another name.")
        self._root, self._command, self._feed, self._say = root, command, feed, say
        self._has_written = False

    def expect(self) -> None:
        """Call it before a round. Changes that an interrupted round had not announced stay due."""
        if self._command and watch_file.read(self._root).get("untold_since") is None:
            watch_file.update(self._root, untold_since=time.time())

    def announce(self, has_changes: bool) -> int:
        """Returns the number of changes for which the command failed. They stay due."""
        if self._feed and (has_changes or not self._has_written):
            write_feed(self._root, self._feed)
            self._has_written = True
        if not self._command:
            return 0
        saved = watch_file.read(self._root)
        due, failed = list(map(Row, saved.get("undelivered", ()))), list[Row]()
        with reading(self._root) as reader:
            due += changes.rows(reader, since=saved.get("untold_since") or time.time())
            watch_file.update(self._root, undelivered=due, untold_since=None)
            for done, change in enumerate(due, 1):
                # A page's changes must arrive in order.
                is_held = any(change.url == other.url for other in failed)
                if is_held or not self._run(self._command, changes.described(reader, change)):
                    failed.append(change)
                if len(due) <= _SAVED_AFTER_EACH or done % _SAVED_AFTER_EACH == 0:
                    watch_file.update(self._root, undelivered=failed + due[done:])
        watch_file.update(self._root, undelivered=failed)
        return len(failed)

    def _run(self, command: str, change: dict[str, object]) -> bool:
        """Returns whether it succeeded. Its output goes with our messages, so that ours stays data."""
        line = json.dumps(change).encode() + b"\n"
        try:
            status = subprocess.run(command, shell=True, input=line, stdout=sys.stderr, timeout=_PATIENCE).returncode
            problem = status and f"ended with status {status}"
        except subprocess.TimeoutExpired:
            problem = f"was stopped after {_PATIENCE} s"
        if problem:
            self._say(f"The --on-change command {problem}, for {change['url']}")
        return not problem
