"""A dictionary of bounded size, for what a crawl can work out again or do without."""

from collections import OrderedDict
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

MOST_SITES = 1000  # That a worker holds in memory. What it knows of the others is on disk.


class Recent(OrderedDict[K, V]):
    """Forgets the key that was set longest ago."""

    def __init__(self, most: int | None = None) -> None:
        super().__init__()
        self._most = most or MOST_SITES

    def __setitem__(self, key: K, value: V) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > self._most:
            self.popitem(last=False)
