"""The library's screens lose nothing that was typed, in Chromium."""

import pytest

from tests.search.folders import HOME, load, page, record
from tests.serve.served import SCRIPT
from tests.serve.test_screens import click, expect, settled, visit

pytestmark = pytest.mark.xdist_group("serve")


@pytest.fixture
def library(out):
    library = load(out, record("/eyes", page("Eight eyes"))).library
    library.add(f"{HOME}/eyes", into="Spiders/Senses", report=f"Keen. {SCRIPT}", author="Ann")
    return library


@pytest.fixture
def server(library, served, out):
    return served(out)


def eyes(library):
    return library.path(3)[-1]


def test_adding_what_is_there_asks_first(tab, server, library):
    main, before = visit(tab, server, "/entry", url=f"{HOME}/eyes", into=2), eyes(library)
    main.get_by_label("Note").fill("Eight of them.")
    main.get_by_label("Author").fill("Bob")
    click(tab, "Save", "button")
    expect(main.get_by_role("alert").locator("dd")).to_have_text(["Ann", before.report])
    assert eyes(library) == before
    tab.keyboard.press("Enter")
    expect(main.locator("h1")).to_have_text("Senses")
    assert eyes(library) == before._replace(report=f"{before.report}\n\nEight of them.")

    library.edit("Spiders", report="Mine.")
    visit(tab, server, "/entry", kind="collection")
    main.get_by_label("Title").fill("Spiders")
    main.get_by_label("Note").fill("Ours.")
    click(tab, "Save", "button")
    click(tab, "Replace it with mine", "button")
    expect(main.locator(".rows .report")).to_have_text(["Ours."])


def test_a_refused_edit_changes_nothing_and_stays_in_the_form(tab, server, library):
    main, before = visit(tab, server, "/entry", id=1), library.walk()
    main.get_by_label("Title").fill("Arachnids")
    main.get_by_label("In the collection").fill("/Spiders/Senses")
    click(tab, "Save", "button")
    expect(main.get_by_role("alert")).to_contain_text("into itself")
    assert library.walk() == before
    tab.reload()
    expect(settled(tab).get_by_label("Title")).to_have_value("Arachnids")
    click(tab, "Cancel")
    click(tab, "Edit Spiders")
    expect(main.get_by_label("Title")).to_have_value("Spiders")


def test_a_form_left_open_does_not_overwrite_newer_text(tab, server, library):
    main = visit(tab, server, "/entry", id=3)
    library.edit(3, report="Newer.", into="Spiders")
    main.get_by_label("Title").fill("Sight")
    click(tab, "Save", "button")
    expect(main.locator("h1")).to_have_text("Spiders")
    assert (eyes(library).title, eyes(library).report) == ("Sight", "Newer.")

    click(tab, "Edit Sight")
    main.get_by_label("Note").fill("Mine.")
    library.edit(3, report="Newest.")
    tab.reload()  # The draft remembers what it started from.
    click(tab, "Save", "button")
    expect(main.get_by_role("alert")).to_contain_text("Newest.")
    library.remove(3)
    click(tab, "Replace it with mine", "button")
    expect(main.get_by_role("alert")).to_contain_text("removed meanwhile")
    assert library.restore().report == "Newest."
    expect(main.get_by_label("Note")).to_have_value("Mine.")


def test_a_removal_is_undone_at_once_or_later(tab, server, library):
    main, before = visit(tab, server, "/entry", id=1), library.walk()
    click(tab, "Remove", "button")
    expect(main.get_by_role("status")).to_contain_text("“Spiders” is in the trash")
    tab.keyboard.press("Enter")
    expect(main.locator(".rows b")).to_have_text(["Spiders"])
    assert library.walk() == before

    library.remove(3)
    library.remove(library.add(title="Junk").id)
    tab.reload()
    click(tab, "Trash (2)")
    click(tab, "Restore: Eight eyes", "button")
    expect(main.locator("h1")).to_have_text("Senses")
    assert library.walk() == before
    click(tab, "Trash (1)")
    tab.once("dialog", lambda dialog: dialog.accept())
    click(tab, "Empty the trash", "button")
    expect(main).to_contain_text("The trash is empty")


def test_a_hit_names_its_collection(tab, server):
    main = visit(tab, server, "/library", query="keen")
    click(tab, "Spiders › Senses")
    expect(main.locator("h1")).to_have_text("Senses")
