"""The plan: the entry and the fewest routes that still reach everything that was found."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from salticid.model.plan import Plan, Role, Step, Way
from salticid.policies.structure.atlas import Atlas, Stop, mark
from salticid.policies.structure.routes import ABOVE, Route
from salticid.web import patterns, urls

_ENTRIES_TRIED = 5
_FEW = 5  # Fruitful links of a route that is otherwise barren, such as a menu. They are named one by one.

_Edges = dict[Stop, list[tuple[Route, Stop]]]


def make_plan(atlas: Atlas) -> Plan:
    like = [atlas.address(stop.url) for stop in atlas.stops.values() if stop.is_model and not stop.moved_to]
    if atlas.progress.given:
        plan = Plan.from_json(atlas.progress.given)
        above = {route.id for route in atlas.routes if route.place == ABOVE}
        added = [route for route in atlas.routes if route.fruitful > 0 and not (route.given or route.id in above)]
        seeds = [stop for stop in atlas.indexes() if stop.fruitful and (stop.source is None or stop.route in above)]
        entry = list(dict.fromkeys([*plan.entry, *(atlas.address(stop.url) for stop in seeds)]))
        return Plan(entry, _merged([*plan.steps, *_steps(atlas, added, {})]), like or plan.like, plan.avoid)
    edges = _edges(atlas)
    needed = {stop for stop in atlas.stops.values() if stop.items}
    tops = sorted((stop for stop in atlas.indexes() if not stop.head and stop in edges), key=_height)
    likely = [top for top in tops if top.fruitful or top.source is None or top is tops[0]][:_ENTRIES_TRIED]
    options = [_prune([top], edges, needed) for top in likely] or [([], set(), set())]
    entries, routes, reached = min(options, key=lambda one: (len(needed - one[2]), _sideways(one[1])))
    for top in [*tops, *(stop for stop in needed if stop.source is None and not stop.is_model)]:
        if top not in reached and not needed.isdisjoint(_reach([top], edges, _routes(edges)) - reached):
            entries, routes, reached = _prune([*entries, top], edges, needed)
    while len(entries) == 1 and (inner := _behind(entries[0], edges, routes)):
        closer = _prune([inner], edges, needed)
        if len(closer[2]) >= len(reached) or not needed.isdisjoint(reached - closer[2]):
            break
        entries, routes, reached = closer
    steps = _steps(atlas, sorted(routes, key=lambda route: route.id), edges)
    return Plan([atlas.address(stop.url) for stop in entries], _merged(steps), like)


def _sideways(routes: set[Route]) -> int:
    return sum(route.on is Role.TARGET and route.way is Way.OUT for route in routes)


def _behind(entry: Stop, edges: _Edges, routes: set[Route]) -> Stop | None:
    """The one page that an entry leads to, if it is no more than a door: a site's home page, and not its forum's."""
    exits = {(route, stop) for route, stop in edges.get(entry, ()) if route in routes and stop is not entry}
    if len(exits) != 1:
        return None
    route, stop = exits.pop()
    return stop if stop.role == Role.INDEX and patterns.NUMBER not in route.pattern else None


def _height(stop: Stop) -> tuple[int, int]:
    return len(list(filter(None, patterns.split(urls.target(stop.url))[::2]))), len(stop.url)


def _edges(atlas: Atlas) -> _Edges:
    """The links to indexes and to fruitful targets, on routes that have borne fruit or mostly lead to what has."""
    stops = ((url, atlas.landing(url)) for url in atlas.stops)
    landings = {mark(url): stop for url, stop in stops if stop and (stop.fruitful or stop.role == Role.INDEX)}
    ends: dict[int, set[int]] = defaultdict(set)
    for stop in atlas.indexes():
        for number, marks in stop.exits.items():
            ends[int(number)].update(marks)
    sound = {
        route
        for route in atlas.routes
        if (route.fruitful > 0 and route.place != ABOVE)
        or 2 * sum(one in landings and landings[one].fruitful for one in ends[route.id]) >= len(ends[route.id]) > 0
    }
    edges: _Edges = defaultdict(list)
    for stop in dict.fromkeys(landings.values()):
        if (route := atlas.routes.get(stop.route)) and route in sound and stop.source in atlas.stops:
            edges[atlas.stops[stop.source]].append((route, stop))
        for number, marks in stop.exits.items():
            if (route := atlas.routes.get(int(number))) and route in sound:
                edges[stop] += [(route, landings[one]) for one in marks if one in landings]
    for head in atlas.stops.values():  # A page of a series may have been reached some other way first.
        pages = atlas.series(head)[1:] if head.series else []
        flips = [route for route in sound if route.on == head.role and route.way is Way.NEXT] if pages else []
        for route in flips:
            edges[head] += [(route, page) for page in pages if patterns.matches(route.pattern, atlas.address(page.url))]
    return edges


def _routes(edges: _Edges) -> set[Route]:
    return {route for exits in edges.values() for route, _ in exits}


def _reach(entries: list[Stop], edges: _Edges, routes: Collection[Route]) -> set[Stop]:
    reached, waiting = set(entries), list(entries)
    while waiting:
        for route, stop in edges.get(waiting.pop(), ()):
            if route in routes and stop not in reached:
                reached.add(stop)
                waiting.append(stop)
    return reached


def _prune(entries: list[Stop], edges: _Edges, needed: set[Stop]) -> tuple[list[Stop], set[Route], set[Stop]]:
    """Leave out each route that nothing depends on: first those on targets, and those with the least to show."""
    routes = _routes(edges)
    reached = _reach(entries, edges, routes)
    for route in sorted(routes, key=lambda one: (one.way is Way.NEXT, one.on is Role.INDEX, one.fruitful, -one.id)):
        without = _reach(entries, edges, routes - {route})
        if needed.isdisjoint(reached - without):
            routes, reached = routes - {route}, without
    return entries, routes, reached


def _steps(atlas: Atlas, routes: list[Route], edges: _Edges) -> Iterator[Step]:
    ends = Counter((route, stop.role) for exits in edges.values() for route, stop in exits)
    for route in routes:
        to = Role.TARGET if route.way is Way.OUT and ends[route, Role.TARGET] > ends[route, Role.INDEX] else route.to
        step = Step(route.on, route.pattern, to, route.way, confidence=round(route.confidence, 2))
        is_mixed = route.way is Way.OUT and 2 * route.fruitful < route.tried + len(
            route.leads.keys() - atlas.stops.keys()
        )
        if is_mixed and 0 < route.fruitful <= _FEW:
            if not route.is_followed and not atlas.progress.finished:
                continue  # It is still being sampled.
            fruitful = (stop for stop in atlas.stops.values() if stop.route == route.id and stop.fruitful)
            for stop in fruitful:
                yield dataclasses.replace(step, follow=patterns.spelled(atlas.address(stop.url)).replace("*", "{*}"))
        else:
            yield dataclasses.replace(step, at=route.place if _is_ambiguous(atlas, route) else "")


def _is_ambiguous(atlas: Atlas, route: Route) -> bool:
    """Whether its pattern also fits links elsewhere on such pages that are not wanted."""
    for other in atlas.routes:
        if other is not route and (other.on, other.way) == (route.on, route.way):
            unwanted = [atlas.address(url) for url in other.leads if url not in atlas.stops][:50]
            unwanted += [] if other.is_followed and other.to is route.to else other.barren
            if any(patterns.matches(route.pattern, address) for address in unwanted):
                return True
    return False


def _merged(steps: Collection[Step] | Iterator[Step]) -> list[Step]:
    """Without those that a wider step covers, and in the order in which a crawl takes them."""
    kept: list[Step] = []
    for step in steps:
        if not any(_covers(other, step) for other in kept):
            kept = [*(other for other in kept if not _covers(step, other)), step]
    return sorted(kept, key=lambda step: (step.on is Role.TARGET, step.to is Role.TARGET, step.way is not Way.OUT))


def _covers(wide: Step, step: Step) -> bool:
    example = step.follow.replace(patterns.NUMBER, "1").replace(patterns.ANY, "x-y")
    same_kind = (wide.on, wide.way, wide.to) == (step.on, step.way, step.to) and wide.at in ("", step.at)
    return same_kind and patterns.matches(wide.follow, example)
