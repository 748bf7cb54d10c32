"""`map`: a site's URLs at the least cost."""

import pytest

import salticid
from tests.commands import invoke
from tests.server import Reply, html, redirect, tree

POSTS = [f"/post/{number}" for number in range(500)]


def text(body):
    return Reply(body, content_type="text/plain")


def sitemap(site, paths):
    entries = "".join(f"<url><loc>{site.origin}{path}</loc></url>" for path in paths)
    return Reply(f"<urlset>{entries}</urlset>", content_type="text/xml")


def feed(site, paths):
    entries = "".join(f"<item><link>{site.origin}{path}</link></item>" for path in paths)
    return Reply(f"<rss><channel>{entries}</channel></rss>", content_type="text/xml")


def mapped(site, start="", **options):
    return {url.removeprefix(site.origin) for url in salticid.map(site.url + start, delay=0, **options)}


@pytest.fixture
def blog(serve):
    site = serve({path: html(path, "/") for path in POSTS} | {"/": html("Home", *POSTS[:10])})
    site.routes["/sitemap.xml"] = sitemap(site, ["/", *POSTS])
    return site


def test_a_sitemap_is_enough(blog):
    result = invoke("map", blog.url, "--delay", 0)
    assert result.stdout.splitlines() == sorted(blog.origin + path for path in ["/", *POSTS])
    assert len(blog.log) < 15


def test_another_form_of_a_listed_address_is_no_second_page(blog):
    blog.routes["/"] = html("Home", *(f"{path}/" for path in POSTS[:20]))
    blog.routes |= {f"{path}/": redirect(path, 301) for path in POSTS}
    assert mapped(blog) == {"/", *POSTS}


def test_what_a_sitemap_rightly_lacks_starts_no_crawl(blog):
    """Indexes, a calendar, dead links, forms for editing and feeds of comments."""
    for number in range(50):
        blog.routes[f"/page/{number}"] = html(f"Page {number}", f"/page/{number + 1}", *POSTS[number * 10 :][:10])
        blog.routes[f"/day/{number}"] = html("Events", f"/day/{number + 1}", text="There are no events.")
    for path in POSTS:
        head = f"<script>var a</script><link rel=alternate type=application/rss+xml href={path}/feed>"
        blog.routes[path] = html(path, "/", f"{path}?view=source", head=head)
        blog.routes[f"{path}?view=source"] = html(f"Source of {path}", head="<meta name=robots content=noindex>")
    blog.routes |= {"/": html("Home", "/about", "/dead", "/old", "/page/1", "/day/1"), "/about": html("About")}
    blog.routes["/old"] = redirect("/about")
    found = mapped(blog)
    assert {path for path in found if not path.startswith(("/page/", "/day/1"))} == {"/", "/about", *POSTS}
    assert len(blog.log) < 30


def test_the_scope_and_robots_hold_for_urls_that_are_not_fetched(blog):
    blog.routes["/robots.txt"] = text("User-agent: *\nDisallow: /post/1")
    blog.routes["/post/"] = html("Posts")
    expected = {"/post/", *(path for path in POSTS if not path.startswith(("/post/1", "/post/2")))}
    assert mapped(blog, "post/", exclude=["/post/2*"]) == expected
    assert not any(path.startswith("/post/1") for path in blog.asked)


def test_a_section_that_the_sitemap_lacks_is_crawled(serve):
    site = serve({path: html(path) for path in POSTS[:60]}, otherwise=tree(40))
    site.routes["/sitemap.xml"] = sitemap(site, POSTS[:60])
    assert mapped(site) == {"/", *POSTS[:60], *(f"/p/{number}" for number in range(1, 40))}


@pytest.mark.parametrize("listing", ["none", "feed", "top", "broken index"])
def test_it_crawls_where_listings_will_not_do(serve, listing):
    site, top = serve(otherwise=tree(50, fan=3)), ["/p/1", "/p/2", "/p/3"]
    head = "<link rel=alternate type=application/rss+xml href=/feed>"
    site.routes["/"] = html("Home", *top, "/dead", "/logo.png", head=head)
    if listing == "feed":
        site.routes["/feed"] = feed(site, top)
    elif listing == "top":
        site.routes["/sitemap.xml"] = sitemap(site, top)
    elif listing == "broken index":
        parts = "".join(f"<sitemap><loc>{site.url}{name}.xml</loc></sitemap>" for name in "ab")
        site.routes["/sitemap.xml"] = Reply(f"<sitemapindex>{parts}</sitemapindex>", content_type="text/xml")
        site.routes["/a.xml"] = sitemap(site, [f"/p/{number}" for number in range(1, 49)])
    assert mapped(site) == {"/", *(f"/p/{number}" for number in range(1, 50))}
    assert len(site.asked) == len(set(site.asked))


def test_a_file_that_a_sitemap_lists_is_no_twin_by_its_name(serve):
    listed = [*POSTS, "/post/7.md"]
    site = serve({path: html(path) for path in listed} | {"/": html("Home", POSTS[0])})
    site.routes["/sitemap.xml"] = text("\n".join(site.origin + path for path in listed))
    assert mapped(site) == {"/", *listed}


def test_llms_txt_is_a_listing_and_a_twin_is_no_second_page(serve):
    site = serve({path + end: html(path) for path in POSTS for end in ("", ".md")} | {"/": html("Home", POSTS[0])})
    site.routes["/llms.txt"] = text("# Site\n" + "".join(f"- [A]({path}.md)\n" for path in POSTS))
    assert mapped(site) == {"/", POSTS[0], *(f"{path}.md" for path in POSTS[1:])}
    assert len(site.log) < 30


def test_links_that_scripts_add_are_found(serve, browser):
    script = "<div id=m></div><script>m.innerHTML = '<a href=/p/' + '1>The first page</a>'</script>"
    assert mapped(serve({"/": html("Home") + script}, otherwise=tree(2))) == {"/", "/p/1"}


def test_a_crawl_lists_no_trap_and_no_login_form(serve):
    def calendar(request):
        day = request.path.removeprefix("/day/")
        return html("Events", f"/day/{int(day) + 1}", text="There are no events.") if day.isdigit() else None

    site = serve({"/": html("Home", "/login", "/auth-methods", "/day/1"), "/auth-methods": html("Methods")}, calendar)
    site.routes["/login"] = "<title>Log in</title><form method=post><input name=u><input type=password name=p></form>"
    assert mapped(site) - {"/day/1"} == {"/", "/auth-methods"}


def test_a_limit_is_told(serve):
    result = invoke("map", serve(otherwise=tree(100)).url, "--max-pages", 3, "--delay", 0)
    assert result.returncode == 0 and 3 < len(result.stdout.split()) < 100
    assert "Stopped at --max-pages" in result.stderr


def test_a_site_with_nothing_is_a_failure(serve):
    result = invoke("map", serve().url, "--delay", 0)
    assert (result.returncode, result.stdout) == (1, "") and "HTTP 404" in result.stderr
