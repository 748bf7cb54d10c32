"""Cookies are kept and sent as a browser does."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from salticid.web.cookies import Jar
from tests.commands import invoke
from tests.server import Reply, html

SHOP = "https://shop.example.co.uk/a/b"


@pytest.mark.parametrize(
    ("set_cookie", "url", "sent"),
    [
        ('k="a b"', SHOP, 'k="a b"'),
        ('k={"a":[1,2]}', SHOP, 'k={"a":[1,2]}'),
        ("k[0]=é; unknown; SameSite=Lax", SHOP, "k[0]=é"),
        ("nameless", SHOP, "nameless"),
        ("k=1; Domain=.Example.CO.uk", "https://www.example.co.uk/a/", "k=1"),
        ("k=1", "https://www.shop.example.co.uk/a/", ""),
        ("k=1; Domain=co.uk", "https://other.co.uk/a/", ""),
        ("k=1; Domain=co.uk", SHOP, ""),
        ("k=1; Domain=ample.co.uk", "https://ample.co.uk/a/", ""),
        ("k=1", "https://shop.example.co.uk/ab", ""),
        ("k=1; Path=/", "https://shop.example.co.uk/ab", "k=1"),
        ("k=1; Secure", "http://shop.example.co.uk/a/b", ""),
        ("k=1; Max-Age=0", SHOP, ""),
        ("k=1; Expires=Thu, 01-Jan-1970 00:00:01 GMT", SHOP, ""),
        ("k=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:01 GMT", SHOP, "k=1"),
        ("k=1; Expires=never", SHOP, "k=1"),
        ("__Host-k=1; Secure", SHOP, ""),
    ],
)
def test_what_is_set_and_where_it_goes(set_cookie, url, sent):
    jar = Jar()
    jar.receive(SHOP, set_cookie, now=100)
    assert jar.header(url, now=101) == sent


@given(st.lists(st.sampled_from([*'=; ."\n-9', "Domain", "Expires", "Max-Age", "Path", "uk", "Jan 1", "é"])))
def test_no_header_sets_a_cookie_for_another_site_or_breaks_a_line(pieces):
    jar = Jar()
    jar.receive(SHOP, "".join(pieces), now=100)
    assert jar.header("https://other.co.uk/a/b", now=100) == "" and "\n" not in jar.header(SHOP, now=100)


def test_a_whole_browsers_file_signs_in_and_the_site_cannot_crowd_it_out(serve, crawl, tmp_path):
    rows = [("127.0.0.1", "sid", '"in"'), ("127.0.0.1", "", "bare"), ("extension id", "odd", "\x7f")]
    rows += [(f"site{number}.example", "id", "1") for number in range(3400)]
    (cookies := tmp_path / "cookies.txt").write_text(
        "".join("{}\tFALSE\t/\tFALSE\t0\t{}\t{}\n".format(*row) for row in rows)
    )
    flood = "\r\nSet-Cookie: ".join(f"c{number}=1" for number in range(300))
    site = serve({"/": Reply(html("Home", "/inner"), headers={"Set-Cookie": flood}), "/inner": html("Inner")})
    crawl(site.url, cookies=cookies)
    assert site.asked == ["/", "/inner"]
    assert all(entry.headers["Cookie"].startswith('sid="in"; bare') for entry in site.log)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("other.example\tFALSE\t/\tFALSE\t0\tsid\t1", "no cookie for 127.0.0.1, so the crawl is signed out"),
        ("127.0.0.1\tFALSE\t/\tTRUE\t0\tsid\t1", "need HTTPS"),
        ("127.0.0.1\tFALSE\t/\tFALSE\t1\tsid\t1\n127.0.0.1\tFALSE\t/\tFALSE\t0\ttheme\t1", "has expired"),
    ],
)
def test_a_file_that_signs_nobody_in_is_pointed_out(serve, out, tmp_path, line, said):
    (cookies := tmp_path / "cookies.txt").write_text(line)
    site = serve({"/": html("Home")})
    assert said in invoke("crawl", site.url, "-o", out, "--cookies", cookies).stderr
    assert not any("sid" in (entry.headers["Cookie"] or "") for entry in site.log)


def test_playwrights_storage_state(serve, crawl, tmp_path):
    entry = {"domain": "127.0.0.1", "path": "/", "expires": -1, "httpOnly": True, "secure": False, "sameSite": "Lax"}
    others = [{"expires": 1.5}, {"secure": True}, {"path": "/else"}, {"domain": ".other.example"}]
    cookies = [entry | {"name": "sid", "value": "in"}, *(entry | {"name": "no", "value": "1"} | one for one in others)]
    (state := tmp_path / "state.json").write_text(json.dumps({"cookies": cookies, "origins": []}, indent=2), "utf-16")
    site = serve({"/": html("Home")})
    crawl(site.url, cookies=state)
    assert {entry.headers["Cookie"] for entry in site.log} == {"sid=in"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"cookies": [], "origins": []}', "no cookies and no local storage"),
        ('{"cookies": [\n{"value": "s3cret"', "line 2: this is not valid JSON"),
        ('{"cookies": [{"name": "a", "value": "s3cret"}]}', "cookie 1: it has no 'domain'"),
        (
            '{"cookies": [{"domain": "a.example", "name": "a", "value": ["s3cret"]}]}',
            "cookie 1: a value is of the wrong",
        ),
    ],
)
def test_a_bad_storage_state_is_explained(out, tmp_path, text, said):
    (state := tmp_path / "state.json").write_text(text)
    result = invoke("crawl", "http://127.0.0.1:1/", "-o", out, "--cookies", state)
    assert said in result.stderr and "s3cret" not in result.stderr
