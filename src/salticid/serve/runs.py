"""Crawls in the background of a server, one at a time.

Each runs in a child process, so that it takes nothing from the server's thread, and ends when the server does.
"""

import asyncio
import threading
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from salticid import features, spelling
from salticid.api.launch import launch
from salticid.api.messages import log, outcome, require_pages
from salticid.api.refresher import Refresher
from salticid.api.site import Site
from salticid.engine.run import Running
from salticid.errors import Error, FetchError, UsageError
from salticid.fetch.addresses import require_public
from salticid.inputs.seeds import Seed, from_arguments
from salticid.model.access import Access
from salticid.processes import Child, Parent, lower_priority
from salticid.refresher.outcome import NONE_CHECKED, has_failed, sentence
from salticid.spelling import Phrase, Spelling, flag_of
from salticid.store import folder, last_run
from salticid.web import urls
from salticid.web.actions.addresses import actions_in

CRAWL_OPTIONS = tuple(name for name, option in features.OPTIONS.items() if not option.local)
_COMMAND_LINE_ONLY = {*features.OPTIONS, "plan", "seeds", "headers", "auth", "cookies", "proxy"} - {*CRAWL_OPTIONS}
_MOST_SEEDS = 1000
_NOTICES_KEPT = 50
_POLL = 0.1
_GRACE = 15.0  # Seconds that a run gets to stop. After that, its last commit stands.
_STARTING = 30.0  # Seconds. A start that takes longer, as to fetch examples, reports its failure through `state`.


class State(NamedTuple):
    running: bool  # Some Salticid is writing to the folder.
    ours: bool  # This server is. The other fields are of its latest run.
    kind: str | None
    counts: Counter[str]
    notices: list[str]
    error: str | None


class Runs:
    """Starts and stops runs, from any thread. All methods but `state` block, so a server calls them off its loop.

    Unless `allow_private`, no run asks a private address for anything, whatever its seeds and the folder's settings.
    A run's notices and errors are in `words`, or else spelt as for whoever starts it.
    """

    def __init__(self, root: Path, allow_private: bool = True, words: Spelling | None = None) -> None:
        self._root, self.access = root, Access(public_only=not allow_private)
        self._words = words
        self._starting = threading.Lock()
        self._run: _Run | None = None
        self._is_closed = False

    def crawl(self, seeds: Sequence[str], options: Mapping[str, Any], instead_of: Sequence[str] = ()) -> None:
        """Returns once it is under way. With no seeds it resumes. The options are those in `CRAWL_OPTIONS`."""
        self._start("crawl", _crawl, checked_seeds(seeds, options, self.access), dict(options), instead_of)

    def remove_seed(self, url: str) -> None:
        with self._starting:
            self._require_idle()
            Site(self._root).remove_seeds(url)
            self._run = None  # What it said may have been about that seed.

    def refresh(self, everything: bool = False, budget: int | None = None) -> None:
        self._start("refresh", _refresh, everything, budget)

    def pause(self) -> None:
        """Returns once all is saved. With nothing running, it does nothing."""
        if self._run and not self._run.over.is_set():
            self._run.stop()
        elif self._is_being_written():
            raise Error(f"Another Salticid is writing to {self._root}. Stop it where it was started.")

    def state(self) -> State:
        if not (run := self._run) or run.is_outdated:
            return State(self._is_being_written(), False, None, Counter(), [], None)
        is_ours = not run.over.is_set()
        error = str(run.error) if run.error else None
        return State(is_ours or self._is_being_written(), is_ours, run.kind, run.counts, list(run.notices), error)

    def _is_being_written(self) -> bool:
        return (self._root / folder.MANIFEST).exists() and last_run.stop_reason(self._root) is None

    def close(self) -> None:
        with self._starting:
            self._is_closed = True
        if self._run:
            self._run.stop()

    def _require_idle(self) -> None:
        if self._is_closed:
            raise Error("The server is stopping.")
        if self._run and not self._run.over.is_set():
            raise Error(f"A {self._run.kind} is running in {self._root}. Wait for it, or pause it.")

    def _start(self, kind: str, work: Callable[..., None], *arguments: object) -> None:
        with self._starting:
            self._require_idle()
            earlier = self._run
            with spelling.using(self._words or spelling.current()):
                self._run = run = _Run(kind, work, self._root, self.access, *arguments)
        run.settled.wait(_STARTING)
        if run.error and not run.has_begun:
            with self._starting:  # It was refused, which its caller is told, and nothing has happened.
                self._run = earlier if self._run is run else self._run
            raise run.error


class _Run:
    """One child process, and what it has sent so far: notices, counts, and at most one error."""

    def __init__(self, kind: str, work: Callable[..., None], root: Path, *arguments: object) -> None:
        self.kind, self.child = kind, Child(_in_background, work, root, *arguments)
        self._root, self._ended_at = root, 0.0
        self.notices: deque[str] = deque(maxlen=_NOTICES_KEPT)
        self.counts = Counter[str]()
        self.error: Error | None = None
        self.has_begun = False
        self.settled = threading.Event()  # It has begun, or never will.
        self.over = threading.Event()
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def is_outdated(self) -> bool:
        """Whether another Salticid has run since, so that this one's error and notices no longer hold."""
        return self.over.is_set() and last_run.noted_at(self._root) != self._ended_at

    def stop(self) -> None:
        self.child.disconnect()
        if not self.over.wait(_GRACE + 1):
            self.child.close()
        self.over.wait()

    def _listen(self) -> None:
        try:
            for message in self.child:
                if isinstance(message, str):
                    self.notices.append(message)
                else:
                    self.counts, self.has_begun = message, True
                    self.settled.set()
        except Error as error:
            self.error = error
        except Exception as error:
            log.exception("The %s failed.", self.kind)
            self.error = Error(f"A fault in Salticid: {error!r}. Please report it.")
        if (status := self.child.process.wait()) and not self.error:
            self.error = Error(f"The {self.kind} died, with status {status}. What it had stored is safe: resume it.")
        self.child.close()
        self._ended_at = last_run.noted_at(self._root)
        self.over.set()
        self.settled.set()


def checked_seeds(seeds: Sequence[str], options: Mapping[str, Any], access: Access) -> list[Seed]:
    """Refuse what may not be asked for over the network, before anything starts."""
    if len(seeds) > _MOST_SEEDS:
        advice = Phrase("Give them to `salticid crawl --seeds FILE`", "Add them in several goes")
        raise UsageError(f"That is more than {_MOST_SEEDS:,} seeds. {advice}.")
    if refused := _COMMAND_LINE_ONLY.intersection(options):
        raise UsageError(f"{flag_of(min(refused))} is taken only on the command line.")
    features.settings_with(options)
    parsed = list(from_arguments(seeds))
    for seed in parsed:  # Whoever asks may be passing on what a crawled page told them to.
        if any(action.is_plain for action in actions_in(seed.url)):
            advice = Phrase("give it to `salticid crawl`", "it can be crawled from the command line")
            raise UsageError(f"{seed.url} looks like an action. If it only reads, {advice}.")
    if access.public_only:
        asyncio.run(_refuse_private({urls.hostname(seed.url) for seed in parsed}))
    return parsed


async def _refuse_private(names: set[str]) -> None:
    """The crawl would refuse them too, but only once they were in the folder."""
    try:
        await asyncio.gather(*map(require_public, sorted(names)))
    except FetchError as refusal:
        raise UsageError(
            f"{refusal}. This server crawls only public ones, unless started with --allow-private."
        ) from None


# The rest runs in the child.


class _Paused(Exception):
    pass


def _in_background(server: Parent, work: Callable[..., None], *arguments: object) -> None:
    server.grace = _GRACE
    lower_priority()  # The server's answers go first.
    with suppress(_Paused):
        work(server, *arguments)


def _crawl(
    server: Parent, root: Path, access: Access, seeds: list[Seed], options: dict[str, Any], instead_of: Sequence[str]
) -> None:
    with launch(seeds, root, options, access, say=server.send, instead_of=instead_of) as run:
        _watch(server, run)
    require_pages(Site(root), seeds[0] if seeds else None)
    for line in outcome(root):
        server.send(line)


def _refresh(server: Parent, root: Path, access: Access, everything: bool, budget: int | None) -> None:
    report = Refresher(root, {}, access, say=server.send, wait=partial(_watch, server)).once(everything, budget)
    server.send(sentence(report))
    if has_failed(report, bool(report.unreachable_hosts)):
        raise Error(NONE_CHECKED)


def _watch(server: Parent, run: Running) -> None:
    """Send the run's news until it is over. The server pauses it by disconnecting, so its death pauses it too."""
    is_over = False
    while True:
        counts, notices = run.news()
        for message in (*notices, counts):
            server.send(message)
        if is_over:
            return
        if server.disconnected.is_set():
            raise _Paused
        is_over = run.wait(_POLL)
