"""The tables by name, and the rows of `pages`, `links` and `fetches`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from salticid.errors import UsageError
from salticid.explore import tables
from salticid.focus import annotations
from salticid.model import units
from salticid.model.settings import PAGE_FIELDS, split_selection
from salticid.reports.rows import Row
from salticid.store.reader import Reader, Version


class PageRows:
    """Makes the rows of `pages`. It remembers the pages that it has seen, to find their duplicates."""

    def __init__(self, reader: Reader) -> None:
        from salticid.derived.duplicates import Originals
        from salticid.derived.texts import Texts

        self._texts, self._originals = Texts(reader), Originals()
        self._fields = fields(reader, "pages")

    def close(self) -> None:
        self._texts.close()
        self._originals.close()

    def of(self, versions: Iterable[Version]) -> Iterator[Row]:
        for version, derived in self._texts.of(versions):
            found = version._asdict() | derived.fields()
            found |= {flag: flag in version.flags for flag in ("noindex", "noarchive", "truncated", "rendered")}
            found["fetched_at"] = units.iso(version.fetched_at)
            title = found["title"] or ""
            found["duplicate_of"] = self._originals.original_of(version.url, version.digest, title, derived.sketch)
            yield Row({name: found[name] for name in self._fields})


def pages(
    reader: Reader, as_of: float | None = None, min_score: float | None = None, pagerank: bool = False
) -> Iterator[Row]:
    """A wrong `min_score` is refused at once, before the first row is asked for."""
    from salticid.derived.duplicates import by_precedence

    versions = by_precedence(reader, as_of)
    if min_score is not None:
        _check_score(reader, as_of, min_score)
        versions = (version for version in versions if (version.score or 0) >= min_score)

    def rows() -> Iterator[Row]:
        with closing(PageRows(reader)) as made:
            yield from made.of(versions)

    return _ranked(reader, as_of, rows()) if pagerank else rows()


def _ranked(reader: Reader, as_of: float | None, rows: Iterator[Row]) -> Iterator[Row]:
    from salticid.derived.pagerank import ranks

    rank = ranks(reader, as_of)
    for row in rows:
        row["pagerank"] = round(rank[row.url], 4) if row.url in rank else None  # None if it has just come.
        yield row


def _check_score(reader: Reader, as_of: float | None, least: float) -> None:
    if not 0 <= least <= 1:
        raise UsageError(f"--min-score {least}: expected a score from 0 to 1.")
    if all(version.score is None for version in reader.versions(as_of)):
        raise UsageError(f"No page has a score. Give them one with: salticid crawl -o {reader.root} --topic WORDS")


def links(reader: Reader, as_of: float | None = None) -> Iterator[Row]:
    for version in reader.versions(as_of):
        for target, text in reader.links(version).items():
            yield Row(source=version.url, target=target, text=text)


def fetches(reader: Reader, as_of: float | None = None) -> Iterator[Row]:
    for fetch in reader.fetches():
        if as_of is not None and fetch.fetched_at > as_of:
            return
        at = units.iso(fetch.fetched_at)
        yield Row(url=fetch.url, status=fetch.status, fetched_at=at, error=fetch.error, bytes=fetch.bytes)


def posts(reader: Reader, as_of: float | None = None) -> Iterator[Row]:
    from salticid.forum import tables  # It is slow to import.

    return tables.rows(reader, as_of)


def changes(reader: Reader, as_of: float | None = None) -> Iterator[Row]:
    from salticid.refresher import changes

    return changes.rows(reader, as_of)


def annotated(reader: Reader, as_of: float | None = None) -> Iterator[Row]:
    return annotations.of(reader, pages(reader, as_of))


TABLES: dict[str, Callable[[Reader, float | None], Iterator[Row]]] = {
    "pages": pages,
    "links": links,
    "fetches": fetches,
    "posts": posts,
    "states": tables.states,
    "transitions": tables.transitions,
    "changes": changes,
    "annotations": annotated,
}


def selected(reader: Reader) -> list[str]:
    """The fields that `--select` adds to `pages`."""
    return [split_selection(selection)[0] for selection in reader.manifest.settings.select]


def fields(reader: Reader, table: str) -> tuple[str, ...]:
    if table == "posts":
        from salticid.forum.tables import FIELDS

        return FIELDS
    return {
        "pages": (*PAGE_FIELDS, *selected(reader)),
        "links": ("source", "target", "text"),
        "fetches": ("url", "status", "fetched_at", "error", "bytes"),
        "states": tables.STATE_FIELDS,
        "transitions": tables.TRANSITION_FIELDS,
        "changes": ("url", "kind", "at"),
        "annotations": annotations.FIELDS,
    }[table]
