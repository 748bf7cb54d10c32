"""The stored answers for one URL, and the choice among them."""

import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from salticid.store import history, queries
from salticid.store.archive import Place
from salticid.store.reader import Reader
from salticid.web import urls

_GONE = (404, 410)
_DETOUR = 60.0  # Seconds. A redirect that the page itself follows so soon only set a cookie, and would go round.


class Memento(NamedTuple):
    url: str
    at: float
    status: int
    response: Place
    rendering: Place | None  # What a browser made of it.
    has_failed: bool  # An overloaded server, a challenge or a broken transfer: no state of the page.


def of(reader: Reader, url: str) -> list[Memento]:
    """Oldest first. Failures count only if there is nothing else."""
    found = sorted(_answers(reader, url), key=lambda memento: memento.at)
    sound = [memento for memento in found if not memento.has_failed] or found
    return [one for one, after in zip(sound, [*sound[1:], None], strict=False) if not _is_detour(one, after)]


def nearest(mementos: Sequence[Memento], moment: float) -> Memento:
    return min(mementos, key=lambda memento: abs(memento.at - moment))


def at_second(mementos: Sequence[Memento], second: float) -> Memento:
    """For a date in a header, which has no fractions: the nearest, and of those in one second the last."""
    second = min(second, mementos[-1].at)
    return min(reversed(mementos), key=lambda memento: abs(int(memento.at) - second))


def _answers(reader: Reader, url: str) -> Iterator[Memento]:
    moments = history.moments_of(reader, url)
    times = [moment.at for moment in moments]
    for _, at, status, error, place in queries.responses_to(reader, urls.without_route(url)):
        current = moments[index - 1] if (index := bisect.bisect_right(times, at)) else None
        is_version = current is not None and current.at == at
        if urls.route(url) and not is_version:  # All of an application's routes ask for the same URL.
            continue
        version = current.version if current and status < 300 else None
        rendering = version.place if version and "rendered" in version.flags else None
        has_failed = not is_version and status not in _GONE and (error is not None or status >= 400)
        yield Memento(url, at, status, place, rendering, has_failed)


def _is_detour(memento: Memento, following: Memento | None) -> bool:
    if following is None or following.at - memento.at > _DETOUR:
        return False
    return 300 <= memento.status < 400 and following.status < 300
