"""Brings the index up to date with the shards, a batch to each transaction, so that a kill loses little."""

import math
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import datetime
from typing import TypeVar

from salticid.derived import caches, pagerank
from salticid.derived.derive import Derived
from salticid.derived.texts import Texts
from salticid.explore.state_graph import Explored
from salticid.explore.store import App, Apps
from salticid.forum import post_cache
from salticid.forum.options import ForumOptions
from salticid.forum.posts import Thread
from salticid.forum.posts.page_type import DISCUSSION_URL
from salticid.model import units
from salticid.search.columns import UNRANKED, Kind
from salticid.search.writer import Writer, page_document, post_document, state_document
from salticid.store import history, queries, updates
from salticid.store.reader import Reader, Version
from salticid.store.updates import Position
from salticid.web import media, urls

T = TypeVar("T")

_BATCH = 2000  # Fetches.
_QUICK_TO_RANK = 20_000  # Pages. PageRank holds all their links in memory.
_POSTS_SHARE = 0.6  # Of the work on a page that is read for posts.


def update(reader: Reader, db: sqlite3.Connection, progress: Callable[[int, int], None], most: int = 0) -> bool:
    """Index the shards up to where they are now. What a running crawl adds meanwhile is left for the next time.

    With `most` it is a short step, of that many requests. True if that leaves others.
    """
    ends = updates.positions(reader)
    goals = updates.towards(reader, caches.positions(db), ends, most) if most else ends
    with closing(Texts(reader)) as texts, closing(post_cache.PostCache(reader)) as posts:
        _Update(reader, Writer(db), texts, posts, progress).run(goals, is_short=bool(most))
    return goals != ends


class _Update:
    def __init__(
        self,
        reader: Reader,
        writer: Writer,
        texts: Texts,
        posts: post_cache.PostCache,
        progress: Callable[[int, int], None],
    ) -> None:
        self._reader, self._writer, self._texts, self._posts = reader, writer, texts, posts
        self._progress, self._done, self._total = progress, 0.0, 0

    def run(self, goals: dict[int, Position], is_short: bool) -> None:
        reader, writer, state = self._reader, self._writer, self._writer.state
        starts = dict.fromkeys(goals, Position()) | caches.positions(writer.db)
        self._total = sum(updates.count_versions(reader, n, starts[n].fetch, goals[n].fetch) for n in goals)
        self._progress(0, self._total)
        for shard, goal in goals.items():
            at = starts[shard]
            while at.fetch + _BATCH < goal.fetch:
                self._read_fetches(shard, at.fetch, at.fetch + _BATCH)
                at = updates.advanced(reader, shard, at, at.fetch + _BATCH)
                caches.save_position(reader, writer.db, shard, at)
                writer.commit()
            self._read_fetches(shard, at.fetch, goal.fetch)
            if at.apps != goal.apps:
                self._read_apps(shard)
            caches.save_position(reader, writer.db, shard, goal)
            if goal.fetch - at.fetch > _BATCH / 10:
                writer.commit()
        self._note_moves()
        if state.needs_ranking and not (is_short and state.ranked + state.unranked > _QUICK_TO_RANK):
            self._rank()
        writer.commit()

    def _read_fetches(self, shard: int, after: int, last: int) -> None:
        writer = self._writer
        versions = self._reader.versions_between(shard, after, last)
        writer.state.unranked += len(versions)
        self._add_versions(versions)
        for fetch, until in updates.ended_versions(self._reader, shard, after, last):
            writer.table["until"][writer.rows_from(shard, fetch)] = until
        for url, time, target in updates.gone_or_redirected(self._reader, shard, after, last):
            row = writer.note_fetched(url, time)
            leads_to = writer.address(target) if target else row  # First, since a new row can move the table.
            writer.table["leads_to"][row] = leads_to

    def _add_versions(self, versions: list[Version]) -> None:
        # Finding posts costs several times as much as all the rest, and their words are in their page anyway.
        is_forum = ForumOptions.of(self._reader.manifest.settings).forum
        likely = [version for version in versions if media.is_html(version.content_type)]
        if not is_forum:
            named = self._texts.of(version for version in likely if DISCUSSION_URL.search(version.url))
            likely = [version for version, derived in named if not _is_chapter(derived)]
        found = post_cache.threads_of(lambda: self._counted(likely, _POSTS_SHARE / 2), self._posts, self._writer.db)
        threads = {version.fetch: seen.thread for version, seen in found}
        rest = 1 - _POSTS_SHARE * len(likely) / max(1, len(versions))
        for version, derived in self._counted(self._texts.of(versions), rest):
            if version[:2] not in self._reader.lost:
                self._add_page(version, derived, threads.get(version.fetch) or Thread())

    def _counted(self, items: Iterable[T], share: float) -> Iterator[T]:
        for item in items:
            yield item
            self._done += share
            self._progress(round(self._done), self._total)

    def _add_page(self, version: Version, derived: Derived, thread: Thread) -> None:
        writer, origin = self._writer, (version.shard, version.fetch)
        address = writer.note_fetched(version.url, version.fetched_at)
        until = queries.until(self._reader, version.shard, version.fetch)
        common = {"since": version.fetched_at, "until": until, "address": address, "group": address}
        common["noindex"] = "noindex" in version.flags
        links = {} if "nofollow" in version.flags else self._reader.links(version)
        page = page_document(derived, links)
        defers = page.details["canonical"] not in (None, version.url)
        writer.add(origin, page, kind=Kind.PAGE, defers=defers, **common)
        for post in thread.posts:
            posted = units.timestamp_of(datetime.fromisoformat(post.posted_at)) if post.posted_at else math.nan
            document = post_document(post, urls.host(version.url), thread.title or page.title, page.language)
            writer.add(origin, document, kind=Kind.POST, posted=posted, **common)

    def _read_apps(self, shard: int) -> None:
        db = self._writer.db
        known = dict(db.execute("SELECT app, stamp FROM apps WHERE shard = ?", (shard,)))
        for app in self._reader.tables(Apps, shard).all():
            stamp = caches.digest(app, updates.app_stamp(self._reader, shard, app.id))
            if known.get(app.id) != stamp:
                db.execute("REPLACE INTO apps VALUES (?,?,?)", (shard, app.id, stamp))
                self._read_states(shard, app)

    def _read_states(self, shard: int, app: App) -> None:
        writer, explored = self._writer, Explored.read(self._reader.tables(Apps, shard), app)
        # A state's origin is its application's id, a space, and its name.
        query = "SELECT origin, row FROM documents WHERE shard = ? AND origin BETWEEN ? AND ?"
        rows = dict(writer.db.execute(query, (shard, f"{app.id} ", f"{app.id}!")))
        clicks, until = explored.clicks(), math.inf if app.until is None else app.until
        for name, seen in explored.first_seen().items():
            origin, since = f"{app.id} {name}", max(app.since, seen)
            if (row := rows.pop(origin, None)) is not None:
                writer.table["since"][row], writer.table["until"][row] = since, until
                continue
            url, title, text = explored.look(name)
            address = writer.note_fetched(url if url.startswith(("http://", "https://")) else app.url, since)
            group = {} if clicks[name] else {"group": writer.address(app.url)}
            document = state_document(name, title, text, clicks[name])
            writer.add((shard, origin), document, kind=Kind.STATE, since=since, until=until, address=address, **group)
        for origin in rows:  # These have turned out to be views of other states.
            writer.delete(shard, origin)

    def _note_moves(self) -> None:
        """Record when each page began to redirect permanently, and which pages redirects lead to."""
        targets = [self._writer.address(url) for url in history.redirect_targets(self._reader)]
        self._writer.table["is_target"][targets] = True
        moves = {self._writer.address(url): since for url, since in history.moved(self._reader).items()}
        column = self._writer.table["moved"]
        column[:] = math.inf
        column[list(moves)] = list(moves.values())

    def _rank(self) -> None:
        writer, state = self._writer, self._writer.state
        ranks = pagerank.ranks(self._reader)
        column = writer.table["rank"]
        column[:] = UNRANKED
        for row, url in writer.db.execute("SELECT row, url FROM addresses"):
            if url in ranks:
                column[row] = ranks[url]
        state.ranked, state.unranked = state.ranked + state.unranked, 0


def _is_chapter(derived: Derived) -> bool:
    """Of a manual, which may well be about mail or threads. A message in an archive has only one heading."""
    fields = derived.fields()
    return bool(fields["_is_manual"]) and "\n" in fields["_headings"]
