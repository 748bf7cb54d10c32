"""Which requests of a button beside a list are sent, and which buttons may POST."""

import pytest

from salticid.browser import ways
from salticid.model.capture import Request

HOME = "http://site.example"


def button(label, hint=""):
    return {"label": label, "hint": hint, "rowsAbove": 5, "rowsBelow": 0, "isAside": False}


def request(target):
    """A body follows a space."""
    target, _, body = target.partition(" ")
    return Request(HOME + target, "POST" if body else "GET", {}, body.encode(), is_static=False, loading=False)


def sent(label, target):
    """Signed out, and signed in."""
    return tuple(not ways.Screen(is_signed_in).doubt(button(label), request(target)) for is_signed_in in (False, True))


@pytest.mark.parametrize(
    ("label", "target"),
    [
        ("Load more", "/api/posts"),
        ("Load more", "/rows/20"),
        ("Load more", "/more.php?id=812"),
        ("Load more", "/ajax action=load_more&page=2&cat=7"),
        ("Show 10 more comments", "/posts/31/comments"),
        ("Older posts", "/feed?max_id=9912&user_id=4"),
        ("Mehr laden", "/api?p=1"),
        ("もっと見る", "/api/news"),
        ("›", "/list/7?start=20"),
        ("3", "/rows/2"),
        ("Näytä lisää", "/api/posts?offset=10&limit=10&_=1700000000000"),
        ("Näytä lisää", "/api/posts?cursor=YXJyYXk"),
        ("Näytä lisää", "/blog/page/2/"),
        ("Näytä lisää", '/graphql {"query": "{ posts(id: 3) { title } }"}'),
    ],
)
def test_reading_on_is_sent(label, target):
    assert sent(label, target) == (True, True)


@pytest.mark.parametrize(
    ("label", "target"),
    [
        ("Reserve", "/api/reserve?id=3"),
        ("Reserve", "/api/reserve/1"),
        ("Reserve more seats", "/api/seats?table=12"),
        ("Got it", "/notifications/41/seen"),
        ("Claim voucher", "/api/v?code=SPRING"),
        ("This was helpful", "/api/helpful?id=3&page=2"),
        ("This was helpful", '/api/helpful {"review": {"id": 3}, "page": 2}'),
        ("Next", "/api/progress?lesson_id=3"),
        ("4", "/api/stars?id=4"),
        ("Varaa", "/api/x a=b"),
    ],
)
def test_what_names_an_item_or_posts_is_not(label, target):
    assert sent(label, target) == (False, False)


@pytest.mark.parametrize(
    ("label", "target"), [("Got it", "/api/seen"), ("Näytä lisää", "/rows/1"), ("4", "/n?score=4")]
)
def test_signed_in_it_takes_a_sign_of_reading(label, target):
    assert sent(label, target) == (True, False)


def test_a_request_like_the_one_that_loaded_the_list_continues_it():
    screen = ways.Screen(is_signed_in=True)
    screen.trust(request("/api?do=rows&group=17&n=0"))
    assert not screen.doubt(button("Näytä lisää"), request("/api?do=rows&group=17&n=30"))
    assert screen.doubt(button("Näytä lisää"), request("/api?do=seen&group=17&n=30"))


def test_only_a_pager_may_post():
    pagers = [("2", ""), ("...", ""), ("Next »", ""), ("Last", ""), ("Seuraava", "javascript:post('gv','Page$Next')")]
    others = [("Reserve", "ctl00$PageContent$btn"), ("Hyväksy", ""), ("Approve and next", "pager"), ("4", "rate(4)")]
    assert [one for one in pagers + others if ways.may_post(button(*one))] == pagers
