"""Shortest paths within a spider's view, around what it sees as traps and forbidden pages."""

import numpy as np

from salticid.focus.colony.classifiers import Array
from salticid.lab.biospider.world import Kind, offsets

UNREACHABLE = 1e9
_BY_DETOUR = 0.01  # Of two paths with as many moves, the straighter is the shorter.


class Paths:
    def __init__(self, vision: int) -> None:
        cells = offsets(vision)
        apart = cells[:, None] - cells
        self._adjacent = (np.abs(apart).max(axis=2) <= 1).astype(np.float32)
        self._longest = vision - 1
        self.steps = np.flatnonzero(np.abs(cells).max(axis=1) == 1)  # The eight cells that one move reaches.
        self._starts = np.eye(len(cells), dtype=np.float32)[self.steps]
        straight = np.hypot(*cells[self.steps].T)[:, None] + np.hypot(*apart[self.steps].T).T
        self._detours = _BY_DETOUR * straight
        self._is_open = np.array([kind not in (Kind.TRAP, Kind.FORBIDDEN) for kind in Kind], np.float32)

    def lengths(self, views: Array) -> Array:
        """The moves to each cell in view, by spider, first step and cell. The cell itself may be of any kind."""
        is_open = self._is_open.take(views).repeat(len(self.steps), axis=0)
        reached = np.tile(self._starts, (len(views), 1))
        rounds = reached.copy()  # In how many of the rounds each cell was among those reached.
        for _ in range(self._longest - 1):
            reached = np.minimum(1, reached + (reached * is_open) @ self._adjacent)
            rounds += reached
        rounds = rounds.reshape(len(views), *self._starts.shape)
        return np.where(rounds, self._longest + 1 - rounds + self._detours, UNREACHABLE)
