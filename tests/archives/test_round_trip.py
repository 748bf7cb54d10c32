"""An export and an import give the same tables."""

import gzip
import hashlib
import json
import random
import shutil
import time
import tracemalloc
import zipfile

import pytest

import salticid
from salticid import demo, features
from salticid.model import units
from salticid.reports.rows import Selection
from salticid.store import warc
from salticid.store.reader import reading
from tests.archives.samples import imported
from tests.browser.pages import app, data
from tests.promises import folders
from tests.refresher.wikis import ServedWiki
from tests.server import Reply, Site, html, in_turn, prose, redirect, tree


def tables(site, as_of=None):
    """Annotations need the crawl's ontology."""
    with reading(site.path) as reader:
        found = {name: table for name, table in features.tables().items() if name != "annotations"}
        return {name: list(table.rows(reader, Selection(units.as_of(as_of)))) for name, table in found.items()}


def copy_of(site, name="copy", **options):
    site.export(package := site.path.with_name(f"{name}.wacz"), **options)
    copy = imported(site.path.with_name(name), package)
    assert copy.verify().ok
    return copy


def assert_same(copy, site, as_of=None, filled=""):
    expected, found = tables(site, as_of), tables(copy, as_of)
    for name, rows in expected.items():
        assert found[name] == rows, name
    assert all(expected[name] for name in filled.split())


def last_fetch(site):
    return max(fetch.fetched_at for fetch in site.fetches())


def unpacked(package):
    with zipfile.ZipFile(package) as files:
        return {
            name: (gzip.decompress if name.endswith(".gz") else bytes)(files.read(name)) for name in files.namelist()
        }


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """A site of many kinds of thing, crawled in part and refreshed twice, and when each of those runs ended."""
    out, wiki = tmp_path_factory.mktemp("history") / "crawl", ServedWiki(Site, 5)
    links = ["/old", "/gone", "/flaky", "/notes.txt", "/guide", "/guide.md", "/same", "/p/1#nowhere", "/delete?id=1"]
    head = "<link rel=stylesheet href=/a.css><img src=/lost.png><link rel=alternate type=text/markdown href=/guide.md>"
    wiki.pages |= {
        "/": html("Home", *wiki.pages, *links, "/deep/1", "http://elsewhere.example/"),
        "/robots.txt": Reply("User-agent: *\nContent-Signal: ai-train=no\n", content_type="text/plain"),
        "/sitemap.xml": Reply(f"<urlset><url><loc>{wiki.url}listed</loc></url></urlset>", content_type="text/xml"),
        "/listed": html("Listed"),
        "/old": redirect("/p/0", 301),
        "/flaky": in_turn(Reply("Busy", 503, {"Retry-After": 0}), html("Flaky")),
        "/notes.txt": Reply(prose("notes"), content_type="text/plain"),
        "/guide": html("Guide", head=head),
        "/guide.md": Reply(f"# Guide\n\n{prose('Guide')}", content_type="text/markdown"),
        "/same": wiki.pages["/p/2"],
        "/a.css": Reply("p { color: red }", content_type="text/css"),
        "/deep/1": html("Deep", "/deep/2"),
        "/deep/2": html("Deeper"),
    }
    options = {"delay": 0, "per_host": 1, "assets": True, "render": "never", "select": {"heading": "h1"}}
    site = salticid.crawl(wiki.url, out, max_depth=1, **options)
    ends = [last_fetch(site)]
    wiki.edit("/p/0", "/")
    wiki.pages |= {"/p/3": redirect("/p/4", 301), "/p/1": None, "/gone": html("Back"), "/later": html("Of later days")}
    wiki.pages["/p/4"] = html("Page 4", "/later")
    salticid.refresh(out, all=True)
    salticid.crawl(wiki.url, out, max_depth=None)
    ends.append(last_fetch(site))
    wiki.edit("/p/0")
    wiki.pages |= {"/p/1": html("Page 1 again"), "/old": redirect("/p/2"), "/a.css": None}
    salticid.refresh(out, all=True)
    wiki.server.stop()
    return site, [*ends, None]


def test_every_table_comes_back_for_every_time(history):
    site, ends = history
    copy = copy_of(site)
    for end in ends:
        assert_same(copy, site, end, "pages links fetches chunks broken redirects missing" + " changes" * (not end))
    assert not any(page.url.endswith(".md") for page in copy.pages()) and "Guide" in [
        page.heading for page in copy.pages()
    ]
    counts = ("pages", "requests", "failed", "skipped", "queued")
    assert [copy.status()[name] for name in counts] == [site.status()[name] for name in counts]


def test_a_package_as_of_a_time_has_nothing_later_and_later_ones_add_to_it(history, tmp_path):
    site, ends = history
    for number, end in enumerate(ends[:-1]):
        copy = copy_of(site, f"early{number}", as_of=end)
        assert_same(copy, site, end)
        assert tables(copy) == tables(copy, end)
    assert b"later" not in b"".join(unpacked(site.path.with_name("early0.wacz")).values())
    site.export(whole := tmp_path / "whole.wacz")
    parts = [site.path.with_name("early0.wacz"), site.path.with_name("early1.wacz"), whole]
    for name, order in (("forwards", parts), ("backwards", parts[::-1])):
        for package in [*order, whole]:
            copy = imported(tmp_path / name, package)
        assert_same(copy, site)
        assert copy.verify().ok


def test_a_package_changes_nothing_in_its_own_folder_and_nor_do_its_warc_files(history, tmp_path):
    site = salticid.open(shutil.copytree(history[0].path, tmp_path / "crawl"))
    site.export(tmp_path / "a.wacz")
    assert_same(imported(site.path, tmp_path / "a.wacz"), history[0])
    files = [shutil.copy(file, tmp_path) for file in site.path.glob("shards/*/*.warc.gz")]
    assert list(imported(site.path, *map(type(tmp_path), files)).pages()) == list(history[0].pages())


def test_a_forum_comes_back_with_its_posts(crawl):
    with demo.serving() as served:
        site = crawl(served.home + "talk/", forum=True)
    assert_same(copy_of(site), site, filled="posts chunks")


def test_rendered_pages_states_and_screenshots_come_back(serve, crawl, browser, tmp_path):
    def page(hidden):
        button = '<button onclick="show(more)">More</button>'
        return app(f"const more = {json.dumps(hidden)}; fetch('/api').then((r) => r.json()).then(show)", button)

    server = serve({"/": page(prose(1)), "/api": data(prose(0))})
    site = crawl(server.url, explore=True, screenshots=True)
    then = units.iso(time.time())
    server.routes |= {"/": page(prose(2)), "/api": data(prose(3))}
    salticid.refresh(site.path)
    copy = copy_of(site)
    assert_same(copy, site, filled="states transitions changes")
    assert_same(copy, site, then, filled="states")
    assert_same(copy_of(site, "early", as_of=then), site, then)
    assert copy.status().states == site.status().states and prose(3) in next(copy.pages()).text

    bare = imported(tmp_path / "bare", *site.path.glob("shards/*/*.warc.gz"))
    assert [(page.text, page.rendered) for page in bare.pages()] == [(page.text, True) for page in site.pages()]
    shots = []
    for one in (site, copy, bare):
        with reading(one.path) as reader:
            shots.append([reader.screenshot(version).read(0).body for version in reader.versions()])
    assert shots[0] == shots[1] == shots[2] and shots[0][0].startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["guide", "forum", "app", "focus"])
def test_a_folder_of_format_1_comes_back(tmp_path, name):
    shutil.unpack_archive(folders.ARCHIVES[1], tmp_path)
    site = salticid.open(tmp_path / name)
    assert_same(copy_of(site), site, filled="pages")


def test_a_large_recording_is_never_held_in_memory(serve, crawl, tmp_path):
    film = random.Random(0).randbytes(1 << 20) * 24
    server = serve(
        {"/": html("Home", head="<video src=/a.mp4></video>"), "/a.mp4": Reply(film, content_type="video/mp4")}
    )
    site = crawl(server.url, assets=True, render="never")
    copy_of(site, "first")  # So that all modules are loaded.
    tracemalloc.start()
    try:
        copies = [copy_of(site), imported(tmp_path / "bare", *site.path.glob("shards/*/*.warc.gz"), max_size="1MB")]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(film) / 2
    for copy in copies:
        with reading(copy.path) as reader:
            (place,) = (fetch.place for fetch in reader.fetches() if fetch.url.endswith(".mp4"))
            assert place.read(0).body == film and copy.verify().ok


def test_an_imported_crawl_goes_on_but_its_seeds_have_no_leave_to_write(serve, crawl, tmp_path):
    server = serve({"/items/3/delete": html("Deleted"), "/old/": redirect("/")}, tree(12))
    copy = copy_of(crawl([server.url + "old/", server.url + "items/3/delete"], max_pages=4, allow_writes=True))
    assert "allow_writes = false" in (copy.path / "crawl.toml").read_text()
    server.log.clear()
    salticid.refresh(copy.path, all=True, delay=0, allow_private=True)
    assert "/" in server.asked and "/items/3/delete" not in server.asked
    assert salticid.crawl(server.url + "old/", copy.path).status().pages == 13


def rewritten(package, name, change, rehash=True):
    """With one of its files changed."""
    with zipfile.ZipFile(package) as old:
        files = {name: old.read(name) for name in old.namelist()}
    name = next(one for one in files if one.startswith(name))
    before, files[name] = files[name], change(files[name])
    if rehash:
        hashes = (hashlib.sha256(content).hexdigest().encode() for content in (before, files[name]))
        files["datapackage.json"] = files["datapackage.json"].replace(*hashes)
    with zipfile.ZipFile(package, "w") as new:
        for name, content in files.items():
            new.writestr(name, content)
    return package


def edit(old, new):
    return lambda packed: gzip.compress(gzip.decompress(packed).replace(old, new, 1))


def spoil(packed):
    """The response of one page."""
    start = next(
        at for at, record in warc.members([packed]) if record.fields.get("WARC-Target-URI", "").endswith("/p/1")
    )
    return packed[: start + 50] + bytes(20) + packed[start + 70 :]


@pytest.mark.parametrize(
    ("name", "change", "rehash", "said", "pages"),
    [
        ("salticid/urls", edit(b"/p/1", b"/p/9"), False, "only its WARC records are read", 6),
        ("datapackage.json", lambda text: text.replace(b'"version": 1', b'"version": 9'), False, "a later Salticid", 6),
        (
            "datapackage.json",
            lambda text: text.replace(b'"options": {}', b'"options": {"select": 5}'),
            False,
            "options",
            6,
        ),
        ("salticid/fetches", edit(b'"links":{"http', b'"links":{"javascript'), True, "no web address", 5),
        ("salticid/fetches", edit(b'"offset":', b'"offset":1'), True, "damaged or missing", 6),
        ("salticid/urls", edit(b"/p/1", b"/p/9"), True, "not among the URLs", 5),
        ("archive/", spoil, False, "damaged or missing", 5),
    ],
)
def test_a_damaged_package_gives_what_is_whole_and_says_what_is_not(
    serve, crawl, tmp_path, name, change, rehash, said, pages
):
    crawl(serve(otherwise=tree(6)).url, per_host=1, learn=False).export(package := tmp_path / "a.wacz")
    copy = imported(tmp_path / "copy", rewritten(package, name, change, rehash), problems=(problems := []))
    assert len(problems) == 1 and said in problems[0]
    assert len(list(copy.pages())) == pages and copy.verify().ok
