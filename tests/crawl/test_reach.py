"""What a crawl fetches, and what it leaves."""

import gzip
from collections import Counter

import pytest

import salticid
from tests.conftest import paths
from tests.extract.documents import files
from tests.server import Reply, html, in_turn, redirect, tree


def test_each_page_is_asked_for_once_over_kept_connections(serve, crawl):
    site = serve(otherwise=tree(60))
    folder = crawl(site.url)
    assert len(site.asked) == len(set(site.asked)) == 60
    assert len({entry.port for entry in site.log}) <= 2
    assert {entry.headers["User-Agent"].split("/")[0] for entry in site.log} == {"Salticid"}
    status = folder.status()
    assert (status.pages, status.queued, status.failed, status.stop_reason) == (60, 0, 0, "done")
    assert status.requests == len(site.log) == len(list(folder.fetches()))
    assert {page.depth for page in folder.pages() if page.url.endswith(("/p/6", "/p/30"))} == {2}


@pytest.mark.parametrize("limit", [1, 10])
def test_the_page_limit_is_exact(serve, crawl, limit):
    site = serve(otherwise=tree(101, fan=100))
    status = crawl(site.url, max_pages=limit, per_host=16).status()
    assert (len(site.asked), status.pages, status.stop_reason) == (limit, limit, "max-pages")


def test_errors_and_redirects_do_not_count_and_a_raised_limit_extends(serve, crawl):
    site = serve({"/": html("Home", "/gone", "/moved", "/p/1", "/p/2"), "/moved": redirect("/p/3")}, tree(30))
    assert crawl(site.url, max_pages=3).status().pages == 3
    assert crawl(site.url).status().pages == 3
    assert crawl([], max_pages=12).status().pages == 12
    assert crawl(site.url, max_pages=None).status().stop_reason == "done"
    assert max(Counter(site.asked).values()) == 1


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("breadth", ["/", "/p/1", "/p/2", "/p/3", "/p/4", "/p/5", "/p/6"]),
        ("depth", ["/", "/p/1", "/p/3", "/p/4", "/p/2", "/p/5", "/p/6"]),
    ],
)
def test_order(serve, crawl, order, expected):
    site = serve(otherwise=tree(7, fan=2))
    crawl(site.url, order=order, per_host=1)
    assert site.asked == expected


def test_depth_is_the_shortest_way_whatever_the_order(serve, crawl):
    links = {"/": ["/a", "/b"], "/a": ["/c"], "/c": ["/d"], "/b": ["/d"], "/d": ["/e"], "/e": ["/f"], "/f": []}
    site = serve({path: html(path, *targets) for path, targets in links.items()})
    folder = crawl(site.url, order="depth", max_depth=3, per_host=1)
    assert {page.title: page.depth for page in folder.pages()} == {"/": 0, "/a": 1, "/b": 1, "/c": 2, "/d": 2, "/e": 3}
    assert folder.why(site.url + "f").reason == "depth"
    assert "/f" in paths(crawl(site.url, max_depth=4))


def test_a_wider_scope_takes_up_what_was_skipped(serve, crawl):
    other = serve({"/": html("Other")}, address="127.0.0.2")
    home = html("News", "/news/1", "/newsletter", other.url)
    site = serve({"/news/": home, "/news/1": html("One"), "/newsletter": html("Letter")})
    assert paths(crawl(site.url + "news/")) == ["/news/", "/news/1"]
    assert "/newsletter" in paths(crawl([], scope="host"))
    assert other.log == []
    assert crawl([], scope="any").status().pages == 4
    assert site.asked == ["/news/", "/news/1", "/newsletter"]


def test_a_new_seed_extends_even_if_it_had_been_skipped(serve, crawl):
    site = serve({"/a/": html("A", "/b/", "/b/2"), "/b/": html("B", "1"), "/b/1": html("B1"), "/b/2": html("B2")})
    crawl(site.url + "a/")
    assert paths(crawl(site.url + "b/")) == ["/a/", "/b/", "/b/1", "/b/2"]


def test_the_scope_follows_the_seed_through_its_redirects(serve, crawl):
    routes = {"/docs": redirect("/docs/"), "/docs/": html("Docs", "a", "private", "/blog"), "/docs/a": html("A")}
    twin = serve(routes | {"/robots.txt": "User-agent: *\nDisallow: /docs/private"}, address="127.0.0.2")
    site = serve({"/": redirect(twin.url + "docs", 301)})
    assert paths(crawl(site.url)) == ["/docs/", "/docs/a"]
    assert twin.asked == ["/docs", "/docs/", "/docs/a"]


def test_a_seed_that_only_refreshes_is_followed(serve, crawl):
    signpost = '<base href="/new/"><meta content="0;url=next.html" http-equiv="refresh">'
    site = serve({"/old/": signpost, "/new/next.html": html("Next", "more"), "/new/more": html("More")})
    assert "/new/more" in paths(crawl(site.url + "old/"))


def test_redirects_are_judged_hop_by_hop(serve, crawl):
    outside = serve(address="127.0.0.2")
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/": html("Home", "/out", "/in", "/x", "/self", "/far/0", "/utf8", "/latin", "/mail"),
            "/out": redirect(outside.url),
            "/in": redirect("/private"),
            "/x": redirect("/y"),
            "/y": redirect("/x"),
            "/self": redirect("/self"),
            "/utf8": redirect("/caf\xc3\xa9"),
            "/latin": redirect("/caf\xe9"),
            "/mail": redirect("mailto:someone@example.org"),
            **{f"/far/{n}": redirect(f"/far/{n + 1}") for n in range(50)},
        }
    )
    folder = crawl(site.url, max_redirects=4)
    assert outside.log == [] and "/private" not in site.asked
    assert {"/caf%C3%A9", "/caf%E9"} <= set(site.asked)
    assert site.asked.count("/x") == 2 and "/far/5" not in site.asked
    assert folder.status().failed_by_reason == {
        "redirect-loop": 2,
        "http-404": 2,
        "too-many-redirects": 1,
        "bad-redirect": 1,
    }


def test_a_redirect_that_sets_a_cookie_may_come_back(serve, crawl):
    def guarded(request):
        return html("In") if request.headers["Cookie"] == "ok=1" else redirect("/gate")

    site = serve({"/": guarded, "/gate": redirect("/", **{"Set-Cookie": "ok=1"})})
    assert [page.title for page in crawl(site.url).pages()] == ["In"]


def test_include_exclude_and_media(serve, crawl):
    links = ["/a/1", "/a/2?print=1", "/a/old/3", "/b/1", "/c.zip", "/photo"]
    routes = {link: html(link) for link in links} | {"/photo": Reply(b"\x89PNG" * 100_000, content_type="image/png")}
    site = serve(routes | {"/": html("Home", *links)})
    folder = crawl(site.url, include="/a/*", exclude=["*?print=*", "*/old/*"])
    assert site.asked == ["/", "/a/1"]
    assert folder.status().skipped_by_reason == {"not-included": 3, "excluded": 2}
    assert crawl([], include=[]).status().skipped_by_reason == {"media": 2, "excluded": 2}
    assert {"/c.zip", "/photo"} <= set(paths(crawl([], include=["*.zip", "/photo"])))


def test_what_pages_tell_robots(serve, crawl):
    site = serve(
        {
            "/": html("Home", "/meta", "/header", "/later") + "<a rel=nofollow href=/unendorsed>x</a>",
            "/meta": html("Meta", "/secret", "/shared", head='<meta name=robots content="noindex, nofollow">'),
            "/header": Reply(html("Header", "/secret"), headers={"X-Robots-Tag": "noarchive, salticid: nofollow"}),
            "/later": html("Later", "/shared"),
            **{path: html(path) for path in ("/secret", "/shared", "/unendorsed")},
        }
    )
    folder = crawl(site.url, per_host=1)
    assert paths(folder) == ["/", "/header", "/later", "/meta", "/shared", "/unendorsed"]
    marked = {page.title: (page.noindex, page.noarchive) for page in folder.pages() if page.noindex or page.noarchive}
    assert marked == {"Meta": (True, False), "Header": (False, True)}
    assert folder.why(site.url + "secret").reason == "nofollow"
    assert "/secret" in paths(crawl([], ignore_robots=True))


def test_sitemaps_and_feeds_lead_to_unlinked_pages(serve, crawl):
    site = serve(otherwise=lambda request: html(request.path) if request.path.startswith("/only") else None)

    def urlset(name):
        return f"<s:urlset xmlns:s='x'><s:url><s:loc>{site.url}only-{name}</s:loc></s:url></s:urlset>".encode()

    children = ["index.xml", "once.xml.gz", "twice.xml.gz", "plain.xml.gz", "list.txt"]
    site.routes |= {
        "/robots.txt": f"Sitemap: {site.url}index.xml",
        "/index.xml": "<sitemapindex>"
        + "".join(f"<sitemap><loc>/{name}</loc></sitemap>" for name in children)
        + "</sitemapindex>",
        "/once.xml.gz": Reply(gzip.compress(urlset("once")), content_type="application/gzip"),
        "/twice.xml.gz": Reply(gzip.compress(gzip.compress(urlset("twice"))), headers={"Content-Encoding": "gzip"}),
        "/plain.xml.gz": Reply(urlset("plain")),
        "/list.txt": Reply(f"{site.url}only-text\n", content_type="text/plain"),
        "/": html("Home", "/linked.rss", head="<link rel=alternate type=application/atom+xml href=/feed>"),
        "/feed": "<feed><entry><link href='/only-atom'/></entry></feed>",
        "/linked.rss": "<?xml version='1.0'?><rss><channel><item><link>/only-rss</link></item></channel></rss>",
    }
    assert paths(crawl(site.url)) == [
        "/",
        *(f"/only-{name}" for name in ("atom", "once", "plain", "rss", "text", "twice")),
    ]
    assert max(Counter(site.asked).values()) == 1


def test_an_unnamed_sitemap_is_found_and_a_large_one_is_taken_whole(serve, crawl):
    site = serve({"/": html("Home")}, tree(3000, fan=0))
    site.routes["/sitemap.xml"] = "\n".join(f"{site.url}p/{n}" for n in range(1, 3000))
    folder = crawl(site.url, max_pages=5)
    llms_waits = folder.why(f"{site.url}llms.txt").state == "queued"  # It is asked for only when nothing else can be.
    assert (folder.status().pages, folder.status().queued - llms_waits) == (5, 2995)


@pytest.mark.parametrize(
    ("first", "then"), [({"sitemaps": False}, {"sitemaps": True}), ({"max_depth": 1}, {"max_depth": None})]
)
def test_sitemaps_can_be_turned_on_later(serve, crawl, first, then):
    site = serve({"/": html("Home", "/robots.txt"), "/robots.txt": "", "/unlinked": html("Unlinked")})
    site.routes["/sitemap.xml"] = site.url + "unlinked"
    assert paths(crawl(site.url, **first)) == ["/"]
    assert paths(crawl([], **then)) == ["/", "/unlinked"]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_sitemap_that_robots_txt_names_may_be_on_another_domain(serve, crawl, workers):
    site = serve({"/": html("Home"), "/unlinked": html("Unlinked")})
    cdn = serve({"/index.xml": redirect("/v2.xml"), "/own": html("Own")}, address="127.0.0.2")
    cdn.routes["/v2.xml"] = "<sitemapindex><sitemap><loc>/part.txt</loc></sitemap></sitemapindex>"
    cdn.routes["/part.txt"] = f"{site.url}unlinked\n{cdn.url}own"
    cdn.routes["/robots.txt"] = f"Sitemap: {cdn.url}its-own.xml"
    site.routes["/robots.txt"] = f"Sitemap: {cdn.url}index.xml"
    assert paths(crawl(site.url, workers=workers)) == ["/", "/unlinked"]
    assert cdn.asked == ["/index.xml", "/v2.xml", "/part.txt"]


def test_the_sitemaps_of_a_sister_site_are_soon_left(serve, crawl):
    sister = serve(otherwise=lambda request: f"{sister.origin}/page{request.path}", address="127.0.0.2")
    site = serve({"/": html("Home"), "/robots.txt": "".join(f"Sitemap: {sister.url}{n}.txt\n" for n in range(20))})
    assert paths(crawl(site.url, per_host=1)) == ["/"]
    assert len(sister.asked) == 3


def test_a_link_header_leads_on_from_pages_files_and_feeds(serve, crawl):
    def linked(body, value, kind="text/html"):
        return Reply(body, headers={"Link": value}, content_type=kind)

    site = serve(
        {
            "/": linked(html("Home"), '</2>; rel="next", </s.css>; rel=preload, </feed>; type="application/atom+xml"'),
            "/2": linked("[2]", "</3>; rel=next", "application/json"),
            "/3": linked(html("Three"), "</?p=3>; rel=shortlink, </xmlrpc>; rel=pingback"),
            "/feed": linked("<feed></feed>", "</feed2>; rel=next"),
            "/feed2": "<feed><entry><link href='/4'/></entry></feed>",
            "/4": html("Four"),
        }
    )
    crawl(site.url)
    assert sorted(site.asked) == ["/", "/2", "/3", "/4", "/feed", "/feed2"]


def annotated_pdf(url, label="The annex"):
    link = f"/Annots[<</Subtype/Link/Rect[15 90 200 115]/A<</S/URI/URI({url})>>>>]"
    return files.pdf(label).replace(b"/Type/Page/", f"{link}/Type/Page/".encode())


def docx_with_link(url):
    link = files.paragraph(f'<w:hyperlink r:id="hyperlink">{files.run("The annex")}</w:hyperlink>')
    return files.docx(link, {"word/_rels/document.xml.rels": files.relations(hyperlink=url)})


DOCUMENTS = {
    "a.pdf": annotated_pdf,
    "relative.pdf": lambda url: annotated_pdf("../annex"),
    "written.pdf": lambda url: files.pdf(f"See {url} for more."),
    "a.docx": docx_with_link,
    "a.odt": lambda url: files.odf("text", f'<text:p><text:a xlink:href="{url}">The annex</text:a></text:p>'),
    "a.epub": lambda url: files.epub(f'<p><a href="{url}">The annex</a> <a href="part%201.xhtml">On</a></p>', "Two"),
    "a.md": lambda url: "[The annex][1], but not `[this](/code)` or ![this](/image)\n\n[1]: ../annex",
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_the_links_of_a_document_are_followed(serve, crawl, name):
    site = serve({"/": html("Home", f"/files/{name}"), "/annex": html("Annex")})
    site.routes[f"/files/{name}"] = Reply(DOCUMENTS[name](site.url + "annex"), content_type=None)
    folder = crawl(site.url)
    assert site.asked == ["/", f"/files/{name}", "/annex"]
    assert folder.why(site.url + "annex").text == (None if name == "written.pdf" else "The annex")


def test_a_document_is_kept_if_it_is_damaged_and_its_actions_are_left(serve, crawl):
    site = serve({"/": html("Home", "/a.pdf", "/cut.pdf", "/cut.docx"), "/a.pdf": annotated_pdf("/do?id=7", "Delete")})
    site.routes |= {"/cut.pdf": b"%PDF-1.4 and no more", "/cut.docx": docx_with_link(site.url)[:200]}
    folder = crawl(site.url)
    assert paths(folder) == ["/", "/a.pdf", "/cut.docx", "/cut.pdf"]
    assert folder.why(site.url + "do?id=7").reason == "write"


def test_assets_are_stored_beyond_the_scope_and_the_budget_but_are_no_pages(serve, crawl):
    cdn = serve(
        {"/s.css": Reply("a { background: url(bg.png) }", content_type="text/css"), "/bg.png": b"png"},
        address="127.0.0.2",
    )
    home = html("Home", "/a.png", "/next", head=f"<link rel=stylesheet href={cdn.url}s.css>") + "<img src=/a.png>"
    site = serve({"/": home, "/a.png": Reply(b"png", content_type="image/png")})
    crawl(site.url, max_pages=1)
    assert cdn.log == []
    folder = crawl([], assets=True)
    assert (cdn.asked, site.asked, paths(folder)) == (["/s.css", "/bg.png"], ["/", "/a.png"], ["/"])


class TestRobots:
    RULES = "User-agent: *\nDisallow: /private"

    @pytest.fixture
    def site(self, serve):
        return serve({"/": html("Home", "/private"), "/private": html("Private")})

    def test_a_redirect_to_another_host_binds_the_first(self, serve, site, crawl):
        site.routes["/robots.txt"] = redirect(serve({"/rules": self.RULES}, address="127.0.0.2").url + "rules", 301)
        assert crawl(site.url).why(site.url + "private").detail == "Disallow: /private"
        assert site.asked == ["/"]

    @pytest.mark.parametrize("answer", [None, Reply("", 403), redirect("/robots.txt"), html("Home")])
    def test_no_rules_allow_everything(self, site, crawl, answer):
        site.routes["/robots.txt"] = answer
        assert paths(crawl(site.url)) == ["/", "/private"]
        assert len(site.log) <= 11

    @pytest.mark.parametrize("status", [500, 503, 429])
    def test_a_failing_one_closes_the_host_while_it_lasts(self, site, crawl, status):
        site.routes["/robots.txt"] = Reply("", status)
        with pytest.raises(salticid.Error, match=f"robots.txt could not be read .HTTP {status}"):
            crawl(site.url, retries=0)
        assert site.asked == []
        site.routes["/robots.txt"] = in_turn(Reply("", status), self.RULES)
        assert paths(crawl([], retries=1)) == ["/"]

    def test_changed_rules_release_what_they_had_forbidden(self, site, crawl):
        site.routes["/robots.txt"] = in_turn("User-agent: *\nDisallow: /", self.RULES, "")
        with pytest.raises(salticid.Error, match="forbidden by robots"):
            crawl(site.url)
        assert paths(crawl(site.url)) == ["/"]
        assert paths(crawl(site.url)) == ["/", "/private"]

    def test_ignoring_it_covers_only_the_seeds_hosts_and_is_recorded(self, serve, site, crawl, out):
        other = serve({"/robots.txt": self.RULES}, address="127.0.0.2")
        site.routes |= {"/robots.txt": self.RULES, "/private": html("Private", other.url + "private")}
        assert paths(crawl(site.url, ignore_robots=True, scope="any")) == ["/", "/private"]
        assert other.asked == []
        assert "ignore_robots = true" in (out / "crawl.toml").read_text()


def test_a_link_in_a_scheme_that_its_host_does_not_serve_costs_nothing(serve, crawl):
    site = serve({"/a": html("A"), "/b": html("B", "/c"), "/c": html("C")})
    site.routes["/"] = html("Home", site.url.replace("http:", "https:") + "a", "/b")
    folder = crawl(site.url)
    assert paths(folder) == ["/", "/a", "/b", "/c"] and folder.status().stop_reason == "done"
