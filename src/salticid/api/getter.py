"""`get` and `aget`: single pages, with no folder to keep."""

import asyncio
import threading
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from functools import partial
from importlib import import_module
from typing import Any

from salticid.api.launch import launch
from salticid.api.messages import log
from salticid.api.scratch import check_options, destination, failure, scratch_folder
from salticid.errors import Error, UsageError
from salticid.fetch.threads import in_thread
from salticid.inputs import access
from salticid.inputs.seeds import Seed, from_arguments
from salticid.model.access import Access
from salticid.model.job import Job
from salticid.model.plugin import Plugin
from salticid.model.policy import Policy
from salticid.model.settings import OF_GET
from salticid.model.visit import State
from salticid.policies.single_pages import SinglePages
from salticid.reports.rows import Row
from salticid.reports.tables import PageRows
from salticid.store.reader import Reader, Version, reading
from salticid.web import llms_txt

Say = Callable[[str], None]

_POLL = 0.05
_ALL_LINKS = 10**9  # None is followed, so none need be reported as past the limit.


def get(url: str, **options: Any) -> Row:
    """One page or document, as a row of `pages`: `salticid.get(url).markdown`. Raises `Error` if there is none.

    The options are those of `salticid get`, with `headers`, `auth`, `cookies` and `proxy` for signing in.
    """
    secrets = access.take_from(options)
    return _get_one(_seed(url), options, secrets, threading.Event())


async def aget(url: str, **options: Any) -> Row:
    """`get` for asyncio. It works on other threads, and cancelling it stops its requests."""
    secrets = await in_thread(partial(access.take_from, options))
    return await get_aside(_seed(url), options, secrets)


async def get_aside(seed: Seed, options: Mapping[str, Any], secrets: Access, say: Say = log.info) -> Row:
    stop = threading.Event()
    work = in_thread(partial(_get_one, seed, options, secrets, stop, say))
    try:
        return await asyncio.shield(work)
    except asyncio.CancelledError:
        stop.set()
        await asyncio.gather(work, return_exceptions=True)  # Until its browser and its folder are gone.
        raise


def get_each(
    seeds: Sequence[Seed], options: Mapping[str, Any], secrets: Access, say: Say, stop: threading.Event | None = None
) -> Generator[Row | Error, None, None]:
    """The page of each seed, or why it has none, in order."""
    check_options("get", options, OF_GET)
    # Someone is waiting. One page and what it loads are no more than a browser would ask for at once.
    usual = {"retries": 1} | ({"delay": 0} if len(seeds) == 1 else {})
    given = usual | {name: value for name, value in options.items() if value is not None}
    policy = SinglePages(may_render=given.get("render") != "never")
    with scratch_folder() as root:
        given |= {"max_depth": 0, "max_links": _ALL_LINKS, "scope": "any", "learn": False}
        with launch(seeds, root, given, secrets, plugins=[_Getting(policy)], say=say) as run:
            import_module("salticid.extract.extract")  # It is slow to import, and the run is waiting for the network.
            is_over = False
            while not is_over and not (stop and stop.is_set()):
                is_over = run.wait(_POLL)
                for notice in run.news()[1]:
                    say(notice)
        with reading(root) as reader, closing(PageRows(reader)) as rows:
            pages = _Pages(reader, rows, policy, say)
            for seed in seeds:
                try:
                    yield pages.whole(seed.url)
                except Error as error:
                    yield error


def _get_one(
    seed: Seed, options: Mapping[str, Any], secrets: Access, stop: threading.Event, say: Say = log.info
) -> Row:
    (result,) = get_each([seed], options, secrets, say, stop)
    if isinstance(result, Error):
        raise result
    return result


def _seed(url: object) -> Seed:
    if not isinstance(url, str):
        raise UsageError(f"Expected one URL as text, and not a {type(url).__name__}.")
    return next(from_arguments([url]))


class _Getting(Plugin):
    replaces_learners = True

    def __init__(self, policy: SinglePages) -> None:
        self._policy = policy

    def policies(self, job: Job) -> Sequence[Policy]:
        return [self._policy]


class _Pages:
    """Puts each page together from what the run has stored."""

    def __init__(self, reader: Reader, rows: PageRows, policy: SinglePages, say: Say) -> None:
        self._reader, self._rows, self._policy, self._say = reader, rows, policy, say

    def whole(self, url: str) -> Row:
        """Raises `Error` if something has failed and there is no text. With text, what is missing is said."""
        problems: list[Error] = []
        row = self._with_parts(self._version(url, set()), set(), problems)
        if not (row.markdown or row.comments):
            if problems:
                raise problems[0]
            self._say(f"{row.url} has no text.")
        for problem in problems:
            self._say(f"Incomplete: {problem}")
        return row

    def _with_parts(self, version: Version, seen: set[str], problems: list[Error]) -> Row:
        seen.add(version.url)
        (row,) = self._rows.of([version])
        row["duplicate_of"] = None  # Each URL stands alone.
        if fault := row.error or self._reader.last_error(version.url):
            cause = "it needs a browser; see `salticid doctor`" if fault == "no browser" else fault
            problems.append(Error(f"{version.url}: {cause}."))
        for url in self._policy.parts.get(version.url, ()):
            entry = self._reader.find(destination(self._reader, url))
            if not entry or entry.reason == "media":
                continue
            try:
                part = self._version(url, set())
            except Error as error:
                problems.append(error)
                continue
            if part.url not in seen and part.url not in self._policy.menus:
                inner = self._with_parts(part, seen, problems)
                for field in ("text", "markdown"):
                    row[field] = "\n\n".join(filter(None, (row[field], inner[field])))
        return row

    def _version(self, url: str, passed: set[str]) -> Version:
        """Of the page that a URL leads to, by redirects and by meta refresh."""
        end = destination(self._reader, url)
        version = self._reader.current_version(end) or self._llms_txt(end)
        if not version:
            entry = self._reader.find(end)
            if entry and entry.state is State.FETCHED:
                raise Error(f"{end} is a sitemap or a feed, and not a page. `salticid map` lists its URLs.")
            raise failure(self._reader, url)
        target = self._policy.signposts.get(end)
        return self._version(target, passed | {end}) if target and target not in passed else version

    def _llms_txt(self, url: str) -> Version | None:
        """A crawl takes it for a sitemap, but it is there to be read."""
        entry = self._reader.find(url)
        if not (llms_txt.is_named(url) and entry and entry.state is State.FETCHED):
            return None
        *_, one = (fetch for fetch in self._reader.fetches() if fetch.url == url)
        facts = one.status or 0, one.fetched_at, one.content_type, 0, one.digest or "", "", None
        return one.place and Version(self._reader.shard_with(url), one.id, url, *facts, one.place)
