"""Keeps a forecast in step with the shards: what it is told by visits and listings is stored with them."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from salticid.derived.caches import digest
from salticid.derived.pagerank import ranks
from salticid.engine.shards import Shards
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.refresher import rates
from salticid.refresher.forecast import PAGE, Forecast
from salticid.refresher.round import TOOL_WEIGHT, ChangeHistory, Hint
from salticid.refresher.store import NewPage, RefreshTables
from salticid.store.reader import Reader
from salticid.store.shard import Shard
from salticid.web import cache_headers, url_shapes, urls

_OWNER = "Forecast"
_IDS = 1 << 40  # More than a shard has URLs.
_AT_ONCE = 200
_LEAST_SCORE = 0.1
_GROWTH = 0.02  # The share of new pages at which all are weighed again.


class Found(NamedTuple):
    url: str
    id: int  # In its shard,
    row: int  # and in the forecast.


class Forecaster:
    def __init__(self, job: Job, shards: Shards, clock: Callable[[], float]) -> None:
        self._job, self._shards, self._clock = job, shards, clock
        self.forecast = Forecast(np.zeros(0, PAGE), {}, clock())
        self._keys = np.zeros(0, np.int64)  # Of each row, in order.
        self._host_names: dict[int, str] = {}
        self.has_newcomers = self.has_grown = False

    def load(self) -> Iterator[None]:
        """In steps, since each page's headers are read the first time."""
        newcomers = 0
        for shard in self._shards:
            is_first = not shard.recall("refresh").get("began")
            for newcomer in shard.tables(RefreshTables).newcomers():
                newcomers += 1
                shard.tables(RefreshTables).save_outlook(newcomer.id, _first_outlook(shard, newcomer, is_first))
                if newcomers % _AT_ONCE == 0:
                    yield
            if is_first:
                shard.remember("refresh", "began", self._clock())
        self.has_newcomers = newcomers > 0
        self.has_grown = newcomers > _GROWTH * sum(shard.counts()["pages"] for shard in self._shards)
        if self.has_grown:
            self._weigh()
        shards = sorted(self._shards, key=lambda shard: shard.number)
        layout = [("key", "i8"), *PAGE.descr]
        rows = [np.fromiter(shard.tables(RefreshTables).outlooks(), layout) for shard in shards]
        for shard, part in zip(shards, rows, strict=True):
            part["key"] += self._key(shard, 0)
        table = np.concatenate(rows or [np.zeros(0, layout)])
        learned = {key.partition(" ")[2]: value for shard in shards for key, value in shard.recall(_OWNER).items()}
        self._host_names = {digest(name): name for name in learned}
        self._keys = table["key"].copy()
        self.forecast = Forecast(
            table[list(ChangeHistory._fields)].astype(PAGE),
            {digest(name): value for name, value in learned.items()},
            self._clock(),
        )

    def _weigh(self) -> None:
        """The root of PageRank: weights as unequal as PageRank's own would leave most pages unvisited for years."""
        with closing(Reader(self._job.folder)) as reader:
            rank = ranks(reader)
        for shard in self._shards:
            shard.tables(RefreshTables).weigh(
                (math.sqrt(rank.get(url, 1.0)) * _importance(score, is_noindex), page)
                for page, url, score, is_noindex in shard.tables(RefreshTables).scores()
            )

    def place_of(self, page: int) -> tuple[Shard, int]:
        shard, url = divmod(int(self._keys[page]), _IDS)
        return self._shards[shard], url

    def _key(self, shard: Shard, url: int) -> int:
        return shard.number * _IDS + url

    def _row(self, shard: Shard, url: int) -> int | None:
        row = int(np.searchsorted(self._keys, key := self._key(shard, url)))
        return row if row < len(self._keys) and self._keys[row] == key else None

    def visited(self, shard: Shard, page: Page, changed: bool | None, is_echo: bool) -> None:
        if (row := self._row(shard, page.visit.id)) is None:
            return
        if changed is None:
            self.forecast.postpone(row, self._clock())
        else:
            expires = cache_headers.expiry(page.capture.header, self._clock())
            self.forecast.learn(row, self._clock(), changed, expires, is_echo)
        self._keep(shard, Found(page.url, page.visit.id, row))

    def find(self, shard: Shard, url: str) -> Found | None:
        known = shard.queue.find(url)
        row = known and self._row(shard, known.visit.id)
        return Found(url, known.visit.id, row) if known and row is not None else None

    def checked_at(self, page: Found) -> float:
        return self.forecast.outlook(page.row).checked_at

    def tell(self, shard: Shard, page: Found, hint: Hint) -> None:
        if self.forecast.hear(page.row, hint):
            self._keep(shard, page)

    def _keep(self, shard: Shard, page: Found) -> None:
        outlook = self.forecast.outlook(page.row)
        shard.tables(RefreshTables).save_outlook(page.id, outlook)
        self._host_names[outlook.host] = urls.host(page.url)

    def save(self) -> None:
        for host, learned in self.forecast.save().items():
            if name := self._host_names.get(host):
                key = f"{urls.site_of_host(name)} {name}"
                self._shards.nearest(key).remember(_OWNER, key, learned)


def _importance(score: float | None, is_noindex: bool) -> float:
    return (1.0 if score is None else max(score, _LEAST_SCORE)) * (TOOL_WEIGHT if is_noindex else 1.0)


def _first_outlook(shard: Shard, page: NewPage, is_baseline: bool) -> ChangeHistory:
    header = shard.revisits.response(page.fetch).header
    checked_at = max(page.last_seen, shard.revisits.last_at(page.id))
    outlook = ChangeHistory(
        checked_at,
        expires=cache_headers.expiry(header, checked_at),
        host=digest(urls.host(page.url)),
        shape=digest(url_shapes.shape(page.url)),
    )
    if checked_at > page.first_seen:  # It has a history, as from an import.
        return rates.watched(outlook, checked_at - page.first_seen, page.versions - 1)
    if (age := cache_headers.age(header, checked_at)) is not None:
        return rates.last_modified(outlook, age)
    return outlook if is_baseline else rates.watched(outlook, 0, 1)  # A new page is often edited again soon.
