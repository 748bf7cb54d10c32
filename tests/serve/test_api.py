import csv
import io
import json
import zipfile
from urllib.parse import urlencode

import jsonschema
import pytest

import salticid
from salticid import features
from salticid.search.scope import KINDS
from salticid.search.trend import STEPS
from tests.search.folders import HOME, load, page, record
from tests.serve.served import SCRIPT

pytestmark = pytest.mark.xdist_group("serve")


def closed(schema):
    """The same, but allowing no field that it does not name."""
    if not isinstance(schema, dict):
        return schema
    inner = {key: closed(value) for key, value in schema.items()}
    return inner | ({"additionalProperties": False} if "required" in schema else {})


def test_every_answer_fits_the_description(shown, forum, app):
    eyes = {"url": f"{shown.home}/eyes"}
    entry = shown.ask("POST /api/library", eyes).json
    shown.ask(f"DELETE /api/library/{shown.ask('POST /api/library', {'title': 'Gone'}).json['id']}")
    queries = dict.fromkeys(("page", "missing", "why", "history", "diff"), eyes) | {"links": {"target": eyes["url"]}}
    queries |= {"urls": {"state": "skipped", "reason": "robots"}, "search": {"query": "eyes"}, "trend": {"query": "a"}}
    queries["post"] = {name: forum.items("posts")[1][name] for name in ("url", "text")}
    servers = dict.fromkeys(("plans", "threads", "posts", "post"), forum) | dict.fromkeys(
        ("apps", "states", "transitions"), app
    )
    paths = shown.ask("/openapi.json").json["paths"]
    assert len(paths) > 25
    for path, operations in paths.items():
        if described := operations.get("get", {}).get("responses", {}).get("200", {}).get("content", {}):
            name = path.removeprefix("/api/").format(id=entry["id"])
            if name not in ("export", "screenshot"):
                answer = servers.get(name, shown).get(name, **queries.get(name, {}))
                jsonschema.validate(answer, closed(described["application/json"]["schema"]))
                assert answer.get("items", True) or name == "shortfalls", name  # These crawls have none.
    assert shown.ask(f"DELETE /api/library/{entry['id']}").json == {"removed": 1}
    assert shown.ask(f"/api/library/{entry['id']}").status == 404


def test_it_offers_every_kind_step_table_and_format(shown):
    def choices(path, name):
        parameters = shown.ask("/openapi.json").json["paths"][path]["get"]["parameters"]
        (schema,) = (parameter["schema"] for parameter in parameters if parameter["name"] == name)
        return set(schema.get("items", schema)["enum"])

    assert choices("/api/search", "kind") == set(KINDS)
    assert choices("/api/trend", "by") == set(STEPS)
    assert choices("/api/export", "table") == {*features.tables(), "library"}
    assert choices("/api/export", "format") == set(features.exporter().names)


def test_it_gives_what_python_gives(shown, forum, app):
    site, eyes = salticid.open(shown.root), f"{shown.home}/eyes"
    assert shown.get("status") == site.status()
    assert shown.get("why", url="/private") == site.why("/private") | {
        "remedy": "on your own site, use --ignore-robots"
    }
    assert shown.items("history", url=eyes) == site.history(eyes)
    assert shown.get("diff", url=eyes, since="2020") == site.diff(eyes, since="2020")
    assert shown.items("changes") == list(site.changes()) == shown.items("changes", reverse=True)[::-1]
    assert shown.items("search", query="silk") == json.loads(json.dumps(site.search("silk", limit=None)))
    assert [row["url"] for row in shown.items("pages")] == sorted(page.url for page in site.pages())
    assert forum.items("posts") == list(salticid.open(forum.root).posts())
    assert app.items("states") == list(salticid.open(app.root).states())
    assert app.items("transitions") == list(salticid.open(app.root).transitions())


def test_a_page_is_read_at_a_time_and_through_a_redirect(shown):
    assert "eight keen" in shown.get("page", url="/old")["text"]
    assert "two dim" in shown.get("page", url="/eyes", as_of="2021")["text"]
    assert shown.get("page", url="/eyes")["title"] == f"Eyes {SCRIPT}"
    for query, words in [("/eyes&as_of=2019", "first fetched"), ("/doomed", "gone"), ("/private", "robots.txt")]:
        answer = shown.ask(f"/api/page?url={query}")
        assert (answer.status, words in answer.json["error"]) == (404, True)


def test_links_in_are_those_of_current_pages_also_by_way_of_a_redirect(shown):
    found = {(link["source"], link["target"]) for link in shown.items("links", target="/eyes")}
    pairs = [("/", "/eyes"), ("/", "/old"), ("/notes", "/old")]
    assert found == {(shown.home + source, shown.home + target) for source, target in pairs}


@pytest.mark.parametrize(
    ("path", "limit"),
    [("pages?", 7), ("map?", 2), ("links?target=/eyes&", 1), ("links?target=/&", 9), ("search?query=silk&", 25)],
)
def test_following_next_gives_each_item_once(shown, path, limit):
    shown.get("search", query="silk")
    whole, items, following = shown.ask(f"/api/{path}limit=1000").json, [], f"/api/{path}limit={limit}"
    while following:
        answer = shown.ask(following).json
        items, following = items + answer["items"], answer["next"]
    assert items == whole["items"]
    assert len(items) == whole["total"] > limit


@pytest.mark.parametrize(
    ("route", "body", "status", "words"),
    [
        ("/api/search", None, 400, "needs the parameter query"),
        ("/api/search?query=a&asof=2020", None, 400, "Did you mean as_of?"),
        ("/api/search?query=a&as_of=soon", None, 400, "`as_of='soon'`: expected a time"),
        ("/api/search?query=a&kind=cat", None, 400, "one of page, post"),
        ("/api/search?query=a&query=b", None, 400, "one value"),
        ("/api/search?query=a&posted=maybe", None, 400, "true or false"),
        ("/api/pages?limit=0", None, 400, "from 1 to 1000"),
        ("/api/pages?limit=1001", None, 400, "from 1 to 1000"),
        ("/api/pages?offset=-1", None, 400, "whole number"),
        ("/api/pages?offset=" + "9" * 30, None, 400, "whole number"),
        ("/api/changes?since=soon", None, 400, "expected a time"),
        ("/api/links", None, 400, "a source"),
        ("/api/page?url=ftp://a", None, 400, "ftp://a"),
        ("/api/export?table=links&format=wacz", None, 400, "holds pages"),
        ("/api/export?table=links&use=search", None, 400, "chooses among"),
        ("/api/export?table=--help", None, 400, "Choose from pages"),
        ("/api/nothing", None, 404, "/openapi.json"),
        ("/api/pause", None, 405, "Method Not Allowed"),
        ("/api/library/x", None, 400, "whole number"),
        ("POST /api/crawl", "{", 400, "not JSON"),
        ("POST /api/crawl", "[]", 400, "JSON object"),
        ("POST /api/crawl", {"seeds": "x"}, 400, "a list"),
        ("POST /api/crawl", {"seeds": [7]}, 400, "each text"),
        ("POST /api/crawl", {"options": ["max_pages"]}, 400, "an object"),
        ("POST /api/refresh?all=true", {}, 400, "in a JSON body"),
        ("POST /api/library/1/move", {"into": 1.5}, 400, "into: expected a whole number, 0 or more, or text"),
        ("POST /api/library/x/move", {"into": 1}, 400, "id: expected a whole number"),
        ("POST /api/refresh", {"all": "yes"}, 400, "true or false"),
        ("POST /api/crawl", {"options": {"browser": "/bin/true"}}, 400, "only on the command line"),
        ("POST /api/match", {"rules": "a[&"}, 400, "line 1, column"),
        ("POST /api/library", {"title": "A", "image": "data:image/png;base64,?"}, 400, "base64"),
        ("POST /api/library", {"title": 1}, 400, "expected text"),
    ],
)
def test_a_wrong_request_is_told_what_is_wrong(shown, route, body, status, words):
    answer = shown.ask(route, body)
    assert answer.status == status
    assert words in answer.json["error"]


def test_no_odd_value_of_any_parameter_is_a_fault(shown):
    usual = {"url": "/eyes", "query": "a", "state": "failed", "reason": "x", "target": "/"}
    for path, operations in shown.ask("/openapi.json").json["paths"].items():
        names = [parameter["name"] for parameter in operations.get("get", {}).get("parameters", ())]
        for name in names if path != "/api/export" else ():
            for odd in ("\0", "'%\U0010ffff", "0001", "9999", "99999y", str(2**53), "http://["):
                query = urlencode({own: usual[own] for own in names if own in usual} | {name: odd})
                assert shown.ask(f"{path.format(id=1)}?{query}").status < 500, (path, query)


def test_a_body_that_is_too_large_is_refused_unread(shown):
    assert shown.ask("POST /api/library", headers={"Content-Length": str(10**9)}).status == 413


@pytest.mark.parametrize("format", ["jsonl", "parquet", "llms", "wacz"])
def test_an_export_is_what_python_writes(shown, tmp_path, format):
    salticid.open(shown.root).export(tmp_path / "file", format=format)
    sent = shown.ask(f"/api/export?format={format}").body
    if format == "wacz":  # It holds the time at which it was made.
        assert zipfile.ZipFile(io.BytesIO(sent)).namelist() == zipfile.ZipFile(tmp_path / "file").namelist()
    else:
        assert sent == (tmp_path / "file").read_bytes()


def test_an_export_leaves_out_the_pages_that_refuse_a_use(served, out):
    load(out, record("/a", page("Ant"), **{"Content-Signal": "ai-train=no"}), record("/b", page("Bee")))
    server = served(out)
    assert server.get("page", url=f"{HOME}/a")["usage"] == {"ai-train": "no"}
    assert json.loads(server.ask("/api/export?use=ai-train").body)["url"] == f"{HOME}/b"


def test_exports_are_files_to_save(shown):
    answer = shown.ask("/api/export?format=csv&as_of=2021")
    assert "guide-pages.csv" in answer.headers["Content-Disposition"]
    assert [row["url"] for row in csv.DictReader(io.StringIO(answer.body.decode("utf-8-sig")))] == [
        f"{shown.home}/eyes"
    ]
    assert zipfile.ZipFile(io.BytesIO(shown.ask("/api/export?table=links&format=tol").body)).namelist()
    with zipfile.ZipFile(io.BytesIO(shown.ask("/api/export?format=markdown").body)) as archive:
        assert sum(name.endswith(".md") for name in archive.namelist()) > 60
