"""What every endpoint is given: the folder, its runs and its indexes."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from salticid.api.site import Site
from salticid.serve import labels
from salticid.serve.catalogs import Catalog
from salticid.serve.indexes import Indexes
from salticid.serve.runs import Runs
from salticid.store import disk, folder
from salticid.store.reader import Reader
from salticid.store.reader_pool import ReaderPool

Answer = TypeVar("Answer", bound=dict[str, Any])


class Context:
    def __init__(self, root: Path, model: str | None = None) -> None:
        self.root, self.model, self.indexer = root, model, Indexes(root, model)
        self.runs = Runs(root, words=labels.for_request(()))  # The page shows their messages, whoever starts them.
        self._readers = ReaderPool(root)

    def close(self) -> None:
        self.runs.close()
        self.indexer.close()
        self._readers.close()

    @property
    def is_crawl(self) -> bool:
        return (self.root / folder.MANIFEST).exists()

    @property
    def site(self) -> Site:
        return Site(self.root)

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        with disk.plain_errors(self.root), self._readers.lend() as reader:
            yield reader

    def from_catalog(self, catalog: Catalog, ask: Callable[[sqlite3.Connection, Reader], Answer]) -> Answer:
        """Call `ask` with a catalog, and add `is_current` to its answer. A damaged catalog is built again."""

        def attempt() -> Answer:
            is_current = self.indexer.is_current(catalog.name, reader)
            with closing(catalog.cache(reader, self.indexer.home).read()) as db:
                answer = ask(db, reader)
            answer["is_current"] = is_current
            return answer

        with self.reading() as reader:
            try:
                return attempt()
            except sqlite3.DatabaseError:
                self.indexer.discard(catalog.name)
                return attempt()
