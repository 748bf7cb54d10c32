"""Show how an update of the index is going."""

from salticid.cli.meter import Meter
from salticid.search.index import ProgressListener


class Bar(Meter, ProgressListener):
    def progress(self, done: int, total: int) -> None:
        if total:
            self.show(f"Indexing: {done / total:.0%} of {total:,} pages")

    def finish(self) -> None:
        self.clear()
