"""Line charts as SVG. They have no styles or scripts, and their text takes the colour of the page around them."""

import html
import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

# Okabe and Ito's colours, which the colour-blind can tell apart. The first is lighter, for dark pages.
_COLOURS = "#1a84c7 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 currentColor".split()
_DASHES = "none", "7 4", "2 3"
_TOP, _LINE, _LETTER, _SAMPLE = 12, 20, 7.5, 24  # In pixels. The last is the line before a name in the legend.
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class Series(NamedTuple):
    """Points that are not finite are left out."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] = ()  # With `high`, a band around the line.
    high: Sequence[float] = ()


class Chart(NamedTuple):
    title: str
    series: Sequence[Series]
    x_label: str = ""
    percent: bool = False  # Whether 1 is shown as 100%.
    x_names: Sequence[str] = ()  # If x counts things that have names. Each point is then marked.
    from_zero: bool = True  # Otherwise the y axis spans only the values.

    def svg(self, width: int = 520, on_white: bool = False) -> str:
        return "\n".join(_Drawing(self, width).elements(on_white)) + "\n"


def escape(text: str) -> str:
    return html.escape(_NOT_XML.sub(" ", text))


def ticks(values: Sequence[float], from_zero: bool = True) -> list[float]:
    """Up to seven round numbers that span the values. They are whole if the values are."""
    finite = list(filter(math.isfinite, values))
    finite += [0.0] if from_zero or len(set(finite)) < 2 else []
    least, most = min(finite), max(finite)
    if least == most:
        return [0, 1]
    rough = max((most - least) / 5, 1 if all(value % 1 == 0 for value in finite) else 0)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough * (1 - 1e-9))
    return [step * n for n in range(math.floor(least / step + 1e-9), math.ceil(most / step - 1e-9) + 1)]


def _number(value: float, percent: bool = False) -> str:
    return f"{value * 100:,.10g}%" if percent else f"{value:,.12g}"


class _Drawing:
    def __init__(self, chart: Chart, width: int) -> None:
        self._chart, self._width = chart, width
        self._y_ticks = ticks([y for each in chart.series for y in (*each.y, *each.low, *each.high)], chart.from_zero)
        self._y_names = [_number(tick, chart.percent) for tick in self._y_ticks]
        self._x_span, self._x_ticks = self._x_axis()
        overhang = _LETTER * max(map(len, self._x_ticks.values()), default=0) / 2 + 4
        self._left, self._right = max(overhang, _LETTER * max(map(len, self._y_names)) + 12), width - overhang
        self._bottom = _TOP + 160 + width // 5

    def _x_axis(self) -> tuple[tuple[float, float], dict[float, str]]:
        if names := self._chart.x_names:
            room = max(2, int(self._width / (_LETTER * max(map(len, names)) + 30)) - 1)
            last = len(names) - 1
            return (0, last) if last else (-1, 1), {n: names[n] for n in range(0, last + 1, last // room + 1)}
        values = [x for each in self._chart.series for x in each.x if math.isfinite(x)]
        marks = ticks(values)
        end = most if (most := max(values, default=0)) > marks[0] else marks[-1]
        return (marks[0], end), {mark: _number(mark) for mark in marks if mark <= end * (1 + 1e-9)}

    def _x(self, value: float) -> str:
        start, end = self._x_span
        return f"{self._left + (self._right - self._left) * (value - start) / (end - start):.1f}"

    def _y(self, value: float) -> str:
        start, end = self._y_ticks[0], self._y_ticks[-1]
        return f"{self._bottom - (self._bottom - _TOP) * (value - start) / (end - start):.1f}"

    def _points(self, xs: Sequence[float], ys: Sequence[float]) -> list[str]:
        return [f"{self._x(x)},{self._y(y)}" for x, y in zip(xs, ys, strict=True) if math.isfinite(x + y)]

    def elements(self, on_white: bool) -> Iterator[str]:
        legend, height = self._legend()
        yield (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self._width} {height}" width="{self._width}"'
            ' role="img" font-family="sans-serif" font-size="13" fill="currentColor">'
        )
        yield f"<title>{escape(self._chart.title)}</title>"
        if on_white:
            yield '<rect width="100%" height="100%" fill="white"/>'
        yield from self._axes()
        for number, series in enumerate(self._chart.series):
            if len(series.low):
                outline = " ".join(self._points(series.x, series.low) + self._points(series.x, series.high)[::-1])
                yield f'<polygon points="{outline}" fill="{_colour(number)}" opacity=".18"/>'
        for number, series in enumerate(self._chart.series):
            yield from self._line(number, series)
        yield from legend
        yield "</svg>"

    def _axes(self) -> Iterator[str]:
        for tick, name in zip(self._y_ticks, self._y_names, strict=True):
            y, opacity = self._y(tick), 0.15 if tick else 0.5
            yield f'<path d="M{self._left} {y}H{self._right}" stroke="currentColor" opacity="{opacity}"/>'
            yield f'<text x="{self._left - 8}" y="{y}" dy="4" text-anchor="end">{name}</text>'
        for place, name in self._x_ticks.items():
            yield f'<path d="M{self._x(place)} {self._bottom}v4" stroke="currentColor" opacity=".5"/>'
            yield f'<text x="{self._x(place)}" y="{self._bottom + _LINE}" text-anchor="middle">{escape(name)}</text>'
        if label := escape(self._chart.x_label):
            middle, below = (self._left + self._right) / 2, self._bottom + 2 * _LINE - 2
            yield f'<text x="{middle}" y="{below}" text-anchor="middle" opacity=".7">{label}</text>'

    def _line(self, number: int, series: Series) -> Iterator[str]:
        name, points, names = escape(series.name), self._points(series.x, series.y), self._chart.x_names
        yield f'<polyline points="{" ".join(points)}" {_stroke(number)}><title>{name}</title></polyline>'
        for x, y in zip(series.x, series.y, strict=True) if names or len(points) == 1 else ():
            if math.isfinite(x + y):
                where, radius = escape(names[int(x)]) if names else _number(x), 3 if len(points) <= 60 else 1
                label = f"<title>{name}, {where}: {_number(y, self._chart.percent)}</title>"
                centre = f'cx="{self._x(x)}" cy="{self._y(y)}"'
                yield f'<circle {centre} r="{radius}" fill="{_colour(number)}">{label}</circle>'

    def _legend(self) -> tuple[list[str], int]:
        """Names flow like words. Returns the height of the whole chart too."""
        entries, x, y = [], self._left, self._bottom + _LINE * (3 if self._chart.x_label else 2) + 2
        longest = int((self._width - self._left - _SAMPLE - 8) / _LETTER)
        for number, series in enumerate(self._chart.series):
            name = series.name if len(series.name) <= longest else series.name[: longest - 1] + "…"
            length = _SAMPLE + 8 + _LETTER * sum(1 if letter < "\u2e80" else 2 for letter in name)
            if x > self._left and x + length > self._width:
                x, y = self._left, y + _LINE
            text = f'<text x="{x + _SAMPLE + 6}" y="{y}" dy="4">{escape(name)}</text>'
            entries.append(f'<path d="M{x} {y}h{_SAMPLE}" {_stroke(number)}/>{text}')
            x += length + 10
        return entries, y + _LINE // 2 + 2


def _colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def _stroke(number: int) -> str:
    dashes = _DASHES[number // len(_COLOURS) % len(_DASHES)]
    return (
        f'fill="none" stroke="{_colour(number)}" stroke-width="2" stroke-linejoin="round" stroke-dasharray="{dashes}"'
    )
