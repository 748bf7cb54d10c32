"""Whether the page that a person means comes first. The queries and answers are the manuals' own printed indexes."""

import json
import re
import sqlite3
import statistics
import sys
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urldefrag, urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

import salticid
from benchmarks import grounds

DEPTH = 10
MOST_QUERIES = 600

Truth = dict[str, set[str]]  # The right pages for each query.


def truths(home: Path, base: str) -> dict[str, Truth]:
    def entries(pattern: str, css: str) -> Iterator[tuple[LexborNode, set[str]]]:
        for file in sorted(home.glob(pattern)):
            page = base + str(file.relative_to(home))
            for node in LexborHTMLParser(file.read_text()).css(css):
                links = [node] if node.tag == "a" else node.css("a[href]")
                yield node, {urldefrag(urljoin(page, link.attributes["href"])).url for link in links}

    found: dict[str, Truth] = defaultdict(lambda: defaultdict(set))
    for node, urls in entries("postgres/bookindex.html", ".indexdiv > dl > dt"):
        if "bookindex" not in str(urls):
            found["PostgreSQL's index"][node.text(deep=False).strip(", \n")] |= urls
    for node, urls in entries("postgres/index.html", ".toc a"):
        found["PostgreSQL's chapters"][node.text().partition(". ")[2]] |= urls
    for node, urls in entries("python/py-modindex.html", "table.modindextable a"):
        found["Python's modules"][node.text()] |= urls
    for node, urls in entries("python/genindex-[A-Z].html", "table.indextable td > ul > li > a:first-child"):
        name, _, owner = node.text().partition(" (")
        found["Python's index"][" ".join([*re.findall(r"^in module (\w+)", owner), name.removesuffix("()")])] |= urls
    return {name: _sample(truth) for name, truth in found.items()}


def _sample(truth: Truth) -> Truth:
    usable = sorted((query for query, urls in truth.items() if urls and re.search(r"[a-zA-Z]", query)), key=_hash)
    return {query: truth[query] for query in usable[:MOST_QUERIES]}


def _hash(query: str) -> int:
    return zlib.crc32(query.encode())


def half(truth: Truth, held_out: bool) -> Truth:
    return {query: urls for query, urls in truth.items() if _hash(query) % 2 == held_out}


def score(truth: Truth, ask: Callable[[str], list[str]]) -> tuple[float, float, float]:
    """How often a right page is first, and among the first ten; and the mean reciprocal rank."""
    places = [next((n for n, url in enumerate(ask(query), 1) if url in urls), 0) for query, urls in truth.items()]
    mean = statistics.fmean
    return mean(n == 1 for n in places), mean(map(bool, places)), mean(n and 1 / n for n in places)


def peer(site: salticid.Site) -> Callable[[str], list[str]]:
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE pages USING fts5(url UNINDEXED, title, text, tokenize=porter)")
    db.executemany("INSERT INTO pages VALUES (?,?,?)", ((page.url, page.title, page.text) for page in site.pages()))
    best = f"SELECT url FROM pages(?) ORDER BY bm25(pages, 0, 10, 1) LIMIT {DEPTH}"
    return lambda query: [
        url for (url,) in db.execute(best, (" ".join(f'"{word}"' for word in query.replace('"', "").split()),))
    ]


def crawl(base: str, out: Path) -> salticid.Site:
    """Without the indexes, whose links would give the answers away."""
    left_out = ["*bookindex*", "*genindex*", "*py-modindex*"]
    return salticid.crawl([f"{base}postgres/", f"{base}python/"], out, delay=0, render="never", exclude=left_out)


def compare(site: salticid.Site, sets: dict[str, Truth]) -> None:
    engines = (lambda query: [hit.url for hit in site.search(query, limit=DEPTH)]), peer(site)
    for name, truth in sets.items():
        cells = ["{:.0%} | {:.0%} | {:.2f}".format(*score(truth, ask)) for ask in engines]
        print(f"| {name} | {len(truth)} | {' | '.join(cells)} |", flush=True)


def forum(site: salticid.Site, base: str, truth: dict) -> None:
    titles: Truth = defaultdict(set)
    for thread in truth["threads"]:
        titles[thread["title"]] |= {base + page for page in thread["pages"]}
    compare(site, {"A forum's thread titles": titles})
    firsts = ((post, site.search(post["token"], limit=1)) for post in truth["posts"][::5])
    right = [
        bool(hits) and hits[0].author == post["author"] and post["token"] in hits[0].snippet for post, hits in firsts
    ]
    print(f"A word that one post has gives that post first, with its author: {sum(right)} of {len(right)}")


def main() -> None:
    print("| Queries | Number | First | In ten | MRR | FTS5 first | FTS5 in ten | FTS5 MRR |")
    with grounds.manual() as manual, tempfile.TemporaryDirectory() as out:
        base = f"http://127.0.0.1:{manual.port}/"
        sets = {name: half(truth, held_out=True) for name, truth in truths(manual.home / "site", base).items()}
        compare(crawl(base, Path(out)), sets)
    port, work = grounds.free_port(), grounds.WORK / "ranking-fossil"
    command = [sys.executable, grounds.GROUNDS / "forums" / "fossil" / "up", str(port), work]
    with grounds.server(command, port), tempfile.TemporaryDirectory() as out:
        base, truth = f"http://127.0.0.1:{port}", json.loads((work / "truth.json").read_text())
        forum(salticid.crawl(base + truth["entry"], out, delay=0, forum=True), base, truth)
