"""Takes permalinks and "[edit]" links from headings, and gives a heading the `id` that its permalink names."""

import re
from urllib.parse import unquote

from turbohtml import Element, Node

from salticid.extract.layout import HEADINGS
from salticid.extract.nodes import (
    Tree,
    attribute,
    first_child,
    last_child,
    neighbour,
    tag_of,
)

_BRACKETED = re.compile(r"\s*\[[^\[\]]{1,60}\]\s*")


def normalize(tree: Tree) -> None:
    for heading in list(tree.iter_elements(HEADINGS)):
        after = neighbour(heading)
        href = attribute(after, "href") if tag_of(after) == "a" else ""
        if after and href[:1] == "#" and (href[1:] == heading.attr("id") or not any(map(str.isalnum, after.text))):
            _take(heading, after)
        for node in (after, first_child(heading), last_child(heading)):
            if node and _is_toolbar(node):
                node.decompose()
        for link in heading.select("a[href^='#']"):
            if _is_sign(link):
                _take(heading, link)


def _take(heading: Element, permalink: Node) -> None:
    heading.attrs["id"] = heading.attr("id") or unquote(attribute(permalink, "href")[1:])
    permalink.decompose()


def _is_sign(link: Element) -> bool:
    """Whether it shows no words: a sign, or an icon after the title with a name for screen readers."""
    if not any(map(str.isalnum, link.text)):
        return True
    before = neighbour(link, backwards=True)
    return bool(before and any(map(str.isalpha, before.text)) and link.select_one("svg"))


def _is_toolbar(node: Node) -> bool:
    """Whether it is links that lead away, in square brackets, as a wiki puts beside each heading."""
    if tag_of(node) != "span" or not _BRACKETED.fullmatch(node.text):
        return False
    return node.select_one("a[href]:not([href^='#'])") is not None
