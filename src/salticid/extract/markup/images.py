"""Each `<img>` gets its real address in `src`, whether a script, `srcset`, `<picture>` or `<noscript>` held it."""

import re

from turbohtml import Element

from salticid.extract.nodes import (
    Tree,
    attribute,
    attributes_of,
    children,
    first_match,
    neighbour,
    replace,
    tag_of,
)
from salticid.web.tree import SRCSET_CANDIDATE

_MOST_SOURCES = 20
_LAZY_SOURCE = re.compile(r"data-(?:[\w-]*-)?(?:src|original|lazy|lazyload)")
_SIZE = re.compile(r"\s*+(\d++(?:\.\d++)?)")
_ADDRESS = re.compile(r"(?!data:|about:)\S*[./].*", re.DOTALL)


def normalize(tree: Tree) -> None:
    for image in tree.find_all("img"):
        if (source := _source(image)) is None:
            image.decompose()
        elif source != attribute(image, "src"):
            image.attrs["src"] = source
    for fallback in tree.find_all("noscript"):
        if not fallback.text.strip() and (real := first_match(fallback, "img[src]")):
            before = neighbour(fallback, backwards=True)
            placeholder = first_match(before, "img") if before else None
            if placeholder and _stands_for(placeholder, real):
                placeholder.decompose()
            replace(fallback, real.extract())


def _stands_for(placeholder: Element, image: Element) -> bool:
    source, alternative = attribute(placeholder, "src"), attribute(placeholder, "alt")
    is_same = source == attribute(image, "src") or alternative == attribute(image, "alt") != ""
    return is_same or not _ADDRESS.fullmatch(source) or "lazy" in attribute(placeholder, "class")


def _source(image: Element) -> str | None:
    """None for a tracking pixel or a spacer. Lazy loading leaves a placeholder in `src`, so that comes last."""
    attributes, parent = attributes_of(image), image.parent
    lazy = [value or "" for name, value in attributes.items() if _LAZY_SOURCE.fullmatch(name)]
    others = children(parent)[:_MOST_SOURCES] if parent and tag_of(parent) == "picture" else []
    others.sort(key=lambda other: "media" in other.attrs)
    if source := next(filter(_ADDRESS.fullmatch, [*lazy, *map(_largest, [image, *others])]), None):
        return source
    is_pixel = attributes.get("width") in ("0", "1") and "width" not in (attributes.get("style") or "")
    return None if is_pixel else attributes.get("src") or ""


def _largest(node: Element) -> str:
    sets = (value or "" for name, value in attributes_of(node).items() if name.endswith("srcset"))
    found = [(_size(size), url.rstrip(",")) for value in sets for url, size in SRCSET_CANDIDATE.findall(value) if url]
    return max((one for one in found if not one[1].startswith("data:")), default=(0, ""))[1]


def _size(descriptor: str) -> float:
    return float(number[1]) if (number := _SIZE.match(descriptor)) else 1
