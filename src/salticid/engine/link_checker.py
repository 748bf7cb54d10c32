"""Records link checks. The answer goes into `fetches` but not into the archive, and the URL stays skipped."""

import dataclasses

from salticid.engine import redirects, response_errors
from salticid.engine.context import CrawlContext
from salticid.engine.scheduler import Host
from salticid.errors import NOT_SENT, FetchError
from salticid.model.page import Page
from salticid.model.visit import Kind, State, Visit
from salticid.policies.link_checks import NOT_A_FILE
from salticid.store import warc
from salticid.store.queue import QueueEntry
from salticid.web import assets, media, urls


class LinkChecker:
    def __init__(self, context: CrawlContext) -> None:
        self._frontier, self._scheduler = context.frontier, context.scheduler
        self._unreachable: dict[str, FetchError] = {}  # The origins whose robots.txt could not be read in this run.

    def record(self, host: Host, page: Page, fault: FetchError | None) -> None:
        """Settle a check, and end its lease."""
        shard, visit, capture = host.shard, page.visit, page.capture
        if fault and fault.reason in NOT_SENT:
            shard.queue.settle(QueueEntry(visit, State.SKIPPED, fault.reason, fault.detail))
            self._scheduler.release(host, visit)
        elif page.redirect:  # Its headers are kept, since only they say where it led at the time.
            head = dataclasses.replace(capture, body=b"", truncated="unspecified" if capture.body else None)
            shard.add_fetch(head, warc.pack(head))
            redirects.follow(self._frontier, shard, visit, page.redirect, page.settings.max_redirects)
            self._scheduler.release(host, visit)
        else:
            shard.add_fetch(capture, None, fault or (NOT_A_FILE if _is_page_in_place_of_file(page) else None))
            self._settle(host, visit, str(fault or f"HTTP {page.status}"), fault)

    def give_up(self, host: Host, visit: Visit, fault: FetchError) -> None:
        """Settle a check whose robots.txt cannot be read. A dead site is an answer, and no work for another run."""
        self._unreachable[urls.origin(visit.url)] = fault
        self._settle(host, visit, f"robots.txt could not be read: {fault}", fault)

    def has_given_up(self, visit: Visit) -> FetchError | None:
        return self._unreachable.get(urls.origin(visit.url))

    def _settle(self, host: Host, visit: Visit, outcome: str, fault: FetchError | None) -> None:
        again = fault is not None and response_errors.may_be_fixed(fault)
        is_wanted_after_all = self._frontier.settle_check(host.shard, visit, outcome, again)
        self._scheduler.release(host, visit, still_queued=is_wanted_after_all)


def _is_page_in_place_of_file(page: Page) -> bool:
    """Some servers answer every unknown path with a page, and status 200."""
    is_file = page.visit.kind is Kind.ASSET and page.visit.text != assets.DATA
    return is_file and media.is_html(media.sniff("", page.body))
