"""Sorts pages of posts into threads, in a temporary database so that memory holds one thread at a time."""

import sqlite3
from array import array
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from salticid.derived.caches import digest, temporary_database
from salticid.extract.headline import SEPARATOR
from salticid.forum.post_cache import pack, unpack
from salticid.forum.posts import Post
from salticid.forum.posts.merge import ThreadPage, is_site_wide
from salticid.web import urls

_MINUTE = len("2024-01-31T12:00")
_EXCERPT = 60  # Lists cut posts short, so a post is known by its start.
_TITLE = 40
_USUAL = 10**6  # It outweighs any number of authors.

# Pages with one title are of one thread if they share a post or a name, or if one links to a name of the other.
_SCHEMA = """
    CREATE TABLE pages (id INTEGER PRIMARY KEY, url, fetched_at, title, standing, thread, packed);
    CREATE TABLE names (key, page); CREATE INDEX names_by_key ON names (key, page);
    CREATE TABLE links (key, page);
    CREATE TABLE posts (key, page, place); CREATE INDEX posts_by_key ON posts (key);
    CREATE TABLE shared (page, place, is_copy, PRIMARY KEY (page, place));
"""
_PAIRS = """
    SELECT page, (SELECT min(page) FROM names AS first WHERE first.key = named.key)
    FROM (SELECT * FROM names UNION ALL SELECT * FROM links) AS named
"""
# A post that is seen under several titles belongs with the usual page that has the most authors, or is the latest.
_SHARED = """
    INSERT INTO shared
    SELECT page, place, title != first_value(title) OVER (PARTITION BY key ORDER BY standing DESC, fetched_at DESC)
    FROM posts JOIN pages ON pages.id = page
    WHERE key IN (SELECT key FROM posts JOIN pages ON pages.id = page GROUP BY key HAVING min(title) != max(title))
"""


def grouped(pages: Iterable[ThreadPage]) -> Iterator[list[ThreadPage]]:
    """The pages of each thread, in the order in which the threads were first fetched."""
    with closing(temporary_database(_SCHEMA)) as db:
        leaders = array("q")  # Each page points to an earlier one of its thread, or to itself.
        for number, page in enumerate(pages):
            _add(db, number, page)
            leaders.append(number)
        for page_id, other in db.execute(_PAIRS):
            if other is not None:
                first, second = sorted((_first_of(leaders, page_id), _first_of(leaders, other)))
                leaders[second] = first
        db.executemany(
            "UPDATE pages SET thread = ? WHERE id = ?", ((_first_of(leaders, n), n) for n in range(len(leaders)))
        )
        db.execute(_SHARED)
        rows = db.execute("SELECT thread, id, url, fetched_at, packed FROM pages ORDER BY thread, id")
        for _, alike in groupby(rows, key=itemgetter(0)):
            own = (_without_copies(db, row[1], ThreadPage(row[2], row[3], unpack(row[4]))) for row in alike)
            if thread := [page for page in own if page.thread.posts]:
                yield thread


def _add(db: sqlite3.Connection, number: int, page: ThreadPage) -> None:
    thread, host = page.thread, urls.host(page.url)
    title = SEPARATOR.split(thread.title or "")[0][:_TITLE].casefold().strip()
    standing = _USUAL * page.is_usual + len({post.author for post in thread.posts}) + round(thread.confidence, 1)
    db.execute(
        "INSERT INTO pages VALUES (?,?,?,?,?,NULL,?)",
        (number, page.url, page.fetched_at, title, standing, pack(thread)),
    )
    marks = {place: mark for place, post in enumerate(thread.posts) if (mark := _mark(host, post))}
    anchors = [(post.anchor, post.author) for post in thread.posts if is_site_wide(post.anchor)]
    linked = {*thread.other_pages, thread.answers} - {None}
    names = {page.url, thread.address, *marks.values(), *anchors}
    db.executemany("INSERT INTO names VALUES (?,?)", [(digest(host, title, name), number) for name in names])
    db.executemany("INSERT INTO links VALUES (?,?)", [(digest(host, title, url), number) for url in linked])
    db.executemany("INSERT INTO posts VALUES (?,?,?)", [(mark, number, place) for place, mark in marks.items()])


def _mark(host: str, post: Post) -> int | None:
    """What no other post of the site has, if there is such a thing."""
    start = " ".join(post.text.split())[:_EXCERPT]
    if post.is_time_exact:  # Views differ in how they show the author, and in whether they show seconds.
        return digest(host, None if len(start) == _EXCERPT else post.author, start, (post.posted_at or "")[:_MINUTE])
    return digest(host, post.author, start, post.anchor) if len(start) == _EXCERPT else None


def _first_of(leaders: "array[int]", page: int) -> int:
    while leaders[page] != page:
        leaders[page] = leaders[leaders[page]]
        page = leaders[page]
    return page


def _without_copies(db: sqlite3.Connection, number: int, page: ThreadPage) -> ThreadPage:
    """A page that is half copies lists other threads' posts. It keeps only those that other pages leave to it."""
    is_copy = dict(db.execute("SELECT place, is_copy FROM shared WHERE page = ?", (number,)))
    posts, copies = page.thread.posts, sum(is_copy.values())
    is_list = copies >= len(posts) / 2 or (copies > 1 and len({post.author for post in posts}) == 1)
    # One copy is too little reason to lose a post of any length.
    doubted = [is_list and (copies > 1 or len(post.text) < _EXCERPT) for post in posts]
    kept = [place for place in range(len(posts)) if not is_copy.get(place, doubted[place])]
    moved: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    own = [posts[place]._replace(parent=moved.get(posts[place].parent)) for place in kept]
    return page._replace(thread=replace(page.thread, posts=own))
