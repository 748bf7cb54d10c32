"""A forum's threads and posts. A post's place and signature depend on the others, so all are joined afresh."""

from itertools import groupby

import orjson

from salticid import features
from salticid.forum.options import ForumOptions
from salticid.reports.rows import Selection
from salticid.serve.catalogs.catalog import Catalog, Update

_SCHEMA = """
    CREATE TABLE threads (thread_url, thread_title, board, author, posts, posted_at);
    CREATE INDEX threads_by_time ON threads (posted_at DESC);
    CREATE TABLE posts (thread_url, fields);
    CREATE INDEX posts_by_thread ON posts (thread_url)
"""


def _update(update: Update) -> None:
    db, reader = update.db, update.reader
    if not (update.fetches and ForumOptions.of(reader.manifest.settings).forum):
        return
    update.progress(0, reader.counts()["pages", ""])
    db.execute("DELETE FROM threads")
    db.execute("DELETE FROM posts")
    for url, group in groupby(features.tables()["posts"].rows(reader, Selection()), key=lambda post: post.thread_url):
        posts = list(group)
        first, latest = posts[0], max(post.posted_at or "" for post in posts)
        thread = url, first.thread_title, first.board, first.author, len(posts), latest or None
        db.execute("INSERT INTO threads VALUES (?,?,?,?,?,?)", thread)
        db.executemany("INSERT INTO posts VALUES (?, ?)", [(url, orjson.dumps(post)) for post in posts])


CATALOG = Catalog("serve-posts", _SCHEMA, _update)
