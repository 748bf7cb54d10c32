"""Write down how a visit ended, and pass on the links that it brought."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from salticid.engine import faults, walls
from salticid.engine.frontier import Frontier
from salticid.engine.lockstep import Steps
from salticid.engine.reading import Reading
from salticid.errors import NOT_SENT, Refused
from salticid.model.capture import Capture
from salticid.model.page import Page
from salticid.model.policy import Render
from salticid.model.visit import Kind, News, Referral, State, Visit
from salticid.policies import scope
from salticid.policies.panel import Panel
from salticid.store import warc
from salticid.store.queue import Entry
from salticid.store.shard import Shard

if TYPE_CHECKING:
    from salticid.engine.refresh.revisit import Revisit

_SKIPS = ("media", *NOT_SENT)  # Found out while fetching, but no failure.


class Exchange(NamedTuple):
    """What crossed the wire, which for a 304 or a rendered page is not what the page is made from."""

    answer: Capture
    packed: warc.Packed | None


class Recorder:
    def __init__(self, panel: Panel, frontier: Frontier, notify: Callable[[str], None]) -> None:
        self._panel, self._frontier, self._notify = panel, frontier, notify

    def wish_for(self, page: Page, reading: Reading) -> Render | None:
        """Whether a policy wants the page rendered before it is recorded."""
        try:
            return self._panel.preview(page) if reading.is_page and page.markup else None
        except Refused:
            return None

    def record(
        self, shard: Shard, page: Page, reading: Reading, exchange: Exchange, revisit: "Revisit | None"
    ) -> Steps[bool]:
        """True if it is a page of the crawl."""
        visit = page.visit
        try:
            objection = self._panel.inspect(page) if page.status else None
            yield
            if reading.is_page and not objection:
                self._panel.see(page)
        except Refused as refusal:
            objection, reading = None, Reading(refusal)
        yield
        if page.probes:
            self._frontier.offer(shard, [Visit(url, visit.depth + 1, page.url, kind=Kind.PROBE) for url in page.probes])
        if reading.fault:
            self._record_fault(shard, page, reading.fault, exchange)
            return False
        warning = page.capture.error or reading.warning or page.unrendered
        if revisit and page.visit.news is News.SAME and revisit.is_repeat:
            fetch, original = revisit.earlier.fetch, revisit.earlier.response
            shard.add_fetch(exchange.answer, warc.pack_revisit(exchange.answer, original), warning, fetch)
        else:
            fetch = shard.add_fetch(*exchange, warning)
        if objection:
            shard.queue.settle(Entry(visit, State.SKIPPED, objection.reason, objection.detail))
            return False
        if page.redirect:
            self.redirect(shard, visit, page.redirect, page.settings.max_redirects)
            if visit.is_seed:
                self._announce_move(page.settings.scope, visit.url, page.redirect)
            return False
        yield
        shard.queue.settle(Entry(visit, State.STORED if reading.is_page else State.FETCHED))
        fresh = _unseen(reading, shard.followed_links(visit), revisit) if revisit else reading
        if visit.is_revisit and not exchange.answer.truncated:
            shard.revisits.note(visit.id, fetch, (page.raw or page).capture)
        yield
        if reading.is_page and page.visit.news is not News.SAME:
            shard.add_version(fetch, page, reading.links)
            if page.raw and exchange.packed:
                shard.add_rendering(fetch, page, exchange.packed)
        yield
        self.pass_on(shard, page, fresh)
        yield
        return reading.is_page

    def pass_on(self, shard: Shard, page: Page, reading: Reading) -> None:
        if reading.others:
            self._frontier.offer(shard, reading.others)
        if reading.links:
            referral = Referral.DOUBTFUL if page.doubtful else Referral.LINK
            referral = Referral.NOFOLLOW if "nofollow" in page.directives else referral
            self._frontier.offer_links(shard, page.visit, reading.links, referral, page.link_signs, page.clues)

    def _record_fault(self, shard: Shard, page: Page, fault: Refused, exchange: Exchange) -> None:
        visit = page.visit
        if fault.reason not in NOT_SENT:
            fetch = shard.add_fetch(exchange.answer, None if fault.reason == "media" else exchange.packed, fault)
            if page.status in (404, 410) and shard.has_current_version(visit):
                shard.add_version(fetch, page, None)
        state = State.SKIPPED if fault.reason in _SKIPS else State.FAILED
        if visit.is_guess:
            shard.queue.settle(Entry(visit, State.FETCHED, "", fault.detail))
        else:
            shard.queue.settle(Entry(visit, state, fault.reason, fault.detail), faults.may_mend(fault))
        if fault.reason == "login" and visit.hops and (source := shard.queue.find(visit.source or "")):
            shard.queue.settle(source, again=source.state is State.REDIRECTED)

    def redirect(self, shard: Shard, visit: Visit, target: str, limit: int) -> None:
        if visit.kind in (Kind.PROBE, Kind.TABLE):
            shard.queue.settle(Entry(visit, State.FETCHED))
        elif visit.hops >= limit:
            shard.queue.settle(Entry(visit, State.FAILED, "too-many-redirects", f"more than {limit} redirects"))
        elif start := _loop_from(shard, target, visit, limit):
            # Some sites set a cookie and send the visitor back, so a loop gets one more round.
            if start.attempts:
                shard.queue.settle(Entry(visit, State.FAILED, "redirect-loop", f"back to {target}"))
            else:
                shard.queue.settle(Entry(visit, State.REDIRECTED, "", target))
                start.attempts = 1
                self._frontier.replace(shard, Entry(start, State.QUEUED))
        else:
            # Signing in may change where a redirect to a login page leads, so the next run asks again.
            shard.queue.settle(Entry(visit, State.REDIRECTED, "", target), again=walls.is_login_url(target))
            following = visit.redirected_to(target)
            if visit.kind is Kind.LISTING and visit.source is None:
                following.source = None  # Still only a guess.
            self._frontier.offer(shard, [following])

    def _announce_move(self, mode: str, seed: str, target: str) -> None:
        if (described := scope.describe(mode, target)) != scope.describe(mode, seed):
            self._notify(f"{seed} redirects, so its scope is now {described}")


def _unseen(reading: Reading, followed: dict[str, str], revisit: "Revisit") -> Reading:
    """A link that is offered again could pass for better found than it was, and be let out of a trap."""
    links = {url: text for url, text in reading.links.items() if url not in followed}
    return Reading(links=links, others=[] if revisit.is_repeat and not revisit.needs_browser else reading.others)


def _loop_from(shard: Shard, target: str, visit: Visit, limit: int) -> Visit | None:
    """The visit to `target`, if the redirects from there lead back to `visit`."""
    start = entry = shard.queue.find(target)
    for _ in range(limit + 1):
        if start is None or entry is None:
            break
        if entry.visit.id == visit.id:
            return start.visit
        entry = shard.queue.find(entry.detail) if entry.state is State.REDIRECTED else None
    return None
