"""Broken, hostile and unusual responses: each costs at most one page."""

import gzip
import ssl
import time
import zlib

import brotli
import pytest
import trustme

import salticid
from tests.conftest import paths, run
from tests.server import RAW, Reply, html, in_turn, prose


def raw(answer=b""):
    def route(request):
        request.wfile.write(answer)
        return RAW

    return route


@pytest.fixture
def site_with(serve):
    """A home page that links to `/odd` and `/fine`."""
    return lambda odd: serve(
        {"/": html("Home", "/odd", "/fine"), "/odd": odd, "/fine": html("Fine"), "/behind": html("Behind")}
    )


PAGE = html("Odd", "/behind", text="Grüße").encode()
LONG = PAGE + prose(0, 2000).encode()
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


@pytest.mark.parametrize(
    "odd",
    [
        Reply(zlib.compress(PAGE, wbits=-15), headers={"Content-Encoding": "deflate"}),
        Reply(zlib.compress(gzip.compress(PAGE)), headers={"Content-Encoding": "gzip", "content-encoding": "deflate"}),
        Reply(brotli.compress(PAGE), headers={"Content-Encoding": "br"}),
        Reply(PAGE.decode().encode("latin-1"), content_type="text/html; charset=iso-8859-1"),
        Reply(PAGE, content_type=None),
        Reply(PAGE, 206, {"Content-Range": f"bytes 0-{len(PAGE) - 1}/{len(PAGE)}"}),
        Reply(PAGE, headers={"X-Long": "a" * 20_000, "X-Bytes": "\xff"}),
        raw(HEAD + b"\r\n" + PAGE),
        raw(b"HTTP/1.1 103 Early Hints\r\n\r\n" + HEAD + b"\r\n" + PAGE),
        raw(b"HTTP/1.1 103 Early Hints\r\nLink: </s.css>\r\n\r\n" + HEAD + b"no colon\r\n\r\n" + PAGE),
        raw(b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103\r\nno colon\r\n\r\n" + HEAD + b"\r\n" + PAGE),
        raw(HEAD + b"Content-Length: %d\r\n" % len(PAGE) * 2 + b"\r\n" + PAGE),
        raw(HEAD + "“Name”: value\r\nno colon\r\n\r\n".encode() + PAGE),
        raw(HEAD + b"Content-Length: %d\r\n\r\n%b<!-- cached -->" % (len(PAGE), PAGE)),
        raw(HEAD + b"Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(PAGE), PAGE)),
        raw(b"HTTP/1.0 200\nContent-Type: text/html\n\n" + PAGE),
    ],
)
def test_text_and_links_come_out(site_with, crawl, odd):
    pages = {page.title: page for page in crawl(site_with(odd).url).pages()}
    assert pages.keys() == {"Home", "Odd", "Fine", "Behind"}
    assert "Grüße" in pages["Odd"].text


@pytest.mark.parametrize(
    "odd",
    [
        raw(HEAD + b"Content-Length: 5000\r\n\r\n" + PAGE),
        raw(HEAD + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n" % (len(PAGE), PAGE)),
        raw(HEAD + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(LONG)[:-500]),
        Reply(brotli.compress(LONG)[:-500], headers={"Content-Encoding": "br"}),
        Reply(PAGE, 206, {"Content-Range": f"bytes 0-{len(PAGE) - 1}/5000"}),
        Reply(PAGE, 206),
    ],
)
def test_a_cut_body_is_retried_then_kept_and_marked(site_with, crawl, out, odd):
    site = site_with(odd)
    folder = crawl(site.url, retries=1)
    assert site.asked.count("/odd") == 2 and "/behind" in site.asked
    assert [page.title for page in folder.pages() if page.truncated] == ["Odd"]
    assert gzip.decompress(next(out.rglob("*.warc.gz")).read_bytes()).count(b"WARC-Truncated: disconnect") == 1


def test_a_body_that_was_cut_once_is_stored_whole(site_with, crawl):
    replies = (Reply(gzip.compress(LONG)[:end], headers={"Content-Encoding": "gzip"}) for end in (20, None))
    site = site_with(in_turn(*replies))
    assert not any(page.truncated for page in crawl(site.url).pages()) and "/behind" in site.asked


def test_a_robots_file_whose_compression_has_no_end_forbids_only_what_it_says(site_with, crawl):
    site = site_with(PAGE)
    rules = gzip.compress(b"User-agent: *\nDisallow: /odd\n")[:-8]
    site.routes["/robots.txt"] = Reply(rules, headers={"Content-Encoding": "gzip"}, content_type="text/plain")
    assert paths(crawl(site.url)) == ["/", "/fine"]


def test_a_sitemap_that_has_lost_entries_says_so(serve, out):
    listing = "<urlset><url><loc>/a&#11;</loc></url><url><loc>/b</loc></url><url><loc>/c"
    site = serve({"/": html("Home"), "/a": html("A"), "/b": html("B"), "/sitemap.xml": listing})
    said = "its XML breaks off, so entries may be lost; 2 could be read"
    assert f"/sitemap.xml: {said}" in run("crawl", site.url, "-o", out, "--delay", 0).stderr
    assert paths(folder := salticid.open(out)) == ["/", "/a", "/b"]
    assert said in folder.why("/sitemap.xml").explanation


def endless(request):
    request.wfile.write(HEAD + b"\r\n")
    while True:
        request.wfile.write(b"a" * 65536)


@pytest.mark.parametrize(
    ("odd", "options", "reason"),
    [
        (endless, {"max_size": "1MB"}, "too-large"),
        (raw(HEAD + b"Content-Length: 99999999999\r\n\r\n"), {}, "too-large"),
        (
            Reply(gzip.compress(bytes(1 << 20)) * 1024, headers={"Content-Encoding": "gzip"}),
            {},
            "too-large-decompressed",
        ),
        (Reply(b"\0\1\2", headers={"Content-Encoding": "gzip"}), {}, "bad-compression"),
        ("<div>" * 200_000, {}, "too-nested"),
        (raw(b"SSH-2.0-OpenSSH\r\n\r\n"), {"retries": 0}, "bad-response"),
        (raw(), {"retries": 0}, "disconnect"),
        (Reply("", 401), {}, "login"),
        ("<title>Sign in</title><input type=password>", {}, "login"),
        (Reply("<title>Just a moment...</title><script></script>", 503), {}, "challenge"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_refusal_is_recorded_and_the_crawl_goes_on(site_with, crawl, odd, options, reason):
    site = site_with(odd)
    folder = crawl(site.url, **options)
    assert paths(folder) == ["/", "/fine"] and site.asked.count("/odd") == 1
    assert folder.why(site.url + "odd").reason == reason
    assert [fetch.url for fetch in folder.fetches() if fetch.error and "/odd" in fetch.url] == [site.url + "odd"]
    assert folder.verify().ok


def test_a_response_that_trickles_for_ever_times_out(site_with, crawl):
    def trickle(request):
        request.wfile.write(HEAD + b"\r\n")
        while True:
            request.wfile.write(b"a")
            time.sleep(0.01)

    site = site_with(trickle)
    crawl(site.url, exclude="/odd", ignore_robots=True)  # Nothing else has to come within the short time.
    folder = crawl([], exclude=None, timeout=0.2, retries=0)
    assert paths(folder) == ["/", "/fine"] and folder.why("/odd").reason == "timeout"


def test_raised_limits_take_up_what_they_had_refused(serve, crawl):
    long = "/" + "x" * 300
    routes = {path: html(path) for path in (long, "/last")} | {"/big": html("Big", text=prose(1, 2000))}
    site = serve(routes | {"/": html("Home", "/big", long, "/last")})
    folder = crawl(site.url, max_size=5000, max_url_length=200, max_links=2)
    assert paths(folder) == ["/"]
    (cut,) = (fetch.url for fetch in folder.fetches() if "the first 2 are followed" in (fetch.error or ""))
    assert folder.why(cut).remedy == "raise `max_links`"
    assert len(paths(crawl([], max_size=None, max_url_length=None, max_links=None))) == 4


def test_passing_failures_are_retried_a_few_times_and_again_in_the_next_run(site_with, crawl):
    site = site_with(in_turn(*[Reply("", 502)] * 3, PAGE))
    assert crawl(site.url, retries=1).status().failed == 1
    assert site.asked.count("/odd") == 2
    assert crawl(site.url).status().failed == 0
    assert "/behind" in site.asked


def test_plain_text_and_damaged_documents_are_pages(serve, crawl):
    notes = Reply("Zażółć\n\n* not a list".encode("utf-16"), content_type="text/plain")
    site = serve({"/": html("Home", "/notes", "/bad.pdf"), "/notes": notes, "/bad.pdf": b"%PDF-1.4 and no more"})
    pages = {page.content_type: page for page in crawl(site.url).pages()}
    assert pages["text/plain"].text == "Zażółć\n\n* not a list"
    assert pages["application/pdf"].text == "" and pages["application/pdf"].error


def test_bandwidth_is_capped(serve, crawl):
    site = serve({"/": html("Home", *range(6))} | {f"/{n}": html(n, text=prose(n, 8000)) for n in range(6)})
    crawl(site.url, max_bandwidth="200kB", per_host=1, sitemaps=False)
    size = sum(len(site.routes[f"/{n}"]) for n in range(5))
    assert site.log[-1].time - site.log[0].time >= size / 200_000 - 0.2


class TestTls:
    @pytest.fixture
    def authority(self):
        return trustme.CA()

    @pytest.fixture
    def site(self, serve, authority):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        sloppy = raw(b"HTTP/1.1 404 No\r\nno colon\r\n\r\n")
        return serve({"/": html("Home"), "/robots.txt": sloppy}, tls=context)

    def test_an_unknown_issuer_is_refused_unless_the_user_says_otherwise(self, site, crawl):
        with pytest.raises(salticid.Error, match=r"certificate .* is not trusted.*verify_tls=False"):
            crawl(site.url)
        assert site.log == []
        assert paths(crawl(site.url, verify_tls=False)) == ["/"]

    def test_a_trusted_issuer(self, site, authority, out, monkeypatch):
        with authority.cert_pem.tempfile() as file:
            monkeypatch.setenv("SSL_CERT_FILE", file)
            assert run("crawl", site.url, "-o", out, "--delay", 0).returncode == 0
