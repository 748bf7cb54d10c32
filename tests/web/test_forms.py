"""The URLs of GET forms, and the links of headers."""

import pytest

from salticid.web import link_headers, urls
from salticid.web.actions.forms import signs_of
from salticid.web.actions.links import Signs
from salticid.web.link_extractor import Outline

URL = "http://x.example/a/page?old=1"
LIST = "<select name=s><option value=1>One<option>Two  words</select>"


def forms(markup, encoding="utf-8"):
    return Outline(markup.encode(), URL, encoding).choice_forms()


def targets(markup, encoding="utf-8"):
    return [urls.target(one.url) for form in forms(markup, encoding) for one in form.submissions()]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (f"<form>{LIST}</form>", "/a/page?s=1 /a/page?s=Two+words"),
        (f"<base href=/b/><form method=GET action='r?x=1#top'>{LIST}</form>", "/b/r?s=1 /b/r?s=Two+words"),
        (f"<table><form action=/r><tr><td>{LIST}</td></tr></form></table>", "/r?s=1 /r?s=Two+words"),
        ("<form id=f action=/r></form><select form=f name=s><option>a<option>b</select>", "/r?s=a /r?s=b"),
        (
            "<form action=/r><select name=s><option value=''>Choose<option disabled>x<option>a&amp;b</select>",
            "/r?s=a%26b",
        ),
        (
            "<form action=/r><input type=hidden name=h value=é>"
            "<input type=radio name=r value=a><input type=radio name=r>",
            "/r?h=%C3%A9&r=a /r?h=%C3%A9&r=on",
        ),
        ("<form action=/r><input type=checkbox name=c value=1><button>Go</button>", "/r /r?c=1"),
        ("<form action=/r><button name=v value=a>A</button><input type=submit name=v value=B>", "/r?v=a /r?v=B"),
        ("<form action=/r><button formaction=/s>S</button><button formmethod=post>P</button>", "/s"),
        ("<form action=/r><input name=q disabled><input type=hidden name=p value=2><button>Next</button>", "/r?p=2"),
        (f"<form method=post>{LIST}</form>", ""),
        (f"<form>{LIST}<input name=q></form>", ""),
        (f"<form>{LIST}<textarea name=t></textarea></form>", ""),
        (f"<form action='javascript:go()'>{LIST}</form>", ""),
        (f"<template><form>{LIST}</form></template>", ""),
        ("<form action=/r><input type=hidden name=h value=1></form>", ""),
        ("<form action=/r><select name=s></select><button>Go</button></form>", ""),
        ("<form><button>Menu</button></form>", ""),
    ],
)
def test_a_form_gives_the_urls_that_a_browser_would_ask_for(markup, expected):
    assert targets(markup) == expected.split()


def test_a_query_is_in_the_encoding_of_its_page():
    markup = "<form action=/r><select name=s><option>é<option>ж</select></form>"
    assert targets(markup, "windows-1252") == ["/r?s=%E9", "/r?s=%26%231078%3B"]


@pytest.mark.parametrize(
    ("action", "inside"),
    [
        ("/r", "<input type=submit value=Submit name=submit>"),
        ("/r", "<button>Apply filters</button>"),
        ("/r", "<button>Show report</button>"),
        ("/archive", "<button>Go</button>"),
        ("/report", "<button>View</button>"),
        ("/r", "<input type=hidden name=start value=20>"),
        ("/r", "<input type=hidden name=action value=view>"),
        ("/r", "<select name=city><option>New York<option>Archive</select>"),
        ("/r", "<select name=sort><option value=new>New<option value=rate>Rating</select>"),
    ],
)
def test_ordinary_choosers_are_not_taken_for_actions(action, inside):
    (form,) = forms(f"<form action={action}>{LIST}{inside}</form>")
    assert [one.url for one in form.submissions() if Signs.PLAIN_ACTION in signs_of(form, one)] == []


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ('</p2>; rel="next"', ["/p2"]),
        ('<p,2>; title="a, <b>; rel=up"; REL=Next , </p0>;rel="prev first"', ["/a/p,2", "/p0"]),
        ('</x>; title="rel=next"; rel=preload; rel=next', []),
        ("</de>; rel=alternate; hreflang=de", ["/de"]),
        ('</p2>; rel=next; anchor="/other"', []),
        (
            '</api/>; rel="https://api.example/", </?p=1>; rel=shortlink, </j>; rel=alternate; type="application/json"',
            [],
        ),
        ('<mailto:a@b>; rel=next, <; rel="next', []),
    ],
)
def test_a_link_header_leads_only_to_pages(value, expected):
    assert list(map(urls.target, link_headers.pages(link_headers.parse([value], URL)))) == expected
