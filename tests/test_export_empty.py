"""An export with nothing in it says why."""

import logging

import pytest

import salticid
from salticid import features
from salticid.reports.rows import Selection
from tests.commands import invoke
from tests.search.folders import load, record
from tests.server import html


def every_export():
    exporter = features.exporter()
    for table in features.tables():
        for format in exporter.names:
            try:
                exporter.choose(table, format, Selection())
            except salticid.UsageError:
                continue
            yield table, format


def said(out, table, format, *options):
    result = invoke("export", out, table, "-f", format, "-o", out.with_name(f"{table}-{format}"), *options)
    assert result.returncode == 0
    return result.stderr


def test_before_the_crawl_every_table_in_every_format_says_when_it_began(out):
    load(out, record("/", html("Home", "/a"), "2020-05-01"))
    for table, format in every_export():
        text = said(out, table, format, "--as-of", "2019")
        assert text.startswith("There are no ") and "first request was made at 2020-05-01" in text, (table, format)


def test_each_table_that_a_plain_crawl_leaves_empty_has_its_reason(out):
    load(out, record("/", html("Home")))
    for table, format in every_export():
        first = said(out, table, format).splitlines()[0]
        if table in ("pages", "fetches", "chunks", "annotations"):
            assert first.startswith("Wrote"), (table, format)
        else:
            assert first.startswith("There are no ") and first.partition("to export. ")[2], (table, format)
    assert "`salticid explore`. For a copy of the pages, use the format offline." in said(out, "states", "html")
    assert not list(out.with_name("states-html").iterdir())


@pytest.mark.parametrize(
    ("records", "table", "format", "reason"),
    [
        ([record("/", "", status=404)], "pages", "wacz", "No page has been stored"),
        ([record("/", "<p>")], "pages", "markdown", "Pages left out: 1 without text"),
        ([record("/", html("A")), record("/", html("A"), "2021")], "changes", "csv", "fetched again was as before"),
        ([record("/", html("A", "/b", head="<meta name=robots content=nofollow>"))], "links", "tol", "links to follow"),
    ],
)
def test_the_reason_is_the_one_that_applies(out, records, table, format, reason):
    load(out, *records)
    assert reason in (text := said(out, table, format)) and "Wrote" not in text


def test_python_logs_the_reason(out, tmp_path, caplog):
    with caplog.at_level(logging.INFO, "salticid"):
        load(out, record("/", html("Home"))).export(tmp_path / "posts.csv", table="posts")
    assert "There are no posts to export" in caplog.text
