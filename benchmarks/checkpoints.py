"""What a checkpoint costs for the same new work, as the crawl grows tenfold. It goes to S3, with no Ray in between."""

import dataclasses
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, NamedTuple, Self

import salticid
from benchmarks import nodes
from benchmarks.scale import generated
from salticid.cluster.checkpoints import Checkpoints
from salticid.cluster.manager import CheckpointManager
from salticid.engine.run import Run
from salticid.model.job import Job
from salticid.store import folder
from salticid.store.replica import Replica

_SMALL = int(os.environ.get("PAGES", 3000))
_STEP, _ROUNDS = 200, 7  # Pages between two checkpoints, and how many of those are compared.


class Node(Checkpoints):
    """A node's copy of a crawl, with the real engine. `sent` counts the bytes that it uploads."""

    def __init__(self, root: Path, address: str, commit: Callable[[str], None]) -> None:
        super().__init__(replica := Replica.create(root, address), commit)
        replica.download(folder.MANIFEST)
        self.root, self._manifest = root, folder.read_manifest(root)
        replica.store = self.sent = _CountingStore(replica.store)
        self.restore(range(self._manifest.shards))

    def crawl(self, pages: int, warc_size: int = 32 << 20) -> Self:
        settings = dataclasses.replace(self._manifest.settings, max_pages=pages, warc_size=warc_size)
        with Run(Job(self.root, self._manifest.shards, settings, frozenset(self._manifest.origins))) as run:
            assert run.wait(600)
        return self

    def save(self, is_last: bool = False) -> Self:
        self.finish(is_last)
        return self


class _CountingStore(list[int]):
    def __init__(self, store: object) -> None:
        self._store = store

    def write(self, name: str, source: IO[bytes], length: int) -> None:
        self.append(length)
        self._store.write(name, source, length)

    def __getattr__(self, name: str) -> object:
        return getattr(self._store, name)


class Cost(NamedTuple):
    megabytes: float
    seconds: float


class _Crawl:
    def __init__(self, seed: str, name: str) -> None:
        self.address, self.pages = f"s3://crawls/{name}", 0
        salticid.crawl(seed, root := Path.home() / name, max_pages=1, delay=0, render="never")
        Replica.create(root, self.address)
        (manager := CheckpointManager(root)).take()
        self._node = Node(Path.home() / f"{name}-node", self.address, manager.commit)

    def step(self, is_last: bool = False) -> Cost:
        self.pages += _STEP
        self._node.crawl(self.pages).sent.clear()
        began = time.monotonic()
        self._node.save(is_last)
        return Cost(sum(self._node.sent) / 1e6, time.monotonic() - began)


def _measure() -> dict[str, list[Cost]]:
    with generated(1, pages=10**9, fan=5) as site, nodes.seaweed("crawls"):
        crawls = [_Crawl(site.seeds[0], name) for name in ("small", "large")]
        growths = [
            [crawl.step() for _ in range(size * _SMALL // _STEP)] for crawl, size in zip(crawls, (1, 10), strict=True)
        ]
        rounds = [[crawl.step() for crawl in crawls] for _ in range(_ROUNDS)]
        for crawl in crawls:
            assert salticid.open(crawl.address).status().pages == crawl.pages
        return {
            "The median checkpoint": [_average(statistics.median, costs) for costs in zip(*rounds, strict=True)],
            "The mean of all up to there": [_average(statistics.mean, costs) for costs in growths],
            "The last of a run, which is whole": [crawl.step(is_last=True) for crawl in crawls],
        }


def _average(kind: Callable[[tuple[float, ...]], float], costs: list[Cost]) -> Cost:
    return Cost(*map(kind, zip(*costs, strict=True)))


def main() -> None:
    print(f"For {_STEP} new pages, after {_SMALL:,} and after {10 * _SMALL:,}")
    for name, (small, large) in nodes.isolated(_measure, timeout=3600).items():
        print(
            f"{name}: {small.megabytes:.2f} and {large.megabytes:.2f} MB, {large.megabytes / small.megabytes:.2f}x;"
            f" {small.seconds:.2f} and {large.seconds:.2f} s, {large.seconds / small.seconds:.2f}x"
        )
