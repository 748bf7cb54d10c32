"""`Referer` is sent as a browser sends it."""

import pytest

import salticid
from salticid.web.referrer_policy import referrer
from tests.conftest import paths
from tests.server import Reply, html, redirect


def referrers(site):
    return {entry.path: entry.headers["Referer"] for entry in site.log if entry.path in site.asked}


@pytest.mark.parametrize(
    ("policy", "sent"),
    [
        ("strict-origin-when-cross-origin", ["https://a.example/p?q", "https://a.example/", None]),
        ("same-origin", ["https://a.example/p?q", None, None]),
        ("origin", ["https://a.example/", "https://a.example/", None]),
        ("unsafe-url", ["https://a.example/p?q", "https://a.example/p?q", None]),
        ("no-referrer", [None, None, None]),
    ],
)
def test_policies(policy, sent):
    targets = "https://a.example/x", "https://b.example/x", "http://a.example/x"
    assert [referrer("https://a.example/p?q#/route", target, policy) for target in targets] == sent


def test_it_names_the_page_across_redirects_on_resuming_and_in_a_refresh(serve, crawl, out):
    def guarded(request):
        return Reply("Rules", 200 if request.headers["Referer"] == site.url + "list?a=1" else 403, {}, "text/plain")

    routes = {"/": redirect("/list?a=1"), "/list?a=1": html("List", "/get"), "/get": redirect("/get2")}
    site = serve(routes | {"/get2": redirect("/rules.txt"), "/rules.txt": guarded})
    crawl(site.url.replace("//", "//me:word@"), max_pages=1)
    assert paths(crawl([], max_pages=None, auth="me:word")) == ["/list?a=1", "/rules.txt"]
    assert salticid.refresh(out, all=True, auth="me:word").checked == 2
    assert referrers(site) == {"/": None, "/list?a=1": None} | dict.fromkeys(
        ("/get", "/get2", "/rules.txt"), site.url + "list?a=1"
    )


def test_another_origin_gets_only_the_origin_even_on_the_way_back(serve, crawl):
    site, other = serve(otherwise=html("Back")), serve(address="127.0.0.2")
    site.routes["/deep/page"], other.routes["/x"] = html("Page", other.url + "x"), redirect(site.url + "back")
    crawl(site.url + "deep/page", scope="any")
    assert referrers(other)["/x"] == referrers(site)["/back"] == site.url


def test_what_pages_and_links_ask_for_also_holds_in_a_later_run(serve, crawl):
    links = '<a href=/quiet rel="noopener noreferrer">q</a><A HREF=/short REFERRERPOLICY=origin>s</A>'
    routes = {
        "/start": html("Start", "/meta", "/header", "/plain") + links,
        "/meta": html("Meta", "/of-meta", head='<meta content="no-referrer" name="referrer">'),
        "/header": Reply(html("Header", "/of-header"), headers={"Referrer-Policy": "no-referrer, strict-origin, x"}),
    }
    site = serve(
        routes, lambda request: html(request.path) if request.path[1] in "qpo" or "short" in request.path else None
    )
    crawl(site.url + "start", max_pages=3, per_host=1)
    crawl([], max_pages=None)
    sent = referrers(site)
    expected = {"/plain": site.url + "start", "/quiet": None, "/short": site.url, "/of-meta": None}
    assert sent == sent | expected | {"/of-header": site.url}


def test_the_users_own_header_wins(serve, crawl):
    site = serve({"/": html("Home", "/a"), "/a": html("A")})
    crawl(site.url, headers={"referer": "https://mine.example/"})
    assert set(referrers(site).values()) == {"https://mine.example/"}
