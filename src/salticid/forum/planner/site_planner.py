"""The crawl of one site: follow what is proven, and when that runs out, sample what is not."""

from collections.abc import Iterator, Mapping
from typing import Any

from salticid.forum import url_patterns
from salticid.forum.options import ForumOptions
from salticid.forum.plan import Plan, Role, Way
from salticid.forum.planner import cheapest_plan, pagination, sampler
from salticid.forum.planner.assessor import INCONCLUSIVE, Assessor
from salticid.forum.planner.follower import Follower
from salticid.forum.planner.goals import Lookalikes, Threads
from salticid.forum.planner.links import Link, links_of
from salticid.forum.planner.routes import Candidate, Route
from salticid.forum.planner.state import PageRecord, SiteState
from salticid.model.page import Page
from salticid.model.policy import Decision, Follow, Offer, Park, Render
from salticid.model.settings import Settings
from salticid.model.visit import Visit
from salticid.policies.filters import Glob
from salticid.web import spa_detection, urls
from salticid.web.actions.links import Signs
from salticid.web.link_extractor import Anchor

REASON = "off-plan"
_IDLE_RENDERS = 3  # In a row, after which no more are asked for.
_CREDIT = 20  # How many more are allowed on a site where one has added content.
_GAIN = 1.15  # In text or links, for a render to have paid. Scripts add a little to almost any page.
_SHELL, _FEW = 200, 3  # Characters of text, and links.
_INDEX_PROMISE = 0.25
_NOT_FETCHED = 0.2  # The weight of a sample that a rule forbade.


class SitePlanner:
    def __init__(self, settings: Settings, is_focused: bool, saved: Mapping[str, Any]) -> None:
        like = ForumOptions.of(settings).like
        self._like, self._may_render = set(like), settings.render != "never"
        self._is_focused = is_focused
        self.state = SiteState(Lookalikes() if like else Threads())
        self.state.load(saved)
        self.follower = Follower(self.state)
        self._assessor = Assessor(self.state, self.follower)
        self._sample, self._answered = "", False
        self._avoided = [Glob(glob) for glob in (self.state.progress.given or {}).get("avoid", ())]
        self._previewed: tuple[Page, list[Link]] | None = None
        # Both wait for the first seed, which says where the site is.
        self._given = Plan.from_json(saved["given"]) if saved.get("given") else None
        self._starts_round = self._given is not None or self.state.progress.finished

    @property
    def is_under_way(self) -> bool:
        return bool(self.state.progress.home) and not self.state.progress.finished

    def judge(self, visit: Visit) -> Decision:
        state = self.state
        if visit.is_seed and not visit.hops:
            self._plant(visit.url)
        elif visit.hops and visit.url not in state.records and (signpost := state.records.get(visit.source or "")):
            self.follower.move(signpost, visit.url)  # By a refresh, or from HTTPS to HTTP.
        if glob := next((glob for glob in self._avoided if glob.matches(visit.url)), None):
            return Park(REASON, f"the plan avoids {glob.pattern}")
        record = state.records.get(visit.url) or self._find_overflowed(visit)
        route = state.routes.get(record.route) if record else None
        if (
            record
            and route
            and record.pending
            and not (route.is_followed or record.sampled or record.role or visit.hops)
        ):
            self.follower.withdraw(record, route)
            return Park(REASON, f"several links like {route.pattern} brought nothing new")
        if record is None or (record.sampled and not (record.pending or record.fruitful or visit.attempts)):
            return Park(REASON)
        return Follow(self._priority(record, route))

    def _priority(self, record: PageRecord, route: Route | None) -> float:
        if route is None:  # A seed or an entry.
            return 5 if record.is_model else 4
        if self._is_focused:  # An index goes after the targets that promise the topic, and before the rest.
            return 0 if route.to is Role.TARGET else _INDEX_PROMISE
        # Targets go first, so that a route's worth is known early, and a crawl that is cut short has whole threads.
        return 2 * (route.to is Role.TARGET) + (route.way is Way.NEXT)

    def _plant(self, url: str) -> None:
        state = self.state
        state.progress.home = state.progress.home or urls.origin(url)
        if url not in state.records:
            self._start_round()
            state.touch(state.add(PageRecord(url, round=state.progress.round, is_model=url in self._like)))
            state.progress.finished, state.progress.wasted = False, 0

    def _find_overflowed(self, visit: Visit) -> PageRecord | None:
        """Make the record for a link that its route had no room to remember, and that the frontier now offers again."""
        state = self.state
        if visit.id and (source := state.records.get(visit.source or "")):
            for route in state.routes:
                is_open = route.overflowed and route.is_followed and route.on == source.role
                if is_open and url_patterns.matches(route.pattern, state.address(visit.url)):
                    self.follower.ask(visit.url, route, Candidate(source.url, visit.text, 0.5))
                    state.progress.finished = False
                    return state.records[visit.url]
        return None

    def _start_round(self) -> None:
        """Go through the site from its entry, by the plan that was given or that the last round left."""
        state, progress = self.state, self.state.progress
        plan = self._given or state.plan
        if not self._starts_round or not progress.home:
            return
        self._starts_round = progress.finished = False
        progress.wasted = 0
        if plan is None:
            return
        progress.round += 1
        progress.given, progress.learning, progress.useful = plan.to_json(), False, 0
        self._avoided = [Glob(glob) for glob in plan.avoid]
        self.follower.must_review = self._given is not None and progress.found > 0  # It may avoid less than before.
        state.forget_routes()
        state.note_plan(plan)
        for step in plan.steps:
            state.touch(state.routes.add_step(step))
        starts = list(map(state.url, plan.entry))
        if any(step.on is Role.TARGET and step.to is Role.INDEX for step in plan.steps):
            # Targets are not fetched again, so neither would the indexes be that only they lead to.
            starts += [record.url for record in state.indexes() if record.fruitful and not record.head]
        for url in starts:
            self.follower.ask(url, None, None)

    def preview(self, page: Page) -> Render | None:
        record, progress = self.state.records.get(page.url), self.state.progress
        if record is None or not self._may_render or progress.idle_renders >= _IDLE_RENDERS:
            return None
        links = self._links(page, record)
        self._previewed = page, links
        is_shell = len(links) < _FEW and page.text_length < _SHELL
        is_aside = record.sampled and progress.found and progress.idle_renders >= 0  # The site has needed none so far.
        if (progress.in_browser or (is_shell and not is_aside)) and spa_detection.traits(page.outline.lower)[0]:
            return Render()
        return pagination.render_request(page, links)

    def inspect(self, page: Page) -> None:
        state, self._answered = self.state, True
        if (record := state.records.get(page.url)) and page.redirect:
            self.follower.move(record, page.redirect)
        elif record and (page.status != 200 or page.markup is None):
            self.follower.blame(record, 1.0 if record.sampled else INCONCLUSIVE)

    def see(self, page: Page) -> None:
        record, progress = self.state.records.get(page.url), self.state.progress
        if record is None or page.markup is None:
            return
        previewed, self._previewed = self._previewed, None
        links = previewed[1] if previewed and previewed[0] is page else self._links(page, record)
        self.follower.offers += _suspects(page, links)
        self._assessor.see(page, record, links)
        if page.raw:
            paid = page.text_length > _GAIN * page.raw.text_length or len(page.links) > _GAIN * len(page.raw.links)
            progress.idle_renders = -_CREDIT if paid else progress.idle_renders + 1
            progress.wasted = 0 if paid and record.depth == 0 else progress.wasted

    def _links(self, page: Page, record: PageRecord) -> list[Link]:
        links = links_of(page)
        pagination.mark_links(links, page, in_series=record.head is not None)
        return links

    def offers(self, is_drained: bool) -> list[Offer]:
        self._start_round()
        while is_drained and self.is_under_way and not self.follower.offers:
            self._take_sample()
        offers, self.follower.offers = self.follower.offers, []
        return offers

    def _take_sample(self) -> None:
        state, progress = self.state, self.state.progress
        if (last := state.landing(self._sample)) and last.pending:  # It was forbidden, or was no page.
            progress.wasted -= 0 if self._answered else 1
            self.follower.blame(last, 1.0 if self._answered else _NOT_FETCHED)
        self._sample, self._answered = "", False
        if choice := sampler.next_sample(state):
            route, url, lead = choice
            self.follower.ask(url, route, lead, sampled=True)
            self._sample = url
            progress.wasted += 1
        elif self._may_render and not (progress.found or progress.in_browser):
            progress.in_browser, progress.idle_renders = True, 0  # The last resort: scripts may hold the way in.
            for seed in state.seeds:
                if seed.role:
                    self.follower.ask_again(seed)
        else:
            progress.finished = self.follower.plan_changed = True

    def save(self) -> dict[str, Any]:
        if self.follower.plan_changed and self.state.progress.found:
            self.state.note_plan(cheapest_plan.make_plan(self.state))
        self.follower.plan_changed = False
        return self.state.save()


def _suspects(page: Page, links: list[Link]) -> Iterator[Offer]:
    """Links that only a planner finds, and that look like actions. The frontier has to know that before it is asked."""
    for link in links:
        if link.url not in page.links:
            attributes = {name: value or "" for name, value in link.node.attributes.items()}
            signs = page.link_signs.of(link.url, Anchor(attributes, link.text, ""))
            if signs & ~Signs.ORDINARY:
                yield Offer(Visit(link.url, page.depth + 1, page.url, link.text, signs=signs))
