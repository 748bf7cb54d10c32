import csv
import gzip
import hashlib
import json
import zipfile
from xml.etree import ElementTree

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

import salticid
from salticid.export.markdown import relative_path
from salticid.web import urls
from tests.conftest import run
from tests.server import html, prose, tree

FORMULA = '=HYPERLINK("x"),"1"'
ESCAPES = ["/..%2F..%2Fescape", "/a", "/a.html", "/A", "/a.md/b", "/con", "/" + "long" * 100]


@pytest.fixture
def site(serve):
    routes = {path: html(path) for path in ESCAPES} | {"/copy": html("/a")}
    home = html(FORMULA, *routes, text="Line\u2028two <b class=price>9 €</b>") + "<a href=/x>@cmd \x0b&lt;</a>"
    return serve(routes | {"/": home})


@pytest.fixture
def folder(site, crawl):
    return crawl(site.url, per_host=1, select=["price=.price", "last=body > a::attr(href)"])


def test_json_lines_have_the_fields_of_the_contract(site, folder, out):
    rows = {
        table: list(map(json.loads, run("export", out, table).stdout.splitlines()))
        for table in ("pages", "links", "fetches")
    }
    contract = "url status fetched_at content_type depth title text markdown language digest duplicate_of score".split()
    home = rows["pages"][0]
    assert list(home)[:12] == contract and rows["pages"] == list(folder.pages())
    assert (home["title"], home["content_type"], home["price"], home["last"]) == (FORMULA, "text/html", "9 €", "/x")
    assert rows["links"][1] == {"source": site.url, "target": site.url + "a", "text": "/a"}
    assert [urls.target(row["url"]) for row in rows["fetches"]] == [entry.path for entry in site.log]
    assert list(rows["fetches"][0]) == ["url", "status", "fetched_at", "error", "bytes"]


def test_no_cell_of_a_csv_file_is_a_formula(folder, tmp_path):
    for table, field, expected in (("pages", "title", "'" + FORMULA), ("links", "text", "'@cmd <")):
        folder.export(tmp_path / "t.csv", table=table)
        with (tmp_path / "t.csv").open(newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        assert expected in [row[field] for row in rows]
        assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))]


def test_parquet(folder, tmp_path):
    folder.export(tmp_path / "p.parquet")
    rows = pyarrow.parquet.read_table(tmp_path / "p.parquet").to_pylist()
    assert [(row["url"], row["status"], row["text"]) for row in rows] == [
        (page.url, 200, page.text) for page in folder.pages()
    ]


def test_markdown_has_one_file_for_each_original_and_stays_in_its_folder(folder, tmp_path):
    folder.export(tmp_path / "deep" / "md")
    files = list(tmp_path.rglob("*.md"))
    assert len({str(file).lower() for file in files}) == len(ESCAPES) + 1
    assert all(file.is_relative_to(tmp_path / "deep" / "md") for file in files)
    (first,) = (file for file in files if file.name == "a.md")
    assert first.read_text().startswith('---\nurl: "http') and prose("/a") in first.read_text()

    folder.export(tmp_path / "llms-full.txt")
    text = (tmp_path / "llms-full.txt").read_text()
    assert text.count("\nSource: ") == len(files) and text.count(prose("/a")) == 1


@given(st.lists(st.sampled_from(["/", "%2F", "%5C", "..", "%2e", "%00", "?", "C:", "é" * 90, ".md", "nul", "a", " "])))
def test_any_url_gives_a_safe_path(pieces):
    parts = relative_path(urls.resolve("http://a.example:1/" + "".join(pieces))).split("/")
    assert parts[0] == "a.example_1" and not any(part.endswith(".md") for part in parts[:-1])
    assert all(part.strip(".") and len(part.encode()) < 200 and not set(part) & set("\\:\0?") for part in parts)


def test_graphml(folder, tmp_path):
    folder.export(tmp_path / "g.graphml")
    root = ElementTree.parse(tmp_path / "g.graphml").getroot()
    edges = [(edge.get("source"), edge.get("target"), edge[0].text) for edge in root.iterfind(".//{*}edge")]
    assert edges == [tuple(link.values()) for link in folder.links()]
    assert {node.get("id") for node in root.iterfind(".//{*}node")} == {url for edge in edges for url in edge[:2]}


def test_a_wacz_has_true_hashes_and_a_sorted_index_that_points_at_its_records(site, folder, tmp_path):
    folder.export(tmp_path / "a.wacz")
    with zipfile.ZipFile(tmp_path / "a.wacz") as package:
        assert {entry.compress_type for entry in package.infolist()} == {zipfile.ZIP_STORED}
        files = {name: package.read(name) for name in package.namelist()}
    listed = [*json.loads(files["datapackage.json"])["resources"], json.loads(files["datapackage-digest.json"])]
    assert len(listed) == len(files) - 1
    assert all(entry["hash"] == "sha256:" + hashlib.sha256(files[entry["path"]]).hexdigest() for entry in listed)
    lines = files["indexes/index.cdxj"].splitlines()
    assert (
        lines == sorted(lines)
        and len(lines) == len(site.log)
        and lines[0].startswith(b"1,0,0,127:%d)/ 20" % site.server_port)
    )
    for entry in (json.loads(line.split(b" ", 2)[2]) for line in lines):
        member = files["archive/" + entry["filename"]][entry["offset"] :][: entry["length"]]
        assert f"WARC-Target-URI: {entry['url']}\r\n".encode() in gzip.decompress(member)
    assert len(files["pages/pages.jsonl"].splitlines()) == folder.status().pages + 1


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("a.xlsx", {}, "implies no format"),
        ("a.wacz", {"table": "links"}, "holds pages"),
        ("a.csv", {"table": "page"}, "no table page"),
        ("crawl/crawl.toml", {"format": "csv"}, "belongs to the crawl"),
        ("a.csv", {"as_of": "last week"}, "expected a time"),
    ],
)
def test_wrong_exports_are_refused(folder, tmp_path, name, options, said):
    with pytest.raises(salticid.UsageError, match=said):
        folder.export(tmp_path / name, **options)


def test_what_a_site_repeats_is_dropped_also_by_other_processes(serve, crawl):
    promotion = "Subscribe to our newsletter for weekly offers and news from the whole team."
    pages = tree(300)
    site = serve(
        otherwise=lambda request: (page := pages(request)) and page.replace("</main>", f"<p>{promotion}</p></main>")
    )
    found = list(crawl(site.url).pages())
    assert len(found) == 300
    assert all(prose(page.title) in page.text and promotion not in page.text for page in found)
