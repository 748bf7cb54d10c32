"""Hooks into the loop, for what a policy cannot do because it needs I/O."""

from typing import NamedTuple

from salticid.engine.context import Work
from salticid.engine.coordinator import Orders, Report
from salticid.engine.parser import ParseResult
from salticid.engine.revisit import Revisit
from salticid.model.page import Page
from salticid.model.visit import Rank, Visit
from salticid.store.shard import Shard


class Outcome(NamedTuple):
    """A visit that has been recorded."""

    shard: Shard
    page: Page
    parsed: ParseResult
    revisit: Revisit | None
    is_stored: bool  # As a page of the crawl.


class Extension:
    """A feature's hooks into the loop. The methods are in the order in which the loop calls them."""

    def resume(self) -> None:
        """Take up what the shards hold from earlier runs."""

    def stalled(self) -> None:
        """Called when nothing is under way, and nothing that may start is queued."""

    def next_work(self) -> Work | None:
        """A task to run beside the visits, if there is one."""
        return None

    @property
    def least_rank(self) -> int:
        """The lowest rank of visit that may start now."""
        return min(Rank)

    def started(self, visit: Visit) -> None:
        """Called just before a visit's request is made."""

    def grant_request(self) -> bool:
        """Whether a visit may make one more request for a page, to check what it has found."""
        return True

    async def prepare(self, page: Page) -> None:
        """Do slow work on a new or changed page, before the policies see it."""

    def recorded(self, outcome: Outcome) -> None:
        """Called after a visit is recorded, in the same transaction."""

    def save(self) -> None:
        """Write what must be part of the next commit."""

    def report(self, report: Report) -> None:
        """Add to the report that the coordinator gets after a commit."""

    def obey(self, orders: Orders) -> None:
        """Take the coordinator's answer to that report."""

    async def close(self) -> None:
        """Release resources. It is called after the last commit, so it may be slow."""
