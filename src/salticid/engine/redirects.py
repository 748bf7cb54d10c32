"""Redirects. The fetcher follows none: each target becomes a visit of its own, and is judged like a link."""

from salticid.engine import response_errors
from salticid.engine.frontier import Frontier
from salticid.model.reasons import FETCHED_AS
from salticid.model.visit import Kind, State, Visit
from salticid.store.queue import QueueEntry
from salticid.store.shard import Shard


def follow(frontier: Frontier, shard: Shard, visit: Visit, target: str, limit: int) -> None:
    """Settle a visit that was redirected, and queue its target. `limit` is the most redirects in a row."""
    if visit.kind in (Kind.PROBE, Kind.TABLE):
        shard.queue.settle(QueueEntry(visit, State.FETCHED))
    elif visit.hops >= limit:
        shard.queue.settle(QueueEntry(visit, State.FAILED, "too-many-redirects", f"more than {limit} redirects"))
    elif start := _loop_from(shard, target, visit, limit):
        # Some sites set a cookie and send the visitor back, so a loop gets one more round.
        if start.attempts:
            shard.queue.settle(QueueEntry(visit, State.FAILED, "redirect-loop", f"back to {target}"))
        else:
            shard.queue.settle(QueueEntry(visit, State.REDIRECTED, "", target))
            start.attempts = 1
            frontier.replace(shard, QueueEntry(start, State.QUEUED))
    else:
        # Signing in may change where a redirect to a login page leads, so the next run asks again.
        shard.queue.settle(QueueEntry(visit, State.REDIRECTED, "", target), again=response_errors.is_login_url(target))
        following = visit.redirected_to(target)
        if visit.kind is Kind.LISTING and visit.source is None:
            following.source = None  # Still only a guess.
        # The target may have been left for this very URL. Then the site insists on what was dropped from it.
        if (left := shard.queue.find(target)) and left.detail == FETCHED_AS + visit.url:
            following.id = left.visit.id
            frontier.review(shard, left._replace(visit=following))
        else:
            frontier.offer(shard, [following])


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
