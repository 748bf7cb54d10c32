"""Reading a crawl folder."""

import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from salticid import features
from salticid.errors import UsageError
from salticid.inputs import seeds
from salticid.model import units
from salticid.reports import status
from salticid.reports.rows import Chunking, Row, Selection, uses
from salticid.store import disk, replica
from salticid.store.reader import Reader, reading
from salticid.web import urls

if TYPE_CHECKING:
    from salticid.library import Library

PathLike = str | os.PathLike[str]
Time = str | date
Use = str | Iterable[str] | None

_MOST_ORIGINS = 100  # On which a path alone is sought.


class Hits(list[Row]):
    def __init__(self, rows: Iterable[Row], total: int) -> None:
        super().__init__(rows)
        self.total = total


class Site:
    """A crawl folder. It holds nothing open, and can be read while a crawl is writing to it.

    Rows are dicts whose fields are also attributes: `page["url"]` is `page.url`.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = replica.local(path)
        with self._reading():
            pass

    def __repr__(self) -> str:
        return f"salticid.open({str(self.path)!r})"

    def __fspath__(self) -> str:
        return str(self.path)

    def pages(
        self, *, as_of: Time | None = None, min_score: float | None = None, pagerank: bool = False, use: Use = None
    ) -> Iterator[Row]:
        """Each page, with its main text and Markdown. `pagerank` adds that field.

        A `use`, such as "ai-train", leaves out the pages whose site refuses it.
        """
        return self._rows("pages", as_of, min_score, pagerank, use)

    def chunks(
        self,
        *,
        as_of: Time | None = None,
        since: Time | None = None,
        chunk_size: int | None = None,
        min_score: float | None = None,
        all: bool = False,
        use: Use = None,
    ) -> Iterator[Row]:
        """Passages cut along headings. With `since`, those to upsert or delete in a store of that time, by `op`."""
        from salticid.search import tables

        selection = Selection(units.as_of(as_of), min_score, all=all, use=uses(use))
        chunking = Chunking.of(chunk_size, since, selection.as_of)
        return self._streamed(lambda reader: tables.cut(reader, selection, chunking, Counter()))

    def annotations(self, *, as_of: Time | None = None, use: Use = None) -> Iterator[Row]:
        """Each page's metadata, and the concepts of the crawl's ontology that it is about."""
        return self._rows("annotations", as_of, use=use)

    def links(self, *, as_of: Time | None = None) -> Iterator[Row]:
        return self._rows("links", as_of)

    def broken(self, *, as_of: Time | None = None) -> Iterator[Row]:
        """Each link, resource or `#fragment` that does not work. How many were not checked is logged."""
        from salticid.reports.tables import broken

        selection = Selection(units.as_of(as_of))
        return self._streamed(lambda reader: broken(reader, selection, logging.getLogger("salticid").info))

    def redirects(self, *, as_of: Time | None = None) -> Iterator[Row]:
        """Each URL that redirects, with the next on the way."""
        return self._rows("redirects", as_of)

    def fetches(self, *, as_of: Time | None = None) -> Iterator[Row]:
        """Each HTTP request, in order."""
        return self._rows("fetches", as_of)

    def missing(self, *, page: str | None = None, as_of: Time | None = None) -> Iterator[Row]:
        """Each resource of each page, or of one, that the archive lacks, and why."""
        from salticid.reports import resources, versions

        if page is None:
            return self._rows("missing", as_of)
        moment = units.as_of(as_of)
        return self._streamed(
            lambda reader: resources.of_page(reader, versions.at(reader, address_in(reader, page), moment), moment)
        )

    def posts(self, *, as_of: Time | None = None, use: Use = None) -> Iterator[Row]:
        """Each forum post once, as it was last seen."""
        return self._rows("posts", as_of, use=use)

    def states(self, *, as_of: Time | None = None, use: Use = None) -> Iterator[Row]:
        """Each state of the applications that were explored, with the clicks that reach it."""
        return self._rows("states", as_of, use=use)

    def transitions(self, *, as_of: Time | None = None) -> Iterator[Row]:
        """Each event that was fired, with the requests that it caused."""
        return self._rows("transitions", as_of)

    def match(self, rules: PathLike, *, as_of: Time | None = None, kind: str | Iterable[str] = ()) -> Iterator[Row]:
        """Each sentence of the pages, posts and states that matches. `rules` is their text, or a `Path` to them."""
        from salticid.rules import Matcher, files, prose

        texts = prose.of_folder(self.path, features.tables(), prose.tables_of(kind), units.as_of(as_of))
        return prose.rows(prose.matches(Matcher(files.load(rules)), texts, lambda: False))

    def status(self) -> Row:
        with self._reading() as reader:
            return features.status(reader)

    def seeds(self) -> Iterator[Row]:
        """Each seed, with what became of it at the end of its redirects."""
        from salticid.store.seeds import given

        return self._streamed(lambda reader: (status.of_seed(reader, url) for url in given(reader)))

    def remove_seeds(self, seeds: str | Iterable[str]) -> list[str]:
        """Take them out, with their part of the scope. Stored pages stay. Returns them as the folder had them."""
        from salticid.api import cluster_setup, remove_seeds

        if (self.path / replica.MARKER).exists():
            raise UsageError("A crawl in S3 loses a seed only in a run: salticid crawl --instead-of URL")
        with disk.plain_errors(self.path), ExitStack() as stack:
            cluster_setup.lock(stack, self.path)
            return remove_seeds.remove(self.path, [seeds] if isinstance(seeds, str) else seeds)

    def why(self, url: str) -> Row:
        """Why one URL was or wasn't fetched."""
        with self._reading() as reader:
            return features.why(reader, address_in(reader, url))

    def changes(self, *, since: Time | None = None, until: Time | None = None) -> Iterator[Row]:
        """Each page that was added, changed or removed after the first crawl, oldest first."""
        from salticid.refresher import changes

        start, end = units.between(since, until)
        return self._streamed(lambda reader: changes.rows(reader, end, start))

    def history(self, url: str) -> list[Row]:
        """The versions of one page, oldest first."""
        from salticid.refresher import changes

        with self._reading() as reader:
            return changes.history(reader, address_in(reader, url))

    def diff(self, url: str, *, since: Time | None = None, until: Time | None = None) -> Row:
        """How one page changed between two times, word by word. By default, its last change."""
        from salticid.refresher import changes

        with self._reading() as reader:
            return changes.diff(reader, address_in(reader, url), *units.between(since, until))

    def screenshot(self, url: str, *, as_of: Time | None = None, thumbnail: bool = False) -> bytes:
        """How a page looked, as PNG, or its thumbnail as JPEG. The crawl must have been given `screenshots=True`."""
        from salticid.screenshots.images import image

        with self._reading() as reader:
            return image(reader, address_in(reader, url), units.as_of(as_of), "thumbnail" if thumbnail else "view")

    def verify(self) -> Row:
        """Read everything, and say whether the folder is whole."""
        with self._reading() as reader:
            return status.verification(reader)

    def export(
        self,
        path: PathLike | None,
        *,
        table: str | None = None,
        format: str | None = None,
        as_of: Time | None = None,
        min_score: float | None = None,
        pagerank: bool = False,
        all: bool = False,
        chunk_size: int | None = None,
        since: Time | None = None,
        use: Use = None,
    ) -> None:
        """Write a table to `path`, whose extension implies the format. None is standard output.

        What is left out is logged. With `all`, the Markdown formats and chunks keep every page.
        """
        target = None if path is None else Path(path).expanduser()
        selection = Selection(units.as_of(as_of), min_score, pagerank, all, uses(use))
        chunking = Chunking.of(chunk_size, since, selection.as_of)
        with self._reading() as reader, disk.plain_errors(target or self.path):
            written = features.exporter().export(reader, table, format, target, selection, chunking=chunking)
            for note in written.notes(reader, selection):
                logging.getLogger("salticid").info(note)

    def search(
        self,
        query: str,
        *,
        as_of: Time | None = None,
        since: Time | None = None,
        until: Time | None = None,
        kind: str | Iterable[str] = (),
        posted: bool = False,
        noindex: bool = False,
        partial: bool = True,
        model: PathLike | None = None,
        limit: int | None = 20,
        offset: int = 0,
    ) -> Hits:
        """A list of the best hits, whose `total` counts them all. A `limit` of 0 or None gives them all.

        Those with every word come first, and then the best partial matches, unless `partial` is false.
        With a `model`, such as "default", all are ranked by their meaning too.
        """
        from salticid.search import hits, scope

        chosen = scope.Scope.of(as_of, since, until, kind, posted, noindex)
        with self._reading() as reader:
            found = hits.search(
                reader,
                query,
                chosen,
                limit or None,
                offset,
                partial=partial,
                model=None if model is None else os.fspath(model),
            )
        return Hits((Row(vars(hit)) for hit in found.hits), found.total)

    def trend(
        self,
        *queries: str,
        by: str | None = None,
        since: Time | None = None,
        until: Time | None = None,
        kind: str | Iterable[str] = (),
        posted: bool = False,
        noindex: bool = False,
    ) -> list[Row]:
        """For each period and query, the number of hits."""
        from salticid.search import scope, trend

        with self._reading() as reader:
            found = trend.trend(reader, queries, scope.Scope.of(None, since, until, kind, posted, noindex), by)
        return list(map(Row, found.rows()))

    @property
    def library(self) -> "Library":
        """Your own collections of pointers and reports."""
        from salticid.library import Library

        if (self.path / replica.MARKER).exists():  # What is written here would stay in a cache.
            raise UsageError("A library needs a folder on this machine. Copy the crawl from S3 first.")
        return Library(self.path)

    def _rows(
        self, table: str, as_of: Time | None, min_score: float | None = None, pagerank: bool = False, use: Use = None
    ) -> Iterator[Row]:
        selection = Selection(units.as_of(as_of), min_score, pagerank, use=uses(use))
        return self._streamed(lambda reader: features.tables()[table].rows(reader, selection))

    def _streamed(self, rows: Callable[[Reader], Iterable[Row]]) -> Iterator[Row]:
        """The folder is open only while they are read. The callers are no generators, so that they raise at once."""
        with self._reading() as reader:
            yield from rows(reader)

    @contextmanager
    def _reading(self) -> Iterator[Reader]:
        with reading(self.path) as reader:
            yield reader


def open(path: PathLike) -> Site:
    """Open a crawl folder for reading."""
    return Site(path)


def address_in(reader: Reader, typed: str) -> str:
    """As the folder knows it. A path alone, with or without its first slash, is on a seed's host."""
    typed, origins = typed.strip(), reader.manifest.origins[:_MOST_ORIGINS]
    paths = [] if "://" in typed.partition("?")[0] else [f"{origin}/{typed.removeprefix('/')}" for origin in origins]
    # `example.org/a`, `index.html` and `wiki/a` may each be either. The likelier meaning is tried first.
    looks_like_host = re.match(r"[^/?#.][^/?#]*[.:]|localhost(/|$)", typed)
    meanings = [typed, *paths] if looks_like_host else [*paths, typed]
    for meaning in meanings:
        with suppress(UsageError):
            if reader.find(url := _completed(reader, meaning)):
                return url
    return _completed(reader, meanings[0])


def _completed(reader: Reader, typed: str) -> str:
    (seed,) = seeds.from_arguments([typed])
    return urls.without_tls(seed.url) if seed.guessed_https and not reader.find(seed.url) else seed.url
