"""Whether the `#fragment` of a link names a part of its page, by the rules of HTML and of PDF viewers."""

import re
from collections.abc import Collection, Iterator
from enum import Enum
from functools import cached_property
from urllib.parse import unquote

from salticid.web.tree import Tree

_DIRECTIVE = ":~:"  # Starts a text fragment, which names no element.
_CONTROL = re.compile(r"on(?:click|mouse\w+)|aria-(?:controls|expanded|haspopup)|[\w-]*-(?:toggle|dismiss|slide)")
_CODE = 'script:not([type*="json" i], [type*="template" i])'
_READS_FRAGMENT = re.compile(r"location\.hash|hashchange")
_STATE = re.compile(r"[=&/?]|^(?:0|[\W_]+)$")  # A script's settings, or a link that is meant to lead nowhere.
_NOT_A_WORD = re.compile(r"[\W_]+")
_PDF_VIEW = re.compile(r"(?:^|[&#])(page|nameddest)=([^&#]*)", re.IGNORECASE)


class Presence(Enum):
    FOUND = "found"
    MISSING = "missing"
    SCRIPTED = "scripted"  # No element has the name, but a script may answer to it.
    UNRENDERED = "unrendered"  # A script may give an element the name.


def of(reference: str) -> str:
    """The part of a reference that must name something. It is empty for a route, a text fragment and the page's top."""
    fragment = re.sub(r"[\t\n\r]", "", reference).strip(" \f").partition("#")[2].partition(_DIRECTIVE)[0]
    return "" if fragment.startswith(("/", "!")) or unquote(fragment).lower() == "top" else fragment


def links(tree: Tree) -> Iterator[tuple[str, str]]:
    """The reference and the text of each link to a part of a page. A link that works as a button is none."""
    for node in tree.css('a[href*="#"], area[href*="#"]'):
        attributes = node.attributes
        is_control = attributes.get("role") in ("button", "tab") or any(map(_CONTROL.fullmatch, attributes))
        if not is_control and of(reference := attributes.get("href") or ""):
            image = node.css_first("img[alt]") or node
            label = image.attributes.get("alt") or attributes.get("aria-label") or attributes.get("title") or ""
            yield reference, " ".join(node.text().split() or label.split())


def names(tree: Tree) -> frozenset[str]:
    """Those that a fragment can lead to."""
    ids = (node.id for node in tree.css("[id]"))
    return frozenset(filter(None, (*ids, *(node.attrs.get("name") for node in tree.css("a[name]")))))


def is_among(fragment: str, names: Collection[str]) -> bool:
    return fragment in names or unquote(fragment) in names


class Scripts:
    """What a page's scripts may make of a fragment that names no element."""

    def __init__(self, tree: Tree, is_rendered: bool) -> None:
        self._tree, self._is_rendered, self._scripts = tree, is_rendered, tree.css(_CODE)

    def presence(self, fragment: str) -> Presence:
        name = unquote(fragment)
        if not self._scripts:
            return Presence.MISSING
        if _STATE.search(name) or name in self._hooks or self._is_in_code(name):
            return Presence.SCRIPTED
        return Presence.UNRENDERED if not self._is_rendered and _letters(name) in self._headings else Presence.MISSING

    def _is_in_code(self, name: str) -> bool:
        named = re.compile(rf"""["'`]#?{re.escape(name)}["'`]""")
        return any(_READS_FRAGMENT.search(code := one.text()) and named.search(code) for one in self._scripts)

    @cached_property
    def _hooks(self) -> set[str]:
        """The names in `data-` attributes, and those that a sanitizer has given a prefix against DOM clobbering."""
        nodes = (node for node in self._tree.css("body *") if "href" not in node.attributes)
        values = {value for node in nodes for name, value in node.attributes.items() if name.startswith("data-")}
        return {name.lstrip("#").removeprefix("user-content-") for name in (*values, *names(self._tree)) if name}

    @cached_property
    def _headings(self) -> set[str]:
        """Those without an id. Scripts commonly make one of the heading's words."""
        headings = self._tree.css(":is(h1, h2, h3, h4, h5, h6):not([id], :has([id], a[name]))")
        return {_letters(heading.text()) for heading in headings}


def in_pdf(fragment: str, pages: int, destinations: Collection[str]) -> bool:
    """By RFC 8118. Other parameters, such as the zoom, name nothing."""
    wanted = _PDF_VIEW.findall(fragment) if "=" in fragment else [("nameddest", fragment)]
    return all(
        is_among(value, destinations) or (float(value) <= pages if value.isdecimal() else parameter.lower() == "page")
        for parameter, value in wanted
    )


def _letters(text: str) -> str:
    return _NOT_A_WORD.sub("", text).casefold()
