import json

import pytest

from salticid.explore import equivalence
from salticid.explore.views import View, Viewer
from salticid.model.guide import Guide
from tests.server import prose


def events(*headings):
    """Those of a page that has the same button beside each heading."""
    button = {"action": "click", "path": 1, "kind": "", "label": "Open", "hint": "", "context": "", "discloses": False}
    controls = [
        button | {"headings": heading.split(" in "), "named": [], "within": [], "fields": []} for heading in headings
    ]
    look = {"url": "http://site.example/", "title": "", "lines": [], "controls": controls}
    return list(Viewer(Guide(), lambda link: True).read("view", json.dumps(look).encode()).actions)


def test_a_rows_button_is_known_by_its_row_wherever_that_stands():
    first, second = events("Order 1", "Order 2")
    assert events("Order 2", "Order 1") == [second, first]
    assert {first, second}.isdisjoint(events("Order 3", "Order 4"))


def test_twins_in_like_rows_are_known_by_what_the_rows_are_in():
    cats, dogs = events("Details in Cats", "Details in Dogs")
    assert events("Details in Ants", "Details in Dogs", "Details in Cats")[1:] == [dogs, cats]


def test_a_twin_does_not_take_the_id_of_one_that_has_come_to_differ():
    closed = events("Widgets", "Widgets", "Widgets")
    assert events("Opened", "Widgets", "Widgets")[1:] == closed[1:]


def test_the_buttons_of_two_pagers_stay_the_same_from_page_to_page():
    before = events("Showing 1 to 10 of 57", "Showing 1 to 10 of 57")
    assert len(before) == 2 and events("Showing 11 to 20 of 57", "Showing 1 to 10 of 57") == before


@pytest.mark.parametrize(("name", "states"), [("content", 4), ("distance", 3), ("structure", 2)])
def test_each_equivalence_draws_its_own_line(name, states):
    key_of = equivalence.BY_NAME[name]()
    pages = [[], [prose(1, 60)], [prose(1, 60)], [prose(1, 60) + " Indeed."], [prose(2, 60)]]
    views = [View("view", "http://site.example/", "", [(7, line) for line in lines], {}, (1, 2)) for lines in pages]
    assert len(set(map(key_of, views, pages))) == states
