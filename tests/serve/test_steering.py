"""Someone who has only the web page starts a crawl, mends it, refreshes it and takes the result. In Chromium."""

import os
import re
import signal
import time

import pytest

import salticid
from salticid import spelling
from salticid.features import OPTIONS
from salticid.model.reasons import REASONS
from salticid.refresher import outcome
from salticid.reports.link_outcomes import DOUBTS
from salticid.serve import labels
from salticid.serve.runs import CRAWL_OPTIONS
from salticid.store.reader import reading
from tests.serve.test_replay_browser import png
from tests.serve.test_screens import expect, settled, visit
from tests.server import Reply, html, prose, redirect, tree
from tests.waiting import Gate, until

pytestmark = pytest.mark.xdist_group("serve")

FLAGS_OR_PYTHON = re.compile(r"(?<![\w-])--?[a-z]+\b|`|\b[a-z]+_[a-z]+\b|=(?:True|False|')|same (?:command|crawl)")
_MOST_TABS = 150


class User:
    """Works the page with the mouse, or with nothing but the keyboard."""

    def __init__(self, tab, by_keyboard=False):
        self.tab, self.main, self._by_keyboard = tab, tab.locator("main"), by_keyboard
        tab.add_init_script(
            "const wait = setTimeout; setTimeout = (then, ms) => wait(then, ms / 4)"
        )  # It looks oftener.

    def press(self, name, role="link"):
        self._use(self.tab.get_by_role(role, name=name, exact=True).first, "Enter")
        settled(self.tab)

    def unfold(self, title):
        self._use(self.main.locator("summary", has_text=title).first, "Enter")

    def tick(self, label):
        self._use(self.field(label), "Space")

    def type(self, label, text):
        self._use(self.field(label), None)
        self.tab.keyboard.press("Control+A")
        self.tab.keyboard.press("Delete")
        self.tab.keyboard.insert_text(text)

    def field(self, label):
        return self.tab.get_by_label(label, exact=not label.startswith(("Where", "More addr")))

    def sees(self, *texts):
        """And whatever else is shown fits the window, and is in the page's own words."""
        for text in texts:
            expect(self.main).to_contain_text(text)
        assert not FLAGS_OR_PYTHON.findall(self.main.inner_text())
        assert self.tab.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def sees_ending(self, words, tone):
        expect(self.main.locator(".heading .badge")).to_have_text(words)
        expect(self.main.locator(".heading .badge")).to_have_attribute("data-tone", tone)

    def _use(self, control, key):
        if not self._by_keyboard:
            return control.click()
        control.wait_for()
        for _ in range(_MOST_TABS):
            if control.evaluate("one => one === document.activeElement"):
                expect(control).to_be_in_viewport()
                return key and self.tab.keyboard.press(key)
            self.tab.keyboard.press("Tab")
        raise AssertionError(f"Tab does not reach {control}")


def picture(width):
    return Reply(png(width), content_type="image/png")


def eyes(count, photo):
    images = f'<img src="/{photo}.png" alt="A face"> <img src="/map.png" alt="A map"> <img src="/lost.png" alt="Lost">'
    return html("Eyes", "/docs/", text=f"Spiders have {count} eyes. {prose('eyes')}</p><p>{images}")


def manual():
    return {
        "/robots.txt": Reply("User-agent: *\nDisallow: /docs/drafts", content_type="text/plain"),
        "/docs/": html("Manual", "/docs/eyes", "/docs/silk", "/docs/legs", "/docs/drafts", "/docs/gone", "/shop"),
        "/docs/eyes": eyes("six", "old"),
        "/docs/silk": html("Silk", "/docs/gone"),
        "/docs/legs": html("Legs"),
        "/docs/drafts": html("Drafts", text=f"The café is unfinished. {prose('drafts')}"),
        **{f"/{name}.png": picture(width) for name, width in (("old", 40), ("new", 50), ("map", 60))},
    }


@pytest.mark.parametrize(("scheme", "width", "by_keyboard"), [("dark", 360, True), ("light", 1280, False)])
def test_a_new_user_needs_no_terminal(tab, served, serve, out, scheme, width, by_keyboard):
    site, user = serve(manual()), User(tab, by_keyboard)
    tab.set_viewport_size({"width": width, "height": 740})
    tab.emulate_media(color_scheme=scheme)
    main = visit(tab, served(out))

    # A first crawl, with two mistakes.
    user.sees("Start a crawl")
    expect(user.field("Store images and styles")).to_be_checked()
    user.type("Where to start", f"{site.origin}/dcos/")
    user.type("Most pages", "few")
    user.unfold("More options")
    user.unfold("Politeness")
    user.type("Delay between requests", "0")
    user.press("Start the crawl", "button")
    user.sees("“Most pages” is ‘few’: expected a whole number")
    user.press("“Most pages”")
    expect(user.field("Most pages")).to_be_focused()
    user.type("Most pages", "2")
    user.press("Start the crawl", "button")
    user.sees_ending("Nothing stored", "failed")
    user.sees("/dcos/: HTTP 404")
    user.press("Correct or remove this address")
    expect(user.field("Address 1")).to_be_focused()
    user.sees("Change the crawl")
    user.type("Address 1", f"{site.origin}/docs/")
    user.press("Continue the crawl", "button")
    user.sees_ending("At its limit of pages", "plain")
    user.sees("To go on, raise “Most pages”")
    expect(main).not_to_contain_text(re.compile("dcos.*Messages", re.DOTALL))

    # Why a page is not there, and the remedy.
    user.press("pages")
    user.type("Address", "/docs/legs")
    user.press("Open", "button")
    user.sees("Held back by the limit on pages, which is 2")
    user.press("“Most pages”")
    expect(user.field("Most pages")).to_be_focused()
    user.type("Most pages", "")
    user.press("Continue the crawl", "button")
    user.sees_ending("Done", "good")
    user.sees("Forbidden by robots.txt")
    user.press("“Ignore robots.txt”")
    expect(user.field("Ignore robots.txt")).to_be_focused()
    expect(user.field("Ignore robots.txt")).to_be_in_viewport()
    user.sees("For your own site")
    user.tick("Ignore robots.txt")
    user.press("Continue the crawl", "button")
    expect(main.locator(".figures dd").first).to_have_text("5")
    user.sees_ending("Done", "good")

    # What is still lacking.
    user.press("Broken links")
    user.sees("2 dead ends", "/docs/gone", "and 1 other page", "/lost.png", "HTTP 404", "Crawl with “Check links”")
    user.press("Missing resources")
    expect(main.locator("tbody tr")).to_have_text([re.compile("/lost.png.*HTTP 404.*/docs/eyes")])
    user.sees("lacks 1 file")
    user.press("Errors and skips")
    user.sees("Widen it with “Scope” set to host")

    # A refresh that is shut out, and one that is not.
    user.press("overview")
    working, site.routes, site.otherwise = site.routes, {}, Reply("No", 403)
    user.press("Refresh all", "button")
    user.sees_ending("Refresh failed", "failed")
    user.sees("Checked 0 of 5 pages", "HTTP 403")
    site.routes, site.otherwise = working | {"/docs/eyes": eyes("eight", "new"), "/map.png": picture(70)}, None
    user.press("Refresh all", "button")
    user.sees_ending("Done", "good")
    user.sees("Checked 5 of 5 pages: 1 changed, 0 added, 0 removed.")
    user.press("See the changes")
    user.unfold("/docs/eyes")
    expect(main.locator("ins")).to_have_text(["eight"])
    expect(main.locator("figcaption .badge")).to_have_text(["Picture removed", "Picture added", "Picture changed"])
    for image, pixels in zip(main.locator("figure img").all(), (40, 50, 60, 70), strict=True):
        image.scroll_into_view_if_needed()
        expect(image).to_have_js_property("naturalWidth", pixels)
    user.sees("/map.png")

    # The result.
    user.type("Search the crawl", "unfinished")
    tab.keyboard.press("Enter")
    user.press("Drafts")
    user.sees("The café is unfinished")
    user.press("export")
    user.sees("Also duplicates and listings")
    with tab.expect_download() as download:
        user.press("pages as CSV", "button")
    saved = download.value.path().read_text("utf-8")
    assert "café is unfinished" in saved and "eight eyes" in saved


def test_a_paused_refresh_goes_on_and_counts_all_that_it_checked(tab, served, serve, crawl, out):
    site, user = serve(otherwise=tree(60)), User(tab)
    crawl(site.url, render="never", timeout="10m")
    visit(tab, served(out))
    user.press("Refresh", "button")
    user.sees("Checked 20 of 60 pages: 0 changed", "“Refresh all” also checks the other 40")

    site.otherwise = gate = Gate(tree(60), after=10)
    site.routes["/p/59"] = Reply("No", 403)
    user.press("Refresh all", "button")
    user.sees("10 checked")
    user.press("Pause", "button")
    user.sees_ending("Paused", "plain")
    user.sees("Checked 10 of 60 pages so far")
    gate.open()
    visit(tab, served(out))  # Another server knows as much.
    user.press("Resume", "button")
    user.sees_ending("Done, but for some pages", "warning")
    user.sees("Checked 59 of 60 pages: 0 changed, 0 added, 0 removed. 1 page could not be checked.")


def test_a_seed_is_removed_and_a_permission_shows_whom_it_covers(tab, served, serve, crawl, out):
    robots = {"/robots.txt": Reply("User-agent: *\nDisallow: /p/", content_type="text/plain")}
    own, other, user = serve(robots, tree(2)), serve(robots, tree(2, name="Other"), address="127.0.0.2"), User(tab)
    crawl(own.url, ignore_robots=True, render="never")
    crawl([other.url, f"{other.origin}/typo"])
    main = visit(tab, served(out))
    user.sees_ending("Done, but for some addresses", "warning")
    user.press("“Ignore robots.txt”")
    expect(user.field("Ignore robots.txt")).to_have_js_property("indeterminate", True)
    user.sees(f"only to 127.0.0.1:{own.server_port}")
    user.tick("Ignore robots.txt")
    user.press(f"Remove {other.origin}/typo", "button")
    user.sees("Removed")
    user.press("Continue the crawl", "button")
    expect(main.locator(".figures dd").first).to_have_text("4")
    user.sees_ending("Done", "good")


def test_the_form_has_each_option_and_sends_only_what_was_changed(tab, served, serve, crawl, out):
    site, user = serve({"/": html("Home")}), User(tab)
    crawl(site.url, render="never", max_size=5001, max_time="90s", select=["price=.a .b", "name=h1"], exclude="*.pdf")
    main = visit(tab, server := served(out), "/crawl")
    assert {*CRAWL_OPTIONS} <= {*main.locator("form [id]").evaluate_all("all => all.map(one => one.id)")}
    for title in main.locator("summary").all():
        title.click()
    user.sees(*(option.label for option in OPTIONS.values()))
    user.type("Never these paths", "")
    user.type("Largest sitemap", "2MB")
    user.tick("Learn the site")
    with tab.expect_request("**/api/crawl") as request:
        user.press("Continue the crawl", "button")
    assert request.value.post_data_json["options"].keys() == {"exclude", "max_sitemap_size", "learn"}
    until(lambda: server.get("run")["kind"] and not server.get("run")["running"])
    saved = server.get("run")["options"]
    assert (saved["max_sitemap_size"], saved["learn"], "exclude" in saved) == (2_000_000, False, False)


def test_a_wrong_value_is_named_as_its_field_is(tab, shown):
    user = User(tab)
    for path, query, words in [
        ("/search", {"query": "a", "as_of": "soon"}, "“As it was at” is ‘soon’"),
        ("/search", {"query": "a", "posted": "true", "kind": "page"}, "“Posts, by when they were written” is for"),
        ("/changes", {"since": "2021", "until": "2020"}, "“From” 2021 is after “To” 2020"),
    ]:
        visit(tab, shown, path, **query)
        user.sees(words)


def test_each_option_has_a_label_of_its_own_and_each_remedy_uses_only_those():
    known = [*(option.label for option in OPTIONS.values()), *labels.SECRETS.values()]
    assert all(known) and len(known) == len(set(known))
    with spelling.using(labels.for_request(())):
        remedies = " ".join(reason.remedy for reason in [*REASONS.values(), *DOUBTS.values()])
    assert not FLAGS_OR_PYTHON.findall(re.sub(r"`\w+` in a “Guide”", "", remedies))  # A key of that file.
    assert set(re.findall("“(.*?)”", remedies)) - set(known) == {"Continue the crawl", "More addresses", "Refresh all"}


def test_what_is_stored_in_part_is_listed_with_its_remedy(tab, served, serve, out):
    part = Reply(html("Part"), 206, {"Content-Range": "bytes 0-99/100000"})
    salticid.crawl(serve({"/": part}).url, out, delay=0, render="never", retries=0)
    user = User(tab)
    visit(tab, served(out), "/urls")
    user.sees("Stored only in part")
    user.press("“Refresh all”")
    expect(tab.get_by_role("button", name="Refresh all")).to_be_focused()


def test_the_form_keeps_what_is_typed_until_it_is_sent_or_discarded(tab, served, serve, crawl, out):
    site, user = serve({"/": html("Home"), "/b": html("B"), "/c,d": html("C"), "/e": html("E")}), User(tab)
    crawl([f"{site.origin}/first", f"{site.origin}/typo", site.url], render="never")
    main = visit(tab, server := served(out), "/crawl", field="ignore_robots")
    user.tick("Ignore robots.txt")
    user.type("Address 2", f"{site.origin}/b")
    user.type("More addresses", more := f"{site.origin}/c,d, {site.origin}/e;{site.url}")
    user.press(f"Remove {site.origin}/first", "button")
    user.sees("Removed")
    user.press("overview")
    user.press("Change or extend")
    tab.reload()
    user.sees("what you typed before")
    expect(user.field("Address 1")).to_have_value(f"{site.origin}/b")
    expect(user.field("Address 2")).to_have_value(site.url)
    expect(user.field("More addresses")).to_have_value(more)
    expect(user.field("Ignore robots.txt")).to_be_checked()
    expect(user.field("Ignore robots.txt")).to_be_visible()  # Nothing is sent unseen.
    user.press("Continue the crawl", "button")
    user.sees_ending("Done", "good")
    assert {seed["url"].removeprefix(site.origin) for seed in server.items("seeds")} == {"/", "/b", "/c,d", "/e"}

    tab.go_back()
    expect(user.field("More addresses")).to_have_value("")
    tab.get_by_role("radio", name="A forum").check()
    tab.reload()
    expect(tab.get_by_role("radio", name="A forum")).to_be_checked()
    user.press("Discard it", "button")
    expect(tab.get_by_role("radio", name="A site")).to_be_checked()
    expect(main).not_to_contain_text("what you typed before")


def test_rules_that_were_not_run_yet_outlast_a_look_elsewhere(tab, shown):
    user, main = User(tab), visit(tab, shown, "/rules", rules="keen")
    main.locator("#rules").fill("keen[+]eyes")
    user.press("pages")
    tab.go_back()
    expect(main.locator("#rules")).to_have_value("keen[+]eyes")
    user.press("Find sentences", "button")
    expect(main).not_to_contain_text("what you typed before")


def test_each_seed_that_brought_no_page_is_told_of_and_no_other(tab, served, serve, crawl, out):
    site, user = serve({"/moved": redirect("/nowhere")}, tree(52)), User(tab)
    good = [f"{site.origin}/p/{number}" for number in range(1, 52)]
    crawl([*good, *(f"{site.origin}/{path}" for path in ("moved", "x", "y", "z"))], render="never", retries=0)
    site.routes["/p/1"] = Reply("No", 403)
    salticid.refresh(out, all=True)
    main = visit(tab, served(out))
    user.sees("1 page could not be checked", f"/moved: It redirects to {site.origin}/nowhere: HTTP 404", "1 more of")
    expect(main.locator(".notice b")).to_have_text([re.compile(f"/{path}$") for path in ("moved", "x", "y")])
    user.press("See why")
    expect(tab.locator(":focus")).to_have_value(f"{site.origin}/z")


def test_a_malformed_target_is_plain_text(tab, served, serve, crawl, out):
    malformed = ["file:///notes.doc", "C:\\notes.htm", "http://"]
    crawl(serve({"/": html("Home", *malformed, "/gone")}).url, render="never")
    targets = visit(tab, served(out), "/broken").locator("td:first-child")
    expect(targets).to_have_text([*malformed, re.compile("/gone")])
    expect(targets.locator("a")).to_have_text([re.compile("/gone")])


def test_a_run_that_a_program_started_is_told_in_the_pages_words_also_when_killed(tab, served, serve, crawl, out):
    site, user, server = serve(otherwise=tree(12)), User(tab), served(out)
    crawl(site.url, render="never", timeout="10m")
    server.ask("POST /api/crawl", {"options": {"max_pages": 50}})
    visit(tab, server)
    user.sees("“Most pages” changes from none to 50")
    user.sees_ending("Done", "good")

    site.otherwise = gate = Gate(tree(12), after=5)
    began = time.time()
    server.ask("POST /api/refresh", {"all": True})

    def saved_checks():
        with reading(out) as reader:
            return outcome.counts(reader, began, []).checked

    until(lambda: saved_checks() == 5)
    os.kill(server.context.runs._run.child.process.pid, signal.SIGKILL)
    user.sees_ending("Cut off", "warning")
    expect(user.main).to_contain_text("Checked 5 of 12 pages so far: 0 changed")
    gate.open()
    user.press("Resume", "button")
    user.sees("Checked 12 of 12 pages: 0 changed")


def test_a_time_before_the_first_version_is_told_as_the_page_writes_times(tab, shown):
    visit(tab, shown, "/page", url=f"{shown.home}/eyes", as_of="2001")
    expect(tab.locator("main")).to_contain_text("first fetched at 1 Jun 2020, 00:00:00 UTC.")


def test_an_export_with_no_text_says_why_instead_of_saving_an_empty_file(tab, shown):
    user, main = User(tab), visit(tab, shown, "/export")
    user.press("posts as Markdown files", "button")
    user.sees("There are no posts to export. They come from crawling as “A forum”.")
    main.get_by_label("As it was at").fill("2001")
    user.press("pages as Offline copy", "button")
    user.sees("There are no pages to export at that time.")


def test_a_host_that_went_down_is_among_the_errors_with_its_remedy(tab, served, serve, crawl, out):
    site, user = serve(otherwise=tree(2)), User(tab)
    crawl(site.url, render="never", retries=0)
    site.otherwise = Reply("No", 500)
    salticid.refresh(out, all=True)
    visit(tab, served(out), "/urls")
    user.sees("Hosts whose URLs are still waiting", "obots.txt could not be read", "“Continue the crawl” tries again")


def test_a_site_that_vanishes_and_comes_back(tab, served, serve, crawl, out):
    site, user = serve(otherwise=tree(2)), User(tab)
    crawl(site.url, render="never")
    site.otherwise = None
    salticid.refresh(out, all=True)
    visit(tab, served(out))
    user.sees_ending("All pages are gone", "failed")
    site.otherwise = tree(2)
    salticid.refresh(out, all=True)
    user.sees("2 added", "See the changes")
