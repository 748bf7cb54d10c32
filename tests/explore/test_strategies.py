from itertools import combinations, islice, pairwise, permutations
from math import comb, inf
from random import Random

import pytest

from benchmarks import lookalikes
from salticid.explore.exploration import Exploration, Observation, Walker
from salticid.explore.graph import RESET, Event
from salticid.explore.options import STRATEGIES
from salticid.explore.strategies import BY_NAME
from salticid.lab.explore.model import Costs, Model, run

COMPLETE = [name for name in BY_NAME if name not in ("click-once", "adaptive")]
each_complete = pytest.mark.parametrize("name", COMPLETE)
each_strategy = pytest.mark.parametrize("name", [*COMPLETE, "click-once"])


def model_of(transitions, reset_cost=2):
    """The first state is the root."""
    states = {
        key: Observation(key, {event: Event(event) for event in targets}, frozenset({number}))
        for number, (key, targets) in enumerate(transitions.items())
    }
    return Model(states, transitions, next(iter(transitions)), reset_cost)


def random_model(seed):
    random = Random(seed)
    size = random.randint(1, 14)
    offers = [random.sample("abcdefg", random.randint(0 if key else 2, 4)) for key in range(size)]
    transitions = {key: {event: random.randrange(size) for event in offers[key]} for key in range(size)}
    return model_of(transitions, random.choice([0.5, 1, 2.5, 18]))


def every_transition(model):
    return {(key, event) for key in model.reachable() for event in model.states[key].events}


class Crawl:
    """Tabs that take turns. `stray` may replace the state that a move should have led to."""

    def __init__(self, model, name, tabs=1, stray=lambda key: key):
        self.model, self.stray, self.exploration = model, stray, Exploration(BY_NAME[name])
        self.graph = self.exploration.graph
        self.graph.reset_cost = model.reset_cost
        self.walkers, self.keys = [Walker() for _ in range(tabs)], {}
        self.log = []  # Of tab, source, move and target.

    def arrive(self, source, move, key):
        state = self.exploration.arrive(source, move, self.model.states[key])
        self.keys[state] = key
        return state

    def turn(self, walker):
        if (move := walker.next_move(self.graph, self.exploration.strategy)) is None:
            return False
        source = self.keys.get(walker.here)
        target = self.stray(self.model.root if move == RESET else self.model.follow(source, move))
        walker.here = self.arrive(walker.here, move, target)
        self.log.append((walker, source, move, target))
        return True

    def finish(self):
        # Two rounds, since a tab that gives up may put back an event which only an earlier tab can reach.
        while sum(self.turn(walker) for walker in self.walkers * 2):
            assert len(self.log) < 5000, "it does not end"
        return self

    def fired(self):
        """Each transition once, in order."""
        return list(dict.fromkeys((source, move) for _, source, move, _ in self.log if move != RESET))


def distances(transitions, root, reset_cost, start):
    """Bellman and Ford's, to check the graph's own search against."""
    costs = {root: reset_cost} | {start: 0}
    for _ in transitions:
        for source, cost in list(costs.items()):
            for target in transitions[source].values():
                costs[target] = min(costs.get(target, inf), cost + 1)
    return costs


def test_each_strategy_can_be_named():
    assert BY_NAME.keys() == set(STRATEGIES)


# At the end of the first descent, A is closest to the root, B is cheapest to reach, and C was discovered last.
LADDER = {
    "A": {"a": "B", "x": "A"},
    "B": {"b": "C", "y": "B"},
    "C": {"c": "D", "z": "C"},
    "D": {"d": "B", "w": "D"},
}


@pytest.mark.parametrize(
    ("name", "order"),
    [
        ("breadth", "axbyczdw"),
        ("depth", "abcdwzyx"),
        ("greedy", "abcdyzwx"),
        ("greedy-recent", "abcdywzx"),
        ("greedy-shallow", "abcdyxzw"),
    ],
)
def test_order_of_events(name, order):
    assert "".join(event for _, event in Crawl(model_of(LADDER, 5), name).finish().fired()) == order


def test_click_once_misses_what_a_known_event_leads_to_elsewhere():
    pages = model_of({1: {"next": 2, "help": 1}, 2: {"next": 3, "back": 1}, 3: {}})
    assert Crawl(pages, "click-once").finish().fired() == [(1, "next"), (2, "back"), (1, "help")]
    assert run(pages, BY_NAME["click-once"]) == Costs(2, None, None, 5, events=3, resets=1)


@pytest.mark.parametrize(("reset_cost", "resets"), [(1, 2), (9, 1)])
@pytest.mark.parametrize("name", ["depth", "greedy", "hypercube", "probability", "menu"])
def test_a_reset_is_used_only_if_it_is_cheaper(name, reset_cost, resets):
    crawl = Crawl(model_of({0: {"a": 1, "b": 0}, 1: {"c": 2}, 2: {"d": 3}, 3: {"e": 0}}, reset_cost), name)
    here = crawl.arrive(None, RESET, 0)
    for event, key in [("a", 1), ("c", 2), ("d", 3), ("e", 0), ("a", 1)]:
        here = crawl.arrive(here, event, key)
    crawl.walkers[0].here = here
    assert 1 + [move for _, _, move, _ in crawl.finish().log].count(RESET) == resets


@pytest.mark.parametrize("size", [3, 4, 5, 6])
def test_hypercube_finds_the_corners_of_a_cube_in_the_fewest_paths(size):
    events = "abcdef"[:size]
    corners = [frozenset(fired) for count in range(size + 1) for fired in combinations(events, count)]
    cube = model_of({fired: {event: fired | {event} for event in events if event not in fired} for fired in corners})
    crawl = Crawl(cube, "hypercube")
    while len(crawl.graph.states) < len(corners):
        assert crawl.turn(crawl.walkers[0])
    assert [move for _, _, move, _ in crawl.log].count(RESET) == comb(size, size // 2)
    assert len(crawl.fired()) == len(corners) - 1


def test_probability_keeps_to_an_event_that_finds_states():
    pages = model_of({page: {"top": page, "help": page, "next": min(page + 1, 9)} for page in range(10)})
    assert [event for _, event in Crawl(pages, "probability").finish().fired()[:11]] == ["top", "help", *["next"] * 9]


def test_menu_fires_each_item_twice_and_the_rest_last():
    menu = model_of({page: {item: item for item in "abcdef"} for page in "abcdef"})
    events = [event for _, event in Crawl(menu, "menu").finish().fired()]
    assert sorted(events[:6]) == sorted(events[6:12]) == list("abcdef")


@pytest.mark.parametrize("name", ["probability", "menu"])
@pytest.mark.parametrize("make", [lookalikes.ria, lookalikes.altoro_mutual])
def test_a_model_finds_states_far_sooner_than_greed(name, make):
    assert run(make(), BY_NAME[name]).to_all_states < run(make(), BY_NAME["greedy"]).to_all_states / 5


@each_complete
@pytest.mark.parametrize("tabs", [1, 2])
def test_each_event_is_fired_in_each_state(name, tabs):
    for model in map(random_model, range(60)):
        assert set(Crawl(model, name, tabs).finish().fired()) == every_transition(model)


@each_complete
def test_two_tabs_share_the_work(name):
    model = lookalikes.ria()
    crawl = Crawl(model, name, tabs=2).finish()
    firsts = {(source, move): tab for tab, source, move, _ in reversed(crawl.log) if move != RESET}
    assert firsts.keys() == every_transition(model)
    assert min(list(firsts.values()).count(tab) for tab in crawl.walkers) > len(firsts) / 4


def test_paths_are_cheapest():
    for model in map(random_model, range(60)):
        crawl = Crawl(model, "greedy").finish()
        graph, keys = crawl.graph, crawl.keys
        for start in [None, *graph.states]:
            expected = distances(model.transitions | {None: {}}, model.root, model.reset_cost, keys.get(start))
            expected.pop(None, None)
            found = list(graph.nearest(start))
            assert {keys[state]: cost for cost, state in found} == expected
            assert [cost for cost, _ in found] == sorted(expected.values())
            for cost, goal in found:
                at, path = start, graph.path(start, goal)
                for move in path:
                    at = graph.root if move == RESET else at.targets[move]
                assert at is goal
                assert sum(model.reset_cost if move == RESET else 1 for move in path) == cost


def test_a_transition_that_keeps_changing_is_no_longer_a_way():
    crawl = Crawl(model_of({"A": {"go": "B"}, "B": {}, "C": {}}), "greedy")
    root, graph = crawl.arrive(None, RESET, "A"), crawl.graph
    first, second = crawl.arrive(root, "go", "B"), crawl.arrive(root, "go", "C")
    assert (graph.path(root, first), graph.path(root, second)) == (None, ["go"])
    assert list(graph.approaches(first)) == [(0, first)]
    crawl.arrive(root, "go", "B")
    assert graph.first_reachable(root, [first, second]) is None


@each_strategy
@pytest.mark.parametrize("tabs", [1, 2])
def test_flaky_events_and_roots_do_not_hang_it(name, tabs):
    for seed in range(40):
        model, random = random_model(seed), Random(seed)

        def stray(key, keys=tuple(model.states), random=random):
            return random.choice(keys) if random.random() < 0.25 else key

        crawl = Crawl(model, name, tabs, stray).finish()
        within_reach = [state for walker in crawl.walkers for _, state in crawl.graph.nearest(walker.here)]
        assert name == "click-once" or not any(state.untried for state in within_reach)


@each_strategy
def test_an_event_that_another_tab_puts_back_is_chosen(name):
    crawl = Crawl(model_of(LADDER), name)
    root = crawl.arrive(None, RESET, "A")
    claimed = root.untried.pop("x")
    assert ("A", "x") not in crawl.finish().fired()
    root.untried["x"] = claimed
    assert crawl.finish().fired()[-1] == ("A", "x")


@each_strategy
def test_a_recorded_click_may_be_on_something_that_was_not_offered(name):
    crawl = Crawl(model_of({"A": {"a": "A"}, "B": {"b": "B"}}), name)
    crawl.walkers[0].here = crawl.arrive(crawl.arrive(None, RESET, "A"), "hidden", "B")
    crawl.model.transitions["A"]["hidden"] = "B"
    assert set(crawl.finish().fired()) >= {("A", "a"), ("B", "b")}


@each_strategy
def test_replaying_the_steps_rebuilds_a_strategy(name):
    for model in [lookalikes.ria(), *map(random_model, range(20))]:
        whole = Crawl(model, name).finish()
        firsts = {(source, move): turn for turn, (_, source, move, _) in reversed(list(enumerate(whole.log))) if move}
        cut = sorted(firsts.values())[len(firsts) // 2] + 1  # Between two goals.
        resumed = Crawl(model, name)
        walker = resumed.walkers[0]
        for _, _, move, target in islice(whole.log, cut):
            walker.here = resumed.arrive(walker.here, move, target)
        assert [entry[1:] for entry in resumed.finish().log] == [entry[1:] for entry in whole.log[cut:]]


def test_look_alikes_have_the_sizes_of_the_papers_applications():
    sizes = [(240, 29034, 8), (129, 10580, 18), (39, 305, 2), (45, 1210, 2)]
    for model, (states, transitions, reset_cost) in zip(lookalikes.look_alikes().values(), sizes, strict=True):
        assert (model.extent().states, model.reset_cost) == (states, reset_cost)
        assert len(every_transition(model)) == pytest.approx(transitions, rel=0.01)


def test_widgets_have_the_extent_that_they_claim():
    model = lookalikes.widgets(count=3)
    keys = model.reachable()
    assert model.extent() == (len(keys), len({text for key in keys for text in model.states[key].content}))


def test_the_optimum_is_that_of_trying_every_order():
    pytest.importorskip("scipy")
    from benchmarks.optimum import optimum

    for model in map(random_model, range(60)):
        root, *others = keys = model.reachable()
        if len(keys) <= 7:
            costs = {key: distances(model.transitions, root, model.reset_cost, key) for key in keys}
            tours = (sum(costs[a][b] for a, b in pairwise((root, *order))) for order in permutations(others))
            assert optimum(model) == (model.reset_cost + min(tours), True)
    assert not optimum(lookalikes.ria(), seconds=0).exact
