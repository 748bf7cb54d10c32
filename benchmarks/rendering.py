"""Rendered pages per CPU second, browser included, beside crawl4ai. Both go from a list of URLs to their Markdown."""

import json
import os
import re
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from benchmarks import grounds, nodes
from benchmarks.measure import SALTICID, measure
from salticid.browser import discovery
from tests.server import prose

ROUNDS = int(os.environ.get("ROUNDS", 3))
PAGES = int(os.environ.get("PAGES", 100))  # Of each site.
CRAWL4AI = "crawl4ai==0.9.5"

_LEAST_SHARED = 0.9  # Of the words that Salticid gives for a page. crawl4ai gives the menus too.
_SHELL = """<!doctype html><meta charset="utf-8"><title>Guide</title>
<link rel="stylesheet" href="/docsify/dist/themes/core.min.css"><div id="app"></div>
<script>$docsify = {{name: "Guide", homepage: "{number}.md", loadSidebar: "sidebar.md"}}</script>
<script src="/docsify/dist/docsify.min.js"></script>"""


def main() -> None:
    with grounds.manual() as manual, grounds.apps():  # Only to have them installed.
        folders = {"postgres": manual.home / "site" / "postgres"}  # crawl4ai hangs on Python's manual.
    folders["docsify"] = grounds.WORK / "apps" / "www" / "docsify"
    python = grounds.python_with("crawl4ai", CRAWL4AI)
    nodes.isolated(_race_on_each_site, folders, python, discovery.executable(), timeout=7200)


def _race_on_each_site(folders: dict[str, Path], python: Path, chromium: str) -> None:
    root = Path(tempfile.mkdtemp())
    for name, folder in folders.items():
        (root / name).symlink_to(folder)
    _write_guide(root / "guide")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=root))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(f"Pages per CPU second, {PAGES} pages of each site, median of {ROUNDS} rounds")
    print(f"{'':10}{'Salticid':>10}{'crawl4ai':>10}{'our speed':>11}{'(range)':>14}")
    for site in ("guide", "postgres"):
        files = [file for file in sorted((root / site).rglob("*.html")) if not re.search("index|search", file.name)]
        chosen = files[:: len(files) // PAGES][:PAGES]
        urls = [f"http://127.0.0.1:{server.server_port}/{file.relative_to(root)}" for file in chosen]
        ours, theirs = zip(*(_race(urls, python, chromium) for _ in range(ROUNDS)), strict=True)
        speeds = [other / own for own, other in zip(ours, theirs, strict=True)]
        rates = "".join(f"{len(urls) / median(seconds):10.2f}" for seconds in (ours, theirs))
        print(f"{site:10}{rates}{median(speeds):10.2f}×{f'({min(speeds):.2f}-{max(speeds):.2f})':>14}", flush=True)


def _race(urls: list[str], python: Path, chromium: str) -> tuple[float, float]:
    """The CPU seconds of Salticid and of crawl4ai, which must both give the text of each page."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, ours, theirs = (Path(scratch, name) for name in ("crawl", "ours.jsonl", "theirs.jsonl"))
        options = "--render", "always", "--browser", chromium, "--max-depth", 0, "--delay", 0, "--per-host", 4
        own = measure([*SALTICID, "crawl", *urls, "-o", folder, *options]).cpu
        own += measure([*SALTICID, "export", folder, "-o", ours]).cpu
        peer = Path(__file__).with_name("peers") / "crawl4ai_render.py"
        other = measure([python, peer, theirs, chromium, *urls], PYTHONPATH="").cpu
        our_pages, their_pages = (
            {row["url"]: row for row in map(json.loads, file.read_bytes().splitlines())} for file in (ours, theirs)
        )
    for url in urls:
        words, others = (set(re.findall(r"[a-z]{4,}", pages[url]["markdown"])) for pages in (our_pages, their_pages))
        if not our_pages[url]["rendered"] or not words or len(words & others) < _LEAST_SHARED * len(words):
            raise RuntimeError(f"{url} was not rendered, or its two texts differ: {sorted(words - others)[:20]}")
    return own, other


def _write_guide(folder: Path) -> None:
    """Empty shells, each of which docsify fills from a Markdown file."""
    folder.mkdir()
    (folder / "sidebar.md").write_text("".join(f"- [{prose(n, 3)}]({n}.md)\n" for n in range(30)))
    for number in range(PAGES):
        parts = (f"## {prose((number, part), 3)}\n\n{prose((part, number, 0), 120)}\n\n" for part in range(8))
        (folder / f"{number}.md").write_text(f"# {prose(number, 3)}\n\n{''.join(parts)}")
        (folder / f"{number}.html").write_text(_SHELL.format(number=number))


class _Files(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *arguments: object) -> None:
        pass
