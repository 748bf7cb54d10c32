"""The core's tables: `pages`, `links`, `fetches`, `broken` and `redirects`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any

from salticid.errors import UsageError
from salticid.extract.document import with_comments
from salticid.model import units
from salticid.model.settings import PAGE_FIELDS, split_selection
from salticid.reports.rows import Document, Row, Selection, Table, because
from salticid.spelling import Opt
from salticid.store import history
from salticid.store.reader import Reader, Version

if TYPE_CHECKING:
    from salticid.derived.texts import Texts


class PageRows:
    """Makes the rows of `pages`. It remembers the pages that it has seen, to find their duplicates."""

    def __init__(self, reader: Reader, as_of: float | None = None, texts: "Texts | None" = None) -> None:
        from salticid.derived.duplicates import DuplicateIndex
        from salticid.derived.texts import Texts
        from salticid.derived.usage import Usage

        self._reader, self._texts, self._originals = reader, texts or Texts(reader), DuplicateIndex()
        self._as_of, self._usage = as_of, Usage(reader, as_of)
        self._fields = (*PAGE_FIELDS, *selected(reader))

    def close(self) -> None:
        self._texts.close()
        self._originals.close()

    def prefer(self, versions: Iterable[Version]) -> None:
        """Make these the originals of their copies, wherever they come."""
        for version, derived in self._texts.of(versions):
            if not self._defers(version, derived.fields()):
                self._originals.original_of(version.url, derived.content)

    def of(self, versions: Iterable[Version]) -> Iterator[Row]:
        """A page that names another as canonical comes last, so that the other is the original if they are copies."""
        last = []
        for version, derived in self._texts.of(versions):
            if self._defers(version, fields := derived.fields()):
                last.append(version)
            else:
                yield self._row(version, fields, derived.content)
        for version, derived in self._texts.of(last):
            yield self._row(version, derived.fields(), derived.content)

    def _defers(self, version: Version, fields: dict[str, Any]) -> bool:
        canonical = fields["canonical"]
        return canonical not in (None, version.url) and self._reader.current_version(canonical, self._as_of) is not None

    def _row(self, version: Version, fields: dict[str, Any], content: int) -> Row:
        found = version._asdict() | fields
        found |= {flag: flag in version.flags for flag in ("noindex", "noarchive", "truncated", "rendered")}
        found["fetched_at"] = units.iso(version.fetched_at)
        found["duplicate_of"] = self._originals.original_of(version.url, content)
        if "usage" not in found:  # Or else `--select` has taken the name.
            found["usage"] = self._usage.of(version, fields["_usage"])
        return Row({name: found[name] for name in self._fields})


def pages(reader: Reader, selection: Selection, texts: "Texts | None" = None) -> Iterator[Row]:
    """A wrong `min_score` is refused at once, before the first row is asked for. It closes `texts` at the end."""
    from salticid.derived.duplicates import by_precedence
    from salticid.derived.usage import permission

    as_of, min_score, pagerank = selection.as_of, selection.min_score, selection.pagerank
    may_use = permission(reader, as_of, selection.use)
    if pagerank and "pagerank" in selected(reader):
        raise UsageError(
            f"The pages have a field pagerank already, from {Opt('select')}. Leave out {Opt('pagerank', True)}."
        )
    if min_score is not None:
        _check_score(reader, as_of, min_score)

    def chosen() -> Iterator[Version]:
        versions = (one for one in by_precedence(reader, as_of) if may_use(one.url))
        return (one for one in versions if min_score is None or (one.score or 0) >= min_score)

    def rows() -> Iterator[Row]:
        with closing(PageRows(reader, as_of, texts)) as made:
            if named := history.redirect_targets(reader) - history.moved(reader).keys():
                made.prefer(one for one in chosen() if one.url in named and "noindex" not in one.flags)
            yield from made.of(chosen())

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


def broken(reader: Reader, selection: Selection, note: Callable[[str], None] = lambda _: None) -> Iterator[Row]:
    from salticid.reports import broken_links

    return broken_links.broken(reader, selection, note)


def redirects(reader: Reader, selection: Selection) -> Iterator[Row]:
    from salticid.reports import broken_links

    return broken_links.redirects(reader, selection)


def selected(reader: Reader) -> list[str]:
    """The fields that `--select` adds to `pages`."""
    return [split_selection(selection)[0] for selection in reader.manifest.settings.select]


def documents(pages: Iterable[Row]) -> Iterator[Document]:
    for page in pages:
        facts = {name: page[name] for name in ("author", "date", "language", "fetched_at")}
        yield Document(page.url, page.url, page.title, with_comments(page.markdown, page.comments), facts)


_BROKEN_FIELDS = {"source": str, "target": str, "text": str, "status": int | None, "error": str}
TABLES = (
    Table("pages", PAGE_FIELDS, pages, documents, has_scores=True, has_text=True),
    Table(
        "links", dict.fromkeys(("source", "target", "text"), str), links, if_empty=because("No page links to another.")
    ),
    Table("fetches", {"url": str, "status": int | None, "fetched_at": str, "error": str | None, "bytes": int}, fetches),
    Table(
        "broken",
        _BROKEN_FIELDS,
        broken,
        noted=broken,
        noun="broken link",
        if_empty=because("No link is known to fail."),
    ),
    Table(
        "redirects",
        {"url": str, "target": str, "status": int},
        redirects,
        if_empty=because("No URL that was fetched gave one."),
    ),
)
