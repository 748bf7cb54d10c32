"""What a page says about each of its images, for finding them by words."""

from functools import cache

from turbohtml import Node

from salticid.extract.inline import Resolver
from salticid.extract.nodes import (
    Tree,
    tag_of,
)


def labels(tree: Tree, resolve: Resolver) -> dict[str, str | None]:
    """Each image's label, by its URL. None if it has no `alt`, not even an empty one."""
    found: dict[str, str | None] = {}
    caption = cache(_caption)
    for image in tree.find_all("img"):
        if (url := resolve(image.attr("data-src") or image.attr("src") or "about:")) and not found.get(url):
            around = next((node for node in image.ancestors if tag_of(node) not in ("a", "picture", "span")), None)
            below = caption(around) if around and tag_of(around) == "figure" else None
            parts = dict.fromkeys(filter(None, (image.attr("alt"), image.attr("title"), below)))
            found[url] = " ".join(parts) or ("" if "alt" in image.attrs else None)
    return found


def _caption(figure: Node) -> str | None:
    return next((node.text for node in figure if tag_of(node) == "figcaption"), None)
