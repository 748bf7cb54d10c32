"""What a response's headers say about when it changed, and when it will."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

Header = Callable[[str], str]

_MAX_AGE = re.compile(r"(?<![\w-])max-age=\"?(\d{1,10})")
_DYNAMIC = 60  # Seconds. A page that says that it is younger says so whenever it is asked.


def parse_time(text: str) -> float | None:
    """In ISO 8601, or as in mail and HTTP."""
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
    return seconds if seconds > _DYNAMIC else None


def expiry(header: Header, now: float) -> float:
    """0 if there is none."""
    if max_age := _MAX_AGE.search(header("cache-control").lower()):
        seconds = float(max_age[1])
    else:
        seconds = (parse_time(header("expires")) or 0) - (parse_time(header("date")) or now)
    return now + seconds if seconds > 0 else 0.0
