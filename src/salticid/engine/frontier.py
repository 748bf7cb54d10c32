"""The crawl frontier: each link is routed to its shard, deduplicated, judged by the policies, and queued."""

import dataclasses
import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, cast

from salticid.engine import twins
from salticid.engine.form_submissions import PAST_LIMIT, FormSubmissions
from salticid.engine.own_listings import OwnListings
from salticid.engine.robots_cache import RobotsCache
from salticid.engine.scheduler import Scheduler
from salticid.engine.shards import Shards
from salticid.model.policy import Offer, Park, Skip
from salticid.model.settings import Settings
from salticid.model.visit import Kind, Rank, Referral, State, Visit
from salticid.policies import read_only
from salticid.policies.chain import PolicyChain
from salticid.policies.link_checks import CHECKED
from salticid.policies.scope import Scope
from salticid.store.queue import QueueEntry
from salticid.store.shard import Shard
from salticid.web import llms_txt, urls
from salticid.web.actions.links import LinkSigns, Signs

_REMEMBERED = 60_000
_LONGEST_REMEMBERED = 500
_AT_ONCE = 2000  # Any more go through the outbox, and so come back a little at a time.
_SAME_RANK = 0.02
HELD = (State.SKIPPED, State.PARKED)

_Sighting = tuple[Kind, Referral, int, Signs, str]  # The last is its site.


class Frontier:
    def __init__(
        self,
        settings: Settings,
        shards: Shards,
        policy_chain: PolicyChain,
        robots_cache: RobotsCache,
        scheduler: Scheduler,
    ) -> None:
        self._settings, self._shards, self._policy_chain = settings, shards, policy_chain
        self._robots_cache, self._scheduler = robots_cache, scheduler
        self.scope = cast(Scope, policy_chain.by_name[Scope.state_name])
        self.forms = FormSubmissions(settings.learn, self._would_queue)
        self._own_listings = OwnListings(self.scope, robots_cache)
        # Most links were seen a moment ago. Each shard has its own memory of them, since each commits alone.
        self._recent: dict[int, dict[str, _Sighting]] = {}

    def offer_links(
        self,
        shard: Shard,
        source: Visit,
        links: dict[str, str],
        referral: Referral,
        signs: LinkSigns,
        clues: Mapping[str, Sequence[Any]] = MappingProxyType({}),
    ) -> None:
        """`offer` for the links of a page, most of which need not even be made into visits."""
        depth, recent = source.clicks + 1, self._recent.get(shard.number, {})
        page, ordinary, site = Kind.PAGE, Signs.ORDINARY, urls.site(source.url)  # Looked up once, for speed.
        fresh = [
            Visit(url, depth, source.url, text, page, 0, referral, clues=clues.get(url), signs=signs.of(url, text))
            for url, text in links.items()
            if (seen := recent.get(url)) is None
            or seen[0] is not page
            or seen[1] > referral
            or seen[2] > depth
            or (seen[3] is not ordinary and seen[4] == site)
            or (clues and url in clues)
        ]
        if fresh:
            self.offer(shard, sorted(fresh, key=lambda visit: not visit.clues) if clues else fresh)

    def offer(self, shard: Shard, visits: Iterable[Visit]) -> None:
        """Take links that `shard` has found or received."""
        if sum(map(len, self._recent.values())) > _REMEMBERED:
            self._recent.clear()
        recent = self._recent.setdefault(shard.number, {})
        pending = deque(visits)
        new: dict[str, QueueEntry] = {}
        admitted = 0
        while pending:
            visit = pending.popleft()
            if visit.kind is Kind.LISTING and not self._own_listings.vet(shard, visit):
                continue
            seen = recent.get(visit.url)
            if seen and not _is_news(visit, *seen[:4]):
                continue
            owner = self._shards.number_of(site := urls.site(visit.url))
            if owner == shard.number and admitted >= _AT_ONCE:
                shard.post(owner, visit)
                continue
            if len(visit.url) <= _LONGEST_REMEMBERED:
                recent[visit.url] = _sighting(visit, site, seen)
            if owner != shard.number:
                shard.post(owner, visit)
                continue
            admitted += 1
            if visit.url in new:
                self._add(shard, new)
            if known := shard.queue.find(visit.url):
                pending += self._merge(shard, known, visit)
            else:
                new[visit.url], other = self._judge(shard, visit)
                pending += other
        self._add(shard, new)

    def grant(self, offer: Offer) -> None:
        """Queue a URL that a policy asks for, if none objects: also a skipped one, and with `again` a fetched one.

        A page that is fetched again keeps its current version until the new one is stored.
        """
        visit = offer.visit
        shard = self._shards.nearest(urls.site(visit.url))
        known = shard.queue.find(visit.url)
        if known is None:
            self._recent.get(shard.number, {}).pop(visit.url, None)
            self.offer(shard, [visit])
        elif known.state in HELD:
            old = known.visit
            visit = dataclasses.replace(visit, id=old.id, clues=old.clues, signs=old.signs | visit.signs)
            self.review(shard, known._replace(visit=visit))
        elif offer.again and known.state is not State.QUEUED:
            entry, _ = self._judge(shard, dataclasses.replace(known.visit, attempts=0))
            if entry.state is State.QUEUED:
                self.replace(shard, entry)

    def grant_offers(self) -> None:
        """Queue what the policies ask for, until they ask no more. One that is refused may ask for another URL."""
        while offers := self._policy_chain.offers(self._is_drained):
            for offer in offers:
                self.grant(offer)

    def _is_drained(self, site: str) -> bool:
        return self._shards.nearest(site).queue.is_drained(site)

    def admit(self, shard: Shard, visit: Visit) -> bool:
        """Judge a leased visit once more: something may have been learned since it was queued."""
        precedence, was_check = visit.precedence, visit.is_check
        entry, other = self._judge(shard, visit)
        if entry.state is State.QUEUED and visit.is_check != was_check:
            self.replace(shard, entry)
            return False
        visit.rank, visit.priority = precedence
        if entry.state is not State.QUEUED:
            shard.queue.settle(entry)
            self.offer(shard, other)
        elif visit.referral is Referral.FORM:
            self.forms.start(shard, visit)
        return entry.state is State.QUEUED

    def settle_check(self, shard: Shard, visit: Visit, outcome: str, again: bool) -> bool:
        """Skip a link that has been checked. True if it stays queued, since it is now wanted for its own sake."""
        known = shard.queue.find(visit.url)
        assert known
        if objection := self._policy_chain.judge(known.visit):
            state = State.PARKED if isinstance(objection, Park) else State.SKIPPED
            shard.queue.settle(QueueEntry(visit, state, objection.reason, CHECKED + outcome), again)
        else:
            self.replace(shard, QueueEntry(dataclasses.replace(known.visit, attempts=0), State.QUEUED))
        return not objection

    def allows(self, shard: Shard, visit: Visit) -> bool:
        """Whether this shard may fetch a URL now. Nothing is queued."""
        is_own = self._shards.number_of(urls.site(visit.url)) == shard.number
        return is_own and self._would_queue(shard, dataclasses.replace(visit, is_revisit=True))

    def _would_queue(self, shard: Shard, visit: Visit) -> bool:
        return self._judge(shard, visit)[0].state is State.QUEUED and not visit.is_check

    def review(self, shard: Shard, entry: QueueEntry) -> None:
        """Judge a URL afresh."""
        if entry.reason == PAST_LIMIT:
            return
        before = entry.visit.precedence
        judged, other = self._judge(shard, entry.visit)
        if judged[1:] != entry[1:] or entry.visit.precedence != before:
            self.replace(shard, judged)
            self.offer(shard, other)

    def replace(self, shard: Shard, entry: QueueEntry) -> None:
        shard.queue.replace(entry)
        self._reschedule(shard, entry.visit, entry.state is State.QUEUED)

    def rerank(self, shard: Shard, visit: Visit, has_news: bool = False) -> None:
        """Work out a queued page's priority again. Objections to it are left until it is leased."""
        before = visit.priority
        if visit.kind is Kind.PAGE and visit.rank == Rank.PAGE:  # One that is asked for again keeps its place.
            self._policy_chain.judge(visit)
        if has_news or not math.isclose(visit.priority, before, rel_tol=_SAME_RANK):
            self.reorder(shard, visit)

    def reorder(self, shard: Shard, visit: Visit) -> None:
        shard.queue.reorder(visit)
        self._reschedule(shard, visit, queued=True)

    def _reschedule(self, shard: Shard, visit: Visit, queued: bool) -> None:
        host = urls.host(visit.url)
        self._scheduler.revise(host, visit)
        if queued:
            self._scheduler.add(host, shard, visit.precedence)

    def _add(self, shard: Shard, new: dict[str, QueueEntry]) -> None:
        if new:
            shard.queue.add(new.values())
            for url, entry in new.items():
                if entry.state is State.QUEUED:
                    self._scheduler.add(urls.host(url), shard, entry.visit.precedence)
            new.clear()

    def _judge(self, shard: Shard, visit: Visit) -> tuple[QueueEntry, list[Visit]]:
        """Where the visit stands, and another to offer in its place, if there is one."""
        objection = self._policy_chain.judge(visit)
        if objection is None and visit.referral is Referral.FORM and not visit.is_revisit:
            visit.rank = Rank.LISTING
            objection = self.forms.judge(shard, visit)
        if objection is None and visit.url.endswith((".md", llms_txt.NAME)):
            if visit.rank == Rank.LISTING or visit.referral is Referral.LISTED:  # After the pages that it may repeat.
                visit.rank, visit.priority = Rank.LISTING, visit.priority - 1
            objection = twins.judge(shard, visit) if self._settings.learn else None
        if objection and (checks := self._policy_chain.link_checks) and checks.covers(visit, objection):
            if (known := shard.queue.find(visit.url)) and known.detail.startswith(CHECKED):
                objection = Skip(objection.reason, known.detail)
            elif not (objection := checks.objection(visit)):
                visit.rank, visit.priority = Rank.CHECK, 0.0
        if objection is None:
            rules = self._robots_cache.rules(shard, urls.origin(visit.url))
            line = rules and rules.forbids(urls.target(visit.url))
            if not line:
                return QueueEntry(visit, State.QUEUED), []
            objection = Skip("robots", line)
        entry = QueueEntry(
            visit, State.PARKED if isinstance(objection, Park) else State.SKIPPED, objection.reason, objection.detail
        )
        instead = objection.instead and urls.resolve(objection.instead, visit.url)
        return entry, [dataclasses.replace(visit, url=instead, id=0, attempts=0)] if instead else []

    def _merge(self, shard: Shard, known: QueueEntry, visit: Visit) -> Iterator[Visit]:
        """Update a known URL that has been found again, perhaps by a better way."""
        old, is_seed = known.visit, visit.is_seed
        if visit.signs not in old.signs:
            known = self._add_signs(shard, known, visit.signs)
        visit.signs = old.signs
        if visit.clues and known.state in (State.QUEUED, State.PARKED):
            old.clues = self._policy_chain.merge_clues(old.clues, visit.clues) if old.clues else visit.clues
            if known.state is State.QUEUED:
                self.rerank(shard, old, has_news=True)
            else:
                shard.queue.reorder(old)
        visit.clues = old.clues or visit.clues
        if visit.kind is not old.kind:
            # An image that a page links to may also be shown on one, and a page may be named as an asset.
            is_open = known.state in HELD or old.is_check
            if is_open or (visit.kind, old.kind) == (Kind.PAGE, Kind.ASSET) or visit.is_seed:
                entry, _ = self._judge(shard, visit)
                if entry.state is State.QUEUED and (known.state in HELD or not visit.is_check):
                    visit.id = old.id
                    self.replace(shard, entry)
            return
        is_better = _take_best_way(visit, known)
        if not is_better and (not is_seed or self.scope.has_root(visit.url)):  # An import brings seeds, but no scope.
            return
        if not is_better and known.state is State.REDIRECTED:
            yield from [visit.redirected_to(known.detail)] if visit.hops < self._settings.max_redirects else ()
            return
        entry, other = self._judge(shard, visit)  # Before it has an id, so that a new seed counts as new.
        visit.id, visit.attempts = old.id, old.attempts
        if known.state is State.QUEUED and old.rank == Rank.KNOWN_PAGE:  # One that is asked for again keeps its place.
            visit.rank, visit.priority = old.precedence
        elif known.state is State.QUEUED or known.state in HELD:
            self.replace(shard, entry)
            yield from other
            return
        shard.queue.replace(known._replace(visit=visit))
        if known.state is State.REDIRECTED:
            yield visit.redirected_to(known.detail)
        elif known.state is State.STORED and self._settings.max_depth is not None and visit.clicks < old.clicks:
            for url, text in shard.followed_links(visit).items():
                linked = shard.queue.find(url)
                is_part = linked and linked.visit.nesting and linked.visit.source == visit.url
                yield Visit(url, visit.clicks + 1, visit.url, text, nesting=visit.nesting + 1 if is_part else 0)

    def _add_signs(self, shard: Shard, known: QueueEntry, signs: Signs) -> QueueEntry:
        """Another link may show a waiting URL to be an action, or a skipped one to be a page after all."""
        known.visit.signs |= signs
        shard.queue.note_signs(known.visit)
        if known.reason in read_only.REASONS or (known.state is State.QUEUED and signs != Signs.ORDINARY):
            self.review(shard, known)
            return shard.queue.find(known.visit.url) or known
        return known


def _take_best_way(visit: Visit, known: QueueEntry) -> bool:
    """Give a visit the best of its own way to its URL and the known one. False if that is no better than the known."""
    old = known.visit
    is_done = known.state in (State.STORED, State.FETCHED, State.FAILED)
    is_nearer = visit.clicks < old.clicks
    is_new_part = visit.nesting and not old.is_seed and (is_nearer or not (old.nesting or is_done))
    if not is_new_part and not visit.improves_on(old.referral, old.depth):
        return False
    clicks = visit.clicks
    if old.referral is not Referral.NOFOLLOW and (clicks > old.clicks or visit.referral is Referral.LISTED):
        clicks = old.clicks
    visit.referral = min(visit.referral, old.referral)
    visit.nesting = 0 if visit.is_seed else min(filter(None, (visit.nesting, old.nesting)), default=0)
    visit.depth += clicks - visit.clicks
    return True


def _is_news(visit: Visit, kind: Kind, referral: Referral, depth: int, signs: Signs) -> bool:
    """Whether a link tells more of its URL than the last sighting did."""
    is_better = visit.improves_on(referral, depth) or bool(visit.nesting)
    return is_better or visit.kind is not kind or bool(visit.clues) or visit.signs not in signs


def _sighting(visit: Visit, site: str, last: _Sighting | None) -> _Sighting:
    if last and last[0] is visit.kind and not visit.improves_on(last[1], last[2]):
        return *last[:3], last[3] | visit.signs, site
    return visit.kind, visit.referral, visit.depth, visit.signs | last[3] if last else visit.signs, site
