import subprocess
import sys
from datetime import date

import pytest
from babel.dates import format_date

from benchmarks import dates as benchmark
from salticid.extract.dates import iso_date
from salticid.extract.extract import from_html
from tests.extract.pages import URL, extract, prose
from tests.shared import shared

TEXT = prose("spiders", 8)
LANGUAGES = "en de fr es it pt nl pl cs ru uk tr sv da fi hu ro el id vi ja zh ko he ar".split()


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_byline_in_the_pages_language(language):
    written = format_date(date(2025, 3, 4), "long", locale=language)
    assert from_html(f"<html lang={language}><h1>Spiders</h1><p>{written}</p>{TEXT}", URL).date == "2025-03-04"


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("4 février 2025", None, "2025-02-04"),
        ("4 de março de 2025", "en-US", "2025-03-04"),
        ("03/04/2025", "fr", "2025-04-03"),
        ("03/04/2025", "en-US", None),
        ("10/31/2024", None, "2024-10-31"),
        ("March 4, 1965", None, "1965-03-04"),
        ("Nov 25, 2025 5:00 am PST", None, "2025-11-25T13:00:00Z"),
        ("D:20260304100000Z00'00'", None, "2026-03-04T10:00:00Z"),
        ("D:20260304", None, "2026-03-04"),
        ("2026-3-4", None, "2026-03-04"),
        ("3 days ago, at 10:30", None, None),
        ("March 4, 10:30", None, None),
        ("March 2025", None, None),
    ],
)
def test_only_whole_dates_are_read(text, language, expected):
    assert iso_date(text, language) == expected


@pytest.mark.parametrize(
    "body",
    [
        f"<h1>Spiders</h1><div>Ann Lee | Senior writer | March 4, 2025 | 5 min read</div>{TEXT}",
        f"<span>Mar <!-- -->4<!-- -->, 2025</span><h1>Spiders</h1>{TEXT}",
        f"<h1>Spiders</h1><p><b>Updated</b> <i>May 9, 2025</i></p><p>Published 4 March 2025</p>{TEXT}",
        f"<h1>Spiders</h1><p>Last updated: 4 March 2025</p>{TEXT}",
        f"<h1>Spiders</h1>{TEXT}<p class=post-date>4 March 2025</p>",
        f"<link rel=canonical href=/2025/03/04/spiders/><h1>Spiders</h1>{TEXT}",
        f"<meta name=parsely-pub-date content=2025-03-04><h1>Spiders</h1><p>9 May 2025</p>{TEXT}",
    ],
)
def test_where_the_date_is_found(body):
    assert extract(body).date == "2025-03-04"


@pytest.mark.parametrize(
    "body",
    [
        f"<h1>Spiders</h1><p>The species was first seen on 4 March 2025 in a garden.</p>{TEXT}",
        f"<h1>Spiders</h1>{TEXT}<footer>Built on 4 March 2025</footer>",
        f"<main><h1>Spiders</h1>{TEXT}<div class=comment><time datetime=2025-03-04></time>Nice</div></main>",
        "<main><h1>News</h1><article><h2><a href=/a>Spiders</a></h2><time>4 March 2025</time></article></main>",
        "<link rel=canonical href=/2025/03/04/><h1>Archive</h1>",
    ],
)
def test_dates_of_other_things_are_not_the_pages(body):
    assert extract(body).date is None


def test_locale_data_is_loaded_only_for_a_date_in_words():
    code = f"""if True:
        import sys
        from salticid.extract.extract import from_html
        from_html("<h1>Version 3.11.2</h1>{TEXT}", "{URL}")
        assert from_html("<meta name=date content=2025-03-04T10:00:00Z>", "{URL}").date
        assert "babel" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_floor_on_real_pages():
    found = benchmark.score([(one, benchmark.date_of(one)) for one in benchmark.samples(shared("data/extract-wcxb"))])
    assert found.right >= 0.75 * found.labelled
    assert found.extra <= 0.25 * found.unlabelled
