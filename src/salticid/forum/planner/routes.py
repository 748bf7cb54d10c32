"""A route is one group of links as it recurs across a site, with the evidence on whether it is worth following."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from salticid.forum import url_patterns
from salticid.forum.plan import Role, Step, Way

ABOVE = "above the seed"  # The place of addresses that are guessed, and so can be no step of a plan.
TWIN = "named like a known page"  # The place of links with the text and the last segment of another link.
_MOST_LEADS = 2000  # Any more stay in the frontier, where they are found by the pattern.
_MOST_SIBLINGS = 12  # Routes at one place with one skeleton. With more, what looked like a keyword is none.
_MOST_ROUTES = 3000
_EXAMPLES = 3


class Candidate(NamedTuple):
    """A candidate: a link that has not been followed."""

    source: str
    text: str
    promise: float
    number: int = 0


@dataclass(eq=False)
class Route:
    id: int
    on: Role
    way: Way
    place: str  # Empty for any.
    pattern: str
    given: Role | None = None  # What it leads to, if it is a step of a plan that was there at the start.
    label: str | None = None  # The text of its links, while they all have the same.
    named: bool = False  # Its links have texts of their own.
    personal: bool = False  # It last led to or from a profile. What a profile lists is also listed elsewhere.
    titled: bool = False  # They have been seen to be the titles of the targets that they lead to.
    tried: int = 0
    fruitful: int = 0  # Pages that had new content, or led to some.
    streak: float = 0.0  # Failures since the last such page. One that proves little counts for less than 1.
    targets: int = 0
    indexes: int = 0
    barren: list[str] = field(default_factory=list)  # A few of its URLs that brought nothing.
    leads: dict[str, Candidate] = field(default_factory=dict)
    overflowed: bool = False

    @property
    def confidence(self) -> float:
        """The chance that its next link is fruitful, by the rule of succession."""
        return (self.fruitful + 1) / (max(self.tried, self.fruitful) + 2)

    @property
    def is_followed(self) -> bool:
        """Whether its links need no sampling. A run of failures suspends that: a longer one, the better it has done."""
        proven = self.way is Way.NEXT or (self.fruitful >= 2 and self.confidence >= (0.65 if self.targets else 0.5))
        return self.given is not None or (proven and not self.personal and self.streak < 4 + self.fruitful / 4)

    @property
    def leaning(self) -> float:
        """The log odds that a page on this route is a target, before it is looked at. They never decide alone."""
        if self.given is not None and self.way is Way.OUT:
            return 2.0 if self.given is Role.TARGET else -2.0
        return max(-2.0, min(2.0, math.log((self.targets + 1) / (self.indexes + 1))))

    @property
    def to(self) -> Role:
        return self.given or (self.on if self.way is not Way.OUT else Role.TARGET if self.leaning > 0 else Role.INDEX)

    def hold(self, url: str, lead: Candidate) -> bool:
        """Keep a link as a candidate for sampling. True if that changed anything."""
        if url not in self.leads and len(self.leads) >= _MOST_LEADS:
            was_overflowed, self.overflowed = self.overflowed, True
            return not was_overflowed
        if is_better := url not in self.leads or lead.promise > self.leads[url].promise:
            self.leads[url] = lead
        return is_better

    def fail(self, address: str, weight: float) -> None:
        self.streak += weight
        self.barren = [*self.barren, address][-_EXAMPLES:]

    def succeed(self, address: str) -> None:
        self.fruitful += 1
        self.streak = 0.0
        self.barren = [other for other in self.barren if other != address]

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Route":
        route = cls(**saved)
        route.on, route.way, route.given = Role(route.on), Way(route.way), route.given and Role(route.given)
        route.leads = {url: Candidate(*lead) for url, lead in route.leads.items()}
        return route

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"leads": {url: list(lead) for url, lead in self.leads.items()}}


class Routes:
    def __init__(self, first_id: int = 0) -> None:
        self.next_id = first_id
        self._by_id: dict[int, Route] = {}
        self._siblings: dict[tuple[Role, Way, str, str], list[Route]] = {}
        self._given: list[Route] = []

    def __iter__(self) -> Iterator[Route]:
        return iter(self._by_id.values())

    def get(self, number: int | None) -> Route | None:
        return None if number is None else self._by_id.get(number)

    def add(self, route: Route) -> Route:
        self._by_id[route.id] = route
        self.next_id = max(self.next_id, route.id + 1)
        key = route.on, route.way, route.place, url_patterns.skeleton(route.pattern)
        (self._given if route.given else self._siblings.setdefault(key, [])).append(route)
        return route

    def add_step(self, step: Step) -> Route:
        return self.add(Route(self.next_id, step.on, step.way, step.at, step.follow, step.to))

    def _given_for(self, on: Role, way: Way, place: str, address: str) -> Route | None:
        """The plan's step for a link. One for that very place comes before one for any."""
        fitting = (
            route
            for at in ((place, "") if way is Way.OUT and place != TWIN else (place,))
            for route in self._given
            if (route.on, route.way, route.place) == (on, way, at)
        )
        return next((route for route in fitting if url_patterns.matches(route.pattern, address)), None)

    def route_of(
        self, on: Role, way: Way, place: str, address: str, label: str | None, varying: frozenset[str]
    ) -> Route | None:
        """The route of a link: a step of the plan, one that matches or can be widened to match, or a new one."""
        if route := self._given_for(on, way, place, address):
            return route
        guess = url_patterns.guess(address)
        siblings = self._siblings.get((on, way, place, url_patterns.skeleton(guess)), [])
        if route := next((route for route in siblings if url_patterns.matches(route.pattern, address)), None):
            return route
        freely = len(siblings) >= _MOST_SIBLINGS
        for route in reversed(siblings):
            # "Reply" is not "Print", however alike their addresses are.
            if (route.label == label or freely) and (
                wider := url_patterns.widened(route.pattern, guess, varying, freely)
            ):
                route.pattern = wider
                return route
        is_room = len(self._by_id) < _MOST_ROUTES
        return self.add(Route(self.next_id, on, way, place, guess, label=label)) if is_room else None
