from datetime import UTC, datetime

import pytest
from babel.dates import format_datetime, format_timedelta
from babel.localedata import locale_identifiers
from hypothesis import given
from hypothesis import strategies as st

from salticid.extract.date_parser import Calendar
from salticid.extract.date_words import vocabulary_of
from tests.forum.posts.forums import NOW

LANGUAGES = "en en-GB de fr es it pt nl pl cs ru uk tr sv da fi hu ro el id vi ja zh ko he ar".split()


def calendar(language="en", day_first=None):
    return Calendar(vocabulary_of(language), NOW, day_first)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "By dunlin42 on April 19, 2024, 3:45 a.m.", "2024-04-19T03:45:00Z"),
        ("en", "Sept. 3, 2024, noon", "2024-09-03T12:00:00Z"),
        ("en", "May 3, 2024, 12 a.m.", "2024-05-03T00:00:00Z"),
        ("en", "3:21pm On Mar 09, 2023", "2023-03-09T15:21:00Z"),
        ("en", "Mon Jan  8 09:30:00 CET 2024", "2024-01-08T08:30:00Z"),
        ("en", "Mon, 8 Jan 2024 09:30:00 -0500", "2024-01-08T14:30:00Z"),
        ("en", "#3 March 4th, 2024", "2024-03-04"),
        ("en", "Angel1997 January 6, 2025", "2025-01-06"),
        ("en", "19 Apr '24", "2024-04-19"),
        ("en", "19-Apr-98", "1998-04-19"),
        ("en", "Dec 24", "2024-12-24"),
        ("en", "Yesterday, 10:32 PM", "2025-06-14T22:32:00Z"),
        ("en", "Friday at 9:05 AM", "2025-06-13T09:05:00Z"),
        ("en", "an hour ago", "2025-06-15T11:00:00Z"),
        ("en", "5 mins ago", "2025-06-15T11:55:00Z"),
        ("en", "2.5 days ago", "2025-06-13"),
        ("en", "03/04/2024", "2024-03-04"),
        ("en", "13/04/2024", "2024-04-13"),
        ("en-GB", "03/04/2024", "2024-04-03"),
        ("de", "Heute, 08:15", "2025-06-15T08:15:00Z"),
        ("de", "vor einer Stunde", "2025-06-15T11:00:00Z"),
        ("de", "03.04.24, 08:15 Uhr", "2024-04-03T08:15:00Z"),
        ("fr", "le 1er août 2024 à 14h05", "2024-08-01T14:05:00Z"),
        ("ru", "Вчера, 23:10", "2025-06-14T23:10:00Z"),
        ("ru", "5 мая 2024 г.", "2024-05-05"),
        ("ja", "2024年3月4日 午後3:05", "2024-03-04T15:05:00Z"),
        ("zh", "发表于 3天前", "2025-06-12"),
        ("fi", "3.4.2024 klo 14.05", "2024-04-03T14:05:00Z"),
        ("xx-unknown", "4 March 2024", "2024-03-04"),
    ],
)
def test_times_as_forums_write_them(language, text, expected):
    assert calendar(language).read(text).iso == expected


@pytest.mark.parametrize(
    "text", ["version 3.11.12", "Joined: Feb 2019", "10:30", "31/02/2024", "I may go today", "192.168.10.12", ""]
)
def test_what_is_no_date(text):
    assert calendar().read(text) is None


@pytest.mark.parametrize("value", ["1704198734", "1704198734000", "2024-01-02T13:32:14+0100", "2024-01-02 12:32:14"])
def test_times_for_programs(value):
    assert calendar().stamp(value).iso == "2024-01-02T12:32:14Z"


def test_the_sites_order_of_day_and_month_overrules_the_languages():
    assert calendar("en", day_first=True).read("03/04/2024").iso == "2024-04-03"


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("style", ["medium", "long"])
def test_each_languages_own_formats(language, style):
    for month in range(1, 13):
        at = datetime(2024, month, 2 * month, 2 * month - 1, 7, 9, tzinfo=UTC)
        text = format_datetime(at, style, locale=language.replace("-", "_"))
        assert calendar(language).read(text).at == at, text


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_languages_relative_times(language):
    for seconds in (300, 3 * 3600, 5 * 86400):
        text = format_timedelta(-seconds, add_direction=True, locale=language.replace("-", "_"))
        assert calendar(language).read(text).at.timestamp() == NOW - seconds, text


def test_every_language_has_a_vocabulary():
    languages = [name for name in locale_identifiers() if "_" not in name]
    assert {calendar(language).read("2024-07-14 13:07").iso for language in languages} == {"2024-07-14T13:07:00Z"}


@given(st.text("0123456789 :/.-,'+apmMarch年月日ago٣²", max_size=30))
def test_any_text_is_a_plausible_time_or_none(text):
    moment = calendar().stamp(text)
    assert moment is None or 1978 <= moment.at.year <= 2200
