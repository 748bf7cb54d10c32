"""The declaration of the table `chunks`. Its rows are slow to import, and every command reads the list of tables."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from salticid.reports.rows import Chunking, Row, Selection, Table, because

if TYPE_CHECKING:
    from salticid.store.reader import Reader

FIELDS: dict[str, Any] = {
    **dict.fromkeys(("id", "url", "anchor"), str),
    "headings": list[str],
    "position": int,
    **dict.fromkeys(("text", "hash"), str),
}


def cut(reader: "Reader", selection: Selection, chunking: Chunking, left_out: Counter[str]) -> Iterator[Row]:
    from salticid.search import sync

    return sync.rows(reader, selection, chunking, left_out)


def _rows(reader: "Reader", selection: Selection) -> Iterator[Row]:
    return cut(reader, selection, Chunking(), Counter())


CHUNKS = Table(
    "chunks", FIELDS, _rows, has_scores=True, has_text=True, cut=cut, if_empty=because("No page has any text.")
)
