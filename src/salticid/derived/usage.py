"""The uses that a site allows for each stored page, from its headers and from robots.txt as it then stood.

They are those of the version's last fetch, so a refresh learns of a new refusal though the page has not changed.
"""

import math
import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache, lru_cache

from salticid.errors import FetchError
from salticid.store import queries
from salticid.store.archive import Unreadable
from salticid.store.queries import Response
from salticid.store.reader import Reader, Version
from salticid.web import compression, robots, urls, usage
from salticid.web.robots import Robots

_CACHED = 1000  # Files.
_MOST_HOPS = 5
_LIFETIME = 24 * 3600  # Of a robots.txt. In an archive it may come after the pages that it was read for.
_NO_RULES = Robots()


class Usage:
    def __init__(self, reader: Reader, as_of: float | None = None) -> None:
        self._reader, self._as_of = reader, math.inf if as_of is None else as_of
        self._files = _RobotsHistory(reader)

    def of(self, version: Version, headers: Mapping[str, Sequence[str]]) -> dict[str, str]:
        """`headers` are the version's own, as `usage.in_headers` gives them."""
        at = version.fetched_at
        for check in queries.confirmations(self._reader, version, self._as_of):
            at = check.at
            with suppress(Unreadable):
                stated = usage.in_headers(check.place.read(at).values)
                headers = {**headers, **stated} if check.status == 304 else stated
        rules = self._files.rules(urls.origin(version.url), at)
        if not headers and not rules.preferences:
            return {}
        return usage.preferences(rules, urls.target(version.url), lambda name: headers.get(name, ()))


def verdicts(reader: Reader, as_of: float | None, uses: Sequence[str]) -> Iterator[tuple[Version, bool]]:
    """Each page, and whether its site refuses none of these uses."""
    from salticid.derived.texts import Texts

    stated = Usage(reader, as_of)
    with closing(Texts(reader)) as texts:
        for version, derived in texts.of(reader.versions(as_of)):
            found = stated.of(version, derived.fields()["_usage"])
            yield version, all(found.get(use) != "no" for use in uses)


def permission(reader: Reader, as_of: float | None, uses: Sequence[str]) -> Callable[[str], bool]:
    """A test of whether the page at a URL may be put to these uses. One that a running crawl adds later may not."""
    permitted = cache(lambda: {version.url for version, may in verdicts(reader, as_of, uses) if may})
    return lambda url: not uses or url in permitted()


def refusing_hosts(reader: Reader) -> dict[str, list[str]]:
    """For each use, the hosts that refuse it for some or all pages. It reads no page, so `status` stays quick."""
    files, found = _RobotsHistory(reader), defaultdict[str, set[str]](set)
    rules = [(origin, files.parse(body)) for origin, body in queries.robots_with_preferences(reader)]
    rules += [(origin, files.rules(origin, time.time())) for origin in queries.origins_with_imported_robots(reader)]
    for origin, file in rules:
        for use in usage.refused_anywhere(file):
            found[use].add(urls.host(origin + "/"))
    for host, flags in queries.refusal_flags(reader):
        for flag in flags.split():
            found[flag.removeprefix(usage.REFUSAL)].add(host)
    return {use: sorted(found[use]) for use in usage.USES if found[use]}


class _RobotsHistory:
    """Each origin's robots.txt at any time, read from the archive."""

    def __init__(self, reader: Reader) -> None:
        self._reader, token = reader, robots.token_of(reader.manifest.settings.user_agent)
        self.parse = lru_cache(_CACHED)(lambda body: robots.parse(body, token))
        self._answers = lru_cache(_CACHED)(self._load)
        self._rules_in = lru_cache(_CACHED)(self._read)
        self._loaded_at = time.time()

    def rules(self, origin: str, at: float) -> Robots:
        if at > self._loaded_at:  # A running crawl may have fetched one since.
            self._answers.cache_clear()
            self._loaded_at = time.time()
        answers = self._answers(origin + "/robots.txt")
        if not answers or answers[0].at > at + _LIFETIME:
            return _NO_RULES
        return self._rules_in(origin, answers[max(0, bisect_right(answers, at, key=lambda one: one.at) - 1)])

    def _load(self, url: str) -> list[Response]:
        """Oldest first, without the failures, during which the last file holds."""
        answers = (one for one in queries.responses_to(self._reader, url) if one.status not in (407, 429))
        return sorted((one for one in answers if one.status < 500), key=lambda one: one.at)

    def _read(self, origin: str, answer: Response) -> Robots:
        try:
            return self.parse(self._body(answer, _MOST_HOPS))
        except (Unreadable, FetchError):  # The crawl's own copy of the latest is the best that is left.
            return self.parse(queries.last_robots(self._reader, origin))

    def _body(self, answer: Response, hops: int) -> bytes:
        capture = answer.place.read(answer.at)
        if answer.status < 300:
            codings = capture.header("content-encoding")
            return compression.decompress(capture.body, codings, robots.SIZE_LIMIT, may_cut=True)
        is_followed = hops and answer.status < 400 and capture.values("location")
        target = urls.from_header(capture.values("location")[0], answer.url) if is_followed else None
        nearest = min(self._answers(target) if target else (), key=lambda one: abs(one.at - answer.at), default=None)
        return self._body(nearest, hops - 1) if nearest else b""
