"""Pages behind GET forms."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.conftest import paths
from tests.server import html, prose, redirect, tree


def select(name, *values):
    return f"<select name={name}>{''.join(f'<option>{value}' for value in values)}</select>"


def form(inside, action="", button="<button>Go</button>"):
    return f'<form action="{action}">{inside}{button}</form>'


def query(request):
    return dict(parse_qsl(urlsplit(request.path).query))


def results(request):
    return html(request.path) if "?" in request.path else None


def sent(site):
    return [path for path in site.asked if "?" in path]


def test_each_option_of_a_list_is_a_page(serve, crawl):
    chooser = form(select("region", "north", "south", "east"), "/offices")
    site = serve({"/": html("Home") + chooser}, lambda request: (page := results(request)) and page + chooser)
    assert paths(crawl(site.url)) == ["/", *(f"/offices?region={name}" for name in ("east", "north", "south"))]
    assert len(site.asked) == 4


def test_a_list_that_depends_on_another_is_followed(serve, crawl):
    def towns(request):
        land = query(request).get("land")
        inside = f"<input type=hidden name=land value={land}>" + select("town", f"{land}a", f"{land}b")
        return land and html(request.path) + form(inside, "/find")

    site = serve({"/": html("Home") + form(select("land", *"pqrstu"), "/find")}, towns)
    assert len(paths(crawl(site.url))) == 1 + 6 + 12


@pytest.mark.parametrize(
    "markup",
    [
        form(select("item", 1, 2), "/cart", "<button>Add to cart</button>"),
        form(select("answer", "yes", "no"), "/poll", "<input type=submit value=Vote>"),
        form(select("size", "s", "m"), "/profile", "<button>Save</button>"),
        form(select("list", "news", "offers"), "/mail", "<button>Subscribe</button>"),
        form(select("n", 1, 2), "/posts/delete"),
        form(select("slot", "9am", "10am"), "/x", "<button>Book now</button>"),
        form(select("year", 2030, 2031), "/enrol", "<button>Enrol</button>"),
        form("<input type=hidden name=poll value=7>" + select("a", 1, 2), "/x", "<button>Submit your answer</button>"),
        form("<input type=hidden name=id value=7>" + select("attending", "yes", "no"), "/x", ""),
        form(select("state", "open", "shut"), "/ticket", "<button>Update</button>"),
        form(select("theme", "dark", "light"), "/set", "<input type=submit>"),
        form(select("action", "approve", "reject"), "/items"),
        form(select("n", 1, 2) + "<input type=hidden name=csrf value=a1b2c3d4e5f6>", "/x"),
        form(select("n", 1, 2) + "<input type=hidden name=_method value=put>", "/x"),
        form(select("n", 1, 2), "/x", "<button onclick=\"return confirm('Sure?')\">Go</button>"),
    ],
)
def test_a_form_that_might_write_is_counted_and_not_sent(serve, crawl, markup):
    site = serve({"/": html("Home") + markup}, results)
    assert crawl(site.url, render="never").status().skipped_by_reason == {"write": 2}
    assert site.asked == ["/"]


def test_signed_in_a_button_must_not_even_say_submit(serve, crawl):
    home = html("Home") + form(select("a", 1, 2), "/x", "<button>Submit</button>") + form(select("b", 1, 2), "/x")
    site = serve({"/": home}, results)
    crawl(site.url, headers="Cookie: session=abc")
    assert sorted(sent(site)) == ["/x?b=1", "/x?b=2"]


def test_signed_in_a_form_must_show_that_it_reads(serve, crawl):
    item = "<input type=hidden name=id value=7>"
    reading = form(item + select("a", 1), "/x", "<button>Show</button>") + form(item + select("sort", 1, 2), "/x", "")
    others = form(select("b", 1, 2), "/x", "") + form(select("c", 1, 2), "/x", "<button>OK</button>")
    site = serve({"/": html("Home") + reading + others}, results)
    folder = crawl(site.url, headers="Cookie: session=abc")
    assert sorted(sent(site)) == ["/x?id=7&a=1", "/x?id=7&sort=1", "/x?id=7&sort=2"]
    assert "form" in folder.why(site.url + "x?b=1").detail


def test_a_button_in_a_language_that_we_lack_is_no_sign(serve, crawl):
    chooser = form(select("alue", "p", "e"), "/toimistot", "<button>Näytä</button>")
    site = serve({"/": f'<html lang="fi"><meta charset="utf-8"><title>Koti</title><p>{prose(1)}</p>{chooser}'}, results)
    crawl(site.url)
    assert sorted(sent(site)) == ["/toimistot?alue=e", "/toimistot?alue=p"]


def test_forms_obey_the_scope_the_depth_and_nofollow(serve, crawl):
    closed = html("Closed", head="<meta name=robots content=nofollow>") + form(select("c", 1, 2))
    home = html("Docs", "closed") + form(select("a", 1, 2)) + form(select("b", 1, 2), "/outside")
    site = serve({"/docs/": home, "/docs/closed": closed}, results)
    assert paths(crawl(site.url + "docs/", max_depth=0)) == ["/docs/"]
    crawl([], max_depth=None)
    assert sorted(sent(site)) == ["/docs/?a=1", "/docs/?a=2"]


def test_what_is_past_the_limit_is_said(serve, crawl):
    site = serve({"/": html("Home") + form(select("a", *range(30)) + select("b", *range(40)), "/r")}, results)
    folder = crawl(site.url)
    assert len(set(sent(site))) == 100
    assert {f"/r?a={n}&b=0" for n in range(30)} | {f"/r?a=0&b={n}" for n in range(40)} <= set(sent(site))
    assert crawl([], exclude="/none").status().skipped_by_reason == {"form-limit": 1}
    assert "100 of the 1,200 choices" in folder.why(site.url + "r?a=1&b=32").detail


def with_form_on_every_page(count, markup, result):
    """`result` makes the answer to the form from the page's path, its plain HTML and the choice."""
    plain = tree(count)

    def route(request):
        choice, request.path = query(request), request.path.partition("?")[0]
        page = (home := plain(request)) and home + markup.replace("HERE", request.path)
        return result(request.path, page, choice) if choice else page

    return route


@pytest.mark.parametrize(
    ("markup", "result"),
    [
        (form(select("sort", "name", "price", "date")), lambda path, page, choice: f"{page}<p>By {choice['sort']}</p>"),
        (form(select("lang", "de", "fr", "it")), lambda path, page, choice: f"{page}<p>{prose(choice, 8)}</p>"),
        (
            form(select("lang", "de", "fr", "it") + "<input type=hidden name=back value=HERE>", "/language"),
            lambda path, page, choice: redirect(choice["back"]),
        ),
        (form(select("f", 1, 2, 3), "/jump"), lambda path, page, choice: redirect(f"/p/{choice['f']}")),
    ],
    ids=["sort", "language", "return", "jump"],
)
def test_a_form_on_every_page_that_brings_nothing_is_soon_left(serve, crawl, markup, result):
    site = serve(otherwise=with_form_on_every_page(60, markup, result))
    folder = crawl(site.url, per_host=1)
    assert len([path for path in paths(folder) if "?" not in path]) == 60
    assert len(sent(site)) <= 30
    assert folder.status().stop_reason == "done"


@pytest.mark.parametrize(
    "addition",
    [
        lambda path, year: f"<p>{prose(path + year)}</p>",
        lambda path, year: f"<table><tr><td>Rain<td>{int(path[3:] or 0) * 1000 + int(year) % 7 * 11} mm</table>",
        lambda path, year: f"<a href={path.rstrip('/')}/report-{year}>Report</a>",
    ],
    ids=["words", "figures", "links"],
)
def test_a_form_on_every_page_that_brings_something_is_sent_on_all(serve, crawl, addition):
    markup = form(select("year", 2021, 2022))
    route = with_form_on_every_page(15, markup, lambda path, page, choice: page + addition(path, choice["year"]))
    site = serve(otherwise=lambda request: html(request.path) if "report-" in request.path else route(request))
    crawl(site.url)
    assert len({path for path in sent(site) if "year=202" in path}) == 30
