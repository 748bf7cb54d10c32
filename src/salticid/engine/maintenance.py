"""Work between fetches: saving the policies' state, receiving links from other shards, and judging links again."""

import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from salticid.engine.context import CrawlContext
from salticid.engine.parser import read
from salticid.engine.stored_pages import ShardStates
from salticid.model.page import Page
from salticid.model.visit import State
from salticid.policies.site_policy import SitePolicy
from salticid.store import folder
from salticid.store.reader import Reader
from salticid.store.shard import LinkBatch, Shard

_SLICE = 0.02  # Seconds.
_SAVED_AT = "saved at: "
_REREAD = "reread"
# The failures that an option causes, and so that a changed option can undo.
_LIMITS: tuple[str, ...] = ("too-large", "media-too-large")
_LIMITS += ("too-large-decompressed", "sitemap-too-large", "too-nested", "too-many-redirects")


class Maintenance:
    def __init__(self, context: CrawlContext) -> None:
        self._job, self._shards, self._clock = context.job, context.shards, context.clock
        self._policies, self._frontier, self._recorder = (
            context.policy_chain.by_name,
            context.frontier,
            context.recorder,
        )
        self._batches: deque[LinkBatch] = deque()
        self._reviews: dict[int, Iterator[None]] = {}
        self._settings_checked: set[int] = set()
        self.receipts: list[tuple[int, int]] = []  # To send after the next commit.

    @property
    def pending(self) -> bool:
        return bool(self._batches or self._reviews)

    def load_policies(self) -> None:
        for name, policy in self._policies.items():
            if isinstance(policy, SitePolicy):
                policy.resume(ShardStates(self._shards, name))
                continue
            saved = {key: value for shard in self._shards for key, value in shard.recall(name).items()}
            if saved := self._latest_of_user(name) if policy in self._job.policies else saved:
                policy.load(saved)

    def _latest_of_user(self, name: str) -> dict[str, Any]:
        """A user's keys need not be domains, so with other workers they may have been saved in any shard.

        The latest run's value counts, and of several in one run this worker's own.
        """
        found = []
        with closing(Reader(self._job.folder)) as reader:
            for number in folder.existing_shards(self._job.folder):
                times = reader.recall(_SAVED_AT + name, shard=number)
                own = number in self._shards.numbers
                values = reader.recall(name, shard=number).items()
                found += [((times.get(key, 0), own), key, value) for key, value in values]
        return {key: value for _, key, value in sorted(found, key=lambda one: one[0])}

    def save_policies(self) -> None:
        for name, policy in self._policies.items():
            for key, value in policy.save().items():
                self._shards.nearest(key).remember(name, key, value)
                if policy in self._job.policies:
                    self._shards.nearest(key).remember(_SAVED_AT + name, key, self._job.launched_at)
            for site, reason in policy.reconsider():
                self._shards.nearest(site).ask_review(site, reason)

    def _check_settings(self, shard: Shard) -> None:
        """Ask for a review if the shard's links were judged under other settings."""
        job = self._job
        now = {
            name: list(value) if isinstance(value, tuple) else value for name, value in job.settings.judging().items()
        }
        now |= {"policies": bool(job.policies), "signs_in": job.signs_in}
        now["grants"] = zlib.crc32(repr(sorted((name, sorted(ones)) for name, ones in job.grants.items())).encode())
        before = shard.recall("settings").get("judging")
        if before and (before != now or job.policies):  # A user's policy may have changed in ways that we cannot see.
            shard.ask_review("", "")
            if any(now[name] > before.get(name, False) for name in ("check_links", "max_links")):
                shard.ask_review("", _REREAD)
        if before != now:
            shard.remember("settings", "judging", now)

    def receive(self, batches: Iterable[LinkBatch]) -> None:
        self._batches += batches

    def look_for_reviews(self) -> None:
        for shard in self._shards:
            if shard.number not in self._settings_checked:
                self._settings_checked.add(shard.number)
                self._check_settings(shard)
            if shard.number not in self._reviews and shard.next_review():
                self._reviews[shard.number] = self._review(shard)

    def work(self) -> None:
        deadline = self._clock() + _SLICE
        while self.pending and self._clock() < deadline:
            if self._batches:
                batch = self._batches.popleft()
                self._frontier.offer(self._shards[batch.receiver], batch.visits())
                self.receipts.append((batch.sender, batch.id))
            else:
                number, steps = next(iter(self._reviews.items()))
                if next(steps, "done") == "done":
                    del self._reviews[number]
        self._frontier.grant_offers()

    def _review(self, shard: Shard) -> Iterator[None]:
        while review := shard.next_review():
            number, site, reason = review
            yield from self._reread(shard) if reason == _REREAD else self._judge_again(shard, site, reason)
            shard.reviewed(number)

    def _judge_again(self, shard: Shard, site: str, reason: str) -> Iterator[None]:
        for batch in shard.queue.to_review(site, reason):
            for entry in batch:
                if entry.state is not State.FAILED or entry.reason in _LIMITS:
                    self._frontier.review(shard, entry)
            yield

    def _reread(self, shard: Shard) -> Iterator[None]:
        """Take from the stored pages what the earlier settings left: assets to check, or links past the limit."""
        for url, capture in shard.stored_pages():
            if entry := shard.queue.find(url):
                page = Page(entry.visit, capture, self._job.settings)
                self._recorder.pass_on(shard, page, read(page))
            yield
