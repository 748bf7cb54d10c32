"""Replay in real Chromium. The live web is a second loopback server, which counts even its connections."""

import struct
import zlib
from urllib.parse import quote

import pytest

from salticid.serve.replay import address
from tests.extract.documents.files import pdf
from tests.search.folders import load
from tests.serve.replays import TOKEN, at, record, replaying
from tests.server import Reply, Site, html
from tests.waiting import PATIENCE, until

HOME = "http://a.example/"


class Live(Site):
    connections = 0

    def verify_request(self, request, address):
        self.connections += 1
        return True


def png(width):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    head, pixels = struct.pack(">IIBBBBB", width, 1, 8, 0, 0, 0, 0), zlib.compress(bytes(width + 1))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def loading(to):
    """Markup that asks for `to` with no click."""
    return f"""<link rel=preconnect href={to}><link rel=dns-prefetch href={to}><link rel=prefetch href={to}prefetch>
    <link rel="stylesheet preconnect" href={to}sheet><link rel=preload as=image imagesrcset={to}preload>
    <link rel=icon href={to}icon><link rel=manifest href={to}manifest><link rel=prerender href={to}prerender>
    <style>@import '{to}import'; @font-face{{font-family:f;src:url({to}font)}} body{{font-family:f}}
    h1{{background:\\75rl({to}escaped)}} h2{{--u:'{to}variable';background:image-set(var(--u) 1x)}}</style>
    <script type=speculationrules>{{"prefetch":[{{"urls":["{to}speculation"]}}]}}</script>
    <script src={to}script></script><script>document.title='Ran';fetch('{to}fetch')</script>
    <body background={to}background onload="fetch('{to}onload')">
    <h1>Hostile</h1><h2 style="cursor:url({to}cursor),auto">.</h2>
    <img src={to}img attributionsrc={to}attribution><picture><source srcset={to}source><img></picture>
    <video src={to}video poster={to}poster autoplay muted><track default src={to}track></video>
    <iframe src={to}iframe></iframe><object data={to}object></object><embed src={to}embed>
    <iframe srcdoc="<link rel=preconnect href={to}><meta http-equiv=refresh content='0;{to}srcdoc'>"></iframe>
    <iframe src="data:text/html,<link rel=preconnect href={to}><img src={to}data>"></iframe>
    <div><template shadowrootmode=open><link rel=preconnect href={to}><img src={to}shadow></template></div>
    <svg><image href={to}image /><use href="{to}use#a"/><rect width=9 height=9 fill="url({to}fill#a)"/></svg>
    <noscript><p title="</noscript><link rel=preconnect href={to}>"></noscript>
    <form><math><mtext></form><form><mglyph><style></math><link rel=preconnect href={to}></style></form>"""


def clickable(to):
    """Pages that ask for `to` at a click in their top left corner."""
    box = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="99" height="99">'
    rect = '<rect width="99" height="99"/>'
    big = "style='display:block;width:99px;height:99px'"
    return {
        "link": f"<a {big} href={to}link ping={to}ping target=_top>.</a>",
        "base": f"<base href={to} target=_blank><a {big} href=base>.</a>",
        "climb": f"<a {big} href='#/../../../../../../api/climb'>.</a>",
        "form": f"<form action={to}form method=post><button {big} formaction={to}button></button></form>",
        "svg-link": f'{box}<a xlink:href="{to}svg">{rect}</a></svg>',
        "animated": f'{box}<a href="#"><set attributeName="href" to="{to}set"/>{rect}</a></svg>',
        "framed": f"<iframe {big} srcdoc='<a href={to}framed style=position:fixed;inset:0>.</a>'></iframe>",
        "opened.svg": f'{box}<a href="{to}opened">{rect}</a><image href="{to}inner"/></svg>',
    }


@pytest.fixture(scope="module")
def live():
    site = Live(otherwise=html("Live"), address="127.0.0.2")
    yield site
    site.stop()


@pytest.fixture(scope="module")
def server(tmp_path_factory, live):
    out = tmp_path_factory.mktemp("replay") / "crawl"
    stored = {"Refresh": f"0;{live.url}header", "Link": f"<{live.url}>; rel=preconnect", "Set_Cookie": "planted=1"}
    hostile = [
        record(f"{HOME}{aim}/{name}", page, kind="image/svg+xml" if name.endswith(".svg") else "text/html", **stored)
        for aim, to in {"live": live.url, "api": "/api/"}.items()
        for name, page in {
            "loading": loading(to),
            "refresh": f"<meta http-equiv=refresh content='0;{to}refresh'>",
            **clickable(to),
        }.items()
    ]
    page = """<!doctype html><link rel=stylesheet href=/s/a.css><h1>Spiders</h1><img id=plain src=/3.png>
    <img id=set srcset="moved.png 1x"><img id=drawn src=d.svg><iframe src=inner></iframe><a href=next>Next</a>"""
    sheet = "@import 'b.css'; @font-face{font-family:f;src:url(f.woff2)} h1{font-family:f;background:url(../3.png)}"
    load(
        out,
        *hostile,
        record(HOME + "live/redirect", status=302, Location=live.url),
        record(HOME, page),
        record(HOME + "s/a.css", sheet, kind="text/css"),
        record(HOME + "s/b.css", "h1{color:rgb(1,2,3)}", kind="text/css"),
        record(HOME + "s/b.css", "h1{color:rgb(9,9,9)}", "2025-01-01", kind="text/css"),
        record(HOME + "s/f.woff2", b"wOF2\0", kind="font/woff2"),
        record(HOME + "3.png", png(3), kind="image/png"),
        record(HOME + "5.png", png(5), kind="application/octet-stream"),
        record(HOME + "moved.png", status=301, Location="/5.png"),
        record(HOME + "d.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="1"/>', kind="image/svg+xml"),
        record(HOME + "inner", "<p>Within"),
        record(HOME + "next", "<a href=paper.pdf>Paper</a>"),
        record(HOME + "paper.pdf", pdf("Eight <b>eyes"), kind="application/pdf"),
    )
    with replaying(out) as server:
        yield server


@pytest.fixture
def tab(chromium):
    with chromium.new_context() as context:
        name, value = TOKEN.split("=")
        context.add_cookies([{"name": name, "value": value, "domain": "127.0.0.1", "path": "/", "sameSite": "Strict"}])
        context.set_default_timeout(PATIENCE * 1000)
        yield context.new_page()


def show(tab, server, url, framed):
    path = address(url, at("2020-01-01"))
    tab.goto(server.origin + (f"/frame?src={quote(path)}" if framed else path))
    return tab.frames[1] if framed else tab.main_frame


def point_at(frame, x, y):
    """Full Chromium gives a sandboxed frame its own process, which misses the mouse until it has been painted."""

    def is_under_the_mouse():
        frame.page.mouse.move(x, y)
        return frame.evaluate("document.querySelector(':root:hover') !== null")

    until(is_under_the_mouse)


@pytest.mark.parametrize("framed", [True, False], ids=["framed", "opened"])
def test_a_page_is_shown_with_its_assets_and_its_links_lead_on(tab, server, framed):
    with tab.expect_event("requestfinished", lambda request: request.url.endswith("f.woff2")) as font:
        frame = show(tab, server, HOME, framed)
    assert font.value.response().ok
    assert frame.evaluate("getComputedStyle(document.querySelector('h1')).color") == "rgb(1, 2, 3)"
    assert frame.evaluate("[...document.images].map(image => image.naturalWidth)") == [3, 5, 7]
    assert frame.evaluate("[origin, document.compatMode]") == ["null", "CSS1Compat"]
    assert frame.child_frames[0].inner_text("p") == "Within"

    frame.click("text=Next")
    frame.click("text=Paper")
    assert frame.inner_text("pre") == "Eight <b>eyes"
    with tab.expect_download() as download:
        frame.click("text=Download")
    assert download.value.path().read_bytes() == pdf("Eight <b>eyes")
    assert download.value.suggested_filename == "paper.pdf"


@pytest.mark.parametrize("framed", [True, False], ids=["framed", "opened"])
def test_a_hostile_page_reaches_neither_the_live_web_nor_the_api(tab, server, live, framed):
    server.log.clear()
    for name in ("live/loading", "api/loading", "live/refresh"):
        assert show(tab, server, HOME + name, framed).title() == ""
    for name in ("api/link", *(f"live/{name}" for name in clickable(""))):
        point_at(show(tab, server, HOME + name, framed), 50, 50)
        if name.endswith(("form", "animated", ".svg")):  # These must lead nowhere, which gives nothing to wait for.
            tab.mouse.click(50, 50)
            tab.wait_for_timeout(100)
        else:
            with tab.expect_event("framenavigated", lambda frame: "/replay/~" in frame.url):
                tab.mouse.click(50, 50)
    assert "Not in this crawl" in show(tab, server, f"{HOME}live/redirect", framed).content()

    assert (live.connections, len(tab.context.pages)) == (0, 1)
    assert [path for path in server.log if not path.startswith(("/replay/", "/frame?"))] == []
    assert [cookie["name"] for cookie in tab.context.cookies()] == ["token"]


def test_the_same_pages_do_get_out_when_they_are_served_as_they_are(tab, serve):
    live = serve(otherwise=html("Live"), address="127.0.0.2")
    pages = {f"/{name}": page for name, page in clickable(live.url).items() if name not in ("climb", "base")}
    site = serve(
        pages | {"/": loading(live.url), "/opened.svg": Reply(pages["/opened.svg"], content_type="image/svg+xml")}
    )
    tab.context.new_page().goto(site.url)  # It stays open, so that nothing that it asks for is cut off.
    for path in pages:
        tab.goto(site.origin + path)
        with tab.expect_event("framenavigated"):
            tab.mouse.click(50, 50)
    expected = "link button svg set framed opened script fetch import escaped font iframe srcdoc shadow"
    until(lambda: {f"/{name}" for name in expected.split()} <= set(live.asked))


def test_a_rendered_page_is_shown_as_its_scripts_left_it(serve, crawl, out, browser):
    script = "<script>main.innerHTML = `<h1>Made at ${location.hash}.</h1><a href='#/inbox/1'>Inbox</a>`</script>"
    site = serve({"/": f"<main id=main></main>{script}"})
    crawl(site.url, render="always")
    with replaying(out) as server:
        home = server.get(f"/replay/2100/{site.url}").text
        assert "Made at .</h1>" in home
        assert "Made at #/inbox/1." in server.get(home.split('href="')[1].split('"')[0]).text
        assert script in server.get(f"/replay/2100id_/{site.url}").text
