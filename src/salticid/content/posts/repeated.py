"""Finds posts by their repetition: elements of one kind that hold prose, each with a time or a name beside it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import groupby, islice
from statistics import fmean
from typing import NamedTuple

from salticid.content.layout import HEADINGS
from salticid.content.posts import names
from salticid.content.posts.marks import Marks
from salticid.content.posts.records import Record, dated_rows, extents, signed, span_of
from salticid.content.posts.sheet import BLOCK_TAGS, TEXT, Line, Node, Span, holds, within

LOOSE = "~"  # Starts the name of a layout in which bodies have no element of their own.
MAX_GROUPS = 40
MAX_DESCENT = 8
DAMPING = 0.6  # Many short posts are better evidence than one long text.
MOST = 0.8
LOOSE_DISCOUNT = 0.6  # A body with no element of its own has less certain edges.
ASIDE_DISCOUNT = 0.1
TEXT_TAGS = HEADINGS | {"p", "ul", "ol", "li", "blockquote", "pre", "table", "dl", "figure", "details"}


class Group(NamedTuple):
    layout: str
    records: list[Record]
    value: float


def groups(marks: Marks) -> list[Group]:
    """The candidates, best first."""
    kinds = members_by_kind(marks)
    several = {tuple(members): kind for kind, nodes in kinds.items() if len(members := outermost(nodes)) > 1}
    heaviest = nlargest(MAX_GROUPS, several, key=lambda members: _promise(marks, members))
    found = [group_of(marks, several[members], members) for members in heaviest]
    return sorted((group for group in (*found, *_loose_groups(marks)) if group.value), key=lambda group: -group.value)


def members_by_kind(marks: Marks) -> dict[str, list[Node]]:
    kinds: dict[str, list[Node]] = defaultdict(list)
    for node in marks.sheet.elements:
        if node.parent and not (node.in_quote or node.link) and (node.tag in BLOCK_TAGS or node.name.labels):
            for kind in kinds_of(node):
                kinds[kind].append(node)
    return kinds


def kinds_of(node: Node) -> list[str]:
    """From the narrowest to the widest."""
    assert node.parent
    if node.name.labels:
        return [node.slot, *(node.tag + label for label in reversed(node.name.labels))]
    place = "".join(
        str(index) for index, cell in enumerate(node.parent.children[:8]) if cell is node and node.tag == "td"
    )
    return [f"{node.parent.slot}>{node.tag}{place}"]


def outermost(nodes: Sequence[Node]) -> list[Node]:
    """Without those inside another. One that holds most of the others only shares their name."""
    kept: list[Node] = []
    for index, node in enumerate(nodes):
        middle = index + max(2, len(nodes) // 2)
        if not (kept and holds(kept[-1], node)) and not (middle < len(nodes) and holds(node, nodes[middle])):
            kept.append(node)
    return kept


def group_of(marks: Marks, kind: str, members: Sequence[Node]) -> Group:
    records = _signed_only(marks, _records(members))
    if 1 < len(records) < len(members):  # The others were no posts, and must not hem these in.
        records = _records([record.node for record in records])
    for _ in range(MAX_DESCENT):
        if not (inner := _inner_bodies(marks, [record.node for record in records])):
            break
        kind = kinds_of(next(iter(inner.values())))[-1]
        records = [
            record
            for record in records
            if record.node in inner or (signed(marks, record)[0] and record.start > marks.title_at)
        ]
        bodies = [inner.get(record.node, record.node) for record in records]
        records = [Record(record.whole, span_of(body), body) for record, body in zip(records, bodies, strict=True)]
    return Group(kind, records, _value(marks, records))


def loose_body(marks: Marks, part: Span) -> Span | None:
    """The weightiest run of lines between bylines."""
    lines = within(marks.sheet.lines, *part)
    runs = [list(run) for is_byline, run in groupby(lines, key=marks.bylines.__contains__) if not is_byline]
    run = max(runs, key=lambda run: marks.prose(Span(run[0].start, run[-1].end)), default=[])
    own = [line for line in run if not _is_furniture(marks, line)]
    if not own:
        return None
    first = own[0].pieces[0]
    while first.parent and first.parent.start == first.start - 1 >= part.start and first.parent.end <= own[-1].end + 1:
        first = first.parent
    return Span(first.start, own[-1].end)


def is_aside(marks: Marks, node: Node) -> bool:
    """Whether it is in a part of the page that says that it is beside the content, and is small enough to be."""
    for around in node.lineage():
        if marks.prose(around) > marks.prose(marks.sheet.root) * MOST:
            break
        if around.tag in ("aside", "nav", "footer") or not names.ASIDE.isdisjoint(around.name.words):
            return True
    return False


def _promise(marks: Marks, members: Sequence[Node]) -> float:
    named = 1 + members[0].name.body_claim
    return named * sum(marks.prose(member) ** DAMPING for member in members) if marks.times or marks.people else 0


def _records(members: Sequence[Node]) -> list[Record]:
    return [Record(whole, span_of(node), node) for node, whole in zip(members, extents(members), strict=True)]


def _signed_only(marks: Marks, records: list[Record]) -> list[Record]:
    """Guests have no profile and deleted posts no date, so one that is built just like the rest needs no byline."""
    has_byline = [any(signed(marks, record)[:2]) for record in records]
    paths = Counter(_path(record.node) for record, has in zip(records, has_byline, strict=True) if has)
    if sum(has_byline) >= MOST * len(records):
        return [
            record
            for record, has in zip(records, has_byline, strict=True)
            if has or (_path(record.node) in paths and signed(marks, record)[2])
        ]
    return [
        record
        for record, has in zip(records, has_byline, strict=True)
        if has or (records[0].node.name.body_claim and signed(marks, record)[2])
    ]


def _path(node: Node) -> tuple[str, ...]:
    return tuple(around.name.kind for around in islice(node.lineage(), 3))


def _inner_bodies(marks: Marks, bodies: list[Node]) -> dict[Node, Node]:
    """The child that nearly all of them have just one of, and that has most of their prose."""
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
            if fmean(shares) > (0.75, 0.5, 0.4)[claim]:
                return inner
    return {}


def _has_own_text(marks: Marks, body: Node) -> bool:
    own = (child for child in body.children if child.tag == TEXT or (child.tag == "p" and not child.name.labels))
    return sum(map(marks.prose, own)) > marks.prose(body) * (1 - MOST)


def _value(marks: Marks, records: list[Record]) -> float:
    if sum(marks.prose(record.body) > 0 and any(signed(marks, record)[:2]) for record in records) < 2:
        return 0
    total = 0.0
    for record in records:
        has_time, has_author, has_anchor = signed(marks, record)
        prose = marks.prose(record.body)
        share = (prose + 1) / (marks.prose(record.whole) + 1)
        total += (has_time + has_author + 0.5 * has_anchor) * (prose + 1) ** DAMPING * share**0.5
    # A byline that is inside most of the bodies shows that they are more than bodies.
    inner = [Span(record.body.start + 1, max(record.body)) for record in records]
    impure = fmean((marks.times_in(body) > 0) / 2 + (marks.people_in(body) > 0) / 2 for body in inner)
    node = records[len(records) // 2].node
    return (
        total
        * (1 - 0.9 * impure**2 - 0.09)
        * (1 + 0.15 * node.name.body_claim)
        * (ASIDE_DISCOUNT if is_aside(marks, node) else 1)
    )


def _loose_groups(marks: Marks) -> Iterator[Group]:
    """Posts whose text stands beside its byline, with no element around it alone."""
    for slot, rows in dated_rows(marks).items():
        bodies = ((whole, loose_body(marks, whole)) for whole in rows)
        records = [Record(whole, body, _around(marks, body)) for whole, body in bodies if body]
        yield Group(LOOSE + slot, records, LOOSE_DISCOUNT * _value(marks, records))


def _around(marks: Marks, part: Span) -> Node:
    return next(node for node in marks.sheet.nodes[part.start].lineage() if node.tag != TEXT and node.end >= part.end)


def _is_furniture(marks: Marks, line: Line) -> bool:
    is_linked = all(piece.link or not any(map(str.isalnum, piece.text)) for piece in line.pieces)
    return (is_linked and "://" not in line.text) or (marks.repeats[line.text] > 2 and len(line.text) < 30)
