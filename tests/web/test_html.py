import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from salticid.engine import response_errors
from salticid.errors import FetchError
from salticid.model.assets import named_by
from salticid.model.capture import Capture
from salticid.model.page import Page
from salticid.model.settings import DEFAULTS
from salticid.model.visit import Visit
from salticid.web import urls
from salticid.web.link_extractor import Outline
from tests.shared import shared

URL = "http://x.example/forum/t/7/"


def page(markup, url=URL, status=200, hops=0, kind=b"text/html"):
    capture = Capture(url, 0, status, headers=[(b"Content-Type", kind + b"; charset=utf-8")], body=markup.encode())
    return Page(Visit(url, hops=hops), capture, DEFAULTS)


def targets(found):
    return [urls.target(url) for url in found]


def test_links_honour_the_base_and_keep_their_first_text():
    html = page(
        '<base href="/forum/"><meta content="0;url=next.html" http-equiv="Refresh"><link rel=next href=p2>'
        '<a href="files/9#a"></a><a href="./files/9"> The\n<b>file</b></a>'
        '<a href="#top">top</a><a href="mailto:a@b">mail</a>'
        '<a href=i><img alt="An image"></a><iframe src=frame></iframe><map><area href=area></map>',
        URL,
    )
    assert {urls.target(url): text for url, text in html.links.items()} == {
        "/forum/files/9": "The file",
        "/forum/i": "An image",
        "/forum/area": "",
        "/forum/frame": "",
        "/forum/p2": "",
        "/forum/next.html": "",
    }


QUOTED = (
    "<meta name=robots content=noindex,nofollow><base href=/wrong/><meta http-equiv=refresh content=0;/wrong>"
    "<link rel=next href=/wrong><a href=/wrong>wrong</a><iframe src=/wrong></iframe><title>wrong</title><script><!--"
)


@pytest.mark.parametrize(
    "holder",
    [
        '<div data-code="{}">',
        "<input value='{}'>",
        '<img alt = "a > b" title\n=\n"<b>Use</b> {}">',
        '<iframe srcdoc="{}"></iframe>',
        '<meta name=description content="{}">',
        '<a title="{}"></a>',
        "<template>{}--></script></template>",
        '<p data-long="' + "x" * 10_000 + '{}">',
    ],
    ids=lambda holder: holder[:12],
)
def test_markup_that_is_quoted_in_an_attribute_is_not_obeyed(holder):
    html = page(holder.format(QUOTED) + "<a href=right>Right</a>")
    assert html.links == {URL + "right": "Right"} and html.visible_text.strip("\0") == "Right"
    assert (html.directives, html.outline.refresh, html.title) == (set(), None, "")


@pytest.mark.parametrize(
    ("tag", "is_link"),
    [
        ('<LINK REL="NEXT" HREF="/P2">', True),
        ('<link rel="prefetch next" href="/P2">', True),
        ("<link href=/P2 rel = 'Previous\tprefetch'/>", True),
        ('<link rel="alternate"HREFLANG = de href="/P2">', True),
        ('<link rel="next-style" href="/P2">', False),
        ('<link rel=stylesheet title="a rel=next" href="/P2">', False),
    ],
)
def test_link_relations_are_words_in_any_case(tag, is_link):
    assert targets(page(tag).links) == ["/P2"] * is_link


@pytest.mark.parametrize("tag", ["script", "style", "title", "textarea", "iframe", "select", "template", "nav", "a"])
def test_any_element_of_xhtml_may_close_itself(tag):
    html = page(
        f'<html xmlns="http://www.w3.org/1999/xhtml"><body><{tag} src="x/y" href="#" />'
        "<script>//<![CDATA[\nif (a<b) f('<p/>')\n//]]></script>"
        '<p>One<br/>two <![CDATA[a<b> &]]> <a href="/on">on</a></p></body></html>',
        kind=b"application/xhtml+xml",
    )
    assert html.document.markdown == "One  \ntwo a\\<b> & [on](http://x.example/on)"
    assert html.tree.css_first("body > p > a") and html.links["http://x.example/on"] == "on"


def test_links_for_browsers_without_frames_are_followed():
    html = page("<frameset><frame src=/menu><noframes><a href=/plain>Plain</a></noframes></frameset>")
    assert targets(html.links) == ["/plain", "/menu"]
    assert targets(page('<noscript><iframe src="/f"/></noscript><a href=/on>On</a>').links) == ["/on", "/f"]


def test_assets_and_feeds():
    html = page(
        '<link rel="Stylesheet" href=/s.css><link rel=alternate type=application/rss+xml href=/feed>'
        "<script src=/s.js></script>"
        '<img src=/a.png srcset="/b,c.png 2x,/d.png 3x">'
        '<p style="background:url(/e.png)">'
        "<style>@import '/f.css'; /* url(/no.png) */ a { fill: url(#gradient) }</style>",
        URL,
    )
    assert "/no.png" not in html.visible_text
    assert targets(named_by(html)) == ["/s.css", "/s.js", "/a.png", "/b,c.png", "/d.png", "/e.png", "/f.css"]
    assert targets(html.outline.feeds()) == ["/feed"]


@pytest.mark.parametrize(
    "markup",
    [
        "<div>" * 100_000,
        "<div>" * 5000 + "</div>" * 5000,
        "<ul><li>" * 20_000,
        "<span></x>" * 100_000,
        "<div/>" * 20_000,
        "".join(f"<b id={n}><p>x" for n in range(1900)),
        "<a " + " ".join(f"a{n}=1" for n in range(100_000)) + ">",
    ],
    ids=lambda markup: markup[:12],
)
def test_markup_that_takes_quadratic_time_is_refused(markup):
    with pytest.raises(FetchError) as refusal:
        assert page(markup).tree
    assert refusal.value.reason == "too-nested"


@pytest.mark.parametrize(
    "markup",
    [
        "<div>" * 1500,
        "<table>" + "<tr><td><font size=2>a<br><td><b>b" * 20_000,
        "<ul>" + "<li><span><a name=x>item" * 300 + "</ul><svg>" + "<path d='M0 0'/>" * 20_000 + "</svg>",
        "<script>" + "'<div>'" * 20_000 + "</script><img src='data:" + "A B " * 50_000 + "'>",
    ],
    ids=lambda markup: markup[:12],
)
def test_merely_sloppy_markup_is_read(markup):
    assert (
        targets((sloppy := page(markup + "<a href=/end>The end")).links) == ["/end"] and "The end" in sloppy.tree.text()
    )


def parsed_links(html):
    """The links by a full parser."""
    references = (node.attrs["href"] or "" for node in html.tree.css("a[href]"))
    elsewhere = (text for text in references if text.partition("#")[0] or text.startswith(("#/", "#!")))
    return set(map(html.outline.resolve, elsewhere)) - {None}


values = st.lists(st.sampled_from([*"/x?#é >=", "&amp;", "&copy", "&copy=", "&#47;", "&notin;"]), max_size=5).map(
    "".join
)
attributes = st.builds(
    lambda name, quote, value: f"{name}{quote}{value if quote else value.replace('>', '').replace(' ', '')}{quote}",
    st.sampled_from([" href=", " HREF = ", "\nhref=", " class=", " data-href=", " href title="]),
    st.sampled_from(['"', '"', "'", ""]),
    values,
)
anchors = st.builds(
    lambda name, found: f"<{name}{''.join(found)}>",
    st.sampled_from(["a", "A", "abbr"]),
    st.lists(attributes, max_size=3),
)
PIECES = [
    "<!--",
    "-->",
    "<!-->",
    "<style>",
    "</STYLE >",
    "<textarea>",
    "</textarea>",
    "</a>",
    "<p>",
    " < ",
    '<i title="<!--">',
    '<i title="<b>x</b> <a href=/quoted> <style>">',
    "<i title='>' lang='<a href=\"/quoted\">'>",
    "<?php <a href=/bogus> ?>",
    "<![CDATA[<a href=/bogus>]]>",
]


@settings(max_examples=500)
@given(st.lists(anchors | st.sampled_from(PIECES), max_size=8))
def test_the_outline_finds_the_links_that_a_full_parser_finds(pieces):
    html = page("".join(pieces))
    assert html.outline.links().keys() == parsed_links(html)


def test_the_outline_agrees_with_a_full_parser_on_real_pages():
    missed = extra = total = 0
    for file in shared("data/extract-wcxb/html").iterdir():
        html = page(gzip.decompress(file.read_bytes()).decode(errors="replace"))
        expected = parsed_links(html)
        found = {url for url, text in html.outline.links().items() if text or url in expected}
        missed, extra, total = missed + len(expected - found), extra + len(found - expected), total + len(expected)
    assert missed == 0 and extra < total / 200 and total > 10_000


@given(
    st.lists(
        st.sampled_from(
            [
                b"<a href=",
                b"<base href=",
                b"<meta http-equiv=refresh content=",
                b"<title>",
                b'"',
                b">",
                b"0;",
                b"//",
                b"?",
                b"\xff",
                b"\0",
                b"&#",
                b"9" * 9,
            ]
        )
    )
)
def test_any_markup_gives_only_proper_urls(pieces):
    assert all(urls.resolve(url) == url for url in Outline(b"".join(pieces), URL, "windows-1251").links())


ARTICLE = "<p>" + "Many words about the subject. " * 100
FORM = "<form><input name=user><input type=password></form>"


@pytest.mark.parametrize(
    ("markup", "status", "expected"),
    [
        ("<title>Just a moment...</title><script>window._cf_chl_opt={}</script>", 403, True),
        ("<title>Making sure you're not a bot!</title><script src=/w.js></script>", 200, True),
        ("<title>Just a moment, please: a memoir</title><script></script>" + ARTICLE, 200, False),
        ("<title>Contact</title><div class=g-recaptcha></div>", 200, False),
    ],
)
def test_challenges(markup, status, expected):
    assert response_errors.is_challenge(page(markup, status=status)) == expected


@pytest.mark.parametrize(
    ("markup", "path", "redirected", "expected"),
    [
        ("<title>Sign in</title>" + FORM, "/report", False, True),
        (FORM, "/login?next=/report", True, True),
        ("<title>Sign in</title>" + FORM, "/login", False, False),
        ("<title>A short thread</title><p>Hello" + FORM, "/t/1", True, False),
        ("<title>How to log in</title>" + FORM + ARTICLE, "/help", False, False),
    ],
)
def test_login_walls(markup, path, redirected, expected):
    assert response_errors.is_login_wall(page(markup, "http://x.example" + path, hops=redirected)) == expected
