"""Lends a policy what its worker has stored: pages to compare others with, and its own state."""

from collections.abc import Iterator

from salticid.engine.shards import Shards
from salticid.model.page import Page
from salticid.model.settings import Settings
from salticid.model.visit import State
from salticid.policies.site_policy import SiteState
from salticid.web import urls


class ShardPages:
    def __init__(self, shards: Shards, settings: Settings) -> None:
        self._shards, self._settings = shards, settings

    def page(self, url: str) -> Page | None:
        shard = self._shards.nearest(urls.site(url))
        entry = shard.queue.find(url)
        content = shard.revisits.current_content(entry.visit.id) if entry and entry.state is State.STORED else None
        return Page(entry.visit, content, self._settings) if entry and content else None

    def is_known(self, url: str) -> bool:
        return self._shards.nearest(urls.site(url)).queue.find(url) is not None

    def indexable(self, host: str, most: int) -> list[str]:
        return self._shards.nearest(urls.site_of_host(host)).indexable(host, most)


class ShardStates:
    def __init__(self, shards: Shards, owner: str) -> None:
        self._shards, self._owner = shards, owner

    def of(self, site: str) -> SiteState:
        return self._shards.nearest(site).recall(self._owner, site).get(site) or {}

    def having(self, key: str) -> Iterator[tuple[str, SiteState]]:
        for shard in self._shards:
            yield from shard.recall_containing(self._owner, f'"{key}"')
