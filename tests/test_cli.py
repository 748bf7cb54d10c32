import json
import os
import shlex
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import salticid
from salticid.cli import seeds
from tests.commands import invoke
from tests.conftest import COMMAND, run
from tests.server import Site, html, prose, redirect, tree

ROOT = Path(__file__).parents[1]


@pytest.fixture
def dead():
    site = Site()
    site.stop()
    return site.url


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--max-page", "3"], "--max-pages"),
        (["--max-pages", "ten"], "expected a whole number"),
        (["--delay", "-1"], "expected seconds"),
        (["--scope", "site"], "expected one of prefix, host, domain, any"),
        (["--select", "price"], "expected NAME=CSS"),
        (["--select", "p=[["], "not a CSS selector"),
        (["--header", "A: b\r\nC: d"], "on one line"),
        (["--proxy", "ftp://127.0.0.1:1"], "HTTP, HTTPS or SOCKS proxy"),
        (["--seeds", "missing.txt"], "Cannot read missing.txt"),
        (["ftp://127.0.0.1/"], "not a web address"),
    ],
)
def test_wrong_usage_gets_one_line_and_makes_nothing(dead, out, arguments, said):
    result = invoke("crawl", dead, "-o", out, *arguments)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 2 and said in line and not out.exists()


def test_a_word_that_has_strayed_from_its_option_is_no_seed():
    with pytest.raises(salticid.UsageError, match="put that in quotes"):
        list(seeds.read(["birds"], ()))
    assert [seed.url for seed in seeds.read(["localhost", "wiki:81"], ())] == ["http://localhost/", "http://wiki:81/"]


def test_a_folder_with_other_files_is_left_alone(dead, tmp_path):
    (tmp_path / "thesis.odt").touch()
    result = invoke("crawl", dead, "-o", tmp_path)
    assert result.returncode == 2 and "holds other files, such as thesis.odt" in result.stderr
    assert os.listdir(tmp_path) == ["thesis.odt"]
    assert "not a crawl folder" in invoke("status", tmp_path).stderr


def test_a_dead_host_is_a_failure_with_its_cause(dead, out):
    result = invoke("crawl", dead, "-o", out, "--retries", 0)
    _scope, line = result.stderr.splitlines()
    assert result.returncode == 1 and "connection refused" in line and "Check the address" in line


def test_seeds_come_from_arguments_files_and_standard_input(serve, out, tmp_path):
    site = serve({f"/{name}/": html(name) for name in "abcde"})
    (tmp_path / "b.txt").write_text(f"{site.url}b/")
    (tmp_path / "c.csv").write_text(f"url,note\n{site.url}c/,mine")
    bare = f"127.0.0.1:{site.server_port}/a/"
    run("crawl", bare, "b.txt", "--seeds", "c.csv", "-", "-o", out, "--delay", 0, input=f"{site.url}d/", cwd=tmp_path)
    assert json.loads(run("crawl", "-o", out, "--json", input=f"{site.url}e/").stdout)["pages"] == 5


def test_changes_skips_and_remedies_are_told(serve, out):
    site = serve(otherwise=tree(20))
    first = invoke("crawl", site.url, "-o", out, "--delay", 0, "--max-depth", 1)
    assert first.stdout == "" and f"Scope: everything under {site.url}" in first.stderr
    assert "14  deeper than the limit (raise --max-depth)" in first.stderr
    assert f"    {site.url}p/1" in invoke("why", out, site.url + "p/6#x").stdout
    assert json.loads(invoke("why", out, site.url + "nowhere", "--json").stdout)["state"] == "unknown"
    assert "--max-depth changes from 1 to none" in invoke("crawl", site.url, "-o", out, "--max-depth", "none").stderr
    assert invoke("status", out).stdout.startswith("Done: 20 pages")


def test_a_finished_crawl_that_is_run_again_tells_its_real_scope_and_of_refreshing(serve, out, monkeypatch):
    monkeypatch.chdir(out.parent)
    site = serve({"/docs": redirect("/docs/"), "/docs/": html("Docs")})
    first, second = (invoke("crawl", f"{site.url}docs", "-o", out, "--delay", 0).stderr for _ in range(2))
    assert f"Scope: everything under {site.url}docs/\n" in second
    assert f"salticid refresh {out}" in second and "refresh" not in first.replace(str(out), "")
    suggested = shlex.split(first.rpartition(": salticid ")[2])
    assert invoke(*suggested).returncode == 0 and "# Docs" in (out.parent / suggested[-1]).read_text()


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("http://127.0.0.1:1/", "salticid crawl http://127.0.0.1:1/ -o DIR"),
        ("resume crawl", "Try `salticid crawl -o DIR`"),
        ("status crawls", "Did you mean crawl?"),
        ("why http://127.0.0.1:1/ crawl", "comes first, as in: salticid why docs"),
        ("search spiders crawl", "comes first, as in: salticid search docs"),
        ("why crawl page.html", "A path starts with /"),
        ("export crawl posts", "There are no posts to export. They come from `salticid forum`."),
        ("export crawl -o all.md", "Wrote 1 page to all.md"),
        ("search crawl page --as-of 2001", "no pages yet at that time"),
    ],
)
def test_a_wrong_guess_is_shown_the_way(serve, crawl, out, typed, said, monkeypatch):
    monkeypatch.chdir(out.parent)
    crawl(serve(otherwise=tree(1)).url)
    assert said in invoke(*typed.split()).stderr


def test_crawled_text_cannot_steer_the_terminal(serve, out):
    site = serve(
        {"/": html("Home") + "<a href=/a.zip>\x1b[2J\x9b</a>", "/robots.txt": "User-agent: *\nDisallow: /\x1b[2J"}
    )
    invoke("crawl", site.url, "-o", out, "--delay", 0)
    said = invoke("why", out, site.url + "a.zip").stdout
    assert "[2J" in said and not set(said) & set("\x1b\x9b")


def test_the_cells_of_a_table_stay_apart_in_a_diff(serve, crawl, out):
    def timetable(hour):
        return html("Ferry", text=f"{prose(1)}<table><tr><th>From<th>At<tr><td>Quay<td>{hour}</table>")

    crawl((site := serve({"/": timetable("noon")})).url)
    site.routes["/"] = timetable("dusk")
    salticid.refresh(out, all=True)
    assert "Quay\t[-noon-]{+dusk+}" in invoke("diff", out, "/").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_live_line(serve, out):
    import pty

    ours, theirs = pty.openpty()
    redrawn = threading.Event()
    site = serve({"/": lambda request: redrawn.wait(300) and html("Home")})
    command = [*COMMAND, "crawl", site.url, "-o", out, "--delay", "0", "--timeout", "1h"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=theirs):
        shown = b""
        while b"Done" not in shown:
            shown += os.read(ours, 4096)
            if shown.count(b" queued ") >= 3:
                redrawn.set()
    os.close(ours)
    os.close(theirs)
    assert redrawn.is_set() and shown.partition(b"Done")[0].count(b"\n") == 1  # After the scope.


def test_a_closed_pipe_ends_an_export_quietly(serve, crawl, out):
    crawl(serve({"/": html("Home", "/long"), "/long": html("Long", text=prose(1, 20_000))}).url)  # Past a pipe's room.
    result = subprocess.run(
        f"{shlex.join([*COMMAND, 'export', str(out)])} | head -1", shell=True, capture_output=True, text=True
    )
    assert json.loads(result.stdout)["depth"] == 0 and result.stderr == ""


def test_the_demo_and_what_it_suggests_from_a_wheel_outside_the_checkout(tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), installed := tmp_path / "site", "zip")
    assert "salticid = salticid.cli:main" in next(installed.glob("*/entry_points.txt")).read_text()
    monkeypatch.chdir(tmp_path)
    environment = os.environ | {"PYTHONPATH": str(installed)}
    where = subprocess.check_output([sys.executable, "-c", "import salticid; print(salticid)"], env=environment)
    assert bytes(installed) in where

    result = run("demo", env=environment)
    assert result.returncode == 0 and "Done: 8 pages" in result.stderr
    assert "1 changed" in result.stderr and "{+sees as sharply" in result.stdout and "post by maratus" in result.stdout
    suggestions = [shlex.split(line) for line in result.stdout.splitlines() if "salticid-demo" in line]
    assert len(suggestions) == 5
    for command in (command for command in suggestions if "serve" not in command):
        assert command[: len(COMMAND)] == COMMAND and invoke(*command[len(COMMAND) :]).returncode == 0
    assert len(list(salticid.open(tmp_path / "salticid-demo" / "1-forum").posts())) == 26
    assert "new folder" in invoke("demo", "-o", "salticid-demo/1").stderr
