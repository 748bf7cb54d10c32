"""Values as people write them: counts, shares, durations, sizes and times. A wrong one raises ValueError."""

import math
import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any, TypeVar

from salticid.errors import UsageError
from salticid.spelling import Opt

T = TypeVar("T")

_SECONDS = {"ms": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 604800}
_SECONDS |= {"mo": 2629800, "y": 31557600}
_SPAN = re.compile(rf"(\d+\.?\d*|\.\d+)\s*({'|'.join(sorted(_SECONDS, key=len, reverse=True))})\s*")
_ROUNDING = 6e-7  # Times are printed to the microsecond, and one that is typed back must mean the same.
_MONTHS = "january february march april may june july august september october november december".split()
_DAY = r"(?P<{}>\d\d?)(?:st|nd|rd|th)?"
_WRITTEN = re.compile(
    rf"(?:{_DAY.format('before')} )?(?P<month>[a-z]{{3,}})\.? (?:{_DAY.format('after')} )?(?P<year>\d{{4}})"
    r"(?: (?:at )?(?P<clock>\d\d?:\d\d(?::\d\d)?))?(?: utc)?"
)
_SIZE = re.compile(r"(\d+\.?\d*)\s*(?:([kmgt])(i?))?b?(?:/s)?")


def read(name: str, value: object, parse: Callable[[Any], T]) -> T | None:
    """The value of an option that may be left out. Here a wrong one is the user's error."""
    try:
        return None if value is None else parse(value)
    except ValueError as error:
        raise UsageError(f"{Opt(name, value, as_given=True)}: {error}.") from None


def count(value: object, least: int = 0) -> int:
    text = re.sub(r"[,_](?=\d{3}(?!\d))", "", str(value).strip())
    if not re.fullmatch(r"[0-9]{1,18}", text) or int(text) < least:
        raise ValueError(f"expected a whole number, {least} or more")
    return int(text)


def share(value: object) -> float:
    text = str(value).strip()
    with suppress(ValueError):
        if 0 <= (rate := float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)) <= 1:
            return rate
    raise ValueError("expected a share from 0 to 1, such as 0.1 or 10%")


def duration(value: object) -> float:
    """Seconds, from `0.5`, `90s`, `1h30m` or a timedelta."""
    text = str(value.total_seconds() if isinstance(value, timedelta) else value).strip().lower()
    if text and not _SPAN.sub("", text):
        return sum(float(number) * _SECONDS[unit] for number, unit in _SPAN.findall(text))
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise ValueError("expected seconds, or a duration such as 90s, 10m or 2h")
    return seconds


def span(seconds: float) -> str:
    """Roughly, for a person to read."""
    unit = next((unit for unit in ("d", "h", "min") if seconds >= _SECONDS[unit]), "s")
    return f"{seconds / _SECONDS[unit]:.3g} {unit}"


def size(value: object) -> int:
    """Bytes, from `5000`, `500kB`, `2M` or `1GiB`."""
    match = _SIZE.fullmatch(str(value).strip().lower())
    if match:
        number, prefix, binary = match.groups()
        amount = int(float(number) * (1024 if binary else 1000) ** (" kmgt".index(prefix or " ")))
        if amount > 0:
            return amount
    raise ValueError("expected a size such as 500kB, 20MB or 1GiB")


def written_size(amount: int) -> str:
    """Exactly, in the largest unit that divides it."""
    factors = {"GiB": 1 << 30, "GB": 10**9, "MiB": 1 << 20, "MB": 10**6, "kB": 1000, "": 1}
    return next(f"{amount // factor}{unit}" for unit, factor in factors.items() if amount % factor == 0)


def end_of(value: object) -> float:
    """The last moment of `2026`, `2026-03`, `2026-03-14` or `14 Mar 2026`; an exact time; or `30d` before now."""
    return _period(value)[1]


def start_of(value: object) -> float:
    """The same, but the first moment of a year, a month or a day."""
    return _period(value)[0]


def as_of(value: object) -> float | None:
    return read("as_of", value, end_of)


def between(since: object, until: object) -> tuple[float | None, float | None]:
    """A range of time as a user gave it. Either end may be left out."""
    start, end = read("since", since, start_of), read("until", until, end_of)
    if start is not None and end is not None and start > end:
        raise UsageError(f"{Opt('since')} {since} is after {Opt('until')} {until}.")
    return start, end


def _period(value: object) -> tuple[float, float]:
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    if re.fullmatch(r"[\d.]+\s*m", text):
        raise ValueError("expected `mo` for months or `min` for minutes, since `m` could be either")
    try:
        if period := re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", text):
            return _calendar_period(*map(int, filter(None, period.groups())))
        if written := _WRITTEN.fullmatch(" ".join(text.lower().replace(",", " ").split())):
            return _written_period(**written.groupdict(""))
        moment = time.time() - duration(text) if _SPAN.fullmatch(text) else timestamp_of(datetime.fromisoformat(text))
        iso(moment)  # It must be a time that can be written.
        return moment - _ROUNDING, moment + _ROUNDING
    except (ValueError, OverflowError):
        raise ValueError("expected a time such as 2026-03, 14 Mar 2026, 2026-03-14T09:30Z or 30d") from None


def _calendar_period(year: int, month: int | None = None, day: int | None = None) -> tuple[float, float]:
    last = datetime(year, 12 if month is None else month, 1 if day is None else day, tzinfo=UTC)
    following = last + timedelta(1) if day else (last + timedelta(31)).replace(day=1)
    return last.replace(month=month or 1).timestamp(), following.timestamp() - 1e-6


def _written_period(before: str, month: str, after: str, year: str, clock: str) -> tuple[float, float]:
    """As the web page shows a time. It drops the fraction, so `09:30:15` is that whole second."""
    (number,) = (number for number, name in enumerate(_MONTHS, 1) if name.startswith(month))
    days = [int(day) for day in (before, after) if day]
    if len(days) > 1 or (clock and not days):
        raise ValueError
    if not clock:
        return _calendar_period(int(year), number, *days)
    hour, minute, *second = map(int, clock.split(":"))
    start = datetime(int(year), number, days[0], hour, minute, sum(second), tzinfo=UTC).timestamp()
    return start, start + (1 if second else 60) - 1e-6


def timestamp_of(moment: datetime) -> float:
    """A time with no zone is in UTC."""
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def iso(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp, UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")
