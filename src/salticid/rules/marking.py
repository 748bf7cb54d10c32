"""Which words of a sentence take part in a match: from the rule down, each node keeps the spans that it needed."""

from salticid.rules import spans
from salticid.rules.nodes import Both, Either, Gap, Near, Node, Sized, Without, Words
from salticid.rules.spans import NOWHERE, Spans


def marked(nodes: tuple[Node, ...], plan: list[int], found: dict[int, Spans], size: int) -> set[int]:
    """The indexes of the words that take part in a match. From the rule down, each node keeps the spans it needed.

    `plan` ends with the rule's own node, and `found` has where each node matches.
    """
    needed: dict[int, list[Spans]] = {plan[-1]: [found[plan[-1]]]}
    words: set[int] = set()
    for number in reversed(plan):
        if not (sets := needed.get(number)):
            continue
        wanted = spans.union(sets)
        wanted.pop(NOWHERE, None)
        if isinstance(node := nodes[number], Words):
            words.update(wanted)
        elif wanted:
            for part, kept in _needs(node, wanted, found, size):
                needed.setdefault(part, []).append(kept)
    return words


def _needs(node: Node, wanted: Spans, found: dict[int, Spans], size: int) -> list[tuple[int, Spans]]:
    match node:
        case Near((left, right), gap):
            first, last = spans.starts(wanted), spans.ends(wanted)
            needs: list[tuple[int, Spans]] = []
            for pair in [(left, right)] if gap.ordered else [(left, right), (right, left)]:
                needs += zip(pair, _in_turn(found[pair[0]], found[pair[1]], first, last, gap, size), strict=True)
            return needs
        case Both((left, right)):
            return [
                (left, _with_partner(found[left], found[right], wanted)),
                (right, _with_partner(found[right], found[left], wanted)),
            ]
        case Either(parts):
            return [(part, _common(found[part], wanted)) for part in parts]
        case Without() | Sized():
            return [(node.parts[0], wanted)]
    return []


def _common(these: Spans, those: Spans) -> Spans:
    return {start: shared for start, row in these.items() if (shared := row & those.get(start, 0))}


def _in_turn(left: Spans, right: Spans, first: int, last: int, gap: Gap, size: int) -> tuple[Spans, Spans]:
    right = spans.within(right, -1, last)
    left = spans.within(left, first, spans.earlier(spans.starts(right), gap, size))
    return left, spans.within(right, spans.later(spans.ends(left), gap, size), -1)


def _with_partner(own: Spans, other: Spans, wanted: Spans) -> Spans:
    """The own spans that, together with one of the other's, start and end where wanted ones do."""
    order = sorted((own.keys() | other.keys()) - {NOWHERE})
    last = spans.ends(wanted)
    partners: Spans = {}
    ends = 0
    for start in order:  # Those that start the pair.
        partners[start] = ends = ends | (other.get(start, 0) if start in wanted else 0)
    ends = 0
    kept = {}
    for start in reversed(order):
        ends |= other.get(start, 0)
        beside = partners[start] | (ends if start in wanted else 0)
        up_to_theirs = (1 << (beside & last).bit_length()) - 1
        if row := own.get(start, 0) & (last & spans.from_lowest(beside) | up_to_theirs):
            kept[start] = row
    return spans.union((kept, _common(own, wanted))) if NOWHERE in other else kept
