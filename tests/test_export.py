import csv
import gzip
import hashlib
import io
import json
import sqlite3
import zipfile
from contextlib import closing
from urllib.parse import unquote
from xml.etree import ElementTree

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

import salticid
from salticid import features
from salticid.explore import tables
from salticid.export import markdown, tabular
from salticid.export.paths import relative_path
from salticid.reports.rows import Row, Selection
from salticid.store.reader import Reader
from salticid.web import urls
from tests.commands import invoke
from tests.extract.pages import rendered
from tests.forum.posts.engines import ENGINES
from tests.forum.posts.forums import messages
from tests.search.folders import HOME, load, page, record
from tests.server import Site, html, prose

FORMULA = '=HYPERLINK("x"),"1"'
ESCAPES = ["/..%2F..%2Fescape", "/a", "/a.html", "/A", "/a.md/b", "/con", "/" + "long" * 100]


@pytest.fixture(scope="module")
def site():
    routes = {path: html(path) for path in ESCAPES} | {"/copy": html("/a")}
    home = html(FORMULA, *routes, text="Line\u2028two <b class=price>9 €</b>") + "<a href=/x>@cmd \x0b&lt;</a>"
    site = Site(routes | {"/": home})
    yield site
    site.stop()


@pytest.fixture(scope="module")
def folder(site, tmp_path_factory):
    select = ["price=.price", "last=body > a::attr(href)", "rank=h1"]
    return salticid.crawl(site.url, tmp_path_factory.mktemp("export") / "crawl", delay=0, per_host=1, select=select)


def test_json_lines_have_the_fields_of_the_contract(site, folder):
    rows = {
        table: list(map(json.loads, invoke("export", folder.path, table).stdout.splitlines()))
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


@pytest.mark.parametrize(
    ("cell", "is_defused"),
    [(number, False) for number in ("-5.20", "+3", "-.5", "-1,204.50", "-1 204,50 €", "-$5", "-12%", "-1.5e-3")]
    + [(formula, True) for formula in ("-2+3", "-1+cmd|' /C calc'!A0", "-A1", "-E1", "=5", "@5", "\t-5", "-5\n=1")],
)
def test_csv_keeps_signed_numbers_and_defuses_formulas(cell, is_defused):
    tabular.write_csv([{"value": cell}], ["value"], out := io.BytesIO())
    assert list(csv.reader(io.StringIO(out.getvalue().decode()))) == [["value"], ["'" * is_defused + cell]]


def test_parquet(folder, tmp_path):
    folder.export(tmp_path / "p.parquet")
    rows = pyarrow.parquet.read_table(tmp_path / "p.parquet").to_pylist()
    expected = [(page.url, 200, page.text, page.rank) for page in folder.pages()]  # `rank` is a number in `states`.
    assert [(row["url"], row["status"], row["text"], row["rank"]) for row in rows] == expected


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


def test_llms_txt_is_an_index_of_the_pages(out, tmp_path):
    def about(text):
        return f"<meta name=description content='{text}'>"

    opening = "Salticid is installed with one command, on any system."
    load(
        out,
        record("/docs/", page("Spider docs", extra=about("All about spiders.")), "2019"),
        record("/docs/guide/a(1)", page("Arrays [1]", extra=about("Lists of *things*"))),
        record("/docs/guide/install", page("Install", opening, extra=about("All about spiders."))),
        record("/docs/guide/copy", page("Install", opening, extra=about("All about spiders.")), "2021"),
    ).export(tmp_path / "llms.txt")
    body = rendered((tmp_path / "llms.txt").read_text())
    assert [(node.tag, node.text().strip()) for node in body.iter() if node.tag != "ul"] == [
        ("h1", "Spider docs"),
        ("blockquote", "All about spiders."),
        ("h2", "Pages"),
        ("h2", "guide"),
    ]
    assert [item.text() for item in body.css("li")][1:] == ["Arrays [1]: Lists of *things*", f"Install: {opening}"]
    assert [unquote(link.attributes["href"]) for link in body.css("a")][1] == f"{HOME}/docs/guide/a(1)"


def test_a_note_in_llms_txt_is_a_sentence_of_the_page_s_own(out, tmp_path):
    contents, rights = "2.1. What the spider does with your program", "Copyright 2020 by the people who keep spiders"
    load(
        out,
        record("/core", f"<h1>Core</h1><p>{contents}<p>It jumps, and never spins."),
        *(record(f"/{name}", f"<h1>{name}</h1><p>{rights}") for name in "AB"),
        record("/files/read%20me.txt", "Feed them", **{"Content-Type": "text/plain"}),
    ).export(tmp_path / "llms.txt")
    items = [item.text() for item in rendered((tmp_path / "llms.txt").read_text()).css("li")]
    assert items == ["Core: It jumps, and never spins.", "A", "B", "files/read me.txt"]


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
    lines = files["indexes/index.cdx"].splitlines()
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
        ("a.zip", {"format": "offline"}, "is a folder, not an archive"),
        ("a.wacz", {"table": "links"}, "holds pages"),
        ("a.csv", {"table": "page"}, "no table page"),
        ("a.csv", {"table": "markdown"}, "Did you mean `format='markdown'`"),
        ("a.csv", {"table": "out.jsonl"}, "Did you mean `path='out.jsonl'`"),
        ("a", {"format": "md"}, "Did you mean llms"),
        ("crawl/crawl.toml", {"format": "csv"}, "belongs to the crawl"),
        ("a.csv", {"as_of": "last week"}, "expected a time"),
    ],
)
def test_wrong_exports_are_refused(folder, name, options, said):
    with pytest.raises(salticid.UsageError, match=said):
        folder.export(folder.path.parent / name, **options)


def test_an_export_counts_the_rows_that_it_wrote(folder, tmp_path):
    def written(table, name):
        with closing(Reader(folder.path)) as reader:
            return features.exporter().export(reader, table, None, tmp_path / name, Selection()).rows

    assert [written("pages", "a.csv"), written("pages", "a.md")] == [len(ESCAPES) + 2, len(ESCAPES) + 1]
    assert [written("posts", "a.jsonl"), written("links", "a.graphml")] == [0, None]


def test_threads_are_written_as_markdown_also_after_their_cache_was_damaged(out, tmp_path):
    site = load(out, record("/thread/1", ENGINES["panels"].html(messages(4))))
    posts = list(site.posts())
    with closing(sqlite3.connect(out / "index/posts.sqlite")) as db, db:
        assert db.execute("UPDATE threads SET packed = x'00'").rowcount
    site.export(tmp_path / "posts.md", table="posts")
    text = (tmp_path / "posts.md").read_text()
    assert text.startswith(f"# {posts[0].thread_title}\n\nSource: {posts[0].thread_url}\n\n## 1. ")
    assert text.count("\n## ") == len(posts) == 4 and all(post.markdown in text for post in posts)


def test_states_at_one_address_get_a_file_each_and_their_text_stays_text():
    states = [
        Row(id=str(n), url=f"{HOME}/", title="App", clicks=['click "Go"'] * n, text=f"# <b>{n}") for n in range(3)
    ]
    files = dict(markdown.files(tables.documents(states)))
    shown = [rendered(content.decode().partition("\n---\n")[2]) for content in files.values()]
    found = sorted((body.css_first("h1").text(), body.css_first("p").text()) for body in shown)
    assert found == [("App" + ' › click "Go"' * n, f"# <b>{n}") for n in range(3)]


def test_the_original_is_the_earliest_page_in_whatever_order_they_were_imported(out):
    body = page("Zebra", prose(1, 200))
    site = load(out, *(record(f"/{year}", body, year) for year in ("2022", "2020", "2021")))
    assert [page.duplicate_of for page in site.pages()] == [None, f"{HOME}/2020", f"{HOME}/2020"]
    assert [hit.url for hit in site.search("zebra")] == [f"{HOME}/2020"]


def test_an_address_that_was_only_ever_missing_has_no_history(out):
    site = load(out, record("/", page("Home")), record("/never", "", status=404))
    for ask in (site.history, site.diff):
        with pytest.raises(salticid.Error, match="never is not a page of this crawl"):
            ask(f"{HOME}/never")


def test_a_sentence_that_all_pages_share_is_kept_also_by_other_processes(out, monkeypatch):
    monkeypatch.setattr("salticid.derived.pool._WORTH_PROCESSES", 10)
    monkeypatch.setattr("salticid.derived.pool._BATCH", 30)
    warning = "<p>This endpoint requires the admin scope and cannot be undone.</p></main>"
    site = load(out, *(record(f"/{n}", html(f"Page {n}").replace("</main>", warning)) for n in range(80)))
    found = list(site.pages())
    assert len(found) == 80
    assert all(prose(page.title) in page.text and "admin scope" in page.text for page in found)
