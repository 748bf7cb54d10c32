import asyncio
import gzip
import json
import re
import threading
import time
from contextlib import aclosing
from pathlib import Path

import pytest

import salticid
from salticid.inputs.access import basic
from salticid.web.link_extractor import Outline
from tests.commands import invoke
from tests.conftest import paths
from tests.server import Reply, html, tree
from tests.waiting import until


def test_each_public_name_is_there():
    assert all(getattr(salticid, name).__name__ == name for name in salticid.__all__)


def test_crawl_works_inside_a_running_loop_as_in_a_notebook(serve, crawl):
    async def cell():
        return crawl(serve(otherwise=tree(5)).url)

    page = next(asyncio.run(cell()).pages())
    assert page.title == page["title"] == "Page 0"


def test_a_stream_yields_each_new_page_once_and_stops_when_closed(serve, out):
    closed = threading.Event()
    site = serve({"/p/1": lambda request: closed.wait(300) and tree(80)(request)}, tree(80))

    async def take(count, **options):
        titles = []
        async with aclosing(salticid.stream(site.url, out, **options)) as pages:
            async for page in pages:
                titles.append(page.title)
                if len(titles) == count:
                    break
        return titles

    assert asyncio.run(take(1, delay=0, timeout="1h")) == ["Page 0"]
    closed.set()
    before = {page.title for page in salticid.open(out).pages()}
    assert salticid.open(out).status().stop_reason == "interrupted"
    assert sorted([*before, *asyncio.run(take(None, delay=0))]) == sorted(f"Page {n}" for n in range(80))


class AfterTheKey(salticid.Policy):
    """Parks /locked until it has seen a page that says "key", and puts /first first."""

    unlocked, told, seen = False, False, 0

    def judge(self, visit):
        if visit.url.endswith("/locked") and not self.unlocked:
            return salticid.Park("no key yet")
        if visit.url.endswith("/never"):
            return salticid.Skip("not wanted")
        return salticid.Follow(1) if visit.text == "/first" else None

    def see(self, page):
        self.seen += 1
        self.unlocked |= "key" in page.text
        page.score = 0.5

    def reconsider(self):
        due, self.told = self.unlocked and not self.told, self.unlocked
        return [("127.0.0.1", "no key yet")] * due

    def save(self):
        return {"seen": self.seen}

    def load(self, saved):
        self.seen = saved["seen"]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_users_policy_orders_parks_skips_and_remembers(serve, crawl, workers):
    links = ["/locked", "/never", "/key", "/first"]
    site = serve(
        {"/": html("Home", *links, text="Hello")} | {link: html(link, text=f"The {link[1:]}") for link in links}
    )
    folder = crawl(site.url, policies=[AfterTheKey()], per_host=1, workers=workers)
    assert site.asked == ["/", "/first", "/key", "/locked"]
    assert folder.status().skipped_by_reason == {"not wanted": 1}
    assert {page.score for page in folder.pages()} == {0.5}
    if workers == 1:
        crawl([], policies=[again := AfterTheKey()])
        assert again.seen == 4
    assert "/never" in paths(crawl([]))


@pytest.mark.parametrize("workers", [1, 2])
def test_a_fault_in_a_users_policy_is_raised_to_them(serve, crawl, workers):
    class Broken(salticid.Policy):
        def see(self, page):
            raise KeyError("mine")

    site = serve(otherwise=tree(3))
    with pytest.raises(KeyError, match="mine"):
        crawl(site.url, policies=[Broken()], workers=workers)
    assert crawl(site.url).status().pages == 3


def test_no_priority_gets_past_the_budget(serve, crawl):
    class Eager(salticid.Policy):
        def judge(self, visit):
            return salticid.Follow(float("inf"))

    assert crawl(serve(otherwise=tree(20)).url, policies=[Eager()], max_pages=3).status().pages == 3


def test_a_fault_of_our_own_costs_one_page(serve, crawl, monkeypatch):
    links = Outline.links
    monkeypatch.setattr(Outline, "links", lambda self: 1 / 0 if self.title == "Page 2" else links(self))
    status = crawl(serve(otherwise=tree(4)).url).status()
    assert (status.pages, status.failed_by_reason) == (3, {"internal": 1})


def test_a_mistyped_option_is_named_and_nothing_is_made(serve, crawl, out):
    with pytest.raises(salticid.UsageError, match="Did you mean max_pages"):
        crawl(serve().url, max_page=3)
    assert not out.exists()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"max_pages": "ten"}, "`max_pages='ten'`: expected a whole number"),
        ({"tabs": 2}, "`tabs` is for exploring. Add `explore=True`, or use `salticid explore`."),
        ({"stop_below": 0.1}, "If it was saved, `stop_below=None` drops it."),
        ({"headers": "no colon"}, "`headers` expects"),
        ({"example": "a --topic/x--match"}, "The example a --topic/x--match is no file"),
    ],
)
def test_errors_name_keywords_and_not_flags(serve, crawl, options, said):
    with pytest.raises(salticid.UsageError) as raised:
        crawl(serve().url, **options)
    assert said in str(raised.value)


def test_a_reader_is_told_of_keywords_in_python_and_of_flags_in_a_shell(serve, crawl, out):
    site = crawl(serve(otherwise=tree(1)).url)
    with pytest.raises(salticid.UsageError, match=r"^`as_of='soon'`: expected a time"):
        site.export(out.parent / "a.csv", as_of="soon")
    with pytest.raises(salticid.UsageError, match=r"Give one of them") as raised:
        salticid.refresh(out, all=True, budget=1)
    assert "--" not in str(raised.value)
    assert "--as-of 'soon': expected a time" in invoke("export", out, "--as-of", "soon").stderr


@pytest.mark.parametrize("address", ["{}/find?key=hunter2", "{}/hunter2/find", "http://me:hunter2@{host}/find"])
def test_a_search_engines_key_is_used_and_never_saved(serve, crawl, out, caplog, address):
    site = serve(otherwise=tree(1))
    engine = serve(otherwise=Reply(json.dumps({"results": [{"url": site.url}]}), content_type="application/json"))
    address = address.format(engine.origin, host=engine.origin.removeprefix("http://"))
    caplog.set_level("INFO", "salticid")
    crawl([], topic="birds", seed_search=address)
    (asked,) = engine.log
    assert "hunter2" in asked.path or asked.headers["Authorization"] == basic("me:hunter2")
    assert not any(entry.headers["Authorization"] for entry in site.log)
    crawl([], topic="birds", seed_search=address)
    crawl([], topic="bees")
    assert len(engine.log) == 1 and "give `seed_search` again" in caplog.text
    crawl([], topic="bees", seed_search=address)
    assert len(engine.log) == 2 and "hunter2" not in caplog.text
    for path in filter(Path.is_file, out.rglob("*")):
        assert b"hunter2" not in (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes())


def test_a_file_of_seeds_a_site_for_its_path_and_no_limit_are_as_on_the_command_line(serve, crawl, tmp_path):
    server = serve(otherwise=tree(3))
    (file := tmp_path / "seeds.csv").write_text(f"url,note\n{server.url},mine")
    site = crawl(file)
    assert salticid.refresh(site, all=True).checked == len(site.search("page", limit=0)) == 3
    with pytest.raises(salticid.UsageError, match="Did you mean headers"):
        crawl(file, header={"A": "b"})
    with pytest.raises(salticid.UsageError, match=r"salticid crawl -o \S+ --topic WORDS"):
        next(site.pages(min_score=0.5))


def test_a_stream_stops_at_max_time_while_its_consumer_is_busy(serve, out):
    site = serve(otherwise=tree(100_000))

    async def consume():
        async with aclosing(salticid.stream(site.url, out, delay=0.01, max_time=2)) as pages:
            await anext(pages)
            until(lambda: salticid.open(out).status().requests == len(site.log) and is_quiet())

    def is_quiet():
        return time.monotonic() - site.log[-1].time > 1

    asyncio.run(consume())
    assert salticid.open(out).status().stop_reason == "max-time"


def test_a_policy_keeps_its_state_when_the_number_of_workers_changes(serve, crawl):
    class Counting(salticid.Policy):
        seen = 0

        def see(self, page):
            self.seen += 1
            page.score = self.seen / 100

        def save(self):
            return {"seen": self.seen} if self.seen > getattr(self, "loaded", 0) else {}

        def load(self, saved):
            self.seen = self.loaded = saved["seen"]

    site = serve(otherwise=tree(50))
    for number, workers in enumerate([1, 2, 3, 1, 5], 1):
        folder = crawl(site.url, policies=[Counting()], workers=workers, max_pages=2 * number)
    assert sorted(page.score for page in folder.pages()) == [number / 100 for number in range(1, 11)]


def test_a_selected_field_is_not_mixed_up_with_pagerank(serve, crawl, tmp_path):
    folder = crawl(serve(otherwise=tree(1)).url, select={"pagerank": "h1"})
    with pytest.raises(salticid.UsageError, match="have a field pagerank already"):
        folder.export(tmp_path / "pages.csv", pagerank=True)


def test_numbers_in_the_manifest_may_be_quoted(serve, crawl, out):
    crawl(serve(otherwise=tree(3)).url, max_pages=1)
    manifest = out / "crawl.toml"
    manifest.write_text(re.sub(r"(?m)= ([\d.]+)$", r'= "\1"', manifest.read_text()))
    assert crawl([], max_pages=3).status().pages == 3


def test_an_address_may_be_a_path_with_or_without_its_slash(serve, crawl):
    server = serve({"/": html("Home", "/docs/a", "/b.html"), "/docs/a": html("A"), "/b.html": html("B")})
    site, host = crawl(server.url), server.origin.removeprefix("http://")
    for typed in ("/docs/a", "docs/a", " docs/a#top", "./docs/a", f"{host}/docs/a"):
        assert site.why(typed).url == f"{server.origin}/docs/a"
    assert site.why("b.html").state == "stored"
    assert site.why("docs/none").url == f"{server.origin}/docs/none"
    assert site.why("https://other.example/docs/a").url == "https://other.example/docs/a"
