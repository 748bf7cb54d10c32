"""A page as one list of nodes in document order, so that any part of it is a range of indexes."""

from bisect import bisect, bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Protocol, TypeVar

import turbohtml
from turbohtml import Element, Text

from salticid.extract.inline import collapsed
from salticid.extract.layout import HEADINGS, Attributes
from salticid.extract.nodes import attributes_of, first_child
from salticid.extract.reader import BOX_TAGS, TEXTLESS_TAGS
from salticid.forum.posts import class_names

TEXT = "-text"
BLOCK_TAGS = BOX_TAGS | {"body", "tbody"}
TEXT_TAGS = HEADINGS | {"p", "ul", "ol", "li", "blockquote", "pre", "table", "dl", "figure", "details"}
UNREAD_TAGS = TEXTLESS_TAGS - {"meta", "link"}  # These two hold microdata.
MAX_LABEL_NODES = 24
MAX_WRAPPED_WORDS = 2


class Span(NamedTuple):
    start: int
    end: int


class Placed(Protocol):
    @property
    def start(self) -> int: ...


class Extent(Placed, Protocol):
    @property
    def end(self) -> int: ...


P = TypeVar("P", bound=Placed)


def holds(outer: Extent, inner: Placed) -> bool:
    return outer.start <= inner.start < outer.end


def within(items: Sequence[P], start: int, end: int) -> Sequence[P]:
    """The items that start in a range of nodes. `items` are in document order."""
    return items[bisect_left(items, start, key=_start) : bisect_left(items, end, key=_start)]


def _start(item: Placed) -> int:
    return item.start


class Node:
    """An element or a piece of text. Its descendants are the nodes after `start`, up to `end`."""

    __slots__ = ("attributes", "children", "depth", "end", "in_quote", "link", "name", "parent", "start", "tag", "text")

    def __init__(self, tag: str, attributes: Attributes, parent: "Node | None", start: int, text: str = "") -> None:
        self.tag, self.attributes, self.parent, self.text = tag, attributes, parent, text
        self.start, self.end = start, start + 1
        self.children: list[Node] = []
        self.name = class_names.name_of(tag, attributes)
        self.depth: int = parent.depth + 1 if parent else 0
        self.link: Node | None = self if tag == "a" and "href" in attributes else parent and parent.link
        self.in_quote: bool = self.name.is_quote or (tag == "cite" and _is_in_blockquote(parent))
        if parent:
            self.in_quote |= parent.in_quote
            parent.children.append(self)

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute) or ""

    def lineage(self) -> Iterator["Node"]:
        """This node, then its ancestors."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def anchor(self) -> str | None:
        """The element's id, if it has a number in it, as those of posts do."""
        get = self.attributes.get
        name = self.tag == "a" and get("name")
        value = get("id") or name or get("data-post-id") or get("data-id") or get("data-pid")
        return value if value and "0" in class_names.pattern_of(value) else None

    @property
    def slot(self) -> str:
        """A name for the node's place in the template, made from it and its parent."""
        return f"{self.parent.name.kind if self.parent else ''}>{self.name.kind}"


@dataclass(slots=True, eq=False)
class Line:
    """The text between two breaks or edges of blocks."""

    start: int
    end: int
    block: Node
    pieces: list[Node]
    text: str

    @property
    def is_quoted(self) -> bool:
        return any(
            node.in_quote or (node.tag == "blockquote" and not node.name.body_claim)
            for node in islice(self.pieces[0].lineage(), 4)
        )


class FlatPage:
    """`nodes` are the elements and the pieces of text, and `lines` are the text as a browser would break it."""

    def __init__(self, body: Element) -> None:
        self.root = Node("body", attributes_of(body), None, 0)
        self.nodes = [self.root]
        self.lines: list[Line] = []
        self._pieces: list[Node] = []
        self._read(body)
        self.elements = [node for node in self.nodes if node.tag != TEXT]
        self.links = [node for node in self.elements if node.link is node]

    def label(self, node: Node) -> str:
        """The text of a small element. That of a large one is empty."""
        if node.end - node.start > MAX_LABEL_NODES:
            return ""
        return collapsed("".join([inner.text for inner in self.nodes[node.start : node.end]]))

    def line_at(self, start: int) -> int:
        """The index of the line that holds a node, or else of the next."""
        return bisect(self.lines, start, key=lambda line: line.end)

    def is_others_words(self, index: int) -> bool:
        """Whether a line is in a quote, or is mail's "On 3 May, Ann wrote:", which may be wrapped, before one."""
        line, *following = self.lines[index : index + 3]
        if line.pieces[0].in_quote or line.text.startswith(">"):
            return True
        return any(
            last.text.endswith(":") and quote.text.startswith(">") and quote.block is line.block
            for last, quote in zip([line, *following], following, strict=False)
            if last is line or last.text.count(" ") < MAX_WRAPPED_WORDS
        )

    def _read(self, body: Element) -> None:
        stack: list[tuple[turbohtml.Node | None, Node, Node, bool]] = []
        source, parent, block, preformatted = first_child(body), self.root, self.root, False
        while source is not None or stack:
            if source is None:
                parent.end = len(self.nodes)
                if parent is block:
                    self._end_line(block)
                source, parent, block, preformatted = stack.pop()
                continue
            if isinstance(source, Text):
                first, *rest = source.data.split("\n") if preformatted else [source.data]
                self._add_text(first, parent)
                for text in rest:
                    self._add("br", {}, parent)
                    self._end_line(block)
                    self._add_text(text, parent)
            elif isinstance(source, Element) and (tag := source.tag) not in UNREAD_TAGS:
                node = self._add(tag, attributes_of(source), parent)
                is_block = tag in BLOCK_TAGS or node.name.is_body  # A comment may share a line with its byline.
                if is_block or tag == "br":
                    self._end_line(block)
                stack.append((source.next_sibling, parent, block, preformatted))
                source, parent, preformatted = first_child(source), node, preformatted or tag == "pre"
                block = node if is_block else block
                continue
            source = source.next_sibling
        self._end_line(self.root)
        self.root.end = len(self.nodes)

    def _add(self, tag: str, attributes: Attributes, parent: Node, text: str = "") -> Node:
        self.nodes.append(Node(tag, attributes, parent, len(self.nodes), text))
        return self.nodes[-1]

    def _add_text(self, text: str, parent: Node) -> None:
        if text and (self._pieces or not text.isspace() or parent.tag in ("pre", "code", "span")):
            self._pieces.append(self._add(TEXT, {}, parent, text))

    def _end_line(self, block: Node) -> None:
        if self._pieces:
            if pieces := [piece for piece in self._pieces if not piece.text.isspace()]:
                text = collapsed("".join([piece.text for piece in self._pieces]))
                self.lines.append(Line(pieces[0].start, pieces[-1].end, block, pieces, text))
            self._pieces = []


def _is_in_blockquote(parent: Node | None) -> bool:
    return parent is not None and "blockquote" in (parent.tag, parent.parent and parent.parent.tag)
