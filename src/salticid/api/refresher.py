"""`refresh`: one round, or one after another on a daily budget."""

import dataclasses
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from salticid.api.launch import launch
from salticid.api.messages import log, log_until_over
from salticid.api.site import PathLike, Site
from salticid.engine.run import Running
from salticid.errors import Error, UsageError
from salticid.inputs import access
from salticid.model import units
from salticid.model.access import Access
from salticid.model.policy import Policy
from salticid.model.reasons import WHY
from salticid.model.settings import DEFAULTS
from salticid.policies.read_only import WRITE
from salticid.refresher import outcome, watch_file
from salticid.refresher.daily_budget import DailyBudget, WatchOptions
from salticid.refresher.feature import RefreshPlugin
from salticid.refresher.round import Round
from salticid.reports.rows import Row
from salticid.spelling import Opt
from salticid.store import last_run
from salticid.store.reader import reading


def refresh(
    path: PathLike, *, all: bool = False, budget: int | None = None, policies: Sequence[Policy] = (), **options: Any
) -> Row:
    """Revisit the pages that are due, `all` of them, or the best `budget`. The options are those of `crawl`.

    The result counts the pages that were `checked`, `added`, `changed` and `removed`, and lists the `changes`.
    """
    secrets = access.take_from(options)
    return Refresher(Path(path), options, secrets, policies).once(all, budget)


@dataclasses.dataclass
class Refresher:
    root: Path
    options: Mapping[str, Any]
    access: Access
    policies: Sequence[Policy] = ()
    say: Callable[[str], None] = log.info
    wait: Callable[[Running], None] = log_until_over

    def __post_init__(self) -> None:
        self.root = Site(self.root).path

    def once(self, everything: bool, budget: object) -> Row:
        requests = timetable_of(everything, budget).budget
        if everything:
            return self._sweep()
        latest = watch_file.latest(self.root)
        resumed = latest["began"] if latest and not (latest["finished"] or latest["all"]) else None
        return self._run(Round(requests, reserve=0) if requests else Round(), resumed)

    def watch(self, everything: bool, budget: object, every: object) -> Iterator[Row]:
        """Each round's report. A round that fails is tried again at the next, apart from the first."""
        timetable = timetable_of(everything, budget, every)
        deadline = time.time() + (DEFAULTS.updated({"max_time": self.options.get("max_time")}).max_time or math.inf)
        is_first = True
        while (began := time.time()) < deadline:
            pages = Site(self.root).status().pages
            allowed, pause = timetable.daily(pages), timetable.pause(pages)
            if is_first:
                what = "every page" if everything else f"with {allowed:,} requests a day, and a round"
                self.say(f"Watching {what} every {units.span(pause)}. Ctrl-C stops.")
            try:
                yield self._sweep() if everything else self._on_budget(allowed, pages, pause)
            except Error as error:
                if is_first:
                    raise
                self.say(f"{error} The next round tries again.")
            is_first = False
            while (left := min(began + pause, deadline) - time.time()) > 0:
                time.sleep(min(left, 60))  # A long sleep would not count the time for which the machine is suspended.

    def _sweep(self) -> Row:
        """One that was cut off goes on where it stood."""
        unfinished = Site(self.root).status().queued and watch_file.read(self.root).get("sweep")
        watch_file.update(self.root, sweep=(began := unfinished or time.time()))
        return self._run(Round(sweep=began))

    def _on_budget(self, daily: int, pages: int, interval: float) -> Row:
        saved, requests = watch_file.read(self.root), Site(self.root).status().requests
        money = DailyBudget(**saved.get("budget", {}))
        if (before := saved.get("unpaid_after")) is not None:  # That round was cut off, so it is charged now.
            money.spend(min(requests - before, int(money.saved)))
        round = money.open(time.time(), daily, pages, interval)
        watch_file.update(self.root, budget=dataclasses.asdict(money), unpaid_after=requests)
        report = self._run(round)
        money.spend(report.spent)
        watch_file.update(self.root, budget=dataclasses.asdict(money), unpaid_after=None)
        return report

    def _run(self, round: Round, resumed: float | None = None) -> Row:
        """`resumed` is when the refresh began, if an earlier run did some of it."""
        began, before = resumed or round.sweep or time.time(), Site(self.root).status()
        if not before.pages and not before.requests:
            raise Error(f"{self.root} has no pages to refresh. Crawl into it first.")
        plugins, has_begun = [RefreshPlugin(round)], False
        try:
            with launch(
                (), self.root, self.options, self.access, self.policies, plugins=plugins, say=self.say, indexes=True
            ) as run:
                outcome.note_start(self.root, began, bool(round.sweep))
                has_begun = True
                self.wait(run)
        except BaseException:
            if has_begun:  # As by a pause.
                with suppress(Error):
                    self._count(began, finished=False)
            raise
        finished = last_run.stop_reason(self.root) != "max-time"
        found, after = self._count(began, finished), Site(self.root).status()
        if finished and watch_file.read(self.root).get("sweep"):
            watch_file.update(self.root, sweep=None)
        if (held := after.skipped_by_reason.get(WRITE, 0) - before.skipped_by_reason.get(WRITE, 0)) > 0:
            self.say(f"Not asked for, since they might change something: {held:,}. {WHY} explains each.")
        return Row(after | found, spent=run.news()[0]["spent"])

    def _count(self, began: float, finished: bool) -> Row:
        changes = list(Site(self.root).changes(since=units.iso(began)))
        with reading(self.root) as reader:
            found = outcome.counts(reader, began, changes)
        outcome.note_end(self.root, found, finished)
        return Row(found, changes=changes)


def timetable_of(everything: object, budget: object, every: object = None) -> WatchOptions:
    if everything and budget is not None:
        raise UsageError(f"{Opt('all', True)} asks for every page, and {Opt('budget')} for some. Give one of them.")
    return WatchOptions(
        bool(everything),
        units.read("budget", budget, partial(units.count, least=1)),
        units.read("every", every, lambda text: max(units.duration(text), 0.1)),
    )
