"""The progress of an update of the search index. Apart from `meter`, since the index imports NumPy."""

from salticid.cli.meter import Meter
from salticid.search.index import ProgressListener


class Bar(Meter, ProgressListener):
    def progress(self, done: int, total: int) -> None:
        if total:
            self.show(f"Indexing: {done / total:.0%} of {total:,} pages")

    def embedding(self, done: int, total: int) -> None:
        self.show(f"Embedding: {done / total:.0%} of {total:,} texts")

    def finish(self) -> None:
        self.clear()
