"""A trend as bars of text, and as lines in SVG."""

import html
import math
import re
from collections.abc import Iterator

from salticid.search.trend import Trend

_EIGHTHS = " ▏▎▍▌▋▊▉"
_NARROWEST = 14  # Of one query's column.
# Okabe and Ito's colours, which the colour-blind can tell apart.
_COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #000000".split()
_DASHES = "none", "7 4", "2 3"
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _LINE = 800, 320, 70, 70, 20, 20
_MOST_LABELS = 6
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def text(trend: Trend, width: int = 80, ascii_only: bool = False) -> str:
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


def svg(trend: Trend) -> str:
    height = _TOP + _HEIGHT + _LINE * (2 + len(trend.counts))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" width="{_WIDTH}" role="img"'
            ' font-family="sans-serif" font-size="13">',
            f"<title>Hits by {trend.step}</title>",
            '<rect width="100%" height="100%" fill="white"/>',
            *_drawing(trend),
            "</svg>\n",
        ]
    )


def _drawing(trend: Trend) -> Iterator[str]:
    most = max((count for counts in trend.counts.values() for count in counts), default=0)
    tick = next(step * 10**power for power in range(20) for step in (1, 2, 5) if step * 10**power * 5 >= most)
    top, last = max(1, math.ceil(most / tick)) * tick, len(trend.periods) - 1

    def x(number: int) -> str:
        return f"{_LEFT + (_WIDTH - _LEFT - _RIGHT) * (number / last if last else 0.5):.1f}"

    def y(count: int) -> str:
        return f"{_TOP + _HEIGHT * (1 - count / top):.1f}"

    for count in range(0, top + 1, tick):
        yield f'<path d="M{_LEFT} {y(count)}H{_WIDTH - _RIGHT}" stroke="#ddd"/>'
        yield f'<text x="{_LEFT - 8}" y="{y(count)}" dy="4" text-anchor="end">{count:,}</text>'
    most_labels = _MOST_LABELS if trend.step in ("second", "minute", "hour") else _MOST_LABELS + 2
    for number in range(0, last + 1, last // (most_labels - 1) + 1):
        yield f'<text x="{x(number)}" y="{_TOP + _HEIGHT + _LINE}" text-anchor="middle">{trend.periods[number]}</text>'
    for number, (query, counts) in enumerate(trend.counts.items()):
        round_, colour = number // len(_COLOURS), _COLOURS[number % len(_COLOURS)]
        stroke = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{_DASHES[round_ % len(_DASHES)]}"'
        name, line = html.escape(_NOT_XML.sub(" ", query)), _TOP + _HEIGHT + _LINE * (2 + number) + 6
        yield f'<polyline points="{" ".join(f"{x(n)},{y(count)}" for n, count in enumerate(counts))}" {stroke}/>'
        for n, (period, count) in enumerate(zip(trend.periods, counts, strict=True)):
            label = f"<title>{name}, {period}: {count:,}</title>"
            yield f'<circle cx="{x(n)}" cy="{y(count)}" r="{3 if last < 60 else 1}" fill="{colour}">{label}</circle>'
        yield f'<path d="M{_LEFT} {line}h24" {stroke}/><text x="{_LEFT + 32}" y="{line}" dy="4">{name}</text>'
