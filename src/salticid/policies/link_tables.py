"""Ask for a page's table of links as the page is asked for, on the hosts that have such tables."""

from collections.abc import Callable, Iterable

from salticid.model.page import Page
from salticid.model.policy import Offer
from salticid.model.visit import Kind, Visit
from salticid.policies.learner import Learner
from salticid.web import link_tables, media, urls

_TRIES, _TRIES_ONCE_FOUND = 3, 20  # In a row, in vain.


class LinkTables(Learner):
    state_name = "LinkTables"
    reason = "no-link-table"
    kinds = frozenset()

    def __init__(self) -> None:
        super().__init__()
        self._wishes: list[Offer] = []

    def start(self, visit: Visit) -> None:
        if visit.kind is not Kind.PAGE or visit.is_revisit or visit.attempts:
            return
        site, host = urls.site(visit.url), urls.host(visit.url)
        belief = self.beliefs(site).get(host, {})
        has_hope = belief.get("barren", 0) < (_TRIES_ONCE_FOUND if belief.get("verdict") else _TRIES)
        if has_hope and (table := link_tables.address(visit.url)):
            self.update(site, host)["barren"] = belief.get("barren", 0) + 1  # Until its answer shows otherwise.
            self._wishes.append(Offer(Visit(table, visit.depth, visit.url, kind=Kind.TABLE)))

    def offers(self, is_drained: Callable[[str], bool]) -> Iterable[Offer]:
        offers, self._wishes = self._wishes, []
        return offers

    def inspect(self, page: Page) -> None:
        if page.visit.kind is Kind.TABLE and page.status == 200 and not media.is_html(page.content_type):
            self.update(urls.site(page.url), urls.host(page.url)).update(verdict="has tables", barren=0)
