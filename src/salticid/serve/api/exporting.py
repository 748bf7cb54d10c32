"""Data out, as files to save."""

from typing import Literal

from salticid import extras
from salticid.errors import UsageError
from salticid.export import formats
from salticid.model import units
from salticid.serve import downloads
from salticid.serve.api.endpoint import endpoint
from salticid.serve.context import Context
from salticid.serve.downloads import Download, Stream

_BYTES = "application/octet-stream"

Table = Literal["pages", "links", "fetches", "posts", "states", "transitions", "changes", "annotations", "library"]
Format = Literal[
    "jsonl", "csv", "parquet", "markdown", "llms", "wacz", "graphml", "tol", "mermaid", "html", "jsonld", "turtle"
]


@endpoint("GET /api/export", _BYTES)
def export(
    context: Context,
    *,
    table: Table = "pages",
    format: Format = "jsonl",
    as_of: str | None = None,
    min_score: float | None = None,
) -> Stream | Download:
    """A whole table, as `salticid export` writes it. The library's format is html."""
    site = context.site
    name = f"{site.path.name}-{table}"
    if table == "library":
        if format != "html":
            raise UsageError("The library is one page of HTML. Give format=html.")
        return Download(f"{name}.html", "text/html", site.library.html())
    # These checks need not wait for the work to start, so HEAD makes them too.
    formats.checked_table(table, format, min_score, pagerank=False)
    units.read("--as-of", as_of, units.end_of)
    if format == "parquet":
        extras.require("parquet", "Parquet", UsageError)
    options = {"table": table, "format": format, "as_of": as_of, "min_score": min_score}
    if isinstance(chosen := formats.FORMATS[format], formats.File):
        return Stream(downloads.export_file, site, options, _BYTES, name + chosen.extensions[0])
    return Stream(downloads.export_folder, site, options, _BYTES, f"{name}.zip")
