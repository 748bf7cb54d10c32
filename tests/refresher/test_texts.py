import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from salticid.extract.volatile import Dated, is_same
from salticid.model import units
from salticid.refresher import diff
from salticid.web import cache_headers

THEN, NOW = units.end_of("2026-03-14T09:30Z"), units.end_of("2026-03-17T16:05Z")


def same(old, new):
    return is_same(Dated(f"Start.\n\n{old}\n\nEnd.", THEN), Dated(f"Start.\n\n{new}\n\nEnd.", NOW))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("As of 2026-03-14T09:30:00.123Z", "As of 2026-03-17T16:05:09.9Z"),
        ("Sat, 14 Mar 2026 09:30:00 GMT", "Tue, 17 Mar 2026 16:05:00 GMT"),
        ("In Delhi: 3:00 pm", "In Delhi: 9:35 pm"),
        ("Saturday, March 14, 2026", "Tuesday, March 17, 2026"),
        ("Stand: 14.03.2026", "Stand: 17.03.2026"),
        ("Posted just now by Ann", "Posted 3 days, 6 hours ago by Ann"),
        ("2 seconds ago", "33.3 minutes ago"),
        ("vor 5 Minuten", "vor 3 Tagen"),
        ("更新于5分钟前", "更新于3天前"),
        ("1,204 views", "1,310 views"),
        ("You are visitor number 17. 3 users online.", "You are visitor number 18. 9 users online."),
        ("Wyświetlenia: 12. 阅读 5 次. 7 people are viewing", "Wyświetlenia: 13. 阅读 8 次. 9 people are viewing"),
        ("In 0.01 seconds with 9 queries. Memory: 4.5 MiB", "In 0.02 seconds with 12 queries. Memory: 4.1 MiB"),
        ("Token: nH2iyabCA-jcptsOoDvnMVSW", "Token: WhmIxMq_gtPIBpvtmP-johXa"),
        ("Built in 0.0123 seconds", "Built in 12 ms"),
        ("Generated in about 0.009s by Fossil", "Generated in about 0.007s by Fossil"),
        ("Request ID: 8f3a9c21", "Request ID: 00417755"),
        ("Key 123e4567-e89b-12d3-a456-426614174000", "Key 923e4567-e89b-12d3-a456-426614174999"),
        ("t=1773480600.5", "t=1773763500.25"),
        ("Advertisement\n\nBuy kettles", "Advertisement\n\nBuy socks"),
        ("Sponsored: kettles", "Sponsored by a maker of socks"),
    ],
)
def test_what_is_volatile_is_no_change(old, new):
    assert same(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Opens at 9:00", "Opens at 10:00"),
        ("Supported until 2027-03-14", "Supported until 2027-03-17"),
        ("The meeting is on March 14, 2026", "The meeting is on March 21, 2026"),
        ("Version 3.11.7", "Version 3.11.8"),
        ("Pay to DE89370400440532013000", "Pay to DE02120300000000202051"),
        ("The free plan has 100 queries", "The free plan has 50 queries"),
        ("Memory: 512 MB", "Memory: 256 MB"),
        ("It costs $1,204", "It costs $1,310"),
        ("The timeout is 30 seconds", "The timeout is 60 seconds"),
        ("The bridge was built in 1932", "The bridge was built in 1933"),
        ("The session cookie is optional", "The session cookie is required"),
        ("At 09:30:00 it was up", "At 16:05:00 it was down"),
        ("Ad hoc networks are slow", "Ad hoc networks are fast"),
        ("One line", "One line\n\nAnd another"),
    ],
)
def test_a_small_edit_is_one(old, new):
    assert not same(old, new)


def test_a_long_run_of_almost_values_takes_linear_time():
    """In quadratic time, this would not end."""
    for run in ("1", "a", "1 ", "1:", "a-", "token ", "1,"):
        assert not same(run * 100_000 + "!", run * 100_000 + "?")


sentences = st.lists(st.sampled_from(["ant", "bee", "3.5", "蜘", "蛛", ",", " ", " "]), max_size=20).map("".join)


@given(sentences, sentences)
def test_a_short_passage_holds_both_texts(old, new):
    old, new = f"A {old}", f"A {new}"
    passages = diff.passages(old, new)
    assert bool(passages) == (old != new)
    for text, other in ((old, "added"), (new, "removed")):
        assert all("".join(piece for kind, piece in passage if kind != other) == text for passage in passages)


def test_a_diff_shows_words_in_their_context_and_not_the_rest():
    filler = " ".join(f"w{n}" for n in range(5000))
    (passage,) = diff.passages(f"Same.\n{filler} costs 1,204 now {filler}", f"Same.\n{filler} costs 1,310 now {filler}")
    assert "w4999 costs [-1,204-]{+1,310+} now w0" in diff.marked(passage) and len(diff.marked(passage)) < 200


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("蜘蛛很小", "蜘蛛很大", "蜘蛛很[-小-]{+大+}"),
        ("Use max_size, in 3.11.7.", "Use max_len, in 3.11.7.", "Use [-max_size-]{+max_len+}, in 3.11.7."),
        ("यह किताब है", "यह किताबें है", "यह [-किताब-]{+किताबें+} है"),
    ],
)
def test_a_diff_keeps_words_whole(old, new, marked):
    assert list(map(diff.marked, diff.passages(old, new))) == [marked]


def test_a_long_table_with_every_second_row_changed_is_compared_quickly():
    old, new = ("\n".join(f"Item {n}\t{price if n % 2 else 5}" for n in range(30_000)) for price in (7, 8))
    began = time.process_time()
    found = list(map(diff.marked, diff.passages(old, new)))
    assert time.process_time() - began < 5
    assert found == [f"Item {n}\t[-7-]{{+8+}}" for n in range(1, 30_000, 2)]


@pytest.mark.parametrize("length", [5, 30_000])
def test_a_moved_line_is_the_only_difference(length):
    lines = "\n".join(f"Line {n}" for n in range(length))
    assert list(map(diff.marked, diff.passages(f"Moved\n{lines}", f"{lines}\nMoved"))) == ["[-Moved-]", "{+Moved+}"]


def test_headers_are_read_by_the_servers_own_clock():
    headers = {"date": "Sun, 06 Nov 1994 08:49:37 GMT", "last-modified": "Sunday, 06-Nov-94 07:49:37 GMT"}
    headers |= {"expires": "Sun Nov  6 08:59:37 1994", "cache-control": "s-maxage=5"}
    assert (cache_headers.age(headers.get, NOW), cache_headers.expiry(headers.get, NOW)) == (3600, NOW + 600)
    headers |= {"cache-control": "public, max-age=60", "last-modified": "0"}
    assert (cache_headers.age(headers.get, NOW), cache_headers.expiry(headers.get, NOW)) == (None, NOW + 60)
