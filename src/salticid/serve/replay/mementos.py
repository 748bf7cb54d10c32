"""Mementos (RFC 7089): the stored responses for one URL, the choice among them, and the typed links between them."""

import bisect
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from salticid.serve.replay.addresses import PLAIN, address, http_date, tail
from salticid.store import history, queries
from salticid.store.archive import Place
from salticid.store.reader import Reader
from salticid.web import urls

LINK_FORMAT = "application/link-format"
_GONE = (404, 410)
_DETOUR = 60.0  # Seconds. A redirect that is so soon followed by the page only set a cookie. Replayed, it would loop.


class Memento(NamedTuple):
    url: str
    at: float
    status: int
    response: Place
    rendering: Place | None  # What a browser made of it.
    has_failed: bool  # An overloaded server, a challenge or a broken transfer: no state of the page.


def of(reader: Reader, url: str) -> list[Memento]:
    """A URL's mementos, oldest first. Failures count only if there is nothing else."""
    found = sorted(_stored(reader, url), key=lambda memento: memento.at)
    sound = [memento for memento in found if not memento.has_failed] or found
    return [one for one, after in zip(sound, [*sound[1:], None], strict=False) if not _is_detour(one, after)]


def nearest(mementos: Sequence[Memento], moment: float) -> Memento:
    return min(mementos, key=lambda memento: abs(memento.at - moment))


def at_second(mementos: Sequence[Memento], second: float) -> Memento:
    """The nearest to an HTTP date, which has whole seconds. Of several in one second, the last."""
    second = min(second, mementos[-1].at)
    return min(reversed(mementos), key=lambda memento: abs(int(memento.at) - second))


def _stored(reader: Reader, url: str) -> Iterator[Memento]:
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


def original_link(url: str) -> str:
    return _link(url, rel="original")


def link_header(home: str, found: Sequence[Memento], chosen: Memento) -> str:
    """Links from one memento to its neighbours, the first and the last. `home` is the server's origin."""
    at = found.index(chosen)
    named = {"first": 0, "last": len(found) - 1, "prev": at - 1, "next": at + 1}
    shown = sorted({at, *named.values()}.intersection(range(len(found))))
    return ", ".join([*_common_links(home, found, "timemap"), *_memento_links(home, found, shown, named)])


def timemap(home: str, found: Sequence[Memento]) -> str:
    listed = _memento_links(home, found, range(len(found)), {"first": 0, "last": len(found) - 1})
    return ",\n".join([*_common_links(home, found, "self"), *listed]) + "\n"


def _common_links(home: str, found: Sequence[Memento], timemap_is: str) -> list[str]:
    url, span = found[0].url, {"from": http_date(found[0].at), "until": http_date(found[-1].at)}
    return [
        original_link(url),
        _link(f"{home}{PLAIN}timegate/{tail(url)}", rel="timegate"),
        _link(f"{home}{PLAIN}timemap/{tail(url)}", rel=timemap_is, type=LINK_FORMAT, **span),
    ]


def _memento_links(home: str, found: Sequence[Memento], shown: Iterable[int], named: dict[str, int]) -> Iterable[str]:
    for index in shown:
        memento, relations = found[index], [name for name in named if named[name] == index]
        target = home + address(memento.url, memento.at)
        yield _link(target, rel=" ".join([*relations, "memento"]), datetime=http_date(memento.at))


def _link(target: str, **attributes: str) -> str:
    escaped = quote(target, safe="%/:?#[]@!$&'()*+,;=|^{}`\\")
    return f"<{escaped}>" + "".join(f'; {name}="{value}"' for name, value in attributes.items())
