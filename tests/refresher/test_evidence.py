"""What a refresh makes of a response that differs: an edit, noise, the template, an outage, or a page that is gone."""

import itertools

import pytest

import salticid
from tests.commands import invoke
from tests.conftest import paths
from tests.server import Reply, html, prose, redirect

TURNS = itertools.count()
NOTICE = html("Hetkinen", text="Palvelu on huollossa.")
LOGIN = "<title>Kirjaudu</title><form method=post><input name=u><input type=password name=p></form>"


def product(number, price=25, button="Sold out", footer="© 2025 Kettles"):
    box = f"<aside><span class=price>${price}</span><button>{button}</button></aside>"
    return html(f"Kettle {number}", "/", text=prose(number, 150)) + f"{box}<footer>{footer}</footer>"


def stock(site, **how):
    site.pages |= {path: product(path, **how) for path in site.pages if path != "/"}


@pytest.mark.parametrize("how", [{"price": 45}, {"button": "Add to basket"}])
def test_an_edit_beside_the_main_content_is_a_change(wiki, out, how):
    site = wiki(count=8, prepare=stock)
    site.pages["/p/3"] = product("/p/3", **how)
    assert site.kinds(salticid.refresh(out, all=True)) == {"/p/3": "changed"}
    assert str(*how.values()) in site.folder.diff("/p/3").diff


def test_an_edit_of_the_template_is_none(wiki, out):
    site = wiki(count=20, prepare=stock)
    stock(site, footer="© 2026 Kettles")
    site.pages["/p/3"] = product("/p/3", 45, footer="© 2026 Kettles")
    assert site.kinds(salticid.refresh(out, all=True)) == {"/p/3": "changed"}
    assert len(site.asked()) < 1.7 * 21


@pytest.mark.parametrize("everything", [True, False])
@pytest.mark.parametrize(
    "outage",
    [
        lambda request: NOTICE,
        lambda request: NOTICE if request.path == "/" or request.path.startswith(("/p/", "/dead")) else None,
        lambda request: html("Hetkinen", text=f"Sivu {request.path} on huollossa. Pyyntö {next(TURNS)}."),
        lambda request: LOGIN if request.path.startswith("/ovi") else redirect(f"/ovi?seuraava={request.path}"),
        lambda request: LOGIN if request.path.startswith("/login") else redirect(f"/login?next={request.path}"),
    ],
    ids=["any URL", "only real URLs", "with noise", "a login form", "a login form by name"],
)
def test_an_outage_changes_nothing_and_is_a_failure(wiki, out, outage, everything):
    site = wiki(count=12, prepare=lambda site: site.pages.update({"/p/0": html("Page 0", "/", "/dead")}))
    before, sound = list(site.folder.pages()), site.server.otherwise
    site.server.routes["/robots.txt"], site.server.otherwise = Reply("", 404), outage
    result = invoke("refresh", out, *["--all"] * everything)
    assert result.returncode == 1 and "Could not be checked, and kept as they were: 13 pages" in result.stderr
    assert list(site.folder.pages()) == before and not list(site.folder.changes())
    assert len(site.asked()) < 30

    site.server.otherwise = sound
    report = salticid.refresh(out, all=True)
    assert (report.changes, report.checked, report.failed) == ([], 13, 1)


@pytest.mark.parametrize("known_from_the_start", [True, False])
@pytest.mark.parametrize("answer", [html("Hups", "/", text="Sivua ei löytynyt."), redirect("/")], ids=["page", "home"])
def test_pages_that_give_what_a_made_up_url_gives_are_removed(wiki, out, answer, known_from_the_start):
    def soften(site):
        strict = site.server.otherwise
        site.server.otherwise = lambda request: strict(request) or answer
        site.server.routes["/robots.txt"] = Reply("", 404)

    site = wiki(count=12, prepare=soften if known_from_the_start else lambda site: None)
    soften(site)
    gone = ["/p/1", "/p/2", "/p/3"]
    site.pages |= dict.fromkeys(gone)
    assert site.kinds(salticid.refresh(out, all=True)) == dict.fromkeys(gone, "removed")
    assert len(paths(site.folder)) == 10 and not site.folder.search(prose("Page 1").split()[0])
    assert not salticid.refresh(out, all=True).changes


def test_a_moved_page_is_found_under_its_new_address_within_the_same_limit(wiki, out):
    site = wiki(max_pages=7)
    site.pages |= {"/p/1": redirect("/new/1", 301), "/new/1": site.pages["/p/1"]}
    assert site.kinds(salticid.refresh(out, all=True)) == {"/p/1": "removed", "/new/1": "added"}
    assert [hit.url for hit in site.folder.search(prose("Page 1"))] == [site.url + "new/1"]


def test_a_page_that_is_rewritten_is_a_change(wiki, out):
    site = wiki()
    site.pages["/p/1"] = html("Something else", "/")
    assert site.kinds(salticid.refresh(out, all=True)) == {"/p/1": "changed"}


def test_pages_that_a_limit_held_back_are_not_news(serve, crawl, out):
    pages = {f"/{n}": html(f"Page {n}", f"/{2 * n + 1}", f"/{2 * n + 2}") for n in range(20)}
    site = serve(pages | {f"/{n}": html(f"Page {n}") for n in range(20, 41)})
    folder = crawl(site.url + "0", max_pages=5)
    salticid.refresh(out, all=True)
    site.routes |= {"/0": html("Page 0", "/1", "/2", "/new"), "/new": html("New", "/newer"), "/newer": html("Newer")}
    report = salticid.refresh(out, all=True, max_pages=100)
    assert folder.status().pages == 43
    assert [(change.url.rpartition("/")[2], change.kind) for change in report.changes] == [
        ("new", "added"),
        ("newer", "added"),
    ]


def test_a_sample_says_how_much_it_left(wiki, out):
    wiki(count=59)
    said = invoke("refresh", out).stderr
    assert "Checked 20 of 60 pages" in said and "Not checked: 40 pages (--all" in said


def test_noise_is_no_change_on_a_budget_either(wiki, out):
    def count_views(site):
        for path, body in site.pages.items():
            site.pages[path] = lambda _, body=body: body.replace("</main>", f"<p>Luettu {next(TURNS)} kertaa</main>")

    site = wiki(count=30, prepare=count_views, etags=False)
    report = salticid.refresh(out, budget=20)
    assert not report.changes and report.checked >= 8 and len(site.asked()) <= 20
