"""Dates as pages write them, to ISO 8601."""

import re
from datetime import UTC, date, datetime, timedelta, timezone

MAX_LENGTH = 100
PLAUSIBLE_YEARS = range(1900, 2200)  # Systems write year 1 for "unknown".
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_MONTH = rf"(?P<month>{'|'.join(MONTHS)})[a-z]*\.?"
_DAYS = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        r"(?P<year>\d{4}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)[日일]?",
        r"^(?:D:)?(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?=$|\D|\d{6})",  # "D:" is how PDF starts a date.
        r"\b(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",  # With slashes, the order can't be known.
        rf"\b(?P<day>\d\d?)(?:st|nd|rd|th|\.)? {_MONTH},? (?P<year>\d{{4}})",
        rf"\b{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
    )
]
_ZONED_TIME = re.compile(
    r"[T ]?(?P<hour>\d\d):?(?P<minute>\d\d)(?::?(?P<second>\d\d)(?:\.\d+)?)? ?"
    r"(?:(?P<sign>[-+])(?P<hours>\d\d)[:']?(?P<minutes>\d\d)?|Z|(?:UTC|GMT)$)",
    re.ASCII,
)


def iso_date(text: str) -> str | None:
    """A time in UTC, or the day alone if the text gives no time with a zone. None if it holds no date."""
    text = " ".join(text[:MAX_LENGTH].split())
    found = next(filter(None, (pattern.search(text) for pattern in _DAYS)), None)
    if not found or int(found["year"]) not in PLAUSIBLE_YEARS:
        return None
    month = int(found["month"]) if found["month"].isdigit() else MONTHS.index(found["month"].lower()) + 1
    try:
        day = date(int(found["year"]), month, int(found["day"]))
        time = _ZONED_TIME.match(text, found.end())
        return _in_utc(day, time) if time else day.isoformat()
    except ValueError:
        return None


def _in_utc(day: date, time: re.Match[str]) -> str:
    hour, minute, second, hours, minutes = (
        int(time[part] or 0) for part in ("hour", "minute", "second", "hours", "minutes")
    )
    offset = timedelta(hours=hours, minutes=minutes)
    zone = timezone(-offset if time["sign"] == "-" else offset)
    return iso_time(datetime(day.year, day.month, day.day, hour, minute, second, tzinfo=zone))


def iso_time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
