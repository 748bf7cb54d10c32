"""Records the pages whose way on is a POST that was not sent, and queues them again once writes are allowed."""

from salticid.model.job import Job
from salticid.model.visit import Kind, State, Visit
from salticid.store.queue import QueueEntry
from salticid.store.shard import Shard
from salticid.web import urls
from salticid.web.actions.links import Signs

_REASON = "post"
_DETAIL = "a button on the page leads on by POST, which was left: it is sent only if writes are allowed"
_STATE_NAME = "LeftPosts"


def note(shard: Shard, url: str) -> None:
    """The page gets a warning, for `why`. A skipped URL stands for what is behind the button, for the summary."""
    page = shard.queue.find(url)
    if page is None or page.state is not State.STORED:
        return
    shard.add_warning(url, _DETAIL)
    shard.remember(_STATE_NAME, url, True)
    behind = Visit(_behind(url), page.visit.depth + 1, url, kind=Kind.ASSET, signs=Signs.PLAIN_ACTION)
    if known := shard.queue.find(behind.url):
        shard.queue.settle(QueueEntry(known.visit, State.SKIPPED, _REASON, _DETAIL))
    else:
        shard.queue.add([QueueEntry(behind, State.SKIPPED, _REASON, _DETAIL)])


def take_up(shard: Shard, job: Job) -> None:
    for url, is_left in shard.recall(_STATE_NAME).items():
        if is_left and job.permits("allow_writes", url) and job.settings.render != "never":
            shard.remember(_STATE_NAME, url, False)
            if page := shard.queue.find(url):
                shard.queue.settle(QueueEntry(page.visit, page.state), again=True)
            if behind := shard.queue.find(_behind(url)):
                shard.queue.settle(QueueEntry(behind.visit, State.FETCHED))


def _behind(url: str) -> str:
    return f"{urls.without_route(url)}#!post"
