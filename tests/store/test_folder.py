import os
import shutil
import sqlite3
from contextlib import closing

import pytest

import salticid
from salticid.derived import derive
from salticid.store.folder import FORMAT
from tests.conftest import run
from tests.server import tree


@pytest.fixture
def site(serve, crawl):
    site = serve(otherwise=tree(20))
    crawl(site.url, max_pages=10)
    return site


def only(out, pattern):
    (file,) = out.glob(f"shards/*/{pattern}")
    return file


def overwrite(file, offset, data):
    with file.open("r+b") as stream:
        stream.seek(offset)
        stream.write(data)


def execute(out, statement):
    with closing(sqlite3.connect(only(out, "state.sqlite"))) as db, db:
        db.execute(statement)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda out: overwrite(only(out, "*.gz"), 3000, b"????"), "the record at byte"),
        (lambda out: os.truncate(only(out, "*.gz"), 3000), "bytes are missing"),
        (lambda out: only(out, "*.gz").unlink(), "the file is missing"),
        (lambda out: only(out, "state.sqlite").unlink(), "state.sqlite is missing"),
        (lambda out: overwrite(only(out, "state.sqlite"), 0, b"?" * 8192), "state.sqlite"),
        (lambda out: execute(out, "DELETE FROM versions WHERE fetch > 5"), "totals do not match"),
        (lambda out: execute(out, "UPDATE fetches SET digest = 'x' WHERE id = 4"), "not the one in the database"),
        (lambda out: shutil.rmtree(out / "shards"), "holds no database"),
    ],
)
def test_verify_finds_damage(site, out, damage, said):
    assert salticid.open(out).verify().ok
    damage(out)
    result = run("verify", out)
    assert result.returncode == 1 and said in result.stdout


def test_bytes_past_the_last_commit_are_cut_off(site, crawl, out):
    file = only(out, "*.gz")
    whole = file.read_bytes()
    file.write_bytes(whole + b"\x1f\x8b\x08 half a record")
    crawl([])
    assert file.read_bytes() == whole


def test_a_lost_database_does_not_cost_the_archive(site, crawl, out):
    size = only(out, "*.gz").stat().st_size
    for file in out.glob("shards/*/state.sqlite*"):
        file.unlink()
    with pytest.raises(salticid.Error, match="unknown to the database"):
        crawl(site.url)
    assert only(out, "*.gz").stat().st_size == size


def test_a_moved_folder_reads_and_resumes(site, out, tmp_path):
    before = list(salticid.open(out).pages())
    moved = out.rename(tmp_path / "a folder? #1 %20")
    assert list(salticid.open(moved).pages()) == before
    assert salticid.crawl([], moved, max_pages=None).status().pages == 20


def test_a_newer_format_is_refused(site, crawl, out):
    manifest = out / "crawl.toml"
    manifest.write_text(manifest.read_text().replace(f"format = {FORMAT}", f"format = {FORMAT + 1}"))
    for attempt in (lambda: salticid.open(out), lambda: crawl(site.url)):
        with pytest.raises(salticid.Error, match="newer than this Salticid"):
            attempt()


def test_settings_edited_in_notepad_are_taken_up(site, crawl, out):
    manifest = out / "crawl.toml"
    manifest.write_text(manifest.read_text().replace("max_pages = 10", "max_pages = 12"), "utf-16", newline="\r\n")
    assert crawl([]).status().pages == 12


def test_text_is_derived_once_and_the_cache_can_go(site, out, monkeypatch):
    pages = list(salticid.open(out).pages())
    with monkeypatch.context() as patch:
        patch.delattr(derive, "derive")
        assert list(salticid.open(out).pages()) == pages
    (out / "index" / "texts.sqlite").write_bytes(b"damaged" * 1000)
    assert list(salticid.open(out).pages()) == pages
    shutil.rmtree(out / "index")
    assert list(salticid.open(out).pages()) == pages
