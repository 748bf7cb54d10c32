"""How refreshing joins the core: the plugin for one round, and the table of changes."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from salticid.feature import Feature, Launch
from salticid.model import units
from salticid.model.plugin import Plugin
from salticid.refresher.round import Round
from salticid.reports.rows import Row, Selection, Table

if TYPE_CHECKING:
    from collections import Counter
    from collections.abc import Iterator

    from salticid.engine.context import CrawlContext
    from salticid.engine.extension import Extension
    from salticid.engine.renderer import Renderer
    from salticid.model.job import Job
    from salticid.store.reader import Reader
    from salticid.store.restore import Section


class RefreshPlugin(Plugin):
    revisits_pages = True

    def __init__(self, round: Round) -> None:
        self._round, self.retries_failures = round, round.retries
        self.saves_requests = round.budget is not None

    def extension(self, context: "CrawlContext", renderer: "Renderer") -> "Extension":
        from salticid.refresher.extension import RefreshExtension

        return RefreshExtension(context, self._round)

    def for_worker(self, number: int, pages: Sequence[int]) -> Plugin:
        return RefreshPlugin(self._round.part(pages, number))

    def after(self, counts: "Counter[str]") -> Plugin:
        return RefreshPlugin(self._round.less(counts["spent"]))


class Refresh(Feature):
    def prepare(self, launch: Launch, job: "Job") -> None:
        from salticid.refresher import watch_file

        if watch_file.latest(launch.root):  # It is no longer the last run. A refresh goes on to note itself.
            launch.when_locked.append(lambda job, _: watch_file.update(job.folder, latest=None))

    def add_to_status(self, reader: "Reader", status: Row) -> None:
        from salticid.refresher import outcome, watch_file
        from salticid.store import last_run

        status["refresh"] = None
        if (found := watch_file.latest(reader.root)) and status.stop_reason != "imported":
            if status.stop_reason == "killed":
                found |= outcome.counts_of_killed(reader.root, found["began"], last_run.noted_at(reader.root))
            failed = found["finished"] and outcome.has_failed(found, bool(status.unreachable_hosts))
            status["refresh"] = Row(found, began=units.iso(found["began"]), failed=failed)

    def sections(self) -> Sequence["Section"]:
        from salticid.refresher.dump import SECTIONS

        return SECTIONS

    def tables(self) -> Sequence[Table]:
        fields = {"url": str, "kind": Literal["added", "changed", "removed"], "at": str}
        return [Table("changes", fields, _changes, if_empty=_why_no_changes)]


def _why_no_changes(reader: "Reader", as_of: float | None) -> str:
    from salticid.store.history import first_look_back

    if first_look_back(reader) < (math.inf if as_of is None else as_of):
        return "Each page that was fetched again was as before."
    return "They come from `salticid refresh`."


def _changes(reader: "Reader", selection: Selection) -> "Iterator[Row]":
    from salticid.refresher import changes

    return changes.rows(reader, selection.as_of)
