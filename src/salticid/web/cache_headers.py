"""Reads a response's age and expiry from `Last-Modified`, `Cache-Control` and `Expires`."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

Header = Callable[[str], str]

_MAX_AGE = re.compile(r"(?<![\w-])max-age=\"?(\d{1,10})")
_MIN_AGE = 60  # Seconds. Dynamic pages give the time of the request as their `Last-Modified`.


def parse_time(text: str) -> float | None:
    """The Unix time of a date in ISO 8601, or in the format of mail and HTTP."""
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            moment = parse(text.strip())
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError):
            continue
    return None


def age(header: Header, now: float) -> float | None:
    """The seconds since it was last modified, by the server's own clock."""
    modified = parse_time(header("last-modified"))
    if not modified or modified < 0:
        return None
    seconds = (parse_time(header("date")) or now) - modified
    return seconds if seconds > _MIN_AGE else None


def expiry(header: Header, now: float) -> float:
    """The Unix time at which the response goes stale, or 0 if it gives none in the future."""
    if max_age := _MAX_AGE.search(header("cache-control").lower()):
        seconds = float(max_age[1])
    else:
        seconds = (parse_time(header("expires")) or 0) - (parse_time(header("date")) or now)
    return now + seconds if seconds > 0 else 0.0
