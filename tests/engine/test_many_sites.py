"""A crawl with more sites than it holds in memory does just what it would have done with room for all."""

import gc
from itertools import pairwise

import pytest

from salticid.engine.scheduler import Host
from salticid.model.policy import Follow, Policy
from salticid.model.visit import Kind
from salticid.web import urls
from tests.engine.simulation import Answer, Web

SEEDS = [f"http://s{number}.test/in/" for number in range(24)]
SOFT_404 = "<title>Oops</title><p>Sorry, there is no such page.</p>"


def answer(url, now):
    number, path = int(urls.host(url)[1:-5]), urls.path(url)
    if path == "/robots.txt":
        return f"User-agent: *\nDisallow: /in/c\nCrawl-delay: {number % 3 * 5}"
    if number == 7:
        return Answer("", 429, {"Retry-After": "7200"})
    links = "".join(f'<a href="{name}">{name}</a>' for name in ("a", "b", "c", "gone", "../out"))
    pages = {"/in/": f"<p>Home{links}", "/in/a": "<p>Apples", "/in/b": "<p>Beans"}
    return Answer(f"<!doctype html>{pages.get(path, SOFT_404)}", latency=0.01 + number / 997)


class Watcher(Policy):
    kinds = frozenset(Kind)
    most_hosts = 0

    def judge(self, visit):
        return Follow(int(urls.host(visit.url)[1:-5]) * 7 % len(SEEDS))

    def see(self, page):
        if page.url.endswith("0.test/in/b"):
            self.most_hosts = max(self.most_hosts, sum(type(one) is Host for one in gc.get_objects()))


@pytest.fixture
def one_at_a_time(monkeypatch):
    monkeypatch.setattr("salticid.engine.concurrency._START", 1)
    monkeypatch.setattr("salticid.engine.concurrency._GROWTH", 1)


def test_order_pace_scope_and_learning_outlast_memory(tmp_path, monkeypatch, one_at_a_time):
    def crawl(name):
        gc.collect()
        web, watcher = Web(tmp_path / name, answer), Watcher()
        counts = web.crawl(*SEEDS, learn=True, policies=[watcher])
        return web, counts, watcher.most_hosts

    roomy, expected, _ = crawl("roomy")
    expected_log, roomy = roomy.log, None
    monkeypatch.setattr("salticid.model.recent.MOST_SITES", 4)
    cramped, counts, most_hosts = crawl("cramped")

    assert cramped.log == expected_log and counts == expected
    assert counts["pages"] == 3 * 23 and most_hosts < 12
    assert len(cramped.times("s7.test")) == 2
    assert min(later - earlier for earlier, later in pairwise(cramped.times("s2.test"))) >= 10
