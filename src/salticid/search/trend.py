"""How many hits several queries had, period by period, and charts of that as text and as SVG."""

import itertools
import math
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np

from salticid.errors import UsageError
from salticid.search.charts import Chart, Series
from salticid.search.columns import Columns
from salticid.search.index import SILENT, Index, ProgressListener, with_index
from salticid.search.lookup import Lookup
from salticid.search.query import parse
from salticid.search.scope import NOW, Scope
from salticid.search.view import MOST_MOMENTS, Timeline
from salticid.spelling import Opt
from salticid.store.reader import Reader

MOST_PERIODS, MOST_QUERIES = 2000, 20
_ENOUGH = 48  # Unless one is chosen, the step is the shortest that gives no more periods than this.
_INSTANT = 1e-6
# How much of an ISO time names a period, and its length in seconds or in months.
STEPS = {
    "second": (19, 1, 0),
    "minute": (16, 60, 0),
    "hour": (13, 3600, 0),
    "day": (10, 86400, 0),
    "week": (10, 7 * 86400, 0),
    "month": (7, 0, 1),
    "year": (4, 0, 12),
}
_A_MONDAY = datetime(1, 1, 1, tzinfo=UTC)
_CLOCKS_DIFFER = 86400  # A time with no zone is read as UTC, so one that has passed may seem hours ahead.
_EIGHTHS = " ▏▎▍▌▋▊▉"
_NARROWEST = 14  # Of one query's column.


class Period(NamedTuple):
    name: str
    start: float
    end: float


class Trend(NamedTuple):
    step: str
    periods: list[str]
    counts: dict[str, list[int]]  # For each query.
    is_current: bool = True

    def rows(self) -> Iterator[dict[str, object]]:
        for number, period in enumerate(self.periods):
            yield from ({"period": period, "query": query, "hits": hits[number]} for query, hits in self.counts.items())


def trend(
    reader: Reader,
    texts: Sequence[str],
    scope: Scope,
    step: str | None = None,
    *,
    watcher: ProgressListener = SILENT,
    update: bool = True,
) -> Trend:
    """Each count is that of a search as of the period's end; or, with `scope.posted`, of the posts written in it."""
    if step not in (None, *STEPS):
        raise UsageError(f"There is no step {step}. Choose from {', '.join(STEPS)}.")
    queries = {text.encode(errors="replace").decode(): parse(text) for text in texts}
    if not 0 < len(queries) <= MOST_QUERIES:
        raise UsageError(f"A trend takes from 1 to {MOST_QUERIES} queries.")

    def ask(index: Index) -> Trend:
        columns, lookup = index.columns, Lookup(index)
        span = _span(columns, scope)
        chosen = step or (_fitting_step(*span) if span else "day")
        periods = list(itertools.islice(_periods(*span, chosen), MOST_PERIODS + 1)) if span else []
        if len(periods) > MOST_PERIODS:
            raise UsageError(
                f"That is more than {MOST_PERIODS:,} periods. Give a longer {Opt('by')}, or a shorter range."
            )
        counts: dict[str, list[int]] = {text: [] for text in queries}
        spans = [(max(period.start, scope.start), min(period.end, scope.end)) for period in periods]
        for first in range(0, len(spans), MOST_MOMENTS):
            timeline = Timeline(columns, lookup, scope, spans[first : first + MOST_MOMENTS])
            for text, query in queries.items():
                counts[text] += timeline.counts(query)
        return Trend(chosen, [period.name for period in periods], counts, index.is_current)

    return with_index(reader, ask, watcher, update)


def _span(columns: Columns, scope: Scope) -> tuple[float, float] | None:
    """The range of time to chart. An end that was not given is the first or the last event in the index.

    It never reaches into the future, whatever range was asked for and whatever date a post claims.
    """
    now = time.time()
    times = columns.posted if scope.posted else np.concatenate([columns.since, columns.until])
    times = times[np.isfinite(times) & (times < now + _CLOCKS_DIFFER)]
    first, last = (float(times.min()), float(times.max())) if len(times) else (now, now)
    has_start, has_end = abs(scope.start) < NOW, scope.end < NOW
    if not (len(times) or has_start or has_end):
        return None
    start = scope.start if has_start else min(first, scope.end)
    end = min(scope.end if has_end else max(start, last), max(now, last))
    return (start, end) if start <= end else None


def _fitting_step(start: float, end: float) -> str:
    def fits(step: str) -> bool:
        return len(list(itertools.islice(_periods(start, end, step), _ENOUGH + 1))) <= _ENOUGH

    # A month or more is told in weeks only if there would be too few months to make a chart.
    return next(filter(fits, (step for step in STEPS if step != "week" or end - start < 85 * 86400)), "year")


def _periods(first: float, last: float, step: str) -> Iterator[Period]:
    name_length, seconds, months = STEPS[step]
    moment, length = datetime.fromtimestamp(first, UTC), timedelta(seconds=seconds)
    month = (moment.year * 12 + moment.month - 1) // max(1, months) * months
    for number in itertools.count():
        if months:
            numbers = month + number * months, month + (number + 1) * months
            start, end = (datetime(n // 12, n % 12 + 1, 1, tzinfo=UTC) for n in numbers)
        else:
            start = moment - (moment - _A_MONDAY) % length + number * length
            end = start + length
        name = start.isoformat()[:name_length] + ":00" * (step == "hour")
        yield Period(name, start.timestamp(), end.timestamp() - _INSTANT)
        if end.timestamp() > last:
            return


def as_text(trend: Trend, width: int = 80, ascii_only: bool = False) -> str:
    """A row for each period and a column for each query, all on one scale."""
    most = max((count for counts in trend.counts.values() for count in counts), default=0)
    left, digits = max(map(len, trend.periods), default=0), len(f"{most:,}")
    column = min(60, max(_NARROWEST, digits + 6, (width - 1 - left) // len(trend.counts) - 2))
    names = (" ".join(query.split()) for query in trend.counts)
    rows = [["".ljust(left), *(name if len(name) <= column else name[: column - 3] + "..." for name in names)]]
    for number, period in enumerate(trend.periods):
        counts = (counts[number] for counts in trend.counts.values())
        bars = (f"{n:{digits},} {_bar(n / max(1, most) * (column - digits - 1), ascii_only)}" for n in counts)
        rows.append([period, *bars])
    return "\n".join("  ".join([row[0], *(cell.ljust(column) for cell in row[1:])]).rstrip() for row in rows)


def _bar(length: float, ascii_only: bool) -> str:
    whole, part = divmod(math.ceil(length * 8), 8)
    return "#" * math.ceil(length) if ascii_only else "█" * whole + _EIGHTHS[part].strip()


def as_svg(trend: Trend) -> str:
    series = [Series(query, range(len(counts)), counts) for query, counts in trend.counts.items()]
    return Chart(f"Hits by {trend.step}", series, x_names=trend.periods).svg(width=800, on_white=True)
