import itertools
import json
import zipfile
from collections import Counter

import pytest
from warcio.archiveiterator import ArchiveIterator

import salticid
from tests.commands import invoke
from tests.conftest import paths, start
from tests.server import RAW, Reply, html, prose, redirect, tree
from tests.waiting import PATIENCE, Gate, until


def records(out):
    for file in out.glob("shards/*/*.warc.gz"):
        with file.open("rb") as stream:
            yield from (record.rec_headers for record in ArchiveIterator(stream, check_digests="raise"))


def test_pages_are_changed_added_and_removed_and_their_past_is_kept(wiki, out):
    site = wiki()
    before = {page.url: page.text for page in site.folder.pages()}
    then = max(page.fetched_at for page in site.folder.pages())
    site.edit("/p/1")
    site.pages |= {"/p/2": None, "/p/3": Reply("", 410), "/new": html("New", "/newer"), "/newer": html("Newer")}
    site.pages["/p/4"] = html("Page 4", "/", "/new")  # Only its menu changes.

    report = salticid.refresh(out, all=True)

    expected = {"/p/1": "changed", "/p/2": "removed", "/p/3": "removed", "/new": "added", "/newer": "added"}
    assert site.kinds(report) == expected
    assert list(site.folder.changes()) == report.changes
    assert max(Counter(site.asked()).values()) == 1
    assert paths(site.folder) == ["/", "/new", "/newer", "/p/0", "/p/1", "/p/4", "/p/5"]
    assert {page.url: page.text for page in site.folder.pages(as_of=then)} == before
    assert site.folder.verify().ok

    assert not salticid.refresh(out, all=True).changes
    site.pages["/p/2"] = html("Page 2", "/")
    assert site.kinds(salticid.refresh(out, all=True)) == {"/p/2": "added"}
    assert [row.kind for row in site.folder.history("/p/2")] == ["added", "removed", "added"]


@pytest.mark.parametrize(("etags", "profile"), [(True, "server-not-modified"), (False, "identical-payload-digest")])
def test_an_unchanged_page_costs_a_revisit_record(wiki, out, tmp_path, etags, profile):
    site = wiki(etags=etags)
    for _ in range(2):
        assert salticid.refresh(out, all=True).checked == 7
    found = list(records(out))
    responses = {one["WARC-Record-ID"]: one for one in found if one["WARC-Type"] == "response"}
    revisits = [one for one in found if one["WARC-Type"] == "revisit"]
    assert len(revisits) == 14
    for revisit in revisits:
        original = responses[revisit["WARC-Refers-To"]]
        assert revisit["WARC-Profile"].endswith(profile)
        assert revisit["WARC-Payload-Digest"] == original["WARC-Payload-Digest"]
        assert revisit["WARC-Refers-To-Date"] == original["WARC-Date"]

    site.folder.export(tmp_path / "all.wacz")
    index = zipfile.ZipFile(tmp_path / "all.wacz").read("indexes/index.cdx")
    assert index.count(b"warc/revisit") == (0 if etags else 14)
    assert invoke("import", tmp_path / "all.wacz", "-o", tmp_path / "copy").returncode == 0
    copy = salticid.open(tmp_path / "copy")
    assert paths(copy) == paths(site.folder) and not list(copy.changes())


def test_the_validators_of_the_last_answer_are_sent(serve, crawl, out):
    dates = ["Mon, 05 Jan 2026 10:00:00 GMT"]

    def page(request):
        is_same = request.headers["If-Modified-Since"] == dates[-1]
        return Reply("" if is_same else html("Rebuilt"), 304 if is_same else 200, {"Last-Modified": dates[-1]})

    folder = crawl(serve({"/": page}).url)
    dates.append("Tue, 06 Jan 2026 10:00:00 GMT")
    for _ in range(3):
        assert not salticid.refresh(out, all=True).changes
    assert [row.status for row in folder.fetches() if row.url.endswith("/")] == [200, 200, 304, 304]


def test_a_page_that_fails_is_kept_and_one_that_moves_is_followed(wiki, out):
    site = wiki(retries=1)
    sound = dict(site.pages)
    site.pages |= {"/p/0": Reply("Oops", 500), "/p/1": RAW, "/p/2": Reply("No", 403)}
    site.pages |= {"/p/3": redirect("/moved"), "/moved": html("Moved")}
    report = salticid.refresh(out, all=True)
    assert site.kinds(report) == {"/p/3": "removed", "/moved": "added"}
    assert (report.pages, report.unanswered) == (7, 3)
    site.pages |= sound
    site.edit("/p/0")
    assert site.kinds(report := salticid.refresh(out, all=True)) == {"/p/0": "changed", "/p/3": "added"}
    assert not report.failed


def test_a_page_that_times_out_is_kept(wiki, out):
    site = wiki(count=0, retries=0)
    site.server.otherwise = gate = Gate(site.server.otherwise, after=0)
    result = invoke("refresh", out, "--all", "--timeout", 0.2)
    gate.open()
    assert result.returncode == 1 and "No page could be checked" in result.stderr
    assert paths(site.folder) == ["/"] and not list(site.folder.changes())


def test_a_site_that_is_down_is_a_failure_that_loses_nothing(wiki, out):
    site = wiki(count=40, retries=0)
    site.server.stop()
    result = invoke("refresh", out, "--budget", 10)
    assert result.returncode == 1 and "No page could be checked" in result.stderr
    status = site.folder.status()
    assert status.pages == 41 and status.queued <= 10 and not list(site.folder.changes())


def test_a_selected_field_is_compared_exactly(wiki, out):
    def release(site, checksum):
        site.pages["/p/0"] = html("Release", "/", text=f"{prose(1)} <code>{checksum}</code>")

    site = wiki(count=1, prepare=lambda site: release(site, "a1" * 20), select={"checksum": "code"})
    release(site, "b2" * 20)
    assert site.kinds(salticid.refresh(out, all=True)) == {"/p/0": "changed"}


def test_clocks_tokens_and_adverts_are_no_change(wiki, out):
    turns = itertools.count()

    def dress(body):
        def page(request):
            turn = next(turns)
            extras = f"""<div class="advert">{prose(turn, 15)}</div><input type="hidden" value="{turn}">
                <p>Generated at 10:{turn:02}:07 in 0.0{turn} seconds. Viewed {turn} times. Session {turn:032x}f.</p>
                <p><a href="/?sid={turn}">Home</a> <img src="/logo.png?v={turn}" alt="Logo"></p>"""
            return body.replace("</main>", f"{extras}</main><footer>{prose(turn, 8)}</footer>")

        return page

    site = wiki(prepare=lambda site: site.pages.update({path: dress(body) for path, body in site.pages.items()}))
    assert not salticid.refresh(out, all=True).changes
    site.pages["/p/1"] = dress(html("Page 1", "/", text=prose("Page 1") + " Not."))
    assert site.kinds(salticid.refresh(out, all=True)) == {"/p/1": "changed"}
    assert len(site.folder.history("/p/0")) == 1


def test_a_selected_field_counts_as_content(wiki, out):
    def price(site, amount):
        site.pages["/p/0"] = html("Kettle", "/") + f'<footer><b class="price">{amount}</b></footer>'

    site = wiki(prepare=lambda site: price(site, 20), select={"price": ".price"})
    price(site, 25)
    assert site.kinds(salticid.refresh(out)) == {"/p/0": "changed"}
    assert site.folder.diff("/p/0").diff == "price: [-20-]{+25+}"


def test_the_rules_of_the_crawl_still_hold(wiki, out):
    site = wiki(count=10, max_pages=5)
    stored = paths(site.folder)
    site.pages["/robots.txt"] = Reply("User-agent: *\nDisallow: /p/0", content_type="text/plain")
    site.edit(*stored)
    report = salticid.refresh(out, all=True, exclude="/p/1")
    assert sorted(site.asked()) == sorted(site.kinds(report)) == sorted(set(stored) - {"/p/0", "/p/1"})
    assert paths(site.folder) == stored


def test_a_refresh_opens_no_trap_and_takes_no_page_for_one(serve, crawl, out):
    def route(request):
        if request.path.startswith("/calendar/"):
            return html("Calendar", f"/calendar/{int(request.path[10:]) + 1}", text="Nothing on this day.")
        return html("Start", "/calendar/1", "/p/1", "/p/2") if request.path == "/" else tree(60, fan=3)(request)

    site = serve(otherwise=route)
    stored = paths(folder := crawl(site.url))
    for _ in range(2):
        assert salticid.refresh(out, all=True).checked == len(stored)
    assert paths(folder) == stored


def test_a_killed_sweep_goes_on_where_it_stood(wiki, out):
    site = wiki(count=40)
    site.edit(*site.pages)
    site.server.otherwise = gate = Gate(site.server.otherwise, after=20)
    sweep = start("refresh", out, "--all", "--timeout", PATIENCE)
    until(lambda: len(list(site.folder.changes())) == 20)
    sweep.kill()
    sweep.communicate()
    gate.open()
    report = json.loads(invoke("refresh", out, "--all", "--json").stdout)
    assert (report["checked"], report["changed"], report["spent"]) == (41, 41, 21)
    assert Counter(change.kind for change in site.folder.changes()) == {"changed": 41}
    assert site.folder.verify().ok
    assert salticid.refresh(out, all=True).checked == 41


def test_a_sweep_whose_rest_another_command_has_done_starts_afresh(wiki, crawl, out):
    site = wiki()
    assert salticid.refresh(out, all=True, delay=0.5, max_time=0.5).stop_reason == "max-time"
    crawl(site.url, max_time=None)
    assert salticid.refresh(out, all=True).checked == 7


def test_workers_share_a_budget_exactly(serve, crawl, out):
    sites = [serve(otherwise=tree(4 * n, name=n), address=f"127.0.0.{n}") for n in range(1, 5)]
    crawl([site.url for site in sites], workers=2)
    before = sum(len(site.asked) for site in sites)
    assert salticid.refresh(out, budget=23).checked == 23
    assert sum(len(site.asked) for site in sites) == before + 23


def test_an_imported_archive_is_refreshed_against_the_live_site(wiki, out, tmp_path):
    site = wiki()
    invoke("import", *out.glob("shards/*/*.warc.gz"), "-o", tmp_path / "copy")
    site.edit("/p/1")
    report = salticid.refresh(tmp_path / "copy", all=True, delay=0, allow_private=True)
    assert site.kinds(report) == {"/p/1": "changed"}
