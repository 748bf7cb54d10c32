"""Whether plain questions about the two manuals find the page that answers them, by words and with the model."""

import re
import sqlite3
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

import salticid
from benchmarks import grounds, ranking

DEPTH = 5

Ask = Callable[[str], list[str]]


def questions(base: str, held_out: bool) -> ranking.Truth:
    lines = [line for line in Path(__file__).with_suffix(".tsv").read_text().splitlines() if not line.startswith("#")]
    pairs = (line.split("\t") for line in lines[held_out::2])
    return {question: {f"{base}{page}.html" for page in pages.split()} for question, pages in pairs}


def peer(site: salticid.Site, joiner: str) -> Ask:
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE pages USING fts5(url UNINDEXED, title, text, tokenize=porter)")
    db.executemany("INSERT INTO pages VALUES (?,?,?)", ((page.url, page.title, page.text) for page in site.pages()))
    best = f"SELECT url FROM pages(?) ORDER BY bm25(pages, 0, 10, 1) LIMIT {DEPTH}"
    return lambda question: [
        url for (url,) in db.execute(best, (joiner.join(f'"{word}"' for word in re.findall(r"\w+", question)),))
    ]


def compare(site: salticid.Site, base: str) -> None:
    def ours(**options: object) -> Ask:
        return lambda question: [hit.url for hit in site.search(question, limit=DEPTH, **options)]

    engines = {
        "Every word": ours(partial=False),
        "Words": ours(),
        "`--model default`": ours(model="default"),
        "FTS5, every word": peer(site, " "),
        "FTS5, any word": peer(site, " OR "),
    }
    print(f"| In {DEPTH} hits | Tuned on | Held out | All | MRR of all |")
    for name, ask in engines.items():
        _, found, ranks = zip(*(ranking.score(questions(base, half), ask) for half in (False, True)), strict=True)
        shares = " | ".join(f"{share:.0%}" for share in (*found, statistics.fmean(found)))
        print(f"| {name} | {shares} | {statistics.fmean(ranks):.2f} |", flush=True)


def main() -> None:
    with grounds.manual() as manual, tempfile.TemporaryDirectory() as out:
        base = f"http://127.0.0.1:{manual.port}/"
        compare(ranking.crawl(base, Path(out)), base)
