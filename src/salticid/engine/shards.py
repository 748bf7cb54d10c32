"""The shards that one worker writes, and the links that they send to other shards.

A link for another shard goes into its sender's outbox, in the same transaction as the page that held it.
It is sent once that is committed, and deleted once its receiver has committed it too. So it arrives at
least once, whoever is killed when.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack

from salticid.model.job import Job
from salticid.model.visit import Visit
from salticid.store import folder, runs, sharding
from salticid.store.shard import LinkBatch, Shard
from salticid.web import urls

_UNDER_WAY = 16 << 20  # Bytes of parcels from one worker. The rest wait on disk.
_BETWEEN_CHECKPOINTS = 64 << 20  # The same on a cluster, where receipts come seldom.
_CACHE, _LEAST_CACHE = 8 << 20, 128 << 10  # Bytes of SQLite's cache, for all the shards and for each.


class Shards:
    def __init__(self, job: Job, numbers: Collection[int]) -> None:
        self._job, self.numbers = job, numbers
        self._open: dict[int, Shard] = {}
        self._closing = ExitStack()
        self._room = (_BETWEEN_CHECKPOINTS if job.settings.cluster else _UNDER_WAY) // len(numbers)
        self._last_sent: dict[int, int] = {}
        self._sizes: dict[tuple[int, int], int] = {}  # Of each parcel that is under way.
        self._under_way = Counter[int]()  # Their sum for each shard.
        self._changes = Counter[int]()  # Of each shard, at the last commit.

    def __enter__(self) -> "Shards":
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def __iter__(self) -> Iterator[Shard]:
        return iter(list(self._open.values()))

    def __getitem__(self, number: int) -> Shard:
        """Open a shard, and create it on first use."""
        if number not in self._open:
            self._open[number] = shard = Shard(self._job.folder, number, self._job.settings, not self._job.is_simulated)
            self._closing.callback(shard.close)
            if self._job.launched_at:
                runs.note_start(shard, self._job.launched_at)
        return self._open[number]

    def open_existing(self) -> list[Shard]:
        return [self[number] for number in folder.existing_shards(self._job.folder) if number in self.numbers]

    def number_of(self, site: str) -> int:
        return sharding.shard_of(site, self._job.shards, self._job.settings.pin)

    def nearest(self, key: str) -> Shard:
        """The shard of the site that a key starts with, or one of this worker's if another owns that."""
        number = self.number_of(key.partition(" ")[0])
        return self[number if number in self.numbers else min(self.numbers)]

    def seed(self, visit: Visit) -> None:
        """Post a seed like any other link, to be judged when its shard runs."""
        shard = self.nearest(urls.site(visit.url))
        shard.post(shard.number, visit)

    def commit(self) -> list[LinkBatch]:
        """Commit every shard, and return the batches of links that can now be sent."""
        batches = []
        for shard in self:
            shard.commit()
            for batch in shard.batches(
                self._last_sent.get(shard.number, 0), self._room - self._under_way[shard.number]
            ):
                self._last_sent[shard.number] = batch.id
                self._sizes[shard.number, batch.id] = len(batch.packed)
                self._under_way[shard.number] += len(batch.packed)
                batches.append(batch)
        if not self._job.is_simulated:
            self._share_cache()
        return batches

    def _share_cache(self) -> None:
        """By how busy each shard has been, so that a crawl of many sites takes no more than a crawl of one."""
        before, self._changes = self._changes, Counter({shard.number: shard.changes for shard in self})
        if lately := self._changes - before:
            for shard in self:
                shard.limit_cache(max(_LEAST_CACHE, _CACHE * lately[shard.number] // lately.total()))

    def delivered(self, receipts: Iterable[tuple[int, int]]) -> None:
        for sender, batch in receipts:
            self[sender].delivered(batch)
            self._under_way[sender] -= self._sizes.pop((sender, batch), 0)

    @property
    def awaits_receipts(self) -> bool:
        return bool(self._sizes)
