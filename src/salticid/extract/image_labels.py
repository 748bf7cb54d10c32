"""What a page says about each of its images, for finding them by words."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from salticid.extract.inline import Resolver


def labels(tree: LexborHTMLParser, resolve: Resolver) -> dict[str, str | None]:
    """Each image's label, by its URL. None if it has no `alt`, not even an empty one."""
    found: dict[str, str | None] = {}
    for node in tree.tags("img"):
        own = node.attributes
        if (url := resolve(own.get("data-src") or own.get("src") or "about:")) and not found.get(url):
            parts = dict.fromkeys(filter(None, (own.get("alt"), own.get("title"), _caption(node))))
            found[url] = " ".join(parts) or ("" if "alt" in own else None)
    return found


def _caption(image: LexborNode) -> str | None:
    figure = image.parent
    while figure and figure.tag in ("a", "picture", "span"):
        figure = figure.parent
    ends = (figure.last_child, figure.child) if figure and figure.tag == "figure" else ()
    near = (node for end in ends if end for node in (end, end.prev, end.next) if node)
    return next((node.text() for node in near if node.tag == "figcaption"), None)
