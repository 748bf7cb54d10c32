"""How fast search answers on 100,000 page versions, beside SQLite's FTS5 over the same texts."""

import gc
import html
import random
import re
import shutil
import sqlite3
import statistics
import tarfile
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote

import salticid
from benchmarks import grounds
from benchmarks.measure import SALTICID, measure
from salticid.api.importer import import_archives
from salticid.derived.texts import Texts
from salticid.model.capture import Capture
from salticid.model.units import iso, start_of
from salticid.store import warc
from salticid.store.queries import until
from salticid.store.reader import Reader

ARTICLES = grounds.GROUNDS.parent / "data" / "graph-wikispeedia" / "plaintext_articles.tar.xz"
HOME = grounds.WORK / "search"  # Kept between runs, since making it takes minutes.
VERSIONS, PAGE_WORDS, LINKS, HOSTS = 100_000, 300, 15, 4
FIRST, LAST = start_of("2020"), start_of("2025")
QUERIES_OF_EACH = 40

Page = tuple[str, str, list[str]]  # Its URL, title and words.


def pages() -> list[Page]:
    """Wikipedia's articles, cut into pages."""
    found = []
    with tarfile.open(ARTICLES) as archive:
        for number, member in enumerate(member for member in archive if member.isfile()):
            name, words = Path(member.name).stem, archive.extractfile(member).read().decode().split()
            for part, start in enumerate(range(0, len(words) - PAGE_WORDS, PAGE_WORDS), 1):
                title = f"{unquote(name).replace('_', ' ')}, part {part}"
                found.append((f"http://wiki{number % HOSTS}.example/{name}/{part}", title, words[start:][:PAGE_WORDS]))
    return found


def record(page: Page, site: list[Page], when: float, edits: random.Random) -> bytes:
    """Each version has a passage of its own. Ten links are on every page, and two lead out of the site."""
    url, title, words = page
    linked = [*site[:: len(site) // 10][:10], *random.Random(url).sample(site, LINKS)]
    linked += [(f"https://other.example/{word}", word, []) for word in edits.sample(words, 2) if word.isalpha()]
    links = "".join(f'<li><a href="{target}">{html.escape(text)}</a>' for target, text, _ in linked)
    paragraphs = "".join(f"<p>{html.escape(' '.join(part))}" for part in (words, edits.choice(site)[2][:30]))
    body = f"<html lang=en><meta charset=utf-8><title>{html.escape(title)}</title><main>{paragraphs}</main><nav>{links}"
    return warc.pack(
        Capture(url, when, 200, b"HTTP/1.1 200 OK", [(b"Content-Type", b"text/html")], body.encode())
    ).response


def load(out: Path, records: Iterator[bytes]) -> None:
    with tempfile.NamedTemporaryFile(suffix=".warc.gz") as archive:
        archive.writelines(records)
        archive.flush()
        import_archives([Path(archive.name)], out, {}, print)


def make(site: list[Page]) -> None:
    rng, draft = random.Random(1), HOME.with_suffix(".new")
    visits = [(FIRST + number, page) for number, page in enumerate(site)]
    visits += [(rng.uniform(FIRST + len(site), LAST), page) for page in rng.choices(site, k=VERSIONS - len(site))]
    shutil.rmtree(draft, ignore_errors=True)
    load(draft, (record(page, site, when, rng) for when, page in visits))
    draft.rename(HOME)


def queries(site: list[Page]) -> Iterator[tuple[str, str, str | None]]:
    """The sort of each, and how we and FTS5 write it. Words come from running text, so many are `the` and `of`."""
    rng = random.Random(2)
    for _ in range(QUERIES_OF_EACH):
        url, title, words = rng.choice(site)
        words, name = re.findall(r"[a-z]+", " ".join(words).lower()), re.findall(r"\w+", title.lower())[0]
        (a, b, c), at = rng.sample(words, 3), rng.randrange(len(words) - 3)
        start = rng.choice([word for word in words if len(word) > 4])[: rng.randint(3, 5)]
        phrase = f'"{" ".join(words[at : at + rng.randint(2, 3)])}"'
        yield from [("one word", a, a), ("two words", f"{b} {c}", f"{b} {c}"), ("three words", *[f"{a} {b} {c}"] * 2)]
        yield from [("phrase", phrase, phrase), ("OR", *[f"{a} OR {b}"] * 2), ("-word", f"{b} -{c}", f"{b} NOT {c}")]
        yield from [("prefix*", *[f"{start}*"] * 2), ("title:", f"title:{name}", f'title:"{name}"')]
        yield from [("anchor:", f"anchor:{name}", None), ("url:", f"url:{name}", None)]
        yield "site:", f"{c} site:{url.split('/')[2]}", None


def peer() -> sqlite3.Connection:
    """It has titles and texts, but no anchor text, link rank or duplicates to see to."""
    db = sqlite3.connect(HOME / "peer.sqlite")
    if not db.execute("SELECT * FROM sqlite_schema").fetchone():
        db.execute("BEGIN")
        db.execute("CREATE VIRTUAL TABLE pages USING fts5(title, text, tokenize=porter)")
        db.execute("CREATE TABLE times (since, until)")
        with closing(Reader(HOME)) as reader, closing(Texts(reader)) as texts, db:
            for shard, last in reader.last_fetches().items():
                for version, derived in texts.of(reader.versions_between(shard, 0, last)):
                    db.execute("INSERT INTO pages VALUES (:title, :text)", derived.fields())
                    times = version.fetched_at, until(reader, shard, version.fetch)
                    db.execute("INSERT INTO times VALUES (?, ?)", times)
            db.execute("INSERT INTO pages (pages) VALUES ('optimize')")
    return db


def ask_peer(db: sqlite3.Connection, query: str, when: float) -> None:
    best = (
        "SELECT pages.rowid FROM pages CROSS JOIN times ON times.rowid = pages.rowid"
        " WHERE pages MATCH ?1 AND since <= ?2 AND until > ?2 ORDER BY bm25(pages, 5, 1) LIMIT 20"
    )
    db.execute(best, (query, when)).fetchall()


def milliseconds(function: Callable[..., object], *arguments: object, **keywords: object) -> float:
    began = time.perf_counter()
    function(*arguments, **keywords)
    return 1000 * (time.perf_counter() - began)


def spread(times: list[float]) -> str:
    return f"{statistics.median(times):.0f} | {statistics.quantiles(times, n=20)[-1]:.0f}" if times else " | "


def answers(site: list[Page]) -> None:
    folder, rng = salticid.open(HOME), random.Random(3)
    ours, theirs = defaultdict(list), defaultdict(list)
    folder.search("start")
    gc.freeze()  # Or some query would pay for looking through all the words of `site`.
    with closing(peer()) as db:
        for sort, query, for_peer in queries(site):
            then = rng.uniform(FIRST, LAST)
            for name, when, options in (("now", LAST, {}), ("--as-of", then, {"as_of": iso(then)})):
                ours[name].append(milliseconds(folder.search, query, **options))
                ours[sort].append(ours[name][-1])
                if for_peer:
                    theirs[name].append(milliseconds(ask_peer, db, for_peer, when))
                    theirs[sort].append(theirs[name][-1])
            ours["--from"].append(milliseconds(folder.search, query, since=iso(then)))
    print("| Queries | Number | Median ms | 95% within | Slowest | FTS5 median | FTS5 95% within |")
    for name in sorted(ours, key=lambda name: -len(ours[name])):
        print(f"| {name} | {len(ours[name])} | {spread(ours[name])} | {max(ours[name]):.0f} | {spread(theirs[name])} |")
    for words in (("war", "peace", "city"), ("the", "of", "and")):
        trend = statistics.median(milliseconds(folder.trend, *words, by="month") for _ in range(5))
        print(f"A trend of {', '.join(words)} over 60 months: {trend:.0f} ms")
    print(f"The whole command: {measure([*SALTICID, 'search', HOME, 'war', 'peace']).wall:.2f} s")


def building(site: list[Page]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(shutil.copytree(HOME, Path(scratch, "crawl"), ignore=shutil.ignore_patterns("index", "peer.*")))
        for name in ("Extracting and indexing", "Indexing alone"):
            cost = measure([*SALTICID, "search", out, "--rebuild"])
            print(f"{name}: {cost.wall:.0f} s, {cost.cpu:.0f} CPU s, {cost.peak_mb:.0f} MB of memory")
        print(f"The index: {(out / 'index' / 'search.sqlite').stat().st_size / 1e6:.0f} MB")
        load(out, (record(page, site, LAST, random.Random(4)) for page in site[:: len(site) // 100][:100]))
        print(f"A search after 100 new versions: {measure([*SALTICID, 'search', out, 'war']).wall:.1f} s")


def main(parts: tuple[Callable[[list[Page]], None], ...] = (building, answers)) -> None:
    site = pages()
    if not HOME.exists():
        make(site)
    print(f"{VERSIONS:,} versions of {len(site):,} pages")
    for part in parts:
        part(site)
