"""Every screen, in Chromium, over real crawls whose titles and texts hold scripts."""

import codecs
import json
import re
from contextlib import closing
from urllib.parse import urlencode

import pytest

from salticid.model.settings import DEFAULTS
from salticid.model.units import start_of
from salticid.store.reader import reading
from salticid.store.shard import Shard
from tests.search.folders import load, record
from tests.serve.served import DOT, SCRIPT, TOKEN
from tests.serve.test_replay_browser import png
from tests.server import tree
from tests.waiting import PATIENCE

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=PATIENCE * 1000)
pytestmark = pytest.mark.xdist_group("serve")


def visit(tab, server, path="/", /, **query):
    tab.goto(f"{server.origin}{path}?{urlencode(query | {'token': TOKEN}, doseq=True)}")
    return settled(tab)


def settled(tab):
    tab.wait_for_selector("main[aria-busy=false]")
    return tab.locator("main")


def click(tab, name, role="link"):
    tab.locator("main").get_by_role(role, name=name, exact=True).first.click()
    settled(tab)


def test_the_overview_leads_to_the_map_and_to_what_was_left_out(tab, shown):
    main = visit(tab, shown)
    expect(main.locator(".figures dd").first).to_have_text(str(shown.get("status")["pages"]))
    main.get_by_role("img", name="Pages by requests made").press("ArrowRight")
    expect(main.locator(".tip")).to_contain_text("The start")
    click(tab, "Forbidden by robots.txt")
    expect(main).to_contain_text("“Ignore robots.txt”")
    main.get_by_role("link", name="/private").click()
    expect(main).to_contain_text("Disallow: /private")
    tab.go_back()
    tab.go_back()
    main.locator(".treemap").get_by_role("link", name="notes/").click()
    expect(main.locator(".rows li")).to_have_count(50)
    click(tab, "Next")
    expect(main.locator(".pager")).to_contain_text("51–60 of 60")


def test_search_by_keyboard_by_year_and_as_a_trend(tab, shown):
    main = visit(tab, shown)
    tab.keyboard.press("/")
    tab.keyboard.type("keen\n")
    expect(main.locator(".hits h2")).to_have_text([f"Eyes {SCRIPT}"])
    expect(main.locator(".hits mark")).to_have_text(["keen"])

    main.get_by_label("Query").fill("")
    main.get_by_text("Advanced").click()
    main.get_by_label("Any of these words").fill("dim keen")
    main.get_by_label("Only the year").check()
    click(tab, "Search", "button")
    expect(main.get_by_role("alert")).to_contain_text("Say which year")
    tab.keyboard.type("2020")
    click(tab, "Search", "button")
    assert tab.url.endswith("/search?query=dim+OR+keen&since=2020&until=2020")
    tab.reload()
    main.locator(".hits a").click()
    expect(main).to_contain_text("This is an earlier version")
    expect(main).to_contain_text("two dim eyes")

    expect(visit(tab, shown, "/search", query="a", as_of="soon").get_by_role("alert")).to_contain_text(
        "expected a time"
    )
    visit(tab, shown, "/search", query="dim")
    click(tab, "Trend")
    main.get_by_label("Query 2").fill(f"keen -{SCRIPT[:4]}x")
    main.get_by_label("By", exact=False).first.select_option("year")
    click(tab, "Compare", "button")
    expect(main.locator("path.line")).to_have_count(2)
    numbers = main.locator("tbody tr").all_text_contents()
    assert (numbers[0], numbers[-1][4:]) == ("202010", "01")


def test_rules_mark_their_matches_and_point_at_a_mistake(tab, shown):
    main = visit(tab, shown, "/rules")
    main.get_by_label("Rules").fill("spider*[+<4]eyes")
    main.get_by_label("Rules").press("Control+Enter")
    expect(main.get_by_role("status")).to_have_text("1 sentence matched.")
    expect(main.locator("mark")).to_have_text(["Spiders", "eyes"])
    assert "rules=spider" in tab.url
    with tab.expect_download() as download:
        click(tab, "Download all as JSON Lines", "button")
    assert json.loads(download.value.path().read_text())["words"] == ["Spiders", "eyes"]

    main.get_by_label("Rules").fill("Drug: aspirin\nDrgu[&<5]headache*")
    click(tab, "Find sentences", "button")
    expect(main.get_by_role("status")).to_have_text("0 sentences matched.")
    expect(main.get_by_role("alert")).to_contain_text("Did you mean Drug?")

    tab.set_viewport_size({"width": 320, "height": 640})
    main.get_by_label("Rules").fill(rules := "a\n𐐨[/]" + "spider[/]" * 9 + "eyes)[+]keen")
    click(tab, "Find sentences", "button")
    expect(main.locator(".problem .caret")).to_have_text(")")
    click(tab, f"Go to line 2, column {rules.index(')') - 1}", "button")
    assert tab.evaluate("rules.value.slice(rules.selectionStart, rules.selectionEnd)") == ")"


def test_a_page_with_its_links_versions_and_replay(tab, shown):
    main = visit(tab, shown, "/page", url=f"{shown.home}/old")
    expect(main.locator("h1")).to_have_text(f"Eyes {SCRIPT}")
    expect(main.locator(".prose")).to_contain_text(f"eight keen eyes. {SCRIPT}")
    expect(main.locator(".prose a")).to_have_text(["the first note"])
    expect(main.get_by_alt_text("A dot")).to_have_js_property("naturalWidth", 1)
    assert tab.title().startswith(f"Eyes {SCRIPT}")
    for name, words in [
        ("Markdown", "[the first note]"),
        ("Links out", "/new"),
        ("Links in", SCRIPT),
        ("Why", "stored"),
    ]:
        click(tab, name)
        expect(main.locator(".card").first).to_contain_text(words)

    click(tab, "History")
    expect(main.locator("del")).to_have_text(["six"])
    expect(main.locator("ins")).to_have_text(["eight"])
    main.get_by_label("From").select_option(index=2)
    expect(main.locator("del").first).to_contain_text("two")
    main.locator(".timeline li").nth(1).get_by_role("link", name="Replay").click()
    frame = main.frame_locator("iframe")
    expect(frame.locator("main")).to_contain_text("six keen eyes")
    expect(frame.get_by_alt_text("A dot")).to_have_js_property("naturalWidth", 1)
    assert tab.frames[1].evaluate("[origin, window.pwned]") == ["null", None]
    main.get_by_text("1 resource of this page is missing").click()
    expect(main.locator(".gaps tbody tr")).to_have_text([re.compile("/spy.gif.*image.*")])
    expect(main.get_by_role("link", name="Screenshot")).to_have_count(0)


def test_each_version_shows_its_own_screenshot(tab, served, out):
    url = "http://a.example/"
    load(out, *(record(url, f"<h1>In {year}</h1>", f"{year}-01-01T00:00:00.123456") for year in (2020, 2021, 2022)))
    with reading(out) as reader:
        number = reader.shard_with(url)
    with closing(Shard(out, number, DEFAULTS)) as shard:
        for year in (2020, 2021):
            shard.screenshots.add(shard.screenshots.version_at(url, start_of(str(year))), "view", png(year))
        shard.commit()
    server = served(out)
    for year in (2020, 2021):
        main = visit(tab, server, "/page", url=url, as_of=year, tab="screenshot")
        expect(main.get_by_alt_text("Screenshot of the page")).to_have_js_property("naturalWidth", year)
    with tab.expect_popup() as whole:  # On a phone it is too small to read.
        click(tab, "Open at full size")
    expect(whole.value.locator("img")).to_have_js_property("naturalWidth", 2021)
    assert server.ask(f"/api/screenshot?url={url}").status == 404


def test_the_token_leaves_the_address_and_replay_works_without_it(tab, shown):
    main = visit(tab, shown, "/page", url="/eyes")
    assert "token" not in tab.url
    click(tab, "Replay")
    expect(main.frame_locator("iframe").get_by_alt_text("A dot")).to_have_js_property("naturalWidth", 1)


def test_changes_open_to_show_what_differs(tab, shown):
    main = visit(tab, shown, "/changes")
    click(tab, "Removed")
    expect(main.locator("summary")).to_have_text([re.compile("/doomed")])
    main.locator("summary").press("Enter")
    expect(main.locator("del")).to_contain_text("Soon gone")
    main.get_by_label("To").fill("2019")
    click(tab, "Show", "button")
    expect(main).to_contain_text("No changes")


def test_what_was_learned_of_a_trap_a_forum_and_an_application(tab, shown, forum, app):
    main = visit(tab, shown, "/learned")
    expect(main.locator("tbody tr").first).to_contain_text("/calendar?month")
    click(tab, "The links that were cut off")
    expect(main.locator("tbody")).to_contain_text("/calendar?month=")

    visit(tab, forum, "/learned", tab="plans")
    expect(main).to_contain_text("/threads/{*}.{n}/")
    thread = forum.items("threads")[0]
    main.get_by_role("link", name="Threads").click()
    click(tab, thread["thread_title"])
    expect(main.locator("article")).to_have_count(thread["posts"])
    expect(main.locator("article").first).to_contain_text("<script>pwned=1</script>")

    visit(tab, app, "/learned")
    click(tab, "App <script>pwned=1</script>")
    expect(main.locator(".state")).to_have_count(3)
    main.locator(".state").last.press("Enter")
    tab.reload()
    expect(main.locator(".timeline li")).to_have_text(["Load the page", 'click "Hunting"', 'click "Leaping"'])
    expect(main.locator("pre").first).to_have_text("They leap <script>pwned=1</script>")
    visit(tab, app, "/search", query="stalk").locator(".hits a").click()
    expect(main.locator(".state[aria-current]")).to_contain_text("Hunting")
    visit(tab, app, "/rules", rules="leap").get_by_role("link", name="State").click()
    expect(main.locator(".state[aria-current]")).to_contain_text("Leaping")


def test_the_library_is_edited(tab, shown):
    main = visit(tab, shown, "/page", url="/eyes")
    click(tab, "Add to library")
    main.get_by_label("In the collection").fill("Spiders/Senses")
    main.get_by_label("Picture").set_input_files({"name": "dot.gif", "mimeType": "image/gif", "buffer": DOT})
    click(tab, "Save", "button")
    expect(main.locator("h1")).to_have_text("Senses")
    expect(main.locator("img")).to_have_js_property("naturalWidth", 1)

    click(tab, "Add a pointer")
    main.get_by_label("Address", exact=True).fill(f"{shown.home}/eyes")
    click(tab, "Save", "button")
    expect(main.locator(".rows li img")).to_have_count(1)  # The same pointer again loses nothing.

    click(tab, "Add a collection")
    main.get_by_label("Title").fill("Touch")
    main.get_by_label("Note").fill("By hairs")
    main.get_by_label("In the collection").fill("Others")
    click(tab, "Save", "button")
    expect(main.locator(".rows li")).to_contain_text("0 entriesBy hairs")
    assert shown.ask(f"DELETE /api/library/{shown.items('library')[-1]['id']}?recursive=true").json == {"removed": 2}
    visit(tab, shown, "/library", query="senses")
    click(tab, "Senses")

    click(tab, "Add a report")
    main.get_by_label("Title").fill("Field notes")
    main.get_by_label("Report").fill(SCRIPT)
    click(tab, "Save", "button")
    click(tab, "Move Field notes up", "button")
    expect(main.locator(".rows b")).to_have_text(["Field notes", f"Eyes {SCRIPT}"])
    click(tab, f"Edit Eyes {SCRIPT}")
    main.get_by_label("Title").fill("Sight")
    main.get_by_label("In the collection").fill("/Spiders")
    click(tab, "Save", "button")
    expect(main.locator(".rows b")).to_have_text(["Senses", "Sight"])
    expect(main.locator("img")).to_have_count(1)

    main.get_by_label("Search the library").fill("field")
    click(tab, "Search", "button")
    expect(main.locator(".report")).to_have_text([SCRIPT])
    click(tab, "Library")
    click(tab, "Edit Spiders")
    click(tab, "Remove", "button")
    expect(main).to_contain_text("Nothing here yet")


def test_an_export_button_saves_a_file_or_says_why_not(tab, shown):
    main = visit(tab, shown, "/export", as_of="soon")
    click(tab, "changes as CSV", "button")
    expect(main.get_by_role("alert")).to_contain_text("expected a time")
    main.get_by_label("As it was at").fill("")
    with tab.expect_download() as download:
        click(tab, "changes as CSV", "button")
    assert download.value.suggested_filename == "guide-changes.csv"
    assert f'"{shown.home}/doomed","removed"' in download.value.path().read_text()
    assert (
        download.value.path().read_bytes() == codecs.BOM_UTF8 + shown.ask("/api/export?table=changes&format=csv").body
    )


def test_a_first_crawl_is_started_paused_resumed_and_refreshed(tab, served, serve, out):
    site, server = serve(otherwise=tree(10**9)), served(out)
    tab.add_init_script("const wait = setTimeout; setTimeout = (then, ms) => wait(then, ms / 4)")  # It looks oftener.
    main = visit(tab, server, "/search")
    main.get_by_label("Where to start").fill(site.url)
    main.get_by_label("Most pages").fill("many")
    click(tab, "Start the crawl", "button")
    expect(main.get_by_role("alert")).to_contain_text("expected a whole number")
    main.get_by_label("Most pages").fill("")
    main.get_by_label("Topic").fill("page")
    click(tab, "Start the crawl", "button")
    expect(main.locator(".treemap")).to_contain_text("p/")
    expect(main).to_contain_text("On the topic")
    click(tab, "Pause", "button")
    expect(main.locator(".heading")).to_contain_text("Paused")
    click(tab, "Resume", "button")
    click(tab, "Pause", "button")

    click(tab, "Change or extend")
    main.get_by_label("Most pages").fill(limit := str(server.get("status")["pages"] + 5))
    main.get_by_text("More options").click()
    main.get_by_text("Politeness").click()
    main.get_by_label("Delay between requests").fill("0")
    click(tab, "Continue the crawl", "button")
    expect(main.locator(".heading")).to_contain_text("At its limit of pages")
    expect(main.locator(".figures dd").first).to_have_text(limit)
    site.routes["/p/1"] = "<title>Other</title>All new"
    click(tab, "Refresh all", "button")
    expect(main.locator(".log")).to_contain_text("1 changed")
    assert [change["url"] for change in server.items("changes", kind="changed")] == [f"{site.origin}/p/1"]


def test_each_screen_fits_a_dark_phone_and_names_its_controls(tab, shown):
    tab.set_viewport_size({"width": 320, "height": 640})
    tab.emulate_media(color_scheme="dark")
    visit(tab, shown, "/rules")
    screens = (
        "/ /pages /urls /search?query=eyes /trends?query=eyes /rules /learned /changes /library /entry /export /trash"
    )
    unnamed = "input:not([type=hidden]), select, textarea, button, a"
    for path in [
        *screens.split(),
        "/crawl",
        "/broken",
        "/missing",
        *(f"/page?url=/eyes&tab={name}" for name in ("content", "history", "in")),
    ]:
        tab.evaluate("async (path) => (await import('/static/api.js')).go(path)", path)
        assert not settled(tab).locator(".problem").count(), path
        assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
        has_names = "all => all.every(one => one.labels?.length || one.ariaLabel || one.title || one.textContent)"
        assert tab.locator(unnamed).evaluate_all(has_names), path

    def is_dark():
        return int(re.search(r"\d+", tab.evaluate("getComputedStyle(document.body).backgroundColor"))[0]) < 60

    assert is_dark()
    tab.get_by_label("Switch between light and dark").click()
    tab.reload()
    settled(tab)
    assert not is_dark()
