import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.lookalikes import altoro_mutual, clipmarks, periodic_table, ria, widgets
from benchmarks.regions import Control, digest, unfold
from salticid.explore.adaptive import Adaptive
from salticid.explore.exploration import Exploration, Observation, Walker
from salticid.explore.graph import RESET, Event
from salticid.explore.strategies import BY_NAME
from salticid.lab.explore.model import Model, run


@pytest.mark.parametrize("make", [periodic_table, clipmarks, ria, altoro_mutual])
def test_it_finds_all_content_nearly_as_cheaply_as_the_best_other_strategy(make):
    model = make()
    ours = run(model, Adaptive).to_all_content
    others = [run(model, other, int(ours)).to_all_content for other in BY_NAME.values() if other is not Adaptive]
    assert all(cost is None or ours <= 1.1 * cost for cost in others)


@settings(max_examples=8)
@given(st.sampled_from([clipmarks, ria, altoro_mutual]), st.integers(1, 1000))
def test_it_misses_no_content_before_it_stops(make, seed):
    costs = run(make(seed), Adaptive)
    assert costs.to_all_content and costs.to_finish


def test_independent_widgets_cost_their_sum():
    costs = run(widgets(), Adaptive)
    assert costs.to_all_content <= 40 and costs.events <= 150


def test_a_long_list_waits_for_the_rest_of_the_application():
    def draw(key):
        section, item = key
        menu = [Control("menu", name, (name, 0)) for name in ("List", "About", "Help")]
        items = [Control("list", f"Item {n}", ("List", n)) for n in range(1, 201)] if section == "List" else []
        return [[items, *(f"{section} {item}, line {line}" for line in range(4))], menu]

    sections = set()

    class Watched(Adaptive):
        def see(self, step):
            sections.add(step.event.label)
            super().see(step)

    model = unfold(draw, ("List", 0), reset_cost=5)
    run(model, Watched, max_events=30)
    assert {"About", "Help"} <= sections
    assert run(model, Adaptive).to_all_content <= 220


def test_links_to_an_address_that_was_reached_are_soon_left():
    def links(page):
        doubles = [Event(f"{page} cites {to}", family="text", address=to) for to in pages]
        return {event.id: event for event in [*doubles, *(Event(to, family="menu", address=to) for to in pages)]}

    pages = [f"/{number}" for number in range(12)]
    states = {page: Observation(page, links(page), frozenset([digest(page)]), page) for page in pages}
    ways = {page: {name: event.address for name, event in states[page].events.items()} for page in pages}
    costs = run(Model(states, ways, "/0", reset_cost=5), Adaptive)
    assert costs.to_all_content == 5 + 11 and costs.events < 40


def test_two_tabs_do_not_set_out_for_the_same_event_from_different_states():
    model = unfold(lambda tab: [f"Text {tab}", [Control("menu", f"Tab {n}", n) for n in range(9)]], 0, reset_cost=5)
    exploration = Exploration(Adaptive)
    root = exploration.arrive(None, RESET, model.states[0])
    first = next(event for event in root.events if model.follow(0, event) == 1)
    walkers = Walker(root), Walker(exploration.arrive(root, first, model.states[1]))
    assert len({walker.next_move(exploration.graph, exploration.strategy) for walker in walkers}) == 2


def test_a_pager_is_followed_through_known_pages_to_those_beyond():
    def draw(page):
        numbers = [Control("pager", str(number), number) for number in range(4)]
        return [f"Page {page}", [*numbers, Control("pager", "→→", min(page + 1, 9))]]

    assert run(unfold(draw, 0, reset_cost=5), Adaptive).to_all_content


def test_a_tab_that_stays_is_tried_beside_each_item_once_it_has_shown_different_things():
    def draw(key):
        item, is_open = key
        answer = f"Answer {item}" if item in (0, 1, 2, 19, 28, 29) else "No answer"
        menu = [Control("menu", f"Item {n}", (n, False)) for n in range(30)]
        return [menu, f"About item {item}", [Control("tabs", "Answer", (item, True)), answer if is_open else "Ask"]]

    assert run(unfold(draw, (0, False), reset_cost=5), Adaptive).to_all_content
