"""Which sitemaps are a crawled host's own: those that its robots.txt names, and those that we guess at.

They may be on another site, or redirect there, and that site's shard does not know the scope. So the shard that finds
one marks it as a part of its host.
"""

from salticid.engine.robots_cache import RobotsCache
from salticid.model.recent import Recent
from salticid.model.visit import Visit
from salticid.policies.scope import Scope
from salticid.store.shard import Shard
from salticid.web import urls

_MOST_GUESSES = 3  # Below a host's root, so that many seeds do not cost one in each of their folders.


class OwnListings:
    def __init__(self, scope: Scope, robots_cache: RobotsCache) -> None:
        self._scope, self._robots_cache = scope, robots_cache
        self._guesses = Recent[str, int]()

    def vet(self, shard: Shard, listing: Visit) -> bool:
        """Mark a listing if it is a crawled host's own. False if it is not worth even a record."""
        if listing.nesting or (listing.source and urls.target(listing.source) != "/robots.txt"):
            return True
        if self._scope.has_host(listing.source or listing.url) and (
            listing.source or self._may_guess(shard, listing.url)
        ):
            listing.nesting = 1
        return bool(listing.nesting)

    def _may_guess(self, shard: Shard, url: str) -> bool:
        if (rules := self._robots_cache.rules(shard, urls.origin(url))) and rules.forbids(urls.target(url)):
            return False
        if urls.folder(url) == urls.origin(url) + "/":
            return True
        host = urls.host(url)
        self._guesses[host] = self._guesses.get(host, 0) + (not shard.queue.find(url))
        return self._guesses[host] <= _MOST_GUESSES
