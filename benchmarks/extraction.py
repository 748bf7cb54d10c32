"""Main-text extraction beside trafilatura: F1 on two public sets, each by its published metric, and CPU time.

The classifier was trained on these pages, so `train_extraction.py --check` gives the F1 to expect on others.
"""

import gzip
import hashlib
import json
import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from urllib.parse import urlsplit

from salticid.extract.extract import from_html

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
HELD_OUT_ONE_IN = 3
NEWS = "news (aeb)"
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
    def domain_hash(self) -> int:
        return int(hashlib.sha256((urlsplit(self.url).hostname or "").removeprefix("www.").encode()).hexdigest(), 16)


Pairs = Sequence[tuple[str, str]]  # (extracted, true) text of each page.


def aeb_samples(folder: Path) -> Iterator[Sample]:
    for page_id, entry in json.loads((folder / "ground-truth.json").read_bytes()).items():
        yield Sample(page_id, NEWS, entry["url"], _html(folder, page_id), entry["articleBody"])


def wcxb_samples(folder: Path) -> Iterator[Sample]:
    """The pages that have text: the others are empty shells that need a browser."""
    for path in sorted((folder / "ground-truth").glob("*.json")):
        entry = json.loads(path.read_bytes())
        if truth := entry["ground_truth"]["main_content"]:
            page_type = entry["_internal"]["page_type"]["primary"]
            yield Sample(path.stem, page_type, entry.get("url") or UNKNOWN_URL, _html(folder, path.stem), truth)


def all_samples() -> Iterator[Sample]:
    yield from aeb_samples(DATA / "extract-aeb")
    yield from wcxb_samples(DATA / "extract-wcxb")
    folder = DATA / "extract-wcxb-training"
    for entry in map(json.loads, gzip.decompress((folder / "truth.jsonl.gz").read_bytes()).splitlines()):
        if truth := entry["main_content"]:
            yield Sample(
                entry["id"], entry["page_type"], entry["url"] or UNKNOWN_URL, _html(folder, entry["id"]), truth
            )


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


def print_scores(samples: Sequence[Sample], texts: Mapping[str, Sequence[str]]) -> None:
    """`texts` has each extractor's text of each sample."""
    kinds = sorted({sample.page_type for sample in samples} - {NEWS})
    print(f"{'':<18}{'pages':>6}", *(f"{name:>16}" for name in texts))
    for label, wanted in {NEWS: [NEWS], "wcxb": kinds, **{f"  {kind}": [kind] for kind in kinds}}.items():
        f1, part = aeb_f1 if label == NEWS else wcxb_f1, [n for n, one in enumerate(samples) if one.page_type in wanted]
        scores = (f1([(found[n], samples[n].truth) for n in part]) for found in texts.values())
        print(f"{label:<18}{len(part):>6}", *(f"{score:>16.3f}" for score in scores))


def main() -> None:
    samples, extractors = list(all_samples()), {"salticid": with_salticid, "trafilatura": with_trafilatura}
    texts: dict[str, list[str]] = {name: [] for name in extractors}
    seconds = dict.fromkeys(extractors, 0.0)
    for extract in extractors.values():
        extract(samples[0])  # Imports aren't timed.
    for sample in samples:  # Interleaved, so that the machine's load weighs on both alike.
        for name, extract in extractors.items():
            started = time.process_time()
            texts[name].append(extract(sample))
            seconds[name] += time.process_time() - started
    print_scores(samples, texts)
    ours, theirs = (1000 * total / len(samples) for total in seconds.values())
    print(f"{'CPU ms a page':<24} {ours:>16.1f} {theirs:>16.1f}   {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
