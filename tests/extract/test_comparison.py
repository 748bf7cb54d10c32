"""Only what was seen to vary, or what tells the time of the fetch, is passed over."""

import pytest

from salticid.extract.comparison import Noise, differences, pieces_of, without_times
from salticid.model import units
from salticid.web import tree

THEN, NOW = units.end_of("2026-03-14T09:30:00Z"), units.end_of("2026-03-17T16:05:00Z")


def pieces(html):
    return pieces_of(tree.parse(f"<p>Start.</p>{html}<p>End.</p>".encode(), 100), lambda reference: reference)


def is_same(old, new, *moments_later, language=None):
    noise = Noise()
    for again in moments_later:
        noise.learn(pieces(new), pieces(again))
    return not any(without_times(*differences(pieces(old), pieces(new), noise), (THEN, NOW), language))


@pytest.mark.parametrize(
    ("old", "new", "language"),
    [
        ("As of 2026-03-14T09:30:00.123Z", "As of 2026-03-17T16:05:01.9Z", None),
        ("Sat, 14 Mar 2026 09:30:00 GMT", "Tue, 17 Mar 2026 16:05:00 GMT", None),
        ("In Delhi: 3:00 pm", "In Delhi: 9:35 pm", None),
        ("Saturday, March 14, 2026", "Tuesday, March 17, 2026", None),
        ("Päivitetty lauantaina 14.3.2026 klo 11:30", "Päivitetty tiistaina 17.3.2026 klo 18:05", "fi"),
        ("Posted just now by Ann", "Posted 3 days ago by Ann", None),
        ("Posted 2 days ago", "Posted 5 days ago", None),
        ("Posted yesterday", "Posted March 13, 2026", None),
        ("vor 5 Minuten", "vor 3 Tagen", "de"),
        ("5分钟前", "3天前", "zh"),
        ("2 tuntia sitten", "3 päivää sitten", "fi"),
        (
            "<a href='?from=20260314093000&at=09%3A30'>New</a>",
            "<a href='?from=20260317160501&at=16%3A05'>New</a>",
            None,
        ),
        ("t=1773480600.5", "t=1773763500.25", None),
        ("<time datetime=2026-03-01>lately</time>", "<time datetime=2026-03-01>a while ago</time>", None),
    ],
)
def test_the_same_time_in_other_words_is_no_change(old, new, language):
    assert is_same(old, new, language=language)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("$25 online", "$45 online"),
        ("50,000 reads", "5,000 reads"),
        ("Dinner is served at 18:00", "Dinner is served at 20:30"),
        ("<code>timeout = 09:30:00</code>", "<code>timeout = 16:05:00</code>"),
        ("SHA-1: " + "a1" * 20, "SHA-1: " + "a1" * 19 + "a2"),
        ("Pay to GB29NWBK60161331926819", "Pay to GB29NWBK60161331926818"),
        ("<a href='get?file=v1.zip'>Get</a>", "<a href='get?file=v2.zip'>Get</a>"),
        ("<input type=submit value='Sold out'>", "<input type=submit value='Add to basket'>"),
        ("Supported until 2027-03-14", "Supported until 2027-03-17"),
        ("The meeting is on March 14, 2026", "The meeting is on March 21, 2026"),
        ("At 09:30:00 it was up", "At 16:05:00 it was down"),
        ("Posted 2 days ago", "Posted 1 day ago"),
        ("Open on Monday", "Open on Friday"),
        ("<pre>if x:\n  y</pre>", "<pre>if x:\ny</pre>"),
        ("<p>One</p><p>Two</p>", "<p>Two</p><p>One</p>"),
    ],
)
def test_an_edit_is_one_whatever_it_looks_like(old, new):
    assert not is_same(old, new, new)


@pytest.mark.parametrize(
    ("page", "values"),
    [
        ("<p>It costs {price} €. Katsottu {noise} kertaa.</p>", ["9", "1,310", "1,311"]),
        ("<p>价格{price}元，浏览{noise}次</p>", ["5", "8", "9"]),
        ("<p>{price}</p><p>{noise}</p>", ["1", "2", "3"]),
        ("<p>It costs {price}. Key: {noise}</p>", ["nH2i-yab_CA", "WhmIx-Mq_gt", "Qx9"]),
        ("<p>It costs {price}. Tip: {noise}</p>", ["Rinse it first.", "Use the lid, always.", "Use the spout."]),
        ("<p>It costs {price}.</p><aside>{noise}</aside>", ["Buy a kettle", "Socks are warm", "Go to sea"]),
        ("<p>{price}</p><ul>{noise}</ul>", ["<li>a", "<li>b<li>c", "<li>d<li>e<li>f"]),
        ("<a href='get?v={price}&t={noise}'>Get</a>", ["17", "a8", "b9"]),
    ],
)
def test_noise_is_passed_over_and_hides_no_edit_beside_it(page, values):
    old, *now = (page.format(price=25, noise=value) for value in values)
    assert is_same(old, *now) and not is_same(old, now[0])
    assert not is_same(old, *(page.format(price=45, noise=value) for value in values[1:]))


def test_a_shuffled_list_is_compared_in_any_order():
    assert is_same("<li>a<li>b<li>c", "<li>c<li>a<li>b", "<li>b<li>c<li>a")
    assert not is_same("<li>a<li>b<li>c", "<li>x<li>a<li>b", "<li>b<li>x<li>a")


def test_a_long_run_of_almost_values_takes_linear_time():
    """In quadratic time, this would not end."""
    for run in ("1", "a", "1 ", "1:", "a-", "1,"):
        assert not is_same(run * 50_000 + "!", run * 50_000 + "? 1", run * 50_000 + "? 2")
