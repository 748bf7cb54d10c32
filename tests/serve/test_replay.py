import gzip
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

import salticid
from salticid.model.units import start_of
from salticid.serve.replay import address, addresses
from salticid.web import urls
from salticid.web.rewriter import Links, Rewriter, rewrite_css
from tests.search.folders import load
from tests.serve.replays import at, record, replaying
from tests.server import Reply, html, redirect

HOME = "http://a.example/"
SVG = '<svg xmlns="http://www.w3.org/2000/svg"/>'
RECORDING = random.Random(0).randbytes(3 << 20)
ODD = HOME + "a%20b/%C3%A9%2F%23%0A|[x];y=1//z?q=%2B+%26&r=http://b.example/?{^}"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    out = tmp_path_factory.mktemp("replay") / "crawl"
    load(
        out,
        *(
            record(HOME, f"<link rel=stylesheet href=s.css><p>In {year}", f"{year}-01-01")
            for year in (2020, 2022, 2024)
        ),
        record(HOME, "Busy", "2023-01-01", 503),
        record(HOME + "s.css", "p{color:red}", "2020-01-02", kind="text/css"),
        record(HOME + "s.css", "p{background:url(i.png)}", "2022-01-01T00:00:05", kind="text/css"),
        record(HOME + "quick", "First", "2020-01-01T00:00:00.25"),
        record(HOME + "quick", "Second", "2020-01-01T00:00:00.75"),
        record(HOME + "old", status=301, Location="/#top"),
        record(HOME + "gone", "Here"),
        record(HOME + "gone", "No more", "2021-01-01", 410),
        record(HOME + "cookie", status=302, Location="/cookie"),
        record(HOME + "cookie", "Let in", "2020-01-01T00:00:01"),
        record(HOME + "sjis", "<meta charset=shift_jis><p>蜘蛛<a href='?q=蜘'>".encode("shift_jis")),
        record(HOME + "l.css", '@charset "koi8-r";p:after{content:"Паук"}'.encode("koi8-r"), kind="text/css"),
        record(HOME + "zipped", gzip.compress(b"<p>Unpacked"), Content_Encoding="gzip"),
        record(HOME + "damaged", b"\x1f\x8b\x08 and no more of it", Content_Encoding="gzip"),
        record(HOME + "deep", "<div>" * 5000),
        record(HOME + "swollen", f"<base href=/{'a' * 100_000}/>" + "<a href=b></a>" * 1000),
        record(HOME + "headers", "<p>", Set_Cookie="a=b", Refresh="0;/x", Link="</x>; rel=preload", Location="/x"),
        record(HOME + "feed.xml", "<?xml-stylesheet href='x.xsl'?><a/>", kind="application/xml"),
        record(HOME + "i.svg", SVG, kind="image/svg+xml"),
        record(HOME + "a.zip", b"PK\0\0", kind="application/zip"),
        record(ODD, "Odd"),
        record(HOME + "i.png", "A picture", kind="image/png"),
        record(HOME + "i.png", "Gone", "2021-06-02", 404),
        record(HOME + "short.webm", RECORDING[:1000], kind="video/webm"),
        record(HOME + "long.webm", RECORDING, kind="video/webm"),
    )
    with replaying(out) as server:
        yield server


def shown(server, path, when="2020-01-01", **headers):
    return server.get(address(path if "://" in path else HOME + path, at(when)), **headers)


def links(text):
    """The target and the attributes of each link, by each of its relations."""
    found = {}
    for target, rest in re.findall(r'<([^>]*)>((?:; \w+="[^"]*")+)', text):
        attributes = dict(re.findall(r'(\w+)="([^"]*)"', rest))
        for relation in attributes["rel"].split():
            found.setdefault(relation, []).append(attributes | {"target": target})
    return found


class TestPages:
    @pytest.mark.parametrize(
        ("when", "year", "style"), [("1999", 2020, "red"), ("202110", 2022, "i.png"), ("2030", 2024, "i.png")]
    )
    def test_the_page_is_the_nearest_in_time_and_has_the_assets_of_its_own(self, server, when, year, style):
        page = server.get(f"/replay/{when}/{HOME}")
        assert f"In {year}" in page.text
        sheet = server.get(re.search('href="(.*?)"', page.text)[1], cookie="")
        assert style in sheet.text and sheet.headers["Content-Type"] == "text/css; charset=utf-8"

    def test_what_a_sheet_imports_goes_with_the_page_and_not_with_the_sheet(self, serve, crawl, out):
        def sheet(text):
            return Reply(text, content_type="text/css")

        site = serve({"/": html("Home", head="<link rel=stylesheet href=a.css>"), "/a.css": sheet("@import 'b.css';")})
        site.routes |= {"/b.css": redirect("/in/b.css"), "/in/b.css": sheet("old{}")}
        crawl(site.url, assets=True)
        site.routes["/in/b.css"] = sheet("new{}")
        salticid.refresh(out, all=True)
        with replaying(out) as server:
            shown = []
            for memento in links(server.get(f"/replay/timemap/{site.url}").text)["memento"]:
                outer = server.get(re.search('href="(.*?)"', server.get(memento["target"]).text)[1])
                shown.append(server.get(outer.text.split('"')[1]).text)
        assert shown == ["old{}", "new{}"]

    def test_an_asset_asked_for_at_a_pages_time_is_the_one_of_that_time(self, server):
        assert "red" in shown(server, "s.css", "2021-12-01").text
        assert shown(server, "i.png", "2021-06-01").body == b"A picture"
        assert shown(server, "i.png", "2021-06-02").status == 404

    @pytest.mark.parametrize("name", ["short.webm", "long.webm"])
    def test_ranges(self, server, name):
        whole = RECORDING[: 1000 if name == "short.webm" else None]
        middle, size = len(whole) // 2, len(whole)
        parts = {"0-": (0, size), f"{middle}-{middle + 9}": (middle, middle + 10), "-7": (size - 7, size)}
        for wanted, (start, stop) in (parts | {f"5-{size * 2}": (5, size)}).items():
            part = shown(server, name, Range=f"bytes={wanted}")
            assert (part.status, part.headers["Content-Range"]) == (206, f"bytes {start}-{stop - 1}/{size}")
            assert part.body == whole[start:stop] and part.headers["Content-Type"] == "video/webm"
        assert shown(server, name, Range=f"bytes={size}-").status == 416
        assert shown(server, name, Range="bytes=9-1").body == shown(server, name).body == whole
        head = shown(server, name, method="HEAD")
        assert (head.headers["Content-Length"], head.headers["Accept-Ranges"]) == (str(size), "bytes")
        assert "<video" in shown(server, name, Accept="text/html").text

    def test_versions_within_one_second_are_told_apart(self, server):
        assert "First" in shown(server, "quick", "2020-01-01T00:00:00.25", follow=False).text
        assert "Second" in shown(server, "quick", "2020-01-01T00:00:00.75", follow=False).text

    def test_redirects_and_removals_keep_their_status(self, server):
        moved = shown(server, "old")
        assert (moved.status, moved.headers["Location"]) == (301, f"/replay/20200101000000/{HOME}")
        assert [shown(server, "gone", when).status for when in ("2020-01-01", "2022-01-01")] == [200, 410]
        assert "Let in" in shown(server, "cookie").text

    def test_encodings(self, server):
        page = shown(server, "sjis").text
        assert "蜘蛛" in page and "sjis?q=%92w" in page and "shift_jis" not in page
        assert "Паук" in shown(server, "l.css").text and "Unpacked" in shown(server, "zipped").text

    @pytest.mark.parametrize("path", ["damaged", "deep", "swollen"])
    def test_what_cannot_be_read_is_offered_as_it_came(self, server, path):
        page = shown(server, path).text
        assert "cannot be shown" in page
        assert server.get(re.search('href="(.*?)"', page)[1]).headers["Content-Disposition"] == "attachment"

    def test_no_stored_header_is_sent_on(self, server):
        assert not {"Set-Cookie", "Refresh", "Location"} & set((page := shown(server, "headers")).headers)
        assert "preload" not in page.headers["Link"]

    def test_other_types_never_become_documents(self, server):
        assert shown(server, "feed.xml").headers["Content-Type"] == "text/plain; charset=utf-8"
        image = shown(server, "i.svg")
        assert (image.text, image.headers["Content-Disposition"]) == (SVG, "attachment")
        assert "<img" in shown(server, "i.svg", Accept="text/html").text
        assert "application/zip, 4 bytes" in shown(server, "a.zip", Accept="text/html").text
        raw = server.get(f"/replay/2020id_/{HOME}")
        assert (raw.text, raw.headers["Content-Disposition"]) == (
            "<link rel=stylesheet href=s.css><p>In 2020",
            "attachment",
        )

    @pytest.mark.parametrize(
        "written", [ODD, ODD.replace("//", "/", 1), ODD.removeprefix("http://").replace("a.example", "a.example:80")]
    )
    def test_an_odd_address(self, server, written):
        assert "Odd" in server.get(f"/replay/2020/{written}").text

    @pytest.mark.parametrize(
        ("path", "status"),
        [
            (f"2020/{HOME}<script>", 404),
            ("2020/file:///x", 404),
            ("2020/%ff%00", 404),
            (f"202013/{HOME}", 400),
            (f"0000/{HOME}", 400),
        ],
    )
    def test_what_is_not_there(self, server, path, status):
        page = server.get(f"/replay/{path}")
        assert page.status == status and "<script" not in page.text
        assert page.headers["Content-Security-Policy"].startswith("sandbox")

    def test_an_empty_folder(self, out):
        with replaying(out) as server:
            assert shown(server, "").status == 404

    def test_a_revisit_record_stands_for_the_response_that_it_repeats(self, serve, crawl, out):
        def sheet(request):
            return (
                Reply("", 304) if request.headers["If-None-Match"] else Reply("p{}", 200, {"ETag": '"1"'}, "text/css")
            )

        site = serve({"/": html("Home", head="<link rel=stylesheet href=s.css>"), "/s.css": sheet})
        crawl(site.url, assets=True)
        salticid.refresh(out, all=True)
        with replaying(out) as server:
            for path, content in {"": "Home", "s.css": "p{}"}.items():
                listed = links(server.get(f"/replay/timemap/{site.url}{path}").text)["memento"]
                pages = [server.get(link["target"], follow=False) for link in listed]
                assert [(page.status, content in page.text) for page in pages] == [(200, True)] * 2


class TestTheKey:
    def test_it_opens_replay_without_the_token_and_a_wrong_one_does_not(self, server):
        assert shown(server, "", cookie="").status == 401
        page = shown(server, "")
        keyed = re.search('href="(.*?)"', page.text)[1]
        assert server.get(keyed, cookie="").headers["Access-Control-Allow-Origin"] == "*"
        assert "Access-Control-Allow-Origin" not in page.headers

        key = keyed.split("/")[2]
        stale = server.get(keyed.replace(key, "~%C3%A9"), cookie="", follow=False)
        assert stale.headers["Location"] == keyed.replace(f"{key}/", "") and key[1:] not in str(stale.headers)
        assert server.get(stale.headers["Location"], cookie="").status == 401


class TestMemento:
    @pytest.mark.parametrize(
        ("wanted", "year"),
        [(None, 2024), ("Thu, 31 May 2007 20:35:00 GMT", 2020), ("Sat, 31 Dec 2022 00:00:00 GMT", 2022)],
    )
    def test_the_timegate(self, server, wanted, year):
        gate = server.get(f"/replay/timegate/{HOME}", follow=False, **{"Accept_Datetime": wanted} if wanted else {})
        assert (gate.status, gate.headers["Vary"], gate.headers["Memento-Datetime"]) == (302, "accept-datetime", None)
        assert gate.headers["Location"] == f"{server.origin}/replay/{year}0101000000/{HOME}"
        assert [link["target"] for link in links(gate.headers["Link"])["original"]] == [HOME]

    @pytest.mark.parametrize(
        "wanted", ["2020-01-01", "Thu, 31 May 2007 20:35:00 +0100", "Thu, 41 May 2007 20:35:00 GMT", ""]
    )
    def test_a_malformed_date(self, server, wanted):
        assert server.get(f"/replay/timegate/{HOME}", Accept_Datetime=wanted).status == 400

    def test_a_memento_names_its_time_and_its_neighbours(self, server):
        page = shown(server, "", "2022-01-01", method="HEAD", Accept_Datetime="Thu, 31 May 2007 20:35:00 GMT")
        assert page.headers["Memento-Datetime"] == "Sat, 01 Jan 2022 00:00:00 GMT"
        found = links(page.headers["Link"])
        assert [found[name][0]["datetime"][12:16] for name in ("first", "prev", "next", "last")] == [
            "2020",
            "2020",
            "2024",
            "2024",
        ]
        assert found["timegate"][0]["target"] == f"{server.origin}/replay/timegate/{HOME}"

    def test_the_timemap(self, server):
        listing = server.get(links(shown(server, "").headers["Link"])["timemap"][0]["target"])
        assert listing.headers["Content-Type"] == "application/link-format"
        found = links(listing.text)
        dates = [server.get(link["target"], follow=False).headers["Memento-Datetime"] for link in found["memento"]]
        assert dates == [link["datetime"] for link in found["memento"]] and len(dates) == 3
        assert (found["self"][0]["from"], found["self"][0]["until"]) == (dates[0], dates[-1])
        assert found["original"][0]["target"] == HOME


LINKS = Links(urls.resolver(HOME), lambda url, use: "/R/" + url.removeprefix(HOME))
REWRITER = Rewriter(LINKS, 100)


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("a{b:URL( x.png )}", 'a{b:url("/R/x.png")}'),
        ("@import 'x.css' print;@import url(\"y.css\");", '@import "/R/x.css" print;@import url("/R/y.css");'),
        (r"\75rl(x) @\69mport 'y'", 'url("/R/x") @import "/R/y"'),
        (r"url(\78 \)y.png) url('a\'b')", 'url("/R/x)y.png") url("/R/a\'b")'),
        (
            "image-set('a' 1x, url(b) type('c'), 'd' 2x) 'e'",
            'image-set("/R/a" 1x, url("/R/b") type(\'c\'), "/R/d" 2x) \'e\'',
        ),
        (
            "url(#f) url(f.svg#g) url(data:a,b) url() url(ftp://x)",
            'url("#f") url("/R/f.svg#g") url("data:a,b") url("") url("")',
        ),
        *((same, same) for same in ["/* url(x) */", "a{content:'url(x)'}", "@namespace url(http://x/);", r".a\'b{}"]),
    ],
)
def test_styles(css, expected):
    assert rewrite_css(css, LINKS) == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<img srcset='a,b.png 1x,c.png, d.png 2x'>", '<img srcset="/R/a,b.png 1x, /R/c.png, /R/d.png 2x">'),
        ("<img src='data:,' data-src=real.png>", '<img src="/R/real.png" data-src="real.png">'),
        ("<img data-lazy-src=a.png><noscript><img src=a.png></noscript>", '<img data-lazy-src="a.png" src="/R/a.png">'),
        ("<img src=a.png data-zoom-src=b.png>", '<img src="/R/a.png" data-zoom-src="b.png">'),
        ("<p data-bg=a.png>", '<p data-bg="a.png" style="background-image:url(&quot;/R/a.png&quot;);"></p>'),
        ("<noscript><a href=mailto:a@b>1</a></noscript>", '<a href="mailto:a@b">1</a>'),
        ("<link rel=preload as=style href=s onload=on()>", '<link rel="stylesheet" as="style" href="/R/s">'),
        ("<a href=x#y target=_top>1</a><a href=#y>2</a>", '<a href="/R/x#y">1</a><a href="#y">2</a>'),
        ("<a href='javascript:x'>1</a><a href='data:,'>2</a>", "<a>1</a><a>2</a>"),
        ("<pre>\n\na &lt; b</pre><xmp><b></xmp>", "<pre>\n\na &lt; b</pre><pre>&lt;b&gt;</pre>"),
        ("<object data=x.svg>Else</object><embed src=y>", '<img src="/R/x.svg"><iframe src="/R/y"></iframe>'),
    ],
)
def test_markup(markup, expected):
    assert REWRITER.document(b"<body>" + markup.encode()) == f"<html><head></head><body>{expected}</body></html>"


def test_the_doctype_is_kept():
    doctype = '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN">'
    assert REWRITER.document(f"<!-- a -->\n{doctype}<p>".encode()).startswith(doctype + "<html>")


PIECES = (
    "<svg>|</svg>|<math>|<mtext>|<mglyph>|<table>|<form>|</form>|<style>|</style>|<noscript>|</noscript>"
    "|<title>|</title>|<textarea>|<select>|<template>|<xmp>|<iframe>|</iframe>|<foreignObject>|<!--|-->|<![CDATA[|]]>"
    "|<p title='|'>|</p>|&lt;"
    "|<a href=//live/>|<meta http-equiv=refresh>|<link rel=preconnect href=//live/>|<frameset>|<plaintext>|<listing>"
).split("|")


@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_however_the_result_is_parsed_it_leads_only_to_replay(pieces):
    result = REWRITER.document("".join(pieces).encode())
    for start in re.finditer("<", result):
        for node in LexborHTMLParser(result[start.start() :]).css("[href], [http-equiv], link"):
            assert node.tag == "a" and node.attributes["href"].startswith("/R/")


@given(st.lists(st.sampled_from(["..", "/", "\\", "%2e", "#/", "#!", "?", "%23", "a", "@", "\t"]), max_size=12))
def test_an_address_stays_within_replay_and_is_read_back(pieces):
    if url := urls.resolve("".join(pieces), HOME):
        asked = urls.resolve(address(url, start_of("2020")), "http://server/")
        assert asked.startswith("http://server/replay/20200101000000/")
        assert url in addresses.urls_in(asked.split("/", 5)[5]) or urls.hostname(url).strip(".") == ""
