"""The policy of `map`: it reads a site's listings, and fetches only enough pages to tell whether they are complete.

The samples are a few listed pages, for their links, and then a few of the links that no listing has. Those are often
dead, machinery, or indexes of the listed pages, so only fetching them shows whether the listings lack content.
"""

import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable

from salticid.model.page import Page
from salticid.model.policy import Decision, Offer, Park, Policy
from salticid.model.visit import Kind, Referral, Visit
from salticid.web import llms_txt, sitemaps, url_shapes, urls
from salticid.web.login_forms import LOGIN

UNSAMPLED = "unsampled"

_LISTED_SAMPLES, _UNLISTED_SAMPLES = 5, 9
_BUDGET = 22  # Requests to a site, listings included, after which only the fewest samples are taken.
_MOST_TRIES = 100  # A sample that robots.txt forbids costs no request, but choosing it takes time.
_INDEX = 3  # Links to listed pages, beyond the seed's, that make a page an index of them.
_TELLING = 3  # Missing pages that the seed does not link to. Then there is a part of the site that no listing knows.
_PLAINLY = 0.1  # Missing pages for each listed one.


class Survey(Policy):
    kinds = frozenset({Kind.PAGE, Kind.LISTING})

    def __init__(self) -> None:
        self.is_sampling = True  # If not, it only watches a crawl.
        self.listed: set[str] = set()  # By a sitemap or an llms.txt. A feed has only the latest pages.
        self.in_feeds: set[str] = set()
        self.doubtful: set[str] = set()  # Pages that brought nothing new.
        self.login_forms: set[str] = set()
        self.has_met_scripts = False
        self._listed_keys: set[str] = set()
        self._waiting: dict[str, dict[str, Visit]] = {}  # By site.
        self._chosen: set[str] = set()
        self._origins: set[str] = set()  # Those with a seed or a sample, whose robots.txt is therefore read.
        self._asked = Counter[tuple[str, bool]]()  # By site, and by whether they are listed.
        self._requests = Counter[str]()
        self._kinds = Counter[str]()
        self._seeds: set[str] = set()
        self._seed_links: set[str] = set()
        self._has_more: set[str] = set()  # Samples and feeds, whose own feeds and sequels are not worth a request.
        self._samples: dict[str, tuple[str | None, set[str]]] = {}  # The source and links of those with content.

    def judge(self, visit: Visit) -> Decision:
        if not self.is_sampling or visit.is_seed or visit.hops or visit.url in self._chosen:
            return None
        if visit.kind is Kind.LISTING:
            is_minor = visit.source in self._has_more and not llms_txt.is_named(visit.url)
            return Park(UNSAMPLED) if is_minor else None
        if visit.referral is not Referral.FORM:
            self._waiting.setdefault(urls.site(visit.url), {})[visit.url] = visit
        return Park(UNSAMPLED)

    def start(self, visit: Visit) -> None:
        self._requests[urls.site(visit.url)] += 1
        if visit.kind is Kind.PAGE:
            self._origins.add(urls.origin(visit.url))
            self._asked[urls.site(visit.url), self.is_listed(visit.url)] += not visit.is_seed

    def inspect(self, page: Page) -> None:
        if page.status != 200 or page.capture.error or page.visit.kind not in self.kinds or not _is_listing(page):
            return
        limit, kind = page.settings.max_sitemap_size, page.capture.header("content-type")
        for entry in sitemaps.parse(page.body, page.url, limit, kind):
            if entry.in_feed:
                self._has_more.add(page.url)
                self.in_feeds.add(entry.url)
            elif not entry.is_listing:
                self.listed.add(entry.url)
                self._listed_keys.update(map(address_key, (entry.url, *llms_txt.pages_of_twin(entry.url))))

    def see(self, page: Page) -> None:
        if page.doubtful:
            self.doubtful.add(page.url)
        if LOGIN.search(urls.target(page.url)) and page.has_password_field:
            self.login_forms.add(page.url)
        if not self.is_sampling:
            return
        self.has_met_scripts |= page.is_interactive
        if page.visit.is_seed:
            self._seeds.add(page.url)
            self._seed_links.update(page.links)
            return
        self._has_more.add(page.url)
        if not page.doubtful and "noindex" not in page.directives and page.outline.canonical() in (None, page.url):
            self._samples[page.url] = page.visit.source, set(page.links)

    def offers(self, is_drained: Callable[[str], bool]) -> Iterable[Offer]:
        """One sample at a time for each site, since each bears on the choice of the next."""
        if not self.is_sampling or not self.listed:
            return ()
        chosen = [one for site in self._waiting if is_drained(site) and (one := self._choose(site))]
        for visit in chosen:
            self._chosen.add(visit.url)
            self._origins.add(urls.origin(visit.url))
            self._kinds[_kind(visit.url)] += 1
            del self._waiting[urls.site(visit.url)][visit.url]
        return [Offer(visit) for visit in chosen]

    def _choose(self, site: str) -> Visit | None:
        waiting = self._waiting[site].values()
        if len(self._chosen) < _MOST_TRIES * len(self._waiting):
            for is_listed, most in ((True, _LISTED_SAMPLES), (False, _UNLISTED_SAMPLES)):
                asked = self._asked[site, is_listed]
                if asked < most and (asked < _TELLING or self._requests[site] < _BUDGET):
                    candidates = (visit for visit in waiting if self.is_listed(visit.url) == is_listed)
                    if best := min(candidates, key=self._order, default=None):
                        return best
        return next((visit for visit in waiting if urls.origin(visit.url) not in self._origins), None)

    def _order(self, visit: Visit) -> tuple[int, bool, int]:
        """Each kind of URL in turn. Of listed pages the hubs go first, and of the others those that lie deeper."""
        is_later = (visit.url in self._seed_links) != self.is_listed(visit.url)
        return self._kinds[_kind(visit.url)], is_later, zlib.crc32(urls.target(visit.url).encode())

    def is_listed(self, url: str) -> bool:
        return address_key(url) in self._listed_keys

    def lacks_pages(self, found: Collection[str], unfetched: Collection[str]) -> bool:
        """Whether the listings are plainly incomplete. `found` has the pages in the scope, fetched or not."""
        listed = sum(map(self.is_listed, found))
        missing = [url for url in found if url in self._samples and not self.is_listed(url) and not self._is_index(url)]
        if not listed or sum(self._samples[url][0] not in self._seeds for url in missing) >= _TELLING:
            return True
        tried = Counter(url_shapes.shape(url) for url in self._chosen if not self.is_listed(url))
        hits = Counter(map(url_shapes.shape, missing))
        shapes = (url_shapes.shape(url) for url in unfetched if not self.is_listed(url))
        expected = len(missing) + sum(hits[shape] / tried[shape] for shape in shapes if tried[shape])
        return expected >= _PLAINLY * listed

    def vouches_for(self, url: str) -> bool:
        """Whether a link that was not fetched is like the samples that had content, and like no other."""
        alike = [one for one in self._chosen if url_shapes.shape(one) == url_shapes.shape(url)]
        return bool(alike) and all(one in self._samples for one in alike)

    def _is_index(self, url: str) -> bool:
        return sum(map(self.is_listed, self._samples[url][1] - self._seed_links - self._seeds)) >= _INDEX


def _is_listing(page: Page) -> bool:
    if page.visit.kind is Kind.LISTING or sitemaps.looks_like_listing(page.body):
        return page.markup is None or sitemaps.looks_like_listing(page.body)
    is_named = llms_txt.is_named(page.url) or urls.path(page.url).endswith((".xml.gz", "sitemap.txt"))
    return is_named and page.markup is None


def _kind(url: str) -> str:
    """The shape of a URL. The same parameters make one kind, on whichever page they are."""
    return url_shapes.shape(url).rpartition("?")[2]


def address_key(url: str) -> str:
    """A listing often has another scheme than the links, or another form of a folder's address."""
    return url.partition("://")[2].removesuffix("index.html").rstrip("/")
