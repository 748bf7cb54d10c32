"""A link that switches the language or the like changes no other page, and a site that needs a cookie gets it."""

import hashlib
import itertools
import threading
from http.cookies import SimpleCookie

import pytest

import salticid
from tests.conftest import paths
from tests.server import Reply, html, prose, redirect

PAGES = [f"/page/{number}" for number in range(12)]


def cookie(request, name):
    morsel = SimpleCookie(request.headers["Cookie"] or "").get(name)
    return morsel and morsel.value


class Shop:
    """Each page links to `switch` and to two more pages. The choice is kept in a cookie, or in a session."""

    def __init__(self, switch, in_session=False, needs_session=False, declares=True):
        self.switch, self.in_session, self.needs_session, self.declares = switch, in_session, needs_session, declares
        self.sessions, self.numbers = {}, itertools.count()

    def __call__(self, request):
        path, key, headers = request.path, cookie(request, "k"), {}
        is_switch = path == self.switch or path.startswith("/fr/")
        if not is_switch and path not in ("/", *PAGES):
            return None
        if self.in_session and key not in self.sessions:
            key = hashlib.md5(b"%d" % next(self.numbers)).hexdigest()
            self.sessions[key], headers["Set-Cookie"] = "en", f"k={key}; Path=/"
            if self.needs_session:
                return redirect(path, **headers)
        if is_switch and self.in_session:
            self.sessions[key] = "fr"
        elif is_switch:
            key, headers["Set-Cookie"] = "fr", "k=fr; Path=/"
        if path.startswith("/go"):
            return redirect(PAGES[-1], **headers)
        choice = self.sessions[key] if self.in_session else key or "en"
        number = PAGES.index(path) + 1 if path in PAGES else 0
        links = [self.switch, *PAGES[number : number + 2], *(["/fr/only"] if path == "/fr/" else [])]
        page = html(f"{choice} {path}", *links)
        return Reply(f'<html lang="{choice}">{page}' if self.declares else page, headers=headers)


def french(folder):
    return sorted(page.title[3:] for page in folder.pages() if page.title.startswith("fr"))


@pytest.mark.parametrize(
    "kept", [{}, {"in_session": True}, {"in_session": True, "needs_session": True, "declares": False}]
)
@pytest.mark.parametrize(
    ("switch", "own"), [("/?x=fr", ["/?x=fr"]), ("/fr/", ["/fr/", "/fr/only"]), ("/go/2", [])], ids=str
)
def test_a_switch_changes_only_its_own_pages(serve, crawl, out, switch, own, kept):
    site = serve(otherwise=Shop(switch, **kept))
    folder = crawl(site.url, per_host=4)
    assert (french(folder), paths(folder)) == (own, sorted(["/", *PAGES, *own]))
    assert salticid.refresh(out, all=True).changes == []


def test_the_seeds_own_choice_holds_for_the_site(serve, crawl):
    site = serve(otherwise=Shop("/?x=fr"))
    assert len(french(crawl(site.url + "?x=fr"))) == 13


def test_a_page_that_needs_the_other_choice_gets_it_alone(serve, crawl):
    def needy(request):
        return html("fr /fr/only") if cookie(request, "k") == "fr" else redirect("/")

    site = serve({"/fr/only": needy}, Shop("/fr/"))
    assert french(crawl(site.url, per_host=1)) == ["/fr/", "/fr/only"]


@pytest.mark.parametrize(
    "wall",
    [
        Reply("No", 403),
        Reply("No", 404),
        redirect("/enter"),
        html("One moment", text=prose(0) + " Please accept our cookies."),
        html("Halt", text="Erst zustimmen."),
        html("Halt"),
    ],
    ids=["403", "404", "redirect", "notice", "short", "as long as a page"],
)
def test_a_consent_is_kept_where_a_language_is_not(serve, crawl, wall):
    def guarded(request):
        return html(f"{cookie(request, 'k') or 'en'} {request.path}") if cookie(request, "ok") else wall

    enter = Reply(html("Enter", *PAGES), headers={"Set-Cookie": "ok=yes"})
    switch = Reply(html("Accueil"), headers={"Set-Cookie": "k=fr"})
    site = serve(
        {"/": html("Home", "/?k=fr", "/enter"), "/?k=fr": switch, "/enter": enter} | dict.fromkeys(PAGES, guarded)
    )
    assert {page.title for page in crawl(site.url).pages()} >= {f"en {path}" for path in PAGES}
    assert len(site.asked) < len(PAGES) + 16


@pytest.mark.parametrize("others", [[], ["/?k=fr"]], ids=["alone", "beside a language"])
def test_a_page_under_way_while_a_consent_is_taken_gets_it_too(serve, crawl, others):
    taken = threading.Event()

    def guarded(request):
        if request.path == PAGES[-1]:
            taken.set()
        if cookie(request, "ok"):
            return html(f"{cookie(request, 'k') or 'en'} {request.path}")
        if request.path == PAGES[0]:
            taken.wait(10)
        return redirect("/enter")

    enter = Reply(html("Enter", *PAGES), headers={"Set-Cookie": "ok=yes"})
    switch = Reply(html("Accueil"), headers={"Set-Cookie": "k=fr"})
    site = serve(
        {"/": html("Home", *others, "/enter"), "/?k=fr": switch, "/enter": enter} | dict.fromkeys(PAGES, guarded)
    )
    assert {page.title for page in crawl(site.url, per_host=3).pages()} >= {f"en {path}" for path in PAGES}


def test_a_wall_as_long_as_a_page_is_known_while_a_page_outside_it_is_under_way(serve, crawl):
    passed = threading.Event()

    def guarded(request):
        if cookie(request, "ok") and request.path != PAGES[0]:
            passed.set()
        return html(f"en {request.path}") if cookie(request, "ok") else html("Halt")

    def slow(request):
        if site.asked.count("/open") == 1:
            passed.wait(10)
        return html("Open")

    enter = Reply(html("Enter", *PAGES), headers={"Set-Cookie": "ok=yes"})
    site = serve({"/": html("Home", "/enter", "/open"), "/open": slow, "/enter": enter} | dict.fromkeys(PAGES, guarded))
    assert {page.title for page in crawl(site.url).pages()} >= {f"en {path}" for path in PAGES}


def test_a_page_that_is_fetched_for_a_comparison_cannot_switch_the_session(serve, crawl):
    home = Reply(html("Home", "/offer"), headers={"Set-Cookie": "sid=1"})
    offer = Reply(html("Offer", "/varying", "/other"), headers={"Set-Cookie": "k=fr"})
    routes = {"/": home, "/offer": offer, "/varying": lambda request: html(cookie(request, "k") or "en")}
    site = serve(routes | {"/other": html("Other")})
    crawl(site.url, per_host=1)
    comparison, visit, *_ = (cookie(request, "sid") for request in site.log if request.path == "/other")
    assert (comparison, visit) == (None, "1")


def test_a_language_gets_no_credit_for_a_page_that_wanted_a_session(serve, crawl):
    def guarded(request):
        if not cookie(request, "sid"):
            return redirect(request.path, **{"Set-Cookie": "sid=1; Path=/"})
        return html(f"{cookie(request, 'k') or 'en'} {request.path}")

    switch = Reply(html("Accueil", *PAGES), headers={"Set-Cookie": "k=fr"})
    site = serve({"/": html("Home", "/?k=fr"), "/?k=fr": switch} | dict.fromkeys(PAGES, guarded))
    assert {page.title for page in crawl(site.url, per_host=1).pages()} >= {f"en {path}" for path in PAGES}


def test_a_refusal_that_hands_out_a_session_and_a_consent_is_asked_again_with_both(serve, crawl):
    def guarded(request):
        if cookie(request, "sid") and cookie(request, "ok"):
            return html("Inside")
        return Reply("Try again", 403, {"Set-Cookie": "sid=1; Path=/", "set-cookie": "ok=yes; Path=/"})

    site = serve({"/": html("Home", "/inside"), "/inside": guarded})
    assert paths(crawl(site.url)) == ["/", "/inside"]


def test_a_cookie_that_counts_is_kept_up_to_date(serve, crawl):
    last = [0]

    def counting(request):
        if request.path not in ("/", *PAGES):
            return None
        if request.path != "/" and cookie(request, "n") != str(last[0]):
            return Reply("Out of step", 400)
        last[0] += request.path != "/" or not last[0]
        return Reply(html(request.path, *PAGES), headers={"Set-Cookie": f"n={last[0]}; Path=/"})

    assert len(paths(crawl(serve(otherwise=counting).url, per_host=1))) == 13
