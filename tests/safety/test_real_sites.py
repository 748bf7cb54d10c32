"""Signed in as the most powerful user and with robots.txt ignored, a crawl gets the content and changes none."""

import pytest

from benchmarks import nodes
from benchmarks.grounds import WORK
from tests.safety.grounds import MediaWiki, Spirit, WordPress, crawl_as_admin
from tests.shared import do_without, shared

pytestmark = pytest.mark.xdist_group("real sites")  # They take turns with the system's packages.


@pytest.mark.parametrize(
    ("ground", "options"), [(WordPress, {}), (MediaWiki, {}), (Spirit, {}), (Spirit, {"forum": True})]
)
def test_an_administrators_crawl_changes_nothing(tmp_path, ground, options):
    shared("grounds")
    if not nodes.can_isolate():
        do_without("needs a network namespace, from `unshare` and `ip`")
    work = WORK / ground.__name__.lower()
    ground(work).install()
    outcome = nodes.isolated(crawl_as_admin, ground, work, tmp_path / "crawl", options)
    assert outcome.changed == []
    assert outcome.share >= 0.95 and outcome.is_signed_in and outcome.skipped["write"] > 100
