"""The stored responses for one URL (Memento's word, RFC 7089), and the choice of the one that goes with a page."""

import bisect
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from salticid.errors import FetchError
from salticid.model.page import Page
from salticid.model.reasons import FETCHED_AS, PART_OF
from salticid.model.settings import Settings
from salticid.model.visit import Visit
from salticid.store import history, queries, runs
from salticid.store.archive import Place, Unreadable
from salticid.store.reader import Reader, Version
from salticid.web import media, urls
from salticid.web.rewriter import File

_GONE = (404, 410)
_DETOUR = 60.0  # Seconds. A redirect that is so soon followed by the page only set a cookie. Replayed, it would loop.
_LARGE = 1 << 20  # Bytes. A file of this size is read in pieces.


class Stream(NamedTuple):
    """The body of a large file, such as a recording."""

    content_type: str
    size: int
    place: Place

    def pieces(self, start: int, stop: int) -> Iterator[bytes]:
        """A record is compressed as a whole, so all before `start` is read too. Raises `Unreadable`."""
        position = 0
        with self.place.open(0) as (_, body):
            for piece in body:
                if part := piece[max(0, start - position) : stop - position]:
                    yield part
                position += len(piece)
                if position >= stop and stop < self.size:  # The checksum is at the end.
                    return


class Memento(NamedTuple):
    url: str
    at: float
    status: int
    content_type: str  # As declared.
    response: Place
    rendering: Place | None  # What a browser made of it.
    has_failed: bool  # An overloaded server, a challenge or a broken transfer: no state of the page.
    is_page: bool

    @property
    def is_redirect(self) -> bool:
        return 300 <= self.status < 400

    def read(self, settings: Settings, as_it_came: bool = False) -> Page:
        """Raises `Unreadable`."""
        place = self.response if as_it_came or not self.rendering else self.rendering
        return Page(Visit(self.url), place.read(self.at), settings)

    def stream(self) -> Stream | None:
        """None if it is small, or has to be decoded or parsed. Raises `Unreadable`."""
        if media.is_text(self.content_type):
            return None
        with self.response.open(self.at) as (capture, body):
            if capture.size < _LARGE or capture.header("content-encoding") not in ("", "identity"):
                return None
            head = b""
            while len(head) < media.HEAD_SIZE:
                head += next(body)
        kind = media.sniff(self.content_type, head, self.url)
        is_read = media.is_text(kind) or kind in (media.ZIP, *media.DOCUMENTS)
        return None if is_read else Stream(kind, capture.size, self.response)


def of(reader: Reader, url: str) -> list[Memento]:
    """A URL's mementos, oldest first. Failures count only if there is nothing else."""
    found = _stored(reader, url)
    sound = [memento for memento in found if not memento.has_failed] or found
    return [one for one, after in zip(sound, [*sound[1:], None], strict=False) if not _is_detour(one, after)]


def nearest(mementos: Sequence[Memento], moment: float) -> Memento:
    return min(mementos, key=lambda memento: abs(memento.at - moment))


def resource(reader: Reader, url: str, moment: float) -> Memento | None:
    """The copy of an asset or a frame that goes with a page fetched at `moment`. None if it is missing.

    That is the nearest from the page's own run, else the last before it, else the first after. Errors, and redirects
    that end in one, never count. The result is where the redirects end, so resolve a style sheet's references against
    its `url`, and ask for them with the page's `moment`.
    """
    return _resource(reader, url, moment, set())


def small_asset(reader: Reader, moment: float, url: str) -> File | None:
    """`resource`, read, if it is fit to be copied into a page."""
    found = resource(reader, url, moment)
    with suppress(Unreadable, FetchError):
        if found and not found.stream():
            page = found.read(reader.manifest.settings)
            if page.markup is None:
                return File(page.content_type, page.body)
    return None


def stored_under(reader: Reader, url: str) -> str | None:
    """For a link that was not followed, the address with the same content: without its tracking tag, say."""
    entry = reader.find(url)
    for start in (FETCHED_AS, PART_OF):
        if entry and entry.detail.startswith(start):
            return entry.detail.removeprefix(start)
    return urls.without_route(url) if urls.route(url) else None


def target(reader: Reader, memento: Memento) -> str | None:
    """Where it redirects, if it does."""
    with suppress(Unreadable):
        return memento.read(reader.manifest.settings).redirect if memento.is_redirect else None
    return None


def last_fetched(reader: Reader, version: Version, as_of: float | None = None) -> float:
    """When a page was last found to be as it is. Its resources of that time are its latest."""
    checks = queries.confirmations(reader, version, math.inf if as_of is None else as_of)
    return checks[-1].at if checks else version.fetched_at


def _resource(reader: Reader, url: str, moment: float, tried: set[str]) -> Memento | None:
    if url in tried or len(tried) > urls.MOST_REDIRECTS:
        return None
    tried.add(url)
    found = [memento for memento in _stored(reader, url) or _without_route(reader, url) if memento.status < 400]
    stand_in = None
    for memento in _by_preference(reader, found, moment):
        copy: Memento | None = memento
        if memento.is_redirect:
            onward = target(reader, memento)
            copy = _resource(reader, onward, moment, tried) if onward else None
        if len(found) > 1 and memento is not found[-1] and not memento.response.seems_intact():
            continue  # It has been fetched again.
        # A deleted picture is often answered with a page, or a redirect to one.
        if copy and not copy.has_failed and not media.is_html(copy.content_type):
            return copy
        if copy and (not stand_in or stand_in.has_failed > copy.has_failed):
            stand_in = copy
    return stand_in


def _without_route(reader: Reader, url: str) -> list[Memento]:
    """A frame may name a route of an application that was only stored as a whole."""
    return _stored(reader, urls.without_route(url)) if urls.route(url) else []


def _by_preference(reader: Reader, found: list[Memento], moment: float) -> list[Memento]:
    if len(found) < 2:
        return found
    start, end = runs.around(reader, moment)
    return sorted(found, key=lambda one: (one.at >= end, one.at < start, abs(one.at - moment)))


def _stored(reader: Reader, url: str) -> list[Memento]:
    return sorted(_answers(reader, url), key=lambda memento: memento.at)


def _answers(reader: Reader, url: str) -> Iterator[Memento]:
    moments = history.moments_of(reader, url)
    times = [moment.at for moment in moments]
    for _, at, status, error, place, content_type in queries.responses_to(reader, urls.without_route(url)):
        current = moments[index - 1] if (index := bisect.bisect_right(times, at)) else None
        is_version = current is not None and current.at == at
        if urls.route(url) and not is_version:  # All of an application's routes ask for the same URL.
            continue
        version = current.version if current and status < 300 else None
        rendering = version.place if version and "rendered" in version.flags else None
        has_failed = not is_version and status not in _GONE and (error is not None or status >= 400)
        yield Memento(url, at, status, content_type, place, rendering, has_failed, version is not None)


def _is_detour(memento: Memento, following: Memento | None) -> bool:
    if following is None or following.at - memento.at > _DETOUR:
        return False
    return memento.is_redirect and following.status < 300
