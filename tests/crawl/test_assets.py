"""`--assets`: what is stored, what is reported as missing, and completing a crawl later."""

import json
from collections import Counter
from contextlib import closing

import pytest

import salticid
from salticid.store.reader import Reader
from tests.conftest import run
from tests.server import Reply, html, redirect, tree

PICTURE = Reply(b"GIF89a", content_type="image/gif")
PLAIN = {"assets": True, "render": "never"}


def style(text):
    return Reply(text, content_type="text/css")


def script(text):
    return Reply(text, content_type="text/javascript")


def missing(folder, site, **options):
    return {row.url.removeprefix(site.origin): row.reason for row in folder.missing(**options)}


@pytest.fixture
def site(serve):
    parts = "<video src=/v.mp4 poster=/moved><track src=/t.vtt></video><img src=/private/a.gif><img src=/gone.gif>"
    return serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/": html("Home", "/two", head="<link rel=stylesheet href=/a.css>") + parts,
            "/two": html("Two") + "<img src=/gone.gif><img src=/soft.gif><img src=/undeclared>",
            "/a.css": style("@import 'b.css';"),
            "/b.css": style("@import 'a.css'; @font-face { src: url(f.woff) }"),
            "/v.mp4": Reply(b"v" * 2000, content_type="video/mp4"),
            "/t.vtt": Reply("WEBVTT", content_type="text/vtt"),
            "/moved": redirect("/p.gif"),
            "/p.gif": PICTURE,
            "/soft.gif": html("Welcome"),
            "/undeclared": Reply(b"GIF89a\0"),
        }
    )


def test_each_missing_resource_has_its_page_and_its_reason(site, crawl):
    folder = crawl(site.url, **PLAIN, max_media_size=1000)
    assert missing(folder, site) == {
        "/v.mp4": "media-too-large",
        "/private/a.gif": "robots",
        "/gone.gif": "http-404",
        "/f.woff": "http-404",
        "/soft.gif": "stand-in",
    }
    rows = {row.kind: row for row in folder.missing(page="/")}
    assert (rows["font"].page, rows["font"].source, rows["font"].status) == (site.url, site.url + "b.css", 404)
    assert rows["media"].remedy == folder.why("/v.mp4").remedy == "raise `max_media_size`"
    found = folder.verify()
    assert found.ok
    assert (found.completeness.resources, found.completeness.missing, found.completeness.incomplete_pages) == (10, 5, 2)

    site.log.clear()
    assert "/v.mp4" not in missing(crawl([], max_media_size=2000), site)
    assert site.asked == ["/v.mp4"]


def test_the_summary_and_verify_count_them(site, out):
    said = run("crawl", site.url, "-o", out, "--assets", "--delay", 0).stderr
    checked = run("verify", out)
    for text in (said, checked.stdout):
        assert "Missing resources: 4 of 10, on 2 of 2 pages" in text
        assert "1  forbidden by robots.txt (on your own site, use --ignore-robots)" in text
    assert checked.returncode == 0
    assert len([json.loads(line) for line in run("export", out, "missing").stdout.splitlines()]) == 5


def test_assets_that_were_not_asked_for_are_explained_and_then_fetched_alone(site, crawl):
    folder = crawl(site.url, max_pages=1)
    assert set(missing(folder, site).values()) == {"assets-off"}
    why = folder.why("/t.vtt")
    assert (why.state, why.reason, why.source, why.text) == ("skipped", "assets-off", site.url, "track")
    assert folder.why("/nowhere").state == "unknown"

    site.log.clear()
    crawl([], assets=True)
    assert sorted(site.asked) == ["/a.css", "/b.css", "/f.woff", "/gone.gif", "/moved", "/p.gif", "/t.vtt", "/v.mp4"]
    assert set(missing(folder, site, as_of=next(folder.pages()).fetched_at)) >= {"/a.css", "/t.vtt"}
    site.log.clear()
    crawl([])
    assert site.asked == []


def test_why_finds_the_asset_of_a_late_page(serve, crawl):
    site = serve(
        {"/p/59": html("Last", head="<meta charset=utf-8>") + "<img src='/é 1.gif'><img src=/photo.gif>"}, tree(60)
    )
    folder = crawl(site.url)
    assert [folder.why(path).source for path in ("/é 1.gif", "/photo.gif")] == [site.url + "p/59"] * 2


def test_a_damaged_asset_is_missing_until_it_is_fetched_again(serve, crawl, out):
    site = serve({"/": html("Home") + "<img src=/p.gif>", "/p.gif": PICTURE})
    folder = crawl(site.url, **PLAIN)
    with closing(Reader(out)) as reader:
        (place,) = [fetch.place for fetch in reader.fetches() if fetch.url.endswith(".gif")]
    with place.file.open("r+b") as file:
        file.seek(place.offset + 50)
        file.write(b"damage")
    assert folder.verify().completeness.missing_by_reason == {"damaged": 1}
    assert missing(crawl([]), site) == {}


@pytest.mark.parametrize("max_pages", [1, None])
def test_what_is_both_shown_and_linked_is_stored_even_if_not_as_a_page(serve, crawl, max_pages):
    widget = serve({"/w": "<img src=/w.gif>", "/w.gif": PICTURE}, address="127.0.0.2")
    home = html("Home", "/photo") + f"<img src=/photo><iframe src=/frame></iframe><iframe src={widget.url}w></iframe>"
    site = serve({"/": home, "/photo": PICTURE, "/frame": html("Frame") + "<img src=/p.gif>", "/p.gif": PICTURE})
    folder = crawl(site.url, **PLAIN, max_pages=max_pages)
    assert (missing(folder, site), widget.asked) == ({}, ["/w", "/w.gif"])
    assert folder.status().pages == (max_pages or 2)
    site.log.clear()
    crawl([])
    assert site.asked == []
    assert crawl([], max_pages=5).why("/frame").state == "stored"


def test_frames_within_frames_have_an_end(serve, crawl):
    other = serve(otherwise=lambda request: f"<iframe src={request.path}x></iframe>", address="127.0.0.2")
    crawl(serve({"/": html("Home") + f"<iframe width=0 src={other.url}x></iframe>"}).url, **PLAIN, max_pages=1)
    assert 2 < len(set(other.asked)) <= 6


def test_signed_in_a_frame_is_held_back_as_a_link_would_be(serve, crawl):
    site = serve({"/": html("Home") + "<iframe src=/logout></iframe><iframe src=/wp-admin/></iframe>"})
    folder = crawl(site.url, **PLAIN, headers={"Authorization": "Bearer abcdefgh"})
    assert (site.asked, set(missing(folder, site).values())) == (["/"], {"logout", "write"})


@pytest.mark.usefixtures("browser")
class TestScripts:
    LOADER = """
        const name = location.pathname.slice(1) || "home";
        for (const src of ["/shared.js", `/${name}.js`])
            document.head.append(Object.assign(document.createElement("script"), {src}));
        new Image().src = `/${name}.gif`;
        fetch("/data.json?_=" + Date.now());
        fetch("/visits", {method: "POST", body: "1"}).catch(() => {});
        new Image().src = "/cart?action=delete&id=3";
    """

    @pytest.fixture
    def site(self, serve):
        head = "<script src=/loader.js></script>"
        routes = {
            "/": html("Home", "/one", head=head),
            "/one": html("One", head=head),
            "/loader.js": script(self.LOADER),
        }
        routes |= {"/home.js": script("onload = () => document.body.append('Some words that only a script writes')")}
        routes |= {"/shared.js": script(""), "/home.gif": PICTURE, "/one.gif": PICTURE}
        return serve(routes, lambda request: Reply("{}", content_type="text/json") if "data" in request.path else None)

    @pytest.mark.parametrize("is_added", [False, True])
    def test_what_they_load_is_stored_once_and_nothing_is_written(self, site, crawl, is_added):
        if is_added:
            assert next(crawl(site.url).pages()).rendered
        folder = crawl(site.url, assets=True)
        asked = Counter(path.partition("?")[0] for path in site.asked)
        assert set(asked) == {
            *("/", "/one", "/loader.js", "/shared.js", "/home.js", "/one.js", "/home.gif", "/one.gif", "/data.json")
        }
        assert [asked[path] for path in ("/", "/one", "/loader.js", "/shared.js", "/home.js", "/one.gif")] == [1] * 6
        assert [(row.page, row.url) for row in folder.missing()] == [(site.url + "one", site.url + "one.js")]
        site.log.clear()
        salticid.crawl([], folder)
        assert site.asked == []

    def test_they_are_run_again_once_a_missing_one_has_come_or_one_has_changed(self, site, crawl, out):
        site.routes["/robots.txt"] = "User-agent: *\nDisallow: /loader.js"
        assert missing(crawl(site.url, assets=True, max_pages=1), site) == {"/loader.js": "robots"}
        assert missing(crawl(site.url, ignore_robots=True), site) == {}
        assert (site.asked.count("/"), site.asked.count("/home.gif")) == (1, 1)
        site.routes["/shared.js"] = script("new Image().src = '/new.gif'")
        salticid.refresh(out, all=True)
        assert "/new.gif" in site.asked

    def test_pages_whose_scripts_were_not_run_are_counted_and_taken_up_later(self, site, crawl):
        assert crawl(site.url, **PLAIN, max_pages=1).verify().completeness.unrun == 1
        assert crawl([], render="auto").verify().completeness.unrun == 0
        assert (site.asked.count("/"), site.asked.count("/home.gif")) == (1, 1)
