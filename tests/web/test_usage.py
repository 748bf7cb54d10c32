"""Usage preferences, from robots.txt and from headers."""

import pytest

from salticid.web import robots, usage


def stated(rules="", target="/a", **headers):
    parsed = robots.parse(f"User-agent: *\n{rules}".encode())
    return usage.preferences(parsed, target, lambda name: headers.get(name.removeprefix("content-"), []))


@pytest.mark.parametrize("rule", ["Content-Signal: ai-train=no", "content-usage: train-ai=n"])
def test_a_group_with_only_a_preference_does_not_take_the_next_groups_rules(rule):
    body = f"User-agent: *\n{rule}\n\nUser-agent: OtherBot\nDisallow: /\nContent-Signal: search=no".encode()
    ours = robots.parse(body)
    assert ours.forbids("/a") is None
    assert usage.preferences(ours, "/a", lambda name: []) == {"ai-train": "no"}
    assert robots.parse(body, "otherbot").forbids("/a") == "Disallow: /"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("search=yes,ai-train=no,use=reference", {"search": "yes", "ai-train": "no", "use": "reference"}),
        ("AI-Input = Disallow, search=allow", {"search": "yes", "ai-input": "no"}),
        ("search=maybe, other=no", {}),
    ],
)
def test_content_signal(value, expected):
    assert stated(f"Content-Signal: {value} # ai-input=yes") == stated(signal=[value]) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("train-ai=n, ai-use=n, search=y", {"search": "yes", "ai-input": "no", "ai-train": "no"}),
        ("train-ai=n, train-ai=y", {"ai-train": "yes"}),
        ("train-ai=n, train-ai", {}),
        ('other="a, search=n", list=(1 b;c=?0), train-ai=n;why=1', {"ai-train": "no"}),
        ('train-ai="n", search=no', {}),
        ("Train-AI=n, search=y", {}),
        ("search=y, train-ai = n", {}),
        ("search=y,", {}),
    ],
)
def test_content_usage_is_a_structured_dictionary(value, expected):
    assert stated(f"Content-Usage: {value}") == stated(usage=[value]) == expected


def test_the_longest_path_wins_and_a_forbidden_one_has_no_preference():
    rules = (
        "Disallow: /never\nContent-Usage: train-ai=n\nContent-Usage: /open/ train-ai=y\nContent-Usage: /*.pdf$ search=n"
    )
    found = [stated(rules, target) for target in ("/a", "/open/a", "/open/a.pdf", "/never")]
    assert found == [{"ai-train": "no"}, {"ai-train": "yes"}, {"search": "no"}, {}]


def test_of_several_statements_the_strictest_holds():
    rules = "Content-Usage: /a train-ai=y\nContent-Usage: /a train-ai=n\nContent-Signal: search=yes, use=immediate"
    found = stated(rules, usage=["search=n", "ai-use=y"], signal=["use=full"])
    assert found == {"search": "no", "ai-input": "yes", "ai-train": "no", "use": "immediate"}
