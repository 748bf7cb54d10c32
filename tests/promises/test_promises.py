"""A program that was written against a release keeps working, and so does a folder that a release wrote."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import salticid
from salticid.forum.planner.policy import Planner
from salticid.model.visit import Rank
from salticid.policies.scope import Scope
from salticid.policies.soft404 import Soft404
from salticid.policies.traps import Traps
from salticid.store import migrations, sharding
from salticid.store.folder import read_manifest
from tests.conftest import run
from tests.promises import folders, surface
from tests.server import html

# A better extractor may give other values for these, but each field stays.
DERIVED = {
    "pages": "text markdown language duplicate_of headline author date description",
    "posts": "markdown parent board",
    "annotations": "description author date language concepts",
    "states": "rank",
    "history": "characters",
}
WORDS = {"guide": "dusk", "forum": "detour", "app": "quinces", "focus": "herons", "film": "egrets", "cluster": "other"}


def test_nothing_that_was_promised_is_gone():
    assert sorted(surface.promised() - surface.current()) == []


def test_what_the_docs_newly_show_is_promised_on_purpose():
    assert sorted(surface.documented() - surface.promised()) == [], "If so, run: python -m tests.promises.surface"


def test_only_what_the_docs_show_counts_as_documented():
    shown = {"salticid crawl --max-pages", "GET /api/search takes as_of", "python Site.why", "mcp read gives markdown"}
    unshown = {"salticid doctor gives free_disk", "GET /api/run gives can_pause"}
    assert shown | unshown <= surface.current()
    assert (shown | unshown) & surface.documented() == shown


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(folders.ARCHIVES[1], tmp_path)
    return tmp_path


def assert_holds(found, expected, loose):
    """Fields may have been added since."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert name in found
            if name not in loose:
                assert_holds(found[name], value, loose)
    elif isinstance(expected, list):
        assert len(found) == len(expected)
        for ours, theirs in zip(found, expected, strict=True):
            assert_holds(ours, theirs, loose)
    else:
        assert found == expected


@pytest.mark.parametrize("number", folders.ARCHIVES)
def test_the_folders_of_each_format_open_whole(tmp_path, number):
    shutil.unpack_archive(folders.ARCHIVES[number], tmp_path)
    for name, tables in json.loads((tmp_path / "expected.json").read_text()).items():
        found = folders.read(tmp_path / name)
        for table, rows in tables.items():
            assert_holds(found[table], rows, DERIVED.get(table, "").split())
        site = salticid.open(tmp_path / name)
        assert site.verify().ok and site.search(WORDS[name])


def test_what_came_with_format_2_can_still_be_used(tmp_path):
    shutil.unpack_archive(folders.ARCHIVES[2], tmp_path)
    film = salticid.open(tmp_path / "film")
    assert film.screenshot("http://film.example/").startswith(b"\x89PNG")
    film.export(tmp_path / "copy", format="offline")
    assert (tmp_path / "copy/film.example/film.mp4").read_bytes() == bytes(5 << 20)
    assert salticid.open(tmp_path / "guide").library.restore().report == "Seen at dawn."
    assert list((tmp_path / "cluster").glob("shards/*/*.deltas/*"))
    assert salticid.crawl([], tmp_path / "cluster").status().pages == 4


def test_a_folder_of_format_1_is_crawled_and_refreshed_further(old, monkeypatch):
    proxy, pages = folders.web()
    monkeypatch.setenv("http_proxy", proxy.origin)
    pages["talk.example/talk/thread/3"] = pages["talk.example/talk/thread/3"].replace("Stripes", "Spots")
    try:
        assert salticid.refresh(old / "forum", all=True).changed == 1
        assert (found := salticid.refresh(old / "guide", all=True)).changed == 1 == found.added
        assert run("crawl", "-o", old / "focus", "--max-pages", 9).returncode == 0
    finally:
        proxy.stop()
    assert salticid.open(old / "focus").status().pages == 9
    assert [len(salticid.open(old / "guide").search("nest", as_of=year)) for year in ("2021", "2019")] == [1, 0]
    assert all(salticid.open(old / name).verify().ok for name in ("forum", "guide", "focus"))


def test_assets_are_added_to_a_folder_of_format_1_with_no_request_for_what_it_has(old, monkeypatch, browser):
    proxy, _ = folders.web()
    monkeypatch.setenv("http_proxy", proxy.origin)
    try:
        found = salticid.crawl([], old / "app", assets=True, delay=0).verify().completeness
    finally:
        proxy.stop()
    assert (found.resources, found.missing, found.unrun, proxy.asked) == (1, 0, 0, [])


def test_links_on_their_way_in_a_folder_of_format_1_arrive(old, serve, monkeypatch):
    """As a crash leaves them."""
    late = "http://late.example/"
    monkeypatch.setenv("http_proxy", serve({late: html("Late")}).origin)
    with closing(sqlite3.connect(next((old / "focus").glob("shards/*/state.sqlite")))) as db, db:
        visits = [[late, 0, None, "", "page", 0, 0, 0.0, 0, ""]]
        row = sharding.shard_of("late.example", 16, ()), json.dumps(visits).encode()
        db.execute("INSERT INTO outbox (shard, visits) VALUES (?, ?)", row)
    assert salticid.open(old / "focus").why("http://guide.example/").state == "stored"
    folder = salticid.crawl([], old / "focus", max_pages=None, include="/nothing")
    assert folder.why(late).state == "stored"


def test_in_a_folder_of_format_1_a_permission_covers_the_seeds_that_it_has(old):
    manifest = old / "guide" / "crawl.toml"
    manifest.write_text(manifest.read_text().replace("ignore_robots = false", "ignore_robots = true"))
    assert read_manifest(old / "guide").grants == [("ignore_robots", {"http://guide.example"})]


def test_each_policy_that_format_1_has_state_for_keeps_its_name(old):
    shards = old.glob("*/shards/*/state.sqlite")
    owners = {owner for path in shards for (owner,) in sqlite3.connect(path).execute("SELECT owner FROM memory")}
    names = {policy.state_name for policy in (Scope, Soft404, Traps, Planner)}
    assert names <= owners


def test_the_priorities_of_format_1_become_ranks(old):
    path = next((old / "guide").glob("shards/*/state.sqlite"))
    with closing(sqlite3.connect(path)) as db:
        migrations.migrate(db)
        ranks = dict(db.execute("SELECT kind, max(rank) FROM urls WHERE state = 'fetched' GROUP BY kind"))
        assert ranks["asset"] > Rank.PAGE and db.execute("SELECT max(abs(priority)) FROM urls").fetchone()[0] < 1e6
