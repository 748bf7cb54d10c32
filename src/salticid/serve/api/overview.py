"""The crawl as a whole: how it stands, starting and stopping it, its hosts and its map."""

import sqlite3
import time
from collections.abc import Sequence
from typing import Any

from salticid import features
from salticid.serve.api import shapes
from salticid.serve.api.endpoint import Count, Json, Window, endpoint, listing
from salticid.serve.catalogs import PAGES, count, select
from salticid.serve.context import Context
from salticid.serve.runs import CRAWL_OPTIONS
from salticid.store import queries
from salticid.store.reader import Reader

_RATE_OVER = 10  # Seconds.


@endpoint("GET /api/status", shapes.STATUS)
def status(context: Context) -> Json:
    """The counts of pages, requests and URLs, and why the last run ended."""
    with context.reading() as reader:
        return features.status(reader)


@endpoint("GET /api/run", shapes.RUN)
def run(context: Context) -> Json:
    """What is going on now: a crawl, its requests a second, and any long work on an index.

    `kind`, `checked`, `notices` and `error` are of the last run that this server started. `origins` has the first 20
    of the seeds', and `options` those that differ from their defaults.
    """
    return _run(context)


@endpoint("POST /api/crawl", shapes.RUN)
def crawl(
    context: Context,
    *,
    seeds: Sequence[str] = (),
    options: dict[str, Any] | None = None,
    instead_of: Sequence[str] = (),
) -> Json:
    """Start, extend or resume the crawl. It answers once that has begun."""
    context.runs.crawl(seeds, options or {}, instead_of)
    return _run(context)


@endpoint("POST /api/refresh", shapes.RUN)
def refresh(context: Context, *, all: bool = False, budget: Count | None = None) -> Json:
    """Revisit the pages that are due. It answers once that has begun."""
    context.runs.refresh(all, budget)
    return _run(context)


@endpoint("POST /api/pause", shapes.RUN)
def pause(context: Context) -> Json:
    """Stop the run that this server started, with everything saved."""
    context.runs.pause()
    return _run(context)


def _run(context: Context) -> Json:
    state = context.runs.state()
    found = {
        "folder": context.root.name.encode(errors="replace").decode(),
        "is_crawl": context.is_crawl,
        "running": state.running,
        "can_pause": state.ours,
        "kind": state.kind,
        "checked": state.counts["checked"],
        "notices": state.notices,
        "error": state.error,
    }
    if not found["is_crawl"]:
        return found | {"rate": 0, "origins": [], "options": {}, "indexing": []}
    with context.reading() as reader:
        saved = reader.manifest.settings.by_name()
        return found | {
            "rate": round(queries.request_rate(reader, time.time() - _RATE_OVER), 1) if state.running else 0,
            "origins": reader.manifest.origins[:20],
            "options": {name: saved[name] for name in CRAWL_OPTIONS if _is_set(name, saved)},
            "indexing": context.indexer.catch_up(reader),
        }


def _is_set(name: str, saved: Json) -> bool:
    return name in saved and saved[name] not in (features.OPTIONS[name].default, [])


@endpoint("GET /api/hosts", shapes.indexed(shapes.HOST))
def hosts(context: Context, window: Window) -> Json:
    """The hosts that have pages, largest first."""

    def ask(db: sqlite3.Connection, reader: Reader) -> Json:
        rows = select(db, "SELECT * FROM hosts WHERE pages > 0 ORDER BY pages DESC LIMIT ? OFFSET ?", *window)
        for row in rows:
            row["queued"] = queries.count_queued(reader, row.pop("shard"), row.host)
        return listing(rows, count(db, "hosts WHERE pages > 0"))

    return context.from_catalog(PAGES, ask)


@endpoint("GET /api/harvest", {"items": [shapes.HARVEST], "is_current": bool})
def harvest(context: Context) -> Json:
    """The requests, pages and relevant pages that there had been at up to 200 times."""
    return context.from_catalog(PAGES, lambda db, _: {"items": select(db, "SELECT * FROM harvest ORDER BY rowid")})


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

    return context.from_catalog(PAGES, ask)
