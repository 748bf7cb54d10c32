"""How much content a passage, or a box of them, holds."""

from collections.abc import Callable, Iterable
from itertools import accumulate

from salticid.content.layout import Box, Layout, Passage

LABEL_SIZE = 30  # Menus, buttons and captions are about this long, so a passage's first letters count for little.
LABEL_WEIGHT = 0.3
LINK_WEIGHT = 0.4


def weight(passage: Passage) -> float:
    size = passage.size if passage.is_link else passage.size - passage.linked
    worth = max(size - LABEL_SIZE, 0) + LABEL_WEIGHT * min(size, LABEL_SIZE)
    return LINK_WEIGHT * worth if passage.is_link else worth


def size(passage: Passage) -> float:
    return passage.size


class Tally:
    """A measure of some of a page's passages, which can be summed over any stretch in constant time."""

    def __init__(
        self, layout: Layout, passages: Iterable[Passage], measure: Callable[[Passage], float] = weight
    ) -> None:
        counted = set(passages)
        self._sums = [0.0, *accumulate(measure(each) if each in counted else 0.0 for each in layout.passages)]

    def __getitem__(self, box: Box) -> float:
        return self._sums[box.end] - self._sums[box.start]

    def between(self, first: Box, second: Box) -> float:
        return max(0.0, self._sums[second.start] - self._sums[first.end])
