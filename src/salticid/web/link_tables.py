"""PARCAHYD's table of links: a file beside a page that lists the page's links.

The method gives only the extension. Here a line is a URL, and perhaps a tab and the link's text.
"""

import re
from collections.abc import Mapping

from salticid.web import urls

_EXTENSION = re.compile(r"\.\w{1,5}$")


def address(page: str) -> str | None:
    """`a.html` has `a.TOL`, and a folder `index.TOL`. A page that is made from a query has none."""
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
