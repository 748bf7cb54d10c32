"""A `Record` is one post's part of a page: its body, and the margins around it that hold its byline and buttons."""

from collections import defaultdict
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

from salticid.forum.posts.extents import MAX_CLIMB, extents
from salticid.forum.posts.flat import Node, Span, within
from salticid.forum.posts.marks import Marks

LOOSE = "~"
MAX_DATE_SLOTS = 4
MAX_DAYS = 4  # A post may show when it was written and edited, and when its author joined and was last seen.
MAX_PANEL = 100  # The prose in a panel about the author.


class Record(NamedTuple):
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


class Signs(NamedTuple):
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


def layout_of(marks: Marks, record: Record) -> str:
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


def signs_of(marks: Marks, record: Record) -> Signs:
    whole, inside = record.whole, record.inside
    return Signs(
        marks.times_in(whole) > marks.times_in(inside),
        marks.people_in(whole) > marks.people_in(inside),
        marks.anchors_in(whole) > marks.anchors_in(inside),
    )


def tight(marks: Marks, node: Node, body: Span, limits: Span) -> Record:
    """A record for the body, with the smallest margins that have a time and an author, or as much as there is."""
    best, best_signs = Record(body, body, node), 0
    for around in islice(node.lineage(), MAX_CLIMB):
        whole = Span(max(around.start, limits.start), min(around.end, limits.end))
        # With many dates it has reached a list of other things.
        is_too_wide = marks.days_in(whole) - marks.days_in(body) > MAX_DAYS
        record = Record(Span(whole.start, body.end) if is_too_wide else whole, body, node)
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
