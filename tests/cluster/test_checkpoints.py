"""The real engine on a node's copy of a crawl, and the driver's side, with no Ray between them."""

import dataclasses
import itertools
import random
import shutil
import sqlite3
import threading
from contextlib import closing, suppress

import pytest

import salticid
from benchmarks.checkpoints import Node
from salticid.cluster import checkpoints
from salticid.cluster.manager import CheckpointManager
from salticid.engine.coordinator import Report
from salticid.model.settings import DEFAULTS
from salticid.model.visit import Visit
from salticid.store import deltas, folder, replica
from salticid.store.reader import Reader
from salticid.store.shard import Shard
from salticid.store.snapshots import Snapshots
from tests.conftest import paths
from tests.promises import folders
from tests.server import tree

pytestmark = pytest.mark.usefixtures("cache")
in_both = pytest.mark.parametrize("output", ["folder", "s3"], indirect=True)


class Output:
    """A crawl that a driver has taken."""

    def __init__(self, address, scratch):
        self.address, self._scratch, self.nodes = address, scratch, []
        self.take()

    def take(self):
        self.manager = CheckpointManager(replica.local(self.address))
        self.manager.recover()
        self.manager.take()

    def node(self, commit=None):
        root = self._scratch / f"node-{len(self.nodes)}"
        self.nodes.append(Node(root, self.manager.address, commit or self.manager.commit))
        return self.nodes[-1]

    def files(self):
        return self.manager.store.files("shards")

    def deltas(self):
        return [name for name in self.files() if deltas.SUFFIX in name]

    def pages(self):
        """Of a sound crawl, as a reader finds it."""
        site = salticid.open(self.address)
        assert site.verify().ok
        return len(paths(site))


def upload(root, s3):
    files = (path for path in root.rglob("*") if path.is_file())
    s3.objects |= {f"web/{path.relative_to(root)}": path.read_bytes() for path in files}
    return "s3://crawls/web"


@pytest.fixture
def output(request, serve, crawl, out, tmp_path):
    """With 5 of a site's 300 pages."""
    crawl(serve(otherwise=tree(300)).url, max_pages=5, render="never")
    manifest = folder.read_manifest(out)
    manifest.settings = dataclasses.replace(manifest.settings, cluster="auto")
    folder.write_manifest(out, manifest)
    in_s3 = getattr(request, "param", None) == "s3"
    output = Output(upload(out, request.getfixturevalue("s3")) if in_s3 else out, tmp_path)
    yield output
    for node in output.nodes:
        node.close()


def rows(database):
    with closing(sqlite3.connect(database)) as db:
        schema = "SELECT name, sql FROM sqlite_master WHERE tbl_name NOT IN ('changed', 'last_delta')"
        return {
            name: db.execute(f"SELECT {'' if 'ROWID' in sql else 'rowid,'} * FROM {name}").fetchall()
            if sql.startswith("CREATE TABLE")
            else sql
            for name, sql in db.execute(f"{schema} AND sql NOT NULL AND name NOT GLOB 'track *'").fetchall()
        }


@pytest.mark.parametrize("seed", range(3))
def test_a_snapshot_and_its_deltas_equal_the_database(tmp_path, seed):
    rng, stored = random.Random(seed), tmp_path / folder.DATABASE
    (tmp_path / f"{folder.DATABASE}{deltas.SUFFIX}").mkdir()
    shard = Shard(tmp_path / "node", 0, DEFAULTS)
    db, live = shard.tables(lambda db: db), folder.shard_path(tmp_path / "node", 0)
    writes = [
        lambda n: shard.remember("policy", str(n), rng.random()),
        lambda n: shard.ask_review(str(n), ""),
        lambda n: db.execute("DELETE FROM reviews WHERE site = ?", (str(n),)),
        lambda n: shard.save_robots(str(n), n, rng.randbytes(n)),
        lambda n: shard.post(n, Visit(f"http://a.example/{n}")),
        lambda n: db.execute("DELETE FROM outbox"),
        lambda n: db.execute("UPDATE OR REPLACE robots SET rowid = ? WHERE origin = '1'", (n + 100,)),
        lambda n: db.execute("INSERT OR IGNORE INTO scores VALUES (?, 1, '')", (n,)),
        lambda n: db.execute("DELETE FROM scores WHERE url = ?", (n,)),
    ]
    with closing(shard), closing(Snapshots(live, is_stored=False)) as snapshots:
        for _ in range(25):
            snapshots.track()
            for write in rng.choices(writes, k=rng.randint(0, 12)):
                write(rng.randint(0, 3))
            shard.commit()
            committed = rows(live / folder.DATABASE)
            if rng.random() < 0.3:
                shard.remember("policy", "not committed yet", rng.random())
            number, _ = snapshots.save(draft := tmp_path / "draft", may_be_delta=rng.random() < 0.9)
            draft.replace(stored if number is None else deltas.name_of(str(stored), number))
            assert rows(deltas.up_to_date(stored)) == committed
    assert len(deltas.numbers(stored)) > 15


@in_both
def test_a_checkpoint_holds_only_what_is_new_and_readers_see_it(output):
    node = output.node().crawl(80).save(is_last=True)
    whole = sum(node.sent)
    node.sent.clear()
    assert 0 < sum(node.crawl(85).save().sent) < whole / 15
    assert output.deltas() and output.pages() == 85


@in_both
def test_a_shard_goes_from_owner_to_owner_and_ends_as_an_ordinary_folder(output, cache):
    for pages in (10, 20, 30):
        output.node().crawl(pages - 5, warc_size=12_000).save().crawl(pages, warc_size=12_000).save()
        assert output.pages() == pages
    output.node().crawl(35).save(is_last=True).crawl(40).save()
    assert output.deltas() and output.pages() == 40
    last = output.node().save(is_last=True)
    assert not output.deltas() and output.pages() == 40 and not list(cache.glob("merged/*"))
    assert not list(last.root.glob("shards/*/*-00000.warc.gz")), "a node has no use for finished files"


@in_both
def test_files_are_stored_whole_again_before_their_deltas_are_many(output):
    node, counts = output.node(), []
    for pages in range(6, 14):
        node.crawl(pages).save()
        counts.append(len(output.deltas()))
    assert max(counts) <= 5 and counts != sorted(counts) and output.pages() == 13


def test_a_shard_that_stays_on_its_node_for_another_term_loses_nothing(output):
    node = output.node().crawl(10).save().crawl(15).save(is_last=True)
    node.restore(range(16), kept=range(16))
    node.crawl(20).save()
    assert output.deltas() and output.pages() == 20


def test_a_reader_that_is_open_follows_the_checkpoints(output, out):
    node = output.node()
    with closing(Reader(out)) as reader:
        for pages, is_last in [(10, False), (15, False), (20, True), (25, False)]:
            node.crawl(pages).save(is_last)
            assert len(list(reader.versions())) == pages


def test_after_a_killed_driver_a_local_crawl_takes_in_the_deltas(output, crawl):
    output.node().crawl(20).save()
    assert output.deltas()
    assert crawl([], max_pages=25, cluster="none").status().pages == 25
    assert not output.deltas() and output.pages() == 25


@pytest.mark.parametrize("is_last", [False, True])
def test_a_seed_stays_removed_though_a_killed_driver_left_a_checkpoint_to_finish(output, out, monkeypatch, is_last):
    node = output.node().crawl(10).save()
    with monkeypatch.context() as patch:
        patch.setattr(output.manager, "_put_in_place", lambda batch: None)
        node.crawl(15).save(is_last)
    site = salticid.open(out)
    site.remove_seeds([seed.url for seed in site.seeds()])
    output.take()
    assert (list(site.seeds()), output.pages()) == ([], 15)


def test_what_a_new_driver_adds_to_a_shard_in_s3_is_kept_with_its_deltas(s3, serve, crawl, out, tmp_path):
    crawl(serve(otherwise=tree(30)).url, max_pages=5)
    output = Output(upload(out, s3), tmp_path)
    with closing(output.node()) as node:
        node.crawl(10).save()
    (number,) = folder.existing_shards(root := replica.local(output.address))
    with closing(Shard(root, number, DEFAULTS)) as shard:
        shard.remember("driver", "seed", 1)
        shard.commit()
    output.manager = CheckpointManager(root)
    output.manager.take()
    with closing(output.node()) as node:
        node.crawl(15).save()
    with closing(Reader(replica.local(output.address))) as reader:
        assert output.pages() == 15 and reader.recall("driver", shard=number) == {"seed": 1}


@in_both
def test_bytes_that_a_crash_left_in_a_warc_file_are_replaced(request, output, out):
    (name,) = (name for name in output.files() if name.endswith(".warc.gz"))
    with (out / name).open("ab") as file:
        file.write(bytes(50_000))
    if output.address != out:
        upload(out, request.getfixturevalue("s3"))
    output.node().crawl(10).save()
    assert output.pages() == 10 and output.files()[name].size < 50_000


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:-9])])
def test_a_damaged_delta_is_named_and_nothing_is_changed(output, out, crawl, damage):
    output.node().crawl(10).save().crawl(15).save()
    first = out / min(output.deltas())
    whole = first.read_bytes()
    damage(first)
    for use in (lambda: salticid.open(out).status(), lambda: crawl([], cluster="none")):
        with pytest.raises(salticid.Error, match=f"{first.name} is damaged or missing"):
            use()
    first.write_bytes(whole)
    assert output.pages() == 15


def test_a_link_is_acknowledged_only_once_it_is_in_a_checkpoint(output):
    may_commit = threading.Event()
    node = output.node(lambda batch: (may_commit.wait(), output.manager.commit(batch))).crawl(30)
    for receipts in ([(1, 1)], [(1, 2)]):
        node.gate(report := Report(0, busy=False, receipts=receipts))
        assert report.busy and not report.receipts and output.pages() == 5
    may_commit.set()
    while not report.receipts:
        node.gate(report := Report(0, busy=False))
    assert report.receipts == [(1, 1)] and output.pages() == 30
    node.save()


def test_an_owner_that_was_given_up_changes_nothing(output, crawl, out):
    output.node(lambda batch: None).crawl(30).save()
    assert crawl([], max_pages=7, cluster="none").status().pages == 7
    assert output.pages() == 7 and not (out / "incoming").exists()


@in_both
def test_a_driver_that_was_replaced_commits_nothing_and_leaves_its_successor_alone(output):
    old, node = output.manager, output.node()
    output.take()
    with pytest.raises(salticid.Error, match="taken over"):
        node.crawl(30).save()
    old.release()
    assert output.pages() == 5
    output.node().crawl(10).save()
    assert output.pages() == 10


@in_both
@pytest.mark.parametrize("is_last", [False, True])
def test_a_checkpoint_that_was_cut_off_at_any_step_is_finished_by_the_next_run(output, monkeypatch, is_last):
    class Killed(Exception):
        pass

    def dying(step):
        return lambda *arguments: step(*arguments) if next(left, None) is not None else throw()

    def throw():
        raise Killed

    monkeypatch.setattr(checkpoints, "_LEAST_COST", 0)
    for steps in itertools.count():
        pages, store, left = 10 + 6 * steps, output.manager.store, iter(range(steps))
        node = output.node().crawl(pages - 3, warc_size=8000).save().crawl(pages, warc_size=8000)
        with monkeypatch.context() as patch, suppress(Killed):
            for name in ("put_in_place", "remove"):
                patch.setattr(store, name, dying(getattr(store, name)))
            node.save(is_last)
            break
        output.take()
        assert output.pages() == pages
    assert steps > 1 and output.pages() == pages


@pytest.mark.parametrize("in_s3", [False, True])
def test_a_checkpoint_of_the_first_release_is_restored(request, tmp_path, in_s3):
    """Those were whole files of format 1. This one's driver was killed before it had put them in place."""
    shutil.unpack_archive(folders.ARCHIVES[1], tmp_path)
    root = tmp_path / "guide"
    expected = paths(salticid.open(root))
    shutil.move(root / "shards", root / "incoming" / "batch" / "shards")
    (root / "incoming" / "batch" / "ready").touch()
    output = Output(upload(root, request.getfixturevalue("s3")) if in_s3 else root, tmp_path)
    with closing(output.node()) as node:
        for key in "ab":
            with closing(Shard(node.root, number := folder.existing_shards(node.root)[0], DEFAULTS)) as shard:
                shard.remember("node", key, 1)
                shard.commit()
            node.save()
    assert output.deltas() and output.pages() == len(expected) > 5
    with closing(Reader(replica.local(output.address))) as reader:
        assert reader.recall("node", shard=number) == {"a": 1, "b": 1}
