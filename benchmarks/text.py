"""How long a user waits for text, on both manuals: from a URL to Markdown, and to the answer of a first search."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks import grounds, nodes
from benchmarks.measure import SALTICID, Cost, measure

ROUNDS = int(os.environ.get("ROUNDS", 5))
KREUZCRAWL = "kreuzcrawl==0.3.0"
RELEASE = "ae8d89f5a8c1ee36437b299a3d012b579ec16f4b"

_PROJECT = Path(__file__).resolve().parents[1]
_BUSY = "--delay", 0, "--per-host", 16, "--render", "never"  # As kreuzcrawl is set up.


def markdown() -> None:
    nodes.isolated(_race_to_markdown, _manual_home(), grounds.python_with("kreuzcrawl", KREUZCRAWL), timeout=7200)


def first_search() -> None:
    release = grounds.python_with(RELEASE, f"git+{_PROJECT.as_uri()}@{RELEASE}")
    nodes.isolated(_race_to_search, _manual_home(), release, timeout=7200)


def _manual_home() -> Path:
    with grounds.manual() as manual:  # This installs it, which takes the network.
        return manual.home


@contextmanager
def _serving(home: Path) -> Iterator[tuple[list[str], Path]]:
    """The seeds, and a scratch folder."""
    with grounds.manual(home) as manual, tempfile.TemporaryDirectory() as scratch:
        yield [f"http://127.0.0.1:{manual.port}/{site}/" for site in ("postgres", "python")], Path(scratch)


def _race_to_markdown(home: Path, python: Path) -> None:
    costs: dict[str, list[Cost]] = {}
    with _serving(home) as (seeds, scratch):
        folder, peer = scratch / "crawl", Path(__file__).with_name("peers") / "kreuzcrawl_text.py"
        for _ in range(ROUNDS):
            found = {"kreuzcrawl": measure([python, peer, scratch / "theirs.jsonl", *seeds], PYTHONPATH="")}
            found["crawl alone"] = crawl = measure([*SALTICID, "crawl", *seeds, "-o", folder, *_BUSY])
            shutil.copytree(folder, scratch / "as crawled")
            for name, source in ("pages.jsonl", folder), ("llms-full.txt", scratch / "as crawled"):
                found[name] = crawl.then(measure([*SALTICID, "export", source, "-o", scratch / name]))
                shutil.rmtree(source)
            for name, cost in found.items():
                costs.setdefault(name, []).append(cost)
        ours, theirs = _with_markdown(scratch / "pages.jsonl"), _with_markdown(scratch / "theirs.jsonl")
    if lacking := theirs - ours:
        raise RuntimeError(f"Salticid has no Markdown for {len(lacking)} pages, such as {min(lacking)}")
    _report(f"From a URL to Markdown, {len(ours):,} pages ({len(theirs):,} by kreuzcrawl)", costs, "kreuzcrawl")


def _with_markdown(file: Path) -> set[str]:
    rows = map(json.loads, file.read_bytes().splitlines())
    return {row["url"] for row in rows if row["markdown"] and row["url"].endswith(".html")}


def _race_to_search(home: Path, release: Path) -> None:
    """Each version searches the folder that it crawled itself."""
    versions = {RELEASE[:7]: ([release, "-m", "salticid"], {"PYTHONPATH": ""}), "Salticid": (SALTICID, {})}
    costs: dict[str, list[Cost]] = {name: [] for name in versions}
    with _serving(home) as (seeds, scratch):
        for name, (command, variables) in versions.items():
            measure([*command, "crawl", *seeds, "-o", scratch / name, *_BUSY], **variables)
        for _ in range(ROUNDS):
            for name, (command, variables) in versions.items():
                shutil.rmtree(scratch / name / "index", ignore_errors=True)
                search = [*command, "search", scratch / name, "connection pool"]
                costs[name].append(measure(search, **variables))
                if b"/postgres/" not in subprocess.check_output(search, env=os.environ | variables):
                    raise RuntimeError(f"{name} finds nothing")
    _report("The first search", costs, RELEASE[:7])


def _report(title: str, costs: dict[str, list[Cost]], peer: str) -> None:
    print(f"{title}, median of {ROUNDS} rounds")
    print(f"{'':14}{'CPU s':>7}{'speed':>8}{'(range)':>13}{'wall s':>8}{'speed':>8}{'MB in all':>11}{'share':>7}")
    for name, own in costs.items():
        cpu, wall, memory = (_ratios(costs[peer], own, field) for field in ("cpu", "wall", "total_mb"))
        spread = f"({min(cpu):.2f}-{max(cpu):.2f})"
        print(
            f"{name:14}{median(cost.cpu for cost in own):7.1f}{median(cpu):7.2f}×{spread:>13}"
            f"{median(cost.wall for cost in own):8.1f}{median(wall):7.2f}×"
            f"{median(cost.total_mb for cost in own):11.0f}{1 / median(memory):7.2f}"
        )


def _ratios(theirs: Sequence[Cost], ours: Sequence[Cost], field: str) -> list[float]:
    return [getattr(other, field) / getattr(own, field) for other, own in zip(theirs, ours, strict=True)]
