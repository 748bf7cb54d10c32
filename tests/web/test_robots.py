import base64
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from salticid.web import robots, urls
from tests.shared import shared

# Where Google's suite and RFC 9309 part ways, we follow the RFC.
AGAINST_THE_RFC = {
    "/robots.txt itself is always allowed (2.2.2)": [
        ("stress/327748.textproto", "http://m.example.com/robots.txt"),
        ("stress/369883.textproto", "http://example.com/robots.txt"),
        ("stress/369883.textproto", "http://example.com/robots.txt"),
        ("stress/860237.textproto", "http://example.com/robots.txt"),
    ],
    "both sides are brought to one spelling before they are compared (2.2.2)": [
        ("correctness/non-ascii-paths.textproto", "http://foo.bar/foo/bar/ツ"),
        ("correctness/non-ascii-paths.textproto", "http://foo.bar/foo/bar/ツ"),
        ("correctness/non-ascii-paths.textproto", "http://foo.bar/foo/bar/baz"),
    ],
}


def test_googles_standard_cases():
    cases = [json.loads(line) for line in shared("data/robots-google/cases.jsonl").read_text().splitlines()]
    standard = [case for case in cases if case["type"] == "STANDARD"]
    differing = []
    for case in standard:
        rules = robots.parse(base64.b64decode(case["robots_b64"]), case["agent"])
        if (rules.forbids(urls.target(urls.resolve(case["url"]))) is None) != case["allowed"]:
            differing.append((case["file"], case["url"]))
    assert len(standard) == 378
    assert sorted(differing) == sorted(case for cases in AGAINST_THE_RFC.values() for case in cases)


def test_real_files_are_read():
    files = sorted(shared("data/robots-real/files").iterdir())
    assert len(files) == 106
    for file in files:
        body = file.read_bytes()
        rules = robots.parse(body)
        if first := re.search(rb"(?im)^user-agent: \*\r?\ndisallow: (/[a-z/]+)\r?$", body):
            assert f"Disallow: {first[1].decode()}" in [rule.line for rule in rules.rules], file.name
        assert len(rules.sitemaps) >= len(re.findall(rb"(?im)^sitemap:", body)), file.name


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark(encoding):
    assert (
        robots.parse("User-agent: *\r\nDisallow: /private".encode(encoding)).forbids("/private/a")
        == "Disallow: /private"
    )


def test_html_has_no_rules():
    assert robots.parse(b"<!doctype html><title>Home</title><p>Disallow: /").rules == []


def test_our_group_replaces_the_general_one_and_a_similar_name_does_not():
    body = b"User-agent: *\nDisallow: /a\nCrawl-delay: 9\n\nUser-agent: salt\nDisallow: /\n\n"
    body += b"User-agent: SALTICID/1\nDisallow: /b\nCrawl-delay: 1.5"
    rules = robots.parse(body)
    assert (rules.forbids("/a"), rules.forbids("/b"), rules.delay) == (None, "Disallow: /b", 1.5)


def test_a_rule_cut_by_the_size_limit_is_ignored():
    start = b"User-agent: *\n#".ljust(robots.SIZE_LIMIT - len(b"\nDisallow: /"), b"#")
    assert robots.parse(start + b"\nDisallow: /private").forbids("/public") is None


@given(st.text("ab/*", max_size=7), st.booleans(), st.text("ab/", max_size=9))
def test_wildcards_agree_with_a_regular_expression(pattern, anchored, path):
    rules = robots.parse(f"User-agent: *\nDisallow: /{pattern}{'$' * anchored}".encode())
    expected = re.match(pattern.replace("*", ".*") + "$" * anchored, path)
    assert bool(rules.forbids("/" + path)) == bool(expected)


@given(
    st.lists(
        st.sampled_from(
            [b"User-agent:", b"*", b"\n", b"Disallow:", b"/", b"%", b"\xff", b"Crawl-delay:", b"nan", b"-1", b"$"]
        )
    )
)
def test_any_bytes_parse(pieces):
    rules = robots.parse(b"".join(pieces))
    assert rules.delay >= 0 and rules.forbids("/robots.txt") is None


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["NoIndex, noarchive"], {"noindex", "noarchive"}),
        (["none"], {"none", "noindex", "nofollow"}),
        (["otherbot: noindex, nofollow", "salticid: noarchive"], {"noarchive"}),
        (["max-image-preview: none, nofollow"], {"nofollow"}),
    ],
)
def test_directives(values, expected):
    assert robots.directives(values, "salticid") == expected


def test_the_token_of_a_user_agent():
    agents = ["MyBot/2 (+https://x.example)", "Mozilla/5.0 (compatible; Other/1)", "Mozilla/5.0 (X11)"]
    assert [robots.token_of(agent) for agent in agents] == ["mybot", "other", "salticid"]
