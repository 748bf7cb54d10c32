"""The index keeps up with the folder, whatever happens to either."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import numpy as np
import pytest

import salticid
from salticid.search import hits, index, postings
from salticid.store.reader import Reader
from tests.conftest import start
from tests.search.folders import found, load, page, record
from tests.server import prose, tree
from tests.waiting import Gate, until


class Notes(index.ProgressListener):
    def __init__(self):
        self.pages, self.notices = 0, []

    def progress(self, done, total):
        self.pages = done

    def notice(self, message):
        self.notices.append(message)


def search(out, query="zebra", **options):
    with closing(Reader(out)) as reader:
        return hits.search(reader, query, watcher=(notes := Notes()), **options), notes


def zebras(numbers):
    return [record(f"/{n}", page(f"Page {n}", "zebra " * (n % 5 + 1), {f"/{n // 2}": "stripes"})) for n in numbers]


def test_only_what_is_new_is_read(out):
    load(out, *zebras(range(60)))
    assert search(out)[1].pages == 60
    edited = (out / "index/search.sqlite").stat().st_mtime_ns
    assert search(out)[1].pages == 0 and edited == (out / "index/search.sqlite").stat().st_mtime_ns
    load(out, record("/7", page("Page 7", "okapi"), "2021"), *zebras([60]))
    stale, _ = search(out, "okapi", update=False)
    assert (stale.total, stale.is_current) == (0, False)
    fresh, notes = search(out, "okapi")
    assert (fresh.total, fresh.is_current, notes.pages) == (1, True, 2)


def test_a_refresh_is_followed(serve, crawl, out):
    home = page("Home", "", {"/a": "a", "/b": "b", "/c": "c"})
    server = serve({"/": home, **{f"/{name}": page(f"Page {name}", "zebra") for name in "abc"}})
    site, before = crawl(server.url), datetime.now(UTC)
    assert site.search("zebra").total == 3
    server.routes |= {"/a": page("Page a", "okapi"), "/b": None}
    salticid.refresh(out, all=True)
    assert [[hit.url[-1] for hit in site.search(word)] for word in ("zebra", "okapi")] == [["c"], ["a"]]
    assert [site.search(word, as_of=before).total for word in ("zebra", "okapi")] == [3, 0]


def test_shards_that_have_lain_still_are_not_opened(out, monkeypatch):
    load(out, *zebras(range(3)))
    for path in out.glob("shards/*/state.sqlite*"):
        os.utime(path, (1e9, 1e9))
    search(out), search(out)
    with monkeypatch.context() as patched:
        patched.delattr(Reader, "database")
        assert search(out)[0].total == 3
    load(out, *zebras([3]))
    assert search(out)[0].total == 4


def test_an_index_that_grew_with_a_new_site_is_like_one_built_afresh(out):
    notice = "<p>Subscribe to our marvellous newsletter for more of these stories every week.</p>"
    for n in range(6):
        site = load(
            out, record(f"/{n}", f"<title>Page {n}</title><main><p>zebra {prose(n, 60 + n)}</p>{notice}</main>")
        )
        assert site.search("newsletter").total == n + 1
    grown = site.search("zebra")
    shutil.rmtree(out / "index")
    assert site.search("zebra") == grown and grown.total == 6


def test_other_shards_in_the_same_folder_get_another_index(out):
    assert found(load(out, record("/a", page("Zebra"))), "zebra") == ["/a"]
    shutil.rmtree(out / "shards")
    assert found(load(out, record("/b", page("Zebra"), "2021")), "zebra") == ["/b"]


@pytest.mark.parametrize("harm", ["empty", "garbage", "half", "pages", "bytes"])
def test_damage_is_mended(out, harm):
    site = load(out, *zebras(range(30)))
    whole, rng = site.search("zebra stripes"), random.Random(1)
    for path in (out / "index").glob("*.sqlite"):
        data = bytearray(path.read_bytes())
        for place in range(8192, len(data), 4096):
            if harm == "pages":
                data[place : place + 4096] = rng.randbytes(4096)
            data[place + 4000] ^= 0x55
        path.write_bytes({"empty": b"", "garbage": b"x" * 9999, "half": data[: len(data) // 2]}.get(harm, data))
    assert site.search("zebra stripes") == whole
    assert search(out)[1].pages == 0


def test_a_changed_value_is_noticed(out):
    load(out, *zebras(range(5))).search("zebra")
    with closing(sqlite3.connect(out / "index/search.sqlite")) as db, db:
        db.execute("UPDATE postings SET rows = substr(rows, 9) WHERE word = 'zebra'")
    results, notes = search(out)
    assert results.total == 5 and "damaged" in notes.notices[0]


def test_a_kill_keeps_the_batches_that_were_done(out):
    load(out, *zebras(range(90)))
    dying = f"""
import os, pathlib
from salticid.search import hits, index, postings, updater
from salticid.store.reader import Reader
updater._BATCH, index.SILENT.progress = 20, lambda done, total: done == 50 and os._exit(9)
hits.search(Reader(pathlib.Path({str(out)!r})), "zebra")
"""
    assert subprocess.run([sys.executable, "-c", dying]).returncode == 9
    results, notes = search(out)
    assert (results.total, notes.pages, notes.notices) == (90, 50, [])


def test_searches_at_once_share_one_update(out):
    load(out, *zebras(range(70)))
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(search, [out] * 4))
    assert [results.total for results, _ in outcomes] == [70] * 4
    assert sorted(notes.pages for _, notes in outcomes) == [0, 0, 0, 70]


def test_searching_while_a_crawl_writes(serve, out):
    site = serve(otherwise=(gate := Gate(tree(30), after=10)))
    with start("crawl", site.url, "-o", out, "--delay", 0, "--timeout", "10m") as crawl:
        try:
            until(lambda: list(out.glob("shards/*/state.sqlite")) and search(out, "title:page")[0].total)
            assert search(out, "title:page")[0].total <= 10
        finally:
            gate.open()
        while crawl.poll() is None:
            search(out, "title:page")
    assert salticid.open(out).search("title:page").total == 30


def test_a_folder_that_cannot_be_written(out, monkeypatch):
    load(out, *zebras(range(60))).search("zebra")
    monkeypatch.setattr(os, "access", lambda *_: False)  # No permission would stop root.
    saved = (out / "index/search.sqlite").read_bytes()
    assert search(out)[1].notices == []
    load(out, *zebras([60]))
    results, notes = search(out)
    assert (results.total, notes.pages) == (61, 1) and "cannot be written" in notes.notices[0]
    assert (out / "index/search.sqlite").read_bytes() == saved


def test_a_folder_with_no_room_for_an_index(out):
    site = load(out, *zebras(range(3)))
    (out / "index").write_text("A file is in the way.")
    assert site.search("zebra").total == 3


@pytest.mark.parametrize("place", [0, 2**32 - 4], ids=["in 32 bits", "in 64"])
def test_a_phrase_does_not_run_on_into_the_next_row(place):
    first = postings.Postings(np.array([0, 1, 2]), np.array([1, 2, 1]), np.array([place + 3, 0, place + 2, 1], "u4"))
    second = postings.Postings(np.array([1, 2]), np.array([3, 1]), np.array([0, 1, place + 3, 0], "u4"))
    assert [part.tolist() for part in postings.phrase([first, second], 3)] == [[1], [2], [0, place + 2]]
