"""A study as plots of its indicators over time, and as one HTML page with those, its tables and a replay."""

from collections.abc import Iterator, Sequence
from importlib import resources

from salticid.lab import report
from salticid.lab.biospider import claims, tables
from salticid.lab.biospider.indicators import INDICATORS
from salticid.lab.biospider.study import Arm, Study, first_arm
from salticid.search.charts import Chart, Series

_MOST_LINES = 4  # Besides the controls.


def plots(study: Study) -> dict[str, Chart]:
    """A chart for each indicator, of the first few arms (settings) and the controls of the very first."""
    controls = {name for arm in study.values() for name in arm.controls}
    arms = [arm for name, arm in study.items() if not arm.same_as and name not in controls][:_MOST_LINES]
    arms += [study[name] for name in arms[0].controls]
    return {name: _chart(indicator.title, name, arms) for name, indicator in INDICATORS.items()}


def _chart(title: str, indicator: str, arms: Sequence[Arm]) -> Chart:
    series = []
    for arm in arms:
        course = arm.course(indicator)
        means, lows, highs = zip(*((point.mean, point.low, point.high) for point in course.values()), strict=True)
        if indicator != "e":  # No other can be negative, however wide its interval.
            lows = tuple(max(low, 0.0) for low in lows)
        series.append(Series(arm.name, list(course), means, *((lows, highs) if len(arm.runs) > 1 else ())))
    return Chart(title, series, "epoch")


def html(study: Study) -> str:
    assets = resources.files(__package__)
    style, script, player = (assets.joinpath(f"replay.{end}").read_text("utf-8") for end in ("css", "js", "html"))
    first = first_arm(study)
    parts = [
        tables.preamble(study),
        report.heading(f"Replay: {first.name}, seed {first.setup.seed}"),
        report.Html(player),
        *(table.html() for table in tables.tables(study)),
        *_figures(study),
        report.data("film", first.runs[0].film),
    ]
    return report.page("BioSpider", *parts, style=style, script=script)


def _figures(study: Study) -> Iterator[str]:
    if tested := [finding for finding in claims.findings(study) if finding.differences]:
        yield report.heading("Effectiveness over time, for each claim")
        yield report.grid(
            report.figure(_chart(claim.text, "e", [study[name] for name in claim.arms]), f"Here: {verdict}.")
            for claim, verdict, _ in tested
        )
    yield report.heading("Indicators over time")
    yield "Each point is for the moves since the point before. A line ends where one of its runs has died out."
    yield report.grid(report.figure(chart, INDICATORS[name].meaning) for name, chart in plots(study).items())
