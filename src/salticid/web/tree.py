"""Parses HTML into a tree, and finds the assets that a page or a style sheet refers to."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from salticid.web import nesting

_ASSET_RELATIONS = {"stylesheet", "icon", "apple-touch-icon", "preload", "modulepreload", "manifest"}
SRCSET_CANDIDATE = re.compile(r"[\s,]*+(\S*+)(?:(?<=,)|([^,]*+))")  # A URL, with any comma after it, and its size.
_CSS_URL = re.compile(
    r"""/\*.*?(?:\*/|\Z)|(?:url\(|@import)\s*+(?:"([^"\n]*+)"|'([^'\n]*+)')|url\(\s*+([^\s"'()]++)""",
    re.IGNORECASE | re.DOTALL,
)

Tree = LexborHTMLParser


def parse(markup: bytes, max_nesting: int) -> Tree:
    nesting.check(markup, max_nesting)
    return LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)


def relations(rel: str | None) -> set[str]:
    """The words of a `rel` attribute."""
    return set((rel or "").lower().split())


def asset_references(tree: Tree) -> list[str]:
    """The images, styles, scripts and fonts that the page needs in order to look right."""
    references = [
        link.attrs.get("href") or "" for link in tree.css("link") if _ASSET_RELATIONS & relations(link.attrs.get("rel"))
    ]
    for node in tree.css("img, script[src], picture source, input[type=image], video[poster], object"):
        found = node.attributes
        names = ("poster",) if node.tag == "video" else ("src", "data-src", "data")
        references += [found.get(name) or "" for name in names]
        for name in ("srcset", "data-srcset"):
            references += [url.rstrip(",") for url, _ in SRCSET_CANDIDATE.findall(found.get(name) or "")]
    for node in tree.css("style, [style], [background]"):
        references += css_references(node.text() if node.tag == "style" else node.attrs.get("style") or "")
        references.append(node.attrs.get("background") or "")
    return [reference for reference in dict.fromkeys(references) if reference.strip()[:1] not in "#"]


def css_references(css: str) -> list[str]:
    return [reference for groups in _CSS_URL.findall(css) if (reference := "".join(groups))]
