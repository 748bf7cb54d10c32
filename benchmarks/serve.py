"""How fast the web page's screens answer on a crawl of 100,000 pages, in Chromium and at the API."""

import json
import os
import random
import secrets
import shutil
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks import grounds, search
from benchmarks.chromium import chromiums
from benchmarks.measure import SALTICID
from benchmarks.scale import generated
from benchmarks.search import FIRST, LAST, Page

HOME = grounds.WORK / "serve"  # Kept between runs, since making it takes minutes.
PAGES, REVISIONS, WORDS = 100_000, 10_000, 100
ROUNDS = 20

# From asking for a screen until it has been laid out, and until the last answer that it needed had come.
TOKEN = secrets.token_hex(16)
_TIME_SCREEN = """async (address) => {
    const main = document.querySelector("main"), began = performance.now();
    performance.clearResourceTimings();
    history.pushState(null, "", address);
    dispatchEvent(new Event("navigated"));
    await new Promise((done) => new MutationObserver(() => main.ariaBusy === "false" && done())
        .observe(main, {attributeFilter: ["aria-busy"]}));
    main.offsetHeight;
    const shown = performance.now() - began, problem = main.querySelector(".problem");
    if (problem) throw new Error(`${address}: ${problem.textContent}`);
    const asked = performance.getEntriesByType("resource").filter((entry) => entry.name.includes("/api/"));
    return [shown, Math.max(0, ...asked.map((entry) => entry.duration))];
}"""


def pages() -> list[Page]:
    """Each article is a folder. Ten of the pages are linked to from all the others."""
    cut = (
        (f"{url}-{start // WORDS}", title, words[start:][:WORDS])
        for url, title, words in search.pages()
        for start in range(0, len(words), WORDS)
    )
    return list(cut)[:PAGES]


def make(site: list[Page]) -> None:
    rng, draft = random.Random(1), HOME.with_suffix(".new")
    visits = [(FIRST + number, page) for number, page in enumerate(site)]
    visits += sorted((rng.uniform(FIRST + PAGES, LAST), page) for page in rng.sample(site, REVISIONS))
    shutil.rmtree(draft, ignore_errors=True)
    search.load(draft, (search.record(page, site, when, rng) for when, page in visits))
    draft.rename(HOME)


def get(address: str) -> dict:
    with build_opener(ProxyHandler({})).open(
        Request(address, headers={"Authorization": f"Bearer {TOKEN}"})
    ) as response:
        return json.load(response)


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    command, variables = [*SALTICID, "serve", folder, "--port", "0"], os.environ | {"SALTICID_TOKEN": TOKEN}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().partition("/?")[0]
        finally:
            server.terminate()


def wait_for_indexes(home: str) -> None:
    began, waiting = time.monotonic(), ["pages", "changes", "search?query=a"]
    while waiting:
        for name in [name for name in waiting if get(f"{home}/api/{name}")["is_current"]]:
            print(f"/api/{name} was current after {time.monotonic() - began:.0f} s", flush=True)
            waiting.remove(name)
        time.sleep(2)


def screens(site: list[Page], changed: list[str], rng: random.Random) -> dict[str, tuple[str, dict[str, object]]]:
    (url, _, words), hub = rng.choice(site), rng.choice(site[:: PAGES // 10])[0]
    origin = "/".join(url.split("/")[:3]) + "/"
    a, b, c = rng.sample([word for word in words if word.isalpha()], 3)
    return {
        "Overview": ("/", {}),
        "Site map of a host": ("/pages", {"prefix": origin}),
        "Search, two words": ("/search", {"query": f"{a} {b}"}),
        "Search, in one year": ("/search", {"query": c, "since": 2023, "until": 2023}),
        "Trend, three words": ("/trends", {"query": [a, b, c]}),
        "A page": ("/page", {"url": url}),
        "Links in, any page": ("/page", {"url": url, "tab": "in"}),
        "Links in, 100,000 of them": ("/page", {"url": hub, "tab": "in", "offset": rng.randrange(PAGES - 50)}),
        "History and diff": ("/page", {"url": rng.choice(changed), "tab": "history"}),
        "Changes": ("/changes", {"offset": rng.randrange(REVISIONS // 2)}),
        "What was learned": ("/learned", {}),
        "Library": ("/library", {}),
    }


def during_a_crawl(hosts: int = 100) -> None:
    """The overview, while a fast crawl is written and indexed."""
    with generated(hosts, pages=5000, fan=5, latency=0.1) as site:
        command = [*SALTICID, "crawl", *site.seeds, "-o", site.out, "--delay", "0.5"]
        with serving(site.out) as home, subprocess.Popen(command, stderr=subprocess.DEVNULL) as crawl:
            try:
                with chromiums() as (chromium,):
                    while not get(f"{home}/api/run")["rate"] or get(f"{home}/api/hosts")["total"] < hosts:
                        time.sleep(1)
                    tab = chromium.new_page()
                    tab.goto(f"{home}/?token={TOKEN}")
                    times = [time.sleep(1) or tab.evaluate(_TIME_SCREEN, "/")[0] for _ in range(2 * ROUNDS)]
                    rate = get(f"{home}/api/run")["rate"]
            finally:
                crawl.terminate()
    print(f"Overview at {rate:.0f} requests/s: median {statistics.median(times):.0f} ms, slowest {max(times):.0f}")


def main() -> None:
    site, rng, times = pages(), random.Random(2), defaultdict(list)
    if not HOME.exists():
        make(site)
    with serving(HOME) as home, chromiums() as (chromium,):
        wait_for_indexes(home)
        changes = get(f"{home}/api/changes?limit=1000")
        print(f"{get(f'{home}/api/status')['pages']:,} pages, {changes['total']:,} changes")
        tab = chromium.new_page()
        tab.goto(f"{home}/?token={TOKEN}")
        for _ in range(ROUNDS):
            for name, (path, query) in screens(site, [change["url"] for change in changes["items"]], rng).items():
                times[name].append(tab.evaluate(_TIME_SCREEN, f"{path}?{urlencode(query, doseq=True)}"))
    print("| Screen | Median ms | Slowest | Its slowest request: median | Slowest |")
    for name, pairs in times.items():
        columns = (f"{statistics.median(column):.0f} | {max(column):.0f}" for column in zip(*pairs, strict=True))
        print(f"| {name} | {' | '.join(columns)} |")
    during_a_crawl()
