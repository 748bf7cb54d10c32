"""One run, from its first epoch to its last or to the death of its last spider, and what is kept of it."""

import math
from typing import Any, NamedTuple

import numpy as np

from salticid.lab.biospider import indicators
from salticid.lab.biospider.ecosystem import TALLIES, Ecosystem
from salticid.lab.biospider.indicators import Readings
from salticid.lab.biospider.settings import Setup

_WINDOWS = 20
_MOST_FRAMES, _MOST_SIGHTINGS = 5000, 100_000  # The second is of one spider in one frame.


class Run(NamedTuple):
    setup: Setup
    epochs: int  # That it lasted.
    overall: Readings
    windows: dict[int, Readings]  # By the epoch that ends each.
    spiders: list[dict[str, Any]]
    film: dict[str, Any] | None


class Camera:
    """Records the replay. A frame has its epoch, the changed cells' kinds, and each spider's id, cell and energy."""

    def __init__(self, setup: Setup) -> None:
        self.stride = math.ceil(setup.epochs / min(_MOST_FRAMES, _MOST_SIGHTINGS / setup.max_spiders))
        self._pages = np.zeros(setup.cells(1), np.int8)
        self._sizes = {name: getattr(setup, name) for name in ("width", "height", "vision", "max_energy")}
        self._frames: list[Any] = []

    def shoot(self, ecosystem: Ecosystem) -> None:
        pages, living = ecosystem.world.pages, ecosystem.living
        changed = np.flatnonzero(pages != self._pages)
        changes = np.column_stack([changed, pages[changed]])
        spiders = np.column_stack([living["id"], living["cell"], np.ceil(living["energy"]).astype(int)])
        self._frames.append([ecosystem.epoch, changes.ravel().tolist(), spiders.ravel().tolist()])
        self._pages = pages.copy()

    def film(self) -> dict[str, Any]:
        """The recording, as replay.js reads it."""
        return {**self._sizes, "frames": self._frames}


def run(setup: Setup, filmed: bool = False) -> Run:
    ecosystem, camera = Ecosystem(setup), Camera(setup) if filmed else None
    windows, surroundings, before = {}, [], dict.fromkeys(TALLIES, 0.0)
    ends = {math.ceil(setup.epochs * (number + 1) / _WINDOWS) for number in range(_WINDOWS)}
    if camera:
        camera.shoot(ecosystem)
    for end in sorted(ends):
        while ecosystem.epoch < end and len(ecosystem.living):
            ecosystem.advance()
            if camera and (ecosystem.epoch % camera.stride == 0 or not len(ecosystem.living)):
                camera.shoot(ecosystem)
        everyone = np.concatenate([ecosystem.dead, ecosystem.living])
        tallies = indicators.totals(everyone)
        surroundings.append(indicators.of_environment(ecosystem))
        windows[end] = indicators.of_moves({name: tallies[name] - before[name] for name in TALLIES}) | surroundings[-1]
        before = tallies
        if not len(ecosystem.living):
            break
    usual = {name: math.fsum(each[name] for each in surroundings) / len(surroundings) for name in surroundings[0]}
    overall = indicators.of_moves(tallies) | usual | {name: tallies[name] for name in ("moves", "found", "traps")}
    lives = [_life(spider) for spider in np.sort(everyone, order="id")]
    return Run(setup, ecosystem.epoch, overall, windows, lives, camera.film() if camera else None)


def _life(spider: np.void) -> dict[str, Any]:
    facts = {name: int(spider[name]) for name in ("id", "parent", "born", "moves", "found", "traps", "offspring")}
    readings = indicators.of_moves({name: float(spider[name]) for name in TALLIES})
    return {**facts, "alive": bool(spider["energy"] > 0), "dispersal": float(spider["dispersal"]), **readings}
