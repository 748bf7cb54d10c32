"""The SDK's own client drives `salticid mcp` over standard input and output."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from anyio.from_thread import start_blocking_portal
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

import salticid
from salticid.serve.mcp.tools import end_of_piece
from salticid.store import folder, last_run
from tests.commands import invoke
from tests.conftest import COMMAND
from tests.extract.test_comments import blog, comment
from tests.search.folders import HOME, load, page, record
from tests.server import html, prose, redirect, tree
from tests.waiting import PATIENCE, until


class Assistant:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def call(self, tool, arguments, progress=None):
        return self.portal.call(self.client.call_tool, tool, arguments, PATIENCE, progress)

    def __call__(self, tool, progress=None, **arguments):
        result = self.call(tool, arguments, progress)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def error(self, tool, **arguments):
        result = self.call(tool, arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def assistant(*arguments, **environment):
    environment |= {"PYTHONPATH": os.pathsep.join(sys.path)}
    server = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp", *map(str, arguments)], env=environment
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Assistant(portal, client)


ENDLESS = {"max_pages": 10**6, "max_time": "1h"}
LONG = "".join(f"<h2>Part {number}</h2><p>{prose(number, 60)}</p>" for number in range(60))


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    """Over a folder with a history, and with no leave for private addresses."""
    out = tmp_path_factory.mktemp("mcp") / "crawl"
    load(
        out,
        record("/eyes", page("Eyes", "A zebra spider has eight eyes."), "2020-01"),
        record("/eyes", page("Eyes", "A zebra spider has four pairs of eyes."), "2021-01"),
        record("/sight", "", "2020-01", 301, Location="/eyes"),
        record("/gone", page("Gone", "A zebra once."), "2020-01"),
        record("/gone", "", "2022-01", 410),
        record("/long", f"<title>Long</title><main>{LONG}</main>", "2020-01"),
        record("/blog", blog(comment(1, "Ann", "Mine is a portia.")), "2020-01"),
        record("/huge", page("okapi " * 5000, "An okapi " + "and so " * 5000 + "on."), "2020-01"),
        *(record(f"/leap/{n}", page(f"Leap {n}", f"It can leap {n} lengths."), "2020-01") for n in range(5)),
    )
    with assistant(out) as ask:
        ask.root = out
        yield ask


def test_a_question_is_ranked_by_meaning(ask, model):
    question = "arachnid vision"
    assert ask("search", query=question)["total"] == 0
    with assistant(ask.root, "--model", model) as with_model:
        (hit, *_) = with_model("search", query=question, as_of="2020")["hits"]
        assert (hit["anchor"], hit["partial"]) == (f"{HOME}/eyes", True) and "eight eyes" in hit["snippet"]
        assert with_model("search", query=question, model="none")["total"] == 0


def test_a_page_is_read_with_its_comments(ask):
    markdown = ask("read", url=f"{HOME}/blog")["markdown"]
    assert markdown.endswith("## Comments\n\n- **Ann**, 2025-03-01\n\n  Mine is a portia.")


def everything(ask, tool, field, **arguments):
    """Follows `next_offset` to the end."""
    parts = [ask(tool, **arguments)]
    while offset := parts[-1]["next_offset"]:
        parts.append(ask(tool, **arguments, offset=offset))
    return [part[field] for part in parts]


def test_the_tools_and_their_arguments_are_these(ask):
    tools = ask.portal.call(ask.client.list_tools).tools
    assert {tool.name: " ".join(tool.input_schema["properties"]) for tool in tools} == {
        "crawl": "seeds max_pages max_time max_depth scope include exclude topic",
        "refresh": "budget max_time",
        "get": "url render limit offset",
        "search": "query as_of since until limit offset model",
        "read": "url as_of limit offset",
        "changes": "since until limit offset",
        "match": "rules as_of limit offset",
        "status": "",
    }
    assert all(tool.description and tool.output_schema for tool in tools)
    assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["crawl", "refresh"]


def test_search(ask):
    assert [(hit["url"], hit["title"]) for hit in ask("search", query="zebra")["hits"]] == [(f"{HOME}/eyes", "Eyes")]
    assert ask("search", query="zebra", as_of="2020")["total"] == 2
    assert ask("search", query='"eyes zebra"')["total"] == 0
    parts = everything(ask, "search", "hits", query="leap", limit=2)
    assert list(map(len, parts)) == [2, 2, 1] and len({hit["url"] for part in parts for hit in part}) == 5


def test_read(ask):
    assert "four pairs" in ask("read", url=f"{HOME}/sight")["markdown"]
    assert "eight eyes" in ask("read", url=f"{HOME}/eyes", as_of="2020")["markdown"]
    pieces = everything(ask, "read", "markdown", url=f"{HOME}/long", limit=3000)
    assert "".join(pieces) == ask("read", url=f"{HOME}/long", limit=50_000)["markdown"]
    assert len(pieces) > 5 and all(piece.endswith("\n\n") and len(piece) <= 3000 for piece in pieces[:-1])


@given(st.text("a \n"), st.integers(2, 12))
def test_pieces_are_bounded_and_always_get_on(text, limit):
    for start in range(len(text)):
        assert start < end_of_piece(text, start, limit) <= min(start + limit, len(text))


def test_changes(ask):
    (changed,), (removed,) = everything(ask, "changes", "changes", limit=1)
    assert (changed["kind"], removed["kind"], removed["title"]) == ("changed", "removed", "Gone")
    assert "[-eight-]" in changed["diff"] and "{+four pairs of+}" in changed["diff"]
    assert "four pairs" in ask("read", url=changed["url"], as_of=changed["at"])["markdown"]
    assert ask("changes", since="2022")["changes"] == [removed]


def test_match(ask):
    assert ask("match", rules="zebra[&<4]eight", as_of="2020")["matches"] == [
        {"source": f"{HOME}/eyes", "sentence": "A zebra spider has eight eyes.", "rule": "zebra[&<4]eight"}
    ]
    assert list(map(len, everything(ask, "match", "matches", rules="can[+]leap*", limit=3))) == [3, 2]


def test_a_site_cannot_make_an_answer_long(ask):
    answers = ask("search", query="okapi"), ask("match", rules="okapi"), ask("read", url=f"{HOME}/huge", limit=500)
    assert all("okapi" in str(answer) and len(str(answer)) < 2500 for answer in answers)


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("search", {"query": "a", "as_of": "soon"}, "`as_of='soon'`: expected a time"),
        ("search", {"query": "a", "since": "2022", "until": "2020"}, "`since` 2022 is after `until` 2020"),
        ("search", {"query": "a", "limit": 1000}, "less than or equal to 50"),
        ("search", {"query": "a", "asof": "2020"}, "no argument asof. It takes query, as_of"),
        ("read", {"url": f"{HOME}/new"}, "`crawl` it as a seed"),
        ("read", {"url": f"{HOME}/gone"}, "found gone at 2022-01-01"),
        ("read", {"url": f"{HOME}/eyes", "as_of": "2019"}, "first fetched at 2020-01-01"),
        ("read", {"url": f"{HOME}/eyes", "offset": 9999}, "past the end"),
        ("read", {"url": "file:///notes.txt"}, "not a web address"),
        ("changes", {"since": "x" * 9999}, "`since='xxx"),
        ("match", {"rules": "a[+"}, "line 1"),
        ("crawl", {"seeds": ["./seeds.txt"]}, "not a web address"),
        ("crawl", {"max_pages": 3}, "counts the 9 pages"),
        ("crawl", {"max_time": "2h"}, "at most 1h"),
        ("crawl", {"allow_private": True}, "no argument allow_private"),
    ],
)
def test_errors_say_what_to_do(ask, tool, arguments, message):
    assert message in (text := ask.error(tool, **arguments)) and len(text) <= 2000


def test_from_an_empty_folder_to_a_change(serve, out):
    site, progress = serve({"/start": redirect("/")}, tree(10**9)), []

    async def note(*report):
        progress.append(report)

    with assistant(out, "--allow-private") as ask:
        assert ask("status")["pages"] == 0 and "Call `crawl`" in ask.error("search", query="a")

        crawled = ask("crawl", note, seeds=[site.url + "start", site.url + "no"], max_pages=2, max_time="1h")
        assert (crawled["added"], crawled["stop_reason"], crawled["origins"]) == (2, "max-pages", [site.origin])
        assert [(seed["url"], seed["state"]) for seed in crawled["seeds"]] == [
            (site.url, "stored"),
            (site.url + "no", "failed"),
        ]
        assert progress[-1][:2] == (2, 2) and progress == sorted(set(progress))

        site.routes["/"] = html("Home", text="The spiders have moved house.")
        (change,) = ask("changes", since=ask("refresh", budget=10, max_time="1h")["since"])["changes"]
        assert change["url"] == site.url == ask("search", query="spider")["hits"][0]["url"]

        assert ask("crawl", max_pages=10**6, max_time=0.1)["stop_reason"] == "max-time"
        assert folder.read_manifest(out).settings.max_time is None

        call = ask.portal.start_task_soon(ask.client.call_tool, "crawl", ENDLESS)
        until(lambda: ask("status")["running"])
        assert "A crawl is running" in ask.error("crawl") and ask("status")["running"]
        call.cancel()
        until(lambda: not ask("status")["running"])
        assert ask("status")["stop_reason"] == "interrupted" and salticid.open(out).verify().ok


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]", "app.localhost"])
def test_a_private_seed_is_refused(ask, serve, host):
    site = serve(otherwise=html("Inner"))
    assert "--allow-private" in ask.error("crawl", seeds=[f"http://{host}:{site.server_port}/"])
    assert "--allow-private" in ask.error("get", url=f"http://{host}:{site.server_port}/")
    assert not site.log and ask("status")["origins"] == []


def test_get_gives_a_page_in_pieces_and_stores_nothing(serve, out):
    site = serve({"/long": f"<title>Long</title><main>{LONG}</main>"})
    with assistant(out, "--allow-private") as ask:
        pieces = everything(ask, "get", "markdown", url=site.url + "long")
        assert len(pieces) > 1 and site.asked == ["/long"]
        assert "".join(pieces) == salticid.get(site.url + "long").markdown
        assert "HTTP 404" in ask.error("get", url=site.url + "gone")
        assert "looks like an action" in ask.error("get", url=site.url + "post?action=delete&id=1")
        ask("get", url=site.url.replace("//", "//ann:secret@") + "long")
        ask("get", url=site.url + "long")
        assert "Authorization" not in site.log[-1].headers
    assert not out.exists()


def test_nothing_leads_a_crawl_to_a_private_address(serve, crawl, out, browser):
    """The public web is a proxy of the test's own, which is on a private address itself."""
    inner = serve(otherwise=tree(9), address="127.0.0.2")
    crawl(inner.url, max_pages=1, allow_private=True, scope="any", assets=True, render="always")
    inner.log.clear()
    proxy = serve()
    script = f"<script src={inner.url}script></script><script>fetch('{inner.url}fetch'); fetch('/data')</script>"
    proxy.routes = {
        "http://public.example/": html("Home", inner.url + "link", proxy.url, "/go", "//other.example/", head=script),
        "http://public.example/robots.txt": f"Sitemap: {inner.url}sitemap",
        "http://public.example/go": redirect(inner.url + "redirect"),
        "http://other.example/robots.txt": redirect(inner.url + "robots"),
    }
    with assistant(out, http_proxy=proxy.url) as ask:
        assert "private" in ask.error("get", url="http://public.example/go")
        assert ask("get", url="http://public.example/", render="always")["title"] == "Home"
        crawled = ask("crawl", seeds=["http://public.example/"], max_time="1h")
        assert crawled["added"] == 1 and crawled["skipped_by_reason"]["private"] >= 8
    assert {"http://public.example/data", "http://public.example/go"} < set(proxy.asked) and not inner.log
    assert all(entry.path.startswith(("http://public.example/", "http://other.example/")) for entry in proxy.log)


@pytest.mark.parametrize("ending", ["input", "signal"])
def test_only_the_protocol_is_on_standard_output_and_a_crawl_ends_with_the_server(serve, out, ending):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    call = {"name": "crawl", "arguments": {"seeds": [(site := serve(otherwise=tree(10**9))).url]} | ENDLESS}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call | {"_meta": {"progressToken": 7}}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "mcp", out, "--allow-private"], text=True, **pipes) as server:
        print(*(json.dumps({"jsonrpc": "2.0"} | one) for one in messages), sep="\n", file=server.stdin, flush=True)
        while json.loads(server.stdout.readline()).get("method") != "notifications/progress":
            pass
        until(lambda: site.asked)
        if ending == "signal":
            server.send_signal(signal.SIGTERM)
        else:
            server.stdin.close()
        output, errors = server.stdout.read(), server.stderr.read()
    assert all(json.loads(line)["jsonrpc"] for line in output.splitlines())
    assert (server.returncode, errors.strip()) == (130 if ending == "signal" else 0, "")
    assert last_run.stop_reason(out) == "interrupted"


def test_a_folder_of_other_things_is_refused(tmp_path):
    (tmp_path / "notes.txt").touch()
    result = invoke("mcp", tmp_path)
    assert (result.returncode, result.stdout) == (2, "") and "holds other files" in result.stderr
