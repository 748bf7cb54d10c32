import json
import pickle
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from salticid.extract.dates import iso_date
from salticid.extract.extract import from_html, from_text
from tests.extract.pages import URL, extract

seeded = settings(derandomize=True, deadline=None, database=None)
SWAHILI = "Buibui hawa huwinda mchana na hawajengi utando wa kunasa mawindo yao, kwa sababu wana macho makubwa."
GERMAN = (
    "Die Springspinnen sind die größte Familie der Spinnen, und sie werden auf der ganzen Welt gefunden. Sie jagen "
    "nicht mit einem Netz, sondern sie schleichen sich an die Beute an, die sie mit den großen Augen sehen."
)


def json_ld(source):
    return f'<script type="application/ld+json">{source}</script>'


def test_declared_fields():
    graph = {
        "@graph": [
            {"@type": "Article", "author": [{"@id": "#a"}, "Bo"], "datePublished": "2026-03-01T01:30:00+02:00"},
            {"@id": "#a", "name": "Ann &amp; Co"},
        ]
    }
    document = extract(
        "<h1>Spiders - a guide</h1>",
        """<title> Spiders - a guide
           | Nature</title><link rel=Canonical href=../spiders><meta name=Description content=" All  about them">
        <meta property=og:image content=a.png><meta property=og:image content=b.png>"""
        + json_ld(json.dumps(graph)),
    )
    assert (document.title, document.headline) == ("Spiders - a guide | Nature", "Spiders - a guide")
    assert (document.author, document.date) == ("Ann & Co, Bo", "2026-02-28T23:30:00Z")
    assert (document.canonical, document.description) == ("https://site.example/spiders", "All about them")
    assert (document.json_ld, document.opengraph) == ([graph], {"image": "a.png"})
    assert pickle.loads(pickle.dumps(document)) == document


def test_fields_from_the_markup():
    document = extract("<article><p class=byline>By Ann Lee</p><time datetime=2026-03-04>Wednesday</time></article>")
    assert (document.author, document.date) == ("Ann Lee", "2026-03-04")


def test_unknown_fields_are_empty():
    assert from_html("", URL) == type(from_text(""))()


def test_the_title_falls_back():
    body = "<svg><title>Icon</title></svg><h2>Heading</h2>"
    assert extract(body, "<meta property=og:title content=Shared>").title == "Shared"
    assert extract(body, "<title> </title>").title == "Heading"


@pytest.mark.parametrize(
    ("title", "site", "heading", "headline"),
    [
        ("Index — The Very Long Manual", "", "", "Index"),
        ("Nature | Spiders", "Nature", "", "Spiders"),
        ("Nature | Spiders", "", "Spiders", "Spiders"),
        ("Spiders | Nature", "Nature", "Nature", "Spiders"),
        ("Spiders - a guide", "", "Spiders – a guide", "Spiders - a guide"),
        ("Well-known spiders", "", "", "Well-known spiders"),
    ],
)
def test_headline(title, site, heading, headline):
    head = f"<title>{title}</title><meta property=og:site_name content='{site}'>"
    assert extract(f"<h1>{heading}</h1>", head).headline == headline


@pytest.mark.parametrize(
    ("source", "items"),
    [
        ('{"name": ', []),
        ("null", []),
        ('//<![CDATA[\n{"name": "a\nb"};\n//]]>', [{"name": "a\nb"}]),
        (r'{"name": "\ud800 \ud83d\ude00"}', [{"name": "\ufffd 😀"}]),
        ('[{"author": {"name": 7}, "@id": [], "@type": {}}, 3]', [{"author": {"name": 7}, "@id": [], "@type": {}}]),
        pytest.param("[" * 100_000, [], id="unclosed"),
        pytest.param('{"@graph":' * 900 + "1" + "}" * 900, [], id="deep"),
    ],
)
def test_broken_json_ld(source, items):
    document = extract("<p>Text", json_ld(source))
    assert (document.json_ld, document.text) == (items, "Text")


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("2026-03-04T10:00:00.123Z", "2026-03-04T10:00:00Z"),
        ("2026-03-04 10:00", "2026-03-04"),
        ("Wed, 04 Mar 2026 10:00:00 GMT", "2026-03-04T10:00:00Z"),
        ("Posted on March 4th, 2026", "2026-03-04"),
        ("4.3.2026", "2026-03-04"),
        ("2026年3月4日", "2026-03-04"),
        ("D:20260304100000-05'30'", "2026-03-04T15:30:00Z"),
        ("03/04/2026", None),
        ("2026-02-30", None),
        ("0001-01-01T00:00:00Z", None),
    ],
)
def test_dates(text, date):
    assert iso_date(text) == date


@seeded
@given(st.datetimes(datetime(1950, 1, 1), datetime(2100, 1, 1)), st.integers(-720, 840))
def test_any_zoned_time_becomes_the_same_moment_in_utc(moment, minutes):
    moment = moment.replace(tzinfo=timezone(timedelta(minutes=minutes)))
    assert iso_date(moment.isoformat()) == f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (GERMAN, "de"),
        ("The spider looks at the prey before it leaps.", "en"),
        ("Les araignées sauteuses chassent le jour et ne tissent pas de toile.", "fr"),
        ("Las arañas saltadoras cazan de día y no tejen una tela para sus presas.", "es"),
        ("Павуки полюють удень і не плетуть тенет, але стрибають на здобич, що їх не бачить.", "uk"),
        ("ハエトリグモは網を張らずに獲物を捕らえる。", "ja"),
        ("跳蛛不结网，而是用 Python 捕食。", "zh"),
        ("깡충거미는 그물을 치지 않는다.", "ko"),
        (SWAHILI, "sw"),
        ("使用 SELECT 语句从 PostgreSQL 的数据表中查询数据，并且返回结果。", "zh"),
        ("12345 xyzzy", None),
    ],
)
def test_language_is_detected(text, language):
    assert from_text(text).language == language


@pytest.mark.parametrize(
    ("attribute", "header", "text", "language"),
    [
        ("PT_br", "fr", "Olá", "pt"),
        ("", "fr-CA, en", "Salut", "fr"),
        ("x-default", None, GERMAN, "de"),
        ("en", "en", GERMAN, "de"),
        ("en", None, "跳蛛是蜘蛛目中最大的一科。" * 5, "zh"),
        ("lb", None, GERMAN, "lb"),
        ("en", None, SWAHILI, "sw"),
        ("en", "de", GERMAN, "de"),
        ("en", None, "pg_dump pg_restore psql vacuumdb reindexdb createdb dropdb initdb pg_ctl pgbench", "en"),
    ],
)
def test_a_declared_language_is_believed_unless_the_text_contradicts_it(attribute, header, text, language):
    assert from_html(f"<html lang='{attribute}'><p>{text}", URL, header).language == language
