import asyncio
import os
import signal
import subprocess
import sys

import pytest

import salticid
from salticid.features import OPTIONS
from salticid.fetch.http import HttpFetcher
from salticid.model.access import Access
from salticid.model.job import Job
from salticid.model.settings import DEFAULTS
from salticid.model.visit import Visit
from salticid.serve.runs import CRAWL_OPTIONS, Runs
from salticid.store import disk, last_run
from tests.server import html, tree
from tests.waiting import Gate, until


def ended(runs):
    until(lambda: not runs.state().running)
    return runs.state()


@pytest.fixture
def runs(out):
    runs = Runs(out)
    yield runs
    runs.close()


def test_a_crawl_is_paused_resumed_and_refreshed(runs, serve, out):
    site = serve(otherwise=(gate := Gate(tree(12), after=3)))
    assert not runs.state().running

    runs.crawl([site.url], {"delay": "0", "timeout": "10m"})
    assert runs.state().running and runs.state().ours
    with pytest.raises(salticid.Error, match="A crawl is running"):
        runs.refresh()
    until(lambda: runs.state().counts["pages"] == 3)
    runs.pause()
    state, status = runs.state(), salticid.open(out).status()
    assert (state.running, state.error, status.stop_reason, status.pages) == (False, None, "interrupted", 3)
    assert state.notices[0].startswith("Scope: ")

    gate.open()
    runs.crawl([], {})
    assert (ended(runs).counts["pages"], last_run.stop_reason(out)) == (12, "done")

    site.routes["/p/7"] = html("Another page altogether")
    runs.refresh(everything=True)
    state = ended(runs)
    assert state.kind == "refresh" and state.notices[-1] == "Checked 12 pages: 1 changed, 0 added, 0 removed."
    assert state.counts["checked"] == 12 and salticid.open(out).verify().ok


@pytest.mark.parametrize(
    ("seeds", "options", "message"),
    [
        *((["URL"], {name: "x"}, "only on the command line") for name in ("browser", "model", "guide", "example")),
        *((["URL"], {name: "x"}, "only on the command line") for name in ("plan", "cookies", "cluster", "match")),
        (["http://a.example/items/3/delete"], {}, "looks like an action"),
        (["URL"], {"allow_private": True}, "only on the command line"),
        (["URL"], {"max_page": 1}, "Did you mean max_pages"),
        (["URL"], {"max_pages": "many"}, "expected a whole number"),
        (["URL"], {"max_pages": {"a": []}}, "expected a whole number"),
        (["URL"], {"stop_below": 0.1}, "needs `topic`"),
        (["./seeds.txt"], {}, "not a web address"),
        (["file:///seeds.txt"], {}, "not a web address"),
        (["URL"] * 1001, {}, "more than 1,000 seeds"),
        ([], {}, "nothing to crawl"),
    ],
)
def test_what_is_wrong_is_refused_at_once(runs, serve, out, seeds, options, message):
    site = serve()
    with pytest.raises(salticid.UsageError, match=message):
        runs.crawl([site.url if seed == "URL" else seed for seed in seeds], options)
    assert not out.exists() and not site.log and not runs.state().running


def test_no_option_that_is_allowed_names_a_file_or_a_program():
    metavars = [OPTIONS[name].metavar for name in CRAWL_OPTIONS]
    assert not [text for text in metavars if any(word in text for word in ("FILE", "PATH", "FOLDER", "RULES"))]


def test_a_crawl_that_stores_nothing_leaves_its_error_until_another_has_run(runs, serve, crawl):
    runs.crawl([serve().url], {"delay": 0})
    assert "Nothing was stored" in ended(runs).error
    crawl(serve({"/": html("Home")}).url)
    assert runs.state().error is None


def test_another_writer_is_seen_and_left_alone(runs, serve, crawl, out):
    crawl(serve({"/": html("Home")}).url)
    with disk.locked(out):
        last_run.note_stop(out, None)
        assert runs.state().running and not runs.state().ours
        for ask in (lambda: runs.crawl([], {}), runs.pause):
            with pytest.raises(salticid.Error, match="Another Salticid"):
                ask()
    assert not runs.state().running


def test_a_crawl_that_dies_is_reported_and_none_starts_after_closing(runs, serve):
    runs.crawl([serve(otherwise=tree(10**9)).url], {})
    os.kill(runs._run.child.process.pid, signal.SIGKILL)
    assert "died, with status -9" in ended(runs).error
    runs.close()
    with pytest.raises(salticid.Error, match="stopping"):
        runs.refresh()


def test_a_crawl_ends_with_a_server_that_is_killed(serve, out):
    program = (
        "import os, pathlib, sys; from salticid.serve.runs import Runs;"
        "runs = Runs(pathlib.Path(sys.argv[1])); runs.crawl([sys.argv[2]], {}); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", program, out, serve(otherwise=tree(10**9)).url]).returncode == -9
    assert until(lambda: last_run.stop_reason(out)) == "interrupted"


@pytest.mark.parametrize("through_a_proxy", [False, True])
def test_a_name_for_a_private_address_is_refused_as_a_seed_and_when_it_is_fetched(serve, out, names, through_a_proxy):
    site, proxy = serve(otherwise=html("Inner")), serve(otherwise=html("Proxied"), address="127.0.0.2")
    names.update({"home.example": "127.0.0.1", "127.0.0.2": "127.0.0.2"})
    origin = f"http://home.example:{site.server_port}"
    with pytest.raises(salticid.UsageError, match=r"home\.example is at 127\.0\.0\.1"):
        Runs(out, allow_private=False).crawl([origin], {})

    async def fetch(public_only):
        access = Access(proxy=proxy.url if through_a_proxy else None, public_only=public_only)
        fetcher = HttpFetcher(Job(out, 1, DEFAULTS.updated({"allow_private": True}), frozenset([origin]), access))
        try:
            return await fetcher.fetch(Visit(origin + "/"), lambda: None)
        finally:
            await fetcher.close()

    assert asyncio.run(fetch(True)).error.reason == "private" and not site.log and not proxy.log
    assert asyncio.run(fetch(False)).status == 200
