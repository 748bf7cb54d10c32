"""Tables and their rows. Export, the Python API and the web API all read a table's one declaration."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from salticid.errors import UsageError
from salticid.model import units
from salticid.spelling import Opt
from salticid.web.usage import USES

if TYPE_CHECKING:
    from salticid.store.reader import Reader

CHUNK_SIZE, _LEAST_CHUNK_SIZE = 2000, 100  # Characters.


class Row(dict[str, Any]):
    """A dict whose fields can also be read as attributes."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"no field {name!r}; there are {', '.join(self)}") from None


class Selection(NamedTuple):
    """Which rows of a table are wanted."""

    as_of: float | None = None
    min_score: float | None = None
    pagerank: bool = False  # Adds that field.
    all: bool = False  # Also the pages that the Markdown formats and chunks leave out.
    use: tuple[str, ...] = ()  # Only the pages whose site refuses none of these.


def uses(given: str | Iterable[str] | None) -> tuple[str, ...]:
    """From a user's option. Raises `UsageError`."""
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if wrong := [name for name in names if name not in USES and given is not None]:
        raise UsageError(f"There is no use {wrong[0]!r}. For {Opt('use')}, choose from {', '.join(USES)}.")
    return tuple(use for use in USES if use in names)


class Chunking(NamedTuple):
    """How chunks are cut, and whether only those that differ are wanted."""

    size: int = CHUNK_SIZE
    since: tuple[float, float] | None = None  # The first and the last moment of a time, such as a day.
    began: float | None = None  # When the export did, if its user is told that as the next `since`.

    @classmethod
    def of(cls, size: object, since: object, as_of: float | None) -> "Chunking":
        """From a user's options, which may be None. Raises `UsageError`."""
        size = units.read("chunk_size", size, partial(units.count, least=_LEAST_CHUNK_SIZE))
        start, end = units.read("since", since, units.start_of), units.read("since", since, units.end_of)
        if start is not None and start > (time.time() if as_of is None else as_of):
            problem = "in the future" if as_of is None else f"after {Opt('as_of')}"
            raise UsageError(f"{Opt('since')} {since} is {problem}.")
        return cls(size or CHUNK_SIZE, None if start is None or end is None else (start, end))


class Document(NamedTuple):
    """What a table's rows are as Markdown."""

    key: str  # No other has it.
    url: str
    title: str | None
    markdown: str
    facts: dict[str, object]  # For its front matter.


class Table(NamedTuple):
    name: str
    fields: Mapping[str, Any]  # The type of each.
    rows: Callable[["Reader", Selection], Iterator[Row]]
    documents: Callable[[Iterable[Row]], Iterator[Document]] | None = None
    has_scores: bool = False  # So `min_score` chooses among its rows.
    if_empty: Callable[["Reader", float | None], str] = lambda *_: ""  # Why it had no rows at a time, despite pages.
    is_main: Callable[["Reader"], bool] = lambda _: False  # Whether it has a folder's content, in place of `pages`.
    has_text: bool = False  # Of pages, so `use` chooses among its rows.
    # For chunks: `rows` with their own options, which also counts the pages that are left out.
    cut: Callable[["Reader", Selection, Chunking, Counter[str]], Iterator[Row]] | None = None
    # `rows`, with a function that is told what they leave unsaid.
    noted: Callable[["Reader", Selection, Callable[[str], None]], Iterator[Row]] | None = None
    noun: str = ""  # For one row, if that is not the name without its s.

    @property
    def row_noun(self) -> str:
        return self.noun or self.name.removesuffix("s")


def because(reason: str) -> Callable[["Reader", float | None], str]:
    """An `if_empty` that is always the same."""
    return lambda *_: reason
