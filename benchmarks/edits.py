"""Real edit histories as a site that changes, and how stale a list of visits leaves a copy of it."""

import csv
import gzip
import math
import zlib
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from salticid.model import units
from salticid.refresher.round import DAY

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
OBSERVED_UNTIL = {"endoflife": 1787388754, "peps": 1787421615}
SPAN = 730 * DAY
HOME = "http://edits.test/"

Visits = dict[str, list[float]]


class History(NamedTuple):
    """Times are seconds from the start of the replay."""

    born: dict[str, float]
    edits: dict[str, list[float]]
    span: float = SPAN

    @classmethod
    def load(cls, name: str, years_back: int = 0) -> "History":
        start = OBSERVED_UNTIL[name] - SPAN - years_back * 365 * DAY
        born = {HOME + page: max(time - start, 0) for page, time in _rows(name, "created") if time - start < SPAN}
        edits = defaultdict(set)
        for page, time in _rows(name, "changes"):
            edits[HOME + page].add(time - start)
        return cls(born, {url: sorted(time for time in edits[url] if born[url] < time < SPAN) for url in born})

    def alive(self, now: float) -> list[str]:
        return [url for url, born in self.born.items() if born <= now]

    def version(self, url: str, now: float) -> int:
        return bisect_right(self.edits[url], now)

    def staleness(self, visits: Visits) -> float:
        """The share of stale pages, averaged over every moment from each page's first visit."""
        stale = sum(end - first for first, end in self._gaps(visits))
        return stale / sum(self.span - times[0] for times in visits.values())

    def found(self, visits: Visits) -> int:
        return sum(end < self.span for _, end in self._gaps(visits))

    def caught(self, visits: Visits, within: float) -> float:
        """The share of the edits that were followed by a visit within that time."""
        waits = [
            [*times, math.inf][bisect_right(times, edit)] - edit
            for url, times in visits.items()
            for edit in self.edits[url]
            if times[0] < edit < self.span - within
        ]
        return sum(wait <= within for wait in waits) / len(waits)

    def _gaps(self, visits: Visits) -> Iterator[tuple[float, float]]:
        """From each edit that made a copy stale to the visit that mended it."""
        for url, times in visits.items():
            edits = [*self.edits[url], math.inf]
            for last, following in zip(times, [*times[1:], self.span], strict=True):
                if (first := edits[bisect_right(edits, last)]) <= following:
                    yield first, following

    def round_robin(self, interval: float, share: float) -> Visits:
        """Visits `share` of the pages a day."""
        visits: Visits = {}
        turns, owed = deque[str](), 0.0
        for now in (interval * number for number in range(math.ceil(self.span / interval))):
            owed += len(turns) * share * interval / DAY
            for _ in range(int(owed)):
                visits[turns[0]].append(now)
                turns.rotate(-1)
            owed %= 1
            for url in self.alive(now):
                if url not in visits:
                    visits[url] = [now]
                    turns.append(url)
        return visits

    def sitemap(self, kind: str, now: float) -> str:
        entries = (
            f"<url><loc>{url}</loc><lastmod>{units.iso(self._lastmod(kind, url, now))}</lastmod></url>"
            for url in self.alive(now)
        )
        return f"<urlset>{''.join(entries)}</urlset>"

    def _lastmod(self, kind: str, url: str, now: float) -> float:
        edits = self.edits[url][: self.version(url, now)]
        if kind == "tells half":
            edits = [time for time in edits if int(time) % 2]
        if kind == "at random":  # Each page's date moves every 20 days.
            return (now + zlib.crc32(url.encode())) // (20 * DAY)
        return {"always now": now, "frozen": 0.0}.get(kind, edits[-1] if edits else 0.0)


def _rows(name: str, table: str) -> list[tuple[str, int]]:
    with gzip.open(DATA / f"changes-{name}" / f"{table}.tsv.gz", "rt") as file:
        return [(row["page"], int(row["unix_time"])) for row in csv.DictReader(file, delimiter="\t")]
