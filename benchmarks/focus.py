"""Focused crawling: each signal's harvest, precision, recall and time, and what a focus costs.

For each topic a crawl starts far from it, and may store as many pages as the topic has. The labels stay here.
"""

import json
import os
import random
import re
import statistics
import sys
import tempfile
import urllib.request
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urljoin

from benchmarks import grounds, searchable, topics
from benchmarks.measure import SALTICID, measure
from salticid.focus.topic import ON_TOPIC
from salticid.store.reader import Reader
from salticid.web import urls

ROUNDS = int(os.environ.get("ROUNDS", 3))
EXAMPLES = 3
THESAURI = {  # The label, and its thesaurus with the concepts to ask for.
    "Space_Astronomy": ("ontology-uat/UAT.rdf.gz", "Solar system astronomy", "Stellar astronomy", "Galaxies"),
}
_UP = re.compile(r'<a (?=[^>]*accesskey="[uU]")[^>]*href="([^"#]*)"')


class Topic(NamedTuple):
    label: str
    words: str
    start: str
    pages: set[str]  # Their paths, unescaped.


class Result(NamedTuple):
    harvest: float  # The share of the stored pages that is on the topic.
    precision: float | None  # That share among the pages that the crawl itself calls relevant.
    recall: float | None  # The share of the whole topic that is among those.
    cpu: float
    wall: float


def by_examples(topic: Topic, work: Path) -> list[object]:
    """As files, so that they give no way in."""
    (folder := work / "examples").mkdir()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for number, path in enumerate(random.Random(0).sample(sorted(topic.pages), EXAMPLES)):
        (folder / f"{number}.html").write_bytes(opener.open(urls.resolve(path, topic.start) or "").read())
    return ["--example", folder]


def by_ontology(topic: Topic, work: Path) -> list[object]:
    file, *concepts = THESAURI[topic.label]
    return ["--ontology", grounds.GROUNDS.parent / "data" / file, *(f"--concept={name}" for name in concepts)]


SIGNALS: dict[str, Callable[[Topic, Path], list[object]]] = {
    "breadth": lambda topic, work: [],
    "pagerank": lambda topic, work: ["--order", "pagerank"],
    "topic": lambda topic, work: ["--topic", topic.words],
    "topic+pagerank": lambda topic, work: ["--topic", topic.words, "--order", "pagerank"],
    "examples": by_examples,
    "topic+examples": lambda topic, work: ["--topic", topic.words, *by_examples(topic, work)],
    "ontology": by_ontology,
    "topic+model": lambda topic, work: ["--topic", topic.words, "--model", "default"],
    "topic+colony": lambda topic, work: ["--topic", topic.words, "--order", "colony"],
    "topic+model+colony": lambda topic, work: ["--topic", topic.words, "--model", "default", "--order", "colony"],
}
SEARCHING: dict[str, Callable[[Topic, Path], list[object]]] = {
    "topic+search": lambda topic, work: ["--topic", topic.words, "--site-search"],
    "topic+model+search": lambda topic, work: ["--topic", topic.words, "--model", "default", "--site-search"],
}


def crawl(topic: Topic, signal: str) -> Result:
    with tempfile.TemporaryDirectory() as name:
        out, options = Path(name, "crawl"), (SIGNALS | SEARCHING)[signal](topic, Path(name))
        limits = "--delay", 0, "--render", "never", "--max-pages", len(topic.pages)
        cost = measure([*SALTICID, "crawl", topic.start, "-o", out, *limits, *options])
        with closing(Reader(out)) as reader:
            scores = {unquote(urls.path(version.url)): version.score for version in reader.versions()}
    harvest = len(topic.pages & scores.keys()) / len(topic.pages)
    claimed = {path for path, score in scores.items() if (score or 0) >= ON_TOPIC}
    if None in scores.values():
        return Result(harvest, None, None, cost.cpu, cost.wall)
    right = len(claimed & topic.pages)
    return Result(harvest, right / len(claimed) if claimed else None, right / len(topic.pages), cost.cpu, cost.wall)


def report(name: str, all_topics: Sequence[Topic], signals: Sequence[str]) -> None:
    """Means over the topics and the rounds, since the order of responses changes a crawl."""
    print(f"\n{name:20} topics  harvest  precision  recall  CPU s  wall s  never found  each harvest")
    for signal in signals:
        chosen = [topic for topic in all_topics if signal != "ontology" or topic.label in THESAURI]
        runs = [[crawl(topic, signal) for _ in range(ROUNDS)] for topic in chosen]
        results = [result for rounds in runs for result in rounds]
        columns = ([value for value in column if value is not None] for column in zip(*results, strict=True))
        means = [f"{statistics.mean(values):.2f}" if values else "-" for values in columns]
        cells = "".join(f"{mean:>{width}}" for mean, width in zip(means, (9, 11, 8, 7, 8), strict=True))
        never = sum(not result.harvest for result in results) / ROUNDS
        each = " ".join(f"{statistics.mean(result.harvest for result in rounds):.2f}" for rounds in runs)
        print(f"{signal:20}{len(chosen):7}{cells}{never:13.1f}  {each}", flush=True)


@contextmanager
def encyclopedia() -> Iterator[Callable[[Mapping[str, str]], list[Topic]]]:
    """Gives the way from parts of labels, and their words, to topics."""
    port, home = grounds.free_port(), grounds.WORK / "encyclopedia"
    with grounds.server([sys.executable, grounds.GROUNDS / "encyclopedia" / "up", str(port), home], port):
        truth = json.loads((home / "truth.json").read_text())

        def topic(part: str, words: str) -> Topic:
            pages = {unquote(path) for path, labels in truth.items() if any(part in label for label in labels)}
            return Topic(part, words, f"http://127.0.0.1:{port}/wiki/Earth", pages)

        yield lambda named: [topic(*pair) for pair in named.items()]


def standard_topics() -> dict[str, str]:
    return json.loads((grounds.GROUNDS / "encyclopedia" / "topics.json").read_text())


def chapters(manual: grounds.Manual, name: str, named: Mapping[str, str]) -> list[Topic]:
    """Of the manual `python` or `postgres`. A chapter's pages are those whose links upward lead to it."""
    site = manual.home / "site"
    paths = (f"/{file.relative_to(site)}" for file in (site / name).rglob("*.html"))
    above = {path: urljoin(path, up[1]) for path in paths if (up := _UP.search((site / path[1:]).read_text()))}

    def under(head: str) -> set[str]:
        return {head}.union(*(under(path) for path, parent in above.items() if parent == head != path))

    start = f"http://127.0.0.1:{manual.port}/{name}/index.html"
    return [Topic(head, words, start, under(f"/{name}/{head}")) for head, words in named.items()]


def main(signals: Sequence[str] = tuple(SIGNALS)) -> None:
    with encyclopedia() as topics_of:
        report("encyclopedia", topics_of(standard_topics()), signals)


def held_out(signals: Sequence[str] = ("breadth", "topic", "topic+model", "topic+colony")) -> None:
    with encyclopedia() as topics_of:
        report("other labels", topics_of(topics.HELD_OUT), signals)
    with grounds.manual() as manual:
        report("Python manual", chapters(manual, "python", topics.PYTHON_HELD_OUT), signals)
        report("PostgreSQL manual", chapters(manual, "postgres", topics.POSTGRES_HELD_OUT), signals)


def site_search(signals: Sequence[str] = tuple(SEARCHING)) -> None:
    with encyclopedia() as topics_of:
        found = topics_of(topics.HELD_OUT)
        with searchable.in_front_of(urls.origin(found[0].start)) as origin:
            report("with a search form", [one._replace(start=origin + urls.path(one.start)) for one in found], signals)


def speed(rounds: int = 7) -> None:
    """The whole PostgreSQL manual behind nginx, so that the server is not what is measured."""
    with grounds.manual() as manual:
        ratios = []
        for _ in range(rounds):
            costs = []
            for options in ((), ("--topic", "logical replication")):
                with tempfile.TemporaryDirectory() as out:
                    start = f"http://127.0.0.1:{manual.port}/postgres/"
                    costs.append(measure([*SALTICID, "crawl", start, "-o", out, "--delay", 0, *options]))
            ratios.append((costs[0].cpu / costs[1].cpu, costs[0].wall / costs[1].wall, costs[1].peak_mb))
    cpu, wall, peak = map(statistics.median, zip(*ratios, strict=True))
    print(f"With --topic: {cpu:.2f} of the plain crawl's speed by CPU time, {wall:.2f} by the clock; {peak:.0f} MB")
