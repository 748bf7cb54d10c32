import pytest

from benchmarks import nodes
from benchmarks.grounds import WORK
from tests.refresher import grounds
from tests.shared import do_without, shared

pytestmark = pytest.mark.xdist_group("real sites")  # They share their folders with the tests of safety.


@pytest.mark.parametrize("engine", ["wordpress", "mediawiki", "dokuwiki"])
def test_a_plain_refresh_finds_the_edits_of_real_software_in_half_the_requests(engine, tmp_path):
    shared("grounds/cms")
    if not nodes.can_isolate():
        do_without("needs a network namespace, from `unshare` and `ip`")
    grounds.install(engine, work := WORK / engine)
    edits, plain, everything = nodes.isolated(grounds.edit_and_refresh, engine, work, tmp_path, {"render": "never"})
    assert len(edits) == 6
    assert {path: plain.changes.get(path) for path in edits} == {path: everything.changes[path] for path in edits}
    assert len(plain.requests) <= len(everything.requests) / 2
