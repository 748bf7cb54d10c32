"""Video and sound: streamed to disk, within a limit."""

import hashlib
import random
import threading
import tracemalloc
from contextlib import closing

import pytest
from warcio.archiveiterator import ArchiveIterator

import salticid
from salticid.fetch import spool
from salticid.store import mementos
from salticid.store.archive import Archive
from salticid.store.reader import Reader
from tests.server import RAW, Reply, html

MEGABYTE = random.Random(1).randbytes(1 << 20)
FILM = MEGABYTE * 5
HOME = html("Home") + "<video src=/film></video>"


def streamed(pieces, length=None):
    def route(request):
        stated = f"Content-Length: {length}\r\n" if length else ""
        request.wfile.write(f"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n{stated}Connection: close\r\n\r\n".encode())
        for piece in pieces():
            request.wfile.write(piece)
        return RAW

    return route


def stored(folder, url):
    with closing(Reader(folder.path)) as reader, mementos.of(reader, url)[-1].response.open(0) as (capture, pieces):
        sha1 = hashlib.sha1()
        for piece in pieces:
            sha1.update(piece)
        return capture.size, sha1.digest()


def films(out):
    return sorted(out.glob("shards/*/*-media.warc.gz"))


def test_a_film_is_never_whole_in_memory(serve, crawl):
    site = serve({"/": HOME, "/film": streamed(lambda: [MEGABYTE] * 64)})
    crawl(site.url)
    tracemalloc.start()
    try:
        folder = crawl([], assets=True)
        salticid.refresh(folder, all=True)
        checked, found = folder.verify(), stored(folder, site.url + "film")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (checked.ok, checked.completeness.missing, peak < 32 << 20) == (True, 0, True)
    assert (found, len(films(folder.path))) == ((64 << 20, hashlib.sha1(MEGABYTE * 64).digest()), 1)


def test_a_refresh_stores_only_a_film_that_has_changed_and_mends_a_damaged_one(serve, crawl, out):
    film = Reply(FILM, headers={"ETag": '"1"'}, content_type="application/octet-stream")
    site = serve({"/": HOME, "/film": lambda request: Reply("", 304) if request.headers["If-None-Match"] else film})
    folder = crawl(site.url, assets=True, max_size="1MB")
    salticid.refresh(out, all=True)
    assert (site.asked.count("/film"), len(films(out))) == (2, 1)
    with films(out)[0].open("rb") as file:
        bodies = [record.raw_stream.read() for record in ArchiveIterator(file, check_digests="raise")]
    assert bodies[1] == FILM

    site.routes["/film"] = Reply(FILM + b"!", content_type="video/webm")
    salticid.refresh(out, all=True)
    assert (folder.verify().ok, stored(folder, site.url + "film")[0]) == (True, len(FILM) + 1)

    with films(out)[1].open("r+b") as file:
        file.seek(3 << 20)
        file.write(b"damage")
    assert folder.verify().completeness.missing_by_reason == {"damaged": 1}
    assert list(crawl([]).missing()) == []


@pytest.mark.parametrize("length", [10**12, None])
def test_an_endless_one_is_refused_and_leaves_nothing(serve, crawl, out, length):
    site = serve({"/": HOME, "/film": streamed(lambda: iter(lambda: MEGABYTE, b""), length)})
    (row,) = crawl(site.url, assets=True, max_media_size="6MB").missing()
    assert (row.reason, row.remedy) == ("media-too-large", "raise `max_media_size`")
    assert row.detail.startswith("1,000,000,000,000 bytes" if length else "more than 6,000,000")
    assert (site.asked.count("/film"), films(out)) == (1, [])


def test_one_that_breaks_off_is_missing(serve, crawl, out):
    site = serve({"/": HOME, "/film": streamed(lambda: [FILM], len(FILM) + 1)})
    assert [row.reason for row in crawl(site.url, assets=True, retries=0).missing()] == ["disconnect"]
    assert films(out) == []


def test_it_may_take_longer_than_the_timeout_while_it_moves_but_a_live_stream_may_not(serve, crawl):
    pause = threading.Event().wait
    site = serve({"/": HOME, "/film": streamed(lambda: (b"x" for _ in range(60) if not pause(0.1)), 60)})
    assert list(crawl(site.url, assets=True, timeout=5).missing()) == []
    hour_of_radio = 3600 * 16_000
    assert spool.time_allowed(30, hour_of_radio, False) < 3600 < spool.time_allowed(30, hour_of_radio, True)


def test_a_film_that_was_written_but_never_committed_is_dropped_and_fetched_again(serve, crawl, out, monkeypatch):
    def write_and_die(*arguments):
        write(*arguments)
        raise KeyError("power cut")

    site, write = serve({"/": HOME, "/film": Reply(FILM, content_type="video/mp4")}), Archive.write_large
    with monkeypatch.context() as patch, pytest.raises(KeyError):
        patch.setattr(Archive, "write_large", write_and_die)
        patch.setattr(Archive, "_drop_unfinished", lambda _: None)
        crawl(site.url, assets=True)
    (left,) = films(out)
    assert salticid.open(out).verify().ok
    found = crawl([]).verify()
    assert (found.ok, found.completeness.missing, left.exists(), len(films(out))) == (True, 0, False, 1)
