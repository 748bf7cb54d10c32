"""When each run began. That tells an asset that was fetched for a page from one that a refresh fetched just after."""

import math

from salticid.store.reader import Reader
from salticid.store.shard import Shard

_OWNER = "runs"  # In the table `memory`, with a key for each run.
_NEIGHBOURS = (
    "SELECT (SELECT max(key) FROM memory WHERE owner = ?1 AND key <= ?2),"
    " (SELECT min(key) FROM memory WHERE owner = ?1 AND key > ?2)"
)
_UNKNOWN_RUN = 600.0  # Seconds either way. An import does not say where its runs began.


def note_start(shard: Shard, launched_at: float) -> None:
    shard.remember(_OWNER, _key(launched_at), None)


def starts(reader: Reader, shard: int) -> list[float]:
    return sorted(map(float, reader.recall(_OWNER, shard=shard)))


def around(reader: Reader, moment: float) -> tuple[float, float]:
    """The start of the run that a time belongs to, and that of the next."""
    rows = [db.execute(_NEIGHBOURS, (_OWNER, _key(moment))).fetchone() for db in reader.databases().values()]
    start = max((float(before) for before, _ in rows if before), default=None)
    end = min((float(after) for _, after in rows if after), default=math.inf)
    return (moment - _UNKNOWN_RUN, min(end, moment + _UNKNOWN_RUN)) if start is None else (start, end)


def _key(moment: float) -> str:
    return f"{moment:019.6f}"  # These sort as the times do.
