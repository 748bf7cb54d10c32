"""Whether two texts differ only in how they tell the time: a clock, today's date, or "3 hours ago" an hour later.

A time can be content, as opening hours are. So it is passed over only where it agrees with the time of the fetch.
"""

import re
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from salticid.extract.date_parser import Calendar
from salticid.extract.date_words import CACHED_VOCABULARIES, DAY, UNITS, Vocabulary, folded, vocabulary_of

_CLOCK = re.compile(r"(?<![\d:])(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d{1,9})?)?(?: ?[ap]\.?m\b)?(?![\d:])")
_STAMP = (
    r"(?<!\d)(?:(20\d\d)[01]\d([0-3]\d)t?(\d\d)(\d\d)(\d\d)|[12]\d{9}(?:\d{3}|\.\d+)?)(?!\d)"  # Digits, or Unix time.
)
_WORD, _DAY = r"[^\W\d]{2,12}\.?", r"\d\d?(?:st|nd|rd|th|er|\.)?"
_DATE = (
    r"(?<!\d)(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{4}"
    rf"|{_DAY} (?:de )?{_WORD},? (?:de )?\d{{4}})|\b{_WORD} {_DAY},? \d{{4}}"
)
_WEEKDAY = re.compile(rf"\b{_WORD},? $")
_ZONE_STEP, _HALF_DAY = 900, 43200  # Every time zone is a multiple of the first.
_SLACK = 3  # Seconds between making a page and dating the response.


class Dated(NamedTuple):
    text: str
    at: float  # When it was served.


def tell_same_time(old: Dated, new: Dated, language: str | None = None) -> bool:
    words = vocabulary_of(*filter(None, [language]))
    (old_rest, old_times), (new_rest, new_times) = (_split(one, words) for one in (old, new))
    pairs = zip(old_times, new_times, strict=False)
    is_same = old_rest == new_rest and all(one.text == other.text or _agree(one, other, words) for one, other in pairs)
    return is_same and [one.text for one in old_times] != [one.text for one in new_times]


def without_clock(text: str, at: float) -> str:
    """The text without any clock that shows the time `at`."""
    return _CLOCK.sub(lambda clock: "" if _zone(Dated(clock[0], at)) is not None else clock[0], text)


def _split(dated: Dated, words: Vocabulary) -> tuple[list[str], list[Dated]]:
    """The times in a text, and what stands between them."""
    text, rest, times, end = folded(dated.text), [], [], 0
    for match in _times(words).finditer(text):
        before = text[end : match.start()]
        has_weekday = re.fullmatch(_DATE, match[0]) and _is_today(Dated(match[0], dated.at))
        rest.append(_WEEKDAY.sub("", before) if has_weekday else before)
        times.append(Dated(match[0], dated.at))
        end = match.end()
    return [*rest, text[end:]], times


@lru_cache(maxsize=CACHED_VOCABULARIES)
def _times(words: Vocabulary) -> re.Pattern[str]:
    named = "|".join(map(re.escape, sorted(words.days_ago, key=len, reverse=True)))
    return re.compile("|".join([_DATE, _CLOCK.pattern, _STAMP, words.span.pattern, rf"\b(?:{named})\b"]))


def _agree(old: Dated, new: Dated, words: Vocabulary) -> bool:
    if _CLOCK.fullmatch(old.text):
        return _zone(old) is not None and _zone(old) == _zone(new)
    if re.fullmatch(_STAMP, old.text):
        return _is_now(old) and _is_now(new)
    if re.fullmatch(_DATE, old.text):
        return old.at // _HALF_DAY != new.at // _HALF_DAY and _is_today(old) and _is_today(new)
    # What is left is counted back from the fetch, or has just stopped being so.
    first, second = (Calendar(words, at).read(text) for text, at in (old, new))
    if not (first and second and first.is_relative):
        return False
    ages = old.at - first.at.timestamp(), new.at - second.at.timestamp()
    unit = max((unit for unit in UNITS.values() if unit <= max(ages) + _SLACK), default=1)
    unit = max(unit, DAY) if not (first.has_clock and second.has_clock) else unit
    could_turn = unit < UNITS["month"] or new.at - old.at > DAY  # In prose, "5 years ago" may be corrected to 6.
    is_older = ages[1] >= ages[0] or not first.has_clock
    return could_turn and is_older and abs((first.at - second.at).total_seconds()) <= unit + _SLACK


def _zone(clock: Dated) -> int | None:
    """The offset from UTC, within half a day, at which a clock shows the time of the fetch. None if there is none."""
    if not (match := _CLOCK.fullmatch(clock.text)):
        return None
    shown = int(match[1]) * 3600 + int(match[2]) * 60 + int(match[3] or 0)
    steps, late = divmod(clock.at + _SLACK - shown, _ZONE_STEP)
    return int(steps * _ZONE_STEP) % _HALF_DAY if late <= 2 * _SLACK + (1 if match[3] else 60) else None


def _is_now(stamp: Dated) -> bool:
    if not (match := re.fullmatch(_STAMP, stamp.text)):
        return False
    if not match[1]:
        return abs(int(stamp.text[:10]) - stamp.at) <= _SLACK
    date, clock = (Dated(":".join(parts), stamp.at) for parts in (match.group(1, 2), match.group(3, 4, 5)))
    return _is_today(date) and _zone(clock) is not None


def _is_today(date: Dated) -> bool:
    """In some time zone."""
    numbers = set(map(int, re.findall(r"\d+", date.text)))
    days = (datetime.fromtimestamp(date.at + shift, UTC) for shift in (-_HALF_DAY, 0, _HALF_DAY))
    return any({day.year, day.day} <= numbers <= {day.year, day.month, day.day} for day in days)
