"""Queues the links of a site's routes (groups of like links), and scores each route by what its pages bring."""

from salticid.forum.plan import Role, Way
from salticid.forum.planner.routes import TWIN, Candidate, Route
from salticid.forum.planner.state import PageRecord, SiteState
from salticid.model.policy import Offer
from salticid.model.visit import Visit
from salticid.web import urls

_ESTABLISHED = 10  # Fruitful pages, after which an unknown part of the site is less likely to matter.
_INHERITED = ("source", "route", "depth", "text", "round", "sampled", "is_model", "standing", "head")


class Follower:
    def __init__(self, state: SiteState) -> None:
        self._state = state
        self.offers: list[Offer] = []
        self.plan_changed = False
        self.must_review = False  # Links that only the frontier remembers are now to be followed.

    def ask(self, url: str, route: Route | None, lead: Candidate | None, sampled: bool = False) -> None:
        """Ask for a page, unless it has been asked for. An index is asked for once in each round."""
        state = self._state
        source = state.records[lead.source] if lead else None
        record = state.landing(url)
        head = self.join(url, source, lead.number) if source and lead and route and route.way is Way.NEXT else None
        if record and record.source is None and not record.is_linked:
            record.is_linked = True
            state.touch(record)
        if record and (record.round == state.progress.round or record.role != Role.INDEX):
            return
        if not (record or sampled) and route and lead and self._is_set_aside(url, route, lead):
            return
        record = record or state.add(PageRecord(url, depth=source.depth + 1 if source else 1))
        record.source, record.route, record.sampled = (
            source.url if source else None,
            route.id if route else None,
            sampled,
        )
        record.text, record.head = lead.text if lead else "", head.url if head else None
        if source and lead and sampled:
            faith = 0.6 if state.progress.useful > _ESTABLISHED else 0.9
            faith /= 2 if source.route == record.route else 1  # That route has brought nothing so far.
            record.standing = min(faith, 0.3 + lead.promise) * (1.0 if source.fruitful else source.standing)
        state.names.note_link(record.url, record.text)
        self.ask_again(record)

    def _is_set_aside(self, url: str, route: Route, lead: Candidate) -> bool:
        """Whether a link is named like a known page, as a product on a second shelf is. It must prove itself."""
        state = self._state
        has_twin = state.goal.has_twins and state.names.twin_of(url, lead.text) in state.records
        if route.place == TWIN or route.to is not Role.TARGET or not has_twin:
            return False
        if twins := state.routes.route_of(route.on, route.way, TWIN, state.address(url), None, frozenset()):
            twins.named = True
            self.follow(url, twins, lead)
        return twins is not None

    def join(self, url: str, source: PageRecord, number: int = 0) -> PageRecord:
        """Add a page to the paginated list or thread of its source. Returns the first page of that."""
        head = self._state.records.get(source.head or "", source)
        if url != head.url and url not in head.series:
            head.series[url] = number or max(head.series.values(), default=0) + 1
            self._state.touch(head)
        return head

    def ask_again(self, record: PageRecord) -> None:
        state = self._state
        record.round, record.pending = state.progress.round, True
        state.touch(record)
        self.offers.append(Offer(Visit(record.url, record.depth, record.source, record.text), again=True))

    def move(self, record: PageRecord, url: str) -> None:
        """Record a redirect: the page that it leads to stands in for this one."""
        state = self._state
        record.moved_to, record.pending, record.role = url, False, None
        state.touch(record)
        if record.depth == 0 and urls.origin(record.url) == state.progress.home and not state.indexes():
            state.progress.home = urls.origin(url)
        known = state.records.get(url)
        if known is None:
            heir = state.add(PageRecord(url, **{name: getattr(record, name) for name in _INHERITED}))
            state.touch(heir)
            self.offers.append(Offer(Visit(url, record.depth, record.url, record.text, hops=1)))
        elif known.role == Role.INDEX and known.round < state.progress.round:
            self.ask_again(known)
        else:
            known.is_model |= record.is_model
            self.blame(record, 0.5)

    def blame(self, record: PageRecord, weight: float) -> None:
        """Count a failure for the page's route: it had nothing new itself, though it may yet lead somewhere."""
        record.pending = False
        self._state.touch(record)
        if record.sampled and (source := self._state.records.get(record.source or "")) and source.source:
            source.standing *= 0.7
            self._state.touch(source)
        if route := self._state.routes.get(record.route):
            route.tried += 1
            route.fail(self._state.address(record.url), weight)
            self._state.touch(route)

    def credit(self, record: PageRecord | None) -> None:
        """Count a success for the page's route, and for those of the pages that led to it."""
        state = self._state
        while record and not record.fruitful:
            record.fruitful = True
            state.names.note_fruitful(record.url)
            state.touch(record)
            state.progress.useful += 1
            if record.sampled:
                state.progress.wasted, state.progress.learning = 0, True
            if route := state.routes.get(record.route):
                self._succeed(route, record)
            self.turn_page(record)
            record = state.records.get(record.source or "")

    def _succeed(self, route: Route, record: PageRecord) -> None:
        was_followed = route.is_followed
        route.succeed(self._state.address(record.url))
        if not was_followed:
            route.personal = any(map(self._state.is_profile, (record, self._state.records.get(record.source or ""))))
        self._state.touch(route)
        self.plan_changed |= route.fruitful <= 2 and route.given is None
        if route.is_followed and not was_followed:
            leads, route.leads = route.leads, {}
            for url, lead in leads.items():
                self.ask(url, route, lead)
            self.must_review |= route.overflowed

    def follow(self, url: str, route: Route, lead: Candidate) -> None:
        """Queue a link if its route is followed, and otherwise keep it as a candidate for sampling."""
        if route.is_followed:
            self.ask(url, route, lead)
        elif (url not in self._state.records or self._state.records[url].source is None) and route.hold(url, lead):
            self._state.touch(route)

    def turn_page(self, record: PageRecord) -> None:
        held, record.held = record.held, []
        for url, route_id, number in held:
            if route := self._state.routes.get(route_id):
                self.follow(url, route, Candidate(record.url, "", 0.9, number))

    def withdraw(self, record: PageRecord, route: Route) -> None:
        """Turn a queued page back into a candidate, because its route has been suspended."""
        self._state.drop(record)
        route.leads[record.url] = Candidate(record.source or "", record.text, 0.5)
        self._state.touch(route)
