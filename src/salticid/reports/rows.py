"""Tables and their rows. Export, the Python API and the web API all read a table's one declaration."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from salticid.store.reader import Reader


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
    all: bool = False  # Also the pages that the Markdown formats leave out.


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
    source: str = ""  # The command that fills it, if a plain crawl does not.
    is_main: Callable[["Reader"], bool] = lambda _: False  # Whether it has a folder's content, in place of `pages`.
