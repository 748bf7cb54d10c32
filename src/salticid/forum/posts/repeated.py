"""Finds posts by their repetition: elements of one kind that hold prose, each with a time or a name beside it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from statistics import fmean
from typing import NamedTuple

from salticid.forum.posts import unwrapped
from salticid.forum.posts.flat_page import BLOCK_TAGS, TEXT, TEXT_TAGS, Node, holds, within
from salticid.forum.posts.marks import Marks
from salticid.forum.posts.records import PostExtent, dated_rows, extents, signs_of

MAX_GROUPS = 40
HOPELESS = 0.03  # Of the best group's value. Kinds with less prose than that are not looked at.
MAX_COLUMNS = 8
MAX_DESCENT = 8
DAMPING = 0.6  # Many short posts are better evidence than one long text.
MOST = 0.8
INNER_SHARES = (0.75, 0.5, 0.4)  # Of the prose, that a child must have to be the body, by how plainly it is named one.
LOOSE_DISCOUNT = 0.6  # A body with no element of its own has less certain edges.
PARAGRAPH_DISCOUNT = 0.5
ASIDE_DISCOUNT = 0.1


class Group(NamedTuple):
    records: list[PostExtent]
    value: float
    is_loose: bool = False  # Its bodies have no elements of their own.


def groups(marks: Marks) -> list[Group]:
    """The groups of like elements that could be the page's posts, best first."""
    kinds: dict[str, list[Node]] = defaultdict(list)
    for node in marks.flat.elements:
        if not (node.in_quote or node.link or node in marks.dialogs) and (node.tag in BLOCK_TAGS or node.name.labels):
            for kind in _kinds_of(node):
                kinds[kind].append(node)
    several = (tuple(outermost(nodes)) for nodes in kinds.values() if len(nodes) > 1)
    heaviest = nlargest(MAX_GROUPS, dict.fromkeys(several), key=lambda members: _weight(marks, members))
    found = list(_loose_groups(marks))
    for members in heaviest:
        if _weight(marks, members) > HOPELESS * max((group.value for group in found if not group.is_loose), default=0):
            found.append(group_of(marks, members))
    distinct = {tuple(group.records): group for group in sorted(found, key=lambda group: group.value) if group.value}
    return sorted(distinct.values(), key=lambda group: -group.value)


def outermost(nodes: Sequence[Node]) -> list[Node]:
    """The nodes that are not inside another. One that holds most of the others only shares their class, and goes."""
    kept: list[Node] = []
    for index, node in enumerate(nodes):
        middle = index + max(2, len(nodes) // 2)
        if not (kept and holds(kept[-1], node)) and not (middle < len(nodes) and holds(node, nodes[middle])):
            kept.append(node)
    return kept


def group_of(marks: Marks, members: Sequence[Node]) -> Group:
    records = _signed_only(marks, _records(marks, members := _together(marks, members)))
    if 1 < len(records) < len(members):  # The others were no posts, and must not limit these posts' margins.
        records = _records(marks, [record.node for record in records])
    for _ in range(MAX_DESCENT):
        if not (inner := _inner_bodies(marks, [record.node for record in records])):
            break
        records = [record for record in records if record.node in inner or _is_posted(marks, record)]
        bodies = [inner.get(record.node, record.node) for record in records]
        records = [
            PostExtent(record.whole, unwrapped.without_card(marks, body), body)
            for record, body in zip(records, bodies, strict=True)
        ]
    sample = records[len(records) // 2].node if records else members[0]
    are_paragraphs = unwrapped.is_paragraph(sample) and not sample.name.labels
    factor = PARAGRAPH_DISCOUNT if are_paragraphs else 1 + 0.15 * sample.name.body_claim
    return Group(records, factor * _value(marks, records))


def value_of(marks: Marks, record: PostExtent) -> float:
    """How much a record looks like a post: prose, with a byline and little else around it."""
    has_time, has_author, has_anchor = signs_of(marks, record)
    prose = marks.prose(record.body) + 1
    share = prose / (marks.prose(record.whole) + 1)
    return float((has_time + has_author + 0.5 * has_anchor) * prose**DAMPING * share**0.5)


def is_aside(marks: Marks, records: Sequence[PostExtent]) -> bool:
    """Whether the records are in a small part of the page that is marked as a sidebar or the like."""
    for around in records[0].node.lineage():
        if marks.prose(around) > marks.prose(marks.flat.root) * MOST or around.start <= marks.title_at < around.end:
            break
        if around.name.is_aside and holds(around, records[-1]):
            return True
    return False


def _kinds_of(node: Node) -> list[str]:
    if node.name.labels or not node.parent:
        return [node.slot, *(node.tag + label for label in node.name.labels)]
    cells = node.parent.children[:MAX_COLUMNS] if node.tag == "td" else []
    return [f"{node.parent.slot}>{node.tag}{cells.index(node) if node in cells else ''}"]


def _weight(marks: Marks, members: Sequence[Node]) -> float:
    weight = sum(marks.prose(member) ** DAMPING for member in members)
    return float(weight * (1 + members[0].name.body_claim)) if len(members) > 1 else 0


def _together(marks: Marks, members: Sequence[Node]) -> Sequence[Node]:
    """The members, less those that only share a class with the rest and stand in another part of the page."""
    slots: dict[str, list[Node]] = defaultdict(list)
    for member in members:
        slots[member.slot].append(member)
    usual = max(slots.values(), key=lambda alike: sum(marks.prose(member) ** DAMPING for member in alike))
    if len(usual) < 2:
        return members
    home = next(node for node in usual[0].lineage() if holds(node, usual[-1]))
    opening = [member for member in members if marks.title_at < member.start < home.start][-1:]
    return [*opening, *(member for member in members if holds(home, member))]


def _records(marks: Marks, members: Sequence[Node]) -> list[PostExtent]:
    pairs = zip(members, extents(members), strict=True)
    return [PostExtent(whole, unwrapped.without_card(marks, node), node) for node, whole in pairs]


def _signed_only(marks: Marks, records: list[PostExtent]) -> list[PostExtent]:
    """The records with a byline. A guest's may have none, so an anchor will do in one that is built like the rest."""
    pairs = [(record, signs_of(marks, record)) for record in records]
    slots = [record.node.slot for record, signs in pairs if signs.some_byline]
    usual = set(slots) if len(slots) >= MOST * len(records) or records[0].node.name.body_claim else set()
    return [record for record, signs in pairs if signs.some_byline or (signs.anchor and record.node.slot in usual)]


def _is_posted(marks: Marks, record: PostExtent) -> bool:
    return signs_of(marks, record).time and record.start > marks.title_at and marks.prose(record.body) > 0


def _inner_bodies(marks: Marks, bodies: list[Node]) -> dict[Node, Node]:
    """For each body, its child with most of the prose, if nearly all bodies have just one such child."""
    only: dict[str, dict[Node, Node]] = defaultdict(dict)
    for body in bodies:
        children = [child for child in body.children if child.tag != TEXT and not child.in_quote and not child.link]
        counts = Counter(child.name.kind for child in children)
        for child in children:
            is_wrapper = child.name.body_claim or (
                child.tag not in TEXT_TAGS and (child.tag in BLOCK_TAGS or child.name.labels)
            )
            if counts[child.name.kind] == 1 and is_wrapper:
                only[child.name.kind][body] = child
    for inner in only.values():
        if len(inner) >= MOST * len(bodies) and not any(_has_own_text(marks, body) for body in inner):
            shares = [(marks.prose(child) + 0.1) / (marks.prose(body) + 0.2) for body, child in inner.items()]
            claim = min(child.name.body_claim for child in inner.values())
            if fmean(shares) > INNER_SHARES[claim]:
                return inner
    return {}


def _has_own_text(marks: Marks, body: Node) -> bool:
    own = (child for child in body.children if child.tag == TEXT or (child.tag == "p" and not child.name.labels))
    return sum(map(marks.prose, own)) > marks.prose(body) * (1 - MOST)


def _value(marks: Marks, records: list[PostExtent]) -> float:
    if sum(marks.prose(record.body) > 0 and signs_of(marks, record).some_byline for record in records) < 2:
        return 0
    if _have_one_byline(marks, records):
        return 0
    # A byline that is inside most of the bodies shows that they are more than bodies.
    impure = fmean(
        bool(marks.times_in(record.inside)) / 2 + bool(marks.people_in(record.inside)) / 2 for record in records
    )
    return (
        sum(value_of(marks, record) for record in records)
        * (1 - 0.95 * impure**2)
        * (ASIDE_DISCOUNT if is_aside(marks, records) else 1)
    )


def _have_one_byline(marks: Marks, records: list[PostExtent]) -> bool:
    """Whether the records are one message, whose page gives its time again further down, with no name."""
    moments = [time.moment for record in records for time in within(marks.times, *record.whole)]
    is_one_time = len({moment.at for moment in moments}) == 1 and all(moment.has_clock for moment in moments)
    return is_one_time and sum(bool(marks.likely_in(record.whole)) for record in records) == 1


def _loose_groups(marks: Marks) -> Iterator[Group]:
    """Posts whose text stands beside its byline, with no element around it alone."""
    for rows in dated_rows(marks):
        bodies = ((whole, unwrapped.body_in(marks, whole)) for whole in rows)
        records = [PostExtent(whole, body, unwrapped.around(marks, whole)) for whole, body in bodies if body]
        yield Group(records, LOOSE_DISCOUNT * _value(marks, records), is_loose=True)
