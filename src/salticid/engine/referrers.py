"""Works out each request's `Referer` from what the folder holds, so that a later run sends the same."""

from salticid.engine.context import CrawlContext
from salticid.model.page import Page
from salticid.model.visit import State, Visit
from salticid.store.shard import Shard
from salticid.web import referrer_policy, urls


def headers_for(context: CrawlContext, visit: Visit) -> dict[str, str]:
    """What a browser would send if it came the same way: by a link, and then any redirects."""
    hops, is_check = [visit.url], visit.is_check
    while visit.hops and visit.source and len(hops) <= context.job.settings.max_redirects:
        earlier = (shard := _shard_of(context, visit.source)) and shard.queue.find(visit.source)
        if not earlier or earlier.state is State.STORED:  # Another worker's, or a page that sends its visitor on.
            break
        visit = earlier.visit
        hops.insert(0, visit.url)
    if not (page := visit.source) or visit.is_seed:
        return {}
    if is_check and urls.origin(page) != urls.origin(hops[-1]):  # The policies of links that leave are not saved.
        return {}
    policies = _policies(context, page)
    policy = policies.get(hops[0]) or policies.get("", referrer_policy.DEFAULT)
    sent: str | None = page
    for url in hops:
        sent = sent and referrer_policy.referrer(sent, url, policy)
        if context.job.signs_in_at(page):  # Its address may be a secret, whatever its policy allows.
            sent = sent and referrer_policy.referrer(sent, url)
        policy = _policies(context, url).get("", policy) if url != hops[-1] else policy
    return {"referer": sent} if sent else {}


def note_policies(context: CrawlContext, shard: Shard, page: Page) -> None:
    """Save the referrer policies of a page or a redirect. Most have none."""
    found = page.referrer_policies
    if found and context.job.settings.scope != "any":  # Most are on links that lead out of the crawl.
        found = {url: policy for url, policy in found.items() if not url or _may_be_asked(context, page, url)}
    if found or (page.visit.is_revisit and _policies(context, page.url)):
        shard.note_referrer_policies(page.url, found)


def _may_be_asked(context: CrawlContext, page: Page, url: str) -> bool:
    job = context.job
    return job.settings.assets or urls.site(url) == urls.site(page.url) or job.is_seed_origin(urls.origin(url))


def _policies(context: CrawlContext, url: str) -> dict[str, str]:
    shard = _shard_of(context, url)
    return shard.referrer_policies(url) if shard else {}


def _shard_of(context: CrawlContext, url: str) -> Shard | None:
    number = context.shards.number_of(urls.site(url))
    return context.shards[number] if number in context.shards.numbers else None
