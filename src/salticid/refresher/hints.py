"""What listings and links say about other pages."""

from collections.abc import Mapping

from salticid.extract import volatile
from salticid.model.page import Page
from salticid.web import cache_headers, sitemaps
from salticid.web.sitemaps import SitemapEntry


def entries(listing: Page) -> list[SitemapEntry]:
    limit = listing.settings.max_sitemap_size
    return sitemaps.parse(listing.body, listing.url, limit, listing.capture.header("content-type"))


def is_news(entry: SitemapEntry, before: Mapping[str, str], checked_at: float, now: float) -> bool:
    """A date that has moved counts even if it is older than our visit: an edit may be published days later."""
    has_moved = before.get(entry.url, entry.modified) != entry.modified
    return has_moved or checked_at < (cache_headers.parse_time(entry.modified) or 0) <= now


def retitled(before: Mapping[str, str], links: Mapping[str, str]) -> list[str]:
    return [
        url
        for url, text in links.items()
        if (old := before.get(url, text)) != text and volatile.masked(old) != volatile.masked(text)
    ]
