"""The generated web, and the truth that crawls of it are measured against."""

import math
from itertools import pairwise
from statistics import mean, pstdev

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from salticid.lab.compare import changes
from salticid.lab.compare.generated import Generated
from salticid.lab.compare.recipe import Recipe
from salticid.lab.compare.scores import Scores
from salticid.lab.compare.web import GroundTruth
from salticid.lab.simulation import EPOCH
from salticid.model.page import Page
from salticid.model.settings import DEFAULTS
from salticid.model.visit import Visit


def real_pages(web):
    found = list(web.facts.seeds)
    for url in found:
        links = Page(Visit(url), web.reply(url, EPOCH).capture, DEFAULTS).links
        found += [link for link in links if link not in found and web.is_on_topic(link) is not None]
    return found


@settings(max_examples=20)
@given(st.integers(0, 10**9), st.integers(1, 80), st.integers(1, 80), st.integers(1, 12))
def test_links_reach_every_page(seed, pages, sites, topics):
    web = Generated(Recipe(seed, pages, min(sites, pages), topics))
    found = real_pages(web)
    assert len(found) == pages == web.facts.pages
    assert sum(map(web.is_on_topic, found)) == web.facts.on_topic


def test_a_page_changes_when_the_truth_says_so():
    web = Generated(Recipe(pages=40))
    for url in real_pages(web):
        at = web.next_change(url, EPOCH)
        first, before, after = (web.reply(url, date).capture.body for date in (EPOCH, at - 0.01, at + 0.01))
        assert first == before != after


def test_changes_come_as_a_poisson_process():
    times = [0.0]
    for _ in range(4000):
        times.append(changes.following(1, 2, 50, times[-1]))
    gaps = [later - earlier for earlier, later in pairwise(times)]
    assert mean(gaps) == pytest.approx(50, rel=0.05) and pstdev(gaps) == pytest.approx(50, rel=0.07)
    assert [changes.last(1, 2, 50, time - 1e-6) for time in times[2:50]] == times[1:49]


def test_scores_agree_with_a_count_by_hand():
    class Three:
        facts = GroundTruth([], {}, 1000, 0, pages=3, on_topic=2, topic=None, about={})
        is_on_topic = staticmethod({"a": True, "b": False, "unstored": True}.get)
        is_unrecorded = staticmethod("trap".__eq__)

        def next_change(self, url, date):
            return next((at for at in {"a": [1020, 1030], "b": [1090]}[url] if at > date), math.inf)

    log = [(0, "a"), (0, "b"), (1, "trap"), (2, "unstored"), (50, "a")]
    scores = Scores(Three(), log, {"a": 0, "b": 0, "trap": 1}, end=100)
    shares = {"harvest": 1 / 4, "coverage": 2 / 3, "topic_coverage": 1 / 2, "freshness": 1 - (30 + 10) / 200}
    assert scores.total(0) == pytest.approx(
        {"requests": 5, "seconds": 100, "pages": 2, "wasted": 1, **shares}, abs=1e-5
    )
    freshness = {point["seconds"]: point["freshness"] for point in scores.watch(0)}
    assert [freshness[time] for time in (10, 25, 49, 51, 95)] == [1, 0.5, 0.5, 1, 0.5]
    assert scores.unrecorded == 1
