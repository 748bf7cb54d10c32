"""Which sitemaps, feeds and pages a round reads first, since they may announce what has changed."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from salticid.engine.shards import Shards
from salticid.errors import FetchError
from salticid.model.page import Page
from salticid.model.settings import Settings
from salticid.model.visit import Kind, Visit
from salticid.refresher import hints, news_lists
from salticid.refresher.round import DAY
from salticid.refresher.store import Listing, RefreshTables
from salticid.store.shard import Shard
from salticid.web import urls

T = TypeVar("T")

_OWNER = "News"
_TELLING = 5  # Pages. A feed with fewer, such as one page's comments, costs as much as it saves.
_FEEDS_COMPARED = 3  # For each that may be read.
_MOST_PARKED = 100
_LEAST_GAIN = 2  # Pages that no other feed of the round lists.
_SURVEYED = ((range(1), 10), (range(1, 2), 60), (range(2, 1000), 20))  # At these depths, so many pages.
_LEAST_ROWS, _ROWS_DATED = 3, 30
_TRIED, _KEPT = 4, 12  # Pages of a host.
# A page's standing starts at 1, gains by each change that it was first to announce, and fades when it misses them all.
_FADE, _LEAST_STANDING, _MOST_STANDING = 0.6, 0.3, 20.0


class Listings:
    """The sitemaps and feeds."""

    def __init__(self, shards: Shards, settings: Settings) -> None:
        self._shards, self._settings = shards, settings

    def choose(self, most: int, has_grown: bool) -> list[tuple[Shard, int]]:
        """`most` in turn, those at the top first, and up to as many feeds of sections if they list other pages."""
        listings = []
        for shard in self._shards:
            shard.tables(RefreshTables).adopt(Kind.LISTING)
            listings += [(shard, one) for one in shard.tables(RefreshTables).listings()]
        listings.sort(key=lambda pair: (pair[1].is_in_index or pair[1].depth > 0, pair[1].last_at))
        top = [(shard, one) for shard, one in listings if not one.depth][:most]
        sections = dict(islice(self._sections(listings), _FEEDS_COMPARED * most))
        sections |= dict(self._parked()) if has_grown else {}
        chosen = [(shard, one.id) for shard, one in top]
        if sections:
            covered = {url for shard, one in top if not one.is_in_index for url in self._pages(shard, one)}
            chosen += cover(sections, covered)[:most]
        taken = set(chosen)  # The others take turns in what room is left, since a feed that was short may grow.
        others = [(shard, one.id) for shard, one in listings if (shard, one.id) not in taken]
        return chosen + others[: max(0, most - len(chosen))]

    def _sections(self, listings: Sequence[tuple[Shard, Listing]]) -> Iterator[tuple[tuple[Shard, int], set[str]]]:
        """Each feed of several pages below the top, with those that it lists."""
        for shard, one in listings:
            if one.depth and (one.entries is None or one.entries >= _TELLING):
                if len(pages := self._pages(shard, one)) >= _TELLING:
                    yield (shard, one.id), pages
                else:
                    shard.tables(RefreshTables).count_entries(one.id, len(pages))

    def _parked(self) -> Iterator[tuple[tuple[Shard, int], set[str]]]:
        """A crawl has no use for the feed of a tag. It probably lists what its page does, in dated rows."""
        for shard in self._shards:
            tables = shard.tables(RefreshTables)
            for feed, url, fetch in tables.parked_feeds(_MOST_PARKED):
                page = Page(Visit(url), shard.revisits.content(fetch), self._settings)
                with suppress(FetchError):
                    clock, rows = news_lists.Clock.of(page), news_lists.rows_of(page)
                    firsts = {row.text: row.url for row in reversed(rows) if row.is_item and row.text}
                    dated = (url for text, url in firsts.items() if text != page.links.get(url) and clock.time_of(text))
                    if len(pages := set(filter(tables.has_page, dated))) >= _TELLING:
                        yield (shard, feed), pages

    def _pages(self, shard: Shard, listing: Listing) -> set[str]:
        page = Page(Visit(listing.url), shard.revisits.response(listing.fetch), self._settings)
        try:
            return {entry.url for entry in hints.entries(page) if entry.in_feed}
        except FetchError:
            return set()


def cover(feeds: Mapping[T, set[str]], covered: set[str]) -> list[T]:
    """A few feeds that list nearly all that the others do. A page that few of them list counts for more."""
    listed = Counter(url for pages in feeds.values() for url in pages)
    left, chosen = {feed: pages - covered for feed, pages in feeds.items()}, []
    while left := {feed: pages for feed, pages in left.items() if len(pages) >= _LEAST_GAIN}:
        best = max(left, key=lambda feed: math.fsum(listed[url] ** -2 for url in left[feed]))
        chosen.append(best)
        left = {feed: pages - left[best] for feed, pages in left.items()}
    return chosen


class NewsPages:
    """The pages that announce changes. At first they are guessed, and then each round shows which of them do."""

    def __init__(self, shards: Shards, settings: Settings) -> None:
        self._shards, self._settings = shards, settings
        self._standing: dict[str, float] = {}
        self._first_to_tell: dict[str, str] = {}  # For each page that a list has announced in this round.
        self._checked: dict[str, bool] = {}  # Whether each of those had changed, and each news page.
        self._changed: set[str] = set()

    def __contains__(self, url: str) -> bool:
        return self._standing.get(url, 0) >= _LEAST_STANDING

    def load(self, has_grown: bool) -> Iterator[None]:
        """In steps, since it may have to read pages."""
        for shard in self._shards:
            for standing in shard.recall(_OWNER).values():
                self._standing |= standing
            if has_grown or not shard.recall("refresh", "surveyed"):
                guesses = self._survey(shard)
                self._standing = dict.fromkeys(guesses, 1.0) | self._standing
                self._save({urls.host(url) for url in guesses})
                shard.remember("refresh", "surveyed", True)
                yield

    def best(self) -> list[str]:
        return sorted(filter(self.__contains__, self._standing), key=lambda url: -self._standing[url])

    def is_proved(self, url: str) -> bool:
        return self._standing.get(url, 0) > 1

    def told(self, source: str, url: str) -> None:
        self._first_to_tell.setdefault(url, source)

    def checked(self, url: str, changed: bool) -> None:
        if changed:
            self._changed.add(url)
        if url in self._first_to_tell or url in self._standing:
            self._checked[url] = changed

    def settle(self) -> None:
        """Judge the pages by what the round has found."""
        right = Counter(source for url, source in self._first_to_tell.items() if url in self._changed)
        wrong = Counter(source for url, source in self._first_to_tell.items() if self._checked.get(url) is False)
        hosts = {urls.host(url) for url in self._changed if url not in self._standing}
        for url in sorted({*right, *filter(self._standing.__contains__, self._checked)}):
            if right[url] and 2 * right[url] >= wrong[url]:
                self._standing[url] = min(self._standing.get(url, 0) + right[url], _MOST_STANDING)
            elif url in self._standing and urls.host(url) in hosts:
                self._standing[url] *= _FADE
        self._save(hosts | set(map(urls.host, right)))

    def _save(self, hosts: set[str]) -> None:
        kept: dict[str, dict[str, float]] = {}
        for url, standing in sorted(self._standing.items(), key=lambda pair: -pair[1]):
            if (host := urls.host(url)) in hosts and len(kept.setdefault(host, {})) < _KEPT:
                kept[host][url] = standing
        for host, pages in kept.items():
            key = f"{urls.site_of_host(host)} {host}"
            self._shards.nearest(key).remember(_OWNER, key, pages)

    def _survey(self, shard: Shard) -> list[str]:
        """Of the best linked pages, those with a list of other pages: the seeds, and then the most recently dated."""
        tables, lists = shard.tables(RefreshTables), []
        for url, depth, fetch in (row for some in _SURVEYED for row in tables.best_linked(*some)):
            page = Page(Visit(url, depth), shard.revisits.content(fetch), self._settings)
            with suppress(FetchError):
                rows = [row for row in news_lists.rows_of(page) if urls.host(row.url) == urls.host(url)]
                lists.append((url, depth, rows, news_lists.Clock.of(page)))
        shared = Counter(row for _, _, rows, _ in lists for row in set(rows))
        ranked = []
        for url, depth, rows, clock in lists:
            own = [row for row in rows if not depth or 2 * shared[row] <= max(len(lists), 2)]  # Menus are left out.
            if (age := _age(own, clock)) is not None:
                listed = {row.url for row in own}
                ranked.append(((depth > 0, age, -len(listed)), url, listed))
        guesses: defaultdict[str, dict[str, set[str]]] = defaultdict(dict)
        for _, url, listed in sorted(ranked, key=lambda one: one[0]):
            taken = guesses[urls.host(url)]
            if len(taken) < _TRIED and listed not in taken.values():
                taken[url] = listed
        return [url for taken in guesses.values() for url in taken]


def _age(rows: Sequence[news_lists.Row], clock: news_lists.Clock) -> float | None:
    """Of a list's newest row, in days. It is infinite for a list with no dates, and None if there is no list."""
    times = [time for row in rows[:_ROWS_DATED] if (time := clock.time_of(row.text)) is not None]
    if times and len(rows) >= _LEAST_ROWS:
        return abs(clock.at - max(times)) // DAY
    return math.inf if len({row.text for row in rows if row.is_item}) >= _LEAST_ROWS else None
