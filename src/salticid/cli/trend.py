"""The `trend` command."""

import io
import shutil
import sys
from typing import TYPE_CHECKING, Any

import click

from salticid.cli.folders import folder_argument, reading
from salticid.cli.options import file_of
from salticid.cli.query_options import QueryCommand, scope_options
from salticid.cli.terminal import harmless, lines_option, say
from salticid.errors import UsageError

if TYPE_CHECKING:
    from salticid.search.trend import Trend

_FORMATS = {".csv": "csv", ".svg": "svg", ".json": "jsonl", ".jsonl": "jsonl", ".txt": "chart"}


@click.command(cls=QueryCommand, epilog="""Example: salticid trend news metro '"light rail"' --by month -o trend.svg""")
@folder_argument
@click.argument("queries", nargs=-1, required=True, metavar="QUERY...")
@click.option("--by", metavar="STEP", help="second, minute, hour, day, week, month or year. Default: to fit.")
@scope_options
@click.option("-f", "--format", type=click.Choice(["chart", "csv", "svg", "jsonl"]), help="Default: chart.")
@click.option("-o", "--out", metavar="PATH", help="Where to write. Its extension implies a format.")
@lines_option
def trend(
    folder: str,
    queries: tuple[str, ...],
    by: str | None,
    format: str | None,
    out: str | None,
    as_json: bool,
    **when: Any,
) -> None:
    """Count the hits of each QUERY over time, side by side."""
    from salticid.cli.indexing import Bar
    from salticid.export.output import output
    from salticid.search import trend
    from salticid.search.scope import Scope
    from salticid.store.folder import is_reserved

    path = file_of(out)
    implied = _FORMATS.get(path.suffix.lower()) if path else None
    if as_json and (format or implied) not in (None, "jsonl"):
        raise UsageError(f"--json writes JSON Lines, but {'--format' if format else '-o'} asks for another format.")
    format = "jsonl" if as_json else format or (implied if path else "chart")
    if path and not format:
        raise UsageError(f"{path.name} implies no format. Add --format, or end it in .csv or .svg.")
    with reading(folder) as reader, Bar() as bar:
        if path and is_reserved(reader.root, path):
            raise UsageError(f"{path} belongs to the crawl itself. Give -o another name.")
        found = trend.trend(reader, queries, Scope.of(**when), by, watcher=bar)
        with output(path) as file:
            file.write(_written(found, format, "utf-8" if path else sys.stdout.encoding or "utf-8"))
    if not found.periods:
        say("There is nothing with a date to count.")
    if path:
        say(f"Wrote {path}")


def _written(found: "Trend", format: str | None, encoding: str) -> bytes:
    from salticid.export import tabular
    from salticid.reports.rows import Row
    from salticid.search.trend import as_svg, as_text

    if format == "svg":
        return as_svg(found).encode()
    if format == "chart":
        chart = as_text(found, shutil.get_terminal_size().columns, ascii_only=not encoding.lower().startswith("utf"))
        return f"{harmless(chart)}\n".encode(encoding, "replace")
    out = io.BytesIO()
    if format == "csv":
        rows = zip(found.periods, *found.counts.values(), strict=True)
        tabular.write_csv((Row(enumerate(row)) for row in rows), ["period", *found.counts], out)  # type: ignore[arg-type]
    else:
        tabular.write_jsonl(map(Row, found.rows()), out)
    return out.getvalue()
