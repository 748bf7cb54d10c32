"""Chooses a page's posts: the best repeated elements or a single post, then any with different markup."""

import re
from bisect import bisect
from collections.abc import Sequence
from heapq import nlargest
from itertools import chain, islice

from salticid.forum.posts import class_names, repeated, unwrapped
from salticid.forum.posts.flat_page import BLOCK_TAGS, Node, Span, holds, within
from salticid.forum.posts.listings import is_in_listing, is_listing
from salticid.forum.posts.marks import Marks, is_mail_header
from salticid.forum.posts.records import PostExtent, signs_of, tight
from salticid.forum.posts.repeated import ASIDE_DISCOUNT, LOOSE_DISCOUNT, Group, is_aside, value_of

MANY_TIMES = 30
MAX_RIVALS = 12
MIN_OPENING = 5  # The least prose of an opening post that is built differently.
MIN_UNNAMED = 20  # The same, if its class does not say that it is a post's body.

_SENTENCE = re.compile(r"[.!?](?: |$)|[。！？]|(?:\w+ ){8}")
MAX_CANDIDATES = 16
MAX_HEADERS = 8
MAIL_FACTOR = 5
NAME_FACTORS = (1, 1.3, 2.5)  # By how plainly an element is named as a body.


def find(marks: Marks, layouts: Sequence[str]) -> list[PostExtent]:
    if not marks.times and not any(person.is_likely for person in marks.people):
        return []
    page = marks.flat.root.span
    rivals = _thread_first(marks, repeated.groups(marks)[:MAX_RIVALS])
    if not (best := _known(marks, layouts)):
        best = next(iter(_single_posts(marks, page)), None)
        if rivals and not (best and _outweighs(marks, best, rivals[0])):
            best = rivals[0]
    if not best:
        return []
    records = best.records
    for rival in rivals:
        if rival is not best and not rival.is_loose:
            records = _with_replies(marks, records, rival.records)
    if len(records) == 1:
        for reply in _single_posts(marks, Span(records[0].whole.end, page.end)):
            records = _with_replies(marks, records, reply.records)
    return _with_opening(marks, _with_replies(marks, records, _named_replies(marks, records)))


def _thread_first(marks: Marks, groups: list[Group]) -> list[Group]:
    """Put a thread's group first, since a short one may score less than the list of other threads beside it."""
    if not groups or not is_listing(marks, groups[0].records):
        return groups
    entries = groups[0].records[1:]  # The first may take in all that precedes the list.
    for group in groups[1:]:
        is_apart = not any(within(group.records, *entry.whole) for entry in entries)
        if is_apart and group.value > ASIDE_DISCOUNT * groups[0].value and not is_in_listing(marks, group.records):
            return [group, *(other for other in groups if other is not group)]
    return groups


def _known(marks: Marks, layouts: Sequence[str]) -> Group | None:
    for layout in layouts:
        members = repeated.outermost([node for node in marks.flat.elements if node.slot == layout])
        if len(members) == 1:
            record = tight(marks, members[0], members[0].span, marks.flat.root.span)
            if signs_of(marks, record).some_byline:
                return Group([record], repeated.value_of(marks, record))
        elif members and (group := repeated.group_of(marks, members)).records:
            return group
    return None


def _outweighs(marks: Marks, single: Group, several: Group) -> bool:
    """Whether the single post wins, because what repeats is only its paragraphs, or a list or boilerplate beside it."""
    (post,), records = single.records, several.records
    if any(_overlap(record.body, post.body) for record in records):
        is_second = len(records) == 2 and not holds(post.whole, records[0]) and signs_of(marks, records[0]).full_byline
        is_whole = not is_second and all(holds(post.body, record) for record in records[1:])
        return is_whole and single.value > several.value
    if is_listing(marks, records):
        is_apart = not any(_overlap(record.whole, post.whole) for record in records[1:])
        return is_apart and signs_of(marks, post).full_byline and single.value > ASIDE_DISCOUNT * several.value
    is_signed = sum(signs_of(marks, record).full_byline for record in records) > 1
    return single.value > several.value * (MANY_TIMES if is_signed and not repeated.is_aside(marks, records) else 0.5)


def _with_replies(marks: Marks, records: list[PostExtent], others: list[PostExtent]) -> list[PostExtent]:
    """Adds posts of a second kind, such as the comments under answers. Each must have a byline of its own."""
    page = marks.flat.root.span
    added: list[PostExtent] = []
    for other in others:
        place = bisect(records, other.start, key=lambda known: known.start)
        neighbours = records[max(0, place - 1) : place + 1]
        if (
            not marks.prose(other.body)
            or any(_overlap(other.body, known.body) for known in neighbours)
            or not _is_called_reply(other.node)
        ):
            continue
        record = tight(marks, other.node, other.body, page)
        taken = chain(added[-1:], (tight(marks, known.node, known.body, known.whole) for known in neighbours))
        if signs_of(marks, record).full_byline and not any(_takes_byline(marks, record, known) for known in taken):
            added.append(record)
    if not added or len(added) < len(others) / 2 or repeated.is_aside(marks, added) or is_listing(marks, added):
        return records
    return _clipped(sorted([*records, *added], key=lambda record: record.start), added)


def _named_replies(marks: Marks, records: list[PostExtent]) -> list[PostExtent]:
    """Bodies whose class says "comment", and that are not yet among the posts. A thread may have just one."""
    named = [
        node
        for node in within(marks.flat.elements, records[0].start, len(marks.flat.nodes))
        if _is_named_reply(node) and not marks.times_in(node)
    ]
    others = (node for node in repeated.outermost(named) if not within(records, node.start, node.end))
    return [PostExtent(node.span, node.span, node) for node in others]


def _is_named_reply(node: Node) -> bool:
    return node.name.is_body and not class_names.REPLY.isdisjoint(node.name.words)


def _takes_byline(marks: Marks, record: PostExtent, known: PostExtent) -> bool:
    """Whether a comment may take a byline from inside a known post. That post must keep a time of its own."""
    is_inside = holds(known.whole, record.whole) and not _overlap(record.whole, known.body)
    leaves_time = marks.times_in(known.whole) > marks.times_in(record.whole)
    return _overlap(record.whole, known.whole) and not (is_inside and leaves_time and _is_named_reply(record.node))


def _overlap(ours: Span, theirs: Span) -> bool:
    return ours.start < theirs.end and theirs.start < ours.end


def _is_called_reply(node: Node) -> bool:
    return any(not class_names.REPLY.isdisjoint(around.name.words) for around in islice(node.lineage(), 4))


def _with_opening(marks: Marks, records: list[PostExtent]) -> list[PostExtent]:
    first = records[0]
    limits = Span(0, max(first.whole.start, tight(marks, first.node, first.body, first.whole).whole.start))
    for candidate in _single_posts(marks, limits):
        (opening,) = candidate.records
        has_time, has_author, _ = signs_of(marks, opening)
        is_named = opening.node.name.is_body
        if (
            marks.prose(opening.body) >= MIN_OPENING
            and (has_time + has_author + is_named) >= 2
            and _is_text(marks, opening)
        ):
            return _clipped([opening, *records], [opening])
    return records


def _is_text(marks: Marks, record: PostExtent) -> bool:
    """Whether it is prose after the title, unlike notices, descriptions of boards and a ticket's fields."""
    lines = within(marks.flat.lines, *record.body)
    is_prose = marks.prose(record.body) > MIN_UNNAMED and any(_SENTENCE.search(line.text) for line in lines)
    return marks.title_at <= record.start and (record.node.name.body_claim > 0 or is_prose)


def _clipped(records: list[PostExtent], added: list[PostExtent]) -> list[PostExtent]:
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


def _single_posts(marks: Marks, limits: Span) -> list[Group]:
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
            is_loose = record.body != unwrapped.without_card(marks, node)
            own_share = min(1, weights[node] / NAME_FACTORS[node.name.body_claim] / (marks.prose(node) + 1))
            factor = LOOSE_DISCOUNT if is_loose else own_share * NAME_FACTORS[node.name.body_claim]
            factor *= MAIL_FACTOR if _follows_headers(marks, record) else 1
            found.append(Group([record], factor * value_of(marks, record), is_loose))
    return sorted(found, key=lambda group: -group.value)


def _follows_headers(marks: Marks, record: PostExtent) -> bool:
    """Whether the body comes just after mail headers. It is then the message, even if another text is longer."""
    before = within(marks.flat.lines, 0, record.start)[-MAX_HEADERS:]
    headers = [line for line in before if is_mail_header(line)]
    return len(headers) > 1 and not marks.prose(Span(headers[-1].end, record.start))


def _record(marks: Marks, node: Node, limits: Span) -> PostExtent | None:
    if node.parent and node.end <= limits.end:
        record = tight(marks, node, unwrapped.without_card(marks, node), limits)
        has_byline = marks.times_in(record.inside) and marks.people_in(record.inside)
        if not has_byline or (node.name.is_body and signs_of(marks, record).full_byline):
            return record
    body = unwrapped.body_in(marks, Span(node.start, min(node.end, limits.end)))
    if not body:
        return None
    holder = unwrapped.around(marks, body)
    return tight(marks, holder if holder.start < body.start else node, body, limits)


def _own_prose(marks: Marks, node: Node) -> float:
    """The amount of prose that the element holds directly, or in paragraphs and the like."""
    if node.in_quote or node.link or unwrapped.is_paragraph(node):
        return 0
    own = (
        child
        for child in node.children
        if child.tag not in BLOCK_TAGS or unwrapped.is_paragraph(child) or child.in_quote
    )
    prose = sum(marks.prose(child) for child in own if not child.name.body_claim)
    return max(prose, 0.8 * marks.prose(node)) if node.name.is_body and not marks.times_in(node) else prose
