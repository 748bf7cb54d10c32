import shutil

import pytest

from benchmarks import nodes
from tests.cluster import scenarios
from tests.shared import do_without

pytestmark = pytest.mark.xdist_group("ray")


@pytest.fixture(scope="module")
def failures(request):
    if not nodes.can_isolate():
        do_without("needs a network namespace, from unshare and ip")
    chosen = [item.callspec.params["name"] for item in request.session.items if item.module is request.module]
    return nodes.isolated(scenarios.play, chosen)


@pytest.mark.parametrize("name", [scenario.__name__ for scenario in scenarios.SCENARIOS], ids=str)
def test_on_a_real_cluster(request, name):
    if "s3" in name and not shutil.which("weed"):
        do_without("needs SeaweedFS")
    if "tabs" in name:
        request.getfixturevalue("browser")
    failure = request.getfixturevalue("failures")[name]
    assert not failure, failure
