"""What was learned: verdicts on patterns, a forum's plan and threads, and applications' states."""

import re
import sqlite3
from collections.abc import Callable, Iterable
from urllib.parse import unquote

import orjson

from salticid.api.site import address_in
from salticid.errors import UsageError
from salticid.explore.state_graph import Explored
from salticid.explore.tables import explored, states_of, transitions_of
from salticid.forum import plan_files as plan_files
from salticid.model import units
from salticid.reports import versions
from salticid.reports.rows import Row
from salticid.serve import catalogs
from salticid.serve.api import shapes
from salticid.serve.api.endpoint import Json, NotFound, Window, endpoint, listing
from salticid.serve.catalogs import Catalog, count, select
from salticid.serve.context import Context
from salticid.store import learned
from salticid.store.reader import Reader

_FIRST = ("trap", "machinery", "permalink", "soft-404", "idle", "render")  # The verdicts that change what is fetched.
_NO_LETTER = re.compile(r"[\W_]+")
_TELLING = 60  # Letters of a text that tell its post from the others on a page.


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
def posts(
    context: Context, window: Window, *, thread_url: str | None = None, url: str | None = None, as_of: str | None = None
) -> Json:
    """The posts of a forum crawl, or of one thread, in order. With `url`, those on one page of any crawl."""
    if (url and thread_url) or (as_of and not url):
        raise UsageError("Give either a thread_url, or a url, perhaps with as_of.")
    if url:
        return window.of(_posts_on(context, url, as_of)) | {"is_current": True}
    return _unpacked(context, catalogs.POSTS, window, "posts", thread_url=thread_url)


@endpoint("GET /api/post", shapes.POST_PLACE)
def post(context: Context, *, url: str, permalink: str | None = None, text: str = "", as_of: str | None = None) -> Json:
    """Where the post of a hit or a match is: its `index` from 0 among the posts of `thread_url`.

    That is null if its thread is not listed, or `as_of` is given. The index is then among the posts of `url`.
    """

    def ask(db: sqlite3.Connection, _: Reader) -> Json:
        found = db.execute("SELECT place, fields FROM posts WHERE permalink = ? OR url = ?", (permalink, url))
        return _place([(place, Row(orjson.loads(fields))) for place, fields in found], permalink, text)

    listed = {} if as_of else context.from_catalog(catalogs.POSTS, ask)
    if "id" in listed:
        return {name: listed[name] for name in shapes.POST_PLACE}
    if on_page := _place(list(enumerate(_posts_on(context, url, as_of))), permalink, text):
        return on_page | {"thread_url": None}
    raise NotFound(f"No such post is found on {url}.")


def _place(candidates: list[tuple[int, Row]], permalink: str | None, text: str) -> Json:
    """Of the post that has this permalink, or else this text. Empty if there is none."""
    start = _NO_LETTER.sub("", text)[:_TELLING]  # Its end may be a signature, which a thread leaves out.

    def signs(post: Row) -> tuple[bool, bool]:
        return bool(permalink) and post.permalink == permalink, bool(start) and start in _NO_LETTER.sub("", post.text)

    index, best = max(candidates, key=lambda pair: signs(pair[1]), default=(0, None))
    return {"id": best.id, "thread_url": best.thread_url, "index": index} if best and any(signs(best)) else {}


def _posts_on(context: Context, url: str, as_of: str | None) -> list[Row]:
    from salticid.forum import tables  # It is slow to import.

    with context.reading() as reader:
        return tables.of_page(reader, versions.at(reader, address_in(reader, url), units.as_of(as_of)))


@endpoint("GET /api/apps", shapes.indexed(shapes.APP))
def apps(context: Context, window: Window) -> Json:
    """The applications that were explored, largest first."""
    return _listed(context, catalogs.STATES, window, "apps", "states DESC")


@endpoint("GET /api/states", shapes.indexed(shapes.STATE))
def states(
    context: Context, window: Window, *, app: str | None = None, id: str | None = None, as_of: str | None = None
) -> Json:
    """The states of all applications, or of one, each with the clicks that reach it."""
    if as_of:
        rows = _as_explored(context, states_of, app, as_of)
        return window.of([state for state in rows if id in (None, state.id)]) | {"is_current": True}
    return _unpacked(context, catalogs.STATES, window, "states", app=app, id=id)


@endpoint("GET /api/transitions", shapes.indexed(shapes.TRANSITION))
def transitions(context: Context, window: Window, *, app: str | None = None, as_of: str | None = None) -> Json:
    """The events that were fired in all applications, or in one, in order."""
    if as_of:
        return window.of(_as_explored(context, transitions_of, app, as_of)) | {"is_current": True}
    return _unpacked(context, catalogs.STATES, window, "transitions", app=app)


def _as_explored(
    context: Context, rows_of: Callable[[Explored], Iterable[Row]], app: str | None, as_of: str
) -> list[Row]:
    """The catalog holds only the present, so the past is read from the shards."""
    with context.reading() as reader:
        return [row for one in explored(reader, units.as_of(as_of)) if app in (None, one.url) for row in rows_of(one)]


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
