"""Judges each fetched page: whether it had new content, and which of its links to follow or sample."""

from salticid.forum import url_patterns
from salticid.forum.plan import Role, Way
from salticid.forum.planner import changes, priors
from salticid.forum.planner.follower import Follower
from salticid.forum.planner.goals import CERTAIN, Finding, Threads
from salticid.forum.planner.links import Group, Link, grouped
from salticid.forum.planner.routes import ABOVE, Candidate, Route
from salticid.forum.planner.state import PageRecord, SiteState, checksum
from salticid.model.page import Page
from salticid.web import urls

INCONCLUSIVE = 0.34  # The weight of a failure that says little of its route, such as an empty board.
_DETOUR = 0.3  # The `standing` of a page that repeats what is known: how far its links are trusted.
_PLAUSIBLE = 0.2  # The least promise of a link that may turn out to be a thread.
_FOLDERS_ABOVE = 2  # Besides the root.

_Routed = list[tuple[Link, Route, Candidate]]


class Assessor:
    def __init__(self, state: SiteState, follower: Follower) -> None:
        self._state, self._follower = state, follower
        self._changes = changes.Changes(state)
        self._for_forum = isinstance(state.goal, Threads)

    def see(self, page: Page, record: PageRecord, links: list[Link]) -> None:
        state = self._state
        route = state.routes.get(record.route)
        groups = grouped(links)
        finding = state.goal.find(page, groups, CERTAIN if record.is_model else route.leaning if route else 0.0)
        page.score = round(finding.score, 3)
        role = Role.TARGET if finding.is_target else Role.INDEX
        is_revisit = record.role is not None
        record.role, record.pending, record.moved_to = role, False, None
        if not is_revisit:
            state.names.note_seen(record.url)
        if route:
            route.targets += finding.is_target
            route.indexes += not finding.is_target
        linked = {link.url for link in links}
        is_own = page.settings.ignore_robots and urls.origin(page.url) == state.progress.home
        groups = groups if is_own or "nofollow" not in page.directives else []
        routed = [one for group in groups for one in self._routed(group, record, role, linked)]
        record.held = [(link.url, onward.id, link.number) for link, onward, _ in routed if link.way is Way.NEXT]
        if role is Role.TARGET:
            self._see_target(record, route, finding, is_revisit)
        else:
            self._see_index(record, route, routed)
            if self._for_forum:
                self._note_rows(groups, routed)
        for link, onward, lead in routed:
            if link.way is not Way.NEXT:
                self._follower.follow(link.url, onward, lead)
        if record.depth == 0 and state.progress.learning:
            self._look_above(record, role)
        state.touch(record)

    def _look_above(self, seed: PageRecord, role: Role) -> None:
        """Add the folders above a seed as candidates: some archives never link to the page that lists them all."""
        state, folders = self._state, urls.path(seed.url).split("/")[:-1]
        route = state.routes.add(Route(state.routes.next_id, role, Way.OUT, ABOVE, "/"))
        for depth in {1, *range(1, len(folders) + 1)[-_FOLDERS_ABOVE:]}:
            url = urls.origin(seed.url) + "/".join(folders[:depth]) + "/"
            self._follower.follow(url, route, Candidate(seed.url, "", 0.15))

    def _routed(self, group: Group, record: PageRecord, role: Role, linked: set[str]) -> _Routed:
        state, routed = self._state, []
        is_title = priors.has_titles(group)
        prior = priors.of_group(group, record.url, role, linked)
        texts = {link.text for link in group.links}
        label = group.links[0].text if len(group.links) > 1 and len(texts) == 1 and group.way is Way.OUT else None
        varying = self._varying(record)
        for link in group.links:
            address = state.address(link.url)
            if route := state.routes.route_of(role, group.way, group.place, address, label, varying):
                route.named |= label is None and route.label is None and any(map(str.isalpha, link.text))
                if not route.overflowed:  # A full one is slow to save, and has long since taken its shape.
                    state.touch(route)
                factor = priors.of_link(link, record.url, is_title and len(texts) > 1, self._for_forum)
                chance = round(min(0.9, prior * factor) if group.way is Way.OUT else prior, 3)
                routed.append((link, route, Candidate(record.url, link.text, chance, link.number)))
        return routed

    def _varying(self, record: PageRecord) -> frozenset[str]:
        """The parts of the page's own address that are its name, and no keyword."""
        parts = url_patterns.split(url_patterns.guess(self._state.address(record.url)))
        route = self._state.routes.get(record.route)
        return frozenset(parts) - frozenset(url_patterns.split(route.pattern)) if route else frozenset()

    def _see_target(self, record: PageRecord, route: Route | None, finding: Finding, is_revisit: bool) -> None:
        state, follower = self._state, self._follower
        is_new = self._take_in(record, finding)
        is_titled = bool(record.text) and record.text == record.title
        if route:
            route.titled |= is_titled
        if is_new:
            state.progress.found += 1
            source = state.records.get(record.source or "")
            is_namesake = self._for_forum and source and record.title and record.title == source.title
            if source and is_namesake and not (record.head or is_revisit):
                record.head = follower.join(record.url, source).url  # More of the thread, though no link said so.
            if route and not record.fruitful:
                route.tried += 1
            follower.credit(record)
        elif not is_revisit:
            record.standing *= _DETOUR
            # A "last post" link may have come first, which is no fault of a list of titles.
            follower.blame(record, INCONCLUSIVE if is_titled and not record.sampled else 1.0)
        elif all(url in state.records for url, _, _ in record.held):  # The thread has changed, but not at its end.
            for other in state.series(record):
                if other.round < state.progress.round:
                    follower.ask_again(other)
        follows_new = record.head is None or state.records[record.source or record.head].fruitful
        if is_new or is_revisit or (follows_new and not record.sampled):
            follower.turn_page(record)

    def _take_in(self, record: PageRecord, finding: Finding) -> bool:
        """Record the fingerprints of a target's content. True if any of it is new."""
        state = self._state
        # Threads may share a form or a notice. One with a new title, which its link also gave, is no other's view.
        is_own = self._for_forum and record.text == finding.title and finding.title not in state.titles
        repeated = -1 if is_own else sum(gist in state.gists for gist in finding.gists)
        is_reprint = finding.is_unusual and not record.items and repeated >= 0.8 * len(finding.gists)
        # The page of a single post may add a line that passes for another, such as a note of its history.
        is_echo = self._for_forum and not (record.items or record.head) and 0 < repeated == len(finding.gists)
        known = state.items.intersection(finding.items)
        items = [] if is_reprint else [item for item in finding.items if item in known or not is_echo]
        for seed in state.seeds if known and state.progress.learning else ():
            if seed is not record and not known.isdisjoint(seed.items):
                seed.is_linked = True
                state.touch(seed)
        record.title, record.gists = finding.title, list(finding.gists)
        record.items = list(dict.fromkeys([*record.items, *items]))
        state.titles.add(record.title)
        state.gists.update(record.gists)
        state.items.update(record.items)
        return not known.issuperset(items)

    def _see_index(self, record: PageRecord, route: Route | None, routed: _Routed) -> None:
        state, follower = self._state, self._follower
        record.exits = {}
        for link, onward, _ in routed:
            record.exits.setdefault(str(onward.id), []).append(checksum(link.url))
        listed = {link.url for link, onward, _ in routed if link.way is Way.OUT and onward.is_followed}
        is_fresh = any(url not in state.records for url in listed)
        is_redundant = not is_fresh and sum(map(self._is_target, {link.url for link, _, _ in routed})) > 1
        if record.head:
            # Past its end, a list is empty or repeats itself.
            before = {one for marks in state.records[record.source or record.head].exits.values() for one in marks}
            goes_on = any(checksum(url) not in before for url in listed) and (is_fresh or not record.sampled)
            weight = 0.0 if goes_on else 1.0 if listed else INCONCLUSIVE
        else:
            goes_on = is_fresh or record.fruitful or bool(listed and not record.sampled)
            weight = 1.0 if is_redundant or (record.sampled and not (route and route.fruitful)) else INCONCLUSIVE
        record.standing *= _DETOUR if is_redundant and record.source else 1.0
        if not record.fruitful:
            follower.blame(record, weight)
        if goes_on:
            follower.turn_page(record)
        elif is_redundant and record.held and not record.head:
            # The newest threads of any list may be known from elsewhere, so its last page is sampled.
            url, route_id, number = max(record.held, key=lambda held: held[2])
            follower.ask(url, state.routes.get(route_id), Candidate(record.url, "", 0.0, number), sampled=True)

    def _is_target(self, url: str) -> bool:
        record = self._state.landing(url)
        return record is not None and record.role == Role.TARGET

    def _note_rows(self, groups: list[Group], routed: _Routed) -> None:
        """Ask again for the last page of each thread whose row has changed."""
        state = self._state
        threads: dict[str, Link] = {}
        for link, route, lead in sorted(routed, key=lambda one: len(one[0].text)):  # The title, and not page 1.
            may_be = not route.given and state.progress.learning and lead.promise >= _PLAUSIBLE
            is_page_number = link.text.isdecimal() and (known := state.landing(link.url)) and known.head
            if route.way is Way.OUT and not is_page_number and (may_be or route.targets or route.given):
                threads[link.url] = link
        for group in groups:
            if any(threads.get(link.url) is link for link in group.links):
                for link, row in changes.rows_of(group):
                    if threads.get(link.url) is link and (last := self._changes.note(link.url, row)):
                        self._follower.ask_again(last)
