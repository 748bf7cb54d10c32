"""Moves a large recording from its temporary file into the archive, beside the loop."""

import asyncio
from functools import partial

from salticid.fetch.threads import in_thread
from salticid.model.capture import Capture
from salticid.store import warc
from salticid.store.shard import Shard

_POLL = 0.05


async def archive(shard: Shard, capture: Capture, is_wanted: bool) -> warc.Packed | None:
    if not (capture.large and capture.large.file):
        return None
    with capture.large.file as body:
        if not is_wanted:
            return None
        number, commits = shard.reserve(), shard.commits
        while shard.commits == commits:  # After a crash, a file that the database does not list would be a stranger.
            await asyncio.sleep(_POLL)
        return await in_thread(partial(shard.write_large, number, capture, body))
