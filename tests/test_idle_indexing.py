"""A polite crawl extracts and indexes its pages while it waits."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import salticid
from salticid.api import idle_indexing
from salticid.derived import caches, derive
from salticid.search import database, index
from salticid.store import updates
from salticid.store.reader import reading
from tests.conftest import start
from tests.server import tree
from tests.waiting import Gate, until


def indexed(out):
    """How many pages the index holds, without updating it."""
    if not (out / "index/search.sqlite").exists():
        return 0
    with reading(out) as reader, closing(database.cache_of(reader).read()) as db:
        return db.execute("SELECT count(*) FROM documents").fetchone()[0]


def children(pid):
    return [int(child) for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()]


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def test_a_script_with_no_main_guard_finds_its_pages_extracted(serve, out, tmp_path, monkeypatch):
    site = serve(otherwise=(gate := Gate(tree(9), after=8)))
    script = tmp_path / "script.py"
    call = f"salticid.crawl({site.url!r}, {str(out)!r}, delay=0.01, timeout=600)"
    script.write_text(f"import salticid\nprint('ran')\n{call}")
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        until(lambda: indexed(out) == 8)
        gate.open()
        assert (process.communicate()[0], process.returncode) == (b"ran\n", 0)

    extracted, extract = [], derive.derive
    monkeypatch.setattr(derive, "derive", lambda pages, settings: extracted.extend(pages) or extract(pages, settings))
    assert salticid.open(out).search("page").total == len(list(salticid.open(out).pages())) == 9
    assert len(extracted) <= 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_crawl_that_is_killed_takes_its_indexer_along_and_resumes(serve, out, crawl):
    site = serve(otherwise=(gate := Gate(tree(9), after=5)))
    with start("crawl", site.url, "-o", out, "--delay", 0.01, "--timeout", 600) as process:
        until(lambda: indexed(out) == 5)
        (indexer,) = children(process.pid)
        process.kill()
    until(lambda: has_ended(indexer))
    gate.open()
    folder = crawl(site.url)
    assert folder.verify().ok
    assert folder.search("page").total == 9


@pytest.mark.parametrize("options", [{"delay": 0}, {"delay": 0.01, "index": False}])
def test_a_crawl_with_no_delay_or_no_index_starts_nothing(serve, crawl, monkeypatch, options):
    monkeypatch.setattr(idle_indexing, "Indexer", None)
    assert crawl(serve(otherwise=tree(3)).url, **options).status().pages == 3


def test_short_steps_give_the_same_hits_as_one_update(serve, crawl, out):
    sites = [serve(otherwise=tree(12, name=name), address=f"127.0.0.{n}") for n, name in ((1, "a"), (2, "b"))]
    folder, steps = crawl([site.url for site in sites]), 1
    with reading(out) as reader:
        while index.advance(reader, 5):
            steps += 1
        assert steps == -(-folder.status().requests // 5)
        with closing(database.cache_of(reader).read()) as db:
            assert caches.positions(db) == updates.positions(reader)
        stepped = sorted((hit.url, hit.snippet) for hit in folder.search("page", limit=None))
        index.discard(reader, index.SILENT)
    assert stepped == sorted((hit.url, hit.snippet) for hit in folder.search("page", limit=None))
    assert len(stepped) == 24
