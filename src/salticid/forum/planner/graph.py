"""The pages that were fetched and the routes between them, and which routes the content depends on."""

from collections import defaultdict
from typing import NamedTuple

from salticid.forum import url_patterns
from salticid.forum.plan import Role, Way
from salticid.forum.planner.routes import ABOVE, Route
from salticid.forum.planner.state import Record, SiteState, checksum

_FEW = 5

Edges = dict[Record, list[tuple[Route, Record]]]


class Cover(NamedTuple):
    entries: list[Record]
    routes: set[Route]
    reached: set[Record]


class Graph:
    def __init__(self, state: SiteState) -> None:
        self.edges = _edges(state)
        self.routes = {route for exits in self.edges.values() for route, _ in exits}
        self._holders: dict[int, list[Record]] = defaultdict(list)
        for record in state.records.values():
            for item in record.items:
                self._holders[item].append(record)

    def reach(self, entries: list[Record], routes: set[Route]) -> set[Record]:
        reached, waiting = set(entries), list(entries)
        while waiting:
            for route, record in self.edges.get(waiting.pop(), ()):
                if route in routes and record not in reached:
                    reached.add(record)
                    waiting.append(record)
        return reached

    def lost(self, pages: set[Record], kept: set[Record]) -> list[Record]:
        """The pages with content that none of the `kept` ones has."""
        return [page for page in pages - kept if any(kept.isdisjoint(self._holders[item]) for item in page.items)]

    def prune(self, entries: list[Record]) -> Cover:
        """Drop each route that no content depends on: first those on targets, and those that have brought least."""
        routes, reached = self.routes, self.reach(entries, self.routes)
        for route in sorted(routes, key=lambda one: (one.way is Way.NEXT, one.on is Role.INDEX, one.fruitful, -one.id)):
            without = self.reach(entries, routes - {route})
            if not self.lost(reached, without):
                routes, reached = routes - {route}, without
        return Cover(entries, routes, reached)

    def behind(self, cover: Cover) -> Record | None:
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


def _came_sideways(state: SiteState, record: Record) -> bool:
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
        flips = [route for route in sound if route.on == head.role and route.way is Way.NEXT] if pages else []
        for route in flips:
            edges[head] += [
                (route, page) for page in pages if url_patterns.matches(route.pattern, state.address(page.url))
            ]
    return edges
