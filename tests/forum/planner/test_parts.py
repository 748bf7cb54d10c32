"""Patterns, plan files, and what is read from one page."""

import json
import subprocess
import sys

import pytest

import salticid
from salticid.forum import plan_files, url_patterns
from salticid.forum.plan import Way
from salticid.forum.planner import pagination
from salticid.forum.planner.links import links_of
from salticid.model.capture import Capture
from salticid.model.page import Page
from salticid.model.policy import Render
from salticid.model.settings import DEFAULTS
from salticid.model.visit import Visit
from salticid.web import urls

HOME = "http://example.org"


def read(path, html, in_series=False):
    capture = Capture(
        HOME + path, 0.0, 200, headers=[(b"content-type", b"text/html; charset=utf-8")], body=html.encode()
    )
    page = Page(Visit(HOME + path), capture, DEFAULTS)
    links = links_of(page)
    pagination.mark_links(links, page, in_series)
    return page, links


@pytest.mark.parametrize(
    ("one", "other", "pattern"),
    [
        ("/t/first-try/12", "/t/caf%C3%A9/345", "/t/{*}/{n}"),
        ("/threads/a-b.1/", "/threads/c.22/", "/threads/{*}.{n}/"),
        ("/post/794d0d7ee6", "/post/ad35ee1ade", "/post/{*}"),
        ("/view.php?f=1&t=2", "/view.php?f=3&t=4", "/view.php?f={n}&t={n}"),
        ("/lists/a/latest", "/lists/b/latest", "/lists/{*}/latest"),
        ("/user/1", "/topic/2", None),
    ],
)
def test_a_pattern_widens_to_fit_two_addresses_but_keeps_its_keywords(one, other, pattern):
    assert url_patterns.widened(url_patterns.guess(one), url_patterns.guess(other)) == pattern
    assert pattern is None or (url_patterns.matches(pattern, one) and url_patterns.matches(pattern, other))
    assert pattern is None or not url_patterns.matches(pattern, one + "/x?y")


@pytest.mark.parametrize(
    ("path", "html", "onward"),
    [
        ("/t/5", '<p><a href="?page=1">1</a> <a href="?page=2">2</a></p>', ["/t/5?page=2"]),
        ("/t/5", '<p><a href="?page=0">1</a> <a href="?page=1">2</a></p>', ["/t/5?page=1"]),
        ("/t/5?start=20", '<a href="?start=10">Vissza</a> <a href="?start=30">Tovább</a>', ["/t/5?start=30"]),
        ("/f", '<a href="/f?x=25&n=25">↓ Older</a>', ["/f?x=25&n=25"]),
        ("/t-5-1.html", '<p><b>1</b> <a href="t-5-2.html">2</a></p>', ["/t-5-2.html"]),
        ("/v?p=7", '<title>Old oak</title><a href="?t=5">Old oak</a><p>1 <a href="?t=5&s=9">2</a>', ["/v?t=5&s=9"]),
        ("/t/5", "<b onclick=\"location='/t/5/page/2'\">2</b>", ["/t/5/page/2"]),
        ("/5", "<script>function g(n){location=`?page=${n}`}</script><a href=javascript:g(2)>2</a>", ["/5?page=2"]),
        ("/t/5", '<select onchange="location=\'?page=\'+this.value"><option value="2">2</select>', ["/t/5?page=2"]),
        ("/t/5", '<button data-next-url="/t/5?after=c3Rh9x0p">More</button>', ["/t/5?after=c3Rh9x0p"]),
        ("/t/5", "<b onclick=\"if (confirm('Sure?')) location='/t/5?page=2'\">2</b>", []),
        ("/t/5", f'<a href="?ts={"9" * 40}">Older</a>', [f"/t/5?ts={'9' * 40}"]),
        ("/ticket/5", '<div class="next"><a rel="next" href="/ticket/6">Next ticket</a></div>', []),
        ("/t/5", '<p><a href="?size=25">25</a> <a href="?size=50">50</a></p>', []),
        ("/t/5", '<p>Ann, 12:30 <a href="/t/5/2">2</a></p>', []),
        ("/b/", '<a href="/b/oak/">An old oak</a> <p><a href="/b/oak/?p=2">2</a></p>', []),
    ],
)  # fmt: skip
def test_links_that_turn_the_page_forward(path, html, onward):
    assert [urls.target(link.url) for link in read(path, html)[1] if link.way is Way.NEXT] == onward


@pytest.mark.parametrize(
    ("html", "selector"),
    [
        ('<button id="m">Load more posts</button>', 'button[id="m"]'),
        ('<div class="pager"><a class="n" href="#" onclick="turn()">»</a></div>', 'a[class="n"]'),
        ('<button data-url="?page=2">Load more posts</button>', None),
        ('<button class="x">Show more text</button>' * 5, None),
        ("<button>More sharing options</button><button>Read more</button><button id=s>Sign up »</button>", None),
        ('<a class="js-hidden">See more comments</a>', None),
        ('<button aria-haspopup="true">More options</button>', None),
    ],
)
def test_a_browser_is_only_for_a_control_with_no_address(html, selector):
    assert pagination.render_request(*read("/t/5", html)) == (selector and Render(selector))


STEP = {"on": "index", "follow": "/t/{n}", "to": "thread"}


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ('{"entry": ["/"], "steps": [],}', "not valid JSON.* line 1"),
        ([], "must be an object"),
        ({"entry": ["/"]}, 'no "steps"'),
        ({"entry": ["/"], "step": []}, 'did you mean "steps"'),
        ({"entry": [3], "steps": []}, "list of texts"),
        ({"entry": ["forum"], "steps": []}, "starts with /"),
        ({"entry": "/", "steps": [STEP, STEP | {"to": "topic"}]}, 'step 2: "to" .* index, thread, next page'),
        ({"entry": "/", "steps": [STEP | {"follow": "/t/*"}]}, "for any text"),
        ({"entry": "/", "steps": [STEP | {"follow": "/" + "{*}a" * 9}]}, "variables"),
    ],
)
def test_a_bad_edit_is_named(tmp_path, plan, message):
    (path := tmp_path / "plan.json").write_text(plan if isinstance(plan, str) else json.dumps(plan))
    with pytest.raises(salticid.UsageError, match=message):
        plan_files.read_file(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plan_saved_on_windows(tmp_path, encoding):
    text = json.dumps({"entry": " / ", "steps": [STEP | {"follow": "/thème/{n}", "to": "Thread"}]}, ensure_ascii=False)
    (path := tmp_path / "plan.json").write_text(text + "\r\n", encoding)
    plan, edited = plan_files.read_file(path)
    assert edited and plan.entry == ["/"] and url_patterns.matches(plan.steps[0].follow, "/th%C3%A8me/4")


def test_a_plain_crawl_does_not_load_the_planner():
    code = "import sys, salticid.api.crawler, salticid.engine.crawler; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "policies.chain" in modules and "forum.planner" not in modules and "forum.posts" not in modules
