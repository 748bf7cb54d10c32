"""How exploring joins the core: its options, its plugin, and the tables of states and transitions."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from salticid.errors import UsageError
from salticid.explore.options import ExploreOptions
from salticid.feature import Feature, Launch
from salticid.model.options import declared
from salticid.model.plugin import Plugin
from salticid.model.reasons import STATUS
from salticid.reports.rows import Row, Table
from salticid.spelling import Opt, Phrase

if TYPE_CHECKING:
    from salticid.engine.context import CrawlContext
    from salticid.engine.extension import Extension
    from salticid.engine.renderer import Renderer
    from salticid.export.formats import Format
    from salticid.store.reader import Reader
    from salticid.store.restore import Section


class ExplorePlugin(Plugin):
    needs_browser = True

    def extension(self, context: "CrawlContext", renderer: "Renderer") -> "Extension":
        from salticid.explore.extension import ExploreExtension

        return ExploreExtension(context, renderer)


class Explore(Feature):
    options = ExploreOptions

    def check(self, launch: Launch) -> None:
        options = ExploreOptions.of(settings := launch.settings)
        if options.explore and settings.render == "never":
            raise UsageError(f"Exploring needs a browser, which {Opt('render', 'never')} forbids.")
        if options.explore:
            launch.plugins.append(ExplorePlugin())
        for name, option in declared(ExploreOptions).items():
            if name in launch.options and getattr(options, name) != option.default and not options.explore:
                advice = Phrase(f"Add {Opt('explore', True)}, or use `salticid explore`", f"Choose {Opt('explore')}")
                raise UsageError(f"{Opt(name)} is for exploring. {advice}.")

    def tables(self) -> Sequence[Table]:
        from salticid.explore import tables

        states = dict.fromkeys(("id", "url", "text", "title", "app"), str) | {"clicks": list[str], "rank": float}
        transitions: dict[str, Any] = dict.fromkeys(("source", "target", "event"), str)
        transitions |= {"requests": list[dict[str, Any]], "replay": bool, "error": str | None}
        return [
            Table(
                "states",
                states,
                tables.states,
                tables.documents,
                if_empty=_why_empty,
                is_main=_is_one_application,
                has_text=True,
            ),
            Table("transitions", transitions, tables.transitions, if_empty=_why_empty),
        ]

    def formats(self) -> Sequence["Format"]:
        from salticid.explore import mermaid, mirror, tables
        from salticid.export.formats import File, Folder

        graph = "states", "transitions"
        return [
            File("graphml", graph, (".graphml",), lambda data, out: tables.write_graphml(data.reader, data.as_of, out)),
            File("mermaid", graph, (".mmd",), lambda data, out: mermaid.write(data.reader, data.as_of, out)),
            Folder("html", graph, lambda data: mirror.files(data.reader, data.as_of)),
        ]

    def sections(self) -> Sequence["Section"]:
        from salticid.explore.dump import SECTIONS

        return SECTIONS

    def add_to_status(self, reader: "Reader", status: Row) -> None:
        from salticid.explore.store import Apps

        counts, endings = reader.counts(), [ending for apps in reader.all_tables(Apps) for ending in apps.cut_short()]
        status |= {name: counts[name, ""] for name in ("events", "resets", "states")}
        status["unexplored"] = endings.count("failed")
        untried = sum((apps.untried() for apps in reader.all_tables(Apps)), Counter[str]())
        status |= {"untried": untried.total(), "untried_by_reason": dict(untried.most_common())}
        if status.stop_reason == "done" and "max-events" in endings:
            status["stop_reason"] = "max-events"


def _why_empty(reader: "Reader", as_of: float | None) -> str:
    from salticid.explore.tables import explored

    if next(explored(reader, as_of), None):
        return "No page that was explored had a control to try."
    if ExploreOptions.of(reader.manifest.settings).explore:
        return f"No current page had been explored. {STATUS} says what is left."
    return f"They come from {Phrase('`salticid explore`', 'crawling as “An application”')}."


def _is_one_application(reader: "Reader") -> bool:
    return ExploreOptions.of(reader.manifest.settings).explore and reader.manifest.settings.max_depth == 0
