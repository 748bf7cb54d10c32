"""The grid of pages. Cells are numbered row by row, and the edges join, since the web has none."""

from enum import IntEnum

import numpy as np

from salticid.focus.colony.classifiers import Array
from salticid.lab.biospider.settings import Setup

_LEAST_VALUE = 0.01  # Of the mean. The Gaussian is cut off here, so that content never costs energy.
UNREACHABLE = 1e9
_BY_DETOUR = 0.01  # Of two paths with as many moves, the straighter is the shorter.


class Kind(IntEnum):
    """The kinds of cell, as in the paper's Table 1."""

    VACANT = 0
    CONTENT = 1
    TRAP = 2
    FORBIDDEN = 3
    SPIDER = 4


def offsets(vision: int) -> Array:
    """The row and column of each cell in view, from the spider."""
    span = range(-(vision // 2), vision // 2 + 1)
    return np.array([(row, column) for row in span for column in span if row or column])


class World:
    def __init__(self, setup: Setup, rng: np.random.Generator) -> None:
        self._setup, self._rng = setup, rng
        self._rows, self._columns = np.divmod(np.arange(setup.cells(1)), setup.width)
        down, right = offsets(setup.vision).T
        rows, columns = (self._rows[:, None] + down) % setup.height, (self._columns[:, None] + right) % setup.width
        self.links = rows * setup.width + columns  # For each cell, those in view.
        self.pages = np.zeros(setup.cells(1), np.int8)  # The kind of each cell, whoever stands on it.
        self.values = np.zeros(setup.cells(1))
        self._misreadings = np.linspace(1 - setup.vision_error, 1, len(Kind))  # Where each shift of kind begins.
        nobody = np.arange(0)
        self.pages[self.vacant(nobody, setup.cells(setup.traps))] = Kind.TRAP
        self.pages[self.vacant(nobody, setup.cells(setup.forbidden))] = Kind.FORBIDDEN
        for cell in self.vacant(nobody, setup.cells(setup.content)):
            self._publish(cell)

    def shown(self, spiders: Array) -> Array:
        """The kind of each cell, with spiders on those given."""
        kinds = self.pages.copy()
        kinds[spiders] = int(Kind.SPIDER)  # NumPy is slow to convert an enum.
        return kinds

    def vacant(self, spiders: Array, count: int) -> Array:
        return self._rng.choice(np.flatnonzero(self.shown(spiders) == 0), count, replace=False)

    def look(self, spiders: Array) -> Array:
        """Each spider's vision vector. A cell that is misread is seen as any other kind."""
        views = self.shown(spiders).take(self.links.take(spiders, axis=0))
        return np.asarray((views + self._misreadings.searchsorted(self._rng.random(views.shape), "right")) % len(Kind))

    def harvest(self, spiders: Array) -> Array:
        """The energy that each finds on its cell. For each page that is taken, a new one appears elsewhere."""
        values = self.values[spiders]
        occupied = spiders.tolist()
        for taken in spiders[values > 0].tolist():
            self.pages[taken] = self.values[taken] = 0
            while (cell := int(self._rng.random() * len(self.pages))) in occupied or self.pages[cell]:
                pass
            self._publish(cell)
        return values

    def settle(self, spiders: Array, parent: int, distance: float) -> int:
        """A vacant cell that is as nearly as can be that far from the parent's."""
        vacant = np.flatnonzero(self.shown(spiders) == 0)
        misses = np.abs(self.distances(parent, vacant) - distance)
        return int(self._rng.choice(vacant[misses == misses.min()]))

    def distances(self, start: int, cells: Array) -> Array:
        """The distance to each cell in moves, were nothing in the way."""
        down, right = np.abs(self._rows[cells] - self._rows[start]), np.abs(self._columns[cells] - self._columns[start])
        down, right = np.minimum(down, self._setup.height - down), np.minimum(right, self._setup.width - right)
        return np.asarray(np.maximum(down, right))

    def _publish(self, cell: int) -> None:
        mean, spread = self._setup.content_value, self._setup.content_spread
        self.pages[cell] = int(Kind.CONTENT)
        self.values[cell] = max(self._rng.normal(mean, spread), _LEAST_VALUE * mean)


class Paths:
    """Shortest paths within a spider's view, around what it sees as traps and forbidden pages."""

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
