"""Ray on hosts that share no address and no disk, started as the manual says, and a network that fails."""

import os
import shutil
from pathlib import Path

import pytest

from benchmarks import faults, hosts, nodes
from benchmarks.measure import SALTICID
from tests.server import Site, tree

pytestmark = pytest.mark.xdist_group("ray")


def need(*tools):
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        pytest.skip(f"needs {' and '.join(missing)}: see docs/benchmarks.md#separate-hosts")
    if os.geteuid() or not nodes.can_isolate():
        pytest.skip("needs root, to make network namespaces")


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        (faults.a_node_is_cut_off_briefly, ""),
        (faults.a_node_is_cut_off_until_it_is_replaced, "10.77.0.4 is lost"),
        (faults.a_link_is_slow_and_lossy, ""),
        (faults.the_drivers_host_is_lost, "Resuming"),
        (faults.s3_fails_for_a_minute, "is failing; trying again"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_separate_hosts_lose_nothing_and_stay_polite(fault, told):
    need("weed", *hosts.TOOLS, *hosts.DELAY_TOOLS)
    found = nodes.isolated(faults.play, fault)
    assert (found.lost, found.doubled, found.is_sound) == (0, 0, True) and told in found.told, found.told
    assert found.shortest_gap_sent >= faults.DELAY and found.repeated < found.pages / 5
    assert found.shortest_gap >= faults.DELAY or fault is faults.a_link_is_slow_and_lossy  # Its jitter moves arrivals.
    assert found.workers == (2 if fault is faults.the_drivers_host_is_lost else 3)


def crawl_with_each_token():
    network = hosts.Network()
    head, other = network.add_host(), network.add_host()
    for host in (head, other):
        host.start_ray(head)
    site, results = Site(otherwise=tree(3), address=network.add_sites(1)[0]), {}
    for name, variables in {
        "wrong": {"RAY_AUTH_TOKEN": "0" * 64},
        "none": {"RAY_AUTH_MODE": "disabled"},
        "right": {},
    }.items():
        command = *SALTICID, "crawl", site.url, "-o", Path.home() / name, "--cluster", f"{head.address}:6379"
        status = other.start(*command, "--workers", 2, log=(log := Path.home() / f"{name}.log"), **variables).wait(300)
        results[name] = status, log.read_text()
    return results


def test_separate_hosts_need_the_token_and_an_output_that_all_can_see():
    need(*hosts.TOOLS)
    results = nodes.isolated(crawl_with_each_token)
    assert not any("Traceback" in told for _, told in results.values()), results
    for name in ("wrong", "none"):
        assert results[name][0] == 1 and "token is missing or incorrect" in results[name][1], results[name][1]
    assert results["right"][0] == 1 and "A node cannot see" in results["right"][1], results["right"][1]
