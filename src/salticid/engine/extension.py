"""Hooks into the loop, for what a policy cannot do because it needs I/O."""

from typing import TYPE_CHECKING, NamedTuple

from salticid.engine.coordinator import Orders, Report
from salticid.engine.parser import ParseResult
from salticid.engine.tasks import Work
from salticid.model.page import Page
from salticid.model.visit import Rank, Visit
from salticid.store.shard import Shard

if TYPE_CHECKING:
    from salticid.engine.revisit import Revisit


class Outcome(NamedTuple):
    """A visit that has been recorded."""

    shard: Shard
    page: Page
    parsed: ParseResult
    revisit: "Revisit | None"
    is_stored: bool  # As a page of the crawl.


class Extension:
    """The methods are in the order in which the loop calls them."""

    def resume(self) -> None:
        """Take up what the shards hold from earlier runs."""

    def stalled(self) -> None:
        """Nothing is under way, and nothing that may start is queued."""

    def next_work(self) -> Work | None:
        """Something to run beside the visits."""
        return None

    @property
    def least_rank(self) -> int:
        """Of the visits that may start."""
        return min(Rank)

    def started(self, visit: Visit) -> None:
        """Its request is about to be made."""

    async def prepare(self, page: Page) -> None:
        """Do slow work on a new or changed page, before the policies see it."""

    def recorded(self, outcome: Outcome) -> None:
        """In the same transaction as the visit."""

    def save(self) -> None:
        """Before a commit."""

    def report(self, report: Report) -> None:
        """Add to what the coordinator is told after it."""

    def obey(self, orders: Orders) -> None:
        """The coordinator's answer."""

    async def close(self) -> None:
        """After the last commit, so it may be slow."""
