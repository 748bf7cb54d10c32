"""Divides a page among a set of post bodies, so that each gets the byline and buttons that belong to it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, pairwise, takewhile

from salticid.forum.posts.flat import TEXT, Node, Span, holds, within

FLOW = frozenset({TEXT, "a", "b", "blockquote", "br", "code", "em", "i", "img", "ol", "p", "pre", "strong", "ul"})
MAX_CLIMB = 12  # From a body to the element that holds its whole post.


def extents(members: Sequence[Node]) -> list[Span]:
    """For each body, the range of the page that is nearest to it. Bodies are in document order, and not nested."""
    tops = [
        _top(member, members[max(0, index - 1)], members[min(index + 1, len(members) - 1)])
        for index, member in enumerate(members)
    ]
    rows: dict[tuple[Node | None, int], list[Node]] = defaultdict(list)
    for member, top in zip(members, tops, strict=True):
        # A body and the wrapper of a reply to it may be siblings, but are not alike.
        rows[top.parent, min(member.depth - top.depth, 1)].append(top)
    spans: dict[Node, Span] = {}
    for (parent, _), row in rows.items():
        spans |= zip(row, _shared_out(parent, row, members) if parent else (top.span for top in row), strict=True)
    found = [spans[top] for top in tops]
    for index, (member, following) in enumerate(pairwise(members)):
        start = _nest_start(member, following, found[index - 1].end if index else 0)
        found[index] = Span(min(start, found[index].start), found[index].end)
    return found


def _top(member: Node, before: Node, after: Node) -> Node:
    """The largest element around a member that holds neither of its neighbours."""
    top = member
    while (parent := top.parent) and top.depth > member.depth - MAX_CLIMB:
        if any(neighbour is not member and holds(parent, neighbour) for neighbour in (before, after)):
            break
        top = parent
    return top


def _nest_start(member: Node, following: Node, least: int) -> int:
    """Where a post starts if the next one is built like it and inside it. Its byline may then be far up."""
    start = member.start
    for ours, theirs in islice(zip(member.lineage(), following.lineage(), strict=False), MAX_CLIMB):
        if ours is theirs or ours.name.kind != theirs.name.kind or ours.start < least:
            break
        if holds(ours, theirs):
            start = ours.start
    return start


def _shared_out(parent: Node, tops: list[Node], members: Sequence[Node]) -> list[Span]:
    """Divide the siblings between neighbouring posts' outer elements, as when a post is two rows of a table."""
    gaps: list[list[Node]] = [[]]
    for child in parent.children:
        if len(gaps) <= len(tops) and child is tops[len(gaps) - 1]:
            gaps.append([])
        elif child.tag != TEXT or not child.text.isspace():
            gaps[-1].append(child)
    if len(tops) == 1:  # It has replies inside its parent, or is set apart from the rest.
        before, after = _free(gaps[0][::-1], members), _free(gaps[1], members)
        if not parent.parent or any(within(members, child.start, child.end) for child in gaps[0][-len(before) - 1 :]):
            before = []
        return [Span((before or tops)[-1].start, (after or tops)[-1].end)]
    # What precedes the first post shows how much of each gap belongs to the next post, and not the one before.
    leads = [_matching_tail(gaps[0], gap) for gap in gaps[1:-1]]
    leads.insert(0, max(leads))
    spans = []
    for index, top in enumerate(tops):
        gap, following = gaps[index], gaps[index + 1]
        before = _free(gap[len(gap) - leads[index] :][::-1], members)
        if not before and gap and gap[-1].tag == "a" and gap[-1].anchor and not gap[-1].children:
            before = gap[-1:]
        if index + 1 < len(tops):
            following = following[: len(following) - leads[index + 1]]
        else:
            following = _like(following, gaps[index][: len(gaps[index]) - leads[index]])
        spans.append(Span((before or [top])[-1].start, (_free(following, members) or [top])[-1].end))
    return spans


def _free(siblings: list[Node], members: Sequence[Node]) -> list[Node]:
    """The siblings up to the first that holds another post."""
    return list(takewhile(lambda sibling: not within(members, sibling.start, sibling.end), siblings))


def _matching_tail(first: list[Node], gap: list[Node]) -> int:
    """How many siblings at the ends of the two have the same tags."""
    pairs = zip(reversed(first), reversed(gap), strict=False)
    return len(list(takewhile(lambda pair: pair[0].tag == pair[1].tag, pairs)))


def _like(siblings: list[Node], model: list[Node]) -> list[Node]:
    """The siblings after the last post, as far as they are of the sort that followed the one before."""
    kinds = {node.name.kind for node in model}
    if not kinds.isdisjoint(FLOW):
        kinds |= FLOW
    return list(takewhile(lambda node: node.name.kind in kinds, siblings))
