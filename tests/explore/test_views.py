import json

from salticid.explore.views import Viewer
from salticid.model.guide import Guide


def events(*headings):
    """Those of a page that has the same button beside each heading."""
    button = {"action": "click", "path": 1, "kind": "", "label": "Open", "hint": "", "context": "", "discloses": False}
    controls = [button | {"heading": heading, "named": [], "within": [], "fields": []} for heading in headings]
    look = {"url": "http://site.example/", "title": "", "lines": [], "controls": controls}
    return list(Viewer(Guide(), lambda link: True).read("view", json.dumps(look).encode()).actions)


def test_a_rows_button_is_known_by_its_row_wherever_that_stands():
    first, second = events("Order 1", "Order 2")
    assert events("Order 2", "Order 1") == [second, first]
    assert {first, second}.isdisjoint(events("Order 3", "Order 4"))


def test_the_buttons_of_two_pagers_stay_the_same_from_page_to_page():
    before = events("Showing 1 to 10 of 57", "Showing 1 to 10 of 57")
    assert len(before) == 2 and events("Showing 11 to 20 of 57", "Showing 1 to 10 of 57") == before
