"""Looks up which stored pages some announced URLs stand for."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from salticid.model.visit import State
from salticid.refresher import aliases
from salticid.refresher.store import RefreshTables
from salticid.store.shard import Shard
from salticid.web import urls

_MOST_ALIASES, _EXAMPLES, _PAGES_SAMPLED = 500, 100, 5000
_PROOF = 2  # The names that a rewrite must have been right about, before it may make up a URL.


class Located(NamedTuple):
    pages: list[str]  # That are stored.
    new: list[str]  # The URLs that other pages would have, which were announced by a diff or the like.
    unknown: list[str]  # What only a request can tell of.


class Locator:
    def __init__(self, shard: Shard) -> None:
        self._queue, self._tables = shard.queue, shard.tables(RefreshTables)
        self._templates = lru_cache(16)(lambda host: aliases.templates(self._tables.some_pages(host, _PAGES_SAMPLED)))

    def page(self, url: str) -> str | None:
        """The stored page at a URL, or at the end of its redirects. One that is gone may come back, so it counts."""
        trail = list(urls.redirects_from(url, self._redirect))
        return next(filter(self._tables.has_page, reversed(trail)), None)

    def locate(self, announced: Iterable[str], others: Iterable[str] = ()) -> Located:
        """`others` are more URLs of the same list, from which to learn how they are built."""
        pages = {url: self.page(url) for url in announced}
        found = Located(list(filter(None, pages.values())), [], [])
        families = defaultdict(list)
        for url in [url for url, page in pages.items() if not page][:_MOST_ALIASES]:
            families[aliases.family(url)].append(url)
        others = list(others) if families else []
        for family, members in families.items():
            known = [url for url in others if url.startswith(family)][:_EXAMPLES]
            known += self._tables.starting_with(members[0].partition("?")[0] + "?", _EXAMPLES)
            examples = members + [url for url in known if not self.page(url)]
            rewrite = aliases.learn(examples, self._templates(urls.host(family)), self._is_known)
            for url in members:
                target = rewrite and rewrite.apply(url)
                if target and (page := self.page(target)):
                    found.pages.append(page)
                elif target and rewrite and target != url and rewrite.hits >= _PROOF:
                    found.new.append(target)
                else:
                    found.unknown.append(url)
                    found.pages.extend([*filter(self._tables.has_page, aliases.shortened(url))][:1])
        return found

    def _is_known(self, url: str) -> bool:
        return self._queue.find(url) is not None

    def _redirect(self, url: str) -> str | None:
        known = self._queue.find(url)
        return known.detail if known and known.state is State.REDIRECTED else None
