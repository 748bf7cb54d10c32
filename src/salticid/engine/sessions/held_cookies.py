"""Tries the cookies that the jar holds back, on pages that may need them.

A link can set a cookie that changes every other page, as `?lang=fr` does, so the jar sends none with a plain value
unless it came with the seed. But such a cookie may also be a consent that the site asks for. So a response that may be
a wall is asked for again with it. It is then sent to all pages if that leaves the seed's page as it is.
"""

from collections import Counter, OrderedDict

from salticid.engine.context import CrawlContext
from salticid.engine.sessions import views
from salticid.engine.sessions.session import SessionRequests, seed_of
from salticid.model.capture import Request
from salticid.model.page import Page
from salticid.model.visit import Kind
from salticid.store.shard import Shard
from salticid.web import urls
from salticid.web.cookies import Jar, Offer, Snapshot

_MOST_OFFERS = 3  # That one page is tried with.
_FRUITLESS = 2  # Tries of the same cookies on the same kind of response.
_NEIGHBOURS = 10  # Queued URLs among which one is chosen for a comparison.
_REMEMBERED = 20_000


class HeldCookies:
    def __init__(self, context: CrawlContext, requests: SessionRequests) -> None:
        self._fetcher, self._frontier, self._requests = context.fetcher, context.frontier, requests
        self._job = context.job
        self._fruitless: Counter[tuple[str, frozenset[str], str]] = Counter()
        self._texts: OrderedDict[int, str] = OrderedDict()  # The address that first gave each, by its hash.

    async def try_on(self, shard: Shard, page: Page, request: Request, then: Snapshot) -> Page:
        """The page, or a better one that some cookies bring.

        A trial adds them to those that the page was asked with `then`, so that no others can be what opens it.
        """
        jar, visit = self._fetcher.jar(page.url), page.visit
        held = dict.fromkeys([*jar.held(page.url), *then.offers])
        offers = [offer for offer in held if offer.source != page.url or views.is_refusal(page)]
        if visit.kind not in (Kind.PAGE, Kind.ASSET) or visit.is_check or not offers:
            return page
        is_repeated = self._is_repeated(page)
        suspicion = _suspicion(page, is_repeated)
        if len(self._fruitless) > _REMEMBERED:
            self._fruitless.clear()
        keyed = (
            (offer, (urls.host(page.url), offer.names, suspicion or "linked"))
            for offer in [
                *sorted(offers, key=lambda one: (one.source != visit.source, not one.openings)),
                *_all(offers),
            ]
            if suspicion or offer.openings or offer.source == visit.source
        )
        for offer, key in [pair for pair in keyed if self._fruitless[pair[1]] < _FRUITLESS][:_MOST_OFFERS]:
            base = jar.snapshot(page.url) if offer.source == page.url else then  # Its own may come with a session.
            trial = jar.rewound(page.url, base, offer.cookies)
            other = await self._requests.exchange(shard, visit, request._replace(jar=trial))
            if not views.opens(page, other, is_repeated) and views.opens(page, other, is_repeated=True):
                is_repeated = await self._stands_for_another(shard, page, jar.rewound(page.url, then))
            if views.opens(page, other, is_repeated):
                self._requests.discard(shard, page.capture)
                self._fruitless[key] = -_FRUITLESS
                offer.openings += 1
                if offer.openings == 1 and await self._is_harmless(shard, page, jar.rewound(page.url, base), trial):
                    jar.adopt(offer, trial)
                return other
            self._requests.discard(shard, other.capture)
            self._fruitless[key] += 1
        return page

    def _is_repeated(self, page: Page) -> bool:
        if not views.is_html(page):
            return False
        first = self._texts.setdefault(hash((urls.host(page.url), page.visible_text)), page.url)
        if len(self._texts) > _REMEMBERED:
            self._texts.popitem(last=False)
        return urls.path(first) != urls.path(page.url)

    async def _stands_for_another(self, shard: Shard, page: Page, control: Jar) -> bool:
        """Whether a queued URL gives the same text, which tells a wall from a page that has two versions.

        One that was found beside the page is the likeliest to be behind the same wall. It may also be a switch, so
        it gets an anonymous session of its own.
        """
        control = control.copy(page.url, with_sessions=self._job.signs_in_at(page.url))
        queued = shard.queue.best(urls.host(page.url), _NEIGHBOURS)
        for visit in sorted(queued, key=lambda visit: visit.source != page.visit.source):
            if urls.path(visit.url) != urls.path(page.url) and self._frontier.allows(shard, visit):
                other = await self._requests.arrive(shard, visit.url, control)
                return views.is_html(other) and other.visible_text == page.visible_text
        return False

    async def _is_harmless(self, shard: Shard, page: Page, control: Jar, trial: Jar) -> bool:
        """Whether the cookies only add to the seed's page or take from it, as they do with a banner."""
        if (seed := seed_of(shard, page.visit)) in (None, page.url):
            return True
        assert seed
        without = await self._requests.view(shard, seed, control)
        with_them = await self._requests.view(shard, seed, trial)
        before, after = views.whole(without), views.whole(with_them)
        return before <= after or after <= before or views.opens(without, with_them)


def _suspicion(page: Page, is_repeated: bool) -> str | None:
    """The kind of wall that a response may be."""
    if page.redirect:
        is_respelled = page.redirect != page.url and _spelling(page.redirect) == _spelling(page.url)
        return None if is_respelled else urls.path(page.redirect)
    if views.is_refusal(page):
        return f"{page.status} {urls.folder(page.url) if page.status != 404 else ''}"
    if is_repeated:
        return f"repeated {page.title}"
    return "notice" if views.is_notice(page) else None


def _spelling(url: str) -> str:
    return urls.target(url).lower().replace("/", "")


def _all(offers: list[Offer]) -> list[Offer]:
    """As one, since a page may need several."""
    is_mixed = len({offer.names for offer in offers}) > 1
    return [Offer("", [cookie for offer in reversed(offers) for cookie in offer.cookies])] if is_mixed else []
