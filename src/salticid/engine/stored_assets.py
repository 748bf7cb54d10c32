"""Uses what the archive has of an asset, so that the browser and the queue do not each fetch it."""

from salticid.engine.context import CrawlContext
from salticid.engine.parser import read
from salticid.model.capture import Request
from salticid.model.page import Page
from salticid.model.visit import Kind, State, Visit
from salticid.store.queue import QueueEntry
from salticid.store.shard import Shard


def page(context: CrawlContext, url: str) -> Page | None:
    """The last answer from a URL, if it is whole and final. What a browser loads may be in its page's shard."""
    found = [(*last, shard) for shard in context.shards if (last := shard.loads.last_answer(url))]
    _, fetch, shard = max(found, key=lambda one: one[0], default=(0, None, None))
    capture = shard.revisits.response(fetch) if shard and fetch else None
    return Page(Visit(url, kind=Kind.ASSET), capture, context.job.settings) if capture and capture.status else None


def for_browser(context: CrawlContext, request: Request, since: float = 0) -> Page | None:
    found = page(context, request.url) if request.method == "GET" else None
    if not found or found.capture.large or found.capture.fetched_at < since:
        return None
    if request.is_static:  # The queue names no origin when it asks, so the server has allowed none.
        found.capture = found.capture.with_header("access-control-allow-origin", request.headers.get("origin", "*"))
    return found


def adopt(context: CrawlContext, shard: Shard, visit: Visit) -> bool:
    """Settle an asset's first visit with no request, if it has been answered already."""
    found = None if visit.is_revisit or visit.is_check else page(context, visit.url)
    if not found or (found.status != 200 and found.capture.fetched_at < context.job.launched_at):
        return False
    stored = Page(visit, found.capture, context.job.settings)
    parsed = read(stored)
    if fault := parsed.fault:
        if found.status == 200:
            return False
        shard.queue.settle(QueueEntry(visit, State.FAILED, fault.reason, fault.detail))
    else:
        shard.queue.settle(QueueEntry(visit, State.FETCHED))
        context.recorder.pass_on(shard, stored, parsed)
    return True
