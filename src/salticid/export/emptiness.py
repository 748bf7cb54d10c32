"""Says why an export has nothing in it."""

from collections import Counter

from salticid.model import units
from salticid.model.reasons import STATUS
from salticid.reports.rows import Chunking, Selection, Table
from salticid.store.reader import Reader


def why_empty(
    reader: Reader, table: Table, format: str, selection: Selection, chunking: Chunking, left_out: Counter[str]
) -> str:
    """Where an option has left pages out, the export's notes go on to count them."""
    if chunking.since:
        return f"No chunk has changed since {units.iso(chunking.since[0])}."
    which = " with such a score" if selection.min_score else " at that time" if selection.as_of is not None else ""
    which += " for that use" if selection.use else ""
    start = f"There are no {table.row_noun}s to export{which}."
    if reason := _without_pages(reader, selection.as_of):
        return f"{start} {reason}"
    if next(table.rows(reader, Selection(selection.as_of, all=True)), None) is None and not left_out:
        hint = " For a copy of the pages, use the format offline." if format == "html" else ""
        return f"{start} {table.if_empty(reader, selection.as_of)}".rstrip() + hint
    if format == "tol":
        return "There are no link tables to export. No page has links to follow and a path that can be a file's."
    return start


def _without_pages(reader: Reader, as_of: float | None) -> str:
    if next(reader.versions(as_of), None):
        return ""
    if not (first := next(reader.fetches(), None)):
        return f"The crawl has made no request. {STATUS} says why."
    if as_of is not None and as_of < first.fetched_at:
        return f"The first request was made at {units.iso(first.fetched_at)}."
    if as_of is not None:
        return "No page had been stored by then, or all had gone."
    return f"No page has been stored, or all have gone. {STATUS} says why."
