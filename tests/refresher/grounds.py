"""Crawls a real blog or wiki, has it make its edits, and refreshes. It runs in a namespace that has only loopback."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import salticid
from benchmarks import grounds, nodes
from salticid.web import urls

PORT = 8080
KIT = grounds.GROUNDS / "cms"
ENGINES = {
    "wordpress": KIT / "wordpress",
    "mediawiki": KIT / "mediawiki",
    "dokuwiki": Path(__file__).parent / "dokuwiki",
}


class Refreshed(NamedTuple):
    changes: dict[str, str]  # The kind of each, by its path.
    requests: list[str]  # As the server logged them.


class Outcome(NamedTuple):
    edits: dict[str, str]
    plain: Refreshed
    everything: Refreshed


def install(engine, work):
    """The part that needs the network."""
    command = ["env", "FETCH_ONLY=1", f"KIT={KIT}", "bash", ENGINES[engine] / "up", "1", work]
    subprocess.run(command, check=True, capture_output=True)


def edit_and_refresh(engine, work, out, options):
    nodes.require_isolation()
    os.environ.update(KIT=str(KIT), WORK=str(work), PORT=str(PORT))
    (work / "truth.json").unlink(missing_ok=True)  # So that it is seeded afresh.
    with grounds.server(["bash", ENGINES[engine] / "up", str(PORT), work], PORT):
        salticid.crawl(f"http://127.0.0.1:{PORT}/", out / "plain", delay=0, **options)
        shutil.copytree(out / "plain", out / "all")
        made = subprocess.check_output(["php", ENGINES[engine] / "seed.php", "change"], text=True)
        for cached in work.glob("root/var/lib/dokuwiki/data/cache/*/*.feed"):  # As happens after five minutes.
            cached.unlink()
        edits = {path: kind.replace("commented", "changed") for kind, path in map(str.split, made.splitlines())}
        return Outcome(edits, _refresh(work, out / "plain"), _refresh(work, out / "all", all=True))


def _refresh(work, folder, **options):
    (log := work / "requests.log").write_text("")
    changes = salticid.refresh(folder, **options).changes
    requests = [line.split()[1] for line in log.read_text().splitlines()]
    return Refreshed({unquote(urls.target(change.url)): change.kind for change in changes}, requests)
