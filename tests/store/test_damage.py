"""A damaged WARC file costs only the records that are hit, and only until the next run."""

import itertools
import json
import os
import shutil
import zipfile
from contextlib import closing

import pytest

import salticid
from salticid.store.archive import Place
from salticid.store.reader import Reader
from tests.conftest import run
from tests.forum.planner.forums import Forum
from tests.forum.posts.engines import ENGINES
from tests.forum.posts.forums import messages
from tests.server import Reply, html
from tests.store.test_folder import only, overwrite

PATHS = ["/", *(f"/{n}" for n in range(8))]


@pytest.fixture
def site(serve, crawl):
    """Its bytes differ at each request, and its text does not."""
    ticks = itertools.count()

    def route(request):
        if request.headers.get("If-None-Match"):
            return Reply("", 304)
        if request.path in PATHS:
            page = html(f"Page {request.path}", *PATHS) + f"<!-- {next(ticks)} -->"
            return Reply(page, headers={"ETag": '"1"'})
        return None

    site = serve(otherwise=route)
    crawl(site.url, per_host=1, sitemaps=False, learn=False, max_pages=len(PATHS))
    site.log.clear()
    return site


def place_of(out, url):
    with closing(Reader(out)) as reader:
        return reader.current_version(url).place


def spoil(out, url):
    file, offset, length = place_of(out, url)
    overwrite(file, offset + length // 2, bytes(20))


def cut(out, site):
    file, offset, _ = place_of(out, site.url + "6")
    os.truncate(file, offset + 50)
    return ["/6", "/7"]


def hole(out, site):
    spoil(out, site.url + "3")
    return ["/3"]


def missing(out, site):
    only(out, "*.gz").unlink()
    return PATHS


DAMAGES = pytest.mark.parametrize("damage", [cut, hole, missing])


def texts(out):
    return {page.url: page.text for page in salticid.open(out).pages()}


def found(out):
    return sorted(hit.url for hit in salticid.open(out).search("page", limit=50) if hit.kind == "page")


@DAMAGES
def test_what_is_intact_is_served_and_the_rest_is_named_until_the_file_is_restored(site, out, damage, caplog, tmp_path):
    file, before = only(out, "*.gz"), texts(out)
    whole = file.read_bytes()
    shutil.rmtree(out / "index")
    lost = [site.origin + path for path in damage(out, site)]
    folder = salticid.open(out)
    assert [page.url for page in folder.pages() if page.error] == lost
    assert texts(out) == before | dict.fromkeys(lost, "")
    for _ in ("building the index", "using it"):
        caplog.clear()
        assert found(out) == sorted(before.keys() - lost)
        assert all(f"{url} cannot be read" in caplog.text for url in lost)
    named = [
        problem.split("the page ")[1].split(",")[0] for problem in folder.verify().problems if "the page " in problem
    ]
    assert named == lost
    folder.export(tmp_path / "all.wacz")
    with zipfile.ZipFile(tmp_path / "all.wacz") as package:
        indexed = {json.loads(line.split(b" ", 2)[2])["url"] for line in package.open("indexes/index.cdx")}
    assert indexed & before.keys() == before.keys() - lost

    file.write_bytes(whole)
    assert texts(out) == before and found(out) == sorted(before) and folder.verify().ok


@DAMAGES
@pytest.mark.parametrize("command", ["crawl", "refresh", "refresh --all"])
def test_the_next_run_fetches_what_was_lost_and_reports_no_change(site, out, damage, command):
    file, before = only(out, "*.gz"), texts(out)
    whole = file.read_bytes()
    (out / "index" / "texts.sqlite").unlink()
    lost = damage(out, site)
    left = file.exists() and file.read_bytes()
    result = run(*command.split(), *(["-o"] if command == "crawl" else []), out)
    assert result.returncode == 0 and f"lost: {len(lost)} of" in result.stderr, result.stderr
    assert command == "crawl" or " 0 changed" in result.stdout + result.stderr
    assert [one.path for one in site.log if one.path in PATHS and "If-None-Match" not in one.headers] == lost
    folder = salticid.open(out)
    assert texts(out) == before and found(out) == sorted(before) and not list(folder.changes())
    assert [row.kind for row in folder.history(site.origin + lost[0])] == ["added"]
    assert (file.exists() and file.read_bytes()) == left

    site.log.clear()
    salticid.crawl([], out)
    assert site.asked == []
    file.write_bytes(whole)
    assert folder.verify().ok and not list(folder.changes())


def test_a_command_names_the_page_and_succeeds(site, out):
    cut(out, site)
    result = run("export", out, "--format", "llms")
    assert result.returncode == 0 and result.stdout.count("Source: ") == 7
    assert f"{site.url}7 cannot be read" in result.stderr


def test_sound_files_are_not_read_again(site, crawl, out, monkeypatch):
    salticid.refresh(out, all=True)
    monkeypatch.delattr(Place, "is_intact")
    crawl([])


def test_damage_that_leaves_no_trace_on_the_file_is_mended_once_a_reader_has_met_it(site, crawl, out, monkeypatch):
    monkeypatch.setattr("salticid.store.archive._stamp", lambda _: b"always the same")
    crawl([])
    hole(out, site)
    texts(out)
    crawl([])
    assert site.asked == ["/3"]


def test_records_that_have_shifted_are_not_cut_off(site, crawl, out):
    file, offset, _ = place_of(out, site.url + "6")
    whole = file.read_bytes()
    file.write_bytes(shifted := whole[:offset] + bytes(2000) + whole[offset:])
    assert not any(page.error for page in crawl([]).pages()) and file.read_bytes() == shifted


def test_a_lost_page_hides_no_intact_copy(serve, crawl, out):
    site = serve({"/": html("Home", "/a", "/b"), "/a": html("Twin"), "/b": html("Twin")})
    crawl(site.url, per_host=1, learn=False)
    spoil(out, site.url + "a")
    assert [page.duplicate_of for page in salticid.open(out).pages()] == [None] * 3


def test_a_forum_also_gets_back_the_pages_that_its_plan_has_no_use_for(serve, crawl, out):
    forum = Forum("keywords", "semantic", sizes=(7, 0, 2, 2, 1))
    site = serve(otherwise=lambda request: forum.answer(request.path))
    crawl(site.url, forum=True, render="never")
    missing(out, site)
    assert not any(page.error for page in crawl([]).pages())


def test_the_other_threads_keep_their_posts(serve, crawl, out):
    site = serve({f"/topic/{n}": ENGINES["panels"].html(messages(3, n), f"Thread {n}") for n in (1, 2)})
    folder = crawl([site.origin + path for path in site.routes], max_depth=0, render="never")
    spoil(out, site.url + "topic/1")
    assert [post.thread_title for post in folder.posts()] == ["Thread 2"] * 3
    assert len(list(crawl([]).posts())) == 6
