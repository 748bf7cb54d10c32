import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio.archiveiterator import ArchiveIterator

import salticid
from salticid.api.importer import import_archives
from salticid.inputs import archives
from salticid.model.capture import Capture
from salticid.model.settings import DEFAULTS
from salticid.model.units import end_of
from salticid.store import warc
from tests.conftest import run
from tests.serve.replays import replaying
from tests.server import html, tree
from tests.shared import shared


def record(path, body, day="2020-01-01", status=200):
    capture = Capture(
        f"http://a.example{path}", end_of(f"{day}T00:00"), status, b"HTTP/1.1 %d X" % status, (), body.encode()
    )
    return warc.pack(capture).response


def load(out, *files):
    problems = []
    with suppress(salticid.Error):
        import_archives(files, out, {}, problems.append)
    return problems


def test_the_public_files_give_their_responses_or_say_why_not(tmp_path):
    files = [
        file for file in sorted(shared("data/warc").glob("*/*")) if not file.name.startswith(("LICENSE", "NOTICE"))
    ]
    assert len(files) == 23
    damaged, empty = set(), set()
    for number, file in enumerate(files):
        out = tmp_path / str(number)
        if load(out, file):
            damaged.add(file.name)
        elif not out.exists():
            empty.add(file.name)
        elif file.suffix == ".wacz" or "bad" in file.name or "wrong" in file.name:
            assert salticid.open(out).status().pages, file.name
        else:
            with file.open("rb") as stream:
                kinds = ("response", "revisit", "resource")
                dates = {r.rec_headers["WARC-Date"][:19] for r in ArchiveIterator(stream) if r.rec_type in kinds}
            assert {fetch.fetched_at[:19] for fetch in salticid.open(out).fetches()} == dates, file.name
        assert not out.exists() or salticid.open(out).verify().ok
    arcs = {file.name for file in files if ".arc" in file.suffixes}
    assert damaged - arcs == {"example-trunc.warc"}
    assert empty == {"example-digest.warc", "example-space-in-target-uri.warc.gz", "gzip_extra_sl.warc.gz"}


def test_versions_fall_into_place_in_any_order(tmp_path, out):
    years = {
        "2022": record("/a", html("A in 2022"), "2022-06-01") + record("/b", "", "2022-06-01", 404),
        "2020": record("/a", html("A in 2020"), "2020-06-01") + record("/b", html("B"), "2020-06-01"),
        "2021": record("/a", html("A in 2021"), "2021-06-01"),
    }
    for year, data in [*years.items(), ("again", years["2020"])]:
        (tmp_path / year).write_bytes(data)
        assert load(out, tmp_path / year) == []
    folder = salticid.open(out)
    titles = {year: sorted(page.title for page in folder.pages(as_of=year)) for year in ("2019", "2020", "2021", None)}
    assert titles == {"2019": [], "2020": ["A in 2020", "B"], "2021": ["A in 2021", "B"], None: ["A in 2022"]}
    assert (folder.status().pages, folder.status().requests, folder.verify().ok) == (1, 5, True)


RECORDS = [record(f"/{n}", html(n)) for n in range(5)]


@given(st.integers(0, 4), st.floats(0, 0.98), st.sampled_from(["cut", "flip"]), st.booleans())
def test_damage_costs_only_its_own_record(tmp_path, victim, where, kind, compressed):
    pieces = RECORDS.copy() if compressed else [gzip.decompress(member) for member in RECORDS]
    data = pieces[victim]
    start = 12 if compressed else data.index(b"\r\n\r\n") + 5
    offset = start + int(where * (len(data) - start - 8))
    pieces[victim] = data[:offset] + (b"" if kind == "cut" else bytes([data[offset] ^ 0x55]) + data[offset + 1 :])
    (tmp_path / "a.warc").write_bytes(b"".join(pieces))
    problems = []
    records = archives.records(tmp_path / "a.warc", DEFAULTS, io.BytesIO(), problems.append)
    found = [whole.fields["warc-target-uri"][-1] for whole in records]
    assert found == [str(n) for n in range(5) if n != victim] and problems


@pytest.mark.parametrize("share", [1, 0.9])
def test_our_own_wacz_comes_back_even_without_its_end(serve, crawl, tmp_path, share):
    folder = crawl(serve(otherwise=tree(12)).url)
    folder.export(package := tmp_path / "a.wacz")
    package.write_bytes(package.read_bytes()[: int(package.stat().st_size * share)])
    result = run("import", package, "-o", tmp_path / "back", "--json")
    assert bool(json.loads(result.stdout)["problems"]) == (share < 1)
    kept = ("url", "fetched_at", "digest", "markdown")
    assert [[page[name] for name in kept] for page in salticid.open(tmp_path / "back").pages()] == [
        [page[name] for name in kept] for page in folder.pages()
    ]


def test_a_file_that_is_no_archive_makes_no_folder(tmp_path, out):
    (tmp_path / "notes.txt").write_text("Hello")
    result = run("import", tmp_path / "notes.txt", "-o", out)
    assert result.returncode == 1 and "no WARC records" in result.stderr and not out.exists()


def zipped(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as package:
        for name, data in members.items():
            package.writestr(name, data)
    return file.getvalue()


def test_another_tools_wacz_is_read_once_and_not_again_for_each_record(tmp_path, monkeypatch):
    data = b"".join(record(f"/{n}", html(n)) for n in range(200))
    (tmp_path / "a.wacz").write_bytes(zipped({"archive/a.warc.gz": data}))
    sizes, read = [], zipfile.ZipExtFile.read

    def counted(file, size=-1):
        sizes.append(len(piece := read(file, size)))
        return piece

    monkeypatch.setattr(zipfile.ZipExtFile, "read", counted)
    assert len(list(archives.records(tmp_path / "a.wacz", DEFAULTS, io.BytesIO(), pytest.fail))) == 200
    assert len(data) <= sum(sizes) <= 2 * len(data)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_zip_file_of_packages_and_warc_files_gives_them_all(tmp_path, out, method):
    members = {f"crawl-{n}.wacz": zipped({"archive/a.warc.gz": RECORDS[n]}) for n in (0, 1)}
    members |= {"OLD.WARC.GZ": RECORDS[2], "b.warc.gz.open": RECORDS[3], "__MACOSX/._OLD.WARC.GZ": b"\0\5\26\7"}
    (tmp_path / "all.wacz").write_bytes(zipped(members, method))
    assert load(out, tmp_path / "all.wacz") == []
    assert sorted(page.title for page in salticid.open(out).pages()) == ["0", "1", "2", "3"]


def tarred(data):
    member = tarfile.TarInfo("a.warc.gz")
    member.size = len(data)
    return gzip.compress(member.tobuf() + data)


@pytest.mark.parametrize(
    ("pack", "cause"),
    [
        (bz2.compress, "bzip2"),
        (lzma.compress, "unxz"),
        (gzip.compress, "gzipped twice"),
        (tarred, "a tar file"),
        (lambda data: b"\x28\xb5\x2f\xfd" + gzip.decompress(data)[:50], "Zstandard"),
        (lambda data: zipped({"notes.txt": data}), "no WARC files"),
    ],
)
def test_a_file_that_is_packed_otherwise_is_named_as_such_and_the_others_are_read(tmp_path, out, pack, cause):
    (tmp_path / "odd").write_bytes(pack(gzip.compress(gzip.decompress(RECORDS[0]))))
    (tmp_path / "good").write_bytes(RECORDS[1])
    (problem,) = load(out, tmp_path / "odd", tmp_path / "good")
    assert cause in problem and [page.title for page in salticid.open(out).pages()] == ["1"]


def test_a_folder_in_place_of_files_gets_a_hint(tmp_path, out):
    with pytest.raises(salticid.Error, match="Name the files in it"):
        import_archives([tmp_path], out, {}, pytest.fail)


def raw(message, day="2021-01-01", fields=""):
    head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://a.example/\r\nWARC-Date: {day}T00:00:00Z\r\n"
    return gzip.compress(f"{head}{fields}Content-Length: {len(message)}\r\n\r\n{message}\r\n\r\n".encode())


OK = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"


@pytest.mark.parametrize(
    ("later", "title", "problem"),
    [
        (raw(f"HTTP/1.1 100 Continue\r\n\r\n{OK}<title>New</title>"), "New", None),
        (raw(f"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n{OK}<title>New</title>"), "New", None),
        (raw(OK), "Old", None),
        (raw(f"{OK}<title>Half</title>", fields="WARC-Segment-Number: 1\r\n"), "Old", "segments"),
    ],
    ids=["continue", "early hints", "a HEAD with neither request nor length", "a first segment"],
)
def test_only_a_final_and_whole_answer_replaces_a_page(tmp_path, out, later, title, problem):
    (tmp_path / "a.warc.gz").write_bytes(record("/", html("Old")) + later)
    problems = load(out, tmp_path / "a.warc.gz")
    assert [page.title for page in salticid.open(out).pages()] == [title]
    assert [problem in one for one in problems] == ([True] if problem else [])
    with replaying(out) as server:
        assert f"<title>{title}" in server.get("/replay/2100/http://a.example/").text
    salticid.open(out).export(tmp_path / "a.wacz")
    with zipfile.ZipFile(tmp_path / "a.wacz") as package:
        assert package.read("indexes/index.cdx").count(b"example,a)/ ") == (2 if title == "New" else 1)
