"""With no options, a crawl of a real blog or wiki gets all its content for few other requests."""

import json
import re
from urllib.parse import unquote

import pytest

import salticid
from benchmarks import grounds, nodes
from salticid.store.reader import reading
from salticid.web import urls
from tests.safety.grounds import HOME, PORT, MediaWiki, WordPress
from tests.shared import do_without, shared

pytestmark = pytest.mark.xdist_group("real sites")

LISTING = re.compile(r"/(?:(?:tag|category|author)/[^/]+/|[\d/]+/)?(?:page/\d+/)?")  # WordPress's are real pages too.


def crawl(kind, work, out, scope):
    nodes.require_isolation()
    (work / "truth.json").unlink(missing_ok=True)  # Other tests edit the site, so it is seeded afresh.
    with grounds.server([*kind.up, str(PORT), work], PORT):
        salticid.crawl(HOME, out, delay=0, scope=scope, check_links=kind is WordPress)


@pytest.mark.parametrize(
    ("ground", "scope", "most_junk"), [(WordPress, "prefix", 60), (MediaWiki, "prefix", 60), (MediaWiki, "host", 120)]
)
def test_all_content_comes_out_and_little_else(tmp_path, out, ground, scope, most_junk):
    shared("grounds")
    if not nodes.can_isolate():
        do_without("needs a network namespace, from `unshare` and `ip`")
    work = grounds.WORK / ground.__name__.lower()
    ground(work).install()
    nodes.isolated(crawl, ground, work, out, scope)
    site, truth, real = salticid.open(out), json.loads((work / "truth.json").read_text()), ground(work).real_pages()
    with reading(out) as reader:
        entries = [(fetch.url, reader.find(fetch.url)) for fetch in site.fetches() if fetch.url.startswith(HOME)]
    asked = [unquote(urls.target(url)) for url, entry in entries if not (entry and entry.visit.is_check)]
    assert len(asked) - len({path for path in asked if path in real or LISTING.fullmatch(path)}) <= most_junk

    if ground is WordPress:
        assert {urls.target(link.target) for link in site.broken()} == set(truth["broken"])

    site.export(path=tmp_path / "llms-full.txt")
    markdown = (tmp_path / "llms-full.txt").read_text()
    assert all(one["token"] in markdown for one in truth["pages"] + truth["comments"])
    assert not any(page["old"] in markdown for page in truth["pages"] if "old" in page)
    sizes = re.findall(rf"^Source: {HOME}(\S*)(.*?)^---$", markdown, re.MULTILINE | re.DOTALL)
    assert sum(len(text) for path, text in sizes if unquote(path) in real) >= 0.8 * len(markdown)
