"""The work behind the tools that read. It blocks, so each is called on a thread."""

import itertools
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from salticid.api import matching
from salticid.api.site import Site, address_in
from salticid.derived.texts import Texts
from salticid.errors import Error, UsageError
from salticid.model import units
from salticid.refresher.changes import described
from salticid.reports import versions
from salticid.search import hits
from salticid.search.index import Watcher
from salticid.search.scope import Scope
from salticid.serve.mcp.results import Change, Changes, Hit, Hits, Match, Matches, Piece
from salticid.store import folder
from salticid.store.reader import Reader, Version, reading

T = TypeVar("T")

_ORIGINS = 20


def site(root: Path) -> Site:
    if not (root / folder.MANIFEST).exists():
        raise Error("The folder is empty. Call `crawl` with a seed first.")
    return Site(root)


def status(root: Path) -> dict[str, Any]:
    if not (root / folder.MANIFEST).exists():
        counts = dict.fromkeys(("pages", "queued", "failed", "skipped", "requests"), 0)
        return dict(counts, running=False, stop_reason=None, origins=[], failed_by_reason={}, skipped_by_reason={})
    return Site(root).status() | {"origins": folder.read_manifest(root).origins[:_ORIGINS]}


def search(root: Path, query: str, scope: Scope, limit: int, offset: int, watcher: Watcher) -> Hits:
    with reading(site(root).path) as reader:
        found = hits.search(reader, query, scope, limit, offset, watcher=watcher)
    following = offset + limit if offset + limit < found.total else None
    return Hits(hits=[Hit(**vars(hit)) for hit in found.hits], total=found.total, next_offset=following)


def read(root: Path, url: str, as_of: str | None, limit: int, offset: int) -> Piece:
    with reading(site(root).path) as reader, closing(Texts(reader)) as texts:
        ((version, derived),) = texts.of([_version(reader, url, as_of)])
    fields = derived.fields()
    markdown = fields["markdown"] or ""
    if offset and offset >= len(markdown):
        raise UsageError(f"offset {offset} is past the end: the page has {len(markdown)} characters.")
    end = end_of_piece(markdown, offset, limit)
    return Piece(
        url=version.url,
        title=fields["title"] or "",
        fetched_at=units.iso(version.fetched_at),
        markdown=markdown[offset:end],
        total=len(markdown),
        next_offset=end if end < len(markdown) else None,
    )


def end_of_piece(text: str, start: int, limit: int) -> int:
    """After a paragraph if one ends in the second half, or else after a line or a word."""
    if (end := start + limit) >= len(text):
        return len(text)
    breaks = ((text.rfind(mark, start + limit // 2, end), len(mark)) for mark in ("\n\n", "\n", " "))
    return next((at + length for at, length in breaks if at >= 0), end)


def changes(root: Path, since: str | None, until: str | None, limit: int, offset: int) -> Changes:
    rows, following = _part(site(root).changes(since=since, until=until), limit, offset)
    with reading(site(root).path) as reader:
        return Changes(changes=[Change(**described(reader, row)) for row in rows], next_offset=following)


def match(root: Path, rules: str, as_of: str | None, limit: int, offset: int, stop: Callable[[], bool]) -> Matches:
    with closing(matching.match(matching.load(rules), [site(root).path], as_of=as_of, stop=stop)) as found:
        rows, following = _part(found, limit, offset)
    return Matches(matches=[Match(**row) for row in rows], next_offset=following)


def _version(reader: Reader, url: str, as_of: str | None) -> Version:
    try:
        return versions.at(reader, address_in(reader, url), units.read("--as-of", as_of, units.end_of))
    except versions.NeverStored as error:
        raise Error(f"{error} `crawl` it as a seed first.") from None


def _part(items: Iterable[T], limit: int, offset: int) -> tuple[list[T], int | None]:
    """Some of them, and the offset of the rest."""
    found = list(itertools.islice(items, offset, offset + limit + 1))
    return found[:limit], offset + limit if found[limit:] else None
