"""A session that a site hands to any visitor. A link such as `?lang=fr` may change it on the server, unseen.

So after a request that looks like a switch, the seed's page is asked for again. If it no longer is what a new visitor
gets, the crawl goes on as that new visitor.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from salticid.engine.sessions import views
from salticid.engine.sessions.session import Session, SessionRequests, Verdict, seed_of
from salticid.model.page import Page
from salticid.model.visit import Visit
from salticid.store.shard import Shard
from salticid.web import urls
from salticid.web.actions.addresses import query_pairs
from salticid.web.cookies import Jar

_SWITCH = re.compile(r"^[a-z]{2}(?:[-_][a-z]{2,4})?$|lang|locale|curren|theme|mobile|desktop|dark|switch|toggle|^set")
_CHOICE = re.compile(r"[\w-]{0,16}")
_VALUES_CHECKED = 2  # Of each sign. One may be the site's default, which changes nothing.
_LIKELY_VALUES_CHECKED = 6  # Of a parameter that is named like a switch.
_MOST_SIGNS = 200


class Switches:
    """Which responses are worth a check. Each sign of a switch is checked a few times, or for good if it was one."""

    def __init__(self) -> None:
        self._checked: defaultdict[str, set[tuple[str, bool]]] = defaultdict(set)
        self._proven: set[str] = set()
        self.language: str | None = None  # The seed's.

    def suspects(self, page: Page) -> bool:
        signs = dict(self._signs(page))
        sets_cookie = bool(page.capture.values("set-cookie"))  # Then the request may have had no session to change.
        is_new = [self._note(sign, value, sets_cookie) for sign, value in signs.items()]
        return any(is_new) or not self._proven.isdisjoint(signs)

    def convict(self, page: Page) -> None:
        self._proven.update(sign for sign, _ in self._signs(page) if not sign.startswith("cookies"))

    def _note(self, sign: str, value: str, sets_cookie: bool) -> bool:
        if sign not in self._checked and len(self._checked) >= _MOST_SIGNS:
            return False
        values = self._checked[sign]
        most = _LIKELY_VALUES_CHECKED if sign.startswith("? ") and _SWITCH.search(sign[2:]) else _VALUES_CHECKED
        if (value, sets_cookie) in values or len({value, *(one for one, _ in values)}) > most:
            return False
        values.add((value, sets_cookie))
        return True

    def _signs(self, page: Page) -> Iterator[tuple[str, str]]:
        path = urls.path(page.url)
        segments = path.lower().split("/")
        is_tool = views.is_html(page) and "noindex" in page.directives  # A wiki has many, each with its parameters.
        for name, value in query_pairs(page.url):
            if _CHOICE.fullmatch(value) and (not is_tool or _SWITCH.search(name.lower()) or _SWITCH.search(value)):
                yield f"? {name.lower()}", value
        yield from ((f"/ {segment}", path) for segment in segments if len(segment) < 20 and _SWITCH.search(segment))
        if page.redirect and urls.path(page.redirect).rstrip("/") != path.rstrip("/"):
            yield f"redirect {segments[1]}", path
        if names := sorted(line.partition("=")[0] for line in page.capture.values("set-cookie")):
            yield f"cookies {names}", path
        if self.language is not None and (language := views.language(page)) not in ("", self.language):
            yield f"language {language}", page.url


class AnonymousSession(Session):
    waits_for_others = True

    def __init__(self, jar: Jar, requests: SessionRequests) -> None:
        super().__init__(is_stale=False)
        self._jar, self._requests, self._switches = jar, requests, Switches()
        self._expected: dict[str, views.View] = {}  # Of each seed's page, as far as it is steady.
        self._fresh = Jar()
        self._is_new = True

    def has_begun(self, url: str) -> bool:
        return not self._is_new or bool(self._jar.sessions(url))

    async def renew(self, shard: Shard, visit: Visit) -> None:
        self._jar.replace_sessions(visit.url, self._fresh)

    async def check(self, shard: Shard, page: Page) -> Verdict:
        is_first, self._is_new = self._is_new, False  # Its request may have chosen what the session began with.
        if self.is_stale:
            return Verdict.SWITCHED
        if page.visit.is_seed and not self._expected:
            if views.is_html(page):
                self._expected[page.url], self._switches.language = views.whole(page), views.language(page)
            return Verdict.SOUND
        is_suspect = self._switches.suspects(page) or (is_first and not self._expected)
        seed = is_suspect and (next(iter(self._expected), None) or seed_of(shard, page.visit))
        if not seed or not await self._is_switched(shard, seed):
            return Verdict.SOUND
        self._switches.convict(page)
        self.spoil()
        return Verdict.SWITCHED

    async def _is_switched(self, shard: Shard, seed: str) -> bool:
        page = await self._requests.view(shard, seed)
        now = views.whole(page)
        if page.capture.error or page.status >= 400 or self._expected.get(seed, frozenset({("", "")})) <= now:
            return False
        fresh = self._jar.copy(seed, with_sessions=False)
        first, second = [await self._requests.arrive(shard, seed, fresh) for _ in range(2)]
        if not views.is_html(second):
            return False
        one, other = views.whole(first), views.whole(second)
        steady = one & other if views.is_html(first) else other
        # A consent takes a banner away, or lets more be seen. A switch puts one thing in the place of another.
        is_switched = bool(steady - now and now - one - other) and not views.opens(second, page)
        if second.url == seed:
            self._expected[seed] = steady if is_switched else steady & now
        self._switches.language = views.language(second)
        if is_switched:
            self._fresh = fresh
        return is_switched and (second.url == seed or page.redirect is None)
