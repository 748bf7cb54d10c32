"""`--seed-search`: ask a search engine for the seeds. Its address may hold a key, so that is never saved."""

import asyncio
import itertools
import socket
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from salticid.errors import Error, FetchError, UsageError
from salticid.feature import Launch
from salticid.focus import search_engines
from salticid.focus.options import FocusOptions
from salticid.inputs import seeds
from salticid.inputs.access import basic
from salticid.inputs.seeds import Seed
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.visit import Visit
from salticid.web import urls


def search(launch: Launch) -> tuple[list[Seed], str | None]:
    """The seeds that the engine gives, and what to save for its address.

    That is its origin, and a checksum of the search: a crawl that goes on with the same one has the seeds already.
    """
    manifest, access, say, settings = launch.manifest, launch.access, launch.say, launch.settings
    saved, own = FocusOptions.of(manifest.settings), FocusOptions.of(settings)
    engine, query = own.seed_search, _query(own)
    if not engine:
        return [], None
    if access.has_credentials or settings.ignore_robots:
        raise UsageError(
            "With --seed-search the seeds are strangers' sites, so it goes with neither signing in nor --ignore-robots."
        )
    if "seed_search" not in launch.options:
        if query != _query(saved):
            say(f"The search engine's address is never saved. To ask it about {query!r}, give --seed-search again.")
        return [], saved.seed_search
    (home,) = seeds.from_arguments([engine])
    origin, checksum = urls.origin(home.url), zlib.crc32(f"{home.url} {query}".encode())
    trace = f"{origin}/... ({checksum:08x})"
    if manifest.origins and trace == saved.seed_search:
        return [], trace
    access = replace(access, headers_by_origin={origin: {"Authorization": basic(home.login)}} if home.login else {})
    found = _results(urls.with_scheme(engine), query, Job(Path(), 1, settings, frozenset({origin}), access))
    say(f"The search for {query!r} gave {len(found)} {'seed' if len(found) == 1 else 'seeds'}")
    return list(map(Seed, found)), trace


def _query(options: FocusOptions) -> str:
    return options.topic or " ".join(options.concept)


def _results(engine: str, query: str, job: Job) -> list[str]:
    """The results. The user has asked for this very request, so robots.txt has no say in it."""
    with ThreadPoolExecutor(1) as thread:  # The caller's own may be running a loop, as in a notebook.
        try:
            return thread.submit(asyncio.run, _ask(engine, query, job)).result()
        except FetchError as refusal:
            raise Error(f"The search at {min(job.origins)} failed: {refusal.detail}.") from None


async def _ask(engine: str, query: str, job: Job) -> list[str]:
    from salticid.fetch.addresses import GuardedResolver
    from salticid.fetch.http import HttpFetcher
    from salticid.fetch.proxies import Proxies

    async def ask(address: str) -> list[str]:
        url = urls.resolve(address)
        for _ in range(job.settings.max_redirects + 1):
            visit = Visit(url or address)
            page = Page(visit, await fetcher.fetch(visit, lambda: None), job.settings)
            if page.capture.error:
                raise page.capture.error
            if page.status == 200:
                return search_engines.results(page)
            if not (url := page.redirect):
                raise FetchError(f"http-{page.status}", f"HTTP {page.status}")
        raise FetchError("too-many-redirects", "too many redirects")

    async def is_allowed(url: str) -> bool:
        """A seed may be at a private address. What a public engine names may not."""
        try:
            await guard.check(url, is_proxied=False)
            await guard.resolve(urls.hostname(url).strip("[]"), urls.port(url), socket.AF_UNSPEC)
        except FetchError:
            return False
        except OSError:
            return bool(Proxies(job.access.proxy).for_url(url))  # A proxy may know a name that we do not.
        return True

    fetcher, guard = HttpFetcher(job), GuardedResolver(job)
    try:
        *guesses, last = search_engines.addresses(engine, query)
        found = None
        for guess in guesses:
            with suppress(FetchError):
                found = await ask(guess)
        found = await ask(last) if found is None else found
        return list(itertools.compress(found, await asyncio.gather(*map(is_allowed, found))))
    finally:
        await fetcher.close()
