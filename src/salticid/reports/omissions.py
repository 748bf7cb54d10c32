"""Which pages the Markdown exports leave out."""

from collections import Counter
from collections.abc import Iterator

from salticid.reports.rows import Row, Selection
from salticid.reports.tables import pages
from salticid.store.reader import Reader


def content_pages(reader: Reader, selection: Selection, left_out: Counter[str]) -> Iterator[Row]:
    """The rows of `pages` that add text, or all if the selection says so. The others are counted by reason."""
    rows = pages(reader, selection)
    return rows if selection.all else _with_text(rows, left_out)


def _with_text(rows: Iterator[Row], left_out: Counter[str]) -> Iterator[Row]:
    for page in rows:
        has_text = page.markdown or page.comments
        if reason := "without text" if not has_text else "duplicate" if page.duplicate_of else None:
            left_out[reason] += 1
        else:
            yield page
