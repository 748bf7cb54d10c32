"""The tables `broken` and `redirects`, and the checking of links that leave a crawl."""

import gzip
import json
import logging
import socket
from collections import Counter
from datetime import UTC, datetime

import pytest

import salticid
from tests.commands import invoke
from tests.conftest import paths
from tests.extract.documents.files import at, drawn
from tests.server import Reply, html, in_turn, prose, redirect

PNG = Reply(b"\x89PNG\r\n\x1a\n" + b"pixels" * 50, content_type="image/png")
CHALLENGE = Reply("<title>Just a moment...</title><script>solve()</script>", 403)


@pytest.fixture
def crawl(crawl):
    return lambda seeds, **options: crawl(seeds, **{"retries": 0, "render": "never"} | options)


@pytest.fixture
def dead():
    """An origin that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def broken(folder, origin="", **options):
    return {row.target.removeprefix(origin): row.status for row in folder.broken(**options)}


def unchecked(folder, *arguments):
    """The count for each reason, as the export says."""
    lines = invoke("export", folder.path, "broken", *arguments).stderr.partition("Links not checked")[2].splitlines()
    return {words.partition(" (")[0]: int(count) for count, words in (line.split(None, 1) for line in lines[1:])}


def test_links_that_fail_are_listed_with_their_page_and_text(serve, crawl):
    failing = {
        "/gone": Reply("Gone", 410),
        "/error": Reply("Oops", 500),
        "/moved": redirect("/nowhere", 301),
        "/ping": redirect("/pong"),
        "/pong": redirect("/ping"),
        "/no-target": Reply("", 302),
    }
    working = {
        "/old": redirect("/new", 308),
        "/new": html("New", "/missing#part"),
        "/empty": Reply("", 204),
        "/photo": PNG,
        "/cookie": in_turn(redirect("/cookie"), html("Welcome")),
    }
    site = serve({"/": html("Home", "/missing", *failing, *working), **failing, **working})
    folder = crawl(site.url)
    statuses = {"/missing": 404, "/gone": 410, "/error": 500, "/moved": 404, "/ping": 302, "/pong": 302}
    assert broken(folder, site.origin) == statuses | {"/no-target": 302}
    rows = [row for row in folder.broken() if row.status == 404]
    assert [tuple(row.values()) for row in rows] == [
        (site.url, f"{site.url}missing", "/missing", 404, "HTTP 404"),
        (site.url, f"{site.url}moved", "/moved", 404, f"redirects to {site.url}nowhere: HTTP 404"),
        (f"{site.url}new", f"{site.url}missing", "/missing#part", 404, "HTTP 404"),
    ]
    hops = {("moved", "nowhere", 301), ("ping", "pong", 302), ("pong", "ping", 302), ("old", "new", 308)}
    assert {(row.url, row.target, row.status) for row in folder.redirects()} == {
        (site.url + url, site.url + target, status) for url, target, status in hops
    }


def test_what_was_refused_or_not_asked_is_counted_and_not_broken(serve, crawl):
    other = serve()
    walls = {"/wall": CHALLENGE, "/members": Reply("", 401), "/odd": Reply("", 999), "/busy": Reply("", 429)}
    links = *walls, "/private", "/skip", "/photo.jpg", other.url
    site = serve({"/": html("Home", *links), "/robots.txt": "User-agent: *\nDisallow: /private", **walls})
    folder = crawl(site.url, exclude="/skip", scope="prefix")
    assert broken(folder) == {}
    assert unchecked(folder) == {
        "outside the crawl, or an image or the like": 2,
        **dict.fromkeys(("a bot challenge", "a login wall", "HTTP 429", "HTTP 999", "forbidden by robots.txt"), 1),
        "matched by a pattern to exclude": 1,
    }
    said = invoke("export", folder.path, "broken").stderr
    assert "There are no broken links" in said
    assert "(crawl with --check-links)" in said


def test_links_past_a_limit_are_not_broken(serve, crawl, caplog):
    folder = crawl(serve({"/": html("Home", "/a", "/b")}).url, max_pages=1)
    with caplog.at_level(logging.INFO, "salticid"):
        assert broken(folder) == {}
    assert "2  still queued" in caplog.text


def test_a_soft_404_and_a_page_in_place_of_an_image_are_broken(serve, crawl):
    home = html("Home", "/real", "/lost") + '<img src="/lost.png" alt="A cat"><img src="/real.png">'
    routes = {"/": home, "/real": html("Real"), "/real.png": Reply(PNG.body), "/robots.txt": Reply("", 404)}
    site = serve(routes, html("Sorry", text="That page was not found."))
    for options in ({"check_links": True}, {"assets": True}):
        rows = crawl(site.url, **options).broken()
        assert [(row.target, row.text, row.status) for row in rows] == [
            (f"{site.url}lost.png", "A cat", 200),
            (f"{site.url}lost", "/lost", 200),
        ]


def test_fragments_are_found_as_a_browser_finds_them(serve, crawl):
    names = '<h2 id="one">One</h2><a name="old"></a><p id="café">.</p><p id="50%25">.</p><input name="field">'
    names += '<template><p id="inert"></p></template><svg><g id="drawn"/></svg>'
    good = "one", "old", "café", "caf%C3%A9", "50%25", "", "top", "TOP", "drawn", "/route", "!route", ":~:text=x"
    bad = "two", "One", "field", "inert", "none:~:text=x"
    links = [f"/doc#{fragment}" for fragment in (*good, *bad, "one:~:text=x")]
    links += ["#here", "#there", "/moved#one", "/moved#three", "/aimed#any", "/astray", "/notes.txt#line=3"]
    routes = {
        "/": html("Home", *links) + '<p id="here"><a href="#menu" onclick="open()">Menu</a>',
        "/doc": html("Doc") + names,
        "/moved": redirect("/doc"),
        "/aimed": redirect("/doc#one"),
        "/astray": redirect("/doc"),
        "/notes.txt": Reply(prose(1), content_type="text/plain"),
    }
    site = serve(routes)
    folder = crawl(site.url)
    missing = "/doc#two", "/doc#One", "/doc#field", "/doc#inert", "/doc#none", "/#there", "/moved#three"
    assert broken(folder, site.origin) == dict.fromkeys(missing, 200)
    assert list(folder.broken())[-1].error == f"no #three in {site.url}doc"


def test_a_fragment_that_a_script_may_answer_to_is_not_broken(serve, crawl):
    parts = '<h2>Quick start</h2><div data-tab="linux"></div><p id="user-content-usage"></p>'
    parts += "<script>if (location.hash == '#signup') open()</script>"
    links = [f"#{name}" for name in ("quick-start", "linux", "usage", "signup", "q=cats", "0", "lost")]
    site = serve({"/": html("Home", *links) + parts})
    folder = crawl(site.url)
    assert broken(folder, site.url) == {"#lost": 200}
    assert unchecked(folder) == {
        "a #fragment that the page's scripts may answer to": 5,
        "a #fragment that a script may add": 1,
    }


def test_fragments_of_a_rendered_page_are_those_that_its_scripts_made(serve, crawl, browser):
    made = f'<h2 id="made">Made</h2><p>{prose(1)}</p><a href="#unmade">Lost</a>'
    app = f"<title>App</title><div id=app></div><script>app.innerHTML = {json.dumps(made)}</script>"
    site = serve({"/": html("Home", "/app#made", "/app#other"), "/app": app})
    assert broken(crawl(site.url, render="auto"), site.url) == {"app#other": 200, "app#unmade": 200}


def test_fragments_of_a_pdf_name_its_pages_and_destinations(serve, crawl):
    file = drawn(at(72, 700, "One"), at(72, 700, "Two"))
    file = file.replace(b"/Catalog", b"/Catalog /Dests << /intro [0 /Fit] >>")
    good, bad = ("page=2", "intro", "nameddest=intro", "zoom=50&page=1"), ("page=3", "end", "nameddest=end")
    links = [f"/a.pdf#{fragment}" for fragment in (*good, *bad)]
    site = serve({"/": html("Home", *links), "/a.pdf": Reply(file, content_type="application/pdf")})
    assert list(broken(crawl(site.url), f"{site.url}a.pdf#")) == list(bad)


def test_with_assets_what_a_style_sheet_lacks_is_broken(serve, crawl):
    sheet = Reply("@import 'more.css'; p { background: url(dot.png) }", content_type="text/css")
    more = Reply("@import 'a.css'; b { background: url(lost.png) }", content_type="text/css")
    head = '<link rel="stylesheet" href="/a.css"><script src="/lost.js"></script>'
    site = serve({"/": html("Home", head=head), "/a.css": sheet, "/more.css": more, "/dot.png": PNG})
    rows = crawl(site.url, assets=True).broken()
    assert [(row.source, row.target) for row in rows] == [
        (site.url, f"{site.url}lost.js"),
        (f"{site.url}more.css", f"{site.url}lost.png"),
    ]


def test_as_of_gives_what_was_broken_and_redirected_then(serve, crawl, out):
    other = serve({"/a": redirect("/b"), "/b": html("B"), "/wall": CHALLENGE}, address="127.0.0.2")
    home = html("Home", "/doc#old", "/doc#new", "/soon", f"{other.url}a", f"{other.url}wall")
    site = serve({"/": home, "/doc": html("Doc") + '<p id="old">'})
    folder, then = crawl(site.url, check_links=True), datetime.now(UTC)
    site.routes |= {"/doc": html("Doc", text=prose(2)) + '<p id="new">', "/soon": html("Soon")}
    other.routes |= {"/a": redirect("/c", 301), "/wall": html("Open")}
    salticid.refresh(out, all=True)
    assert broken(folder, site.origin, as_of=then) == {"/doc#new": 200, "/soon": 404}
    assert broken(folder, site.origin) == {"/doc#old": 200, f"{other.url}a": 404}
    assert [(row.target, row.status) for row in folder.redirects(as_of=then)] == [(f"{other.url}b", 302)]
    assert [(row.target, row.status) for row in folder.redirects()] == [(f"{other.url}c", 301)]


@pytest.mark.parametrize("is_added_later", [False, True])
def test_links_that_leave_are_asked_for_once_and_not_stored(serve, crawl, out, dead, is_added_later):
    rules = "User-agent: *\nDisallow: /private\nSitemap: /map.xml"
    routes = {"/fine": html("Fine", "/onward", text="UNSTORED"), "/moved": Reply("UNSTORED", 301, {"Location": "/end"})}
    other = serve(routes | {"/robots.txt": rules, "/wall": CHALLENGE, "/a.png": PNG}, address="127.0.0.2")
    theirs = "fine", "fine#part", "lost", "moved", "wall", "private", "item?action=delete&id=3", "skip"
    links = [*(other.url + path for path in theirs), f"{dead}/a", f"{dead}/b", "/outside", "file.zip"]
    images = f'<img src="{other.url}a.png"><img src="lost.png" alt="A map">'
    pages = {"/docs/": html("Home", "two", *links) + images, "/docs/two": html("Two", *links) + images}
    site = serve(pages | {"/docs/file.zip": Reply("UNSTORED", content_type="application/zip")})
    if is_added_later:
        crawl(f"{site.url}docs/", exclude="/skip")
        assert not other.log
    crawl(f"{site.url}docs/", check_links=True, exclude="/skip")
    folder = crawl(f"{site.url}docs/")

    assert sorted(other.asked) == ["/a.png", "/end", "/fine", "/lost", "/moved", "/wall", "/wall"]  # A wall may lift.
    assert set(Counter(site.asked).values()) == {1}
    assert not any("Referer" in entry.headers for entry in other.log)
    lost = "lost", "moved"
    assert broken(folder, site.origin) == {
        **dict.fromkeys(("/docs/lost.png", "/outside", *(other.url + path for path in lost)), 404),
        **dict.fromkeys((f"{dead}/a", f"{dead}/b")),
    }
    assert sum(unchecked(folder).values()) == 5
    assert paths(folder) == ["/docs/", "/docs/two"]
    archive = b"".join(gzip.decompress(file.read_bytes()) for file in out.rglob("*.warc.gz"))
    assert b"UNSTORED" not in archive
    assert b"pixels" not in archive
    status = folder.status()
    assert (status.stop_reason, status.queued, status.failed) == ("done", 0, 0)
    assert folder.why(f"{other.url}lost").explanation == "outside the scope (checked: HTTP 404)"
    assert folder.verify().ok


def test_a_link_that_was_checked_is_stored_once_it_is_wanted(serve, crawl):
    home = html("Home", "/blog", "/a.png", "/b.png") + '<img src="/a.png">'
    site = serve({"/docs/": home, "/blog": html("Blog"), "/a.png": PNG, "/b.png": PNG})
    crawl(f"{site.url}docs/", check_links=True)
    folder = crawl(f"{site.url}docs/", scope="host", assets=True)
    assert paths(folder) == ["/blog", "/docs/"]
    assert [folder.why(path).state for path in ("/a.png", "/b.png")] == ["fetched", "skipped"]
    assert Counter(site.asked) == {"/docs/": 1, "/blog": 2, "/a.png": 2, "/b.png": 1}


def test_an_image_that_is_linked_and_shown_is_stored_as_an_asset(serve, crawl):
    pages = {"/": html("Home", "/a.png", "/next"), "/next": html("Next", "/b.png") + "<img src=a.png><img src=b.png>"}
    folder = crawl(serve(pages, PNG).url, check_links=True, assets=True)
    assert [folder.why(path).state for path in ("/a.png", "/b.png")] == ["fetched", "fetched"]


def test_checks_need_no_room_under_max_pages_and_read_no_large_file(serve, crawl):
    large = Reply(b"x" * 3_000_000, content_type="video/mp4")
    site = serve({"/": html("Home", "/next", "/film.mp4", "/lost.mp4"), "/film.mp4": large, "/next": html("Next")})
    folder = crawl(site.url, check_links=True, max_pages=1, max_size="10KB")
    assert (paths(folder), broken(folder, site.url)) == (["/"], {"lost.mp4": 404})
    assert [(row.bytes, row.error) for row in folder.fetches() if "film" in row.url] == [(0, None)]


def test_checks_carry_no_credentials_and_stay_out_of_the_rest_of_a_signed_in_site(serve, crawl):
    other = serve({"/a": html("A")})
    site = serve({"/docs/": html("Home", f"{other.url}a", "/account") + '<img src="lost.png">'})
    folder = crawl(f"{site.url}docs/", check_links=True, auth="ann:secret", headers={"Cookie": "key=0123456789abcdef"})
    assert other.asked == ["/a"]
    assert not any(name in entry.headers for entry in other.log for name in ("Authorization", "Cookie"))
    assert "/account" not in site.asked
    assert broken(folder, site.origin) == {"/docs/lost.png": 404}


def test_a_host_that_refuses_every_request_or_wants_cookies_is_not_broken(serve, crawl):
    closed = serve(otherwise=Reply("Forbidden", 403), address="127.0.0.2")
    failing = serve(otherwise=Reply("Oops", 500), address="127.0.0.3")
    other = serve({"/consent": redirect("/consent", **{"Set-Cookie": "seen=yes"}), "/loop": redirect("/loop")})
    site = serve({"/docs/": html("Home", closed.url, failing.url, f"{other.url}consent", f"{other.url}loop")})
    folder = crawl(f"{site.url}docs/", check_links=True)
    assert broken(folder, other.origin) == {"/loop": 302}
    assert sum(unchecked(folder).values()) == 3


def test_a_name_that_does_not_exist_is_broken_but_not_one_that_could_not_be_looked_up(serve, crawl, monkeypatch):
    def getaddrinfo(host, *_):
        if host == "lapsed.org":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    site = serve({"/": html("Home", "http://lapsed.org/", "http://living.org/")})
    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    folder = crawl(site.url, check_links=True)
    assert broken(folder) == {"http://lapsed.org/": None}
    assert unchecked(folder) == {"out of reach of this machine's network": 1}


def test_checks_from_a_public_site_keep_off_private_addresses(serve, crawl, names):
    inner = serve(otherwise=html("Inner"), address="127.0.0.2")
    home = html("Home", inner.url, "http://other.example/go") + f'<img src="{inner.url}a.png">'
    proxy = serve({"http://public.example/": home, "http://other.example/go": redirect(f"{inner.url}x")})
    folder = crawl("http://public.example/", check_links=True, proxy=proxy.url)
    assert not [entry for entry in proxy.log if "127.0.0.2" in entry.path] and inner.log == []
    assert (broken(folder), unchecked(folder)) == ({}, {"a private address, met in a crawl of public ones": 3})


@pytest.mark.parametrize("options", [{"workers": 2}, {"topic": "home"}, {"max_depth": 0}])
def test_other_kinds_of_crawl_check_their_links_too(serve, crawl, options):
    others = [serve({"/fine": html("Fine")}, address=f"127.0.0.{number}") for number in (2, 3, 4)]
    links = [other.url + path for other in others for path in ("fine", "lost")]
    folder = crawl(serve({"/": html("Home", *links)}).url, check_links=True, **options)
    assert broken(folder) == dict.fromkeys(links[1::2], 404)
    assert [sorted(other.asked) for other in others] == [["/fine", "/lost"]] * 3
    assert paths(folder) == ["/"]


def test_a_link_with_a_tracking_tag_is_judged_by_the_address_that_was_asked_for(serve, crawl):
    links = "/gone?utm_source=a", "/here?utm_source=a", "/here?utm_source=a#nothing", "/moved", "/own?utm_source=a"
    insisting = {"/own": redirect("/own?utm_source=a"), "/own?utm_source=a": html("Own")}
    site = serve(
        {"/": html("Home", *links), "/here": html("Here"), "/moved": redirect("/lost?utm_medium=b")} | insisting
    )
    folder = crawl(site.url)
    assert broken(folder, site.origin) == {links[0]: 404, links[2]: 200, "/moved": 404}
    assert unchecked(folder) == {} and "Own" in [page.title for page in folder.pages()]


def test_an_address_that_no_visitor_can_follow_is_broken(serve, crawl):
    invalid, local = ["http://", "http://127.0.0.1:99999/", "https://two words/"], ["file:///C:/a.doc", r"C:\a.doc"]
    fine = "mailto:a@b.example", "sms:123", "zoommtg://join", "javascript:void(0)", "https://${host}:${port}/", "/#a:b"
    site = serve({"/": html("Home", *invalid * 2, *local, *fine, head="<img id=a:b src='file:///a.png' alt=Logo>")})
    rows = list(crawl(site.url).broken())
    assert [(row.target, row.error) for row in rows] == [
        ("file:///a.png", "a file on a local disk"),
        *((target, "not a valid address") for target in invalid),
        *((target, "a file on a local disk") for target in local),
    ]
    assert (rows[0].source, rows[0].text, rows[0].status) == (site.url, "Logo", None)
