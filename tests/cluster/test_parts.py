from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from salticid.cluster import node, placement
from salticid.cluster.placement import Node
from salticid.store import sharding
from salticid.store.replica import MARKER
from tests.conftest import run
from tests.server import tree


def cluster(count, **labels):
    return [Node(f"id{n}", f"10.0.0.{n}", frozenset(labels.get(f"n{n}", "").split())) for n in range(count)]


def owners(nodes, labels, workers=None, sizes=None):
    placed = placement.place(labels, placement.slots(nodes, workers, labels), sizes or {})
    assert sorted(shard for shards in placed.values() for shard in shards) == list(range(len(labels)))
    return {shard: slot for slot, shards in placed.items() for shard in shards}


def test_a_node_that_joins_takes_its_share_and_few_others_move():
    before, after = (owners(cluster(count), [None] * 256) for count in (7, 8))
    assert set(Counter(after.values()).values()) == {32}
    assert sum(before[shard] != after[shard] for shard in before) <= 1.5 * 32


@given(st.integers(1, 9), st.none() | st.integers(1, 12), st.lists(st.integers(0, 30), min_size=64, max_size=64))
def test_work_is_spread_evenly_and_pins_hold(count, workers, sizes):
    labels = sharding.labels_of_shards(72, ("*.de=europe",))
    placed = owners(cluster(count, **{f"n{count - 1}": "europe"}), labels, workers, dict(enumerate(sizes)))
    assert {placed[sharding.shard_of(f"{n}.de", 72, ("*.de=europe",))].node.id for n in range(20)} == {f"id{count - 1}"}
    assert all(sharding.shard_of(f"{n}.fr", 72, ("*.de=europe",)) < 64 for n in range(20))
    loads = Counter()
    for shard, size in enumerate(sizes):
        loads[placed[shard]] += size
    assert max(loads.values()) <= 1.05 * sum(sizes) / (workers or count) + max(sizes)


def test_what_cannot_work_is_refused_before_anything_is_fetched(serve, crawl, out, tmp_path):
    site = serve(otherwise=tree(3))
    crawl(site.url)
    (tmp_path / "copy").mkdir()
    (tmp_path / "copy" / MARKER).write_text('{"of": "s3://b/c", "stamps": {}}')
    site.log.clear()
    for options, message in [
        (("-o", out, "--pin", "*.de=europe"), "cannot change"),
        (("-o", tmp_path / "new", "--pin", "*.de=europe"), "Add --cluster"),
        (("-o", tmp_path / "new", "--pin", "europe"), "PATTERN=LABEL"),
        (("-o", tmp_path / "copy"), "Only a cluster writes to S3"),
    ]:
        result = run("crawl", site.url, *options)
        assert result.returncode == 2 and message in result.stderr
    assert not site.log


@pytest.mark.parametrize(("waits", "pings"), [([1], 0), ([70, 1], 1), ([70, 6, 1], 2)])
def test_a_worker_that_gets_a_late_answer_asks_again_before_it_fetches(monkeypatch, waits, pings):
    channel, asked, now = node.DriverChannel(), [], [0]

    def ask(question):
        now[0] += waits[len(asked)]
        asked.append(question)
        return f"to {question}"

    monkeypatch.setattr(channel, "ask", ask)
    monkeypatch.setattr(node, "time", SimpleNamespace(monotonic=lambda: now[0]))
    assert channel.ask_with_lease("report") == "to report" and asked == ["report", *[node.PING] * pings]
