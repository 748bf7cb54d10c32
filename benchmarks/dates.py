"""How often a page's `date` is the labelled day of publication.

A third of the domains, chosen by a hash, is held out: don't read those pages or tune on their score.
"""

import gzip
import hashlib
import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from benchmarks.extraction import DATA, HELD_OUT_ONE_IN, UNKNOWN_URL
from salticid.extract.links import link_resolver
from salticid.extract.metadata import Metadata
from salticid.extract.nodes import parse


class Sample(NamedTuple):
    file: Path
    url: str
    label: str | None  # A day, or rarely a month.

    @property
    def held_out(self) -> bool:
        domain = (urlsplit(self.url).hostname or "").removeprefix("www.")
        return int(hashlib.sha256(domain.encode()).hexdigest(), 16) % HELD_OUT_ONE_IN == 0

    @property
    def html(self) -> str:
        return gzip.decompress(self.file.read_bytes()).decode(errors="replace")


class Score(NamedTuple):
    labelled: int
    right: int
    missing: int
    unlabelled: int
    extra: int  # Unlabelled pages that were given a date.


def samples(folder: Path) -> Iterator[Sample]:
    if (joined := folder / "truth.jsonl.gz").exists():
        entries = [json.loads(line) for line in gzip.decompress(joined.read_bytes()).splitlines()]
    else:
        files = {path.stem: json.loads(path.read_bytes()) for path in sorted(folder.glob("ground-truth/*.json"))}
        entries = [entry["ground_truth"] | {"id": name, "url": entry.get("url")} for name, entry in files.items()]
    for entry in entries:
        yield Sample(folder / "html" / f"{entry['id']}.html.gz", entry["url"] or UNKNOWN_URL, entry.get("publish_date"))


def date_of(sample: Sample) -> str | None:
    tree = parse(sample.html)
    return Metadata(tree).document(link_resolver(tree, sample.url)).date


def score(found: Sequence[tuple[Sample, str | None]]) -> Score:
    """A date is right if it starts with the label, so a time that UTC moves to another day is wrong."""
    labelled = [(sample.label, date) for sample, date in found if sample.label]
    others = [date for sample, date in found if not sample.label]
    right = sum(bool(date and date.startswith(label)) for label, date in labelled)
    return Score(len(labelled), right, sum(not date for _, date in labelled), len(others), sum(map(bool, others)))


def _is_within_a_zone(date: str, label: str) -> bool:
    if "T" not in date or date.startswith(label) or label.count("-") < 2:
        return False
    return abs((datetime.fromisoformat(date) - datetime.fromisoformat(f"{label}T12:00Z")).total_seconds()) <= 86400


def main() -> None:
    pages = [sample for name in ("extract-wcxb", "extract-wcxb-training") for sample in samples(DATA / name)]
    found = [(sample, date_of(sample)) for sample in pages]
    print("          labelled   right   wrong  missing  unlabelled  given a date")
    for name, kinds in ("tuned", [False]), ("held out", [True]), ("all", [False, True]):
        labelled, right, missing, unlabelled, extra = score([pair for pair in found if pair[0].held_out in kinds])
        shares = f"{right / labelled:>8.1%}{1 - (right + missing) / labelled:>8.1%}{missing / labelled:>9.1%}"
        print(f"{name:<10}{labelled:>8}{shares}{unlabelled:>12}{extra / unlabelled:>14.1%}")
    near = sum(_is_within_a_zone(date, sample.label) for sample, date in found if date and sample.label)
    print(f"{near} of the wrong ones are times in UTC that fall on the labelled day in another zone.")


if __name__ == "__main__":
    main()
