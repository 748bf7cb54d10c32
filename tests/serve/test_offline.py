"""The offline copy, opened from disk in real Chromium. Replay is shown the same site: they share their rewriting."""

import io
import logging
import re
import tracemalloc
import wave
import zipfile
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

import salticid
from salticid.export import folders, paths
from salticid.export.offline.names import Names, extension
from salticid.serve.replay import address
from salticid.web import urls
from tests.conftest import run
from tests.search.folders import load
from tests.serve.replays import TOKEN, at, record, replaying
from tests.serve.test_replay_browser import HOME, Live, clickable, loading, png
from tests.server import Reply, Site, html, redirect
from tests.waiting import PATIENCE, until

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7">{}</svg>'
SPRITE = SVG.format(
    '<style>svg{opacity:0} .a{fill:red}</style><rect id="box" class="a" width="13" height="5"/>'
    '<g id="icon"><use href="#box"/></g><g id="unused"/>'
)
BODY = """<h1>Spidérs</h1><p id=box>Masked</p><img src=/pictures/3><img srcset="moved.png 1x"><img src=/Case.png>
<img src=/case.png><img data-src="/draw.php?id=1&size=big"><noscript><b>No script</b></noscript>
<svg width=20 height=20><use href="/sprite.svg#icon"/></svg><iframe src=/inner name=side></iframe>
<video src=/sound controls><track default src=/words.vtt></video>"""


def silence(seconds):
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 48000, 0, "NONE", ""))
        sound.writeframes(bytes(96000 * seconds))
    return file.getvalue()


def file(content, kind):
    return Reply(content, content_type=kind)


def picture(width):
    return file(png(width), "image/png")


def linked(page, text):
    """The file that a link on a page of the copy leads to, and its fragment."""
    (href,) = (link.attrs["href"] for link in LexborHTMLParser(page.read_text()).css("a") if link.text() == text)
    path, _, fragment = href.partition("#")
    return (page.parent / unquote(path)).resolve(), fragment


def start_of(copy):
    return copy / unquote(LexborHTMLParser((copy / "index.html").read_text()).css_first("a").attrs["href"])


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """The folder of a crawl of a site with every kind of resource, which is then stopped. Its copy is beside it."""
    links = "/old", "/deep/er/?utm_source=x#end", "/signpost", "/notes", "/m.svg", "/nowhere"
    home = html("Home", *links, head=f"<meta charset=latin1><link rel=stylesheet href='/load.php?only=styles'>{BODY}")
    sheet = "@import 's/b.css'; @font-face{font-family:f;src:url(/font?v=1#x)} h1{font-family:f} #box{mask:url(m.svg)}"
    site = Site(
        {
            "/": Reply(home.encode("latin-1")),
            "/load.php?only=styles": file(sheet, "text/css"),
            "/s/b.css": redirect("/t/c.css"),
            "/t/c.css": file("@import '/load.php?only=styles'; h1{color:rgb(1,2,3);background:url(d.png)}", "text/css"),
            "/t/d.png": picture(1),
            "/font?v=1": file(b"wOF2\0", "font/woff2"),
            "/m.svg": file(SVG.format("<script>document.title='Ran'</script>"), "image/svg+xml"),
            "/pictures/3": picture(3),
            "/moved.png": redirect("/5.png"),
            "/5.png": file(png(5), "application/octet-stream"),
            "/Case.png": picture(8),
            "/case.png": picture(9),
            "/draw.php?id=1&size=big": file(SVG.format(""), "image/svg+xml"),
            "/sprite.svg": file(SPRITE, "image/svg+xml"),
            "/inner": html("Within", head="<img src=/t/d.png>"),
            "/sound": file(silence(100), "audio/wav"),
            "/words.vtt": file("WEBVTT\n\n00:00.000 --> 01:40.000\nHush", "text/vtt"),
            "/old": redirect("/deep/er/#moved"),
            "/deep/er/": html("Deeper", "/"),
            "/signpost": "<meta http-equiv=refresh content='0;url=/deep/er/#sent'>",
            "/notes": file("Plain notes", "text/plain"),
        }
    )
    root = tmp_path_factory.mktemp("whole")
    salticid.crawl(site.url, root / "crawl", delay=0, assets=True, render="never").export(
        root / "copy", format="offline"
    )
    site.stop()
    return root, site.url


@pytest.fixture
def tab(chromium):
    with chromium.new_context() as context:
        name, value = TOKEN.split("=")
        context.add_cookies([{"name": name, "value": value, "domain": "127.0.0.1", "path": "/"}])
        context.set_default_timeout(PATIENCE * 1000)
        yield context.new_page()


@pytest.mark.parametrize("viewer", ["disk", "replay"])
def test_every_kind_of_resource_is_shown(tab, whole, viewer):
    (root, url), faults, loaded = whole, [], []
    tab.on("requestfailed", lambda request: "ABORTED" in request.failure or faults.append(request.url))
    tab.on("response", lambda response: (loaded if response.status < 400 else faults).append(response.url))
    with replaying(root / "crawl") as server:
        tab.goto(start_of(root / "copy").as_uri() if viewer == "disk" else f"{server.origin}/replay/2100/{url}")
        assert tab.inner_text("h1") == "Spidérs" and tab.is_visible("text=No script")
        assert tab.evaluate("getComputedStyle(document.querySelector('h1')).color") == "rgb(1, 2, 3)"
        assert tab.evaluate("[...document.images].map(image => image.naturalWidth)") == [3, 5, 8, 9, 7]
        assert tab.evaluate("document.querySelector('use').getBBox().width") == 13
        assert tab.evaluate("getComputedStyle(document.querySelector('svg')).opacity") == "1"
        assert tab.evaluate("getComputedStyle(document.querySelector('rect')).fill") == "rgb(255, 0, 0)"
        assert tab.evaluate("[...document.querySelectorAll('#box, [id$=unused]')].length") == 1
        assert tab.frames[1].inner_text("h1") == "Within"

        def video(expression):
            return tab.evaluate(f"video => {expression}", tab.query_selector("video"))

        until(lambda: video("video.readyState"))
        video("video.currentTime = 90")
        until(lambda: video("!video.seeking && video.readyState > 2 && video.textTracks[0].activeCues.length"))
        assert video("[video.currentTime, video.duration, video.textTracks[0].cues[0].text]") == [90, 100, "Hush"]
        until(lambda: tab.title() and any("font" in address for address in loaded))
    assert faults == []


def test_links_lead_from_the_entry_page_through_the_copy(tab, whole):
    root, url = whole
    tab.goto((root / "copy/index.html").as_uri())
    tab.click("a")
    home = tab.url
    ends = {"/old": "er/index.html#moved", "/deep/er/?utm": "er/index.html#end", "/signpost": "er/index.html#sent"}
    for text, end in (ends | {"/notes": "/notes.txt"}).items():
        tab.goto(home)
        tab.get_by_text(text).click()
        tab.wait_for_url(re.compile(f"^file:.*{end}$"))
    tab.goto(home)
    assert tab.get_attribute("text=/nowhere", "href") == url + "nowhere"
    tab.click("text=/m.svg")
    tab.wait_for_function("document.images[0]?.naturalWidth === 7")
    assert tab.title() == ""


def test_a_hostile_page_asks_the_live_web_for_nothing(tab, out, tmp_path):
    live = Live(otherwise=html("Live"), address="127.0.0.2")
    pages = {"loading": loading(live.url), "refresh": f"<meta http-equiv=refresh content='0;{live.url}'>"}
    pages["form"] = clickable(live.url)["form"]
    pages["drawing"] = "<iframe src=opened.svg></iframe><iframe src=feed></iframe>"
    script = f"<script xmlns='http://www.w3.org/1999/xhtml'>fetch('{live.url}')</script>"
    load(
        out,
        *(record(HOME + name, page, Link=f"<{live.url}>; rel=preconnect") for name, page in pages.items()),
        record(HOME + "opened.svg", SVG.format(script), kind="image/svg+xml"),
        record(HOME + "feed", script, kind="application/xml"),
    )
    salticid.open(out).export(tmp_path / "copy", format="offline")
    try:
        for name in pages:
            tab = tab.context.new_page()  # The others stay open, so that nothing that they ask for is cut off.
            tab.goto((tmp_path / f"copy/a.example/{name}.html").as_uri())
            tab.mouse.click(50, 50) if name == "form" else None
            assert tab.url.startswith("file:") and tab.title() == ""
        assert live.connections == 0
    finally:
        live.stop()


def test_a_rendered_page_is_copied_as_it_was_drawn(tab, serve, crawl, tmp_path):
    script = """<style></style><main id=main></main><script>
        main.innerHTML = `<h1>Made at ${location.hash}.</h1><a href='#/inbox/1'>Inbox</a><img src=/i.png>`
        document.styleSheets[0].insertRule("h1 { color: rgb(1, 2, 3) }")
        document.adoptedStyleSheets.push(new CSSStyleSheet())
        document.adoptedStyleSheets.at(-1).replaceSync("h1 { width: 321px }")</script>"""
    site = serve({"/": script, "/i.png": picture(4)})
    crawl(site.url, render="always", assets=True).export(tmp_path / "copy", format="offline")
    tab.goto(start_of(tmp_path / "copy").as_uri())
    tab.click("text=Inbox")
    tab.wait_for_selector("text=Made at #/inbox/1.")
    tab.wait_for_load_state()
    assert tab.evaluate("document.querySelector('h1').checkVisibility({opacityProperty: true})")
    look = "(({color, width}) => [color, width])(getComputedStyle(document.querySelector('h1')))"
    assert tab.evaluate(look) == ["rgb(1, 2, 3)", "321px"] and tab.evaluate("document.images[0].naturalWidth") == 4


def test_each_page_has_the_assets_of_its_time_and_exporting_again_removes_the_rest(out, tmp_path):
    page, copy = "<link rel=stylesheet href=a.css><a href=b>B</a><iframe src=frame></iframe>", tmp_path / "copy"
    load(
        out,
        record(HOME, page),
        record(HOME + "a.css", "@import 'i.css';", kind="text/css"),
        record(HOME + "i.css", "old{}", kind="text/css"),
        record(HOME + "frame", "<p>Old frame"),
        record(HOME + "b", page, "2022-01-01"),
        record(HOME + "i.css", "new{}", "2022-01-01", kind="text/css"),
        record(HOME + "frame", "<p>New frame", "2022-01-01"),
    )

    def shown(name):
        tree = LexborHTMLParser((folder / name).read_text())
        outer = (folder / tree.css_first("link").attrs["href"]).read_text()
        frame = LexborHTMLParser((folder / tree.css_first("iframe").attrs["src"]).read_text())
        return (folder / outer.split('"')[1]).read_text(), frame.body.text()

    site, folder = salticid.open(out), copy / "a.example"
    site.export(copy, format="offline")
    assert [shown("index.html"), shown("b.html")] == [("old{}", "Old frame"), ("new{}", "New frame")]
    (copy / "mine.txt").write_text("Mine")
    site.export(copy, format="offline", as_of="2021")
    assert shown("index.html") == ("old{}", "Old frame") and f'href="{HOME}b"' in (folder / "index.html").read_text()
    assert sorted(path.name for path in folder.iterdir()) == ["a.css", "frame.html", "i.css", "index.html"]
    assert (copy / "mine.txt").exists()


def test_a_page_that_a_refresh_found_unchanged_has_that_refreshs_assets(serve, crawl, out, tmp_path):
    site = serve({"/": html("Home", head="<link rel=stylesheet href=s.css>"), "/s.css": file("old{}", "text/css")})
    crawled = crawl(site.url, assets=True)
    then = max(fetch.fetched_at for fetch in crawled.fetches())
    site.routes["/s.css"] = file("new{}", "text/css")
    salticid.refresh(out, all=True)
    for as_of, sheet in ((then, "old{}"), (None, "new{}")):
        crawled.export(tmp_path / "copy", format="offline", as_of=as_of)
        assert [path.read_text() for path in tmp_path.glob("copy/*/*.css")] == [sheet]


def test_the_command_says_where_to_start_and_what_is_missing(serve, crawl, out, tmp_path, caplog):
    site = serve({"/": html("<b>Home", "/gone", head="<img src=a.png><img src=b.png>"), "/a.png": picture(1)})
    crawled = crawl(site.url)
    said = run("export", out, "-f", "offline", "-o", tmp_path / "copy").stderr
    assert (
        "Wrote 1 page to" in said and "index.html" in said and "lacks: 2. --assets" in said and "live site: 1 " in said
    )
    crawl(site.url, assets=True)
    with caplog.at_level(logging.INFO, "salticid"):
        crawled.export(tmp_path / "copy", format="offline")
    entry = LexborHTMLParser((tmp_path / "copy/index.html").read_text())
    assert "lacks: 1." in caplog.text and f"{site.url}b.png HTTP 404; on <b>Home" in entry.text()

    assert "no pages" in run("export", out, "-f", "offline", "-o", tmp_path / "none", "--as-of", "2001").stderr
    assert not (tmp_path / "none/index.html").exists()


def test_what_cannot_be_read_does_not_stop_the_rest(out, tmp_path):
    load(
        out,
        record(HOME, "<a href=swollen>Swollen</a><link rel=stylesheet href=bad.css>"),
        record(HOME + "swollen", f"<base href=/{'a' * 100_000}/>" + "<a href=b></a>" * 1000),
        record(HOME + "bad.css", b"\x1f\x8b\x08 and no more of it", kind="text/css", Content_Encoding="gzip"),
    )
    salticid.open(out).export(tmp_path / "copy", format="offline")
    assert "cannot be shown" in linked(start_of(tmp_path / "copy"), "Swollen")[0].read_text()
    missing = (tmp_path / "copy/index.html").read_text().partition("<h2>Missing")[2].partition("<h2>")[0]
    assert "swollen" in missing and "bad.css" in missing


def test_a_recording_is_never_held_whole(whole, tmp_path):
    (root, url), size = whole, len(silence(100))
    with replaying(root / "crawl") as server:
        tracemalloc.start()
        salticid.open(root / "crawl").export(tmp_path, format="offline")
        assert server.get(address(url + "sound", at("2100-01-01")), Range="bytes=-5").body == bytes(5)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < size and next(tmp_path.glob("*/sound.wav")).read_bytes() == silence(100)


def test_the_web_api_gives_the_same_files(whole, served):
    root, _ = whole
    archive = zipfile.ZipFile(io.BytesIO(served(root / "crawl").ask("/api/export?format=offline").body))
    written = {path.relative_to(root / "copy").as_posix() for path in (root / "copy").rglob("*") if path.is_file()}
    assert {name for name in archive.namelist() if not name.endswith("/")} == written - {folders.LIST}


@pytest.mark.parametrize(
    ("path", "kind", "expected"),
    [
        ("a.php", "text/css", "css"),
        ("a.jpeg", "image/jpeg", "jpeg"),
        ("a.png", "image/jpeg", "jpg"),
        ("a.cgi", "image/webp", "webp"),
        ("a.woff2", "application/octet-stream", "woff2"),
        ("a", "audio/mpeg", "mp3"),
        ("a.mov", "video/quicktime", "mov"),
        ("a", "application/pdf", "pdf"),
        ("a.md", "text/markdown", "md"),
        *((name, "text/plain", "txt") for name in ("a.html", "a.svg", "a.xml", "a.mht", "a.url")),
        *((name, "application/octet-stream", "bin") for name in ("a.htm", "a.svgz", "a.lnk")),
        *(("a", kind, "bin") for kind in ("image/svg", "font/lnk")),
    ],
)
def test_extensions(path, kind, expected):
    assert extension(HOME + path, kind) == expected


PIECES = ["/", "a", "A", ".png", ".html", "index", "?", "..", "%2F", "%00", "con", "é", "e\u0301", "x" * 300, "#/", "."]


@given(st.lists(st.tuples(st.lists(st.sampled_from(PIECES), max_size=6), st.sampled_from(["text/html", "image/png"]))))
def test_no_file_is_in_the_way_of_another_on_any_disk(files):
    names = Names()
    given = [paths.folded(names.new(urls.resolve(HOME + "".join(pieces)), kind)) for pieces, kind in files]
    parents = {name[: slash.start()] for name in given for slash in re.finditer("/", name)}
    assert len(set(given)) == len(given) and parents.isdisjoint([*given, "index.html"])
    assert all(0 < len(part.encode()) < 255 and part.strip(".") for name in given for part in name.split("/"))


def test_a_recording_that_came_as_one_whole_range_is_stored_and_a_part_is_missing(tmp_path, out):
    home, sound = "<audio src=/all.wav></audio><audio src=/part.wav></audio>", silence(1)
    span = f"bytes 0-{len(sound) - 1}/"
    (tmp_path / "a.warc.gz").write_bytes(
        record(HOME, home)
        + record(f"{HOME}all.wav", sound, status=206, kind="audio/wav", Content_Range=f"{span}{len(sound)}")
        + record(f"{HOME}part.wav", sound, status=206, kind="audio/wav", Content_Range=f"{span}999999")
    )
    run("import", tmp_path / "a.warc.gz", "-o", out)
    assert [(row.url, row.reason) for row in salticid.open(out).missing()] == [(f"{HOME}part.wav", "truncated")]
    salticid.open(out).export(tmp_path / "copy", format="offline")
    assert [(one.name, one.read_bytes()) for one in (tmp_path / "copy").rglob("*.wav")] == [("all.wav", sound)]
    with replaying(out) as server:
        response = server.get(f"/replay/2020em_/{HOME}all.wav")
        assert (response.status, response.body) == (200, sound)


@pytest.mark.parametrize("viewer", ["disk", "replay"])
def test_an_old_site_keeps_its_styles_and_its_inline_frame(tab, serve, crawl, tmp_path, viewer):
    kinds = {"a": "text/plain", "b": "text/html", "i": "application/octet-stream"}
    sheets = {f"/{tag}": file(f"{tag}{{color:rgb(1,2,3);background:url({tag}.png)}}", kinds[tag]) for tag in kinds}
    home = """<link rel=stylesheet href=/a><link rel=stylesheet href=/b><style>@import "/i";</style>
    <style><!-- s{color:rgb(1,2,3)} --></style><style>@media (1px<width<=9999px){u{color:rgb(1,2,3)}}
    u:after{content:"<b>\\<"}</style><a>a</a><b>b</b><i>i</i><s>s</s><u>u</u><iframe src="data:text/html,<p>Within">"""
    site = serve({"/": home, **sheets, **{f"/{tag}.png": picture(1) for tag in kinds}})
    folder, loaded = crawl(site.url, assets=True, render="never"), []
    folder.export(tmp_path / "copy", format="offline")
    tab.on("response", lambda response: response.ok and loaded.append(response.url.rpartition("/")[2]))
    with replaying(folder.path) as server:
        tab.goto(
            start_of(tmp_path / "copy").as_uri() if viewer == "disk" else f"{server.origin}/replay/2100/{site.url}"
        )
        colors = tab.evaluate("[...document.querySelectorAll('a,b,i,s,u')].map(one => getComputedStyle(one).color)")
        assert colors == ["rgb(1, 2, 3)"] * 5
        assert tab.evaluate("getComputedStyle(document.querySelector('u'), ':after').content") == '"<b><"'
        assert tab.frames[1].inner_text("p") == "Within"
        until(lambda: {"a.png", "b.png", "i.png"} <= set(loaded))


@pytest.mark.parametrize("name", ["index.html", "a.example/index.html"])
def test_a_users_own_file_is_not_replaced(tmp_path, out, name):
    site, mine = load(out, record(HOME, html("Home"))), tmp_path / "copy" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("Mine")
    with pytest.raises(salticid.Error, match="would be replaced"):
        site.export(tmp_path / "copy", format="offline")
    assert mine.read_text() == "Mine"
    mine.unlink()
    for _ in range(2):
        site.export(tmp_path / "copy", format="offline")
    assert "Home" in mine.read_text()


def test_a_copy_of_a_signed_in_crawl_says_so(serve, crawl, tmp_path):
    folder = crawl(serve({"/": html("Home")}).url, headers={"Authorization": "Bearer k3y"}, render="never")
    assert "as that account saw them" in run("export", folder.path, "-f", "offline", "-o", tmp_path / "copy").stderr
