"""What each URL last answered, as of a time."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from salticid.store import folder
from salticid.store.archive import Place
from salticid.store.reader import Reader

REDIRECTS = (301, 302, 303, 307, 308)

_LAST = (
    "SELECT asked.fetched_at, asked.status, asked.error, name, whole.offset, whole.length,"
    " NOT EXISTS (SELECT 1 FROM gets WHERE url = ?1 AND fetched_at > ?2)"
    " FROM gets AS asked JOIN fetches AS whole ON whole.id = coalesce(asked.original, asked.id)"
    " LEFT JOIN warcs ON warcs.id = whole.warc"
    " WHERE asked.url = ?1 AND asked.fetched_at <= ?2 ORDER BY asked.fetched_at DESC, asked.id DESC LIMIT 1"
)
_REDIRECTED = (
    f"SELECT urls.url FROM gets JOIN urls ON urls.url = gets.url WHERE status IN {REDIRECTS}"
    " AND (kind IN ('page', 'asset') OR (kind = 'listing' AND source IS NOT NULL)) GROUP BY urls.id ORDER BY urls.id"
)


class Answer(NamedTuple):
    at: float
    status: int | None  # None if no response came.
    error: str | None
    place: Place | None  # Of the whole response, if one was kept.
    is_latest: bool  # Then what the queue says of the URL is about this answer.


def last(reader: Reader, url: str, as_of: float | None) -> Answer | None:
    found = []
    for shard, db in reader.databases().items():  # What a browser loads is kept in the shard of its page.
        for *facts, name, offset, length, is_latest in db.execute(_LAST, (url, math.inf if as_of is None else as_of)):
            place = Place(folder.shard_path(reader.root, shard) / name, offset, length) if name else None
            found.append(Answer._make((*facts, place, bool(is_latest))))
    return max(found, key=lambda answer: answer.at, default=None)


def ever_redirected(reader: Reader) -> Iterator[str]:
    """Apart from robots.txt and the URLs that the crawl made up."""
    return (url for db in reader.databases().values() for (url,) in db.execute(_REDIRECTED).fetchall())
