"""How often each page changes.

Visits tell little, so each estimate leans on a broader one: a page's last weeks on its last year, that on the pages
of its shape, and those on its host.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from salticid.refresher.round import DAY, ChangeHistory

Floats = NDArray[np.float64]
Groups = NDArray[np.intp]

_USUAL_RATE = 1 / (60 * DAY)
_LONG_MEMORY, _SHORT_MEMORY = 365 * DAY, 30 * DAY
# How many changes the broader estimate counts as.
_OF_USUAL, _OF_HOST, _OF_SHAPE, _OF_LONG_RUN = 1.0, 2.0, 0.5, 2.0
_OLDEST = 365 * DAY


def rates(pages: NDArray[Any], hosts: Groups, shapes: Groups, quiet: Floats | float = 0.0) -> Floats:
    """Changes a second. `quiet` is the time since each page's last visit, where it is known not to have changed."""
    changes, seconds = pages["changes"], pages["seconds"] + quiet
    host_changes, host_seconds = (np.bincount(hosts, column) for column in (changes, seconds))
    # A host that is seen to change by the minute is not held to what is usual for months.
    is_seen = (host_changes > 0) & (host_seconds > 0)
    usual = np.maximum(_USUAL_RATE, np.where(is_seen, host_changes / (host_seconds + ~is_seen) / 3, 0))
    rate = _lean(host_changes, host_seconds, usual, _OF_USUAL)[hosts]
    rate = _lean(np.bincount(shapes, changes)[shapes], np.bincount(shapes, seconds)[shapes], rate, _OF_HOST)
    return _lean(
        pages["recent_changes"],
        pages["recent_seconds"] + np.minimum(quiet, _SHORT_MEMORY),
        _lean(changes, seconds, rate, _OF_SHAPE),
        _OF_LONG_RUN,
    )


def _lean(changes: NDArray[Any], seconds: NDArray[Any], broader: Any, pull: float) -> Floats:
    return (changes + pull) / (seconds + pull / broader)  # type: ignore[no-any-return]


def watched(outlook: ChangeHistory, seconds: float, changes: float) -> ChangeHistory:
    """With one more stretch of time, and the changes in it."""
    slow, fast = math.exp(-seconds / _LONG_MEMORY), math.exp(-seconds / _SHORT_MEMORY)
    recent = -math.expm1(-seconds / _SHORT_MEMORY) * _SHORT_MEMORY
    return outlook._replace(
        changes=outlook.changes * slow + changes,
        seconds=outlook.seconds * slow + seconds,
        recent_changes=outlook.recent_changes * fast + changes * (recent / seconds if seconds else 1),
        recent_seconds=outlook.recent_seconds * fast + recent,
    )


def changes_behind(expected: float) -> float:
    """A visit finds one change however many there were. This is how many there probably were."""
    return min(expected / -math.expm1(-expected), 5.0) if expected > 0 else 1.0


def last_modified(outlook: ChangeHistory, age: float) -> ChangeHistory:
    """For a page with no history but that date: one change, and quiet ever since."""
    return watched(watched(outlook, 0, 0.5), min(age, _OLDEST), 0)
