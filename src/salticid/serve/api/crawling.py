"""How the crawl stands, and starting and stopping it."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from salticid.model.settings import DEFAULTS
from salticid.reports import status as reports
from salticid.serve.api import shapes
from salticid.serve.api.endpoint import Json, endpoint
from salticid.serve.context import Context
from salticid.serve.runs import CRAWL_OPTIONS
from salticid.store import queries

_RATE_OVER = 10  # Seconds.


@endpoint("GET /api/status", shapes.STATUS)
def status(context: Context) -> Json:
    """The counts of pages, requests and URLs, and why the last run ended."""
    with context.reading() as reader:
        return reports.status(reader)


@endpoint("GET /api/run", shapes.RUN)
def run(context: Context) -> Json:
    """What is going on now: a crawl, its requests a second, and any long work on an index.

    `kind`, `checked`, `notices` and `error` are of the last run that this server started. `origins` has the first 20
    of the seeds', and `options` those that differ from their defaults.
    """
    return _run(context)


@endpoint("POST /api/crawl", shapes.RUN)
def crawl(context: Context, *, seeds: Sequence[str] = (), options: dict[str, Any] | None = None) -> Json:
    """Start, extend or resume the crawl. It answers once that has begun."""
    context.runs.crawl(seeds, options or {})
    return _run(context)


@endpoint("POST /api/refresh", shapes.RUN)
def refresh(context: Context, *, all: bool = False, budget: int | None = None) -> Json:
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
        saved = asdict(reader.manifest.settings)
        return found | {
            "rate": round(queries.request_rate(reader, time.time() - _RATE_OVER), 1) if state.running else 0,
            "origins": reader.manifest.origins[:20],
            "options": {name: saved[name] for name in CRAWL_OPTIONS if saved[name] != getattr(DEFAULTS, name)},
            "indexing": context.indexer.catch_up(reader),
        }
