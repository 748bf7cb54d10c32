"""An export into the same folder removes what it wrote before and no longer has, and nothing else."""

import json
import shutil

import pytest

import salticid
from salticid.export.folders import LIST
from tests.forum.posts.engines import ENGINES
from tests.forum.posts.forums import messages
from tests.search.folders import HOME, load, page, record
from tests.server import prose
from tests.store.test_damage import spoil


@pytest.fixture
def site(out):
    return load(out, *(record(path, page(path, prose(path)), "2020") for path in ("/a", "/old/b", "/c")))


@pytest.fixture
def md(site, tmp_path):
    site.export(tmp_path / "md")
    return tmp_path / "md"


def remove(out, *paths):
    return load(out, *(record(path, "", "2021", status=404) for path in paths))


def names(folder):
    return sorted(file.name for file in folder.rglob("*") if file.is_file() and file.name != LIST)


@pytest.mark.parametrize("has_list", [True, False])
def test_a_removed_page_goes_with_its_folder_and_the_users_files_stay(out, md, has_list, caplog):
    (edited,), (gone,) = md.rglob("c.md"), md.rglob("b.md")
    edited.write_text(edited.read_text() + "My note.")
    shutil.copy(gone, edited.with_name("mine.md"))
    if not has_list:
        (md / LIST).unlink()
    for _ in range(2):
        remove(out, "/old/b", "/c").export(md)
        assert names(md) == ["a.md", "c.md", "mine.md"] and not gone.parent.exists()
    assert caplog.text.count("c.md is no longer exported") == 1


@pytest.mark.parametrize("has_list", [True, False])
def test_other_crawls_tables_and_formats_keep_their_files(out, md, tmp_path, has_list):
    if not has_list:
        (md / LIST).unlink()
    other = load(
        tmp_path / "other",
        record("/thread/1", ENGINES["panels"].html(messages(4))),
        record("/a", page("/a", prose("/a")), "2019"),
    )
    remove(other.path, "/a").export(md, table="posts")
    other.export(md, format="tol")
    before = names(md)
    other.export(md)
    salticid.open(out).export(md, table="posts")
    assert names(md) == before and {"a.md", "b.md", "c.md", "1.md"} < set(before)


def test_the_folder_holds_the_last_choice_also_after_the_crawl_has_moved(out, md, tmp_path):
    remove(out, "/c").export(md)
    moved = salticid.open(out.rename(tmp_path / "moved"))
    moved.export(md, as_of="2020")
    assert names(md) == ["a.md", "b.md", "c.md"]
    moved.export(md)
    assert names(md) == ["a.md", "b.md"]


def test_tables_of_links_go_too(site, out, tmp_path):
    site.export(tmp_path / "tol", format="tol")
    remove(out, "/c").export(tmp_path / "tol", format="tol")
    assert len(names(tmp_path / "tol")) == 2


def test_nothing_is_removed_through_a_link_or_outside_the_folder(out, md, tmp_path):
    (folder,), (file,) = md.rglob("old"), md.rglob("c.md")
    listed = json.loads((md / LIST).read_text())
    for path in (folder, file):
        path.symlink_to(path.rename(tmp_path / path.name))
    entry = listed[file.relative_to(md).as_posix()]
    (md / LIST).write_text(json.dumps(listed | {"../c.md": entry, str(tmp_path / "c.md"): entry}))
    remove(out, "/old/b", "/c").export(md)
    assert (folder / "b.md").exists() and file.exists()


@pytest.mark.parametrize("damage", ["", "[1]", '{"a": 1, "\\u0000": null}'])
def test_a_damaged_list_is_no_list(site, md, damage):
    (md / LIST).write_text(damage)
    site.export(md)
    assert len(names(md)) == 3


def test_the_last_copy_of_a_damaged_page_stays(site, out, md):
    spoil(out, f"{HOME}/c")
    shutil.rmtree(out / "index")
    site.export(md)
    assert names(md) == ["a.md", "b.md", "c.md"]
