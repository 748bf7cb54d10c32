import shutil
import threading
from collections import Counter
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

import salticid
from salticid.cluster import placement
from salticid.cluster.checkpoints import CheckpointManager, Checkpoints
from salticid.cluster.placement import Node
from salticid.engine.coordinator import Report
from salticid.store import sharding
from salticid.store.replica import MARKER, Replica
from tests.conftest import paths, run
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


@pytest.fixture
def node(serve, crawl, out, tmp_path):
    """A folder of 5 pages in manager, and a copy of it on a node, which `go_on` crawls further."""
    site = serve(otherwise=tree(30))
    crawl(site.url, max_pages=5, warc_size="4kB")
    manager = CheckpointManager(out)
    manager.take()
    replica = Replica.create(tmp_path / "node", manager.address)
    replica.pull()

    def go_on(pages):
        shutil.copytree(out, tmp_path / "further", dirs_exist_ok=True)
        salticid.crawl([], tmp_path / "further", max_pages=pages)
        shutil.copytree(tmp_path / "further" / "shards", replica.root / "shards", dirs_exist_ok=True)

    go_on.manager, go_on.replica = manager, replica
    return go_on


def checkpoints(node, commit):
    shutil.rmtree(node.replica.root / "shards")
    saver = Checkpoints(node.replica, list(range(16)), commit)
    node(30)
    return closing(saver)


def test_a_link_is_acknowledged_only_once_it_is_in_a_checkpoint(node, out):
    may_commit = threading.Event()
    with checkpoints(node, lambda batch: (may_commit.wait(), node.manager.commit(batch))) as saver:
        for receipts in ([(1, 1)], [(1, 2)]):
            saver.gate(report := Report(0, busy=False, receipts=receipts))
            assert report.busy and not report.receipts and salticid.open(out).status().pages == 5
        may_commit.set()
        while not report.receipts:
            saver.gate(report := Report(0, busy=False))
        assert report.receipts == [(1, 1)] and salticid.open(out).status().pages == 30
        saver.finish()
    assert salticid.open(out).verify().ok
    assert len(list(node.replica.root.glob("shards/*/*.warc.gz"))) <= 1 < len(list(out.glob("shards/*/*.warc.gz")))
    assert paths(salticid.open(node.replica.root)) == paths(salticid.open(out))


def test_an_owner_that_was_given_up_changes_nothing(node, crawl, out):
    with checkpoints(node, lambda batch: None) as saver:
        saver.save()
    assert crawl([], max_pages=7).status().pages == 7
    assert salticid.open(out).verify().ok and not (out / "incoming").exists()


def test_a_driver_that_was_replaced_commits_nothing(node, out):
    CheckpointManager(out).take()
    with checkpoints(node, node.manager.commit) as saver, pytest.raises(salticid.Error, match="taken over"):
        saver.save()
    assert salticid.open(out).status().pages == 5


@pytest.mark.parametrize("moves", [0, 1, 2])
def test_a_checkpoint_that_was_half_in_place_is_finished_by_the_next_run(node, crawl, out, monkeypatch, moves):
    store, left = node.manager._store, iter(range(moves))
    monkeypatch.setattr(store, "move", lambda *names: (next(left), type(store).move(store, *names)))
    with checkpoints(node, node.manager.commit) as saver, pytest.raises(StopIteration):
        saver.save()
    assert len(paths(salticid.open(out))) == 5
    assert len(paths(crawl([], max_pages=5))) == 30 and salticid.open(out).verify().ok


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
