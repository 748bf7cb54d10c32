"""`crawl` and `stream`."""

import asyncio
import itertools
import os
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from salticid.api.launch import launch
from salticid.api.messages import log, log_news, log_until_over, outcome, require_pages
from salticid.api.scratch import scratch_folder
from salticid.api.site import PathLike, Site
from salticid.engine.run import Running
from salticid.inputs import access
from salticid.inputs.seeds import Seed, from_arguments, from_path
from salticid.model.policy import Policy
from salticid.reports.rows import Row
from salticid.reports.tables import PageRows
from salticid.store import folder, replica
from salticid.store.reader import Reader, reading

Seeds = PathLike | Iterable[str]

_POLL = 0.2
_ROWS_AT_ONCE = 64


def crawl(seeds: Seeds, out: PathLike, *, policies: Sequence[Policy] = (), **options: Any) -> Site:
    """Crawl into the folder `out`, or resume the crawl that is there.

    `seeds` is a URL, several, or the `Path` of a file of them. The options are those of `salticid crawl`, such as
    `max_pages=500`, with `headers`, `auth`, `cookies` and `proxy` for signing in. Raises `Error` if nothing could be
    stored. Ctrl-C saves, and is then raised.
    """
    root = replica.local(out)
    with _running(seeds, root, policies, options, indexes=True) as run:
        log_until_over(run)
    return Site(root)


async def stream(
    seeds: Seeds, out: PathLike | None = None, *, policies: Sequence[Policy] = (), **options: Any
) -> AsyncIterator[Row]:
    """Like `crawl`, but yields each page that this run stores, once it is committed. Closing it stops the crawl.

    With no `out`, the folder is a temporary one.
    """
    kept = None if out is None else replica.local(out)
    seen: dict[int, int] = {}
    if kept and (kept / folder.MANIFEST).exists():
        with reading(kept) as earlier:
            seen = earlier.last_fetches()
    with (
        nullcontext(kept) if kept else scratch_folder() as root,
        _running(seeds, root, policies, options) as run,
        closing(Reader(root)) as reader,
        closing(PageRows(reader)) as rows,
    ):

        def next_rows() -> list[Row]:
            versions = list(itertools.islice(reader.versions(after=dict(seen)), _ROWS_AT_ONCE))
            seen.update((version.shard, version.fetch) for version in versions)
            return list(rows.of(versions))

        while True:
            over = run.wait(0)
            log_news(run)
            batch = asyncio.ensure_future(asyncio.to_thread(next_rows))
            try:
                found = await asyncio.shield(batch)
            finally:
                await asyncio.wait([batch])  # Even if cancelled: the databases must outlast their reader.
            for row in found:
                yield row
            if not found:
                if over:
                    break
                await asyncio.sleep(_POLL)


@contextmanager
def _running(
    seeds: Seeds, root: Path, policies: Sequence[Policy], options: dict[str, Any], indexes: bool = False
) -> Iterator[Running]:
    secrets = access.take_from(options)
    parsed = _parsed(seeds)
    first = list(itertools.islice(parsed, 1))
    every = itertools.chain(first, parsed)
    with launch(every, root, options, secrets, list(policies), say=log.info, indexes=indexes) as run:
        yield run
    require_pages(Site(root), first[0] if first else None)
    for line in outcome(root):
        log.info(line)


def _parsed(seeds: Seeds) -> Iterator[Seed]:
    if isinstance(seeds, os.PathLike):
        return from_path(seeds)
    return from_arguments([seeds] if isinstance(seeds, str) else map(str, seeds))
