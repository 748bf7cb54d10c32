"""On any mix of hard pages, no fact is lost, the crawl ends, and a refresh reports exactly the edits.

`SEEDS=0-500 pytest tests/crawl/test_mixed_sites.py` tries more sites.
"""

import os

import pytest

import salticid
from tests.crawl.mixed_sites import MixedSite

SEEDS = range(*map(int, os.environ.get("SEEDS", "0-10").split("-")))


def missing(folder, site, path):
    folder.export(path, format="llms")
    exported = path.read_text()
    unfound = {page for page, fact in site.facts.items() if not folder.search(fact, partial=False)} - site.noindex
    return unfound | {page for page, fact in site.facts.items() if fact not in exported}


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_is_lost(serve, crawl, out, tmp_path, seed):
    site = MixedSite(seed)
    server = serve(otherwise=site)
    folder = crawl(server.url, max_pages=1500, render="never")
    assert folder.status().stop_reason == "done", site
    assert len(server.log) < 1.3 * len(site.pages) + 120 * len(site.traps) + 20, site
    assert not missing(folder, site, tmp_path / "first.txt"), site

    if outage := site.rng.choice([None, None, "notice", "redirect"]):
        site.outage = outage
        report = salticid.refresh(out, all=True)
        assert (report.changes, report.checked) == ([], 0), site
        site.outage = None

    edited = site.edit(6)
    changes = {
        change.url.removeprefix(server.origin): change.kind for change in salticid.refresh(out, all=True).changes
    }
    assert changes == dict.fromkeys(edited, "changed"), site
    assert not missing(folder, site, tmp_path / "second.txt"), site
