import csv
import json
from xml.etree import ElementTree

import pytest

from tests.commands import invoke
from tests.search.folders import HOME, load, page, record


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    site = load(
        tmp_path_factory.mktemp("commands") / "crawl",
        record("/a", page("Metro \x1b[2J", "metro hello --force", {"/b": "next"}), "2020-01-15"),
        record("/b", page("B", "metro tram"), "2020-04-01"),
    )
    site.search("metro")
    return site.path


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_hits_for_people(folder):
    result = invoke("search", folder, "metro", "-n", 1)
    assert result.stdout.splitlines()[:2] == ["Metro \ufffd[2J", f"  {HOME}/a  (2020-01-15)"]
    assert result.stderr == "Hits 1 to 1 of 2. For more, add --offset 1 or --limit 0.\n"


@pytest.mark.parametrize(
    ("arguments", "paths"),
    [(["metro", "-hello"], ["/b"]), (["--as-of=2020-03", "metro"], ["/a"]), (["--force"], ["/a"]), (['"'], [])],
)
def test_hits_as_json(folder, arguments, paths):
    result = invoke("search", folder, *arguments, "--json")
    assert (result.returncode, [hit["url"].removeprefix(HOME) for hit in lines(result)]) == (0, paths)
    assert all(list(hit)[:5] == ["url", "title", "snippet", "fetched_at", "score"] for hit in lines(result))


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(["metro", "--asof", "2020"], "--as-of"), (["metro", "--to"], "requires an argument"), ([], "what to search")],
)
def test_wrong_usage(folder, arguments, complaint):
    result = invoke("search", folder, *arguments)
    assert result.returncode == 2 and complaint in result.stderr


def test_a_trend_passes_over_no_option(folder, tmp_path):
    assert "no option --as-of" in invoke("trend", folder, "metro", "--as-of", "2020").stderr
    assert invoke("trend", folder, "metro", "--json", "-o", tmp_path / "trend.csv").returncode == 2


def test_the_worms_lines_for_a_query_after_a_rebuild(folder):
    result = invoke("search", folder, "--worm", "--rebuild", "tram")
    assert result.stdout == f"R {HOME}/b {HOME}/a next\nT {HOME}/b B\n"


def test_a_trend_in_each_format(folder, tmp_path):
    trend = "trend", folder, "metro", "=tram <b>", "--by", "month", "--from", "2020-03"
    assert [line.split()[:2] for line in invoke(*trend).stdout.splitlines()[1:]] == [["2020-03", "1"], ["2020-04", "2"]]
    table = list(csv.reader(invoke(*trend, "-f", "csv").stdout.splitlines()))
    assert table == [["period", "metro", "'=tram <b>"], ["2020-03", "1", "0"], ["2020-04", "2", "1"]]
    invoke(*trend, "-o", tmp_path / "trend.svg")
    chart = ElementTree.parse(tmp_path / "trend.svg")
    assert len(chart.findall("{*}polyline")) == 2
    assert chart.findall("{*}circle/{*}title")[-1].text == "=tram <b>, 2020-04: 1"


def test_the_library(folder, tmp_path):
    (tmp_path / "notes.txt").write_text("Trams run late.\r\n\r\nSo do buses.\r\n", encoding="utf-16")
    invoke("library", "add", folder, f"{HOME}/b", "--in", "City/Rail")
    invoke("library", folder, "add", "--title", "Notes", "--report-file", tmp_path / "notes.txt", "--author", "Ann")
    invoke("library", "move", folder, "Notes", "City")
    (hit,) = lines(invoke("library", "search", folder, "tram", "-hello", "--json"))
    assert (hit["path"], hit["report"]) == (["City"], "Trams run late.\n\nSo do buses.")
    assert invoke("library", "remove", folder, "City/Rail", "-r").stdout == "Removed 2 entries.\n"
    assert invoke("library", folder).stdout == "   1  City/\n   4    Notes  (report)  by Ann\n"
    assert "So do buses." in invoke("library", "export", folder).stdout
