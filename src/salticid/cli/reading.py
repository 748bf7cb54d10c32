"""`status`, `verify` and `export`."""

import itertools
from typing import Any

import click

from salticid.cli.folders import folder_argument, open_folder, reading
from salticid.cli.meter import Meter
from salticid.cli.options import as_of_option, file_of
from salticid.cli.summary import summary
from salticid.cli.terminal import json_option, plural, report, say
from salticid.reports.rows import CHUNK_SIZE, Chunking, Selection, uses
from salticid.spelling import Opt, as_flag, using


@click.command(epilog="Example: salticid status docs")
@folder_argument
@json_option
def status(folder: str, as_json: bool) -> None:
    """Say how a crawl stands, and what it skipped."""
    found = open_folder(folder).status()
    report(found, summary(found), as_json)


@click.command(epilog="Example: salticid verify docs")
@folder_argument
@json_option
def verify(folder: str, as_json: bool) -> int:
    """Check that a folder is whole, and count the resources that its pages lack."""
    from salticid.reports import resources

    found = open_folder(folder).verify()
    whole = f"{folder} is whole: {plural(found.records, 'record')} in {plural(found.files, 'WARC file')}."
    lines = [f"{folder} is damaged:", *found.problems] if found.problems else [whole]
    report(found, "\n".join([*lines, *(resources.lines(found.completeness) if found.completeness else ())]), as_json)
    return 0 if found.ok else 1


def _spelled(option: Opt) -> str:
    """Other commands call it `--from`, beside their `--to`."""
    return as_flag(option).replace("--from", "--since", 1) if option.name == "since" else as_flag(option)


@click.command(epilog="Example: salticid export docs -o llms-full.txt")
@folder_argument
@click.argument("table", required=False)
@click.option(
    "-f",
    "--format",
    metavar="FORMAT",
    help="jsonl, csv, parquet, llms (Markdown in one file), llms-index (as llms.txt), wacz, graphml, mermaid, jsonld "
    "or turtle; or a folder of markdown, offline (a copy of the site to open from disk), html or tol.",
)
@click.option("-o", "--out", metavar="PATH", help="Where to write. Its extension implies a format.")
@as_of_option
@click.option("--min-score", type=float, metavar="0..1", help="Only the pages that are at least this relevant.")
@click.option("--pagerank", is_flag=True, help="Give each page its PageRank, whose mean is 1.")
@click.option(
    "--all", is_flag=True, help="Also the pages that the Markdown formats and chunks leave out, such as duplicates."
)
@click.option(
    "--use",
    multiple=True,
    metavar="USE",
    help="Leave out the pages whose site refuses this use: search, ai-input or ai-train. It may be repeated.",
)
@click.option("--chunk-size", metavar="N", help=f"The most characters in a chunk. Default: {CHUNK_SIZE}.")
@click.option(
    "--since",
    "--from",
    "since",
    metavar="TIME",
    help="Only the chunks to upsert or delete, to bring a store of that time up to date.",
)
@click.option("--json", "as_json", is_flag=True, hidden=True)
@using(_spelled)
def export(
    folder: str,
    table: str | None,
    format: str | None,
    out: str | None,
    as_of: str | None,
    chunk_size: str | None,
    since: str | None,
    use: tuple[str, ...],
    as_json: bool,
    **choice: Any,
) -> None:
    """Write out a crawl's pages, or another of its tables.

    A TABLE is pages, chunks, links, broken, redirects, missing, fetches, posts, states, transitions, changes or
    annotations. With no options, it goes to standard output as JSON Lines.
    """
    from salticid import features
    from salticid.model import units
    from salticid.store.disk import plain_errors

    path, selection = file_of(out), Selection(units.as_of(as_of), use=uses(use), **choice)
    chunking = Chunking.of(chunk_size, since, selection.as_of)
    with reading(folder) as reader, plain_errors(path or reader.root), Meter() as meter:
        counted = itertools.count(1)

        def on_row() -> None:
            if path:  # Otherwise the rows may be going to the same terminal.
                meter.show(f"Exporting: {plural(next(counted), 'row')}")

        format = "jsonl" if as_json else format
        written = features.exporter().export(reader, table, format, path, selection, on_row, chunking)
        notes = list(written.notes(reader, selection))
    if path and not written.emptiness:
        count = "" if written.rows is None else f"{plural(written.rows, written.table.row_noun)} to "
        say(f"Wrote {count}{path}")
    for note in notes:
        say(note)
