"""Takes permalinks and "[edit]" links from headings, and gives a heading the `id` that its permalink names."""

import re
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from salticid.extract.nodes import attribute, neighbour

_BRACKETED = re.compile(r"\s*\[[^\[\]]{1,60}\]\s*")


def normalize(tree: LexborHTMLParser) -> None:
    for heading in tree.css("h1, h2, h3, h4, h5, h6"):
        after = neighbour(heading)
        href = attribute(after, "href") if after and after.tag == "a" else ""
        if after and href[:1] == "#" and (href[1:] == heading.id or not any(map(str.isalnum, after.text()))):
            _take(heading, after)
        for node in (after, heading.first_child, heading.last_child):
            if node and _is_toolbar(node):
                node.decompose()
        for link in heading.css("a[href^='#']"):
            if _is_sign(link):
                _take(heading, link)


def _take(heading: LexborNode, permalink: LexborNode) -> None:
    heading.attrs["id"] = heading.id or unquote(attribute(permalink, "href")[1:])
    permalink.decompose()


def _is_sign(link: LexborNode) -> bool:
    """Whether it shows no words: a sign, or an icon after the title with a name for screen readers."""
    if not any(map(str.isalnum, link.text())):
        return True
    before = neighbour(link, backwards=True)
    return bool(before and any(map(str.isalpha, before.text())) and link.css_first("svg"))


def _is_toolbar(node: LexborNode) -> bool:
    """Whether it is links that lead away, in square brackets, as a wiki puts beside each heading."""
    if node.tag != "span" or not _BRACKETED.fullmatch(node.text()):
        return False
    return node.css_first("a[href]:not([href^='#'])") is not None
