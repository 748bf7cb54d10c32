"""Data out, as files to save."""

from typing import Literal

from salticid import extras, features
from salticid.errors import UsageError
from salticid.export import formats
from salticid.model import units
from salticid.reports.rows import Selection
from salticid.serve.api.endpoint import endpoint
from salticid.serve.context import Context
from salticid.serve.downloads import Command, Download

Table = Literal["pages", "links", "fetches", "posts", "states", "transitions", "changes", "annotations", "library"]
Format = Literal[
    "jsonl", "csv", "parquet", "markdown", "llms", "wacz", "graphml", "tol", "mermaid", "html", "jsonld", "turtle"
]


@endpoint("GET /api/export", "application/octet-stream")
def export(
    context: Context,
    *,
    table: Table = "pages",
    format: Format = "jsonl",
    as_of: str | None = None,
    min_score: float | None = None,
) -> Command | Download:
    """A whole table, as `salticid export` writes it. The library's format is html."""
    site = context.site
    name = f"{site.path.name}-{table}"
    if table == "library":
        if format != "html":
            raise UsageError("The library is one page of HTML. Give format=html.")
        return Download(f"{name}.html", "text/html", site.library.html())
    # These checks need not wait for the work to start, so HEAD makes them too.
    _, chosen = features.exporter().choose(table, format, Selection(min_score=min_score))
    units.read("--as-of", as_of, units.end_of)
    if format == "parquet":
        extras.require("parquet", "Parquet", UsageError)
    given = {"format": format, "as-of": as_of, "min-score": min_score}
    options = [f"--{flag}={value}" for flag, value in given.items() if value is not None]
    return Command(
        ["export", str(site.path), table, *options],
        "application/octet-stream",
        name + (chosen.extensions[0] if isinstance(chosen, formats.File) else ".zip"),
        writes_folder=isinstance(chosen, formats.Folder),
    )
