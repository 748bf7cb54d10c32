"""Sorts pages of posts into threads, in a temporary database so that memory holds one thread at a time."""

import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from salticid.derived.caches import digest, temporary_database
from salticid.extract.headline import SEPARATOR
from salticid.forum.post_cache import pack, unpack
from salticid.forum.posts.merge import ThreadPage, anchors_differ, is_site_wide, repeats
from salticid.web import urls

_MINUTE = len("2024-01-31T12:00")
_EXCERPT = 60  # Lists cut posts short, so its other sightings are looked for by its start.
_MOST_COMPARED = 50
_TITLE = 40
_USUAL = 10**6  # It outweighs any number of authors.

# Pages with one title are of one thread if they share a post or a name, or if one links to a name of the other.
_SCHEMA = """
    CREATE TABLE pages (id INTEGER PRIMARY KEY, url, fetched_at, title, standing, thread, packed, layouts);
    CREATE TABLE names (key, page); CREATE INDEX names_by_key ON names (key, page);
    CREATE TABLE links (key, page);
    CREATE TABLE posts (key, page, place, author, minute, anchor, permalink, text);
    CREATE TABLE copies (page, place, is_evident, PRIMARY KEY (page, place));
"""
_PAIRS = """
    SELECT page, (SELECT min(page) FROM names AS first WHERE first.key = named.key)
    FROM (SELECT * FROM names UNION ALL SELECT * FROM links) AS named
"""
# A post that is seen under several titles belongs with the usual page that has the most authors, or is the latest.
_SIGHTINGS = """
    SELECT key, page, place, author, minute, anchor, permalink, text, title, layouts
    FROM posts JOIN pages ON pages.id = page
    WHERE key IN (SELECT key FROM posts GROUP BY key HAVING min(page) != max(page))
    ORDER BY key, text LIKE '%…' OR text LIKE '%...', standing DESC, fetched_at DESC
"""


class _Seen(NamedTuple):
    page: int
    place: int
    author: str | None
    minute: str | None
    anchor: str | None
    permalink: str | None
    text: str
    title: str
    layouts: str  # Of its page, one a line.

    def may_be(self, other: "_Seen") -> bool:
        """Views differ in how they show the author, so one name need only hold the other."""
        ours, theirs = sorted(((one.author or "").casefold() for one in (self, other)), key=len)
        is_telling = len(self.text) >= _EXCERPT or self.title != other.title or (self.minute and other.minute)
        is_alike = self.is_named_as(other) or (ours in theirs and not anchors_differ(self.anchor, other.anchor))
        return bool(is_telling) and is_alike and self.page != other.page and repeats(self.text, other.text)

    def is_named_as(self, other: "_Seen") -> bool:
        has_link = self.permalink is not None and self.permalink == other.permalink
        return has_link or (self.anchor == other.anchor and is_site_wide(self.anchor))


def grouped(pages: Iterable[ThreadPage]) -> Iterator[list[ThreadPage]]:
    """The pages of each thread, in the order in which the threads were first fetched."""
    with closing(temporary_database(_SCHEMA)) as db:
        leaders = array("q")  # Each page points to an earlier one of its thread, or to itself.
        for number, page in enumerate(pages):
            _add(db, number, page)
            leaders.append(number)
        for _, sightings in groupby(db.execute(_SIGHTINGS), key=itemgetter(0)):
            _match(db, (_Seen(*row[1:]) for row in sightings))
        for page_id, other in db.execute(_PAIRS):
            if other is not None:
                first, second = sorted((_first_of(leaders, page_id), _first_of(leaders, other)))
                leaders[second] = first
        db.executemany(
            "UPDATE pages SET thread = ? WHERE id = ?", ((_first_of(leaders, n), n) for n in range(len(leaders)))
        )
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
        "INSERT INTO pages VALUES (?,?,?,?,?,NULL,?,?)",
        (number, page.url, page.fetched_at, title, standing, pack(thread), "\n".join(thread.layouts)),
    )
    anchors = [(post.anchor, post.author) for post in thread.posts if is_site_wide(post.anchor)]
    linked = {*thread.other_pages, thread.answers} - {None}
    names = {page.url, thread.address, *anchors}
    db.executemany("INSERT INTO names VALUES (?,?)", [(digest(host, title, name), number) for name in names])
    db.executemany("INSERT INTO links VALUES (?,?)", [(digest(host, title, url), number) for url in linked])
    for place, post in enumerate(thread.posts):
        text = " ".join((post.text or post.markdown).split())
        key = digest(host, post.author if len(text) < _EXCERPT else None, text[:_EXCERPT])
        minute = (post.posted_at or "")[:_MINUTE] if post.is_time_exact else None  # Only some views show seconds.
        row = key, number, place, post.author, minute, post.anchor, post.permalink, text
        db.execute("INSERT INTO posts VALUES (?,?,?,?,?,?,?,?)", row)


def _match(db: sqlite3.Connection, sightings: Iterable[_Seen]) -> None:
    """Of posts that start alike, note each that only repeats an earlier one."""
    originals: dict[str | None, list[_Seen]] = defaultdict(list)  # By minute, and all of them under "".
    for seen in sightings:
        times = (seen.minute, None) if seen.minute else ("",)
        candidates = (one for time in times for one in originals[time][-_MOST_COMPARED:])
        if not (original := next(filter(seen.may_be, candidates), None)):
            originals[seen.minute].append(seen)
            originals[""].append(seen)
        elif original.title == seen.title:
            db.executemany("INSERT INTO names VALUES (?,?)", [(digest(seen[:2]), one.page) for one in (seen, original)])
        else:
            is_view = set(seen.layouts.splitlines()).isdisjoint(original.layouts.splitlines())
            is_evident = is_view or seen.is_named_as(original)
            db.execute("INSERT INTO copies VALUES (?,?,?)", (seen.page, seen.place, is_evident))


def _first_of(leaders: "array[int]", page: int) -> int:
    while leaders[page] != page:
        leaders[page] = leaders[leaders[page]]
        page = leaders[page]
    return page


def _without_copies(db: sqlite3.Connection, number: int, page: ThreadPage) -> ThreadPage:
    """People do post the same words twice, so a copy goes only on evidence, such as a page that lists copies."""
    is_evident = dict(db.execute("SELECT place, is_evident FROM copies WHERE page = ?", (number,)))
    posts, copies = page.thread.posts, len(is_evident)
    is_list = copies > 1 and (copies >= len(posts) / 2 or len({post.author for post in posts}) == 1)
    kept = [place for place in range(len(posts)) if place not in is_evident or not (is_evident[place] or is_list)]
    moved: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    own = [posts[place]._replace(parent=moved.get(posts[place].parent)) for place in kept]
    return page._replace(thread=replace(page.thread, posts=own))
