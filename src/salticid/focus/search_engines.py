"""Search engines that answer in OpenSearch's RSS or Atom, or in SearXNG's JSON."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qs, quote, urlsplit

import orjson

from salticid.errors import FetchError
from salticid.model.page import Page
from salticid.web import sitemaps, urls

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
