"""Stores the outcome of a visit, and offers the links that it found to the frontier."""

from collections.abc import Callable
from typing import NamedTuple

from salticid.engine import redirects, response_errors, twins
from salticid.engine.frontier import Frontier
from salticid.engine.lockstep import Steps
from salticid.engine.parser import ParseResult
from salticid.engine.revisit import Revisit
from salticid.errors import NOT_SENT, FetchError
from salticid.model.capture import Capture
from salticid.model.page import Page
from salticid.model.policy import Render
from salticid.model.reasons import SOFT_404
from salticid.model.visit import ChangeStatus, Kind, Referral, State, Visit
from salticid.policies import scope
from salticid.policies.chain import PolicyChain
from salticid.store import warc
from salticid.store.queue import QueueEntry
from salticid.store.shard import Shard

_SKIPS = ("media", "soft-404", *NOT_SENT)  # Found out while fetching, but no failure.


class Exchange(NamedTuple):
    """The response as it came. For a 304 or a rendered page, that is not what the page is made from."""

    answer: Capture
    packed: warc.Packed | None


class Recorder:
    def __init__(self, policy_chain: PolicyChain, frontier: Frontier, notify: Callable[[str], None]) -> None:
        self._policy_chain, self._frontier, self._notify = policy_chain, frontier, notify

    def render_request(self, page: Page, parsed: ParseResult) -> Render | None:
        """Whether a policy wants the page rendered before it is recorded."""
        if self._frontier.scope.is_foreign(page.visit) and page.settings.render != "always":
            return None  # An advertisement or a player would load much of its own site.
        try:
            return self._policy_chain.preview(page) if parsed.is_page and page.markup else None
        except FetchError:
            return None

    def record(
        self, shard: Shard, page: Page, parsed: ParseResult, exchange: Exchange, revisit: Revisit | None
    ) -> Steps[bool]:
        """Store the visit, in steps. The result says whether it is a page of the crawl."""
        visit = page.visit
        try:
            objection = self._policy_chain.inspect(page) if page.status else None
            if parsed.is_page and not objection and page.settings.learn:
                objection = twins.inspect(shard, page)
            yield
            if parsed.is_page and not objection:
                self._policy_chain.see(page)
        except FetchError as refusal:
            objection, parsed = None, ParseResult(refusal)
        yield
        if page.probes and not self._frontier.scope.is_foreign(visit):
            self._frontier.offer(shard, [Visit(url, visit.depth + 1, page.url, kind=Kind.PROBE) for url in page.probes])
        if parsed.fault:
            self._record_fault(shard, page, parsed.fault, exchange)
            return False
        is_soft_404 = objection and objection.reason == "soft-404"
        warning = SOFT_404 if is_soft_404 else page.capture.error or parsed.warning or page.unrendered
        if parsed.warning and not parsed.is_page:  # A sitemap has no row in `pages` to show it.
            self._notify(f"{page.url}: {parsed.warning}")
        if revisit and page.visit.change is ChangeStatus.SAME and revisit.is_repeat:
            fetch, original = revisit.earlier.fetch, revisit.earlier.response
            shard.add_fetch(exchange.answer, warc.pack_revisit(exchange.answer, original), warning, fetch)
        else:
            fetch = shard.add_fetch(*exchange, warning)
        if is_soft_404 or (revisit and revisit.is_gone):
            _end_version(shard, fetch, page)
        if objection:
            shard.queue.settle(QueueEntry(visit, State.SKIPPED, objection.reason, objection.detail))
            return False
        if visit.referral is Referral.FORM:
            self._frontier.forms.see(shard, page, [page.redirect] if page.redirect else parsed.links)
        if page.redirect:
            redirects.follow(self._frontier, shard, visit, page.redirect, page.settings.max_redirects)
            if visit.is_seed:
                self._announce_move(page.settings.scope, visit.url, page.redirect)
            return False
        yield
        shard.queue.settle(QueueEntry(visit, State.STORED if parsed.is_page else State.FETCHED))
        fresh = _unseen(parsed, shard.followed_links(visit), revisit) if revisit else parsed
        if visit.is_revisit and not exchange.answer.truncated:
            shard.revisits.note(visit.id, fetch, (page.raw or page).capture)
        yield
        if parsed.is_page and page.visit.change is not ChangeStatus.SAME:
            shard.add_version(fetch, page, parsed.links)
            if page.raw and exchange.packed:
                shard.add_rendering(fetch, page, exchange.packed)
        yield
        self.pass_on(shard, page, fresh)
        yield
        return parsed.is_page

    def pass_on(self, shard: Shard, page: Page, parsed: ParseResult) -> None:
        if page.visit.kind is Kind.LISTING:
            self._frontier.scope.see_listing(page.visit, parsed.others)
        if parsed.others:
            self._frontier.offer(shard, parsed.others)
        if parsed.links:
            referral = Referral.DOUBTFUL if page.doubtful else Referral.LINK
            referral = Referral.NOFOLLOW if "nofollow" in page.directives else referral
            self._frontier.offer_links(shard, page.visit, parsed.links, referral, page.link_signs, page.clues)
        if parsed.forms and "nofollow" not in page.directives:
            for form in parsed.forms:
                self._frontier.offer(shard, self._frontier.forms.visits(shard, page, form))

    def _record_fault(self, shard: Shard, page: Page, fault: FetchError, exchange: Exchange) -> None:
        visit = page.visit
        if fault.reason not in NOT_SENT:
            fetch = shard.add_fetch(exchange.answer, None if fault.reason == "media" else exchange.packed, fault)
            if page.status in (404, 410) or fault.reason == "soft-404":
                _end_version(shard, fetch, page)
        state = State.SKIPPED if fault.reason in _SKIPS else State.FAILED
        if visit.is_guess:
            shard.queue.settle(QueueEntry(visit, State.FETCHED, "", fault.detail))
        else:
            shard.queue.settle(
                QueueEntry(visit, state, fault.reason, fault.detail), response_errors.may_be_fixed(fault)
            )
        if fault.reason == "login" and visit.hops and (source := shard.queue.find(visit.source or "")):
            shard.queue.settle(source, again=source.state is State.REDIRECTED)

    def _announce_move(self, mode: str, seed: str, target: str) -> None:
        if (described := scope.describe(mode, target)) != scope.describe(mode, seed):
            self._notify(f"{seed} redirects, so its scope is now {described}")


def _end_version(shard: Shard, fetch: int, page: Page) -> None:
    if shard.has_current_version(page.visit):
        shard.add_version(fetch, page, None)


def _unseen(parsed: ParseResult, followed: dict[str, str], revisit: Revisit) -> ParseResult:
    """Only the links that the last version lacked. Offering the others again could release them from a trap."""
    links = {url: text for url, text in parsed.links.items() if url not in followed}
    if revisit.is_repeat and not revisit.needs_browser:
        return ParseResult(links=links)
    return ParseResult(links=links, others=parsed.others, forms=parsed.forms)
