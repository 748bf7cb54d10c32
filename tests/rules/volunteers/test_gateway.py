"""Real gateways, over HTTP."""

import asyncio
import io
import itertools
import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import pytest
from aiohttp.test_utils import TestClient, TestServer

from salticid.rules import parse
from salticid.rules.prose import Origin, Prose
from salticid.rules.volunteers import http_api
from salticid.rules.volunteers.coordinator import Coordinator
from salticid.rules.volunteers.options import MAX_REPLY, TokenBucket, VolunteerOptions
from salticid.rules.volunteers.verifier import Verifier
from tests.commands import invoke
from tests.conftest import run
from tests.rules.volunteers.clients import Client, job, request
from tests.server import tree


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """A job that stays open, since it waits for its standard input. Only its first batch of texts is dealt."""
    folder = tmp_path_factory.mktemp("texts")
    for number in range(64):
        (folder / f"secret-{number}.txt").write_text(f"A dog. A cat, number {number}.")
    with job("-e", "cat", *folder.iterdir(), "-", "--wait", "10m") as (_, url):
        yield url


def test_a_volunteer_sees_only_text_and_a_false_match_ends_its_work(page):
    client = Client(page)
    reply = client.lease()
    assert "secret" not in json.dumps(reply) + request(client.gateway, "GET", "/job")[1].decode()

    stranger = Client(page)
    assert stranger.ask("/work", {"lease": reply["lease"], "answers": [[0]] * len(reply["texts"])})["credit"] == 0
    assert client.status("/work", {"lease": reply["lease"], "answers": []}) == 400
    assert client.status("/work", {"lease": reply["lease"], "answers": [["1"]] * len(reply["texts"])}) == 400
    last = client.ask("/work", {"lease": reply["lease"], "answers": [[0, 1]] * len(reply["texts"])})
    assert (last["end"], last["texts"], last["credit"]) == ("wrong", [], 0)


def test_replies_are_limited_in_form_and_size(page):
    client = Client(page)
    assert [client.status("/work", body) for body in (b"{", b"[]", b"[" * 5000)] == [400] * 3
    assert client.status("/work", b" " * (MAX_REPLY + 1)) == 413
    client.token = "guess"
    assert client.status("/work", {}) == 401


def test_joins_and_requests_are_limited_in_rate(monkeypatch):
    monkeypatch.setattr(http_api, "JOINS", (0, 1))
    monkeypatch.setattr(http_api, "REQUESTS", (0, 2))

    async def statuses():
        verifier = Verifier(rules := parse("cat"), VolunteerOptions(), io.BytesIO(), Random(0), 0)
        async with TestClient(
            TestServer(http_api.HttpApi(verifier, VolunteerOptions(), rules, lambda: None).application())
        ) as client:
            joined = await (await client.post("/join", json={})).json()
            headers = {"Authorization": f"Bearer {joined['token']}"}
            return [(await client.post(path, json={}, headers=headers)).status for path in ["/leave"] * 3 + ["/join"]]

    assert asyncio.run(statuses()) == [200, 200, 429, 429]


def test_nothing_else_is_served_and_not_to_other_sites(page):
    gateway = Client(page).gateway
    assert page.startswith("http://127.0.0.1:")
    for path in ("/..", "/../verifier.py", "/%2e%2e/verifier.py", "/verifier.py", "/work"):
        assert request(gateway, "GET", path)[0].status == 404
    assert request(gateway, "GET", "/job", headers={"Host": "rebound.example"})[0].status == 403
    assert request(gateway, "POST", "/join", "{}", {"Content-Type": "text/plain"})[0].status == 415


def test_an_allowance_grows_back():
    allowance = TokenBucket(rate=1, burst=2, now=0)
    assert [allowance.spend(now) for now in (0, 0, 0.5, 1, 100, 100, 100)] == [1, 1, 0, 1, 1, 1, 0]


def test_with_no_volunteers_the_results_are_the_same(serve):
    arguments = ["match", "-e", "page[/]ba*", serve(otherwise=tree(20)).url, "--delay", "0", "--json"]
    alone, served = run(*arguments), run(*arguments, "--volunteers", "--gateways", "2", "--wait", "0")
    assert sorted(served.stdout.splitlines()) == sorted(alone.stdout.splitlines()) and alone.stdout.count("\n") > 20


def test_the_queue_is_bounded():
    taken, turns = itertools.count(), itertools.count()
    endless = (Prose(Origin(str(number)), "A cat.") for number in taken)
    with Coordinator(parse("cat"), VolunteerOptions(queue=5, wait=600), print) as coordinator:
        assert not list(coordinator.results(endless, stop=lambda: next(turns) > 5))
    assert next(taken) == 5


def test_the_work_of_a_volunteer_that_falls_silent_is_done_all_the_same():
    texts = (Prose(Origin(str(number)), "A cat.") for number in range(3))
    with (
        Coordinator(parse("cat"), VolunteerOptions(wait=600, lease=0.2), print) as coordinator,
        ThreadPoolExecutor() as pool,
    ):
        pool.submit(Client(coordinator.url).lease)  # Its coming also ends the wait.
        assert [origin.source for origin, _ in coordinator.results(texts)] == ["0", "1", "2"]


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = invoke("match", "-e", "cat", "-", "--volunteers", "--port", port)
    assert result.returncode == 1 and f"Cannot listen on 127.0.0.1, port {port}" in result.stderr


def test_the_death_of_a_gateway_is_a_failure(serve):
    with job("-e", "page", serve(otherwise=tree(10**9)).url, "--wait", "0") as (process, _):
        process.stdout.readline()
        if not (children := Path(f"/proc/{process.pid}/task/{process.pid}/children")).exists():
            pytest.skip("needs /proc, to find the gateway")
        os.kill(int(children.read_text()), signal.SIGKILL)
        assert process.wait() == 1 and "A gateway died" in process.stderr.read()
