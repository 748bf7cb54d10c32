"""Move a colony's spiders through the queue: tell each how its link has ended, and put the next that it chooses first.

A worker has its own colony, which keeps to its shards. Links to the others get there as any link does.
"""

from salticid.engine.frontier import Frontier
from salticid.engine.shards import Shards
from salticid.focus.colony.policy import ColonyFocus
from salticid.focus.colony.spiders import OBSTACLE_COST, TRAP_COST, Spider
from salticid.model.page import Page
from salticid.model.visit import Kind, State, Visit
from salticid.store.queue import QueueEntry
from salticid.store.shard import Shard
from salticid.web import urls

_OWNER = "colony"
_PATIENCE = 100  # Pages that a spider waits for its own, which may be on a host that is slow or has been given up.
_MOST_LINKS = 400  # That a spider looks at in one move.


class ColonyDriver:
    def __init__(self, focus: ColonyFocus, shards: Shards, frontier: Frontier, topic: str) -> None:
        self._focus, self._colony, self._shards, self._frontier = focus, focus.colony, shards, frontier
        self._topic = topic
        self._waited: dict[Spider, int] = {}
        self._saved_at = 0, 0

    def resume(self) -> None:
        """After a change of workers, these shards may hold several colonies, or none."""
        saved = [colony for shard in self._shards for colony in shard.recall(_OWNER, self._topic).values()]
        if saved:
            self._colony.load(max(saved, key=lambda colony: colony["counts"]["moves"]))

    def save(self) -> None:
        """Before a commit. Spiders whose links have failed go on, even if no page comes."""
        self._check()
        self._send_off()
        if self._saved_at != (progress := (self._colony.moves, self._colony.departures)):
            min(self._shards, key=lambda shard: shard.number).remember(_OWNER, self._topic, self._colony.save())
            self._saved_at = progress

    def after_page(self, page: Page) -> None:
        self._check(page.url)
        self._focus.feed(page)
        self._waited = {spider: self._waited.get(spider, 0) + 1 for spider in self._colony.spiders if spider.target}
        self._send_off()

    def _check(self, arrived: str | None = None) -> None:
        for spider in self._colony.spiders.copy():
            self._check_on(spider, arrived)

    def _check_on(self, spider: Spider, arrived: str | None) -> None:
        """End its move if its link has led to no new page."""
        if not (asked := spider.target):
            return
        entry = self._find(asked)
        if entry and entry.state is State.REDIRECTED:
            *_, spider.target = urls.redirects_from(asked, self._free_redirect)
            entry = self._find(spider.target)
        if spider.target == arrived:
            return
        if entry is None:  # It has left for another worker.
            spider.target = None
        elif entry.state is not State.QUEUED:
            # A known page by another name is a duplicate. A page that is not there, or not allowed, is an obstacle.
            is_trap = entry.state in (State.STORED, State.REDIRECTED, State.PARKED)
            self._colony.arrive(spider, 0.0, TRAP_COST if is_trap else OBSTACLE_COST, [])
        elif self._waited.get(spider, 0) >= _PATIENCE:
            self._colony.arrive(spider, 0.0, OBSTACLE_COST, [])
            self._rerank(entry.visit)
        elif spider.target != asked:
            self._rerank(entry.visit)

    def _free_redirect(self, url: str) -> str | None:
        """Where it leads, unless a spider is bound there already."""
        entry = self._find(url)
        is_free = entry and entry.state is State.REDIRECTED and not self._colony.bound_for(entry.detail)
        return entry.detail if entry and is_free else None

    def _send_off(self) -> None:
        """The strongest first, so that one who must give way has not had its turn yet."""
        for spider in sorted(self._colony.spiders, key=lambda spider: -spider.energy):
            if not spider.target and not (spider.is_fed and self._choose(spider, spider.links)):
                self._choose(spider, [*self._focus.best_leads(), *spider.links])

    def _choose(self, spider: Spider, links: list[str]) -> bool:
        visits = {}
        for url in links[:_MOST_LINKS]:
            if (entry := self._find(url)) and entry.state is State.QUEUED and entry.visit.kind is Kind.PAGE:
                visits[url] = entry.visit
            else:
                self._focus.leads.pop(url, None)
        if chosen := self._colony.choose(spider, {url: self._focus.view(visit) for url, visit in visits.items()}):
            self._waited[spider] = 0
            self._rerank(visits[chosen])
        return bool(chosen)

    def _rerank(self, visit: Visit) -> None:
        if shard := self._shard_of(visit.url):
            self._frontier.rerank(shard, visit, has_news=True)

    def _find(self, url: str) -> QueueEntry | None:
        return shard.queue.find(url) if (shard := self._shard_of(url)) else None

    def _shard_of(self, url: str) -> Shard | None:
        number = self._shards.number_of(urls.site(url))
        return self._shards[number] if number in self._shards.numbers else None
