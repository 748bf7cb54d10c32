"""Sums a measure of passages over any box in constant time."""

from collections.abc import Callable, Iterable
from itertools import accumulate
from operator import attrgetter

from salticid.extract.layout import Box, Layout, Passage

Measure = Callable[[Passage], float]
weight: Measure = attrgetter("weight")
size: Measure = attrgetter("size")


class Tally:
    def __init__(self, layout: Layout, counted: Iterable[Passage], measure: Measure = weight) -> None:
        values = dict.fromkeys(layout.passages, 0.0)
        for passage in counted:
            values[passage] = measure(passage)
        self._sums = [0.0, *accumulate(values.values())]

    def __getitem__(self, box: Box) -> float:
        return self._sums[box.end] - self._sums[box.start]

    def between(self, first: Box, second: Box) -> float:
        return max(0.0, self._sums[second.start] - self._sums[first.end])
