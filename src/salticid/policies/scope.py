"""How far from its seeds a crawl goes.

Each seed is a root of the scope. Where a seed redirects, the target becomes a root in its place. What a page
embeds is part of it, and so is within the scope wherever it is. So is a sitemap that a crawled host's robots.txt names.
"""

from collections.abc import Iterable, Mapping

from salticid.model.page import Page
from salticid.model.policy import Decision, Skip
from salticid.model.recent import Recent
from salticid.model.visit import ChangeStatus, Kind, Visit
from salticid.policies.site_policy import SitePolicy
from salticid.web import media, urls

_OUTSIDE = Skip("scope")
_WIDGET = "widget"
_MOST_SELF_LISTINGS = 3
_MOST_WIDGETS = 5  # In a row, from one section of another site.


class Scope(SitePolicy):
    """A site's state has its roots: how many seeds lie in each folder, and on each host."""

    state_name = "Scope"
    reason = _OUTSIDE.reason
    kinds = frozenset({Kind.PAGE, Kind.LISTING})
    sees = frozenset({ChangeStatus.NEW})  # A stored seed that has begun to redirect keeps its part of the scope.

    def __init__(self, mode: str) -> None:
        super().__init__()
        self._mode = mode
        self._widgets = Recent[str, int]()  # For each section of another site, its frames in a row that had no text.
        self._self_listings = Recent[str, int]()  # For each other site, its sitemaps in a row that listed only itself.

    def is_foreign(self, visit: Visit) -> bool:
        """Whether a URL is on another site, and is fetched only as a part of one of ours."""
        return bool(visit.nesting) and self._mode != "any" and not self.state(urls.site(visit.url))

    def has_root(self, seed: str) -> bool:
        return _without_scheme(urls.folder(seed)) in self.state(urls.site(seed))

    def has_host(self, url: str) -> bool:
        """Whether the URL's host is crawled for its own sake, and so whether its sitemaps are of use."""
        roots = self.state(urls.site(url))
        return bool(roots) and (self._mode in ("domain", "any") or urls.hostname(url) in roots)

    def judge(self, visit: Visit) -> Decision:
        if visit.is_revisit:
            return None
        site = urls.site(visit.url)
        if visit.is_seed and not visit.id:  # With an id it has been here before.
            self._count(visit.url, +1)
        if visit.nesting:
            return self._judge_part(visit)
        roots = self.state(site)
        if self._mode == "any":
            # Any page may be reached, but that is no reason to read every site's sitemaps.
            return None if roots or visit.kind is Kind.PAGE else _OUTSIDE
        if not roots:
            return _OUTSIDE
        if self._mode == "domain" or visit.kind is Kind.LISTING:
            return None
        if self._mode == "host":
            return None if urls.hostname(visit.url) in roots else _OUTSIDE
        return None if _is_under(visit.url, roots) else _OUTSIDE

    def _judge_part(self, visit: Visit) -> Decision:
        if visit.kind is Kind.LISTING:
            return _OUTSIDE if self._self_listings.get(urls.site(visit.url), 0) >= _MOST_SELF_LISTINGS else None
        section = _section(visit.url)
        if self._widgets.get(section, 0) >= _MOST_WIDGETS and not media.has_document_extension(urls.path(visit.url)):
            return Skip(_WIDGET, f"like the last {_MOST_WIDGETS} under {section}")
        return None

    def see_listing(self, listing: Visit, entries: Iterable[Visit]) -> None:
        """Sister sites share a robots.txt, which then names the sitemaps of all. Those list only their own site."""
        site = urls.site(listing.url)
        if self.is_foreign(listing) and (sites := {urls.site(one.url) for one in entries if one.kind is Kind.PAGE}):
            self._self_listings[site] = self._self_listings.get(site, 0) + 1 if sites == {site} else 0

    def inspect(self, page: Page) -> Skip | None:
        if page.visit.is_seed and page.redirect and not page.visit.attempts:
            self._count(page.url, -1)
        if page.status != 200 or page.visit.kind is not Kind.PAGE or not self.is_foreign(page.visit):
            return None
        section = _section(page.url)
        if _is_widget(page):
            self._widgets[section] = self._widgets.get(section, 0) + 1
            return Skip(_WIDGET)
        self._widgets.pop(section, None)
        return None

    def see(self, page: Page) -> None:
        """A seed that once redirected, as to a login page, may since have become a page."""
        if page.visit.is_seed and not self.has_root(page.url):
            self._count(page.url, +1)

    def _count(self, seed: str, change: int) -> None:
        site = urls.site(seed)
        roots = self.change(site)
        for root in roots_of(seed):
            if root not in roots:
                self.relent(site)
            roots[root] = roots.get(root, 0) + change
            if roots[root] <= 0:
                del roots[root]


def roots_of(seed: str) -> tuple[str, str]:
    """Its folder and its host."""
    return _without_scheme(urls.folder(seed)), urls.hostname(seed)


def describe(mode: str, seed: str) -> str:
    """The scope of one seed, in words."""
    return {
        "prefix": f"everything under {urls.folder(seed)}",
        "host": f"the host {urls.hostname(seed)}",
        "domain": f"the domain {urls.site(seed)}",
        "any": "any host",
    }[mode]


def _is_widget(page: Page) -> bool:
    """Whether a frame has nothing to read but links, as a player, a map or an advertisement has."""
    if page.markup is None or page.prose_length > 0:
        return False
    return not (page.outline.refresh or page.outline.embedded() or page.inline_frames)


def _section(url: str) -> str:
    """The host and the first folder."""
    return "/".join(_without_scheme(urls.folder(url)).split("/")[:2])


def _is_under(url: str, roots: Mapping[str, int]) -> bool:
    address = _without_scheme(url).partition("?")[0] + "/"  # `/docs` belongs to `/docs/`.
    end = len(address)
    while (end := address.rfind("/", 0, end)) >= 0:
        if address[: end + 1] in roots:
            return True
    return False


def _without_scheme(url: str) -> str:
    return url.partition("://")[2]
