"""What is done on a real cluster. It all runs in one namespace, since a cluster takes a while to start."""

import itertools
import json
import os
import signal
import subprocess
import sys
import traceback
from pathlib import Path

import salticid
from benchmarks import nodes
from benchmarks.nodes import ADDRESS, until
from tests.conftest import COMMAND, run
from tests.forum.planner.forums import Forum
from tests.server import Site, html, prose, tree

DELAY = 0.05


def web(hosts, pages):
    """Sites whose pages lie in a tree that crosses from host to host at every link."""

    def route(request):
        number = request.path.removeprefix("/p/")
        if number.isdigit() and int(number) < pages:
            children = range(int(number) * 3 + 1, min(pages, int(number) * 3 + 4))
            return html(f"Page {number}", *(f"{sites[child % hosts].origin}/p/{child}" for child in children))
        return None

    sites = [Site(otherwise=route, address=f"127.0.1.{host + 1}") for host in range(hosts)]
    return sites, [f"{sites[0].origin}/p/0", "--scope", "any", "--delay", DELAY, "--cluster", ADDRESS]


def begin(*arguments):
    log = Path.home() / "driver.log"
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)], stdin=subprocess.DEVNULL, stdout=(file := log.open("w")), stderr=file
    ), log


def succeed(*arguments):
    result = run(*arguments, patience=400)
    assert result.returncode == 0, result.stderr
    return result


def asked(sites):
    return sum(len(site.log) for site in sites)


def numbers(out):
    return sorted(int(row.url.rpartition("/")[2]) for row in salticid.open(out).pages())


def nodes_come_and_go(cluster, out):
    sites, arguments = web(hosts=8, pages=2400)
    doomed = cluster.add()
    driver, log = begin("crawl", *arguments, "-o", out)
    until(lambda: driver.poll() is not None or (asked(sites) > 500 and salticid.open(out).status().pages))
    cluster.signal(doomed)
    until(lambda: driver.poll() is not None or "is lost" in log.read_text())
    joined = cluster.add()
    assert driver.wait(400) == 0 and "raylet" not in log.read_text(), log.read_text()

    assert numbers(out) == list(range(2400)) and salticid.open(out).verify().ok
    assert asked(sites) > 2400 + 8 * 2, "no host was taken up again"
    assert {node.address for node in salticid.open(out).status().nodes} == {"127.0.0.2", f"127.0.0.{joined}"}
    for site in sites:  # The server's threads note the time late when the machine is busy.
        times = sorted(entry.time for entry in site.log)
        assert all(later - earlier > 18 * DELAY for earlier, later in zip(times, times[25:], strict=False))


def a_killed_driver_resumes_to_an_exact_limit(cluster, out):
    sites, arguments = web(hosts=6, pages=1500)
    arguments = "crawl", *arguments, "-o", out, "--workers", 3, "--max-pages", 1111
    driver, log = begin(*arguments)
    until(lambda: driver.poll() is not None or (asked(sites) > 200 and salticid.open(out).status().pages))
    driver.send_signal(signal.SIGKILL)
    assert driver.wait() == -signal.SIGKILL, log.read_text()
    status = json.loads(succeed(*arguments, "--json").stdout)
    assert (status["pages"], status["stop_reason"], len(numbers(out))) == (1111, "max-pages", 1111)
    succeed("crawl", "-o", out, "--cluster", "none", "--max-pages", "none", "--delay", 0)
    assert numbers(out) == list(range(1500)) and salticid.open(out).verify().ok


def a_focused_crawl_goes_to_s3_and_is_refreshed_there(cluster, out):
    out, site = "s3://crawls/some/site", Site(otherwise=tree(40))
    with nodes.seaweed("crawls"):
        succeed("crawl", site.url, "-o", out, "--cluster", ADDRESS, "--delay", 0, "--topic", "spiders")
        site.routes["/p/7"] = html("Spiders", "/", text="Spiders leap. " + prose(7))
        assert json.loads(succeed("refresh", out, "--all", "--json").stdout)["changed"] == 1
        subprocess.run(["rm", "-r", Path.home() / "salticid"], check=True)
        assert [hit.url for hit in salticid.open(out).search("leap")] == [f"{site.origin}/p/7"]
        assert [page.url for page in salticid.open(out).pages(min_score=0.5)] == [f"{site.origin}/p/7"]
        assert "/p/7" in succeed("search", out, "leap").stdout and "/p/7" in succeed("match", "-e", "leap", out).stdout
        assert salticid.open(out).verify().ok


def a_seed_in_s3_is_corrected(cluster, out):
    out, site = "s3://crawls/corrected", Site(otherwise=tree(20))
    with nodes.seaweed("crawls"):
        run("crawl", wrong := f"{site.origin}/dcos/", "-o", out, "--cluster", ADDRESS, "--delay", 0, patience=400)
        assert "--instead-of" in run("seeds", out, "--remove", wrong).stderr
        succeed("crawl", site.url, "-o", out, "--instead-of", wrong)
        subprocess.run(["rm", "-r", Path.home() / "salticid"], check=True)
        folder = salticid.open(out)
        assert ([seed.url for seed in folder.seeds()], folder.status().pages) == ([site.url], 20)
        assert folder.verify().ok


def pinned_domains_stay_on_their_node(cluster, out):
    sites = [
        Site(otherwise=tree(10 + host, name=host), address=f"127.0.{2 + host % 2}.{host + 1}") for host in range(6)
    ]
    arguments = "crawl", *(site.url for site in sites), "-o", out, "--cluster", ADDRESS, "--pin", "*=north"
    refused = run(*arguments[:-1], "*=south", "-o", out.with_name("south"))
    assert refused.returncode == 2 and "the label south" in refused.stderr
    status = json.loads(succeed(*arguments, "--delay", 0, "--json").stdout)
    assert [(node["address"], node["pages"]) for node in status["nodes"] if node["pages"]] == [("127.0.0.2", 75)]


def a_forum_is_learned_and_asked_again(cluster, out):
    forum = Forum("keywords", "semantic", sizes=(7, 0, 2, 2, 1))
    site = Site(otherwise=lambda request: forum.answer(request.path))
    succeed("forum", site.origin + forum.entry, "-o", out.with_name("local"), "--delay", 0)
    first = len(site.log)
    succeed("forum", site.origin + forum.entry, "-o", out, "--delay", 0, "--cluster", ADDRESS)
    succeed("refresh", out)  # It also samples the stored pages, so only the next run shows what the plan costs.
    site.log.clear()
    succeed("crawl", "-o", out)
    here, there = (sorted(post.text for post in salticid.open(one).posts()) for one in (out.with_name("local"), out))
    assert there and there == here and 1 < len(site.log) < first / 2 and list(out.glob("learned/*.plan.json"))


def tabs_on_several_nodes_explore_one_application(cluster, out):
    def route(request):
        if request.path.startswith("/api/"):
            return prose(request.path)
        click = "fetch('/api/{}').then((r) => r.text()).then((text) => out.innerText = text)"
        return (
            '<p id="out">'
            + prose(0)
            + "</p>"
            + "".join(f'<button onclick="{click.format(n)}">Tab {n}</button>' for n in range(40))
        )

    site, browsers = Site(otherwise=route), set()
    driver, log = begin(
        "explore", site.url, "-o", out, "--cluster", ADDRESS, "--tabs", 2, "--workers", 1, "--delay", 0.3
    )

    def is_over():
        for node in range(2, 6):
            if any(nodes.is_named(process, "--remote-debugging-pipe") for process in nodes.processes(node)):
                browsers.add(node)
        return driver.poll() is not None

    until(is_over)
    assert driver.returncode == 0, log.read_text()
    shown = " ".join(state.text for state in salticid.open(out).states())
    assert all(prose(f"/api/{n}") in shown for n in range(40))
    assert len(browsers) == 2
    times = [entry.time for entry in site.log if "/api/" in entry.path]
    assert len(times) == 40 and all(later - earlier > 0.15 for earlier, later in itertools.pairwise(times))


def tabs_take_screenshots_on_each_node(cluster, out):
    _, arguments = web(hosts=4, pages=8)
    succeed("crawl", *arguments, "-o", out, "--screenshots")
    folder = salticid.open(out)
    assert len({folder.screenshot(page.url) for page in folder.pages()}) == 8 and folder.verify().ok


def a_local_cluster_stays_on_loopback_and_saves_when_interrupted(cluster, out):
    sites, arguments = web(hosts=4, pages=900)
    arguments = "crawl", *arguments, "-o", out, "--cluster", "local", "--workers", 2
    before = listening()
    driver, log = begin(*arguments)
    until(lambda: driver.poll() is not None or asked(sites) > 100)
    addresses = listening() - before
    driver.send_signal(signal.SIGINT)
    assert driver.wait(100) == 130 and "external" not in log.read_text(), log.read_text()
    assert addresses and all("127.0.0.1" in address for address in addresses) and listening() <= before
    succeed(*arguments, "--delay", 0)
    assert numbers(out) == list(range(900)) and asked(sites) <= 900 + 4 * 5


def the_local_cluster_asks_for_a_token(cluster, out):
    """Also in a program that has imported Ray already."""
    program = """if True:
        import os, subprocess, sys
        from contextlib import ExitStack
        import ray
        from salticid.api import cluster_setup
        with ExitStack() as stack:
            assert cluster_setup.connect(stack, "local", print) == 1
            assert ray.get(ray.remote(lambda: 7).remote()) == 7
            check = [sys.executable, "-m", "ray.scripts.scripts", "health-check", "--address"]
            check.append(ray.get_runtime_context().gcs_address)
            stranger = {name: value for name, value in os.environ.items() if not name.startswith("RAY_AUTH")}
            print("members:", *(not subprocess.run(check, env=env).returncode for env in (os.environ, stranger)))
    """
    variables = {name: value for name, value in os.environ.items() if not name.startswith("RAY_AUTH")}
    result = subprocess.run([sys.executable, "-c", program], env=variables, capture_output=True, text=True, timeout=200)
    assert "members: True False" in result.stdout, result.stdout + result.stderr


def listening():
    lines = subprocess.run(["ss", "-Hltn"], capture_output=True, text=True, check=True).stdout.splitlines()
    return {line.split()[3] for line in lines}


SCENARIOS = [
    nodes_come_and_go,
    a_killed_driver_resumes_to_an_exact_limit,
    pinned_domains_stay_on_their_node,
    a_focused_crawl_goes_to_s3_and_is_refreshed_there,
    a_seed_in_s3_is_corrected,
    a_forum_is_learned_and_asked_again,
    tabs_on_several_nodes_explore_one_application,
    tabs_take_screenshots_on_each_node,
    a_local_cluster_stays_on_loopback_and_saves_when_interrupted,
    the_local_cluster_asks_for_a_token,
]


def play(names):
    """What went wrong in each, if anything."""
    cluster, failures = nodes.Cluster(), {}
    cluster.add("--labels=region=north")
    if "nodes_come_and_go" not in names:
        cluster.add()
    for scenario in (scenario for scenario in SCENARIOS if scenario.__name__ in names):
        try:
            scenario(cluster, Path.home() / scenario.__name__)
            failures[scenario.__name__] = None
        except Exception:
            failures[scenario.__name__] = traceback.format_exc()
    return failures
