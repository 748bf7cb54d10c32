"""Many hosts, many pages and a long queue. Rates are taken from the server's log."""

import itertools
import os
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import salticid
from benchmarks import grounds, speed
from benchmarks.generated import address
from benchmarks.measure import SALTICID, Cost, measure


class Generated:
    def __init__(self, scratch: Path, port: int, hosts: int) -> None:
        self.out, self.log, self.port = scratch / "out", scratch / "log", port
        self.seeds = [f"http://{address(host)}:{port}/p/0" for host in range(hosts)]

    def crawl(self, *options: object) -> Cost:
        self.log.write_text("")
        cost = measure([*SALTICID, "crawl", *self.seeds, "-o", self.out, *options])
        time.sleep(0.3)  # For the server to flush its log.
        return cost

    def requests(self) -> Iterator[tuple[float, str, int]]:
        with self.log.open() as log:
            yield from ((float(at), host, int(status)) for at, host, status in map(str.split, log))


@contextmanager
def generated(hosts: int, pages: int, fan: int, latency: float = 0, crossing: bool = False) -> Iterator[Generated]:
    port = grounds.free_port()
    with tempfile.TemporaryDirectory() as scratch:
        site = Generated(Path(scratch), port, hosts)
        arguments = map(str, (port, hosts, pages, fan, latency, int(crossing), site.log))
        with grounds.server([sys.executable, "-m", "benchmarks.generated", *arguments], port):
            yield site


def hosts(count: int = 500, delay: float = 1) -> None:
    times = defaultdict(list)
    with generated(count, pages=40, fan=5, latency=0.1) as site:
        cost = site.crawl("--delay", delay)
        for at, host, _ in site.requests():
            times[host].append(at)
    gaps = [later - earlier for asked in times.values() for earlier, later in itertools.pairwise(asked)]
    span = max(asked[-1] for asked in times.values()) - min(asked[0] for asked in times.values())
    rate = len(gaps) / span
    print(f"{len(times)} hosts with 100 ms latency, --delay {delay}: {rate:.0f} requests/s, {cost.peak_mb:.0f} MB")
    print(f"That is {rate / (count / delay):.1%} of what the delay allows; the shortest gap was {min(gaps):.3f} s")


def domains(few: int = 1000, many: int = int(os.environ.get("DOMAINS", 100_000))) -> None:
    """Each address is a domain, with a seed and one more page."""
    peaks = []
    for count in (few, many):
        with generated(0, pages=2, fan=1) as site:
            seeds = site.out.with_name("seeds.txt")
            seeds.write_text("".join(f"http://{address(host)}:{site.port}/p/0\n" for host in range(count)))
            cost = site.crawl("--seeds", seeds)
            pages, requests = salticid.open(site.out).status().pages, sum(1 for _ in site.requests())
        peaks.append(cost.peak_mb)
        print(f"{count:,} domains, {pages:,} pages, {requests:,} requests: {cost.peak_mb:.0f} MB,", end=" ")
        print(f"{cost.cpu / count * 1000:.1f} ms of CPU for each domain", flush=True)
    print(f"{many:,} domains take {peaks[1] / peaks[0]:.2f}× the memory of {few:,}")


def million(pages: int = 1_000_000) -> None:
    with generated(1, pages, fan=10) as site:
        cost = site.crawl("--delay", 0, "--per-host", 16)
        times = [at for at, _, status in site.requests() if status == 200]
        stored = salticid.open(site.out).status().pages
        size = sum(file.stat().st_size for file in site.out.rglob("*")) / 1e9
    tenth = len(times) // 10
    rates = [(tenth - 1) / (times[start + tenth - 1] - times[start]) for start in range(0, 10 * tenth, tenth)]
    print(
        f"{stored:,} of {pages:,} pages from {len(times):,} page requests: {cost.peak_mb:.0f} MB, {size:.1f} GB on disk"
    )
    print("Pages/s in each tenth:", " ".join(f"{rate:,.0f}" for rate in rates))
    print(f"The last tenth is {rates[-1] / rates[0]:.0%} as fast as the first")


def queue(length: int = 10_000_000, fan: int = 1000) -> None:
    with generated(1, pages=100 * length, fan=fan) as site:
        filling = site.crawl("--delay", 0, "--max-pages", length // fan + 20)
        status = measure([*SALTICID, "status", site.out, "--json"])
        before = salticid.open(site.out).status()
        began = time.monotonic()
        resumed = site.crawl("--max-pages", before.pages + 200)
        first = next(at for at, _, code in site.requests() if code == 200)
    print(f"{before.queued:,} URLs queued in {filling.wall:.0f} s and {filling.peak_mb:.0f} MB")
    print(f"`status` takes {status.wall:.2f} s")
    print(f"Resuming fetches its first page after {first - began:.2f} s, in {resumed.peak_mb:.0f} MB")


def costs(links: int = 200_000) -> None:
    """What a real page and a queued URL take, for estimates of large crawls."""

    def size(out: Path, pattern: str) -> int:
        return sum(file.stat().st_size for file in out.glob(f"shards/*/{pattern}"))

    with grounds.manual() as manual, tempfile.TemporaryDirectory() as scratch:
        cost = measure(speed.salticid()(speed.seeds_of("python", 8, manual.port), out := Path(scratch, "out")))
        pages = (site := salticid.open(out)).status().pages
        received = sum(fetch.bytes for fetch in site.fetches())
        warc, database = size(out, "*.warc.gz"), size(out, "*.sqlite")
    print(
        f"A page of /python/ has {received / pages / 1000:.0f} kB, and takes {cost.cpu / pages * 1000:.2f} ms of CPU,"
    )
    print(f"{warc / pages / 1000:.1f} kB of WARC and {database / pages / 1000:.1f} kB of database")
    with generated(1, pages=100 * links, fan=1000) as web:
        cost = web.crawl("--delay", 0, "--max-pages", links // 1000)
        queued, database = salticid.open(web.out).status().queued, size(web.out, "*.sqlite")
    print(f"A queued URL takes {cost.cpu / queued * 1e6:.0f} µs and {database / queued:.0f} bytes")
