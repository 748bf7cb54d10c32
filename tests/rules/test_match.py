"""`salticid match`, on each kind of source."""

import json
import os
import pty
import signal
import subprocess
import threading

import pytest

import salticid
from salticid.api import matching
from salticid.inputs import text_files
from salticid.rules import files
from tests.browser.pages import app
from tests.commands import invoke
from tests.conftest import COMMAND, run
from tests.forum.posts.engines import ENGINES
from tests.forum.posts.forums import messages
from tests.inputs.test_import import load, record
from tests.server import Reply, html, prose, tree

RULES = "# Reguły o wojnie i pomocy\nWAR: wojn*[/]\n  bitw*\nWAR[+<5]żołnierz*\n"
TEXT = "Wstęp do książki.\n\nPo wojnie każdy\nżołnierz wrócił. Żołnierze śpią.\n"
SENTENCE = "Po wojnie każdy żołnierz wrócił."


def rows(*arguments, **keywords):
    result = invoke("match", "--json", *arguments, **keywords)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1250", "iso-8859-2"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_in_any_usual_encoding(tmp_path, encoding, newline):
    (rules := tmp_path / "war.rules").write_text(RULES, "utf-8" if "8859" in encoding else encoding, newline=newline)
    (text := tmp_path / "war.txt").write_text(TEXT, encoding, newline=newline)
    (row,) = matching.match(files.load(rules), [text])
    assert (row.source, row.sentence, row.rule) == (str(text), SENTENCE, "WAR[+<5]żołnierz*")
    assert row.words == ["wojnie", "żołnierz"]


@pytest.mark.parametrize("paragraphs", [TEXT, TEXT.replace("\n\n", "\n")])
def test_a_long_file_is_read_in_blocks_and_loses_nothing(tmp_path, monkeypatch, paragraphs):
    monkeypatch.setattr("salticid.rules.prose._LONGEST_PARAGRAPH", 3000)
    monkeypatch.setattr(text_files, "_BLOCK", 1001)
    (text := tmp_path / "long.txt").write_text(paragraphs * 2000, newline="\r\n")
    assert [row.sentence for row in matching.match(files.load(RULES), [text])] == [SENTENCE] * 2000


def test_inline_rules_and_standard_input():
    found = rows("-e", "PET: cat[/]dog", "-e", "PET[+]sat", "-e", "mat", "-", input="A cat sat on a mat. No.")
    assert [(row["source"], row["rules"], row["words"]) for row in found] == [
        ("-", ["PET[+]sat", "mat"], ["cat", "sat", "mat"])
    ]
    assert rows("-e", "dog", "-", input="A cat.") == []


def test_a_terminal_gets_highlights_and_no_escapes_from_the_text(tmp_path):
    (text := tmp_path / "a.txt").write_text("A \x1b]0;title\x07 cat.")
    ours, theirs = pty.openpty()
    plain = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    subprocess.run([*COMMAND, "match", "-e", "cat", text], stdout=theirs, env=plain, check=True)
    shown = os.read(ours, 4096).decode()
    os.close(ours), os.close(theirs)
    assert "\x1b[33m\x1b[1mcat\x1b[0m" in shown and "\x1b]" not in shown
    assert "\x1b" not in run("match", "-e", "cat", text).stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["-e", "a b", "a.txt"], "-e, line 1, column 3"),
        (["cat[+]sat", "a.txt"], "put -e before it"),
        (["-e", "cat"], "a folder, a text file or a URL"),
        (["-e", "cat", "a.txt", "missing.txt"], "no file or folder missing.txt"),
        (["-e", "cat", "."], "not a crawl folder"),
        (["-e", "cat", "a.bin"], "not a text file"),
        (["-e", "cat", "a.txt", "--as-of", "2020"], "needs crawl folders"),
        (["-e", "cat", "a.txt", "--max-pages", "3"], "no source is a URL"),
        (["-e", "cat", "a.txt", "--gateways", "2"], "needs --volunteers"),
    ],
)
def test_wrong_usage_is_refused_before_any_result(tmp_path, monkeypatch, arguments, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("A cat.")
    (tmp_path / "a.bin").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    result = invoke("match", *arguments)
    assert (result.returncode, result.stdout) == (2, "") and said in result.stderr


def test_headings_items_and_cells_end_a_sentence_and_a_wrapped_line_does_not(serve, crawl):
    apart = "<h2>dirty</h2><p>bomb</p><ul><li>dirty<li>bomb</ul><table><tr><th>dirty<th>bomb<tr><td>a<td>dirty"
    apart += "<tr><td>bomb<td>b</table>"
    routes = {
        "/": html("Home", "/column", "/plain", text=f"{prose(1)}</p>{apart}<p>One <b>dirty</b><br>bomb."),
        "/column": html("Column", text=f"{prose(2)}</p><table><tr><th>dirty<tr><td>bomb<tr><td>c</table><p>"),
        "/plain": Reply("Another dirty\nbomb.", content_type="text/plain"),
    }
    found = crawl(serve(routes).url).match("dirty[+]bomb")
    assert [row.sentence for row in found] == ["One dirty bomb.", "Another dirty bomb."]


def test_a_folder_as_it_was(tmp_path, out):
    old, new = (record("/a", html("A", text=f"The {year} cat."), f"{year}-06-01") for year in (2020, 2022))
    (archive := tmp_path / "a.warc.gz").write_bytes(old + new)
    load(out, archive)
    assert [row["sentence"] for row in rows("-e", "cat", out, "--as-of", "2021")] == ["The 2020 cat."]
    assert [row.sentence for row in salticid.open(out).match("cat")] == ["The 2022 cat."]


def test_a_sentence_of_a_post_is_given_once(serve, crawl, out):
    thread = messages(5)
    thread[2].paragraphs.append("My rye starter died.")
    site = crawl(serve({"/": ENGINES["panels"].html(thread)}).url, max_depth=0)
    assert [row.sentence for row in site.match("rye")] == ["My rye starter died."]
    (row,) = rows("-e", "rye", out, "--kind", "post")
    assert (row["kind"], row["id"]) == ("post", list(site.posts())[2].id)


def test_states_are_matched_and_what_they_share_is_given_once(serve, crawl, browser):
    body = "<p>A cat is always here.</p><button onclick=\"show('A cat was hidden.')\">More</button>"
    found = list(crawl(serve({"/": app("", body)}).url, explore=True, max_depth=0).match("cat"))
    assert [row.sentence for row in found] == ["A cat is always here.", "A cat was hidden."]
    assert found[1].kind == "state"


def test_live_matches_come_while_the_crawl_goes_on_and_leave_nothing_behind(serve, tmp_path):
    answer = threading.Event()
    routes = {
        "/": html("Home", "/slow", "/private", text="The first cat."),
        "/slow": lambda request: answer.wait(600) and html("Slow", text="The second cat."),
        "/robots.txt": Reply("User-agent: *\nDisallow: /private", content_type="text/plain"),
    }
    site = serve(routes)
    command = [*COMMAND, "match", "-e", "cat", site.url, "--delay", "0", "--timeout", "10m", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": str(tmp_path)}) as process:
        assert json.loads(process.stdout.readline())["sentence"] == "The first cat."
        answer.set()
        assert json.loads(process.stdout.read())["source"] == site.url + "slow"
    assert process.returncode == 0 and site.asked == ["/", "/slow"] and not list(tmp_path.iterdir())


@pytest.mark.parametrize("volunteers", [[], ["--volunteers", "--wait", "0"]])
def test_an_interrupted_crawl_is_saved(serve, out, volunteers):
    command = [*COMMAND, "match", "-e", "page", serve(otherwise=tree(10_000)).url, "-o", out, *volunteers]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130 and salticid.open(out).status().stop_reason == "interrupted"


def test_a_site_that_gives_nothing_is_a_failure(serve):
    result = run("match", "-e", "cat", serve().url, "--delay", "0")
    assert result.returncode == 1 and "404" in result.stderr


def test_a_caller_can_stop_a_search_that_finds_nothing(serve):
    site = serve(otherwise=tree(10**9))  # It has no end.
    assert not list(matching.match(files.load("cat"), [site.url], stop=lambda: len(site.asked) > 1))
    assert len(site.asked) > 1
