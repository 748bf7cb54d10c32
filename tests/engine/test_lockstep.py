"""Responses that arrive together are recorded together, and never by halves."""

import weakref

import pytest

import salticid
from salticid.web.link_extractor import Outline
from tests.engine.simulation import Answer, Web

HOME = "http://a.test/"


def hub(url, now):
    return Answer("".join(f'<a href="/{n}">{n}</a>' for n in range(40)) if url == HOME else f"<p>{url}", latency=0)


@pytest.fixture
def eager(monkeypatch):
    """The loop commits and leases at every chance."""
    monkeypatch.setattr("salticid.engine.crawler._COMMIT_EVERY", 0)
    monkeypatch.setattr("salticid.engine.crawler._POLL_EVERY", 0)


class Counting(salticid.Policy):
    def __init__(self, fails_at=None):
        self.seen, self.fails_at = [], fails_at

    def see(self, page):
        self.seen.append(page.url)
        if len(self.seen) == self.fails_at:
            raise ZeroDivisionError

    def save(self):
        return {"seen": self.seen}

    def load(self, saved):
        self.seen = saved["seen"]


def test_a_policy_that_fails_amid_a_batch_has_seen_each_page_once_after_resuming(out, eager):
    web = Web(out, hub)
    with pytest.raises(ZeroDivisionError):
        web.crawl(HOME, policies=[Counting(fails_at=20)], delay=0, per_host=16)
    assert 1 < salticid.open(out).status().pages < 20
    assert web.crawl(HOME, policies=[policy := Counting()], delay=0, per_host=16)["pages"] == 41
    assert len(policy.seen) == len(set(policy.seen)) == 41


def test_a_url_that_is_queued_again_as_it_is_recorded_is_not_forgotten(out, eager):
    def sets_a_cookie(url, now):
        is_first = url == HOME and len(web.log) < 2
        return Answer("", 302, {"Location": HOME}, latency=0) if is_first else hub(url, now)

    web = Web(out, sets_a_cookie)
    assert web.crawl(HOME, delay=0)["pages"] == 41


@pytest.mark.parametrize("words", [1, 4000])
def test_pages_are_not_all_held_as_trees_at_once(out, monkeypatch, words):
    trees, most = weakref.WeakSet(), 0

    class Counted(Outline):
        def __init__(self, *arguments):
            nonlocal most
            super().__init__(*arguments)
            trees.add(self)
            most = max(most, len(trees))

    def answer(url, now):
        return hub(url, now) if url == HOME else Answer(f"<p>{url} {'word ' * words}", latency=0)

    monkeypatch.setattr("salticid.model.page.Outline", Counted)
    monkeypatch.setattr("salticid.engine.lockstep._ROOM", 50_000)
    assert Web(out, answer).crawl(HOME, delay=0, per_host=32)["pages"] == 41
    assert 3 <= most <= 6
