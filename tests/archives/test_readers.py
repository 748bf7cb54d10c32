"""Our packages in the real readers, and their archives in ours. `test_wacz.py` has quick tests of the same facts."""

import gzip
import json
import re
import time
import zipfile
from contextlib import suppress

import pytest

import salticid
from salticid.model import units
from salticid.web import surt
from tests.archives import readers, samples
from tests.archives.samples import FORM, JSON, KEYS, answer_to, imported
from tests.browser.pages import app, data
from tests.refresher.wikis import ServedWiki
from tests.server import Reply, html, in_turn, prose, redirect
from tests.waiting import until

_KEYS_OF_PYWB = """
import io, json, sys
from pywb.utils.canonicalize import canonicalize
from pywb.warcserver.inputrequest import MethodQueryCanonicalizer as Request

def key(url, method, content_type, body):
    return canonicalize(Request(method, content_type, len(body), io.BytesIO(body)).append_query(url))

print(json.dumps([key(*asked, bytes.fromhex(body)) for *asked, body in json.load(sys.stdin)]))
"""
QUERY = '{"query":"query { %s }"}'


@pytest.fixture(params=["pywb", "wabac"])
def reader(request, tmp_path):
    if request.param == "pywb":
        return lambda package: readers.pywb(tmp_path / "pywb", package)
    request.getfixturevalue("browser")
    return readers.wabac


def stamp(moment):
    return re.sub(r"\D", "", moment)[:17]


def _count_records(file):
    with suppress(EOFError):  # It is being written.
        return gzip.decompress(file.read_bytes()).count(b"WARC-Record-ID")
    return 0


def test_keys_are_those_that_pywb_looks_for():
    asked = [*KEYS, *samples.random_requests(seed=1, count=10_000)]
    theirs = readers.python(_KEYS_OF_PYWB, [(*one[:3], one.body.hex()) for one in asked])
    assert [(one, key) for one, key in zip(asked, theirs, strict=True) if surt.key(*one) != key] == []
    assert theirs[: len(KEYS)] == list(KEYS.values())


def test_each_kind_of_request_finds_its_own_answer(reader, tmp_path):
    with reader(samples.package_of_keys(tmp_path)) as replay:
        found = {asked: replay.ask(asked.url, "2100", *asked[1:]) for asked in KEYS}
    assert found == {asked: (200, answer_to(asked)) for asked in KEYS}


def test_a_crawl_replays_with_its_past_its_scripts_requests_and_its_recordings(reader, serve, crawl, tmp_path, browser):
    site, film = ServedWiki(serve, 2, etags=False), bytes(range(256)) * 17_000
    post = f"fetch('/graphql', {{method: 'POST', headers: {{'Content-Type': '{JSON}'}}, body}}).then((r) => r.json())"
    site.pages |= {
        "/": html("Home", "/p/0", "/p/1", "/app", "/docs", "/busy", head="<video src=/film.mp4></video>"),
        "/app": app(f"Promise.all({[QUERY % 'a', QUERY % 'b']}.map((body) => {post})).then((all) => all.map(show))"),
        "/graphql": lambda request: data(prose(request.body.decode())),
        "/docs": redirect("/docs/", 301),
        "/docs/": html("Docs"),
        "/busy": in_turn(Reply("Later", 503, {"Retry-After": 0}), html("Busy")),
        "/film.mp4": Reply(film, content_type="video/mp4"),
    }
    folder, old = crawl(site.url, assets=True), site.pages["/p/0"]
    then = next(page.fetched_at for page in folder.pages() if page.url.endswith("/p/0"))
    last = max(fetch.fetched_at for fetch in folder.fetches())
    until(lambda: units.iso(time.time())[:19] > last[:19])  # pywb tells captures apart by the second.
    site.edit("/p/0")
    salticid.refresh(folder.path, all=True)
    folder.export(package := tmp_path / "a.wacz")
    site.server.stop()
    with reader(package) as replay:
        assert replay.ask(site.url + "p/0", stamp(then)) == (200, old.encode())
        for path in ("/p/0", "/p/1", "/docs/"):  # The last two are revisit records by now.
            assert replay.ask(site.origin + path) == (200, site.pages[path].encode())
        assert replay.ask(site.url + "busy", "2000") == (200, html("Busy").encode())
        assert replay.ask(site.url + "film.mp4") == (200, film)
        for query in (QUERY % "a", QUERY % "b"):
            assert json.loads(replay.ask(site.url + "graphql", "2100", "POST", JSON, query.encode())[1]) == prose(query)


def test_wabac_has_the_title_the_pages_and_their_text(tmp_path, browser):
    with readers.wabac(samples.package_of_keys(tmp_path)) as replay:
        about, texts = json.loads(replay.api("?all=1")), replay.api("/textIndex")
    pages = list(salticid.open(tmp_path / "keys").pages())
    assert about["title"] == "Answer 0" and about["desc"].startswith(f"{len(pages)} pages of a.example")
    assert {page["url"]: page["title"] for page in about["pages"]} == {page.url: page.title for page in pages}
    assert [json.loads(line)["text"] for line in texts.splitlines()[1:]] == [page.text for page in pages]


def test_the_validator_accepts_a_package_and_not_a_damaged_one(tmp_path):
    package = samples.package_of_keys(tmp_path)
    assert "Validation succeeded" in (result := readers.validate(package)).stdout, result
    with zipfile.ZipFile(package) as whole, zipfile.ZipFile(tmp_path / "bad.wacz", "w") as bad:
        for name in whole.namelist():
            bad.writestr(name, whole.read(name).replace(b"Answer 1", b"Answer 2"))
    assert "Validation failed" in readers.validate(tmp_path / "bad.wacz").stdout


def test_what_pywb_records_is_imported(serve, tmp_path, out):
    answers = {"GET": html("Page", "/next"), "POST": html("Thanks"), "OPTIONS": Reply("", 405)}
    site = serve({"/": lambda request: answers[request.command]})
    with readers.pywb(tmp_path / "pywb", options=["--record", "--live"]) as recorder:
        for method in answers:
            recorder.ask(site.url, "", method, FORM, b"q=1" if method == "POST" else b"", collection="c/record")
        archive = tmp_path / "pywb/collections/c/archive"
        until(lambda: sum(map(_count_records, archive.iterdir())) >= 2 * len(answers))
    folder = imported(out, *archive.iterdir())
    assert [(page.title, page.status) for page in folder.pages()] == [("Page", 200)]
    assert len(list(folder.fetches())) == len(answers) and not list(folder.changes())
