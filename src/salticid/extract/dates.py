"""Dates as pages write them, to ISO 8601. `date_parser` does the reading; this takes only what needs no guess."""

import re
from datetime import UTC, datetime

from salticid.extract.date_parser import PLAUSIBLE_YEARS, Calendar, Moment, parse_iso
from salticid.extract.date_words import Vocabulary, language_of_months, vocabulary_of
from salticid.extract.inline import collapsed

MAX_LENGTH = 160

# A stored page reads the same whenever it is read. As in POSIX, a year of two digits is 2068 at the latest.
_NOW = datetime(2068, 7, 1, tzinfo=UTC).timestamp()
_TWO_NUMBERS = re.compile(r"\d\D+\d")


def iso_date(text: str, language: str | None = None) -> str | None:
    """A time in UTC, or the day alone if the text gives no time with a zone. None if it holds no whole date."""
    moment = absolute(text, language)
    return moment and iso_of(moment)


def iso_of(moment: Moment) -> str:
    return moment.iso if moment.has_zone else moment.at.date().isoformat()


def absolute(text: str, language: str | None = None) -> Moment | None:
    """The first date that has a day, a month and a year. Locale data is loaded only if the text needs it."""
    text = collapsed(text)[:MAX_LENGTH]
    if moment := parse_iso(text):
        return moment
    if not _TWO_NUMBERS.search(text):
        return None
    words = _words(language)
    if not (moment := _whole(text, words, words.day_first)) and (other := language_of_months(text, words)):
        return _whole(text, vocabulary_of(other), True)
    # English has both orders, and sites declare "en-US" wherever they are.
    if moment and words is _words(None) and (swapped := _whole(text, words, True)) and swapped.at != moment.at:
        return None
    return moment


def tells_time(text: str, language: str | None = None) -> bool:
    """Whether a text has a date of any kind, also one such as "3 days ago" or "03/04/2026"."""
    return Calendar(_words(language), _NOW).read(text) is not None or absolute(text, language) is not None


def _words(language: str | None) -> Vocabulary:
    primary = re.split("[^a-z]", (language or "").strip().lower(), maxsplit=1)[0]
    return vocabulary_of(primary) if primary not in ("", "en") else vocabulary_of()


def _whole(text: str, words: Vocabulary, day_first: bool) -> Moment | None:
    moment = Calendar(words, _NOW, day_first, PLAUSIBLE_YEARS).read(text)
    return moment if moment and moment.has_year and not moment.is_relative else None
