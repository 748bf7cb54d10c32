import json
import signal
import sys
from xml.etree import ElementTree

import pytest

import salticid
from salticid.api.refresher import Refresher
from salticid.model.access import Access
from salticid.refresher import watch_file
from tests.commands import invoke
from tests.conftest import run, start
from tests.server import html, prose
from tests.waiting import until

ATOM = "{http://www.w3.org/2005/Atom}"


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def edited(wiki, out):
    """A page whose ferry time has moved twice, and one that has gone."""

    def ferry(site, leaves):
        site.pages["/p/0"] = html("Ferry <b>&amp;\x1b", "/", text=f"{prose(1)} The ferry leaves at {leaves} daily.")

    site = wiki(prepare=lambda site: ferry(site, "noon"))
    for leaves in ("dusk", "dawn"):
        ferry(site, leaves)
        salticid.refresh(out, all=True)
        site.pages["/p/1"] = None
    return site


def test_changes_history_and_diff_tell_one_story(edited, out):
    url = f"{edited.origin}/p/0"
    changes = lines(invoke("changes", out, "--json"))
    assert sorted((row["kind"], row["url"][-4:]) for row in changes) == [("changed", "/p/0")] * 2 + [
        ("removed", "/p/1")
    ]
    assert lines(invoke("changes", out, "--json", "--since", changes[1]["at"])) == changes[1:]
    assert lines(invoke("export", out, "changes")) == changes

    first, second, third = lines(invoke("history", out, url, "--json"))
    assert (first["kind"], first["until"], second["at"], third["until"]) == (
        "added",
        second["at"],
        changes[0]["at"],
        None,
    )
    shown = invoke("diff", out, url).stdout
    assert "The ferry leaves at [-dusk-]{+dawn+} daily." in shown and prose(1) not in shown
    assert "[-noon-]{+dawn+}" in invoke("diff", out, "/p/0", "--from", "2020").stdout
    assert edited.folder.diff(url, since=first["at"], until=second["at"]).added == ["dusk"]
    last = edited.folder.diff(url, since=invoke("history", out, url).stdout.splitlines()[1].split()[0])
    assert (last.removed, last.since, last.until) == (["dusk"], second["at"], third["at"])
    assert prose("Page 1") in edited.folder.diff("/p/1").removed[0]
    assert "\x1b" not in invoke("history", out, url).stdout


def test_wrong_questions_get_plain_answers(edited, out, tmp_path):
    for arguments, status, message in [
        (("diff", out, "/p/3"), 0, "one version"),
        (("diff", out, "/p/0", "--to", "2020"), 1, "had not been fetched"),
        (("history", out, "/nowhere"), 1, "is not a page"),
        (("changes", out, "--since", "lately"), 2, "'lately': expected a time"),
        (("changes", out, "--from", "2021", "--to", "2020"), 2, "is after"),
        (("diff", out, "/p/0", "--from", "2021", "--to", "2020"), 2, "is after"),
        (("refresh", out, "--all", "--budget", "5"), 2, "Give one of them"),
        (("refresh", out, "--budget", "0"), 2, "1 or more"),
        (("refresh", out, "--every", "1h"), 2, "Add --watch"),
        (("refresh", out, "--feed", out / "crawl.toml"), 2, "belongs to the crawl"),
        (("refresh", tmp_path / "none"), 1, "does not exist"),
    ]:
        result = invoke(*arguments)
        assert (result.returncode, message in result.stderr) == (status, True), arguments


def test_the_feed_is_atom_with_crawled_text_as_text(edited, out):
    entries = ElementTree.fromstring(invoke("changes", out, "--atom").stdout).findall(f"{ATOM}entry")
    assert len({entry.findtext(f"{ATOM}id") for entry in entries}) == 3
    oldest = entries[-1]
    assert oldest.findtext(f"{ATOM}title").startswith("Changed: Ferry <b>&")
    assert oldest.find(f"{ATOM}link").get("href") == f"{edited.origin}/p/0"
    assert "[-noon-]{+dusk+}" in oldest.findtext(f"{ATOM}summary")


def hook(told, then="pass"):
    script = f"import os, sys; open({str(told)!r}, 'a').write(sys.stdin.read()); print('told'); {then}"
    return f'exec {sys.executable} -S -c "{script}"'


def test_a_command_gets_each_change_though_it_fails_and_is_not_saved(wiki, out, tmp_path):
    site, told = wiki(), tmp_path / "told"
    site.pages["/p/1"] = html("$(touch pwned)", "/")
    site.edit("/p/2")
    result = run("refresh", out, "--json", "--on-change", hook(told, "sys.exit(3)"), cwd=tmp_path)
    assert result.returncode == 0 and "status 3" in result.stderr and json.loads(result.stdout)["changed"] == 2
    changes = {row["url"][-4:]: row for row in map(json.loads, told.read_text().splitlines())}
    assert changes["/p/1"]["title"] == "$(touch pwned)" and prose(1, 12) in changes["/p/2"]["diff"]
    site.edit("/p/3")
    invoke("refresh", out)
    assert len(told.read_text().splitlines()) == 2 and not (tmp_path / "pwned").exists()

    for _ in range(2):
        run("refresh", out, "--on-change", hook(again := tmp_path / "again"))
        assert sorted(json.loads(line)["url"][-4:] for line in again.read_text().splitlines()) == ["/p/1", "/p/2"]


def test_what_a_killed_refresh_had_not_told_is_told_by_the_next(wiki, out, tmp_path):
    site, told = wiki(), tmp_path / "told"
    site.edit("/p/1", "/p/2")
    assert run("refresh", out, "--on-change", hook(tmp_path / "lost", "os.kill(os.getppid(), 9)")).returncode == -9
    for _ in range(2):
        run("refresh", out, "--on-change", hook(told))
        assert len(told.read_text().splitlines()) == 2


def test_a_watch_goes_on_until_it_is_interrupted(wiki, out, tmp_path):
    site, feed = wiki(), tmp_path / "changes.atom"
    watch = start("refresh", out, "--watch", "--budget", 2_000_000, "--feed", feed)
    for path in ("/p/1", "/p/2"):
        site.edit(path)
        until(lambda path=path: watch.poll() is not None or (feed.exists() and path in feed.read_text()))
    watch.send_signal(signal.SIGINT)
    assert "Interrupted" in watch.communicate()[1] and watch.returncode == 130
    assert site.folder.verify().ok


def test_a_watch_that_is_started_again_gets_no_new_money(wiki, out):
    site = wiki(count=60)
    for _ in range(3):
        next(Refresher(out, {}, Access()).watch(False, 40, None))
    assert 1 <= len(site.asked()) <= 10


def test_nor_does_one_that_was_interrupted_before_it_had_paid(wiki, out):
    def interrupted(run):
        run.wait(60)
        raise KeyboardInterrupt

    site = wiki(count=60)
    with pytest.raises(KeyboardInterrupt):
        next(Refresher(out, {}, Access(), wait=interrupted).watch(False, 8, "1d"))
    next(Refresher(out, {}, Access()).watch(False, 8, "1d"))
    assert watch_file.read(out)["budget"]["saved"] < 9 - len(site.asked()) < 8


def test_archives_have_a_history_in_whatever_order_they_come(wiki, out, tmp_path):
    site = wiki()
    site.edit("/p/1")
    site.pages["/p/2"] += "<footer>Generated at 10:00:01</footer>"
    salticid.crawl(site.url, tmp_path / "later", delay=0)
    for source in (tmp_path / "later", out):
        invoke("import", *source.glob("shards/*/*.warc.gz"), "-o", tmp_path / "both")
    both = salticid.open(tmp_path / "both")
    assert [(row.kind, row.url) for row in both.changes()] == [("changed", f"{site.origin}/p/1")]
    assert both.diff(f"{site.origin}/p/1").added == [prose(1, 12)]
