"""`--order colony`: spiders by themselves, on simulated webs, and with workers and kills."""

import threading
import time
from contextlib import closing

import orjson
import pytest

import salticid
from salticid.engine.coordinator import Coordinator
from salticid.features import settings_with
from salticid.focus.colony.link_view import FIELDS
from salticid.focus.colony.policy import ColonyFocus
from salticid.focus.colony.spiders import PAGE_VALUE, TRAP_COST, Colony
from salticid.focus.topic import Topic
from salticid.model.job import Job
from salticid.store import sharding
from salticid.store.reader import Reader
from salticid.web import urls
from tests.conftest import paths, run, start
from tests.engine.simulation import Answer, Web
from tests.focus.sites import article, library, share, text_on
from tests.focus.test_engine import SEEDS, many_hosts
from tests.server import prose

LIBRARY = library(60)
PLAIN, BAIT = (0,) * FIELDS, (2,) + (0,) * (FIELDS - 1)


def colonies(root):
    with closing(Reader(root)) as reader:
        rows = (db.execute("SELECT value FROM memory WHERE owner = 'colony'") for db in reader.databases().values())
        return [orjson.loads(value) for found in rows for (value,) in found]


def in_library(url, now):
    return LIBRARY.get(urls.path(url))


def move(colony, spider, links):
    """Bait is a trap, and any other link pays."""
    chosen = colony.choose(spider, links)
    colony.arrive(spider, *((0, TRAP_COST) if chosen == "bait" else (PAGE_VALUE, 0)), [])
    return chosen


def test_experience_overrules_instinct_and_is_inherited_shared_and_saved():
    colony, links = Colony(), {"plain": PLAIN, "bait": BAIT}
    first, stranger = colony.spiders[:2]
    first.energy = 45
    assert [move(colony, first, links) for _ in range(4)] == ["bait", "plain", "plain", "plain"]
    assert colony.births == 1 and move(colony, colony.spiders[-1], links) == "plain"
    assert colony.choose(stranger, links) == "bait"
    restored, other = Colony(), Colony()
    restored.load(orjson.loads(orjson.dumps(colony.save())))
    assert restored.bound_for("bait") is restored.spiders[1] and restored.opinion(PLAIN) == colony.opinion(PLAIN)
    other.hear(colony.advice())
    choices = [other.choose(spider, {f"plain {n}": PLAIN, f"bait {n}": BAIT}) for n, spider in enumerate(other.spiders)]
    assert sum("plain" in choice for choice in choices) == 1


def test_the_weaker_spider_gives_way():
    colony, links = Colony(), {"plain": PLAIN, "bait": BAIT}
    weak, strong = colony.spiders[:2]
    strong.energy += 1
    assert colony.choose(weak, links) == colony.choose(strong, links) == "bait" and weak.target is None
    assert colony.choose(weak, links) == "plain"


def test_the_colony_finds_the_topic_and_breeds_there_and_then_fetches_the_rest(tmp_path):
    web = Web(tmp_path, in_library)
    assert web.crawl("http://a.test/", topic="birds", order="colony", max_pages=70)["relevant"] >= 45
    (colony,) = colonies(tmp_path)
    assert colony["counts"]["births"] >= 4 and colony["counts"]["moves"] >= 60
    web.crawl("http://a.test/", topic="birds", order="colony")
    asked = [url for _, url in web.log if not url.endswith("robots.txt")]
    assert len(asked) == len(set(asked)) > 200


def test_rules_travel_to_other_workers_with_the_lessons(tmp_path, monkeypatch):
    lessons = []
    monkeypatch.setattr(Coordinator, "_share", lambda _, report: lessons.extend(report.messages) or [])
    Web(tmp_path, in_library).crawl("http://a.test/", topic="birds", order="colony", max_pages=30)
    other = ColonyFocus(Job(tmp_path, 2, settings_with({"topic": "birds"}), frozenset()), Topic())
    for lesson in lessons:
        other.learn(lesson)
    assert sum(len(actions) for _, actions, _ in other.colony.save()["rules"]) > 0


def test_one_web_gives_one_crawl(tmp_path):
    webs = [Web(tmp_path / name, in_library) for name in "ab"]
    for web in webs:
        web.crawl("http://a.test/", topic="birds", order="colony", max_pages=40)
    assert webs[0].log == webs[1].log


def test_spiders_gather_on_the_host_that_has_the_topic(tmp_path):
    assert Web(tmp_path, many_hosts).crawl(*SEEDS, topic="birds", order="colony", max_pages=130)["relevant"] >= 70


@pytest.mark.parametrize(
    ("leads_to", "thrives"),
    [
        (lambda url: article("Birds", text_on("birds", url)), True),
        (lambda url: Answer(status=301, headers={"location": f"{url}/"}), True),
        (lambda url: article("Birds", text_on("birds", "the same")), False),
        (lambda url: Answer(status=301, headers={"location": "/"}), False),
        (lambda url: None, False),
    ],
    ids=["new", "moved", "copies", "known", "missing"],
)
def test_only_new_pages_feed_spiders(tmp_path, leads_to, thrives):
    def answer(url, now):
        if url == "http://a.test/":
            return article("Home", prose("home"), [(f"/{n}", "Birds") for n in range(40)])
        if url.endswith("/"):
            return article("Birds", text_on("birds", url))
        return None if url.endswith("robots.txt") else leads_to(url)

    Web(tmp_path, answer).crawl("http://a.test/", topic="birds", order="colony")
    counts = colonies(tmp_path)[0]["counts"]
    assert (counts["births"] > 0, counts["deaths"] > 0) == (thrives, not thrives)


def test_spiders_on_a_slow_host_hold_no_other_back(tmp_path):
    def answer(url, now):
        return Answer("User-agent: *\nCrawl-delay: 60") if url == "http://h7.test/robots.txt" else many_hosts(url, now)

    web = Web(tmp_path, answer)
    assert web.crawl(*SEEDS[7:9], topic="birds", order="colony", max_pages=130, delay=0)["pages"] == 130
    assert web.now < 10


def test_a_country_is_signal_enough(tmp_path):
    def answer(url, now):
        links = [(f"http://{name}/{prose(url, 1)}", "On") for name in ("a.de", "b.fr", "c.ca", "d.it")]
        return None if url.endswith("robots.txt") else article("Page", prose(url), links)

    counts = Web(tmp_path, answer).crawl("http://a.de/", country="CA", order="colony", scope="any", max_pages=40)
    assert counts["relevant"] >= 16  # By chance, 10.


def test_with_nothing_to_live_on_it_is_refused(out):
    result = run("crawl", "http://127.0.0.1:9/", "-o", out, "--order", "colony")
    assert result.returncode == 2 and "--order colony needs --topic" in result.stderr and not out.exists()


def test_a_killed_colony_lives_on(serve, crawl, out):
    pages, killed = library(80), threading.Event()

    def answer(request):
        if len(site.asked) > 40:
            killed.wait()
        return pages.get(request.path)

    site = serve(otherwise=answer)
    options = "--topic", "birds", "--order", "colony", "--delay", 0, "--timeout", 600, "--max-pages", 70
    process = start("crawl", site.url, "-o", out, *options)
    try:
        while not (len(site.asked) > 40 and salticid.open(out).status().pages > 10):  # Until they are committed.
            assert process.poll() is None
            time.sleep(0.05)
    finally:
        process.kill()
        process.communicate()
        killed.set()
    stored, (before,) = salticid.open(out).status().pages, colonies(out)
    assert share(paths(crawl(site.url))) >= 0.7
    assert colonies(out)[0]["counts"]["moves"] >= before["counts"]["moves"] + 70 - stored - 3


def test_each_worker_has_a_colony_and_links_cross_between_them(serve, crawl, out):
    addresses = [f"127.0.0.{number}" for number in range(2, 9)]
    even, odd = (next(a for a in addresses if sharding.shard_of(a, 16) % 2 == rest) for rest in (0, 1))
    second = serve(library(12), address=odd)
    first = serve(
        library(12) | {"/in": article("In", prose("in"), [("/", "Birds"), (second.url, "Birds")])}, address=even
    )
    crawl([f"{first.origin}/in", f"{second.origin}/cars/11"], topic="birds", order="colony", workers=2, scope="host")
    assert sum("/birds/" in path for path in first.asked) == sum("/birds/" in path for path in second.asked) == 12
    assert [colony["counts"]["moves"] > 25 for colony in colonies(out)] == [True, True]
