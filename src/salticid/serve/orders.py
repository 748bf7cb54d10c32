"""What may be asked of a crawl over the network, checked before anything starts."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from salticid import features
from salticid.errors import FetchError, UsageError
from salticid.features import OPTIONS
from salticid.fetch.addresses import require_public
from salticid.inputs.seeds import Seed, from_arguments
from salticid.model.access import Access
from salticid.model.options import flag_of
from salticid.web import urls
from salticid.web.actions.addresses import actions_in

# None of these reads a file, names a program, multiplies processes or lets a page write to its site.
CRAWL_OPTIONS = (
    *("max_pages", "max_time", "max_depth", "max_bandwidth"),
    *("scope", "include", "exclude", "like", "forum", "sitemaps", "assets", "learn"),
    *("order", "topic", "country", "stop_below"),
    *("render", "max_scrolls", "explore", "strategy", "max_events", "equivalence"),
    *("delay", "per_host", "user_agent", "ignore_robots", "retries", "timeout", "select"),
)
_COMMAND_LINE_ONLY = {*OPTIONS, "plan", "seeds", "headers", "auth", "cookies", "proxy"} - {*CRAWL_OPTIONS}
_MOST_SEEDS = 1000


class Crawl(NamedTuple):
    root: Path
    access: Access
    seeds: list[Seed]
    options: dict[str, Any]


class Refresh(NamedTuple):
    root: Path
    access: Access
    everything: bool
    budget: int | None


Order = Crawl | Refresh


def crawl(root: Path, access: Access, seeds: Sequence[str], options: Mapping[str, Any]) -> Crawl:
    if len(seeds) > _MOST_SEEDS:
        raise UsageError(f"That is more than {_MOST_SEEDS:,} seeds. Give them to `salticid crawl --seeds FILE`.")
    if refused := _COMMAND_LINE_ONLY.intersection(options):
        raise UsageError(f"{flag_of(min(refused))} is taken only on the command line.")
    features.settings_with(options)
    parsed = list(from_arguments(seeds))
    for seed in parsed:  # Whoever asks may be passing on what a crawled page told them to.
        if any(action.is_plain for action in actions_in(seed.url)):
            raise UsageError(f"{seed.url} looks like an action. If it only reads, give it to `salticid crawl`.")
    if access.public_only:
        asyncio.run(_refuse_private({urls.hostname(seed.url) for seed in parsed}))
    return Crawl(root, access, parsed, dict(options))


async def _refuse_private(names: set[str]) -> None:
    """The crawl would refuse them too, but only once they were in the folder."""
    try:
        await asyncio.gather(*map(require_public, sorted(names)))
    except FetchError as refusal:
        raise UsageError(
            f"{refusal}. This server crawls only public ones, unless started with --allow-private."
        ) from None
