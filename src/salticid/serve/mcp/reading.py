"""The tools that read the folder. Their docstrings are what an assistant reads."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

import anyio
from anyio.to_thread import run_sync
from mcp.server.mcpserver import Context
from pydantic import Field

from salticid.search.index import Watcher
from salticid.search.scope import Scope
from salticid.serve.mcp import lookups
from salticid.serve.mcp.results import Changes, Hits, Matches, Piece, Status

T = TypeVar("T")

_TIME = "in UTC, such as 2026-03, 2026-03-14T09:30Z, or 30d for so long ago"
_TELL_EVERY = 1.0

AsOf = Annotated[str | None, Field(description=f"Take the folder as it was at this time: {_TIME}.")]
Since = Annotated[str | None, Field(description=f"The start of a range of time: {_TIME}.")]
Until = Annotated[str | None, Field(description="The end of the range.")]
Limit = Annotated[int, Field(ge=1, le=50, description="The most to return.")]
Offset = Annotated[int, Field(ge=0, le=10**9, description="The `next_offset` of the call before.")]


class Reading:
    def __init__(self, root: Path) -> None:
        self._root = root

    async def search(
        self,
        context: Context,
        query: Annotated[str, Field(min_length=1)],
        as_of: AsOf = None,
        since: Since = None,
        until: Until = None,
        limit: Limit = 10,
        offset: Offset = 0,
    ) -> Hits:
        """Search the stored pages by keyword, best first. A hit has every word, in any of its forms, so give a few
        words and not a question. Also: "an exact phrase", this OR that, -without, prefix*, title:word, url:word,
        site:example.org/docs. It searches the current versions, unless given as_of, or a range with since and until.
        """
        watcher, scope = _Indexing(), Scope.of(as_of, since, until)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(watcher.tell, context)
            try:
                return await _aside(partial(lookups.search, self._root, query, scope, limit, offset, watcher))
            except Exception as error:
                failure = error  # Raised here, it would be wrapped in a group.
            finally:
                tasks.cancel_scope.cancel()
        raise failure

    async def read(
        self,
        url: Annotated[str, Field(description="As `search` or `crawl` gave it.")],
        as_of: AsOf = None,
        limit: Annotated[int, Field(ge=100, le=50_000, description="The most characters to return.")] = 12_000,
        offset: Offset = 0,
    ) -> Piece:
        """The main content of one stored page or PDF as Markdown, without its menus. A long page comes in pieces.
        It makes no request: to read a page that is not stored, `crawl` it first."""
        return await _aside(partial(lookups.read, self._root, url, as_of, limit, offset))

    async def changes(self, since: Since = None, until: Until = None, limit: Limit = 20, offset: Offset = 0) -> Changes:
        """The pages that were added, changed or removed after the first crawl, oldest first, each with the start of
        its difference. Changes are found by `refresh`. For a whole version, use `read` with `at` as its as_of."""
        return await _aside(partial(lookups.changes, self._root, since, until, limit, offset))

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
        try:
            return await _aside(partial(lookups.match, self._root, rules, as_of, limit, offset, ended.is_set))
        finally:
            ended.set()

    async def status(self) -> Status:
        """What the folder holds: its sites, how many pages are stored and queued, and why others failed or were
        skipped."""
        return Status(**await _aside(partial(lookups.status, self._root)))


class _Indexing(Watcher):
    """The first search of a large folder takes a while."""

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


async def _aside(work: Callable[[], T]) -> T:
    """A cancelled call does not wait for its thread."""
    return await run_sync(work, abandon_on_cancel=True)
