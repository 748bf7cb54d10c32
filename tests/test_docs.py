"""The commands and the Python of the docs, run against a stand-in for example.org."""

import asyncio
import gzip
import inspect
import json
import re
import shlex
import shutil
import subprocess
from ast import PyCF_ALLOW_TOP_LEVEL_AWAIT
from contextlib import closing
from pathlib import Path
from urllib.request import HTTPCookieProcessor, build_opener

import pytest

import salticid
from salticid.cli import salticid as top
from salticid.demo import forum
from tests.commands import invoke
from tests.conftest import COMMAND, run
from tests.search.folders import page, record
from tests.server import Reply, html, prose
from tests.test_export_chunks import manual

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
GUIDE = ROOT / "docs" / "retrieval.md"
# What is added to a command with these words, so that it ends soon and stays on this machine. The last option wins.
BRIEFLY = {
    "--watch": "--max-time 1s",
    "--volunteers": "--wait 0 --host 127.0.0.1 --port 0",
    "biospider": "--epochs 20 --runs 2 --workers 1",
    "compare": "--max-pages 20 --watch-for 1d",
}
FILES = {
    "war.rules": "birds\n",
    "my.py": "import salticid\nclass NewsFirst(salticid.Policy): pass\n",
    "cookies.txt": "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\t1\n",
    "notes.txt": "Aspirin gave me a headache.\n",
    "drugs.rules": "aspirin[&<5]headache*\n",
    "examples.tsv": "".join(f"{n % 2}\t{'Aspirin, headache. ' * (n % 2)}{prose(n, 8)}\n" for n in range(20)),
    "UAT.rdf": '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2004/02/skos/core#">'
    '<Concept r:about="urn:1"><prefLabel>Galaxies</prefLabel></Concept></r:RDF>',
}
LINKS = ("/docs/", "/docs/install", "/docs/eyes", "/wiki/Planet", "/news/1", "/archive/1", "/item/kettle", "/item/pan")


def blocks(path, *languages):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", path.read_text(), re.MULTILINE | re.DOTALL)
    return [text for language, text in fenced if language in languages]


def commands():
    """Each with the variables that are set before it."""
    for text in (text for path in PAGES for text in blocks(path, "", "sh", "console")):
        for variables, line in re.findall(r"^(?:\$ )?((?:\w+=\S+ )*)salticid (.*)", text.replace("\\\n", ""), re.M):
            yield dict(pair.split("=", 1) for pair in variables.split()), shlex.split(line, comments=True)


@pytest.fixture
def localised(serve, tmp_path, monkeypatch):
    """Gives a text with the stand-in's address in it."""

    def route(request):
        path = request.path.partition("?")[0]
        if path in ("/search", "/find"):
            return Reply(json.dumps({"results": [{"url": site.url}]}), content_type="application/json")
        if path.startswith("/t/"):
            return Reply("", 302, headers={"Location": "/talk/thread/2"})
        if path == "/app/":
            return html(path, text="<button onclick=\"this.outerHTML = 'A connection pool'\">More</button>")
        if path in (*LINKS, "/", "/wiki/"):
            return html(path, *LINKS, text=f"A connection pool for birds. {prose(path)}")
        return None

    site = serve(forum.pages(), otherwise=route)
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    Path("portia.jpg").write_bytes(b"\xff\xd8\xff\xe0 a picture")
    Path("links.tsv.gz").write_bytes(gzip.compress(b"a\tb\nb\tc\nc\ta\n"))
    Path("noisy.toml").write_text(blocks(ROOT / "docs" / "biospider.md", "toml")[0])
    return lambda text: re.sub(r"https://(?:\w+\.)?example\.org", site.origin, text)


def test_each_command_of_the_docs_is_one_that_we_take():
    found = [words for _, words in commands()]
    assert len(found) > 60
    for words in found:
        command = top
        while words and words[0] in getattr(command, "commands", ()):
            command, words = command.commands[words[0]], words[1:]
        command.make_context(command.name, words)


def test_the_commands_of_the_docs_run(localised, browser, monkeypatch):
    """Apart from those that need a cluster, which tests/cluster stands for, and those of the next tests."""
    Path("2024.warc.gz").write_bytes(record("/", page("Old")))
    assert invoke("import", "2024.warc.gz", "-o", "old").returncode == 0
    assert invoke("export", "old", "-o", "2025.wacz").returncode == 0
    chosen = [command for command in commands() if {"--cluster", "--model", "serve"}.isdisjoint(command[1])]
    for variables, words in sorted(chosen, key=lambda command: not makes_a_folder(command[1])):
        if makes_a_folder(words):
            shutil.rmtree(words[words.index("-o") + 1], ignore_errors=True)
            words += ["--delay", "0"]
        words += " ".join(BRIEFLY.get(word, "") for word in words).split()
        if "compare" in words and "--web" not in words:
            words += ["--pages", "60"]
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            # A crawl with no URL looks at its real standard input.
            runner = run if words[0] in ("crawl", "forum") and words[1].startswith("-") else invoke
            result = runner(*map(localised, words))
        assert result.returncode == 0, f"{shlex.join(words)}: {result.stderr}"


def test_those_with_a_model_run(localised, model):
    salticid.crawl(localised("https://example.org/docs/"), "docs", delay=0)
    for words in commands_with("--model"):
        if words[0] == "search":
            assert "connection pool" in invoke(*words).stdout
        else:
            assert "On the topic" in invoke(*map(localised, words), "--delay", 0, "--max-pages", 2).stderr


def test_the_guide_fills_a_vector_store_and_keeps_it_in_step(serve, model, tmp_path, monkeypatch, capsys):
    def plans(price):
        return manual("Plans", Price=f"<p>A licence is {price} euros a month.", Support="<p>Write to us on weekdays.")

    pages = {"/docs/plans": plans(9), "/docs/old": html("Old")}
    site, names = serve(pages | {"/docs/": html("Docs", *pages)}), {}
    *fill, sync, said = (text.replace("https://example.org", site.origin) for text in blocks(GUIDE, "python", "text"))
    monkeypatch.chdir(tmp_path)
    exec("".join(fill), names)
    with closing(names["store"]) as store:
        assert capsys.readouterr().out.endswith("A licence is 9 euros a month.\n")
        site.routes |= {"/docs/plans": plans(12), "/docs/old": Reply("", 410)}
        exec(sync, names)
        assert capsys.readouterr().out == said
        held = {point.payload["id"]: point.payload["hash"] for point in store.scroll("docs", limit=100)[0]}
        assert held == {chunk.id: chunk.hash for chunk in names["site"].chunks()}


def test_those_that_serve_answer(localised):
    salticid.crawl(localised("https://example.org/docs/"), "docs", delay=0)
    for words in commands_with("serve"):
        with subprocess.Popen([*COMMAND, *words, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
            try:
                with build_opener(HTTPCookieProcessor()).open(server.stdout.readline().strip()) as answer:
                    assert b"Salticid" in answer.read()
            finally:
                server.terminate()


def commands_with(word):
    found = {tuple(words) for _, words in commands() if word in words}
    assert found
    return sorted(found)


def makes_a_folder(words):
    return words[0] in ("crawl", "forum", "explore") and any("://" in word for word in words)


def test_the_python_of_the_docs_runs(localised):
    names = {}
    for text in (text for path in PAGES if path != GUIDE for text in blocks(path, "python")):
        code = compile(localised(text), "docs", "exec", PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if inspect.iscoroutine(result := eval(code, names)):
            asyncio.run(result)
    site = names["salticid"].open("sample")
    assert site.why("/docs/eyes").reason == "enough" and site.why("/docs/install").state == "stored"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text(), flags=re.DOTALL)
    for name, _, anchor in (target.partition("#") for target in re.findall(r"\]\((?!http)([^)]+)\)", prose)):
        target = path.parent / name if name else path
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], anchor
