import json
import os
import socket

import pytest
from selectolax.lexbor import LexborHTMLParser

import salticid
from salticid.cli.lab.compare import entry_of
from salticid.errors import Error, UsageError
from salticid.lab.compare import comparison, trial, user_policies
from salticid.lab.compare.contestants import contestant
from salticid.refresher.round import DAY, Round
from tests.conftest import run
from tests.engine.simulation import Answer, Web
from tests.forum.planner.forums import Forum
from tests.server import html

HOME = "http://a.test/"
POLICIES = """
import random
import salticid

class Stars(salticid.Policy):
    def judge(self, visit):
        print("judging")
        return salticid.Follow(len({"astronomy", "telescope"} & set(visit.text.split())) + random.random() / 10)

class Broken(salticid.Policy):
    def see(self, page):
        page.nothing

class Needy(salticid.Policy):
    def __init__(self, word): ...

needy = Needy("comet")
"""


@pytest.fixture
def mine(tmp_path):
    (path := tmp_path / "mine.py").write_text(POLICIES)
    return path


@pytest.fixture
def attempt(tmp_path_factory, monkeypatch):
    """One policy's trial, in this process, where any use of the network is an error."""
    for owner, name in ((socket.socket, "connect"), (socket.socket, "connect_ex"), (socket, "getaddrinfo")):
        monkeypatch.setattr(owner, name, lambda *_, **__: pytest.fail("The network was used"))

    def attempt(web, typed, days=0):
        one = contestant(entry_of(typed), {**web.facts.options, "render": "never"}, web.facts)
        return trial.run(web, one, days * DAY, tmp_path_factory.mktemp("trial") / "crawl")

    return attempt


def generated(**recipe):
    return comparison.open_web(None, recipe, None, ())


def test_a_focus_harvests_more_than_breadth(attempt):
    web = generated(pages=1500, spam=0)
    focus, breadth = (attempt(web, f"{name} --max-pages 150") for name in ("focus", "breadth"))
    assert focus["harvest"] > 3 * breadth["harvest"]
    assert focus["stop_reason"] == "max-pages"


def test_learners_leave_traps_and_spam_with_every_page(attempt):
    web = generated(pages=60, sites=3, traps=1, spam=0.1)
    learning, blind = attempt(web, "breadth"), attempt(web, "breadth --no-learn --max-pages 600")
    assert (learning["coverage"], learning["stop_reason"]) == (1, "done")
    assert learning["wasted"] < 250 and blind["wasted"] > 500


def test_robots_txt_and_simulated_time_are_obeyed(attempt):
    web = generated(pages=40, sites=1, traps=0, spam=0, robots=1)
    polite, rude = (attempt(web, f"breadth --delay 10 {flag}") for flag in ("", "--ignore-robots"))
    assert rude["wasted"] >= polite["wasted"] + 4
    assert 10 <= polite["seconds"] / (polite["requests"] - 1) < 10.5
    hurried = attempt(web, "breadth --delay 10 --max-time 2m")
    assert (hurried["requests"], hurried["stop_reason"]) == (12, "max-time")


def test_more_refreshing_keeps_a_copy_fresher(attempt):
    web = generated(pages=40, sites=1, traps=0, spam=0, change_every="2d")
    never, some, daily = (
        attempt(web, f"breadth {how}", 4) for how in ("--every 1y", "--budget 20 --every 1d", "--all")
    )
    assert never["freshness"] + 0.03 < some["freshness"] < daily["freshness"] - 0.03
    assert never["requests"] < some["requests"] < daily["requests"]


def test_an_example_is_read_from_the_simulated_web(attempt):
    web = generated(pages=30, sites=8)
    assert web.is_on_topic(example := "https://site7.test/")
    assert attempt(web, f"focus --example {example} --max-pages 10")["harvest"] > 0
    with pytest.raises(UsageError, match="not a page of this web"):
        attempt(web, "focus --example https://elsewhere.test/")


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """On day 2 one page changes, one goes and one comes. One fails at first, and one is behind a redirect."""

    def answer(url, now):
        path, is_later = url.removeprefix(HOME), now > DAY
        if path == "flaky" and [asked for _, asked in site.log if asked == url] == []:
            return Answer("Oops", 500)
        return {
            "": html("Home", "/old", "/news", "/flaky", "/doomed", "/secret", *["/fresh"] * is_later),
            "robots.txt": "User-agent: *\nDisallow: /secret",
            "old": Answer("", 301, {"Location": "/birds/owl"}),
            "birds/owl": html("Owl", text="Owls are birds that hunt at night, and they are seldom seen by day."),
            "news": html("News", text="The bridge has opened." if is_later else "The bridge is nearly built."),
            "flaky": html("Flaky"),
            "doomed": None if is_later else html("Doomed"),
            "fresh": html("Fresh"),
        }.get(path)

    site = Web(tmp_path_factory.mktemp("recorded") / "crawl", answer)
    site.crawl(HOME)
    site.now = 2 * DAY
    site.crawl(round=Round(sweep=site.epoch + site.now))
    return site.root


def test_a_folder_is_replayed_through_time(attempt, recorded):
    web = comparison.open_web(recorded, {}, "bird", ())
    assert (web.facts.pages, web.facts.on_topic, round(web.facts.span / DAY)) == (6, 1, 2)
    idle, daily = attempt(web, "breadth --every 1y", 4), attempt(web, "breadth --all --every 3d", 4)
    assert (idle["pages"], idle["topic_coverage"], idle["unrecorded"]) == (5, 1, 0)
    assert idle["freshness"] == pytest.approx(1 - 2 / 5 * 2 / 4, abs=0.001)  # Two of five pages, for two of four days.
    assert (daily["coverage"], daily["curve"][-1]["freshness"]) == (1, 1)
    assert salticid.open(recorded).status().pages == 5


@pytest.fixture
def crawled_forum(serve, crawl):
    forum = Forum("keywords", "semantic", sizes=(7, 0, 2, 2, 1))
    server = serve(otherwise=lambda request: forum.answer(request.path))
    return crawl(server.origin + forum.entry, forum=True, render="never", per_host=1)


def test_a_replay_makes_the_requests_that_the_real_crawl_made(crawled_forum, attempt):
    real = crawled_forum.status()
    replayed = attempt(comparison.open_web(crawled_forum.path, {}, None, ()), "breadth --forum")
    assert (replayed["requests"], replayed["pages"], replayed["unrecorded"]) == (real.requests, real.pages, 0)


def test_relevant_pages_are_named_by_glob_or_file(recorded, tmp_path):
    (labels := tmp_path / "labels.txt").write_text(f"{HOME}news\r\n{HOME}elsewhere\r\n", encoding="utf-16")
    web = comparison.open_web(recorded, {}, None, ["/birds/*", str(labels)])
    assert [web.is_on_topic(HOME + path) for path in ("birds/owl", "news", "flaky", "old")] == [True, True, False, None]
    with pytest.raises(UsageError, match="matches no page"):
        comparison.open_web(recorded, {}, None, ["/fish/*"])


def test_an_imported_archive_is_replayed_from_its_first_page(attempt, recorded, tmp_path):
    run("import", *recorded.glob("shards/*/*.warc.gz"), "-o", tmp_path / "imported")
    assert attempt(comparison.open_web(tmp_path / "imported", {}, None, ()), "depth")["pages"] == 5


@pytest.mark.parametrize(
    ("place", "message"),
    [
        (":Star", "has no Star. Its policies are: Broken, Needy, Stars"),
        ("", "Name the policy"),
        (":Needy", "needs arguments"),
        (":random", "neither a subclass"),
        ("x.py:Stars", "There is no file"),
    ],
)
def test_a_policy_that_cannot_be_loaded_says_why(mine, place, message):
    with pytest.raises(UsageError, match=message):
        user_policies.load(f"{mine}{place}")


def test_a_module_is_run_afresh_for_each_trial(mine, monkeypatch):
    monkeypatch.syspath_prepend(mine.parent)
    assert user_policies.load("mine:needy") is not user_policies.load("mine:needy")


def test_no_model_is_downloaded(serve, tmp_path):
    hub = serve()
    places = {"HF_ENDPOINT": hub.origin, "HF_HOME": str(tmp_path), "https_proxy": hub.origin}
    result = run("lab", "compare", "focus --model a/b", "--pages", 5, "--json", env=os.environ | places)
    assert "downloads nothing" in result.stderr and not hub.log


def test_a_policy_draws_the_same_random_numbers_each_time(attempt, mine):
    web = generated(pages=60)
    first, again = (attempt(web, f"{mine}:Stars --max-pages 20") for _ in range(2))
    assert first == again


def test_a_policy_that_fails_is_named_with_its_line(attempt, mine):
    web = generated(pages=5)
    assert attempt(web, f"{mine}:needy --max-depth 0")["pages"] == 1
    with pytest.raises(Error, match=r"Broken failed: AttributeError: .*mine.py, line 12"):
        attempt(web, f"{mine}:Broken")


@pytest.mark.parametrize(
    ("policies", "options", "message"),
    [
        (["widest"], {}, "There is no policy widest"),
        (["breadth depth"], {}, "two orders"),
        (["breadth", "breadth"], {}, "given twice"),
        (["breadth --max-dept 3"], {}, "No such option"),
        (["breadth --max-depth x"], {}, "`max_depth='x'`"),
        (["breadth --render always"], {}, "no meaning in a simulation"),
        (["focus --seed-search http://a.test/"], {}, "no meaning in a simulation"),
        (["breadth --all --budget 5"], {}, "Give one of them"),
        (["breadth --budget 5"], {}, "Add --watch-for"),
        (["breadth"], {"country": "CA"}, "Add focus"),
    ],
)
def test_wrong_policies_are_refused(policies, options, message):
    with pytest.raises(UsageError, match=message):
        comparison.compare(generated(pages=5), list(map(entry_of, policies)), options, 0, print)


@pytest.mark.parametrize(
    ("text", "message"),
    [("page = 5", "Did you mean pages"), ("traps = 7", "a share"), ("pages = 1e99", "whole number"), ("[", "as TOML")],
)
def test_a_wrong_recipe_is_refused(tmp_path, text, message):
    (tmp_path / "web.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        comparison.open_web(tmp_path / "web.toml", {}, None, ())


def test_the_command_gives_the_same_report_for_the_same_seed(tmp_path, mine):
    (tmp_path / "web.toml").write_text('pages = 500\r\nchange-every = "1d"\r\ntraps = "50%"\r\n', encoding="utf-16")
    options = "--web", "web.toml", "--pages", 90, "--max-pages", 40, "--watch-for", "1d", "--every", "12h"
    first, again = (
        run("lab", "compare", "focus", *more, *options, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": salt})
        for salt, more in (("1", ["mine.py:Stars", "-o", "out/r.html"]), ("2", ["--json"]))
    )
    result = json.loads((tmp_path / "out/r.json").read_text())
    assert json.loads(again.stdout) == result | {"policies": result["policies"][:1]}
    assert (result["web"]["pages"], result["web"]["traps"], result["web"]["change_every"]) == (90, 0.5, DAY)
    assert [line.split()[0] for line in first.stdout.splitlines()] == ["Policy", "focus", "mine.py:Stars"]
    page = LexborHTMLParser((tmp_path / "out/r.html").read_text())
    charts = {chart.css_first("title").text(): len(chart.css("polyline")) for chart in page.css("svg")}
    assert charts == dict.fromkeys(["Harvest", "Topic coverage", "Coverage", "Wasted", "Freshness"], 2)
    assert not page.css("[src], [href], script") and not (tmp_path / "compare.html").exists()
