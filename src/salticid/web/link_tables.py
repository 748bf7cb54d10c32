"""Reads and writes `.TOL` files (tables of links), which sit beside a page and list its links.

The PARCAHYD crawler paper proposes them, but gives no format.
Here a line is a URL, and perhaps a tab and the link's text.
"""

import re
from collections.abc import Mapping

from salticid.web import urls

_EXTENSION = re.compile(r"\.\w{1,5}$")


def address(page: str) -> str | None:
    """The URL of a page's table: `a.TOL` for `a.html`, `index.TOL` for a folder, and None with a query."""
    if "?" in page or "#" in page:
        return None
    folder, _, name = page.rpartition("/")
    return f"{folder}/{_EXTENSION.sub('', name) or 'index'}.TOL"


def parse(text: str, page: str) -> dict[str, str]:
    lines = (line.strip().partition("\t") for line in text.splitlines())
    found = (
        (urls.resolve(link, page), label) for link, _, label in lines if link and not re.search(r"^#|[\s<>]", link)
    )
    return {url: label.strip() for url, label in found if url}


def write(links: Mapping[str, str]) -> str:
    return "".join(f"{url}\t{' '.join(text.split())}".rstrip() + "\n" for url, text in links.items())
