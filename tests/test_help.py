import json
import os
import shlex
import subprocess
import sys

import click
import pytest

import salticid
from salticid import extras
from salticid.cli import salticid as top
from tests.commands import invoke
from tests.conftest import COMMAND


def commands(group=top, path=()):
    for name, command in group.commands.items():
        yield from commands(command, (*path, name)) if isinstance(command, click.Group) else [((*path, name), command)]


@pytest.mark.parametrize(("path", "command"), list(commands()), ids=[" ".join(path) for path, _ in commands()])
def test_each_command_has_an_example_that_it_accepts(path, command):
    words = shlex.split(command.epilog.rpartition("salticid ")[2].removesuffix(')"'))
    assert tuple(words[: len(path)]) == path
    command.make_context(path[-1], words[len(path) :])


def test_an_option_has_one_name_and_one_kind_of_value_everywhere():
    kinds = {}
    for _, command in commands():
        for option in (parameter for parameter in command.params if isinstance(parameter, click.Option)):
            for flag in option.opts:
                kinds.setdefault(flag, set()).add(option.is_flag)
            assert ("--from" in option.opts) == ("--since" in option.opts)
            assert ("--to" in option.opts) == ("--until" in option.opts)
    assert [flag for flag, found in kinds.items() if len(found) > 1] == []


def test_help_lists_commands_by_task_and_imports_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True
    )
    assert "Fetch:\n  crawl " in result.stdout and "..." not in result.stdout.partition("Options:")[2]
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported and imported.isdisjoint({"aiohttp", "asyncio", "numpy", "selectolax", "sqlite3"})


def test_bash_completes(tmp_path):
    offers = {
        "fo": "forum",
        "crawl --max-p": "--max-pages",
        "crawl --scope d": "domain",
        "explore --strategy hy": "hypercube",
        "export docs po": "posts",
        "export docs --format pa": "parquet",
        "search docs --kind st": "state",
        "status do": "compopt -o dirnames",
        "crawl --seeds se": "compopt -o default",
    }
    (program := tmp_path / "salticid").write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
    program.chmod(0o755)
    script = """
        eval "$(salticid completion bash)"; compopt() { echo -n "compopt $1 $2"; }
        for typed; do
            COMP_WORDS=(salticid $typed); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); COMPREPLY=()
            _salticid_completion salticid; echo "${COMPREPLY[@]}"
        done
    """
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    result = subprocess.run(["bash", "-c", script, "bash", *offers], capture_output=True, text=True, env=environment)
    assert result.stdout.splitlines() == list(offers.values()), result.stderr


def test_the_doctor_starts_the_browser(browser):
    found = json.loads(invoke("doctor", "--json").stdout)
    assert (found["browser"]["path"], found["browser"]["problem"]) == (browser, None)
    assert found["extras"].keys() == extras.EXTRAS.keys() and found["cores"] and found["max_requests"]


def test_an_old_sqlite_is_named_by_the_doctor_and_by_each_command(serve, crawl, out, monkeypatch):
    site = serve({"/": "<p>Eight eyes"})
    crawl(site.url)
    asked = list(site.asked)
    monkeypatch.setenv("SALTICID_BROWSER", "none-such")
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    for words in (["doctor"], ["status", out], ["crawl", site.url, "-o", out.with_name("new")]):
        result = invoke(*words)
        assert result.returncode == 1 and "needs SQLite 3.35 or later" in result.stderr
    assert list(site.asked) == asked
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 35, 0))
    assert invoke("doctor").returncode == 0


def test_the_doctor_names_what_is_wrong_and_no_secret(browser, serve, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.setenv("SALTICID_BROWSER", "false")
    monkeypatch.setenv("http_proxy", serve().origin.replace("//", "//me:secret@"))
    told = invoke("doctor").stdout
    assert "false does not start" in told and "pip install 'salticid[cluster]'" in told
    assert "http_proxy" in told and "secret" not in told


def test_help_does_not_load_the_web_apis_library():
    imports = subprocess.run([sys.executable, "-X", "importtime", "-m", "salticid", "--help"], capture_output=True)
    assert b"click" in imports.stderr and b"pydantic" not in imports.stderr


def test_an_export_from_the_cache_loads_neither_that_nor_the_extractor(serve, out):
    salticid.crawl(serve({"/": "<p>Some text</p>"}).url, out, delay=0).export(out.with_name("first.jsonl"))
    command = [sys.executable, "-X", "importtime", "-m", "salticid", "export", out]
    result = subprocess.run(command, capture_output=True)
    assert b"Some text" in result.stdout and b"pydantic" not in result.stderr and b"numpy" not in result.stderr
