"""`--seed-search`: takes seeds from a search engine that answers in OpenSearch's RSS or Atom, or SearXNG's JSON.

The engine's address may hold a key, so it is never saved.
"""

import asyncio
import itertools
import re
import socket
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qs, quote, urlsplit

import orjson

from salticid.errors import Error, FetchError, UsageError
from salticid.feature import Launch
from salticid.focus.options import FocusOptions
from salticid.inputs import seeds
from salticid.inputs.access import basic
from salticid.inputs.seeds import Seed
from salticid.model.job import Job
from salticid.model.page import Page
from salticid.model.visit import Visit
from salticid.spelling import Opt
from salticid.web import sitemaps, urls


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
            f"With {Opt('seed_search')} the seeds are strangers' sites, "
            f"so it goes with neither signing in nor {Opt('ignore_robots', True)}."
        )
    if "seed_search" not in launch.options:
        if query != _query(saved):
            say(f"The search engine's address is never saved. To ask for {query!r}, give {Opt('seed_search')} again.")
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
    """The URLs that the engine gives. The user has asked for this very request, so robots.txt has no say in it."""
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
                return results(page)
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
        *guesses, last = addresses(engine, query)
        found = None
        for guess in guesses:
            with suppress(FetchError):
                found = await ask(guess)
        found = await ask(last) if found is None else found
        return list(itertools.compress(found, await asyncio.gather(*map(is_allowed, found))))
    finally:
        await fetcher.close()


MOST_RESULTS = 50
_PARAMETER = re.compile(r"(?:\{|%7B)([\w:]*?)(\?|%3F)?(?:\}|%7D)", re.IGNORECASE)
_VALUES = {"count": str(MOST_RESULTS), "startIndex": "1", "startPage": "1", "language": "*"}
_VALUES |= {"inputEncoding": "UTF-8", "outputEncoding": "UTF-8"}
_QUERY_NAMES = ("q", "query", "s", "search")


def addresses(engine: str, query: str) -> Iterator[str]:
    """Where to ask, the likeliest first. `engine` is an OpenSearch template, or an address that takes `q`."""
    terms = quote(query, safe="")
    url = _PARAMETER.sub(lambda found: "" if found[2] and found[1] != "searchTerms" else _fill(found[1], terms), engine)
    given = parse_qs(urlsplit(url).query, keep_blank_values=True)
    if url == engine and url.endswith("="):
        url += terms
    elif url == engine and not given.keys() & {*_QUERY_NAMES}:
        url += f"{'&' if '?' in url else '?'}q={terms}"
    if url.startswith(engine) and "format" not in given:
        yield f"{url}&format=json"  # SearXNG would answer in HTML.
    yield url


def _fill(name: str, terms: str) -> str:
    return _VALUES.get(name, terms)


def results(page: Page) -> list[str]:
    """Raises `FetchError` if the answer is in neither format."""
    if sitemaps.looks_like_listing(page.body):
        entries = sitemaps.parse(page.body, page.url, page.settings.max_size, page.capture.header("content-type"))
        found = [entry.url for entry in entries]
    else:
        try:
            hits = orjson.loads(page.source.lstrip("\ufeff"))["results"]
            found = [hit["url"] for hit in hits if isinstance(hit, dict) and isinstance(hit.get("url"), str)]
        except (ValueError, TypeError, KeyError):
            raise FetchError("bad-response", "the answer is neither RSS, nor Atom, nor JSON with `results`") from None
    return list(dict.fromkeys(filter(None, (urls.resolve(url, page.url) for url in found))))[:MOST_RESULTS]
