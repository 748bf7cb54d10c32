"""Real applications, with no settings made for them."""

import pytest

from benchmarks import grounds
from benchmarks.apps import share_found
from tests.shared import shared


@pytest.fixture(scope="module")
def apps():
    shared("grounds/apps")
    with grounds.apps() as served:
        yield served


pytestmark = pytest.mark.xdist_group("apps")  # They are installed once, into one folder.


@pytest.mark.parametrize(("name", "events"), [("swagger", 35), ("docsify", 20), ("adminlte", 15)])
def test_what_clicks_reveal_is_found_well_within_300_events(apps, explore, name, events):
    url, wanted = apps[name]
    texts = [state.text for state in explore(url, max_events=events).states()]
    assert share_found(wanted, texts) >= 0.95 and share_found(wanted, texts[:1]) < 0.5


def test_todomvc_gets_an_item_added_completed_and_filtered(apps, explore):
    folder = explore(apps["todomvc"][0], max_events=300)
    states = list(folder.states())
    assert folder.status().stop_reason == "done"
    assert any("1 item left" in state.text for state in states)
    assert any("0 items left" in state.text and "Clear completed" in state.text for state in states)
    assert {state.url.partition("#")[2] for state in states} == {"/", "/active", "/completed"}
