"""The policy behind `forum` and `--like`. It keeps a `SitePlanner` for each site that has a seed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from salticid.forum.planner.site_planner import REASON, SitePlanner
from salticid.model.page import Page
from salticid.model.policy import Decision, Offer, Park, Policy, Render
from salticid.model.settings import Settings
from salticid.model.visit import Kind, Visit
from salticid.web import urls


class Planner(Policy):
    state_name = "Planner"
    kinds = frozenset({Kind.PAGE, Kind.LISTING})

    def __init__(self, settings: Settings, is_focused: bool) -> None:
        self._settings, self._is_focused = settings, is_focused
        self._sites: dict[str, SitePlanner] = {}

    def judge(self, visit: Visit) -> Decision:
        site = urls.site(visit.url)
        if visit.is_seed and site not in self._sites:
            self._sites[site] = SitePlanner(self._settings, self._is_focused, {})
        if visit.kind is Kind.LISTING or site not in self._sites:
            return Park(REASON)
        return self._sites[site].judge(visit)

    def preview(self, page: Page) -> Render | None:
        planner = self._sites.get(urls.site(page.url))
        return planner.preview(page) if planner else None

    def inspect(self, page: Page) -> None:
        if planner := self._sites.get(urls.site(page.url)):
            planner.inspect(page)

    def see(self, page: Page) -> None:
        if planner := self._sites.get(urls.site(page.url)):
            planner.see(page)

    def offers(self, is_drained: Callable[[str], bool]) -> Iterable[Offer]:
        return [
            wish
            for site, planner in self._sites.items()
            for wish in planner.offers(planner.is_under_way and is_drained(site))
        ]

    def reconsider(self) -> Iterable[tuple[str, str]]:
        sites = [site for site, planner in self._sites.items() if planner.follower.must_review]
        for site in sites:
            self._sites[site].follower.must_review = False
        return [(site, REASON) for site in sites]

    def save(self) -> Mapping[str, Any]:
        return {
            f"{site} {key}": value for site, planner in self._sites.items() for key, value in planner.save().items()
        }

    def load(self, saved: Mapping[str, Any]) -> None:
        by_site: dict[str, dict[str, Any]] = defaultdict(dict)
        for key, value in saved.items():
            site, _, name = key.partition(" ")
            by_site[site][name] = value
        self._sites = {site: SitePlanner(self._settings, self._is_focused, values) for site, values in by_site.items()}
