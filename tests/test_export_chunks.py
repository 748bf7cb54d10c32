"""The table `chunks`, and keeping a store of them in step."""

import csv
import json
import re
import shutil
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pyarrow.parquet
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import salticid
from salticid.extract import chunker, extract
from salticid.model import units
from tests.commands import invoke
from tests.extract.pages import rendered
from tests.extract.test_comments import blog, comment
from tests.promises.folders import ARCHIVES
from tests.search.folders import HOME, load, record
from tests.server import Reply, Site, html, prose, redirect


def manual(title="Guide", **sections):
    body = "".join(f"<h2 id='{name.lower()}'>{name}</h2>{content}" for name, content in sections.items())
    return f"<html lang=en><meta charset=utf-8><title>{title} - Site</title><main><h1>{title}</h1>{body}</main>"


def paragraph(seed, words=30):
    return f"<p>{prose(seed, words)}</p>"


def listing(titles):
    """Of the pages that `tests.server.html` makes from these titles, by their paths."""
    items = "".join(f"<h2><a href='{path}'>{title}</a></h2><p>{prose(title)}</p>" for path, title in titles.items())
    return f"<title>Tag</title><main><h1>Tag</h1>{items}</main>"


def cut(html, size):
    return list(chunker.chunks(extract.blocks_of(html, lambda url: url), size))


def by_id(rows):
    rows = list(rows)
    found = {row.id: dict(row) for row in rows}
    assert len(found) == len(rows)
    return found


def applied(store, changes):
    store = dict(store)
    for row in changes:
        if row.pop("op") == "upsert":
            store[row.id] = dict(row)
        else:
            store.pop(row.id, None)
    return store


def test_chunks_follow_the_headings(out):
    nested = f"<section id='on mac'><h3>Mac</h3>{paragraph(2)}</section><h3>Other</h3>{paragraph(3)}"
    quoted = f"<blockquote><h2>Quoted</h2>{paragraph(4)}</blockquote>{paragraph(5)}"
    site = load(out, record("/", manual(Install=paragraph(1) + nested, Use=quoted, Empty="", Last=paragraph(6))))
    rows = list(site.chunks())
    assert list(rows[0]) == "id url anchor headings position text hash".split()
    assert [(row.position, row.anchor.removeprefix(HOME), "/".join(row.headings)) for row in rows] == [
        (1, "/#install", "Guide/Install"),
        (2, "/#on%20mac", "Guide/Install/Mac"),
        (3, "/#install", "Guide/Install/Other"),
        (4, "/#use", "Guide/Use"),
        (5, "/#empty", "Guide/Empty"),
        (6, "/#last", "Guide/Last"),
    ]
    assert "\n\n".join(["# Guide", *(row.text for row in rows)]) == next(site.pages()).markdown


def test_a_long_table_repeats_its_header_and_long_code_its_fence():
    lines = [f"step({number}, '{'x' * (400 if number == 7 else 20)}')" for number in range(30)]
    code = cut("<h2>Code</h2><pre data-language=python>" + "\n".join(lines) + "</pre>", 200)
    assert code[0].startswith("## Code\n\n```python\nstep(0")
    assert [line for text in code for line in rendered(text).css_first("pre").text().splitlines()] == lines
    assert [lines[7] in text for text in code if len(text) > 200] == [True]

    rows = "".join(f"<tr><td>row {number}<td>a | b" for number in range(40))
    table = cut(f"<ul><li><table><tr><th>Name<th>Value{rows}</table></ul>", 200)
    assert len(table) > 3 and all([th.text() for th in rendered(t).css("th")] == ["Name", "Value"] for t in table)
    assert [td.text() for text in table for td in rendered(text).css("td")][::2] == [f"row {n}" for n in range(40)]


def test_each_piece_of_a_warning_is_a_warning_and_ends_with_a_sentence():
    pieces = cut(f"<div class='admonition warning'><p>{'Never do it. It costs 1.5 million. ' * 20}</p></div>", 150)
    assert len(pieces) > 3 and all(text.startswith("> [!WARNING]\n> ") and text.endswith(".") for text in pieces)


WORDS = ["Word", "end.", "-", "1.", "#", "<a href='/a b'>a long link</a>", "<code>x = y</code>", "<b>so bold</b>"]
PROSE = st.lists(st.sampled_from([*WORDS, "<br>", "连接池" * 40]), min_size=1, max_size=60).map(" ".join)
LEAVES = st.builds(
    str.format, st.sampled_from(["<p>{}", "<h3>Heading</h3><p>{}", "<dl><dt>term<dd>{}</dl>", "<p>{}:"]), PROSE
) | st.integers(1, 40).map(lambda lines: "<pre>" + "a = 1\n" * lines + "</pre>")
AROUND = st.sampled_from(["{}", "<ul><li>{}</ul>", "<blockquote>{}</blockquote>", "<ol><li><ul><li>{}</ul></ol>"])


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.builds(str.format, AROUND, LEAVES), max_size=5).map("".join), st.integers(100, 400))
def test_chunks_fit_their_size_and_read_as_the_whole_does(html, size):
    def read(texts):
        bodies = list(map(rendered, texts))
        return "".join("".join(body.text().split()) for body in bodies), sum(len(body.css("a")) for body in bodies)

    pieces = cut(html, size)
    assert all(0 < len(text) <= size for text in pieces)
    assert read(pieces) == read(cut(html, 10**6))


def test_an_edit_changes_one_chunk_and_ids_are_the_same_in_another_folder(out, tmp_path):
    parts = {"One": paragraph(1), "Two": paragraph(2), "Three": paragraph(3, 900)}
    site = load(out, record("/", manual(**parts), "2020"))
    before = by_id(site.chunks())
    load(out, edited := record("/", manual(**parts | {"Two": paragraph(4)}), "2022"))
    (change,) = site.chunks(since="2021")
    assert (change.op, change.headings) == ("upsert", ["Guide", "Two"]) and change.hash != before[change.id]["hash"]
    assert list(load(tmp_path / "other", edited).chunks()) == list(site.chunks())

    load(out, record("/", manual(New=paragraph(5), **parts), "2024"))
    after = by_id(site.chunks())
    assert all(after[id]["hash"] == row["hash"] for id, row in before.items()) and len(after) == len(before) + 1


def test_comments_posts_and_states_give_chunks(out, tmp_path):
    site = load(out, record("/", blog(comment(1, "Bo", "Mine is a portia."))))
    last = list(site.chunks())[-1]
    assert last.headings[1:] == ["Comments"] and last.text == f"## Comments\n\n{next(site.pages()).comments}"

    shutil.unpack_archive(ARCHIVES[1], tmp_path)
    forum, app = salticid.open(tmp_path / "forum"), salticid.open(tmp_path / "app")
    posts, rows = list(forum.posts()), list(forum.chunks())
    of_threads = [(row.anchor, row.text) for row in rows if row.url in {post.url for post in posts}]
    assert posts and of_threads == [(p.permalink or p.url, p.markdown) for p in posts]
    small = [row for row in forum.chunks(chunk_size=100) if row.url in {post.url for post in posts}]
    assert len(by_id(small)) > len(posts) and all(len(row.text) <= 100 for row in small)
    said = " ".join(rendered(row.text).text() for row in app.chunks())
    assert len(states := list(app.states())) > 1 and all(line in said for s in states for line in s.text.splitlines())


def test_the_command_says_what_it_left_out_and_writes_changes_in_any_format(out, tmp_path):
    load(out, *(record(path, manual(One=paragraph(1), Two=paragraph(2)), "2020") for path in ("/a", "/copy")))
    first = invoke("export", out, "chunks")
    assert len(first.stdout.splitlines()) == 2 and "1 duplicate" in first.stderr
    assert len(invoke("export", out, "chunks", "--all").stdout.splitlines()) == 4
    since = re.search(r"--since (\S+Z)", first.stderr)[1]
    assert "No chunk has changed" in invoke("export", out, "chunks", "--since", since).stderr

    load(out, *(record(path, manual(One=paragraph(3)), "2021") for path in ("/a", "/copy")))  # Before that export.
    rows = list(map(json.loads, invoke("export", out, "chunks", "--since", "2020-06").stdout.splitlines()))
    assert [(row["op"], row["url"], row["position"]) for row in rows] == [
        ("upsert", f"{HOME}/a", 1),
        ("delete", f"{HOME}/a", None),
    ]
    for name in ("a.parquet", "a.csv"):
        invoke("export", out, "chunks", "--since", since, "-o", tmp_path / name)
    assert pyarrow.parquet.read_table(tmp_path / "a.parquet")["op"].to_pylist() == ["upsert", "delete"]
    with (tmp_path / "a.csv").open() as file:
        assert [row["id"] for row in csv.DictReader(file)] == [row["id"] for row in rows]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("chunks --chunk-size 5", "100 or more"),
        ("pages --chunk-size 500", "is for the table chunks"),
        ("--since 2020", "is for the table chunks"),
        ("chunks --since 2999", "--since 2999 is in the future"),
        ("chunks --since 2021 --as-of 2020", "is after --as-of"),
        ("chunks --since soon", "expected a time"),
    ],
)
def test_wrong_options_are_refused(out, words, said):
    load(out, record("/", manual(One=paragraph(1))))
    result = invoke("export", out, *words.split())
    assert result.returncode == 2 and said in result.stderr


@contextmanager
def upgraded(number):
    """Another extractor, which has other words and other headings on some pages."""
    original = extract.from_html

    def from_html(html, *arguments):
        document = original(html.replace(b">One<", b">One %d<" % number), *arguments)
        return replace(document, blocks=document.blocks[: -1 if number % 2 and b">Two<" in html else None])

    with patch("salticid.extract.VERSION", -1 - number), patch.object(extract, "from_html", from_html):
        yield


PATHS = st.sampled_from(["/a", "/b", "/c"])
BODIES = st.dictionaries(st.sampled_from(["One", "Two"]), st.sampled_from([paragraph(1), paragraph(2, 80)]), min_size=1)
ANSWERS = (
    BODIES.map(lambda parts: {"body": manual(**parts)})
    | st.just({"body": manual(One=paragraph(1))})  # So that duplicates are common.
    | st.just({"status": 404})
    | PATHS.map(lambda path: {"status": 301, "Location": HOME + path})
)
STEPS = st.tuples(st.dictionaries(PATHS, ANSWERS, min_size=1), st.booleans())


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.lists(STEPS, min_size=2, max_size=5))
def test_applying_the_changes_equals_a_fresh_export(steps):
    """Pages are edited, copied, moved and removed, and come back. Between exports the extractor may change."""
    with tempfile.TemporaryDirectory() as scratch:
        out, stores, version = Path(scratch, "crawl"), {}, 0
        load(out, record("/", manual("Home", Start=paragraph(0)), "2000"))
        for year, (answers, is_upgrade) in enumerate(steps, 2001):
            site = load(out, *(record(path, when=str(year), **answer) for path, answer in answers.items()))
            version += is_upgrade
            shutil.rmtree(out / "index", ignore_errors=True)
            with upgraded(version):
                now = f"{year}-06-01T12:00Z"
                fresh = by_id(site.chunks(as_of=now, chunk_size=300))
                for then, store in stores.items():
                    changes = list(site.chunks(since=then, as_of=now, chunk_size=300))
                    assert applied(store, changes) == fresh
            stores[now] = fresh


BLOG = {
    "/": html("Home", "/a", "/b", "/tag"),
    "/a": html("Post a", "/print/a"),
    "/b": html("Post b"),
    "/tag": listing({"/a": "Post a", "/b": "Post b"}),
    "/print/a": "<link rel=canonical href=/a>" + html("Post a").replace("<title>", "<title>Print: "),
}
EVENTS = [
    *BLOG.items(),
    *((path, None) for path in BLOG if path != "/"),
    ("/a", html("Post a", "/print/a", text=prose("edited"))),
    ("/a", redirect("/b", 301)),
    ("/b", Reply(BLOG["/b"], headers={"Content-Signal": "ai-input=no"})),
    ("/robots.txt", Reply("User-agent: *\nContent-Usage: /a ai-use=n", content_type="text/plain")),
    ("/robots.txt", None),
]


@settings(max_examples=3, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(EVENTS), min_size=1, max_size=2), min_size=2, max_size=3), st.booleans())
@example([[("/a", None)], [("/a", BLOG["/a"])]], True)
@example([[EVENTS[-2]], [EVENTS[-1]]], False)
def test_changes_follow_pages_that_are_left_out_because_of_others(steps, is_on_record):
    """A listing or a print view comes and goes with the pages whose text it has, though it never changes itself."""
    with ExitStack() as stack:
        out, server = Path(stack.enter_context(tempfile.TemporaryDirectory())), Site(BLOG)
        stack.callback(server.stop)
        site, stores = salticid.crawl(server.url, out, delay=0), []
        assert {row.url for row in site.chunks()} == {server.origin + path for path in ("/", "/a", "/b")}
        for events in steps:
            stores += [(use, by_id(site.chunks(use=use)), units.iso(time.time())) for use in (None, "ai-input")]
            server.routes.update(events)
            salticid.refresh(site, all=True)
            for use, store, then in stores:
                if not is_on_record:
                    (out / "exports.sqlite").unlink()
                assert applied(store, site.chunks(since=then, use=use)) == by_id(site.chunks(use=use))


def test_only_what_differs_is_given_also_with_no_export_on_record(out):
    same, other = manual(One=paragraph(1)), manual("Other", One=paragraph(2))
    site = load(
        out,
        *(record("/returns", other, "2020"), record("/returns", "", "2021", 404), record("/returns", other, "2022")),
        *(record("/old", same, "2020"), record("/old", "", "2021", 301, Location="/new"), record("/new", same, "2021")),
    )
    new, old = site.chunks(since="2020-06")
    assert [(row.op, row.url) for row in (new, old)] == [("upsert", f"{HOME}/new"), ("delete", f"{HOME}/old")]
    assert [row.op for row in site.chunks(since="1999")] == ["upsert"] * 2


def test_an_upgrade_or_another_size_is_sent_once(out):
    site = load(out, record("/", manual(One=paragraph(1, 80), Three=paragraph(3)), "2020"))
    store, then = by_id(site.chunks()), units.iso(time.time())
    with upgraded(1):
        changes = list(site.chunks(since=then))
        assert [row.op for row in changes] == ["upsert", "delete"]
        assert applied(store, changes) == by_id(site.chunks())
        assert not list(site.chunks(since=units.iso(time.time())))
    assert applied(store, site.chunks(since=then, chunk_size=200)) == by_id(site.chunks(chunk_size=200))


def test_an_upgrade_is_not_lost_if_the_time_is_only_roughly_that_of_an_export(out):
    site = load(out, record("/", manual(One=paragraph(1)), "2020"), record("/b", manual("B", X=paragraph(2)), "2022"))
    store = by_id(site.chunks(as_of="2023"))
    with upgraded(1):
        assert applied(store, site.chunks(since="2021")) == by_id(site.chunks())


def test_nothing_is_deleted_while_pages_cannot_be_read(out, caplog):
    site = load(out, record("/", manual(One=paragraph(1)), "2020"))
    assert list(site.chunks())
    shutil.rmtree(out / "index")
    next(out.glob("shards/*/*.warc.gz")).unlink()
    assert not list(site.chunks(since="2021")) and "No chunk is deleted" in caplog.text


def test_a_damaged_record_of_exports_stops_only_an_export_of_changes(out, caplog):
    site = load(out, record("/", manual(One=paragraph(1))))
    (out / "exports.sqlite").write_bytes(b"damaged" * 100)
    assert list(site.chunks()) and "not on record" in caplog.text
    with pytest.raises(salticid.Error, match=r"exports\.sqlite cannot be read"):
        list(site.chunks(since="2021"))
