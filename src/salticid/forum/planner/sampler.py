"""Which link to try next, once all that is planned has been fetched.

By then everything that the plan covers is known. So a sample that brings new content proves a gap, and one that
brings none shows that its route is a detour.
"""

from collections import Counter

from salticid.forum import url_patterns
from salticid.forum.plan import Role, Way
from salticid.forum.planner import slugs
from salticid.forum.planner.routes import Candidate, Route
from salticid.forum.planner.state import SiteState, checksum

_FIRST_PATIENCE = 24  # Samples, before a site is said to have no targets.
_MOST_PATIENCE = 60
_LEAST_CHANCE = 0.04
_SIDEWAYS = 0.14  # The chance for links between targets. It is low, since they seldom reach them all.
_POOR = 0.2  # A chance, judged by the URL's slug, that counts as poor.
_CONSIDERED = 40  # Links of each route.


def next_sample(state: SiteState) -> tuple[Route, str, Candidate] | None:
    routes = list(state.routes)
    proven = [route for route in routes if route.way is Way.OUT and route.is_followed]
    # Routes with one pattern, or at one place, tend to be alike.
    failures = Counter(trait for route in routes if _has_failed(route) for trait in _traits(route))
    for trait in (trait for route in routes if route.fruitful for trait in _traits(route)):
        del failures[trait]
    is_patient = state.progress.wasted < _patience(state)
    least = _LEAST_CHANCE if state.progress.useful > 3 else 0.0
    best, choice = 0.0, None
    for route in routes:
        kin = sum(max(0, failures[trait] - _has_failed(route)) for trait in _traits(route))
        for url, lead in _open_leads(state, route):
            address = state.address(url)
            vouchers = [other for other in proven if _vouches(other, route, address, lead)]
            by_name = state.names.chance(url)
            spread = checksum(address) % 1000 / 1e7  # Among equals, not always the newest.
            chance = _chance(state, route, lead, vouchers, kin) * 2 * by_name + spread
            is_worth_it = is_patient and chance >= least
            if chance > best and (is_worth_it or _is_owed(state, route, lead, vouchers, by_name)):
                best, choice = chance, (route, url, lead)
    return choice


def _chance(state: SiteState, route: Route, lead: Candidate, vouchers: list[Route], kin: int) -> float:
    """The chance of new content. `vouchers` are proven routes that the link fits; `kin` counts like, failed ones."""
    source = state.records[lead.source]
    chance = lead.promise * (1.0 if source.fruitful else source.standing)
    if route.fruitful > 0:
        chance = max(chance if route.tried < 4 else 0, route.confidence**2) * 0.7**route.streak
    else:
        chance *= _decay(route) ** route.streak * (1.5 if vouchers else 0.7 ** min(3, kin))
    if _is_personal(state, route, lead):
        return min(chance / 8, _LEAST_CHANCE * 1.5)
    if lead.text and lead.text in state.titles:
        chance /= 3 if route.fruitful < 1 else 1.1  # A list is best tried by an entry that is not known yet.
    is_sideways = route.on is Role.TARGET and any(one.to is Role.TARGET for one in [route, *vouchers])
    return min(chance, _SIDEWAYS) if is_sideways else chance


def _is_personal(state: SiteState, route: Route, lead: Candidate) -> bool:
    is_name = lead.text in state.goal.authors or (route.personal and route.to is Role.INDEX)
    return (is_name and not route.titled) or state.is_profile(state.records[lead.source])


def _has_failed(route: Route) -> bool:
    return route.streak >= 1 and route.fruitful < 1


def _traits(route: Route) -> list[str]:
    return [route.pattern, route.place] if route.place else [route.pattern]


def _patience(state: SiteState) -> float:
    """How many samples in a row may be in vain. A plan that has not failed gets one check for 200 pages."""
    progress = state.progress
    if not progress.found:
        return _FIRST_PATIENCE
    if not progress.learning:
        return progress.useful // 200
    # If the plan does not even lead to the page that the user gave, it is not whole.
    is_lost = any(record.items and not record.is_linked for record in state.seeds)
    least = _FIRST_PATIENCE if is_lost else max(state.goal.least_patience, _FIRST_PATIENCE - progress.useful)
    return min(_MOST_PATIENCE, least + progress.useful / 15)


def _is_owed(state: SiteState, route: Route, lead: Candidate, vouchers: list[Route], by_name: float) -> bool:
    """Whether the link must be sampled however many samples have failed, since skipping it could hide content."""
    if _is_personal(state, route, lead):
        return False
    if route.fruitful >= 2:
        # Where targets are few among other pages, as in a book's index, only a name that has paid is reason enough.
        is_haystack = route.indexes > route.targets > 0
        return route.streak < 10 + route.fruitful and (by_name > slugs.UNKNOWN or not is_haystack)
    if route.titled and lead.text not in state.titles:
        return route.streak < 5
    return by_name >= _POOR and bool(vouchers) and route.named and route.way is Way.OUT and route.streak < 1


def _vouches(proven: Route, route: Route, address: str, lead: Candidate) -> bool:
    """Whether a link fits a proven route. A pattern such as `/{*}` fits so much that the link must look alike too."""
    last = url_patterns.split(proven.pattern.rstrip("/"))[-1]
    is_bare = last.startswith(url_patterns.ANY) and url_patterns.NUMBER not in proven.pattern
    is_loose = is_bare or (proven.given and proven.place)
    looks_the_part = lead.promise >= 0.3 or route.place == proven.place
    return (looks_the_part or not is_loose) and url_patterns.matches(proven.pattern, address)


def _decay(route: Route) -> float:
    """What a failure does to a route's chance: it says much about a numbered series, and little about a menu."""
    return 0.4 if url_patterns.NUMBER in route.pattern or route.label is not None else 0.65


def _open_leads(state: SiteState, route: Route) -> list[tuple[str, Candidate]]:
    leads = [(url, lead) for url, lead in route.leads.items() if url not in state.records]
    spread = leads[:: len(leads) // _CONSIDERED + 1]
    return [*spread, max(leads, key=lambda one: state.names.chance(one[0]))] if len(leads) > len(spread) else spread
