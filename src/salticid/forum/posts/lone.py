"""Finds a single post, where no repetition helps: a text with a time or a name close by."""

from heapq import nlargest

from salticid.forum.posts import loose
from salticid.forum.posts.flat import BLOCK_TAGS, Node, Span, within
from salticid.forum.posts.marks import Marks, is_mail_header
from salticid.forum.posts.records import Record, signs_of, tight
from salticid.forum.posts.repeated import LOOSE_DISCOUNT, Group, is_aside, value_of

MAX_CANDIDATES = 16
MAX_HEADERS = 8
MAIL_FACTOR = 5
NAME_FACTORS = (1, 1.3, 2.5)  # By how plainly an element is named as a body.


def candidates(marks: Marks, limits: Span) -> list[Group]:
    """The elements that could be the only post within `limits`, best first."""
    inside = within(marks.flat.elements, *limits)
    nodes = [node for node in inside if (node.tag in BLOCK_TAGS or node.name.body_claim) and node not in marks.dialogs]
    weights = {
        node: weight for node in nodes if (weight := _own_prose(marks, node) * NAME_FACTORS[node.name.body_claim])
    }
    found = []
    for node in nlargest(MAX_CANDIDATES, weights, key=weights.__getitem__):
        record = _record(marks, node, limits)
        if record and signs_of(marks, record).some_byline and not is_aside(marks, [record]):
            is_loose = record.body != loose.without_card(marks, node)
            own_share = min(1, weights[node] / NAME_FACTORS[node.name.body_claim] / (marks.prose(node) + 1))
            factor = LOOSE_DISCOUNT if is_loose else own_share * NAME_FACTORS[node.name.body_claim]
            factor *= MAIL_FACTOR if _follows_headers(marks, record) else 1
            found.append(Group([record], factor * value_of(marks, record), is_loose))
    return sorted(found, key=lambda group: -group.value)


def _follows_headers(marks: Marks, record: Record) -> bool:
    """Whether the body comes just after mail headers. It is then the message, even if another text is longer."""
    before = within(marks.flat.lines, 0, record.start)[-MAX_HEADERS:]
    headers = [line for line in before if is_mail_header(line)]
    return len(headers) > 1 and not marks.prose(Span(headers[-1].end, record.start))


def _record(marks: Marks, node: Node, limits: Span) -> Record | None:
    if node.parent and node.end <= limits.end:
        record = tight(marks, node, loose.without_card(marks, node), limits)
        has_byline = marks.times_in(record.inside) and marks.people_in(record.inside)
        if not has_byline or (node.name.is_body and signs_of(marks, record).full_byline):
            return record
    body = loose.body_in(marks, Span(node.start, min(node.end, limits.end)))
    if not body:
        return None
    holder = loose.around(marks, body)
    return tight(marks, holder if holder.start < body.start else node, body, limits)


def _own_prose(marks: Marks, node: Node) -> float:
    """The amount of prose that the element holds directly, or in paragraphs and the like."""
    if node.in_quote or node.link or loose.is_paragraph(node):
        return 0
    own = (
        child for child in node.children if child.tag not in BLOCK_TAGS or loose.is_paragraph(child) or child.in_quote
    )
    prose = sum(marks.prose(child) for child in own if not child.name.body_claim)
    return max(prose, 0.8 * marks.prose(node)) if node.name.is_body and not marks.times_in(node) else prose
