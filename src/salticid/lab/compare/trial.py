"""One contestant's turn: a crawl of the web, and then the rounds of `refresh --watch`."""

import dataclasses
import os
import random
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from salticid import features
from salticid.api.checks import check_options
from salticid.derived import embeddings
from salticid.errors import Error, UsageError
from salticid.feature import Launch
from salticid.focus import examples, saved_topic, setup
from salticid.focus.options import FocusOptions
from salticid.forum.options import ForumOptions
from salticid.inputs.seeds import Seed
from salticid.lab.compare import user_policies
from salticid.lab.compare.contestants import Contestant
from salticid.lab.compare.scores import Scores
from salticid.lab.compare.web import Web
from salticid.lab.simulation import Simulation
from salticid.model.access import Access
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.visit import Visit
from salticid.refresher.daily_budget import DailyBudget, WatchOptions
from salticid.refresher.feature import RefreshPlugin
from salticid.refresher.round import Round
from salticid.store import disk, folder, queries
from salticid.store.reader import Reader
from salticid.web import urls

# Long ticks of the clock are quicker to simulate. With two of them just over the delay, a host keeps its pace, and a
# quick response still arrives before the next request.
_TICK_OF_DELAY, _SHORTEST_TICK, _LONGEST_TICK = 0.52, 0.002, 0.13
_MOST_ROUNDS = 20_000


def run(web: Web, contestant: Contestant, watch: float, root: Path) -> dict[str, Any]:
    """`root` is a new folder to crawl into."""
    random.seed(seed := web.facts.about["seed"])  # For a user's policy.
    np.random.seed(seed % 2**32)
    job, seeds = _prepare(web, contestant, root)
    job.keeps_responses = bool(watch or ForumOptions.of(job.settings).goal)
    tick = min(max(_TICK_OF_DELAY * job.settings.delay, _SHORTEST_TICK), _LONGEST_TICK)
    simulation = Simulation(web.reply, web.facts.epoch, tick)
    try:
        with disk.plain_errors(root):
            counts, stop_reason = simulation.run(job, seeds)
            crawled = simulation.now
            _watch(simulation, job, contestant.timetable, counts["pages"], crawled + watch)
    except (Exception, SystemExit) as error:
        if contestant.own and not isinstance(error, Error):
            raise Error(f"The policy {contestant.label} failed: {user_policies.describe(error)}") from None
        raise
    with closing(Reader(root)) as reader:
        stored = {url: since - simulation.epoch for url, since in queries.first_stored(reader).items()}
    scores = Scores(web, simulation.log, stored, simulation.now)
    return {
        "policy": contestant.label,
        **scores.total(crawled if watch else 0),
        "unrecorded": scores.unrecorded,
        "stop_reason": stop_reason,
        "curve": scores.crawl(crawled) + scores.watch(crawled),
    }


def check(web: Web, contestants: Sequence[Contestant], root: Path) -> None:
    """Raises what their trials would, as they began."""
    for number, contestant in enumerate(contestants):
        _prepare(web, contestant, root / str(number))


def _prepare(web: Web, contestant: Contestant, root: Path) -> tuple[Job, list[Visit]]:
    """As a real crawl is prepared, and so with the same errors."""
    seeds = list(map(Seed, web.facts.seeds))
    options = dict(contestant.options)
    launch = Launch(root, folder.Manifest(1), options, features.OPTIONS, seeds, Access(), lambda _: None)
    check_options(launch)
    root.mkdir(parents=True)
    origins = frozenset(map(urls.origin, web.facts.seeds))
    job = Job(
        root, 1, launch.settings, origins, policies=list(map(user_policies.load, contestant.own)), is_simulated=True
    )
    focus = FocusOptions.of(job.settings)
    if focus.model:
        embeddings.locate(focus.model, say=_refuse_download)
    if focus.is_focused:
        _read_examples(web, job, [*focus.example, *focus.counter_example])
    for feature in features.FEATURES:
        feature.prepare(launch, job)
    job.settings, job.plugins = launch.settings, launch.plugins
    visits = [*(Visit(seed.url) for seed in (*seeds, *launch.more_seeds)), *launch.visits]
    folder.write_manifest(root, folder.Manifest(1, job.settings, sorted(origins)))
    return job, visits


def _refuse_download(_: str) -> None:
    raise UsageError("That --model is not on this machine, and the lab downloads nothing. Crawl with it once first.")


def _read_examples(web: Web, job: Job, sources: Sequence[str]) -> None:
    """Those that are addresses come from the simulated web. Once they are in the folder, nothing fetches them."""
    found = {}
    for source in (source for source in sources if not os.path.exists(source)):
        if web.is_on_topic(url := setup.address_of(source)) is None:
            raise UsageError(f"The example {source} is not a page of this web. Save it, and give the file.")
        page = Page(Visit(url), web.reply(url, web.facts.epoch).capture, job.settings)
        found[source] = [examples.from_page(page, source)]
    saved_topic.write_samples(job.folder, found)


def check_rounds(watch: float, pause: float) -> None:
    if watch / pause > _MOST_ROUNDS:
        raise UsageError(f"The watch would take over {_MOST_ROUNDS:,} rounds. Shorten --watch-for, or raise --every.")


def _watch(simulation: Simulation, job: Job, timetable: WatchOptions, pages: int, end: float) -> None:
    """As `refresh --watch` would, but the clock jumps over each pause."""
    money, settings = DailyBudget(), dataclasses.replace(job.settings, max_time=None)
    while (began := simulation.now) < end:
        pause = timetable.pause(pages)
        check_rounds(end - began, pause)
        date = simulation.epoch + began
        round = Round(sweep=date) if timetable.everything else money.open(date, timetable.daily(pages), pages, pause)
        counts, _ = simulation.run(
            dataclasses.replace(job, settings=settings, plugins=[RefreshPlugin(round), *job.plugins])
        )
        money.spend(counts["spent"])
        pages, simulation.now = counts["pages"], max(simulation.now, min(began + pause, end))
