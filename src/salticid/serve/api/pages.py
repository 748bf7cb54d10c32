"""Pages: the list of them, each one's content, links and versions, and what has changed."""

import math
import sqlite3
from contextlib import closing
from urllib.parse import urlencode

from salticid import features
from salticid.api.site import address_in
from salticid.errors import UsageError
from salticid.model import units
from salticid.refresher import changes as differences
from salticid.reports import resources, versions
from salticid.reports.tables import PageRows
from salticid.screenshots.images import image
from salticid.serve import catalogs, replay
from salticid.serve.api import shapes
from salticid.serve.api.endpoint import Json, Window, endpoint, listing
from salticid.serve.catalogs import count, select
from salticid.serve.context import Context
from salticid.serve.downloads import Download
from salticid.store import mementos, queries, screenshots
from salticid.store.reader import Reader, Version

_LAST = "\U0010ffff"
_ALIASES = """
    WITH RECURSIVE aliases(id) AS (
        SELECT id FROM addresses WHERE url = ? UNION SELECT source FROM redirects JOIN aliases ON target = id
    ) SELECT id, url FROM addresses WHERE id IN aliases
"""
_SOURCES = """
    SELECT url, shard, fetch FROM (SELECT source FROM links WHERE target = ? ORDER BY source LIMIT ? OFFSET ?)
    CROSS JOIN addresses ON id = source CROSS JOIN pages USING (url)
"""


@endpoint("GET /api/pages", shapes.indexed(shapes.LISTED_PAGE))
def pages(context: Context, window: Window, *, prefix: str = "") -> Json:
    """The current pages, in the order of their addresses."""
    rows, span = "pages WHERE url BETWEEN ? AND ?", (prefix, prefix + _LAST)

    def ask(db: sqlite3.Connection, _: Reader) -> Json:
        query = f"SELECT url, title, fetched_at FROM {rows} ORDER BY url LIMIT ? OFFSET ?"
        return listing(select(db, query, *span, *window), count(db, rows, *span))

    return context.from_catalog(catalogs.PAGES, ask)


@endpoint("GET /api/page", shapes.PAGE)
def page(context: Context, *, url: str, as_of: str | None = None) -> Json:
    """One page, with its main text, its Markdown, and the address of its replay. A redirect is followed.

    `until` is when this version ended, and `screenshot` the address of its picture, if one was taken.
    """
    with context.reading() as reader, closing(PageRows(reader, units.as_of(as_of))) as rows:
        version = _version(reader, url, as_of)
        (row,) = rows.of([version])
        until = queries.until(reader, version.shard, version.fetch)
        row["replay"] = replay.address(version.url, mementos.last_fetched(reader, version, units.as_of(as_of)))
        query = urlencode({"url": version.url, "as_of": units.iso(version.fetched_at)})
        row["screenshot"] = f"/api/screenshot?{query}" if reader.screenshot(version) else None
    del row["duplicate_of"]  # Only a pass over all pages can tell.
    row["until"] = None if math.isinf(until) else units.iso(until)
    return row


@endpoint("GET /api/missing", shapes.list_of(shapes.MISSING))
def missing(context: Context, window: Window, *, url: str, as_of: str | None = None) -> Json:
    """The resources that one page's replay lacks, and why."""
    with context.reading() as reader, closing(resources.Resources(reader)) as finder:
        version = _version(reader, url, as_of)
        found = finder.missing(version, mementos.last_fetched(reader, version, units.as_of(as_of)))
    return window.of([resources.row_of(version, resource) for resource in found])


@endpoint("GET /api/screenshot", "image/*")
def screenshot(context: Context, *, url: str, as_of: str | None = None, thumbnail: bool = False) -> Download:
    """One page as a browser drew it during the crawl."""
    kind: screenshots.Kind = "thumbnail" if thumbnail else "view"
    with context.reading() as reader:
        found = image(reader, address_in(reader, url), units.as_of(as_of), kind)
    return Download(None, screenshots.MEDIA_TYPES[kind], found)


@endpoint("GET /api/links", shapes.indexed(shapes.LINK))
def links(
    context: Context, window: Window, *, source: str | None = None, target: str | None = None, as_of: str | None = None
) -> Json:
    """The links on one page, or the links of the current pages to one address and to what redirects there."""
    if source and not target:
        with context.reading() as reader:
            version = _version(reader, source, as_of)
            rows = [{"source": version.url, "target": url, "text": text} for url, text in reader.links(version).items()]
        return window.of(rows) | {"is_current": True}
    if source or as_of or not target:
        raise UsageError("Give either a source, perhaps with as_of, or a target.")

    def ask(db: sqlite3.Connection, reader: Reader) -> Json:
        rows, total = list[Json](), 0
        for number, alias in db.execute(_ALIASES, (address_in(reader, target),)).fetchall():
            part = window.limit - len(rows), max(0, window.offset - total)
            for url, shard, fetch in db.execute(_SOURCES, (number, *part)):
                rows.append({"source": url, "target": alias, "text": queries.links(reader, shard, fetch)[alias]})
            total += count(db, "links WHERE target = ?", number)
        return listing(rows, total)

    return context.from_catalog(catalogs.PAGES, ask)


@endpoint("GET /api/why", shapes.WHY)
def why(context: Context, *, url: str) -> Json:
    """Why one URL was or wasn't fetched."""
    with context.reading() as reader:
        return features.why(reader, address_in(reader, url))


@endpoint("GET /api/history", shapes.list_of(shapes.VERSION))
def history(context: Context, window: Window, *, url: str, reverse: bool = False) -> Json:
    """The versions of one page, oldest first."""
    with context.reading() as reader:
        rows = differences.history(reader, address_in(reader, url))
    return window.of(rows[::-1] if reverse else rows)


@endpoint("GET /api/diff", shapes.DIFF)
def diff(context: Context, *, url: str, since: str | None = None, until: str | None = None) -> Json:
    """How one page changed between two times, word by word. By default, its last change."""
    with context.reading() as reader:
        return differences.diff(reader, address_in(reader, url), *units.between(since, until))


@endpoint("GET /api/changes", shapes.indexed(shapes.CHANGE))
def changes(
    context: Context,
    window: Window,
    *,
    since: str | None = None,
    until: str | None = None,
    kind: shapes.Change | None = None,
    reverse: bool = False,
) -> Json:
    """Each page that was added, changed or removed after the first crawl, oldest first."""
    start, end = units.between(since, until)
    rows = "changes WHERE seconds BETWEEN ? AND ? AND kind = coalesce(?, kind)"
    values = -math.inf if start is None else start, math.inf if end is None else end, kind
    order = "seconds DESC, rowid DESC" if reverse else "seconds, rowid"

    def ask(db: sqlite3.Connection, _: Reader) -> Json:
        query = f"SELECT url, kind, at FROM {rows} ORDER BY {order} LIMIT ? OFFSET ?"
        return listing(select(db, query, *values, *window), count(db, rows, *values))

    return context.from_catalog(catalogs.CHANGES, ask)


def _version(reader: Reader, typed: str, as_of: str | None) -> Version:
    return versions.at(reader, address_in(reader, typed), units.as_of(as_of))
