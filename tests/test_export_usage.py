"""The field `usage`, the summary's word on refusals, and `export --use`."""

import gzip
import json
import shutil
import time

import pytest

import salticid
from salticid.model import units
from salticid.web import urls
from tests.commands import invoke
from tests.promises.folders import ARCHIVES
from tests.search.folders import HOME, load, record
from tests.server import Reply, html, prose, redirect
from tests.test_export_chunks import applied, by_id, listing

NO_TRAINING = "User-agent: *\nContent-Signal: search=yes, ai-train=no\n"
REFUSED = {"Content-Usage": "train-ai=n"}


def robots(body, when="2020", home=HOME, **options):
    return record(f"{home}/robots.txt", body, when, **{"Content-Type": "text/plain"}, **options)


def usages(site, **options):
    return {urls.path(page.url): page.usage for page in site.pages(**options)}


def paths(rows):
    return {urls.path(row.url) for row in rows}


def test_a_crawl_keeps_preferences_and_an_export_obeys_them(serve, out, tmp_path):
    rules = "User-agent: other\nContent-Signal: search=no\n\nUser-agent: *\nContent-Usage: /paid/ train-ai=n, search=y"
    server = serve(
        {
            "/robots.txt": redirect("/rules.txt"),
            "/rules.txt": Reply(gzip.compress(rules.encode()), 200, {"Content-Encoding": "gzip"}, "text/plain"),
            "/": html("Home", "/paid/a", "/b"),
            "/paid/a": html("Paid"),
            "/b": Reply(html("Bee"), headers={"Content-Signal": "ai-input=no, use=reference"}),
        }
    )
    said, host = invoke("crawl", server.url, "-o", out, "--delay", "0"), server.origin.removeprefix("http://")
    assert f"Use for ai-train is refused by {host}" in said.stdout + said.stderr
    site = salticid.open(out)
    assert site.status().refused_uses == {"ai-input": [host], "ai-train": [host]}
    assert usages(site) == {
        "/": {},
        "/paid/a": {"search": "yes", "ai-train": "no"},
        "/b": {"ai-input": "no", "use": "reference"},
    }
    assert len(usages(site, use="search")) == 3 and list(usages(site, use=["ai-train", "ai-input"])) == ["/"]
    for words in ("pages", "chunks", "chunks --all", "annotations", "-f csv", "-f llms", "-f llms-index"):
        result = invoke("export", out, *words.split(), "--use", "ai-train")
        assert "Bee" in result.stdout and "/paid/a" not in result.stdout and "refuses ai-train: 1." in result.stderr
    for use, files in ((None, 3), ("ai-input", 2)):
        site.export(tmp_path / "md", use=use)
        assert len(list((tmp_path / "md").rglob("*.md"))) == files


@pytest.mark.parametrize("has_etag", [False, True])
def test_a_refresh_learns_of_refusals_for_pages_that_have_not_changed(serve, out, has_etag):
    headers = {"Content-Signal": "search=yes"} | ({"ETag": '"1"'} if has_etag else {})

    def bee(request):
        return Reply("", 304, REFUSED) if request.headers.get("If-None-Match") else Reply(html("Bee"), 200, headers)

    server = serve({"/": html("Home", "/a", "/b"), "/a": html("Ant"), "/b": bee})
    site = salticid.crawl(server.url, out, delay=0)
    store, before, then = by_id(site.chunks(use="ai-train")), usages(site), units.iso(time.time())
    server.routes["/robots.txt"] = Reply("User-agent: *\nContent-Usage: /a train-ai=n", content_type="text/plain")
    headers |= REFUSED
    salticid.refresh(site, all=True)
    assert usages(site) == {"/": {}, "/a": {"ai-train": "no"}, "/b": {"search": "yes", "ai-train": "no"}}
    assert usages(site, as_of=then) == before == {"/": {}, "/a": {}, "/b": {"search": "yes"}}
    changes = list(site.chunks(use="ai-train", since=then))
    assert [row.op for row in changes] == ["delete"] * 2
    assert applied(store, changes) == by_id(site.chunks(use="ai-train"))


def test_an_import_has_the_robots_txt_of_each_page_s_time(out):
    site = load(
        out,
        *(record(f"/{when}", html(when), when) for when in ("2018", "2020", "2021-06", "2022-06", "2023-06")),
        robots(NO_TRAINING, "2020-01-01T00:01Z"),  # Some crawlers ask for it after the seed.
        robots("Try later", "2021", status=503),
        robots("", "2022", status=404),
        robots("User-agent: *\nContent-Signal: search=no", "2023"),
        record("http://b.example/other", html("Other"), "2020-06"),
    )
    stated = {"search": "yes", "ai-train": "no"}
    assert usages(site) == {
        "/2018": {},
        "/2020": stated,
        "/2021-06": stated,
        "/2022-06": {},
        "/2023-06": {"search": "no"},
        "/other": {},
    }
    assert site.status().refused_uses == {"search": ["a.example"]}


def test_a_rendered_page_has_its_response_s_preferences(serve, out):
    site = salticid.crawl(serve({"/": Reply(html("App"), headers=REFUSED)}).url, out, render="always", delay=0)
    assert [(page.rendered, page.usage) for page in site.pages()] == [(True, {"ai-train": "no"})]


def test_no_page_is_left_out_in_favour_of_one_that_is_refused(serve, out):
    routes = {"/a": Reply(html("Post a"), headers=REFUSED), "/b": html("Post b", "/copy"), "/copy": html("Post a")}
    routes |= {"/": html("Home", "/a", "/tag"), "/tag": listing({"/a": "Post a", "/b": "Post b"})}
    site = salticid.crawl(serve(routes).url, out, delay=0)
    assert paths(site.chunks()) == {"/", "/a", "/b"}
    assert paths(site.chunks(use="ai-train")) == {"/", "/copy", "/b", "/tag"}
    assert not any(page.duplicate_of for page in site.pages(use="ai-train"))


def test_a_store_that_was_filled_without_a_use_is_told_to_delete_what_is_refused(out):
    site = load(out, record("/a", html("A"), **REFUSED), record("/b", html("B")))
    store = by_id(site.chunks())
    assert applied(store, site.chunks(since="2021", use="ai-train")) == by_id(site.chunks(use="ai-train")) != store


def test_llms_txt_does_not_quote_a_first_page_that_is_refused(out):
    load(out, record("/", html("Home"), "2020", **REFUSED), record("/b", html("Bee"), "2021"))
    index = invoke("export", out, "-f", "llms-index", "--use", "ai-train").stdout
    assert index.startswith("# a.example\n") and prose("Home")[:20] not in index and "[Bee]" in index


@pytest.mark.parametrize(("name", "table"), [("forum", "posts"), ("app", "states")])
def test_posts_and_states_in_folders_of_the_last_release_go_with_their_pages(tmp_path, name, table):
    shutil.unpack_archive(ARCHIVES[1], tmp_path)
    site = salticid.open(tmp_path / name)
    rows, pages = list(getattr(site, table)()), list(site.pages())
    assert rows and list(getattr(site, table)(use="ai-train")) == rows and pages[0].usage == {}
    just_before = units.start_of(pages[0].fetched_at) - 1e-5
    load(site.path, robots(NO_TRAINING, just_before, urls.origin(pages[0].url)))
    assert not list(getattr(site, table)(use="ai-train")) and not list(site.chunks(use="ai-train"))
    assert list(getattr(site, table)(use="search")) == rows
    assert not invoke("export", site.path, table, "-f", "llms", "--use", "ai-train").stdout


def test_a_selected_field_may_have_the_name(serve, out):
    server = serve({"/": Reply(html("Pills", text="<i>Twice a day</i>"), headers=REFUSED)})
    site = salticid.crawl(server.url, out, select="usage=i", delay=0)
    assert json.loads(invoke("export", out).stdout)["usage"] == "Twice a day"
    assert not list(site.pages(use="ai-train"))


@pytest.mark.parametrize(
    ("words", "said"),
    [("--use training", "choose from search"), ("links --use search", "among"), ("-f wacz --use search", "formats")],
)
def test_a_use_that_cannot_be_applied_is_refused(out, words, said):
    load(out, record("/", html("Home")))
    result = invoke("export", out, *words.split())
    assert result.returncode == 2 and said in result.stderr
