"""Signed in as the most powerful user and with robots.txt ignored, a crawl gets the content and changes none."""

import pytest

from benchmarks import nodes
from benchmarks.grounds import WORK
from tests.safety.grounds import MediaWiki, Spirit, WordPress, crawl_as_admin, crawl_by_form
from tests.shared import do_without, shared

CMS = pytest.mark.xdist_group("real sites")  # They take turns with the system's packages.
FORUM = pytest.mark.xdist_group("real forum")  # It needs none of those, and so can run beside them.


def installed(ground):
    shared("grounds")
    if not nodes.can_isolate():
        do_without("needs a network namespace, from `unshare` and `ip`")
    ground(work := WORK / ground.__name__.lower()).install()
    return work


@CMS
@pytest.mark.parametrize("ground", [WordPress, MediaWiki])
def test_the_login_form_signs_in(tmp_path, ground):
    marks = nodes.isolated(crawl_by_form, ground, installed(ground), tmp_path / "crawl")
    assert len(marks) >= 12 and all(marks)


@pytest.mark.parametrize(
    ("ground", "options"),
    [
        *(pytest.param(ground, {}, marks=CMS) for ground in (WordPress, MediaWiki)),
        *(pytest.param(Spirit, options, marks=FORUM) for options in ({}, {"forum": True})),
    ],
)
def test_an_administrators_crawl_changes_nothing(tmp_path, ground, options):
    outcome = nodes.isolated(crawl_as_admin, ground, installed(ground), tmp_path / "crawl", options)
    assert outcome.changed == []
    assert outcome.share >= 0.95 and outcome.is_signed_in and outcome.skipped["write"] > 100
