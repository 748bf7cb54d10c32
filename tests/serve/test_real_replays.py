"""With the live site stopped, real software looks the same in `serve`, in pywb and in the offline copy."""

import statistics

import pytest

from benchmarks import nodes, replay
from tests.shared import do_without, shared

pytestmark = pytest.mark.xdist_group("real sites")


@pytest.mark.parametrize("name", ["wordpress", "mediawiki", "docusaurus"])
def test_a_real_site_is_replayed_whole(name, tmp_path, browser):
    shared("grounds")
    if not nodes.can_isolate():
        do_without("needs a network namespace, from `unshare` and `ip`")
    for viewer, outcome in replay.measure(name, tmp_path).items():
        assert outcome.missing == set(), viewer
        # A page is stored either as it came or as its scripts left it, with the entries that clicks add to its menu.
        nearest = list(map(min, outcome.differences, outcome.without_scripts))
        assert statistics.median(nearest) < 0.005 and max(nearest) < 0.05, viewer
