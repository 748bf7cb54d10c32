"""Two years of real edits, replayed to the real engine on a simulated clock, beside round-robin."""

import os
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.edits import HOME, OBSERVED_UNTIL, History, Visits
from salticid.refresher.daily_budget import DailyBudget
from salticid.refresher.round import DAY
from tests.engine.simulation import Answer, Web

SHARE = 0.1  # Of the pages, a day.
INTERVAL = float(os.environ.get("HOURS", 24)) * DAY / 24
LIES = ("always now", "frozen", "at random", "tells half")


def watch(history: History, root: Path, sitemap: str | None = None) -> Visits:
    """As `refresh --watch`. Pages have no links and no dates. A new one is given as a seed, outside the budget."""

    def answer(url: str, now: float) -> Answer | str | None:
        if url == f"{HOME}sitemap.xml" and sitemap:
            return history.sitemap(sitemap, now)
        if url not in history.born:
            return None
        text = f"<title>{url}</title><p>This is edition {history.version(url, now)}.</p>"
        return Answer(text, headers={"Content-Type": "text/html"}, latency=0.001)

    web, budget, known = Web(root, answer), DailyBudget(), set[str]()
    options = {"delay": 0, "sitemaps": bool(sitemap), "render": "never"}
    for now in (INTERVAL * number for number in range(int(history.span // INTERVAL))):
        web.now = now
        if known:
            round = budget.open(now, SHARE * len(known), len(known), INTERVAL)
            budget.spend(web.crawl(round=round, **options)["spent"])
        if new := [url for url in history.alive(now) if url not in known]:
            web.crawl(*new, **options)
            known.update(new)
    visits = defaultdict(list)
    for time, url in web.log:
        if url in known:
            visits[url].append(time)
    return visits


def _watch(history: History, sitemap: str | None = None) -> Visits:
    with tempfile.TemporaryDirectory() as work:
        return watch(history, Path(work), sitemap)


def _requests(visits: Visits) -> int:
    return sum(len(times) - 1 for times in visits.values())


def main() -> None:
    print("                      stale  requests  round-robin  requests  less stale by")
    for years_back in (0, 4):
        for name in OBSERVED_UNTIL:
            history = History.load(name, years_back)
            both = _watch(history), history.round_robin(INTERVAL, SHARE)
            (ours, theirs), (asked, allowed) = map(history.staleness, both), map(_requests, both)
            label = f"{name}, {2024 - years_back}-{26 - years_back}"
            print(f"{label:20}{ours:7.4f}{asked:10,}{theirs:13.4f}{allowed:10,}{1 - ours / theirs:15.1%}", flush=True)


def sitemaps() -> None:
    print("                        stale  caught in a round  requests for each change found")
    for name in OBSERVED_UNTIL:
        history = History.load(name)
        for sitemap in ("truthful", *LIES):
            visits = _watch(history, sitemap)
            caught, cost = history.caught(visits, INTERVAL + 60), _requests(visits) / history.found(visits)
            print(f"{f'{name}, {sitemap}':22}{history.staleness(visits):7.4f}{caught:19.1%}{cost:32.2f}", flush=True)
