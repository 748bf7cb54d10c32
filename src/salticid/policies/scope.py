"""How far from its seeds a crawl goes.

Each seed is a root of the scope. Where a seed redirects, the target becomes a root in its place.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from salticid.model.page import Page
from salticid.model.policy import Decision, Policy, Skip
from salticid.model.visit import ChangeStatus, Kind, Visit
from salticid.web import urls

_OUTSIDE = Skip("scope")


class Scope(Policy):
    state_name = "Scope"
    kinds = frozenset({Kind.PAGE, Kind.LISTING})
    sees = frozenset({ChangeStatus.NEW})  # A stored seed that has begun to redirect keeps its part of the scope.

    def __init__(self, mode: str) -> None:
        self._mode = mode
        self._roots: dict[str, Counter[str]] = {}  # For each site, how many seeds lie in each folder.
        self._changed: set[str] = set()
        self._widened: set[str] = set()

    def judge(self, visit: Visit) -> Decision:
        if visit.is_revisit:
            return None
        site = urls.site(visit.url)
        if visit.is_seed and not visit.id:  # With an id it has been here before.
            self._count(visit.url, +1)
        roots = self._roots.get(site)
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

    def inspect(self, page: Page) -> None:
        if page.visit.is_seed and page.redirect and not page.visit.attempts:
            self._count(page.url, -1)

    def see(self, page: Page) -> None:
        """A seed that once redirected, as to a login page, may since have become a page."""
        if page.visit.is_seed and _without_scheme(urls.folder(page.url)) not in self._roots.get(
            urls.site(page.url), ()
        ):
            self._count(page.url, +1)

    def _count(self, seed: str, change: int) -> None:
        site = urls.site(seed)
        roots = self._roots.setdefault(site, Counter())
        for root in (_without_scheme(urls.folder(seed)), urls.hostname(seed)):
            if root not in roots:
                self._widened.add(site)
            roots[root] += change
            if roots[root] <= 0:
                del roots[root]
        self._changed.add(site)

    def reconsider(self) -> Iterable[tuple[str, str]]:
        widened, self._widened = self._widened, set()
        return [(site, "scope") for site in widened]

    def save(self) -> Mapping[str, Any]:
        changed, self._changed = self._changed, set()
        return {site: self._roots[site] for site in changed}

    def load(self, saved: Mapping[str, Any]) -> None:
        self._roots = {site: Counter(roots) for site, roots in saved.items()}


def describe(mode: str, seed: str) -> str:
    """The scope of one seed, in words."""
    return {
        "prefix": f"everything under {urls.folder(seed)}",
        "host": f"the host {urls.hostname(seed)}",
        "domain": f"the domain {urls.site(seed)}",
        "any": "any host",
    }[mode]


def _is_under(url: str, roots: Counter[str]) -> bool:
    address = _without_scheme(url).partition("?")[0] + "/"  # `/docs` belongs to `/docs/`.
    end = len(address)
    while (end := address.rfind("/", 0, end)) >= 0:
        if address[: end + 1] in roots:
            return True
    return False


def _without_scheme(url: str) -> str:
    return url.partition("://")[2]
