"""Main-text extraction beside trafilatura: F1 on two public sets, and CPU time.

A third of each set, chosen by a hash of the page's id, is held out: don't read those pages or tune on their score.
Each set is scored by its own published metric.
"""

import gzip
import hashlib
import json
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from salticid.extract.extract import from_html

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
HELD_OUT_ONE_IN = 3
SHINGLE_WORDS = 4
UNKNOWN_URL = "https://example.org/"
WORD = re.compile(r"\w+")


class Sample(NamedTuple):
    id: str
    page_type: str
    url: str
    html: str
    truth: str

    @property
    def held_out(self) -> bool:
        return int(hashlib.sha256(self.id.encode()).hexdigest(), 16) % HELD_OUT_ONE_IN == 0


Pairs = Sequence[tuple[str, str]]  # (extracted, true) text of each page.


def aeb_samples(folder: Path) -> Iterator[Sample]:
    for page_id, entry in json.loads((folder / "ground-truth.json").read_bytes()).items():
        yield Sample(page_id, "article", entry["url"], _html(folder, page_id), entry["articleBody"])


def wcxb_samples(folder: Path) -> Iterator[Sample]:
    """The pages that have text: the others are empty shells that need a browser."""
    for path in sorted((folder / "ground-truth").glob("*.json")):
        entry = json.loads(path.read_bytes())
        if truth := entry["ground_truth"]["main_content"]:
            page_type = entry["_internal"]["page_type"]["primary"]
            yield Sample(path.stem, page_type, entry.get("url") or UNKNOWN_URL, _html(folder, path.stem), truth)


def _html(folder: Path, page_id: str) -> str:
    return gzip.decompress((folder / "html" / f"{page_id}.html.gz").read_bytes()).decode(errors="replace")


def aeb_f1(pairs: Pairs) -> float:
    """The F1 of mean precision and mean recall, over runs of four words."""
    counts = [(_shingles(found), _shingles(true)) for found, true in pairs]
    precision = fmean([(found & true).total() / found.total() for found, true in counts if found] or [0])
    recall = fmean([(found & true).total() / true.total() for found, true in counts if true] or [0])
    return 2 * precision * recall / (precision + recall or 1)


def _shingles(text: str) -> Counter[tuple[str, ...]]:
    words = WORD.findall(text)
    starts = range(max(1, len(words) - SHINGLE_WORDS + 1) if words else 0)
    return Counter(tuple(words[start : start + SHINGLE_WORDS]) for start in starts)


def wcxb_f1(pairs: Pairs) -> float:
    """The mean of each page's F1, over lower-case words."""
    counts = [(Counter(WORD.findall(found.lower())), Counter(WORD.findall(true.lower()))) for found, true in pairs]
    return fmean(2 * (found & true).total() / (found.total() + true.total()) for found, true in counts)


def with_salticid(sample: Sample) -> str:
    document = from_html(sample.html, sample.url)
    _ = document.markdown  # Not scored, but part of the time.
    return document.text


def with_trafilatura(sample: Sample) -> str:
    import trafilatura

    # Comments are no part of an article, and leaving them out gives its published score.
    return trafilatura.extract(sample.html, url=sample.url, include_comments=sample.page_type == "forum") or ""


def report(name: str, samples: list[Sample], f1: Callable[[Pairs], float]) -> None:
    extractors = (with_salticid, with_trafilatura)
    texts: list[dict[str, str]] = [{} for _ in extractors]
    seconds = [0.0 for _ in extractors]
    for extract in extractors:
        extract(samples[0])  # Imports aren't timed.
    for sample in samples:  # Interleaved, so that the machine's load weighs on both alike.
        for index, extract in enumerate(extractors):
            started = time.process_time()
            texts[index][sample.id] = extract(sample)
            seconds[index] += time.process_time() - started

    parts = {
        "tuned": [sample for sample in samples if not sample.held_out],
        "held out": [sample for sample in samples if sample.held_out],
        "all": samples,
    }
    for page_type in sorted({sample.page_type for sample in samples}):
        parts[f"  {page_type}"] = [sample for sample in samples if sample.page_type == page_type]

    print(f"{name:<18}{'pages':>6}{'salticid':>10}{'trafilatura':>13}")
    for label, part in parts.items():
        ours, theirs = (f1([(text[sample.id], sample.truth) for sample in part]) for text in texts)
        print(f"{label:<18}{len(part):>6}{ours:>10.3f}{theirs:>13.3f}")
    ours, theirs = (1000 * total / len(samples) for total in seconds)
    print(f"{'CPU ms a page':<24}{ours:>10.1f}{theirs:>13.1f}   {theirs / ours:.1f} times as fast\n")


def main() -> None:
    report("extract-aeb", list(aeb_samples(DATA / "extract-aeb")), aeb_f1)
    report("extract-wcxb", list(wcxb_samples(DATA / "extract-wcxb")), wcxb_f1)


if __name__ == "__main__":
    main()
