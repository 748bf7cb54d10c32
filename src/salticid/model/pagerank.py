"""PageRank by power iteration, over nodes that are numbered from 0."""

from array import array
from collections.abc import Iterable

DAMPING = 0.85
_MOST_ROUNDS = 100
_SETTLED = 1e-6  # The share of all the rank that may still move in a round.


def page_rank(successors: Iterable[Iterable[int]], home: int | None = None) -> list[float]:
    """Each node's share of a random walk. A walker who gives up, or is stuck, goes to `home`, or else anywhere."""
    import numpy as np

    edges, ends = array("i"), [0]
    for found in successors:
        edges.extend(found)
        ends.append(len(edges))
    targets, degrees = np.array(edges, dtype=np.intp), np.diff(ends)
    count = len(degrees)
    if not count:
        return []
    restart = np.full(count, 1 / count) if home is None else np.eye(1, count, home)[0]
    share, rank = DAMPING / np.maximum(degrees, 1), restart
    for _ in range(_MOST_ROUNDS):
        passed = np.bincount(targets, np.repeat(rank * share, degrees), count)
        rank, before = passed + (1 - passed.sum()) * restart, rank
        if np.abs(rank - before).sum() < _SETTLED:
            break
    return list(map(float, rank))
