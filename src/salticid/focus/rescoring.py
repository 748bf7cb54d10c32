"""Keep the queue of a focused crawl in step with what it learns, at the same cost for each page however long it is.

The best links of a host are ranked again, since they are about to be acted on, and so are a few more, in turn, from all
over the queue. Now and then one of those is tried whatever it promises.
"""

from salticid.engine.frontier import Frontier
from salticid.engine.shards import Shards
from salticid.focus.clues import Clues
from salticid.focus.policy import FIRST, FocusPolicy
from salticid.model.visit import Kind, Precedence, Rank, State, Visit
from salticid.store.shard import Shard
from salticid.web import urls

_ROUNDS = 6
_MOST, _LEAST = 16, 4  # Links from the top, and as many from the rest.
_YOUTH = 200  # A model changes less with each page, so this over its pages is enough links for each.
_LONGEST_PAUSE = 8  # Pages.
_EXPLORE_EVERY, _EXPLORE_WHEN_DRY, _DRY = 50, 12, 0.05
_LISTING_EVERY = 10


class Rescoring:
    def __init__(self, focus: FocusPolicy, shards: Shards, frontier: Frontier) -> None:
        self._focus, self._shards, self._frontier = focus, shards, frontier
        self._cursors: dict[int, int] = {}
        self._pages = self._sweeps = self._explored_at = 0
        self._strangers: list[Visit] = []  # The least familiar link of each sweep since one was tried.
        self._due = 0.0  # Links to rank again.

    def after_page(self, shard: Shard, host: str) -> None:
        if self._pages % _LISTING_EVERY == 0:
            self._read_listing(shard, host)
        self._pages += 1
        self._due += max(_LEAST / _LONGEST_PAUSE, min(_MOST, _YOUTH / max(1, self._focus.pages)))
        if self._due >= _LEAST:
            count, self._due = int(self._due), 0.0
            self._settle_top(shard, host, count)
            shards, self._sweeps = list(self._shards), self._sweeps + 1
            self._sweep(shards[self._sweeps % len(shards)], count)

    def _settle_top(self, shard: Shard, host: str, count: int) -> None:
        """Go on while the best links all fall behind the next, whose rank is as old as theirs was."""
        ranked: dict[int, Precedence] = {}  # Nothing is learned meanwhile, so once is enough for each.
        for _ in range(_ROUNDS):
            visits = shard.queue.best(host, count)
            least = visits[-1].precedence if visits else (Rank.PAGE, 0.0)
            for visit in visits:
                if visit.id not in ranked:
                    self._frontier.rerank(shard, visit)
                    ranked[visit.id] = visit.precedence
            if len(visits) < count or sum(ranked[visit.id] >= least for visit in visits) > 1:
                return

    def _read_listing(self, shard: Shard, host: str) -> None:
        """A plain crawl leaves sitemaps to the end. Here the words in their URLs may lead straight to the topic."""
        if listing := shard.queue.next_listing(host):
            listing.rank, listing.priority = Rank.PAGE, FIRST
            self._frontier.reorder(shard, listing)

    def _sweep(self, shard: Shard, count: int) -> None:
        visits, self._cursors[shard.number] = shard.queue.stretch(self._cursors.get(shard.number, 0), count)
        pages = [visit for visit in visits if visit.kind is Kind.PAGE]
        for visit in pages:
            self._frontier.rerank(shard, visit)
        self._strangers += [min(pages, key=self._familiarity)] if pages else []
        every = _EXPLORE_WHEN_DRY if self._focus.link_scorer.usual < _DRY else _EXPLORE_EVERY
        if self._pages - self._explored_at >= every:
            self._explore()

    def _explore(self) -> None:
        strangers, self._strangers = sorted(self._strangers, key=self._familiarity), []
        for stranger in strangers:
            shard = self._shards.nearest(urls.site(stranger.url))
            if (entry := shard.queue.find(stranger.url)) and entry.state is State.QUEUED:
                self._focus.chosen, self._explored_at = stranger.url, self._pages
                self._frontier.rerank(shard, entry.visit)
                return

    def _familiarity(self, visit: Visit) -> tuple[float, float]:
        return self._focus.link_scorer.familiarity(visit.url, Clues.of(visit)), -visit.priority
