"""Brings the index up to date with the shards, a batch to each transaction, so that a kill loses little."""

import math
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import datetime
from typing import TypeVar

from salticid.derived import pagerank
from salticid.derived.derive import Derived
from salticid.derived.texts import Texts
from salticid.explore.state_graph import Explored
from salticid.explore.store import App, Apps
from salticid.forum import post_cache
from salticid.forum.posts import Thread
from salticid.forum.posts.page_type import DISCUSSION_URL
from salticid.model import units
from salticid.search import documents, news
from salticid.search.columns import UNRANKED, Kind
from salticid.search.news import Mark
from salticid.search.writer import Writer
from salticid.store import history
from salticid.store.reader import Reader, Version
from salticid.web import media, urls

T = TypeVar("T")

_BATCH = 2000  # Fetches.
_POSTS_SHARE = 0.6  # Of the work on a page that is read for posts.


def update(reader: Reader, db: sqlite3.Connection, progress: Callable[[int, int], None]) -> None:
    """Up to where the shards are now. What a running crawl adds meanwhile is left for the next time."""
    with closing(Texts(reader)) as texts, closing(post_cache.Readings(reader)) as readings:
        _Update(reader, Writer(db), texts, readings, progress).run()


class _Update:
    def __init__(
        self,
        reader: Reader,
        writer: Writer,
        texts: Texts,
        readings: post_cache.Readings,
        progress: Callable[[int, int], None],
    ) -> None:
        self._reader, self._writer, self._texts, self._readings = reader, writer, texts, readings
        self._progress, self._done, self._total = progress, 0.0, 0

    def run(self) -> None:
        reader, writer, state = self._reader, self._writer, self._writer.state
        goals = news.marks(reader)
        marks = {shard: Mark._make(state.marks.get(str(shard), Mark())) for shard in goals}
        self._total = sum(news.count_versions(reader.database(n), marks[n].fetch, goals[n].fetch) for n in goals)
        self._progress(0, self._total)
        for shard, goal in goals.items():
            mark = marks[shard]
            while mark.fetch + _BATCH < goal.fetch:
                self._read_fetches(shard, mark.fetch, mark.fetch + _BATCH)
                mark = news.mark_at(reader.database(shard), mark.fetch + _BATCH, mark)
                state.marks[str(shard)] = list(mark)
                writer.commit()
            self._read_fetches(shard, mark.fetch, goal.fetch)
            if mark.apps != goal.apps:
                self._read_apps(shard)
            state.marks[str(shard)] = list(goal)
            if goal.fetch - mark.fetch > _BATCH / 10:
                writer.commit()
        self._note_moves()
        if state.needs_ranking:
            self._rank()
        writer.commit()

    def _read_fetches(self, shard: int, after: int, last: int) -> None:
        writer, source = self._writer, self._reader.database(shard)
        versions = self._reader.versions_between(shard, after, last)
        writer.state.unranked += len(versions)
        self._add_versions([*self._outdated(versions, after), *versions])
        for fetch, until in news.endings(source, after, last):
            writer.table["until"][writer.rows_from(shard, fetch)] = until
        for url, time, target in news.no_pages(source, after, last):
            row = writer.note_known(url, time)
            leads_to = writer.address(target) if target else row  # First, since a new row can move the table.
            writer.table["leads_to"][row] = leads_to

    def _outdated(self, versions: list[Version], after: int) -> Iterator[Version]:
        """A host's first pages teach what its boilerplate is. While they come in, its earlier texts change."""
        self._texts.forget_samples()
        for host, version in {urls.host(version.url): version for version in versions}.items():
            (number, known), recipe = self._writer.host(host), self._texts.recipe(version)
            self._writer.db.execute("UPDATE hosts SET recipe = ? WHERE id = ?", (recipe, number))
            if known not in (None, recipe):
                for earlier in self._reader.versions_between(version.shard, 0, after, host):
                    self._writer.retire(earlier.shard, earlier.fetch)
                    self._total += 1
                    yield earlier

    def _add_versions(self, versions: list[Version]) -> None:
        # Finding posts costs several times as much as all the rest, and their words are in their page anyway.
        is_forum = self._reader.manifest.settings.forum
        likely = [version for version in versions if is_forum or DISCUSSION_URL.search(version.url)]
        likely = [version for version in likely if media.is_html(version.content_type)]
        found = post_cache.threads_of(lambda: self._counted(likely, _POSTS_SHARE / 2), self._readings, self._writer.db)
        threads = {version.fetch: seen.thread for version, seen in found}
        rest = 1 - _POSTS_SHARE * len(likely) / max(1, len(versions))
        for version, derived in self._counted(self._texts.of(versions), rest):
            self._add_page(version, derived, threads.get(version.fetch) or Thread())

    def _counted(self, items: Iterable[T], share: float) -> Iterator[T]:
        for item in items:
            yield item
            self._done += share
            self._progress(round(self._done), self._total)

    def _add_page(self, version: Version, derived: Derived, thread: Thread) -> None:
        writer, origin = self._writer, (version.shard, version.fetch)
        address = writer.note_known(version.url, version.fetched_at)
        until = news.until(self._reader.database(version.shard), version.fetch)
        common = {"since": version.fetched_at, "until": until, "address": address, "group": address}
        common["noindex"] = "noindex" in version.flags
        links = {} if "nofollow" in version.flags else self._reader.links(version)
        page = documents.of_page(derived, version.digest, links)
        writer.add(origin, page, kind=Kind.PAGE, **common)
        for post in thread.posts:
            posted = units.timestamp_of(datetime.fromisoformat(post.posted_at)) if post.posted_at else math.nan
            document = documents.of_post(post, urls.host(version.url), thread.title or page.title, page.language)
            writer.add(origin, document, kind=Kind.POST, posted=posted, **common)

    def _read_apps(self, shard: int) -> None:
        db = self._writer.db
        known = dict(db.execute("SELECT app, mark FROM apps WHERE shard = ?", (shard,)))
        for app, mark in news.apps(self._reader.database(shard)):
            if known.get(app.id) != mark:
                db.execute("REPLACE INTO apps VALUES (?,?,?)", (shard, app.id, mark))
                self._read_states(shard, app)

    def _read_states(self, shard: int, app: App) -> None:
        writer, explored = self._writer, Explored.read(Apps(self._reader.database(shard)), app)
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
            address = writer.note_known(url if url.startswith(("http://", "https://")) else app.url, since)
            group = {} if clicks[name] else {"group": writer.address(app.url)}
            document = documents.of_state(name, title, text, clicks[name])
            writer.add((shard, origin), document, kind=Kind.STATE, since=since, until=until, address=address, **group)
        for origin in rows:  # These have turned out to be views of other states.
            writer.retire(shard, origin)

    def _note_moves(self) -> None:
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
