"""A comparison's results, for people: as a table, and as a report."""

import math
from collections.abc import Mapping
from typing import Any

from salticid.lab import report
from salticid.lab.report import Html, Table
from salticid.model import units
from salticid.refresher.round import DAY
from salticid.search.charts import Chart, Series

Result = Mapping[str, Any]

_SHARES = "harvest", "coverage", "topic_coverage", "freshness"
_TIME_UNITS = {"Days": DAY, "Hours": 3600}
_MEANINGS = {
    "harvest": "Pages on the topic, as a share of the URLs asked for so far",
    "topic_coverage": "The share of the web's pages on the topic that are stored",
    "coverage": "The share of the web's real pages that are stored",
    "wasted": "URLs that are no real page, such as traps, spam and robots.txt",
    "freshness": "The share of the stored pages that are up to date",
}


def table(result: Result) -> Table:
    counts = "Requests", "Pages", "Wasted", "To half the topic"
    return Table(["Policy", *counts, *map(_title, _SHARES), "Crawl time", "Ended"], list(map(_row, result["policies"])))


def _row(policy: Result) -> list[str]:
    counts = (f"{policy[name]:,}" for name in ("requests", "pages", "wasted"))
    shares = ("-" if policy[name] is None else f"{policy[name]:.1%}" for name in _SHARES)
    seconds = max((point["seconds"] for point in _crawl_of(policy)), default=0)
    half = next((f"{point['requests']:,}" for point in policy["curve"] if (point["topic_coverage"] or 0) >= 0.5), "-")
    return [policy["policy"], *counts, half, *shares, units.span(seconds), policy["stop_reason"]]


def caveat(result: Result) -> str:
    most = max(policy["unrecorded"] for policy in result["policies"])
    return f"Up to {most:,} of the URLs that a policy asked for are not in the folder, and got a 404." if most else ""


def html(result: Result) -> str:
    crawl = [_crawl_figure(result, name) for name in _MEANINGS if name != "freshness" or not result["watch"]]
    parts = [
        _describe(result["web"]),
        table(result).html(),
        "“To half the topic” counts requests. Times are simulated, and freshness is the mean over the "
        f"{'watch' if result['watch'] else 'crawl'}. {caveat(result)}",
        report.heading("The crawl"),
        report.grid(crawl),
    ]
    if watch := result["watch"]:
        unit, seconds = next((pair for pair in _TIME_UNITS.items() if watch >= 2 * pair[1]), ("Seconds", 1))
        figures = _watch_figure(result, "requests", "Requests", 1), _watch_figure(result, "seconds", unit, seconds)
        parts += [report.heading(f"Refreshing, for {units.span(watch)}"), report.grid(figures)]
    return report.page("Crawling policies compared", *parts)


def _describe(web: Result) -> str:
    topic = f" about “{web['topic']}”" if web["topic"] else " counted in the harvest"
    size = f"{web['pages']:,} pages, {web['on_topic']:,} of them{topic}"
    if "folder" in web:
        return f"The web of {web['folder']}, replayed from {web['since'][:10]}, has {size}."
    changes = (
        f"The median page changes every {units.span(web['change_every'])}" if web["change_every"] else "No page changes"
    )
    return (
        f"A generated web, with seed {web['seed']}, of {size}, on {web['sites']:,} sites and {web['topics']} topics. "
        f"{web['traps']:.0%} of the sites have a trap and {web['robots']:.0%} a robots.txt, and {web['spam']:.0%} of "
        f"the pages link to spam. {changes}, and the median site answers in {units.span(web['latency'])}."
    )


def _crawl_figure(result: Result, name: str) -> Html:
    end = math.inf if name in ("wasted", "freshness") else 1.1 * max(map(_last_gain, result["policies"]))
    series = []
    for policy in result["policies"]:
        points = [point for point in _crawl_of(policy) if point["requests"] <= end]
        series.append(Series(policy["policy"], [point["requests"] for point in points], _values(points, name)))
    return _figure(name, series, "Requests")


def _watch_figure(result: Result, along: str, unit: str, scale: float) -> Html:
    """Freshness, from the last point of the crawl."""
    series = []
    for policy in result["policies"]:
        points = policy["curve"][max(0, len(_crawl_of(policy)) - 1) :]
        x = [(point[along] - points[0][along]) / scale for point in points]
        series.append(Series(policy["policy"], x, _values(points, "freshness")))
    return _figure("freshness", series, f"{unit} since the crawl")


def _values(points: list[Result], name: str) -> list[float]:
    return [math.nan if point[name] is None else point[name] for point in points]


def _figure(name: str, series: list[Series], x_label: str) -> Html:
    chart = Chart(_title(name), series, x_label, percent=name in _SHARES, from_zero=name != "freshness")
    return report.figure(chart, _MEANINGS[name])


def _crawl_of(policy: Result) -> list[Result]:
    return [point for point in policy["curve"] if point["phase"] == "crawl"]


def _last_gain(policy: Result) -> int:
    """What follows the last real page is left off a chart, since in a trap it can be most of the crawl."""
    crawl = _crawl_of(policy)
    return next((point["requests"] for point in crawl if point["pages"] == crawl[-1]["pages"]), 0)


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()
