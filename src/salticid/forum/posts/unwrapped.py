"""Finds a post's body that has no wrapper element, but shares one with its byline."""

from collections.abc import Iterator, Sequence
from itertools import islice

from salticid.forum.posts.flat_page import TEXT, TEXT_TAGS, Line, Node, Span, holds, within
from salticid.forum.posts.marks import Marks
from salticid.forum.posts.records import MAX_PANEL

MAX_LABEL = 30
MAX_WRAPPERS = 8


def body_in(marks: Marks, part: Span) -> Span | None:
    """The run of lines with most prose between bylines and horizontal rules, as far as they share an element."""
    runs = _runs(marks, within(marks.flat.lines, *part))
    if not (run := max(runs, key=lambda run: marks.prose(Span(run[0].start, run[-1].end)), default=None)):
        return None
    container = max(run, key=lambda line: (marks.prose(line), not line.pieces[0].in_quote)).block
    for wrapper in islice(container.lineage(), MAX_WRAPPERS):
        if wrapper.parent and wrapper.start >= part.start and _is_within_text(wrapper, container):
            container = wrapper.parent
    own = [
        line
        for line in run
        if holds(container, line) and not _is_furniture(marks, line) and not _is_in_card(marks, line, container)
    ]
    if not own:
        return None
    first = own[0].pieces[0]
    while (
        first.parent
        and first.parent is not container
        and first.parent.start >= part.start
        and not _precedes(marks, first.parent, own[0])
    ):
        first = first.parent
    return Span(first.start, own[-1].end)


def without_card(marks: Marks, node: Node) -> Span:
    """The range of a body's element, without any box about the author at its start."""
    first = next((child for child in node.children if child.tag != TEXT or not child.text.isspace()), None)
    has_card = node.name.is_body and first and first.tag == "div" and _is_card(marks, first)
    return Span(first.end if first and has_card else node.start, node.end)


def around(marks: Marks, part: Span) -> Node:
    """The smallest element that holds the whole range."""
    return next(node for node in marks.flat.nodes[part.start].lineage() if node.tag != TEXT and node.end >= part.end)


def is_paragraph(node: Node) -> bool:
    """Whether the element is a part of some text, such as a paragraph, and not a container for all of it."""
    if node.name.body_claim or not node.parent:
        return False
    if node.tag == "pre":
        return node.parent.tag != "body" and any(
            other.tag == "p" and other.children for other in node.parent.children[:8]
        )
    is_bare_division = node.tag == "div" and not node.attributes and node.parent.name.body_claim > 0
    return node.tag in TEXT_TAGS - {"table", "li"} or is_bare_division


def _runs(marks: Marks, lines: Sequence[Line]) -> Iterator[list[Line]]:
    run: list[Line] = []
    for line in lines:
        is_byline = line in marks.bylines or line.start - 3 <= marks.title_at <= line.start
        if run and (is_byline or any(node.tag == "hr" for node in marks.flat.nodes[run[-1].end : line.start])):
            yield run
            run = []
        if not is_byline:
            run.append(line)
    if run:
        yield run


def _is_within_text(wrapper: Node, container: Node) -> bool:
    """Whether it is a quote, a paragraph or a list, so that the body goes on outside it."""
    is_item = container.tag == "li" and container.parent is wrapper and not container.name.labels
    return (
        wrapper.tag == "blockquote"
        or wrapper.in_quote
        or (wrapper is container and is_paragraph(wrapper))
        or (is_item and wrapper.tag in ("ul", "ol"))
    )


def _precedes(marks: Marks, node: Node, line: Line) -> bool:
    """Whether the element has text before the line."""
    return bool(within(marks.flat.lines, node.start, line.start))


def _is_in_card(marks: Marks, line: Line, container: Node) -> bool:
    """Whether the line shares an element with a byline, as an author's rank and score do."""
    card = next((node for node in islice(line.block.lineage(), MAX_WRAPPERS) if node.parent is container), None)
    return card is not None and _is_card(marks, card)


def _is_card(marks: Marks, node: Node) -> bool:
    return bool(marks.times_in(node) and marks.people_in(node)) and marks.prose(node) < MAX_PANEL


def _is_furniture(marks: Marks, line: Line) -> bool:
    if line.is_quoted:
        return False
    is_linked = all(piece.link or not any(map(str.isalnum, piece.text)) for piece in line.pieces)
    return (is_linked and "://" not in line.text) or (marks.repeats[line.text] > 2 and len(line.text) < MAX_LABEL)
