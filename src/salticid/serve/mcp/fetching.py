"""The tools that make requests. Their docstrings are what an assistant reads."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import anyio
from anyio.to_thread import run_sync
from mcp.server.mcpserver import Context
from pydantic import Field

from salticid.api import messages
from salticid.api.site import Site
from salticid.errors import Error, UsageError
from salticid.model import units
from salticid.reports.rows import Row
from salticid.serve.mcp import lookups
from salticid.serve.mcp.results import Crawled, Outcome, Refreshed
from salticid.serve.runs import Runs

_USUAL_PAGES = 100
_USUAL_TIME = "45s"  # Many clients give up on a call after a minute.
_LONGEST_TIME = 3600
_NOTICES = 10
_POLL = 0.25

MaxTime = Annotated[str | float, Field(description="Stop after this long: seconds, or such as 10m. At most 1h.")]
Globs = Annotated[list[str] | None, Field(description="Patterns for path and query, such as /docs/*. [] clears them.")]


class Fetching:
    def __init__(self, root: Path, runs: Runs) -> None:
        self._root, self._runs = root, runs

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
        status = await run_sync(lookups.status, self._root)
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
        await run_sync(lookups.site, self._root)
        since = units.iso(time.time())
        ending = await self._run(context, lambda: self._runs.refresh(budget=budget), max_time, "checked", 0, budget)
        return Refreshed(**ending, since=since)

    async def _run(
        self, context: Context, start: Callable[[], None], max_time: object, counted: str, first: int, last: int
    ) -> Row:
        """Progress is how far the count named `counted` has come from `first` to `last`.

        The time is kept here, since as an option it would be saved, and would cut short the user's own runs.
        """
        seconds, told = units.read("--max-time", max_time, _seconds) or 0, -1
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
        state, status = self._runs.state(), await run_sync(lookups.status, self._root)
        if state.error:
            raise Error(state.error)
        if is_running and status["stop_reason"] == "interrupted":
            status["stop_reason"] = "max-time"
        return Row(status, checked=state.counts["checked"], notices=state.notices[-_NOTICES:])

    def _outcomes(self, seeds: list[str]) -> list[Outcome]:
        site = Site(self._root)
        return [Outcome(**messages.why_through_redirects(site, seed)[-1]) for seed in seeds]


def _seconds(max_time: object) -> float:
    if not 0 < (seconds := units.duration(max_time)) <= _LONGEST_TIME:
        raise ValueError("expected more than 0 seconds, and at most 1h")
    return seconds
