"""The paper's four indicators of the environment and eight of the spiders, and the terms that they are made of."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from salticid.focus.colony.classifiers import Array
from salticid.lab.biospider.ecosystem import TALLIES, Ecosystem
from salticid.lab.biospider.world import Kind, World

Readings = dict[str, float]  # NaN where there is nothing to measure.


class Indicator(NamedTuple):
    title: str
    meaning: str


INDICATORS = {
    "e": Indicator("Effectiveness", "1 + (eur - elr) / ear. At 1, a spider gains as much energy as it loses."),
    "cer": Indicator("Content exploration rate", "Distinct pages of content found, per move."),
    "tcr": Indicator("Trap collision rate", "Traps hit, per move."),
    "usr": Indicator("Unknown state rate", "The share of moves in which no rule matched."),
    "rr": Indicator("Reproduction rate", "Offspring, per move."),
    "s_throughput": Indicator("s-Throughput", "Energy earned, per move."),
    "energy": Indicator("Energy", "What a spider holds."),
    "aging": Indicator("Aging", "The factor by which age has raised a spider's costs."),
    "resource_availability": Indicator("Resource availability", "Pages of content, per move of a tour of them all."),
    "environmental_variety": Indicator("Environmental variety", "Distinct vision vectors, per occupied cell."),
    "environmental_reliability": Indicator("Environmental reliability", "The chance that a cell is seen as it is."),
    "content_value_dispersal": Indicator("Content value dispersal", "The standard deviation of the values found."),
    "population": Indicator("Population", "Living spiders."),
}


def totals(spiders: Array) -> Readings:
    return {name: float(spiders[name].sum()) for name in TALLIES}


def of_moves(tallies: Mapping[str, float]) -> Readings:
    """The indicators for the moves of one spider, or of several pooled."""

    def per(count: str, name: str) -> float:
        return tallies[name] / tallies[count] if tallies[count] else math.nan

    eur, elr, ear = (per("moves", name) for name in ("earned", "lost", "offered"))
    rates = {"cer": "found", "tcr": "traps", "usr": "unknown", "rr": "offspring", "energy": "held", "aging": "wear"}
    mean = per("found", "earned")
    return {
        "e": 1 + (eur - elr) / ear,
        **{rate: per("moves", name) for rate, name in rates.items()},
        "s_throughput": eur,
        "eur": eur,
        "elr": elr,
        "ear": ear,
        "content_value_mean": mean,
        "content_value_dispersal": math.sqrt(abs(per("found", "squares") - mean**2)),  # Rounding may make it negative.
    }


def of_environment(ecosystem: Ecosystem) -> Readings:
    world, spiders = ecosystem.world, ecosystem.living["cell"]
    kinds, content = world.shown(spiders), np.flatnonzero(world.pages == Kind.CONTENT)
    views = kinds[world.links]
    wp, dwp = len(content), harvesting_distance(world, content)
    vv, oc = len(np.unique(views.view(f"V{views.shape[1]}"))), int(np.count_nonzero(kinds))
    return {
        "resource_availability": wp / dwp if dwp else math.nan,
        "environmental_variety": vv / oc,
        "environmental_reliability": 1 - ecosystem.setup.vision_error,
        "wp": wp,
        "dwp": dwp,
        "vv": vv,
        "oc": oc,
        "population": len(spiders),
    }


def harvesting_distance(world: World, pages: Array) -> int:
    """The moves of a tour that starts at the first page, and always goes on to the nearest that is left."""
    here, left, total = pages[0], pages[1:], 0
    while len(left):
        distances = world.distances(here, left)
        nearest = distances.argmin()
        total, here = total + int(distances[nearest]), left[nearest]
        left = left[left != here]
    return total
