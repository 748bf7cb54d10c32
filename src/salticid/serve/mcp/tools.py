"""The tools of the MCP server. Their docstrings are what an assistant reads."""

import itertools
import threading
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import closing
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, Literal, ParamSpec, TypeVar

import anyio
from anyio.to_thread import run_sync
from mcp.server.mcpserver import Context
from pydantic import Field

from salticid.api import getter, matching, messages
from salticid.api.site import Site, address_in
from salticid.derived.derive import whole
from salticid.derived.texts import Texts
from salticid.errors import Error, UsageError
from salticid.extract.document import with_comments
from salticid.model import units
from salticid.model.access import Access
from salticid.refresher.changes import described
from salticid.reports import versions
from salticid.reports.rows import Row
from salticid.rules.files import load
from salticid.search import hits, vectors
from salticid.search.index import ProgressListener
from salticid.search.scope import Scope
from salticid.serve.mcp.results import (
    Change,
    Changes,
    Crawled,
    Got,
    Hit,
    Hits,
    Match,
    Matches,
    Outcome,
    Piece,
    Refreshed,
    Status,
)
from salticid.serve.runs import Runs, checked_seeds
from salticid.store import folder
from salticid.store.reader import reading

P = ParamSpec("P")
T = TypeVar("T")

_TIME = "in UTC, such as 2026-03, 2026-03-14T09:30Z, or 30d for so long ago"
_TELL_EVERY = 1.0
_ORIGINS = 20
_USUAL_PAGES = 100
_USUAL_TIME = "45s"  # Many clients give up on a call after a minute.
_LONGEST_TIME = 3600
_NOTICES = 10
_PAGES_KEPT = 8
_POLL = 0.25

AsOf = Annotated[str | None, Field(description=f"Take the folder as it was at this time: {_TIME}.")]
Since = Annotated[str | None, Field(description=f"The start of a range of time: {_TIME}.")]
Until = Annotated[str | None, Field(description="The end of the range.")]
Limit = Annotated[int, Field(ge=1, le=50, description="The most to return.")]
Characters = Annotated[int, Field(ge=100, le=50_000, description="The most characters to return.")]
Offset = Annotated[int, Field(ge=0, le=10**9, description="The `next_offset` of the call before.")]
Model = Annotated[
    vectors.ModelChoice | None,
    Field(description="`default` also ranks by meaning, which suits questions. Its first use may take minutes."),
]
MaxTime = Annotated[str | float, Field(description="Stop after this long: seconds, or such as 10m. At most 1h.")]
Globs = Annotated[list[str] | None, Field(description="Patterns for path and query, such as /docs/*. [] clears them.")]


def _on_thread(work: Callable[P, T]) -> Callable[P, Awaitable[T]]:
    """Make a blocking function async. A cancelled call does not wait for its thread."""

    @wraps(work)
    async def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        return await run_sync(partial(work, *arguments, **keywords), abandon_on_cancel=True)

    return call


class Tools:
    def __init__(self, root: Path, runs: Runs, model: str | None = None) -> None:
        self._root, self._runs, self._model = root, runs, model
        self._got: dict[tuple[str, str], tuple[Row, list[str]]] = {}  # So that a page's pieces are of one version.

    async def get(
        self,
        url: Annotated[str, Field(max_length=2048, description="Of a page or a document, such as a PDF.")],
        render: Annotated[
            Literal["never", "auto", "always"],
            Field(description="Whether to run its scripts. Try `always` if content seems to be missing."),
        ] = "auto",
        limit: Characters = 12_000,
        offset: Offset = 0,
    ) -> Got:
        """Fetch one page or document from the web now, and give its main content as Markdown. A long page comes in
        pieces. It obeys robots.txt, follows no links, and stores nothing: to search or keep pages, use `crawl`."""
        key = url, render
        if not offset or key not in self._got:
            options, notices = {"render": render, "max_time": _USUAL_TIME}, list[str]()
            (seed,) = await run_sync(checked_seeds, [url], options, self._runs.access)
            access = Access(public_only=self._runs.access.public_only)  # Its own, since a login in the URL is added.
            page = await getter.get_aside(seed, options, access, notices.append)
            self._got.pop(key, None)
            self._got = dict([*self._got.items(), (key, (page, notices))][-_PAGES_KEPT:])
        page, notices = self._got[key]
        piece = _piece(with_comments(page.markdown, page.comments), limit, offset)
        return Got(
            url=page.url, title=page.title or "", fetched_at=page.fetched_at, notices=notices[:_NOTICES], **piece
        )

    async def search(
        self,
        context: Context,
        query: Annotated[str, Field(min_length=1)],
        as_of: AsOf = None,
        since: Since = None,
        until: Until = None,
        limit: Limit = 10,
        offset: Offset = 0,
        model: Model = None,
    ) -> Hits:
        """Search the stored pages by keywords or a question. Hits with every word, in any of its forms, come first,
        and then the best partial matches. Every hit obeys "an exact phrase", this OR that, -without, prefix*,
        title:word, url:word and site:example.org/docs. It searches the current versions, unless given as_of, or a
        range with since and until.
        """
        watcher, scope, name = _Indexing(), Scope.of(as_of, since, until), vectors.chosen(model, self._model)

        @_on_thread
        def find() -> Hits:
            with reading(self._site().path) as reader:
                found = hits.search(reader, query, scope, limit, offset, model=name, watcher=watcher)
            following = offset + limit if offset + limit < found.total else None
            return Hits(hits=[Hit(**vars(hit)) for hit in found.hits], total=found.total, next_offset=following)

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(watcher.tell, context)
            try:
                return await find()
            except Exception as error:
                failure = error  # Raised here, it would be wrapped in a group.
            finally:
                tasks.cancel_scope.cancel()
        raise failure

    @_on_thread
    def read(
        self,
        url: Annotated[str, Field(description="As `search` or `crawl` gave it.")],
        as_of: AsOf = None,
        limit: Characters = 12_000,
        offset: Offset = 0,
    ) -> Piece:
        """The main content of one stored page or file as Markdown, without its menus, and then any readers' comments.
        A long page comes in pieces. It makes no request: to read a page that is not stored, use `get`."""
        with reading(self._site().path) as reader, closing(Texts(reader)) as texts:
            try:
                version = versions.at(reader, address_in(reader, url), units.as_of(as_of))
            except versions.NeverStored as error:
                raise Error(f"{error} `crawl` it as a seed first.") from None
            ((_, derived),) = texts.of([version])
        fields = derived.fields()
        piece = _piece(whole(fields, "markdown"), limit, offset)
        return Piece(url=version.url, title=fields["title"] or "", fetched_at=units.iso(version.fetched_at), **piece)

    @_on_thread
    def changes(self, since: Since = None, until: Until = None, limit: Limit = 20, offset: Offset = 0) -> Changes:
        """The pages that were added, changed or removed after the first crawl, oldest first, each with the start of
        its difference. Changes are found by `refresh`. For a whole version, use `read` with `at` as its as_of."""
        rows, following = _part(self._site().changes(since=since, until=until), limit, offset)
        with reading(self._site().path) as reader:
            return Changes(changes=[Change(**described(reader, row)) for row in rows], next_offset=following)

    async def match(
        self,
        rules: Annotated[str, Field(min_length=1, max_length=100_000, description="One rule to a line.")],
        as_of: AsOf = None,
        limit: Limit = 20,
        offset: Offset = 0,
    ) -> Matches:
        """The sentences of the stored pages that match any of some rules about words. Case is ignored, and words are
        not stemmed. Words are joined by operators, never by a space. From the tightest binding to the loosest:

        word, respons* (any ending), !word (absent)
        A[&<N]B: both, in either order, with fewer than N words between; also [&=N] and [&>N]
        A[+]B: B right after A. A[+<N]B: B after A, with fewer than N words between. A[+*]B: anywhere after
        A[&]B: both, anywhere in the sentence
        A[/]B: either

        Round brackets group. A line `NAME: rule` defines a name for the lines below it.
        Example: (aspirin[/]ibuprofen)[&<5](headache*[/]nausea)
        """
        ended = threading.Event()

        @_on_thread
        def find() -> Matches:
            found = matching.match(load(rules), [self._site().path], as_of=as_of, stop=ended.is_set)
            with closing(found):
                rows, following = _part(found, limit, offset)
            return Matches(matches=[Match(**row) for row in rows], next_offset=following)

        try:
            return await find()
        finally:
            ended.set()

    async def status(self) -> Status:
        """What the folder holds: its sites, how many pages are stored and queued, and why others failed or were
        skipped."""
        return Status(**await self._status())

    async def crawl(
        self,
        context: Context,
        seeds: Annotated[list[str], Field(max_length=20, description="URLs to start from. Leave out to resume.")] = [],  # noqa: B006
        max_pages: Annotated[
            int | None,
            Field(ge=1, description="Stop when the whole folder has this many. Default: 100 more than it has."),
        ] = None,
        max_time: MaxTime = _USUAL_TIME,
        max_depth: Annotated[int | None, Field(ge=0, description="Links from a seed. 0 is the seeds alone.")] = None,
        scope: Annotated[
            Literal["prefix", "host", "domain", "any"] | None,
            Field(description="How far to go. At first it is prefix: a seed's path up to its last slash."),
        ] = None,
        include: Globs = None,
        exclude: Globs = None,
        topic: Annotated[
            str | None, Field(description="Fetch pages about these words first. 'none' clears it.")
        ] = None,
    ) -> Crawled:
        """Fetch pages from the web into the folder, by following links from the seeds. It obeys robots.txt, and
        asks each host for about four pages a second. It returns counts; use `search` and `read` for the content.

        If `stop_reason` is max-pages or max-time, calling it again goes on. Stored pages are not fetched again: use
        `refresh`. max_depth, scope, include, exclude and topic are saved, and hold until a later call replaces them.
        """
        status = await self._status()
        before = status["pages"]
        if max_pages is not None and max_pages <= before:
            raise UsageError(f"max_pages counts the {before} pages that the folder has. Give more, or leave it out.")
        limit = max_pages or before + _USUAL_PAGES
        given = {"max_depth": max_depth, "scope": scope, "include": include, "exclude": exclude, "topic": topic}
        options = {name: value for name, value in given.items() if value is not None} | {"max_pages": limit}
        if not seeds and not before and not status["origins"]:
            raise UsageError("There is nothing to resume. Give seeds, such as https://example.org/docs/.")
        ending = await self._run(context, lambda: self._runs.crawl(seeds, options), max_time, "pages", before, limit)
        outcomes = await run_sync(self._outcomes, seeds)
        return Crawled(**ending, added=max(0, ending.pages - before), seeds=outcomes)

    async def refresh(
        self,
        context: Context,
        budget: Annotated[int, Field(ge=1, description="The most requests to make.")] = _USUAL_PAGES,
        max_time: MaxTime = _USUAL_TIME,
    ) -> Refreshed:
        """Fetch stored pages again, those most likely to have changed first, and keep every version. `changes`
        then lists what differed."""
        await run_sync(self._site)
        since = units.iso(time.time())
        ending = await self._run(context, lambda: self._runs.refresh(budget=budget), max_time, "checked", 0, budget)
        return Refreshed(**ending, since=since)

    async def _run(
        self, context: Context, start: Callable[[], None], max_time: object, counted: str, first: int, last: int
    ) -> Row:
        """Start a run, and wait for it. Progress is how far the count named `counted` has come from `first` to `last`.

        The time is kept here, since as an option it would be saved, and would cut short the user's own runs.
        """
        seconds, told = units.read("max_time", max_time, _seconds) or 0, -1
        await run_sync(start)
        deadline, is_running = time.monotonic() + seconds, True
        try:
            while is_running and time.monotonic() < deadline:
                await anyio.sleep(_POLL)
                state = self._runs.state()
                is_running, done = state.ours, state.counts[counted] - first
                if done > told:
                    told, message = done, f"{done:,} {counted}, {state.counts['queued']:,} queued"
                    await context.report_progress(done, last - first, message)
        finally:
            if is_running:  # The time is up, or the call was cancelled.
                with anyio.CancelScope(shield=True):
                    await run_sync(self._runs.pause)
        state, status = self._runs.state(), await self._status()
        if state.error:
            raise Error(state.error)
        if is_running and status["stop_reason"] == "interrupted":
            status["stop_reason"] = "max-time"
        return Row(status, checked=state.counts["checked"], notices=state.notices[-_NOTICES:])

    def _site(self) -> Site:
        if not (self._root / folder.MANIFEST).exists():
            raise Error("The folder is empty. Call `crawl` with a seed first.")
        return Site(self._root)

    @_on_thread
    def _status(self) -> dict[str, Any]:
        if (self._root / folder.MANIFEST).exists():
            return self._site().status() | {"origins": folder.read_manifest(self._root).origins[:_ORIGINS]}
        counts = dict.fromkeys(("pages", "queued", "failed", "skipped", "requests"), 0)
        return dict(counts, running=False, stop_reason=None, origins=[], failed_by_reason={}, skipped_by_reason={})

    def _outcomes(self, seeds: list[str]) -> list[Outcome]:
        site = Site(self._root)
        return [Outcome(**messages.why_through_redirects(site, seed)[-1]) for seed in seeds]


class _Indexing(ProgressListener):
    """Reports the progress of indexing, since the first search of a large folder takes a while."""

    def __init__(self) -> None:
        self._done = self._total = 0

    def progress(self, done: int, total: int) -> None:
        self._done, self._total = done, total

    async def tell(self, context: Context) -> None:
        told = 0
        while True:
            await anyio.sleep(_TELL_EVERY)
            if self._done > told:
                await context.report_progress(told := self._done, self._total, "Indexing pages")


def _seconds(max_time: object) -> float:
    if not 0 < (seconds := units.duration(max_time)) <= _LONGEST_TIME:
        raise ValueError("expected more than 0 seconds, and at most 1h")
    return seconds


def _piece(markdown: str, limit: int, offset: int) -> dict[str, Any]:
    if offset and offset >= len(markdown):
        raise UsageError(f"offset {offset} is past the end: the page has {len(markdown)} characters.")
    end = end_of_piece(markdown, offset, limit)
    return {"markdown": markdown[offset:end], "total": len(markdown), "next_offset": end if markdown[end:] else None}


def end_of_piece(text: str, start: int, limit: int) -> int:
    """Where to cut a long text: after a paragraph if one ends in the second half, or else after a line or a word."""
    if (end := start + limit) >= len(text):
        return len(text)
    breaks = ((text.rfind(mark, start + limit // 2, end), len(mark)) for mark in ("\n\n", "\n", " "))
    return next((at + length for at, length in breaks if at >= 0), end)


def _part(items: Iterable[T], limit: int, offset: int) -> tuple[list[T], int | None]:
    """One page of items, and the offset of the next if there is one."""
    found = list(itertools.islice(items, offset, offset + limit + 1))
    return found[:limit], offset + limit if found[limit:] else None
