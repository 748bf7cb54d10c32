"""Small questions about the nodes of a parsed page. Nodes are compared by `mem_id`, since `==` compares their HTML."""

from collections.abc import Iterator, Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode

from salticid.extract.inline import collapsed

_INLINE = frozenset(
    "-text -comment a abbr b bdi big cite code data del em font i img ins kbd label mark q relative-time s small span "
    "strong sub sup time u wbr".split()
)


class Line:
    """The text between two edges of blocks, or line breaks."""

    def __init__(self, block: LexborNode) -> None:
        self.block = block
        self.nodes: list[LexborNode] = []  # Those with more than white space.
        self.text = ""


def lines_of(element: LexborNode) -> list[Line]:
    lines: list[Line] = []
    is_open = False
    for node in element.traverse(include_text=True):
        if not node.is_text_node:
            is_open = is_open and node.tag in _INLINE
        elif text_of(node):
            around = (one for one in lineage(node) if one.tag not in _INLINE or one.mem_id == element.mem_id)
            block = next(around)
            if not is_open or block.mem_id != lines[-1].block.mem_id:
                lines.append(Line(block))
            lines[-1].nodes.append(node)
            is_open = True
    for line in lines:
        line.text = " ".join(map(text_of, line.nodes))
    return lines


def text_of(node: LexborNode) -> str:
    return collapsed((node.text_content if node.is_text_node else node.text()) or "")


def lineage(node: LexborNode) -> Iterator[LexborNode]:
    """The node and the elements around it, from the inside out."""
    current: LexborNode | None = node
    while current is not None and not current.is_document_node:
        yield current
        current = current.parent


def holds(outer: LexborNode, inner: LexborNode) -> bool:
    """A node holds itself."""
    return any(node.mem_id == outer.mem_id for node in lineage(inner))


def attribute(node: LexborNode, name: str) -> str:
    return node.attrs.get(name) or ""


def children(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter() if child.is_element_node]


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """From its parent up to, and without, <body>."""
    while (parent := node.parent) is not None and parent.tag not in ("body", "html"):
        yield (node := parent)


def siblings(node: LexborNode, backwards: bool = False) -> Iterator[LexborNode]:
    """The elements and the text that follow it, or come before it, without white space and comments."""
    other = node.prev if backwards else node.next
    while other is not None:
        if other.is_element_node or (other.text_content or "").strip():
            yield other
        other = other.prev if backwards else other.next


def neighbour(node: LexborNode, backwards: bool = False) -> LexborNode | None:
    return next(siblings(node, backwards), None)


def element(tree: LexborHTMLParser, tag: str, attributes: Mapping[str, str], *content: str | LexborNode) -> LexborNode:
    node = tree.create_node(tag)
    for name, value in attributes.items():
        node.attrs[name] = value
    for part in content:
        node.insert_child(part)
    return node


def by_id(tree: LexborHTMLParser) -> dict[str, LexborNode]:
    """What each fragment leads to."""
    nodes = reversed(tree.css("[id], a[name]"))  # The first with a name wins.
    return {node.id or attribute(node, "name"): node for node in nodes}
