"""A `PostExtent` is one post's part of a page: its body, and the margins around it that hold its byline and buttons."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from salticid.forum.posts.flat_page import TEXT, Node, Span, holds, within
from salticid.forum.posts.marks import Marks

LOOSE = "~"
MAX_DATE_SLOTS = 4
MAX_DAYS = 4  # A post may show when it was written and edited, and when its author joined and was last seen.
MAX_PANEL = 100  # The prose in a panel about the author.
FLOW = frozenset({TEXT, "a", "b", "blockquote", "br", "code", "em", "i", "img", "ol", "p", "pre", "strong", "ul"})
MAX_CLIMB = 12  # From a body to the element that holds its whole post.


class PostExtent(NamedTuple):
    """Where one post stands on its page."""

    whole: Span
    body: Span
    node: Node  # The body's element, or the one around it if it has none of its own.

    @property
    def start(self) -> int:
        return self.body.start

    @property
    def is_element(self) -> bool:
        """Whether the body is all of `node`."""
        return self.body == self.node.span

    @property
    def inside(self) -> Span:
        """The body without its own element, whose attributes are not its text."""
        return Span(self.body.start + 1, self.body.end) if self.is_element else self.body

    @property
    def margins(self) -> tuple[Span, Span]:
        """What comes before and after the body."""
        return Span(self.whole.start, self.body.start), Span(self.body.end, self.whole.end)


class PostEvidence(NamedTuple):
    """The evidence of a post that surrounds a body."""

    time: bool
    author: bool
    anchor: bool

    @property
    def some_byline(self) -> bool:
        return self.time or self.author

    @property
    def full_byline(self) -> bool:
        return self.time and self.author


def layout_of(marks: Marks, record: PostExtent) -> str:
    """Names the markup of a post: by its body's element, or if it has none, by its date's."""
    if record.is_element:
        return record.node.slot
    return LOOSE + next((time.node.slot for time in within(marks.times, *record.whole) if time.is_posting), "")


def dated_rows(marks: Marks) -> list[list[Span]]:
    """The page divided by its dates, for each of the commonest ways in which they are marked up."""
    slots: dict[str, list[Node]] = defaultdict(list)
    for time in marks.times:
        if time.line:
            slots[time.node.slot].append(marks.flat.nodes[time.start])
    commonest = nlargest(MAX_DATE_SLOTS, slots, key=lambda slot: len(slots[slot]))
    return [extents(slots[slot]) for slot in commonest if len(slots[slot]) > 1]


def signs_of(marks: Marks, record: PostExtent) -> PostEvidence:
    whole, inside = record.whole, record.inside
    return PostEvidence(
        marks.times_in(whole) > marks.times_in(inside),
        marks.people_in(whole) > marks.people_in(inside),
        marks.anchors_in(whole) > marks.anchors_in(inside),
    )


def tight(marks: Marks, node: Node, body: Span, limits: Span) -> PostExtent:
    """A record for the body, with the smallest margins that have a time and an author, or as much as there is."""
    best, best_signs = PostExtent(body, body, node), 0
    for around in islice(node.lineage(), MAX_CLIMB):
        whole = Span(max(around.start, limits.start), min(around.end, limits.end))
        # With many dates it has reached a list of other things.
        is_too_wide = marks.days_in(whole) - marks.days_in(body) > MAX_DAYS
        record = PostExtent(Span(whole.start, body.end) if is_too_wide else whole, body, node)
        is_far = signs_of(marks, best).full_byline and (
            marks.times_in(record.whole) > marks.times_in(best.whole)
            or marks.prose(record.whole) > marks.prose(best.whole) + MAX_PANEL
        )
        if is_far or marks.days_in(record.margins[0]) > MAX_DAYS:
            break
        has_time, has_author, _ = signs_of(marks, record)
        signs = has_time + has_author + (marks.likely_in(record.whole) > marks.likely_in(record.inside))
        if signs > best_signs:
            best, best_signs = record, signs
        if signs == 3 or is_too_wide:
            break
    return best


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
