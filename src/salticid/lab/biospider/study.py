"""Runs a study: several settings (arms), each over the same seeds, with their controls."""

import dataclasses
import math
import statistics
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from salticid.lab import processes
from salticid.lab.biospider import paper, runs
from salticid.lab.biospider.runs import Run
from salticid.lab.biospider.settings import Setup

_CONFIDENCE = 0.95


class Estimate(NamedTuple):
    mean: float
    margin: float  # NaN if there was only one value.

    @property
    def low(self) -> float:
        return self.mean - self.margin

    @property
    def high(self) -> float:
        return self.mean + self.margin


def estimate(values: Iterable[float]) -> Estimate:
    """The mean and its 95% confidence interval, leaving out NaN."""
    known = [value for value in values if math.isfinite(value)]
    if len(known) < 2:
        return Estimate(known[0] if known else math.nan, math.nan)
    return Estimate(statistics.fmean(known), _t(len(known) - 1) * statistics.stdev(known) / math.sqrt(len(known)))


@cache
def _t(freedom: int) -> float:
    """The critical value, for which SciPy would be a heavy dependency.

    With t = sqrt(freedom) tan(angle), the density is a power of the angle's cosine. That is added up from 0.
    """
    step, angle, area = 1e-5, 0.0, 0.0
    whole = math.sqrt(math.pi) / 2 * math.exp(math.lgamma(freedom / 2) - math.lgamma((freedom + 1) / 2))
    while area < _CONFIDENCE * whole:
        area += step * math.cos(angle + step / 2) ** (freedom - 1)
        angle += step
    return math.sqrt(freedom) * math.tan(angle)


class Arm(NamedTuple):
    """One setting, and its run for each seed."""

    name: str
    runs: Sequence[Run]
    controls: Sequence[str]  # The names of other arms.
    same_as: str | None  # An earlier arm with equal settings, and so with the same runs.

    @property
    def setup(self) -> Setup:
        return self.runs[0].setup

    @property
    def extinctions(self) -> int:
        return sum(not any(spider["alive"] for spider in run.spiders) for run in self.runs)

    def estimate(self, indicator: str) -> Estimate:
        return estimate(run.overall[indicator] for run in self.runs)

    def course(self, indicator: str) -> dict[int, Estimate]:
        """An indicator by epoch. Once a run has died out, only the population has a mean: the rest would be biased."""
        course = {}
        for epoch in sorted({epoch for run in self.runs for epoch in run.windows}):
            windows = [run.windows.get(epoch, {"population": 0}) for run in self.runs]
            is_known = indicator == "population" or all(window["population"] for window in windows)
            course[epoch] = estimate(window[indicator] for window in windows if is_known)
        return course

    def minus(self, other: "Arm", indicator: str) -> Estimate:
        """The paired difference from another arm, seed by seed, since the runs of one seed start in one world."""
        pairs = zip(self.runs, other.runs, strict=True)
        return estimate(ours.overall[indicator] - theirs.overall[indicator] for ours, theirs in pairs)


Study = Mapping[str, Arm]


def first_arm(study: Study) -> Arm:
    return next(iter(study.values()))


def is_of_paper(study: Study) -> bool:
    return first_arm(study).name in paper.EXPERIMENTS


class Plan(NamedTuple):
    setups: Mapping[str, Setup]  # By the name of each arm.
    controls: Mapping[str, Collection[str]]  # The arms that each is measured against.


def plan(base: Setup, experiments: Sequence[str], controlled: bool) -> Plan:
    """The arms to run. With no experiments, `base` is the only one."""
    setups = {name: base.updated(paper.settings_of(name)) for name in experiments} or {base.mind: base}
    controls = {name: dict(_controls(base, setup, bool(experiments))) for name, setup in setups.items() if controlled}
    named = {name: setup for own in controls.values() for name, setup in own.items()}
    return Plan(setups | dict(sorted(named.items(), key=lambda pair: pair[1].mind)), controls)


def conduct(
    plan: Plan,
    seeds: int,
    workers: int | None = None,
    filmed: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Study:
    """Run the plan. Equal settings are run once, and only the first run is recorded for replay."""
    jobs = list(dict.fromkeys(job for setup in plan.setups.values() for job in _seeded(setup, seeds)))
    calls = [partial(runs.run, job, filmed and job is jobs[0]) for job in jobs]
    done: dict[Setup, Run] = {}

    def finished(run: Run) -> None:
        done[run.setup] = run
        progress(len(done), len(jobs))

    if workers == 1 or len(jobs) == 1:  # A run gives the same in any process, so none need be started.
        for call in calls:
            finished(call())
    else:
        processes.run_all(calls, finished, workers)
    study, firsts = {}, dict[Setup, str]()
    for name, setup in plan.setups.items():
        own = [done[job] for job in _seeded(setup, seeds)]
        study[name] = Arm(name, own, list(plan.controls.get(name, ())), firsts.get(setup))
        firsts.setdefault(setup, name)
    return study


def _controls(base: Setup, setup: Setup, is_experiment: bool) -> Iterator[tuple[str, Setup]]:
    """The controls for a setting. Only the vision error bears on a naive spider, and nothing on a random one."""
    if setup.mind == "learning":
        name = f"naive {setup.vision_error:.0%}" if is_experiment else "naive"
        yield name, dataclasses.replace(base, mind="naive", vision_error=setup.vision_error)
        yield "random", dataclasses.replace(base, mind="random")


def _seeded(setup: Setup, seeds: int) -> list[Setup]:
    return [dataclasses.replace(setup, seed=setup.seed + number) for number in range(seeds)]
