"""A report as one file of HTML, light or dark, that loads nothing. Text is escaped unless it is `Html`."""

import base64
import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from salticid.search.charts import Chart, escape

_STYLE = """
:root { color-scheme: light dark }
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; line-height: 1.2 }
h2 { font-size: 1.2rem; margin-top: 2.5rem }
h1, h2, p { overflow-wrap: anywhere }
p { max-width: 48rem }
.grid { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 26rem), 1fr)); gap: 2rem }
figure { margin: 0; display: grid; grid-row: span 2; grid-template-rows: subgrid; gap: .5rem }
figure svg { width: 100%; max-width: 44rem; height: auto }
figcaption b { display: block }
figcaption small { opacity: .75 }
polyline:hover { stroke-width: 4 }
.table { overflow-x: auto; margin: 1.5rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: .9rem }
th, td { padding: .3rem .7rem; text-align: right; border-bottom: 1px solid #8884 }
thead th { vertical-align: bottom; border-color: #888 }
tr > :first-child { padding-left: 0 }
td { white-space: nowrap }
.words { text-align: left; white-space: normal; min-width: 7rem }
.words:first-child { min-width: 10rem }
"""


class Html(str):
    """Markup, which goes into a page as it is."""


def heading(text: str) -> Html:
    return Html(f"<h2>{escape(text)}</h2>")


def paragraph(text: str) -> Html:
    return Html(f"<p>{escape(text)}</p>")


class Table(NamedTuple):
    """For the terminal and for the report alike."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: int = 1  # The first columns, which are set to the left. The others are numbers.
    title: str = ""
    note: str = ""

    def text(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        layout = "  ".join(f"{{:{'<' if n < self.words else '>'}{width}}}" for n, width in enumerate(widths))
        lines = (layout.format(*cells).rstrip() for cells in (self.header, *self.rows))
        return "\n".join(filter(None, [self.title, *lines, self.note]))

    def html(self) -> Html:
        body = "\n".join(self._row("td", cells) for cells in self.rows)
        table = f'<div class="table"><table>\n<thead>{self._row("th", self.header)}\n<tbody>\n{body}\n</table></div>'
        return Html(
            "\n".join(filter(None, [self.title and heading(self.title), table, self.note and paragraph(self.note)]))
        )

    def _row(self, tag: str, cells: Sequence[str]) -> str:
        words = (f'<{tag} class="words">{escape(cell)}</{tag}>' for cell in cells[: self.words])
        numbers = (f"<{tag}>{escape(cell)}</{tag}>" for cell in cells[self.words :])
        return "".join(["<tr>", *words, *numbers])


def figure(chart: Chart, note: str = "") -> Html:
    caption = f"<figcaption><b>{escape(chart.title)}</b> <small>{escape(note)}</small></figcaption>"
    return Html(f"<figure>{caption}\n{chart.svg()}</figure>")


def grid(figures: Iterable[Html]) -> Html:
    """Side by side, where there is room."""
    return Html("\n".join(['<div class="grid">', *figures, "</div>"]))


def data(id: str, value: object) -> Html:
    """For a script to read, with `JSON.parse(document.getElementById(id).textContent)`."""
    text = json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return Html(f'<script type="application/json" id="{escape(id)}">{text}</script>')


def page(title: str, *parts: str, style: str = "", script: str = "") -> str:
    """A part that is plain text becomes a paragraph. No script but `script` may run."""
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = "default-src 'none'; style-src 'unsafe-inline'" + (f"; script-src 'sha256-{digest}'" if script else "")
    lines = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        f"<title>{escape(title)}</title>\n<style>{_STYLE}{style}</style>\n<h1>{escape(title)}</h1>",
        *(part if isinstance(part, Html) else paragraph(part) for part in parts),
        f"<script>{script}</script>\n" if script else "",
    ]
    return "\n".join(lines)
