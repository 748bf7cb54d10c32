"""What a focus adds to the exports and reports: pages chosen by their scores, their ranks, and links' promise."""

from collections.abc import Iterator
from contextlib import closing

from salticid.errors import UsageError
from salticid.export.rows import Row
from salticid.export.tables import PageRows
from salticid.model.ranking import DAMPING
from salticid.model.settings import Settings
from salticid.model.visit import Visit
from salticid.store.reader import Reader


def pages(reader: Reader, as_of: float | None, min_score: float | None, pagerank: bool) -> Iterator[Row]:
    if min_score is not None and not 0 <= min_score <= 1:
        raise UsageError(f"--min-score {min_score}: expected a score from 0 to 1.")
    if min_score is not None and all(version.score is None for version in reader.versions(as_of)):
        raise UsageError(f"No page has a score. Give them one with: salticid crawl -o {reader.root} --topic WORDS")
    return _pages(reader, as_of, min_score, pagerank)


def _pages(reader: Reader, as_of: float | None, min_score: float | None, pagerank: bool) -> Iterator[Row]:
    from salticid.index.pagerank import ranks

    rank = ranks(reader, as_of) if pagerank else {}
    with closing(PageRows(reader)) as rows:
        for row in rows.of(version for version in reader.versions(as_of) if (version.score or 0) >= (min_score or 0)):
            if pagerank:
                row["pagerank"] = round(rank[row.url], 4) if row.url in rank else None  # None if it has just come.
            yield row


def promise(visit: Visit, settings: Settings) -> Row | None:
    """The priority of a queued link, and the clues that it rests on."""
    if not (clues := visit.clues) or not (settings.is_focused or settings.order == "pagerank"):
        return None
    pages = max(1, clues.pages)
    found = {"priority": visit.priority, "pages": clues.pages, "rank": 1 - DAMPING + clues.rank}
    if settings.is_focused:
        found |= {"relevance": clues.relevance / pages, "trail": clues.trail}
        found |= {"text": clues.match, "context": clues.context / pages}
    if clues.vector:
        found["meaning"] = clues.meaning
    return Row({name: round(value, 3) for name, value in found.items()})
