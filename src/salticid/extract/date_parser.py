"""Parses dates and times: as programs write them, or absolute or relative in the page's language."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from salticid.extract.date_words import CACHED_VOCABULARIES, DAY, WORD_END, WORD_START, Vocabulary, folded

PLAUSIBLE_YEARS = range(1900, 2200)  # Systems write year 1 for "unknown".
ONLINE_YEARS = range(1979, PLAUSIBLE_YEARS.stop)  # Since Usenet.
CLOCK_REACH = 16  # The most characters between a day and its time: " at ", ", Tuesday, ", " um ".
ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3, "jst": 9}
ZONE_HOURS |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}

_EPOCH = re.compile(r"(1\d{9}|[3-9]\d{8})(?:\d{3}|\.\d+)?", re.ASCII)
_ISO = re.compile(
    r"(?:D:)?(?P<year>\d{4})(?P<mark>[-/]?)(?P<month>\d\d)(?P=mark)(?P<day>\d\d)"  # "D:" is how PDF starts a date.
    r"(?:[T ]?(?P<hour>[01]\d|2[0-3]):?(?P<minute>[0-5]\d)(?::?(?P<second>[0-5]\d)(?:\.\d+)?)? ?"
    r"(?P<zone>(?P<sign>[-+])(?P<hours>[01]\d)[:']?(?P<minutes>[0-5]\d)?|Z(?:00'?00)?|(?:UTC|GMT)$)?|$|(?=T))(?!\d)",
    re.ASCII,
)
_DIGIT = re.compile(r"\d")
_ORDINAL = r"(?:st|nd|rd|th|er|\.|º|o)?"
_YEAR = r"(?:(?P<year>(?:19|20)\d\d|\d{4}(?<![0-9]))|['’](?P<short>\d\d))(?!\d)"
_ZONE = rf"(?: ?\(?(?P<zone>{'|'.join(ZONE_HOURS)})\b)?(?: ?(?P<sign>[-+])(?P<hours>[01]\d):?(?P<minutes>[034][05])\b)?"


class Moment(NamedTuple):
    at: datetime
    has_clock: bool
    is_relative: bool = False  # It was counted back from the time of the fetch.
    has_zone: bool = False
    has_year: bool = True
    day_first: bool | None = None  # What it proves about the site's order of day and month.
    rest: str = ""  # The folded text around it, with NUL in its own place.

    @property
    def is_exact(self) -> bool:
        return self.has_clock and not self.is_relative

    @property
    def iso(self) -> str:
        return iso_time(self.at) if self.has_clock else self.at.date().isoformat()


class _Day(NamedTuple):
    start: int
    end: int
    day: date
    is_named: bool = False  # As "yesterday" is.
    has_year: bool = False
    day_first: bool | None = None


def iso_time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


def parse_iso(text: str) -> Moment | None:
    """The time at the start of a text, in ISO 8601 or PDF's form of it. This needs no language's words."""
    if not (match := _ISO.match(text)) or int(match["year"]) not in PLAUSIBLE_YEARS:
        return None
    try:
        day = datetime(int(match["year"]), int(match["month"]), int(match["day"]), tzinfo=UTC)
    except ValueError:
        return None
    if not match["zone"]:  # What follows may be "pm" or a zone's name, which `Calendar.read` knows.
        return Moment(day, has_clock=False)
    clock = timedelta(hours=int(match["hour"]), minutes=int(match["minute"]), seconds=int(match["second"] or 0))
    return Moment(day + clock - _offset(match), has_clock=True, has_zone=True)


def _offset(match: re.Match[str]) -> timedelta:
    offset = timedelta(hours=int(match["hours"] or 0), minutes=int(match["minutes"] or 0))
    return -offset if match["sign"] == "-" else offset


class Calendar:
    """Parses dates and times, relative to the time of the fetch. One with no zone is taken to be in UTC."""

    def __init__(
        self, words: Vocabulary, fetched_at: float, day_first: bool | None = None, years: range = ONLINE_YEARS
    ) -> None:
        self._words, self._years = words, years
        self._clock, self._days = _patterns(words)
        self._now = datetime.fromtimestamp(fetched_at, UTC)
        self.day_first = words.day_first if day_first is None else day_first

    def stamp(self, value: str) -> Moment | None:
        """The time in an attribute, which may be meant for a program."""
        if epoch := _EPOCH.fullmatch(value):
            return Moment(datetime.fromtimestamp(int(epoch[1]), UTC), has_clock=True, has_zone=True)
        if (exact := parse_iso(value.strip())) and exact.has_zone and exact.at.year in self._years:
            return exact
        return self.read(value)

    def is_clock(self, text: str) -> bool:
        return self._clock.fullmatch(folded(text)) is not None

    def read(self, text: str) -> Moment | None:
        """The first time in a text."""
        text = folded(text)
        clocks = list(self._clock.finditer(text))
        rest = self._clock.sub(lambda clock: "\0" * len(clock[0]), text) if clocks else text
        day = self._written_day(rest) if _DIGIT.search(rest) else None
        span = self._words.span.search(rest)
        if span and not (day and day.start < span.end() + CLOCK_REACH):
            return self._counted_back(span)
        if not (day := day or self._named_day(rest, bool(clocks))):
            return None
        near = (
            clock
            for clock in clocks
            if day.start - CLOCK_REACH <= clock.end() and clock.start() <= day.end + CLOCK_REACH
        )
        clock = next(near, None)
        at = datetime(day.day.year, day.day.month, day.day.day, tzinfo=UTC)
        around = f"{rest[: day.start]}\0{rest[day.end :]}"
        if not clock:
            return Moment(at, False, day.is_named, False, day.has_year, day.day_first, around)
        has_zone = bool(clock["zone"] or clock["sign"])
        return Moment(
            at + self._since_midnight(clock), True, day.is_named, has_zone, day.has_year, day.day_first, around
        )

    def _written_day(self, text: str) -> _Day | None:
        matches = sorted(filter(None, (pattern.search(text) for pattern in self._days)), key=_earliest_and_fullest)
        return next(filter(None, map(self._day, matches)), None)

    def _day(self, match: re.Match[str]) -> _Day | None:
        parts = match.groupdict()
        proof = None
        if "first" in parts:
            day, month = int(parts["first"]), int(parts["second"])
            if parts["mark"] != ".":
                proof = day > month if max(day, month) > 12 else None
                if not (self.day_first if proof is None else proof):
                    day, month = month, day
        else:
            day, month = int(parts["day"]), self._words.months.get(parts["month"]) or int(parts["month"])
        latest = (self._now + timedelta(days=1)).date()  # The site's zone may be ahead.
        if parts.get("year"):
            year = int(parts["year"])
        elif parts.get("short"):
            year = latest.year - (latest.year - int(parts["short"])) % 100
        else:
            year = latest.year - ((month, day) > (latest.month, latest.day))
        has_year = bool(parts.get("year") or parts.get("short"))
        if year not in self._years:
            return None
        try:
            return _Day(match.start(), match.end(), date(year, month, day), False, has_year, proof)
        except ValueError:
            return None

    def _named_day(self, text: str, has_clock: bool) -> _Day | None:
        """The day for a word such as "today" or "Friday". Being common, these count only by a time or alone."""
        name = self._words.named_day.search(text)
        if not name or not (has_clock or name[0] == text):
            return None
        back = self._words.days_ago.get(name[0])
        if back is None:
            back = (self._now.weekday() - self._words.weekdays[name[0]]) % 7 or 7
        return _Day(name.start(), name.end(), (self._now - timedelta(days=back)).date(), is_named=True)

    def _counted_back(self, span: re.Match[str]) -> Moment | None:
        group = span.lastindex or 1
        unit = self._words.spans[self._words.span_forms[group - 1]]
        at = self._now - timedelta(seconds=unit * (float(span[group]) if span[group][:1].isdecimal() else 1))
        around = f"{span.string[: span.start()]}\0{span.string[span.end() :]}"
        return Moment(at, has_clock=unit < DAY, is_relative=True, rest=around) if at.year in self._years else None

    def _since_midnight(self, clock: re.Match[str]) -> timedelta:
        hour = 12 if clock["word"] == "noon" else int(clock["hour"] or clock["whole"] or 0)
        if period := clock["before"] or clock["after"]:
            hour = hour % 12 + self._words.periods[period] if hour <= 12 else hour
        offset = _offset(clock) if clock["sign"] else timedelta(hours=ZONE_HOURS.get(clock["zone"], 0))
        return timedelta(hours=hour, minutes=int(clock["minute"] or 0), seconds=int(clock["second"] or 0)) - offset


def _earliest_and_fullest(match: re.Match[str]) -> tuple[int, int]:
    """A sort key. Of two matches that overlap, the longer is right: "#3 March 4, 2024" is not the third of March."""
    return match.start() - 2 * len(match[0]), match.start()


@lru_cache(maxsize=CACHED_VOCABULARIES)
def _patterns(words: Vocabulary) -> tuple[re.Pattern[str], list[re.Pattern[str]]]:
    period, name = words.period, f"(?P<month>{words.month}){WORD_END}\\.?"
    month = WORD_START + name
    leading = "|".join(re.escape(word) for word in words.periods if not word.isascii()) or "(?!)"
    # 14.05 is a time only where it can't be a number or a day: after a year, or beside a word such as "o'clock".
    hour = r"(?:(?P<dotted>(?<=\d{4} )|(?<=\d{4}, )|(?<=kl[.o] ))|)(?P<hour>2[0-3]|[01]?\d)"
    mark = r"(?::|h| h |[时時시] ?|(?(dotted)\.|\.(?=\d\d(?: uhr| ?[ap]m\b))))"
    second = r"(?:[:.]|(?<=[分분]) ?)(?P<second>[0-5]\d|\d(?=[秒초]))(?:\.\d+|[秒초])?"
    minute = rf"(?P<minute>[0-5]\d|\d(?=[分분]))[分분]?(?:{second})?"
    clock = (
        rf"(?:(?P<before>{leading}) ?)?(?:(?<![\d:+])(?:{hour}{mark}{minute}(?!\.?\d)"
        r"|(?<![\w/.-])(?P<whole>1[0-2]|[1-9])(?= ?[ap]\.?m\b))|\b(?P<word>noon|midnight)\b)"
        rf"(?: ?(?P<after>{period}){WORD_END}\.?)?{_ZONE}"
    )
    between = r"[ ,\0]*"  # A time may stand before the year, as in "Mon Jan 8 09:30:00 2024".
    days = (
        r"(?<!\d)(?P<year>\d{4}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)",
        r"(?<![\d年])(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]",
        r"(?<![\w./-])(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year>\d{4})(?!\d)",
        r"(?<![\w./-])(?P<first>\d\d?(?=[-/])|\d\d)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<short>\d\d)(?![\w/-]|\.\d)",
        rf"(?<![\w#])(?P<day>\d\d?){_ORDINAL}[ /-]?(?:de |of |ב)?{name}(?:(?:{between}|[-/]| del? ){_YEAR})?",
        rf"(?<![\w#])(?P<day>\d\d?)[ /-]{month}[ /-](?P<short>\d\d)(?![\w:]| {words.month})",
        rf"{month}[ /-]?(?P<day>\d\d?){_ORDINAL}(?!\w)(?:(?:{between}|[-/]){_YEAR})?",
        rf"(?<!\w)(?P<year>\d{{4}})(?:\. | m\. |[ /-]){month}[ /-](?P<day>\d\d?)(?!\d)",
    )
    return re.compile(clock), [re.compile(day) for day in days]
