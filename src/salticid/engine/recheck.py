"""Finds out what it means that a response differs from the stored page, by making a few more requests.

- The same URL, asked for again, shows what is noise.
- Other pages of the host (controls) show an edit of the site's template, or an outage.
- Our own last requests show a trail of the pages that the visitor has seen.
- A made-up URL shows the site's not-found page.

Where a request fails or is not allowed, the difference stands as a change.
"""

import asyncio
from collections import OrderedDict, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto

from salticid.engine import response_errors
from salticid.engine.change_detection import Difference, difference, is_content, is_replaced
from salticid.engine.context import CrawlContext
from salticid.engine.scheduler import Host
from salticid.engine.side_requests import SideRequests
from salticid.engine.visit_trail import trail_of
from salticid.errors import FetchError
from salticid.extract.comparison import Noise, Piece, differences
from salticid.fetch.threads import in_thread
from salticid.model.page import Page
from salticid.model.visit import Kind, Visit
from salticid.policies.fingerprints import looks_of, without_echo
from salticid.policies.learner import is_sample, made_up_word
from salticid.web import cache_headers, urls

_SLOW_TO_COMPARE = 500_000  # Bytes.
# One of a few tips may come twice in a row, so a text that may be one gets more looks.
_LOOKS_AT_NEW_TEXT, _LOOKS_AT_NOISY_PLACE = 3, 8
_USELESS_LOOKS = 3  # In a row. After that, a run that must save requests only takes samples.
_CONTROLS_KEPT, _OUTAGES_KEPT, _HOSTS_KEPT = 12, 4, 100
_CONTROL_LIFE = 120  # Seconds.
_MOST_HOPS = 5
_UNDER_WAY = 2  # Visits that may have had their answer, and are not yet recorded.


class Verdict(Enum):
    SAME = auto()
    CHANGED = auto()
    GONE = auto()
    UNAVAILABLE = auto()  # Something else stands in for it, for now.


@dataclass
class _Evidence:
    """What this run has seen of one host."""

    template_noise: Noise = field(default_factory=Noise)
    trail: Noise = field(default_factory=Noise)
    examined: deque[str] = field(default_factory=lambda: deque(maxlen=_UNDER_WAY + 1))  # The last first.
    noisy_places: set[int] = field(default_factory=set)
    outages: list[tuple[set[int], Noise]] = field(default_factory=list)  # The pages that stood in for many.
    detours: set[str | None] = field(default_factory=set)  # Where many pages redirected to.
    answers: OrderedDict[str, tuple[float, Page | None]] = field(default_factory=OrderedDict)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Recheck:
    def __init__(self, context: CrawlContext, requests: SideRequests, may_ask: Callable[[], bool]) -> None:
        self._context, self._requests, self._may_ask = context, requests, may_ask
        self._all_text = any(plugin.compares_all_text for plugin in context.job.plugins)
        self._is_frugal = any(plugin.saves_requests for plugin in context.job.plugins)
        self._hosts: OrderedDict[str, _Evidence] = OrderedDict()

    def is_stand_in(self, host: Host, page: Page) -> bool:
        """Whether a response is one that this run has seen standing in for many pages."""
        if not (evidence := self._hosts.get(host.name)):
            return False
        if page.redirect:
            return _without_query(page.redirect) in evidence.detours
        try:
            return any(looks & looks_of(page, noise) for looks, noise in evidence.outages)
        except FetchError:
            return False

    async def of_page(self, host: Host, old: Page, new: Page, render: Callable[[Page], Awaitable[Page]]) -> Verdict:
        """`render` does to a response what was done to `new`."""
        evidence, noise = self._evidence(host), Noise()
        evidence.examined.appendleft(new.url)
        found = await self._difference(old, new, noise, evidence)
        if self._learn_trail(host, old, new, found):
            found = await self._difference(old, new, noise, evidence)
        if not found:
            return Verdict.SAME
        if self.is_stand_in(host, new):
            return Verdict.UNAVAILABLE
        if not found.in_content and await self._is_template_edit(host, old, found):
            return Verdict.SAME
        looks = 0
        while found and looks < self._looks_for(host, old, new, found) and (again := await self._ask(host, new.url)):
            looks += 1
            if again.status == 200 and not again.capture.error:
                self._learn(evidence, noise, new, await render(again))
                found = await self._difference(old, new, noise, evidence)
            if looks > 1 and _places(found.removed + found.added) <= noise.rules.keys():
                break  # They have been seen to vary, and that does not explain it.
        if looks and self._is_frugal:
            host.shard.remember("recheck", host.name, self._useless_looks(host) + 1 if found else 0)
        if not found:
            return Verdict.SAME
        if not found.in_content:
            return Verdict.SAME if await self._is_template_edit(host, old, found) else Verdict.CHANGED
        is_still_there = (
            self._is_frugal and old.title == new.title and 2 * len(new.text) > len(old.text)
        )  # As a list is.
        if is_still_there or not is_replaced(old, new):
            return Verdict.CHANGED
        return await self._of_replacement(host, old, new, noise)

    async def of_redirect(self, host: Host, old: Page, new: Page) -> Verdict:
        """Gone if it leads to a page. CHANGED if it leaves the crawl, so that nothing is known of its target."""
        if self.is_stand_in(host, new):
            return Verdict.UNAVAILABLE
        target: Page | None = new
        for _ in range(_MOST_HOPS):
            if target and target.redirect:
                visit = target.visit.redirected_to(target.redirect)
                if visit.url == new.url or not self._context.frontier.allows(host.shard, visit):
                    return Verdict.CHANGED
                answer = await self._control(host, visit.url)
                target = answer and Page(visit, answer.capture, answer.settings)
        if target is None or target.redirect:
            return Verdict.CHANGED
        where = _without_query(new.redirect)
        if target.status not in (404, 410) and response_errors.diagnose(target):
            self._evidence(host).detours.add(where)
            return Verdict.UNAVAILABLE
        controls = [
            _without_query(now.redirect) == where
            async for _, now in self._controls(host, old, spread=True)
            if now.url != where  # The home page cannot be expected to redirect to itself.
        ]
        if len(controls) < 2 or not all(controls):
            return Verdict.GONE
        self._evidence(host).detours.add(where)
        return Verdict.UNAVAILABLE

    async def _difference(self, old: Page, new: Page, noise: Noise, evidence: _Evidence) -> Difference:
        noise = noise.joined(evidence.trail) if evidence.trail.rules else noise

        def compare() -> Difference:
            found = difference(old, new, noise, self._all_text)
            if found.in_content or not found or not evidence.template_noise.rules:
                return found
            return difference(old, new, noise.joined(evidence.template_noise), self._all_text)

        return await in_thread(compare) if len(new.capture.body) > _SLOW_TO_COMPARE else compare()

    def _learn_trail(self, host: Host, old: Page, new: Page, found: Difference) -> bool:
        evidence = self._evidence(host)
        if self._all_text or not (found.removed or found.added):
            return False
        if evidence.template_noise.rules:  # That may hide a trail's links, and leave the signs between them.
            found = Difference(False, *map(tuple, differences(old.pieces, new.pieces, evidence.trail)))
        if not any(piece.is_address for piece in found.removed + found.added):
            return False
        then, now = (host.shard.revisits.asked_before(page.capture.fetched_at) for page in (old, new))
        trail = trail_of(found, (old, then), (new, list(dict.fromkeys([*evidence.examined, *now]))))
        evidence.trail = evidence.trail.joined(trail)
        return bool(trail.rules)

    def _looks_for(self, host: Host, old: Page, page: Page, found: Difference) -> int:
        """How many more times it is worth fetching a page, to see whether a difference is noise."""
        if not (found.removed or found.added) or cache_headers.age(page.capture.header, page.served_at):
            return 0  # No piece to watch, or a file that was last modified a while ago.
        places = _places(found.removed + found.added)
        is_noisy = places <= self._evidence(host).noisy_places
        if (
            not is_noisy
            and not (found.removed and found.added)
            and places <= _places(old.pieces) & _places(page.pieces)
        ):
            return 0  # One more paragraph like the others, or one fewer.
        if self._is_frugal and cache_headers.expiry(page.capture.header, page.capture.fetched_at):
            return 0  # It may be cached, so it does not change by itself.
        useless = self._useless_looks(host) - _USELESS_LOOKS if self._is_frugal else -1
        if useless >= 0 and not is_sample(f"{page.url}{page.served_at}", useless):
            return 0
        if self._is_frugal or not (found.removed and found.added):
            return 1
        if is_noisy:
            return _LOOKS_AT_NOISY_PLACE
        if page.visit.id in host.shard.revisits.announced:
            return 1
        before, after = ({word for piece in side for word in piece.text.split()} for side in found[1:])
        return _LOOKS_AT_NEW_TEXT if 2 * len(before & after) < len(after) - 1 else 1

    def _useless_looks(self, host: Host) -> int:
        return int(host.shard.recall("recheck", host.name).get(host.name, 0))

    def _learn(self, evidence: _Evidence, noise: Noise, page: Page, again: Page) -> None:
        try:
            if is_replaced(page, again) and page.title != again.title:
                return  # Another page altogether, such as a notice that we ask too often.
            noise.learn(page.pieces, again.pieces)
            noise.learn(without_echo(page), without_echo(again))
            varying, _ = differences(page.pieces, again.pieces, Noise())
        except FetchError:
            return
        evidence.noisy_places |= noise.rules.keys()
        in_content = {piece.place for piece in varying if is_content(page, piece)}
        evidence.template_noise = evidence.template_noise.joined(noise, without=in_content)

    async def _is_template_edit(self, host: Host, old: Page, found: Difference) -> bool:
        """Whether two other pages have changed in the same way."""
        noise, agreeing, disagreeing = self._evidence(host).template_noise, 0, 0
        removed, added = (set(noise.masked(side)) for side in found[1:])
        places = _places(removed | added)
        async for before, now in self._controls(host, old, spread=False):
            if now.status == 200:
                had, has = set(noise.masked(before.pieces)), set(noise.masked(now.pieces))
                edited = _places(had ^ has)
                agreeing += added <= has and removed.isdisjoint(has) and places <= edited
                disagreeing += bool(places & _places(has) - edited)
            if agreeing == 2 or disagreeing == 2:
                break
        return agreeing == 2

    async def _of_replacement(self, host: Host, old: Page, new: Page, noise: Noise) -> Verdict:
        evidence = self._evidence(host)
        noise = noise.joined(evidence.template_noise)
        looks = looks_of(new, noise)
        twins = [
            now.status == 200 and bool(looks & looks_of(now, noise))
            async for before, now in self._controls(host, old, spread=True)
            if before.text != old.text and looks.isdisjoint(looks_of(before, noise))
        ]
        folder = urls.folder(new.url)
        made_up = await self._control(host, folder + made_up_word(folder), Kind.PROBE)
        is_not_found = bool(made_up and made_up.status == 200 and looks & looks_of(made_up, noise))
        # Deleted pages are alike too, so then nearly every control must have gone with them.
        if sum(twins) >= (max(min(2, len(twins)), len(twins) - 1, 1) if is_not_found else 2):
            evidence.outages[_OUTAGES_KEPT:] = [(looks, noise)]
            return Verdict.UNAVAILABLE
        if is_not_found and new.visit.is_seed:  # Some sites give their home page for any address.
            return Verdict.CHANGED if twins else Verdict.UNAVAILABLE
        return Verdict.GONE if is_not_found else Verdict.CHANGED

    async def _controls(self, host: Host, old: Page, spread: bool) -> AsyncIterator[tuple[Page, Page]]:
        """Other stored pages, as they were when `old` was fetched and as they are now.

        Those that have just been asked for come first, since they cost nothing, unless they must be `spread` widely.
        """
        revisits = host.shard.revisits
        near, far = revisits.neighbours(old.url), revisits.spread(host.name)
        for url in dict.fromkeys([*far, *near] if spread else [*self._evidence(host).answers, *near, *far]):
            before = revisits.response_near(url, old.capture.fetched_at) if url != old.url else None
            if before and (now := await self._control(host, url)) and not now.capture.error:
                yield Page(now.visit, before, now.settings), now

    async def _control(self, host: Host, url: str, kind: Kind = Kind.PAGE) -> Page | None:
        """Many visits may want the same one, so its answer is kept for a while."""
        evidence = self._evidence(host)
        with self._context.scheduler.lending(host):
            await evidence.lock.acquire()
        try:
            at, answer = evidence.answers.pop(url, (None, None))
            if at is None or self._context.clock() - at > _CONTROL_LIFE:
                known = host.shard.queue.find(url)
                visit = known.visit if known else Visit(url, 1, kind=kind)
                is_allowed = (kind is Kind.PAGE and not known) or self._context.frontier.allows(host.shard, visit)
                at, answer = self._context.clock(), await self._ask(host, url) if is_allowed else None
            evidence.answers[url] = at, answer
            if len(evidence.answers) > _CONTROLS_KEPT:
                evidence.answers.popitem(last=False)
            return answer
        finally:
            evidence.lock.release()

    async def _ask(self, host: Host, url: str) -> Page | None:
        return await self._requests.look(host, url) if self._may_ask() else None

    def _evidence(self, host: Host) -> _Evidence:
        self._hosts.setdefault(host.name, _Evidence())
        self._hosts.move_to_end(host.name)
        if len(self._hosts) > _HOSTS_KEPT:
            self._hosts.popitem(last=False)
        return self._hosts[host.name]


def _places(pieces: Iterable[Piece]) -> set[int]:
    return {piece.place for piece in pieces}


def _without_query(url: str | None) -> str | None:
    return url and url.partition("?")[0]
