"""Kills, interrupts, full disks and second writers: nothing is lost, and nothing is doubled."""

import itertools
import json
import os
import random
import resource
import signal
import threading
import time
from collections import Counter
from pathlib import Path

import pytest
from warcio.archiveiterator import ArchiveIterator

import salticid
from tests.commands import invoke
from tests.conftest import run, start
from tests.server import html, tree


def wait_until(condition, process):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline, "the crawl ended or stalled"
        time.sleep(0.005)


def stored_responses(out):
    """How often each page is in the WARC files, by a reader that checks every digest."""
    found = Counter()
    for file in out.rglob("*.warc.gz"):
        with file.open("rb") as stream:
            for record in ArchiveIterator(stream, check_digests="raise"):
                record.content_stream().read()
                if record.rec_type == "response" and record.http_headers.get_statuscode() == "200":
                    found[record.rec_headers["WARC-Target-URI"]] += 1
    return found


def test_ten_kills_end_with_the_pages_of_an_undisturbed_crawl(serve, out, tmp_path):
    site = serve(otherwise=tree(2000))
    unlinked = [f"/listed/{n}" for n in range(100)]
    site.routes = {path: html(path) for path in unlinked} | {
        "/sitemap.xml": "\n".join(site.origin + path for path in unlinked)
    }
    expected = {page.url: page.digest for page in salticid.crawl(site.url, tmp_path / "calm", delay=0).pages()}
    assert len(expected) == 2100

    rng = random.Random(2)
    command = ["crawl", site.url, "-o", out, "--delay", 0, "--warc-size", "100kB"]
    for round in range(10):
        target = len(site.log) + rng.randint(50, 190)
        process = start(*command)
        if round % 5:
            wait_until(lambda target=target: len(site.log) >= target, process)
        else:  # While it is making or repairing the folder.
            wait_until((out / ".lock").exists, process)
            time.sleep(rng.uniform(0, 0.3))
        process.kill()
        process.communicate()
    assert 0 < salticid.open(out).status().pages < 2100
    assert salticid.open(out).status().stop_reason == "killed" and salticid.open(out).verify().ok

    assert run(*command).returncode == 0
    assert {page.url: page.digest for page in salticid.open(out).pages()} == expected
    assert stored_responses(out) == dict.fromkeys([*expected, site.url + "sitemap.xml"], 1)
    assert salticid.open(out).verify().ok


@pytest.fixture
def hanging(serve):
    """An endless site that answers for its first 12 pages, and then for no more while the test lasts."""
    over, hung, pages = threading.Event(), [], tree(100_000)

    def route(request):
        if request.path.startswith("/p/") and int(request.path[3:]) >= 12:
            hung.append(request.path)
            over.wait()
        return pages(request)

    site = serve(otherwise=route)
    site.is_hanging = lambda: len(hung) == 2  # On both of a host's connections.
    yield site
    over.set()


@pytest.mark.parametrize(("signal_number", "workers"), [(signal.SIGINT, 1), (signal.SIGTERM, 1), (signal.SIGINT, 2)])
def test_an_interrupt_saves_and_does_not_wait_for_a_hung_server(hanging, out, signal_number, workers):
    process = start("crawl", hanging.url, "-o", out, "--delay", 0, "--timeout", "1h", "--workers", workers)
    wait_until(hanging.is_hanging, process)
    process.send_signal(signal_number)
    message = process.communicate(timeout=300)[1]
    assert process.returncode == 130 and "Interrupted" in message and "Traceback" not in message
    status = salticid.open(out).status()
    assert (status.pages, status.stop_reason) == (len(hanging.asked) - 2, "interrupted")


def test_a_time_limit(hanging, crawl):
    crawl(hanging.url, max_pages=1)  # So that it has a page, however little it gets done in the time.
    assert crawl([], max_pages=None, timeout="1h", max_time="0.2s").status().stop_reason == "max-time"


def test_one_writer_and_any_number_of_readers(hanging, out):
    process = start("crawl", hanging.url, "-o", out, "--delay", 0, "--timeout", "1h")
    try:
        wait_until(lambda: hanging.is_hanging() and salticid.open(out).status().pages, process)
        second = invoke("crawl", hanging.url, "-o", out, "--max-pages", 5)
        assert second.returncode == 1 and "Another Salticid is writing" in second.stderr
        assert "max_pages" not in (out / "crawl.toml").read_text()
        assert json.loads(invoke("status", out, "--json").stdout)["running"]
        assert invoke("export", out).stdout and invoke("verify", out).returncode == 0
    finally:
        process.kill()
        process.communicate()


@pytest.mark.parametrize(("room", "count"), [(20_000, 100), (300_000, 600)], ids=["20000", "300000"])
def test_a_full_disk_stops_the_crawl_and_it_resumes(serve, out, room, count):
    command = ["crawl", serve(otherwise=tree(count)).url, "-o", out, "--delay", 0]
    result = run(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert result.returncode == 1 and "No space is left" in result.stderr.splitlines()[-1]
    assert invoke(*command).returncode == 0
    assert salticid.open(out).status().pages == count and list(stored_responses(out).values()) == [1] * count


class TestWorkers:
    @pytest.fixture
    def sites(self, serve):
        """Eight hosts of 60 pages. Each is reached only from the last page of the one before."""
        sites = [serve(otherwise=tree(60, name=f"{n}-"), address=f"127.0.0.{n}") for n in range(1, 9)]
        for site, following in itertools.pairwise(sites):
            site.routes["/p/6"] = html(f"Bridge from {site.url}", following.url, *(f"/p/{n}" for n in range(31, 36)))
        return sites

    def test_budgets_stay_exact_whatever_the_number_of_workers(self, sites, crawl):
        for workers, limit in [(2, 77), (3, 200), (1, 201)]:
            assert crawl(sites[0].url, scope="any", workers=workers, max_pages=limit).status().pages == limit
            assert sum(len(site.asked) for site in sites) == limit
        folder = crawl([], workers=2, max_pages=None)
        assert (folder.status().pages, folder.status().stop_reason) == (480, "done")
        assert sum(len(site.asked) for site in sites) == 480 and folder.verify().ok

    def test_a_worker_that_is_always_killed_at_one_page_ends_the_crawl(self, sites, crawl, out):
        class Greedy(salticid.Policy):
            def see(self, page):
                if page.url.endswith("/p/3"):
                    os.kill(os.getpid(), signal.SIGKILL)  # As the kernel does when memory runs out.

        with pytest.raises(salticid.Error, match="keeps dying, with status -9, perhaps for lack of memory"):
            crawl(sites[0].url, workers=2, max_pages=10, policies=[Greedy()])
        assert crawl([], workers=2).status().pages == 10

    @pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="finds the workers through /proc")
    @pytest.mark.parametrize("limit", [400, 1000])
    def test_a_killed_worker_is_restarted_and_a_killed_parent_leaves_none(self, sites, out, limit):
        def workers(process):
            return [
                int(child)
                for file in Path(f"/proc/{process.pid}/task").glob("*/children")
                for child in file.read_text().split()
            ]

        command = ["crawl", sites[0].url, "-o", out, "--scope", "any", "--delay", 0.02]
        command += ["--workers", 2, "--max-pages", limit]
        process = start(*command)
        wait_until(lambda: sites[1].asked, process)
        process.kill()
        process.communicate(timeout=300)  # The workers hold its standard error, so this also waits for them.

        process = start(*command)
        for round, site in enumerate(sites[2:5]):
            wait_until(lambda site=site: site.asked and len(workers(process)) == 2, process)
            os.kill(workers(process)[round % 2], signal.SIGKILL)
        assert "starting it again" in process.communicate(timeout=300)[1] and process.returncode == 0
        assert salticid.open(out).status().pages == len(stored_responses(out)) == min(limit, 480)
        assert set(stored_responses(out).values()) == {1}


def test_many_hosts_within_a_small_limit_on_open_files(serve, out):
    sites = [serve({"/": html(n)}, address=f"127.0.1.{n}") for n in range(1, 251)]
    result = run(
        *("crawl", "-", "-o", out, "--delay", 0, "--retries", 0, "--json"),
        input="\n".join(site.url for site in sites),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200)),
    )
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["pages"] == 250


def test_a_crawl_outlives_its_standard_error(serve, out):
    process = start("crawl", serve(otherwise=tree(20)).url, "-o", out, "--delay", 0)
    process.stderr.close()
    assert process.wait(300) == 0 and salticid.open(out).status().pages == 20
