import gzip
import json
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from salticid.errors import FetchError
from salticid.web import sitemaps, urls
from tests.shared import shared

BASE = "http://127.0.0.1:8097/"


def read(body, limit=1 << 20):
    return [entry.url for entry in sitemaps.parse(body, BASE, limit)]


def sitemap(*locations):
    return ("<urlset>" + "".join(f"<url><loc>{location}</loc></url>" for location in locations) + "</urlset>").encode()


def test_every_file_of_the_public_set_has_entries():
    folder = shared("data/sitemaps")
    files = [file for file in folder.rglob("*") if file.is_file() and file.name not in ("LICENSE", "SOURCE.md")]
    counts = {file.name: len(read(file.read_bytes())) for file in files}
    assert len(counts) == 19
    assert [name for name, count in counts.items() if not count] == []
    known = {
        "sitemap.ns.xml": 2,
        "sitemap.badns.xml": 2,
        "sitemap.index.xml": 15,
        "xmlSitemap.gz": 5,
        "sitemap.txt": 2,
        "sitemap-with-bom.txt": 2,
    }
    assert {name: counts[name] for name in known} == known
    assert [count for name, count in counts.items() if "hebdenbridge" in name] == [74]


def test_the_entry_links_of_the_public_feeds():
    folder = shared("data/feeds")
    checked = 0
    for case in map(json.loads, (folder / "cases.jsonl").read_text().splitlines()):
        for check in case["checks"]:
            if (
                check["path"] == ["entries", 0, "link"]
                and "content_location" not in case["file"]
                and (url := urls.resolve(check["equals"]))
            ):
                assert read((folder / case["file"]).read_bytes())[:1] == [url], case["file"]
                checked += 1
    assert checked == 14


@pytest.mark.parametrize(
    "body",
    [
        b'<s:urlset xmlns:s="x"><s:url><s:loc>http://a.example/?x=1&amp;y=2</s:loc></s:url></s:urlset>',
        b"\n\n<?xml version='1.0'?>" + sitemap("\n http://a.example/?x=1&y=2 "),
        sitemap("<![CDATA[http://a.example/?x=1&y=2]]>"),
        sitemap("http://a.example/?x=1&amp;y=2", "http://a.example/cut")[:-30],
        sitemap("http://a.example/?x=1&amp;y=2").decode().encode("utf-16"),
        gzip.compress(b"# mine\r\nhttp://a.example/?x=1&y=2\r\n"),
        b"<rss><channel><item><title>&nbsp;\x01</title><link>http://a.example/?x=1&y=2</link></item></channel></rss>",
    ],
)
def test_listings_as_sites_really_write_them(body):
    assert read(body) == ["http://a.example/?x=1&y=2"]


ENTRY = "<url><loc>/{}</loc><lastmod>2024</lastmod></url>"
ITEM = "<item><title>News</title><link>/{}</link></item>"


@pytest.mark.parametrize(
    ("entry", "old", "new", "is_doubtful"),
    [
        *((ENTRY, "2024", slip, False) for slip in ("&#11;", "&#x0;", "&#xD800;", "&#99999999999;", "\x0b", "\uffff")),
        *(
            (ITEM, "News", slip, False)
            for slip in ("R&D", "1 < 2", "]]>", "&#;", "<?xml version='1.0'?>", "<a b=c></a>")
        ),
        (ITEM, "News", "<br>" * 200, True),
        (ITEM, "</title>", "", True),
        (ITEM, "</item>", "", True),
        (ITEM, "</item>", "<p><![CDATA[ open</item>", True),
        *((ENTRY, tag, "", True) for tag in ("<url>", "</url>", "</loc>", "</lastmod>")),
        (ENTRY, "<lastmod>2024</lastmod></url>", "</b></url>", True),
    ],
)
def test_damage_in_the_middle_costs_no_entry(entry, old, new, is_doubtful):
    entries = "".join((entry.replace(old, new) if n == 2 else entry).format(n) for n in range(10))
    body = f"<urlset>{entries}</urlset>" if entry is ENTRY else f"<rss><channel>{entries}</channel></rss>"
    found = sitemaps.parse(body.encode(), BASE, 1 << 20, warn=(warnings := []).append)
    assert [one.url for one in found] == [f"{BASE}{n}" for n in range(10)] and bool(warnings) == is_doubtful


@given(st.integers(8, 480), st.integers(1, 40), st.sampled_from([ENTRY, ITEM]))
def test_a_hole_costs_only_the_entries_that_it_touches_and_is_told(start, length, entry):
    whole = "<urlset>" + "".join(map(entry.format, range(12))) + "</urlset>"
    body = (whole[:start] + "\0" * 16 + whole[start + length :]).encode()
    entries = sitemaps.parse(body, BASE, 1 << 20, warn=(warnings := []).append)
    found = {one.url for one in entries}
    assert warnings and found >= {f"{BASE}{n}" for n in range(12) if entry.format(n).encode() in body}


@pytest.mark.parametrize(
    "body",
    [
        sitemap("/a", "/b")[:-12],
        sitemap("/a", "mailto:b"),
        gzip.compress("".join(f"{BASE}{n}\n" for n in range(500)).encode())[:-100],
    ],
)
def test_lost_entries_are_told(body):
    assert sitemaps.parse(body, BASE, 1 << 20, warn=(warnings := []).append) and warnings


def test_entities_are_not_expanded():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    assert read(f'<!DOCTYPE urlset [<!ENTITY e0 "x">{entities}]>'.encode() + sitemap("/&e12;")) == [BASE + "&e12;"]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"<html><p>Not found", "bad-sitemap"),
        (b"Not found", "bad-sitemap"),
        (gzip.compress(bytes(1 << 21)), "too-large-decompressed"),
    ],
)
def test_refusals(body, reason):
    with pytest.raises(FetchError) as refusal:
        read(body)
    assert refusal.value.reason == reason


@given(st.lists(st.text("ab&<>'é?=", max_size=8), max_size=5))
def test_a_written_sitemap_reads_back(paths):
    locations = [BASE + path for path in paths]
    assert read(sitemap(*map(escape, locations))) == [urls.resolve(location) for location in locations]


@given(
    st.lists(
        st.sampled_from(
            [
                b"<urlset>",
                b"<url>",
                b"<loc>",
                b"</loc>",
                b"</url>",
                b"&",
                b"\xff",
                b"\0",
                b"<![CDATA[",
                b"/a",
                b"\x1f\x8b",
            ]
        )
    )
)
def test_any_bytes_are_read_or_refused(pieces):
    try:
        assert all(urls.resolve(url) == url for url in read(b"".join(pieces)))
    except FetchError as refusal:
        assert refusal.detail
