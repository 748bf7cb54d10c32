"""A plain refresh follows what a site announces. The pages that these tests edit are not in its blind sample."""

from html import escape

import pytest

import salticid
from salticid.model.capture import Capture
from salticid.model.page import Page
from salticid.model.settings import DEFAULTS
from salticid.model.visit import Visit
from salticid.refresher import aliases, hints, news_lists, news_sources
from salticid.refresher.round import Round
from tests.engine.simulation import Answer
from tests.refresher.wikis import SimulatedWiki
from tests.server import html, prose

PAGES = 60
NAMES = [prose(n, 2)[:-1].replace(" ", "_") for n in range(PAGES + 1)]
EDITED = NAMES[41], NAMES[47], NAMES[53]
NEW = NAMES[PAGES]
FEED = '<link rel="alternate" type="application/atom+xml" href="{}">'


def path(name):
    return f"/wiki/{name}"


class NewsSite(SimulatedWiki):
    """`log` has the name of the page and the number of each edit, the last first."""

    def __init__(self, root, head=""):
        super().__init__(root, 0)
        self.pages = {path(name): html(name, "/", "/latest") for name in NAMES[:PAGES]}
        self.pages["/"] = html("Home", "/latest", *self.pages, head=head)
        self.pages["/latest"] = html("Latest", "/")
        self.log = [(name, 9 - n) for n, name in enumerate(NAMES[:8])]

    def revise(self, *names):
        for name in names:
            self.pages.setdefault(path(name), html(name, "/"))
            self.edit(path(name))
            self.log.insert(0, (name, self.log[0][1] + 1))

    def feed(self, link):
        """With a clock that is years behind."""
        entry = '<entry><link href="{}"/><updated>2001-01-01T00:00:{:02}Z</updated></entry>'
        entries = (entry.format(link.format(name=name, n=n).replace("&", "&amp;"), n) for name, n in self.log[:10])
        return f"<feed>{''.join(entries)}</feed>"

    def _answer(self, url, now):
        page = super()._answer(url, now)
        return page if page is not None else self.otherwise(url.removeprefix(self.origin))

    def otherwise(self, target):
        return None


def edits(changes):
    return {url: kind for url, kind in changes.items() if url.startswith("/wiki/") and url.count("/") == 2}


def all_changed(names=EDITED):
    return dict.fromkeys(map(path, names), "changed")


def test_what_is_not_announced_is_not_found(out):
    site = NewsSite(out)
    site.crawl()
    site.revise(*EDITED)
    assert not site.refresh()


@pytest.mark.parametrize(
    "link",
    [
        "/wiki/{name}#comment-{n}",
        "/w/index?title={name}&diff={n}",
        "/wiki/{name}?rev={n}&do=diff",
        "/w/diff/{name}/{n}",
    ],
)
def test_a_feed_announces_pages_through_other_urls_that_need_not_be_fetched(out, link):
    site = NewsSite(out, FEED.format("/feed"))
    site.pages |= {"/feed": lambda: site.feed(link), "/robots.txt": "User-agent: *\nDisallow: /w/\nDisallow: /*?"}
    site.crawl()
    site.revise(*EDITED, NEW)
    assert edits(site.refresh()) == all_changed() | {path(NEW): "added"}
    assert len(site.asked) <= PAGES / 2


@pytest.mark.parametrize("way", ["redirect", "canonical"])
def test_an_announced_url_is_followed_to_its_page(out, way):
    def comment(target):
        name = {f"/c/{n}": name for name, n in site.log}.get(target)
        if name and way == "redirect":
            return Answer("", status=302, headers={"Location": f"{path(name)}#c"})
        return name and html(target, head=f'<link rel="canonical" href="{path(name)}">')

    site = NewsSite(out, FEED.format("/feed"))
    site.pages["/feed"], site.otherwise = lambda: site.feed("/c/{n}"), comment
    site.crawl()
    site.revise(*EDITED)
    assert edits(site.refresh()) == all_changed()


ROWS = {
    "clock": '<li>(<a href="/w?title={name}&diff={n}">diff</a>) <a href="/wiki/{name}">{name}</a> 10:{n:02}</li>',
    "bare": '<li><a href="/wiki/{name}">{name}</a></li>',
    "only a diff": '<li>3 May 2001 <a href="/w?title={name}&diff={n}">{name}</a></li>',
    "cards": '<div class="card"><h3><a href="/wiki/{name}">{name}</a></h3><span>Edit {n}</span></div>',
    "lines": '<a href="/wiki/{name}">{name}</a> at 10:{n:02}<br>',
}


def with_list(site, row, at="/latest"):
    def listed():
        return page.replace(
            "</main>", f"<ul>{''.join(row.format(name=name, n=n) for name, n in site.log[:10])}</ul></main>"
        )

    page = site.pages[at]
    site.pages |= {at: listed, "/robots.txt": "User-agent: *\nDisallow: /w?"}


@pytest.mark.parametrize(("row", "at"), [*((row, "/latest") for row in ROWS), ("bare", "/")])
def test_a_page_of_recent_changes_is_read_first(out, row, at):
    with_list(site := NewsSite(out), ROWS[row], at)
    site.crawl()
    for names in (EDITED, EDITED[:1], EDITED[:1]):  # The last two are in the list already.
        site.revise(*names)
        assert edits(site.refresh()) == all_changed(names)
        assert len(site.asked) <= PAGES / 2


@pytest.mark.parametrize(
    ("cell", "order", "replies", "news"),
    [
        ("{hours} hours ago", "abcdef", "", ""),
        ("{views} views", "abcdef", "", ""),
        ("{age}", "abcdef", "", ""),
        ("{views} views, {hours} hours ago", "eabcdf", "", "e"),
        ("{replies} replies, {hours} hours ago", "abcdef", "ac", "ac"),
        ("{replies} replies", "gabcde", "", "g"),
    ],
)
def test_a_row_that_is_new_or_moves_up_is_news_and_ages_and_view_counts_are_not(cell, order, replies, news):
    def listed(order, replies, hours):
        row = f'<tr><td><a href="/{{name}}">Topic</a></td><td>{cell}</td></tr>'
        rows = (
            row.format(name=name, hours=hours, views=7 * hours, age=prose(hours, 1), replies=1 + (name in replies))
            for name in order
        )
        body = f"<table>{''.join(rows)}</table>".encode()
        capture = Capture(
            "http://a.test/", 1.7e9 + 3600 * hours, 200, headers=[(b"Content-Type", b"text/html")], body=body
        )
        return Page(Visit(capture.url), capture, DEFAULTS)

    rows = news_lists.announced(listed("abcdef", "", 2), listed(order, replies, 3))
    assert "".join(row.url[-1] for row in rows) == news


def test_a_list_that_was_not_guessed_is_learned(out):
    site = NewsSite(out)
    log, site.log = site.log, []
    with_list(site, ROWS["bare"], at := path(NAMES[58]))
    site.crawl()
    site.refresh()
    site.log = log[:1]
    site.revise(*NAMES[10:13])
    site.refresh(all=True)
    site.revise(*EDITED)
    assert edits(site.refresh(budget=12)) == all_changed() | {at: "changed"}


def test_the_feeds_of_sections_tell_of_edits_by_their_text_alone(out):
    def feed(names):
        entry = "<item><link>{}</link><description><![CDATA[{}]]></description></item>"
        return f"<rss>{''.join(entry.format(site.origin + path(name), site.pages[path(name)]) for name in names)}</rss>"

    site = NewsSite(out)
    sections = [NAMES[start : start + size] for size in (6, 15) for start in range(0, PAGES, size)]
    for number, names in enumerate(sections):
        site.pages[f"/tag/{number}"] = html(f"Tag {number}", *map(path, names), head=FEED.format(f"/feed/{number}"))
        site.pages[f"/feed/{number}"] = lambda names=names: feed(names)
        site.pages["/"] += f'<a href="/tag/{number}">Tag</a>'
    site.crawl()
    site.revise(*EDITED)
    assert edits(site.refresh()) == all_changed()
    assert {f"/feed/{number}" for number in range(10, 14)} <= set(site.asked)


def test_a_few_feeds_are_chosen_that_list_what_the_others_do():
    feeds = {"newest": {*"cdef"}, "odd": {*"ace"}, "even": {*"bdf"}}
    assert sorted(news_sources.cover(feeds, set())) == ["even", "odd"]


def test_a_rewrite_needs_the_evidence_of_known_urls():
    diffs = [f"http://a.test/w?title={name}&diff=1" for name in ("A", "B%3AC", "D")]
    templates = aliases.templates(["http://a.test/wiki/A.html", "http://a.test/tag/x/"])
    rewrite = aliases.learn(diffs, templates, {"http://a.test/wiki/A.html", "http://a.test/wiki/B:C.html"}.__contains__)
    assert rewrite.apply(diffs[2]) == "http://a.test/wiki/D.html"
    assert aliases.learn(diffs, templates, {"http://a.test/wiki/A.html"}.__contains__) is None


def test_a_trail_of_the_last_pages_seen_is_no_change_but_other_links_are(out):
    def with_trail(at, page):
        seen[:] = [*(one for one in seen if one != at), at]
        return page + "<aside>" + "".join(f' • <a href="{one}">{one}</a>' for one in seen[-6:-1]) + "</aside>"

    site, seen = NewsSite(out), []
    plain = dict(site.pages)
    site.pages = {at: lambda at=at: with_trail(at, plain[at]) for at in plain}
    site.crawl()
    seen.clear()
    plain[path(NAMES[2])] += f'<footer><a href="{path(NAMES[50])}">See also</a></footer>'
    assert site.refresh() == all_changed(NAMES[2:3])


def test_a_feed_that_is_read_for_the_first_time_is_compared_with_the_stored_pages():
    def outdated(content):
        entry = "<item><link>http://a.test/{}</link><description>{}</description></item>"
        body = f"<rss>{''.join(entry.format(n, escape(content(n))) for n in range(5))}</rss>".encode()
        feed = Page(Visit("http://a.test/feed"), Capture("http://a.test/feed", 0, 200, body=body), DEFAULTS)
        return hints.outdated(feed, hints.entries(feed), lambda url: f"Menu\0{prose(url[-1])}")

    assert outdated(lambda n: f"<p>{prose(n)}</p>" + f"<p>{prose('more')}</p>" * (n == 3)) == ["http://a.test/3"]
    assert outdated(lambda n: f"{prose(n)[:80]} […]" if n == 3 else prose(n)) == []
    assert outdated(lambda n: prose(f"summary {n}")) == []


def test_many_announced_edits_do_not_make_the_other_pages_due(out):
    with_list(site := NewsSite(out), ROWS["clock"])
    site.crawl()
    site.revise(*NAMES[50:PAGES])
    assert edits(site.refresh()) == all_changed(NAMES[50:PAGES])
    assert len(set(site.asked)) <= PAGES / 3


def test_wrong_announcements_do_not_hide_the_right_ones(out):
    with_list(site := NewsSite(out), ROWS["clock"])
    site.crawl()
    site.revise(*EDITED)
    site.log[:0] = [(name, 30 + n) for n, name in enumerate(NAMES[:6])]
    assert edits(site.refresh()) == all_changed()


def test_a_new_line_in_a_list_of_recent_changes_is_not_reported(out):
    site = NewsSite(out)
    site.pages["/latest"] = html("Latest", "/", text="", head='<meta name="robots" content="noindex,nofollow">')
    with_list(site, ROWS["clock"])
    site.crawl()
    site.revise(*EDITED)
    assert site.refresh() == all_changed()


def test_the_feeds_of_tags_are_read_though_the_crawl_parked_them(out):
    def feed(names):
        entry = "<item><link>{}</link><description><![CDATA[{}]]></description></item>"
        return f"<rss>{''.join(entry.format(site.origin + path(name), site.pages[path(name)]) for name in names)}</rss>"

    site = NewsSite(out)
    for number, tag in enumerate("abcdefghij"):
        names, at = NAMES[6 * number : 6 * number + 6], f"/tag/{tag * 4}"
        rows = "".join(f'<li><a href="{path(name)}">{name}</a>, 3 May 2001</li>' for name in names)
        site.pages[at] = html(at, head=FEED.format(f"{at}/feed")) + f"<ul>{rows}</ul>"
        site.pages[f"{at}/feed"] = lambda names=names: feed(names)
        site.pages["/"] += f'<a href="{at}">Tag</a>'
    options = {"sitemaps": True, "delay": 0, "learn": True, "per_host": 1}
    site.web.crawl(site.origin + "/", **options)
    assert sum(url.endswith("/feed") for _, url in site.web.log) <= 6
    site.revise(*EDITED)
    site.web.crawl(round=Round(), **options)
    assert {change.url for change in salticid.open(out).changes()} == {site.origin + path(name) for name in EDITED}
