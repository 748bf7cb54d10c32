"""Takes in what a site announces in its sitemaps, feeds and pages, as hints for the forecast."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache

from salticid.engine.frontier import Frontier
from salticid.engine.revisit import Revisit
from salticid.engine.shards import Shards
from salticid.errors import FetchError
from salticid.model.page import Page
from salticid.model.visit import ChangeStatus, Referral, Visit
from salticid.refresher import hints, news_lists
from salticid.refresher.forecaster import Forecaster, Found
from salticid.refresher.locator import Located, Locator
from salticid.refresher.news_sources import NewsPages
from salticid.refresher.round import DAY, Hint
from salticid.refresher.store import RefreshTables
from salticid.store.shard import Shard
from salticid.web import urls
from salticid.web.sitemaps import SitemapEntry

_LATELY = 2 * DAY  # Allows for a date with no time, in any zone.
_CONTENT = 5  # Pages without noindex, which show that a site keeps that for its tools.


class News:
    def __init__(
        self, forecaster: Forecaster, news_pages: NewsPages, frontier: Frontier, clock: Callable[[], float]
    ) -> None:
        self._forecaster, self._news_pages, self._frontier, self._clock = forecaster, news_pages, frontier, clock
        self._locator = cache(Locator)
        self._leads: dict[str, Hint] = {}  # Announced URLs that may turn out to lead to a stored page.
        self._announced: set[str] = set()  # In this round, stored or not.
        self.has_late_news = False  # One of them has.

    @property
    def has_leads(self) -> bool:
        return bool(self._leads)

    def pages_to_read(self, shards: Shards) -> list[int]:
        """Their rows in the forecast, the best first. Where a sitemap has proved reliable, none is read on a guess."""
        rows, forecast = [], self._forecaster.forecast
        for url in self._news_pages.best():
            found = self._forecaster.find(shards.nearest(urls.site(url)), url)
            if found and self._forecaster.checked_at(found) < forecast.began:
                has_sitemap = forecast.trust(forecast.outlook(found.row).host, Hint.SITEMAP).vouches
                rows += [found.row] if self._news_pages.is_proved(url) or not has_sitemap else []
        return rows

    def read_listing(self, shard: Shard, listing: Page, revisit: Revisit) -> list[int]:
        """Take in what a sitemap or a feed says. Gives the ids of the sitemaps that it says have changed."""
        tables = shard.tables(RefreshTables)
        is_first = self._forecaster.has_newcomers or not tables.is_counted(listing.visit.id)
        if revisit.is_repeat and not is_first:
            return []
        try:
            entries = hints.entries(listing)
            earlier = entries if revisit.is_repeat else hints.entries(revisit.before)
        except FetchError:
            return []
        tables.count_entries(listing.visit.id, len({entry.url for entry in entries}))
        if in_feed := [entry.url for entry in entries if entry.in_feed]:
            news = hints.feed_news(revisit.before, earlier, listing, entries)
            located = self._locator(shard).locate(news, in_feed)
            self._take(shard, located, Hint.FEED)
            new = [Visit(url, listing.depth + 1, listing.url, referral=Referral.LISTED) for url in located.new]
            self._frontier.offer(shard, new)
        for url in {entry.url for entry in earlier if not entry.in_feed} - {entry.url for entry in entries}:
            if found := self._forecaster.find(shard, url):
                self._claim(shard, found, Hint.UNLISTED)
        return self._read_dates(shard, entries, earlier, is_first)

    def read_new_feed(self, shard: Shard, feed: Page) -> None:
        """There is no earlier capture to compare it with, so its entries are compared with the stored pages."""

        def stored_text(url: str) -> str | None:
            fetch = shard.tables(RefreshTables).current_fetch(url)
            return Page(Visit(url), shard.revisits.content(fetch), feed.settings).visible_text if fetch else None

        with suppress(FetchError):
            entries = hints.entries(feed)
            self._tell(shard, hints.outdated(feed, entries, stored_text), Hint.FEED)
            self._read_dates(shard, entries, [], is_first=True)

    def _read_dates(
        self, shard: Shard, entries: Sequence[SitemapEntry], earlier: Sequence[SitemapEntry], is_first: bool
    ) -> list[int]:
        before = {entry.url: entry.modified for entry in earlier if not entry.in_feed}
        forecaster, children, now = self._forecaster, [], self._clock()
        for entry in entries:
            if not entry.modified or (not is_first and before.get(entry.url) == entry.modified):
                continue
            if entry.is_listing and (known := shard.queue.find(entry.url)):
                checked_at = shard.revisits.last_at(known.visit.id)
                if 0 < checked_at < forecaster.forecast.began and hints.is_news(entry, before, checked_at, now):
                    children.append(known.visit.id)
            elif found := forecaster.find(shard, self._locator(shard).page(entry.url) or entry.url):
                if not entry.in_feed:
                    forecaster.tell(shard, found, Hint.DATED)
                if hints.is_news(entry, before, forecaster.checked_at(found), now):
                    self._claim(shard, found, Hint.FEED if entry.in_feed else Hint.SITEMAP)
        return children

    def read_page(self, shard: Shard, page: Page, revisit: Revisit) -> None:
        """Take in what a revisited page says of others. One that is not known for news is believed by its dates."""
        old, version = revisit.before, revisit.earlier.version
        if page.raw and version and page.visit.change is ChangeStatus.CHANGED:
            old = Page(page.visit, shard.revisits.content(version), page.settings)
        elif page.raw or revisit.is_repeat:
            return
        with suppress(FetchError):
            if not page.markup or not (rows := news_lists.announced(old, page)):
                return
            self._tell(shard, hints.retitled(old.links, page.links), Hint.ANCHOR)
            is_trusted = page.visit.is_seed or page.url in self._news_pages
            clock, lately = news_lists.Clock.of(page), old.served_at - _LATELY
            believed = [row.url for row in rows if is_trusted or (clock.time_of(row.text) or 0) > lately]
            locator = self._locator(shard)
            located = locator.locate(believed)
            self._take(shard, located, Hint.NEWS)
            for url in {*located.pages, *filter(None, (locator.page(row.url) for row in rows))} - {page.url}:
                self._news_pages.told(page.url, url)

    def followed(self, shard: Shard, page: Page) -> None:
        """An announced URL may redirect to a stored page, or name one as canonical."""
        if (hint := self._leads.pop(page.url, None)) is None:
            return
        with suppress(FetchError):
            if target := page.redirect or _canonical(page):
                if stored := self._locator(shard).page(target):
                    self.has_late_news |= self._tell(shard, [stored], hint)
                elif page.redirect:
                    self._leads[target] = hint

    def is_echo(self, shard: Shard, old: Page, new: Page) -> bool:
        """Whether a change only follows from others: it is of a tool, or of a list of what has been announced."""
        with suppress(FetchError):
            if "noindex" in old.directives & new.directives:
                return shard.tables(RefreshTables).count_indexable(urls.host(new.url), _CONTENT) == _CONTENT
            moved = (old.links.keys() ^ new.links.keys()) & self._announced
            return any(url in old.markdown or url in new.markdown for url in moved)
        return False

    def _take(self, shard: Shard, located: Located, hint: Hint) -> None:
        self._tell(shard, located.pages, hint)
        self._leads |= dict.fromkeys(located.unknown, hint)
        self._announced.update(*located)

    def _tell(self, shard: Shard, announced: Iterable[str], hint: Hint) -> bool:
        """Whether any of them is a page that this round has yet to check."""
        forecaster = self._forecaster
        pages = filter(None, (forecaster.find(shard, url) for url in announced))
        unchecked = [page for page in pages if forecaster.checked_at(page) < forecaster.forecast.began]
        for page in unchecked:
            self._claim(shard, page, hint)
        return bool(unchecked)

    def _claim(self, shard: Shard, page: Found, hint: Hint) -> None:
        self._forecaster.tell(shard, page, hint)
        self._announced.add(page.url)
        forecast = self._forecaster.forecast
        if hint is not Hint.ANCHOR and forecast.trust(forecast.outlook(page.row).host, hint).credit:
            shard.revisits.announced.add(page.id)


def _canonical(page: Page) -> str | None:
    link = page.tree.css_first('link[rel~="canonical" i][href]')
    return page.outline.resolve(link.attributes["href"] or "") if link else None
