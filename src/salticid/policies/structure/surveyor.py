"""What follows from one page: whether it was worth fetching, and which of its links are."""

import math

from salticid.model.page import Page
from salticid.model.plan import Role, Way
from salticid.policies.structure import changes, promise
from salticid.policies.structure.atlas import Atlas, Stop, mark
from salticid.policies.structure.goals import Finding
from salticid.policies.structure.itinerary import Itinerary
from salticid.policies.structure.links import Group, Link, grouped
from salticid.policies.structure.routes import ABOVE, Lead, Route
from salticid.policies.structure.threads import Threads
from salticid.web import patterns, urls

INCONCLUSIVE = 0.34  # The weight of a failure that says little of its route, such as an empty board.
_DETOUR = 0.3  # The standing of a page that repeats what is known.
_PLAUSIBLE = 0.2  # The least promise of a link that may turn out to be a thread.
_FOLDERS_ABOVE = 2  # Besides the root.

_Routed = list[tuple[Link, Route, Lead]]


class Surveyor:
    def __init__(self, atlas: Atlas, itinerary: Itinerary) -> None:
        self._atlas, self._itinerary = atlas, itinerary
        self._changes = changes.Changes(atlas)
        self._for_forum = isinstance(atlas.goal, Threads)

    def see(self, page: Page, stop: Stop, links: list[Link]) -> None:
        atlas = self._atlas
        route = atlas.routes.get(stop.route)
        groups = grouped(links)
        finding = atlas.goal.find(page, groups, math.inf if stop.is_model else route.leaning if route else 0.0)
        page.score = round(finding.score, 3)
        role = Role.TARGET if finding.is_target else Role.INDEX
        is_revisit = stop.role is not None
        stop.role, stop.pending, stop.moved_to = role, False, None
        if not is_revisit:
            atlas.note_seen(stop)
        if route:
            route.targets += finding.is_target
            route.indexes += not finding.is_target
        linked = {link.url for link in links}
        is_own = page.settings.ignore_robots and urls.origin(page.url) == atlas.progress.home
        groups = groups if is_own or "nofollow" not in page.directives else []
        routed = [one for group in groups for one in self._routed(group, stop, role, linked)]
        stop.held = [(link.url, onward.id, link.number) for link, onward, _ in routed if link.way is Way.NEXT]
        if role is Role.TARGET:
            self._see_target(stop, route, finding, is_revisit)
        else:
            self._see_index(stop, route, routed)
            if self._for_forum:
                self._note_rows(groups, routed)
        for link, onward, lead in routed:
            if link.way is not Way.NEXT:
                self._itinerary.follow(link.url, onward, lead)
        if stop.depth == 0 and atlas.progress.learning:
            self._look_above(stop, role)
        atlas.touch(stop)

    def _look_above(self, seed: Stop, role: Role) -> None:
        """Some archives never link to the page that lists them all, so the folders above a seed are leads too."""
        atlas, folders = self._atlas, urls.path(seed.url).split("/")[:-1]
        route = atlas.routes.add(Route(atlas.routes.next_id, role, Way.OUT, ABOVE, "/"))
        for depth in {1, *range(1, len(folders) + 1)[-_FOLDERS_ABOVE:]}:
            url = urls.origin(seed.url) + "/".join(folders[:depth]) + "/"
            self._itinerary.follow(url, route, Lead(seed.url, "", 0.15))

    def _routed(self, group: Group, stop: Stop, role: Role, linked: set[str]) -> _Routed:
        atlas, routed = self._atlas, []
        is_title = promise.has_titles(group)
        prior = promise.of_group(group, stop.url, role, linked)
        texts = {link.text for link in group.links}
        label = group.links[0].text if len(group.links) > 1 and len(texts) == 1 and group.way is Way.OUT else None
        varying = self._varying(stop)
        for link in group.links:
            address = atlas.address(link.url)
            if route := atlas.routes.route_of(role, group.way, group.place, address, label, varying):
                route.named |= label is None and route.label is None and any(map(str.isalpha, link.text))
                if not route.overflowed:  # A full one is slow to save, and has long since taken its shape.
                    atlas.touch(route)
                factor = promise.of_link(link, stop.url, is_title and len(texts) > 1, self._for_forum)
                chance = round(min(0.9, prior * factor) if group.way is Way.OUT else prior, 3)
                routed.append((link, route, Lead(stop.url, link.text, chance, link.number)))
        return routed

    def _varying(self, stop: Stop) -> frozenset[str]:
        """The parts of the page's own address that are its name, and no keyword."""
        parts = patterns.split(patterns.guess(self._atlas.address(stop.url)))
        route = self._atlas.routes.get(stop.route)
        return frozenset(parts) - frozenset(patterns.split(route.pattern)) if route else frozenset()

    def _see_target(self, stop: Stop, route: Route | None, finding: Finding, is_revisit: bool) -> None:
        atlas, itinerary = self._atlas, self._itinerary
        is_new = self._take_in(stop, finding)
        is_titled = bool(stop.text) and stop.text == stop.title
        if route:
            route.titled |= is_titled
        if is_new:
            atlas.progress.found += 1
            source = atlas.stops.get(stop.source or "")
            is_namesake = self._for_forum and source and stop.title and stop.title == source.title
            if source and is_namesake and not (stop.head or is_revisit):
                stop.head = itinerary.join(stop.url, source).url  # More of the thread, though no link said so.
            if route and not stop.fruitful:
                route.tried += 1
            itinerary.credit(stop)
        elif not is_revisit:
            stop.standing *= _DETOUR
            # A "last post" link may have come first, which is no fault of a list of titles.
            itinerary.blame(stop, INCONCLUSIVE if is_titled and not stop.sampled else 1.0)
        elif all(url in atlas.stops for url, _, _ in stop.held):  # The thread has changed, but not at its end.
            for other in atlas.series(stop):
                if other.round < atlas.progress.round:
                    itinerary.ask_again(other)
        follows_new = stop.head is None or atlas.stops[stop.source or stop.head].fruitful
        if is_new or is_revisit or (follows_new and not stop.sampled):
            itinerary.release(stop)

    def _take_in(self, stop: Stop, finding: Finding) -> bool:
        """Remember what a target holds. True if any of it is new."""
        atlas = self._atlas
        repeated = sum(gist in atlas.gists for gist in finding.gists)
        is_reprint = finding.is_unusual and not stop.items and repeated >= 0.8 * len(finding.gists)
        # The page of a single post may add a line that passes for another, such as a note of its history.
        is_echo = self._for_forum and not (stop.items or stop.head) and 0 < repeated == len(finding.gists)
        known = atlas.items.intersection(finding.items)
        items = [] if is_reprint else [item for item in finding.items if item in known or not is_echo]
        for seed in atlas.seeds if known and atlas.progress.learning else ():
            if seed is not stop and not known.isdisjoint(seed.items):
                seed.is_linked = True
                atlas.touch(seed)
        stop.title, stop.gists = finding.title, list(finding.gists)
        stop.items = list(dict.fromkeys([*stop.items, *items]))
        atlas.titles.add(stop.title)
        atlas.gists.update(stop.gists)
        atlas.items.update(stop.items)
        return not known.issuperset(items)

    def _see_index(self, stop: Stop, route: Route | None, routed: _Routed) -> None:
        atlas, itinerary = self._atlas, self._itinerary
        stop.exits = {}
        for link, onward, _ in routed:
            stop.exits.setdefault(str(onward.id), []).append(mark(link.url))
        listed = {link.url for link, onward, _ in routed if link.way is Way.OUT and onward.is_followed}
        is_fresh = any(url not in atlas.stops for url in listed)
        is_redundant = not is_fresh and sum(map(self._is_target, {link.url for link, _, _ in routed})) > 1
        if stop.head:
            # Past its end, a list is empty or repeats itself.
            before = {one for marks in atlas.stops[stop.source or stop.head].exits.values() for one in marks}
            goes_on = any(mark(url) not in before for url in listed) and (is_fresh or not stop.sampled)
            weight = 0.0 if goes_on else 1.0 if listed else INCONCLUSIVE
        else:
            goes_on = is_fresh or stop.fruitful or bool(listed and not stop.sampled)
            weight = 1.0 if is_redundant or (stop.sampled and not (route and route.fruitful)) else INCONCLUSIVE
        stop.standing *= _DETOUR if is_redundant and stop.source else 1.0
        if not stop.fruitful:
            itinerary.blame(stop, weight)
        if goes_on:
            itinerary.release(stop)
        elif is_redundant and stop.held and not stop.head:
            # The newest threads of any list may be known from elsewhere, so its far end gets a look.
            url, number, page = max(stop.held, key=lambda flip: flip[2])
            itinerary.ask(url, atlas.routes.get(number), Lead(stop.url, "", 0.0, page), sampled=True)

    def _is_target(self, url: str) -> bool:
        stop = self._atlas.landing(url)
        return stop is not None and stop.role == Role.TARGET

    def _note_rows(self, groups: list[Group], routed: _Routed) -> None:
        """Ask again for the last page of each thread whose row has changed."""
        atlas = self._atlas
        threads: dict[str, Link] = {}
        for link, route, lead in sorted(routed, key=lambda one: len(one[0].text)):  # The title, and not page 1.
            may_be = not route.given and atlas.progress.learning and lead.promise >= _PLAUSIBLE
            is_page_number = link.text.isdecimal() and (known := atlas.landing(link.url)) and known.head
            if route.way is Way.OUT and not is_page_number and (may_be or route.targets or route.given):
                threads[link.url] = link
        for group in groups:
            if any(threads.get(link.url) is link for link in group.links):
                for link, row in changes.rows_of(group):
                    if threads.get(link.url) is link and (last := self._changes.note(link.url, row)):
                        self._itinerary.ask_again(last)
