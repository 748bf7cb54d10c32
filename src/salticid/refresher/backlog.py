"""Tells the pages that are new on a site from those that a limit had only held back."""

from functools import lru_cache

from salticid.store import history as stored
from salticid.store.history import Moment
from salticid.store.reader import Reader
from salticid.web import urls

KNOWN_URLS = "known urls"  # How many a shard had met when it was first refreshed.
_LONGEST_TRAIL = 1000


class Backlog:
    """The pages that the first crawl would have stored, had no limit stopped it. They are not news when they come."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._look_back = reader, stored.first_look_back(reader)
        self._known = {shard: reader.recall("refresh", shard=shard).get(KNOWN_URLS, 0) for shard in reader.databases()}
        self._first = lru_cache(4096)(lambda url: next(iter(stored.moments_of(reader, url)), None))
        self._links = lru_cache(16)(reader.links)

    def has(self, moment: Moment) -> bool:
        if not moment.version or moment != self._first(moment.url):
            return False
        url, shard = moment.url, moment.version.shard
        if moment.at < stored.format_2_since(self._reader, shard):
            return False  # What was reported then still stands.
        if stored.was_answered_before(self._reader, shard, url, moment.at):
            return False
        for _ in range(_LONGEST_TRAIL):  # Back along the links, while each was on its page from the start.
            if not (entry := self._reader.find(url)) or not (source := entry.visit.source):
                return False
            if entry.visit.id <= self._known[shard] and urls.site(url) == urls.site(moment.url):
                return True
            if not entry.visit.hops:
                first = self._first(source)
                if not (first and first.version and url in self._links(first.version)):
                    return False
                if first.at < self._look_back:
                    return True
            elif self._first(source):
                return False  # A page has moved here.
            url = source
        return False
