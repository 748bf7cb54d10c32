"""Parses a page, and answers small questions about its nodes."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

import turbohtml
from turbohtml import Element, Node, Text

from salticid.extract.inline import collapsed

Html = str | bytes  # Bytes are UTF-8.
Tree = turbohtml.Document

_INLINE = frozenset(
    "a abbr b bdi big cite code data del em font i img ins kbd label mark q relative-time s small span "
    "strong sub sup time u wbr".split()
)
# Browsers that run scripts never parse it, so nobody notices if it is left open and swallows the page.
_TRACKING_FRAME = re.compile(rb"<noscript>\s*+<iframe[^<]*+</noscript>")


def parse(html: Html) -> Tree:
    """Without its templates, which show nothing. As in a browser, what is nested over 512 deep is flattened."""
    markup = _TRACKING_FRAME.sub(b"", html.encode(errors="ignore") if isinstance(html, str) else html)
    tree = turbohtml.parse(markup, encoding="utf-8", positions=False, allow_declarative_shadow_roots=False)
    for template in tree.find_all("template"):
        template.decompose()
    return tree


class Line:
    """The text between two edges of blocks, or line breaks."""

    def __init__(self, block: Node) -> None:
        self.block = block
        self.nodes: list[Node] = []  # Those with more than white space.
        self.text = ""


def lines_of(element: Element) -> list[Line]:
    lines: list[Line] = []
    is_open = False
    for node in element.descendants:
        if isinstance(node, Element):
            is_open = is_open and node.tag in _INLINE
        elif text_of(node):
            block = next(one for one in node.ancestors if tag_of(one) not in _INLINE or one == element)
            if not is_open or block != lines[-1].block:
                lines.append(Line(block))
            lines[-1].nodes.append(node)
            is_open = True
    for line in lines:
        line.text = " ".join(map(text_of, line.nodes))
    return lines


def text_of(node: Node) -> str:
    return collapsed(node.text)


def spaced_text(node: Node) -> str:
    """With a space wherever an element starts or ends."""
    return " ".join(node.strings)


def tag_of(node: Node | None) -> str:
    """Empty for text and the like."""
    return node.tag if isinstance(node, Element) else ""


def attribute(node: Node | None, name: str) -> str:
    return (node.attr(name) or "") if isinstance(node, Element) else ""


def attributes_of(element: Element) -> dict[str, str]:
    """As they were written, whereas `attrs` splits classes and the like into lists."""
    return {name: element.attr(name) or "" for name in element.attrs}


def first_match(node: Node, selector: str) -> Element | None:
    """The node itself, or the first element in it."""
    return node if isinstance(node, Element) and node.matches(selector) else node.select_one(selector)


def matches(node: Element, selector: str) -> list[Element]:
    """The node itself, and the elements in it."""
    return [node, *node.select(selector)] if node.matches(selector) else node.select(selector)


def first_child(node: Node) -> Node | None:
    return next(node.descendants, None)


def last_child(node: Node) -> Node | None:
    """It takes time in the number of children."""
    with suppress(IndexError):
        return node[-1]
    return None


def children(node: Node) -> list[Element]:
    return [child for child in node if isinstance(child, Element)]


def lineage(node: Node) -> Iterator[Node]:
    """The node and the elements around it, from the inside out."""
    yield node
    for around in node.ancestors:
        if isinstance(around, Element):
            yield around


def ancestors(node: Node) -> Iterator[Element]:
    """From its parent up to, and without, <body>."""
    for around in node.ancestors:
        if not isinstance(around, Element) or around.tag in ("body", "html"):
            return
        yield around


def holds(outer: Node, inner: Node) -> bool:
    """A node holds itself."""
    around: Iterable[Node] = inner.ancestors
    return outer == inner or outer in around


def siblings(node: Node, backwards: bool = False) -> Iterator[Node]:
    """The elements and the text that follow it, or come before it, without white space and comments."""
    for other in node.previous_siblings if backwards else node.next_siblings:
        if isinstance(other, Element) or other.text.strip():
            yield other


def neighbour(node: Node, backwards: bool = False) -> Node | None:
    return next(siblings(node, backwards), None)


def element(tag: str, attributes: Mapping[str, str], *content: str | Node) -> Element:
    return Element(tag, attributes, [Text(part) if isinstance(part, str) else part for part in content])


def replace(node: Node, new: Node) -> None:
    """Does nothing to a node that was taken out of the page."""
    if node.parent is not None:
        node.replace_with(new)


def by_id(tree: Tree) -> dict[str, Element]:
    """What each fragment leads to."""
    nodes = reversed(tree.select("[id], a[name]"))  # The first with a name wins.
    return {node.attr("id") or node.attr("name") or "": node for node in nodes}
