"""Compares texts while ignoring volatile values: clocks, timings, counters, tokens and adverts.

A time or a date can be real content, as opening hours are. So a changed one is ignored only if it moved
in step with the time of fetching.
"""

import re
from datetime import UTC, datetime
from typing import NamedTuple

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATE = (
    rf"{_WEEKDAY}(?:\d{{4}}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{{4}}"
    rf"|{_DAY} [^\W\d]{{3,12}}\.?,? \d{{4}}|[^\W\d]{{3,12}}\.? {_DAY},? \d{{4}})"
)
_ON_DATE = rf"(?:{_DATE}(?:T|,? (?:at )?))?"
_TO_THE_SECOND = r"\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?(?: ?[ap]m\b)?"
_TO_THE_MINUTE = r"\d\d?:\d\d(?: ?[ap]m\b)?"
_AMOUNT = r"(?:\d{1,4}(?:[.,]\d{1,2})?|an?|one|a few)"
_AGO = (
    r"(?:about |over |almost |less than )?"
    rf"(?:{_AMOUNT} ?[^\W\d]{{1,12}},? ){{1,2}}(?:ago|назад|temu|geleden|fa|atrás)\b"
    r"|(?:vor|il y a|hace|há) (?:\d{1,4}|einer|einem|une?|una?|uma?) (?:se[ckg]|min|stu|tag|woc|mon|jah|heu|jou|sem|moi"
    r"|an|hor|d[ií]a|mes|año)\w{0,8}|just now|\d{1,4} ?(?:秒|分钟?|小时|時間|天|日|周|个月|ヶ月)前"
)
_COUNT = r"\d[\d,.]{0,14}k?"
_VISITS = (
    r"(?:page ?)?(?:views?|visitors?|visits?|hits?|reads?|aufrufe|besucher|zugriffe|vues|visit[ae]s|visualizzazioni"
    r"|visualizações|weergaven|odsłon\w?|odwiedzin|wyświetle\w{1,3}|просмотр\w{0,2})\b"
)
_COUNTER = (
    rf"{_COUNT} (?:{_VISITS}|(?:\w{{1,12}} )?online\b)|{_VISITS}(?: today| count| number| no\.)?:? ?#?{_COUNT}"
    rf"|(?:viewed|read|visited|accessed) {_COUNT} times?|{_COUNT} (?:\w{{1,12}} ){{1,2}}(?:viewing|browsing)\b"
    rf"|(?:阅读|浏览|点击|閲覧|조회)[量数次수]{{0,2}}[:：]? ?{_COUNT}"
)
_IBAN = r"(?-i:[A-Z]{2}\d\d(?:[A-Z]{4})?\d{10,30}\b)"
_TOKEN = (
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    rf"|(?!{_IBAN})(?=[a-z]{{0,64}}+\d)(?=\d{{0,64}}+[a-z])[a-z0-9]{{16,}}+"
    r"|1\d{9}(?:\d{3})?(?:\.\d+)?\b"
    r"|(?:token|nonce|csrf|session|request|trace|ray)(?:[ _-]?id)?[ :=#]{1,3}"
    r"(?:(?=[a-z_-]{0,64}+\d)[\w-]{6,}+|[\w-]{20,}+|[a-f]{8,}+\b)"
)
# Only after a timing: elsewhere, "100 queries" or "Memory: 512 MB" is content.
_QUERY_STATS = r"\d{1,4} (?:(?:sql|db|database) )?queries\b|queries: \d{1,4}|memory(?: usage)?: [\d.]{1,9} ?[km]i?b\b"
_TIMING = (
    r"(?:in|took|time:?) (?:(?:about|approx\.?|approximately|around|just|only) )?[(~]?"
    r"(?:\d{1,6}\.\d{1,12} ?(?:ms|s|secs?|seconds)|\d{1,6} ?(?:ms|milliseconds))\b"
    rf"(?:\D{{0,16}}?(?:{_QUERY_STATS})){{0,2}}"
)
_NOW = (
    r"(?:generated|rendered|served|(?:current|server|local) time|time is(?: now)?|it is now|now:|today is)"
    rf"(?: at| on| is)?:? (?:{_ON_DATE}(?:{_TO_THE_SECOND}|{_TO_THE_MINUTE})|{_DATE})"
)
_VALUE = re.compile(
    rf"(?<![a-z0-9])(?:{_NOW}|{_ON_DATE}{_TO_THE_SECOND}|(?P<minute>{_ON_DATE}{_TO_THE_MINUTE})|(?P<day>{_DATE})"
    rf"|{_AGO}|{_COUNTER}|{_TIMING}|{_TOKEN})",
    re.IGNORECASE,
)
_ADVERT = re.compile(
    r"^[#*_> ]{0,9}(?:advertisement|advert|ad|sponsored|anzeige|werbung|publicité|publicidad|реклама|广告|広告)"
    r"(?:[*_]{0,2}(?:\n\n?.*|[:|] .*| [-–—] .*)|(?<=sponsored) by .*)$\n*",
    re.IGNORECASE | re.MULTILINE,
)
_CLOCK = re.compile(r"(\d\d?):(\d\d)")
_CLOCK_TOLERANCE = 180  # Seconds.
_HALF_DAY = 43200


class Dated(NamedTuple):
    text: str
    at: float  # When it was fetched.


def is_same(old: Dated, new: Dated) -> bool:
    """Whether two texts differ only by what is volatile."""
    before, after = (_ADVERT.sub("", one.text).strip().splitlines() for one in (old, new))
    return len(before) == len(after) and all(
        one == other or _is_same_line(Dated(one, old.at), Dated(other, new.at))
        for one, other in zip(before, after, strict=True)
    )


def has_same_lines(old: Dated, new: Dated) -> bool:
    """Like `is_same`, but ignores the order of the lines and how often each occurs."""
    before, after = set(old.text.splitlines()), set(new.text.splitlines())
    gone = {masked(line): line for line in sorted(before - after)}
    return set(map(masked, before)) == set(map(masked, after)) and all(
        _is_same_line(Dated(gone.get(masked(line), line), old.at), Dated(line, new.at)) for line in after - before
    )


def masked(line: str) -> str:
    """The line with NUL in place of each value that may be volatile."""
    return _VALUE.sub("\0", line)


def _is_same_line(old: Dated, new: Dated) -> bool:
    if masked(old.text) != masked(new.text):
        return False
    pairs = zip(_VALUE.finditer(old.text), _VALUE.finditer(new.text), strict=False)
    return all(one[0] == other[0] or _is_volatile(one, old.at, other, new.at) for one, other in pairs)


def _is_volatile(old: re.Match[str], old_at: float, new: re.Match[str], new_at: float) -> bool:
    if old.lastgroup != new.lastgroup:
        return False
    if old.lastgroup == "minute":
        drift = (_seconds(new[0]) - _seconds(old[0]) - (new_at - old_at)) % _HALF_DAY
        is_in_step = min(drift, _HALF_DAY - drift) <= _CLOCK_TOLERANCE
        return is_in_step and _is_fetch_day(old[0], old_at) and _is_fetch_day(new[0], new_at)
    return old.lastgroup != "day" or (_is_fetch_day(old[0], old_at) and _is_fetch_day(new[0], new_at))


def _seconds(clock: str) -> int:
    hours, minutes = _CLOCK.findall(clock)[0]
    return int(hours) * 3600 + int(minutes) * 60


def _is_fetch_day(value: str, at: float) -> bool:
    """Whether the date in `value` is the day of `at` in some time zone. True if it has no date."""
    numbers = set(map(int, re.findall(r"\d+", _CLOCK.sub("", value))))
    days = (datetime.fromtimestamp(at + shift, UTC) for shift in (-_HALF_DAY, _HALF_DAY))
    return not numbers or any({day.year, day.day} <= numbers <= {day.year, day.month, day.day} for day in days)
