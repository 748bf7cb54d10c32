"""Chooses a page's posts: the best repeated kind or a lone post, and then those that are built differently."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import islice

from salticid.content.posts import names, repeated
from salticid.content.posts.listings import is_listing
from salticid.content.posts.marks import Marks
from salticid.content.posts.records import Record, signed, span_of, tight
from salticid.content.posts.repeated import DAMPING, TEXT_TAGS, Group
from salticid.content.posts.sheet import BLOCK_TAGS, TEXT, Node, Span, holds, within

MAX_LONE = 16
MAX_RIVALS = 12
LONE_DISCOUNT = 0.5
MIN_OPENING = 5  # The least prose of an opening post that is built differently.


def find(marks: Marks, title: str, layouts: Sequence[str]) -> Group | None:
    if known := _known(marks, layouts):
        rivals = [known, *repeated.groups(marks)]
    else:
        rivals = repeated.groups(marks)
        lone = max(_lone_posts(marks, span_of(marks.sheet.root)), key=lambda group: group.value, default=None)
        if lone and (not rivals or _outweighs(marks, lone, rivals[0], title)):
            rivals.insert(0, lone)
    if not rivals:
        return None
    records = rivals[0].records
    for rival in rivals[1:MAX_RIVALS]:
        if not rival.layout.startswith(repeated.LOOSE) and not is_listing(marks, rival.records, title):
            records = _with_replies(marks, records, rival.records)
    if len(records) == 1:
        after = Span(records[0].whole.end, marks.sheet.root.end)
        for lone in sorted(_lone_posts(marks, after), key=lambda group: -group.value):
            records = _with_replies(marks, records, lone.records)
    return rivals[0]._replace(records=_with_opening(marks, records))


def _known(marks: Marks, layouts: Sequence[str]) -> Group | None:
    kinds = repeated.members_by_kind(marks) if layouts else {}
    for layout in layouts:
        members = repeated.outermost(kinds.get(layout, []))
        if len(members) == 1:
            record = tight(marks, members[0], span_of(members[0]), span_of(marks.sheet.root))
            if any(signed(marks, record)[:2]):
                return Group(layout, [record], 1)
        elif members and (group := repeated.group_of(marks, layout, members)).records:
            return group._replace(layout=layout)
    return None


def _outweighs(marks: Marks, lone: Group, several: Group, title: str) -> bool:
    """Whether what repeats is only the paragraphs of one post, or the furniture around it."""
    (post,), records = lone.records, several.records
    is_signed = sum(all(signed(marks, record)[:2]) for record in records) > 1
    if is_listing(marks, records, title):
        return not any(holds(record.whole, post) for record in records) and lone.value > several.value
    if any(record.body == post.body for record in records):
        return False
    if is_signed and not repeated.is_aside(marks, records[-1].node):
        return all(holds(post.body, record) for record in records[1:]) and lone.value > several.value
    return lone.value > LONE_DISCOUNT * several.value


def _lone_posts(marks: Marks, limits: Span) -> Iterator[Group]:
    nodes = [node for node in within(marks.sheet.elements, *limits) if node.end <= limits.end or not node.parent]
    weights = {node: _lone_weight(marks, node) for node in nodes if node.tag in BLOCK_TAGS or node.name.body_claim}
    for node in nlargest(MAX_LONE, weights, key=weights.__getitem__):
        body: Span | None = Span(max(node.start, limits.start), min(node.end, limits.end))
        assert body
        record = tight(marks, node, body, limits)
        inside = Span(node.start + 1, max(node.start + 1, body.end))
        has_byline = marks.times_in(inside) and marks.people_in(inside)
        if has_byline and (node.name.body_claim < 2 or not all(signed(marks, record)[:2])):
            if not (body := repeated.loose_body(marks, record.body)):
                continue
            record = tight(marks, node, body, limits)
        has_time, has_author, has_anchor = signed(marks, record)
        share = (marks.prose(body) + 1) / (marks.prose(record.whole) + 1)
        value = (has_time + has_author + 0.5 * has_anchor) * weights[node] * share**0.5
        if value and (has_time or has_author) and not repeated.is_aside(marks, node):
            yield Group(
                repeated.kinds_of(node)[-1] if node.parent else "body", [record], value * (0.6 if has_byline else 1)
            )


def _lone_weight(marks: Marks, node: Node) -> float:
    """By the text that it holds directly, or in paragraphs and the like."""
    if node.in_quote or node.link or (node.tag in TEXT_TAGS and _is_paragraph(node)):
        return 0
    own = [child for child in node.children if child.tag not in BLOCK_TAGS or _is_paragraph(child) or child.in_quote]
    prose = sum(marks.prose(child) for child in own if not child.name.body_claim)
    if node.name.body_claim == 2 and not marks.times_in(node):
        prose = max(prose, 0.8 * marks.prose(node))
    return float(prose**DAMPING * (1, 1.5, 3)[node.name.body_claim])


def _is_paragraph(node: Node) -> bool:
    """Whether it is a part of some text, and not all of it."""
    if node.name.body_claim or node.tag == TEXT or not node.parent:
        return False
    if node.tag == "pre":
        return (
            any(sibling.tag == "p" and sibling.children for sibling in node.parent.children[:8])
            and node.parent.tag != "body"
        )
    return node.tag in TEXT_TAGS - {"table", "li"} or (
        node.tag == "div" and not node.attributes and node.parent.name.body_claim > 0
    )


def _with_replies(marks: Marks, records: list[Record], others: list[Record]) -> list[Record]:
    """Adds posts of a second kind, such as the comments under answers. Each must have a byline of its own."""
    page = span_of(marks.sheet.root)
    added: list[Record] = []
    for other in others:
        record = tight(marks, other.node, other.body, page)
        place = bisect(records, record.start, key=lambda known: known.start)
        around = [tight(marks, known.node, known.body, known.whole) for known in records[max(0, place - 1) : place + 1]]
        is_apart = not any(_overlap(record.whole, known.whole) for known in (*around, *added[-1:]))
        if is_apart and marks.prose(record.body) and all(signed(marks, record)[:2]) and _is_called_reply(record.node):
            added.append(record)
    if not added or len(added) < len(others) / 2 or repeated.is_aside(marks, added[0].node):
        return records
    return _clipped(sorted([*records, *added], key=lambda record: record.start), added)


def _overlap(ours: Span, theirs: Span) -> bool:
    return ours.start < theirs.end and theirs.start < ours.end


def _is_called_reply(node: Node) -> bool:
    return any(not names.REPLY.isdisjoint(around.name.words) for around in islice(node.lineage(), 4))


def _with_opening(marks: Marks, records: list[Record]) -> list[Record]:
    first = records[0]
    limits = Span(0, max(first.whole.start, tight(marks, first.node, first.body, first.whole).whole.start))
    for lone in sorted(_lone_posts(marks, limits), key=lambda group: -group.value):
        (opening,) = lone.records
        has_time, has_author, _ = signed(marks, opening)
        is_named = opening.node.name.body_claim == 2
        if (
            marks.prose(opening.body) >= MIN_OPENING
            and (has_time + has_author + is_named) >= 2
            and _is_text(marks, opening)
        ):
            return _clipped([opening, *records], [opening])
    return records


def _is_text(marks: Marks, record: Record) -> bool:
    """Notices and the descriptions of boards come before the title. An opening post comes after it."""
    return marks.title_at <= record.body.start and (record.node.name.body_claim > 0 or marks.prose(record.body) > 40)


def _clipped(records: list[Record], added: list[Record]) -> list[Record]:
    """Takes the added posts out of the margins of their neighbours."""
    new = set(added)
    clipped = []
    for index, record in enumerate(records):
        start, end = record.whole
        if index and records[index - 1] in new:
            start = min(max(start, records[index - 1].whole.end), record.body.start)
        if index + 1 < len(records) and records[index + 1] in new:
            end = max(min(end, records[index + 1].whole.start), record.body.end)
        clipped.append(record._replace(whole=Span(start, end)))
    return clipped
