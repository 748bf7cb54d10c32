"""The plan: the entry and the fewest routes that still reach everything that was found."""

import dataclasses
from collections import Counter
from collections.abc import Collection, Iterator

from salticid.model.plan import Plan, Role, Step, Way
from salticid.policies.structure.atlas import Atlas, Stop
from salticid.policies.structure.graph import Edges, Graph, is_mixed
from salticid.policies.structure.routes import ABOVE, TWIN, Route
from salticid.web import patterns, urls

_ENTRIES_TRIED = 5


def make_plan(atlas: Atlas) -> Plan:
    like = [atlas.address(stop.url) for stop in atlas.stops.values() if stop.is_model and not stop.moved_to]
    if atlas.progress.given:
        plan = Plan.from_json(atlas.progress.given)
        above = {route.id for route in atlas.routes if route.place == ABOVE}
        added = [route for route in atlas.routes if route.fruitful > 0 and not (route.given or route.id in above)]
        seeds = [stop for stop in atlas.indexes() if stop.fruitful and (stop.source is None or stop.route in above)]
        entry = list(dict.fromkeys([*plan.entry, *(atlas.address(stop.url) for stop in seeds)]))
        return Plan(entry, _merged([*plan.steps, *_steps(atlas, added, {})]), like or plan.like, plan.avoid)
    graph = Graph(atlas)
    tops = sorted((stop for stop in atlas.indexes() if not stop.head and stop in graph.edges), key=_height)
    likely = [top for top in tops if top.fruitful or top.depth == 0][:_ENTRIES_TRIED] + tops[:1]
    everything = set(atlas.stops.values())
    options = [graph.prune([top]) for top in likely] or [graph.prune([])]
    best = min(options, key=lambda one: (len(graph.lost(everything, one.reached)), _sideways(one.routes)))
    for top in [*tops, *(seed for seed in atlas.seeds if not seed.is_model)]:
        if top not in best.reached and graph.lost(graph.reach([top], graph.routes), best.reached):
            best = graph.prune([*best.entries, top])
    while inner := graph.behind(best):
        closer = graph.prune([inner])
        if len(closer.reached) >= len(best.reached) or graph.lost(best.reached, closer.reached):
            break
        best = closer
    steps = _steps(atlas, sorted(best.routes, key=lambda route: route.id), graph.edges)
    return Plan([atlas.address(stop.url) for stop in best.entries], _merged(steps), like)


def _sideways(routes: set[Route]) -> int:
    return sum(route.on is Role.TARGET and route.way is Way.OUT for route in routes)


def _height(stop: Stop) -> tuple[int, int]:
    return len(list(filter(None, patterns.split(urls.target(stop.url))[::2]))), len(stop.url)


def _steps(atlas: Atlas, routes: list[Route], edges: Edges) -> Iterator[Step]:
    ends = Counter((route, stop.role) for exits in edges.values() for route, stop in exits)
    for route in routes:
        to = Role.TARGET if route.way is Way.OUT and ends[route, Role.TARGET] > ends[route, Role.INDEX] else route.to
        step = Step(route.on, route.pattern, to, route.way, confidence=round(route.confidence, 2))
        if is_mixed(atlas, route):
            if not route.is_followed and not atlas.progress.finished:
                continue  # It is still being sampled.
            fruitful = (stop for stop in atlas.stops.values() if stop.route == route.id and stop.fruitful)
            for stop in fruitful:
                yield dataclasses.replace(step, follow=patterns.spelled(atlas.address(stop.url)).replace("*", "{*}"))
        else:
            needs_place = route.way is not Way.OUT or route.place == TWIN or _is_ambiguous(atlas, route)
            yield dataclasses.replace(step, at=route.place if needs_place else "")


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
    fits_place = wide.at == step.at or (not wide.at and step.way is Way.OUT and step.at != TWIN)
    same_kind = (wide.on, wide.way, wide.to) == (step.on, step.way, step.to) and fits_place
    return same_kind and patterns.matches(wide.follow, example)
