"""The classifier system, the world and the sums, each against a plainer way to the same answer."""

import math
from collections import deque

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from salticid.focus.colony import genetics
from salticid.focus.colony.classifiers import BID, DISCOUNT, Classifiers
from salticid.focus.colony.genetics import ANY, Rules
from salticid.lab.biospider import claims, indicators
from salticid.lab.biospider.ecosystem import Ecosystem, give_way
from salticid.lab.biospider.settings import Setup
from salticid.lab.biospider.study import Estimate, estimate
from salticid.lab.biospider.world import UNREACHABLE, Kind, Paths, World, offsets

seeds = st.integers(0, 10_000)


def rules(*rows):
    return Rules(*map(np.array, zip(*rows, strict=True)))


def colony(*bases, size=10):
    system = Classifiers(size, 2, 3, np.random.default_rng(0))
    for base in bases:
        system.hatch(base)
    return system


def strengths(system, spider):
    own = system.fittest(spider)
    return dict(zip(map(tuple, own.conditions.tolist()), own.strengths.tolist(), strict=True))


@settings(max_examples=30)
@given(seeds, st.sampled_from([2, 24, 48]))
def test_a_rule_matches_where_every_field_that_it_names_is_as_it_says(seed, fields):
    rng = np.random.default_rng(seed)
    system, views, expected = Classifiers(30, fields, 5, rng), rng.integers(0, 5, (3, fields)), []
    for spider, view in enumerate(views):
        conditions = np.where(rng.random((20, fields)) < 2 / fields, rng.integers(0, 5, (20, fields)), ANY)
        system.hatch(Rules(conditions, np.arange(20), np.ones(20)))
        expected += [(spider, n) for n, row in enumerate(conditions) if all((row == ANY) | (row == view))]
    found = system.match(views)
    assert list(zip(found.spiders, system.actions(found), strict=True)) == expected


def test_the_bucket_brigade_passes_a_reward_back_to_the_rule_that_led_to_it():
    chain = rules(([0, ANY], 0, 0.0), ([1, ANY], 0, 0.0), ([2, ANY], 0, 0.0))
    system = colony(chain, chain)
    for lap in range(100):
        for kind, reward in enumerate((0, 0, 7)):
            system.reinforce(system.match_one(1, np.array([kind, 0])), np.array([0, reward]), np.array([False, True]))
        if lap == 0:
            assert strengths(system, 1) == pytest.approx({(0, ANY): 0, (1, ANY): 0, (2, ANY): 7 * BID})
    last = 7 / (1 - DISCOUNT**3)
    expected = {(0, ANY): last * DISCOUNT**2, (1, ANY): last * DISCOUNT, (2, ANY): last}
    assert strengths(system, 1) == pytest.approx(expected, rel=0.03)
    assert set(strengths(system, 0).values()) == {0}


def test_a_full_base_drops_its_least_used_rule_and_takes_none_twice():
    system = colony(rules(([0, ANY], 0, 1.0), ([1, ANY], 0, 9.0)), size=2)
    system.reinforce(system.match(np.array([[0, 0]])), np.ones(1), np.ones(1, bool))
    system.adopt(0, rules(([0, ANY], 0, 50.0), ([2, 2], 0, 3.0), ([2, 2], 0, 4.0)))
    assert strengths(system, 0) == pytest.approx({(0, ANY): 1, (2, 2): 3})


def test_spiders_tell_each_other_their_best_rules_and_never_bad_ones():
    system = colony(rules(([0, 0], 0, 1.0), ([0, 1], 0, 5.0)), rules(([1, 1], 0, -2.0)))
    system.exchange()
    assert strengths(system, 0).keys() == {(0, 0), (0, 1)} and strengths(system, 1).keys() == {(1, 1), (0, 1)}


def test_children_mix_fit_parents_and_a_few_mutate():
    parents = rules(*[([kind] * 24, 0, strength) for kind, strength in [(1, 8.0), (2, 8.0), (3, -1.0)] * 200])
    children = genetics.breed(parents, parents.strengths, 300, np.full(24, 4), np.random.default_rng(0))
    assert set(children.conditions.ravel()) == {1, 2, ANY} and set(children.strengths) == {4}
    assert 0.4 < np.mean([{1, 2} <= set(row) for row in children.conditions]) < 0.6
    assert (children.conditions == ANY).mean() == pytest.approx(1 / 24, abs=0.01)
    assert ANY not in children.conditions[:, 0]


@settings(max_examples=30)
@given(seeds, st.sampled_from([3, 5, 7]))
def test_paths_are_the_shortest_that_cross_no_trap_or_forbidden_page(seed, vision):
    cells = list(map(tuple, offsets(vision)))
    view = np.random.default_rng(seed).integers(0, 5, len(cells))
    moves, waiting = {(0, 0): 0}, deque([(0, 0)])
    while waiting:
        here = waiting.popleft()
        for cell, kind in zip(cells, view, strict=True):
            if cell not in moves and math.dist(here, cell) < 1.5 and moves[here] < vision - 1:
                moves[cell] = moves[here] + 1
                waiting += [] if kind in (Kind.TRAP, Kind.FORBIDDEN) else [cell]
    found = Paths(vision).lengths(view[None])[0].min(axis=0)
    assert found.astype(int).tolist() == [moves.get(cell, UNREACHABLE) for cell in cells]


def test_the_world_has_its_shares_and_gaussian_values_and_is_misread_as_often_as_asked():
    world = World(Setup(width=100, height=100, vision_error=0.3), np.random.default_rng(0))
    spiders = world.vacant(np.arange(0), 500)
    assert np.bincount(world.shown(spiders)).tolist() == [7500, 1000, 500, 500, 500]
    values = world.values[world.pages == Kind.CONTENT]
    assert (values.mean(), values.std()) == pytest.approx((20, 5), abs=0.4)
    shifts = (world.look(spiders) - world.shown(spiders)[world.links[spiders]]) % 5
    assert np.bincount(shifts.ravel()) / shifts.size == pytest.approx([0.7, *[0.075] * 4], abs=0.01)


def test_the_weaker_spider_gives_way_and_one_with_nowhere_to_go_stays():
    bids, neighbours = np.array([[9, 1]] * 3), np.array([[10, 11], [10, 12], [10, 1]])
    assert give_way(bids, neighbours, np.array([1, 2, 3]), np.array([5, 6, 1])).tolist() == [1, 0, -1]


@settings(max_examples=8)
@given(seeds, st.sampled_from(["learning", "naive", "random"]))
def test_no_spider_jumps_shares_a_page_or_enters_a_forbidden_one(seed, mind):
    setup = Setup(seed, width=9, height=7, max_spiders=14, mind=mind, max_rules=40, first_energy=30, breeding_energy=50)
    ecosystem = Ecosystem(setup)
    while ecosystem.epoch < 60 and len(ecosystem.living):
        before = dict(ecosystem.living[["id", "cell"]].tolist())
        ecosystem.advance()
        world, now = ecosystem.world, dict(ecosystem.living[["id", "cell"]].tolist())
        assert len(set(now.values())) == len(now) == len(ecosystem.mind.rules) <= 14
        assert Kind.FORBIDDEN not in world.pages[list(now.values())]
        assert all(world.distances(before[spider], now[spider]) <= 1 for spider in before.keys() & now.keys())
        assert np.bincount(world.pages).tolist() == [51, 6, 3, 3]


def test_a_child_has_a_share_of_its_parents_energy_and_rules_and_settles_at_its_distance():
    ecosystem = Ecosystem(Setup(spiders=1, inherited_energy=0.25, inherited_rules=0.5, dispersal=7))
    for _ in range(100):
        ecosystem.advance()
    ecosystem.living["energy"] = 1500
    ecosystem.advance()
    (parent, child), system = ecosystem.living, ecosystem.mind.rules
    assert child["energy"] == pytest.approx(parent["energy"] / 3) and parent["offspring"] == 1
    assert ecosystem.world.distances(parent["cell"], child["cell"]) == 7 and child["dispersal"] != 7
    assert strengths(system, 1).items() <= strengths(system, 0).items()
    assert len(system.fittest(1).actions) == pytest.approx(len(system.fittest(0).actions) / 2, abs=2)


def test_age_raises_costs_until_a_spider_dies():
    barren = {"content": 0.001, "content_value": 0.01, "content_spread": 0, "traps": 0, "forbidden": 0}
    ecosystem = Ecosystem(Setup(spiders=1, first_energy=12, old_age=2, aging_rate=1, **barren))
    energies = []
    while len(ecosystem.living):
        energies.append(ecosystem.living["energy"][0])
        ecosystem.advance()
    assert energies == pytest.approx([12, 11, 10, 9, 7, 4], abs=0.05) and ecosystem.dead["energy"] == 0


def test_the_indicators_are_the_papers_ratios():
    tallies = {"moves": 10, "found": 2, "traps": 1, "unknown": 4, "offspring": 3, "earned": 40, "squares": 850}
    found = indicators.of_moves(tallies | {"lost": 30, "held": 500, "wear": 15, "offered": 20})
    expected = {"e": 1.5, "cer": 0.2, "tcr": 0.1, "usr": 0.4, "rr": 0.3, "s_throughput": 4, "energy": 50, "aging": 1.5}
    assert found.items() >= (expected | {"content_value_dispersal": 5}).items()
    ecosystem = Ecosystem(Setup(spiders=1, vision=3))
    ecosystem.world.pages[:], ecosystem.living["cell"] = 0, 820
    ecosystem.world.pages[[0, 10, 36]] = Kind.CONTENT  # The tour goes 4 over the edge, and 14 back.
    found = indicators.of_environment(ecosystem)
    assert (found["resource_availability"], found["environmental_variety"]) == (3 / 18, 17 / 4)


@pytest.mark.parametrize(("count", "from_table"), [(2, 12.706), (3, 4.303), (10, 2.262), (200, 1.972)])
def test_intervals_are_students(count, from_table):
    values = np.random.default_rng(count).normal(3, 2, count)
    found = estimate([*values, math.nan])
    assert found.margin == pytest.approx(from_table * values.std(ddof=1) / math.sqrt(count), rel=1e-3)


@pytest.mark.parametrize(
    ("first", "second", "helps", "up_to_a_point"),
    [
        ((5, 1), (0, 1), "undecided", "holds"),
        ((5, 1), (-3, 1), "does not hold", "holds"),
        ((5, 1), (3, 1), "holds", "does not hold"),
        ((5, 1), (0, 9), "undecided", "undecided"),
        ((1, 2), (-1, 2), "undecided", "undecided"),
        ((-5, 1), (0, 1), "does not hold", "does not hold"),
        ((5, math.nan), (5, math.nan), "undecided", "undecided"),
    ],
)
def test_a_verdict_needs_intervals_that_show_it(first, second, helps, up_to_a_point):
    differences = [Estimate(*first), Estimate(*second)]
    assert (claims.helps(differences), claims.helps_up_to_a_point(differences)) == (helps, up_to_a_point)
