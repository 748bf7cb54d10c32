"""Importing what other tools write."""

import gzip
import json
import shutil
import subprocess
import zipfile

import pytest

from salticid.store import mementos
from salticid.store.reader import reading
from tests.archives.samples import FORM, Archive, Asked, imported
from tests.archives.test_round_trip import unpacked
from tests.conftest import paths
from tests.server import RAW, Reply, html, prose, redirect
from tests.shared import do_without

URL = "http://a.example/"
PAGE = html("Page", "/other")


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path / "a.warc.gz")


def assert_page_stands(site):
    assert [(page.url, page.title) for page in site.pages()] == [(URL, "Page")]
    assert not [*site.changes(), *site.redirects(), *site.broken()] and site.why(URL).state == "stored"
    with reading(site.path) as reader:
        assert [one.read(reader.manifest.settings).body for one in mementos.of(reader, URL)] == [PAGE.encode()]


@pytest.mark.parametrize("order", ["request first", "response first", "apart", "by place", "by place, response first"])
def test_answers_to_other_methods_never_replace_a_page(archive, out, order):
    answers = [
        ("GET", PAGE, "200 OK"),
        ("POST", html("Thanks"), "200 OK"),
        ("POST", "", "301 Moved"),
        ("HEAD", "", "200 OK"),
        ("OPTIONS", "", "404 Not Found"),
        ("DELETE", html("Gone"), "410 Gone"),
    ]
    for method, body, status in answers:
        response = archive.response(URL, body, status, Location="/other")
        archive.request(Asked(URL, method), None if "place" in order else response)
        if order in ("request first", "by place"):
            archive.records[-2:] = archive.records[-2:][::-1]
    archive.records.sort(key=lambda record: order == "apart" and record.rec_type == "request")
    site = imported(out, archive.write())
    assert_page_stands(site)
    assert len(list(site.fetches())) == len(answers)


def test_nor_does_a_part_a_304_or_a_head_whose_request_is_lost(archive, out):
    archive.response(URL, PAGE)
    archive.response(URL, PAGE[:30], "206 Partial Content", Content_Range=f"bytes 0-29/{len(PAGE)}")
    archive.response(URL, "", "304 Not Modified")
    archive.response(URL, "", Content_Length=str(len(PAGE)))
    site = imported(out, archive.write())
    assert [(page.title, page.truncated) for page in site.pages()] == [("Page", False)] and not list(site.changes())
    assert "only a part" in list(site.fetches())[1].error


def test_a_scripts_fragment_is_a_page_only_where_nothing_else_is(archive, out):
    for url, body, destination in ((URL, "<p>Before", "empty"), (URL, PAGE, "document"), (URL, "<p>After", "empty")):
        archive.request(Asked(url), archive.response(url, body), **{"Sec-Fetch-Dest": destination})
    archive.request(Asked(URL + "a"), archive.response(URL + "a", html("A")), **{"Sec-Fetch-Dest": "empty"})
    site = imported(out, archive.write())
    assert [page.title for page in site.pages()] == ["Page", "A"] and not list(site.changes())


def test_a_range_that_is_the_whole_is_a_page(archive, out):
    archive.response(URL, PAGE, "206 Partial Content", Content_Range=f"bytes 0-{len(PAGE) - 1}/{len(PAGE)}")
    assert [page.title for page in imported(out, archive.write()).pages()] == ["Page"]


def test_a_revisit_of_a_post_is_no_page_either_though_it_waits_for_its_original(archive, out, tmp_path):
    earlier = Archive(tmp_path / "earlier.warc.gz")
    original = earlier.response(URL + "form", html("Thanks"))
    earlier.request(Asked(URL + "form", "POST"), original)
    archive.response(URL, PAGE)
    digest = original.rec_headers["WARC-Payload-Digest"]
    archive.request(Asked(URL, "POST"), archive.add("revisit", URL, http=original.http_headers, Payload_Digest=digest))
    imported(out, archive.write(), problems=[])
    assert_page_stands(site := imported(out, earlier.write()))
    assert len(list(site.fetches())) == 3


def test_what_a_request_may_hold_of_secrets_is_not_imported(archive, out, tmp_path):
    for body in (b"q=spiders", b"user=me&password=hunter2"):
        asked = Asked(URL, "POST", FORM, body)
        archive.request(asked, archive.response(URL, body[:4]), Cookie="id=hunter2", Authorization="hunter2")
    archive.request(Asked(URL), archive.response(URL, PAGE), Cookie="id=hunter2")
    imported(out, archive.write()).export(tmp_path / "a.wacz")
    stored = b"".join(unpacked(tmp_path / "a.wacz").values())
    assert b"q=spiders" in stored and b"hunter2" not in stored


def test_a_package_laid_out_as_browsertrix_does_it(archive, out, tmp_path):
    shell, png = "<title>App</title><div id=root></div><script src=/app.js></script>", b"\x89PNG\r\n\x1a\n"
    archive.response(URL + "start", "", "302 Found", Location="/app")
    archive.response(URL + "app", shell)
    archive.response(URL, PAGE)
    for url, text in ((URL + "app", f"{prose(1)}\n<b> {prose(2)}"), (URL, "Page and its menu " * 100)):
        archive.add("resource", f"urn:text:{url}", text.encode(), content_type="text/plain")
        archive.add(
            "resource", f"urn:pageinfo:{url}", json.dumps({"url": url}).encode(), content_type="application/json"
        )
    main, archive.records = archive.write().read_bytes(), []
    for name in ("view", "thumbnail", "fullPage"):
        archive.add("resource", f"urn:{name}:{URL}start", png + name.encode(), content_type="image/png")
    with zipfile.ZipFile(tmp_path / "b.wacz", "w") as package:
        package.writestr("archive/screenshots-1.warc.gz", archive.write().read_bytes())
        package.writestr("archive/rec-1.warc.gz", main)
        package.writestr("datapackage.json", "{}")
    site = imported(out, tmp_path / "b.wacz")
    app, plain = site.pages()
    assert (app.title, app.text, app.rendered) == ("App", f"{prose(1)}\n\n<b> {prose(2)}", True)
    assert (plain.title, plain.rendered, len(list(site.fetches()))) == ("Page", False, 3)
    with reading(out) as reader:
        version = reader.current_version(app.url)
        assert [reader.screenshot(version, kind).read(0).body for kind in ("view", "thumbnail")] == [
            png + b"view",
            png + b"thumbnail",
        ]


def test_what_wget_writes(serve, out, tmp_path):
    film = bytes(range(256)) * 20_000

    def chunked(body, content_type):
        def route(request):
            pieces = [*(body[start : start + 70_000] for start in range(0, len(body), 70_000)), b""]
            request.wfile.write(
                b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Type: %b\r\n\r\n" % content_type
            )
            request.wfile.writelines(b"%x\r\n%b\r\n" % (len(piece), piece) for piece in pieces)
            return RAW

        return route

    site = serve(
        {
            "/": lambda request: (
                html("Thanks") if request.body else html("Home", "/a", "/old", "/zip", "/lost", "/a.mp4")
            ),
            "/a": chunked(html("A").encode(), b"text/html"),
            "/old": redirect("/new/", 301),
            "/new/": html("New"),
            "/zip": Reply(gzip.compress(html("Zipped").encode()), headers={"Content-Encoding": "gzip"}),
            "/a.mp4": chunked(film, b"video/mp4"),
        }
    )
    wget = [shutil.which("wget") or do_without("needs wget"), "--no-config", "--quiet", "--delete-after", site.url]
    for options in (
        ["--recursive", "--warc-file=first", "--warc-cdx"],
        ["--recursive", "--warc-file=again", "--warc-dedup=first.cdx"],
        ["--post-data=q=1", "--warc-file=post", "--no-warc-compression"],
    ):
        subprocess.run([*wget, "--no-http-keep-alive", *options], cwd=tmp_path, check=False)
    assert b"WARC-Type: revisit" in gzip.decompress((tmp_path / "again.warc.gz").read_bytes())
    folder = imported(out, *sorted(tmp_path.glob("*.warc*")))
    assert paths(folder) == ["/", "/a", "/new/", "/zip"] and folder.verify().ok
    assert sorted(page.title for page in folder.pages()) == ["A", "Home", "New", "Zipped"]
    assert [row.target for row in folder.broken()] == [site.url + "lost"] and not list(folder.changes())
    with reading(out) as reader:
        assert {one.response.read(0).body for one in mementos.of(reader, site.url + "a.mp4")} == {film}
