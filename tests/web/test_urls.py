import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from salticid.web import urls
from tests.shared import shared

PIECES = [
    "/",
    "//",
    "\\",
    "..",
    ".",
    "%2e",
    "?",
    "#",
    "a",
    "é",
    " ",
    "\t",
    "\n",
    ":",
    "@",
    "http:",
    "https://",
    "%",
    "&",
    "x.org",
]
references = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
BASES = ["http://a.example/", "https://a.example/b/c.html?d=/e", "http://a.example:81/b/"]


def test_the_web_platform_tests():
    cases = json.loads(shared("data/url-wpt/urltestdata.json").read_text())
    web = 0
    for case in (case for case in cases if isinstance(case, dict)):
        expected = None
        if case.get("protocol") in ("http:", "https:"):
            web += 1
            query = case["search"] or "?" * case["href"].partition("#")[0].endswith("?")
            expected = f"{case['protocol']}//{case['host']}{case['pathname']}{query}"
        assert urls.resolve(case["input"], case["base"]) == expected, case
    assert web == 247


@pytest.mark.parametrize(
    ("reference", "encoding", "expected"),
    [
        ("\n  /a\t", "utf-8", "http://x.example/a"),
        ("\\docs\\b", "utf-8", "http://x.example/docs/b"),
        ("/AC%252FDC", "utf-8", "http://x.example/AC%252FDC"),
        ("/♥?c=€", "iso-8859-15", "http://x.example/%E2%99%A5?c=%A4"),
        ("/?c=♥", "windows-1252", "http://x.example/?c=%26%239829%3B"),
        ("/?c=é", "utf-16le", "http://x.example/?c=%C3%A9"),
        ("http://i❤.example/", "utf-8", "http://xn--i-7iq.example/"),
        ("http://Bücher.example:80/#top", "utf-8", "http://xn--bcher-kva.example/"),
        ("http://user:secret@y.example/@me", "utf-8", "http://y.example/@me"),
        ("javascript:alert(1)", "utf-8", None),
        ("http://[", "utf-8", None),
    ],
)
def test_resolving(reference, encoding, expected):
    assert urls.resolve(reference, "http://x.example/dir/page", encoding) == expected


def test_the_bytes_of_a_location_are_escaped_not_decoded():
    assert urls.from_header("/caf\xc3\xa9", BASES[0]) == "http://a.example/caf%C3%A9"
    assert urls.from_header("/caf\xe9", BASES[0]) == "http://a.example/caf%E9"


@given(references, st.sampled_from(BASES))
def test_a_resolved_url_is_final_and_splits_into_its_parts(reference, base):
    if url := urls.resolve(reference, base):
        assert urls.resolve(url) == url
        assert url.isascii() and not set(url) & set("# \t\n")
        assert urls.origin(url) + urls.target(url) == url
        assert url.startswith(urls.folder(url))


@given(st.lists(st.tuples(references, st.sampled_from([*BASES, "https://a.example/b/other"])), max_size=20))
def test_the_cache_changes_no_answer(cases):
    for reference, base in cases:
        assert urls.resolver(base)(reference) == urls.resolve(reference, base)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("example.org", "https://example.org"),
        ("example.org/a?b=http://c", "https://example.org/a?b=http://c"),
        ("example.org:8080/a", "http://example.org:8080/a"),
        ("example.org:8443", "https://example.org:8443"),
        ("example.org:80", "http://example.org:80"),
        ("localhost:8000", "http://localhost:8000"),
        ("127.0.0.1/a", "http://127.0.0.1/a"),
        ("[::1]:8000", "http://[::1]:8000"),
        ("HTTP://example.org", "HTTP://example.org"),
    ],
)
def test_addresses_as_people_type_them(typed, expected):
    assert urls.with_scheme(typed) == expected


@pytest.mark.parametrize(
    ("host", "site"),
    [
        ("a.b.example.co.uk", "example.co.uk"),
        ("me.github.io", "me.github.io"),
        ("127.0.0.2:80", "127.0.0.2"),
        ("[::1]", "[::1]"),
    ],
)
def test_registered_domains(host, site):
    assert urls.site(f"https://{host}/") == site


def test_private_addresses_in_every_spelling():
    private = [
        "127.0.0.1",
        "10.1.2.3",
        "100.64.0.1",
        "0.0.0.0",
        "[::1]",
        "::ffff:10.0.0.1",
        "64:ff9b::7f00:1",
        "fe80::1%eth0",
        "a.localhost.",
    ]
    assert [name for name in private if not urls.is_private(name)] == []
    assert [name for name in ("93.184.216.34", "2606:4700::1", "example.org") if urls.is_private(name)] == []
