import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from salticid.model import units
from salticid.refresher import diff
from salticid.web import cache_headers

THEN, NOW = units.end_of("2026-03-14T09:30Z"), units.end_of("2026-03-17T16:05Z")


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
