"""Listing, removing and correcting the seeds of a folder."""

import socket

import pytest

import salticid
from salticid.engine.shards import Shards
from salticid.model.job import Job
from salticid.model.settings import DEFAULTS
from salticid.model.visit import Visit
from salticid.store.folder import read_manifest
from tests.commands import invoke
from tests.conftest import paths
from tests.forum.planner.forums import Forum
from tests.server import Reply, html, redirect, tree

QUICKLY = "--delay", 0, "--retries", 0, "--render", "never"
FORBIDDING = {"/robots.txt": Reply("User-agent: *\nDisallow: /p/", content_type="text/plain")}


@pytest.fixture
def dead():
    """An address at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/"


def seeds(folder):
    return [seed.url for seed in folder.seeds()]


def test_a_mistyped_first_address_leaves_no_trace_but_its_requests(serve, dead, out):
    site = serve(otherwise=tree(3))
    assert f"--instead-of {dead}" in invoke("crawl", dead, "-o", out, *QUICKLY).stderr
    assert invoke("status", out).stdout.startswith("Nothing is stored: 0 pages")
    assert invoke("seeds", out).stdout.startswith(f"queued   {dead}  (cannot connect")
    result = invoke("crawl", site.url, "-o", out, "--instead-of", dead)
    assert result.returncode == 0 and "Done: 3 pages" in result.stderr
    folder = salticid.open(out)
    status = folder.status()
    assert (status.stop_reason, status.queued, status.failed, status.unreachable_hosts) == ("done", 0, 0, [])
    assert seeds(folder) == [site.url] and folder.why("/p/1").state == "stored" and folder.verify().ok


def test_the_only_seed_is_removed_and_another_is_given_later(serve, crawl, out):
    site = serve({"/docs/": html("Docs")})
    assert invoke("crawl", f"{site.origin}/dcos/", "-o", out, *QUICKLY).returncode == 1
    assert "Did you mean" in invoke("seeds", out, "--remove", f"{site.origin}/dcos").stderr
    assert invoke("seeds", out, "--remove", f"{site.origin}/dcos/".removeprefix("http://")).returncode == 0
    with pytest.raises(salticid.UsageError, match="nothing to crawl"):
        crawl([])
    assert crawl(f"{site.origin}/docs/").status().failed == 0 and site.asked.count("/dcos/") == 1


def test_a_correction_that_is_refused_removes_nothing(serve, crawl, out):
    folder = crawl((site := serve(otherwise=tree(1))).url)
    assert invoke("crawl", f"{site.origin}/b", "-o", out, "--instead-of", site.url, "--max-pages", "x").returncode == 2
    assert seeds(folder) == [site.url]


def test_its_pages_stay_and_its_scope_goes_until_it_is_given_again(serve, crawl):
    pages = {f"/{part}/{name}": html(part + name, "one", "two") for part in "ab" for name in ("", "one", "two")}
    site = serve(pages | {"/start": redirect("/a/")})
    folder = crawl([f"{site.origin}/start", f"{site.origin}/b/"], max_pages=2, per_host=1)
    stored = paths(folder)
    folder.remove_seeds(f"{site.origin}/start")
    assert "/a/" in stored and paths(crawl([], max_pages=None)) == sorted({*stored, "/b/", "/b/one", "/b/two"})
    assert folder.why("/a/two").reason == "scope" and seeds(folder) == [f"{site.origin}/b/"]
    assert paths(crawl(f"{site.origin}/a/")) == sorted(pages) and len(seeds(folder)) == 2


def test_one_that_a_page_links_to_or_a_seed_redirects_to_is_still_fetched(serve, crawl):
    site = serve({"/": html("Home", "/late"), "/late": html("Late"), "/old": redirect("/x/"), "/x/": html("X", "y")})
    site.routes["/x/y"] = html("Y")
    folder = crawl([site.url, f"{site.origin}/late"], max_pages=1, per_host=1)
    folder.remove_seeds(f"{site.origin}/late")
    assert paths(crawl([], max_pages=None)) == ["/", "/late"] and folder.why("/late").source == site.url
    crawl([f"{site.origin}/x/", f"{site.origin}/old"], max_depth=0)
    folder.remove_seeds([site.url, f"{site.origin}/x/"])
    assert "/x/y" in paths(crawl([], max_depth=None)) and seeds(folder) == [f"{site.origin}/old"]


def test_one_that_no_run_has_taken_in_yet(serve, crawl, out):
    folder = crawl((site := serve(otherwise=html("Any"))).url)
    with Shards(Job(out, 16, DEFAULTS, frozenset()), range(16)) as shards:
        shards.seed(Visit(late := f"{site.origin}/late"))
        shards.commit()
    assert seeds(folder) == [site.url, late]
    folder.remove_seeds(late)
    assert paths(crawl([])) == ["/"]


def test_what_was_given_for_it_passes_to_no_other_seed(serve, crawl, out):
    other, mistyped = serve(FORBIDDING, tree(2)), serve(address="127.0.0.2")
    folder = crawl(other.url)
    crawl(mistyped.url, ignore_robots=True, headers={"X-Key": "secret"})
    folder.remove_seeds(mistyped.url)
    assert paths(crawl([])) == ["/"] and not any("X-Key" in entry.headers for entry in other.log)


def test_pages_that_were_fetched_signed_in_still_count_as_such(serve, crawl, out):
    site = serve(otherwise=tree(2))
    crawl(site.url, headers={"Authorization": "Bearer secret"}).remove_seeds(site.url)
    assert read_manifest(out).signed_in == {site.origin}
    with pytest.raises(salticid.UsageError, match="Authorization"):
        salticid.refresh(out)


@pytest.mark.parametrize("mistake", ["host", "path"])
def test_a_corrected_forum_is_learned_as_if_it_had_been_right(serve, dead, out, tmp_path, mistake):
    made_up = Forum("keywords", "semantic", sizes=(3, 0, 2, 2, 1))
    site = serve(otherwise=lambda request: made_up.answer(request.path))
    right, wrong = site.origin + made_up.entry, dead if mistake == "host" else f"{site.origin}/froum/"
    assert invoke("forum", wrong, "-o", out, *QUICKLY).returncode == 1
    assert invoke("forum", right, "-o", out, "--instead-of", wrong).returncode == 0
    invoke("forum", right, "-o", tmp_path / "right", *QUICKLY)
    corrected, expected = ({post.text for post in salticid.open(path).posts()} for path in (out, tmp_path / "right"))
    assert corrected == expected != set()
