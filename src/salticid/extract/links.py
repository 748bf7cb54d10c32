"""Makes a page's links absolute."""

import re
from functools import cache

import ada_url

from salticid.extract.inline import Resolver
from salticid.extract.nodes import Tree
from salticid.web import urls

MAX_URL_LENGTH = 4096  # Each block under a link repeats its address.
LINK_SCHEMES = ("http:", "https:", "ftp:", "mailto:", "tel:")

_WEB_PAGE = re.compile(r"https?://[^/@#]+/[^#]*")
_PLAIN = re.compile(r"([\w./-]*+)(#[\w.-]*+|)", re.ASCII)  # A path and a fragment in which nothing is escaped.


def link_resolver(tree: Tree, url: str) -> Resolver:
    """It honours `<base>`."""
    stated = next((href for node in tree.find_all("base") if (href := node.attr("href")) is not None), None)
    base = (stated and len(stated) <= MAX_URL_LENGTH and _joined(url, stated)) or url
    # Most links lead to a few pages, which the site's other pages link to as well.
    page_at = cache(urls.resolver(base)) if _WEB_PAGE.fullmatch(base) else None

    @cache
    def resolve(reference: str) -> str | None:
        if len(reference) > MAX_URL_LENGTH:
            return None
        if page_at and (plain := _PLAIN.fullmatch(reference)):
            return (page := page_at(plain[1])) and page + plain[2]
        return _joined(base, reference)

    return resolve


def _joined(base: str, reference: str) -> str | None:
    try:
        url = ada_url.join_url(base, reference)
    except ValueError:
        return None
    return url if url.startswith(LINK_SCHEMES) else None
