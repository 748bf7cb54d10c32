"""Takes out the line that spells out the page's own address for print, as in a wiki's "Retrieved from …"."""

import re
from urllib.parse import unquote

from salticid.extract.nodes import (
    Tree,
    attribute,
    children,
)

_LONGEST_LEAD = 40


def remove(tree: Tree, url: str) -> None:
    path, heading = re.split("[/=]", url.rstrip("/")), tree.find_all("h1")[:1]
    names = {unquote(path[-1]), *(node.text.strip().replace(" ", "_") for node in heading)} - {""}
    for link in tree.select("div > a[href*='//'][href*='?']"):
        text, line = unquote(link.text.strip()), link.parent
        is_own = text.endswith(unquote(attribute(link, "href"))) and not names.isdisjoint(re.split("[/=&?]", text))
        if line and is_own and len(children(line)) == 1 and len(line.text.strip()) <= len(link.text) + _LONGEST_LEAD:
            line.decompose()
