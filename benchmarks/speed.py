"""Salticid beside its peers, on the PostgreSQL and Python manuals.

The rounds are interleaved, since only ratios within one round survive changes in the machine's load.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import trustme

from benchmarks import grounds
from benchmarks.measure import SALTICID, Cost, measure

ROUNDS = int(os.environ.get("ROUNDS", 5))
PER_HOST = 16  # On four hosts, the 64 connections that the peers are given.

Crawler = Callable[[Sequence[str], Path], list[object]]


def salticid(*options: object) -> Crawler:
    usual = "--delay", 0, "--per-host", PER_HOST, "--render", "never"  # The peers have no browser.
    return lambda seeds, out: [*SALTICID, "crawl", *seeds, "-o", out, *usual, *options]


def peer(name: str) -> Crawler:
    return lambda seeds, out: [sys.executable, Path(__file__).with_name("peers") / f"{name}_crawl.py", out, *seeds]


def wget(seeds: Sequence[str], out: Path) -> list[object]:
    options = ["--recursive", "--level=inf", "--no-parent", "--follow-tags=a", "--quiet", "-e", "robots=off"]
    return ["wget", *options, f"--warc-file={out}", "-P", out, *seeds]


def bare(seeds: Sequence[str], out: Path) -> list[object]:
    return [sys.executable, Path(__file__).with_name("bare.py"), out.parent.parent / "urls.txt"]


def race(
    manual: grounds.Manual, seeds: Sequence[str], crawlers: dict[str, Crawler], **environment: str
) -> tuple[int, dict[str, list[Cost]]]:
    """The number of pages, which the server's log must show to be the same for all, and each crawler's costs."""
    scheme, port = seeds[0].split(":")[0], seeds[0].split(":")[2].split("/")[0]
    costs: dict[str, list[Cost]] = {name: [] for name in crawlers}
    expected = None
    with tempfile.TemporaryDirectory() as scratch:
        for _ in range(ROUNDS):
            for name, crawler in crawlers.items():
                (home := Path(scratch, "run")).mkdir()
                allowed = (0, 8) if crawler is wget else (0,)  # 8: some link was a 404.
                costs[name].append(measure(crawler(seeds, home / "out"), allowed, **environment))
                shutil.rmtree(home)
                pages = {
                    (host, path)
                    for host, status, path in manual.requests()
                    if status == 200 and path.endswith((".html", "/"))
                }
                if expected is None:
                    expected = pages
                    Path(scratch, "urls.txt").write_text(
                        "\n".join(f"{scheme}://{host}:{port}{path}" for host, path in pages)
                    )
                # wget saves `/` as `index.html`, and may or may not ask for both.
                if differing := {page for page in pages ^ expected if not page[1].endswith("/index.html")}:
                    raise RuntimeError(f"{name} differs in {len(differing)} pages, such as {min(differing)}")
    return len(expected or ()), costs


def report(title: str, pages: int, costs: dict[str, list[Cost]]) -> None:
    print(f"{title}: {pages:,} pages, median of {ROUNDS} rounds")
    print(f"{'':10}{'pages/CPU s':>12}{'peak MB':>9}{'our speed':>11}{'(range)':>14}{'our memory':>12}")
    for name, theirs in costs.items():
        pairs = list(zip(costs["Salticid"], theirs, strict=True))
        speeds = [other.cpu / ours.cpu for ours, other in pairs]
        memory = median(ours.peak_mb / other.peak_mb for ours, other in pairs)
        rate, peak = pages / median(cost.cpu for cost in theirs), median(cost.peak_mb for cost in theirs)
        spread = f"({min(speeds):.2f}-{max(speeds):.2f})"
        print(f"{name:10}{rate:12,.0f}{peak:9.0f}{median(speeds):10.2f}×{spread:>14}{memory:11.2f}×", flush=True)


def seeds_of(site: str, hosts: int, port: int, scheme: str = "http") -> list[str]:
    return [f"{scheme}://127.0.0.{n}:{port}/{site}/" for n in range(1, hosts + 1)]


def peers() -> None:
    crawlers = {"Salticid": salticid(), "Scrapy": peer("scrapy"), "Crawlee": peer("crawlee"), "bare": bare}
    crawlers |= {"wget": wget} if shutil.which("wget") else {}
    with grounds.manual() as manual:
        for site in ("postgres", "python"):
            report(f"/{site}/ on 4 hosts", *race(manual, seeds_of(site, 4, manual.port), crawlers))


def https() -> None:
    """The same nginx and pages, with a certificate."""
    authority, port = trustme.CA(), grounds.free_port()
    certificate = authority.issue_cert(*(f"127.0.0.{n}" for n in range(1, 5))).private_key_and_cert_chain_pem
    with grounds.manual() as manual, certificate.tempfile() as key, authority.cert_pem.tempfile() as trusted:
        plain = (manual.home / "nginx.conf").read_text()
        secure = plain.replace(f":{manual.port};", f":{port} ssl;").replace("nginx.pid", "tls.pid")
        (manual.home / "tls.conf").write_text(
            secure.replace("root site;", f"root site; ssl_certificate {key}; ssl_certificate_key {key};")
        )
        nginx = [manual.home / "debian/usr/sbin/nginx", "-p", f"{manual.home}/", "-c", "tls.conf", "-e", "stderr"]
        with grounds.server(nginx, port):
            crawlers = {"Salticid": salticid(), "Scrapy": peer("scrapy"), "bare": bare}
            seeds = seeds_of("postgres", 4, port, "https")
            report("/postgres/ on 4 hosts, over HTTPS", *race(manual, seeds, crawlers, SSL_CERT_FILE=trusted))


def workers() -> None:
    with grounds.manual() as manual:
        crawlers = {str(count): salticid("--workers", count, "--per-host", 4) for count in (1, 2)}
        pages, costs = race(manual, seeds_of("postgres", 16, manual.port), crawlers)
    gains = [one.wall / two.wall for one, two in zip(costs["1"], costs["2"], strict=True)]
    rates = [f"{pages / median(cost.wall for cost in runs):,.0f}" for runs in costs.values()]
    print(f"/postgres/ on 16 hosts, {pages:,} pages: {rates[0]} pages/s with one worker, {rates[1]} with two")
    print(f"Two workers reach {median(gains):.2f}× one ({min(gains):.2f}-{max(gains):.2f})")


def export() -> None:
    with grounds.manual() as manual, tempfile.TemporaryDirectory() as scratch:
        measure(salticid()(seeds_of("postgres", 4, manual.port), out := Path(scratch, "out")))
        alone = measure(["taskset", "-c", "0", *SALTICID, "export", out])
        shutil.rmtree(out / "index")
        together, cached = measure([*SALTICID, "export", out]), measure([*SALTICID, "export", out])
    print(f"Exporting /postgres/ on 4 hosts takes {alone.wall:.1f} s on one core")
    print(f"On {os.cpu_count()} cores it is {alone.wall / together.wall:.2f}× as fast")
    print(f"From the cache it is {alone.wall / cached.wall:.1f}× as fast")
