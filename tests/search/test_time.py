"""Search through time, against a scan of the same history that uses no index."""

import itertools
import math
import random
from contextlib import closing
from datetime import UTC, datetime
from typing import NamedTuple

import pytest

import salticid
from salticid import UsageError
from salticid.api.importer import import_archives
from salticid.model.capture import Capture
from salticid.model.units import end_of, iso, start_of
from salticid.search import postings, updater
from salticid.search.hits import search
from salticid.search.index import with_index
from salticid.search.lookup import Lookup
from salticid.search.query import parse
from salticid.search.scope import Scope
from salticid.search.view import View
from salticid.store import warc
from salticid.store.reader import Reader
from tests.search.folders import HOME, found, load, page, record
from tests.search.test_hits import thread

WORDS = "ant bee beetle cat dog eel fox gnu".split()
STORED = [f"http://{host}.example/{word}" for host in "ab" for word in WORDS[:4]]
URLS = [*STORED, "http://a.example/fox", "http://c.example/gnu"]
FIRST, DAY, DAYS = start_of("2020"), 86400, 30


class Visit(NamedTuple):
    url: str
    time: float
    title: str | None  # None for a 404.
    text: str
    links: dict

    def record(self):
        body = page(f"{self.title} {STORED.index(self.url)}", self.text, self.links)
        return record(self.url, body, self.time, 200 if self.title else 404)


def history(rng):
    def some(most):
        return " ".join(rng.choices(WORDS, k=rng.randint(1, most)))

    visits = []
    for url in STORED:
        for number, day in enumerate(rng.sample(range(DAYS), rng.randint(0, 6))):
            links = {target: some(2) for target in rng.sample(URLS, 2) if target != url}
            visit = Visit(url, FIRST + day * DAY, some(2) if rng.random() < 0.8 else None, some(5), links)
            visits.append(visits[-1]._replace(time=visit.time) if number and rng.random() < 0.25 else visit)
    rng.shuffle(visits)
    return visits


def query(rng):
    def choice():
        field = rng.choice(["", "", "", "title:", "anchor:", "url:", "site:"])
        one, other = rng.choices(WORDS, k=2)
        typed = (
            f"{rng.choice('abc')}.example" if field == "site:" else rng.choice([one, one, "bee*", f'"{one} {other}"'])
        )
        return "-" * (rng.random() < 0.2), field, typed

    return [[choice() for _ in range(rng.choice([1, 1, 2]))] for _ in range(rng.randint(1, 2))]


def scan(visits, clauses, start, end):
    """For each hit, the time of its latest version that matches, or None if it is only linked to."""

    def until(visit):
        return min(
            (other.time for other in visits if other.url == visit.url and other.time > visit.time), default=math.inf
        )

    live = sorted((visit for visit in visits if visit.title and visit.time <= end and until(visit) > start), key=until)

    def holds(visit, minus, field, typed):
        anchors = [source.links[visit.url] for source in live if visit.url in source.links]
        texts = {"": [visit.title, visit.text, *anchors], "title:": [visit.title], "anchor:": anchors}
        texts |= {"url:": [visit.url.replace("/", " ")], "site:": [visit.url.split("/")[2]]}
        wanted = f" {typed[:-1]}" if typed.endswith("*") else f" {typed.strip(chr(34))} "
        return any(wanted in f" {text} " for text in texts[field]) != bool(minus)

    linked = {url for visit in live for url in visit.links} - {visit.url for visit in visits if visit.time <= end}
    candidates = [*live, *(Visit(url, None, "", "", {}) for url in linked)]
    hits = (one for one in candidates if all(any(holds(one, *choice) for choice in clause) for clause in clauses))
    return {hit.url: hit.time and iso(hit.time) for hit in hits}


@pytest.mark.parametrize("seed", range(8))
def test_search_agrees_with_a_scan_whatever_the_order_of_import(out, seed, monkeypatch):
    monkeypatch.setattr(updater, "_BATCH", 3)  # So that these few pages make many segments, which are merged.
    monkeypatch.setattr(postings, "_MERGE_AT", 3)
    rng = random.Random(seed)
    visits, sizes = history(rng), set()
    cuts = [0, *sorted(rng.sample(range(1, len(visits)), 3)), len(visits)]
    for before, after in itertools.pairwise(cuts):
        site = load(out, *(visit.record() for visit in visits[before:after]))
        reader = Reader(out)
        for _ in range(40):
            clauses = query(rng)
            typed = " ".join(" OR ".join(map("".join, clause)) for clause in clauses)
            start, end = sorted(FIRST + rng.randint(-1, DAYS) * DAY + rng.choice([0, 0, -1, 1]) for _ in range(2))
            when, start, end = rng.choice(
                [
                    ({}, 1e18, 1e18),
                    ({"as_of": iso(end)}, end, end),
                    ({"since": iso(start), "until": iso(end)}, start, end),
                    ({"since": iso(start)}, start, 1e18),
                    ({"until": iso(end)}, 0, end),
                ]
            )
            hits, total, *_ = search(reader, typed, Scope.of(**when), partial=False)
            expected = scan(visits[:after], clauses, start, end)
            assert ({hit.url: hit.fetched_at for hit in hits}, total) == (expected, len(expected)), (typed, when)
            sizes.add(total)
        reader.close()
    assert len(sizes) > 4
    for row in site.trend("cat", "-dog", by="day"):
        end = start_of(row.period) + DAY - 1
        assert row.hits == len(scan(visits, [[("-", "", "dog") if "-" in row.query else ("", "", "cat")]], end, end))


def tangle(rng):
    """A history with all that bears on a count: duplicates, redirects, removals, posts, and pages that hide."""
    paths = [f"/{folder}/{word}" for folder in ("thread", "docs") for word in WORDS[:4]]
    texts = [" ".join(rng.sample(WORDS, 2)) for _ in range(4)]
    for path, target in {"/old": "/older", "/older": "/eel", "/moved": rng.choice(paths)}.items():
        yield record(path, "", FIRST + rng.randrange(70) * DAY, 301, Location=target)
    for path in paths:
        for day in rng.sample(range(70), rng.randint(1, 5)):
            when, luck = FIRST + day * DAY, rng.random()
            links = {target: rng.choice(WORDS) for target in rng.sample([*paths, "/old", "/moved", "/gnu.png"], 4)}
            if luck < 0.3:
                yield record(path, "", when, 404 if luck < 0.1 else 301, Location=rng.choice([*paths, "/eel"]))
            elif path.startswith("/thread"):
                posts = [(f"user{n}", f"2020-0{n % 3 + 1}-0{n + 1}", texts[n]) for n in rng.sample(range(4), 3)]
                yield record(path, thread("Talk", *posts), when)
            else:
                hides = "<meta name=robots content=noindex>" * (luck > 0.8)
                yield record(path, page("Same", rng.choice(texts[:2]), links, extra=hides), when)


@pytest.mark.parametrize("seed", range(4))
def test_each_count_of_a_trend_is_that_of_a_search(out, seed):
    rng = random.Random(seed)
    site = load(out, *tangle(rng))
    typed = [" ".join(" OR ".join(map("".join, clause)) for clause in query(rng)) for _ in range(3)]
    typed += ["site:a.example", "url:eel", "url:bee", *rng.sample(WORDS, 5)]

    def searched(index, rows, kind=(), posted=False, noindex=False):
        lookup = Lookup(index)
        for row in rows:
            when = (None, row.period, row.period) if posted else (row.period, None, None)
            view = View(index.columns, lookup, Scope.of(*when, kind, posted, noindex))
            yield view.count(view.matches(parse(row.query)) & (~index.columns.noindex | noindex))

    for options in ({}, {"noindex": True}, {"kind": "post"}, {"kind": "link,image"}, {"posted": True}):
        rows = site.trend(*typed, by="day", since="2020-01", until="2020-03-10", **options)[::3]
        with closing(Reader(out)) as reader:
            expected = with_index(reader, lambda index: list(searched(index, rows, **options)))  # noqa: B023
        assert [row.hits for row in rows] == expected and any(expected), options


@pytest.fixture
def site(out):
    return load(
        out,
        record("/a", page("A", "tram"), "2020-03-31T23:00"),
        record("/a", page("A", "metro"), "2020-01-15"),
        record("/b", page("B", "metro tram"), "2020-02-01"),
        record("/b", "", "2020-05-10", 404),
    )


def test_a_month_is_its_start_for_from_and_its_end_otherwise(site):
    assert found(site, "metro", as_of="2020-03") == found(site, "metro", since="2020-04") == ["/b"]
    assert sorted(found(site, "metro", since="2020-03", until="2020-03")) == ["/a", "/b"]
    (hit,) = site.search("metro", until="2020-01")
    assert (hit.url, hit.fetched_at[:10], hit.until[:10]) == (f"{HOME}/a", "2020-01-15", "2020-03-31")


def test_a_trend_spans_the_history_or_the_range_given(site):
    def counts(query, **options):
        return {row.period: row.hits for row in site.trend(query, **options)}

    assert counts("metro") == {"2020-01": 1, "2020-02": 2, "2020-03": 1, "2020-04": 1, "2020-05": 0}
    assert counts("tram", by="year", since="2019", until="2020-04") == {"2019": 0, "2020": 2}
    assert counts("tram", by="week", since="2020-03-25", until="2020-04-05") == {"2020-03-23": 1, "2020-03-30": 2}
    assert counts("tram", until="2010") == {"2010-12-31T23:59:59": 0}


def test_a_trend_ends_at_the_present(out):
    year = datetime.now(UTC).year
    posts = ("ann", "2017-05-01", "A zebra."), ("bob", f"{year + 3}-06-01", "A zebra of the future.")
    site = load(out, record("/forum/thread/1", thread("Stable trouble", *posts)))
    assert site.trend("zebra", by="year", until=str(year + 9))[-1].period == str(year)
    assert site.trend("zebra", by="year", posted=True)[-1].period == "2017"
    assert site.trend("zebra", since=str(year + 2)) == []


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        ("15 Jun 2023", "2023-06-15T00:00:00", "2023-06-15T23:59:59"),
        ("5\xa0Sept 2023", "2023-09-05T00:00:00", "2023-09-05T23:59:59"),
        ("June 1st, 2023", "2023-06-01T00:00:00", "2023-06-01T23:59:59"),
        ("feb. 2024", "2024-02-01T00:00:00", "2024-02-29T23:59:59"),
        ("15 Jun 2023, 9:30", "2023-06-15T09:30:00", "2023-06-15T09:30:59"),
        ("15 Jun 2023, 09:30:15 UTC", "2023-06-15T09:30:15", "2023-06-15T09:30:15"),
    ],
)
def test_a_time_may_be_written_as_the_web_page_shows_it(typed, first, last):
    assert (iso(start_of(typed)), iso(end_of(typed))) == (f"{first}.000000Z", f"{last}.999999Z")


@pytest.mark.parametrize(
    "typed", ["31 Jun 2023", "0 Jun 2023", "1 Jux 2023", "1 Jun 2 2023", "Jun 2023 9:30", "01/02/2023", "2023-00"]
)
def test_a_time_that_is_impossible_or_ambiguous_is_refused(typed):
    with pytest.raises(ValueError, match="expected a time"):
        end_of(typed)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"as_of": "2020", "since": "2019"}, "not both"),
        ({"since": "2021", "until": "2020"}, "is after"),
        ({"since": "spring"}, "`since='spring'`: expected a time"),
        ({"kind": "video"}, "no kind video"),
        ({"offset": -1}, "negative"),
    ],
)
def test_wrong_options_are_named(site, options, complaint):
    with pytest.raises(UsageError, match=complaint):
        site.search("metro", **options)


def test_a_trend_of_too_many_periods_is_refused(site):
    with pytest.raises(UsageError, match="2,000 periods"):
        site.trend("metro", by="second")


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
@pytest.mark.parametrize("status", [200, 304])
def test_a_revisit_finds_its_original_in_an_archive_imported_before_it_or_after(out, order, status):
    def capture(text, when, status=200):
        body = page("A", text).encode() if status == 200 else b""
        return Capture(f"{HOME}/a", start_of(when), status, b"HTTP/1.1 %d X" % status, (), body, record_id="<urn:x>")

    first = capture("metro", "2020")
    archives = [
        warc.pack(first),
        warc.pack(capture("tram", "2021")),
        warc.pack_revisit(capture("metro", "2022", status), first),
    ]
    for number in order:
        (archive := out.with_suffix(".warc.gz")).write_bytes(archives[number].response)
        import_archives([archive], out, {}, print)
    assert [row.hits for row in salticid.open(out).trend("metro", by="year")] == [1, 0, 1]
    assert not (out / "waiting-revisits.jsonl").exists()
