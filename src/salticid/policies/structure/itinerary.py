"""What is asked for on one site, and which routes get the credit for what it brings."""

from salticid.model.plan import Role, Way
from salticid.model.policy import Wish
from salticid.model.visit import Visit
from salticid.policies.structure.atlas import Atlas, Stop
from salticid.policies.structure.routes import TWIN, Lead, Route
from salticid.web import urls

_ESTABLISHED = 10  # Fruitful pages, after which an unknown part of the site is less likely to matter.
_INHERITED = ("source", "route", "depth", "text", "round", "sampled", "is_model", "standing", "head")


class Itinerary:
    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        self.wishes: list[Wish] = []
        self.plan_changed = False
        self.must_review = False  # Links that only the frontier remembers are now to be followed.

    def ask(self, url: str, route: Route | None, lead: Lead | None, sampled: bool = False) -> None:
        """Ask for a page, unless it has been asked for. An index is asked for once in each round."""
        atlas = self._atlas
        source = atlas.stops[lead.source] if lead else None
        stop = atlas.landing(url)
        head = self.join(url, source, lead.number) if source and lead and route and route.way is Way.NEXT else None
        if stop and stop.source is None and not stop.is_linked:
            stop.is_linked = True
            atlas.touch(stop)
        if stop and (stop.round == atlas.progress.round or stop.role != Role.INDEX):
            return
        if not (stop or sampled) and route and lead and self._is_set_aside(url, route, lead):
            return
        stop = stop or atlas.add(Stop(url, depth=source.depth + 1 if source else 1))
        stop.source, stop.route, stop.sampled = source.url if source else None, route.id if route else None, sampled
        stop.text, stop.head = lead.text if lead else "", head.url if head else None
        if source and lead and sampled:
            faith = 0.6 if atlas.progress.useful > _ESTABLISHED else 0.9
            faith /= 2 if source.route == stop.route else 1  # More of what has not paid so far.
            stop.standing = min(faith, 0.3 + lead.promise) * (1.0 if source.fruitful else source.standing)
        atlas.note_name(stop)
        self.ask_again(stop)

    def _is_set_aside(self, url: str, route: Route, lead: Lead) -> bool:
        """A shop may have an address for a product on each of its shelves. Such twins have to prove their own worth."""
        atlas = self._atlas
        if route.place == TWIN or route.to is not Role.TARGET or not atlas.has_twin(url, lead.text):
            return False
        if twins := atlas.routes.route_of(route.on, route.way, TWIN, atlas.address(url), None, frozenset()):
            twins.named = True
            self.follow(url, twins, lead)
        return twins is not None

    def join(self, url: str, source: Stop, number: int = 0) -> Stop:
        """Count a page to the list or thread of its source. Gives the head of that."""
        head = self._atlas.stops.get(source.head or "", source)
        if url != head.url and url not in head.series:
            head.series[url] = number or max(head.series.values(), default=0) + 1
            self._atlas.touch(head)
        return head

    def ask_again(self, stop: Stop) -> None:
        atlas = self._atlas
        stop.round, stop.pending = atlas.progress.round, True
        atlas.touch(stop)
        self.wishes.append(Wish(Visit(stop.url, stop.depth, stop.source, stop.text), again=True))

    def move(self, stop: Stop, url: str) -> None:
        """A redirect: the page that it leads to stands in for the stop."""
        atlas = self._atlas
        stop.moved_to, stop.pending, stop.role = url, False, None
        atlas.touch(stop)
        if stop.depth == 0 and urls.origin(stop.url) == atlas.progress.home and not atlas.indexes():
            atlas.progress.home = urls.origin(url)
        known = atlas.stops.get(url)
        if known is None:
            heir = atlas.add(Stop(url, **{name: getattr(stop, name) for name in _INHERITED}))
            atlas.touch(heir)
            self.wishes.append(Wish(Visit(url, stop.depth, stop.url, stop.text, hops=1)))
        elif known.role == Role.INDEX and known.round < atlas.progress.round:
            self.ask_again(known)
        else:
            known.is_model |= stop.is_model
            self.blame(stop, 0.5)

    def blame(self, stop: Stop, weight: float) -> None:
        """The page brought nothing itself, though it may yet lead somewhere."""
        stop.pending = False
        self._atlas.touch(stop)
        if stop.sampled and (source := self._atlas.stops.get(stop.source or "")) and source.source:
            source.standing *= 0.7
            self._atlas.touch(source)
        if route := self._atlas.routes.get(stop.route):
            route.tried += 1
            route.fail(self._atlas.address(stop.url), weight)
            self._atlas.touch(route)

    def credit(self, stop: Stop | None) -> None:
        """The page is fruitful, and so is each that led to it."""
        atlas = self._atlas
        while stop and not stop.fruitful:
            stop.fruitful = True
            atlas.note_fruitful(stop)
            atlas.touch(stop)
            atlas.progress.useful += 1
            if stop.sampled:
                atlas.progress.wasted, atlas.progress.learning = 0, True
            if route := atlas.routes.get(stop.route):
                self._succeed(route, stop)
            self.release(stop)
            stop = atlas.stops.get(stop.source or "")

    def _succeed(self, route: Route, stop: Stop) -> None:
        was_followed = route.is_followed
        route.succeed(self._atlas.address(stop.url))
        if not was_followed:
            route.personal = any(map(self._atlas.is_profile, (stop, self._atlas.stops.get(stop.source or ""))))
        self._atlas.touch(route)
        self.plan_changed |= route.fruitful <= 2 and route.given is None
        if route.is_followed and not was_followed:
            leads, route.leads = route.leads, {}
            for url, lead in leads.items():
                self.ask(url, route, lead)
            self.must_review |= route.overflowed

    def follow(self, url: str, route: Route, lead: Lead) -> None:
        """At once if the route is followed, and otherwise perhaps later."""
        if route.is_followed:
            self.ask(url, route, lead)
        elif (url not in self._atlas.stops or self._atlas.stops[url].source is None) and route.hold(url, lead):
            self._atlas.touch(route)

    def release(self, stop: Stop) -> None:
        """Turn the page."""
        held, stop.held = stop.held, []
        for url, number, page in held:
            if route := self._atlas.routes.get(number):
                self.follow(url, route, Lead(stop.url, "", 0.9, page))

    def withdraw(self, stop: Stop, route: Route) -> None:
        """The route was suspended while the stop was queued, so it goes back to being a lead."""
        self._atlas.drop(stop)
        route.leads[stop.url] = Lead(stop.source or "", stop.text, 0.5)
        self._atlas.touch(route)
