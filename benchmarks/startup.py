"""The waits that a user meets outside the crawl loop: `get` of one page, and the first search after a polite crawl."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks import grounds
from benchmarks.measure import SALTICID, Cost, measure

ROUNDS = 9
PAGES = ("postgres/tutorial-select.html", "python/library/itertools.html", "python/library/stdtypes.html")
POLITE_PAGES = 400


def get() -> None:
    """trafilatura refuses loopback addresses, so it is given the page on standard input and is spared the download."""
    trafilatura = Path(sys.executable).with_name("trafilatura")
    with grounds.manual() as manual:
        for page in PAGES:
            file = manual.home / "site" / page
            ours = [*SALTICID, "get", f"http://127.0.0.1:{manual.port}/{page}"]
            theirs = ["sh", "-c", 'exec "$0" --markdown < "$1"', trafilatura, file]
            rounds = [(measure(ours), measure(theirs)) for _ in range(ROUNDS + 1)][1:]  # The first fills the caches.
            print(f"{page}, {file.stat().st_size // 1000} KB")
            for name in ("cpu", "wall"):
                pairs = [(getattr(one, name), getattr(other, name)) for one, other in rounds]
                own, peer = (median(times) for times in zip(*pairs, strict=True))
                ratio = median(one / other for one, other in pairs)
                print(f"  {name}: {own:.2f} s against trafilatura's {peer:.2f} s, {ratio:.2f}× as long")


def idle() -> None:
    with grounds.manual() as manual, tempfile.TemporaryDirectory() as scratch:
        for option in ("--index", "--no-index"):
            out, seed = Path(scratch, option), f"http://127.0.0.1:{manual.port}/postgres/"
            crawl = measure([*SALTICID, "crawl", seed, "-o", out, "--max-pages", POLITE_PAGES, option])
            search = measure([*SALTICID, "search", out, "vacuum"])
            print(f"{option}: the crawl takes {_shown(crawl)}, and the first search {_shown(search)}")


def _shown(cost: Cost) -> str:
    return f"{cost.wall:.1f} s ({cost.cpu:.1f} s of CPU)"
