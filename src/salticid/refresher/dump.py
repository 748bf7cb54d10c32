"""What a dump needs so that `changes` tells new pages from those that a limit had held back: see `backlog.py`."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

from salticid.refresher.backlog import KNOWN_URLS
from salticid.store import history
from salticid.store.dump import KnownUrls
from salticid.store.dump_rows import Time, Url
from salticid.store.extent import Extent
from salticid.store.migrations import UPGRADED_AT
from salticid.store.restore import Restorer, Section


@dataclass
class BacklogRow:
    url: Url
    is_last_known: bool  # When its shard was first refreshed.
    format_1_until: Time | None


def _rows(extent: Extent) -> Iterator[BacklogRow]:
    reader = extent.reader
    for shard in extent.last if history.first_look_back(reader) <= extent.as_of else ():
        urls, upgraded = KnownUrls(extent, shard), min(history.format_2_since(reader, shard), time.time())
        last = urls.last_up_to(reader.recall("refresh", shard=shard).get(KNOWN_URLS, 0))
        if url := last or next(iter(urls), None):
            yield BacklogRow(url, bool(last), upgraded if math.isfinite(upgraded) else None)


def _restore(target: Restorer, row: BacklogRow) -> None:
    shard = target.shard
    if row.is_last_known and (entry := shard.queue.find(row.url)) and not shard.recall("refresh", KNOWN_URLS):
        shard.remember("refresh", KNOWN_URLS, entry.visit.id)
    if row.format_1_until is not None and not shard.recall(*UPGRADED_AT):
        shard.remember(*UPGRADED_AT, row.format_1_until)


SECTIONS = (Section("backlog", BacklogRow, _rows, _restore),)
