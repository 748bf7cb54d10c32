"""The results of the strategies, for people: as a table, and as a report."""

import itertools
from collections.abc import Mapping
from typing import Any

from salticid.lab import report
from salticid.lab.report import Html, Table
from salticid.search.charts import Chart, Series

Result = Mapping[str, Any]

_COLUMNS = {
    "states": "States",
    "content": "Content",
    "events": "Events",
    "resets": "Resets",
    "cost": "Cost",
    "cost_to_all_content": "To all content",
    "cost_to_all_states": "To all states",
}


def table(result: Result) -> Table:
    return Table(["Strategy", *_COLUMNS.values(), "Ended"], list(map(_row, result["strategies"])))


def _row(strategy: Result) -> list[str]:
    numbers = ("-" if strategy[name] is None else f"{strategy[name]:,.0f}" for name in _COLUMNS)
    return [strategy["strategy"], *numbers, strategy["stop_reason"]]


def caveat(result: Result) -> str:
    graph, notes = result["graph"], []
    if graph["unfired"]:
        notes.append(
            f"The recording never fired {graph['unfired']:,} of the events on offer, so they are left out. "
            "`salticid explore --strategy greedy` fires them all."
        )
    if graph["unreachable"]:
        notes.append(f"{graph['unreachable']:,} more states cannot be reached from the first, and are left out.")
    return " ".join(notes)


def html(result: Result) -> str:
    graph = result["graph"]
    has_text = any(point["content"] != point["states"] for each in result["strategies"] for point in each["curve"])
    text = f", with {graph['content']:,} different lines of text" if has_text else ""
    parts = [
        f"{graph['name']} has {graph['states']:,} states and {graph['transitions']:,} transitions{text}. "
        + caveat(result),
        table(result).html(),
        f"A cost is events plus resets, and a reset costs {graph['reset_cost']:g}. The first load is a reset. "
        "The curves end soon after the last discovery of any strategy.",
    ]
    needs_resets = any(point["resets"] > 1 for each in result["strategies"] for point in each["curve"][:-1])
    axes = ("cost", "events", "resets") if needs_resets else ("cost", "events")
    names = ("content", "states") if has_text else ("states",)
    figures = report.grid(_figure(result, name, along) for along in axes for name in names)
    return report.page("Exploration strategies compared", *parts, report.heading("What was found"), figures)


def _figure(result: Result, name: str, along: str) -> Html:
    """What follows the last discovery is left off, since it can be most of the crawl."""
    curves = {
        each["strategy"]: [(point[along], point[name]) for point in each["curve"]] for each in result["strategies"]
    }
    end = max(next(x for x, y in curve if y == curve[-1][1]) for curve in curves.values())
    end += end // 20 + 1
    series = []
    for strategy, curve in curves.items():
        steps = [curve[0], *(corner for (_, y), (x, to) in itertools.pairwise(curve) for corner in ((x, y), (x, to)))]
        series.append(Series(strategy, [min(x, end) for x, _ in steps], [y for _, y in steps]))
    return report.figure(Chart(f"{name.capitalize()} against {along}", series, along.capitalize()))
