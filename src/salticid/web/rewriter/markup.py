"""Rewrites HTML, with every address anew and nothing that acts by itself.

A sandbox does not stop a click from leaving, nor a hint from opening a connection, so this must. A browser may parse
the result otherwise than we parsed the source. That is harmless, since each tag in it was written here,
and an attribute is treated by its name wherever it stands.
"""

import re
from collections.abc import Iterator
from html import escape

from selectolax.lexbor import LexborNode

from salticid.web import assets, css, embeds, tree
from salticid.web.rewriter.css import rewrite_css
from salticid.web.rewriter.links import Links, Use
from salticid.web.rewriter.sprites import Sprites

_NAME = re.compile(r"[a-zA-Z_][\w:.-]*", re.ASCII)
_DOCTYPE = re.compile(rb"(?:\s++|<!--.*?-->|<\?[^>]*+>)*+(<!doctype[\w\s\"'/:.+-]*+>)", re.IGNORECASE | re.DOTALL)

_VOID = frozenset("area base br col frame hr img input link meta source track wbr".split())
# SVG's animations can set a link's address.
_DROPPED = frozenset("script template noembed noframes param applet portal fencedframe set animate".split())
_RENAMED = {"xmp": "pre", "plaintext": "pre", "object": "iframe", "embed": "iframe"}
_FRAMES = ("iframe", "frame")
_LOAD_THEIR_HREF = ("link", "image", "feimage")
_LINKS = {"stylesheet", "icon"}
_METAS = ("viewport", "color-scheme")

_ADDRESSES = frozenset("href xlink:href src poster background".split())
_IGNORED = frozenset(
    "action formaction ping download attributionsrc integrity crossorigin referrerpolicy http-equiv charset "
    "manifest xml:base data codebase archive longdesc lowsrc dynsrc imagesrcset allow csp sandbox autofocus".split()
)
_MOST_NESTED_DOCUMENTS = 3


class Rewriter:
    def __init__(self, links: Links, max_nesting: int, keeps_targets: bool = False) -> None:
        """With `keeps_targets`, a link may open in another frame or window, which a sandbox would refuse."""
        self._links, self._max_nesting, self._keeps_targets = links, max_nesting, keeps_targets
        self._sprites = Sprites(links, max_nesting)

    def document(self, markup: bytes, head: str = "", depth: int = 0) -> str:
        """Rewrite a page in UTF-8, and put `head` first in its head.

        Raises `FetchError` if it is nested too deeply, or would grow too large.
        """
        doctype = _DOCTYPE.match(markup)  # It decides between the browser's ways of laying out.
        pieces = list(self._pieces(tree.parse(markup, self._max_nesting).root, depth))
        pieces[1] += head  # A parser always makes `html` and `head`.
        pieces.insert(-1, self._sprites.definitions(self._part_of_sprite))
        return (doctype[1].decode() if doctype else "") + "".join(pieces)

    def _part_of_sprite(self, node: LexborNode, url: str) -> str:
        return "".join(Rewriter(self._links.at(url), self._max_nesting)._pieces(node, _MOST_NESTED_DOCUMENTS))

    def _pieces(self, root: LexborNode | None, depth: int) -> Iterator[str]:
        waiting: list[LexborNode | str] = [root] if root else []
        while waiting:
            node = waiting.pop()
            if isinstance(node, str):
                yield node
            elif node.is_text_node:
                yield escape(node.text_content or "", quote=False)
            elif node.is_element_node:
                start, contents = self._element(node, depth)
                yield start
                waiting += reversed(contents)

    def _element(self, node: LexborNode, depth: int) -> tuple[str, list[LexborNode | str]]:
        """An element's new start tag, and the children and end tag that follow it."""
        tag = (node.tag or "").lower()
        given = _attributes(node)
        if tag == "base":
            if not (self._keeps_targets and given.get("target")):
                return "", []
            given = {"target": given["target"]}
        given = _once_loaded(given) if tag == "link" else given
        if _is_dropped(tag, given) or (tag == "noscript" and _follows_lazy_image(node)):
            return "", []
        # A browser that could run scripts would hide a `noscript`.
        if not _NAME.fullmatch(tag) or tag == "noscript" or (tag == "object" and "data" not in given):
            return "", [*node.iter(include_text=True)]
        tag, given = _without_scripts(tag, given)
        is_sheet = tag == "link" and "stylesheet" in tree.relations(given.get("rel"))
        kept = ((name, self._value(tag, name, value, depth, is_sheet)) for name, value in given.items())
        start = f"<{tag}" + "".join(f' {name}="{escape(value)}"' for name, value in kept if value is not None) + ">"
        if tag in _VOID:
            return start, []
        if tag == "style":
            return start, [css.without_tags(rewrite_css(node.text(), self._links)), "</style>"]
        if tag in ("pre", "textarea") and node.child and (node.child.text_content or "").startswith("\n"):
            start += "\n"  # A parser drops the first.
        return start, [*(() if tag == "iframe" else node.iter(include_text=True)), f"</{tag}>"]

    def _value(self, tag: str, name: str, value: str, depth: int, is_sheet: bool) -> str | None:
        if name in _IGNORED or name.startswith("on") or not _NAME.fullmatch(name):
            return None
        if name == "target" and not self._keeps_targets:
            return None
        if name in _ADDRESSES:
            is_sprite = tag == "use" and not value.strip().startswith("#")
            use = Use.STYLE if is_sheet else _use_of(tag, name)
            return self._sprites.take(value) if is_sprite else self._links.relink(value, use)
        if name == "srcset":
            found = ((self._links.relink(url.rstrip(",")), size) for url, size in tree.SRCSET_CANDIDATE.findall(value))
            return ", ".join(url + size for url, size in found if url)
        if name == "srcdoc":
            inner = Rewriter(self._links, self._max_nesting, self._keeps_targets)
            return inner.document(value.encode(), depth=depth + 1) if depth < _MOST_NESTED_DOCUMENTS else None
        if name == "rel":
            return " ".join(word for word in value.lower().split() if word in _LINKS or word == "alternate")
        return rewrite_css(value, self._links) if name == "style" else value


def _use_of(tag: str, attribute: str) -> Use:
    if attribute.endswith("href"):
        return Use.ASSET if tag in _LOAD_THEIR_HREF else Use.LINK
    return Use.FRAME if tag in _FRAMES else Use.INLINE if tag == "track" else Use.ASSET


def _follows_lazy_image(fallback: LexborNode) -> bool:
    """Then it is that image once more."""
    before = fallback.prev
    while before and not before.is_element_node:
        before = before.prev
    if not before or before.tag != "img" or not fallback.css_first("img"):
        return False
    return "src" in assets.once_in_view("img", _attributes(before))


def _attributes(node: LexborNode) -> dict[str, str]:
    return {name.lower(): value or "" for name, value in node.attributes.items()}


def _is_dropped(tag: str, attributes: dict[str, str]) -> bool:
    if tag == "link":
        return not _LINKS.intersection(attributes.get("rel", "").lower().split())
    if tag == "meta":
        return attributes.get("name", "").lower() not in _METAS
    return tag in _DROPPED


def _once_loaded(link: dict[str, str]) -> dict[str, str]:
    """A style sheet that a script was to switch on once it had come."""
    if "onload" not in link:
        return link
    if link.get("as") == "style":
        return link | {"rel": "stylesheet"}
    return link | {"media": "all"} if "media" in link["onload"] else link


def _without_scripts(tag: str, attributes: dict[str, str]) -> tuple[str, dict[str, str]]:
    """An element that shows the same with neither scripts nor plug-ins."""
    if tag == "object":
        attributes["src"] = attributes["data"]
    if tag in ("object", "embed") and _is_image(attributes):
        return "img", attributes  # A frame would not take its size.
    if tag in embeds.ADDRESS_ATTRIBUTES and (markup := embeds.inline_markup(attributes)):
        attributes["srcdoc"] = markup  # A `data:` address is dropped, since nothing in it is rewritten.
    return _RENAMED.get(tag, tag), attributes | assets.once_in_view(tag, attributes)


def _is_image(attributes: dict[str, str]) -> bool:
    return attributes.get("type", "").startswith("image/") or assets.names_image(attributes.get("src", ""))
