"""Keeps a forecast in step with the shards: what it is told by visits and listings is stored with them."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing

import numpy as np

from salticid.engine.revisit import Revisit
from salticid.engine.shards import Shards
from salticid.errors import Refused
from salticid.index.pagerank import ranks
from salticid.index.work import digest
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.refresh import Hint, Outlook
from salticid.policies.refresh import hints, rates
from salticid.policies.refresh.forecast import PAGE, Forecast
from salticid.store.reader import Reader
from salticid.store.revisits import Newcomer
from salticid.store.shard import Shard
from salticid.web import freshness, shapes, urls

_OWNER = "Forecast"
_AT_ONCE = 200
_LEAST_SCORE = 0.1
_GROWTH = 0.02  # The share of new pages at which all are weighed again.


class Outlooks:
    def __init__(self, job: Job, shards: Shards, clock: Callable[[], float]) -> None:
        self._job, self._shards, self._clock = job, shards, clock
        self.forecast = Forecast(np.zeros(0, PAGE), {}, clock())
        self._keys = np.zeros(0, np.int64)  # Of each row, in order.
        self._host_names: dict[int, str] = {}
        self._has_newcomers = False

    def load(self) -> Iterator[None]:
        """In steps, since each page's headers are read the first time."""
        newcomers = 0
        for shard in self._shards:
            is_first = not shard.recall("refresh").get("began")
            for newcomer in shard.revisits.newcomers():
                newcomers += 1
                shard.revisits.save_outlook(newcomer.id, _first_outlook(shard, newcomer, is_first))
                if newcomers % _AT_ONCE == 0:
                    yield
            if is_first:
                shard.remember("refresh", "began", self._clock())
        self._has_newcomers = newcomers > 0
        if newcomers > _GROWTH * sum(shard.counts()["pages"] for shard in self._shards):
            self._weigh()
        shards = sorted(self._shards, key=lambda shard: shard.number)
        layout = [("key", "i8"), *PAGE.descr]
        rows = [np.fromiter(shard.revisits.outlooks(), layout) for shard in shards]
        for shard, part in zip(shards, rows, strict=True):
            part["key"] += self._key(shard, 0)
        table = np.concatenate(rows or [np.zeros(0, layout)])
        lore = {key.partition(" ")[2]: value for shard in shards for key, value in shard.recall(_OWNER).items()}
        self._host_names = {digest(name): name for name in lore}
        self._keys = table["key"].copy()
        self.forecast = Forecast(
            table[list(Outlook._fields)].astype(PAGE),
            {digest(name): value for name, value in lore.items()},
            self._clock(),
        )

    def _weigh(self) -> None:
        """The root of PageRank: weights as unequal as PageRank's own would leave most pages unvisited for years."""
        with closing(Reader(self._job.folder)) as reader:
            rank = ranks(reader)
        for shard in self._shards:
            shard.revisits.weigh(
                (math.sqrt(rank.get(url, 1.0)) * (1.0 if score is None else max(score, _LEAST_SCORE)), page)
                for page, url, score in shard.revisits.scores()
            )

    def place_of(self, page: int) -> tuple[Shard, int]:
        shard, url = divmod(int(self._keys[page]), 1 << 40)
        return self._shards[shard], url

    def _key(self, shard: Shard, url: int) -> int:
        return (shard.number << 40) + url

    def _row(self, shard: Shard, url: int) -> int | None:
        row = int(np.searchsorted(self._keys, key := self._key(shard, url)))
        return row if row < len(self._keys) and self._keys[row] == key else None

    def visited(self, shard: Shard, page: Page, revisit: Revisit | None, changed: bool | None) -> None:
        if (row := self._row(shard, page.visit.id)) is None:
            return
        if changed is None:
            self.forecast.postpone(row, self._clock())
        else:
            self.forecast.learn(row, self._clock(), changed, freshness.expiry(page.capture.header, self._clock()))
        self._keep(shard, page.visit.id, row, page.url)
        if revisit and changed is not None and page.markup and not revisit.is_repeat and not page.raw:
            for url in hints.retitled(revisit.before.links, page.links):
                if (known := shard.queue.find(url)) and (row := self._row(shard, known.visit.id)) is not None:
                    is_unseen = self.forecast.outlook(row).checked_at < self.forecast.began
                    self._tell(shard, known.visit.id, row, url, Hint.ANCHOR if is_unseen else Hint(0))

    def listed(self, shard: Shard, listing: Page, revisit: Revisit) -> list[int]:
        """Take in what a sitemap or a feed says. Gives the ids of the sitemaps that it says have changed."""
        if revisit.is_repeat and not self._has_newcomers:
            return []
        try:
            entries = hints.entries(listing)
            before = {entry.url: entry.modified for entry in hints.entries(revisit.before)}
        except Refused:
            return []
        shard.revisits.count_entries(listing.visit.id, len(entries))
        children, now = [], self._clock()
        for entry in entries:
            if not entry.modified or not (known := shard.queue.find(entry.url)):
                continue
            page = known.visit.id
            if entry.is_listing:
                checked_at = shard.revisits.last_at(page)
                if 0 < checked_at < self.forecast.began and hints.is_news(entry, before, checked_at, now):
                    children.append(page)
            elif (row := self._row(shard, page)) is not None:
                told = Hint(0) if entry.in_feed else Hint.DATED
                if hints.is_news(entry, before, self.forecast.outlook(row).checked_at, now):
                    told |= Hint.FEED if entry.in_feed else Hint.SITEMAP
                self._tell(shard, page, row, entry.url, told)
        return children

    def _tell(self, shard: Shard, page: int, row: int, url: str, hint: Hint) -> None:
        if self.forecast.hear(row, hint):
            self._keep(shard, page, row, url)

    def _keep(self, shard: Shard, page: int, row: int, url: str) -> None:
        outlook = self.forecast.outlook(row)
        shard.revisits.save_outlook(page, outlook)
        self._host_names[outlook.host] = urls.host(url)

    def save(self) -> None:
        for host, lore in self.forecast.save().items():
            if name := self._host_names.get(host):
                key = f"{urls.site_of_host(name)} {name}"
                self._shards.nearest(key).remember(_OWNER, key, lore)


def _first_outlook(shard: Shard, page: Newcomer, is_baseline: bool) -> Outlook:
    header = shard.revisits.response(page.fetch).header
    checked_at = max(page.last_seen, shard.revisits.last_at(page.id))
    outlook = Outlook(
        checked_at,
        expires=freshness.expiry(header, checked_at),
        host=digest(urls.host(page.url)),
        shape=digest(shapes.shape(page.url)),
    )
    if checked_at > page.first_seen:  # It has a history, as from an import.
        return rates.watched(outlook, checked_at - page.first_seen, page.versions - 1)
    if (age := freshness.age(header, checked_at)) is not None:
        return rates.last_modified(outlook, age)
    return outlook if is_baseline else rates.watched(outlook, 0, 1)  # A new page is often edited again soon.
