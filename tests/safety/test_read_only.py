"""A crawl changes nothing, whichever way it comes by a link."""

import pytest

import salticid
from tests.browser.pages import app
from tests.commands import invoke
from tests.conftest import paths
from tests.forum.planner.forums import Forum
from tests.server import Reply, html, prose, redirect

SIGNED_IN = {"headers": {"Cookie": "sid=1"}}
TOKEN = "9f86d081884c7d65"


def page(title, markup=""):
    return html(title) + markup


def a(address, label, attributes=""):
    return f'<a href="{address}" {attributes}>{label}</a>'


@pytest.fixture
def site(serve):
    def start(markup, **routes):
        routes = {"/": page("Home", markup), "/robots.txt": None, "/sitemap.xml": None} | routes
        return serve(routes, lambda request: None if "salticidprobe" in request.path else page(request.path))

    return start


def test_only_allow_writes_lifts_it_and_the_summary_counts(site, out):
    site = site(a("/x/1", "Edit") + a("/x/2/delete", "×") + a("/logout", "Bye") + a("/faq", "How to delete a file"))
    command = "crawl", site.url, "-o", out, "--delay", 0, "-H", "Cookie: sid=1", "--ignore-robots", "--render", "never"
    assert "2  a link or request that might change something" in invoke(*command).stderr
    assert site.asked == ["/", "/faq"]
    why = salticid.open(out).why(site.url + "x/2/delete")
    assert why.reason == "write" and "its address has delete" in why.explanation
    assert invoke(*command, "--allow-writes").returncode == 0
    assert sorted(site.asked) == ["/", "/faq", "/x/1", "/x/2/delete"]


def test_a_header_that_signs_nobody_in_raises_no_suspicion(site, crawl):
    site = site(a("/x", "Onward", "rel=nofollow"))
    assert paths(crawl(site.url, headers={"Accept-Language": "de"})) == ["/", "/x"]


def test_redirects_listings_and_assets(site, crawl):
    feed = "<rss><channel><item><link>/items/4/delete</link></item><item><link>/story</link></item></channel></rss>"
    markup = '<link rel=alternate type="application/rss+xml" href="/feed"><img src="/vote?id=3"><img src="/edit.png">'
    site = site(
        a("/go", "Onward") + markup + '<iframe src="/items/5/delete"></iframe>',
        **{"/go": redirect("/items/3/delete"), "/feed": Reply(feed, content_type="application/rss+xml")},
    )
    site.routes["/start"] = redirect("/items/6/delete")
    crawl([site.url, site.url + "start"], assets=True, render="never")
    assert sorted(site.asked) == ["/", "/edit.png", "/feed", "/go", "/start", "/story"]


def test_a_seed_is_fetched_and_so_is_the_section_that_it_opens(site, crawl):
    site = site("", **{"/admin/": page("Admin", a("/admin/sales", "Sales") + a("/admin/sales/3/delete", "×"))})
    site.routes["/admin"] = redirect("/admin/")
    assert paths(crawl(site.url + "admin", **SIGNED_IN)) == ["/admin/", "/admin/sales"]


def test_a_path_may_have_parameters(site, crawl):
    site = site("", **{"/archive;year=2020/a": page("A", a("b", "Next"))})
    assert len(paths(crawl(site.url + "archive;year=2020/a"))) == 2


def test_an_ordinary_link_clears_a_page_and_a_later_sign_stops_an_unlabelled_one(site, crawl):
    first = a("/inner", "Inner") + a("/page", "Mine", "rel=nofollow") + a("/x", "")
    site = site(first, **{"/inner": page("Inner", a("/page", "A page") + a("/x", "Zap", "data-confirm=1"))})
    assert paths(crawl(site.url, per_host=1, **SIGNED_IN)) == ["/", "/inner", "/page"]


def test_a_token_is_known_on_later_pages_and_from_the_cookies(site, crawl, tmp_path):
    form = f'<form><input type=hidden name=k value="{TOKEN}"></form>'
    site = site(a("/inner", "Inner") + form)
    site.routes["/inner"] = page("Inner", a(f"/x?k={TOKEN}", "Onward") + a("/y?k=verysecret", "Onward"))
    (cookies := tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tverysecret\n")
    assert paths(crawl(site.url, cookies=cookies)) == ["/", "/inner"]


def test_what_was_found_signed_out_is_judged_again_signed_in(site, crawl, out):
    site = site(a("/stored", "Onward", "rel=nofollow") + a("/queued", "Onward", "data-method=post"))
    assert paths(crawl(site.url, max_pages=2)) == ["/", "/stored"]
    site.log.clear()
    crawl(site.url, max_pages=None, **SIGNED_IN)
    salticid.refresh(out, all=True, **SIGNED_IN)
    assert site.asked == ["/"]


def test_a_forum_is_learned_without_trying_its_actions(serve, crawl):
    forum = Forum("keywords", "semantic", sizes=(3, 0, 2, 2, 1))
    actions = "".join(
        a(f"/do/a{number}", f"A long and tempting title, number {number}", "data-confirm=1")
        + f"<div data-href='/do/b{number}' data-confirm=1>Another tempting title, number {number}</div>"
        for number in range(6)
    )

    def answer(request):
        found = forum.answer(request.path)
        return found + actions if isinstance(found, str) else found

    site = serve(otherwise=answer)
    folder = crawl(site.origin + forum.entry, forum=True, render="never", **SIGNED_IN)
    assert list(folder.posts()) and not [path for path in site.asked if path.startswith("/do/")]
    assert [folder.why(f"{site.url}do/{name}").reason for name in ("a0", "b0")] == ["write", "write"]


@pytest.mark.parametrize("options", [{}, SIGNED_IN])
def test_scripts_change_nothing_while_a_page_loads(site, crawl, browser, options):
    script = f"""fetch('/items/3/delete'); fetch('/topic/3/subscribe'); fetch('/x?k={TOKEN}');
        fetch('/docs/delete.md').then(() => show('{prose(1)}'))"""
    body = f'<input type=hidden value={TOKEN}><script src="/vote?id=3"></script><script src="/js/edit.js"></script>'
    site = site("", **{"/": app(script, body)})
    folder = crawl(site.url, render="always", **options)
    assert prose(1) in next(folder.pages()).text and folder.status().skipped_by_reason == {"write": 4 if options else 2}
    suspicious = [] if options else ["/topic/3/subscribe", f"/x?k={TOKEN}"]
    assert sorted(site.asked) == ["/", "/docs/delete.md", "/js/edit.js", *suspicious]


def test_signed_in_a_control_that_names_an_action_is_not_clicked(site, crawl, browser):
    body = """<button onclick="fetch('/a')">Mark as read</button><button onclick="fetch('/b')">Details</button>"""
    site = site("", **{"/": app("", body)})
    crawl(site.url, explore=True, max_depth=0, **SIGNED_IN)
    assert set(site.asked) == {"/", "/b"}
