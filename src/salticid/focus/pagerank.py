"""PageRank, estimated while the crawl goes on: each page passes its rank so far on to its links."""

from salticid.focus.clues import CluePolicy, Clues, LinkTally
from salticid.model.page import Page
from salticid.model.pagerank import DAMPING
from salticid.model.policy import Follow
from salticid.model.visit import ChangeStatus, Visit

LEAST_RANK = 1 - DAMPING
FIRST = 1e6  # The priority of a seed.


def rank_of(visit: Visit) -> float:
    return LEAST_RANK + Clues.of(visit).rank + visit.is_seed


def share_of(page: Page) -> float:
    """What each of its links gets."""
    return DAMPING * rank_of(page.visit) / max(1, len(page.links))


class PageRankOrder(CluePolicy):
    """For a crawl with no topic."""

    state_name = "Importance"
    sees = frozenset({ChangeStatus.NEW})

    def __init__(self) -> None:
        self._link_tally = LinkTally()

    def judge(self, visit: Visit) -> Follow:
        return Follow(FIRST if visit.is_seed else rank_of(visit))

    def see(self, page: Page) -> None:
        self._link_tally.close(page.url)
        if "nofollow" not in page.directives:
            share = share_of(page)
            news = ((url, self._link_tally.note(url, 0.0, share)) for url in page.links)
            page.clues = {url: Clues(*sums) for url, sums in news if sums}
