"""One round of a refresh: read the site's news, queue the pages wave by wave, and leave what remains to new links."""

import math
from collections import Counter
from collections.abc import Iterator

from salticid.derived.caches import digest
from salticid.engine.context import CrawlContext
from salticid.engine.coordinator import Report
from salticid.engine.extension import Extension, Outcome
from salticid.engine.parser import ParseResult
from salticid.model.page import Page
from salticid.model.visit import ChangeStatus, Kind, Rank, Visit
from salticid.refresher.backlog import KNOWN_URLS
from salticid.refresher.forecaster import Forecaster
from salticid.refresher.news import News
from salticid.refresher.news_sources import Listings, NewsPages
from salticid.refresher.round import Round
from salticid.refresher.schedule import Schedule
from salticid.refresher.store import RefreshTables
from salticid.store.shard import Shard

_LEAST_LISTINGS, _LISTINGS_PER_PAGE = 10, 0.2
_NEWS_SHARE, _SMALL_ROUND = 0.25, 10  # Of a round's requests may go to news pages. A watch may draw on its reserve.


class RefreshExtension(Extension):
    def __init__(self, context: CrawlContext, round: Round) -> None:
        self._context, self._round = context, round
        self._shards, self._scheduler, self._clock = context.shards, context.scheduler, context.clock
        self._forecasting = Forecaster(context.job, context.shards, context.clock)
        self._news_pages = NewsPages(context.shards, context.job.settings)
        self._news = News(self._forecasting, self._news_pages, context.frontier, context.clock)
        self._limit = math.inf if round.budget is None else round.budget + round.reserve
        self._steps: Iterator[None] | None = self._plan()
        self._is_loading, self._is_following_links = True, False
        self._counts: Counter[str] = Counter()

    @property
    def least_rank(self) -> int:
        if self._is_loading:
            return max(Rank) + 1
        if self._counts["spent"] >= self._limit:
            return Rank.KNOWN_LISTING  # From here up, visits are not for pages.
        return Rank.PROBE if self._steps and not self._is_following_links else min(Rank)

    def stalled(self) -> None:
        if self._steps:
            if next(self._steps, "over") == "over":
                self._steps = None
            self._context.wake.set()

    def started(self, visit: Visit) -> None:
        self._counts["spent"] += visit.kind in (Kind.PAGE, Kind.PROBE)

    def grant_request(self) -> bool:
        if self._round.budget is None:
            return True  # A sample is of so many pages, however many requests they take.
        is_granted = self._counts["spent"] < self._limit
        self._counts["spent"] += is_granted
        return is_granted

    def recorded(self, outcome: Outcome) -> None:
        """A known URL that has no `revisit` was gone."""
        shard, page, parsed, revisit, is_stored = outcome
        self._news.followed(shard, page)
        if not page.visit.is_revisit:
            if page.visit.rank == Rank.KNOWN_LISTING and not parsed.fault and not page.redirect:
                self._news.read_new_feed(shard, page)
            return
        changed: bool | None = page.visit.change is not ChangeStatus.SAME
        if page.visit.kind is Kind.PAGE and _is_gone(shard, page, parsed):
            changed = revisit is not None
        elif parsed.fault or page.redirect or (parsed.is_page and not is_stored):
            changed = None
        if page.visit.kind is Kind.PAGE:
            self._counts["unanswered" if changed is None else "checked"] += 1
            is_echo = bool(changed and revisit and is_stored and self._news.is_echo(shard, revisit.before, page))
            self._forecasting.visited(shard, page, changed, is_echo)
            if changed is not None:
                self._news_pages.checked(page.url, changed)
            if revisit and changed is not None and is_stored:
                self._news.read_page(shard, page, revisit)
        elif page.visit.kind is Kind.LISTING and revisit and changed is not None:
            self._queue([(shard, child) for child in self._news.read_listing(shard, page, revisit)], Rank.KNOWN_LISTING)

    def save(self) -> None:
        self._forecasting.save()

    def report(self, report: Report) -> None:
        report.busy |= self._steps is not None
        report.counts += self._counts

    def _plan(self) -> Iterator[None]:
        """Each `yield` waits until all that has been queued is dealt with."""
        for shard in self._shards:
            if not shard.recall("refresh", KNOWN_URLS):
                shard.remember("refresh", KNOWN_URLS, shard.tables(RefreshTables).last_url())
        yield from self._forecasting.load()
        yield from self._news_pages.load(self._forecasting.has_grown)
        self._is_loading = False
        if not self._round.sweep and any(plugin.replaces_learners for plugin in self._context.job.plugins):
            yield from self._follow_links()  # A plan knows where the news is, so it goes first. It knows of no edits.
        yield from self._sweep() if self._round.sweep else self._sample()
        self._news_pages.settle()

    def _follow_links(self) -> Iterator[None]:
        self._is_following_links = True
        yield
        self._is_following_links = False

    def _sample(self) -> Iterator[None]:
        schedule = Schedule(self._forecasting.forecast, self._round)
        most = max(_LEAST_LISTINGS, int(_LISTINGS_PER_PAGE * schedule.budget)) + len(
            self._forecasting.forecast.hosts.keys
        )
        listings = Listings(self._shards, self._context.job.settings).choose(most, self._forecasting.has_grown)
        self._queue(listings, Rank.KNOWN_LISTING)
        yield
        apart = self._counts["spent"] if self._round.budget is None else 0  # A plan's requests are no part of a sample.
        room = min(max(schedule.budget, _SMALL_ROUND), self._limit - self._counts["spent"])
        if first := schedule.take(self._news.pages_to_read(self._shards)[: int(_NEWS_SHARE * room)]):
            self._queue([self._forecasting.place_of(page) for page in first], Rank.KNOWN_PAGE)
            yield
        yield from self._waves(schedule, apart)
        if self._news.has_leads:
            yield from self._follow_links()
            if self._news.has_late_news:
                yield from self._waves(schedule, apart)

    def _waves(self, schedule: Schedule, apart: int) -> Iterator[None]:
        while wave := schedule.next_wave(self._clock(), self._counts["spent"] - apart, self._new_links()):
            hosts = self._queue([self._forecasting.place_of(page) for page in wave], Rank.KNOWN_PAGE)
            yield
            for name, shard in hosts.items():
                # A closed host costs no requests, so all its pages would be queued for the next run.
                if self._scheduler.is_closed(name, shard):
                    schedule.leave(digest(name))

    def _sweep(self) -> Iterator[None]:
        for shard in self._shards:
            if shard.recall("refresh").get("sweep") != self._round.sweep:
                shard.tables(RefreshTables).adopt(Kind.LISTING)
                shard.tables(RefreshTables).adopt(Kind.ASSET)
                shard.tables(RefreshTables).queue_everything()
                shard.remember("refresh", "sweep", self._round.sweep)
            self._announce(shard)
        yield

    def _new_links(self) -> int:
        if not self._context.budget.has_room:
            return 0
        return sum(shard.tables(RefreshTables).count_new_links() for shard in self._shards)

    def _queue(self, urls: list[tuple[Shard, int]], rank: Rank) -> dict[str, Shard]:
        """The first goes first. Gives the names of their hosts, each with its shard."""
        hosts = {}
        for place, (shard, url) in enumerate(reversed(urls)):
            name = shard.tables(RefreshTables).queue(url, (rank, place))
            self._scheduler.add(name, shard, (rank, place))
            hosts[name] = shard
        return hosts

    def _announce(self, shard: Shard) -> None:
        for name, precedence in shard.queue.waiting_hosts():
            self._scheduler.add(name, shard, precedence)


def _is_gone(shard: Shard, page: Page, parsed: ParseResult) -> bool:
    is_answer = page.status in (404, 410) or not parsed.fault or parsed.fault.reason == "soft-404"
    return is_answer and not shard.has_current_version(page.visit)
