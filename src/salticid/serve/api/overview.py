"""The crawl as a whole: its hosts, its map, its growth, and what it left out."""

import sqlite3
from typing import Literal

from salticid.model import reasons as glossary
from salticid.reports import status
from salticid.serve.api import shapes
from salticid.serve.api.endpoint import Json, Window, endpoint, listing
from salticid.serve.catalogs import PAGES, count, select
from salticid.serve.context import Context
from salticid.store import queries
from salticid.store.reader import Reader


@endpoint("GET /api/reasons", shapes.list_of(shapes.REASON))
def reasons(context: Context, window: Window) -> Json:
    """Why URLs failed or were skipped, commonest first, and what would change that."""
    with context.reading() as reader:
        (_, by_reason), rows = status.tally(reader), []
    for state, counts in by_reason.items():
        for reason, number in counts.most_common():
            meaning, remedy = glossary.explain(reason)
            rows.append(
                {"state": state, "reason": reason, "meaning": meaning, "remedy": remedy or None, "urls": number}
            )
    return window.of(rows)


@endpoint("GET /api/urls", shapes.list_of(shapes.URL))
def urls(context: Context, window: Window, *, state: Literal["skipped", "failed"], reason: str) -> Json:
    """The URLs that failed, or were skipped, for one reason."""
    with context.reading() as reader:
        found, total = queries.left_out(reader, state, reason, *window)
    rows = ({"url": url, "state": state, "reason": reason, "detail": why, "source": by} for url, why, by in found)
    return listing(rows, total)


@endpoint("GET /api/hosts", shapes.indexed(shapes.HOST))
def hosts(context: Context, window: Window) -> Json:
    """The hosts that have pages, largest first."""

    def ask(db: sqlite3.Connection, reader: Reader) -> Json:
        rows = select(db, "SELECT * FROM hosts WHERE pages > 0 ORDER BY pages DESC LIMIT ? OFFSET ?", *window)
        for row in rows:
            row["queued"] = queries.count_queued(reader, row.pop("shard"), row.host)
        return listing(rows, count(db, "hosts WHERE pages > 0"))

    return context.consult(PAGES, ask)


@endpoint("GET /api/harvest", {"items": [shapes.HARVEST], "is_current": bool})
def harvest(context: Context) -> Json:
    """The requests, pages and relevant pages that there had been at up to 200 times."""
    return context.consult(PAGES, lambda db, _: {"items": select(db, "SELECT * FROM harvest ORDER BY rowid")})


@endpoint("GET /api/map", shapes.indexed(shapes.PLACE, prefix=str, pages=int))
def site_map(context: Context, window: Window, *, prefix: str | None = None) -> Json:
    """What is directly in a folder of the site: its folders, largest first, and then its pages.

    The prefix ends in a slash. By default it is the longest that all pages share, which is empty for several hosts.
    """
    folders, pages = "folders WHERE parent = ? AND pages > 0", "pages WHERE folder = ?"

    def ask(db: sqlite3.Connection, _: Reader) -> Json:
        here = prefix or ""
        while not prefix and count(db, folders, here) == 1 and not count(db, pages, here):
            here = select(db, f"SELECT url FROM {folders}", here)[0].url
        query = f"SELECT url, 'folder' AS kind, pages, NULL AS title FROM {folders} ORDER BY pages DESC, url"
        rows = select(db, f"{query} LIMIT ? OFFSET ?", here, *window)
        number, below = db.execute(f"SELECT count(*), coalesce(sum(pages), 0) FROM {folders}", (here,)).fetchone()
        query = f"SELECT url, 'page' AS kind, 1 AS pages, title FROM {pages} ORDER BY url LIMIT ? OFFSET ?"
        rows += select(db, query, here, window.limit - len(rows), max(0, window.offset - number))
        own = count(db, pages, here)
        return listing(rows, number + own, prefix=here, pages=below + own)

    return context.consult(PAGES, ask)
