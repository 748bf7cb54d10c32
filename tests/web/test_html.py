import pytest
from hypothesis import given
from hypothesis import strategies as st

from salticid.errors import Refused
from salticid.web import urls, walls
from salticid.web.html import Html, css_references

URL = "http://x.example/forum/t/7/"


def targets(found):
    return [urls.target(url) for url in found]


def test_links_honour_the_base_and_keep_their_first_text():
    html = Html(
        '<base href="/forum/"><meta content="0;url=next.html" http-equiv="Refresh"><link rel=next href=p2>'
        '<a href="files/9#a"></a><a href="./files/9"> The\n<b>file</b></a>'
        '<a href="#top">top</a><a href="mailto:a@b">mail</a>'
        '<a href=i><img alt="An image"></a><iframe src=frame></iframe><map><area href=area></map>',
        URL,
    )
    assert {urls.target(url): text for url, text in html.links().items()} == {
        "/forum/files/9": "The file",
        "/forum/i": "An image",
        "/forum/area": "",
        "/forum/frame": "",
        "/forum/p2": "",
        "/forum/next.html": "",
    }


def test_assets_and_feeds():
    html = Html(
        '<link rel="Stylesheet" href=/s.css><link rel=alternate type=application/rss+xml href=/feed>'
        "<script src=/s.js></script>"
        '<img src=/a.png srcset="/b,c.png 2x,/d.png 3x"><img src="data:image/png;base64,AA">'
        '<p style="background:url(/e.png)">'
        "<style>@import '/f.css'; /* url(/no.png) */ a { fill: url(#gradient) }</style>",
        URL,
    )
    assert "/no.png" not in html.visible_text
    assert targets(html.assets()) == ["/s.css", "/s.js", "/a.png", "/b,c.png", "/d.png", "/e.png", "/f.css"]
    assert targets(html.feeds()) == ["/feed"]
    assert css_references('@import url("a.css"); b { src: URL( c.woff ) }') == ["a.css", "c.woff"]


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
    with pytest.raises(Refused) as refusal:
        Html(markup, URL)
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
    assert targets(Html(markup + "<a href=/end>", URL).links()) == ["/end"]


@given(
    st.lists(
        st.sampled_from(
            [
                "<a href=",
                "<base href=",
                "<meta http-equiv=refresh content=",
                "<img srcset=",
                '"',
                ">",
                "0;",
                "//",
                "?",
                "é",
                "\0",
                "<svg>",
                ",",
                " ",
            ]
        )
    )
)
def test_any_markup_gives_only_proper_urls(pieces):
    html = Html("".join(pieces), URL, "windows-1251", max_nesting=100)
    assert all(urls.resolve(url) == url for url in [*html.links(), *html.assets()])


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
    assert walls.is_challenge(Html(markup, URL), markup.encode(), status) == expected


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
    assert walls.is_login_wall(Html(markup, URL), markup.encode(), "http://x.example" + path, redirected) == expected
