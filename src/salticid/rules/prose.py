"""The texts that rules are matched on, and the rows of `match`."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from salticid.errors import UsageError
from salticid.forum.options import ForumOptions
from salticid.model.settings import Settings
from salticid.reports.rows import Row, Selection, Table
from salticid.rules import Match, Matcher
from salticid.rules.sentences import unwrap
from salticid.store.reader import Reader, Version, reading
from salticid.web import urls

PIECE = 50_000  # Characters. Longer texts are cut at the next line break.
_LONGEST_PARAGRAPH = 4_000_000  # That is held in memory whole.

_TABLES = {"page": "pages", "post": "posts", "state": "states"}  # By kind.
_ONE_COLUMN = re.compile(r"\n[ >]*\| --- \|\n")


class Origin(NamedTuple):
    source: str
    table: str | None = None  # None for a file.
    id: str | None = None  # Of a post or a state.
    page: str | None = None  # Where a post is stored, if `source` is its permalink, which may never have been fetched.


class Prose(NamedTuple):
    origin: Origin
    text: str  # Each line break in it ends a sentence.


class Unread(NamedTuple):
    """A page that has just been fetched. Whoever matches it also extracts its text."""

    version: Version
    settings: Settings

    @property
    def origin(self) -> Origin:
        return Origin(self.version.url, "pages")

    @property
    def text(self) -> str:
        from salticid.derived import derive

        derived = derive.derived_from(self.version, self.settings)
        return _page_lines(derived.fields())


def of_file(name: str, blocks: Iterable[str]) -> Iterator[Prose]:
    rest = ""
    for block in blocks:
        whole, _, rest = (rest + block).rpartition("\n\n")
        if len(rest) > _LONGEST_PARAGRAPH:
            more, stop, rest = rest.rpartition(".\n" if ".\n" in rest else "\n")
            whole = f"{whole}\n\n{more}{stop}"
        yield from _pieces(Origin(name), unwrap(whole))
    yield from _pieces(Origin(name), unwrap(rest))


def _of_table(reader: Reader, declared: Table, as_of: float | None) -> Iterator[Prose]:
    if (table := declared.name) == "pages":
        from salticid.derived.texts import Texts

        with closing(Texts(reader)) as texts:
            for version, derived in texts.of(reader.versions(as_of)):
                yield from _pieces(Origin(version.url, table), _page_lines(derived.fields()))
    else:
        for row in declared.rows(reader, Selection(as_of)):
            origin = Origin(row.get("permalink") or row.url, table, row.id, row.url)
            yield from _pieces(origin, row.text if table == "states" else _lines(row))


def _page_lines(fields: Mapping[str, Any]) -> str:
    from salticid.derived.derive import whole

    return _lines({form: whole(fields, form) for form in ("text", "markdown")})


def _lines(fields: Mapping[str, Any]) -> str:
    """The rows of a table with one column look like wrapped lines, so with such a table none are joined."""
    text: str = fields["text"] or ""
    return text if _ONE_COLUMN.search(fields["markdown"] or "") else unwrap(text)


def _pieces(origin: Origin, text: str) -> Iterator[Prose]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + PIECE) + 1 or len(text)
        yield Prose(origin, text[start:end])
        start = end


def rows(found: Iterable[tuple[Origin, Match]]) -> Iterator[Row]:
    """A post's sentences are also its page's, and an application's states repeat theirs. Those are given once."""
    first_table: dict[int, str] = {}
    for origin, match in found:
        if origin.table:
            key = hash((urls.host(origin.source), match.sentence))
            if key in first_table and (first_table[key] != origin.table or origin.table == "states"):
                continue
            first_table[key] = origin.table
        yield Row(
            source=origin.source,
            sentence=match.sentence,
            rule=match.rules[0],
            rules=list(match.rules),
            words=match.words,
            spans=[list(span) for span in match.spans],
            kind=origin.table and origin.table.removesuffix("s"),
            id=origin.id,
            url=origin.table and (origin.page or origin.source),
        )


def tables_of(kinds: str | Iterable[str]) -> list[str]:
    """Kinds are written as for `search`."""
    names = ",".join([kinds] if isinstance(kinds, str) else kinds).lower().replace(",", " ").split()
    if unknown := [name for name in names if name.removesuffix("s") not in _TABLES]:
        raise UsageError(f"There is no kind {unknown[0]}. Choose from {', '.join(_TABLES)}.")
    return [_TABLES[name.removesuffix("s")] for name in names or _TABLES]


def matches(
    matcher: Matcher, items: Iterable[Prose | Unread | None], stop: Callable[[], bool]
) -> Iterator[tuple[Origin, Match]]:
    for item in items:
        if stop():
            return
        if item:
            yield from ((item.origin, found) for found in matcher.matches(item.text))


def of_folder(
    root: Path, declared: Mapping[str, Table], tables: Container[str], as_of: float | None
) -> Iterator[Prose]:
    with reading(root.absolute()) as reader:
        # Of a sentence that is in two tables, the first is reported, and in a forum the post says more.
        order = ("posts", "pages", "states") if ForumOptions.of(reader.manifest.settings).forum else _TABLES.values()
        for table in order:
            if table in tables:
                yield from _of_table(reader, declared[table], as_of)
