"""What was learned: verdicts on patterns, a forum's plan and threads, and applications' states."""

import sqlite3
from urllib.parse import unquote

import orjson

from salticid.forum import plan_files as plan_files
from salticid.serve import catalogs
from salticid.serve.api import shapes
from salticid.serve.api.endpoint import Json, Window, endpoint, listing
from salticid.serve.catalogs import Catalog, count, select
from salticid.serve.context import Context
from salticid.store import learned
from salticid.store.reader import Reader

_FIRST = ("trap", "machinery", "permalink", "soft-404", "idle", "render")  # The verdicts that change what is fetched.


@endpoint("GET /api/verdicts", shapes.list_of(shapes.VERDICT))
def verdicts(context: Context, window: Window) -> Json:
    """What the learners hold of each pattern of addresses, traps first."""
    with context.reading() as reader:
        rows = [
            {"site": site, "learner": learner, "pattern": pattern, "verdict": belief["verdict"]}
            for site, found in learned.verdicts(reader).items()
            for learner, beliefs in found.items()
            for pattern, belief in beliefs.items()
        ]
    return window.of(sorted(rows, key=lambda row: ((*_FIRST, row["verdict"]).index(row["verdict"]), row["pattern"])))


@endpoint("GET /api/plans", shapes.list_of(shapes.PLAN))
def plans(context: Context, window: Window) -> Json:
    """For each forum, or each site with samples, the links that lead to what was asked for."""
    with context.reading() as reader:
        saved = {unquote(path.name.removesuffix(learned.PLAN)): plan for path, plan in plan_files.saved(reader).items()}
    return window.of([{"site": site, "like": [], **saved[site].to_json()} for site in sorted(saved)])


@endpoint("GET /api/threads", shapes.indexed(shapes.THREAD))
def threads(context: Context, window: Window) -> Json:
    """The threads of a forum crawl, by their last post, newest first. The author is that of the first."""
    return _listed(context, catalogs.POSTS, window, "threads", "posted_at DESC")


@endpoint("GET /api/posts", shapes.indexed(shapes.POST))
def posts(context: Context, window: Window, *, thread_url: str | None = None) -> Json:
    """The posts of a forum crawl, or of one thread, in order."""
    return _unpacked(context, catalogs.POSTS, window, "posts", thread_url=thread_url)


@endpoint("GET /api/apps", shapes.indexed(shapes.APP))
def apps(context: Context, window: Window) -> Json:
    """The applications that were explored, largest first."""
    return _listed(context, catalogs.STATES, window, "apps", "states DESC")


@endpoint("GET /api/states", shapes.indexed(shapes.STATE))
def states(context: Context, window: Window, *, app: str | None = None, id: str | None = None) -> Json:
    """The states of all applications, or of one, each with the clicks that reach it."""
    return _unpacked(context, catalogs.STATES, window, "states", app=app, id=id)


@endpoint("GET /api/transitions", shapes.indexed(shapes.TRANSITION))
def transitions(context: Context, window: Window, *, app: str | None = None) -> Json:
    """The events that were fired in all applications, or in one, in order."""
    return _unpacked(context, catalogs.STATES, window, "transitions", app=app)


def _listed(context: Context, catalog: Catalog, window: Window, table: str, order: str) -> Json:
    query = f"SELECT * FROM {table} ORDER BY {order}, rowid LIMIT ? OFFSET ?"
    return context.from_catalog(catalog, lambda db, _: listing(select(db, query, *window), count(db, table)))


def _unpacked(context: Context, catalog: Catalog, window: Window, table: str, **wanted: str | None) -> Json:
    conditions = [f"{field} = ?" for field, value in wanted.items() if value]
    rows, values = f"{table} WHERE {' AND '.join(conditions) or 'TRUE'}", list(filter(None, wanted.values()))

    def ask(db: sqlite3.Connection, _: Reader) -> Json:
        found = db.execute(f"SELECT fields FROM {rows} ORDER BY rowid LIMIT ? OFFSET ?", (*values, *window))
        return listing((orjson.loads(fields) for (fields,) in found), count(db, rows, *values))

    return context.from_catalog(catalog, ask)
