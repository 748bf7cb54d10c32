"""`--screenshots`: what they show, what they ask of a site, and how they are kept."""

import struct
from datetime import datetime, timedelta
from itertools import pairwise

import pytest
from warcio import ArchiveIterator

import salticid
from benchmarks.chromium import chromiums
from salticid.browser.tab import Tab, TabLost
from tests.conftest import run, start
from tests.server import Reply, html
from tests.waiting import Gate, until

LOOKS = """<link rel="stylesheet" href="/style.css"><img src="/red.svg"><img loading="lazy" src="/green.svg">
    <iframe src="/frame"></iframe><div id="drawn"></div>
    <script>fetch("/size").then((answer) => answer.text()).then((size) => (drawn.style.height = size))</script>"""


def svg(colour):
    shape = f'<svg xmlns="http://www.w3.org/2000/svg" width="99" height="99"><circle r="90" fill="{colour}"/></svg>'
    return Reply(shape, content_type="image/svg+xml")


def css(colour):
    font = "@font-face { font-family: own; src: url(/own.woff) } h1 { font-family: own, monospace }"
    return Reply(
        f"{font} body {{ background: {colour} }} #drawn {{ background: url(/blue.svg) }}", content_type="text/css"
    )


@pytest.fixture
def site(serve):
    routes = {f"/{colour}.svg": svg(colour) for colour in ("red", "green", "blue")}
    routes |= {"/style.css": css("pink"), "/size": Reply("200px", content_type="text/plain"), "/frame": html("Frame")}
    routes["/note.txt"] = Reply("A note, which is no HTML.", content_type="text/plain")
    return serve(routes | {"/": html("Home", "/a", "/note.txt") + LOOKS, "/a": html("A") + LOOKS})


def live(url):
    with chromiums() as (chromium,):
        tab = chromium.new_page(viewport={"width": 1920, "height": 1080})
        tab.goto(url, wait_until="networkidle")
        tab.wait_for_function("drawn.style.height && performance.getEntriesByName(origin + '/blue.svg').length")
        return tab.screenshot()


def jpeg_size(image):
    height, width = struct.unpack_from(">HH", image, image.index(b"\xff\xc0\x00\x11") + 5)
    return width, height


def test_each_version_looks_as_the_live_page_did_and_is_stored_as_browsertrix_would(site, crawl, out):
    folder = crawl(site.url, screenshots=True)
    assert [site.asked.count(path) for path in ("/style.css", "/red.svg", "/green.svg", "/blue.svg", "/own.woff")] == [
        1
    ] * 5
    first = folder.screenshot("/a")
    assert first == live(site.url + "a")
    assert jpeg_size(thumbnail := folder.screenshot("/a", thumbnail=True)) == (640, 360)

    then = next(page.fetched_at for page in folder.pages() if page.url.endswith("/a"))
    site.routes |= {"/a": html("Another") + LOOKS, "/style.css": css("yellow")}
    salticid.refresh(out, all=True)
    assert folder.screenshot("/a") == live(site.url + "a") != first == folder.screenshot("/a", as_of=then)

    found = []
    for path in out.glob("shards/*/*.warc.gz"):
        with path.open("rb") as file:
            resources = (one for one in ArchiveIterator(file, check_digests="raise") if one.rec_type == "resource")
            found += [
                (one.rec_headers["WARC-Target-URI"], one.content_type, one.raw_stream.read()) for one in resources
            ]
    assert (f"urn:view:{site.url}a", "image/png", first) in found
    assert (f"urn:thumbnail:{site.url}a", "image/jpeg", thumbnail) in found
    assert len(found) == 2 * len(["/", "/frame", "/a", "/a again"])
    assert folder.verify().ok and not folder.status().without_screenshot
    with pytest.raises(salticid.Error, match="has no screenshot"):
        folder.screenshot("/note.txt")


def test_images_keep_the_delay_and_the_rules(serve, crawl):
    images = "".join(f'<img src="{path}">' for path in ("/1.svg", "/2.svg", "/3.svg", "/no.svg", "/post?action=delete"))
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /no", "/": html("Home") + images}, svg("red"))
    folder = crawl(site.url, screenshots=True, delay=0.1, learn=False, sitemaps=False)
    assert sorted(site.asked) == ["/", "/1.svg", "/2.svg", "/3.svg"]
    times = [datetime.fromisoformat(one.fetched_at) for one in folder.fetches() if one.url.endswith(".svg")]
    assert all(later - earlier >= timedelta(seconds=0.099) for earlier, later in pairwise(times))


def test_a_finished_crawl_gets_them_from_its_own_assets_and_a_failure_is_told_and_retried(
    site, crawl, out, monkeypatch
):
    async def fail(tab, **how):
        raise TabLost("the tab crashed")

    crawl(site.url, assets=True)
    site.log.clear()
    with monkeypatch.context() as patch:
        patch.setattr(Tab, "screenshot", fail)
        folder = crawl([], screenshots=True)
    assert "Without a screenshot: 3 pages" in run("status", out).stdout
    assert "It has no screenshot: the tab crashed" in folder.why("/a").explanation
    assert crawl([]).status().without_screenshot == 0
    assert not [path for path in site.asked if path.endswith((".svg", ".css"))]
    assert folder.screenshot("/a") == live(site.url + "a")


def test_a_killed_crawl_takes_the_rest(serve, crawl, out):
    gate = Gate(lambda request: svg("red") if request.path.endswith(".svg") else None, after=2)
    pages = {f"/{n}": html(n, *map(str, range(5))) + f'<img src="/{n}.svg">' for n in range(5)}
    site = serve(pages, gate)
    process = start(
        "crawl", site.url + "0", "-o", out, "--screenshots", "--delay", 0, "--per-host", 8, "--timeout", 300
    )
    until(lambda: site.asked)
    until(lambda: (status := salticid.open(out).status()).pages == 5 > status.without_screenshot)
    process.kill()
    process.communicate()
    gate.open()
    assert salticid.open(out).status().without_screenshot
    folder = crawl([])
    assert len({folder.screenshot(path) for path in pages}) == 5 and folder.verify().ok


def test_they_need_a_browser(site, crawl, out):
    with pytest.raises(salticid.Error, match="needs a browser"):
        crawl(site.url, screenshots=True, render="never")
    with pytest.raises(salticid.Error, match="no browser at"):
        crawl(site.url, screenshots=True, browser="/no/such/one")
    assert not out.exists()
