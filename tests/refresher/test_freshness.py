"""Floors for what a watch achieves."""

import random
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.edits import HOME, History
from benchmarks.refresh import SHARE, watch
from salticid.refresher import rates
from salticid.refresher.daily_budget import DailyBudget
from salticid.refresher.forecast import PAGE, Forecast
from salticid.refresher.round import DAY, ChangeHistory, Round
from salticid.refresher.schedule import Schedule
from tests.engine.simulation import Answer, Web
from tests.shared import shared


def planned(history):
    """The visits of a daily watch, with no engine, which would take minutes."""
    urls, visits = sorted(history.born, key=history.born.get), defaultdict(list)
    pages, saved, budget = np.zeros(len(urls), PAGE), {}, DailyBudget()
    for now in range(0, int(history.span), int(DAY)):
        if count := len(visits):
            forecast = Forecast(pages[:count], saved, now)
            schedule, spent = Schedule(forecast, budget.open(now, SHARE * count, count, DAY)), 0
            while wave := schedule.next_wave(now, spent):
                for page, times in ((page, visits[urls[page]]) for page in wave):
                    changed = history.version(urls[page], now) > history.version(urls[page], times[-1])
                    forecast.learn(page, now, changed, 0)
                    times.append(now)
                spent += len(wave)
            budget.spend(spent)
            saved |= forecast.save()
        for page in range(count, len(history.alive(now))):
            pages[page] = rates.watched(ChangeHistory(now, host=1, shape=2), 0, now > 0)
            visits[urls[page]].append(now)
    return visits


@pytest.mark.parametrize(("name", "gain"), [("endoflife", 0.12), ("peps", 0.55)])
def test_real_edits_leave_fewer_pages_stale_than_round_robin_does(name, gain):
    shared(f"data/changes-{name}")
    history = History.load(name)
    ours, theirs = planned(history), history.round_robin(DAY, SHARE)
    assert history.staleness(ours) <= (1 - gain) * history.staleness(theirs)
    assert sum(map(len, ours.values())) <= sum(map(len, theirs.values()))


def test_the_engine_saves_up_for_the_day_when_everything_changes(tmp_path):
    rng, urls = random.Random(1), [f"{HOME}{n}" for n in range(150)]
    edits = {
        url: sorted([45.5 * DAY, *(rng.uniform(0, 60 * DAY) for _ in range(20 * (url in urls[:5])))]) for url in urls
    }
    history = History(dict.fromkeys(urls, 0.0), edits, 60 * DAY)
    visits = watch(history, tmp_path)
    assert sum(any(45.5 * DAY < time < 47 * DAY for time in times) for times in visits.values()) >= 120
    assert history.staleness(visits) < 0.5 * history.staleness(history.round_robin(DAY, SHARE))
    spent = sorted(time for times in visits.values() for time in times[1:])
    assert all(count <= 15 * (time // DAY + 1) for count, time in enumerate(spent, 1))


def test_pages_that_expire_when_they_say_are_visited_then(tmp_path):
    def answer(url, now):
        period = (3 if url.endswith("0") else 1000) * DAY
        headers = {"Cache-Control": f"max-age={period - now % period:.0f}"}
        return Answer(f"<p>Edition {now // period}", headers=headers) if url in urls else None

    urls, web = [f"{HOME}{n}" for n in range(100)], Web(tmp_path, answer)
    web.crawl(*urls, delay=0)
    web.now, web.log = 3.5 * DAY, []
    web.crawl(round=Round(10, reserve=0), delay=0)
    assert {url for _, url in web.log} >= set(urls[::10])


@given(st.lists(st.floats(1, 3 * DAY), max_size=30), st.integers(1, 1000), st.integers(1, 10_000))
def test_a_daily_budget_never_pays_more_than_the_time_so_far_has_earned(gaps, daily, pages):
    budget, now, paid = DailyBudget(), 1e9, 0
    for gap in gaps:
        round = budget.open(now, daily, pages, 3600)
        budget.spend(round.budget + round.reserve)
        paid += round.budget + round.reserve
        assert min(round.budget, round.reserve) >= 0 and paid <= daily * (now + 3600 - 1e9) / DAY + 1e-3
        now += gap


@given(st.integers(0, 1000), st.lists(st.integers(0, 10_000), min_size=1, max_size=8).filter(any))
def test_the_parts_of_a_round_add_up(budget, sizes):
    assert sum(Round(budget, 0).part(sizes, number).budget for number in range(len(sizes))) == budget
