"""The pages that were fetched and the routes between them, and which routes the content depends on."""

from collections import defaultdict
from typing import NamedTuple

from salticid.model.plan import Role, Way
from salticid.policies.structure.atlas import Atlas, Stop, mark
from salticid.policies.structure.routes import ABOVE, Route
from salticid.web import patterns

_FEW = 5

Edges = dict[Stop, list[tuple[Route, Stop]]]


class Cover(NamedTuple):
    entries: list[Stop]
    routes: set[Route]
    reached: set[Stop]


class Graph:
    def __init__(self, atlas: Atlas) -> None:
        self.edges = _edges(atlas)
        self.routes = {route for exits in self.edges.values() for route, _ in exits}
        self._holders: dict[int, list[Stop]] = defaultdict(list)
        for stop in atlas.stops.values():
            for item in stop.items:
                self._holders[item].append(stop)

    def reach(self, entries: list[Stop], routes: set[Route]) -> set[Stop]:
        reached, waiting = set(entries), list(entries)
        while waiting:
            for route, stop in self.edges.get(waiting.pop(), ()):
                if route in routes and stop not in reached:
                    reached.add(stop)
                    waiting.append(stop)
        return reached

    def lost(self, pages: set[Stop], kept: set[Stop]) -> list[Stop]:
        """Those of the pages that hold something which none of the kept ones does."""
        return [page for page in pages - kept if any(kept.isdisjoint(self._holders[item]) for item in page.items)]

    def prune(self, entries: list[Stop]) -> Cover:
        """Leave out each route that nothing depends on: first those on targets, and those with the least to show."""
        routes, reached = self.routes, self.reach(entries, self.routes)
        for route in sorted(routes, key=lambda one: (one.way is Way.NEXT, one.on is Role.INDEX, one.fruitful, -one.id)):
            without = self.reach(entries, routes - {route})
            if not self.lost(reached, without):
                routes, reached = routes - {route}, without
        return Cover(entries, routes, reached)

    def behind(self, cover: Cover) -> Stop | None:
        """The one page that the entry leads to, if that is only a door: a site's home page, and not its forum's."""
        exits = {edge for entry in cover.entries for edge in self.edges.get(entry, ()) if edge[0] in cover.routes}
        if len(cover.entries) != 1 or len(exits) != 1:
            return None
        route, stop = exits.pop()
        return stop if stop.role == Role.INDEX and patterns.NUMBER not in route.pattern else None


def is_mixed(atlas: Atlas, route: Route) -> bool:
    """Whether only a few of its links are fruitful, as in a menu. A plan names those one by one."""
    count = route.tried + len(route.leads.keys() - atlas.stops.keys())
    return route.way is Way.OUT and 0 < route.fruitful <= _FEW and 2 * route.fruitful < count


def _came_sideways(atlas: Atlas, stop: Stop) -> bool:
    route = atlas.routes.get(stop.route)
    return route is not None and route.on is Role.TARGET and route.way is Way.OUT and route.is_followed


def _edges(atlas: Atlas) -> Edges:
    """The links between pages, on routes that have borne fruit or mostly lead to what has."""
    stops = ((url, atlas.landing(url)) for url in atlas.stops)
    landings = {mark(url): stop for url, stop in stops if stop and stop.role}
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
    edges: Edges = defaultdict(list)
    for stop in dict.fromkeys(landings.values()):
        if (route := atlas.routes.get(stop.route)) and route in sound and stop.source in atlas.stops:
            edges[atlas.stops[stop.source]].append((route, stop))
        for number, marks in stop.exits.items():
            if (route := atlas.routes.get(int(number))) and route in sound:
                edges[stop] += [(route, landings[one]) for one in marks if one in landings]
    mixed = {route for route in sound if is_mixed(atlas, route)}
    for exits in edges.values():
        exits[:] = [(route, stop) for route, stop in exits if stop.fruitful or route not in mixed]
    for head in atlas.stops.values():  # A page of a series may have been reached some other way first.
        pages = [page for page in atlas.series(head)[1:] if not _came_sideways(atlas, page)] if head.series else []
        flips = [route for route in sound if route.on == head.role and route.way is Way.NEXT] if pages else []
        for route in flips:
            edges[head] += [(route, page) for page in pages if patterns.matches(route.pattern, atlas.address(page.url))]
    return edges
