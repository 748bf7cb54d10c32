"""What the crawl lacks, and why: the URLs that it left out, broken links and missing resources."""

import sqlite3
from collections import Counter
from typing import Literal

from salticid import features
from salticid.model import reasons as glossary
from salticid.reports import status as reports
from salticid.reports.broken_links import explain_doubt
from salticid.serve.api import shapes
from salticid.serve.api.endpoint import Json, Window, endpoint, listing
from salticid.serve.catalogs import GAPS, count, select
from salticid.serve.context import Context
from salticid.store import queries
from salticid.store.reader import Reader
from salticid.web.urls import resolve

# The counts in the status of pages that are stored, but not in full. Each is also a reason.
_SHORTFALLS = ("truncated", "unrendered", "unexplored", "without_screenshot")


@endpoint("GET /api/reasons", shapes.list_of(shapes.REASON))
def reasons(context: Context, window: Window) -> Json:
    """Why URLs failed or were skipped, commonest first, and what would change that."""
    with context.reading() as reader:
        _, by_reason = reports.tally(reader)
    counted = [(state, *pair) for state, counts in by_reason.items() for pair in counts.most_common()]
    return window.of([{"state": state, "urls": number} | _in_words(reason) for state, reason, number in counted])


@endpoint("GET /api/urls", shapes.list_of(shapes.URL))
def urls(context: Context, window: Window, *, state: Literal["skipped", "failed"], reason: str) -> Json:
    """The URLs that failed, or were skipped, for one reason."""
    with context.reading() as reader:
        found, total = queries.left_out(reader, state, reason, *window)
    rows = ({"url": url, "state": state, "reason": reason, "detail": why, "source": by} for url, why, by in found)
    return listing(rows, total)


@endpoint("GET /api/shortfalls", shapes.list_of(shapes.SHORTFALL))
def shortfalls(context: Context, window: Window) -> Json:
    """How many stored pages lack something, controls were not tried and hosts were given up on, by reason."""
    with context.reading() as reader:
        status = features.status(reader)
    counted = [("pages", name.replace("_", "-"), status[name]) for name in _SHORTFALLS if status[name]]
    counted += [("controls", reason, number) for reason, number in status.untried_by_reason.items()]
    hosts = Counter(problem.reason for problem in status.unreachable_hosts)
    counted += [("hosts", reason, number) for reason, number in hosts.most_common()]
    return window.of([{"of": of, "count": number} | _in_words(reason) for of, reason, number in counted])


@endpoint("GET /api/broken", shapes.indexed(shapes.BROKEN, unchecked=[shapes.UNCHECKED]))
def broken(context: Context, window: Window) -> Json:
    """Each target that does not work, most linked first: from how many `pages`, of which `source` is one.

    A malformed one is given as written, and `is_address` is false.
    `unchecked` counts the targets of which that is not known.
    """

    def ask(db: sqlite3.Connection, _: Reader) -> Json:
        doubts = select(db, "SELECT * FROM unchecked ORDER BY rowid")
        unchecked = [row | _in_words(row.reason, explain_doubt(row.reason)) for row in doubts]
        rows = select(db, "SELECT * FROM broken ORDER BY pages DESC, rowid LIMIT ? OFFSET ?", *window)
        marked = (row | {"is_address": resolve(row.target) is not None} for row in rows)
        return listing(marked, count(db, "broken"), unchecked=unchecked)

    return context.from_catalog(GAPS, ask)


@endpoint("GET /api/resources", shapes.indexed(shapes.RESOURCE))
def resources(context: Context, window: Window) -> Json:
    """Each resource that the archive lacks, most needed first: by how many `pages`, of which `page` is one."""

    def ask(db: sqlite3.Connection, _: Reader) -> Json:
        rows = select(db, "SELECT * FROM missing ORDER BY pages DESC, rowid LIMIT ? OFFSET ?", *window)
        return listing((row | _in_words(row.reason) for row in rows), count(db, "missing"))

    return context.from_catalog(GAPS, ask)


def _in_words(reason: str, words: glossary.Reason | None = None) -> Json:
    words = words or glossary.explain(reason)
    return {"reason": reason, "meaning": words.meaning, "remedy": words.remedy or None}
