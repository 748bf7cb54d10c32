"""The focus with the rest of the engine: many hosts, workers, kills, refreshing, forums and a browser."""

import sqlite3
import threading
from contextlib import closing

import salticid
from salticid.store import sharding
from salticid.store.reader import Reader
from salticid.web import urls
from tests.conftest import paths, start
from tests.engine.simulation import Answer, Web
from tests.focus.sites import article, library, scores, share, text_on
from tests.forum.planner.conftest import Trial
from tests.forum.planner.forums import Forum
from tests.server import prose
from tests.waiting import PATIENCE, Gate, until


def many_hosts(url, now):
    """One host of thirty is about birds."""
    if url.endswith("robots.txt"):
        return None
    host, number = urls.hostname(url), int(urls.path(url)[1:] or 0)
    links = [(f"/{child}", prose((host, child), 2)) for child in (2 * number + 1, 2 * number + 2)]
    return article("Page", text_on("birds" if host == "h7.test" else "money", url), links)


SEEDS = [f"http://h{number}.test/" for number in range(30)]


def test_a_budget_is_not_spent_on_poor_hosts_while_the_good_one_rests(tmp_path):
    counts = Web(tmp_path, many_hosts).crawl(*SEEDS, topic="birds", max_pages=130)
    assert counts["relevant"] >= 90


def test_where_time_is_what_runs_out_no_host_waits_for_another(tmp_path):
    web = Web(tmp_path, many_hosts)
    web.crawl(*SEEDS, topic="birds", max_pages=130, max_time=60)
    assert web.now < 3


def test_a_slow_host_holds_no_other_back(tmp_path):
    def answer(url, now):
        return Answer("User-agent: *\nCrawl-delay: 60") if url == "http://h7.test/robots.txt" else many_hosts(url, now)

    web = Web(tmp_path, answer)
    assert web.crawl(*SEEDS, topic="birds", max_pages=130)["pages"] == 130
    assert web.now < 10


def test_now_and_then_a_link_is_tried_whatever_it_promises(tmp_path):
    def answer(url, now):
        if url == "http://h7.test/":
            return article("Home", prose("home"), [("/other/page", "Other"), ("/1", "Birds")])
        return article("Other", prose(url)) if "other" in url else many_hosts(url, now)

    web = Web(tmp_path, answer)
    web.crawl("http://h7.test/", topic="birds", max_pages=160)
    assert "http://h7.test/other/page" in [url for _, url in web.log]


def test_the_work_for_a_page_does_not_grow_with_the_queue(tmp_path, monkeypatch):
    def steps_for(queued):
        def answer(url, now):
            links = [(f"/{n}", prose(n, 1)) for n in range(1, queued)] if url.endswith("/") else ()
            return None if url.endswith("robots.txt") else article("Page", text_on("birds", url), links)

        def connect(*arguments, **keywords):
            db = plain(*arguments, **keywords)
            db.set_progress_handler(lambda: steps.append(len(web.log)), 100)
            return db

        steps, web = [], Web(tmp_path / str(queued), answer)
        monkeypatch.setattr(sqlite3, "connect", connect)
        web.crawl("http://a.test/", topic="birds", max_pages=40, delay=0)
        return sum(10 <= requests < 35 for requests in steps)

    plain = sqlite3.connect
    assert 0 < steps_for(5000) < 2 * steps_for(200)


def learned_pages(out):
    with closing(Reader(out)) as reader:
        return [saved["pages"] for saved in reader.recall("focus", '"pages"').values()]


def test_workers_share_what_they_learn_and_leave_the_budget_to_the_one_with_the_topic(serve, crawl, out):
    addresses = [f"127.0.0.{number}" for number in range(2, 9)]
    even, odd = (next(a for a in addresses if sharding.shard_of(a, 16) % 2 == rest) for rest in (0, 1))
    together = threading.Barrier(2)  # Or the worker that started first would have a head start.

    def robots(request):
        together.wait(PATIENCE)

    good = serve(library(60) | {"/robots.txt": robots}, address=even)
    poor = serve(
        {"/robots.txt": robots},
        lambda r: article("Page", prose(r.path), [(f"{r.path}{n}", "On") for n in "ab"]),
        address=odd,
    )
    found = crawl([good.url, poor.url], topic="birds", workers=2, max_pages=40, delay=0.2)
    assert found.status().pages == 40 and len(poor.asked) < 17  # An even share would be 20.
    assert len(learned_pages(out)) == 2 and min(learned_pages(out)) > len(poor.asked) + 10


def test_a_killed_crawl_goes_on_with_what_it_had_learned(serve, crawl, out):
    pages = library(80)
    site = serve(otherwise=(gate := Gate(lambda request: pages.get(request.path), after=30)))
    options = "--topic", "birds", "--delay", 0, "--per-host", 1, "--timeout", PATIENCE, "--max-pages", 60
    process = start("crawl", site.url, "-o", out, *options)
    until(lambda: len(site.asked) > 30 and salticid.open(out).status().pages == 30)
    process.kill()
    process.communicate()
    gate.open()
    assert learned_pages(out) == [30]
    assert share(paths(crawl(site.url))) >= 0.9
    assert learned_pages(out)[0] >= 59


def test_a_refresh_scores_what_has_changed_and_asks_for_every_page(serve, crawl, out):
    site = serve(library(5))
    before = scores(crawl(site.url, topic="birds"))
    site.routes["/cars/3"] = article("Birds", text_on("birds", "new"), [("/new", "More birds")])
    site.routes["/new"] = article("Birds", text_on("birds", "newer"))
    site.log.clear()
    salticid.refresh(out, all=True)
    after = scores(salticid.open(out))
    assert before["cars/3"] < 0.5 <= min(after.pop("cars/3"), after.pop("new"))
    assert after.items() <= before.items() and len(set(site.asked)) == len(before) + 1
    found = salticid.open(out)
    assert found.status().relevant == sum(score >= 0.5 for score in scores(found).values())
    assert found.why(f"{site.origin}/birds/1").grounds["signals"]["words"] > 0.5


def test_a_page_is_scored_as_its_scripts_make_it(serve, crawl, browser):
    shell = f"<title>App</title><div id=app></div><script>app.innerHTML = '<p>{text_on('birds', 1)}'</script>"
    assert scores(crawl(serve({"/": shell}).url, topic="birds", render="always"))[""] >= 0.5


def test_a_forums_threads_on_the_topic_come_first_and_the_rest_follow(serve, out):
    forum = Forum("numbers", "semantic", sizes=(30, 0, 6, 6, 2))
    wanted = forum.threads[1::6]
    for thread in wanted:
        thread.name = f"Birds {thread.name}"
    trial = Trial(forum, serve, out)
    found = trial.run(forum=True, topic="birds", max_pages=50)
    assert sum(forum.thread_url(thread) in trial.asked for thread in wanted) >= len(wanted) - 1
    assert found.why(forum.thread_url(wanted[0])).grounds["signals"]["words"] > 0.3
    seen = trial.seen()
    trial.run(max_pages="none")
    assert seen < forum.tokens() == seen | trial.seen()
