"""The table of changes. Telling whether two imported captures differ means reading both."""

import math
from datetime import datetime

from salticid.refresher import changes
from salticid.serve.catalogs.catalog import Catalog, Update

_SCHEMA = "CREATE TABLE changes (url, kind, at, seconds); CREATE INDEX changes_in_order ON changes (seconds)"
_LAG = 60  # Seconds by which one shard's commits may trail another's.


def _update(update: Update) -> None:
    """What is new can alter only the changes from its own time on."""
    update.progress(0, update.fetches)
    query = "SELECT min(+fetched_at) FROM fetches WHERE id > ?"
    times = [update.reader.database(n).execute(query, (mark.fetch,)).fetchone()[0] for n, mark in update.before.items()]
    if update.has_explored:
        times.append(max(mark.fetched_at for mark in update.before.values()) - _LAG)
    if (earliest := min((time for time in times if time is not None), default=math.inf)) < math.inf:
        since = math.floor(earliest)  # A whole second is the same before and after `at` rounds it.
        update.db.execute("DELETE FROM changes WHERE seconds >= ?", (since,))
        found = changes.rows(update.reader, since=since)
        rows = ((row.url, row.kind, row.at, datetime.fromisoformat(row.at).timestamp()) for row in found)
        update.db.executemany("INSERT INTO changes VALUES (?,?,?,?)", rows)


CATALOG = Catalog("serve-changes", _SCHEMA, _update)
