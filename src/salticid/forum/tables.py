"""The rows of `posts`."""

import itertools
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

import orjson

from salticid.derived.caches import digest, temporary_database
from salticid.derived.usage import permission
from salticid.export.markdown import heading
from salticid.forum import thread_sorter
from salticid.forum.post_cache import PostCache, pages_of_posts, threads_of
from salticid.forum.posts import merge, signatures
from salticid.forum.posts.merge import MergedPost, ThreadPage
from salticid.forum.posts.permalinks import shortened
from salticid.reports.rows import Document, Row
from salticid.store.reader import Reader, Version
from salticid.web import urls

# Rows wait here, since a signature is known only once all of its author's posts have been seen.
_SCHEMA = """
    CREATE TABLE posts (fields);
    CREATE TABLE ids (id INTEGER PRIMARY KEY);
    CREATE TABLE counts (key INTEGER PRIMARY KEY, uses);
"""


def rows(reader: Reader, as_of: float | None = None, use: Sequence[str] = ()) -> Iterator[Row]:
    """Thread by thread, each in order."""
    may_use = permission(reader, as_of, use)
    with closing(temporary_database(_SCHEMA)) as db:
        for pages in thread_sorter.grouped(page for page in pages_of_posts(reader, as_of) if may_use(page.url)):
            for row in _thread_rows(db, pages):
                db.execute("INSERT INTO posts VALUES (?)", (orjson.dumps(row),))
                keys = [(_habit(row, ending),) for ending in {None, *signatures.endings(row.text)}]
                db.executemany("INSERT INTO counts VALUES (?, 1) ON CONFLICT DO UPDATE SET uses = uses + 1", keys)
        for (fields,) in db.execute("SELECT fields FROM posts ORDER BY rowid"):
            yield _unsigned(db, Row(orjson.loads(fields)))


def of_page(reader: Reader, version: Version) -> list[Row]:
    """The posts on one stored page, read without the rest of its site. Their signatures stay."""
    with closing(temporary_database(_SCHEMA)) as db, closing(PostCache(reader)) as cache:
        pages = [page for _, page in threads_of(lambda: iter([version]), cache, db)]
        return list(_thread_rows(db, pages)) if pages else []


def _thread_rows(db: sqlite3.Connection, pages: Sequence[ThreadPage]) -> Iterator[Row]:
    entries = merge.join(pages)
    address = merge.thread_url(entries)
    ids: dict[MergedPost | None, str] = {entry: _identify(db, address, entry) for entry in entries}
    views = [page.thread for page in (entries[0].latest().page, *pages)]
    for entry in entries:
        page, post = entry.latest()
        yield Row(
            id=ids[entry],
            parent=ids.get(entry.parent),
            thread_url=address,
            thread_title=views[0].title,
            board=next((view.board for view in views if view.board), None),
            url=page.url,
            permalink=post.permalink,
            position=entry.position,
            author=post.author,
            posted_at=post.posted_at,
            text=post.text,
            markdown=post.markdown,
        )


def _identify(db: sqlite3.Connection, address: str, entry: MergedPost) -> str:
    """An id that the site gave the post outlasts a change to its thread's address, so it is used alone if it can be."""
    number = digest(urls.host(address) if merge.is_site_wide(entry.key) else shortened(address), entry.key)
    while not db.execute("INSERT OR IGNORE INTO ids VALUES (?)", (number,)).rowcount:
        number = digest(number, address)
    return f"{number:014x}"


def _habit(row: Row, ending: str | None) -> int:
    """The key of an author's posts with this ending, or of all of them."""
    return digest(urls.host(row.url), row.author, ending)


def _unsigned(db: sqlite3.Connection, row: Row) -> Row:
    def uses(ending: str | None) -> int:
        return int(db.execute("SELECT uses FROM counts WHERE key = ?", (_habit(row, ending),)).fetchone()[0])

    if row.author:
        row["text"], row["markdown"] = signatures.unsigned(row.text, row.markdown, uses(None), uses)
    return row


def documents(posts: Iterable[Row]) -> Iterator[Document]:
    """One for each thread."""
    for url, thread in itertools.groupby(posts, key=lambda post: post.thread_url):
        own = list(thread)
        first, positions = own[0], {post.id: post.position for post in own}
        parts = [heading(first.thread_title or url)]
        for post in own:
            reply = f"in reply to {positions[post.parent]}" if post.parent in positions else None
            about = ", ".join(filter(None, [post.author or "Unknown", post.posted_at, reply]))
            parts += [heading(f"{post.position}. {about}", level=2), post.markdown]
        facts = {"board": first.board, "author": first.author, "date": first.posted_at}
        yield Document(first.id, url, first.thread_title, "\n\n".join(parts), facts)
