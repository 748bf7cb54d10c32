"""Slows down for a host that is overloaded, and gives it up until the next run if it keeps refusing."""

from salticid.engine import response_errors, throttle
from salticid.engine.context import CrawlContext
from salticid.engine.scheduler import Host
from salticid.errors import FetchError
from salticid.model import units
from salticid.model.page import Page
from salticid.model.visit import Kind

_MOST_REFUSALS = 8
_LONGEST_REST = 600.0  # A host that asks for longer is left to a later run.
UNRECORDED_DELAY = 0.3  # Seconds. A restart takes about this long, so only a longer delay is saved.
_NOTABLE_WAIT = 5.0


class Backoff:
    def __init__(self, context: CrawlContext) -> None:
        self._clock, self._notify = context.clock, context.notify

    def heed_delay(self, host: Host, seconds: float) -> None:
        host.throttle.crawl_delay = max(host.throttle.crawl_delay, seconds)
        if seconds >= _NOTABLE_WAIT:
            self._notify(f"{host.name} asks for {seconds:g} s between requests (Crawl-delay)")

    def heed(self, host: Host, page: Page, fault: FetchError | None, attempts: int) -> None:
        if fault and fault.reason in response_errors.HOST_REFUSALS:
            self.rest(host, page, fault, attempts)
        elif page.status:
            host.throttle.answered()
            if page.status >= 300 and (asked := throttle.retry_after(page.capture)):
                host.throttle.rest_until = self._clock() + min(asked, _LONGEST_REST)
        if page.visit.kind is Kind.PAGE and (page.status == 200 or (fault and fault.reason == "timeout")):
            host.throttle.took(page.capture.latency)
        if host.throttle.gap > UNRECORDED_DELAY and not host.closed:
            host.shard.queue.note_host(host.name, host.throttle.ready_at)

    def rest(self, host: Host, page: Page, fault: FetchError, attempts: int) -> None:
        if host.closed:
            return
        host.throttle.refused(self._clock(), attempts, throttle.retry_after(page.capture))
        host.shard.queue.note_host(host.name, host.throttle.rest_until)
        if host.throttle.refusals >= _MOST_REFUSALS:
            reason = "overloaded" if page.status else fault.reason
            self.give_up(host, reason, f"{fault}, for {_MOST_REFUSALS} URLs in a row")
        else:
            self.check_rest(host)

    def check_rest(self, host: Host) -> None:
        rest = host.throttle.rest_until - self._clock() - host.throttle.crawl_delay
        if rest > _LONGEST_REST:
            until = units.iso(min(host.throttle.rest_until, self._clock() + 1e9))[:19]
            self.give_up(host, "overloaded", f"{host.name} asked not to be visited before {until}Z")
        elif rest >= _NOTABLE_WAIT:
            self._notify(f"{host.name} is busy or down; leaving it alone for {rest:.0f} s")

    def give_up(self, host: Host, reason: str, detail: str) -> None:
        """Close the host for this run. Its URLs stay queued for the next."""
        host.closed = True
        host.shard.queue.note_host(host.name, host.throttle.rest_until, reason, detail)
