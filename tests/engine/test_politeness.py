import itertools
import random
import sqlite3
import time
from contextlib import closing
from email.utils import formatdate

import pytest

import salticid
from salticid.engine.concurrency import Concurrency
from salticid.lab.simulation import EPOCH
from salticid.store import last_run
from salticid.web import urls
from tests.engine.simulation import Answer, Web
from tests.server import tree

HOME = "http://a.test/"


def hub(url, size):
    """A home page that links to `size` others, or None for robots.txt."""
    if urls.path(url) == "/":
        return "<html>" + "".join(f"<a href=/{n}>{n}</a>" for n in range(size))
    return None if url.endswith("robots.txt") else "<html>A page"


def gaps(times):
    return [later - earlier for earlier, later in itertools.pairwise(times)]


def test_many_hosts_are_each_asked_at_their_delay_and_no_faster(out):
    rng = random.Random(1)
    web = Web(out, lambda url, now: Answer(hub(url, 10) or "", latency=0.1, connecting=rng.choice([0, 0, 0.05])))
    hosts = [f"h{n}.test" for n in range(200)]
    assert web.crawl(*(f"http://{host}/" for host in hosts), delay=1)["pages"] == 2200
    assert min(gap for host in hosts for gap in gaps(web.times(host))) >= 1
    assert web.now < 11 / 0.9 + 1


def test_crawl_delay_holds_however_pages_are_found_and_across_a_restart(out):
    def answer(url, now):
        files = {"/robots.txt": "User-agent: *\nCrawl-delay: 2\nSitemap: /map", "/map": f"{HOME}x\n{HOME}y"}
        return files.get(urls.path(url)) or hub(url, 3)

    web = Web(out, answer)
    web.crawl(HOME, delay=0, per_host=16, sitemaps=True, max_pages=2)
    assert web.crawl(HOME, delay=0, per_host=16, sitemaps=True)["pages"] == 6
    assert min(gaps(web.times("a.test"))) >= 2


def test_a_run_that_follows_a_kill_takes_each_host_to_have_just_been_asked(serve, crawl, out):
    site = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 0.8"}, otherwise=tree(3))
    crawl(site.url, max_pages=1)
    last_run.note_stop(out, None)
    for path in out.glob("shards/*/state.sqlite"):  # As if its last requests had not been committed.
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("UPDATE hosts SET rest_until = 0")
    site.log.clear()
    began = time.monotonic()
    crawl([], max_pages=2)
    assert site.log[0].time - began >= 0.8


def test_connections_to_a_host_are_limited(out):
    web = Web(out, lambda url, now: Answer(hub(url, 30) or "", latency=1))
    web.crawl(HOME, delay=0, per_host=3)
    assert web.most_under_way == 3


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("as_date", [False, True])
def test_the_whole_host_rests_as_long_as_it_asks(out, status, as_date):
    def answer(url, now):
        if len(web.log) == 3:
            return Answer("", status, {"Retry-After": formatdate(EPOCH + now + 31, usegmt=True) if as_date else "30"})
        return hub(url, 5)

    web = Web(out, answer)
    assert web.crawl(HOME)["pages"] == 6
    assert 30 <= gaps(web.times("a.test"))[3] < 32


def test_a_very_long_rest_is_left_to_a_later_run(out):
    web = Web(out, lambda url, now: Answer("", 429, {"Retry-After": "7200"}) if len(web.log) == 2 else hub(url, 5))
    assert web.crawl(HOME)["queued"] == 5
    assert web.crawl(HOME)["queued"] == 5 and len(web.log) == 3
    assert "asked not to be visited before" in salticid.open(out).why(HOME + "1").explanation
    web.now += 7200
    assert web.crawl(HOME)["pages"] == 6


def test_a_rate_limit_is_found_and_the_pace_recovers_when_it_is_lifted(out):
    refused = []

    def answer(url, now):
        if len(web.log) < 200 and web.log and now - web.log[-1][0] < 1:
            refused.append(url)
            return Answer("", 429)
        return hub(url, 400)

    web = Web(out, answer)
    assert web.crawl(HOME)["pages"] == 401
    assert len(refused) < 25
    assert max(gaps(web.times("a.test"))[-50:]) < 0.26


def test_rising_latency_slows_the_pace_until_it_falls(out):
    web = Web(out, lambda url, now: Answer(hub(url, 90) or "", latency=1 if 30 <= len(web.log) < 45 else 0.02))
    web.crawl(HOME)
    measured = gaps(web.times("a.test"))
    assert max(measured[:29]) < 0.26 and min(measured[37:44]) > 1 and max(measured[55:]) < 0.26


def test_slow_hosts_hold_up_no_other(out):
    web = Web(
        out,
        lambda url, now: Answer(hub(url, 40 if "a.test" in url else 1) or "", latency=0.01 if "a.test" in url else 25),
    )
    web.crawl(*(f"http://slow{n}.test/" for n in range(300)), HOME)
    assert web.times("a.test")[-1] < 42 * 0.26 + 6


def test_a_host_that_goes_down_is_given_up_and_loses_nothing(out):
    down = True
    web = Web(out, lambda url, now: Answer(status=0) if down and len(web.log) > 10 else hub(url, 100))
    assert web.crawl(HOME)["queued"] > 70 and len(web.log) < 50
    down = False
    assert web.crawl(HOME)["pages"] == 101


def test_robots_txt_is_fetched_again_after_a_day(out, monkeypatch):
    monkeypatch.setattr("salticid.engine.crawler._COMMIT_EVERY", 600)
    web = Web(out, lambda url, now: f"User-agent: *\nDisallow: {'/' * (now > 1)}" if "robots" in url else hub(url, 5))
    assert web.crawl(HOME, delay="10h")["pages"] == 2
    assert [url for _, url in web.log].count(HOME + "robots.txt") == 2


@pytest.mark.parametrize(("line", "least", "most"), [(300, 300, 500), (100_000, 1000, 1000)])
def test_concurrency_grows_until_the_line_is_full(line, least, most):
    concurrency, received = Concurrency(1000), 0
    for second in range(100):
        concurrency.has_room(concurrency.limit)
        received += min(concurrency.limit, line)
        concurrency.measure(second, received, busy_time=0)
    assert least <= concurrency.limit <= most
    for second in range(100, 200):
        concurrency.has_room(concurrency.limit)
        concurrency.measure(second, received, busy_time=second)
    assert concurrency.limit == 64


def test_concurrency_does_not_grow_while_the_loop_lags():
    concurrency = Concurrency(1000)
    for second in range(20):
        concurrency.has_room(concurrency.limit)
        concurrency.measure(second, received=second**2, busy_time=second / 10, lag=0.5)
    assert concurrency.limit == 64
