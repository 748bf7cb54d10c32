"""How a focus joins the core: its options, its plugins, the table of annotations, and its part of the reports."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from salticid.errors import UsageError
from salticid.feature import Feature, Launch
from salticid.focus.options import FocusOptions
from salticid.model.plugin import Plugin
from salticid.model.policy import Policy
from salticid.model.settings import PAGE_FIELDS
from salticid.reports.rows import Row, Table
from salticid.spelling import Opt

if TYPE_CHECKING:
    from salticid.engine.context import CrawlContext
    from salticid.engine.extension import Extension
    from salticid.engine.renderer import Renderer
    from salticid.engine.scheduler import Scheduler
    from salticid.export.formats import Format
    from salticid.focus.topic import Topic
    from salticid.model.job import Job
    from salticid.store.queue import QueueEntry
    from salticid.store.reader import Reader

_SUBJECTS = ("topic", "example", "ontology", "match")
# Each of these options is of use only with one of some others.
_NEEDS = {
    "concept": ("ontology",),
    "mmdb": ("country",),
    "counter_example": ("topic", "example", "ontology"),
    "model": _SUBJECTS,
    "stop_below": (*_SUBJECTS, "country"),
    "seed_search": ("topic", "concept"),
    "site_search": ("topic", "concept"),
}


class FocusPlugin(Plugin):
    scores_pages = True

    def __init__(self, topic: "Topic") -> None:
        self._topic = topic

    def policies(self, job: "Job") -> Sequence[Policy]:
        if job.settings.order == "colony":
            from salticid.focus.colony.policy import ColonyFocus

            return [ColonyFocus(job, self._topic)]
        from salticid.focus import policy

        return [policy.FocusPolicy(job, self._topic)]

    def scheduler(self) -> "type[Scheduler]":
        from salticid.focus.scheduler import FocusedScheduler

        return FocusedScheduler

    def extension(self, context: "CrawlContext", renderer: "Renderer") -> "Extension":
        from salticid.focus.extension import FocusExtension

        return FocusExtension(context, self._topic)


class PageRankPlugin(Plugin):
    """For `--order pagerank` with no topic."""

    def policies(self, job: "Job") -> Sequence[Policy]:
        from salticid.focus.pagerank import PageRankOrder

        return [PageRankOrder()]


class Focus(Feature):
    options = FocusOptions

    def check(self, launch: Launch) -> None:
        options = FocusOptions.of(launch.settings)
        _check_needs(options)
        if options.is_focused and "order" in launch.options and options.order == "depth":
            raise UsageError(f"A topic has an order of its own. Leave out {Opt('order', 'depth')}.")
        launch.finds_seeds |= bool(launch.options.get("seed_search"))

    def prepare(self, launch: Launch, job: "Job") -> None:
        if FocusOptions.of(job.settings).is_focused:
            from salticid.focus import setup

            launch.plugins.append(FocusPlugin(setup.prepare(launch, job)))
        elif job.settings.order == "pagerank":
            launch.plugins.append(PageRankPlugin())

    def tables(self) -> Sequence[Table]:
        from salticid.focus import annotations

        fields = {name: PAGE_FIELDS[name] for name in annotations.FIELDS} | {"concepts": list[dict[str, Any]]}
        return [Table("annotations", fields, annotations.rows, has_scores=True, has_text=True)]

    def formats(self) -> Sequence["Format"]:
        from salticid.export.formats import File
        from salticid.focus import annotations

        return [
            File("jsonld", ["annotations"], [".jsonld"], lambda data, out: annotations.write_json_ld(data.rows, out)),
            File("turtle", ["annotations"], [".ttl"], lambda data, out: annotations.write_turtle(data.rows, out)),
        ]

    def add_to_status(self, reader: "Reader", status: Row) -> None:
        counts = reader.counts()
        scored, relevant = counts["scored", ""], counts["relevant", ""]
        status |= {"relevant": relevant if scored else None, "harvest": round(relevant / scored, 3) if scored else None}

    def add_to_why(self, reader: "Reader", entry: "QueueEntry | None", why: Row) -> None:
        from salticid.focus import scores
        from salticid.store import last_run

        why |= scores.explain(reader, entry)
        if why.state == "queued" and not why.reason and last_run.stop_reason(reader.root) == "stop-below":
            why |= {
                "explanation": "the crawl stopped with little left on the topic",
                "remedy": f"lower {Opt('stop_below')}",
            }


def _check_needs(options: FocusOptions) -> None:
    if options.order == "colony" and not options.is_focused:
        raise UsageError(
            f"{Opt('order', 'colony')} needs {Opt('topic')}, {Opt('example')}, {Opt('ontology')}, {Opt('match')} or "
            f"{Opt('country')}, since its spiders live on relevant pages. "
            f"If it was saved, {Opt('order', 'breadth')} drops it."
        )
    for name, others in _NEEDS.items():
        if (value := getattr(options, name)) and not any(getattr(options, other) for other in others):
            *some, last = (str(Opt(other)) for other in others)
            needed = f"{', '.join(some)} or {last}" if some else last
            dropped = Opt(name, "" if type(value) is tuple else False if value is True else None)
            raise UsageError(f"{Opt(name)} needs {needed}. If it was saved, {dropped} drops it.")
