"""The fields that commands give with `--json`, found by running each on the folders of format 1."""

import json
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

from tests.commands import invoke
from tests.promises.folders import ARCHIVES

HERONS = "http://guide.example/herons"
EXAMPLES = "".join(f"1\tHerons wade in pond {n}.\n0\tApples fall from tree {n}.\n" for n in range(12))
CALLS = {
    "changes": "guide",
    "diff": f"guide {HERONS}",
    "doctor": "",
    "history": f"guide {HERONS}",
    "lab biospider": "--runs 1 --epochs 20 -o report.html",
    "lab compare": "breadth --pages 50 -o report.html",
    "lab explore": "app --strategy greedy -o report.html",
    "library list": "guide",
    "library search": "guide dusk",
    "match": "-e herons guide",
    "rules learn": "examples.tsv",
    "rules test": "-e herons examples.tsv",
    "search": "guide herons",
    "status": "focus",
    "trend": "guide herons",
    "verify": "guide",
    "why": f"guide {HERONS}",
}


def current():
    """Only the outermost fields, since the keys of inner objects are often data."""
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        shutil.unpack_archive(ARCHIVES[1])
        Path("examples.tsv").write_text(EXAMPLES)
        return {f"salticid {name} gives {field}" for name, words in CALLS.items() for field in _fields(name, words)}


def _fields(name, words):
    result = invoke(*name.split(), *words.split(), "--json")
    assert result.stdout, f"{name}: {result.stderr}"
    return json.JSONDecoder().raw_decode(result.stdout)[0]
