"""`salticid lab explore`."""

import math
from collections.abc import Sequence
from pathlib import Path

import click

from salticid.cli.lab.common import files_for, out_option, present
from salticid.cli.terminal import json_option, say
from salticid.errors import UsageError
from salticid.explore.options import STRATEGIES, ExploreOptions
from salticid.features import settings_with

_USUAL = [name for name in STRATEGIES if name != "menu"]  # That one is patented, and runs only when it is named.


@click.command(epilog="Example: salticid lab explore app --strategy adaptive --strategy greedy -o report.html")
@click.argument("graph", type=Path)
@click.option("--strategy", "strategies", multiple=True, metavar="NAME", help="Repeatable. Default: all but menu.")
@click.option("--max-events", metavar="N", help=f"Most events for each strategy. Default: {ExploreOptions.max_events}.")
@click.option(
    "--reset-cost",
    type=click.FloatRange(1, 1e6),
    metavar="EVENTS",
    help="What loading the application afresh costs. Default: as recorded, or 5.",
)
@click.option("--app", metavar="URL", help="Which application of a crawl folder. Default: the largest.")
@out_option("explore.html, or nowhere with --json")
@json_option
def explore(
    graph: Path,
    strategies: Sequence[str],
    max_events: str | None,
    reset_cost: float | None,
    app: str | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Compare the strategies of `salticid explore` on a recorded GRAPH, with no browser.

    GRAPH is a crawl folder, or a file: GraphML, JSON Lines, or lines of SOURCE, TARGET and perhaps EVENT.
    """
    from salticid.lab.explore import comparison, page

    typed = [name.strip() for names in strategies for name in names.split(",")]
    names = list(
        dict.fromkeys(ExploreOptions.of(settings_with({"strategy": name})).strategy for name in typed or _USUAL)
    )
    limit, graph = ExploreOptions.of(settings_with({"max_events": max_events})).max_events, graph.expanduser()
    if math.isnan(reset_cost or 0):
        raise UsageError("--reset-cost nan: expected a number.")
    files = files_for(out or (None if as_json else Path("explore.html")), graph)
    result = comparison.compare(comparison.open_graph(graph, app, reset_cost), names, limit, say)
    present(result, page.table(result).text(), lambda: page.html(result), files, as_json)
    if caveat := page.caveat(result):
        say(caveat)
