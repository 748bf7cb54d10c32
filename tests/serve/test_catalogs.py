import random
import shutil
from collections import Counter
from contextlib import closing

import pytest

from salticid.derived import caches
from salticid.serve.catalogs import CHANGES, PAGES
from salticid.store import disk, last_run
from salticid.store.reader import Reader
from tests.search.folders import HOME, load, page, record
from tests.waiting import until

PATHS = [f"{host}/{part}{name}" for host in (HOME, "http://b.test") for part in ("", "x/", "x/y/") for name in "pq"]


def rows(catalog, root, query):
    with closing(Reader(root)) as reader:
        catalog.bring_up_to_date(reader, root, lambda done, total: None)
        with closing(catalog.cache(reader, root).read()) as db:
            return db.execute(query).fetchall()


@pytest.mark.parametrize("seed", range(3))
def test_updates_in_any_order_of_time_agree_with_the_tables(out, seed):
    rng = random.Random(seed)

    def capture(url):
        body = page(f"Title {rng.choice('abc')}", rng.choice(["one", "two"]), dict.fromkeys(rng.sample(PATHS, 3), "L"))
        return record(url, body, rng.uniform(1.6e9, 1.7e9), rng.choice([200, 200, 200, 404]))

    for _ in range(5):
        site = load(out, *map(capture, rng.sample(PATHS, 6)))
        current = {row.url: row.title for row in site.pages()}
        assert dict(rows(PAGES, out, "SELECT url, title FROM pages")) == current
        above = Counter(url[: end + 1] for url in current for end in range(8, len(url)) if url[end] == "/")
        assert dict(rows(PAGES, out, "SELECT url, pages FROM folders WHERE pages")) == above
        named = "SELECT a.url, b.url FROM links JOIN addresses a ON a.id = source JOIN addresses b ON b.id = target"
        assert set(rows(PAGES, out, named)) == {(link.source, link.target) for link in site.links()}
        last = rows(PAGES, out, "SELECT requests, pages FROM harvest")[-1]
        assert last == (site.status().requests, len(current))
        wanted = [tuple(change.values()) for change in site.changes()]
        assert rows(CHANGES, out, "SELECT url, kind, at FROM changes ORDER BY seconds") == wanted


def test_indexes_that_are_deleted_damaged_or_of_another_crawl_are_made_again(out, served):
    load(out, record("/a", page("Alpha")))
    server = served(out)

    def titles():
        hits = server.items("search", query="alpha OR beta")
        assert [row["title"] for row in server.items("pages")] == [hit["title"] for hit in hits]
        return [hit["title"] for hit in hits]

    assert titles() == ["Alpha"]
    shutil.rmtree(out / "index")
    assert titles() == ["Alpha"]
    for name in (PAGES.name, "search"):
        (cache := caches.Cache(out, name)).discard()
        cache.path.write_bytes(b"damaged" * 1000)
    assert titles() == ["Alpha"]
    shutil.rmtree(out / "shards")
    load(out, record("/b", page("Beta"), "2021"))
    assert titles() == ["Beta"]


def test_a_folder_that_cannot_be_written_is_served_all_the_same(out, served, monkeypatch):
    load(out, record("/a", page("Alpha")))
    (out / "index").touch()  # Root may write anywhere, but not into a file.
    monkeypatch.setattr("os.access", lambda path, mode: False)
    server = served(out)
    assert [row["title"] for row in server.items("pages") + server.items("search", query="alpha")] == ["Alpha"] * 2


def test_a_crawl_that_another_process_runs_is_shown_but_not_paused(out, served):
    load(out, record("/a", page("Alpha")))
    server = served(out)
    with disk.locked(out):
        last_run.note_stop(out, None)
        assert [server.get("run")[name] for name in ("running", "can_pause")] == [True, False]
        assert [row["title"] for row in server.items("pages")] == ["Alpha"]
        assert server.ask("POST /api/pause").status == 409


def test_an_index_that_cannot_be_made_says_why(out, served):
    load(out, record("/a", page("Alpha")))
    caches.Cache(out, PAGES.name).path.mkdir(parents=True)
    server = served(out)
    until(lambda: server.ask("/api/pages").status == 409)
    assert PAGES.name in until(lambda: server.ask("/api/pages").json.get("error"))


def test_a_page_whose_record_is_lost_is_listed_and_has_its_title_after_a_repair(out, served):
    load(out, record("/a", page("Alpha")))
    (warc,) = out.glob("shards/*/*.warc.gz")
    whole = warc.read_bytes()
    for content, title in (b"", None), (whole, "Alpha"):
        warc.write_bytes(content)
        assert [row["title"] for row in served(out).items("pages")] == [title]


def test_how_the_run_stands_is_told_without_opening_the_shards_again(out, served, monkeypatch):
    load(out, record("/a", page("Alpha")))
    server = served(out)
    before = server.get("run")
    monkeypatch.delattr("salticid.store.reader._connect")
    for database in out.glob("shards/*/state.sqlite"):
        database.touch()  # As a crawl does.
    assert server.get("run") == before


def test_a_search_by_meaning_has_its_vectors_made_in_the_background(served, out, model):
    load(out, record("/", page("Eyes", "A zebra spider has eight eyes.")))
    server = served(out)
    assert not server.items("search", query="arachnid vision") and not any(out.glob("index/vectors*"))
    assert [hit["title"] for hit in server.items("search", query="arachnid vision", model="default")] == ["Eyes"]
    assert server.ask(f"/api/search?query=a&model={out}").status == 400
