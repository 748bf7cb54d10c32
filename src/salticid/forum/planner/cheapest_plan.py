"""Makes the plan from the graph of fetched pages: an entry, and the fewest routes that reach all the content."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from salticid.forum import url_patterns
from salticid.forum.plan import Plan, Role, Step, Way
from salticid.forum.planner.routes import ABOVE, TWIN, Route
from salticid.forum.planner.state import PageRecord, SiteState, checksum
from salticid.web import urls

_FEW = 5

Edges = dict[PageRecord, list[tuple[Route, PageRecord]]]
_ENTRIES_TRIED = 5


class Cover(NamedTuple):
    entries: list[PageRecord]
    routes: set[Route]
    reached: set[PageRecord]


class Graph:
    def __init__(self, state: SiteState) -> None:
        self.edges = _edges(state)
        self.routes = {route for exits in self.edges.values() for route, _ in exits}
        self._holders: dict[int, list[PageRecord]] = defaultdict(list)
        for record in state.records.values():
            for item in record.items:
                self._holders[item].append(record)

    def reach(self, entries: list[PageRecord], routes: set[Route]) -> set[PageRecord]:
        reached, waiting = set(entries), list(entries)
        while waiting:
            for route, record in self.edges.get(waiting.pop(), ()):
                if route in routes and record not in reached:
                    reached.add(record)
                    waiting.append(record)
        return reached

    def lost(self, pages: set[PageRecord], kept: set[PageRecord]) -> list[PageRecord]:
        """The pages with content that none of the `kept` ones has."""
        return [page for page in pages - kept if any(kept.isdisjoint(self._holders[item]) for item in page.items)]

    def prune(self, entries: list[PageRecord]) -> Cover:
        """Drop each route that no content depends on: first those on targets, and those that have brought least."""
        routes, reached = self.routes, self.reach(entries, self.routes)
        for route in sorted(routes, key=lambda one: (one.way is Way.NEXT, one.on is Role.INDEX, one.fruitful, -one.id)):
            without = self.reach(entries, routes - {route})
            if not self.lost(reached, without):
                routes, reached = routes - {route}, without
        return Cover(entries, routes, reached)

    def behind(self, cover: Cover) -> PageRecord | None:
        """A better entry: the one page that this entry leads to, as a site's home page leads to its forum's."""
        exits = {edge for entry in cover.entries for edge in self.edges.get(entry, ()) if edge[0] in cover.routes}
        if len(cover.entries) != 1 or len(exits) != 1:
            return None
        route, record = exits.pop()
        return record if record.role == Role.INDEX and url_patterns.NUMBER not in route.pattern else None


def is_mixed(state: SiteState, route: Route) -> bool:
    """Whether only a few of the route's links led to new content, as in a menu. A plan names those one by one."""
    count = route.tried + len(route.leads.keys() - state.records.keys())
    return route.way is Way.OUT and 0 < route.fruitful <= _FEW and 2 * route.fruitful < count


def _came_sideways(state: SiteState, record: PageRecord) -> bool:
    route = state.routes.get(record.route)
    return route is not None and route.on is Role.TARGET and route.way is Way.OUT and route.is_followed


def _edges(state: SiteState) -> Edges:
    """The links between pages, on routes that have brought new content or mostly lead to pages that have."""
    records = ((url, state.landing(url)) for url in state.records)
    landings = {checksum(url): record for url, record in records if record and record.role}
    ends: dict[int, set[int]] = defaultdict(set)
    for record in state.indexes():
        for number, marks in record.exits.items():
            ends[int(number)].update(marks)
    sound = {
        route
        for route in state.routes
        if (route.fruitful > 0 and route.place != ABOVE)
        or 2 * sum(one in landings and landings[one].fruitful for one in ends[route.id]) >= len(ends[route.id]) > 0
    }
    edges: Edges = defaultdict(list)
    for record in dict.fromkeys(landings.values()):
        if (route := state.routes.get(record.route)) and route in sound and record.source in state.records:
            edges[state.records[record.source]].append((route, record))
        for number, marks in record.exits.items():
            if (route := state.routes.get(int(number))) and route in sound:
                edges[record] += [(route, landings[one]) for one in marks if one in landings]
    mixed = {route for route in sound if is_mixed(state, route)}
    for exits in edges.values():
        exits[:] = [(route, record) for route, record in exits if record.fruitful or route not in mixed]
    for head in state.records.values():  # A page of a series may have been reached some other way first.
        pages = [page for page in state.series(head)[1:] if not _came_sideways(state, page)] if head.series else []
        next_pages = [route for route in sound if route.on == head.role and route.way is Way.NEXT] if pages else []
        for route in next_pages:
            edges[head] += [
                (route, page) for page in pages if url_patterns.matches(route.pattern, state.address(page.url))
            ]
    return edges


def make_plan(state: SiteState) -> Plan:
    like = [state.address(record.url) for record in state.records.values() if record.is_model and not record.moved_to]
    if state.progress.given:
        return _widened(state, Plan.from_json(state.progress.given), like)
    graph = Graph(state)
    best = _cheapest(state, graph)
    steps = _steps(state, sorted(best.routes, key=lambda route: route.id), graph.edges)
    return Plan([state.address(record.url) for record in best.entries], _merged(steps), like)


def _widened(state: SiteState, plan: Plan, like: list[str]) -> Plan:
    """The plan that the run started from, plus the other routes that have led to new content."""
    above = {route.id for route in state.routes if route.place == ABOVE}
    added = [route for route in state.routes if route.fruitful > 0 and not (route.given or route.id in above)]
    seeds = [index for index in state.indexes() if index.fruitful and (index.source is None or index.route in above)]
    entry = list(dict.fromkeys([*plan.entry, *(state.address(record.url) for record in seeds)]))
    return Plan(entry, _merged([*plan.steps, *_steps(state, added, {})]), like or plan.like, plan.avoid)


def _cheapest(state: SiteState, graph: Graph) -> Cover:
    """Choose the entry that loses least, add others for what it misses, and skip one that only leads to another."""
    tops = sorted((record for record in state.indexes() if not record.head and record in graph.edges), key=_height)
    likely = [top for top in tops if top.fruitful or top.depth == 0][:_ENTRIES_TRIED] + tops[:1]
    everything = set(state.records.values())
    options = [graph.prune([top]) for top in likely] or [graph.prune([])]
    best = min(options, key=lambda one: (len(graph.lost(everything, one.reached)), _sideways(one.routes)))
    for top in [*tops, *(seed for seed in state.seeds if not seed.is_model)]:
        if top not in best.reached and graph.lost(graph.reach([top], graph.routes), best.reached):
            best = graph.prune([*best.entries, top])
    while inner := graph.behind(best):
        closer = graph.prune([inner])
        if len(closer.reached) >= len(best.reached) or graph.lost(best.reached, closer.reached):
            break
        best = closer
    return best


def _sideways(routes: set[Route]) -> int:
    return sum(route.on is Role.TARGET and route.way is Way.OUT for route in routes)


def _height(record: PageRecord) -> tuple[int, int]:
    return len(list(filter(None, url_patterns.split(urls.target(record.url))[::2]))), len(record.url)


def _steps(state: SiteState, routes: list[Route], edges: Edges) -> Iterator[Step]:
    ends = Counter((route, record.role) for exits in edges.values() for route, record in exits)
    for route in routes:
        to = Role.TARGET if route.way is Way.OUT and ends[route, Role.TARGET] > ends[route, Role.INDEX] else route.to
        step = Step(route.on, route.pattern, to, route.way, confidence=round(route.confidence, 2))
        if is_mixed(state, route):
            if not route.is_followed and not state.progress.finished:
                continue  # It is still being sampled.
            fruitful = (record for record in state.records.values() if record.route == route.id and record.fruitful)
            for record in fruitful:
                yield dataclasses.replace(
                    step, follow=url_patterns.spelled(state.address(record.url)).replace("*", "{*}")
                )
        else:
            needs_place = route.way is not Way.OUT or route.place == TWIN or _is_ambiguous(state, route)
            yield dataclasses.replace(step, at=route.place if needs_place else "")


def _is_ambiguous(state: SiteState, route: Route) -> bool:
    """Whether the route's pattern also fits unwanted links elsewhere on such pages."""
    for other in state.routes:
        if other is not route and (other.on, other.way) == (route.on, route.way):
            unwanted = [state.address(url) for url in other.leads if url not in state.records][:50]
            unwanted += [] if other.is_followed and other.to is route.to else other.barren
            if any(url_patterns.matches(route.pattern, address) for address in unwanted):
                return True
    return False


def _merged(steps: Iterable[Step]) -> list[Step]:
    """The steps in crawl order, without those that a wider step covers."""
    kept: list[Step] = []
    for step in steps:
        if not any(_covers(other, step) for other in kept):
            kept = [*(other for other in kept if not _covers(step, other)), step]
    return sorted(kept, key=lambda step: (step.on is Role.TARGET, step.to is Role.TARGET, step.way is not Way.OUT))


def _covers(wide: Step, step: Step) -> bool:
    example = step.follow.replace(url_patterns.NUMBER, "1").replace(url_patterns.ANY, "x-y")
    fits_place = wide.at == step.at or (not wide.at and step.way is Way.OUT and step.at != TWIN)
    same_kind = (wide.on, wide.way, wide.to) == (step.on, step.way, step.to) and fits_place
    return same_kind and url_patterns.matches(wide.follow, example)
