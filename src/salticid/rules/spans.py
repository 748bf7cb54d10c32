"""Sets of spans of words, and what the operators do to them.

A set maps each start to an integer whose bits are the ends. Words are counted from 0, and an end is the place after
a span's last word. A whole row is thus one operation, and trying every occurrence stays cheap.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_

from salticid.rules.nodes import Gap

Spans = dict[int, int]

NOWHERE = -1  # The start of a match that covers no words, as that of `!A`.
WORDLESS: Spans = {NOWHERE: 1}


def starts(spans: Spans) -> int:
    bits = 0
    for start in spans:
        bits |= 1 << start
    return bits


def ends(spans: Spans) -> int:
    return reduce(or_, spans.values(), 0)


def places(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def union(sets: Iterable[Spans]) -> Spans:
    found: Spans = {}
    for spans in sets:
        for start, row in spans.items():
            found[start] = found.get(start, 0) | row
    return found


def within(spans: Spans, first: int, last: int) -> Spans:
    """The spans that start at one of the places `first`, and end at one of `last`. -1 is every place."""
    return {start: row & last for start, row in spans.items() if first >> start & 1 and row & last}


def later(bits: int, gap: Gap, size: int) -> int:
    """The places that lie that many words after one of these, in a sentence of `size` words."""
    least, most, _ = gap
    width = min(most, size) - least + 1
    return _smear(bits, width) << least if width > 0 else 0


def earlier(bits: int, gap: Gap, size: int) -> int:
    most = min(gap.most, size)
    return _smear(bits, most - gap.least + 1) >> most if most >= gap.least else 0


def _smear(bits: int, width: int) -> int:
    """Each bit becomes a run of `width`, upwards."""
    if not bits & (bits - 1):
        return (bits << width) - bits
    done = 1
    while done < width:
        step = min(done, width - done)
        bits |= bits << step
        done += step
    return bits


def followed(left: Spans, right: Spans, gap: Gap, size: int) -> Spans:
    """From the start of a left span to the end of a right one that follows it at that distance."""
    found: Spans = {}
    right_starts = starts(right)
    single_words = all(row == 2 << start for start, row in right.items())
    taken = row = 0
    for start in sorted(left, reverse=True):
        if not (reached := later(left[start], gap, size) & right_starts):
            continue
        if single_words:  # Each ends one place after its start.
            found[start] = reached << 1
            continue
        if taken & ~reached:  # Otherwise the last row is part of this one, which keeps wide gaps linear.
            taken = row = 0
        for place in places(reached ^ taken):
            row |= right[place]
        taken, found[start] = reached, row
    return found


def near(left: Spans, right: Spans, gap: Gap, size: int) -> Spans:
    if not (left and right):
        return {}
    forwards = followed(left, right, gap, size)
    return forwards if gap.ordered else union((forwards, followed(right, left, gap, size)))


def both(left: Spans, right: Spans) -> Spans:
    """For each pair, the least span that covers the two."""
    if not (left and right):
        return {}
    found: Spans = {}
    left_ends = right_ends = 0  # Of the spans that start here or later.
    for start in sorted((left.keys() | right.keys()) - {NOWHERE}, reverse=True):
        left_row, right_row = left.get(start, 0), right.get(start, 0)
        left_ends |= left_row
        right_ends |= right_row
        if row := _greater(left_row, right_ends) | _greater(right_row, left_ends):
            found[start] = row
    return union((found, left if NOWHERE in right else {}, right if NOWHERE in left else {}))


def _greater(these: int, those: int) -> int:
    """The greater of each pair of places."""
    return these & from_lowest(those) | those & from_lowest(these)


def from_lowest(bits: int) -> int:
    """Every place from the first of these on."""
    return -(bits & -bits)
