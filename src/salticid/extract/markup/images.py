"""Each `<img>` gets its real address in `src`, whether a script, `srcset`, `<picture>` or `<noscript>` held it."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from salticid.extract.nodes import attribute, children, neighbour
from salticid.web.tree import SRCSET_CANDIDATE

_MOST_SOURCES = 20
_LAZY_SOURCE = re.compile(r"data-(?:[\w-]*-)?(?:src|original|lazy|lazyload)")
_SIZE = re.compile(r"\s*+(\d++(?:\.\d++)?)")
_ADDRESS = re.compile(r"(?!data:|about:)\S*[./].*", re.DOTALL)


def normalize(tree: LexborHTMLParser) -> None:
    for image in tree.tags("img"):
        if (source := _source(image)) is None:
            image.decompose()
        elif source != attribute(image, "src"):
            image.attrs["src"] = source
    for fallback in tree.tags("noscript"):
        if not fallback.text().strip() and (real := fallback.css_first("img[src]")):
            before = neighbour(fallback, backwards=True)
            placeholder = before.css_first("img") if before and before.is_element_node else None
            if placeholder and _stands_for(placeholder, real):
                placeholder.decompose()
            fallback.replace_with(real.clone())


def _stands_for(placeholder: LexborNode, image: LexborNode) -> bool:
    source, alternative = attribute(placeholder, "src"), attribute(placeholder, "alt")
    is_same = source == attribute(image, "src") or alternative == attribute(image, "alt") != ""
    return is_same or not _ADDRESS.fullmatch(source) or "lazy" in attribute(placeholder, "class")


def _source(image: LexborNode) -> str | None:
    """None for a tracking pixel or a spacer. Lazy loading leaves a placeholder in `src`, so that comes last."""
    attributes, parent = image.attributes, image.parent
    lazy = [value or "" for name, value in attributes.items() if _LAZY_SOURCE.fullmatch(name)]
    others = children(parent)[:_MOST_SOURCES] if parent and parent.tag == "picture" else []
    others.sort(key=lambda other: "media" in other.attrs)
    if source := next(filter(_ADDRESS.fullmatch, [*lazy, *map(_largest, [image, *others])]), None):
        return source
    is_pixel = attributes.get("width") in ("0", "1") and "width" not in (attributes.get("style") or "")
    return None if is_pixel else attributes.get("src") or ""


def _largest(node: LexborNode) -> str:
    sets = (value or "" for name, value in node.attributes.items() if name.endswith("srcset"))
    found = [(_size(size), url.rstrip(",")) for value in sets for url, size in SRCSET_CANDIDATE.findall(value) if url]
    return max((one for one in found if not one[1].startswith("data:")), default=(0, ""))[1]


def _size(descriptor: str) -> float:
    return float(number[1]) if (number := _SIZE.match(descriptor)) else 1
