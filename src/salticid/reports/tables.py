"""The core's tables: `pages`, `links` and `fetches`."""

from collections.abc import Iterable, Iterator
from contextlib import closing

from salticid.errors import UsageError
from salticid.model import units
from salticid.model.settings import PAGE_FIELDS, split_selection
from salticid.reports.rows import Document, Row, Selection, Table
from salticid.spelling import Opt
from salticid.store.reader import Reader, Version


class PageRows:
    """Makes the rows of `pages`. It remembers the pages that it has seen, to find their duplicates."""

    def __init__(self, reader: Reader) -> None:
        from salticid.derived.duplicates import DuplicateIndex
        from salticid.derived.texts import Texts

        self._texts, self._originals = Texts(reader), DuplicateIndex()
        self._reader, self._fields = reader, (*PAGE_FIELDS, *selected(reader))

    def close(self) -> None:
        self._texts.close()
        self._originals.close()

    def of(self, versions: Iterable[Version]) -> Iterator[Row]:
        for version, derived in self._texts.of(versions):
            found = version._asdict() | derived.fields()
            found |= {flag: flag in version.flags for flag in ("noindex", "noarchive", "truncated", "rendered")}
            found["fetched_at"] = units.iso(version.fetched_at)
            title = found["title"] or ""
            is_lost = found["error"] and version[:2] in self._reader.lost  # It must not stand in for an intact copy.
            content = version.url if is_lost else version.digest
            found["duplicate_of"] = self._originals.original_of(version.url, content, title, derived.sketch)
            yield Row({name: found[name] for name in self._fields})


def pages(reader: Reader, selection: Selection) -> Iterator[Row]:
    """A wrong `min_score` is refused at once, before the first row is asked for."""
    from salticid.derived.duplicates import by_precedence

    as_of, min_score, pagerank = selection
    versions = by_precedence(reader, as_of)
    if pagerank and "pagerank" in selected(reader):
        raise UsageError(
            f"The pages have a field pagerank already, from {Opt('select')}. Leave out {Opt('pagerank', True)}."
        )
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
        raise UsageError(f"{Opt('min_score', least)}: expected a score from 0 to 1.")
    if all(version.score is None for version in reader.versions(as_of)):
        raise UsageError(f"No page has a score. Give them one with: salticid crawl -o {reader.root} --topic WORDS")


def links(reader: Reader, selection: Selection) -> Iterator[Row]:
    for version in reader.versions(selection.as_of):
        for target, text in reader.links(version).items():
            yield Row(source=version.url, target=target, text=text)


def fetches(reader: Reader, selection: Selection) -> Iterator[Row]:
    for fetch in reader.fetches():
        if selection.as_of is not None and fetch.fetched_at > selection.as_of:
            return
        at = units.iso(fetch.fetched_at)
        yield Row(url=fetch.url, status=fetch.status, fetched_at=at, error=fetch.error, bytes=fetch.bytes)


def selected(reader: Reader) -> list[str]:
    """The fields that `--select` adds to `pages`."""
    return [split_selection(selection)[0] for selection in reader.manifest.settings.select]


def documents(pages: Iterable[Row]) -> Iterator[Document]:
    for page in pages:
        facts = {name: page[name] for name in ("author", "date", "language", "fetched_at")}
        yield Document(page.url, page.url, page.title, page.markdown, facts)


TABLES = (
    Table("pages", PAGE_FIELDS, pages, documents, has_scores=True),
    Table("links", dict.fromkeys(("source", "target", "text"), str), links),
    Table("fetches", {"url": str, "status": int | None, "fetched_at": str, "error": str | None, "bytes": int}, fetches),
)
