"""Crawls into S3 from three separate hosts, while their network fails. Requests are timed by the kernel."""

import asyncio
import io
import itertools
import subprocess
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import salticid
from benchmarks import generated, hosts, nodes
from benchmarks.hosts import CLUSTER, S3_ADDRESS, Host, Network
from benchmarks.measure import SALTICID
from salticid.store.reader import Reader

DELAY = 0.25
_SITES, _PAGES = 24, 500  # Of each site. Every page has one link to it, mostly from another site.
_OUT = "s3://crawls/web"


class Outcome(NamedTuple):
    pages: int
    lost: int
    doubled: int
    is_sound: bool  # `verify` finds nothing, and the output is an ordinary folder.
    repeated: int  # Requests for pages.
    shortest_gap: float  # Between two requests, as they reach one site.
    shortest_gap_sent: float  # As they leave the nodes.
    longest_pause: float  # Of one site.
    workers: int  # At the end.
    told: str


class Crawl:
    """The cluster and its sites. The first host is Ray's head, and runs the command."""

    def __init__(self, network: Network) -> None:
        self.network, self.hosts = network, [network.add_host() for _ in range(3)]
        addresses, self._requests = network.add_sites(_SITES), io.StringIO()
        self._origins = [f"http://{address}:8000" for address in addresses]
        plan = generated.Plan(_PAGES, 5, 0, self._requests, self._origins)
        server = generated.serve(8000, addresses, plan, nodes.BRIDGE)
        threading.Thread(target=asyncio.run, args=(server,), daemon=True).start()
        for host in self.hosts:
            host.start_ray(head=self.hosts[0])
        self._sent = [host.watch_requests() for host in self.hosts]
        self._log = Path.home() / "driver.log"
        self.driver: subprocess.Popen[bytes]

    def begin(self, host: Host | None = None) -> None:
        seeds = (f"{origin}/p/0" for origin in self._origins)
        options = "-o", _OUT, "--cluster", f"{self.hosts[0].address}:6379", "--delay", DELAY, "--scope", "any"
        self.driver = (host or self.hosts[0]).start(*SALTICID, "crawl", *seeds, *options, log=self._log)

    def told(self) -> str:
        return self._log.read_text()

    def until(self, condition: Callable[[], object]) -> None:
        nodes.until(lambda: self.driver.poll() is not None or condition())
        assert self.driver.poll() is None, f"The crawl ended too soon:\n{self.told()}"

    def until_fetched(self, share: float) -> None:
        self.until(lambda: self._requests.getvalue().count(" 200\n") > share * _SITES * _PAGES)

    def outcome(self) -> Outcome:
        assert self.driver.wait(600) == 0, self.told()
        site = salticid.open(_OUT)
        with closing(Reader(site.path)) as reader:
            stored = Counter(version.url for version in reader.versions())
        expected = {f"{origin}/p/{page}" for origin in self._origins for page in range(_PAGES)}
        gaps = _gaps((float(at), address) for at, address, _ in map(str.split, self._requests.getvalue().splitlines()))
        gaps_sent = _gaps(request for sent in self._sent for request in sent if request[1] != S3_ADDRESS)
        assert len(gaps_sent) > 0.9 * len(gaps), "Too few requests were seen leaving."
        return Outcome(
            pages=len(stored),
            lost=len(expected - stored.keys()),
            doubled=stored.total() - len(stored),
            is_sound=site.verify().ok and not list(site.path.glob("shards/*/*.deltas")),
            repeated=self._requests.getvalue().count(" 200\n") - len(expected),
            shortest_gap=min(gaps),
            shortest_gap_sent=min(gaps_sent),
            longest_pause=max(gaps),
            workers=len(site.status().nodes),
            told=self.told(),
        )


def _gaps(requests: Iterable[tuple[float, str]]) -> list[float]:
    times = defaultdict(list)
    for at, site in sorted(requests):
        times[site].append(at)
    return [later - earlier for asked in times.values() for earlier, later in itertools.pairwise(asked)]


def nothing_fails(crawl: Crawl) -> None:
    crawl.begin()


def a_node_is_cut_off_briefly(crawl: Crawl) -> None:
    crawl.begin()
    crawl.until_fetched(0.2)
    with crawl.network.dropping(crawl.hosts[2].address, CLUSTER):
        time.sleep(15)


def a_node_is_cut_off_until_it_is_replaced(crawl: Crawl) -> None:
    """It can still reach the sites, and comes back while others are crawling them."""
    crawl.begin()
    crawl.until_fetched(0.1)
    with crawl.network.dropping(crawl.hosts[2].address, CLUSTER):
        crawl.until(lambda: "has left" in crawl.told())
        time.sleep(10)
    crawl.until(lambda: "has joined" in crawl.told())


def a_link_is_slow_and_lossy(crawl: Crawl) -> None:
    crawl.hosts[2].slow_down("100+20", "1M")
    assert crawl.hosts[2].round_trip(S3_ADDRESS, 8333) > 0.15
    with crawl.network.dropping(crawl.hosts[2].address, CLUSTER, percent=3):
        crawl.begin()
        crawl.driver.wait(900)


def the_drivers_host_is_lost(crawl: Crawl) -> None:
    """The command is given again on a host that has none of its files."""
    crawl.begin(crawl.hosts[2])
    crawl.until_fetched(0.3)
    crawl.hosts[2].power_off()
    crawl.begin(crawl.hosts[1])


def s3_fails_for_a_minute(crawl: Crawl) -> None:
    crawl.begin()
    crawl.until_fetched(0.2)
    with crawl.network.refusing(8333):
        time.sleep(30)
    with crawl.network.dropping(S3_ADDRESS, CLUSTER):
        time.sleep(30)


FAULTS = [
    nothing_fails,
    a_node_is_cut_off_briefly,
    a_node_is_cut_off_until_it_is_replaced,
    a_link_is_slow_and_lossy,
    the_drivers_host_is_lost,
    s3_fails_for_a_minute,
]


def play(fault: Callable[[Crawl], None]) -> Outcome:
    network = Network()
    with nodes.seaweed("crawls", hosts.S3_ADDRESS):
        fault(crawl := Crawl(network))
        return crawl.outcome()


def main() -> None:
    print(f"{_SITES * _PAGES:,} pages on {_SITES} sites, with --delay {DELAY}")
    for fault in FAULTS:
        found = nodes.isolated(play, fault)
        print(
            f"{fault.__name__}: {found.lost} lost, {found.doubled} doubled, {'sound' if found.is_sound else 'DAMAGED'},"
            f" {found.repeated} fetched again; shortest gap {found.shortest_gap_sent:.3f} s as sent and"
            f" {found.shortest_gap:.3f} s as received; longest {found.longest_pause:.0f} s",
            flush=True,
        )
